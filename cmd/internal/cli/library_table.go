package cli

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
)

// printTable leaves out the spare columns, by title and in that order, while the
// terminal is so narrow that a name or a date would be cut instead.
func printTable(out *term.Stream, columns []term.Column, rows [][]string, spare ...string) {
	for _, title := range spare {
		if out.Width == 0 || readableWidth(columns, rows) <= out.Width {
			break
		}
		at := slices.IndexFunc(columns, func(column term.Column) bool { return column.Title == title })
		columns = slices.Delete(columns, at, at+1)
		for i := range rows {
			rows[i] = slices.Delete(rows[i], at, at+1)
		}
	}
	out.Table(columns, rows)
}

// readableWidth is what a table needs for its kept columns whole, and a few words of each other one.
func readableWidth(columns []term.Column, rows [][]string) int {
	const gap, fewWords = 2, 16
	total := -gap
	for i, column := range columns {
		width := len(column.Title)
		for _, row := range rows {
			width = max(width, ansi.StringWidth(row[i]))
		}
		if !column.Keep {
			width = min(width, fewWords)
		}
		total += gap + width
	}
	return total
}

// distinctNames returns each match's id, or its path where another has that id too.
func distinctNames(matches []query.Match) []string {
	bearers := map[string]int{}
	for _, match := range matches {
		bearers[match.ID]++
	}
	names := make([]string, len(matches))
	for i, match := range matches {
		if names[i] = match.ID; bearers[match.ID] > 1 {
			names[i] = match.Path
		}
	}
	return names
}
