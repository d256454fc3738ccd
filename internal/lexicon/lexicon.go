// Package lexicon finds the phrases of a vocabulary in English or Chinese prose.
//
// Text is cut into words, and each Han character counts as a word, so one
// longest-match walk serves both languages with no segmenter. The longest match
// wins, which lets a vocabulary say that "user story" is not about fiction.
package lexicon

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Word is one word of a text, or one Han character, with its byte offsets.
type Word struct {
	Text       string
	Start, End int
	// Joined says that only a space, hyphen or the like parts it from the word before.
	Joined bool
}

// IsHan reports whether r is a Chinese character.
func IsHan(r rune) bool { return r >= 0x2E80 && unicode.Is(unicode.Han, r) }

// HasHan reports whether text holds a Chinese character.
func HasHan(text string) bool { return strings.ContainsFunc(text, IsHan) }

func inWord(r rune) bool { return (unicode.IsLetter(r) || unicode.IsDigit(r)) && !IsHan(r) }

// Words cuts text into words. C++ and C# keep their signs.
func Words(text string) []Word {
	var words []Word
	previousEnd := 0
	for start := 0; start < len(text); {
		r, size := utf8.DecodeRuneInString(text[start:])
		end := start + size
		if inWord(r) {
			end = wordEnd(text, end)
		} else if !IsHan(r) {
			start = end
			continue
		}
		words = append(words, Word{text[start:end], start, end, len(words) > 0 && joins(text[previousEnd:start])})
		start, previousEnd = end, end
	}
	return words
}

func wordEnd(text string, end int) int {
	for end < len(text) {
		r, size := utf8.DecodeRuneInString(text[end:])
		if !inWord(r) {
			break
		}
		end += size
	}
	switch rest := text[end:]; {
	case strings.HasPrefix(rest, "++"):
		return end + 2
	case strings.HasPrefix(rest, "#"):
		if next, _ := utf8.DecodeRuneInString(rest[1:]); !inWord(next) {
			return end + 1
		}
	}
	return end
}

func joins(gap string) bool {
	switch gap {
	case "", " ", "  ", "-", "‑", "–", "/", ".", "_", "'", "’", "&":
		return true
	}
	return false
}

// Singular lower-cases a word and folds its plural. The result is a key to
// compare by, not always a word: "caches" and "cache" both give "cach".
func Singular(word string) string {
	word = strings.ToLower(word)
	switch n := len(word); {
	case n > 4 && strings.HasSuffix(word, "ies"):
		return word[:n-3] + "y"
	case n > 3 && word[n-1] == 's' && word[n-2] != 's' && (word[n-2] != 'u' || n == 4) && (word[n-2] != 'i' || n == 4):
		word = word[:n-1]
	}
	for _, ending := range [...]string{"che", "she", "sse", "xe"} {
		if strings.HasSuffix(word, ending) {
			return word[:len(word)-1]
		}
	}
	return word
}

// Root is Singular that also folds -ing, -ed and British spellings. A full
// stemmer would go too far: it makes "transformer" a "transform" and
// "container" a "contain".
func Root(word string) string {
	word = Singular(word)
	for _, ending := range [...]string{"ing", "ed"} {
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) >= 3 && strings.ContainsAny(stem, "aeiouy") {
			word = stem
			if n := len(word); n > 3 && word[n-1] == word[n-2] && !strings.Contains("lsz", word[n-1:]) {
				word = word[:n-1]
			} else if isShortSyllable(word) {
				word += "e"
			}
			break
		}
	}
	if stem, ok := strings.CutSuffix(word, "e"); ok && len(stem) > 3 && !isShortSyllable(stem) {
		word = stem
	}
	if len(word) > 5 {
		for _, spelling := range [...][2]string{{"isation", "ization"}, {"is", "iz"}, {"our", "or"}} {
			if stem, ok := strings.CutSuffix(word, spelling[0]); ok {
				return stem + spelling[1]
			}
		}
	}
	return word
}

// isShortSyllable holds for "them" and "plan", where a final e makes another word.
func isShortSyllable(stem string) bool {
	return strings.IndexAny(stem, "aeiou") == len(stem)-2 && !strings.ContainsAny(stem[len(stem)-1:], "aeiouwxy")
}

// Set is a vocabulary whose phrases each carry a value.
type Set[T any] struct {
	fold     func(string) string
	values   map[string][]T
	prefixes map[string]bool
}

// NewSet returns an empty vocabulary that compares words by fold.
func NewSet[T any](fold func(string) string) *Set[T] {
	return &Set[T]{fold: fold, values: map[string][]T{}, prefixes: map[string]bool{}}
}

// Add puts a phrase in the vocabulary. A phrase may carry several values.
func (s *Set[T]) Add(phrase string, value T) {
	key := ""
	for _, word := range Words(phrase) {
		key += " " + s.fold(word.Text)
		s.prefixes[key] = true
	}
	if key != "" {
		s.values[key] = append(s.values[key], value)
	}
}

// Match is one place where a phrase occurs. Key is the same for each spelling of it.
type Match[T any] struct {
	Start, End int
	Key        string
	Values     []T
}

// Find returns the longest matches that do not overlap, in the order of the text.
func (s *Set[T]) Find(text string) []Match[T] {
	words := Words(text)
	var matches []Match[T]
	for first := 0; first < len(words); first++ {
		key, found, last := "", "", first
		for i := first; i < len(words) && (i == first || words[i].Joined); i++ {
			key += " " + s.fold(words[i].Text)
			if !s.prefixes[key] {
				break
			}
			if len(s.values[key]) > 0 {
				found, last = key, i
			}
		}
		if found != "" {
			matches = append(matches, Match[T]{words[first].Start, words[last].End, found, s.values[found]})
			first = last
		}
	}
	return matches
}

// First returns the first of phrases that text holds, as the text spells it, or "".
func First(text string, phrases []string) string {
	set := NewSet[struct{}](Root)
	for _, phrase := range phrases {
		set.Add(phrase, struct{}{})
	}
	if matches := set.Find(text); len(matches) > 0 {
		return text[matches[0].Start:matches[0].End]
	}
	return ""
}

// List splits a comma-separated list of phrases.
func List(list string) []string {
	var phrases []string
	for phrase := range strings.SplitSeq(list, ",") {
		if phrase = strings.TrimSpace(phrase); phrase != "" {
			phrases = append(phrases, phrase)
		}
	}
	return phrases
}
