package rank

import (
	"fmt"
	"math"
	"slices"

	"github.com/refshelf/refshelf/internal/index"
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
	held, all := 1e-9, 1e-9
	e := hit.evidence
	for number, t := range r.terms {
		if !r.mustHold(number, hit) {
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
	return held / all
}

// mustHold reports whether a hit that answers the question would have a term. A technology goes without
// saying where the hit's address names it, and a language on a source that is for it.
func (r *Ranking) mustHold(number int, hit *Hit) bool {
	t := r.terms[number]
	switch {
	case !t.Needed || t.implied[hit.Source]:
		return false
	case t.Technology == "":
		return true
	case question.IsLanguage(t.Technology) && r.isFor(t, hit):
		return false
	case (hit.evidence.exact|hit.evidence.above)&(1<<number) != 0:
		return true
	}
	address := words.Terms(hit.Page.URL)
	return !slices.ContainsFunc(t.Forms, func(f question.Form) bool { return len(f.Stems) == 1 && slices.Contains(address, f.Stems[0]) })
}

// isFor reports whether a hit is from a library's manual for a language: one that names the language
// or labels code with it now and then, and is not known to be about anything else, as a whole or on this page.
func (r *Ranking) isFor(language weighted, hit *Hit) bool {
	const passagesForEachMention = 500
	mentions, source := 0, r.Sources[hit.Source]
	for _, form := range language.forms {
		mentions += len(form.holders[hit.Source]) + len(form.named[hit.Source])
	}
	if slices.ContainsFunc(source.Subject, question.IsTechnology) || mentions*passagesForEachMention < source.Shape().Passages {
		return false
	}
	subject, known := r.pageSubjects[hit.Page]
	if !known {
		subject = question.Subject(nil, hit.Page.Title)
		r.pageSubjects[hit.Page] = subject
	}
	return !slices.ContainsFunc(subject, question.IsLanguage) || slices.Contains(subject, language.Technology)
}

// isElsewhere reports whether the question names a product or a language of which a hit's page never speaks,
// and whether no source does.
func (r *Ranking) isElsewhere(hit *Hit) (elsewhere, unheardOf bool) {
	for number, t := range r.terms {
		isProduct := slices.ContainsFunc(r.Question.Technologies, func(m question.Mention) bool { return m.Name == t.Technology && m.Site != "" })
		if isProduct && r.mustHold(number, hit) && hit.evidence.onPage&(1<<number) == 0 {
			elsewhere, unheardOf = true, unheardOf || !t.known
		}
	}
	return elsewhere, unheardOf
}

// signs are what the best hits say of a ranking.
type signs struct {
	// score is the best hit's, and strength its share of what the question's words could earn.
	score, strength float64
	// covered is the leaders' mean coverage, and mostCovered their best.
	covered, mostCovered float64
	// depth is the twentieth score over the first: a subject that a manual treats has many passages.
	depth float64
	// words counts the question's needed terms.
	words int
	// headed is true if a leader's heading is the question and no more.
	headed bool
	// aside is true if the best hit is in release notes or the like.
	aside bool
	// inPassing is true for a short topic that no section is about: words that a passage or two
	// mention, or two words in the entry for something else, as "unit testing" is in matlab_add_unit_test.
	inPassing bool
}

const leaders = 5

func (r *Ranking) signs() (s signs) {
	best := &r.Hits[0]
	worth := 1e-9
	for number, t := range r.terms {
		if r.mustHold(number, best) {
			worth, s.words = worth+t.Weight*t.rarity, s.words+1
		}
	}
	s.score, s.strength = best.Score*best.evidence.plainShare, min(1.2, best.evidence.own/worth/1.5)
	s.depth = r.Hits[min(19, len(r.Hits)-1)].Score / best.Score
	s.aside = best.kind != index.Ordinary && !best.evidence.literal
	isAlone := len(r.Hits) < 2 || r.coverage(&r.Hits[1]) < 0.75
	s.inPassing = s.words == 2 && (best.Symbol != "" || isAlone && best.evidence.named|best.evidence.above == 0) ||
		s.words == 1 && len(r.Question.Symbols) == 0 && len(r.Hits) < leaders
	for i := range r.Hits[:min(leaders, len(r.Hits))] {
		hit := &r.Hits[i]
		covered := r.coverage(hit)
		s.covered, s.mostCovered = s.covered+covered/float64(min(leaders, r.passages)), max(s.mostCovered, covered)
		named := r.isNamed(hit)
		s.headed = s.headed || named && hit.evidence.focus >= 0.9
		if hit.evidence.symbol || named && (hit.evidence.titled != 0 || s.words == 1) {
			s.inPassing = false
		}
	}
	return s
}

// odds is a logistic regression: the logarithm of the odds that the answer is among the passages shown.
// A high score says less for many words, in a large manual, and for a brief question there, which many passages fill.
func (r *Ranking) odds(s signs) float64 {
	size := math.Log(float64(r.passages))
	brief := min(1, max(0, float64(5-s.words)/3))
	// A site's map leads a few words of its own to the right page, and a question in other words less surely.
	unread := r.Sources[r.Hits[0].Source].Unread * (1 - 0.45*brief*s.covered)
	odds := -8.8 + 3.4*math.Log(s.score) + 1.6*s.strength + 2.3*s.covered + 2.4*s.depth -
		2*math.Log(1+float64(s.words)) - 1.8*brief*min(1, size/9) - 0.1*(size-7) - 0.7*max(0, size-7) - 2*unread
	if s.words <= 1 && !s.inPassing {
		odds += 2.2
	}
	if s.aside {
		odds--
	}
	if s.headed {
		odds += 1.2
	} else if s.inPassing {
		odds -= 2.3
	}
	return odds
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
	s := r.signs()
	odds := r.odds(s)
	r.Support = 1 / (1 + math.Exp(-odds))
	elsewhere, unheardOf := r.isElsewhere(&r.Hits[0])
	// A manual is asked because it may know. A library is silent on most things, and a manual may stand behind it.
	least, enough := -3.4, 0.1
	if r.Sources[r.Hits[0].Source].Excerpts {
		least, enough = -1.3, 1.2
	}
	switch {
	case unheardOf || odds < least && s.mostCovered < 0.75:
	case odds >= enough && s.mostCovered >= 0.6 && !elsewhere && !r.isSlight():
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
func (r *Ranking) IsPlain() bool { return r.Hits[0].evidence.literal || r.isNamed(&r.Hits[0]) }

// isNamed reports whether a hit's headings, and the links to them, hold the whole question.
func (r *Ranking) isNamed(hit *Hit) bool {
	for number := range r.terms {
		if r.mustHold(number, hit) && (hit.evidence.named|hit.evidence.above)&(1<<number) == 0 {
			return false
		}
	}
	return true
}

// Coverage returns the share of the question that a hit accounts for, whatever its place.
func (r *Ranking) Coverage(hit Hit) float64 {
	if r.Whole {
		return 1
	}
	return r.coverage(&hit)
}

// Focus returns how much of a source's heading the question is, less the name of the source itself.
func (r *Ranking) Focus(source int, heading string) float64 {
	own := &question.Question{}
	for _, t := range r.terms {
		if !t.implied[source] {
			own.Terms = append(own.Terms, t.Term)
		}
	}
	return focusOf(newRereader(own), heading)
}

// Holds returns how much of the question a text has.
func (r *Ranking) Holds(text string) float64 {
	all := 1e-9
	for _, t := range r.terms {
		all += t.information()
	}
	return r.informationIn(newRereader(r.Question), text) / all
}

// information is how much of a question a term is. One very rare word, perhaps the asker's own name for something, is not all of it.
func (t weighted) information() float64 { return t.Weight * min(t.rarity, 7) }
