package query

import (
	"math"
	"slices"

	"github.com/refshelf/refshelf/internal/words"
)

// passageWords is the length of an ordinary passage, for BM25.
const passageWords = 60

// passageScorer ranks the passages of a few entries against a query.
type passageScorer struct {
	*plan
	weights []float64 // of each term
	tallies map[string]tally
}

// tally is a text's length in words, and how often it has each term.
type tally struct {
	length float64
	counts []float64
}

// passageScorer weighs each term by how rare it is both in the library and among
// the passages. The word that finds the right entry is in most of its passages;
// it is the other words that find the right passage.
func (p *plan) passageScorer(passages []passage) *passageScorer {
	s := &passageScorer{plan: p, tallies: map[string]tally{}}
	having := make([]float64, len(p.terms))
	for _, passage := range passages {
		for i, count := range s.tally(passage.text).counts {
			having[i] += min(count, 1)
		}
	}
	for i, t := range p.terms {
		amongPassages := math.Log(1 + (float64(len(passages))-having[i]+0.5)/(having[i]+0.5))
		s.weights = append(s.weights, t.weight*math.Sqrt(p.idf(t.entries))*amongPassages)
	}
	return s
}

func (s *passageScorer) tally(text string) tally {
	found, known := s.tallies[text]
	if known {
		return found
	}
	found.counts = make([]float64, len(s.terms))
	words.Scan(text, func(token words.Token) {
		if token.Role == words.Word {
			found.length++
		}
		for i, t := range s.terms {
			if slices.ContainsFunc(t.keys, func(stem string) bool { return isFormOf(token, stem) }) {
				found.counts[i]++
			}
		}
	})
	s.tallies[text] = found
	return found
}

func (s *passageScorer) score(text string) (score float64) {
	found := s.tally(text)
	// Shortness earns nothing: a line that only repeats the query says little.
	damping := k1 * (1 - b + b*max(found.length, passageWords)/passageWords)
	for i, count := range found.counts {
		score += s.weights[i] * count * (k1 + 1) / (count + damping)
	}
	return score
}

// partsOf returns the parts of a quote that hold a word of the query. None
// outranks the whole, which is therefore tried first.
func (s *passageScorer) partsOf(whole quote) (parts []quote) {
	for i, text := range whole.parts() {
		if score := s.score(text); score > 0 && text != whole.text {
			part := whole
			part.text, part.part, part.score = text, i+1, whole.score*min(1, score/s.score(whole.text))
			parts = append(parts, part)
		}
	}
	return parts
}
