package rank

import (
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// weighted is a term of the question, bound to the sources.
type weighted struct {
	question.Term
	forms []boundForm
	// rarity is that of the term as it was typed, or of the nearest form that the sources hold.
	rarity float64
	// known is true if some source holds some form of it.
	known bool
	// implied says, for each source, that the source as a whole is about the term.
	implied []bool
}

// boundForm is a form with its postings in each source.
type boundForm struct {
	// value is what a passage earns at most by this form.
	value   float64
	exact   bool
	holders [][]index.Holder
	named   [][]index.Named
}

// priorPassages is how many passages of documentation at large are mixed into a
// word's count. In a manual of one page, every word would else look rare or common by chance.
const priorPassages = 300

func rarityOf(stems []string, holding, passages int) float64 {
	share := 1.0
	for _, stem := range stems {
		common, _ := rules.Commonness(stem)
		if words.IsStop(stem) {
			common = 0.01 // as a keyword
		}
		share *= common
	}
	return math.Log(1 + (float64(passages)+priorPassages)/(float64(holding)+priorPassages*share+0.5))
}

func (r *Ranking) bindTerms() {
	for _, term := range r.Question.Terms {
		t := weighted{Term: term}
		for _, source := range r.Sources {
			t.implied = append(t.implied, source.implies(term, r.Question))
		}
		r.terms = append(r.terms, t)
	}
	r.Whole = len(r.terms) > 0 && !slices.ContainsFunc(r.terms, func(t weighted) bool { return t.Needed && !slices.Contains(t.implied, true) }) &&
		slices.ContainsFunc(r.terms, func(t weighted) bool { return slices.Contains(t.implied, true) })

	for i := range r.terms {
		for _, form := range r.terms[i].Forms {
			r.terms[i].forms = append(r.terms[i].forms, boundForm{exact: form.Weight == 1, holders: make([][]index.Holder, len(r.Sources)), named: make([][]index.Named, len(r.Sources))})
		}
	}
	lists := make([]postingCache, len(r.Sources))
	r.eachSource(func(_, s int) {
		for _, t := range r.terms {
			for i, form := range t.Forms {
				t.forms[i].holders[s], t.forms[i].named[s] = lists[s].get(r.Sources[s].Passages, form.Stems)
			}
		}
	})
	counts := make([][]int, len(r.terms))
	for i := range r.terms {
		t := &r.terms[i]
		for _, form := range t.forms {
			holding := 0
			for s, holders := range form.holders {
				holding, t.known = holding+len(holders), t.known || len(holders)+len(form.named[s]) > 0
			}
			counts[i] = append(counts[i], holding)
		}
	}
	for s, source := range r.Sources {
		if lists[s].found {
			r.passages += source.Shape().Passages
		}
	}
	for i := range r.terms {
		r.terms[i].weigh(counts[i], r.passages)
	}
}

// weigh gives each form its value. A synonym is worth no more than the word that
// was typed, and a word that the manual does not use is worth what it is elsewhere.
func (t *weighted) weigh(holding []int, passages int) {
	const usualNaming = 0.07 // sections named for each passage that holds a word
	spelled, naming := 0, 0
	for i, form := range t.Forms {
		if form.Weight == 1 && len(form.Stems) == 1 {
			spelled += holding[i]
			for _, named := range t.forms[i].named {
				for _, n := range named {
					if n.Heading || n.Label > 0 {
						naming++
					}
				}
			}
		}
	}
	t.rarity = rarityOf(t.Forms[0].Stems, spelled, passages)
	if common, isWord := rules.Commonness(t.Forms[0].Stems[0]); isWord {
		t.rarity = min(t.rarity, t.rarity+0.3*(math.Log(1+1/common)-t.rarity))
	}
	// Authors name sections by the words that carry a subject, and "inside" or "yesterday" is rare without being one.
	t.Weight *= math.Pow(min(0.3, (float64(naming)+0.5)/float64(spelled+8))/usualNaming, 0.1)
	for i, form := range t.Forms {
		value := t.rarity
		if form.Weight < 1 {
			value = form.Weight * min(t.rarity+0.5, rarityOf(form.Stems, holding[i], passages))
		}
		t.forms[i].value = t.Weight * value
	}
}

// implies reports whether a term names what the source is about, or is part of such a name: "query" in react-query.
func (s Source) implies(term question.Term, q *question.Question) bool {
	return slices.ContainsFunc(s.Subject, func(name string) bool {
		return name == term.Technology || strings.EqualFold(name, term.Text) ||
			slices.ContainsFunc(q.Names, func(typed string) bool { return strings.EqualFold(typed, name) }) && slices.Contains(words.Terms(name), term.Forms[0].Stems[0])
	})
}

// postingCache reads each of one source's lists once.
type postingCache struct {
	holders map[string][]index.Holder
	named   map[string][]index.Named
	found   bool
}

// get returns the passages and the sections that hold all the stems.
func (c *postingCache) get(x *index.Passages, stems []string) (holders []index.Holder, named []index.Named) {
	if c.holders == nil {
		c.holders, c.named = map[string][]index.Holder{}, map[string][]index.Named{}
	}
	for i, stem := range stems {
		if i > 0 && len(holders)+len(named) == 0 {
			break
		}
		if _, read := c.holders[stem]; !read {
			c.holders[stem], c.named[stem] = x.Holders(stem), x.Named(stem)
		}
		if i == 0 {
			holders, named = c.holders[stem], c.named[stem]
			continue
		}
		holders = intersect(holders, c.holders[stem], func(h index.Holder) int32 { return h.Passage }, func(a, b index.Holder) index.Holder {
			return index.Holder{Passage: a.Passage, Counts: a.Least(b.Counts)}
		})
		named = intersect(named, c.named[stem], func(n index.Named) int32 { return n.Section }, func(a, b index.Named) index.Named {
			a.Naming = index.Naming{Heading: a.Heading && b.Heading, Label: min(a.Label, b.Label), Context: min(a.Context, b.Context)}
			return a
		})
	}
	c.found = c.found || len(holders)+len(named) > 0
	return holders, named
}

func intersect[T any](a, b []T, number func(T) int32, both func(a, b T) T) (shared []T) {
	for len(a) > 0 && len(b) > 0 {
		switch x, y := number(a[0]), number(b[0]); {
		case x < y:
			a = a[1:]
		case x > y:
			b = b[1:]
		default:
			shared, a, b = append(shared, both(a[0], b[0])), a[1:], b[1:]
		}
	}
	return shared
}
