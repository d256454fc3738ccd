package query

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library/index"
)

// BM25's saturation and length normalization, and its saturation of a word that the query repeats.
const (
	k1 = 1.5
	b  = 0.75
	k3 = 8
)

func fieldWeights() [index.FieldCount]float64 {
	return [...]float64{
		index.Title: 1.5, index.Description: 1, index.WhenToUse: 1, index.SearchText: 1, index.Keywords: 1, index.Tags: 1,
		index.Body: 0.8, index.Category: 0.8, index.AllowedTools: 0.5, index.Prompts: 0, // Prompts is within Body.
	}
}

const (
	expiredFactor = 0.8
	// maxUseFactor is what ever more uses tend to; halfUses get half the way.
	maxUseFactor = 1.2
	halfUses     = 4
)

// Explanation accounts for a score: the sum of its terms, times its factors, plus the bonus.
type Explanation struct {
	Terms   []TermScore `json:"terms"`
	Factors []Factor    `json:"factors"`
	// ExactBonus lifts an exact id or title above every other match.
	ExactBonus float64 `json:"exact_bonus"`
}

// TermScore is what one term in one field adds.
type TermScore struct {
	Term        string  `json:"term"`
	Field       string  `json:"field"`
	Count       int     `json:"count"`
	FieldLength int     `json:"field_length"`
	FieldWeight float64 `json:"field_weight"`
	QueryWeight float64 `json:"query_weight"`
	IDF         float64 `json:"idf"`
	Score       float64 `json:"score"`
}

// Factor multiplies a score.
type Factor struct {
	Name   string  `json:"name"`
	Value  float64 `json:"value"`
	Reason string  `json:"reason"`
}

// bm25 scores each field on its own and adds them up. Pooling the fields'
// counts first would let three mentions in a long body outrank a title.
type bm25 struct {
	weights, perWord [index.FieldCount]float64
}

func (r reading) bm25() *bm25 {
	model := &bm25{weights: fieldWeights()}
	for field := range index.FieldCount {
		model.perWord[field] = k1 * b / r.AverageLength(field)
	}
	return model
}

func (m *bm25) hit(hit index.Hit) float64 {
	count := float64(hit.Count)
	return m.weights[hit.Field] * count * (k1 + 1) / (count + k1*(1-b) + m.perWord[hit.Field]*float64(hit.Length))
}

func (m *bm25) hits(_ index.Doc, hits index.Hits) (sum float64) {
	for len(hits) > 0 {
		var hit index.Hit
		hit, hits = hits.Next()
		sum += m.hit(hit)
	}
	return sum
}

func (r reading) idf(entries int) float64 {
	return math.Log(1 + (float64(max(r.Count()-entries, 0))+0.5)/(float64(entries)+0.5))
}

// accumulate adds up every entry's score. Of a term's keys, the best counts.
func (p *plan) accumulate(scale func(*term) float64, value func(index.Doc, index.Hits) float64) []float32 {
	scores := make([]float32, p.End())
	var best []float32
	for _, t := range p.terms {
		scale := scale(t)
		if len(t.postings) == 1 {
			t.postings[0].Each(func(doc index.Doc, hits index.Hits) { scores[doc] += float32(scale * value(doc, hits)) })
			continue
		}
		best = append(best[:0], make([]float32, len(scores))...)
		for _, list := range t.postings {
			list.Each(func(doc index.Doc, hits index.Hits) { best[doc] = max(best[doc], float32(scale*value(doc, hits))) })
		}
		for doc, score := range best {
			scores[doc] += score
		}
	}
	return scores
}

