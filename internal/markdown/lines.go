package markdown

import (
	"iter"
	"strings"
)

// Line is one line of Markdown.
type Line struct {
	Text   string // with its line break
	Offset int
	// Code is true within a fenced block, the fences included.
	Code bool
	// Open is true if a fenced block goes on after this line.
	Open bool
	// Level is 1 to 6 for a heading, whose words are in Heading.
	Level   int
	Heading string
}

// Lines yields the lines of Markdown, telling headings from comments in code.
func Lines(text string) iter.Seq[Line] {
	return func(yield func(Line) bool) {
		blocks, offset := Blocks(text), 0
		for raw := range strings.Lines(text) {
			line := Line{Text: raw, Offset: offset}
			for len(blocks) > 0 && blocks[0].End < offset && !blocks[0].Unclosed {
				blocks = blocks[1:]
			}
			offset += len(raw)
			switch {
			case len(blocks) == 0 || blocks[0].Line > line.Offset:
			case blocks[0].Kind == Fenced:
				line.Code, line.Open = true, blocks[0].Unclosed || blocks[0].End > offset
			default:
				line.Level, line.Heading = blocks[0].Title(text)
			}
			if !yield(line) {
				return
			}
		}
	}
}

// Title returns the level and words of a heading that begins its line, and 0 for any other block.
func (b Block) Title(text string) (level int, words string) {
	if marks := text[b.Line:b.Start]; b.Kind != Heading || len(marks) > 3 || strings.Trim(marks, " ") != "" {
		return 0, ""
	}
	words = strings.TrimSpace(text[b.BodyStart:b.End])
	if open := strings.TrimRight(words, "#"); strings.HasSuffix(open, " ") {
		words = strings.TrimSpace(open)
	}
	return runLength(text[b.Start:b.End]), words
}

// MissingFence returns the line that would close a code block that text leaves open, or "".
func MissingFence(text string) string {
	blocks := Blocks(text)
	if len(blocks) == 0 {
		return ""
	}
	last := blocks[len(blocks)-1]
	if last.Kind != Fenced || last.End > last.BodyEnd {
		return ""
	}
	marks := strings.Map(func(r rune) rune {
		if r == '>' {
			return r
		}
		return ' '
	}, text[last.Line:last.Start])
	return marks + text[last.Start:last.BodyStart]
}

// CutAnchor takes a closing " {#anchor}" off a line.
func CutAnchor(line string) (text, anchor string) {
	if !strings.HasSuffix(line, "}") {
		return line, ""
	}
	at := strings.LastIndex(line, " {#")
	if at < 0 || strings.ContainsAny(line[at+1:], " \n") {
		return line, ""
	}
	return line[:at], line[at+len(" {#") : len(line)-1]
}

// StripAnchors removes the " {#anchor}" marks from Markdown.
func StripAnchors(text string) string {
	return mapProse(text, func(line string) string {
		line, _ = CutAnchor(line)
		return line
	})
}

// mapProse changes each line that is not code. change does not see the line break.
func mapProse(text string, change func(line string) string) string {
	var out strings.Builder
	out.Grow(len(text))
	for line := range Lines(text) {
		words := strings.TrimSuffix(line.Text, "\n")
		ending := line.Text[len(words):]
		if !line.Code {
			words = change(words)
		}
		out.WriteString(words)
		out.WriteString(ending)
	}
	return out.String()
}
