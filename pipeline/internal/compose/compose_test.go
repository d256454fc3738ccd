package compose

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
)

var update = flag.Bool("update", false, "rewrite the golden reference")

func newPage(t testing.TB, address, title, markdown string) *read.Page {
	t.Helper()
	sanitizer, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	clean, err := sanitizer.Document(t.Context(), markdown)
	if err != nil {
		t.Fatal(err)
	}
	return &read.Page{URL: address, Title: title, Clean: clean}
}

func courier(t testing.TB) *read.Page {
	t.Helper()
	text, err := os.ReadFile("testdata/courier.md")
	if err != nil {
		t.Fatal(err)
	}
	// A long page, on which words may meet by chance.
	filler := "\n## History {#history}\n\nIt began as a weekend project."
	for year := range 80 {
		filler += fmt.Sprintf(" In %d it had %d users and %d open issues.", 1940+year, 7*year, 3*year)
	}
	return newPage(t, "https://docs.example.com/courier.html", "Courier", string(text)+filler)
}

func mustCompose(t *testing.T, r Request) Draft {
	t.Helper()
	draft, err := Reference(r)
	if err != nil {
		t.Fatalf("%q: %v", r.Topic, err)
	}
	return draft
}

func TestReferenceReadsAsPinned(t *testing.T) {
	const golden = "testdata/retries.golden.md"
	draft := mustCompose(t, Request{Topic: "courier retries", Pages: []*read.Page{courier(t)}})
	if *update {
		if err := os.WriteFile(golden, []byte(draft.Markdown), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(golden)
	if err != nil {
		t.Fatal(err)
	}
	if draft.Markdown != string(want) {
		t.Errorf("got:\n%s", draft.Markdown)
	}
	if len(draft.Quoted) != 1 || !strings.Contains(draft.Quoted[0].Text, "idempotent") || !slices.Contains(draft.Keywords, "retries") {
		t.Errorf("quoted %d pages, keywords %q", len(draft.Quoted), draft.Keywords)
	}
}

func TestEveryBudgetKeepsPassagesWhole(t *testing.T) {
	pages := []*read.Page{courier(t)}
	together := [][]string{
		{"To retry five times", "client.Send(", "client.Close()\n```"},
		{"| Setting |", "| ceiling | 30 s |"},
		{"1. Name the retry policy", "attempts: 5\n   ```"},
		{"Backoff(ceiling)", "Sets the longest wait"},
	}
	composed := 0
	for budget := 1; budget < 700; budget++ {
		draft, err := Reference(Request{Topic: "retries", Budget: budget, Pages: pages})
		if errors.Is(err, ErrBudget) && composed == 0 {
			continue
		} else if err != nil {
			t.Fatalf("budget %d: %v", budget, err)
		}
		composed++
		if size := len("# " + draft.Title + "\n\n" + draft.Markdown); size > 4*budget {
			t.Fatalf("budget %d: %d bytes", budget, size)
		}
		for _, parts := range together {
			if n := countSigns(draft.Markdown, parts...); n != 0 && n != len(parts) {
				t.Fatalf("budget %d: only part of %q in:\n%s", budget, parts, draft.Markdown)
			}
		}
		if strings.Contains(draft.Markdown, "This gives up") && !strings.Contains(draft.Markdown, "client.Send(") {
			t.Fatalf("budget %d: a remark without its example", budget)
		}
	}
	if composed < 500 {
		t.Errorf("only %d budgets gave a reference", composed)
	}
}

func TestHugeBudgetStaysUnderTheSectionLimit(t *testing.T) {
	var text strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&text, "Retry rule %d waits %d seconds, then %d more, and %d at most.\n\n", i, i+1, i+2, i+3)
	}
	draft := mustCompose(t, Request{Topic: "retry", Budget: 1 << 30, Pages: []*read.Page{newPage(t, "https://example.com/r", "Retry", text.String())}})
	if size := len(draft.Markdown); size < 40_000 || size > 50_000 {
		t.Errorf("%d bytes", size)
	}
}

