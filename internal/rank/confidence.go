package rank

import (
	"fmt"
	"math"
	"slices"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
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
		if !t.Needed || t.implied[hit.Source] || r.goesUnsaid(t, hit) {
			continue
		}
		weight := t.information()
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

// goesUnsaid reports whether a term names a technology that a hit's address names, or a
// language, on a source that is not known to be about anything else.
func (r *Ranking) goesUnsaid(t weighted, hit *Hit) bool {
	if t.Technology == "" {
		return false
	}
	address := words.Terms(hit.Page.URL)
	return slices.ContainsFunc(t.Forms, func(f question.Form) bool { return len(f.Stems) == 1 && slices.Contains(address, f.Stems[0]) }) ||
		question.IsLanguage(t.Technology) && !slices.ContainsFunc(r.Sources[hit.Source].Subject, question.IsTechnology)
}

// isElsewhere reports whether the question names a product or a language of which a hit's page never speaks,
// and whether no source does.
func (r *Ranking) isElsewhere(hit *Hit) (elsewhere, unheardOf bool) {
	for number, t := range r.terms {
		isProduct := slices.ContainsFunc(r.Question.Technologies, func(m question.Mention) bool { return m.Name == t.Technology && m.Site != "" })
		if isProduct && t.Needed && !t.implied[hit.Source] && !r.goesUnsaid(t, hit) && hit.evidence.onPage&(1<<number) == 0 {
			elsewhere, unheardOf = true, unheardOf || !t.known
		}
	}
	return elsewhere, unheardOf
}

// signs are what the best hits say of a ranking, each from 0 to about 1.
type signs struct {
	// covered is the best hit's coverage, and coveredToo the mean of the leaders'.
	covered, coveredToo float64
	// spelled is the share of the question that the best hit has in the same words, and named the share in its headings and links.
	spelled, named float64
	// focus is how much of its heading the question is, and phrase and phraseToo how far the leaders have the question's phrase.
	focus, phrase, phraseToo float64
	// strength is its score for each unit of what the question says, and together the share of the leaders on its page.
	strength, together float64
	// unknown is the share of the question that no source holds.
	unknown float64
	// brief is 1 for a question of one or two words, and falls to 0 at five.
	brief  float64
	single float64
	titled float64
}

const leaders = 5

func (r *Ranking) signs() (s signs) {
	best := &r.Hits[0]
	some := r.Hits[:min(leaders, len(r.Hits))]
	for i := range some {
		share := 1 / float64(min(leaders, r.passages))
		s.coveredToo += share * r.coverage(&some[i])
		s.phraseToo += share * some[i].evidence.phrase
		if some[i].Page == best.Page {
			s.together += share
		}
	}
	all, worth, count := 1e-9, 1e-9, 0.0
	for number, t := range r.terms {
		if !t.Needed || t.implied[best.Source] || r.goesUnsaid(t, best) {
			continue
		}
		weight, bit := t.information(), uint64(1)<<number
		all, worth, count = all+weight, worth+t.Weight*t.rarity, count+1
		if !t.known {
			s.unknown += weight
		}
		if (best.evidence.exact|best.evidence.above)&bit != 0 {
			s.spelled += weight
		}
		if best.evidence.titled&bit != 0 {
			s.titled += weight
		}
		if (best.evidence.named|best.evidence.above)&bit != 0 {
			s.named += weight
		}
	}
	s.titled /= all
	s.spelled, s.named, s.unknown = s.spelled/all, s.named/all, s.unknown/all
	s.covered, s.focus, s.phrase = r.coverage(best), best.evidence.focus, best.evidence.phrase
	s.strength, s.brief = min(1.2, best.evidence.own/worth/1.5), min(1, max(0, (5-count)/3))*min(1, math.Log(float64(r.passages))/9)
	if count <= 1 {
		s.single, s.phrase, s.phraseToo = 1, s.named, s.named
	}
	return s
}

func (r *Ranking) Features() []float64 {
	if len(r.Hits) == 0 || r.Whole {
		return nil
	}
	s, h := r.signs(), &r.Hits[0]
	elsewhere, _ := r.isElsewhere(h)
	b := func(x bool) float64 {
		if x {
			return 1
		}
		return 0
	}
	return []float64{s.covered, s.coveredToo, s.spelled, s.named, s.focus, s.phrase, s.phraseToo, s.strength, s.together, s.unknown, s.brief, s.single, b(elsewhere), b(h.evidence.literal), b(h.evidence.symbol), s.titled}
}

// judge decides the confidence, last, from the ranking.
func (r *Ranking) judge() {
	if len(r.Hits) == 0 {
		return
	}
	if r.Whole {
		if r.Support, r.Confidence = 1, Strong; r.isSlight() {
			r.Confidence = Weak
		}
		return
	}
	s, best := r.signs(), &r.Hits[0]
	odds := -2.8 + 1.1*s.coveredToo + 0.6*s.named + 3*s.phraseToo + 4.8*s.strength + 0.9*s.together - 0.9*s.unknown +
		s.brief*(-4.5-1.3*s.named+2*s.titled+1.1*s.focus)
	if best.evidence.symbol || best.evidence.literal {
		odds += 2.2
	}
	r.Support = 1 / (1 + math.Exp(-odds))
	elsewhere, unheardOf := r.isElsewhere(best)
	switch {
	case unheardOf || odds < -3:
	case odds >= 1.1 && s.covered >= 0.6 && !elsewhere && !r.isSlight():
		r.Confidence = Strong
	default:
		r.Confidence = Weak
	}
}

// isSlight reports whether all that was found is a line or two, such as a package's tagline.
func (r *Ranking) isSlight() bool {
	const leastForWhole, least = 200, 60 // bytes
	size := 0
	for _, hit := range r.Hits {
		size += len(hit.Text)
	}
	return size < least || r.Whole && size < leastForWhole && len(r.Hits) == 1
}

// IsPlain reports whether the best passage's headings say all that the question does, so that a better one is unlikely.
func (r *Ranking) IsPlain() bool {
	for number, t := range r.terms {
		if best := r.Hits[0]; t.Needed && !t.implied[best.Source] && (best.evidence.named|best.evidence.above)&(1<<number) == 0 {
			return best.evidence.literal
		}
	}
	return true
}

// BearsOn reports whether a hit accounts for most of the question, whatever its place.
func (r *Ranking) BearsOn(hit Hit) bool { return r.Whole || r.coverage(&hit) >= 0.6 }

// information is how much of a question a term is. One very rare word, perhaps the asker's own name for something, is not all of it.
func (t weighted) information() float64 { return t.Weight * min(t.rarity, 7) }
