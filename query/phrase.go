package query

import (
	"slices"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
)

// meets reports whether an entry meets the query's phrases and operators.
func (p *plan) meets(doc index.Doc) bool {
	var text *index.Text
	var holds func(*test) bool
	holds = func(t *test) bool {
		switch {
		case !t.possible.has(doc) || t.exact:
			return t.possible.has(doc)
		case t.phrase != nil:
			if text == nil {
				text = new(p.Text(doc))
			}
			return slices.ContainsFunc(text[:], func(field string) bool { return hasPhrase(field, t.phrase) })
		}
		return !slices.ContainsFunc(t.not, holds) &&
			!slices.ContainsFunc(t.must, func(child *test) bool { return !holds(child) }) &&
			(len(t.must) > 0 || slices.ContainsFunc(t.should, holds))
	}
	return p.root == nil || holds(p.root)
}

// hasPhrase reports whether text has words with these stems, one after another.
// Positions in the index would double its size for a rare kind of query.
func hasPhrase(text string, stems []string) (found bool) {
	// matched[i] is true if the last i words are the phrase's first i.
	matched := make([]bool, len(stems)+1)
	matched[0] = true
	words.Scan(text, func(token words.Token) {
		if token.Role != words.Word || found {
			return
		}
		for i := len(stems); i > 0; i-- {
			matched[i] = matched[i-1] && isFormOf(token, stems[i-1])
		}
		found = matched[len(stems)]
	})
	return found
}

// isFormOf is token.Term() == stem, sparing most tokens the stemmer.
func isFormOf(token words.Token, stem string) bool {
	shared := min(len(stem), max(1, len(stem)-3))
	return len(token.Text) >= shared && string(token.Text[:shared]) == stem[:shared] && (string(token.Text) == stem || token.Term() == stem)
}
