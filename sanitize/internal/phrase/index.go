package phrase

import (
	"iter"
	"math/bits"
)

const maxPatterns = 384

// patternSet has a bit for each pattern of a Patterns.
type patternSet [maxPatterns / 64]uint64

// Patterns is a list of patterns, indexed so that a sentence is tried only on those that its words could satisfy.
type Patterns struct {
	list []Pattern
	// needing[n][c] holds the patterns whose nth needed word may be of class c.
	// A pattern that needs fewer words has its last one repeated.
	needing [3][maxClasses]patternSet
}

// Add appends a pattern. There is room for 384.
func (ps *Patterns) Add(p Pattern) {
	n, filled := len(ps.list), 0
	ps.list = append(ps.list, p)
	var last *Set
	fill := func() {
		for c := range last.all() {
			ps.needing[filled][c][n/64] |= 1 << (n % 64)
		}
		filled++
	}
	for _, q := range p.sequences {
		for i := range q.steps {
			if !q.negated && !q.broad && q.steps[i].kind == stepWord && filled < len(ps.needing) {
				last = &q.steps[i].classes
				fill()
			}
		}
	}
	for filled < len(ps.needing) {
		fill()
	}
}

func (s *Set) all() iter.Seq[Class] {
	return func(yield func(Class) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(Class(64*i + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

// Possible yields, in order and with their numbers, the patterns that could start in a sentence.
func (r *Reading) Possible(ps *Patterns, sentence int) iter.Seq2[int, *Pattern] {
	return func(yield func(int, *Pattern) bool) {
		s := &r.Sentences[sentence]
		if s.firstHit == s.lastHit {
			return
		}
		// A phrase may run on into the first words of the next sentence.
		around := s.Classes
		for _, h := range r.hits[s.lastHit:] {
			if h.start > s.last+maxFiller {
				break
			}
			around.add(h.class)
		}
		var first, second, third patternSet
		for c := range s.Classes.all() {
			first.add(&ps.needing[0][c])
		}
		for c := range around.all() {
			second.add(&ps.needing[1][c])
			third.add(&ps.needing[2][c])
		}
		for i := range first {
			for word := first[i] & second[i] & third[i]; word != 0; word &= word - 1 {
				if n := 64*i + bits.TrailingZeros64(word); !yield(n, &ps.list[n]) {
					return
				}
			}
		}
	}
}

func (s *patternSet) add(t *patternSet) {
	for i := range s {
		s[i] |= t[i]
	}
}
