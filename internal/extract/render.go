package extract

import (
	"bytes"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refshelf/refshelf/internal/markdown"
)

const (
	// Lists and quotes nested deeper than this are written at this depth.
	maxContainers = 12
	// Telling what a styled block is may read all below it, so only this many nested ones are asked.
	maxStyledDepth = 32
)

// renderer walks HTML and writes Markdown.
type renderer struct {
	writer
	links *linkTable

	line        []byte // the paragraph being gathered
	space       bool   // white space is due before its next text
	label       string // an admonition's label, due before its first paragraph
	paragraphs  int    // ended so far, so that inline markup knows when a block cut it
	inline      inlineState
	styledDepth int
	lastCode    string // the text of the last code span
	underscore  bool   // one that could open emphasis stands unescaped in the paragraph
	// unclosed is the emphasis that ends the line with punctuation, which Markdown can't close before a letter.
	unclosed   struct{ start, end, width int }
	inGlossary bool // within a definition list
	lastTerm   int  // how many blocks had been written with the last term

	firstHeading, firstH1 string
	h1s                   int
}

func (r *renderer) children(n *html.Node) {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		r.node(c)
	}
}

func (r *renderer) node(n *html.Node) {
	switch {
	case n.Type == html.TextNode:
		r.text(n.Data)
	case !isBlock(n):
		r.inlineElement(n)
	case r.inline.oneLine:
		r.flatBlock(n)
	default:
		r.endParagraph()
		r.blockElement(n)
		r.endParagraph()
	}
}

func (r *renderer) endParagraph() {
	text := bytes.TrimRight(r.line, " \n")
	r.line, r.space = r.line[:0], false
	r.paragraphs++
	r.unclosed.end, r.underscore = 0, false
	if len(text) == 0 {
		return
	}
	if r.label != "" {
		text = append([]byte(r.label+" "), text...)
		r.label = ""
	}
	r.block(text)
}

// flushLabel writes a pending label on its own, before a block that is no paragraph.
func (r *renderer) flushLabel() {
	if r.label != "" {
		r.block([]byte(r.label))
		r.label = ""
	}
}

func (r *renderer) blockElement(n *html.Node) {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		r.heading(n, headingLevel(n))
	case atom.Pre, atom.Listing, atom.Xmp:
		r.code(n, codeText(n))
	case atom.Ul, atom.Ol, atom.Menu, atom.Dir:
		r.list(n)
	case atom.Dt, atom.Summary, atom.Caption, atom.Legend:
		r.term(n)
	case atom.Dl:
		r.definitions(n)
	case atom.Table:
		r.table(n)
	case atom.Tr:
		r.layoutRow(n)
	case atom.Hr:
		r.ruleDue = r.blocks > 0 && len(r.containers) == 0 && !r.inGlossary
	case atom.Li:
		r.within(container{marker: "- ", indent: "  "}, n)
	default:
		r.division(n)
	}
}

// division renders a block whose meaning, if any, lies in its classes.
func (r *renderer) division(n *html.Node) {
	if len(n.Attr) > 0 || n.DataAtom == atom.Blockquote {
		if r.styledDepth >= maxStyledDepth {
			r.children(n)
			return
		}
		r.styledDepth++
		defer func() { r.styledDepth-- }()
		if label := admonitionLabel(n); label != "" {
			r.admonition(n, label)
			return
		}
		if code, ok := codeRows(n); ok {
			r.code(n, code)
			return
		}
		if level, err := strconv.Atoi(attr(n, "aria-level")); err == nil && attr(n, "role") == "heading" {
			r.heading(n, min(max(level, 1), 6))
			return
		}
		if formula.Match(n) && r.formula(n) {
			return
		}
		if isSignature(n) || isCaption(n) {
			r.term(n)
			return
		}
		if rows := gridRows(n); rows != nil {
			r.dataTable(rows)
			return
		}
	}
	if n.DataAtom == atom.Blockquote && find(n, func(c *html.Node) bool { return isHeading(c) || c.DataAtom == atom.Table || c.DataAtom == atom.Dl }) == nil {
		r.within(container{indent: "> ", quote: true}, n)
		return
	}
	r.children(n)
}

// definitions renders a definition list. Markdown has no end for one, so a rule parts it from any text that follows.
func (r *renderer) definitions(n *html.Node) {
	nested, before := r.inGlossary, r.blocks
	r.inGlossary = true
	r.division(n)
	r.endParagraph()
	r.inGlossary = nested
	if !nested && len(r.containers) == 0 && before < r.lastTerm && r.lastTerm < r.blocks {
		r.ruleDue = true
	}
}

func (r *renderer) within(c container, n *html.Node) {
	if len(r.containers) >= maxContainers {
		r.children(n)
		r.endParagraph()
		return
	}
	r.open(c)
	r.children(n)
	r.endParagraph()
	r.flushLabel()
	r.close()
}

func (r *renderer) list(n *html.Node) {
	r.flushLabel()
	// Some generators lay whole sections out as list items.
	if find(n, isHeading) != nil && (n.DataAtom != atom.Ol || findTag(n, atom.Section) != nil) {
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			if c.DataAtom == atom.Li {
				r.children(c)
				r.endParagraph()
			} else {
				r.node(c)
			}
		}
		return
	}
	number, err := strconv.Atoi(attr(n, "start"))
	if err != nil || number < 0 {
		number = 1
	}
	// A list right under its item's first line needs no blank line, nor does an item after a short one.
	tight := n.Parent.DataAtom == atom.Li && number == 1 && r.endsItemLine()
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if !hasText(c) && findTag(c, atom.Img) == nil {
			continue
		}
		item := container{marker: "- ", indent: "  "}
		if n.DataAtom == atom.Ol {
			if value, err := strconv.Atoi(attr(c, "value")); err == nil && value >= 0 {
				number = value
			}
			item.marker = strconv.Itoa(number) + ". "
			item.indent = strings.Repeat(" ", len(item.marker))
		}
		start := len(r.out)
		r.tight = tight
		if c.DataAtom == atom.Li {
			r.within(item, c)
			number++
		} else {
			r.open(container{indent: item.indent})
			r.node(c)
			r.endParagraph()
			r.close()
		}
		tight = len(r.out) > start && !bytes.Contains(r.out[start+1:], []byte("\n\n"))
		r.tight = false
	}
}

// endsItemLine reports whether the last thing written lies in the innermost open container.
func (r *renderer) endsItemLine() bool {
	return len(r.containers) > 0 && r.shared == len(r.containers) && !bytes.HasSuffix(r.out, []byte("|\n"))
}

func (r *renderer) code(n *html.Node, code string) {
	if isBlank(code) {
		return
	}
	r.flushLabel()
	r.codeBlock(markdown.Fence(languageOf(n), code))
}
