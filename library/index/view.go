package index

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
)

// Doc is an entry's number within one view.
type Doc int32

// View is the library at one moment. It is not safe for concurrent use.
//
// Its methods return no errors. After a fault they give zero values, and
// [Reader.Read] discards whatever was made of them.
type View struct {
	Status
	// Warnings name the files that could not be read, or read in full.
	Warnings []string

	ctx      context.Context
	lib      *library.Library
	rules    ruleSet
	snapshot *snapshot
	segments segments
	totals   totals
	err      error

	unreadable map[Doc]bool
	reread     map[Doc]document
	edges      []*table.Table
	uses       [][]byte
}

// namedProblems is how many broken files each read names.
const namedProblems = 5

func (v *View) finish() {
	v.totals = v.segments.totals()
	if v.totals.problems == 0 {
		return
	}
	v.unreadable = map[Doc]bool{}
	for _, doc := range v.Lookup(byProblem, "") {
		if entry := v.Entry(doc); entry.Problem != "" {
			v.unreadable[doc] = entry.Unreadable
			v.Warnings = append(v.Warnings, entry.Path+": "+entry.Problem)
		}
	}
	slices.Sort(v.Warnings)
	if more := len(v.Warnings) - namedProblems; more > 0 {
		v.Warnings = append(v.Warnings[:namedProblems], fmt.Sprintf("and %d more like these", more))
	}
}

func (v *View) check(err error) bool {
	if v.err == nil {
		v.err = err
	}
	return err == nil
}

// Live reports whether the view is still worth reading: it has met no fault,
// and its context has not ended. Long loops ask.
func (v *View) Live() bool { return v.check(v.ctx.Err()) && v.err == nil }

// Count returns the number of entries.
func (v *View) Count() int { return v.totals.live - v.totals.unreadable }

// End returns a number greater than every Doc.
func (v *View) End() int { return v.segments.end() }

// AverageLength returns a field's mean number of words, among the entries that have it.
func (v *View) AverageLength(field Field) float64 {
	return float64(max(v.totals.words[field], 1)) / float64(max(v.totals.having[field], 1))
}

// All yields every entry.
func (v *View) All() iter.Seq[Doc] {
	return func(yield func(Doc) bool) {
		for _, s := range v.segments {
			for number := range s.entries {
				if doc := s.first + Doc(number); !s.isDead(number) && !v.unreadable[doc] && (!v.Live() || !yield(doc)) {
					return
				}
			}
		}
	}
}

// Run returns the first Doc of the run that doc is in. Within a run, numbers
// rise with paths, which breaks a tie without reading every entry in it.
func (v *View) Run(doc Doc) Doc {
	s, _ := v.segments.locate(doc)
	return s.first
}

// Lookup returns the entries that have a value.
func (v *View) Lookup(key Key, value string) (docs []Doc) {
	v.check(v.segments.lookUp(key.with(value), func(doc Doc, _ []byte) { docs = append(docs, doc) }))
	return docs
}

// AtPath returns the entry of one file.
func (v *View) AtPath(path string) (doc Doc, found bool) {
	if docs := v.Lookup(byFile, fileKey(path)); len(docs) > 0 && !v.unreadable[docs[0]] {
		return docs[0], true
	}
	return 0, false
}

// About visits the entries whose title, topics, keywords, tags or headings hold
// a term of [question.Words], with the size of the shortest title or topic that does.
func (v *View) About(term string, visit func(doc Doc, subjectSize int)) {
	v.check(v.segments.lookUp(byAbout.with(term), func(doc Doc, detail []byte) {
		if len(detail) > 0 {
			visit(doc, int(detail[0]))
		}
	}))
}

// Postings is the list of entries that hold one term.
type Postings struct {
	view  *View
	lists [][]byte // one a segment
}

// Term reads a term's postings.
func (v *View) Term(term string) Postings {
	p := Postings{v, make([][]byte, len(v.segments))}
	key := byTerm.with(term)
	for i, s := range v.segments {
		var err error
		p.lists[i], err = s.table.Get(key)
		v.check(err)
	}
	return p
}

