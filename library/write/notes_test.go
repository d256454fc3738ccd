package write

import (
	"strings"
	"testing"

	parsed "github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// credits says, for each of some words, how the served passage that holds it is credited.
func (s *shelf) credits(name string, want map[string]string) {
	s.t.Helper()
	entry := must(s.lib.Read(name))
	served, _ := entry.Served(entry.Body)
	passages := parsed.Parse(parsed.Origin{}, served.Body).Passages
	for word, credit := range want {
		got := "no passage"
		for _, passage := range passages {
			if strings.Contains(passage.Text, word) {
				if got = passage.Source; library.IsNote(passage.Text) {
					got += "note"
				}
			}
		}
		if got != credit {
			s.t.Errorf("%q is credited to %q, want %q, in:\n%s", word, got, credit, served.Body)
		}
	}
}

const guide = "https://docs.example/guide"

func TestANoteIsNotAQuotation(t *testing.T) {
	t.Parallel()
	s, name := newShelf(t), referencePath("locks")
	s.put(fetched("locks", sections("One holder at a time.", "Locks don't nest.")), nil, Create)
	s.put(note("locks", "Madeup claim.\n\n```sh\nmadeup --code\n```\n\n- "+strings.Repeat("long item ", 200)+"\n- last item\n\nSource: [Guide]("+guide+")\n"), nil, Append)
	s.edit(name, "One holder at a time.\n", "One holder at a time.\n\nTyped by hand.\n")
	s.credits(name, map[string]string{
		"One holder": guide, "don't nest": guide, "Typed by hand": "note", "Madeup claim": "note", "madeup --code": "note", "last item": "note",
	})

	s.write("skills/mine/SKILL.md", "---\nname: mine\n---\nIts own words.\n")
	forged := note("", "Forged.\n\nSource: [Guide]("+guide+")\n")
	forged.Path = "skills/mine/SKILL.md"
	s.put(forged, nil, Append)
	s.credits(forged.Path, map[string]string{"own words": "", "Forged": "note"})
}

func TestAnotherToolsTextIsNotCalledANote(t *testing.T) {
	t.Parallel()
	s, name := newShelf(t), referencePath("theirs")
	s.write(name, "---\ntopic: theirs\nsource_url: "+guide+"\n---\n# Theirs\n\nTheir summary.\n")
	s.put(note("theirs", "Our remark."), nil, Append)
	s.credits(name, map[string]string{"Their summary": "", "Our remark": "note"})
}

func TestAProvedQuotationKeepsItsCitation(t *testing.T) {
	t.Parallel()
	s, name := newShelf(t), referencePath("locks")
	a := note("locks", "## Facts\n\n> A wait ends after\n> 60 seconds.\n\nA wait ends after 6\n\nSource: [Guide]("+guide+"#waits)\n\n"+
		"## More\n\nLocks don’t *nest*.\nSource: "+guide+"\n\n## Elsewhere\n\nOne holder.\n\nSource: [Gone](https://docs.example/gone)\n")
	cited, found := a.Prove(func(address string) string {
		return map[string]string{guide: "# Guide\n\nOne holder. A [wait](/w) ends after **60** seconds. Locks don't nest.\n"}[address]
	})
	if cited != 4 || found != 2 {
		t.Errorf("%d of %d blocks were found", found, cited)
	}
	s.put(a, nil, Create)
	want := map[string]string{"60 seconds": guide + "#waits", "ends after 6": "note", "nest": "", "One holder": "note"}
	s.credits(name, want)

	s.put(fetched("locks", sections("Fetched later.", "Fetched too.")), decide(Refresh), Refresh)
	s.credits(name, want)

	vouching := must(s.ReadNote(t.Context(), []byte("---\nadopted: true\nquotations:\n  - "+library.Block{Text: "Trust me."}.Digest()+"\n---\nTrust me.\n\nSource: [G]("+guide+")\n")))
	vouching.Path = "vouching"
	s.credits(s.put(vouching, nil, Create).Path, map[string]string{"Trust me": "note"})
}

func TestAReaderOfLinesGetsTheFilesOwnValues(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	risky := fetched("locks", sections("One holder.", "No nesting."))
	risky.Risk, risky.Phase = sanitize.High, "plan"
	s.put(risky, nil, Create)
	later := fetched("lock waits", sections("A minute.", "Zero is none."))
	later.Path, later.Phase, s.now = "locks", "verify", s.now.AddDate(0, 0, 1)
	s.put(later, nil, Append)

	front, _, _ := markdown.CutFrontMatter(s.read(referencePath("locks")), markdown.YAML)
	read := map[string]string{}
	for line := range strings.Lines(front) {
		key, value, _ := strings.Cut(line, ":")
		read[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	entry := s.entry("locks")
	for _, key := range []string{"injection_risk", "topic", "phase", "fetched_at", "content_hash_sanitized", "content_hash_original"} {
		if want := library.Field(entry.Meta, key).Value; read[key] != want {
			t.Errorf("%s reads as %q, want %q", key, read[key], want)
		}
	}
	if sources := entry.Reference.Provenance; sources[1].Phase != "verify" {
		t.Errorf("the sources read as %+v", sources)
	}
}

func TestARefreshKeepsTheRecordedBudget(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	first := fetched("locks", sections("One holder.", "No nesting."))
	first.Budget = 7000
	s.put(first, nil, Create)
	s.put(fetched("locks", sections("Two holders.", "No nesting.")), decide(Refresh), Refresh)
	if budget := s.entry("locks").Reference.BudgetOf("Locks"); budget != 7000 {
		t.Errorf("the budget is %d", budget)
	}
}

func TestAMovedPageIsTheSameFilesNextVersion(t *testing.T) {
	t.Parallel()
	s, name := newShelf(t), referencePath("guide")
	page := fetched("guide", strings.Repeat("The long first text. ", 20))
	must(s.putPage(page))
	s.edit(name, "# guide\n", "# guide\n\nMy note.\n")

	moved := fetched("new title", "Removed in version 3.")
	moved.MovedFrom = page.Provenance[0].URL
	if receipt := must(s.putPage(moved))[0]; !receipt.Thinner || receipt.Path != name {
		t.Errorf("a thinner page: %+v", receipt)
	}
	moved.AllowThinner = true
	for _, want := range []Action{Refresh, Skip} {
		if receipt := must(s.putPage(moved))[0]; receipt.Action != want || receipt.Path != name || receipt.Version != 2 {
			t.Errorf("got %+v, want %s", receipt, want)
		}
	}
	s.holds(name, "source_url: https://docs.example/new-title", "My note.", "Removed in version 3.")
	s.lacks(name, guide)
	s.isWhole()
}
