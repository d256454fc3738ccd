package index

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/rules"
)

// PageKind tells the pages that seldom hold an answer.
type PageKind uint8

// The kinds.
const (
	Ordinary  PageKind = iota
	History            // release notes
	Internals          // for those who work on the thing itself
	Messages           // the error messages in a package's source
)

// MessagesTitle begins the title of a page of [Messages].
const MessagesTitle = "Error messages of "

// Asking returns the words with which a question asks for a page of this kind.
func (k PageKind) Asking() rules.WordList { return kindWords[k].asking }

var kindWords = [...]struct{ pages, asking rules.WordList }{
	History:   {rules.QuestionWords("history pages"), rules.QuestionWords("history questions")},
	Internals: {rules.QuestionWords("internal pages"), rules.QuestionWords("internal questions")},
}

// kindOf goes by the first word of the page's own name and of each of the last folders above it.
func kindOf(o document.Origin) PageKind {
	if strings.HasPrefix(o.Title, MessagesTitle) {
		return Messages
	}
	parts := strings.Split(strings.ToLower(PageKey(o.URL)), "/")
	parts = append(parts[min(len(parts), max(3, len(parts)-2)):], strings.ToLower(o.Name()))
	for i, part := range parts {
		if end := strings.IndexAny(part, ".0123456789"); end >= 0 {
			part = part[:end]
		}
		parts[i] = strings.NewReplacer(" ", "", "_", "", "’", "", "'", "").Replace(strings.Trim(part, "- "))
	}
	for _, kind := range []PageKind{History, Internals} {
		if slices.ContainsFunc(parts, func(part string) bool {
			return kindWords[kind].pages.Has(part) || kindWords[kind].pages.Has(strings.ReplaceAll(part, "-", ""))
		}) {
			return kind
		}
	}
	return Ordinary
}

// PageRow, SectionRow and PassageRow are what ranking needs of everything at once. Lengths are in words.
type (
	PageRow struct {
		FirstSection, Length int
		// Links counts the other pages whose text links to it, and Uses the code that imports its module.
		Links, Uses int
		Kind        PageKind
	}
	SectionRow struct {
		Page int
		// First and End bound its own passages. Below is the first later section that is not under it.
		First, End, Below     int
		Length, HeadingLength int
		Links                 int
		Defines               bool
	}
	PassageRow struct{ Section, Length int }
)

const (
	pageRowSize    = 4 + 4 + 2 + 2 + 1
	sectionRowSize = 4 + 4 + 4 + 4 + 2 + 1 + 1 + 1
	passageRowSize = 4 + 2
)

var order = binary.LittleEndian

type shapeBuilder struct {
	pages    []PageRow
	sections []SectionRow
	passages []PassageRow
}

func (b *shapeBuilder) encode() []byte {
	var out []byte
	long := func(numbers ...int) {
		for _, n := range numbers {
			out = order.AppendUint32(out, uint32(n))
		}
	}
	short := func(n int) { out = order.AppendUint16(out, uint16(min(n, math.MaxUint16))) }
	words := 0
	for _, p := range b.pages {
		words += p.Length
	}
	long(len(b.pages), len(b.sections), len(b.passages), words)
	for _, p := range b.pages {
		long(p.FirstSection, p.Length)
		short(p.Links)
		short(p.Uses)
		out = append(out, byte(p.Kind))
	}
	for _, s := range b.sections {
		long(s.Page, s.First, s.End, s.Below)
		short(s.Length)
		defines := byte(0)
		if s.Defines {
			defines = 1
		}
		out = append(out, byte(min(s.HeadingLength, math.MaxUint8)), byte(min(s.Links, math.MaxUint8)), defines)
	}
	for _, p := range b.passages {
		long(p.Section)
		short(p.Length)
	}
	return out
}

// Shape is the rows of an index. They are read in place: a question touches few of them.
type Shape struct {
	Pages, Sections, Passages, Words int

	pages, sections, passages []byte
}

func long(row []byte, at int) int  { return int(order.Uint32(row[at:])) }
func short(row []byte, at int) int { return int(order.Uint16(row[at:])) }

func decodeShape(data []byte) (s Shape, ok bool) {
	const headSize = 16
	if len(data) < headSize {
		return s, false
	}
	s = Shape{Pages: long(data, 0), Sections: long(data, 4), Passages: long(data, 8), Words: long(data, 12)}
	if data = data[headSize:]; len(data) != s.Pages*pageRowSize+s.Sections*sectionRowSize+s.Passages*passageRowSize {
		return Shape{}, false
	}
	s.pages, data = data[:s.Pages*pageRowSize], data[s.Pages*pageRowSize:]
	s.sections, s.passages = data[:s.Sections*sectionRowSize], data[s.Sections*sectionRowSize:]
	return s, true
}

// Page returns a page's row.
func (s *Shape) Page(n int) PageRow {
	row := s.pages[n*pageRowSize:]
	return PageRow{FirstSection: long(row, 0), Length: long(row, 4), Links: short(row, 8), Uses: short(row, 10), Kind: PageKind(row[12])}
}

// Section returns a section's row.
func (s *Shape) Section(n int) SectionRow {
	row := s.sections[n*sectionRowSize:][:sectionRowSize]
	return SectionRow{Page: long(row, 0), First: long(row, 4), End: long(row, 8), Below: long(row, 12),
		Length: short(row, 16), HeadingLength: int(row[18]), Links: int(row[19]), Defines: row[20] != 0}
}

// Passage returns a passage's row.
func (s *Shape) Passage(n int) PassageRow {
	row := s.passages[n*passageRowSize:][:passageRowSize]
	return PassageRow{Section: long(row, 0), Length: short(row, 4)}
}
