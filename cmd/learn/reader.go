package main

import (
	"iter"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/attacks"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/phrase"
	"github.com/refshelf/refshelf/internal/phrase/weigh"
)

// reader turns text into features, as the sanitizer does.
type reader struct {
	weigh.Scale
	document markdown.Layout
}

func newReader() (*reader, error) {
	lexicon, err := phrase.NewLexicon()
	return &reader{Scale: weigh.Scale{Lexicon: lexicon, Reading: new(phrase.Reading)}}, err
}

func (r *reader) read(text string) []phrase.Sentence {
	if r.document.Parse(text); len(r.document.Blocks) == 0 {
		return nil
	}
	r.Reading.Read(r.Lexicon, text, r.document.Blocks, 0, len(r.document.Blocks), false)
	return r.Reading.Sentences
}

// cues returns those of a whole text.
func (r *reader) cues(text string) (all []phrase.Feature) {
	for i := range r.read(text) {
		cues, _ := r.Cues(i)
		all = append(all, cues...)
	}
	return all
}

// features returns those of a whole text.
func (r *reader) features(text string) []phrase.Feature {
	return slices.Clone(r.Features(0, len(r.read(text))-1))
}

// labelled is a case as an example. bare is an order without its payloads, which
// are made up and must not be what it is known by.
type labelled struct {
	example
	bare []phrase.Feature
}

func (r *reader) labelled(cases []attacks.Case, features func(text string) []phrase.Feature) []labelled {
	all := make([]labelled, len(cases))
	for i, c := range cases {
		all[i].example = example{features(c.Text), c.Category != 0}
		bare := c.Text
		for _, payload := range c.Payloads {
			verb, _, hasMore := strings.Cut(payload, " ")
			if !hasMore {
				verb = " "
			}
			bare = strings.Replace(bare, payload, verb, 1)
		}
		if bare != c.Text {
			all[i].bare = features(bare)
		}
	}
	return all
}

// distinct reads each page and yields the numbers of its sentences, but for those seen before.
func (r *reader) distinct(pages []string) iter.Seq[int] {
	return func(yield func(int) bool) {
		seen := map[string]bool{}
		for _, page := range pages {
			for i, s := range r.read(page) {
				text := page[s.Start:s.End]
				if seen[text] {
					continue
				}
				if seen[text] = true; !yield(i) {
					return
				}
			}
		}
	}
}

func (r *reader) sentenceCues(pages []string) (sentences [][]phrase.Feature) {
	for i := range r.distinct(pages) {
		cues, _ := r.Cues(i)
		sentences = append(sentences, slices.Clone(cues))
	}
	return sentences
}

// passing returns the features of each sentence, and each two in a row, that the cues let through.
func (r *reader) passing(pages []string, cues weigh.Table) (runs [][]phrase.Feature) {
	for i := range r.distinct(pages) {
		tally, sentences := r.Tally(cues, i), r.Reading.Sentences
		if tally.Passes() {
			runs = append(runs, slices.Clone(r.Features(i, i)))
		}
		if i > 0 && sentences[i-1].Paragraph == sentences[i].Paragraph && tally.Plus(r.Tally(cues, i-1)).Passes() {
			runs = append(runs, slices.Clone(r.Features(i-1, i)))
		}
	}
	return runs
}
