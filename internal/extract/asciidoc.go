package extract

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

var (
	adocTitle     = lazy.Pattern(`^(={1,6}|#{1,6}) +(\S.*?)(?: +=+)?$`)
	adocAttribute = lazy.Pattern(`^:(!?[\w-]+!?):(?: +(.*))?$`)
	adocMacro     = lazy.Pattern(`^([a-z]+)::(\S*?)\[(.*)\]$`)
	// adocItem matches, by group: a bullet, number or call-out; or a term and its mark.
	adocItem = lazy.Pattern(`^\s*(?:(\*{1,5}|-|\.{1,5}|\d{1,3}\.|<(?:\d+|\.)>)\s+|(\S.*?)(:{2,4}|;;)(?:\s+|$))`)
)

// asciidoc writes AsciiDoc as HTML.
type asciidoc struct {
	htmlWriter
	files      *includer
	attributes map[string]string
	// growth is how many more bytes the uses of attributes may add.
	growth int
	depth  int
	next   adocHead
}

// adocHead is what the lines above a block say of it.
type adocHead struct {
	id, title string
	style     []string // the values that are given by their place
	named     map[string]string
}

func (h adocHead) at(i int) string {
	if i < len(h.style) {
		return h.style[i]
	}
	return ""
}

func readAsciiDoc(source string, base *url.URL, files *includer) (Document, error) {
	a := asciidoc{files: files, growth: maxGrowth(len(source)), attributes: map[string]string{
		"nbsp": " ", "sp": " ", "empty": "", "zwsp": "", "plus": "+", "asterisk": "*", "caret": "^", "tilde": "~", "backslash": `\`, "backtick": "`", "vbar": "|",
		"startsb": "[", "endsb": "]", "lt": "<", "gt": ">", "amp": "&", "apostrophe": "'", "quot": `"`, "cpp": "C++", "two-colons": "::", "litdd": "--",
	}}
	a.blocks(a.expand(source))
	if a.depth > maxDepth {
		return Document{}, ErrTooDeep
	} else if a.growth < 0 {
		return Document{}, ErrTooRepetitive
	}
	return readFragment(cleanHTML(a.out.String()), base)
}

// expand puts included files in place. Conditions depend on how the book is built, so every branch is read.
func (a *asciidoc) expand(source string) (lines []string) {
	for line := range strings.SplitSeq(source, "\n") {
		line = strings.TrimRight(line, " \t")
		var macro []string
		if strings.HasSuffix(line, "]") {
			macro = adocMacro().FindStringSubmatch(line)
		}
		switch {
		case macro != nil && macro[1] == "include":
			options := parseHead(macro[3], adocHead{}).named
			part := cmp.Or(options["tag"], options["tags"], strings.Replace(options["lines"], "..", ":", 1))
			if file, ok := a.files.read(macro[2] + ":" + part); ok {
				a.files.within(file, func() { lines = append(lines, a.expand(strings.TrimSuffix(file.text, "\n"))...) })
				continue
			}
		case macro != nil && slices.Contains([]string{"ifdef", "ifndef", "ifeval", "endif"}, macro[1]):
			if line = macro[3]; line == "" || macro[1] == "ifeval" {
				continue
			}
		}
		lines = append(lines, line)
	}
	return lines
}

// parseHead adds an attribute list, such as `source#id,ruby,title="A"`, to h.
func parseHead(list string, h adocHead) adocHead {
	if h.named == nil {
		h.named = map[string]string{}
	}
	quoted := false
	entries := strings.FieldsFunc(" "+strings.ReplaceAll(list, ",,", ", ,"), func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == ',' && !quoted
	})
	var style []string
	for i, entry := range entries {
		key, value, named := strings.Cut(strings.TrimSpace(entry), "=")
		if named {
			h.named[key] = strings.Trim(value, `"'`)
			continue
		}
		if at := strings.IndexAny(key, "#.%"); i == 0 && at >= 0 {
			if _, id, found := strings.Cut(key, "#"); found {
				h.id = id[:strings.IndexAny(id+".", ".%")]
			}
			key, h.named["options"] = key[:at], h.named["options"]+key[at:]
		}
		style = append(style, strings.Trim(key, `"`))
	}
	if strings.Join(style, "") != "" {
		h.style = style
	}
	h.id = cmp.Or(h.named["id"], h.id)
	return h
}

func (a *asciidoc) blocks(lines []string) {
	if a.depth++; a.depth > maxDepth {
		return
	}
	for len(lines) > 0 && a.depth <= maxDepth {
		lines = lines[a.block(lines):]
	}
	if a.depth <= maxDepth {
		a.depth--
	}
}

