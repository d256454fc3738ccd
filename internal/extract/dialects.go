package extract

import (
	"cmp"
	"strconv"
	"strings"

	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

// dialect rewrites what documentation generators add to Markdown as CommonMark with HTML: MDX's components,
// Hugo's shortcodes, Liquid's tags, boxes such as ":::note", "!!! note" and "> [!NOTE]", includes, and formulas.
type dialect struct {
	out    strings.Builder
	hidden []string
	files  *includer
	mdx    bool
	// components is set once a JSX element has been seen, so that others may be looked for within lines.
	components bool
	closed     map[string]bool // the names that have a closing tag somewhere
	depth      int
	// lookahead is how many more bytes may be searched for the ends of tags.
	lookahead int
}

func plainMarkdown(source string, mdx bool, files *includer) (plain string, hidden []string) {
	d := dialect{mdx: mdx, components: mdx, files: files, closed: closedTags(source), lookahead: 1<<20 + 40*len(source)}
	d.out.Grow(len(source) + len(source)/8)
	d.rewrite(source, "")
	return d.out.String(), d.hidden
}

// stretch is some Markdown, with where its code is.
type stretch struct {
	text   string
	fences map[int]markdown.Block // by where they start
	code   []uint8                // for each byte
}

const (
	// codeAtAnyIndent is what is code if indents mean nothing, as between a component's tags.
	codeAtAnyIndent = 1 << iota
	codeAsItStands
)

func newStretch(text string, indentsAreCode bool) stretch {
	s := stretch{text: text, fences: map[int]markdown.Block{}, code: make([]uint8, len(text)+1)}
	mark := func(start, end int, kind uint8) {
		for i := start; i < end; i++ {
			s.code[i] |= kind
		}
	}
	for _, b := range markdown.Blocks(text) {
		if b.Kind == markdown.Fenced {
			s.fences[b.Start] = b
		}
		if b.Kind == markdown.Fenced || b.Kind == markdown.Indented && indentsAreCode {
			mark(b.Start, b.End, codeAsItStands)
		}
	}
	// Line breaks in place of the indents and bullets keep every offset.
	flat := []byte(text)
	for at := 0; at < len(text); at = markdown.NextLine(text, at) {
		for i := range marginOf(text[at:markdown.LineEnd(text, at)]) {
			flat[at+i] = '\n'
		}
	}
	var layout markdown.Layout
	layout.Parse(string(flat))
	for _, b := range layout.Blocks {
		if b.Kind == markdown.Fenced && !b.Unclosed {
			mark(b.Start, b.End, codeAtAnyIndent)
		}
	}
	for _, span := range layout.Spans {
		mark(span.Start, span.End, codeAtAnyIndent)
	}
	return s
}

// marginOf measures a line's indent, with its bullet or number.
func marginOf(line string) int {
	width := markdown.Indent(line)
	width += markdown.ListMark(line[width:])
	return width + markdown.Indent(line[width:])
}

// emit writes blocks, each with a blank line before and after it.
func (d *dialect) emit(margin string, blocks ...string) {
	for _, block := range blocks {
		d.out.WriteByte('\n')
		d.write(margin, block)
	}
	d.out.WriteByte('\n')
}

func (d *dialect) write(margin, text string) {
	for line := range strings.Lines(text) {
		d.out.WriteString(margin)
		d.out.WriteString(line)
	}
	if text != "" && text[len(text)-1] != '\n' {
		d.out.WriteByte('\n')
	}
}

func (d *dialect) rewrite(text, indent string) {
	if d.depth >= maxContainers || isBlank(text) {
		d.write(indent, text)
		return
	}
	d.depth++
	s := newStretch(text, !d.mdx)
	written, boxes, margin := 0, 0, indent
	for at := 0; at < len(text); {
		var end int
		var write func()
		start := at + markdown.Indent(text[at:])
		if at == 0 || text[at-1] == '\n' {
			bullet := marginOf(text[start:markdown.LineEnd(text, start)])
			margin, start = indent+text[at:start]+strings.Repeat(" ", bullet), start+bullet
			end, write = d.directive(s, start, margin, &boxes)
		} else {
			end, write = d.blockElement(s, start, margin) // one may follow another on its line
		}
		if write == nil {
			at = markdown.NextLine(text, at)
			continue
		}
		d.write(indent, d.inline(s, written, at))
		if bullet := text[at:start]; !isBlank(bullet) {
			d.write(indent, bullet+"<!---->") // an item can't start with a blank line
		}
		write()
		if rest := strings.TrimLeft(text[end:], " \t"); rest == "" || rest[0] == '\n' {
			end = markdown.NextLine(text, end)
		}
		written, at = end, end
	}
	d.write(indent, d.inline(s, written, len(text)))
	d.depth--
}

// directive recognises a generator's block at the start of a line's text. It returns where that ends,
// which is never after a line break, and what writes it: nil for ordinary Markdown.
func (d *dialect) directive(s stretch, at int, margin string, boxes *int) (end int, write func()) {
	end = markdown.LineEnd(s.text, at)
	line := strings.TrimSpace(s.text[at:end])
	if fence, ok := s.fences[at]; ok {
		return fence.End, d.fenced(s.text, fence, margin)
	}
	if line == "" || s.code[at] != 0 {
		return 0, nil
	}
	if name := includedName(line); name != "" {
		return end, func() { d.include(name, "", line, margin) }
	}
	mark, rest := cutWord(line)
	switch {
	case strings.HasPrefix(line, ":::"), strings.HasPrefix(line, "///"):
		return d.colonBox(s.text, at, margin, boxes)
	case rest != "" && (mark == "!!!" || mark == "???" || mark == "???+" || (mark == "===" || mark == "===+" || mark == "===!") && rest[0] == '"'):
		name, title := cutWord(rest)
		if mark[0] == '=' {
			name, title = "tab", rest
		} else if admonitionKind(name) == "" {
			name, title = "note", cmp.Or(title, name)
		}
		body := indentedUnder(s.text, at)
		return end + len(body), func() { d.box(margin, openBox(name, title), dedented(body)) }
	case strings.HasPrefix(line, "> [!") && strings.Contains(line, "]") && !strings.HasPrefix(line, "> [!["):
		name, title, _ := strings.Cut(line[4:], "]")
		var quoted strings.Builder
		for next := range strings.Lines(s.text[markdown.NextLine(s.text, at):]) {
			text, isQuoted := strings.CutPrefix(strings.TrimLeft(next, " \t"), ">")
			if !isQuoted {
				break
			}
			quoted.WriteString(strings.TrimPrefix(text, " "))
			end = markdown.LineEnd(s.text, end+1)
		}
		return end, func() { d.box(margin, openBox(cmp.Or(admonitionKind(name), "note"), title), quoted.String()) }
	case line == "$$":
		if body, _, closed := strings.Cut(s.text[end:min(len(s.text), end+10*longestFormula)], "$$"); closed {
			return end + len(body) + 2, func() { d.emit(margin, markdown.Fence("math", dedented(body))) }
		}
	case d.isModuleLine(line) && (at == 0 || s.text[at-1] == '\n' && isBlank(s.text[markdown.LineStart(s.text, at-1):at])):
		length := d.statementLength(s.text[at:])
		return at + length, func() { d.hidden = append(d.hidden, s.text[at:at+length]) }
	case line[0] == '<', line[0] == '{':
		return d.blockElement(s, at, margin)
	}
	return 0, nil
}

// dedented is not markdown.Dedent, which would take off the two spaces that end a line.
func dedented(text string) string {
	lines := strings.Split(text, "\n")
	margin := markdown.CommonIndent(lines)
	for i, line := range lines {
		lines[i] = line[min(margin, markdown.Indent(line)):]
	}
	return strings.Join(lines, "\n")
}

// indentedUnder returns what follows the line of text[at] and is indented deeper, from that line's end on.
func indentedUnder(text string, at int) string {
	start, margin := markdown.LineEnd(text, at), markdown.Indent(text[markdown.LineStart(text, at):])
	end := start
	for next := start; next < len(text); {
		line := text[next+1 : markdown.LineEnd(text, next+1)]
		if next += 1 + len(line); isBlank(line) {
			continue
		}
		if markdown.Indent(line) <= margin {
			break
		}
		end = next
	}
	return text[start:end]
}

// colonBox reads a line that opens or closes a box: ":::tip Title", or "/// tip | Title".
func (d *dialect) colonBox(text string, at int, margin string, boxes *int) (end int, write func()) {
	end = markdown.LineEnd(text, at)
	name, title := cutWord(strings.TrimLeft(text[at:end], text[at:at+1]+" "))
	switch plain, _, _ := strings.Cut(strings.Trim(name, "{}"), "["); {
	case name == "" && *boxes > 0:
		*boxes--
		return end, func() { d.emit(margin, "</div>") }
	case name == "", text[at] == '/' && (title != "" && title[0] != '|' || !isLetter(name[0])):
		return 0, nil
	case text[at] == ':' && title == "" && admonitionKind(plain) == "" && isLetter(name[0]) && (strings.Contains(plain, ".") || text[at+3] == ' ' && !d.closes(text[end:])):
		// It stands for the documentation of a symbol, which only the site's build can write.
		options := indentedUnder(text, at)
		return end + len(options), func() {
			d.hidden = append(d.hidden, options)
			d.emit(margin, "<summary>"+tagged("code", name)+"</summary>")
		}
	}
	*boxes++
	return end, func() { d.emit(margin, openBox(name, strings.TrimPrefix(title, "| "))) }
}

// closes reports whether text has a line that is only a box's closing mark.
func (d *dialect) closes(text string) bool {
	if d.lookahead <= 0 {
		return true
	}
	before, _, found := strings.Cut(text, ":::\n")
	d.lookahead -= len(before)
	return found || strings.HasSuffix(text, ":::")
}

// fenced rewrites a code block that holds an include, or is one of MyST's directives. It is nil for any other.
func (d *dialect) fenced(text string, b markdown.Block, margin string) func() {
	info := strings.TrimSpace(text[b.BodyStart:markdown.LineEnd(text, b.Start)])
	body := text[min(markdown.NextLine(text, b.Start), b.BodyEnd):b.BodyEnd]
	if strings.Contains(text[b.Line:b.Start], ">") {
		return nil
	}
	if name, argument := cutWord(info); strings.HasPrefix(name, "{") && strings.HasSuffix(name, "}") {
		switch name = name[1 : len(name)-1]; {
		case name == "admonition":
			return func() { d.box(margin, openBox("note", argument), dedented(body)) }
		case admonitionKind(name) != "":
			return func() { d.box(margin, openBox(name, ""), argument+"\n"+dedented(body)) }
		case name == "include", name == "literalinclude":
			return func() { d.include(argument, "", name+" "+argument, margin) }
		case strings.HasPrefix(name, "code"):
			name = argument
		}
		return func() { d.emit(margin, markdown.Fence(name, dedented(body))) }
	}
	if !strings.Contains(body, "8<-") && !strings.Contains(body, "{{#") && !strings.Contains(body, "{!") && !strings.Contains(body, "{% include") && !strings.Contains(body, "/*") {
		return nil
	}
	var code strings.Builder
	for line := range strings.Lines(body) {
		line = line[min(markdown.Indent(line), b.Start-b.Line):]
		if file, ok := d.files.read(includedName(strings.TrimSpace(line))); ok {
			line = strings.TrimSuffix(file.text, "\n") + "\n"
		} else if strings.Contains(line, "{{</*") || strings.Contains(line, "{{%/*") {
			line = shownShortcodes().Replace(line)
		}
		code.WriteString(line)
	}
	if strings.Contains(info, "`") || len(code.String()) == len(body) {
		return nil
	}
	return func() { d.emit(margin, markdown.Fence(info, code.String())) }
}

// include writes a file in place of the directive that names it. One that may not or can't be read leaves the directive.
func (d *dialect) include(name, language, directive, margin string) {
	file, ok := d.files.read(name)
	switch {
	case !ok:
		d.write(margin, markdown.Code(collapse(directive)))
	case language == "" && (isMarkdownName(Extension(file.path)) || Extension(file.path) == ".html"):
		_, body := cutFrontMatter(file.text)
		d.files.within(file, func() { d.rewrite(body, margin) })
	default:
		d.emit(margin, markdown.Fence(cmp.Or(language, codeLanguage(Source{URL: file.path})), file.text))
	}
}

func (d *dialect) box(margin, opening, body string) {
	d.emit(margin, opening)
	d.rewrite(body, margin)
	d.emit(margin, "</div>")
}

func openBox(name, title string) string {
	name, bracketed, _ := strings.Cut(strings.Trim(name, "{}."), "[")
	title = collapse(strings.Trim(strings.TrimSpace(bracketed+" "+title), `"]`))
	if name = strings.ToLower(name); admonitionKind(name) != "" {
		return `<div class="admonition ` + name + `" data-title="` + html.EscapeString(strings.ReplaceAll(title, "`", "")) + `">`
	}
	return "<div><summary>" + titleHTML(title) + "</summary>"
}

// titleHTML escapes a line of plain text, but for its `code`.
func titleHTML(title string) string {
	parts := strings.Split(html.EscapeString(collapse(title)), "`")
	if len(parts)%2 == 0 {
		return strings.Join(parts, "`")
	}
	for i := 1; i < len(parts); i += 2 {
		parts[i] = "<code>" + parts[i] + "</code>"
	}
	return strings.Join(parts, "")
}

func (d *dialect) isModuleLine(line string) bool {
	if strings.HasPrefix(line, "import ") && (strings.Contains(line, " from '") || strings.Contains(line, ` from "`)) {
		return d.mdx || d.closed["Tabs"] || strings.Contains(line, "@theme/") || strings.Contains(line, "components")
	}
	return d.mdx && (strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "export "))
}

