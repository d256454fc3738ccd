package query

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

func TestShowFindsAName(t *testing.T) {
	s := newShelf(t, map[string]string{
		refs + "go-context.md": "---\ntitle: Contexts in Go\ntopic: go cancellation\n---\nText", "a/twin.md": "# A", "b/twin.md": "# B",
		"c.md": "# C", "notes/context.md": "# Contexts elsewhere",
	})
	for _, name := range []string{"GO-Context", "contexts in go", "go-context.md", "go cancellation", refs + "go-context.md", ".references/Go-Context", s.lib.Abs(refs + "go-context.md")} {
		if shown, err := s.Show(t.Context(), name); err != nil || shown.ID != "go-context" || ids(shown.Similar) != "context" {
			t.Errorf("Show(%q) = %q, similar %q, %v", name, shown.ID, ids(shown.Similar), err)
		}
	}
	for name, want := range map[string]struct {
		err  error
		hint string
	}{
		"twin": {ErrAmbiguous, "a/twin.md, b/twin.md"}, "go-contxet1": {ErrNotFound, "Did you mean go-context?"},
		"go-zzzzzext": {ErrNotFound, "Similar entries: go-context"}, "../../c.md": {ErrNotFound, ""}, "C++": {ErrNotFound, ""},
	} {
		_, err := s.Show(t.Context(), name)
		if hinted, ok := errors.AsType[library.Hinted](err); !ok || !errors.Is(err, want.err) || !strings.Contains(hinted.Suggestion(), want.hint) {
			t.Errorf("Show(%q) fails with %v, want %v", name, err, want)
		}
	}
}

func TestRelated(t *testing.T) {
	edge := func(subject, predicate, object string) string {
		return fmt.Sprintf(`{"s":%q,"p":%q,"o":%q,"w":1}`+"\n", refs+subject, predicate, object)
	}
	relations := edge("hub.md", "used-by", "notebook:shop") + edge("peer.md", "used-by", "notebook:shop") +
		edge("hub.md", "related-to", "Named Topic") + edge("stored.md", "related-to", "hub")
	files := map[string]string{
		refs + "hub.md":     "---\ntitle: Hub\nrelated_references: [named.md, absent]\n---\nunique [x](../../notes/linked.md#top) `[no](peer.md)` [web](https://example.com/a.md)",
		refs + "named.md":   "---\ntitle: N\ntopic: named topic\n---\n[[far]]",
		refs + "far.md":     "[too far](farther.md)",
		refs + "farther.md": "x", refs + "peer.md": "x", refs + "stored.md": "x", "notes/linked.md": "[back](/" + refs + "hub.md)",
	}
	// Few relations are parsed by each read; many are in the index.
	for _, padding := range []int{0, 500} {
		files[library.RelationsFile] = relations + strings.Repeat(edge("gone.md", "related-to", "nothing"), padding)
		s := newShelf(t, files)
		s.write(library.RelationsFile, files[library.RelationsFile]+edge("hub.md", "used-by", "notebook:late"))
		result, err := s.Related(t.Context(), "hub")
		must(t, err)
		var got []string
		for _, e := range append(result.Out, result.In...) {
			got = append(got, e.ID+" "+e.Relation+" "+e.Provenance)
		}
		want := "named related-to front-matter, absent related-to front-matter, notebook:late used-by task, notebook:shop used-by task, linked links-to link, " +
			"stored related-to relations, linked links-to link"
		if strings.Join(got, ", ") != want || len(result.In) != 2 {
			t.Errorf("got %q", got)
		}
		got = nil
		for _, near := range s.expect(SearchRequest{Query: "unique"}, "hub").Related {
			got = append(got, fmt.Sprint(near.ID, near.Distance))
		}
		if want := "named1 linked1 stored1 far2 peer2"; strings.Join(got, " ") != want {
			t.Errorf("related entries are %q, want %s", got, want)
		}
		s.write(library.RelationsFile, edge("peer.md", "related-to", "far"))
		if result, _ = s.Related(t.Context(), "hub"); len(result.Out) != 3 || result.Index != index.Fresh {
			t.Errorf("after the relations were rewritten: %+v", result)
		}
	}
}

func TestContextFindsSomethingSmallerWhenTheBestDoesNotFit(t *testing.T) {
	numbered := func(format string, count int) (text string) {
		for n := range count {
			text += fmt.Sprintf(format, n*n)
		}
		return text
	}
	code := "```go\n" + numbered("scanner.Token(%d) // too long\n", 60) + "```"
	filler, prose := numbered("- Matter %d is another.\n", 30), numbered(" So goes step %d.", 10)
	for name, test := range map[string]struct{ body, want string }{
		"prose before a large example": {"A token that is too long stops it.\n\n" + code, "A token that is too long stops it."},
		"one item of a long list":      {"A scanner fails when:\n\n" + filler + "- a token is too long\n  for the buffer\n" + filler, "A scanner fails when:\n\n- a token is too long\n  for the buffer […]\n<"},
		"no declaration alone":         {"```go\ntype Token struct {\n}\n```\n\nIt is long." + prose + numbered(" Then comes turn %d.", 20) + "\n\n## Other\n\nScanner token: too long.", "too long."},
		"a far weaker passage":         {"Like this:\n\n" + code + "\n\n## Other\n\nA scanner reads.", "A scanner reads."},
		"the rare word's passage":      {numbered("Scanner %d gives a token, and the scanner gives the next token."+prose+"\n\n", 9) + "A scanner refuses a long line." + prose, "refuses a long line"},
	} {
		s := newShelf(t, map[string]string{"a.md": "# A\n\n" + test.body})
		result, err := s.Context(t.Context(), ContextRequest{Query: "scanner token too long", Budget: 100})
		must(t, err)
		if !strings.Contains(result.Text, test.want) || strings.Contains(result.Text, "```") || result.Tokens > 100 ||
			len(result.Warnings) > 0 != (name == "a far weaker passage") {
			t.Errorf("%s: got %q and\n%s", name, result.Warnings, result.Text)
		}
	}
}

