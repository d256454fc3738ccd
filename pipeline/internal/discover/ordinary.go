package discover

import (
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

var ordinaryStems = sync.OnceValue(func() map[string]bool {
	stems := map[string]bool{}
	for _, word := range slices.Concat(rules.PackageWords("ordinary").Words(), rules.QuestionWords("generic").Words(), rules.QuestionWords("asking").Words()) {
		stems[words.Stem(word)] = true
	}
	return stems
})

var builtIn = map[string]rules.WordList{
	deps.Go: rules.PackageWords(deps.Go), deps.NPM: rules.PackageWords(deps.NPM),
	deps.PyPI: rules.PackageWords(deps.PyPI), deps.Crates: rules.PackageWords(deps.Crates),
}

// isOrdinaryWord reports whether a word, or each part of a hyphenated one, is likelier English than a name.
func isOrdinaryWord(word string) bool {
	for part := range strings.SplitSeq(strings.ToLower(word), "-") {
		if part != "" && !unicode.IsDigit(rune(part[0])) && !question.IsFiller(part) && !ordinaryStems()[words.Stem(part)] && !hasEnglishEnding(part) {
			return false
		}
	}
	return true
}

// hasEnglishEnding tells "freely" from "kysely".
func hasEnglishEnding(word string) bool {
	for ending := range strings.FieldsSeq("tion sion ing ment ness ity ance ence ency able ible ly ed ive ou ism ical ful ship ology") {
		if len(word) > len(ending)+3 && strings.HasSuffix(strings.TrimSuffix(word, "s"), ending) {
			return rules.IsWord(words.Stem(word))
		}
	}
	return false
}

// isBuiltIn reports whether a language has a module of this name itself.
// A registry's package of the same name is a backport or a squatter.
func isBuiltIn(ecosystem, name string) bool { return builtIn[ecosystem].Has(strings.ToLower(name)) }