// Each visits the entries in rising order.
func (p Postings) Each(visit func(Doc, Hits)) {
	for i, list := range p.lists {
		p.view.check(p.view.segments[i].visit(list, func(doc Doc, detail []byte) { visit(doc, detail) }))
	}
}

// Count returns the number of entries.
func (p Postings) Count() (count int) {
	p.Each(func(Doc, Hits) { count++ })
	return count
}

// Spellings returns the sorted words that start with prefix and that keep
// accepts. A word may outlast the last entry that held it.
func (v *View) Spellings(prefix string, keep func(word []byte) bool) []string {
	return v.words(bySpelling, prefix, keep)
}

// Terms returns the sorted terms that start with prefix.
func (v *View) Terms(prefix string) []string {
	return v.words(byTerm, prefix, nil)
}

// Values returns the sorted values of a key that start with prefix. They are for
// [View.Lookup], which may find nothing, and not for printing.
func (v *View) Values(key Key, prefix string, keep func(value []byte) bool) []string {
	found := map[string]bool{}
	v.check(v.segments.scan(key.with(prefix), func(_ *segment, cursor *table.Cursor) error {
		if value := cursor.Key()[1:]; keep == nil || keep(value) {
			found[string(value)] = true
		}
		return nil
	}))
	return slices.Sorted(maps.Keys(found))
}

func (v *View) words(key Key, prefix string, keep func([]byte) bool) []string {
	return slices.DeleteFunc(v.Values(key, prefix, keep), func(word string) bool { return v.Foreign && !isOneWord(word) })
}

func isOneWord(text string) (is bool) {
	words.Scan(text, func(token words.Token) { is = is || string(token.Text) == text })
	return is
}

// Row returns what filters and ranking need of an entry.
func (v *View) Row(doc Doc) Row {
	s, number := v.segments.locate(doc)
	row, err := s.row(number)
	v.check(err)
	return row
}

// Entry returns an entry. The caller must not change it.
func (v *View) Entry(doc Doc) *Entry {
	s, number := v.segments.locate(doc)
	if s.foreign {
		return v.fromFile(doc).Entry
	}
	entry, err := s.entry(number)
	v.check(err)
	return entry
}

// Text returns an entry's sanitized text.
func (v *View) Text(doc Doc) (text Text) {
	s, number := v.segments.locate(doc)
	stored, err := s.table.Get(textKey.numbered(number))
	if v.check(err) && (s.foreign || len(stored) == 0) {
		return v.fromFile(doc).text
	}
	in := index.NewDecoder(string(stored))
	for field := range text {
		text[field] = in.String()
	}
	v.check(in.Err())
	return text
}

// rereadLimit is how many files fromFile remembers: a page of results.
const rereadLimit = 256

func (v *View) fromFile(doc Doc) document {
	if known, ok := v.reread[doc]; ok {
		return known
	}
	s, number := v.segments.locate(doc)
	stored, err := s.entry(number)
	if err == nil && !v.lib.Searchable(stored.File.Path) {
		err = fmt.Errorf("%w: it lists a file that is no entry", table.ErrCorrupt)
	}
	if !v.check(err) {
		return document{Entry: &Entry{}}
	}
	loaded, err := load(v.ctx, v.lib, v.rules, stored.File, withText)
	if v.check(err) && s.foreign && loaded.Risk > v.Row(doc).Risk {
		v.Confirm(stored)
		v.check(fmt.Errorf("%w: it understates a file's risk", table.ErrCorrupt))
	}
	if v.reread == nil || len(v.reread) == rereadLimit {
		v.reread = map[Doc]document{}
	}
	v.reread[doc] = loaded
	return loaded
}

// Confirm checks that an entry about to be returned is as its file is now.
func (v *View) Confirm(entry *Entry) {
	if v.EveryFile || v.err != nil {
		return
	}
	if file, err := v.lib.Stat(entry.File.Path); err != nil || !sameFile(file, entry.File) {
		v.check(errChanged)
	}
}

// Scrubber returns a scrubber, with the library's current rules, for text that
// is printed from a file.
func (v *View) Scrubber() *Scrubber { return v.rules.scrubber(v.ctx) }
