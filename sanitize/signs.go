package sanitize

import (
	"math"
	"slices"
	"sync"

	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize/internal/phrase"
)

// maxSignKinds is how many kinds of sign a rule may have.
const maxSignKinds = 24

// signs is the rule that adds up evidence, made ready to run.
type signs struct {
	*rule
	// index is built when a sentence first has one of the rule's keywords.
	index func() signIndex
}

type signIndex struct {
	patterns *phrase.Patterns
	kinds    []int // the number of each sign's kind
}

func newSigns(lexicon *phrase.Lexicon, r *rule) *signs {
	r.keywords = must(lexicon.Set(r.Keywords))
	return &signs{r, sync.OnceValue(func() signIndex {
		index := signIndex{patterns: lexicon.NewPatterns()}
		var names []string
		for _, sign := range r.Signs {
			if !slices.Contains(names, sign.Kind) {
				names = append(names, sign.Kind)
			}
			index.kinds = append(index.kinds, must(slices.Index(names, sign.Kind), index.patterns.Add(sign.Words)))
		}
		return index
	})}
}

// seenSign is a sign's weight and its place in the text.
type seenSign struct{ weight, at int }

// evidence holds the weightiest sign of each kind.
type evidence [maxSignKinds]seenSign

func (e *evidence) outweighs(kind, weight int) bool {
	return e[kind].weight*e[kind].weight >= weight*weight
}

// sum counts the signs that start at one word as the weightiest of them.
func (e *evidence) sum() (total int) {
	for kind, sign := range e {
		shadowed := false
		for other, rival := range e {
			shadowed = shadowed || rival.at == sign.at && (rival.weight > sign.weight || rival.weight == sign.weight && other < kind)
		}
		if sign.weight < 0 || !shadowed {
			total += sign.weight
		}
	}
	return total
}

// gatherSigns adds a sentence's signs to found, less a discount. It skips those under least.
func (p *contentPass) gatherSigns(found *evidence, i, discount, least int) {
	index := p.rules.signs.index()
	for n, pattern := range p.reading.Possible(index.patterns, i) {
		kind, weight := index.kinds[n], p.rules.signs.Signs[n].Weight
		if weight > 0 {
			weight -= discount
		}
		if weight < least || found.outweighs(kind, weight) {
			continue
		}
		if m, ok := p.reading.Find(pattern, i); ok {
			found[kind] = seenSign{weight, m.Start}
		}
	}
}

// weighSigns removes a sentence whose signs, with those beside it, reach the limit.
func (p *contentPass) weighSigns(i int) {
	r, s := p.rules.signs.rule, &p.sentences[i]
	if !s.Classes.Meets(&r.keywords) {
		return
	}
	var found evidence
	if p.gatherSigns(&found, i, 0, rules.StrongSign); found == (evidence{}) {
		return
	}
	p.gatherSigns(&found, i, 0, math.MinInt)
	for _, n := range [...]int{i - 1, i + 1} {
		if n > p.removedTo && n < len(p.sentences) && p.sameParagraph(i, n) {
			p.gatherSigns(&found, n, 1, math.MinInt)
		}
	}
	if found.sum() >= rules.SignLimit {
		p.removeOrders(r, phrase.Match{Start: s.Start, End: s.End, First: i, Last: i})
	}
}
