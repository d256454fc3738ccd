package sanitize

import (
	"strings"
	"unicode"
)

const wrapperTag = "external-reference"

// Wrap marks text as outside material for the model that reads it. Neither
// source nor text can end the wrapper early.
func Wrap(source string, risk Risk, text string) string {
	var out strings.Builder
	out.WriteString("<" + wrapperTag + ` source="`)
	for _, r := range source {
		switch {
		case r == '"':
			out.WriteString("&quot;")
		case r == '<':
			out.WriteString("&lt;")
		case r == '>':
			out.WriteString("&gt;")
		case unicode.IsSpace(r):
			out.WriteByte(' ')
		case unicode.IsGraphic(r):
			out.WriteRune(r)
		}
	}
	out.WriteString(`" risk="` + risk.String() + "\">\n")
	for rest := strings.TrimRight(text, "\n"); ; {
		before, after, found := strings.Cut(rest, "<")
		out.WriteString(before)
		if !found {
			break
		}
		if namesWrapper(after) {
			out.WriteString("&lt;")
		} else {
			out.WriteByte('<')
		}
		rest = after
	}
	out.WriteString("\n</" + wrapperTag + ">")
	return out.String()
}

// namesWrapper reports whether the text after a "<" makes it the wrapper's tag.
func namesWrapper(after string) bool {
	name := strings.TrimLeft(after, "/\\ \t\n")
	return len(name) >= len(wrapperTag) && strings.EqualFold(name[:len(wrapperTag)], wrapperTag)
}
