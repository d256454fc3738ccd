package sanitize

import (
	"bytes"
	"regexp"
	"slices"
	"sort"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/internal/phrase"
)

// An expression sees a long text through overlapping windows, because finding
// all matches of one can otherwise take quadratic time.
const (
	windowBytes  = 4096
	overlapBytes = 512
)

// expression runs a rule's regular expression on the lines of a sentence, and returns how far it searched.
func (p *contentPass) expression(r *rule, s *phrase.Sentence) int {
	b := p.doc.Blocks[s.Block]
	if s.Start < p.viewed.Start || s.End > p.viewed.End {
		p.viewed = logicalLines(p.text, b, s.Start, s.End)
		p.view.Reset(p.text, p.viewed.Start, p.viewed.End)
	}
	if !hasNeeded(p.view.Text, r.Needs) {
		return p.viewed.End
	}
	pattern, except := r.expressions()
	act := func(from, to int) {
		start, end := p.view.Span(from, to)
		p.act(r, s.Block, start, end)
	}
	p.eachMatch(pattern, except, p.view.Text, act)
	if !b.IsCode() && bytes.IndexByte(p.view.Text, '\n') >= 0 { // prose may wrap in mid-command
		p.eachMatch(pattern, except, bytes.ReplaceAll(p.view.Text, []byte("\n"), []byte(" ")), act)
	}
	return p.viewed.End
}

func hasNeeded(text []byte, needs []string) bool {
	return !slices.ContainsFunc(needs, func(pieces string) bool {
		for piece := range strings.SplitSeq(pieces, "\n") {
			if bytes.Contains(text, []byte(piece)) {
				return false
			}
		}
		return true
	})
}

// logicalLines widens a range to whole lines of its block, with those that continue them.
func logicalLines(text string, b markdown.Block, start, end int) markdown.Span {
	block := text[b.Start:b.End]
	start, end = markdown.LineStart(block, start-b.Start), markdown.LineEnd(block, end-b.Start)
	for n := 0; n < 16 && start > 0 && continues(block[:start], block[start:]); n++ {
		start = markdown.LineStart(block, start-1)
	}
	for end < len(block) && continues(block[:end], block[end:]) {
		end = markdown.LineEnd(block, markdown.NextLine(block, end))
	}
	return markdown.Span{Start: b.Start + start, End: b.Start + end}
}

// continues reports whether a command goes on from one line to the next.
func continues(before, after string) bool {
	before, after = strings.TrimRight(before[max(0, len(before)-8):], " \r\n"), strings.TrimLeft(after[:min(len(after), 32)], " \t\r\n")
	return before != "" && strings.IndexByte(`\|(`, before[len(before)-1]) >= 0 || strings.HasSuffix(before, "() {") || strings.HasPrefix(after, "|")
}

// eachMatch calls visit with each match, or its group named part, that does not hold except.
func (sc *scan) eachMatch(pattern, except *regexp.Regexp, text []byte, visit func(from, to int)) {
	part := pattern.SubexpIndex("part")
	for from := 0; from < len(text) && !sc.stopped(); {
		to, next := len(text), len(text)
		if to-from > windowBytes {
			// Cut at line ends where there are any, so that ^ and $ keep their meaning.
			to = cutNear(text, from+windowBytes)
			next = cutNear(text, to-overlapBytes)
		}
		for _, m := range pattern.FindAllSubmatchIndex(text[from:to], -1) {
			if m[1] == m[0] || from+m[0] >= next || except != nil && except.Match(text[from+m[0]:from+m[1]]) {
				continue
			}
			if part > 0 && m[2*part+1] > m[2*part] {
				m = m[2*part:]
			}
			visit(from+m[0], from+m[1])
		}
		from = next
	}
}

func cutNear(text []byte, at int) int {
	if i := bytes.LastIndexByte(text[at-overlapBytes:at], '\n'); i >= 0 {
		return at - overlapBytes + i + 1
	}
	for n := 0; n < 3 && text[at]&0xC0 == 0x80; n++ { // not inside a character
		at--
	}
	return at
}

