package topic

import (
	"math"
	"math/bits"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/words"
)

// Match is what one text holds of a topic.
type Match struct {
	Words  Set // stop words are never in it
	Beside Set // the words found next to their neighbour in the topic
	Count  [MaxWords]uint8
	Length int // of the text, in words

	spelled           Set // found other than as initials
	forward, backward Set // neighbours found side by side, in the topic's order and against it
}

// Order is 1, or less where the text has the topic's words only the other way
// round: "constraint exclusion" is not about exclusion constraints.
func (m *Match) Order() float64 {
	if m.backward != 0 && m.forward == 0 {
		return 0.7
	}
	return 1
}

// form is one spelling of one word of the topic, or of two run together.
type form struct {
	word, stem string
	prefix     string // what every inflection starts with
	sieve      string // the prefix as it stands in running text
	words      Set
	exact      bool // no inflection
	capitals   bool // only in upper case
	acronym    bool // also found spelled out, in a heading or a label
	solid      bool // only without a separator
}

// literal is matched as a substring: an operator, or characters of an unspaced script.
type literal struct {
	text  string
	words Set
	whole bool // the two characters are a phrase of their own
}

func newForm(word string, set Set) form {
	for _, own := range [2]string{word, strings.TrimSuffix(word, "s")} {
		if isOwnWord(own) {
			return form{word: own, stem: own, prefix: own, sieve: own, words: set}
		}
	}
	f := form{word: word, stem: words.Stem(word), words: set}
	n := 0
	for n < min(len(word), len(f.stem)) && word[n] == f.stem[n] {
		n++
	}
	if n > 3 && strings.IndexByte("eiy", word[n-1]) >= 0 {
		n--
	}
	f.prefix = word[:n]
	f.sieve = f.prefix
	return f
}

// Match finds the topic's words in text, whatever their case, inflection or
// joining: "file handler" is found in RotatingFileHandler, lru_cache in "LRU caches".
//
// Stemming every word of every page would cost more than fetching them, so
// only a word that starts like one of the topic's is looked at twice.
func (t *Topic) Match(text string) Match {
	var m Match
	var lastAt [MaxWords]int
	for at := 0; at < len(text); {
		start, end := nextPart(text, at)
		if start == end {
			break
		}
		at = end
		m.Length++
		initial := text[start] | 0x20
		if text[start] >= utf8.RuneSelf {
			initial = (words.Fold(text[start:end]) + " ")[0]
		}
		var found Set
		for i := range t.forms[initial] {
			if f := &t.forms[initial][i]; f.words&^found != 0 && f.matches(text, start, end) {
				found |= f.words
				if !f.capitals || f.words.Len() == 1 {
					m.spelled |= f.words
				}
			}
		}
		if found != 0 {
			t.record(&m, &lastAt, found)
		}
	}
	for _, l := range t.literals {
		if n := strings.Count(text, l.text); n > 0 {
			if l.words&m.Words != 0 { // two pairs that share a character are likely one phrase
				m.Beside |= l.words | l.words>>1&t.unspaced
			}
			if l.whole {
				m.Beside |= l.words
			}
			m.Words |= l.words
			m.spelled |= l.words
			for i := range l.words.All() {
				m.Count[i] = max(m.Count[i], uint8(min(n, math.MaxUint8)))
			}
		}
	}
	m.Words &^= t.glue | t.hyphenated&^m.forward
	m.Beside &^= t.glue
	return m
}

// Anywhere returns the words that occur at all, those that need a neighbour included.
func (t *Topic) Anywhere(text string) (found Set) {
	m := t.Match(text)
	for i := range t.Counted().All() {
		if m.Count[i] > 0 {
			found |= 1 << i
		}
	}
	return found
}

// nearby is how far apart two words may stand and still be a phrase: "cancellation of a task".
const nearby = 3

func (t *Topic) record(m *Match, lastAt *[MaxWords]int, found Set) {
	m.Words |= found
	for i := range found.All() {
		lastAt[i] = m.Length
		if m.Count[i] < math.MaxUint8 {
			m.Count[i]++
		}
	}
	counted := t.Counted()
	for i := range found.All() {
		if i > 0 && lastAt[i-1] > 0 && m.Length-lastAt[i-1] <= 1 {
			m.Beside |= 3 << (i - 1)
			m.forward |= 3 << (i - 1)
		}
		if t.glue.Has(i) {
			continue
		}
		if i+1 < MaxWords && counted.Has(i+1) && lastAt[i+1] > 0 && m.Length-lastAt[i+1] == 1 {
			m.backward |= 3 << i
		}
		before := bits.Len32(uint32(counted&(1<<i-1))) - 1
		after := bits.TrailingZeros32(uint32(counted &^ (2<<i - 1)))
		for _, j := range [2]int{before, after} {
			if j >= 0 && j < MaxWords && lastAt[j] > 0 && m.Length-lastAt[j] <= nearby {
				m.Beside |= 1<<i | 1<<j
			}
		}
	}
}

