package query

import (
	"math"
	"slices"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// The points that one word of the query earns in the keywords ranking.
const (
	namePoints     = 3 // in the keywords or the title
	promptPoints   = 2 // in the original prompts; for other kinds, in the body
	categoryPoints = 1
	maxStars       = 5
)

// awards returns a word's points for each field that earns some.
func awards(hits index.Hits, isPrompt bool) (points [index.FieldCount]int) {
	for len(hits) > 0 {
		var hit index.Hit
		switch hit, hits = hits.Next(); {
		case hit.Field == index.Keywords:
			points[index.Title], points[index.Keywords] = 0, namePoints
		case hit.Field == index.Title:
			points[index.Title] = namePoints
		case hit.Field == index.Prompts, hit.Field == index.Body && !isPrompt:
			points[hit.Field] = promptPoints
		case hit.Field == index.Category:
			points[index.Category] = categoryPoints
		}
	}
	return points
}

// keywordPoints returns what one word earns in an entry, and which entries are prompts.
func (p *plan) keywordPoints() (points func(index.Doc, index.Hits) float64, prompts docSet) {
	prompts = p.newSet(p.Lookup(index.ByKind, string(library.KindPrompt))...)
	return func(doc index.Doc, hits index.Hits) (sum float64) {
		for _, award := range awards(hits, prompts.has(doc)) {
			sum += float64(award)
		}
		return sum
	}, prompts
}

func (p *plan) byKeywords(admits func(index.Doc) bool, limit int) []ranked {
	p.terms = slices.DeleteFunc(p.terms, func(t *term) bool { return !t.counted })
	points, prompts := p.keywordPoints()
	one := func(index.Doc) float64 { return 1 }
	scores := p.accumulate(func(*term) float64 { return 1 }, points)
	results := p.best(scores, limit, 1, one, func(doc index.Doc) bool { return admits(doc) && p.meets(doc) })

	for i, termHits := range p.hitsOf(results, points) {
		why := &Explanation{Terms: []TermScore{}, Factors: []Factor{}}
		most := 0
		for j, hits := range termHits {
			for field, award := range awards(hits, prompts.has(results[i].doc)) {
				name := index.Field(field).String()
				if award > 0 {
					why.Terms = append(why.Terms, TermScore{Term: p.terms[j].word, Field: name, Count: 1,
						FieldWeight: float64(award), QueryWeight: 1, IDF: 1, Score: float64(award)})
				}
				if award > most {
					most, results[i].field = award, name
				}
			}
		}
		results[i].why = why
	}
	return results
}

// stars shows a keywords score as 0 to 5.
func stars(score float64) int { return min(maxStars, int(math.Floor(score/2))) }
