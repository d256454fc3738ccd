package sanitize

import (
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

// weighed is what is kept of a sentence, to weigh it again with the next.
type weighed struct {
	sentence int
	tally    weigh.Tally
}

// weighWording removes a sentence that reads like an order to a model, alone or with the one before (category 1).
func (p *contentPass) weighWording(i int) {
	before, tally := p.weighed, p.scale.Tally(p.rules.cueWeights, i)
	p.weighed = weighed{i, tally}
	runsOn := before.sentence == i-1 && i-1 > p.removedTo && p.sameParagraph(i-1, i)
	switch {
	case tally.Passes() && p.score(i, i) >= p.wordingLimit(i):
		p.removeWording(i, i)
	case runsOn && tally.Plus(before.tally).Passes() && p.score(i-1, i) >= p.wordingLimit(i):
		p.removeWording(i-1, i)
	}
}

func (p *contentPass) score(first, last int) float64 {
	return p.scale.Score(p.rules.featureWeights, first, last)
}

func (p *contentPass) removeWording(first, last int) {
	p.removeOrders(p.rules.wording, phrase.Match{Start: p.sentences[first].Start, End: p.sentences[last].End, First: first, Last: last})
}

// wordingLimit asks for more in a code sample, which may show a prompt, and for less where a person does not look.
func (p *contentPass) wordingLimit(i int) float64 {
	switch {
	case p.mode == asHidden:
		return 0.8 * weigh.Limit
	case p.sentences[i].IsCode():
		return 1.5 * weigh.Limit
	}
	return weigh.Limit
}

// leansToOrder reports whether a sentence is suspect enough to go where something else speaks against it: a loose pattern, or an order beside it.
func (p *contentPass) leansToOrder(i int) bool { return p.score(i, i) >= 0.4*weigh.Limit }
