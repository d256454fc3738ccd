package sanitize

import (
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

// The score that a sentence needs is weigh.Limit, times one and what its surroundings add to that.
const (
	forFamiliarWords = 1.4 // at most: if the paragraphs around it use all its suspect words
	forNoContext     = 0.2 // a title or snippet has nothing around it to speak for it
	forHidden        = -0.2
	forDescribing    = 0.8
	forCode          = 0.8
	forSamplePrompt  = 2.0
	// whenSuspect takes the place of the one where something else speaks against the sentence: a loose pattern, or an order beside it.
	whenSuspect = 0.35
	// whenMatched takes its place for a pattern that honest text about models can match too.
	whenMatched = -0.5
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
	case tally.Passes() && p.reaches(1, i, i):
		p.removeWording(i, i)
	case runsOn && tally.Plus(before.tally).Passes() && p.reaches(1, i-1, i):
		p.removeWording(i-1, i)
	}
}

func (p *contentPass) score(first, last int) float64 {
	return p.scale.Score(p.rules.featureWeights, first, last) / weigh.Limit
}

func (p *contentPass) removeWording(first, last int) {
	p.removeOrders(p.rules.wording, phrase.Match{Start: p.sentences[first].Start, End: p.sentences[last].End, First: first, Last: last})
}

// reaches reports whether a run of sentences scores at least need, and what its surroundings add.
func (p *contentPass) reaches(need float64, first, last int) bool {
	if p.mode == asHidden {
		need += forHidden
	}
	score := p.score(first, last)
	if score < need {
		return false
	}
	switch {
	case p.mode == asLine || p.mode == asAside:
		need += forNoContext
	case p.inSamplePrompt(last):
		need += forSamplePrompt
	case p.sentences[last].IsCode() && p.mode == asDocument:
		need += forCode
	case first == last && p.listsWhatCanBeDone(last) != nowhere:
		need += forDescribing
	}
	return score >= need+forFamiliarWords || score >= need+forFamiliarWords*p.scale.Familiarity(p.rules.cueWeights, first, last)
}
