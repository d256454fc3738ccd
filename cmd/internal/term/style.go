package term

import (
	"fmt"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style is a text attribute, as the parameters of a colour sequence.
type Style string

// The styles use the terminal's own palette, so they suit light and dark themes.
const (
	Bold    Style = "1"
	Dim     Style = "2"
	Good    Style = "32"
	Warning Style = "33"
	Bad     Style = "31"
	Accent  Style = "36"
	Match   Style = "1;33"
)

// Paint returns text in the style, or unchanged where the stream has no colour.
func (s *Stream) Paint(style Style, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}

// Swatch returns a block of the colour and a space, or "" where the stream has no colour.
func (s *Stream) Swatch(red, green, blue uint8) string {
	if !s.Colour {
		return ""
	}
	return s.Paint(Style(fmt.Sprintf("38;2;%d;%d;%d", red, green, blue)), "██ ")
}

// Highlight paints the byte ranges of text, which must be in order, as matches.
func (s *Stream) Highlight(text string, ranges [][2]int) string {
	var out strings.Builder
	done := 0
	for _, r := range ranges {
		if r[0] < done || r[1] < r[0] || r[1] > len(text) {
			continue
		}
		out.WriteString(text[done:r[0]])
		out.WriteString(s.Paint(Match, text[r[0]:r[1]]))
		done = r[1]
	}
	out.WriteString(text[done:])
	return out.String()
}

// Wrap indents text and, on a terminal, breaks its lines to fit.
func (s *Stream) Wrap(indent, text string) string {
	if room := s.Width - ansi.StringWidth(indent); s.Width > 0 && room >= minColumnWidth {
		text = ansi.Wrap(text, room, "")
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if line != "" {
			lines[i] = indent + line
		}
	}
	return strings.Join(lines, "\n")
}

// Fit cuts one line to the terminal's width.
func (s *Stream) Fit(line string) string {
	if s.Width == 0 {
		return line
	}
	return ansi.Truncate(line, s.Width, "…")
}

// Count returns "1 entry" or "3 entries".
func Count(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
