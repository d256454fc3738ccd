package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// Covered is the coverage from which an unexpired entry makes research needless.
const Covered = 8

// Covering is an entry that is about some or all of a topic.
type Covering struct {
	Path  string `json:"path"`
	Title string `json:"title"`
	// Topic is the stored topic that came closest.
	Topic    string       `json:"topic"`
	Kind     library.Kind `json:"kind"`
	Coverage float64      `json:"coverage"`
	// Overlap is true for a Markdown reference on the same technology or
	// concept: an addition on the topic belongs in this file.
	Overlap bool `json:"overlap"`
	// Expired is that of Topic: another topic in the file may be older or newer.
	Expired bool `json:"expired"`
}

// SameTopic reports whether two topics differ only in word order, case, plurals and filler.
func SameTopic(a, b string) bool { return question.Key(a) == question.Key(b) }

// Coverage returns the entries that are most nearly about a topic, best first.
// It is cheap enough to call before every write, whatever the library's size.
func (r *Reader) Coverage(ctx context.Context, topic string) (found []Covering, err error) {
	const most = 10
	err = r.index.Read(ctx, index.Quick, func(view *index.View) error {
		in := r.reading(view)
		p := &plan{reading: in, known: map[string]*term{}, topic: question.Words(topic)}
		judge := p.judge()
		judge.key = question.Key(topic)
		type judged struct {
			verdict
			entry *index.Entry
		}
		var all []judged
		for _, candidate := range judge.candidates() {
			all = append(all, judged{judge.cover(candidate.doc, candidate.entry), candidate.entry})
		}
		slices.SortFunc(all, func(x, y judged) int {
			return cmp.Or(compareBool(y.covers(), x.covers()), cmp.Compare(y.coverage, x.coverage),
				compareBool(y.entry.Kind == library.KindReference, x.entry.Kind == library.KindReference), strings.Compare(x.entry.Path, y.entry.Path))
		})
		found = nil
		for i, j := range all {
			overlap := j.overlap && j.entry.Kind == library.KindReference && library.IsMarkdown(j.entry.Path)
			if j.coverage > 0 && i < most || overlap {
				view.Confirm(j.entry)
				found = append(found, Covering{j.entry.Path, j.entry.Title, j.topic, j.entry.Kind, j.coverage, overlap, j.expired})
			}
		}
		return nil
	})
	return found, err
}

// candidates returns the entries with the very topic, and those that name the
// most of its words in the shortest title or topic.
func (j *judge) candidates() []ranked {
	const mostJudged = 24
	scores := make([]float32, j.End())
	shortest := make([]uint8, j.End())
	note := func(term string, weight float32) {
		j.About(term, func(doc index.Doc, size int) {
			if scores[doc] == 0 || uint8(size) < shortest[doc] {
				shortest[doc] = uint8(size)
			}
			scores[doc] += weight
		})
	}
	for i, word := range j.topic {
		note(word.Term, 1)
		if i > 0 {
			note(j.joined[i-1], 0.5)
		}
	}
	for doc, size := range shortest {
		if scores[doc] > 0 {
			scores[doc] += 0.4 / float32(1+int(size))
		}
	}
	for _, doc := range j.Lookup(index.ByTopic, j.key) {
		scores[doc] += float32(2 * (1 + len(j.topic)))
	}
	return j.best(scores, mostJudged, 1, func(index.Doc) float64 { return 1 }, func(index.Doc) bool { return true })
}
