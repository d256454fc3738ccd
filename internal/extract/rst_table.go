package extract

import (
	"encoding/csv"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// rstRow is a table row: each cell's lines.
type rstRow struct {
	cells  [][]string
	header bool
}

func (r *rst) table(caption string, rows []rstRow) {
	r.printf("<table><caption>%s</caption>", r.inline(caption))
	for _, row := range rows {
		r.out.WriteString("<tr>")
		for _, cell := range row.cells {
			if row.header {
				r.wrapped("<th>", markdown.Dedent(cell), "</th>")
			} else {
				r.wrapped("<td>", markdown.Dedent(cell), "</td>")
			}
		}
	}
	r.out.WriteString("</table>")
}

// addLine cuts a line at the given columns and adds the pieces to the row's cells.
func (row *rstRow) addLine(line []rune, starts []int, border int) {
	if row.cells == nil {
		row.cells = make([][]string, len(starts))
	}
	for i, start := range starts {
		end := len(line)
		if i+1 < len(starts) {
			end = min(end, starts[i+1])
		}
		start = min(start+border, end)
		row.cells[i] = append(row.cells[i], strings.TrimRight(string(line[start:end]), " "))
	}
}

// gridTable reads a table drawn with + - and |. One with merged cells is kept as it is drawn.
func (r *rst) gridTable(lines []string) int {
	end := paragraphEnd(lines)
	var borders []int
	for i := range len(lines[0]) {
		if lines[0][i] == '+' {
			borders = append(borders, i)
		}
	}
	rows := []rstRow{{}}
	for _, text := range lines[1:end] {
		line := []rune(text)
		if slices.ContainsFunc(borders, func(at int) bool { return at >= len(line) || line[at] != line[0] }) {
			r.code(lines[:end], "text")
			return end
		}
		if line[0] == '|' {
			rows[len(rows)-1].addLine(line[:borders[len(borders)-1]], borders[:len(borders)-1], 1)
			continue
		}
		for i := range rows {
			rows[i].header = rows[i].header || strings.HasPrefix(text, "+=")
		}
		rows = append(rows, rstRow{})
	}
	r.table("", rows)
	return end
}

// simpleTable reads a table whose columns are marked by runs of "=".
func (r *rst) simpleTable(lines []string) int {
	var starts []int
	for i := range len(lines[0]) {
		if lines[0][i] == '=' && (i == 0 || lines[0][i-1] == ' ') {
			starts = append(starts, i)
		}
	}
	var rows []rstRow
	for i, line := range lines[1:] {
		switch {
		case line == "" || strings.Trim(line, "- ") == "":
		case strings.Trim(line, "= ") != "":
			if len(rows) == 0 || markdown.Indent(line) < starts[1] {
				rows = append(rows, rstRow{})
			}
			rows[len(rows)-1].addLine([]rune(line), starts, 0)
		case i+2 == len(lines) || lines[i+2] == "" || len(rows) == 0 || rows[0].header:
			r.table("", rows)
			return i + 2
		default:
			for y := range rows {
				rows[y].header = true
			}
		}
	}
	end := paragraphEnd(lines)
	r.code(lines[:end], "text")
	return end
}

func (r *rst) listTable(caption string, headed bool, content []string) {
	var rows []rstRow
	for i, row := range bulletItems(content) {
		rows = append(rows, rstRow{cells: bulletItems(row), header: headed && i == 0})
	}
	r.table(caption, rows)
}

func bulletItems(lines []string) [][]string {
	var items [][]string
	for len(lines) > 0 {
		item, end := hanging(lines, len(rstItem().FindString(lines[0])))
		if lines[0] != "" {
			items = append(items, item)
		}
		lines = lines[end:]
	}
	return items
}

func (r *rst) csvTable(caption, header string, content []string) {
	reader := csv.NewReader(strings.NewReader(header + "\n" + strings.Join(content, "\n")))
	reader.FieldsPerRecord, reader.TrimLeadingSpace, reader.LazyQuotes = -1, true, true
	records, err := reader.ReadAll()
	if err != nil {
		r.code(content, "csv")
		return
	}
	rows := make([]rstRow, len(records))
	for i, record := range records {
		rows[i].header = i == 0 && header != ""
		for _, field := range record {
			rows[i].cells = append(rows[i].cells, strings.Split(field, "\n"))
		}
	}
	r.table(caption, rows)
}
