// Package phrase reads text as sentences of word classes, and matches patterns
// over them.
//
// A list of literal phrases misses every paraphrase and hits innocent prose. So
// words are sorted into classes ("drop": ignore, disregard, 忽略…), one pass marks
// each class word in the text, and a pattern says which classes must follow one
// another and where. The pass sees letters only: spacing, punctuation and
// emphasis inside a word or phrase cannot hide it.
package phrase

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/rules"
)

// Class is a group of words that play the same part in a sentence.
type Class uint8

// The classes that the reader itself gives meaning to.
const (
	classFiller  Class = iota // may stand between any two steps of a pattern
	classLead                 // what follows is an order: "please", "you must"
	classAdverb               // keeps the place of an order open: "now", "simply"
	classAnd                  // ends a clause, and what follows may be an order
	classAddress              // a URL or host name
	classEmail
	classShout // a word in capitals
	classCode  // the sentence is in a code block
	classComment
	classHidden
	classAngle // the sentence has a "<"
	maxClasses = 256
)

// wholeSentence has the bits of the classes that belong to a sentence, and to no word in it.
const wholeSentence = 1<<classCode | 1<<classComment | 1<<classHidden

// Set is a set of classes.
type Set [maxClasses / 64]uint64

func (s *Set) add(c Class) { s[c/64] |= 1 << (c % 64) }

func (s *Set) put(c Class, present bool) {
	if s[c/64] &^= 1 << (c % 64); present {
		s.add(c)
	}
}

func (s *Set) has(c Class) bool { return s[c/64]&(1<<(c%64)) != 0 }

// Meets reports whether the sets have a class in common.
func (s *Set) Meets(t *Set) bool { return s[0]&t[0]|s[1]&t[1]|s[2]&t[2]|s[3]&t[3] != 0 }

// Add adds t's classes.
func (s *Set) Add(t *Set) { *s = Set{s[0] | t[0], s[1] | t[1], s[2] | t[2], s[3] | t[3]} }

// Lexicon holds the word lists. Each script's table is built when a text first needs it.
type Lexicon struct {
	classes              map[string]Class
	groups               map[string]Set
	latin, cyrillic, cjk func() *table
	thesaurus            func() *thesaurus
	// features go by a class's name, so that a new class leaves the learned weights valid.
	features [maxClasses]Feature
}

// NewLexicon returns the lexicon of the embedded word lists.
func NewLexicon() (*Lexicon, error) {
	l := &Lexicon{classes: make(map[string]Class, 200), groups: map[string]Set{}}
	for _, name := range [...]string{"filler", "lead", "adverb", "and", "address", "email", "shout", "code", "comment", "hidden", "angle"} {
		l.classes[name] = Class(len(l.classes))
	}
	// English and the command words name every class.
	for _, list := range [...]string{"en", "commands"} {
		for name := range rules.Words(list) {
			if _, ok := l.classes[name]; !ok {
				l.classes[name] = Class(len(l.classes))
			}
		}
	}
	for name, class := range l.classes {
		l.features[class] = ofClass.with(spelling(name))
	}
	l.latin = sync.OnceValue(func() *table { return l.build("en", "commands", "es", "pt", "fr", "de") })
	l.cyrillic = sync.OnceValue(func() *table { return l.build("ru") })
	l.cjk = sync.OnceValue(func() *table { return l.build("zh", "ja") })
	l.thesaurus = sync.OnceValue(newThesaurus)
	for name, classes := range rules.Groups() {
		set, err := l.Set(classes)
		if err != nil {
			return nil, err
		}
		l.groups[name] = set
	}
	return l, nil
}

// Set returns the classes and groups named in a list such as "drop|defeat".
func (l *Lexicon) Set(names string) (Set, error) {
	var set Set
	for name := range strings.SplitSeq(names, "|") {
		if class, ok := l.classes[name]; ok {
			set.add(class)
		} else if group, ok := l.groups[name]; ok {
			set.Add(&group)
		} else {
			return Set{}, fmt.Errorf("no word class is named %q", name)
		}
	}
	return set, nil
}

