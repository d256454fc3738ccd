package query

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library/index"
)

// DefaultBudget is the size of a context, in tokens, unless one is asked for.
const DefaultBudget = 4000

// ContextRequest asks for the passages that best answer a query.
type ContextRequest struct {
	Query  string
	Budget int // in tokens of 4 bytes; 0 means DefaultBudget
	Filter Filter
}

// ContextResult is text to hand to a model.
type ContextResult struct {
	// Confidence is strong, weak or none. With none, there is no text.
	Confidence rank.Confidence `json:"confidence"`
	// Text holds cited passages, each entry's inside its wrapper. It is never over the budget.
	Text        string       `json:"text"`
	Tokens      int          `json:"tokens"`
	Budget      int          `json:"budget"`
	Passages    []Citation   `json:"passages"`
	Corrections []Correction `json:"corrections"`
	Status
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
		admits := in.admits(request.Filter)
		current := func(doc index.Doc) bool { return admits(doc) && (request.Filter.Expired || !in.superseded(doc)) }
		shelf := in.shelf(p.byRelevance(request.Query, current, shelfEntries))
		ranking, err := rank.Rank(question.Parse(p.asQuestion(request.Query)), shelf.Sources, rank.Options{Admit: shelf.Admit})
		layout := shelf.Layout()
		excerpt := ranking.Fit(min(result.Budget, math.MaxInt32/text.BytesPerToken)*text.BytesPerToken, layout)
		result.Confidence, result.Text = ranking.Confidence, layout.Render(excerpt)
		result.Tokens = text.Tokens(result.Text)
		for _, quote := range layout.Ordered(excerpt.Quotes) {
			result.Passages = append(result.Passages, shelf.Citation(quote.Hit))
		}
		switch best := excerpt.LeftOut; {
		case ranking.Confidence == rank.None:
			result.Suggestion = in.noMatchHint(request.Query, request.Filter)
		case best != nil && result.Text == "":
			result.Suggestion = fmt.Sprintf("No whole passage fits the budget of %d. The best one needs --budget %d.", result.Budget, layout.Tokens(*best))
		case best != nil:
			result.Warnings = []string{fmt.Sprintf("the best passage is left out: it needs --budget %d", layout.Tokens(*best))}
		case ranking.Confidence == rank.Weak:
			result.Suggestion = "These are the nearest passages, and may not hold the answer. `refshelf ask` looks in manuals too."
		}
		return result, err
	})
}

// asQuestion returns a query without its operators and exclusions, and with its corrections and its prefixes' words.
func (p *plan) asQuestion(query string) string {
	const longest = 20 * question.MaxWords
	fields := strings.Fields(text.Shorten(parse(query).wanted(), longest))
	for i, field := range fields {
		for _, correction := range p.corrections {
			if strings.EqualFold(strings.Trim(field, "?!.,"), correction.Word) {
				fields[i] = correction.Used
			}
		}
		for _, t := range p.terms {
			if strings.EqualFold(field+"*", t.word) && len(t.keys) > 0 {
				fields[i] = t.keys[0]
			}
		}
	}
	return strings.Join(fields, " ")
}