func TestNamesAmongVersionsAndBrokenFiles(t *testing.T) {
	s := newShelf(t, map[string]string{
		refs + "streams-v9-2026-01-10.md":  "---\ntopic: streams\n---\nOld.",
		refs + "streams-v10-2026-05-10.md": "---\ntopic: streams\n---\nNew.",
		refs + "queues.md":                 "---\ntopic: queues\nrelated_references: [streams]\n---\nText.",
		"agents/reviewer.md":               "---\nname: code-reviewer\ndescription: Use when: a diff awaits\n---\nText.",
	})
	shown, err := s.Show(t.Context(), "Streams")
	must(t, err)
	related, err := s.Related(t.Context(), "queues")
	must(t, err)
	if shown.ID != "streams-v10-2026-05-10" || related.Out[0].ID != shown.ID || len(shown.Warnings)+len(related.Warnings) > 0 {
		t.Errorf("want the newest version and no word of other files, got %+v and %+v", shown, related)
	}
	s.expect(SearchRequest{Query: "diff"}, "code-reviewer")
	shown, err = s.Show(t.Context(), "code-reviewer")
	must(t, err)
	if shown.SchemaValid || len(shown.Warnings) != 1 || !strings.HasPrefix(shown.Warnings[0], "agents/reviewer.md: ") {
		t.Errorf("a broken agent: %+v", shown)
	}
}

func TestContextKeepsPassagesWholeWithinAnyBudget(t *testing.T) {
	const example = "Set a deadline like this:\n\n```go\n# not a heading\n\nctx, cancel := WithDeadline(parent)\n```"
	const definition = "**`Deadline()`** {#d}\n\nReturns the time."
	s := newShelf(t, map[string]string{
		"a.md": "# A\n\n## Use\n\n" + example + "\n\nSource: [Page](https://example.com/a#use)\n\n## Other\n\nNothing of interest.\n\n## Sources\n\n- [deadline](https://example.com/a)",
		"b.md": "# B\n\n" + definition + "\n\nA deadline passes. 截止时间.",
		"c.md": "# C\n\nA deadline passes. 截止时间.",
	})
	var last ContextResult
	for budget := 1; budget < 160; budget++ {
		var err error
		last, err = s.Context(t.Context(), ContextRequest{Query: "deadline", Budget: budget})
		must(t, err)
		text := last.Text
		if len(text) > 4*budget || strings.Count(text, "<external-reference") != strings.Count(text, "</external-reference>") ||
			strings.Contains(text, "Set a") != strings.Contains(text, example) ||
			strings.Contains(text, "Set a") != strings.Contains(text, "Source: https://example.com/a#use") ||
			strings.Contains(text, "Deadline()") != strings.Contains(text, markdown.StripAnchors(definition)) || text == "" && last.Suggestion == "" {
			t.Fatalf("budget %d gave %d bytes:\n%s", budget, len(text), text)
		}
	}
	if len(last.Passages) != 2 || strings.Count(last.Text, "passes") != 1 || strings.Contains(last.Text, "interest") {
		t.Errorf("with room for all:\n%s", last.Text)
	}
}

func TestWikiLinksResolveAsInObsidian(t *testing.T) {
	s := newShelf(t, map[string]string{
		"api/Store/read.md": "", "api/Cache/read.md": "", "api/Cache/Set (bulk).md": "", "read.md": "", "guide/set up.md": "", "a/set up.md": "",
		"guide/full.md":     "[[api/Store/read|read()]] `[[read]]`",
		"guide/end.md":      "| [[cache/Read.md#Errors\\|`read()`]] |",
		"guide/root.md":     "![[read]]",
		"guide/near.md":     "[[Set up]]",
		"api/Store/up.md":   "[[../Cache/Set (bulk)]]",
		"api/Store/dead.md": "[[Other/read]]",
	})
	for from, want := range map[string]string{
		"full": "api/Store/read.md", "end": "api/Cache/read.md", "root": "read.md", "near": "guide/set up.md", "up": "api/Cache/Set (bulk).md", "dead": "",
	} {
		result, err := s.Related(t.Context(), from)
		if err != nil || len(result.Out) != 1 || result.Out[0].Path != want {
			t.Errorf("%s leads to %+v, %v; want %q", from, result.Out, err, want)
		}
		if back, _ := s.Related(t.Context(), want); want != "" && (len(back.In) != 1 || back.In[0].ID != from) {
			t.Errorf("%s is linked from %+v, want %s", want, back.In, from)
		}
	}
}

func TestADateToComeVouchesForNothing(t *testing.T) {
	s := newShelf(t, map[string]string{
		refs + "future.md": "---\ntopic: future\nlast_verified_at: 2099-01-01\n---\nText.",
		refs + "blank.md":  "\n---\ntopic: blank\nlast_verified_at: 2020-01-01\n---\nText.",
		refs + "ahead.md":  "---\ntopic: ahead\nlast_verified_at: 2026-06-01T14:00:00Z\n---\nText.",
	})
	s.expect(SearchRequest{Query: "text", Filter: Filter{Expired: true}}, "blank future")
	shown, err := s.Show(t.Context(), "future")
	covering, _ := s.Coverage(t.Context(), "future")
	if err != nil || !shown.Expired || !covering[0].Expired || !strings.Contains(strings.Join(shown.Warnings, ""), "last_verified_at: 2099-01-01 is in the future") {
		t.Errorf("%+v, %+v, %v", shown, covering, err)
	}
}
