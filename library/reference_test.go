package library

import (
	"strings"
	"testing"
)

func TestCompositionRendersTheFiveSections(t *testing.T) {
	guide := Link{Label: "Guide [2]", Address: "https://docs.example/a b"}
	got := Composition{
		Overview: []Excerpt{{Passages: []string{"One.", Omission, "Two."}, Source: guide}},
		Gotchas:  []Excerpt{{Heading: "Nesting", Passages: []string{"Three."}, Source: guide}},
		Sources:  []Link{{"Guide", "https://docs.example/", "widget 2.1"}},
		LeftOut:  []Link{{Label: "Timeouts"}, {Label: "Fairness"}},
	}.Render()
	const cited = "\n\nSource: [Guide \\[2\\]](https://docs.example/a%20b)\n\n"
	want := "## Overview\n\nOne.\n\n[…]\n\nTwo." + cited +
		"## Key APIs / Patterns\n\n" + NothingFound + "\n\n## Usage Examples\n\n" + NothingFound + "\n\n" +
		"## Gotchas & Limitations\n\n### Nesting\n\nThree." + cited +
		"## Sources\n\n- [Guide](https://docs.example/), widget 2.1\n\nRelated, and not quoted: Timeouts; Fairness\n"
	if got != want {
		t.Errorf("got:\n%s", got)
	}
}

func TestOverviewOfATopic(t *testing.T) {
	r, _ := ParseReference("# Locks\n\n## Overview\n\nThe file's.\n\n```sh\n## Sources\n```\n\n## Sources\n\n" +
		"## 2026-03-06 · lock waits\n\nNo overview.\n\n## 2026-03-07 · lock timeouts\n\n### Overview\n\nIts own.\n\n### Sources\n")
	const files = "The file's.\n\n```sh\n## Sources\n```"
	for topic, want := range map[string]string{"Timeout of locks": "Its own.", "lock waits": files, "locks": files} {
		if got := r.Overview(topic); got != want {
			t.Errorf("%s: %q", topic, got)
		}
	}
}

func TestParseAndRenderKeepEveryKey(t *testing.T) {
	const file = "---\n# Why.\ntitle: Locks # short\ntheirs:\n  deep: [1, 2]\n---\n# Locks\n"
	for _, saved := range []string{file, "\n" + file, " \n\n" + file, strings.NewReplacer("title: ", "title:\u00a0", "  ", "\u00a0\u00a0").Replace(file)} {
		r, err := ParseReference(saved)
		rendered, _ := r.Render()
		if err != nil || r.Title != "Locks" || string(rendered) != file {
			t.Errorf("%q gives %q, %v", saved, rendered, err)
		}
	}
	const prose = "---\nThis is only a sentence: between rules.\n---\nText.\n"
	if r, _ := ParseReference(prose); r.Body != prose {
		t.Errorf("prose was taken for front matter: %q", r.Body)
	}
	if _, err := ParseReference("---\n<<<<<<< HEAD\na: 1\n=======\na: 2\n>>>>>>> b\n---\n"); err == nil || !strings.Contains(err.Error(), "merge conflict") {
		t.Errorf("a conflict gives %v", err)
	}
}

func TestEachShapeOfANoteIsMarked(t *testing.T) {
	const m = NoteMark
	for note, want := range map[string]string{
		"Text\ngoes on.":                             m + " Text\ngoes on.",
		"1. One\n   - inner\n2. Two":                 "1. " + m + " One\n   - inner\n2. " + m + " Two",
		"| a | b |\n|---|---|":                       "| " + m + " a | b |\n|---|---|",
		"> Quoted.\n> **Source:** a book":            "> " + m + " Quoted.\nAttributed to: a book",
		"```\nSource: [a](b)\n```\nAfter.":           m + "\n\n```\nSource: [a](b)\n```\n" + m + " After.",
		leftOutPrefix + "a claim":                    m + " " + leftOutPrefix + "a claim",
		"## Sources\n\n- [a](b)\n\n- [a](b) says so": "## Sources\n\n- [a](b)\n\n- " + m + " [a](b) says so",
	} {
		const head = "---\nformat: 1\ncontent_hash_sanitized: x\nsource_url: https://docs.example/\n---\n"
		entry := new(Library).Parse(ReferencesDir+"/a.md", []byte(head+note+"\n"))
		if served, hasNotes := entry.Served(entry.Body); !hasNotes || served.Body != want+"\n" {
			t.Errorf("%q is served as %q", note, served.Body)
		}
	}
}
