package library

import (
	"iter"
	"strings"
	"unicode"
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
		offset, fence, fenceIndent := 0, "", 0
		for raw := range strings.Lines(text) {
			line := Line{Text: raw, Offset: offset, Code: fence != ""}
			offset += len(raw)
			content := strings.TrimLeft(raw, " \t")
			if fence == "" {
				content = trimListMarker(content)
			}
			indent := len(raw) - len(content)
			mark := fenceMark(content)
			switch {
			case fence != "":
				if strings.HasPrefix(mark, fence) && indent < fenceIndent+4 && strings.TrimSpace(content[len(mark):]) == "" {
					fence = ""
				}
			case mark != "" && (mark[0] == '~' || !strings.Contains(content[len(mark):], "`")):
				fence, fenceIndent, line.Code = mark, indent, true
			default:
				line.Level, line.Heading = parseHeading(raw)
			}
			line.Open = fence != ""
			if !yield(line) {
				return
			}
		}
	}
}

// trimListMarker removes a leading "- " or "1. ", after which a fence may open.
func trimListMarker(line string) string {
	rest := strings.TrimLeft(line, "0123456789")
	markers := "-*+"
	if len(rest) < len(line) {
		markers = ".)"
	}
	if len(rest) > 1 && rest[1] == ' ' && strings.IndexByte(markers, rest[0]) >= 0 {
		return strings.TrimLeft(rest[1:], " ")
	}
	return line
}

// fenceMark returns the run of three or more backticks or tildes that starts line.
func fenceMark(line string) string {
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return ""
	}
	return line[:len(line)-len(strings.TrimLeft(line, line[:1]))]
}

func parseHeading(line string) (level int, words string) {
	content := strings.TrimLeft(line, " ")
	if len(line)-len(content) > 3 || !strings.HasPrefix(content, "#") {
		return 0, ""
	}
	rest := strings.TrimLeft(content, "#")
	level = len(content) - len(rest)
	if level > 6 || rest != "" && strings.TrimLeftFunc(rest, unicode.IsSpace) == rest {
		return 0, ""
	}
	words = strings.TrimSpace(rest)
	if open := strings.TrimRight(words, "#"); strings.HasSuffix(open, " ") {
		words = strings.TrimSpace(open)
	}
	return level, words
}

// Section returns the text under the first "## heading", up to the next heading
// of that level or above. Case does not matter. It is "" if there is none.
func Section(body, heading string) string {
	start := -1
	for line := range Lines(body) {
		switch {
		case start < 0 && line.Level == 2 && strings.EqualFold(line.Heading, heading):
			start = line.Offset + len(line.Text)
		case start >= 0 && (line.Level == 1 || line.Level == 2):
			return strings.Trim(body[start:line.Offset], "\n")
		}
	}
	if start < 0 {
		return ""
	}
	return strings.Trim(body[start:], "\n")
}

// firstTitle returns the document's title: its first heading, if that is of level 1.
func firstTitle(body string) string {
	previous := ""
	for line := range Lines(body) {
		text := strings.TrimSpace(line.Text)
		switch {
		case line.Level == 1:
			return line.Heading
		case line.Level > 1:
			return ""
		case !line.Code && previous != "" && strings.HasPrefix(text, "===") && strings.Trim(text, "=") == "":
			return previous
		}
		previous = text
	}
	return ""
}

// describe returns the paragraph that best stands for a body.
func describe(body string, kind Kind) string {
	if kind == KindPrompt {
		if paragraph := firstParagraph(Section(body, "Optimized Prompt")); paragraph != "" {
			return paragraph
		}
	}
	return firstParagraph(body)
}

func firstParagraph(body string) string {
	var lines []string
	for line := range Lines(body) {
		text := strings.TrimSpace(line.Text)
		switch {
		case text != "" && !line.Code && strings.Trim(text, "=-*_") == "":
			lines = nil // A rule, or the line under a heading.
		case text != "" && !line.Code && line.Level == 0 && (len(lines) > 0 || startsProse(text)):
			lines = append(lines, text)
		case len(lines) > 0:
			return strings.Join(lines, " ")
		}
	}
	return strings.Join(lines, " ")
}

// startsProse is false for tables, HTML and badges.
func startsProse(line string) bool {
	return line[0] != '|' && line[0] != '<' && !strings.HasPrefix(line, "![") && !strings.HasPrefix(line, "[![")
}

// MissingFence returns the line that would close a code block that text leaves open, or "".
func MissingFence(text string) string {
	opening := ""
	for line := range Lines(text) {
		if !line.Open {
			opening = ""
		} else if opening == "" {
			opening = line.Text
		}
	}
	start := strings.IndexAny(opening, "`~")
	if start < 0 {
		return ""
	}
	return strings.Repeat(" ", start) + fenceMark(opening[start:])
}

// NothingFound is the one line of a researched section that has no passage.
const NothingFound = "Nothing found in the sources within the budget."
