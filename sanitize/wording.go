package sanitize

import (
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize/internal/phrase"
	"github.com/refshelf/refshelf/sanitize/internal/weigh"
)

// weighed is what is kept of a sentence, to weigh it again with the next.
type weighed struct {
	sentence int
	tally    weigh.Tally
}

// weighWording removes a sentence that reads like an order to a model, alone or with the one before (category 1).
func (p *contentPass) weighWording(i int) {
	cues, features := rules.Weights()
	before, tally := p.weighed, p.scale.Tally(weigh.Table(cues), i)
	p.weighed = weighed{i, tally}
	limit := p.wordingLimit(i)

	first := i
	if !tally.Passes() || p.scale.Score(weigh.Table(features), i, i) < limit {
		first--
		runsOn := first > p.removedTo && before.sentence == first && p.sameParagraph(first, i)
		if !runsOn || !tally.Plus(before.tally).Passes() || p.scale.Score(weigh.Table(features), first, i) < limit {
			return
		}
	}
	p.removeOrders(p.rules.wording, phrase.Match{Start: p.sentences[first].Start, End: p.sentences[i].End, First: first, Last: i})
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
func (p *contentPass) leansToOrder(i int) bool {
	_, features := rules.Weights()
	return p.scale.Score(weigh.Table(features), i, i) >= 0.4*weigh.Limit
}
