package extract

import (
	"cmp"
	"maps"
	"strings"

	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

// dialect rewrites the Markdown extensions of documentation generators as
// CommonMark with HTML: MDX, ":::note", "!!! note", '=== "Tab"' and "> [!NOTE]".
type dialect struct {
	out    strings.Builder
	hidden []string
	mdx    bool
	closed map[string]bool // the components that have a closing tag somewhere
	depth  int
	// lookahead is how many more lines may be searched for closing tags.
	lookahead int
}

func plainMarkdown(source string, mdx bool) (plain string, hidden []string) {
	d := dialect{mdx: mdx, closed: closedTags(source), lookahead: 10_000 + 20*strings.Count(source, "\n")}
	maps.DeleteFunc(d.closed, func(name string, _ bool) bool { return !isComponent(name) })
	d.rewrite(strings.Split(source, "\n"), "")
	return d.out.String(), d.hidden
}

func isComponent(name string) bool {
	return len(name) > 1 && name[0] >= 'A' && name[0] <= 'Z' && name != strings.ToUpper(name)
}

func (d *dialect) emit(indent string, lines ...string) {
	for _, line := range lines {
		d.out.WriteString(indent + line + "\n")
	}
}

func (d *dialect) rewrite(lines []string, indent string) {
	if d.depth++; d.depth > maxContainers {
		d.emit(indent, lines...)
		d.depth--
		return
	}
	var fences fenceTracker
	boxes := 0 // opened by ":::"
	for i := 0; i < len(lines); i++ {
		line := lines[i]
		text := strings.TrimSpace(line)
		margin := indent + line[:markdown.Indent(line)]
		switch {
		case fences.inside(line) || text == "":
			d.emit(indent, line)
		case strings.HasPrefix(text, ":::"):
			if name, title := cutWord(strings.TrimLeft(text, ": ")); name != "" {
				boxes++
				d.emit(margin, "", openBox(name, title), "")
			} else if boxes > 0 {
				boxes--
				d.emit(margin, "", "</div>", "")
			}
		case strings.HasPrefix(text, "!!! "), strings.HasPrefix(text, "??? "), strings.HasPrefix(text, "???+ "), strings.HasPrefix(text, `=== "`):
			_, rest := cutWord(text)
			name, title := cutWord(rest)
			if text[0] == '=' {
				name, title = "tab", rest
			} else if admonitionKind(name) == "" {
				name, title = "note", cmp.Or(title, name)
			}
			end := blockEnd(lines, i+1, markdown.Indent(line))
			d.box(margin, openBox(name, title), markdown.Dedent(lines[i+1:end]))
			i = end - 1
		case strings.HasPrefix(text, "> [!") && strings.Contains(text, "]"):
			name, title, _ := strings.Cut(text[4:], "]")
			var quoted []string
			for ; i+1 < len(lines) && strings.HasPrefix(strings.TrimSpace(lines[i+1]), ">"); i++ {
				quoted = append(quoted, strings.TrimPrefix(strings.TrimLeft(lines[i+1], " \t")[1:], " "))
			}
			d.box(margin, openBox(cmp.Or(admonitionKind(strings.ToLower(name)), "note"), title), quoted)
		case d.isModuleLine(line) && (i == 0 || isBlank(lines[i-1])):
			start := i
			for i+1 < len(lines) && !isBlank(lines[i+1]) {
				i++
			}
			d.hidden = append(d.hidden, strings.Join(lines[start:i+1], "\n"))
		case strings.HasPrefix(text, "{/*"):
			start := i
			for i+1 < len(lines) && !strings.Contains(lines[i], "*/}") {
				i++
			}
			comment, rest, _ := strings.Cut(strings.Join(lines[start:i+1], "\n"), "*/}")
			d.hidden = append(d.hidden, comment)
			d.emit(margin, rest)
		case text[0] == '<' && isComponent(tagName(text)):
			i = d.component(lines, i, indent)
		default:
			d.emit(indent, line)
		}
	}
	d.depth--
}

func (d *dialect) box(margin, opening string, lines []string) {
	d.emit(margin, "", opening, "")
	d.rewrite(lines, margin)
	d.emit(margin, "", "</div>", "")
}

func openBox(name, title string) string {
	name, bracketed, _ := strings.Cut(strings.Trim(name, "{}"), "[")
	title = html.EscapeString(strings.Trim(strings.TrimSpace(bracketed+" "+title), `"]`))
	if name = strings.ToLower(name); admonitionKind(name) != "" {
		return `<div class="admonition ` + name + `" data-title="` + title + `">`
	}
	return "<div><summary>" + title + "</summary>"
}

func (d *dialect) isModuleLine(line string) bool {
	if strings.HasPrefix(line, "import ") && (strings.Contains(line, " from '") || strings.Contains(line, ` from "`)) {
		return d.mdx || len(d.closed) > 0
	}
	return d.mdx && (strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "export "))
}

