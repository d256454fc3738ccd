package query

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/rules"
)

// Correction says that a word is in no entry, and which was searched instead.
type Correction struct {
	Word string `json:"word"`
	Used string `json:"used"`
}

// The shorter a word, the more names and rare words lie one edit from it.
const shortestCorrected, longWord, twoEditsFrom = 4, 8, 9

var broadNames = rules.QuestionWords("broad")

// mayBeMisspelt reports whether a field of a query, of which word is the folded form, is
// no word, no technology's name, and not written as an identifier or an acronym is.
func mayBeMisspelt(field, word string) bool {
	field = strings.TrimRight(strings.TrimLeft(field, "('"), ")',.;:?!")
	stem := words.Stem(word)
	return utf8.RuneCountInString(word) >= shortestCorrected && index.IsSpelled(word) && words.Fold(field) == word &&
		!strings.ContainsFunc(field[1:], unicode.IsUpper) && !rules.IsWord(stem) &&
		rules.Spellings(word) == nil && rules.Spellings(stem) == nil &&
		!broadNames.Has(word) && len(rules.FindMentions(word)) == 0
}

// isSlip reports whether a finger is likelier than a namer to have made typed of a word nearby.
// Letters swapped or doubled are a slip. A letter added at an end (preact, prisma) is how
// names are made, and so is any change in a short word.
func isSlip(typed, near string) bool {
	switch length := utf8.RuneCountInString(typed); {
	case length >= longWord, strings.Trim(typed, near) == "" && strings.Trim(near, typed) == "":
		return true
	case length == shortestCorrected, typed[0] != near[0], strings.HasPrefix(typed, near):
		return false
	default:
		return length > shortestCorrected+1 || len(near) > len(typed)
	}
}

// nearestSpelling returns the library's word that is fewest edits away, the commonest among equals, or "".
func (p *plan) nearestSpelling(word string) string {
	const mostCorrections = 8
	if len(p.corrections) >= mostCorrections {
		return ""
	}
	typed, limit := []rune(word), 1
	if len(typed) >= twoEditsFrom {
		limit = 2
	}
	within := func(limit int) func([]byte) bool {
		return func(other []byte) bool {
			gap := utf8.RuneCount(other) - len(typed)
			return max(gap, -gap) <= limit && editDistance(typed, []rune(string(other)), limit) <= limit
		}
	}
	near := p.Spellings(string(typed[0]), within(limit))
	// A slip in the first letter is looked for one edit deep.
	tail := string(typed[1:])
	starts := []string{tail, string(typed[1]) + string(typed[0])}
	for letter := 'a'; letter <= 'z'; letter++ {
		starts = append(starts, string(letter)+tail, string(letter)+word)
	}
	for _, start := range starts {
		near = append(near, p.Spellings(start, within(1))...)
	}
	slices.Sort(near)

	best, bestDistance, bestEntries := "", limit, 0
	for _, other := range slices.Compact(near) {
		distance := editDistance(typed, []rune(other), limit)
		if distance > bestDistance || words.IsStop(other) || !isSlip(word, other) {
			continue
		}
		if entries := p.Term(words.Stem(other)).Count(); entries > 0 && (distance < bestDistance || entries > bestEntries) {
			best, bestDistance, bestEntries = other, distance, entries
		}
	}
	return best
}

// editDistance counts insertions, deletions, changes and swaps of neighbours.
// It gives up, with a number above limit, as soon as it can.
func editDistance(a, b []rune, limit int) int {
	width := len(b) + 1
	rows := make([]int, 3*width)
	older, previous, current := rows[:width], rows[width:2*width], rows[2*width:]
	for j := range previous {
		previous[j] = j
	}
	for i := range a {
		current[0] = i + 1
		for j := range b {
			change := previous[j]
			if a[i] != b[j] {
				change++
			}
			current[j+1] = min(change, previous[j+1]+1, current[j]+1)
			if i > 0 && j > 0 && a[i] == b[j-1] && a[i-1] == b[j] {
				current[j+1] = min(current[j+1], older[j-1]+1)
			}
		}
		if slices.Min(current) > limit {
			return limit + 1
		}
		older, previous, current = previous, current, older
	}
	return previous[len(b)]
}
