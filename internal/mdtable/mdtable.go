// Package mdtable reads and edits the Markdown tables in which a library keeps its lists.
//
// Other tools write to the same files, with columns of their own. So a table is
// addressed by the names in its header, and every line that an edit does not
// concern stays byte for byte as it was. Start with [Layout.Rows] and [Layout.Apply].
package mdtable

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// blank fills a cell that has no value.
const blank = "-"

// Layout describes one table.
type Layout struct {
	Title   string   // the heading of a new file
	Columns []string // the header of a new table
	// Keys names the columns that may identify a row, the best first.
	Keys []string
	// Key turns such a column's cell into the row's identity.
	Key func(column, cell string) string
	// Merge, if set, says what a cell that has a value becomes when a row brings another.
	Merge func(column, old, value string) string
}

// Row is one row to write.
type Row struct {
	// Keys are the identities under which the row may be listed.
	Keys []string
	// Cells holds the values by column name, in lower case with "_" for a space.
	Cells map[string]string
	// Keep leaves a row that is already there as it is.
	Keep bool
}

// Edit is a set of changes to one file.
type Edit struct {
	Put []Row
	// Drop reports whether a row that is not in Put should go. It may be nil.
	Drop func(Listed) bool
}

// Listed is a row as found in a file.
type Listed struct {
	Key    string
	header []string
	cells  []string
}

// Cell returns the text in a column, or "".
func (l Listed) Cell(column string) string {
	if i := slices.Index(l.header, column); i >= 0 && i < len(l.cells) {
		return unescape(l.cells[i])
	}
	return ""
}

// Cells returns the text of every cell, and how many columns the header has.
func (l Listed) Cells() (cells []string, columns int) {
	for _, cell := range l.cells {
		cells = append(cells, plain(cell))
	}
	return cells, len(l.header)
}

// line is a line of the file. header is set for the lines of a table that has a
// key column, from the rule under its header on.
type line struct {
	text   string
	header []string
	keyAt  int
	isRow  bool
}

func (l Layout) lines(text string) iter.Seq[line] {
	return func(yield func(line) bool) {
		var current line
		previous, inTable := "", false
		for raw := range strings.Lines(text) {
			switch {
			case !strings.HasPrefix(strings.TrimLeft(raw, " "), "|"):
				current, inTable = line{}, false
			case inTable:
				current.isRow = current.header != nil
			case strings.Trim(raw, "|-: \n") == "":
				current, inTable = l.readHeader(previous), true
			}
			current.text, previous = raw, raw
			if !yield(current) {
				return
			}
		}
	}
}

func (l Layout) readHeader(text string) line {
	header := split(text)
	for i, name := range header {
		header[i] = columnName(name)
	}
	for _, key := range l.Keys {
		if at := slices.Index(header, key); at >= 0 {
			return line{header: header, keyAt: at}
		}
	}
	return line{}
}

func columnName(title string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(title, "*` ")), " ", "_")
}

func (l Layout) listed(row line) Listed {
	found := Listed{header: row.header, cells: split(row.text)}
	if row.keyAt < len(found.cells) {
		found.Key = l.Key(row.header[row.keyAt], plain(found.cells[row.keyAt]))
	}
	return found
}

// Rows yields the rows of every table in text that has a key column.
func (l Layout) Rows(text string) iter.Seq[Listed] {
	return func(yield func(Listed) bool) {
		for line := range l.lines(text) {
			if line.isRow && !yield(l.listed(line)) {
				return
			}
		}
	}
}

// Apply returns text with the edit made. New rows go at the end of the first
// table that fits, so that adding one mostly just makes the file longer.
func (l Layout) Apply(text string, edit Edit) string {
	if whole := text[:strings.LastIndexByte(text, '\n')+1]; whole != text {
		// The last line may be the start of one of these rows, cut short by a crash.
		if edited := l.Apply(whole, edit); strings.HasPrefix(edited, text) {
			return edited
		}
		text += "\n"
	}
	wanted := map[string]int{}
	for i, row := range edit.Put {
		for _, key := range row.Keys {
			wanted[key] = i
		}
	}
	mayConcern := prefilter(edit, slices.Contains(l.Keys, "topic"))
	found := make([]bool, len(edit.Put))
	var splices []splice
	var header []string
	offset, tableEnd, ended := 0, 0, false
	for line := range l.lines(text) {
		start := offset
		offset += len(line.text)
		ended = ended || header != nil && line.header == nil
		if line.header != nil && !ended {
			header, tableEnd = line.header, offset
		}
		if !line.isRow || !mayConcern(line) {
			continue
		}
		row, edited := l.listed(line), line.text
		if i, ok := wanted[row.Key]; ok {
			edited = l.update(line.text, row, edit.Put[i], line.keyAt)
			if found[i] && !edit.Put[i].Keep {
				edited = "" // A merge of two branches has left the row twice.
			}
			found[i] = true
		} else if edit.Drop != nil && edit.Drop(row) {
			edited = ""
		}
		if edited != line.text {
			splices = append(splices, splice{start, offset, edited})
		}
	}
	var added strings.Builder
	if header == nil && len(edit.Put) > 0 {
		header, tableEnd = l.readHeader(join(l.Columns)).header, len(text)
		if added.WriteString(l.header()); text == "" {
			splices = append(splices, splice{text: l.title()})
		}
	}
	for i, row := range edit.Put {
		if !found[i] {
			added.WriteString(format(header, row))
		}
	}
	if added.Len() > 0 {
		splices = append(splices, splice{tableEnd, tableEnd, added.String()})
	}
	return spliced(text, splices)
}