// byRelevance returns the best entries: an exact id or title first, then by BM25.
func (p *plan) byRelevance(query string, admits func(index.Doc) bool, limit int) []ranked {
	scores := p.accumulate(func(t *term) float64 { return t.weight * p.idf(t.entries) }, p.bm25().hits)
	factor := func(doc index.Doc) float64 { return p.standing(doc).factor() }
	ceiling := 1.0
	if p.HasUses() {
		ceiling = maxUseFactor
	}

	var exact []ranked
	isExact := p.newSet()
	for _, name := range []struct {
		key   index.Key
		field string
	}{{index.ByID, "id"}, {index.ByTitle, "title"}} {
		for _, doc := range p.Lookup(name.key, index.Normal(strings.Trim(query, ` "`))) {
			if !isExact.has(doc) && admits(doc) {
				isExact.add(doc)
				exact = append(exact, ranked{doc: doc, score: float64(scores[doc]) * factor(doc), field: name.field})
			}
		}
	}
	rest := p.best(scores, limit, ceiling, factor, func(doc index.Doc) bool { return !isExact.has(doc) && admits(doc) && p.meets(doc) })
	bonus := 1.0
	if len(rest) > 0 {
		bonus += rest[0].score
	}
	exact = p.order(exact, limit)
	for i := range exact {
		exact[i].bonus, exact[i].score = bonus, exact[i].score+bonus
	}
	return append(exact, rest[:min(len(rest), limit-len(exact))]...)
}

// standing is what an entry's score is multiplied by, whatever the query.
type standing struct {
	forExpiry, forUse float64
	uses              int
}

func (s standing) factor() float64 { return s.forExpiry * s.forUse }

func (r reading) standing(doc index.Doc) standing {
	row := r.Row(doc)
	uses := r.Uses(row)
	s := standing{1, 1 + (maxUseFactor-1)*float64(uses)/float64(uses+halfUses), uses}
	if r.rowExpired(doc, row) {
		s.forExpiry = expiredFactor
	}
	return s
}

// hitsOf returns, for each result and each term, the hits that counted.
func (p *plan) hitsOf(results []ranked, value func(index.Doc, index.Hits) float64) [][]index.Hits {
	place, wanted := map[index.Doc]int{}, p.newSet()
	found := make([][]index.Hits, len(results))
	for i, result := range results {
		place[result.doc], found[i] = i, make([]index.Hits, len(p.terms))
		wanted.add(result.doc)
	}
	for i, t := range p.terms {
		for _, list := range t.postings {
			list.Each(func(doc index.Doc, hits index.Hits) {
				if wanted.has(doc) && value(doc, hits) > value(doc, found[place[doc]][i]) {
					found[place[doc]][i] = hits
				}
			})
		}
	}
	return found
}

// explainRelevance fills in each result's explanation and matched field, with
// the functions that ranked it.
func (p *plan) explainRelevance(results []ranked) {
	model := p.bm25()
	for i, termHits := range p.hitsOf(results, model.hits) {
		result := &results[i]
		why := &Explanation{Terms: []TermScore{}, Factors: []Factor{}, ExactBonus: rounded(result.bonus)}
		var byField [index.FieldCount]float64
		for j, hits := range termHits {
			t, idf := p.terms[j], p.idf(p.terms[j].entries)
			for len(hits) > 0 {
				var hit index.Hit
				hit, hits = hits.Next()
				if score := t.weight * idf * model.hit(hit); score > 0 {
					byField[hit.Field] += score
					why.Terms = append(why.Terms, TermScore{t.word, hit.Field.String(), hit.Count, hit.Length,
						model.weights[hit.Field], rounded(t.weight), rounded(idf), rounded(score)})
				}
			}
		}
		standing := p.standing(result.doc)
		if standing.forExpiry != 1 {
			why.Factors = append(why.Factors, Factor{"expired", standing.forExpiry, "it is past its expiry, or for another version"})
		}
		if standing.uses > 0 {
			why.Factors = append(why.Factors, Factor{"used", rounded(standing.forUse), fmt.Sprintf("uses by tasks: %d", standing.uses)})
		}
		// The most telling of the fields that did much: a title before the body.
		most := slices.Max(byField[:])
		field := slices.IndexFunc(byField[:], func(score float64) bool { return score >= most/3 })
		result.why, result.field = why, cmp.Or(result.field, index.Field(max(field, 0)).String())
	}
}

func rounded(x float64) float64 { return math.Round(x*1e4) / 1e4 }
