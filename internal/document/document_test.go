package document

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/markdown"
)

func outlineOf(text string) (lines []string) {
	for _, p := range Parse(Origin{URL: "https://docs.example/a.html", Title: "Page — Site"}, text).Passages {
		lines = append(lines, fmt.Sprintf("%s #%s %s| %s", strings.Join(p.Headings, "/"), p.Anchor, p.Source, strings.ReplaceAll(p.Text, "\n", "¶")))
	}
	return lines
}

func TestPassagesKnowTheirPlace(t *testing.T) {
	for name, c := range map[string]struct {
		text string
		want []string
	}{
		"definitions, and the text after them": {
			"## 2.1. Files {#files}\n\n**`copy(a, b)`** {#fs.copy}\n\nCopies.\n\n**`a`**\n\nThe source.\n\n***\n\nAll of them block.",
			[]string{"Page/Files/fs.copy #fs.copy | **`copy(a, b)`**¶¶Copies.", "Page/Files/fs.copy/a #fs.copy | **`a`**¶¶The source.", "Page/Files #files | All of them block."},
		},
		"a heading in code, and an open fence": {"Setext\n===\n\nRun:\n\n```sh\n# no heading", []string{"Page/Setext # | Run:¶¶```sh¶# no heading¶```"}},
		"only links that leave the site stay": {
			"See [this](https://docs.example/b.html) or [the standard](https://other.example/c) for all the rest of the details.",
			[]string{"Page # | See this or [the standard](https://other.example/c) for all the rest of the details."},
		},
		"navigation and badges":  {"[![b](https://x.example/b.svg)](https://x.example)\n\nChapters:\n\n- [One](https://docs.example/1): first\n- [Two](https://docs.example/2)", nil},
		"a reference's citation": {"### Cut\n\nIt cuts.\n\nSource: [Strings](https://go.example/strings#Cut)", []string{"Page/Cut # https://go.example/strings#Cut| It cuts."}},
	} {
		if got := outlineOf(c.text); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
}

func TestALongTableIsCutUnderItsHeader(t *testing.T) {
	const header = "| Name | Meaning |\n|---|---|\n"
	text := header
	for i := range 100 {
		text += fmt.Sprintf("| option%d | what the option does, at some length |\n", i)
	}
	passages, rows := Parse(Origin{}, text).Passages, 0
	for _, p := range passages {
		if rows += strings.Count(p.Text, "| option"); !strings.HasPrefix(p.Text, header) || len(p.Text) > longList {
			t.Fatal(p.Text)
		}
	}
	if rows != 100 || len(passages) < 3 {
		t.Errorf("%d rows in %d passages", rows, len(passages))
	}
}

func TestAnIndexEntryNamesItsTarget(t *testing.T) {
	d := Parse(Origin{}, "**UPSERT, [INSERT](https://docs.example/insert.html)** {#e1}\n\n- locks\n  - [advisory](https://docs.example/locks.html#advisory)")
	if len(d.Links) != 2 || d.Links[0].Label != "UPSERT" || !d.Links[0].Listed || !strings.Contains(d.Links[1].Context, "locks") {
		t.Errorf("%+v", d.Links)
	}
}

func TestSentences(t *testing.T) {
	got := slices.Collect(Sentences("Use `a. B` here, e.g. This one. Then stop! So 好。再见"))
	if want := []string{"Use `a. B` here, e.g. This one.", "Then stop!", "So 好。", "再见"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{"# A\n\n**b** {#c}\n\n- d\n  ```\n  e", "> ```\n> a", "| a |\n|-|\n| [b](c) |", "**a, [b](c)**\n\nd", "### func A\n\n```\nA"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := Parse(Origin{}, text)
		for i, p := range d.Passages {
			if s := d.Sections[p.Section]; i < s.First || i >= s.End || p.Lead > len(p.Text) || markdown.MissingFence(p.Text) != "" && markdown.MissingFence(text) == "" && !strings.ContainsAny(text, "\r\t >-*+") {
				t.Fatalf("%+v in %+v", p, s)
			}
		}
	})
}