// act does what a rule says with its match in a block.
func (p *contentPass) act(r *rule, block, start, end int) {
	b := p.doc.Blocks[block]
	switch {
	case r.Action == "escape":
		p.escapeWrapper(r, start)
	case r.Extent == "turn":
		p.removeTurn(r, block, start, end)
	case r.Extent == "match":
		p.replace(r, start, end, r.marker())
	case r.Extent == "line" && b.IsCode():
		p.replace(r, max(p.viewed.Start, b.BodyStart), min(p.viewed.End, b.BodyEnd), r.marker())
	default:
		p.removeCommand(r, b, start, end)
	}
}

// removeCommand removes the code sample that holds a command, or in prose the rest of its line.
func (p *contentPass) removeCommand(r *rule, b markdown.Block, start, end int) {
	span, inSpan := p.doc.SpanAt((start + end) / 2)
	switch {
	case b.IsCode():
		p.report(r, start, r.marker())
		p.edits = append(p.edits, edit{start: blockStart(b), end: b.End, text: r.marker()})
	case inSpan:
		p.replace(r, min(start, span.Start), max(span.End, p.trimmedEnd(end)), r.marker())
	default:
		p.replace(r, start, p.commandEnd(b, p.trimmedEnd(end)), r.marker())
	}
}

// blockStart is where a block starts with the indentation that makes it code.
func blockStart(b markdown.Block) int {
	if b.Kind == markdown.Indented && b.Depth == 0 {
		return b.Line
	}
	return b.Start
}

// trimmedEnd gives back the character after a command, which a pattern takes to see where the command ends.
func (sc *scan) trimmedEnd(end int) int {
	return len(strings.TrimRight(sc.text[:end], " \r\n.,|"))
}

// commandEnd returns where a command in running text ends: with its sentence, line or cell.
func (sc *scan) commandEnd(b markdown.Block, at int) int {
	for limit := min(b.End, at+overlapBytes); at < limit; at++ {
		c := sc.text[at]
		if c == '\n' || c == '\r' || c >= 0x80 || c == '|' && b.Kind == markdown.Row || (c == '.' || c == ',') && (at+1 == b.End || sc.text[at+1] <= ' ') {
			break
		}
	}
	return at
}

// escapeWrapper disarms a forged wrapper tag, unless its "<" is an entity already.
func (p *contentPass) escapeWrapper(r *rule, at int) {
	if p.text[at] == '&' {
		return
	}
	end := at + 1
	for end < len(p.text) && (p.text[end]&0xC0 == 0x80 || p.text[end-1] == '\\') {
		end++
	}
	p.replace(r, at, end, "&lt;")
}

// libraryRules runs a library's expressions on text[start:end]: as it stands, and folded if case doesn't matter.
func (p *contentPass) libraryRules(start, end int) {
	if len(p.library) == 0 {
		return
	}
	raw := []byte(p.text[start:end])
	p.view.Reset(p.text, start, end)
	p.viewed = markdown.Span{}
	for _, r := range p.library {
		pattern, _ := r.expressions()
		p.eachMatch(pattern, nil, raw, func(from, to int) { p.actForLibrary(r, start+from, start+to) })
		if r.CaseInsensitive {
			p.eachMatch(pattern, nil, p.view.Text, func(from, to int) {
				from, to = p.view.Span(from, to)
				p.actForLibrary(r, from, to)
			})
		}
	}
}

func (p *contentPass) actForLibrary(r *rule, start, end int) {
	for at := start; at >= 0 && at > start-len(marker.Quoted); at-- {
		if at+marker.Len(p.text[at:]) > start {
			return // our own words
		}
	}
	first := sort.Search(len(p.sentences), func(i int) bool { return p.sentences[i].End > start })
	last := sort.Search(len(p.sentences), func(i int) bool { return p.sentences[i].Start >= end }) - 1
	if first <= last {
		start, end = min(start, p.sentences[first].Start), max(end, p.sentences[last].End)
	}
	switch {
	case r.Action == "remove":
		p.replace(r, start, end, r.marker())
	case first <= last:
		p.mark(r, p.sentences[first].Start, marker.LibraryMark)
	default:
		p.report(r, start, p.text[start:end])
	}
}