// statementLength measures JavaScript up to the first blank line outside its brackets and strings.
func (d *dialect) statementLength(text string) (length int) {
	for length < len(text) && !strings.HasPrefix(text[length:], "\n\n") {
		length += max(1, d.valueLength(text[length:]))
	}
	return len(strings.TrimRight(text[:length], "\n"))
}

// inline rewrites what may stand within a line of s.text[at:end]: tags, comments and formulas.
func (d *dialect) inline(s stretch, at, end int) string {
	var out strings.Builder
	copied := at
	for at < end {
		next := strings.IndexAny(s.text[at:end], `<{$\`)
		if next < 0 {
			break
		}
		at += next
		length, replacement := 0, ""
		if s.code[at] == 0 {
			length, replacement = d.inlineMarkup(s.text[:end], at)
		}
		if length == 0 {
			if at++; s.text[at-1] == '\\' {
				at++
			}
			continue
		}
		out.WriteString(s.text[copied:at])
		out.WriteString(replacement)
		at += length
		copied = at
	}
	if out.Len() == 0 {
		return s.text[copied:end]
	}
	return out.String() + s.text[copied:end]
}

func (d *dialect) inlineMarkup(text string, at int) (length int, replacement string) {
	if text[at] == '<' || text[at] == '{' {
		return d.inlineElement(text[at:])
	}
	if length = formulaLength(text, at); length == 0 {
		return 0, ""
	}
	// As entities, its marks mean nothing to the parser. In a table, "\|" is how a bar is written.
	var out strings.Builder
	source := collapse(strings.ReplaceAll(text[at:at+length], "\n>", "\n"))
	before := text[max(0, at-longestFormula):at]
	inRow := strings.Contains(source, `\|`) && strings.Contains(before[strings.LastIndexByte(before, '\n')+1:], "| ")
	for i := range len(source) {
		if c := source[i]; strings.IndexByte(`\*_[]<&~`, c) >= 0 && (!inRow || !strings.HasPrefix(source[i:], `\|`)) {
			out.WriteString("&#" + strconv.Itoa(int(c)) + ";")
		} else {
			out.WriteByte(c)
		}
	}
	return length, out.String()
}
