package words

import "strings"

// Short is the size, in bytes, under which a page may be a bot check, a login form or an error message.
const Short = 1500

// Displaces reports whether a text has next to nothing in common with the one it would replace.
// A page that is rewritten keeps many of its words, and one that stands in for it does not.
func Displaces(text, old string) bool {
	before, now := Set(old), Set(text)
	shared := Shared(before, now)
	if len(text) >= max(Short, len(old)/2) {
		return shared*5 < min(len(before), len(now))
	}
	return shared*4 < len(before) && shared*2 < len(now)
}

// Set returns the stems of a text, stop words and numbers aside: a page may have new ids and dates at each visit.
func Set(text string) map[string]bool {
	set := map[string]bool{}
	for _, word := range Words(text) {
		if !IsStop(word) && !strings.ContainsAny(word, "0123456789") {
			set[Stem(word)] = true
		}
	}
	return set
}

// Shared counts what two sets have in common.
func Shared(a, b map[string]bool) (count int) {
	for word := range a {
		if b[word] {
			count++
		}
	}
	return count
}
