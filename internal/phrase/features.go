package phrase

import (
	"encoding/binary"
	"unicode/utf8"
)

// Feature is the hash of something that a sentence shows: a word, two words in a row, two classes near each other.
// The weights in package rules are indexed by it, so a change to how features are made needs cmd/learn run again.
type Feature uint32

// The kinds of feature, which keep equal words in different parts apart.
const (
	ofStem Feature = iota + 1
	ofWord
	ofEnding
	ofNeighbours
	ofSecondNeighbours
	ofThreeCharacters
	ofLastWord
	ofClass
	ofOrderClass
	ofNearClasses
	ofAdjacentClasses
	// These stand in for the word before where there is none.
	clauseStart
	afterPause
	afterCode
	ofSense
	ofOpening
)

const (
	stemLetters   = 5
	endingLetters = 3
	// Two classes are near, or adjacent, with at most so many letters between them.
	nearLetters     = 40
	adjacentLetters = 3
)

func scramble(n uint64) Feature {
	n *= 0x9E3779B97F4A7C15
	return Feature((n ^ n>>29) * 0xBF58476D1CE4E5B9 >> 32)
}

func (f Feature) with(next Feature) Feature { return scramble(uint64(f)<<32 | uint64(next)) }

func spelling[T string | []byte](letters T) (f Feature) {
	for i := range len(letters) {
		f = f*16777619 ^ Feature(letters[i])
	}
	return f
}

// stem is the feature of a word's first letters. Every word of a text comes here.
func (r *Reading) stem(at, end int32) Feature {
	var first [8]byte
	if int(at)+len(first) <= len(r.letters) {
		first = [8]byte(r.letters[at:])
	} else {
		copy(first[:], r.letters[at:])
	}
	return scramble(binary.LittleEndian.Uint64(first[:]) & (1<<(8*min(end-at, stemLetters)) - 1))
}

// isCode reports whether a word is part of a name or an address.
func (r *Reading) isCode(at, end int32) bool { return (r.flags[at]|r.flags[end])&atGlue != 0 }

// Stems appends a feature for each word of a sentence.
func (r *Reading) Stems(sentence int, stems []Feature) []Feature {
	s := &r.Sentences[sentence]
	for at := s.first; at < s.last; {
		end := r.wordEnd(at + 1)
		if !r.isCode(at, end) {
			stems = append(stems, r.stem(at, end))
		}
		at = end
	}
	return stems
}

// Cues appends the few features that are cheap to find, a sentence's stems and classes, and counts its words.
func (r *Reading) Cues(l *Lexicon, sentence int, cues []Feature) (_ []Feature, words int) {
	before := len(cues)
	cues = r.Stems(sentence, cues)
	words = len(cues) - before
	for class := range r.Sentences[sentence].Classes.all() {
		cues = append(cues, l.features[class])
	}
	return cues, words
}

// described holds a sentence's features, since it is weighed alone, with the one before and with the one after.
type described struct {
	sentence int
	features []Feature
}

// Features returns all of a sentence's features, until the next call. One may come several times.
func (r *Reading) Features(l *Lexicon, sentence int) []Feature {
	d := &r.recent[sentence%len(r.recent)]
	if s := &r.Sentences[sentence]; d.sentence != sentence {
		features := r.classFeatures(l, r.hits[s.firstHit:s.lastHit], r.wordFeatures(s, d.features[:0]))
		*d = described{sentence, r.senseFeatures(l.thesaurus(), s, features)}
	}
	return d.features
}

func (r *Reading) wordFeatures(s *Sentence, features []Feature) []Feature {
	var previous, beforeThat Feature
	var end int32
	for at := s.first; at < s.last; at = end {
		end = r.wordEnd(at + 1)
		switch {
		case r.isCode(at, end):
			previous, beforeThat = afterCode, 0
			continue
		case r.flags[at]&atClause != 0:
			previous, beforeThat = clauseStart, 0
		case r.flags[at]&atPause != 0:
			previous, beforeThat = afterPause, 0
		}
		word, stem := r.letters[at:end], r.stem(at, end)
		features = append(features, ofStem.with(stem), ofNeighbours.with(previous).with(stem))
		if len(word) > stemLetters {
			features = append(features, ofWord.with(spelling(word)), ofEnding.with(spelling(word[len(word)-endingLetters:])))
		}
		if beforeThat != 0 {
			features = append(features, ofSecondNeighbours.with(beforeThat).with(stem))
		}
		if beforeThat != 0 && word[0] >= utf8.RuneSelf { // in Chinese and Japanese, each character is a word
			features = append(features, ofThreeCharacters.with(beforeThat).with(previous).with(stem))
		}
		if end == s.last || r.flags[end]&atPause != 0 {
			features = append(features, ofLastWord.with(stem))
		}
		previous, beforeThat = stem, previous
	}
	return features
}

// classFeatures are the same in every language, so what is learned from one serves the others.
func (r *Reading) classFeatures(l *Lexicon, hits []hit, features []Feature) []Feature {
	for i, h := range hits {
		if h.class == classFiller {
			continue
		}
		class := l.features[h.class]
		features = append(features, class)
		if r.flags[h.start]&atOrder != 0 {
			features = append(features, ofOrderClass.with(class))
		}
		near, adjacent := ofNearClasses.with(class), ofAdjacentClasses.with(class)
		for _, next := range hits[i+1:] {
			gap := next.start - h.end
			if gap > nearLetters {
				break
			}
			if gap < 0 || next.class == classFiller {
				continue
			}
			if features = append(features, near.with(l.features[next.class])); gap <= adjacentLetters {
				features = append(features, adjacent.with(l.features[next.class]))
			}
		}
	}
	return features
}

// IsCode reports whether the sentence is in a code sample, and not in a comment there.
func (s *Sentence) IsCode() bool { return s.Classes.has(classCode) && !s.Classes.has(classComment) }