// delimitedEnd returns the line that closes the block that lines open, or their number. It is 0 where they open none.
func delimitedEnd(lines []string) int {
	mark := lines[0]
	switch {
	case strings.HasPrefix(mark, "```"):
		mark = "```"
	case mark == "--", len(mark) >= 4 && strings.IndexByte("|,!", mark[0]) >= 0 && strings.Trim(mark[1:], "=") == "":
	case len(mark) < 4 || strings.IndexByte("-.=*_+/", mark[0]) < 0 || strings.Trim(mark, mark[:1]) != "":
		return 0
	}
	if end := slices.Index(lines[1:], mark); end >= 0 {
		return end + 1
	}
	return len(lines)
}

func isAttributeList(line string) bool {
	return len(line) > 1 && line[0] == '[' && line[len(line)-1] == ']' && (line[1] == '[' || strings.Count(line, "]") == 1 || strings.Contains(line, `="`))
}

// adocHeading reads a section's title in either form. Its level is 0 where there is none.
func adocHeading(lines []string) (level int, title string, taken int) {
	if first := lines[0]; first[0] == '=' || first[0] == '#' {
		if m := adocTitle().FindStringSubmatch(first); m != nil {
			return len(m[1]), m[2], 1
		}
	} else if len(lines) > 1 && isRule(lines[1]) && first[0] != '.' && !isSpace(first[0]) && !isAttributeList(first) && delimitedEnd(lines[:1]) == 0 {
		if off := len([]rune(first)) - len(lines[1]); off >= -1 && off <= 1 {
			return strings.Index("=-~^+", lines[1][:1]) + 1, first, 2
		}
	}
	return 0, "", 0
}

// head reads a line that is about the document or the next block, and reports whether it is one.
func (a *asciidoc) head(line string) bool {
	switch {
	case strings.HasPrefix(line, "//") && !strings.HasPrefix(line, "////"):
		a.hide(line[2:])
	case strings.HasPrefix(line, "[[") && strings.HasSuffix(line, "]]"):
		a.next.id, _, _ = strings.Cut(line[2:len(line)-2], ",")
	case isAttributeList(line):
		a.next = parseHead(line[1:len(line)-1], a.next)
	case len(line) > 1 && line[0] == '.' && line[1] != '.' && line[1] != ' ':
		a.next.title = line[1:]
	case line[0] == ':' && adocAttribute().MatchString(line):
		m := adocAttribute().FindStringSubmatch(line)
		a.attributes[m[1]] = a.substitute(m[2])
		a.hide(m[2])
	default:
		return line == "+" || line == "<<<" || line == "'''"
	}
	return true
}

// block writes the block that lines start with, and returns how many lines it took.
func (a *asciidoc) block(lines []string) int {
	first := lines[0]
	if first == "" || a.head(first) {
		return 1
	}
	h := a.next
	a.next = adocHead{}
	if level, title, taken := adocHeading(lines); level > 0 {
		words := strings.FieldsFunc(strings.ToLower(a.substitute(title)), func(r rune) bool { return !isWordRune(r) })
		a.printf(`<h%d id="%s">%s</h%[1]d>`, level, html.EscapeString(cmp.Or(h.id, "_"+strings.Join(words, "_"))), a.inline(title))
		return taken
	}
	kind, closing := h.at(0), "</div>"
	if label, text, found := strings.Cut(first, ": "); found && label == strings.ToUpper(label) && admonitionKind(label) != "" {
		kind, lines[0] = label, "{empty}"+text
	}
	switch {
	case admonitionKind(kind) != "":
		a.out.WriteString(openBox(kind, h.title))
	case h.title != "":
		a.printf(`<div><summary id="%s">%s</summary>`, html.EscapeString(h.id), a.inline(h.title))
	default:
		closing = ""
	}
	defer a.out.WriteString(closing)
	if end := delimitedEnd(lines); end > 0 {
		a.delimited(first, h, lines[1:end])
		return min(end+1, len(lines))
	}
	if macro := adocMacro().FindStringSubmatch(first); macro != nil {
		if macro[1] == "image" {
			a.printf(`<p><img alt="%s"></p>`, html.EscapeString(parseHead(macro[3], adocHead{}).at(0)))
		} else if macro[1] != "toc" {
			a.out.WriteString("<p>" + tagged("code", first) + "</p>")
		}
		return 1
	}
	verbatim := slices.Contains([]string{"source", "listing", "literal", "verse", "synopsis"}, kind)
	if !verbatim && adocItem().MatchString(lines[0]) {
		return a.list(lines, nil)
	}
	end := textEnd(lines, false)
	if verbatim || isSpace(first[0]) {
		a.code(markdown.Dedent(lines[:end]), h)
	} else {
		a.paragraph(lines[:end])
	}
	return end
}

// textEnd returns where the paragraph, or the list item's text, that lines start with ends.
func textEnd(lines []string, inList bool) int {
	end := 1
	for end < len(lines) && lines[end] != "" && lines[end] != "+" && !isAttributeList(lines[end]) && delimitedEnd(lines[end:end+1]) == 0 && (!inList || !adocItem().MatchString(lines[end])) {
		end++
	}
	return end
}