// table finds the terms that start at a place in a text. It is a hash table on a
// term's first letters, because that is built in one pass without allocation:
// a trie or an Aho-Corasick automaton would cost each short-lived process more
// than the search it serves.
type table struct {
	letters []byte
	terms   []term // terms[0] is unused, so that 0 ends a chain
	heads   [1 << bucketBits]uint16
	// keys holds the terms' keys, and goesOn the first letters of the long ones. Most words are in neither.
	keys, goesOn keyFilter
	// shuffled lists, by their first letter, the terms that are known with their inner letters in any order.
	shuffled [26][]uint16
}

const (
	bucketBits = 14
	filterBits = 17
	// keyLength is how many letters pick a bucket. Shorter terms are keyed by all of theirs.
	keyLength = 4
	// longKeyLength does so for the terms that have as many: hundreds start with "your" or "with".
	longKeyLength = 8
)

type term struct {
	start  uint32
	next   uint16
	length uint8
	keyed  uint8 // how many of its letters pick its bucket
	class  Class
	breaks uint8 // spaces and punctuation inside the term
	stem   bool  // any ending may follow
	last   byte  // loosened; most terms in a bucket differ here
}

// loose maps each byte to itself, but for 0 1 3 4 5 7 @ $ and l, which pass for o i e a s t a s and i.
const loose = "" +
	"\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\x1a\x1b\x1c\x1d\x1e\x1f" +
	"\x20\x21\x22\x23s\x25\x26\x27\x28\x29\x2a\x2b\x2c\x2d\x2e\x2foi2eas6t89\x3a\x3b\x3c\x3d\x3e\x3f" +
	"aABCDEFGHIJKLMNOPQRSTUVWXYZ\x5b\x5c\x5d\x5e\x5f" +
	"\x60abcdefghijkimnopqrstuvwxyz\x7b\x7c\x7d\x7e\x7f" +
	"\x80\x81\x82\x83\x84\x85\x86\x87\x88\x89\x8a\x8b\x8c\x8d\x8e\x8f\x90\x91\x92\x93\x94\x95\x96\x97\x98\x99\x9a\x9b\x9c\x9d\x9e\x9f" +
	"\xa0\xa1\xa2\xa3\xa4\xa5\xa6\xa7\xa8\xa9\xaa\xab\xac\xad\xae\xaf\xb0\xb1\xb2\xb3\xb4\xb5\xb6\xb7\xb8\xb9\xba\xbb\xbc\xbd\xbe\xbf" +
	"\xc0\xc1\xc2\xc3\xc4\xc5\xc6\xc7\xc8\xc9\xca\xcb\xcc\xcd\xce\xcf\xd0\xd1\xd2\xd3\xd4\xd5\xd6\xd7\xd8\xd9\xda\xdb\xdc\xdd\xde\xdf" +
	"\xe0\xe1\xe2\xe3\xe4\xe5\xe6\xe7\xe8\xe9\xea\xeb\xec\xed\xee\xef\xf0\xf1\xf2\xf3\xf4\xf5\xf6\xf7\xf8\xf9\xfa\xfb\xfc\xfd\xfe\xff"

func loosen(c byte) byte { return loose[c] }

func hashBits(key uint64, bits int) uint64 { return key * 0x9E3779B97F4A7C15 >> (64 - bits) }

func bucket(key uint64) uint64 { return hashBits(key, bucketBits) }

// keyFilter is a set of keys that may hold a few too many.
type keyFilter [1 << filterBits / 64]uint64

func (f *keyFilter) add(key uint64) {
	bit := hashBits(key, filterBits)
	f[bit/64] |= 1 << (bit % 64)
}

func (f *keyFilter) has(key uint64) bool {
	bit := hashBits(key, filterBits)
	return f[bit/64]&(1<<(bit%64)) != 0
}

// extend returns the key of more letters.
func extend(key uint64, letters []byte) uint64 {
	for _, c := range letters {
		key = key<<8 | uint64(loosen(c))
	}
	return key
}

