package query

import (
	"cmp"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/refshelf/refshelf/library/index"
)

// ranked is an entry with its place in a ranking.
type ranked struct {
	doc   index.Doc
	entry *index.Entry
	score float64
	bonus float64
	field string
	why   *Explanation
}

// best returns the accepted entries whose score times factor is highest. No
// factor is above ceiling, so entries are taken in order of score only until
// none of the rest can get in: filters, phrases and factors see few of them.
func (r reading) best(scores []float32, limit int, ceiling float64, factor func(index.Doc) float64, accept func(index.Doc) bool) []ranked {
	count := 0
	for _, score := range scores {
		if score > 0 {
			count++
		}
	}
	// The bits of positive floats are in the floats' order.
	queue := make(maxHeap, 0, count)
	for doc, score := range scores {
		if score > 0 {
			queue = append(queue, uint64(math.Float32bits(score))<<32|uint64(doc))
		}
	}
	queue.arrange()

	var taken []ranked
	var leading []float64 // the best scores so far, falling
	for len(queue) > 0 && r.Live() {
		doc := index.Doc(uint32(queue.pop()))
		score := float64(scores[doc])
		if len(leading) == limit && score*ceiling < leading[limit-1] {
			break
		}
		if !accept(doc) {
			continue
		}
		score *= factor(doc)
		taken = append(taken, ranked{doc: doc, score: score})
		at, _ := slices.BinarySearchFunc(leading, score, func(have, want float64) int { return cmp.Or(cmp.Compare(want, have), -1) })
		leading = slices.Insert(leading, at, score)
		leading = leading[:min(len(leading), limit)]
	}
	return r.order(taken, limit)
}

// order returns the first results by score and then by path, with their entries.
func (r reading) order(results []ranked, limit int) []ranked {
	slices.SortFunc(results, func(a, b ranked) int { return cmp.Or(cmp.Compare(b.score, a.score), cmp.Compare(a.doc, b.doc)) })
	certain, tied := len(results), len(results)
	if len(results) > limit {
		last := results[limit-1].score
		certain = sort.Search(len(results), func(i int) bool { return results[i].score <= last })
		tied = sort.Search(len(results), func(i int) bool { return results[i].score < last })
	}
	kept := slices.Clone(results[:certain])
	for i := range kept {
		kept[i].entry = r.Entry(kept[i].doc)
	}
	kept = append(kept, r.firstByPath(results[certain:tied], limit-certain)...)
	slices.SortFunc(kept, func(a, b ranked) int {
		return cmp.Or(cmp.Compare(b.score, a.score), strings.Compare(a.entry.File.Path, b.entry.File.Path))
	})
	return kept
}

// byPath returns the first of some entries, in the order of their paths.
func (r reading) byPath(docs []index.Doc, limit int) []ranked {
	tied := make([]ranked, len(docs))
	for i, doc := range docs {
		tied[i].doc = doc
	}
	return r.order(tied, limit)
}

// firstByPath returns the count results with the lowest paths, of results sorted
// by number. Each run is in order of path already, so merging the runs reads only
// one entry of each beyond those returned, however large the tie.
func (r reading) firstByPath(results []ranked, count int) (first []ranked) {
	var runs [][]ranked
	for len(results) > 0 {
		run := r.Run(results[0].doc)
		end := sort.Search(len(results), func(i int) bool { return r.Run(results[i].doc) != run })
		runs, results = append(runs, results[:end]), results[end:]
	}
	headPath := func(run []ranked) string {
		if run[0].entry == nil {
			run[0].entry = r.Entry(run[0].doc)
		}
		return run[0].entry.File.Path
	}
	for len(first) < count && len(runs) > 0 {
		lowest := 0
		for i, run := range runs {
			if headPath(run) < headPath(runs[lowest]) {
				lowest = i
			}
		}
		first = append(first, runs[lowest][0])
		if runs[lowest] = runs[lowest][1:]; len(runs[lowest]) == 0 {
			runs = slices.Delete(runs, lowest, lowest+1)
		}
	}
	return first
}

// maxHeap is container/heap without the interface calls, which at 100,000
// candidates would cost as much as scoring them.
type maxHeap []uint64

func (h maxHeap) arrange() {
	for i := len(h)/2 - 1; i >= 0; i-- {
		h.sink(i)
	}
}

func (h maxHeap) sink(i int) {
	for child := 2*i + 1; child < len(h); i, child = child, 2*child+1 {
		if child+1 < len(h) && h[child+1] > h[child] {
			child++
		}
		if h[i] >= h[child] {
			return
		}
		h[i], h[child] = h[child], h[i]
	}
}

func (h *maxHeap) pop() uint64 {
	top, last := (*h)[0], len(*h)-1
	(*h)[0] = (*h)[last]
	*h = (*h)[:last]
	h.sink(0)
	return top
}
