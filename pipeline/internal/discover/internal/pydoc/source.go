// Package pydoc writes the docstrings of a Python module as Markdown. It reads
// the source as text: importing a module, as pydoc does, would run it.
package pydoc

import (
	"iter"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// scope is a class or function whose body is being read.
type scope struct {
	indent int
	name   string // with its classes
	// open is set for a public class: only there are nested definitions part of the API.
	open bool
}

// Markdown returns a module's docstring and its documented public classes and functions; "" if it has none.
func Markdown(module, source string) string {
	var out strings.Builder
	var scopes []scope
	// heading is what to write if the next statement is a docstring.
	heading, first := "", true
	for statement := range statements(source) {
		indent, code := markdown.Indent(statement), strings.TrimSpace(statement)
		if text, ok := stringLiteral(code); ok && (first || heading != "") {
			out.WriteString(heading + docstring(text))
		}
		heading, first = "", false
		for len(scopes) > 0 && scopes[len(scopes)-1].indent >= indent {
			scopes = scopes[:len(scopes)-1]
		}
		keyword, rest, _ := strings.Cut(strings.TrimPrefix(code, "async "), " ")
		end := strings.IndexAny(rest, "([:")
		if keyword != "def" && keyword != "class" || end < 0 || !strings.HasSuffix(code, ":") {
			continue
		}
		name := strings.TrimSpace(rest[:end])
		public := !strings.HasPrefix(name, "_") || name == "__init__" || name == "__call__"
		if len(scopes) > 0 {
			outer := scopes[len(scopes)-1]
			name, public = outer.name+"."+name, public && outer.open
		}
		if public {
			signature := strings.Join(markdown.Dedent(strings.Split(strings.TrimRight(statement, ": \t"), "\n")), "\n")
			heading = markdown.HeadingLine(min(2+len(scopes), 3), keyword+" "+markdown.Code(name), name) + markdown.Fence("python", signature)
		}
		scopes = append(scopes, scope{indent, name, public && keyword == "class"})
	}
	if out.Len() == 0 {
		return ""
	}
	return markdown.HeadingLine(1, "Module "+markdown.Code(module), "") + out.String()
}

// statements yields logical lines, without comments and blank lines.
func statements(source string) iter.Seq[string] {
	return func(yield func(string) bool) {
		var line strings.Builder
		depth := 0
		source += "\n"
		for i := 0; i < len(source); i++ {
			switch c := source[i]; c {
			case '#':
				i += strings.IndexByte(source[i:], '\n') - 1
				continue
			case '"', '\'':
				end := stringEnd(source, i)
				line.WriteString(source[i:end])
				i = end - 1
				continue
			case '(', '[', '{':
				depth++
			case ')', ']', '}':
				depth = max(depth-1, 0)
			case '\n':
				if depth == 0 && (i == 0 || source[i-1] != '\\') {
					if strings.TrimSpace(line.String()) != "" && !yield(line.String()) {
						return
					}
					line.Reset()
					continue
				}
			}
			line.WriteByte(source[i])
		}
	}
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(source string, start int) int {
	quote := source[start : start+1]
	if strings.HasPrefix(source[start:], quote+quote+quote) {
		quote += quote + quote
	}
	for i := start + len(quote); i < len(source); i++ {
		switch {
		case source[i] == '\\':
			i++
		case strings.HasPrefix(source[i:], quote):
			return i + len(quote)
		case source[i] == '\n' && len(quote) == 1:
			return i
		}
	}
	return len(source)
}

// stringLiteral returns the value of a statement that is one string and nothing else.
func stringLiteral(code string) (string, bool) {
	literal := strings.TrimLeft(code, "rRuU")
	if len(literal) < 2 || literal[0] != '"' && literal[0] != '\'' || stringEnd(literal, 0) != len(literal) {
		return "", false
	}
	quotes := 1
	if len(literal) >= 6 && literal[1] == literal[0] {
		quotes = 3
	}
	text := literal[quotes : len(literal)-quotes]
	if code[0] != 'r' && code[0] != 'R' && strings.Contains(text, `\`) {
		text = strings.NewReplacer(`\\`, `\`, "\\\n", "", `\"`, `"`, `\'`, "'").Replace(text)
	}
	return text, true
}
