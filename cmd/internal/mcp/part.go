package mcp

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

const (
	// defaultPart leaves the rest of maxResult to the contents and the front matter.
	defaultPart = 26_000
	maxContents = 3000
)

// PartArgs choose a part of a long text. It is embedded in the tools' arguments.
type PartArgs struct {
	Section string   `json:"section,omitempty" jsonschema:"a heading or an anchor: return only that section"`
	Offset  position `json:"offset,omitempty" jsonschema:"go on from an earlier result's next_offset"`
	Budget  positive `json:"budget,omitempty" jsonschema:"tokens; default 6500"`
}

// part is what a result says of a text that it holds only some of.
type part struct {
	// Contents lists the headings, inside the wrapper.
	Contents   string `json:"contents,omitempty"`
	NextOffset int    `json:"next_offset,omitempty"`
	// text is inside the wrapper, and rest says how to get what follows.
	text, rest string
}

// of returns the part of a sanitized text that the arguments ask for.
func (a PartArgs) of(source string, risk sanitize.Risk, whole string, anchored bool) (p part, err error) {
	page := document.Parse(document.Origin{}, whole)
	start, end := 0, len(whole)
	if a.Section != "" {
		if start, end = sectionOf(page, a.Section); end == 0 {
			p.Contents = contentsOf(page, 0, len(whole), source, risk)
			return p, library.WithHint(fmt.Errorf("there is no section %.80q", a.Section), "Name one of those in contents, or leave `section` out.")
		}
	}
	if int(a.Offset) > end-start {
		return p, library.WithHint(fmt.Errorf("the offset %d is past the end of the text, at %d", a.Offset, end-start), "Leave `offset` out to read from the start.")
	}
	from := start + int(a.Offset)
	rest := whole[from:end]
	room := cmp.Or(min(int(a.Budget), math.MaxInt32/text.BytesPerToken)*text.BytesPerToken, defaultPart)
	length := mostThatFits(min(len(rest), room), room, func(length int) int { return sizeOf(rest[:length]) })
	if length < len(rest) {
		length = cutPoint(whole, from, from+length) - from
		p.NextOffset = int(a.Offset) + length
		p.Contents = contentsOf(page, from+length, end, source, risk)
		p.rest = fmt.Sprintf("About %d more tokens follow. Call again with `offset` %d added to these arguments", text.Tokens(rest[length:]), p.NextOffset)
		if p.Contents != "" {
			p.rest += ", or with only a `section` from the contents"
		}
		p.rest += "."
	}
	if rest = rest[:length]; anchored {
		rest = markdown.StripAnchors(rest)
	}
	p.text = wrapped(source, risk, rest)
	return p, nil
}

// cutPoint returns the last place up to limit at which a block, else a line, else a character starts. It is past from.
func cutPoint(whole string, from, limit int) int {
	blocks := markdown.Blocks(whole)
	for i, block := range slices.Backward(blocks) {
		if block.Line <= limit && block.Line > from+(limit-from)/4 && (i == 0 || blocks[i-1].Kind != markdown.Heading) {
			return block.Line
		}
	}
	if line := markdown.LineStart(whole, limit); line > from {
		return line
	}
	for limit = max(limit, from+1); limit < len(whole) && !utf8.RuneStart(whole[limit]); limit++ {
	}
	return limit
}

// sectionOf returns the bounds of a section and those under it. A whole name counts before a part of one. end is 0 if there is none.
func sectionOf(page *document.Document, name string) (start, end int) {
	name = strings.TrimSpace(strings.TrimLeft(name, "#- "))
	slug := markdown.Slug(name)
	sections := named(page)
	for _, is := range []func(document.Section) bool{
		func(s document.Section) bool { return slices.Contains(s.Anchors, name) || s.Name == name },
		func(s document.Section) bool {
			line, _ := markdown.CutAnchor(page.Markdown[s.Offset:markdown.LineEnd(page.Markdown, s.Offset)])
			return slug != "" && (markdown.Slug(s.Title) == slug || markdown.Slug(markdown.Plain(strings.TrimLeft(line, "# "))) == slug)
		},
		func(s document.Section) bool {
			return name != "" && strings.Contains(strings.ToLower(s.Name+"\n"+s.Title), strings.ToLower(strings.TrimSuffix(name, "…")))
		},
	} {
		if at := slices.IndexFunc(sections, is); at >= 0 {
			if next := slices.IndexFunc(sections[at+1:], func(s document.Section) bool { return s.Level <= sections[at].Level }); next >= 0 {
				return sections[at].Offset, sections[at+1+next].Offset
			}
			return sections[at].Offset, len(page.Markdown)
		}
	}
	return 0, 0
}

func named(page *document.Document) []document.Section {
	return slices.DeleteFunc(slices.Clone(page.Sections[1:]), func(s document.Section) bool { return s.Name == "" })
}

// contentsOf lists the sections between two offsets, down to the deepest level that fits.
func contentsOf(page *document.Document, from, to int, source string, risk sanitize.Risk) string {
	sections := slices.DeleteFunc(named(page), func(s document.Section) bool { return s.Offset < from || s.Offset >= to })
	var lines []string
	for level := 1; level <= document.TermLevel; level++ {
		var deeper []string
		for _, s := range sections {
			if s.Level <= level {
				deeper = append(deeper, strings.Repeat("#", min(s.Level, 6))+" "+text.Shorten(s.Name, 80))
			}
		}
		if len(lines) > 1 && sizeOf(deeper) > maxContents {
			break
		}
		lines = deeper
	}
	if shown := within(lines, maxContents); len(shown) < len(lines) {
		lines = append(shown, fmt.Sprintf("and %d more", len(lines)-len(shown)))
	}
	return wrapped(source, risk, strings.Join(lines, "\n"))
}

// lines are the part as a result's text has it.
func (p part) lines() string {
	if p.Contents == "" {
		return p.text
	}
	return p.text + "\nContents of the rest:\n" + p.Contents
}

func wrapped(source string, risk sanitize.Risk, outside string) string {
	if strings.TrimSpace(outside) == "" {
		return ""
	}
	return sanitize.Wrap(text.Shorten(source, 300), risk, outside)
}
