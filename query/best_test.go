package query

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/library/index"
)

// best stops early, and breaks a tie without reading every entry in it. Neither may show.
func TestALimitOnlyCutsTheListShort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	s := newShelf(t, nil)
	for round := range 3 { // Each round is a segment of its own, and the last is in memory.
		for range 15 {
			s.write(fmt.Sprintf("%se%d.md", refs, random.IntN(1000)), fmt.Sprintf("---\ntitle: Entry\nusage_count: %d\nfetched_at: %s\n---\n%s\n",
				random.IntN(2)*9, []string{"2020-01-01", "2026-05-30"}[random.IntN(2)], strings.Repeat("widget ", 1+random.IntN(3))))
		}
		if round < 2 {
			must(t, index.Update(t.Context(), s.lib, nil))
		}
	}
	for _, rank := range []Ranking{Relevance, Keywords, Ladder} {
		all := s.search(SearchRequest{Query: "widget", Rank: rank, Limit: 100}).Matches
		inOrder := slices.IsSortedFunc(all, func(x, y Match) int {
			if x.Score == y.Score {
				return strings.Compare(x.Path, y.Path)
			}
			return compareBool(x.Score < y.Score, x.Score > y.Score)
		})
		if len(all) < 40 || !inOrder {
			t.Fatalf("%s gives %s", rank, ids(all))
		}
		for limit := 1; limit < len(all); limit += 3 {
			if result := s.expect(SearchRequest{Query: "widget", Rank: rank, Limit: limit, Count: true}, ids(all[:limit])); result.Total != len(all) {
				t.Errorf("%s counts %d of %d with a limit of %d", rank, result.Total, len(all), limit)
			}
		}
	}
}

func TestASnippetShowsWhereMostOfTheQueryIs(t *testing.T) {
	filler := ""
	for n := range 10 {
		filler += fmt.Sprintf("Nothing of interest stands in sentence %d. ", n)
	}
	s := newShelf(t, map[string]string{"a.md": "# Client\n\nOne policy is named early. " + filler + "\n\nThe client’s Retry policies double the wait. " + filler})
	match := s.expect(SearchRequest{Query: "retry policy"}, "a").Matches[0]
	var marked []string
	for _, mark := range match.Highlights {
		marked = append(marked, match.Snippet[mark[0]:mark[1]])
	}
	if !strings.HasPrefix(match.Snippet, "The client’s Retry") || !strings.HasSuffix(match.Snippet, "…") || fmt.Sprint(marked) != "[Retry policies]" {
		t.Errorf("%q, with %q marked", match.Snippet, marked)
	}
}

func TestEditDistance(t *testing.T) {
	for other, want := range map[string]int{"retry": 0, "retri": 1, "rerty": 1, "etry": 1, "réttry": 2, "erty": 2, "timeout": 3, "": 3} {
		if got := min(editDistance([]rune("retry"), []rune(other), 2), 3); got != want {
			t.Errorf("%q is %d edits from retry, want %d", other, got, want)
		}
	}
}
