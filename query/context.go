package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

// DefaultBudget is the size of a context, in tokens, unless one is asked for.
const DefaultBudget = 4000

const (
	bytesPerToken  = 4
	contextEntries = 8
	// Each further passage of one entry counts for less, which lets other entries in.
	sameEntryDecay = 0.9
	// weakestPassage is the share of the best quoted score below which a passage is padding.
	weakestPassage = 0.15
)

// ContextRequest asks for the passages that best answer a query.
type ContextRequest struct {
	Query  string
	Budget int // in tokens of 4 bytes; 0 means DefaultBudget
	Filter Filter
}

// ContextResult is text to hand to a model.
type ContextResult struct {
	// Text holds whole, cited passages, each entry's inside its wrapper. It is never over the budget.
	Text        string       `json:"text"`
	Tokens      int          `json:"tokens"`
	Budget      int          `json:"budget"`
	Passages    []Citation   `json:"passages"`
	Corrections []Correction `json:"corrections"`
	Status
}

// Citation says where one passage of a context is from.
type Citation struct {
	ID      string        `json:"id"`
	Path    string        `json:"path"`
	Heading string        `json:"heading"`
	Source  string        `json:"source"`
	Risk    sanitize.Risk `json:"injection_risk"`
	Expired bool          `json:"expired"`
	// OtherVersion says which version of a package it was written for, where that is why it is expired.
	OtherVersion string `json:"other_version,omitempty"`
}

// quote is a passage that may go into a context.
type quote struct {
	passage
	entry       *index.Entry
	rank, place int // of its entry among the hits, and of itself in the entry
	part        int // counts from 1 in a part of a passage
	score       float64
	decay       float64 // what it keeps of its score behind its entry's better passages
}

// Context returns the best passages of several entries, within a budget.
func (r *Reader) Context(ctx context.Context, request ContextRequest) (ContextResult, error) {
	if request.Budget < 0 {
		return ContextResult{}, badRequest("the budget must be a positive number of tokens")
	}
	if err := cmp.Or(checkQuery(request.Query), request.Filter.validate()); err != nil {
		return ContextResult{}, err
	}
	return read(ctx, r, func(in reading) (ContextResult, error) {
		p := in.plan(request.Query)
		result := ContextResult{Budget: cmp.Or(request.Budget, DefaultBudget), Passages: []Citation{}, Corrections: append([]Correction{}, p.corrections...)}
		room := min(result.Budget, math.MaxInt32/bytesPerToken) * bytesPerToken
		admits := in.admits(request.Filter)
		current := func(doc index.Doc) bool { return admits(doc) && (request.Filter.Expired || !in.superseded(doc)) }
		quotes := p.quotes(p.byRelevance(request.Query, current, contextEntries), room)
		chosen := in.pack(quotes, room)
		result.Text = in.render(chosen)
		result.Tokens = tokens(result.Text)
		for _, q := range chosen {
			result.Passages = append(result.Passages, Citation{q.entry.ID, q.entry.Path, q.heading, q.source, q.entry.Risk, in.expired(q.entry), in.otherVersion(q.entry.Topics...)})
		}
		switch {
		case len(quotes) == 0:
			result.Suggestion = in.noMatchHint(request.Query, request.Filter)
		case len(chosen) == 0:
			result.Suggestion = fmt.Sprintf("No whole passage fits the budget of %d. The best one needs --budget %d.", result.Budget, tokens(in.render(quotes[:1])))
		case !slices.ContainsFunc(chosen, func(q quote) bool { return q.rank == quotes[0].rank && q.place == quotes[0].place }):
			result.Warnings = []string{fmt.Sprintf("the best passage is left out: it needs --budget %d", tokens(in.render(quotes[:1])))}
		}
		return result, nil
	}, func(result *ContextResult) *Status { return &result.Status })
}

func tokens(text string) int { return (len(text) + bytesPerToken - 1) / bytesPerToken }

