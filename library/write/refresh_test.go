package write

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

func TestRefreshReplacesOnlyThatTopicsPassages(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	name := s.put(fetched("locks", sections("Still true.\n\nOld claim.\n\nOld wording.", "Old gotcha.")), nil, Create).Path
	other := fetched("timeouts", sections("Timeouts are optional.", "Zero means none."))
	other.Path = name
	s.put(other, nil, Append)
	s.put(fetched("locks", sections("Old afterthought.", "Old gotcha.")), nil, Append)
	s.put(note("locks", "A note through write."), nil, Append)
	s.edit(name, "Still true.\n", "Still true.\n\nA note in the middle.\n")
	s.edit(name, "Old wording.", "Old wording, which I corrected.")
	s.edit(name, "Old gotcha.\n", "Old gotcha.\nA note right below.\n")
	s.edit(name, "Old afterthought.\n", "Old afterthought.\n\n#### Mine\n\n```sh\n# kept\n\nls\n```\n")
	s.edit(name, "status: active\n", "status: active\nreviewer: core team\n")
	old := s.read(name)

	s.now = s.now.AddDate(0, 0, 100)
	receipt := s.put(fetched("locks", sections("New opening.\n\nStill true.\n\nNew claim.", "New gotcha.")), decide(Refresh), Refresh)
	s.holds(name, "reviewer: core team", "# locks\n\n## Overview\n\nNew opening.\n\nStill true.\n\nA note in the middle.\n\nNew claim.",
		"Old wording, which I corrected.", "## Gotchas", "New gotcha.", "A note right below.", "## Sources",
		"## 2026-03-01 · timeouts\n\n### Overview\n\nTimeouts are optional.\n\nSource: ", "Zero means none.", "### Sources",
		"## 2026-03-01 · locks\n\n#### Mine\n\n```sh\n# kept\n\nls\n```\n", "A note through write.")
	s.lacks(name, "Old claim.", "Old gotcha.", "Old afterthought.")
	if archived := s.read(library.ArchiveDir + "/locks-v1-2026-06-09.md"); archived != old || receipt.Version != 2 {
		t.Errorf("version %d, archive:\n%s", receipt.Version, archived)
	}
	if topics := s.entry("locks").Topics(); topics[0].Expired(s.now) || !topics[1].Expired(s.now) {
		t.Errorf("topics %v", topics)
	}

	other = fetched("timeouts", sections("Timeouts are required.", "Zero is an error."))
	other.Path = name
	s.put(other, decide(Refresh), Refresh)
	s.holds(name, "version: 3", "New gotcha.", "## 2026-06-09 · timeouts\n\n### Overview\n\nTimeouts are required.", "A note through write.")
	s.lacks(name, "optional", "2026-03-01 · timeouts")
	s.isWhole()
}

func TestRefreshNeverLosesANote(t *testing.T) {
	t.Parallel()
	passages := func(t *rapid.T, label string) string {
		return strings.Join(rapid.SliceOfNDistinct(rapid.SampledFrom([]string{"P1.", "P2.", "P3.", "P4.", "```\nP5\n\n# x\n```", "- P6\n- P7"}), 1, 4, rapid.ID).Draw(t, label), "\n\n")
	}
	s := newShelf(t)
	rapid.Check(t, func(t *rapid.T) {
		name := referencePath("a")
		var data []byte
		var notes []string
		for round := range 4 {
			d := must(s.newDraft(fetched(rapid.SampledFrom([]string{"a", "b"}).Draw(t, "topic"), sections(passages(t, "overview"), passages(t, "gotchas")))))
			d.AllowThinner = true
			file := newDocument(s.lib.Parse(name, data), data)
			switch {
			case round == 0:
				file.create(d)
			case round < 3 && rapid.Bool().Draw(t, "append"):
				file.append(d)
			default:
				file.refresh(d)
			}
			for _, text := range append(notes, "# ") {
				if count := strings.Count(file.body, text); count == 0 || count > 1 && text != "# " {
					t.Fatalf("%q is there %d times:\n%s", text, count, file.body)
				}
			}
			lines := strings.SplitAfter(file.body, "\n")
			notes = append(notes, fmt.Sprintf("Note %d.", round))
			typed := fmt.Sprintf(rapid.SampledFrom([]string{"%s\n", "\n%s\n\n", "## %s\n"}).Draw(t, "form"), notes[round])
			file.body = strings.Join(slices.Insert(lines, rapid.IntRange(0, len(lines)).Draw(t, "line"), typed), "")
			data = must(file.render())
		}
	})
}

func TestMuchThinnerRefreshKeepsTheOld(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	s.put(fetched("a", sections(prose(2000), "Gotcha.")), nil, Create)
	before := s.files()
	thin := fetched("a", sections("Please sign in.", "Nothing."))
	if receipt := s.put(thin, decide(Refresh), Skip); !strings.Contains(receipt.Note, "much less") || !maps.Equal(before, s.files()) {
		t.Errorf("note %q, or a file changed", receipt.Note)
	}
	thin.AllowThinner = true
	s.put(thin, decide(Refresh), Refresh)
}

