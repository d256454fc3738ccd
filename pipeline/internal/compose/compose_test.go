package compose

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/library"
)

func ranked(t *testing.T, topic, phase string, pages ...string) *rank.Ranking {
	t.Helper()
	var sources []rank.Source
	for i, page := range pages {
		sources = append(sources, rank.Source{Passages: index.InMemory(document.Parse(document.Origin{URL: fmt.Sprintf("https://docs%d.example/p", i)}, page))})
	}
	ranking, err := rank.Rank(question.Parse(topic), sources, rank.Options{Weigh: ForPhase(phase)})
	if err != nil || len(ranking.Hits) == 0 {
		t.Fatalf("%q: %v", topic, err)
	}
	return ranking
}

func composed(t *testing.T, r Request) string {
	t.Helper()
	draft, err := Reference(r)
	if err != nil {
		t.Fatal(err)
	}
	return draft.Markdown
}

func retries(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../../testdata/manual/courier/guide/retries.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryBudgetKeepsPassagesWhole(t *testing.T) {
	ranking, made, named := ranked(t, "retries", "", retries(t)), 0, 0
	for budget := 1; budget < 600; budget++ {
		draft, err := Reference(Request{Ranking: ranking, Budget: budget})
		if errors.Is(err, ErrBudget) && made == 0 {
			continue
		}
		if made++; err != nil || len("# "+draft.Title+"\n\n"+draft.Markdown) > 4*budget {
			t.Fatalf("budget %d: %d bytes, %v", budget, len(draft.Markdown), err)
		}
		for _, pair := range [][2]string{{"To retry five times", "client.Close()\n```"}, {"| Setting |", "| ceiling | 30 s |"}} {
			if strings.Contains(draft.Markdown, pair[0]) != strings.Contains(draft.Markdown, pair[1]) {
				t.Fatalf("budget %d: only part of %q in:\n%s", budget, pair, draft.Markdown)
			}
		}
		if _, leftOut, _ := strings.Cut(draft.Markdown, "not quoted"); strings.Contains(leftOut, "Dead letters") {
			named++
		}
	}
	if made < 400 || named == 0 {
		t.Errorf("%d budgets gave a reference, and %d named a section that was left out", made, named)
	}
}

func TestHugeBudgetStaysUnderTheSectionLimit(t *testing.T) {
	page := "# Retry\n\n"
	for i := range 100 {
		page += fmt.Sprintf("## Rule %d\n\n", i)
		for j := range 20 {
			page += fmt.Sprintf("Retry rule %d waits %d seconds, then %d more, and %d at most. ", i, 100*i+j, 200*i+j, 300*i+j)
		}
		page += "\n\n"
	}
	if size := len(composed(t, Request{Ranking: ranked(t, "retry", "", page), Budget: 1 << 30})); size < 40_000 || size > 50_000 {
		t.Errorf("%d bytes", size)
	}
}

func TestTheOverviewSaysWhatTheThingIs(t *testing.T) {
	const description = "Dial drives rotary controls over a serial line, and needs no driver."
	for _, opening := range []string{
		"[![build](https://ci.example/b.svg)](https://ci.example) Dial | Docs | Chat | Forum for all who turn knobs.",
		"Dial: the last knob library that you will ever need!", "🎛 Dial, for people who would rather be turning things.",
		"Dial is in maintenance mode, and gets only security fixes from now on.", "> **Note:** Dial is tested on three systems, and may run on others.",
	} {
		got := composed(t, Request{Ranking: ranked(t, "dial", "", "# Dial\n\n"+opening+"\n\n"+description+"\n\nDial is sponsored by Knobs and Things.\n")})
		if overview := library.Section(got, library.SectionOverview); !strings.HasPrefix(overview, description+"\n\nSource: ") {
			t.Errorf("after %q:\n%s", opening, got)
		}
	}
}

func TestACopyIsNotQuotedTwice(t *testing.T) {
	got := composed(t, Request{Ranking: ranked(t, "retries", "", retries(t), retries(t)), Notes: []string{"plan.docx was skipped"}})
	if strings.Count(got, "idempotent") != 1 || strings.Contains(got, "docs1.example") || !strings.Contains(got, "- plan.docx was skipped\n") {
		t.Error(got)
	}
}

func TestPhaseChoosesAmongEquals(t *testing.T) {
	const page = "# Guide\n\n## One\n\nThe cache was designed as an alternative with less overhead, and that trade-off shapes its architecture.\n\n" +
		"## Two\n\nThe cache has a mock for use in a test, on which you can assert hits and verify your own coverage.\n"
	for phase, want := range map[string]string{"plan": "trade-off", "test": "mock"} {
		if best := ranked(t, "cache", phase, page).Hits[0]; !strings.Contains(best.Text, want) {
			t.Errorf("%s prefers %q", phase, best.Text)
		}
	}
}
