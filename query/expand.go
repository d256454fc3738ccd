package query

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
)

// This is RM3 feedback, with as much weight for the added terms as for the query.
const (
	feedbackEntries = 10
	feedbackTerms   = 20
	// sharpness leans on the hits that are clearly ahead.
	sharpness = 4
)

// expand adds the words that are frequent in the best hits and rare in the
// library, and returns those that the query lacked.
func (p *plan) expand(best []ranked) (added []string) {
	type candidate struct {
		stem, word string
		weight     float64
	}
	candidates := map[string]*candidate{}
	stems := map[string]string{}
	for _, hit := range best {
		text := p.Text(hit.doc)
		var found []*candidate
		words.Scan(text[index.Title]+"\n"+text[index.Description]+"\n"+passagesOnly(text[index.Body]), func(token words.Token) {
			word := string(token.Text)
			if token.Role != words.Word || token.IsStop() || len(word) < 3 || word[0] <= '9' {
				return
			}
			if stems[word] == "" {
				stems[word] = words.Stem(word)
			}
			if candidates[stems[word]] == nil {
				candidates[stems[word]] = &candidate{stem: stems[word], word: word}
			}
			found = append(found, candidates[stems[word]])
		})
		trust := math.Pow(hit.score-hit.bonus, sharpness)
		for _, c := range found {
			c.weight += trust / float64(len(found))
		}
	}
	leading := func(list []*candidate, n int) []*candidate {
		slices.SortFunc(list, func(a, b *candidate) int {
			return cmp.Or(cmp.Compare(b.weight, a.weight), strings.Compare(a.stem, b.stem))
		})
		return list[:min(len(list), n)]
	}
	frequent := leading(slices.Collect(maps.Values(candidates)), 3*feedbackTerms)
	for _, c := range frequent {
		c.weight *= math.Sqrt(p.idf(p.lookUp(c.word, c.stem).entries))
	}
	chosen := leading(frequent, feedbackTerms)

	queryWeight, chosenWeight := 0.0, 0.0
	for _, t := range p.terms {
		queryWeight += t.weight
	}
	for _, c := range chosen {
		chosenWeight += c.weight
	}
	for _, c := range chosen {
		if t := p.lookUp(c.word, c.stem); c.weight > 0 {
			if t.weight == 0 {
				added = append(added, c.word)
			}
			p.score(t, queryWeight*c.weight/chosenWeight)
		}
	}
	return added
}

// passagesOnly drops what every reference has: its headings and its sources.
func passagesOnly(body string) string {
	var out strings.Builder
	for _, passage := range document.Parse(document.Origin{}, body).Passages {
		out.WriteString(passage.Text + "\n")
	}
	return out.String()
}
