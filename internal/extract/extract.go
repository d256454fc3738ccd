// Package extract turns the bytes of a page or text file into Markdown.
//
// Every format takes the same road. Notebooks and OpenAPI become Markdown; that, reStructuredText,
// AsciiDoc and plain text become HTML; then hidden text is set aside, navigation is pruned, and
// one renderer writes what is left. So all sources come out in one dialect:
//
//   - Headings are ATX, and end with " {#anchor}" where the source has one.
//   - A definition's term is a paragraph in bold, with its anchor; the
//     description follows, not indented.
//   - Notes and warnings are quotes that start with "> **Warning:**" or the like.
//   - Code is fenced, and never inside a quote. A paragraph is one line.
//
// Start with [Read]. An HTML page's way is in html.go: sift (hidden.go), prune (furniture.go), choose
// the content (content.go), render (render.go). What a class or a role means is one table, in traits.go.
//
// The result is not sanitized: pass it, with its Hidden text, to the sanitizer.
package extract

import (
	"errors"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/text"

	"github.com/refshelf/refshelf/internal/markdown"
)

// Source is one fetched page or file.
type Source struct {
	URL         string // where it came from; relative links resolve against it
	ContentType string // as the server sent it; may be empty
	Body        []byte
	// Include reads a file that a local document includes, by its path from the document's folder.
	// The path never leads upwards, nor to a hidden name. With nil, a directive stays as text.
	Include func(path string) ([]byte, error)
}

// Document is the readable part of a Source.
type Document struct {
	Title    string
	Markdown string
	// Hidden is text that the page holds and a person would not see.
	Hidden []markdown.Hidden
	// Links lists every link in page order, navigation too.
	Links []Link
	// NeedsScript is set when the page has scripts and next to no text.
	NeedsScript bool
	Metadata
}

// Link is an absolute address with the text that labels it.
type Link struct {
	URL  string
	Text string
}

var (
	// ErrTooDeep refuses a page rather than cutting it short.
	ErrTooDeep = errors.New("the page's elements are nested more than 512 deep")
	// ErrTooRepetitive refuses a page that is far larger than its source, as when one long link definition is used thousands of times.
	ErrTooRepetitive = errors.New("the page repeats its own parts until it is more than 10 times its size")
	// ErrTooManyParts refuses a page whose parts are so small and many that they would fill the memory.
	ErrTooManyParts = errors.New("the page has more than 500,000 blocks or 4 million tags")
	// ErrNotText is returned for PDF, office and other binary formats.
	ErrNotText = errors.New("not a text format")
)

const (
	maxDepth  = 512 // the HTML parser's limit, which the other readers keep too
	maxBlocks = 500_000
	maxTags   = 4_000_000
)

// maxGrowth is how many bytes the repeated parts of a source may come to.
func maxGrowth(size int) int { return 10*size + 1<<20 }

// Read extracts a source in any text format; see Detect.
func Read(src Source) (Document, error) {
	base, err := url.Parse(src.URL)
	if err != nil {
		return Document{}, fmt.Errorf("the source's address: %w", err)
	}
	format := Detect(src)
	if !format.IsText() {
		return Document{}, ErrNotText
	}
	source := text.DecodeAs(src.Body, src.ContentType)
	files := &includer{open: src.Include, home: path.Dir(base.Path)}
	var doc Document
	switch format {
	case HTML:
		doc, err = readHTML(source, base)
	case Markdown:
		doc, err = readMarkdown(source, base, files)
	case Notebook, OpenAPI:
		convert := notebookMarkdown
		if format == OpenAPI {
			convert = apiMarkdown
		}
		var converted string
		if converted, err = convert(source); err == nil {
			doc, err = readMarkdown(converted, base, &includer{})
		}
	case AsciiDoc:
		doc, err = readAsciiDoc(source, base, files)
	case ReStructuredText:
		doc, err = readRST(source, base, files)
	case SourceCode:
		doc.Markdown = strings.TrimSuffix(markdown.Fence(codeLanguage(src), source), "\n")
	default:
		doc, err = readText(source, base)
	}
	if err != nil {
		return Document{}, err
	}
	locate(doc.Hidden, source)
	if doc.Title == "" {
		doc.Title = Name(src.URL)
	}
	return doc, nil
}

// Name is the last part of an address's path, or its host when it has no path.
func Name(address string) string {
	u, err := url.Parse(address)
	if err != nil {
		return address
	}
	if p := strings.Trim(u.Path, "/"); p != "" {
		return path.Base(p)
	}
	return u.Host
}