// matches reports whether the form stands at text[start:end], or there and in the parts that follow.
func (f *form) matches(text string, start, end int) bool {
	if f.acronym && len(text) <= longestLabel && f.isSpelledOut(text, start) {
		return true
	}
	if end-start > 1 && len(f.prefix) > 1 && text[start]|text[start+1] < utf8.RuneSelf && text[start+1]|0x20 != f.prefix[1]|0x20 {
		return false
	}
	if f.capitals {
		return strings.EqualFold(text[start:end], f.word) && isUpper(text[start]) && isUpper(text[end-1])
	}
	var buffer [64]byte
	joined := appendFolded(buffer[:0], text[start:end])
	for len(joined) < len(f.prefix) {
		if f.exact || string(joined) != f.prefix[:len(joined)] {
			return false
		}
		next, nextEnd := nextPart(text, end)
		switch gap := text[end:next]; {
		case next == nextEnd:
			return false
		case gap == "." && f.prefix[len(joined)] == '.':
			joined = append(joined, '.')
		case gap != "" && (f.solid || gap != "_" && gap != "-" && gap != " "):
			return false
		}
		joined, end = appendFolded(joined, text[next:nextEnd]), nextEnd
	}
	if string(joined) == f.word {
		return true
	}
	if f.exact || string(joined[:len(f.prefix)]) != f.prefix {
		return false
	}
	// A long stem also finds the words built on it: config, configuration.
	if len(f.stem) >= 6 && len(joined) >= len(f.word) && string(joined[:len(f.word)]) == f.word && !isDigit(f.word[len(f.word)-1]) {
		return true
	}
	return words.Stem(string(joined)) == f.stem
}

// longestLabel bounds the texts in which initials are trusted. In running text they line up by chance.
const longestLabel = 120

// isSpelledOut reports whether the words from text[start] on have the form's letters as initials.
func (f *form) isSpelledOut(text string, start int) bool {
	at := start
	for i := range len(f.word) {
		next, end := nextPart(text, at)
		if end-next < 3 || next-at > 1 || text[next]|0x20 != f.word[i] || words.IsStop(strings.ToLower(text[next:end])) {
			return false
		}
		at = end
	}
	return true
}

func appendFolded(dst []byte, part string) []byte {
	for i := range len(part) {
		c := part[i]
		if c >= utf8.RuneSelf {
			return append(dst, words.Fold(part[i:])...)
		}
		if isUpper(c) {
			c |= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

// nextPart finds the next word, hump of camelCase or number at or after at.
// A character of an unspaced script is a part of its own.
func nextPart(text string, at int) (start, end int) {
	for at < len(text) {
		c := text[at]
		if c < utf8.RuneSelf {
			if isLower(c|0x20) || isDigit(c) {
				break
			}
			at++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[at:])
		if isUnspaced(r) {
			return at, at + size
		}
		if unicode.IsLetter(r) {
			break
		}
		at += size
	}
	start = at
	if at < len(text) && isDigit(text[at]) {
		for at < len(text) && isDigit(text[at]) {
			at++
		}
		return start, at
	}
	for at < len(text) && isUpper(text[at]) {
		at++
	}
	if at-start > 1 && at+1 < len(text) && isLower(text[at]) && isLower(text[at+1]) {
		return start, at - 1 // HTTP, then Server
	}
	for at < len(text) {
		if c := text[at]; isLower(c) {
			at++
		} else if c < utf8.RuneSelf {
			break
		} else if r, size := utf8.DecodeRuneInString(text[at:]); isWordRune(r) && !isUnspaced(r) {
			at += size
		} else {
			break
		}
	}
	if at-start == 1 {
		at += languageSuffix(text[start:at], text[at:])
	}
	return start, at
}

func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// rarity is an inverse document frequency with a floor, since the commonest
// word on the right page is the topic's own.
func rarity(total, holding int) float64 {
	if holding == 0 {
		return 1
	}
	return 1 + math.Log(float64(total+1)/float64(holding+1))/2
}
