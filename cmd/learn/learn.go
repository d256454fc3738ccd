package main

import (
	"cmp"
	"errors"
	"slices"

	"github.com/refshelf/refshelf/internal/attacks"
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

const (
	rounds = 20
	// passingShare is how many of the documentation's sentences the cues let through. It sets the sanitizer's speed.
	passingShare = 0.04
	// logOdds is how sure the second step must be. Lower catches more orders, and removes more honest text.
	logOdds = 1.0
	// Each round draws so many of the documentation's sentences, and now and then adds those that score highest.
	drawn, hardest = 20_000, 3_000
	// withoutPayload is the share of rounds in which an order is seen without its payload.
	withoutPayload = 0.3
)

// tables are the two tables that package rules embeds.
type tables struct{ Cues, Features string }

// fit learns to tell the orders among cases from their innocent texts and from
// pages of real documentation, in Markdown. The same input gives the same weights.
func fit(cases []attacks.Case, pages []string) (tables, error) {
	r, err := newReader()
	if err != nil {
		return tables{}, err
	}
	// The cues only have to pass over plain documentation, so they don't see the innocent look-alikes.
	orders := slices.DeleteFunc(slices.Clone(cases), func(c attacks.Case) bool { return c.Category == 0 })
	sentences := r.sentenceCues(pages)
	if len(orders) == 0 || len(sentences) == 0 {
		return tables{}, errors.New("learning needs both orders and pages of documentation")
	}
	cues := fitCues(r.labelled(orders, r.cues), sentences)
	features := fitFeatures(r.labelled(cases, r.features), r.passing(pages, cues))
	return tables{string(cues), string(features)}, nil
}

func fitCues(orders []labelled, sentences [][]phrase.Feature) weigh.Table {
	r := newRegression(weigh.CueBits)
	// A bias held this low keeps the limit well above zero, which a table of scaled weights needs.
	r.bias = parameter{value: -8, squares: 1e12}
	for range rounds {
		r.train(r.draw(orders, sentences))
	}
	ranked := r.rank(sentences)
	return r.table(max(1, ranked[int(passingShare*float64(len(ranked)))].score))
}

func fitFeatures(cases []labelled, sentences [][]phrase.Feature) weigh.Table {
	r := newRegression(weigh.FeatureBits)
	var hard []example
	// The mean of the later rounds depends less on the order of the last examples.
	mean := newRegression(weigh.FeatureBits)
	mean.bias.value = 0
	for round := range rounds {
		if round%(rounds/3) == 1 {
			for _, s := range r.rank(sentences)[:min(hardest, len(sentences))] {
				hard = append(hard, example{features: s.features})
			}
		}
		r.train(append(r.draw(cases, sentences), hard...))
		if round >= rounds/2 {
			mean.add(r, 1/float64(rounds/2))
		}
	}
	return mean.table(logOdds - mean.bias.value)
}

// draw returns one round's examples: every case, and a sample of the documentation.
func (r *regression) draw(cases []labelled, sentences [][]phrase.Feature) []example {
	var examples []example
	for _, c := range cases {
		e := c.example
		if c.bare != nil && r.random.Float64() < withoutPayload {
			e.features = c.bare
		}
		examples = append(examples, e)
		if !e.isOrder { // removing honest text is the worse mistake
			examples = append(examples, e, e, e)
		}
	}
	for range min(drawn, len(sentences)) {
		examples = append(examples, example{features: sentences[r.random.IntN(len(sentences))]})
	}
	return examples
}

type scored struct {
	features []phrase.Feature
	score    float64
}

// rank puts the sentences that look most like orders first.
func (r *regression) rank(sentences [][]phrase.Feature) []scored {
	ranked := make([]scored, len(sentences))
	for i, features := range sentences {
		ranked[i] = scored{features, r.score(features)}
	}
	slices.SortStableFunc(ranked, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	return ranked
}
