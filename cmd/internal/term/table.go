package term

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

const (
	columnGap      = "  "
	minColumnWidth = 8
)

// Column describes one column of a table.
type Column struct {
	Title string
	// Right aligns numbers.
	Right bool
	// Keep marks a column that people copy from, such as a name: it is cut
	// only when cutting all the others is not enough.
	Keep bool
}

// Table prints aligned rows. Cells may be painted, and wide characters count as
// two columns. On a terminal the widest columns are cut until the table fits.
// The header is left out where no column has a title. The spare columns, named by
// title, are left out in that order while a kept one would be cut instead.
func (s *Stream) Table(columns []Column, rows [][]string, spare ...string) {
	header := make([]string, len(columns))
	for i, column := range columns {
		header[i] = s.Paint(Bold, column.Title)
	}
	if strings.Join(header, "") != "" {
		rows = append([][]string{header}, rows...)
	}
	widths := make([]int, len(columns))
	for _, row := range rows {
		for i, cell := range row {
			widths[i] = max(widths[i], ansi.StringWidth(cell))
		}
	}
	for _, title := range spare {
		if s.Width == 0 || readableWidth(columns, widths) <= s.Width {
			break
		}
		at := slices.IndexFunc(columns, func(column Column) bool { return column.Title == title })
		columns, widths = slices.Delete(columns, at, at+1), slices.Delete(widths, at, at+1)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], at, at+1)
		}
	}
	if s.Width > 0 {
		room := s.Width - len(columnGap)*(len(columns)-1)
		shrink(widths, room, func(i int) bool { return !columns[i].Keep })
		shrink(widths, room, func(int) bool { return true })
	}
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			cells[i] = pad(cell, widths[i], columns[i].Right)
		}
		s.Println(s.Fit(strings.TrimRight(strings.Join(cells, columnGap), " ")))
	}
}

// readableWidth is what a table needs for its kept columns whole, and a few words of each other one.
func readableWidth(columns []Column, widths []int) int {
	const fewWords = 16
	total := len(columnGap) * (len(columns) - 1)
	for i, width := range widths {
		if !columns[i].Keep {
			width = min(width, fewWords)
		}
		total += width
	}
	return total
}

// shrink narrows the widest of the columns that may be cut until they all fit in room.
func shrink(widths []int, room int, mayCut func(column int) bool) {
	total := 0
	for _, width := range widths {
		total += width
	}
	for ; total > room; total-- {
		widest := -1
		for i, width := range widths {
			if mayCut(i) && width > minColumnWidth && (widest < 0 || width > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			return
		}
		widths[widest]--
	}
}

func pad(cell string, width int, right bool) string {
	cell = ansi.Truncate(cell, width, "…")
	fill := strings.Repeat(" ", width-ansi.StringWidth(cell))
	if right {
		return fill + cell
	}
	return cell + fill
}
