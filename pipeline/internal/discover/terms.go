package discover

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
)

// terms are the stems that the question needs, but for the language's and those of except.
func (t *topic) terms(except ...string) (terms []string) {
	skip := words.Words(t.language + " " + strings.Join(except, " "))
	for _, term := range t.Terms {
		if stem := term.Forms[0].Stems[0]; term.Needed && stem[0] > '9' && stem[0] < 0x80 && !slices.Contains(skip, stem) {
			terms = append(terms, stem)
		}
	}
	return terms
}

// shareIn is the share of terms that text holds; 1 if there are none.
func shareIn(text string, terms []string) float64 {
	held := words.Terms(text)
	missing := slices.DeleteFunc(slices.Clone(terms), func(term string) bool { return slices.Contains(held, term) })
	return 1 - float64(len(missing))/float64(max(len(terms), 1))
}

// stemStart is the part of a stem that its words all start with: "retri" gives "retr", for retry and retries.
func stemStart(term string) string {
	if len(term) > 4 {
		return strings.TrimSuffix(term, "i")
	}
	return term
}
