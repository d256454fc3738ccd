package markdown

import (
	"strings"
	"unicode"
)

// Fence returns code as a fenced block that the code cannot close, with a blank line after it.
func Fence(language, code string) string {
	fence := strings.Repeat("`", max(3, mostBackticks(code)+1))
	return fence + language + "\n" + strings.Trim(code, "\n") + "\n" + fence + "\n\n"
}

// Code returns text as inline code that the text cannot close.
func Code(text string) string { return string(AppendCode(nil, text)) }

// AppendCode appends [Code] to a line.
func AppendCode(line []byte, text string) []byte {
	if most := mostBackticks(text); most > 0 {
		ticks := strings.Repeat("`", most+1)
		return append(line, ticks+" "+text+" "+ticks...)
	}
	return append(append(append(line, '`'), text...), '`')
}

// mostBackticks measures the longest run of them.
func mostBackticks(text string) (most int) {
	for at := strings.IndexByte(text, '`'); at >= 0; at = strings.IndexByte(text, '`') {
		run := runLength(text[at:])
		most, text = max(most, run), text[at+run:]
	}
	return most
}

// Escape protects plain text from being read as Markdown. It adds as few
// backslashes as it can, so that snake_case and a * b stay searchable, and
// leaves `code` as its author meant it.
func Escape(text string) string {
	var escaped strings.Builder
	runes := []rune(" " + text + " ")
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
	ticks, inCode := strings.Count(text, "`"), false
	for i := 1; i < len(runes)-1; i++ {
		before, r, after := runes[i-1], runes[i], runes[i+1]
		special := false
		switch r {
		case '`':
			special = ticks%2 == 1
			inCode = !special && !inCode
		case '*':
			special = before != ' ' || after != ' '
		case '_':
			special = !inWord(before) && after != ' '
		case '<':
			special = unicode.IsLetter(after) || strings.ContainsRune("/!?", after)
		case '(':
			special = before == ']'
		case '\\':
			special = unicode.IsPunct(after) || unicode.IsSymbol(after)
		}
		if special && !inCode {
			escaped.WriteByte('\\')
		}
		escaped.WriteRune(r)
	}
	return escaped.String()
}

// Paragraph returns Markdown text on one line that cannot open another kind of
// block, with a blank line after it; "" if there is no text.
func Paragraph(text string) string {
	text = strings.Join(strings.Fields(text), " ")
	switch {
	case text == "":
		return ""
	case strings.ContainsAny(text[:1], "#>|"), strings.HasPrefix(text, "~~~"), strings.HasPrefix(text, "```"):
		text = `\` + text
	}
	return text + "\n\n"
}

// HeadingLine returns a heading with its anchor, if it has one.
func HeadingLine(level int, title, anchor string) string {
	if anchor != "" {
		title += " {#" + anchor + "}"
	}
	return strings.Repeat("#", level) + " " + title + "\n\n"
}

// Dedent removes the indentation that all non-blank lines share.
func Dedent(lines []string) []string {
	shared, dedented := CommonIndent(lines), make([]string, len(lines))
	for i, line := range lines {
		dedented[i] = strings.TrimRight(line[min(shared, Indent(line)):], " \t")
	}
	return dedented
}

// CommonIndent is the margin that all the lines with text share.
func CommonIndent(lines []string) int {
	least := -1
	for _, line := range lines {
		if indent := Indent(line); strings.TrimSpace(line) != "" && (least < 0 || indent < least) {
			least = indent
		}
	}
	return max(least, 0)
}

// Indent counts a line's leading spaces and tabs.
func Indent(line string) int { return len(line) - len(strings.TrimLeft(line, " \t")) }
