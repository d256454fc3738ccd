package discover

import (
	_ "embed" // for the word lists
	"strings"
	"sync"
	"unicode"

	"github.com/refshelf/refshelf/library/words"
)

//go:embed ordinary.txt
var ordinaryText string

// wordLists holds each [section] of ordinary.txt as a set; "ordinary" by stem.
var wordLists = sync.OnceValue(func() map[string]map[string]bool {
	lists, section := map[string]map[string]bool{}, ""
	for line := range strings.Lines(ordinaryText) {
		switch line[0] {
		case '#':
		case '[':
			section = strings.Trim(line, "[]\r\n")
			lists[section] = map[string]bool{}
		default:
			for word := range strings.FieldsSeq(line) {
				if section == "ordinary" {
					word = words.Stem(word)
				}
				lists[section][word] = true
			}
		}
	}
	return lists
})

// isOrdinaryWord reports whether a word, or each part of a hyphenated one, is likelier English than a name.
func isOrdinaryWord(word string) bool {
	for part := range strings.SplitSeq(strings.ToLower(word), "-") {
		if part != "" && !unicode.IsDigit(rune(part[0])) && !isFiller(part) && !wordLists()["ordinary"][words.Stem(part)] && !hasEnglishEnding(part) {
			return false
		}
	}
	return true
}

func hasEnglishEnding(word string) bool {
	for ending := range strings.FieldsSeq("tion sion ing ment ness ity ance ence ency able ible ly ed ive ou ism ical ful ship ology") {
		if len(word) > len(ending)+3 && strings.HasSuffix(strings.TrimSuffix(word, "s"), ending) {
			return true
		}
	}
	return false
}

// isBuiltIn reports whether a language has a module of this name itself.
// A registry's package of the same name is a backport or a squatter.
func isBuiltIn(ecosystem, name string) bool { return wordLists()[ecosystem][strings.ToLower(name)] }
