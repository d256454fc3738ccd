package query

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

// Ranking is a way to order matches.
type Ranking string

// The rankings.
const (
	// Relevance puts an exact id or title first, then orders by BM25 over the fields.
	Relevance Ranking = "relevance"
	// Ladder takes the query as literal text, and orders by where it is found.
	Ladder Ranking = "ladder"
	// Keywords gives fixed points for each word, by where it is found.
	Keywords Ranking = "keywords"
)

// DefaultLimit is the number of matches unless one is asked for.
const DefaultLimit = 10

// SearchRequest is one search. Only Query is needed.
type SearchRequest struct {
	Query string
	Rank  Ranking // "" means Relevance
	Limit int     // 0 means DefaultLimit
	// Explain accounts for each score. Expand adds terms from the best hits.
	Explain, Expand bool
	// NoRecommend leaves out the entries that are only related to the matches.
	NoRecommend bool
	// Count asks for the result's Total, for which every match has to be tested.
	Count  bool
	Filter Filter
}

// SearchResult is the answer to a search.
type SearchResult struct {
	Matches     []Match      `json:"matches"`
	Related     []Nearby     `json:"related"`
	Rank        Ranking      `json:"rank"`
	Corrections []Correction `json:"corrections"`
	// Expansion holds the words that Expand added.
	Expansion []string `json:"expansion"`
	// Total counts the matches, whatever the limit, where the request says Count.
	Total int `json:"total,omitempty"`
	Status
}

// Match is one entry in a result.
type Match struct {
	ID           string       `json:"id"`
	Kind         library.Kind `json:"kind"`
	Title        string       `json:"title"`
	Path         string       `json:"path"`
	Source       string       `json:"source"`
	MatchedField string       `json:"matched_field"`
	Score        float64      `json:"score"`
	// Stars is the keywords ranking's score as 0 to 5.
	Stars    int     `json:"stars,omitzero"`
	Coverage float64 `json:"coverage"`
	Snippet  string  `json:"snippet"`
	// Highlights are the byte ranges of Snippet that match.
	Highlights  [][2]int      `json:"highlights"`
	Description string        `json:"description"`
	Tags        []string      `json:"tags"`
	Domain      string        `json:"domain"`
	Type        string        `json:"type"`
	Category    string        `json:"category"`
	Updated     time.Time     `json:"updated"`
	Expires     time.Time     `json:"expires,omitzero"`
	SchemaValid bool          `json:"schema_valid"`
	Risk        sanitize.Risk `json:"injection_risk"`
	Expired     bool          `json:"expired"`
	// OtherVersion says which version of a package it was written for, where that is why it is expired.
	OtherVersion string `json:"other_version,omitempty"`
	// HasNotes is true if some of the text was written by a person or a model, and not found in a source.
	HasNotes bool `json:"unverified_notes"`
	// A skill or an agent also has its Name, and in SourceID the folder that holds its skills or agents folder.
	Name     string `json:"name,omitempty"`
	SourceID string `json:"source_id,omitempty"`
	// LastCommit, for those too, is left to the caller, as this package runs no program.
	LastCommit  *string      `json:"last_commit_iso,omitempty"`
	Explanation *Explanation `json:"explain,omitempty"`
}

// match describes an entry that is about to be returned.
func (r reading) match(e *index.Entry) Match {
	r.Confirm(e)
	match := Match{ID: e.ID, Kind: e.Kind, Title: e.Title, Path: e.Path, Source: e.Source, Highlights: [][2]int{},
		Description: e.Description, Tags: append([]string{}, e.Tags...), Domain: e.Domain, Type: e.Type, Category: e.Category,
		Updated: inJSONRange(e.Updated), Expires: inJSONRange(e.Expires), SchemaValid: e.SchemaValid, Risk: e.Risk, Expired: r.expired(e),
		OtherVersion: r.otherVersion(e.Topics...), HasNotes: e.HasNotes}
	if e.Kind == library.KindSkill || e.Kind == library.KindAgent {
		match.Name, match.SourceID, match.LastCommit = e.ID, r.collectionOf(e.Path), new(string)
	}
	return match
}

// collectionOf names the plugin, repository or project that a skill or an agent is part of.
func (r reading) collectionOf(file string) string {
	folders := strings.Split(filepath.ToSlash(r.lib.Abs(path.Dir(file))), "/")
	for i, name := range slices.Backward(folders) {
		if name == "skills" || name == "agents" {
			if owners := slices.DeleteFunc(folders[:i], func(name string) bool { return name == ".claude" }); len(owners) > 1 {
				return owners[len(owners)-1]
			}
			break
		}
	}
	return filepath.Base(r.lib.Root)
}