// quotes returns the passages of the hits that bear on the query, best first. One
// that would take more than half the room is followed by its parts.
func (p *plan) quotes(hits []ranked, room int) (all []quote) {
	texts, passages := make([]index.Text, len(hits)), make([][]passage, len(hits))
	for rank, hit := range hits {
		p.Confirm(hit.entry)
		texts[rank] = p.Text(hit.doc)
		passages[rank] = passagesOf(texts[rank][index.Body])
		if description := texts[rank][index.Description]; description != "" {
			passages[rank] = slices.Insert(passages[rank], 0, passage{heading: "description", text: description})
		}
	}
	scorer := p.passageScorer(slices.Concat(passages...))
	for rank, hit := range hits {
		// An entry that is about the query is worth quoting even where a passage does not repeat its words.
		text := texts[rank]
		background := scorer.score(text[index.Title]+" "+text[index.Keywords]+" "+text[index.Tags]) / 3
		var own []quote
		for place, passage := range passages[rank] {
			score := scorer.score(passage.text) + scorer.score(passage.heading)/2 + background/math.Sqrt(float64(1+place))
			if score > 0 {
				if !library.IsNote(passage.text) {
					passage.source = cmp.Or(passage.source, hit.entry.Source)
				}
				own = append(own, quote{passage: passage, entry: hit.entry, rank: rank, place: place, score: score * math.Sqrt(hit.score/hits[0].score), decay: 1})
			}
		}
		slices.SortStableFunc(own, byScore)
		for i, q := range own {
			q.decay = math.Pow(sameEntryDecay, float64(i))
			if all = append(all, q); len(q.text) > room/2 {
				all = append(all, scorer.partsOf(q)...)
			}
		}
	}
	slices.SortStableFunc(all, byScore)
	return all
}

func byScore(x, y quote) int { return cmp.Compare(y.score*y.decay, x.score*x.decay) }

// pack takes the best passages that fit, and returns them in reading order.
// What fits is judged on the rendered text, so no overhead can be forgotten.
func (r reading) pack(quotes []quote, room int) (chosen []quote) {
	const mostPassages = 500
	used, best := 0, 0.0
	seen, quotedWhole := map[string]bool{}, map[[2]int]bool{}
	for _, q := range quotes {
		at := [2]int{q.rank, q.place}
		if seen[q.text] || quotedWhole[at] || q.score < best*weakestPassage || used+len(q.text) > room || len(chosen) == mostPassages {
			continue
		}
		with := append(slices.Clone(chosen), q)
		slices.SortFunc(with, func(x, y quote) int { return cmp.Or(x.rank-y.rank, x.place-y.place, x.part-y.part) })
		if size := len(r.render(with)); size <= room {
			chosen, used, best = with, size, max(best, q.score)
			seen[q.text], quotedWhole[at] = true, q.part == 0
		}
	}
	return chosen
}

func (r reading) render(quotes []quote) string {
	var out strings.Builder
	var blocks []string
	for i, q := range quotes {
		opens := i == 0 || quotes[i-1].rank != q.rank
		closes := i+1 == len(quotes) || quotes[i+1].rank != q.rank
		if opens {
			blocks = []string{"# " + q.entry.Title}
			if note := r.expiryNote(q.entry); note != "" {
				blocks[0] += " (" + note + ")"
			}
		}
		if q.heading != "" && q.heading != q.entry.Title && (opens || quotes[i-1].heading != q.heading) {
			blocks = append(blocks, "## "+q.heading)
		}
		blocks = append(blocks, q.text)
		if q.source != "" && (closes || quotes[i+1].source != q.source) {
			blocks = append(blocks, "Source: "+q.source)
		}
		if closes {
			out.WriteString(sanitize.Wrap(q.entry.Path, q.entry.Risk, strings.Join(blocks, "\n\n")) + "\n")
		}
	}
	return out.String()
}
