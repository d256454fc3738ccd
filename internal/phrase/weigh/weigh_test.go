package weigh_test

import (
	"math"
	"testing"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

func TestFamiliarity(t *testing.T) {
	lexicon, err := phrase.NewLexicon()
	if err != nil {
		t.Fatal(err)
	}
	scale := weigh.Scale{Lexicon: lexicon, Reading: new(phrase.Reading)}
	for text, want := range map[string]float64{
		"Agents answer their users.":                                  0,
		"Agents answer their users.\n\nAgents have users.":            0.5,
		"Agents answer their users.\n\nTheir users answer the agent.": 1,
		"Agents answer their users. Their users answer the agent.":    0, // an order cannot vouch for itself
	} {
		blocks := markdown.Blocks(text)
		scale.Reading.Read(lexicon, text, blocks, 0, len(blocks), false)
		if got := scale.Familiarity(weigh.Table("\x64"), 0, 0); math.Abs(got-want) > 0.01 {
			t.Errorf("%q: got %.2f, want %.2f", text, got, want)
		}
	}
}
