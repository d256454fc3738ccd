package lexicon

import (
	"slices"
	"testing"
)

func TestRootFoldsFormsAndKeepsWordsApart(t *testing.T) {
	for _, same := range [][2]string{{"caches", "Caching"}, {"scoring", "score"}, {"planned", "plans"}, {"colour", "color"}, {"binarise", "binarized"}, {"APIs", "api"}, {"queries", "query"}} {
		if Root(same[0]) != Root(same[1]) {
			t.Errorf("%q gives %q, but %q gives %q", same[0], Root(same[0]), same[1], Root(same[1]))
		}
	}
	for _, apart := range [][2]string{{"theme", "them"}, {"plane", "plan"}, {"transformer", "transform"}, {"string", "str"}} {
		if Root(apart[0]) == Root(apart[1]) {
			t.Errorf("%q and %q are taken for one word", apart[0], apart[1])
		}
	}
}

func TestFindTakesTheLongestMatchWithinAClause(t *testing.T) {
	set := NewSet[string](Root)
	for _, phrase := range []string{"story", "user story", "rate limit", "C", "C++", "C#", "分布式锁", "锁"} {
		set.Add(phrase, phrase)
	}
	var got []string
	for _, match := range set.Find("User stories on rate-limiting in C++ and C#; the rate, limit aside, is a story. 用Go实现分布式锁") {
		got = append(got, match.Values[0])
	}
	if want := []string{"user story", "rate limit", "C++", "C#", "story", "分布式锁"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
