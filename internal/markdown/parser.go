package markdown

import (
	"strings"
	"unicode/utf8"
)

// quote stands in parser.containers for a block quote; a list item is its content's indentation.
const quote = 0

type parser struct {
	text       string
	next       int // where the next line starts
	blocks     []Block
	containers []int
	fence      string // the open fence's marks
	open       bool   // the last block may take another line
	noComments bool   // no "-->" is left in the text

	// The line being read: at is the first byte not yet taken, and indent the
	// columns of white space just before it that no container has claimed.
	at, end, indent int
}

func (p *parser) last() *Block { return &p.blocks[len(p.blocks)-1] }

func (p *parser) rest() string { return p.text[p.at:p.end] }

func (p *parser) skipSpace() {
	for ; p.at < p.end; p.at++ {
		switch p.text[p.at] {
		case ' ':
			p.indent++
		case '\t':
			p.indent += 4 - p.indent%4
		default:
			return
		}
	}
}

// take steps over a container's mark and the white space after it.
func (p *parser) take(width int) {
	p.at, p.indent = p.at+width, 0
	p.skipSpace()
}

// matchContainers returns how many of the open containers this line continues.
func (p *parser) matchContainers() int {
	for i, width := range p.containers {
		switch {
		case width == quote && p.indent < 4 && strings.HasPrefix(p.rest(), ">"):
			p.take(1)
			p.indent = max(0, p.indent-1)
		case width != quote && (p.indent >= width || p.at == p.end):
			p.indent = max(0, p.indent-width)
		default:
			return i
		}
	}
	return len(p.containers)
}

// openContainers takes the quote and list marks that start new containers.
func (p *parser) openContainers(matched int) (depth int, opened, item bool) {
	for ; p.indent < 4 && p.at < p.end && matched <= MaxDepth; matched++ {
		width := quote
		if p.text[p.at] == '>' {
			p.take(1)
			p.indent = max(0, p.indent-1)
		} else if mark := ListMark(p.rest()); mark > 0 && !IsRule(p.rest()) && (opened || p.mayStartList(matched, mark)) {
			width = p.indent + mark
			p.take(mark)
			gap := p.indent
			if gap > 4 || gap == 0 {
				gap = 1
			}
			width, p.indent, item = width+gap, max(0, p.indent-gap), true
		} else {
			break
		}
		p.containers, opened = append(p.containers[:matched], width), true
	}
	return matched, opened, item
}

// mayStartList reports whether a list's mark is one here: within a paragraph, a wrapped line may start with any number but 1.
func (p *parser) mayStartList(matched, mark int) bool {
	return !p.open || p.last().Kind != Prose || matched < len(p.containers) || mark == 1 || p.rest()[:mark-1] == "1"
}

func (p *parser) line() {
	start := p.next
	p.at, p.end, p.indent = start, LineEnd(p.text, start), 0
	p.next = NextLine(p.text, p.end)
	p.skipSpace()
	matched := p.matchContainers()
	continues := matched == len(p.containers)
	if p.fence != "" && continues {
		p.fencedLine(start)
		return
	}
	p.fence = ""
	depth, opened, item := p.openContainers(matched)
	rest := p.rest()
	inParagraph := p.open && !opened && p.last().Kind == Prose
	block := Block{Line: start, Start: p.at, End: p.end, BodyStart: p.at, BodyEnd: p.end, Depth: uint8(depth), Item: item}
	switch {
	case rest == "":
		p.containers, p.open = p.containers[:depth], false
		return
	case p.indent >= 4:
		block.Kind = Indented
		if inParagraph || p.open && !opened && continues && p.last().Kind == Indented {
			p.extend()
			return
		}
	case opensFence(rest) && (!inParagraph || !p.underlines(start)):
		p.fence = rest[:runLength(rest)]
		block.Kind, block.BodyStart = Fenced, p.at+len(p.fence)
	case rest[0] == '#' && isHeading(rest):
		block.Kind, block.BodyStart = Heading, min(p.at+runLength(rest)+1, p.end)
	case rest[0] == '|' && strings.HasSuffix(strings.TrimRight(rest, " "), "|"):
		block.Kind = Row
	case inParagraph && continues && (rest[0] == '=' || rest[0] == '-') && strings.TrimSpace(rest[runLength(rest):]) == "":
		p.extend() // an underline, which is the last line of its heading
		p.open = false
		return
	case IsRule(rest), strings.HasPrefix(rest, "<!--") && p.comment(&block):
		p.containers, p.blocks, p.open = p.containers[:depth], append(p.blocks, block), false
		return
	case inParagraph:
		p.extend()
		return
	}
	p.containers, p.blocks = p.containers[:depth], append(p.blocks, block)
	p.open = block.Kind == Prose || block.Kind == Indented
}

func (p *parser) extend() { p.last().End, p.last().BodyEnd = p.end, p.end }

func (p *parser) fencedLine(start int) {
	rest := p.rest()
	if p.indent < 4 && strings.HasPrefix(rest, p.fence) && strings.TrimSpace(rest[runLength(rest):]) == "" {
		p.last().End, p.fence = p.end, ""
	} else if p.end > start {
		p.extend()
	}
}

// comment extends block over a comment that starts it, in which fences and blank lines mean nothing.
func (p *parser) comment(block *Block) bool {
	if p.noComments {
		return false
	}
	length := strings.Index(p.text[p.at:], "-->")
	if p.noComments = length < 0; p.noComments {
		return false
	}
	block.End = LineEnd(p.text, p.at+length)
	block.BodyEnd, p.next = block.End, NextLine(p.text, block.End)
	return true
}

// underlines reports whether the line is as long as the one above and so a
// title's underline, as in reStructuredText and AsciiDoc, and not a fence.
func (p *parser) underlines(start int) bool {
	rest := strings.TrimSpace(p.rest())
	above := strings.TrimSpace(p.text[LineStart(p.text, start-1):start])
	return len(rest) > 3 && runLength(rest) == len(rest) && (len(rest) > 8 || len(rest) >= utf8.RuneCountInString(above))
}

func opensFence(line string) bool {
	if line[0] != '`' && line[0] != '~' {
		return false
	}
	n := runLength(line)
	return n >= 3 && (line[0] == '~' || !strings.Contains(line[n:], "`"))
}

func isHeading(line string) bool {
	n := runLength(line)
	return n <= 6 && (n == len(line) || line[n] == ' ' || line[n] == '\t')
}

// IsRule reports whether a line is a thematic break, such as "***".
func IsRule(line string) bool {
	return line != "" && len(line) < 200 && strings.IndexByte("-*_", line[0]) >= 0 && strings.Count(line, line[:1]) >= 3 && strings.Trim(line, line[:1]+" ") == ""
}

// ListMark returns the length of the bullet or number that line starts with, or 0.
func ListMark(line string) int {
	n := 0
	for n < len(line) && n < 9 && line[n] >= '0' && line[n] <= '9' {
		n++
	}
	marks := "-*+"
	if n > 0 {
		marks = ".)"
	}
	if n == len(line) || strings.IndexByte(marks, line[n]) < 0 || n+1 < len(line) && line[n+1] != ' ' && line[n+1] != '\t' {
		return 0
	}
	return n + 1
}
