package library

import (
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// firstTitle returns the document's title: its first heading, if that is of level 1.
func firstTitle(body string) string {
	previous := ""
	for line := range markdown.Lines(body) {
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
	for line := range markdown.Lines(body) {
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