func TestNotFound(t *testing.T) {
	index := newPage(t, "https://docs.example.com/", "Contents", "# Contents\n\n"+
		"- [Message signing](https://docs.example.com/a): how message signing works\n"+
		"- [Signing keys for a message](https://docs.example.com/b): rotating them\n")
	for _, topic := range []string{"sourdough starter", "weekend palette delivery", "kafka retries", "message signing", "", "!!!"} {
		for _, named := range []bool{false, true} {
			if draft, err := Reference(Request{Topic: topic, Named: named, Pages: []*read.Page{courier(t), index, nil}}); !errors.Is(err, ErrNotFound) {
				t.Errorf("%q: %v\n%s", topic, err, draft.Markdown)
			}
		}
	}
}

func TestLittleIsEnoughWhenItIsAboutTheTopic(t *testing.T) {
	readme := newPage(t, "file:///modules/left-pad/README.md", "", "Pads a string on the left, with spaces or any character.\n\n## Usage\n\n```js\npad('a', 3)\n```\n")
	readme.Package = "left-pad"
	implied := courier(t)
	implied.Subject = "PostgreSQL 15 Documentation"
	for _, c := range []struct {
		topic string
		page  *read.Page
		want  string
	}{
		{"left-pad", readme, "README.md#usage"},
		{"postgres retries", implied, "idempotent"},
		{"python courier retry best practices", courier(t), "idempotent"},
		{"deploy checklist", newPage(t, "file:///deploy.md", "Deploy checklist", "# Deploy checklist\n\nTag the release, then watch the error rate for ten minutes.\n"), "Tag the release"},
		{"token rotation", newPage(t, "file:///notes.txt", "notes.txt", "Token rotation happens every night at two, and old tokens last an hour.\n"), "every night"},
		{"如何配置日志轮转", newPage(t, "https://example.com/zh", "日志", "# 日志\n\n## 配置日志轮转\n\n日志文件超过十兆字节时会被轮转，旧文件保留七天。\n"), "保留七天"},
	} {
		draft := mustCompose(t, Request{Topic: c.topic, Named: true, Pages: []*read.Page{c.page}})
		if !strings.Contains(draft.Markdown, c.want) || strings.Contains(draft.Markdown, "## Overview\n\n"+NothingFound) {
			t.Errorf("%q lacks %q or an overview:\n%s", c.topic, c.want, draft.Markdown)
		}
	}
}

func TestAPackageOpensWithItsProse(t *testing.T) {
	declarations := newPage(t, "https://example.com/dial", "Package dial",
		"# Package dial\n\n## Example: package dial\n\nThis is how to turn one.\n\n## func Turn\n\n```go\nfunc Turn(by int) error\n```\n\nTurn turns the dial by so many steps, and fails at either end.\n")
	readme := newPage(t, "https://example.com/README.md", "README", "Drives rotary controls over a serial line, with no driver.\n\nSponsored by Knobs and Things, the shop.\n\n# Install\n\nRun make, and then plug the control in.\n")
	declarations.Package, readme.Package = "dial", "dial"
	got := mustCompose(t, Request{Topic: "dial", Pages: []*read.Page{declarations, readme}}).Markdown
	if !strings.HasPrefix(got, "## Overview\n\nDrives rotary controls") || strings.Contains(got, "Sponsored") {
		t.Error(got)
	}
}

func TestACopyIsNotQuotedTwice(t *testing.T) {
	mirror := courier(t)
	mirror.URL = "https://mirror.example.com/courier.html"
	draft := mustCompose(t, Request{Topic: "retries", Pages: []*read.Page{courier(t), mirror}})
	if strings.Count(draft.Markdown, "idempotent") != 1 || strings.Contains(draft.Markdown, "mirror.example.com") {
		t.Error(draft.Markdown)
	}
}

