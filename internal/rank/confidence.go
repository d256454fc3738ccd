package rank

import (
	"fmt"
	"slices"

	"github.com/refshelf/refshelf/internal/question"
)

// Confidence says whether a ranking holds the answer.
type Confidence int

// The confidences, from least to most.
const (
	None   Confidence = iota // the sources are about something else
	Weak                     // these are the nearest passages
	Strong                   // the answer is very likely there
)

func (c Confidence) String() string { return [...]string{"none", "weak", "strong"}[c] }

// MarshalText writes the confidence's name.
func (c Confidence) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText reads the confidence's name.
func (c *Confidence) UnmarshalText(name []byte) error {
	for *c = None; *c <= Strong; *c++ {
		if c.String() == string(name) {
			return nil
		}
	}
	return fmt.Errorf("%q is no confidence", name)
}

// coverage returns the share of the question, by the rarity of its words, that a hit accounts for.
func (r *Ranking) coverage(hit *Hit) float64 {
	held, all := 0.0, 0.0
	e := hit.evidence
	for number, t := range r.terms {
		if !t.Needed || t.implied[hit.Source] || r.goesUnsaid(t, hit.Source) {
			continue
		}
		weight := t.Weight * min(t.rarity, 7)
		all += weight
		switch bit := uint64(1) << number; {
		case e.exact&bit != 0:
			held += weight
		case e.above&bit != 0:
			held += 0.9 * weight
		case e.similar&bit != 0:
			held += 0.75 * weight
		case e.nearby&bit != 0:
			held += 0.6 * weight
		case e.onPage&bit != 0:
			held += 0.2 * weight
		}
	}
	return held / max(all, 1e-9)
}

// goesUnsaid reports whether a term names a language, on a source that is not known to be about anything else.
func (r *Ranking) goesUnsaid(t weighted, source int) bool {
	return question.IsLanguage(t.Technology) && !slices.ContainsFunc(r.Sources[source].Subject, question.IsTechnology)
}

// isElsewhere reports whether the question names a product or a language of which a hit's page never speaks.
func (r *Ranking) isElsewhere(hit *Hit) bool {
	for number, t := range r.terms {
		isProduct := slices.ContainsFunc(r.Question.Technologies, func(m question.Mention) bool { return m.Name == t.Technology && m.Site != "" })
		if isProduct && t.Needed && !t.implied[hit.Source] && !r.goesUnsaid(t, hit.Source) && hit.evidence.onPage&(1<<number) == 0 {
			return true
		}
	}
	return false
}

func (r *Ranking) Features() []float64 {
	if len(r.Hits) == 0 {
		return nil
	}
	h := &r.Hits[0]
	var best, mean, pairs, named, focus, unknown, info, n, else_ float64
	for i := range r.Hits[:min(5, len(r.Hits))] {
		c := r.coverage(&r.Hits[i])
		best = max(best, c)
		mean += c / 5
		pairs = max(pairs, r.Hits[i].evidence.pairs)
		focus = max(focus, r.Hits[i].evidence.focus)
	}
	for number, t := range r.terms {
		if t.Needed && !t.implied[h.Source] {
			w := min(t.rarity, 7)
			info += w
			n++
			if !t.known {
				unknown += w
			}
			if (h.evidence.named|h.evidence.above)&(1<<number) != 0 {
				named += w
			}
		}
	}
	if r.isElsewhere(h) {
		else_ = 1
	}
	b := func(x bool) float64 {
		if x {
			return 1
		}
		return 0
	}
	info = max(info, 1e-9)
	return []float64{r.coverage(h), best, mean, pairs, named / info, focus, unknown / info, info, n, else_, h.Score / info, r.Hits[min(9, len(r.Hits)-1)].Score / h.Score, b(h.evidence.literal), b(h.evidence.symbol), h.evidence.focus}
}

// judge decides the confidence, last, from the ranking.
func (r *Ranking) judge() {
	if len(r.Hits) == 0 {
		return
	}
	r.Support = r.coverage(&r.Hits[0])
	switch {
	case r.Whole || r.Support > 0.8:
		r.Confidence = Strong
	case r.Support > 0.0:
		r.Confidence = Weak
	}
}
