package phrase

import (
	"errors"
	"iter"
	"math/bits"
	"strings"
	"sync/atomic"
)

const maxPatterns = 320

// patternSet has a bit for each pattern of a Patterns.
type patternSet [maxPatterns / 64]uint64

// Patterns is a list of patterns, indexed so that a sentence is tried only on
// those that its words could satisfy. Each is compiled when it is first tried.
type Patterns struct {
	lexicon  *Lexicon
	sources  []string
	compiled [maxPatterns]atomic.Pointer[Pattern]
	// needing[n][c] holds the patterns whose nth needed word may be of class c.
	// A pattern that needs fewer words has its last one repeated.
	needing [3][maxClasses]patternSet
}

// NewPatterns returns an empty list, with room for 320 patterns.
func (l *Lexicon) NewPatterns() *Patterns {
	return &Patterns{lexicon: l, sources: make([]string, 0, maxPatterns)}
}

// Add appends a pattern, which must be one that Compile accepts.
func (ps *Patterns) Add(source string) error {
	n := len(ps.sources)
	if n == maxPatterns {
		return errors.New("too many word patterns")
	}
	ps.sources = append(ps.sources, source)
	var classes Set
	needed := true // the sequence has to be in the sentence
	for filled := 0; filled < len(ps.needing); {
		if source != "" {
			var token string
			token, source, _ = strings.Cut(source, " ")
			needed = token == "&" || needed && token != "&&" && token[0] != '!'
			if !needed || strings.IndexByte("&~:,$-", token[0]) >= 0 || token[len(token)-1] == '?' {
				continue
			}
			var err error
			if classes, err = ps.lexicon.Set(strings.TrimLeft(token, "^<")); err != nil {
				return err
			}
		}
		for c := range classes.all() {
			ps.needing[filled][c][n/64] |= 1 << (n % 64)
		}
		filled++
	}
	return nil
}

func (ps *Patterns) pattern(n int) *Pattern {
	if p := ps.compiled[n].Load(); p != nil {
		return p
	}
	p, err := ps.lexicon.Compile(ps.sources[n])
	if err != nil {
		panic(err) // Add's caller broke its promise
	}
	ps.compiled[n].Store(&p)
	return &p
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
				if n := 64*i + bits.TrailingZeros64(word); !yield(n, ps.pattern(n)) {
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
