package index

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
)

// segmentInfo is what the manifest holds of a segment.
type segmentInfo struct {
	name    uint64 // of its file; 0 in memory
	root    table.Root
	entries int
	dead    []byte // one bit an entry; nil if none is dead
	totals  totals
}

// totals are counted over live entries only, so that scores don't depend on
// what the index has been through.
type totals struct {
	live, unreadable, problems, linking, used int
	// having and words give each field's average length.
	having, words [FieldCount]int
}

func (t *totals) numbers() []*int {
	numbers := append(make([]*int, 0, 5+2*FieldCount), &t.live, &t.unreadable, &t.problems, &t.linking, &t.used)
	for field := range FieldCount {
		numbers = append(numbers, &t.having[field], &t.words[field])
	}
	return numbers
}

func (t *totals) add(other totals) {
	theirs := other.numbers()
	for i, number := range t.numbers() {
		*number += *theirs[i]
	}
}

// count adds an entry, or with a sign of -1 takes it away.
func (t *totals) count(e *Entry, sign int) {
	when := func(holds bool) int {
		if holds {
			return sign
		}
		return 0
	}
	t.live += sign
	t.unreadable += when(e.Unreadable)
	t.problems += when(e.Problem != "")
	t.linking += when(len(e.Links) > 0)
	t.used += when(e.UsageCount > 0)
	for field, length := range e.lengths {
		t.having[field] += when(length > 0)
		t.words[field] += sign * length
	}
}

func (s *segmentInfo) isDead(number int) bool {
	return s.dead != nil && s.dead[number/8]&(1<<(number%8)) != 0
}

// segment is an open segment. It belongs to one view.
type segment struct {
	segmentInfo
	table *table.Table
	first Doc // its first entry's number in the view
	// foreign is true for a segment that this machine did not write.
	foreign bool
	rows    [][]byte // blocks, as they are read
}

func (s *segment) entry(number int) (*Entry, error) {
	record, err := s.table.Get(recordKey.numbered(number))
	if err != nil {
		return &Entry{}, err
	}
	return decodeEntry(record)
}

func (s *segment) row(number int) (Row, error) {
	if s.rows == nil {
		s.rows = make([][]byte, s.entries/rowsPerBlock+1)
	}
	block, at := &s.rows[number/rowsPerBlock], number%rowsPerBlock*rowSize
	if *block == nil {
		var err error
		if *block, err = s.table.Get(rowsKey.numbered(number / rowsPerBlock)); err != nil {
			return Row{}, err
		}
	}
	if len(*block) < at+rowSize {
		return Row{}, fmt.Errorf("%w: a row is missing", table.ErrCorrupt)
	}
	return decodeRow((*block)[at:]), nil
}

// kill marks an entry as replaced or removed.
func (s *segment) kill(number int) error {
	if s.isDead(number) {
		return nil
	}
	entry, err := s.entry(number)
	if s.dead == nil {
		s.dead = make([]byte, s.entries/8+1)
	}
	s.dead[number/8] |= 1 << (number % 8)
	s.totals.count(entry, -1)
	return err
}

// visit calls visit for the live postings of one of the segment's lists.
func (s *segment) visit(list []byte, visit func(doc Doc, detail []byte)) error {
	wellFormed := index.EachPosting(list, s.entries, func(number int, detail []byte) {
		if !s.isDead(number) {
			visit(s.first+Doc(number), detail)
		}
	})
	if !wellFormed {
		return fmt.Errorf("%w: a list of postings is malformed", table.ErrCorrupt)
	}
	return nil
}

// segments is a list of open segments whose entries are numbered end to end.
type segments []*segment

func (list *segments) append(s *segment) {
	s.first = Doc(list.end())
	*list = append(*list, s)
}

func (list segments) end() int {
	if len(list) == 0 {
		return 0
	}
	return int(list[len(list)-1].first) + list[len(list)-1].entries
}

// locate returns a document's segment and its number there.
func (list segments) locate(doc Doc) (*segment, int) {
	after, _ := slices.BinarySearchFunc(list, doc+1, func(s *segment, doc Doc) int { return int(s.first - doc) })
	return list[after-1], int(doc - list[after-1].first)
}

func (list segments) totals() (sum totals) {
	for _, s := range list {
		sum.add(s.totals)
	}
	return sum
}

func (list segments) lookUp(key []byte, visit func(Doc, []byte)) error {
	for _, s := range list {
		value, err := s.table.Get(key)
		if err == nil {
			err = s.visit(value, visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// scan visits, segment by segment, the keys that start with prefix.
func (list segments) scan(prefix []byte, visit func(*segment, *table.Cursor) error) error {
	for _, s := range list {
		cursor := s.table.Seek(prefix)
		for cursor.Next() && bytes.HasPrefix(cursor.Key(), prefix) {
			if err := visit(s, cursor); err != nil {
				return err
			}
		}
		if err := cursor.Err(); err != nil {
			return err
		}
	}
	return nil
}
