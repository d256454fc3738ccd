// Package markdown is the one place that scans Markdown and writes its pieces.
//
// [Layout] finds the blocks and code samples of a text, as byte ranges. It follows
// CommonMark's containers and fences and little else: a full parser is several
// times slower, and not linear on hostile input. [Lines] and [Unlink] build on it.
package markdown

import (
	"sort"
	"strings"
)

// Kind is what a block holds.
type Kind uint8

// The kinds of block.
const (
	Prose Kind = iota
	Heading
	Row // one row of a table
	Fenced
	Indented
)

// MaxDepth is how many quotes and lists may lie inside one another.
const MaxDepth = 20

// Block is a paragraph, heading, table row or code sample.
type Block struct {
	// Line is where the first line starts, Start where the block does, after the
	// marks of the quotes and lists that hold it. End excludes the last line end.
	Line, Start, End int
	// BodyStart and BodyEnd leave out a fenced block's fence marks or a heading's hashes.
	BodyStart, BodyEnd int
	Kind               Kind
	// Depth counts the quotes and lists around the block.
	Depth uint8
	// Item is set for the first block of a list item.
	Item bool
	// Unclosed is set for a fence that nothing ends.
	Unclosed bool
}

// IsCode reports whether the block is a code sample.
func (b Block) IsCode() bool { return b.Kind >= Fenced }

// Span is a range of bytes.
type Span struct{ Start, End int }

// Layout is a text's layout.
type Layout struct {
	Blocks []Block
	// Spans are the inline code spans, backticks included.
	Spans []Span
}

// Parse lays out text, reusing the document's memory.
func (d *Layout) Parse(text string) {
	d.Blocks = appendBlocks(d.Blocks[:0], text)
	d.findSpans(text)
}

// Blocks returns the blocks of text, for a reader that needs no inline code.
func Blocks(text string) []Block { return appendBlocks(nil, text) }

func appendBlocks(blocks []Block, text string) []Block {
	p := parser{text: text, blocks: blocks}
	for p.next < len(text) {
		p.line()
	}
	if p.fence != "" && len(p.containers) == 0 {
		p.last().Unclosed = true
	}
	return p.blocks
}

// Single lays out text as one paragraph, whatever it starts with.
func (d *Layout) Single(text string) {
	d.Blocks = append(d.Blocks[:0], Block{End: len(text), BodyEnd: len(text)})
	d.findSpans(text)
}

// BlockAt returns the index of the last block that starts at or before offset. There must be a block.
func (d *Layout) BlockAt(offset int) int {
	return max(0, sort.Search(len(d.Blocks), func(i int) bool { return d.Blocks[i].Line > offset })-1)
}

// SpanAt returns the inline code span that holds offset.
func (d *Layout) SpanAt(offset int) (Span, bool) {
	i := sort.Search(len(d.Spans), func(i int) bool { return d.Spans[i].End > offset })
	if i < len(d.Spans) && d.Spans[i].Start <= offset {
		return d.Spans[i], true
	}
	return Span{}, false
}

// InCode reports whether offset lies in a code sample, inline or not.
func (d *Layout) InCode(offset int) bool {
	if _, ok := d.SpanAt(offset); ok {
		return true
	}
	return len(d.Blocks) > 0 && d.Blocks[d.BlockAt(offset)].IsCode()
}

func (d *Layout) findSpans(text string) {
	d.Spans = d.Spans[:0]
	var runs []Span
	lastOfLength := map[int]int{}
	for _, b := range d.Blocks {
		if b.IsCode() {
			continue
		}
		runs = backtickRuns(runs[:0], text[:b.End], b.Start)
		// Knowing each length's last run, no search for a closer ever fails, which keeps this linear.
		for _, run := range runs {
			lastOfLength[run.End-run.Start] = run.Start
		}
		for i := 0; i < len(runs); i++ {
			open := runs[i]
			if before := text[:open.Start]; (len(before)-len(strings.TrimRight(before, `\`)))%2 == 1 {
				open.Start++
			}
			if length := open.End - open.Start; length > 0 && lastOfLength[length] > open.Start {
				for i++; runs[i].End-runs[i].Start != length; i++ {
				}
				d.Spans = append(d.Spans, Span{open.Start, runs[i].End})
			}
		}
	}
}

func backtickRuns(runs []Span, text string, from int) []Span {
	for {
		i := strings.IndexByte(text[from:], '`')
		if i < 0 {
			return runs
		}
		start := from + i
		from = start + runLength(text[start:])
		runs = append(runs, Span{start, from})
	}
}

// runLength counts how often text's first byte stands at its start.
func runLength(text string) int {
	n := 0
	for n < len(text) && text[n] == text[0] {
		n++
	}
	return n
}

// LineEnd returns where the line that holds offset ends, before its line end.
func LineEnd(text string, offset int) int {
	end := len(text)
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		end = offset + i
	}
	if end > offset && text[end-1] == '\r' {
		end--
	}
	return end
}

// LineStart returns where the line that holds offset starts.
func LineStart(text string, offset int) int {
	return strings.LastIndexByte(text[:offset], '\n') + 1
}

// NextLine returns where the line after the one that holds offset starts, or the text's length.
func NextLine(text string, offset int) int {
	if i := strings.IndexByte(text[offset:], '\n'); i >= 0 {
		return offset + i + 1
	}
	return len(text)
}
