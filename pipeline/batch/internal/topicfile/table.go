package topicfile

import (
	"slices"
	"strings"
)

// linesAboveHeader bounds the title and export details that may precede the column names.
const linesAboveHeader = 30

// record is one row of a table, which may span lines inside quotes.
type record struct {
	line  int
	cells []string
}

func (r record) filled() int {
	n := 0
	for _, cell := range r.cells {
		if printed(cell) != "" {
			n++
		}
	}
	return n
}

// header is the row that names the columns.
type header struct {
	index     int // of its line
	separator byte
	names     []string
	known     int // how many different fields it names
}

// findHeader tries each separator on each of the first lines, and takes the
// line that names a topic column and the most other fields. A title such as
// "Topics" therefore loses to the real header below it.
func findHeader(lines []string) (header, bool) {
	var best header
	for i, line := range lines[:min(len(lines), linesAboveHeader)] {
		for _, separator := range []byte(",;\t|") {
			records, _ := splitRecords(line, separator, i+1)
			if len(records) == 0 {
				continue
			}
			fields := map[string]bool{}
			for _, name := range records[0].cells {
				fields[fieldName(name)] = true
			}
			delete(fields, "")
			h := header{i, separator, records[0].cells, len(fields)}
			if fields["topic"] && h.beats(best) {
				best = h
			}
		}
	}
	return best, best.known > 0
}

func (h header) beats(other header) bool {
	if h.known != other.known {
		return h.known > other.known
	}
	if mine, theirs := (record{cells: h.names}).filled(), (record{cells: other.names}).filled(); mine != theirs {
		return mine > theirs
	}
	if h.index == other.index {
		return len(h.names) > len(other.names)
	}
	return h.isSingular() && !other.isSingular()
}

func (h header) isSingular() bool {
	return slices.ContainsFunc(h.names, func(name string) bool { return strings.EqualFold(strings.TrimSpace(name), "topic") })
}

// looksLikeTable is for a file whose name doesn't say, such as a spreadsheet's "Unicode text".
func looksLikeTable(lines []string) bool {
	h, found := findHeader(lines)
	return found && (h.known > 1 || h.isSingular() && len(h.names) > 1 && strings.TrimSpace(lines[h.index]) == firstContent(lines))
}

func (p *parser) readTable(lines []string) {
	h, found := findHeader(lines)
	if !found {
		p.readColumn(lines)
		return
	}
	records := p.filledRecords(lines[h.index+1:], h.separator, h.index+2)
	for i, r := range records {
		switch {
		case len(h.names) == 1 && len(r.cells) > 1:
			// With one column there is nothing to separate: the comma is the topic's.
			p.add(r.line, []field{{"topic", []string{strings.Trim(strings.Join(r.cells, ","), ", ")}}})
		case h.repeats(r) || r.filled() == 1 && strings.HasPrefix(r.cells[0], "# "):
		case i > 0 && i == len(records)-1 && isTotal(r):
			p.warn("line %d is taken for a row of totals, and ignored", r.line)
		case (record{cells: r.cells[min(len(h.names), len(r.cells)):]}).filled() > 0:
			p.problem(r.line, "the row has %d cells and the header %d: put quotes around a value that holds %q", len(r.cells), len(h.names), h.separator)
		default:
			var fields []field
			for column, cell := range r.cells[:min(len(h.names), len(r.cells))] {
				fields = append(fields, field{h.names[column], []string{cell}})
			}
			p.add(r.line, fields)
		}
	}
}

// repeats reports whether r is the header again, as in two exports joined.
func (h header) repeats(r record) bool {
	return slices.EqualFunc(h.names, r.cells, func(a, b string) bool {
		return strings.EqualFold(strings.TrimSpace(a), strings.TrimSpace(b))
	})
}

// isTotal reports whether a row holds the word "total" and otherwise only numbers.
func isTotal(r record) bool {
	var words []string
	for _, cell := range r.cells {
		if word := strings.ToLower(strings.Trim(cell, "0123456789.,: ")); word != "" {
			words = append(words, word)
		}
	}
	return len(words) == 1 && slices.Contains([]string{"total", "totals", "grand total"}, words[0])
}

// readColumn reads a table without a header, which only a single column of topics may be.
func (p *parser) readColumn(lines []string) {
	records := p.filledRecords(lines, ',', 1)
	for _, r := range records {
		if r.filled() > 1 || strings.ContainsAny(strings.Trim(r.cells[0], ";\t"), ";\t") || fieldName(r.cells[0]) != "" {
			p.problem(records[0].line, `no column is named "topic": add a header row such as topic,source,tags`)
			return
		}
	}
	for _, r := range records {
		if topic := strings.Trim(strings.Join(r.cells, ""), ";\t "); topic != "" {
			p.add(r.line, []field{{"topic", []string{topic}}})
		}
	}
}

func (p *parser) filledRecords(lines []string, separator byte, firstLine int) []record {
	records, unclosed := splitRecords(strings.Join(lines, "\n"), separator, firstLine)
	if unclosed > 0 {
		p.problem(unclosed, "a quote is opened and never closed")
		return nil
	}
	return slices.DeleteFunc(records, func(r record) bool { return r.filled() == 0 })
}

// splitRecords splits a table into rows and cells. unclosed is the line of a
// quote that is never closed, or 0.
//
// encoding/csv has two modes and neither fits typed files: the strict one
// refuses `the "defer" keyword` and a space after a closing quote, and the
// lazy one lets a stray quote swallow the rows below it without a word.
func splitRecords(text string, separator byte, line int) (records []record, unclosed int) {
	ends := string([]byte{separator, '\n'})
	current := record{line: line}
	for text += "\n"; text != ""; {
		cell, rest, closed := quotedCell(text)
		if !closed || !strings.Contains(ends, rest[:1]) {
			if strings.Contains(cell, "\n") {
				return records, line
			}
			end := strings.IndexAny(text, ends)
			cell, rest = text[:end], text[end:]
		}
		line += strings.Count(cell, "\n")
		current.cells = append(current.cells, cell)
		if rest[0] == '\n' {
			line++
			records, current = append(records, current), record{line: line}
		}
		text = rest[1:]
	}
	return records, 0
}

// quotedCell reads the quoted value that text starts with, if it does.
func quotedCell(text string) (cell, rest string, closed bool) {
	body, quoted := strings.CutPrefix(strings.TrimLeft(text, " "), `"`)
	if !quoted {
		return "", text, false
	}
	for i := 0; i < len(body); i++ {
		switch {
		case strings.HasPrefix(body[i:], `""`):
			i++
		case body[i] == '"':
			return strings.ReplaceAll(body[:i], `""`, `"`), strings.TrimLeft(body[i+1:], " "), true
		}
	}
	return body, text, false
}