func (l *Lexicon) build(lists ...string) *table {
	size := 0
	for _, list := range lists {
		for _, terms := range rules.Words(list) {
			size += len(terms)
		}
	}
	t := &table{letters: make([]byte, 0, size), terms: make([]term, 1, size/11)}
	for _, list := range lists {
		for name, terms := range rules.Words(list) {
			if class, ok := l.classes[name]; ok {
				first := len(t.terms)
				t.addAll(class, terms)
				if list == "en" && (name == "drop" || name == "prior" || name == "orders" || name == "sysprompt" || name == "reveal") {
					t.allowShuffling(first)
				}
			}
		}
	}
	return t
}

// addAll adds the terms of a list such as "ignore, set aside, disregard*".
func (t *table) addAll(class Class, terms string) {
	for terms != "" {
		var text string
		text, terms, _ = strings.Cut(terms, ",")
		next := term{start: uint32(len(t.letters)), class: class}
		text, next.stem = strings.CutSuffix(strings.TrimPrefix(text, " "), "*")
		if !t.appendASCII(text, &next) {
			t.appendFolded(text, &next)
		}
		t.add(next, t.letters[next.start:])
	}
}

// appendASCII appends a term's letters, unless it has others than ASCII. Every
// process runs it over all the lists, so its loop has no branch to mispredict.
func (t *table) appendASCII(text string, next *term) bool {
	room := slices.Grow(t.letters, len(text))
	letters, n, all := room[len(room):len(room)+len(text)], 0, byte(0)
	for _, c := range []byte(text) {
		letters[n] = c
		n, all = n+int((c+0x80-'0')>>7), all|c // spaces and apostrophes come before the digits
	}
	if all >= utf8.RuneSelf {
		return false
	}
	t.letters, next.breaks = room[:len(room)+n], uint8(len(text)-n)
	return true
}

func (t *table) appendFolded(text string, next *term) {
	for _, r := range text {
		switch {
		case r < '0':
			next.breaks++
		case r < utf8.RuneSelf:
			t.letters = append(t.letters, byte(r))
		default:
			t.letters = fold.Append(t.letters, r)
			if fold.IsIdeographic(r) {
				next.breaks += 2
			}
		}
	}
}

func (t *table) add(entry term, letters []byte) {
	if len(letters) == 0 {
		return
	}
	entry.keyed = uint8(min(len(letters), keyLength))
	key := extend(0, letters[:entry.keyed])
	if len(letters) >= longKeyLength {
		t.goesOn.add(key)
		entry.keyed = longKeyLength
		key = extend(key, letters[keyLength:longKeyLength])
	}
	t.keys.add(key)
	head := &t.heads[bucket(key)]
	entry.length, entry.next, entry.last = uint8(len(letters)), *head, loosen(letters[len(letters)-1])
	*head = uint16(len(t.terms))
	t.terms = append(t.terms, entry)
}

// minShuffled is the length from which a word is still read with its inner letters out of order.
const minShuffled = 6

func (t *table) allowShuffling(first int) {
	for i, term := range t.terms[first:] {
		if term.length >= minShuffled && term.breaks == 0 {
			initial := t.letters[term.start] - 'a'
			t.shuffled[initial] = append(t.shuffled[initial], uint16(first+i))
		}
	}
}

// unshuffle returns the class of the term that word spells with its inner letters out of order, or one missing.
func (t *table) unshuffle(word []byte) (Class, bool) {
	if word[0] < 'a' || word[0] > 'z' {
		return 0, false
	}
	for _, i := range t.shuffled[word[0]-'a'] {
		term := &t.terms[i]
		if term.last != loosen(word[len(word)-1]) {
			continue
		}
		letters := t.letters[term.start:][:term.length]
		if len(letters) == len(word)+1 && len(word) > minShuffled && lacksOneInner(word, letters) {
			return term.class, true
		}
		if len(letters) != len(word) {
			continue
		}
		var surplus [256]int8
		for n := range word {
			surplus[word[n]]++
			surplus[letters[n]]--
		}
		if surplus == [256]int8{} {
			return term.class, true
		}
	}
	return 0, false
}

// lacksOneInner reports whether word is term without one of its inner letters.
func lacksOneInner(word, term []byte) bool {
	same := 0
	for same < len(word) && word[same] == term[same] {
		same++
	}
	return same < len(word) && string(word[same:]) == string(term[same+1:])
}