// inJSONRange drops a time whose year JSON can't hold.
func inJSONRange(t time.Time) time.Time {
	if t.Year() < 1 || t.Year() > 9999 {
		return time.Time{}
	}
	return t
}

func checkQuery(query string) error {
	if strings.TrimSpace(query) == "" {
		return badRequest("the query is empty")
	}
	return nil
}

func (request SearchRequest) validate() error {
	switch {
	case request.Limit < 0:
		return badRequest("the limit must be a positive number")
	case request.Rank != Relevance && request.Rank != Ladder && request.Rank != Keywords:
		return badRequest("unknown ranking %q: use relevance, ladder or keywords", request.Rank)
	case request.Expand && request.Rank != Relevance:
		return badRequest("only the relevance ranking can expand a query")
	}
	return cmp.Or(checkQuery(request.Query), request.Filter.validate())
}

// Search returns the entries that best match a query. No query fails to parse,
// and finding nothing is not an error: the result's Suggestion says what to try.
func (r *Reader) Search(ctx context.Context, request SearchRequest) (SearchResult, error) {
	request.Rank, request.Limit = cmp.Or(request.Rank, Relevance), cmp.Or(request.Limit, DefaultLimit)
	if err := request.validate(); err != nil {
		return SearchResult{}, err
	}
	if !strings.ContainsFunc(request.Query, isWordy) {
		request.Rank = Ladder // "=>" has no words, but can be found as it is.
	}
	return read(ctx, r, func(in reading) (SearchResult, error) { return in.search(request), nil })
}

func (r reading) search(request SearchRequest) SearchResult {
	result := SearchResult{Rank: request.Rank, Matches: []Match{}, Related: []Nearby{}, Corrections: []Correction{}, Expansion: []string{}}
	p, admits := r.plan(request.Query), r.admits(request.Filter)
	var found []ranked
	literal := ""
	switch request.Rank {
	case Ladder:
		found, literal = r.byLadder(request.Query, admits, request.Limit), index.Normal(request.Query)
		p.corrections = nil
	case Keywords:
		found = p.byKeywords(admits, request.Limit)
	default:
		if request.Expand {
			result.Expansion = append(result.Expansion, p.expand(p.byRelevance(request.Query, admits, feedbackEntries))...)
		}
		found = p.byRelevance(request.Query, admits, request.Limit)
		p.explainRelevance(found)
	}
	result.Corrections = append(result.Corrections, p.corrections...)

	if request.Count {
		result.Total = p.count(request, admits, found)
	}

	snipper, judge := p.snipper(literal), p.judge()
	for _, hit := range found {
		match := r.match(hit.entry)
		match.MatchedField, match.Score = hit.field, rounded(hit.score)
		match.Snippet, match.Highlights = snipper.snippet(hit, r.Text(hit.doc))
		match.Coverage = judge.cover(hit.doc, hit.entry).coverage
		if request.Rank == Keywords {
			match.Stars = stars(hit.score)
		}
		if request.Explain {
			match.Explanation = hit.why
		}
		result.Matches = append(result.Matches, match)
	}
	if len(found) == 0 {
		result.Suggestion = r.noMatchHint(request.Query, request.Filter)
		if request.Rank == Ladder && len(p.byRelevance(request.Query, admits, 1)) > 0 {
			result.Suggestion = "The ladder matches literal text, and no entry has exactly this. The relevance ranking finds entries with these words."
		}
	} else if !request.NoRecommend {
		result.Related = linkage{r}.nearby(found, r.admits(Filter{MaxRisk: request.Filter.MaxRisk}))
	}
	return result
}

// count returns how many entries match, of which found are the first.
func (p *plan) count(request SearchRequest, admits func(index.Doc) bool, found []ranked) int {
	value := p.bm25().hits
	switch {
	case len(found) < request.Limit:
		return len(found)
	case request.Rank == Ladder:
		return len(p.byLadder(request.Query, admits, p.Count()))
	case request.Rank == Keywords:
		value, _ = p.keywordPoints()
	}
	scores := p.accumulate(func(*term) float64 { return 1 }, value)
	total := len(found)
	for _, hit := range found {
		scores[hit.doc] = 0
	}
	for doc, score := range scores {
		if score > 0 && admits(index.Doc(doc)) && p.meets(index.Doc(doc)) {
			total++
		}
	}
	return total
}

func (r reading) noMatchHint(query string, filter Filter) string {
	topic := strings.Map(func(r rune) rune {
		if isWordy(r) || strings.ContainsRune("+#._/@:-", r) {
			return r
		}
		return ' '
	}, query)
	topic = cmp.Or(text.Shorten(strings.Join(strings.Fields(topic), " "), 80), "<topic>")
	return cmp.Or(r.filterHint(filter), fmt.Sprintf("Nothing matches. Try other words or a prefix*, or collect it with `refshelf research \"%s\"`.", topic))
}