// splice replaces the bytes from start to end.
type splice struct {
	start, end int
	text       string
}

// spliced copies a large table once at most.
func spliced(text string, splices []splice) string {
	slices.SortStableFunc(splices, func(a, b splice) int { return a.start - b.start })
	var pieces []string
	copied := 0
	for _, each := range splices {
		pieces, copied = append(pieces, text[copied:each.start], each.text), each.end
	}
	return strings.Join(append(pieces, text[copied:]), "")
}

// prefilter spares a write of one entry from parsing every row of a large table:
// a path's cell must hold the file's name as it is.
func prefilter(edit Edit, isTopic bool) func(line) bool {
	if edit.Drop != nil || len(edit.Put) != 1 {
		return func(line) bool { return true }
	}
	key := edit.Put[0].Keys[0]
	name := strings.TrimSuffix(key[strings.LastIndexByte(key, '/')+1:], ".md")
	if escape(name) != name || !strings.Contains(key, "/") && !isTopic {
		return func(line) bool { return true }
	}
	return func(row line) bool {
		return strings.Contains(row.text, name) || row.header[row.keyAt] == "topic" && !IsSlug(leadingKey(row))
	}
}

// leadingKey returns the key's cell if it is the first, and else the whole row.
func leadingKey(row line) string {
	text := strings.TrimLeft(row.text, " |")
	if row.keyAt > 0 {
		return text
	}
	cell, _, _ := strings.Cut(text, " |")
	return cell
}

// IsSlug reports whether a cell has only lower-case letters, digits and hyphens.
func IsSlug(cell string) bool {
	return !strings.ContainsFunc(cell, func(r rune) bool { return r != '-' && (r < 'a' || r > 'z') && (r < '0' || r > '9') })
}

// Empty returns a file with the table's header and no row.
func (l Layout) Empty() string { return l.title() + l.header() }

func (l Layout) title() string { return "# " + l.Title + "\n" }

func (l Layout) header() string {
	return "\n" + join(l.Columns) + "|" + strings.Repeat("---|", len(l.Columns)) + "\n"
}

func format(header []string, row Row) string {
	cells := make([]string, len(header))
	for i, column := range header {
		if cells[i] = escape(row.Cells[column]); cells[i] == "" {
			cells[i] = blank
		}
	}
	return join(cells)
}

// update sets the cells for which the row has a value, and leaves the others.
func (l Layout) update(text string, old Listed, row Row, keyAt int) string {
	if row.Keep {
		return text
	}
	cells := slices.Clone(old.cells)
	for i, column := range old.header {
		if i == len(cells) {
			cells = append(cells, blank)
		}
		if value := escape(row.Cells[column]); value != "" && i != keyAt && value != cells[i] {
			if l.Merge != nil && cells[i] != blank && cells[i] != "" {
				value = l.Merge(column, cells[i], value)
			}
			cells[i] = value
		}
	}
	if slices.Equal(cells, old.cells) {
		return text
	}
	return join(cells)
}

func join(cells []string) string { return "| " + strings.Join(cells, " | ") + " |\n" }

// split returns a row's cells, still escaped.
func split(text string) []string {
	text = strings.TrimPrefix(strings.TrimSpace(text), "|")
	var cells []string
	start := 0
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '|':
			cells = append(cells, strings.TrimSpace(text[start:i]))
			start = i + 1
		}
	}
	if start < len(text) {
		cells = append(cells, strings.TrimSpace(text[start:]))
	}
	return cells
}

// escape keeps a value text within its cell. A bar becomes an entity, not "\|",
// because task-ai cuts rows at every bar.
func escape(value string) string {
	var out strings.Builder
	for _, letter := range strings.Join(strings.Fields(value), " ") {
		switch {
		case letter == '|':
			out.WriteString("&#124;")
		case letter == '<':
			out.WriteString("&lt;")
		case strings.ContainsRune("\\`[]", letter):
			out.WriteString(`\` + string(letter))
		case !unicode.IsControl(letter):
			out.WriteRune(letter)
		}
	}
	return out.String()
}

func unescape(cell string) string {
	if !strings.ContainsAny(cell, `\&`) {
		return cell
	}
	return strings.NewReplacer("&#124;", "|", "&lt;", "<", `\|`, "|", `\\`, `\`, "\\`", "`", `\[`, "[", `\]`, "]").Replace(cell)
}

// plain returns the name in a cell that may be code or a link.
func plain(cell string) string {
	if _, target, isLink := strings.Cut(cell, "]("); isLink && strings.HasPrefix(cell, "[") {
		cell = strings.TrimSuffix(target, ")")
	}
	if strings.HasPrefix(cell, "`") {
		cell = strings.Trim(cell, "`")
	}
	return unescape(cell)
}