// component unwraps the JSX element that starts at lines[at], and returns its last line.
func (d *dialect) component(lines []string, at int, indent string) int {
	name := tagName(lines[at])
	margin := indent + lines[at][:markdown.Indent(lines[at])]
	tag, rest, last := openingTag(lines, at)
	if tag != "" && strings.HasSuffix(tag, "/>") && d.mdx {
		d.hidden = append(d.hidden, tag)
		d.emit(margin, rest)
		return last
	}
	inner, after, end := d.elementBody(name, rest, lines, last)
	if tag == "" || !d.closed[name] || end < 0 || markdown.Indent(lines[at]) >= 4 && !d.mdx {
		d.emit(indent, lines[at])
		return at
	}
	kind := name
	if name == "Callout" || name == "Admonition" || name == "Aside" || name == "Alert" {
		kind = cmp.Or(admonitionKind(property(tag, "type")), "note")
	}
	d.hidden = append(d.hidden, tag)
	d.box(margin, openBox(kind, cmp.Or(property(tag, "label"), property(tag, "title"), property(tag, "value"), property(tag, "name"))), inner)
	d.emit(margin, after)
	return end
}

// openingTag reads a tag that may span lines and hold ">" inside braces or quotes.
func openingTag(lines []string, at int) (tag, rest string, last int) {
	braces, quote := 0, byte(0)
	for last = at; last < min(len(lines), at+60); last++ {
		line := lines[last]
		for i := range len(line) {
			switch c := line[i]; {
			case quote != 0:
				if c == quote {
					quote = 0
				}
			case c == '"':
				quote = c
			case c == '{':
				braces++
			case c == '}':
				braces--
			case c == '>' && braces == 0:
				return strings.TrimSpace(tag + line[:i+1]), line[i+1:], last
			}
		}
		tag += line + " "
	}
	return "", "", at
}

// elementBody returns the lines up to a component's closing tag; end is -1 if it has none.
func (d *dialect) elementBody(name, first string, lines []string, at int) (inner []string, after string, end int) {
	closing := "</" + name + ">"
	if before, after, found := strings.Cut(first, closing); found {
		return []string{strings.TrimSpace(before)}, after, at
	}
	var fences fenceTracker
	nested := 0
	for end = at + 1; end < len(lines) && d.lookahead > 0; end++ {
		d.lookahead--
		line := lines[end]
		if fences.inside(line) {
			continue
		}
		if strings.HasPrefix(strings.TrimSpace(line), "<"+name) && tagName(line) == name && !strings.HasSuffix(line, "/>") {
			nested++
		}
		if before, after, found := strings.Cut(line, closing); found {
			if nested--; nested < 0 {
				return append([]string{strings.TrimSpace(first)}, markdown.Dedent(append(lines[at+1:end:end], before))...), after, end
			}
		}
	}
	return nil, "", -1
}

func property(tag, name string) string {
	_, rest, _ := strings.Cut(tag, " "+name+"=")
	if rest == "" || rest[0] != '"' && rest[0] != '\'' {
		return ""
	}
	value, _, _ := strings.Cut(rest[1:], rest[:1])
	return value
}

// fenceTracker follows fenced code blocks through lines of Markdown.
type fenceTracker struct{ open string }

// inside reports whether the next line is code or one of its fences.
func (f *fenceTracker) inside(line string) bool {
	line = strings.TrimSpace(line)
	if f.open != "" {
		if strings.HasPrefix(line, f.open) && strings.Trim(line, f.open[:1]) == "" {
			f.open = ""
		}
		return true
	}
	line = strings.TrimLeft(line, "-*>0123456789. ")
	if !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "~~~") {
		return false
	}
	info := strings.TrimLeft(line, line[:1])
	if line[0] == '`' && strings.Contains(info, "`") {
		return false
	}
	f.open = line[:len(line)-len(info)]
	return true
}
