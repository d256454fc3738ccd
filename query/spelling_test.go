package query

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyWhatIsNoWordIsCorrected(t *testing.T) {
	s := newShelf(t, map[string]string{
		"a.md": "On this side we are able to see neoplasia in libraries. A demo of React in mono, through a prism. Next, the axis.",
		"b.md": "Postgres and Python: cancellation of a request for a pool in the environment. Docker receives separate messages.",
	})
	for _, word := range []string{
		"size", "table", "tables", "neoplasm", "librarian", "pooh", "decker", // English
		"deno", "nuxt", "preact", "prisma", "hono", "axios", "cython", // names
		"reqest_id", "pool.reqest", "--reqest", "reqest()", "`reqest`", "reQest", "REQEST", "reqest2", `"reqest"`, // identifiers
	} {
		if got := s.search(SearchRequest{Query: word}).Corrections; len(got) > 0 {
			t.Errorf("%s: %v", word, got)
		}
	}
	for typed, want := range map[string]string{
		"postgress": "postgres", "Pyton": "python", "reqest?": "request", "ppol": "pool", "dokcer": "docker",
		"enviroment": "environment", "recieves": "receives", "seperate": "separate", "cancellaton": "cancellation",
	} {
		if got := s.expect(SearchRequest{Query: typed}, "b").Corrections; len(got) != 1 || got[0].Used != want {
			t.Errorf("%s: %v, want %s", typed, got, want)
		}
	}
	s.expect(SearchRequest{Query: "cancelation"}, "b")
}

func TestSearchAndCoverageShareTheRankingsSpellings(t *testing.T) {
	s := newShelf(t, map[string]string{
		refs + "generics.md": researched("TypeScript generics", "2026-05-01", ""),
		refs + "java.md":     researched("Java generics", "2026-05-01", ""),
		refs + "closures.md": researched("JavaScript closures", "2026-05-01", ""),
		refs + "env.md":      researched("env variables", "2026-05-01", ""),
		refs + "lines.md":    researched("how do I read a file line by line in go", "2026-05-01", ""),
		refs + "walk.md":     "---\ntitle: Walking a tree\nkeywords: [dir]\nfetched_at: 2026-05-01\n---\nVisit each one.\n",
	})
	for query, want := range map[string]string{
		"ts generics": "generics java", "ts": "generics", "js": "closures", "java": "java", "environment": "env", "golang": "lines",
		"directories": "walk", "ts AND generics": "generics", `"ts"`: "",
	} {
		s.expect(SearchRequest{Query: query}, want)
	}
	if match := s.search(SearchRequest{Query: "ts"}).Matches[0]; len(match.Highlights) == 0 && strings.Contains(match.Snippet, "TypeScript") {
		t.Errorf("nothing is highlighted in %q", match.Snippet)
	}
	for topic, want := range map[string]string{
		"ts generics": "generics", "js closures": "closures", "java closures": "", "environment variables": "env", "env vars": "env",
		"go: read a file line by line": "lines", "in golang, how to read files line by line?": "lines",
		"how do I write a file line by line in go": "", "how do I read a file line by line in python": "", "walking a folder tree": "walk",
	} {
		found, err := s.Coverage(t.Context(), topic)
		must(t, err)
		got := ""
		if len(found) > 0 && found[0].Coverage >= Covered {
			got = strings.TrimSuffix(strings.TrimPrefix(found[0].Path, refs), ".md")
		}
		if got != want {
			t.Errorf("%q is covered by %q, want %q: %+v", topic, got, want, found)
		}
	}
}

func TestARepeatedWordCountsLessEachTime(t *testing.T) {
	s := newShelf(t, map[string]string{"a.md": "A pool."})
	for repeats, want := range map[int]float64{1: 1, 2: 1.8, 10: 5} {
		match := s.search(SearchRequest{Query: strings.Repeat("pool ", repeats), Explain: true}).Matches[0]
		if got := match.Explanation.Terms[0].QueryWeight; got != want {
			t.Errorf("%d times weighs %v, want %v", repeats, got, want)
		}
	}
}

func TestProseHasNoSyntax(t *testing.T) {
	s := newShelf(t, map[string]string{"a.md": "A column in a table that is not null. Fuzzy retrieval of sets.", "b.md": "Gardening."})
	const sentence = "This is a study of how the retrieval of documents is done with %s in a large catalogue."
	for _, syntax := range []string{`"weighted requests"`, "(weights AND thresholds)", "weights, NOT sets,", "Boolean OR operators"} {
		s.expect(SearchRequest{Query: fmt.Sprintf(sentence, syntax)}, "a")
	}
	for query, want := range map[string]string{
		"column IS NOT NULL": "a", "table NOT IN": "a", "table NOT NULL": "",
		`"weighted requests" retrieval fuzzy sets table column index rank score query term weight list`: "",
	} {
		s.expect(SearchRequest{Query: query}, want)
	}
}
