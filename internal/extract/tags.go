package extract

import (
	"slices"
	"strings"
)

// syntax is one way to write a generator's tags.
type syntax struct{ open, close string }

var (
	jsx      = syntax{"<", ">"}
	liquid   = syntax{"{%", "%}"} // also GitBook's and Markdoc's
	syntaxes = []syntax{{"{{<", ">}}"}, {"{{%", "%}}"}, liquid, jsx}
)

// tag is a component's, a shortcode's or a Liquid tag.
type tag struct {
	syntax
	name           string
	props          []prop
	closing, empty bool
	length         int
}

// prop is a tag's argument. One that is given by its place has no key.
type prop struct {
	key, value string
	script     bool // the value is JavaScript that is more than a string, a number or a truth
	template   bool // it was written in backticks, as code is
}

// take removes the first of the props that has text, and returns that.
func (t *tag) take(keys ...string) string {
	for _, key := range keys {
		if at := slices.IndexFunc(t.props, func(p prop) bool { return p.key == key && !p.script }); at >= 0 {
			value := t.props[at].value
			t.props = slices.Delete(t.props, at, at+1)
			return value
		}
	}
	return ""
}

func (t *tag) has(keys ...string) bool {
	return slices.ContainsFunc(t.props, func(p prop) bool { return slices.Contains(keys, p.key) })
}

func isComponent(name string) bool {
	return len(name) > 1 && name[0] >= 'A' && name[0] <= 'Z' && (name != strings.ToUpper(name))
}

// readTag reads the tag that text starts with. Its length is 0 if there is none.
func (d *dialect) readTag(text string) (t tag) {
	which := slices.IndexFunc(syntaxes, func(s syntax) bool { return strings.HasPrefix(text, s.open) })
	if which < 0 || d.lookahead <= 0 {
		return tag{}
	}
	t.syntax = syntaxes[which]
	rest := text[len(t.open):]
	defer func() { d.lookahead -= len(text) - len(rest) }()
	if t.syntax != jsx {
		rest = strings.TrimLeft(rest, "- \n")
	}
	rest, t.closing = strings.CutPrefix(rest, "/")
	if t.name, rest = t.cutWord(rest); t.syntax == liquid && !t.closing {
		t.name, t.closing = strings.CutPrefix(t.name, "end")
	}
	if t.name == "" || !isLetter(t.name[0]) || t.syntax == jsx && (!isComponent(t.name) || tagName(t.name) != t.name) {
		return tag{}
	}
	for len(t.props) < 100 {
		rest = strings.TrimLeft(rest, " \t\n")
		if after, ended := strings.CutPrefix(strings.TrimLeft(rest[:min(len(rest), 5)], "/- "), t.close); ended {
			t.empty, t.length = rest[0] == '/', len(text)-len(rest)+min(len(rest), 5)-len(after)
			return t
		}
		var p prop
		if p.key, rest = t.cutWord(rest); p.key != "" && !strings.HasPrefix(rest, "=") {
			if p.value = "true"; t.syntax != jsx {
				p = prop{value: p.key}
			}
		} else if rest = strings.TrimPrefix(rest, "="); rest == "" {
			break
		} else if quote := rest[0]; quote == '"' || quote == '\'' || quote == '`' {
			var closed bool
			if p.value, rest, closed = strings.Cut(rest[1:], rest[:1]); !closed {
				break
			}
		} else if length := d.valueLength(rest); length > 0 {
			p, rest = scriptProp(p.key, rest[1:length-1]), rest[length:]
		} else if p.value, rest = t.cutWord(rest); p.value == "" {
			break
		}
		t.props = append(t.props, p)
	}
	return tag{}
}

// cutWord takes a name, a key or a value without quotes off text.
func (s syntax) cutWord(text string) (word, rest string) {
	end := 0
	for end < len(text) && text[end] > ' ' && strings.IndexByte("=\"'`{<", text[end]) < 0 && !strings.HasPrefix(strings.TrimPrefix(text[end:], "/"), s.close) {
		end++
	}
	return text[:end], text[end:]
}

