// Package code cuts source files into tokens and statements. That is enough to
// find declarations, comments and messages in any version of a language, and in
// a file with faults.
package code

import "strings"

// Language is spelled as a fenced block names it.
type Language string

// The languages that Scan knows. TypeScript stands for JavaScript too.
const (
	Go         Language = "go"
	TypeScript Language = "ts"
	Python     Language = "python"
	Rust       Language = "rust"
)

// Kind is a token's class.
type Kind uint8

// The kinds of token. None is what lies outside the file.
const (
	None Kind = iota
	Word      // a name, a keyword, a number or a regular expression
	String
	Mark
	Open
	Close
)

// maxDepth bounds the nesting of brackets, and so every reader's recursion.
const maxDepth = 100

type token struct {
	start, end, line int32
	// match is the place of an opening bracket's partner.
	match int32
	kind  Kind
	// implied is the brace or semicolon for which Python's indentation stands.
	implied byte
	first   bool // on its line
}

// File is a scanned source file. Tokens are named by their place in it, and comments lie between them.
type File struct {
	Text     string
	Language Language
	tokens   []token
}

type scanner struct {
	*File
	open    []int
	indents []int
}

// Scan never fails: a bracket without a partner ends with the file.
func Scan(language Language, text string) *File {
	s := scanner{File: &File{Text: text, Language: language, tokens: make([]token, 0, len(text)/12)}}
	line, lineStart, first := int32(1), 0, true
	for at := 0; at < len(text); {
		end := at + 1
		switch c := text[at]; {
		case c == ' ' || c == '\t' || c == '\f':
		case c == '\n':
			line, lineStart, first = line+1, end, true
		case c == '\\' && strings.HasPrefix(text[end:], "\n"):
			line, end = line+1, end+1
		default:
			if end = s.commentEnd(at); end == at {
				if first && language == Python && len(s.open) == len(s.indents) {
					s.indent(at - lineStart)
				}
				t := token{start: int32(at), line: line, first: first}
				t.kind, end = s.next(at)
				t.end, first = int32(end), false
				s.add(t)
			}
			line += int32(strings.Count(text[at:end], "\n"))
		}
		at = end
	}
	for _, at := range s.open {
		s.tokens[at].match = int32(len(s.tokens))
	}
	return s.File
}

func (s *scanner) add(t token) {
	switch n := len(s.open); {
	case t.kind == Open && n < maxDepth:
		s.open = append(s.open, len(s.tokens))
	case t.kind == Close && n > 0 && (t.implied != 0 || n > len(s.indents)):
		s.tokens[s.open[n-1]].match, s.open = int32(len(s.tokens)), s.open[:n-1]
	case t.kind == Open || t.kind == Close:
		t.kind = Mark
	}
	s.tokens = append(s.tokens, t)
}

// indent gives Python the braces and semicolons of the other languages.
func (s *scanner) indent(width int) {
	if len(s.tokens) == 0 {
		return
	}
	last := s.tokens[len(s.tokens)-1]
	imply := func(kind Kind, mark byte) {
		s.add(token{start: last.end, end: last.end, line: last.line, kind: kind, implied: mark})
	}
	if s.At(len(s.tokens)-1) == ":" && len(s.open) < maxDepth && width > 0 && (len(s.indents) == 0 || width > s.indents[len(s.indents)-1]) {
		imply(Open, '{')
		s.indents = append(s.indents, width)
		return
	}
	imply(Mark, ';')
	for n := len(s.indents); n > 0 && width < s.indents[n-1]; n-- {
		imply(Close, '}')
		s.indents = s.indents[:n-1]
	}
}

// commentEnd returns at itself where no comment starts there.
func (f *File) commentEnd(at int) int {
	rest := f.Text[at:]
	switch {
	case f.Language == Python && rest[0] == '#', f.Language != Python && strings.HasPrefix(rest, "//"), at == 0 && strings.HasPrefix(rest, "#!/"):
		return f.after(at, "\n", 0)
	case f.Language != Python && strings.HasPrefix(rest, "/*"):
		return f.after(at+2, "*/", 2)
	}
	return at
}