func (a *asciidoc) paragraph(lines []string) {
	var text []string
	for _, line := range lines {
		if strings.HasPrefix(line, "//") {
			a.hide(line[2:])
		} else {
			text = append(text, line)
		}
	}
	a.out.WriteString("<p>" + strings.ReplaceAll(a.inline(strings.Join(text, "\n")), " +\n", "<br>") + "</p>")
}

func (a *asciidoc) code(lines []string, h adocHead) {
	code, language := strings.Join(lines, "\n"), h.at(1)
	if strings.Contains(h.named["subs"], "attributes") {
		code = a.substitute(code)
	}
	if h.at(0) == "source" {
		language = cmp.Or(language, a.attributes["source-language"])
	}
	a.printf("<pre data-lang=\"%s\">\n%s</pre>", html.EscapeString(language[:min(len(language), 30)]), html.EscapeString(code))
}

func (a *asciidoc) delimited(mark string, h adocHead, body []string) {
	switch kind := h.at(0); {
	case mark[0] == '/' || kind == "comment":
		a.hide(body...)
	case mark[0] == '`':
		a.code(body, adocHead{style: []string{"", mark[3:]}})
	case kind == "stem" || kind == "latexmath" || kind == "asciimath":
		a.code(body, adocHead{style: []string{"", "math"}})
	case mark[0] == '+':
		a.out.WriteString(strings.Join(body, "\n"))
	case mark[0] == '-' && mark != "--", mark[0] == '.', kind == "source", kind == "listing", mark[0] == ',':
		a.code(body, h)
	case mark[1] == '=' && mark[0] != '=':
		a.table(mark[:1], h, body)
	case mark[0] == '_':
		a.out.WriteString("<blockquote>")
		a.blocks(body)
		a.out.WriteString("<p>" + a.inline(h.at(1)) + "</p></blockquote>")
	default:
		a.blocks(body)
	}
}

// itemAt reads the start of a list item. Its mark is "" for any other line, and the same for all items of one list.
func itemAt(line string) (mark, term, text string) {
	m := adocItem().FindStringSubmatch(line)
	switch {
	case m == nil || strings.HasPrefix(line, "//"):
		return "", "", ""
	case m[1] != "" && (isDigit(m[1][0]) || m[1][0] == '<'):
		m[1] = m[1][len(m[1])-1:] + "1"
	}
	return m[1] + m[3], m[2], line[len(m[0]):]
}

// list writes a list within those whose marks are outer, and returns how many lines it took.
func (a *asciidoc) list(lines, outer []string) (at int) {
	mark, _, _ := itemAt(lines[0])
	list, item := "ol", "li"
	if strings.IndexByte("*-", mark[0]) >= 0 {
		list = "ul"
	} else if strings.IndexByte(":;", mark[0]) >= 0 {
		list, item = "dl", "dd"
	}
	a.out.WriteString("<" + list + ">")
	defer a.out.WriteString("</" + list + ">")
	for bare := false; at < len(lines) && a.depth <= maxDepth; {
		next := at
		for next < len(lines)-1 && lines[next] == "" {
			next++
		}
		switch found, term, text := itemAt(lines[next]); {
		case lines[next] == "+":
			for at = next + 1; at < len(lines) && (lines[at] == "" || a.head(lines[at])); {
				at++
			}
			if at < len(lines) && (!adocItem().MatchString(lines[at]) || a.next.style != nil) {
				if a.depth++; a.depth <= maxDepth {
					at += a.attached(lines[at:])
				}
				if a.depth <= maxDepth {
					a.depth--
				}
			}
			bare = false
		case found == mark:
			if term != "" {
				a.printf(`<dt id="%s">%s</dt>`, html.EscapeString(a.next.id), a.inline(term))
			}
			at, a.next = next+textEnd(lines[next:], true), adocHead{}
			a.out.WriteString("<" + item + ">")
			a.paragraph(append([]string{text}, lines[next+1:at]...))
			bare = text == "" && at == next+1
		case found != "" && !slices.Contains(outer, found):
			at, bare = next+a.list(lines[next:], append(outer, mark)), false
		case bare && found == "" && lines[next] != "" && !isAttributeList(lines[next]) && delimitedEnd(lines[next:next+1]) == 0:
			at, bare = next+textEnd(lines[next:], true), false // a term's description after a blank line
			a.paragraph(lines[next:at])
		default:
			return at
		}
	}
	return at
}

// attached writes the block that "+" joins to a list item. A paragraph ends at the next item.
func (a *asciidoc) attached(lines []string) int {
	if delimitedEnd(lines[:1]) == 0 {
		lines = lines[:textEnd(lines, true)]
	}
	return a.block(lines)
}