// valueLength measures the JavaScript string or bracket that text starts with. It is 0 for anything else, and for one that is never closed.
func (d *dialect) valueLength(text string) int {
	if text == "" || strings.IndexByte("{[(\"'`", text[0]) < 0 {
		return 0
	}
	depth, quote, opened := 0, byte(0), 0
	for i := 0; i < len(text) && d.lookahead > 0; i++ {
		d.lookahead--
		switch c := text[i]; {
		case quote != 0 && c == '\\':
			i++
		case quote != 0 && c == '\n' && quote != '`':
			if quote, i = 0, opened; depth == 0 { // an apostrophe
				return 0
			}
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case c == '"' || c == '`' || c == '\'' && (i == 0 || !isLetter(text[i-1])):
			quote, opened = c, i
		case c == '{' || c == '[' || c == '(':
			depth++
		case c == '}' || c == ']' || c == ')':
			depth--
		}
		if depth == 0 && quote == 0 {
			return i + 1
		}
	}
	return 0
}

// scriptProp reads a JavaScript expression.
func scriptProp(key, source string) prop {
	source = strings.TrimSpace(source)
	if source == "true" || source == "false" || source == "null" || strings.Trim(source, "-.0123456789") == "" {
		return prop{key: key, value: source}
	}
	var value strings.Builder
	raw := false
	if before, _, found := strings.Cut(source, "`"); found && (before == "String.raw" || before == "dedent") {
		source, raw = source[len(before):], before != "dedent"
	}
	quote := source[0]
	for i := 1; i < len(source) && strings.IndexByte("\"'`", quote) >= 0; i++ {
		c := source[i]
		if c == quote {
			rest := strings.TrimSpace(source[i+1:])
			if rest == "" || rest == ".trim()" {
				return prop{key: key, value: value.String(), template: quote == '`'}
			}
			if rest = strings.TrimSpace(strings.TrimPrefix(rest, "+")); rest == "" || rest[0] != quote {
				break
			}
			i = len(source) - len(rest) // strings that are joined
			continue
		}
		if c == '\\' && i+1 < len(source) && !raw {
			i++
			if at := strings.IndexByte("nt", source[i]); at >= 0 {
				c = "\n\t"[at]
			} else if c = source[i]; isAlphanumeric(c) {
				value.WriteByte('\\')
			}
		}
		value.WriteByte(c)
	}
	return prop{key: key, value: source, script: true}
}

// members reads the entries of a JavaScript object or array. It is nil for any other expression.
func (d *dialect) members(source string) (members []prop) {
	if source == "" || source[0] != '{' && source[0] != '[' || d.valueLength(source) != len(source) {
		return nil
	}
	key, start := "", 1
	for i := 1; i < len(source); i += max(1, d.valueLength(source[i:])) {
		switch c := source[i]; {
		case c == ':' && key == "" && source[0] == '{':
			key, start = strings.Trim(source[start:i], " \t\n\"'"), i+1
		case c == ',' || i == len(source)-1:
			if !isBlank(source[start:i]) {
				members = append(members, scriptProp(key, source[start:i]))
			}
			key, start = "", i+1
		}
	}
	return members
}

// closingTag finds the tag that closes t, from s.text[at] on. Its end is 0 if there is none.
func (d *dialect) closingTag(s stretch, at int, t tag) (start, end int) {
	if t.empty || t.syntax == jsx && !d.closed[t.name] && d.files.depth == 0 {
		return 0, 0
	}
	for nested := 0; d.lookahead > 0; {
		next := strings.Index(s.text[at:], t.open)
		if next < 0 {
			d.lookahead -= (len(s.text) - at) / 16
			break
		}
		at, d.lookahead = at+next, d.lookahead-1-next/16
		if near := s.text[at:min(len(s.text), at+len(t.name)+10)]; strings.Contains(near, t.name) && (s.code[at]&codeAtAnyIndent == 0 || isCodeName(t.name) && t.syntax != jsx) {
			switch other := d.readTag(s.text[at:]); {
			case other.name != t.name || other.empty:
			case !other.closing:
				nested++
			case nested == 0:
				return at, at + other.length
			default:
				nested--
			}
		}
		at++
	}
	return 0, 0
}
