package index

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index/table"
)

// Passages reads an index that [Write] wrote. It is not safe for concurrent use.
//
// Its methods return no errors. After a fault they give zero values, and Err
// says that whatever was made of them is to be discarded.
type Passages struct {
	table *table.Table
	shape *Shape
	pages map[int]*Page
	err   error
}

// Page is a document without its text.
type Page struct {
	document.Origin
	Notes string
}

// Open returns the index in a file of size bytes. It reads only the footer.
func Open(file io.ReaderAt, size int64) *Passages {
	x := &Passages{pages: map[int]*Page{}}
	footer := make([]byte, footerSize)
	if _, err := file.ReadAt(footer, size-footerSize); err != nil {
		x.check(fmt.Errorf("%w: it is cut short", table.ErrCorrupt))
	}
	x.table = table.Open(file, table.Root{Size: size - footerSize, Offset: int64(order.Uint64(footer)), Depth: int(footer[8])})
	return x
}

// InMemory indexes a few documents for one use.
func InMemory(documents ...*document.Document) *Passages {
	var dictionary Dictionary
	pages := make([]*Analysis, len(documents))
	for i, d := range documents {
		pages[i] = dictionary.Analyze(d)
	}
	var memory bytes.Buffer
	_ = Write(&memory, &dictionary, pages, nil, nil) // A buffer never fails.
	return Open(bytes.NewReader(memory.Bytes()), int64(memory.Len()))
}

// Err returns the first fault, which wraps [table.ErrCorrupt].
func (x *Passages) Err() error { return x.err }

func (x *Passages) check(err error) {
	if x.err == nil {
		x.err = err
	}
}

func (x *Passages) require(holds bool) {
	if !holds {
		x.check(fmt.Errorf("%w: a list is malformed", table.ErrCorrupt))
	}
}

func (x *Passages) get(key []byte) []byte {
	value, err := x.table.Get(key)
	x.check(err)
	return value
}

// Meta returns what the index's owner kept under a name.
func (x *Passages) Meta(name string) string { return string(x.get(append([]byte{metaKey}, name...))) }

// Shape returns the rows.
func (x *Passages) Shape() *Shape {
	if x.shape == nil {
		shape, ok := decodeShape(x.get([]byte{shapeKey}))
		x.require(ok)
		x.shape = &shape
	}
	return x.shape
}

func encodePage(a *Analysis) []byte {
	var out Encoder
	out.String(a.URL, a.Title, a.Package, a.Version, a.Tier, a.ETag, a.LastModified, a.OriginalHash, a.SanitizedHash, a.Notes)
	out.Time(a.FetchedAt)
	return out
}

// Page returns a page. The caller must not change it.
func (x *Passages) Page(n int) *Page {
	p := x.pages[n]
	if p == nil {
		p = new(Page)
		in := NewDecoder(string(x.get(numbered(pageKey, n))))
		in.Into(&p.URL, &p.Title, &p.Package, &p.Version, &p.Tier, &p.ETag, &p.LastModified, &p.OriginalHash, &p.SanitizedHash, &p.Notes)
		p.FetchedAt = in.Time()
		x.check(in.Err())
		x.pages[n] = p
	}
	return p
}

// Markdown returns a page's whole text.
func (x *Passages) Markdown(page int) string { return string(x.get(numbered(markdownKey, page))) }

// Passage returns a passage, whose Section is its number in the index, and that section's id.
func (x *Passages) Passage(n int) (p document.Passage, id string) {
	in := NewDecoder(string(x.get(numbered(passageKey, n))))
	in.Into(&p.Text, &p.Anchor, &p.Symbol, &p.Source, &id)
	p.Headings, p.Lead, p.Section = in.Strings(), in.Int(), x.Shape().Passage(n).Section
	in.Require(p.Lead <= len(p.Text))
	x.check(in.Err())
	return p, id
}

// SectionOf returns the number of the section with an id.
func (x *Passages) SectionOf(id string) (section int, found bool) {
	number, size := binary.Uvarint(x.get(append([]byte{idKey}, id...)))
	return int(number), size > 0 && int(number) < x.Shape().Sections
}

// Holder is a passage that holds a term.
type Holder struct {
	Passage int32
	Counts
}

// Holders returns the passages that hold a term, in order.
func (x *Passages) Holders(term string) []Holder {
	list := x.get(append([]byte{termKey}, term...))
	if list == nil {
		return nil
	}
	holders := make([]Holder, 0, len(list)/3)
	x.require(EachPosting(list, x.Shape().Passages, func(n int, detail []byte) {
		if len(detail) == 1 {
			holders = append(holders, Holder{int32(n), Counts(detail[0])})
		}
	}))
	return holders
}

// Named is a section that a term names.
type Named struct {
	Section int32
	Naming
}

// Named returns the sections whose heading or links hold a term, in order.
func (x *Passages) Named(term string) []Named {
	list := x.get(append([]byte{sectionsKey}, term...))
	if list == nil {
		return nil
	}
	named := make([]Named, 0, len(list)/4)
	x.require(EachPosting(list, x.Shape().Sections, func(n int, detail []byte) {
		if len(detail) == 2 {
			named = append(named, Named{int32(n), Naming{Heading: detail[0]&1 != 0, Context: detail[0] >> 1, Label: detail[1]}})
		}
	}))
	return named
}
