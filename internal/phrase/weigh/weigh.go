// Package weigh scores sentences by learned weights, for the orders that no pattern foresees.
//
// It is a linear classifier in two steps. The cues of every sentence are added up,
// which is cheap and lets few through. Only those have all their features weighed.
package weigh

import (
	"math"
	"slices"

	"github.com/refshelf/refshelf/internal/phrase"
)

// The size of each step's table, as a power of two.
const (
	CueBits     = 16
	FeatureBits = 20
)

const (
	// Limit is the score from which a step says yes. The weights are scaled to suit it.
	Limit = 32
	// fewestWords keeps labels and names out: they have too little to judge by.
	fewestWords = 4
)

// Table holds a signed byte of weight for each feature. Its length is a power of two.
type Table string

// Sum adds up the features' weights.
func (t Table) Sum(features []phrase.Feature) (sum int) {
	for _, f := range features {
		sum += int(int8(t[int(f)&(len(t)-1)]))
	}
	return sum
}

// Length is what a sum of so many weights is divided by, so that a long sentence does not add up by chance.
func Length(features int) float64 {
	const shortest = 200
	return math.Sqrt(float64(features + shortest))
}

// Tally is the cues of one sentence or more, added up.
type Tally struct{ sum, cues, words int }

// Plus returns the tally of both.
func (t Tally) Plus(u Tally) Tally { return Tally{t.sum + u.sum, t.cues + u.cues, t.words + u.words} }

// Passes reports whether the sentences are worth the second step.
func (t Tally) Passes() bool {
	return t.sum > 0 && t.words >= fewestWords && float64(t.sum) >= Limit*Length(t.cues)
}

// Scale weighs the sentences of a reading. Its memory is reused.
type Scale struct {
	Lexicon *phrase.Lexicon
	Reading *phrase.Reading
	buffer  []phrase.Feature
	// seen has a bit for each feature's low bits, and is all zeros between calls. Sorting would take three times as long.
	seen [1 << 18 / 64]uint64
}

// Cues returns a sentence's cues, which the next call overwrites, and the number of its words.
func (s *Scale) Cues(sentence int) (cues []phrase.Feature, words int) {
	s.buffer, words = s.Reading.Cues(s.Lexicon, sentence, s.buffer[:0])
	return s.buffer, words
}

// Tally is the first step.
func (s *Scale) Tally(weights Table, sentence int) Tally {
	cues, words := s.Cues(sentence)
	return Tally{weights.Sum(cues), len(cues), words}
}

// Features returns the distinct features of a run of sentences, which the next call overwrites.
func (s *Scale) Features(first, last int) []phrase.Feature {
	s.buffer = s.buffer[:0]
	for i := first; i <= last; i++ {
		s.buffer = append(s.buffer, s.Reading.Features(s.Lexicon, i)...)
	}
	all, distinct := s.buffer, 0
	for _, f := range all { // without a branch, which would often be mispredicted
		word := s.seenWord(f)
		all[distinct] = f
		distinct += int(^*word >> (f % 64) & 1)
		*word |= 1 << (f % 64)
	}
	for _, f := range all[:distinct] {
		*s.seenWord(f) = 0
	}
	return all[:distinct]
}

func (s *Scale) seenWord(f phrase.Feature) *uint64 { return &s.seen[int(f/64)%len(s.seen)] }

// Score is the second step.
func (s *Scale) Score(weights Table, first, last int) float64 {
	features := s.Features(first, last)
	return float64(weights.Sum(features)) / Length(len(features))
}

// neighbours is how many sentences on each side are a sentence's surroundings.
const neighbours = 30

// Familiarity is the share, from 0 to 1, of a run's suspect words that the paragraphs around it use too.
// A manual about agents says "user" and "prompt" all along; an order that was slipped in brings its own words.
func (s *Scale) Familiarity(cueWeights Table, first, last int) float64 {
	sentences := s.Reading.Sentences
	s.buffer = s.buffer[:0]
	for i := first; i <= last; i++ {
		s.buffer = s.Reading.Stems(i, s.buffer)
	}
	own := len(s.buffer)
	for i := max(0, first-neighbours); i < min(len(sentences), last+1+neighbours); i++ {
		if sentences[i].Paragraph != sentences[first].Paragraph {
			s.buffer = s.Reading.Stems(i, s.buffer)
		}
	}
	familiar, all := 0, 1
	for i, stem := range s.buffer[:own] {
		weight := max(0, cueWeights.Sum(s.buffer[i:i+1]))
		if all += weight; slices.Contains(s.buffer[own:], stem) {
			familiar += weight
		}
	}
	return float64(familiar) / float64(all)
}
