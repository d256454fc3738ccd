package topic

import (
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/lexicon"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/rules"
)

// Kind says what a name stands for. The values are the sections of rules/vocabulary/topics.txt.
type Kind string

// The kinds.
const (
	Language   Kind = "language"
	Technology Kind = "technology"
	Standard   Kind = "standard"
	TestTool   Kind = "test-tool"
	Concept    Kind = "concept"

	database Kind = "database"
	idiom    Kind = "idiom" // a concept that each language has its own way for
	part     Kind = "part"  // an everyday word, which counts only where the task names its owner
)

// entry is one spelling in the vocabulary.
type entry struct {
	name, owner string
	kind        Kind
	// exact is set for a name that is also an ordinary word.
	exact string
}

var vocabulary = sync.OnceValue(func() *lexicon.Set[entry] {
	set := lexicon.NewSet[entry](lexicon.Singular)
	var section, owner string
	for line := range rules.TaskTopics() {
		if line[0] == '[' {
			section, owner, _ = strings.Cut(strings.Trim(line, "[]"), " ")
			continue
		}
		for _, spellings := range lexicon.List(line) {
			name, _, _ := strings.Cut(strings.TrimPrefix(spellings, "^"), "|")
			for spelling := range strings.SplitSeq(spellings, "|") {
				e := entry{name: name, owner: owner, kind: Kind(section)}
				if exact, isOrdinary := strings.CutPrefix(spelling, "^"); isOrdinary {
					e.exact = exact
				}
				set.Add(spelling, e)
			}
		}
	}
	return set
})

// NamesAny reports whether a text names a technology, or a concept that means something without one.
func NamesAny(text string) bool {
	return len(question.Parse(text).Technologies) > 0 || slices.ContainsFunc(vocabulary().Find(text), func(m lexicon.Match[entry]) bool {
		return slices.ContainsFunc(m.Values, func(e entry) bool { return e.kind != part && e.kind != idiom })
	})
}
