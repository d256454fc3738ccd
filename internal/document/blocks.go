package document

import (
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

type blockKind uint8

const (
	paragraph blockKind = iota
	heading
	term // a signature, option or caption, described by the blocks after it
	code
	item // one top-level item of a list, with everything nested in it
	table
	quote
	rule
	citation // a stored reference's "Source:" line; its text is the address
)

// block is the smallest piece of Markdown that may be quoted alone.
type block struct {
	kind   blockKind
	text   string // for a heading, its words only
	level  int    // of a heading
	anchor string
	offset int  // of its first line
	tight  bool // no blank line stands before it
	// navigation is true for an entry of a table of contents or an index.
	navigation bool
}

// CitationStart begins the line with which a reference cites a passage's source.
const CitationStart = "Source: ["

// split returns the top-level blocks, and notes their links.
func (d *Document) split() []block {
	text := d.Markdown
	var blocks []block
	links := linkReader{document: d}
	laid := markdown.Blocks(text)
	for i := 0; i < len(laid); {
		first := laid[i]
		b := block{kind: kindOf(text, first), offset: first.Line, tight: i > 0 && adjoin(text, laid[i-1], first)}
		for i++; i < len(laid) && b.kind.continuesWith(text, laid[i-1], laid[i]); i++ {
		}
		b.text = text[first.Line:laid[i-1].End]
		if laid[i-1].Kind == markdown.Fenced && laid[i-1].End == laid[i-1].BodyEnd {
			b.text += "\n" + markdown.MissingFence(b.text) // An open fence would swallow whatever is quoted after it.
		}
		switch b.kind {
		case heading:
			b.level, b.text = first.Title(text)
			b.text, b.anchor = markdown.CutAnchor(b.text)
		case paragraph:
			b.refine()
		}
		if b.kind != code && b.kind != citation {
			links.read(&b)
		}
		blocks = append(blocks, b)
	}
	return blocks
}

func kindOf(text string, b markdown.Block) blockKind {
	level, _ := b.Title(text)
	switch {
	case b.Depth > 0 && strings.HasPrefix(strings.TrimLeft(text[b.Line:b.End], " "), ">"):
		return quote
	case b.Depth > 0:
		return item
	case level > 0:
		return heading
	case b.IsCode():
		return code
	case b.Kind == markdown.Row:
		return table
	}
	return paragraph
}

// adjoin reports whether no blank line parts two blocks. A quote's empty line is none.
func adjoin(text string, before, after markdown.Block) bool {
	return !strings.Contains(text[before.End:after.Line], "\n\n")
}

func (k blockKind) continuesWith(text string, before, next markdown.Block) bool {
	switch k {
	case item:
		return next.Depth > 0 && (text[next.Line] == ' ' || text[next.Line] == '\t') && (next.Depth > 1 || !next.Item)
	case quote, table:
		return kindOf(text, next) == k && adjoin(text, before, next)
	}
	return false
}

// refine tells the paragraphs that are something else.
func (b *block) refine() {
	first, second, twoLines := strings.Cut(b.text, "\n")
	second = strings.TrimSpace(second)
	switch {
	case markdown.IsRule(b.text):
		b.kind = rule
	case twoLines && len(second) >= 3 && (strings.Trim(second, "=") == "" || strings.Trim(second, "-") == ""):
		b.kind, b.text, b.level = heading, first, 1+strings.Count(second[:1], "-")
	case strings.HasPrefix(first, CitationStart) && !twoLines:
		if _, links := markdown.UnlinkLine(first, nil); len(links) == 1 {
			b.kind, b.text = citation, links[0].Address
		}
	case strings.HasPrefix(first, "**"):
		text, anchor := markdown.CutAnchor(b.text)
		if anchor != "" || !twoLines && len(text) > 4 && strings.HasSuffix(text, "**") && !strings.Contains(text, "** ") {
			b.kind, b.text, b.anchor = term, text, anchor
		}
	}
}
