package document

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/words"
)

const (
	// usualSize is what small neighbours are joined up to.
	usualSize = 600
	// longList is the size past which a list's items, and a table's rows, part ways.
	longList = 1600
)

// fill groups blocks into the passages of the last section.
func (d *Document) fill(blocks []block) {
	at := len(d.Sections) - 1
	s := &d.Sections[at]
	if len(blocks) == 0 || !slices.ContainsFunc(blocks, func(b block) bool { return b.kind != term }) && s.anchor() == "" {
		return
	}
	shape := Passage{Headings: d.headings(at), Section: at}
	for above := at; above >= 0 && shape.Anchor == ""; above = d.Sections[above].Parent {
		shape.Anchor = d.Sections[above].anchor()
	}
	if s.Defines && !isCaption(s.Title) {
		shape.Symbol = s.Name
	}
	for _, group := range grouped(withShortTables(blocks), s.Defines) {
		p := shape
		var text strings.Builder
		for i, b := range group {
			if strings.Trim(b.text, " \n>|-*") == "" {
				continue
			}
			if text.Len() > 0 && !b.tight {
				text.WriteByte('\n')
			}
			if text.Len() > 0 {
				text.WriteByte('\n')
			}
			text.WriteString(b.text)
			if s.Defines && len(d.Passages) == s.First && (b.kind == term || i == 0) {
				p.Lead = text.Len()
			}
		}
		if p.Text = text.String(); p.Text != "" {
			d.Passages = append(d.Passages, p)
		}
	}
	s.End = len(d.Passages)
}

// grouped binds the blocks that make no sense apart, and then joins small neighbours.
func grouped(blocks []block, defines bool) (groups [][]block) {
	size := 0 // of the last group
	for start := 0; start < len(blocks); {
		end, bytes := start+1, len(blocks[start].text)
		for ; end < len(blocks) && (defines && end == 1 || binds(blocks, start, end, bytes)); end++ {
			bytes += len(blocks[end].text)
		}
		if n := len(groups); n > 0 && size+bytes <= usualSize && blocks[start].kind != quote && !continuesTable(blocks, start) {
			groups[n-1], size = blocks[start-len(groups[n-1]):end], size+bytes
		} else {
			groups, size = append(groups, blocks[start:end]), bytes
		}
		start = end
	}
	return groups
}

func continuesTable(blocks []block, at int) bool {
	return blocks[at].kind == table && blocks[at-1].kind == table
}

// binds reports whether blocks[at] belongs to the passage of size bytes that began at blocks[start].
func binds(blocks []block, start, at, size int) bool {
	previous, b := blocks[at-1], blocks[at]
	switch {
	case previous.kind == term:
		return true
	case size+len(b.text) > longList && size > usualSize:
		return false
	case previous.kind == item && b.kind == item:
		return true
	case previous.kind == paragraph && (leadsIn(previous.text) || b.kind == code || b.kind == table):
		return true
	case b.kind == code:
		return blocks[start].kind != code || at-start < 3 // its output, or its other tabs
	case b.kind == paragraph && previous.kind != paragraph:
		return startsMidSentence(b.text)
	}
	return false
}

func leadsIn(text string) bool {
	text = strings.TrimRight(text, "*_ ")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || len(text) < 24 && !strings.HasSuffix(text, ".") && !strings.Contains(text, "。")
}

func startsMidSentence(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	word = strings.Trim(word, "*,")
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" && (words.IsStop(word) || strings.HasSuffix(word, "s"))
}

// withShortTables cuts each long table into tables of a few rows, each under the header.
func withShortTables(blocks []block) []block {
	isLong := func(b block) bool {
		return b.kind == table && len(b.text) > longList && strings.Count(b.text, "\n") > 2
	}
	if !slices.ContainsFunc(blocks, isLong) {
		return blocks
	}
	var cut []block
	for _, b := range blocks {
		if !isLong(b) {
			cut = append(cut, b)
			continue
		}
		rows := strings.Split(b.text, "\n")
		header := rows[0] + "\n" + rows[1]
		// Under a header longer than its rows, the copies would grow with the square of the table.
		size := max(usualSize, 2*len(header))
		part := header
		for i, row := range rows[2:] {
			if part += "\n" + row; len(part) >= size || i == len(rows)-3 {
				cut, part = append(cut, block{kind: table, text: part}), header
			}
		}
	}
	return cut
}

// FirstSentence returns the sentence with which prose opens.
func FirstSentence(prose string) string {
	for sentence := range Sentences(prose) {
		return sentence
	}
	return ""
}

// Sentences yields the sentences of a paragraph. A full stop in code or after an abbreviation ends none.
func Sentences(prose string) iter.Seq[string] {
	return func(yield func(string) bool) {
		start, inCode := 0, false
		for at, r := range prose {
			inCode = inCode != (r == '`')
			end := at + utf8.RuneLen(r)
			ends := r == '。' || (r == '.' || r == '?' || r == '!') && end+1 < len(prose) && (prose[end] == ' ' || prose[end] == '\n') &&
				!unicode.IsLower(rune(prose[end+1])) && (at < 2 || prose[at-2] != '.')
			if ends && !inCode {
				if !yield(strings.TrimSpace(prose[start:end])) {
					return
				}
				start = end
			}
		}
		if rest := strings.TrimSpace(prose[start:]); rest != "" {
			yield(rest)
		}
	}
}