func TestRiskFallsOnlyWhenAllTheTextIsReplaced(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	for topic, want := range map[string]sanitize.Risk{"alone": sanitize.None, "annotated": sanitize.High} {
		risky := fetched(topic, "Old text.")
		risky.Risk = sanitize.High
		s.put(risky, nil, Create)
		if want == sanitize.High {
			s.put(note(topic, "A note."), nil, Append)
		}
		if got := s.put(fetched(topic, "New text."), decide(Refresh), Refresh).Risk; got != want {
			t.Errorf("%s: risk %s", topic, got)
		}
	}
}

func TestReverifyMovesOnlyTheTimes(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	name := s.put(fetched("a", "Text."), nil, Create).Path
	s.edit(name, "    tier: normal\n", "    tier: normal\n    mirror: kept\n")
	s.edit(name, "Text.", "Edited text.")
	want := strings.ReplaceAll(s.read(name), "verified_at: 2026-03-01", "verified_at: 2027-03-01")
	s.now = s.now.AddDate(1, 0, 0)
	s.put(Addition{Topic: line("a")}, decide(Reverify), Reverify)
	if got := s.read(name); got != want || s.entry("a").Expired(s.now) || s.problems() != "edited a" {
		t.Errorf("problems %q, file:\n%s", s.problems(), got)
	}
	s.put(Addition{Topic: line("gone")}, decide(Reverify), Skip)
}

// prose returns distinct paragraphs of at least size bytes.
func prose(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		fmt.Fprintf(&text, "Paragraph %d of %d says that a lease ends when its time is up, and that the job then returns to the queue for another worker.\n\n", n, size)
	}
	return strings.TrimSpace(text.String()) + " End."
}

func TestPutPage(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	page := func(title string, chapters int) Addition {
		text := "# " + title + "\n"
		for n := range chapters {
			text += fmt.Sprintf("\n## Chapter %d\n\n%s\n", n, prose(20_000+n))
		}
		a := fetched("manual", text)
		a.Topic, a.Title = sanitize.Text{}, line(title)
		return a
	}
	add := func(a Addition, want string) {
		t.Helper()
		var got []string
		for _, receipt := range must(s.putPage(a)) {
			got = append(got, library.Stem(receipt.Path)+" "+string(receipt.Action))
		}
		if strings.Join(got, ", ") != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
	add(page("Manual", 5), "manual create, manual-part-2 create, manual-part-3 create")
	s.holds(referencePath("manual-part-2"), "# Manual (part 2)\n\n## Chapter 2\n", "Part 2 of 3 · [previous part](manual.md) · [next part](manual-part-3.md)", "Source: <https://docs.example/manual>")
	s.holds(library.RelationsFile, `manual.md","p":"related-to","o":"manual-part-2"`)

	before := s.files()
	add(page("Manual", 5), "manual skip, manual-part-2 skip, manual-part-3 skip")
	add(page("Manual", 1), "manual skip")
	if !maps.Equal(before, s.files()) {
		t.Error("a file changed")
	}
	s.now = s.now.AddDate(1, 0, 0)
	s.edit(referencePath("manual-part-3"), "## Chapter 4\n", "## Chapter 4\n\nMy note.\n")
	add(page("Manual, renamed", 4), "manual refresh, manual-part-2 refresh")
	s.holds(referencePath("manual-part-3"), "no longer has this part", "My note.")
	s.lacks(referencePath("manual-part-3"), "Paragraph")
	s.now = s.now.AddDate(1, 0, 0)
	add(page("Manual, renamed", 4), "manual reverify, manual-part-2 reverify")

	namesake := page("Manual", 1)
	namesake.Provenance[0].URL = "https://other.example/"
	add(namesake, "manual-other create")
	namesake.Provenance[0].URL = "https://third.example/other.html"
	add(namesake, "manual-other-"+library.ShortDigest("https://third.example/other.html")+" create")
	s.isWhole()
}

func TestSplitPageCutsWhatIsTooLarge(t *testing.T) {
	t.Parallel()
	const limit = 1000
	for name, test := range map[string]struct{ text, unit, start string }{
		"code":  {"```go\n" + strings.Repeat("call()\n\n", 500) + "```\n", "call()", "```go\n"},
		"table": {"| a |\n|---|\n" + strings.Repeat("| row |\n", 500), "| row |", "| a |\n|---|\n"},
		"line":  {strings.Repeat("字", 500*4), "字", "字"},
	} {
		parts := splitPage(test.text, limit)
		for _, part := range parts {
			if len(part) > limit || !strings.HasPrefix(part, test.start) || closeFence(part) != part {
				t.Errorf("%s: a part of %d bytes:\n%s", name, len(part), part)
			}
		}
		if got, want := strings.Count(strings.Join(parts, ""), test.unit), strings.Count(test.text, test.unit); got != want {
			t.Errorf("%s: %d of %d are left", name, got, want)
		}
	}
}
