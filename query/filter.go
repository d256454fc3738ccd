package query

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

// Filter narrows a result to the entries that meet all its conditions. Names
// are compared without regard to case.
type Filter struct {
	Kind    library.Kind
	Domain  string
	Type    string
	Tags    []string
	Since   time.Time // inclusive
	Expired bool      // only expired entries
	MaxRisk *sanitize.Risk
}

// ParseSince reads the value of a "since" filter: a date or an ISO 8601 time.
func ParseSince(text string) (time.Time, error) {
	since, ok := library.ParseTime(strings.TrimSpace(text))
	if !ok {
		return since, badRequest("%q is not a date: write it as 2026-01-31", text)
	}
	return since, nil
}

func (f Filter) validate() error {
	var names []string
	for _, kind := range library.Kinds() {
		names = append(names, string(kind))
	}
	if f.Kind != "" && !slices.Contains(names, index.Normal(string(f.Kind))) {
		return badRequest("unknown kind %q: use one of %s", f.Kind, strings.Join(names, ", "))
	}
	return nil
}

// condition is a filter on a named value.
type condition struct {
	key   index.Key
	noun  string
	value string
}

func (f Filter) conditions() []condition {
	all := []condition{{index.ByKind, "kind", string(f.Kind)}, {index.ByDomain, "domain", f.Domain}, {index.ByType, "type", f.Type}}
	for _, tag := range f.Tags {
		all = append(all, condition{index.ByTag, "tag", tag})
	}
	return slices.DeleteFunc(all, func(c condition) bool { return strings.TrimSpace(c.value) == "" })
}

func (f Filter) usesRows() bool { return !f.Since.IsZero() || f.Expired || f.MaxRisk != nil }

// admits returns the test of a filter.
func (r reading) admits(f Filter) func(index.Doc) bool {
	var named docSet
	for _, c := range f.conditions() {
		named = named.intersect(r.newSet(r.Lookup(c.key, index.Normal(c.value))...))
	}
	return func(doc index.Doc) bool {
		if named != nil && !named.has(doc) {
			return false
		}
		if !f.usesRows() {
			return true
		}
		row := r.Row(doc)
		return (f.Since.IsZero() || row.Updated >= f.Since.Unix()) && (!f.Expired || r.rowExpired(doc, row)) && (f.MaxRisk == nil || row.Risk <= *f.MaxRisk)
	}
}

// filterHint explains an empty result by the library or the filter, or is "".
func (r reading) filterHint(f Filter) string {
	if hint := r.emptyHint(); hint != "" {
		return hint
	}
	for _, c := range f.conditions() {
		if len(r.Lookup(c.key, index.Normal(c.value))) > 0 {
			continue
		}
		const mostNamed = 20
		if known := r.valuesOf(c.key, "", mostNamed+1); len(known) > 0 {
			if len(known) > mostNamed {
				known[mostNamed] = "…"
			}
			return fmt.Sprintf("No entry has the %s %q. Try one of: %s.", c.noun, c.value, strings.Join(known, ", "))
		}
		return fmt.Sprintf("No entry has a %s. Leave that filter out.", c.noun)
	}
	if f.usesRows() || len(f.conditions()) > 0 {
		return "Nothing passes the filters. Try with fewer of them."
	}
	return ""
}

// valuesOf returns the first ids, kinds, domains, types or tags in use that start with prefix.
func (r reading) valuesOf(key index.Key, prefix string, most int) (known []string) {
	for _, value := range r.Values(key, index.Normal(prefix), nil) {
		docs := r.Lookup(key, value)
		if len(docs) == 0 {
			continue
		}
		if len(known) == most {
			break
		}
		e := r.Entry(docs[0])
		names := []string{e.ID}
		if key != index.ByID {
			names = append([]string{string(e.Kind), e.Domain, e.Type}, e.Tags...)
		}
		if i := slices.IndexFunc(names, func(name string) bool { return index.Normal(name) == value }); i >= 0 {
			known = append(known, names[i])
		}
	}
	return known
}