func TestPhaseChoosesAmongEquals(t *testing.T) {
	text := "# Cache\n\nThe cache keeps recent answers in memory, so that they need not be computed again.\n\n" +
		"## One {#one}\n\nThe cache was designed as an alternative with less overhead, and that trade-off shapes its architecture.\n\n" +
		"## Two {#two}\n\nThe cache has a mock for use in a test, on which you can assert hits and verify your own coverage.\n"
	pages := []*read.Page{newPage(t, "https://example.com/c", "Cache", text)}
	for phase, want := range map[string][2]string{"plan": {"trade-off", "mock"}, "test": {"mock", "trade-off"}} {
		draft := mustCompose(t, Request{Topic: "cache", Phase: phase, Budget: 165, Pages: pages})
		if !strings.Contains(draft.Markdown, want[0]) || strings.Contains(draft.Markdown, want[1]) {
			t.Errorf("%s should quote %q and not %q:\n%s", phase, want[0], want[1], draft.Markdown)
		}
	}
}

func TestManyLinksAreReducedToTheirText(t *testing.T) {
	var text strings.Builder
	for i := range 40 {
		fmt.Fprintf(&text, "Retry number %d waits for [timer %d](https://example.com/a/very/long/address/of/timer/%d) before it is sent again.\n\n", i, i, i)
	}
	draft := mustCompose(t, Request{Topic: "retry", Pages: []*read.Page{newPage(t, "https://example.com/r", "Retry", text.String())}})
	if strings.Contains(draft.Markdown, "/timer/") || !strings.Contains(draft.Markdown, "waits for timer 39 before") {
		t.Error(draft.Markdown)
	}
}

func TestASkippedFileIsNoted(t *testing.T) {
	const note = "Binary file plan.docx skipped — no parser plugin available"
	draft := mustCompose(t, Request{Topic: "retries", Pages: []*read.Page{{URL: "file:///plan.docx", Note: note}, courier(t)}})
	if !strings.HasSuffix(draft.Markdown, "- "+note+"\n") {
		t.Error(draft.Markdown)
	}
}

func TestSufficient(t *testing.T) {
	pages := []*read.Page{courier(t)}
	if !Sufficient("courier retries", pages) || Sufficient("courier encryption", pages) || Sufficient("retries", nil) {
		t.Error("only a topic that the page treats is answered")
	}
}

func TestUnlink(t *testing.T) {
	for markdown, want := range map[string]string{
		"see [the `a]b` docs](https://x.test/a_(b)) now":   "see the `a]b` docs now",
		"[![badge](https://x.test/b.svg)](https://x.test)": "",
		"`[a](b)` and \\[c](d) and f[T](a, b)":             "`[a](b)` and \\[c](d) and f[T](a, b)",
		"- item\n  ```\n  [a](b) {#c}\n  ```":              "- item\n  ```\n  [a](b) {#c}\n  ```",
	} {
		if got := unlink(markdown, nil).text; got != want {
			t.Errorf("%q gives %q, want %q", markdown, got, want)
		}
	}
}

func FuzzReference(f *testing.F) {
	seed, err := os.ReadFile("testdata/courier.md")
	if err != nil {
		f.Fatal(err)
	}
	f.Add("retries", string(seed), 300)
	f.Add("retry", "Retry\n===\n\n**retry**\n\n~~~\nretry, and never close the fence that holds this text", 200)
	f.Add("retry", "# Retry\n\n> ```\n> a retry in a quote that is long enough to count\n\n- ```\n  retry", 200)
	f.Fuzz(func(t *testing.T, topic, markdown string, budget int) {
		draft, err := Reference(Request{Topic: topic, Budget: budget, Pages: []*read.Page{newPage(t, "https://example.com/a.md", "", markdown)}})
		if err != nil {
			return
		}
		if budget > 0 && len(draft.Markdown)/4 > budget {
			t.Fatalf("%d bytes for %d tokens", len(draft.Markdown), budget)
		}
		var headings []string
		for _, b := range splitBlocks(draft.Markdown) {
			if b.kind == heading && b.level <= 2 {
				headings = append(headings, b.text)
			}
		}
		if want := []string{"Overview", "Key APIs / Patterns", "Usage Examples", "Gotchas & Limitations", "Sources"}; !slices.Equal(headings, want) {
			t.Fatalf("sections %q in:\n%s", headings, draft.Markdown)
		}
	})
}
