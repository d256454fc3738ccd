package extract

import (
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Spans repeat a cell, so a small page could ask for a huge table.
const (
	maxColumns      = 64
	maxRepeatedCell = 300
	spareForCell    = 8
)

// tableRows lists a table's own cells, row by row.
func tableRows(table *html.Node) [][]*html.Node {
	var rows [][]*html.Node
	for _, c := range elements(table) {
		switch c.DataAtom {
		case atom.Thead, atom.Tbody, atom.Tfoot:
			rows = append(rows, tableRows(c)...)
		case atom.Tr:
			if cells := elements(c); cells != nil {
				rows = append(rows, cells)
			}
		}
	}
	return rows
}

// gridRows reads a table that is built from <div>s, its header cells first.
func gridRows(n *html.Node) [][]*html.Node {
	if role := attr(n, "role"); role == "table" || role == "grid" {
		var rows [][]*html.Node
		find(n, func(c *html.Node) bool {
			if attr(c, "role") == "row" && c.FirstChild != nil {
				rows = append(rows, elements(c))
			}
			return false
		})
		return rows
	}
	if first := content(n.FirstChild); first == nil || !hasClass(first, "table-header") {
		return nil
	}
	cells := elements(n)
	columns := slices.IndexFunc(cells, func(c *html.Node) bool { return !hasClass(c, "table-header") })
	if columns < 2 || len(cells)%columns != 0 {
		return nil
	}
	return slices.Collect(slices.Chunk(cells, columns))
}

func isHeaderCell(n *html.Node) bool {
	return n.DataAtom == atom.Th && attr(n, "scope") != "row" || n.Parent != nil && n.Parent.Parent != nil && n.Parent.Parent.DataAtom == atom.Thead ||
		attr(n, "role") == "columnheader" || hasClass(n, "table-header")
}

func (r *renderer) table(n *html.Node) {
	if label := admonitionLabel(n); label != "" {
		r.admonition(n, label)
		return
	}
	if code, ok := codeRows(n); ok {
		r.code(n, code)
		return
	}
	rows := tableRows(n)
	if len(rows) == 1 && len(rows[0]) == 2 && findTag(rows[0][1], atom.Pre) != nil && isNumbers(textOf(rows[0][0])) {
		r.children(rows[0][1]) // code beside its line numbers
		return
	}
	if len(rows) > 1 && len(rows[0]) == 1 && isHeaderCell(rows[0][0]) && leadingElement(rows[0][0], isSignature) != nil {
		// Each row is a definition, and the header only names its parts.
		remove(rows[0][0])
		r.definitions(n)
		return
	}
	if isLayout(n, rows) {
		r.children(n)
		return
	}
	for _, c := range elements(n) {
		if c.DataAtom == atom.Caption {
			r.term(c)
		}
	}
	r.dataTable(rows)
}

// layoutRow keeps cells that hold only words, such as a type and a name, on one line.
func (r *renderer) layoutRow(row *html.Node) {
	for _, cell := range elements(row) {
		if find(cell, isBlock) != nil {
			r.node(cell)
			continue
		}
		r.space = true
		r.children(cell)
	}
}

// isLayout tells a table that arranges a page from one that holds data.
func isLayout(table *html.Node, rows [][]*html.Node) bool {
	widest, headed := 0, false
	for _, row := range rows {
		filled := 0
		for _, cell := range row {
			if hasText(cell) || findTag(cell, atom.Img) != nil && len(rows) > 1 {
				filled++
			}
			headed = headed || cell.DataAtom == atom.Th
		}
		widest = max(widest, filled)
	}
	if widest < 2 || attr(table, "role") == "presentation" {
		return true
	}
	return !headed && (find(table, func(c *html.Node) bool { return c.DataAtom == atom.Table || isHeading(c) }) != nil || len(rows) == 1 && !isShort(table, 350))
}

// spread places each cell in every column and row that it spans.
func spread(rows [][]*html.Node) [][]*html.Node {
	grid := make([][]*html.Node, len(rows))
	spare := 0 // how many more places spans may fill
	for _, row := range rows {
		spare += spareForCell * len(row)
	}
	span := func(cell *html.Node, key string, most int) int {
		value := attr(cell, key)
		if value == "" || spare <= 0 {
			return 1
		}
		n, err := strconv.Atoi(value)
		if err != nil || n < 0 {
			return 1
		}
		if n == 0 && key == "rowspan" {
			return most
		}
		return max(1, min(n, most))
	}
	for y, row := range rows {
		x := 0
		for _, cell := range row {
			for x < len(grid[y]) && grid[y][x] != nil {
				x++
			}
			width, height := span(cell, "colspan", maxColumns-x), 1
			if x < maxColumns {
				height = span(cell, "rowspan", len(rows)-y)
			}
			for dy := range height {
				for len(grid[y+dy]) < x+width {
					grid[y+dy] = append(grid[y+dy], nil)
					spare--
				}
				for dx := range width {
					grid[y+dy][x+dx] = cell
				}
			}
			x += width
		}
	}
	return grid
}

func (r *renderer) dataTable(rows [][]*html.Node) {
	grid := spread(rows)
	headers, columns := 0, 0
	for headers < len(rows)-1 && !slices.ContainsFunc(rows[headers], func(c *html.Node) bool { return !isHeaderCell(c) && hasText(c) }) {
		headers++
	}
	needsBlocks, cells := false, 0
	for _, row := range grid {
		columns = max(columns, len(row))
	}
	for _, row := range rows {
		cells += len(row)
		for _, cell := range row {
			needsBlocks = needsBlocks || find(cell, func(c *html.Node) bool { return c.DataAtom == atom.Pre || c.DataAtom == atom.Table || isHeading(c) }) != nil
		}
	}
	r.flushLabel()
	names := r.columnNames(grid[:headers], columns)
	if needsBlocks || columns > maxColumns || columns*len(rows) > spareForCell*cells+1000 {
		r.records(names, grid[headers:])
		return
	}
	table := appendRow(nil, names)
	table = append(append(table, strings.Repeat("| --- ", columns)...), '|')
	texts := map[*html.Node]string{}
	for _, row := range grid[headers:] {
		cells := make([]string, columns)
		for x, cell := range row {
			if cell == nil || x > 0 && row[x-1] == cell {
				continue
			}
			text, repeated := texts[cell]
			if !repeated {
				text = r.cell(cell)
				texts[cell] = text
			} else if len(text) > maxRepeatedCell || len(table) > 1<<20 {
				text = "(as above)"
			}
			cells[x] = text
		}
		if slices.ContainsFunc(cells, func(text string) bool { return text != "" }) {
			table = appendRow(append(table, '\n'), cells)
			table = table[:len(table)-1]
		}
	}
	r.block(table)
}

func (r *renderer) cell(n *html.Node) string {
	return r.oneLine(n, inlineState{cell: true, strong: isHeaderCell(n)})
}

// columnNames joins stacked header rows, as Markdown has only one.
func (r *renderer) columnNames(headers [][]*html.Node, columns int) []string {
	names := make([]string, columns)
	for y, row := range headers {
		for x, cell := range row {
			if cell == nil || y > 0 && x < len(headers[y-1]) && headers[y-1][x] == cell {
				continue
			}
			if text := r.cell(cell); names[x] == "" || text == "" {
				names[x] += text
			} else {
				names[x] += " / " + text
			}
		}
	}
	return names
}

func appendRow(table []byte, cells []string) []byte {
	for _, cell := range cells {
		table = append(append(append(table, "| "...), strings.ReplaceAll(cell, "|", `\|`)...), ' ')
	}
	return append(table, "|\n"...)
}

// records writes a table whose cells hold code or tables, which a Markdown
// table can't: row after row, each value after its column's name.
func (r *renderer) records(names []string, grid [][]*html.Node) {
	long := map[*html.Node]bool{} // written, and not worth repeating
	for y, row := range grid {
		for x, cell := range row {
			if cell == nil || !hasText(cell) || x > 0 && row[x-1] == cell || long[cell] {
				continue
			}
			long[cell] = len(grid) > 1000 || !isShort(cell, maxRepeatedCell) || find(cell, isBlock) != nil
			if name := strings.TrimRight(names[x], ":"); name != "" && (len(name) < maxRepeatedCell || y == 0) {
				r.label = "**" + name + ":**"
			}
			r.children(cell)
			r.endParagraph()
			r.flushLabel()
		}
	}
}
