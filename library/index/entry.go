package index

import (
	"encoding/binary"
	"hash/fnv"
	"math"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// Field is a part of an entry that is searched on its own.
type Field uint8

// The fields. Prompts is a piece of Body, kept apart for the keywords ranking.
const (
	Title Field = iota
	Description
	WhenToUse
	SearchText
	Keywords
	Tags
	Body
	Category
	AllowedTools
	Prompts
	FieldCount
)

// String returns the field's name in results.
func (f Field) String() string {
	return [FieldCount]string{"title", "description", "when_to_use", "search_text", "keywords", "tags",
		"body", "category", "allowed_tools", "original_prompts"}[f]
}

// Entry is what the index holds of one file. All its text is sanitized, but for File.
type Entry struct {
	// File is the file as it was when it was read. Print Path, not File.Path.
	File library.File
	Path string

	ID, Title, Source, Description string
	Domain, Type, Category         string
	Tags, Keywords                 []string
	Kind                           library.Kind
	Updated, Expires, Verified     time.Time
	Risk                           sanitize.Risk // the higher of what the file declares and what was found
	UsageCount                     int
	SchemaValid                    bool
	Problem                        string
	Unreadable                     bool

	// Topics are what the entry was written for, the first one first.
	Topics []library.Topic
	// Headings are those of the sections long enough to cover a subject of their own.
	Headings []string
	// Composed is true for a reference whose passages were chosen for its topics.
	Composed bool
	// HasNotes is true if some of the text is known to be nobody's quotation; see [library.Entry.Served].
	HasNotes bool
	Links    []Link

	lengths [FieldCount]int // in words
}

// Link is an edge that an entry's own text makes.
type Link struct {
	Target string // a path or a name
	Form   LinkForm
}

// LinkForm says how a link is written.
type LinkForm int

// The forms.
const (
	InFrontMatter LinkForm = iota
	InMarkdown             // [label](path)
	InWiki                 // [[name]], or [[the/end/of/a/path]]
)

// Handle returns the [Handle] of the entries that the link may mean.
func (l Link) Handle() string {
	if l.Form == InWiki {
		return Handle(path.Base(l.Target))
	}
	return Handle(l.Target)
}

// Text is the sanitized text of each field.
type Text [FieldCount]string

func (e *Entry) encode() []byte {
	var out index.Encoder
	out.String(e.File.Path)
	out.Int64(e.File.Size)
	out.Int64(e.File.ModTime.UnixNano())
	out.String(e.Path, e.ID, e.Title, e.Source, e.Description, e.Domain, e.Type, e.Category, string(e.Kind), e.Problem)
	out.Strings(e.Tags)
	out.Strings(e.Keywords)
	out.Strings(e.Headings)
	out.Time(e.Updated)
	out.Time(e.Expires)
	out.Time(e.Verified)
	out.Int(int(e.Risk))
	out.Int(e.UsageCount)
	out.Bool(e.SchemaValid)
	out.Bool(e.Unreadable)
	out.Bool(e.Composed)
	out.Bool(e.HasNotes)
	out.Int(len(e.Topics))
	for _, topic := range e.Topics {
		out.String(topic.Name)
		out.Time(topic.Expires)
		out.Time(topic.Verified)
		out.Int(len(topic.Packages))
		for _, p := range topic.Packages {
			out.String(p.Ecosystem, p.Name, p.Version)
		}
	}
	out.Int(len(e.Links))
	for _, link := range e.Links {
		out.String(link.Target)
		out.Int(int(link.Form))
	}
	for _, length := range e.lengths {
		out.Int(length)
	}
	return out
}

func decodeEntry(record []byte) (*Entry, error) {
	in, e := index.NewDecoder(string(record)), new(Entry)
	e.File = library.File{Path: in.String(), Size: in.Int64(), ModTime: time.Unix(0, in.Int64())}
	in.Into(&e.Path, &e.ID, &e.Title, &e.Source, &e.Description, &e.Domain, &e.Type, &e.Category, (*string)(&e.Kind), &e.Problem)
	e.Tags, e.Keywords, e.Headings = in.Strings(), in.Strings(), in.Strings()
	e.Updated, e.Expires, e.Verified = in.Time(), in.Time(), in.Time()
	e.Risk, e.UsageCount = sanitize.Risk(in.Int()), in.Int()
	e.SchemaValid, e.Unreadable, e.Composed, e.HasNotes = in.Bool(), in.Bool(), in.Bool(), in.Bool()
	for range in.Count() {
		topic := library.Topic{Name: in.String(), Expires: in.Time(), Verified: in.Time()}
		for range in.Count() {
			topic.Packages = append(topic.Packages, library.Package{Ecosystem: in.String(), Name: in.String(), Version: in.String()})
		}
		e.Topics = append(e.Topics, topic)
	}
	for range in.Count() {
		e.Links = append(e.Links, Link{Target: in.String(), Form: LinkForm(in.Int())})
	}
	for field := range e.lengths {
		e.lengths[field] = in.Int()
	}
	return e, in.Err()
}

// Expired reports whether any of the entry's topics is out of date.
func (e *Entry) Expired(now time.Time) bool {
	return library.Topic{Expires: e.Expires, Verified: e.Verified}.Expired(now)
}

// Handles returns the forms of [Handle] by which a link may name the entry.
func (e *Entry) Handles() []string {
	handles := []string{e.File.Path}
	for _, name := range []string{e.ID, library.Stem(e.File.Path), e.Title} {
		handles = appendNew(handles, library.Slug(name))
	}
	if version, ok := library.ParseVersionName(library.Stem(e.File.Path)); ok {
		handles = appendNew(handles, library.Slug(version.Name))
	}
	for _, topic := range e.Topics {
		handles = appendNew(handles, library.Slug(topic.Name))
	}
	return handles
}

// Handle returns the form in which a link's target is looked up: a path as it
// is, and a name or a bare file name as its slug.
func Handle(target string) string {
	isFile := isEntryFile(target)
	switch {
	case isFile && strings.Contains(target, "/"):
		return library.NormalizePath(target)
	case isFile:
		return library.Slug(library.Stem(target))
	}
	return library.Slug(target)
}

// Row is the little of an entry that is read for many entries at once.
type Row struct {
	Updated    int64 // seconds since 1970
	expires    int64
	verified   int64
	pathHash   uint64
	usageCount int
	Risk       sanitize.Risk
	// Versioned is true if a topic was written for some package's version.
	Versioned bool
}

// Expired reports whether any of the entry's topics is out of date.
func (r Row) Expired(now time.Time) bool {
	return r.expires != math.MaxInt64 && library.Topic{Expires: time.Unix(r.expires, 0), Verified: time.Unix(r.verified, 0)}.Expired(now)
}

const (
	rowSize      = 8 + 8 + 8 + 8 + 2 + 1 + 1
	rowsPerBlock = 32
)

func (e *Entry) row() Row {
	row := Row{Updated: e.Updated.Unix(), expires: math.MaxInt64, verified: e.Verified.Unix(), pathHash: hashPath(e.File.Path), usageCount: min(e.UsageCount, math.MaxUint16), Risk: e.Risk}
	if !e.Expires.IsZero() {
		row.expires = e.Expires.Unix()
	}
	row.Versioned = slices.ContainsFunc(e.Topics, func(t library.Topic) bool { return len(t.Packages) > 0 })
	return row
}

func (r Row) appendTo(block []byte) []byte {
	order := binary.LittleEndian
	block = order.AppendUint64(order.AppendUint64(block, uint64(r.Updated)), uint64(r.expires))
	block = append(order.AppendUint16(order.AppendUint64(order.AppendUint64(block, uint64(r.verified)), r.pathHash), uint16(r.usageCount)), byte(r.Risk), 0)
	if r.Versioned {
		block[len(block)-1] = 1
	}
	return block
}

func decodeRow(b []byte) Row {
	order := binary.LittleEndian
	return Row{int64(order.Uint64(b)), int64(order.Uint64(b[8:])), int64(order.Uint64(b[16:])), order.Uint64(b[24:]), int(order.Uint16(b[32:])), sanitize.Risk(b[34]), b[35] == 1}
}

func hashPath(path string) uint64 {
	hash := fnv.New64a()
	hash.Write([]byte(path))
	return hash.Sum64()
}
