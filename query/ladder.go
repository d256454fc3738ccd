package query

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
)

var ladderRungs = [...]string{"id", "title", "title-prefix", "path", "tag", "body"}

const bodyRung = len(ladderRungs) - 1

// nameRung returns the first rung above the body on which an entry matches, or else bodyRung.
func nameRung(e *index.Entry, literal string) int {
	title := index.Normal(e.Title)
	return slices.Index([]bool{
		index.Normal(e.ID) == literal,
		title == literal,
		strings.HasPrefix(title, literal),
		strings.Contains(index.Normal(e.Path), literal),
		slices.ContainsFunc(e.Tags, func(tag string) bool { return index.Normal(tag) == literal }),
		true,
	}, true)
}

// byLadder ranks by a rule. The query is literal text, so no list of terms can
// stand in for the bodies: they are read in order until there are enough matches.
func (r reading) byLadder(query string, admits func(index.Doc) bool, limit int) (results []ranked) {
	literal := index.Normal(query)
	type placed struct {
		doc      index.Doc
		rung     int
		id, path string
	}
	var all []placed
	for doc := range r.All() {
		if admits(doc) {
			e := r.Entry(doc)
			all = append(all, placed{doc, nameRung(e, literal), strings.Clone(e.ID), strings.Clone(e.File.Path)})
		}
	}
	slices.SortFunc(all, func(a, b placed) int {
		return cmp.Or(a.rung-b.rung, strings.Compare(a.id, b.id), strings.Compare(a.path, b.path))
	})
	for _, candidate := range all {
		if len(results) == limit || !r.Live() {
			break
		}
		if candidate.rung == bodyRung {
			text := r.Text(candidate.doc)
			if !hasLiteral(text[index.Body], literal) && !hasLiteral(text[index.Description], literal) && !hasLiteral(text[index.Title], literal) {
				continue
			}
		}
		results = append(results, ranked{doc: candidate.doc, entry: r.Entry(candidate.doc), field: ladderRungs[candidate.rung]})
	}
	return results
}

// hasLiteral looks for text in its normal form. A line break counts as a space.
func hasLiteral(text, literal string) bool {
	text = words.Fold(text)
	first, _, spaced := strings.Cut(literal, " ")
	return strings.Contains(text, first) && (!spaced || strings.Contains(strings.Join(strings.Fields(text), " "), literal))
}
