package query

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// ListRequest asks for entries without a query.
type ListRequest struct {
	Limit  int // 0 means all
	Offset int // how many to pass over
	Filter Filter
}

// ListResult holds entries, newest first. It has the shape of a search's result.
type ListResult struct {
	Matches []Match  `json:"matches"`
	Related []Nearby `json:"related"`
	// Total counts the entries that pass the filter, whatever the limit.
	Total int `json:"total"`
	Status
}

// List returns the entries that pass a filter, newest first.
func (r *Reader) List(ctx context.Context, request ListRequest) (ListResult, error) {
	if request.Limit < 0 {
		return ListResult{}, badRequest("the limit must be a positive number")
	}
	if err := request.Filter.validate(); err != nil {
		return ListResult{}, err
	}
	return read(ctx, r, func(in reading) (ListResult, error) {
		var all []ranked
		admits := in.admits(request.Filter)
		for doc := range in.All() {
			if admits(doc) {
				all = append(all, ranked{doc: doc, score: float64(in.Row(doc).Updated)})
			}
		}
		result := ListResult{Matches: []Match{}, Related: []Nearby{}, Total: len(all)}
		skipped := min(max(request.Offset, 0), len(all))
		for _, listed := range in.order(all, skipped+min(cmp.Or(request.Limit, len(all)), len(all)))[skipped:] {
			match := in.match(listed.entry)
			match.Snippet = match.Description
			result.Matches = append(result.Matches, match)
		}
		if len(all) == 0 {
			result.Suggestion = in.filterHint(request.Filter)
		}
		return result, nil
	})
}

// Overview counts a library's entries.
type Overview struct {
	Library string  `json:"library"`
	Entries int     `json:"entries"`
	Groups  []Group `json:"groups"`
	Status
}

// Group is the entries of one kind and domain.
type Group struct {
	Kind    library.Kind `json:"kind"`
	Domain  string       `json:"domain"`
	Entries int          `json:"entries"`
	Expired int          `json:"expired"`
	Latest  time.Time    `json:"latest"`
}

// Overview returns the number of entries and the latest date for each kind and domain.
func (r *Reader) Overview(ctx context.Context) (Overview, error) {
	return read(ctx, r, func(in reading) (Overview, error) {
		groups := map[[2]string]Group{}
		for doc := range in.All() {
			e := in.Entry(doc)
			key := [2]string{string(e.Kind), index.Normal(e.Domain)}
			group := groups[key]
			group.Kind, group.Domain = e.Kind, max(group.Domain, e.Domain) // one spelling, whatever the order
			group.Entries++
			if in.expired(e) {
				group.Expired++
			}
			if updated := inJSONRange(e.Updated); updated.After(group.Latest) {
				group.Latest = updated
			}
			groups[key] = group
		}
		sorted := slices.SortedFunc(maps.Values(groups), func(x, y Group) int {
			return cmp.Or(slices.Index(library.Kinds(), x.Kind)-slices.Index(library.Kinds(), y.Kind), strings.Compare(x.Domain, y.Domain))
		})
		return Overview{Library: in.lib.Root, Entries: in.Count(), Groups: append([]Group{}, sorted...), Status: Status{Suggestion: in.emptyHint()}}, nil
	})
}

// Values returns the first ids, domains, types or tags that start with prefix, in
// any case, for completion.
func (r *Reader) Values(ctx context.Context, key index.Key, prefix string) (values []string, err error) {
	const most = 500
	err = r.index.Read(ctx, index.Quick, func(view *index.View) error {
		values = reading{View: view}.valuesOf(key, prefix, most)
		return nil
	})
	return values, err
}