// after returns where mark next stands, plus extra; or the end of the text.
func (f *File) after(from int, mark string, extra int) int {
	if n := strings.Index(f.Text[from:], mark); n >= 0 {
		return from + n + extra
	}
	return len(f.Text)
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_' || c == '$' || c >= 0x80
}

func (s *scanner) next(at int) (Kind, int) {
	text, end := s.Text, at
	for end < len(text) && isWordByte(text[end]) {
		end++
	}
	if word, rest := text[at:end], text[end:]; word != "" {
		hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
		switch {
		case s.Language == Rust && (word == "r" || word == "br") && strings.HasPrefix(rest[hashes:], `"`):
			return String, s.after(end+hashes+1, `"`+rest[:hashes], 1+hashes)
		case s.Language == Python && len(word) <= 2 && strings.Trim(word, "rRbBuUfFt") == "" && rest != "" && (rest[0] == '"' || rest[0] == '\''):
			return String, s.stringEnd(end, 0)
		}
		return Word, end
	}
	switch c, rest := text[at], text[at+1:]; {
	case c == '(' || c == '[' || c == '{':
		return Open, at + 1
	case c == ')' || c == ']' || c == '}':
		return Close, at + 1
	case c == '\'' && s.Language == Rust && len(rest) > 1 && isWordByte(rest[0]) && rest[0] < 0x80 && rest[1] != '\'':
		return Mark, at + 1 // a lifetime
	case c == '`' && s.Language == Go:
		return String, s.after(at+1, "`", 1)
	case c == '"' || c == '\'' || c == '`' && s.Language == TypeScript:
		return String, s.stringEnd(at, 0)
	case c == '/' && s.Language == TypeScript && s.expectsValue():
		return Word, s.patternEnd(at)
	case (c == '=' || c == '-') && strings.HasPrefix(rest, ">"), c == ':' && s.Language == Rust && strings.HasPrefix(rest, ":"), c == '=' && strings.HasPrefix(rest, "="):
		return Mark, at + 2
	}
	return Mark, at + 1
}

func (s *scanner) stringEnd(start, depth int) int {
	text := s.Text
	quote := text[start : start+1]
	if s.Language == Python && start+2 < len(text) && text[start+1] == quote[0] && text[start+2] == quote[0] {
		quote = text[start : start+3]
	}
	oneLine := len(quote) == 1 && quote != "`" && (s.Language != Rust || quote == "'")
	braces := 0 // open in a template's ${…}
	for i := start + len(quote); i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case braces > 0 && depth < maxDepth && (c == '`' || c == '"' || c == '\''):
			i = s.stringEnd(i, depth+1) - 1
		case c == quote[0] && strings.HasPrefix(text[i:], quote):
			return i + len(quote)
		case c == '\n' && oneLine:
			return i
		case c == '{' && quote == "`" && (braces > 0 || text[i-1] == '$' && text[i-2] != '\\'):
			braces++
		case c == '}' && braces > 0:
			braces--
		}
	}
	return len(text)
}

// expectsValue tells a slash that opens a regular expression from one that divides.
func (s *scanner) expectsValue() bool {
	last := len(s.tokens) - 1
	return s.Kind(last) == Open || s.Kind(last) == Mark && s.At(last) != "<" || s.At(last) == "return"
}

func (s *scanner) patternEnd(start int) int {
	const longest = 2000
	inClass := false
	for i := start + 1; i < min(len(s.Text), start+longest) && s.Text[i] != '\n'; i++ {
		switch c := s.Text[i]; {
		case c == '\\':
			i++
		case c == '[' || c == ']':
			inClass = c == '['
		case c == '/' && !inClass:
			return i + 1
		}
	}
	return start + 1
}
