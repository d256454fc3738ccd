package index

import (
	"bytes"
	"cmp"
	"container/heap"
	"context"
	"io"
	"math/bits"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
)

const (
	// mergeWidth segments of one size class become one of the next. An entry is
	// so rewritten once for each class, at most seven times, whatever the
	// library's size.
	mergeWidth = 4
	// fullSegment entries are left alone, which bounds the slowest write.
	fullSegment = 8192
)

// nextMerge returns the segments that should now become one, if any.
func nextMerge(list segments) segments {
	classes := map[int]segments{}
	for _, s := range list {
		if s.totals.live < s.entries/2 {
			return segments{s} // mostly dead
		}
		if s.totals.live < fullSegment {
			class := (bits.Len(uint(s.totals.live)) + 1) / 2
			if classes[class] = append(classes[class], s); len(classes[class]) == mergeWidth {
				return classes[class]
			}
		}
	}
	return nil
}

// merge streams the live entries of some segments into a new one.
func merge(ctx context.Context, sources segments, out io.Writer) (segmentInfo, error) {
	type placed struct {
		source *mergeSource
		number int
		path   string
	}
	var order []placed
	var open mergeHeap
	for _, s := range sources {
		source := &mergeSource{segment: s, renumbered: make([]int, s.entries), cursor: s.table.Seek(rowsKey.with("\xff"))}
		open = append(open, source)
		for number := range s.entries {
			if s.isDead(number) {
				continue
			}
			entry, err := s.entry(number)
			if err != nil {
				return segmentInfo{}, err
			}
			order = append(order, placed{source, number, strings.Clone(entry.File.Path)})
		}
	}
	slices.SortFunc(order, func(a, b placed) int { return strings.Compare(a.path, b.path) })

	writer := table.NewWriter(out)
	for _, key := range []Key{recordKey, textKey} {
		for number, old := range order {
			value, err := old.source.table.Get(key.numbered(old.number))
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return segmentInfo{}, err
			}
			writer.Add(key.numbered(number), value)
		}
	}
	var rows []byte
	for number, old := range order {
		row, err := old.source.row(old.number)
		if err != nil {
			return segmentInfo{}, err
		}
		rows = row.appendTo(rows)
		old.source.renumbered[old.number] = number
	}
	addRows(writer, rows)
	if err := mergeLists(ctx, open, writer); err != nil {
		return segmentInfo{}, err
	}
	root, err := writer.Finish()
	return segmentInfo{root: root, entries: len(order), totals: sources.totals()}, err
}

func mergeLists(ctx context.Context, sources mergeHeap, writer *table.Writer) error {
	type posting struct {
		number int
		detail []byte
	}
	open := slices.DeleteFunc(slices.Clone(sources), func(s *mergeSource) bool { return !s.cursor.Next() })
	heap.Init(&open)
	var gathered []posting
	var merged index.Postings
	for len(open) > 0 {
		key := open[0].cursor.Key()
		gathered = gathered[:0]
		for len(open) > 0 && bytes.Equal(open[0].cursor.Key(), key) {
			source := open[0]
			err := source.visit(source.cursor.Value(), func(doc Doc, detail []byte) {
				gathered = append(gathered, posting{source.renumbered[doc-source.first], detail})
			})
			if err = cmp.Or(err, ctx.Err()); err != nil {
				return err
			}
			if source.cursor.Next() {
				heap.Fix(&open, 0)
			} else {
				heap.Pop(&open)
			}
		}
		slices.SortFunc(gathered, func(a, b posting) int { return a.number - b.number })
		merged = index.Postings{Bytes: merged.Bytes[:0]}
		for _, p := range gathered {
			merged.Add(p.number, p.detail)
		}
		if len(gathered) > 0 || Key(key[0]) == bySpelling {
			writer.Add(key, merged.Bytes)
		}
	}
	for _, source := range sources {
		if err := source.cursor.Err(); err != nil {
			return err
		}
	}
	return nil
}

type mergeSource struct {
	*segment
	renumbered []int
	cursor     *table.Cursor
}

// mergeHeap orders sources by their current key, and then so that the postings
// of a rebuild's batches come out already sorted.
type mergeHeap []*mergeSource

func (h mergeHeap) Len() int      { return len(h) }
func (h mergeHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h *mergeHeap) Push(s any)   { *h = append(*h, s.(*mergeSource)) }

func (h mergeHeap) Less(i, j int) bool {
	return cmp.Or(bytes.Compare(h[i].cursor.Key(), h[j].cursor.Key()), h[i].renumbered[0]-h[j].renumbered[0]) < 0
}

func (h *mergeHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
