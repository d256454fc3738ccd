// Package document cuts sanitized Markdown into sections and passages, once, for
// every stage that quotes it.
//
// It reads any Markdown, and knows the dialect that package extract writes:
//
//	## Heading {#anchor}           a section
//	**`shutil.rmtree(path)`** {#shutil.rmtree}     a definition: a section below every heading
//	***                            the end of a list of definitions
//	### func Cut {#Cut}            with a fenced signature under it, also a definition
package document

import (
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
)

// Origin says where a document's text came from. All of it is sanitized.
type Origin struct {
	URL   string `json:"url"`
	Title string `json:"title"`
	// Package and Version are set only where the text is known to be of that version.
	Package string `json:"package,omitempty"`
	Version string `json:"version,omitempty"`

	Tier          string    `json:"tier,omitempty"`
	ETag          string    `json:"etag,omitempty"`
	LastModified  string    `json:"last_modified,omitempty"`
	FetchedAt     time.Time `json:"fetched_at,omitzero"`
	OriginalHash  string    `json:"original_hash,omitempty"`
	SanitizedHash string    `json:"sanitized_hash,omitempty"`
}

// Document is one page or file. It never changes once it is parsed.
type Document struct {
	Origin
	Markdown string
	// Sections are in the page's order. The first is the page itself, and holds the text before any heading.
	Sections []Section
	Passages []Passage
	Links    []Link
}

// Section is a heading or a defined term, with what stands directly under it.
type Section struct {
	// Parent is its place in Sections; -1 for the page itself.
	Parent int
	Level  int
	// Offset is where its heading or term stands in the Markdown; 0 for a section with neither.
	Offset int
	// Title is plain text: a heading without its number, or a term's signature.
	Title string
	// Name is what a reader would call it: the title, or the symbol that a term defines.
	Name string
	// Anchors lead to it. The first is the one to cite.
	Anchors []string
	// Defines says that its first passage opens with a signature or term, which the others describe.
	Defines bool
	// First and End bound its own passages.
	First, End int
}

// TermLevel is the level of a defined term, below every heading's.
const TermLevel = 7

// Passage is the least that makes sense alone: a paragraph with the code that it
// introduces, a signature with its description, a list, or some rows of a long table.
type Passage struct {
	// Text is Markdown. Only links that leave the site keep their addresses.
	Text string
	// Headings lead from the page's title down to the passage's own section.
	Headings []string
	// Anchor is that of the nearest section that has one.
	Anchor string
	// Symbol is what the passage's section defines, if anything.
	Symbol string
	// Source is set where a stored reference cites another page for it.
	Source string
	// Section is its place in the document's Sections.
	Section int
	// Lead is the length of the signature or term with which Text opens.
	Lead int
}

// Link is what one page says of another, or of a section.
type Link struct {
	URL   string // absolute, perhaps with an anchor
	Label string
	// Context is the sentence or the index entry around the label.
	Context string
	// Listed is true in a table of contents or an index, and false in running text.
	Listed bool
}

// Parse reads sanitized Markdown.
func Parse(origin Origin, text string) *Document {
	d := &Document{Origin: origin, Markdown: text}
	blocks := d.split()
	if d.Title == "" && len(blocks) > 0 && blocks[0].kind == heading {
		d.Title = markdown.Plain(blocks[0].text)
	}
	d.outline(blocks)
	d.shareText()
	return d
}

// shareText lets go of each passage's copy of what the page has word for word: a large manual is built in memory.
func (d *Document) shareText() {
	const reach = 1 << 10
	rest := d.Markdown
	for i := range d.Passages {
		p := &d.Passages[i]
		if at := strings.Index(rest[:min(len(rest), len(p.Text)+reach)], p.Text); at >= 0 {
			p.Text, rest = rest[at:at+len(p.Text)], rest[at+len(p.Text):]
		}
	}
}

// Name is a page's title without its number and the site's name.
func (o Origin) Name() string {
	name := strings.TrimSuffix(withoutNumber(o.Title), " Manual Page")
	for _, separator := range []string{" — ", " | ", " · ", " - "} {
		if at := strings.LastIndex(name, separator); at > 0 {
			return name[:at]
		}
	}
	return name
}

// Pin returns "package@version", or as much of that as is known.
func (o Origin) Pin() string {
	if o.Package == "" || o.Version == "" {
		return o.Package
	}
	return o.Package + "@" + o.Version
}

// Heading is the passage's own heading, after its parent's where it says little alone.
func (p Passage) Heading() string {
	n := len(p.Headings)
	switch {
	case n == 0:
		return ""
	case n > 1 && (p.Symbol == "" || !strings.ContainsAny(p.Symbol, ".:")) && len(strings.Fields(p.Headings[n-1])) <= 2:
		return p.Headings[0] + " › " + p.Headings[n-1]
	}
	return p.Headings[n-1]
}

// Address is where the passage is in the page at pageURL.
func (p Passage) Address(pageURL string) string {
	switch {
	case p.Source != "":
		return p.Source
	case p.Anchor == "" || pageURL == "":
		return pageURL
	}
	return pageURL + "#" + p.Anchor
}
