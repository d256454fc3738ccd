package extract

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/markdown"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

const lineBreak = "  \n"

// inlineState says what markup is open around the text being written.
type inlineState struct {
	oneLine                  bool // a heading, term or table cell: blocks are run together
	cell                     bool
	noLinks                  bool
	inLink                   bool
	strong, emphasis, struck bool
	wrapStart                int // where on the line the innermost open markup starts
}

// oneLine renders n's children as a single line.
func (r *renderer) oneLine(n *html.Node, state inlineState) string {
	state.oneLine = true
	line, space, outer := r.line, r.space, r.inline
	r.line, r.space, r.inline, r.unclosed.end = line[len(line):], false, state, 0
	r.children(n)
	text := strings.TrimSuffix(string(r.line), "<br>")
	r.line, r.space, r.inline, r.unclosed.end = line, space, outer, 0
	return text
}

// flatBlock renders a block where Markdown allows only one line.
func (r *renderer) flatBlock(n *html.Node) {
	r.breakLine()
	switch n.DataAtom {
	case atom.Pre:
		r.codeSpan(codeText(n))
	case atom.Li:
		if r.inline.cell {
			r.raw("•")
			r.space = true
		}
		r.children(n)
	default:
		r.children(n)
	}
	r.breakLine()
}

func (r *renderer) breakLine() {
	switch {
	case len(r.line) == 0:
	case r.inline.cell:
		if !bytes.HasSuffix(r.line, []byte("<br>")) && !bytes.HasSuffix(r.line, []byte("•")) {
			r.line, r.space = append(r.line, "<br>"...), false
		}
	case r.inline.oneLine || r.inline.inLink:
		r.space = true
	case bytes.HasSuffix(r.line, []byte(lineBreak)):
		r.endParagraph()
	default:
		r.line = append(r.line, lineBreak...)
	}
}

func (r *renderer) atLineStart() bool {
	return len(r.line) == 0 || r.line[len(r.line)-1] == '\n'
}

// settleSpace writes the white space that is due.
func (r *renderer) settleSpace() {
	if r.space && !r.atLineStart() && !bytes.HasSuffix(r.line, []byte("<br>")) {
		r.line = append(r.line, ' ')
	}
	r.space = false
}

func (r *renderer) raw(markup string) {
	r.settleSpace()
	r.line = append(r.line, markup...)
}

// text writes prose. It escapes only what Markdown would take for markup, since
// the result is read as source more often than it is rendered.
func (r *renderer) text(s string) {
	if e := r.unclosed; e.end > 0 && e.end == len(r.line) && r.inline.wrapStart <= e.start && !r.space && startsWithLetter(s) && (e.start == 0 || r.line[e.start-1] != '`' && r.line[e.start-1] != '!') {
		r.line, r.unclosed.end = slices.Delete(r.line[:e.end-e.width], e.start, e.start+e.width), 0
	}
	for i := 0; i < len(s); i++ {
		c := s[i]
		if isSpace(c) {
			r.space = true
			continue
		}
		if c == 0xc2 && i+1 < len(s) && s[i+1] == 0xa0 {
			r.space = true
			i++
			continue
		}
		if r.space {
			r.settleSpace()
		}
		if c == '$' || c == '\\' {
			if length := formulaLength(s, i); length > 0 {
				r.tex(s[i : i+length])
				i += length - 1
				continue
			}
		}
		if c < 0x80 && !isAlphanumeric(c) && r.needsEscape(s, i) {
			r.line = append(r.line, '\\')
		}
		start := i
		for i+1 < len(s) && isAlphanumeric(s[i+1]) {
			i++
		}
		r.line = append(r.line, s[start:i+1]...)
	}
}

func startsWithLetter(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return isWordRune(first)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// opensLink keeps a link from becoming a picture, as it would in "It works![Read more](…)".
func (r *renderer) opensLink() {
	if last := len(r.line) - 1; !r.space && last >= 0 && r.line[last] == '!' && r.inline.wrapStart <= last {
		r.line = append(r.line[:last], `\!`...)
	}
}

func (r *renderer) needsEscape(s string, i int) bool {
	next := byte(0) // unknown: another element follows
	if i+1 < len(s) {
		next = s[i+1]
	}
	previous := byte(' ')
	if len(r.line) > 0 {
		previous = r.line[len(r.line)-1]
	}
	if s[i] == '_' && len(r.line) > 0 && r.inline.wrapStart == len(r.line) {
		previous = '[' // the mark that is due here
	}
	starts := r.atLineStart() && !r.inline.oneLine
	near := s[i+1 : min(len(s), i+400)]
	switch s[i] {
	case '`':
		return true
	case '(':
		return previous == ']' && i == 0
	case '*':
		return starts || !isSpace(previous) || !isSpace(next) || r.inline.wrapStart >= len(r.line)-1
	case '_':
		opens := !isAlphanumeric(previous) && !isSpace(next)
		if opens && previous < 0x80 && (closesEmphasis(near) || starts && next == '_') || r.underscore && !isSpace(previous) && !isAlphanumeric(next) {
			return true
		}
		r.underscore = r.underscore || opens && previous != '_'
	case '\\':
		return next == 0 || next > ' ' && next < 0x80 && !isAlphanumeric(next)
	case '<':
		return isLetter(next) || next == '/' || next == '!' || next == '?'
	case '[':
		return r.inline.inLink && !strings.Contains(near, "]") || starts && strings.Contains(near, "]:")
	case ']':
		return next == '(' || r.inline.inLink && !strings.Contains(s[max(0, i-400):i], "[")
	case '&':
		name, _, closed := strings.Cut(near[:min(len(near), 10)], ";")
		return closed && name != "" && !strings.ContainsAny(name, " &\n")
	case '#':
		return starts && (next == '#' || next == 0 || isSpace(next))
	case '>', '|':
		return starts
	case '-', '+', '=':
		return starts && (next == 0 || isSpace(next) || isBlank(strings.Trim(near, "-= ")))
	case '~':
		return next == '~' && (starts || strings.Contains(near[1:], "~~"))
	case '.', ')':
		digits := r.line[max(0, len(r.line)-10):]
		digits = digits[bytes.LastIndexByte(digits, '\n')+1:]
		return isDigit(previous) && (next == 0 || isSpace(next)) && !r.inline.oneLine && len(digits) < 10 && len(bytes.Trim(digits, "0123456789")) == 0
	}
	return false
}

// closesEmphasis reports whether a word in s ends with an underscore.
func closesEmphasis(s string) bool {
	for i := 1; i < len(s); i++ {
		if s[i] == '_' && !isSpace(s[i-1]) && s[i-1] != '_' && (i+1 == len(s) || !isAlphanumeric(s[i+1])) {
			return true
		}
	}
	return false
}

func isCode(n *html.Node) bool {
	return n.DataAtom == atom.Code || n.DataAtom == atom.Tt || n.DataAtom == atom.Kbd || n.DataAtom == atom.Samp
}

func (r *renderer) inlineElement(n *html.Node) {
	switch styled := (formula | struck | overlined).of(n); {
	case styled&formula != 0 && r.formula(n):
	case styled&struck != 0 && !r.inline.struck:
		r.emphasize(n, "~~", &r.inline.struck)
	case styled&overlined != 0:
		r.wrap(n, `\overline{`, "}")
	default:
		r.inlineTag(n)
	}
}

func (r *renderer) inlineTag(n *html.Node) {
	switch n.DataAtom {
	case atom.Code, atom.Tt, atom.Kbd, atom.Samp:
		r.inlineCode(n)
	case atom.A:
		r.link(n)
	case atom.Strong, atom.B:
		r.emphasize(n, "**", &r.inline.strong)
	case atom.Em, atom.I, atom.Var, atom.Cite, atom.Dfn:
		r.emphasize(n, "*", &r.inline.emphasis)
	case atom.Q:
		r.wrap(n, "“", "”")
	case atom.Br:
		r.breakLine()
	case atom.Img:
		r.image(n)
	case atom.Input:
		if r.atLineStart() && hasAttr(n, "checked") {
			r.raw("[x]")
		} else if r.atLineStart() {
			r.raw("[ ]")
		}
	case atom.Textarea:
		r.blockOrSpan(n, textOf(n))
	default:
		if n.DataAtom == atom.Span && hasClass(n, "lang") && n.NextSibling != nil && n.NextSibling.DataAtom == atom.Pre {
			return // the fence names the language
		}
		if n.Parent.DataAtom == atom.Dt && hasClass(n, "classifier") && !bytes.HasSuffix(bytes.TrimSpace(r.line), []byte(":")) {
			r.text(" : ") // between a parameter and its type, where a style sheet would put it
		}
		r.children(n)
	}
}

func (r *renderer) emphasize(n *html.Node, mark string, open *bool) {
	// Code is set off already, and marks around it only get in the way.
	only := content(n.FirstChild)
	// Marks between two pieces of markup that touch would be misread.
	crowded := only != nil && only.Type == html.ElementNode && !r.space && (bytes.HasSuffix(r.line, []byte("`")) || endingMarks(r.line) > 0)
	if *open || crowded && r.inline.wrapStart != len(r.line) || only != nil && isCode(only) && content(only.NextSibling) == nil && mark == "*" {
		r.children(n)
		return
	}
	*open = true
	r.wrap(n, mark, mark)
	*open = false
}

// wrap puts markup around n's children, unless they are empty or hold a block.
func (r *renderer) wrap(n *html.Node, before, after string) {
	start, paragraph, outer, earlier := len(r.line), r.paragraphs, r.inline.wrapStart, r.unclosed
	r.inline.wrapStart = start
	r.children(n)
	r.inline.wrapStart = outer
	if paragraph != r.paragraphs {
		return
	}
	for start < len(r.line) && isSpace(r.line[start]) {
		start++
	}
	end := len(bytes.TrimSuffix(bytes.TrimSuffix(r.line, []byte(lineBreak)), []byte("<br>")))
	if start >= end {
		return
	}
	emphasis := before == after
	first, _ := utf8.DecodeRune(r.line[start:])
	last, _ := utf8.DecodeLastRune(r.line[:end])
	if previous, _ := utf8.DecodeLastRune(r.line[:start]); emphasis && isWordRune(previous) && !isWordRune(first) {
		return // Markdown can't open it here
	}
	whole := start == 0 && isBlock(n.Parent) && content(n.NextSibling) == nil
	if before[0] == '*' && !whole && (first == '*' || endingMarks(r.line[:end]) > 0) {
		return // its marks would run into those of the emphasis within it
	}
	r.line, r.unclosed.end = slices.Insert(r.line, end, []byte(after)...), 0
	// *a**b* would be misread: two runs of one emphasis become one, and of two kinds the second goes.
	switch touching := endingMarks(r.line[:start]); {
	case before[0] != '*' || start == outer || touching == 0:
	case touching == len(before):
		r.line = slices.Delete(r.line, start-len(before), start)
		return
	default:
		if r.line = slices.Delete(r.line, end, end+len(after)); earlier.end == start && earlier.start >= outer && isWordRune(first) {
			r.line = slices.Delete(slices.Delete(r.line, start-earlier.width, start), earlier.start, earlier.start+earlier.width)
		}
		return
	}
	r.line = slices.Insert(r.line, start, []byte(before)...)
	if emphasis && !isWordRune(last) {
		r.unclosed.start, r.unclosed.end, r.unclosed.width = start, end+2*len(before), len(before)
	}
}

// endingMarks counts the asterisks with which emphasis closes at the end of line.
func endingMarks(line []byte) int {
	lead := bytes.TrimRight(line, "*")
	if len(lead) == len(line) || len(lead) == 0 || isSpace(lead[len(lead)-1]) {
		return 0
	}
	return len(line) - len(lead) - (len(lead)-len(bytes.TrimRight(lead, `\`)))%2
}

func (r *renderer) link(n *html.Node) {
	address := r.links.addressOf(n)
	if address != "" && r.isPermalink(n) {
		return
	}
	if address == "" || r.inline.noLinks || r.inline.inLink || find(n, isBlock) != nil && find(n, isHeading) == nil && !r.inline.oneLine && len(textOf(n)) > 400 {
		r.children(n)
		return
	}
	if find(n, isBlock) != nil && !r.inline.oneLine {
		if findTag(n, atom.Pre) != nil || r.links.fragmentOf(n) != "" {
			r.children(n)
		} else if card := r.oneLine(n, inlineState{inLink: true}); card != "" {
			r.endParagraph()
			r.raw("[" + card + "](" + escapeAddress(address) + ")")
			r.endParagraph()
		}
		return
	}
	if text := n.FirstChild; text != nil && text == n.LastChild && text.Data == address && strings.HasPrefix(address, "http") {
		r.raw(address)
		return
	}
	r.opensLink()
	r.inline.inLink = true
	r.wrap(n, "[", "]("+escapeAddress(address)+")")
	r.inline.inLink = false
}

// isPermalink recognises the ¶ or # beside a heading, and a footnote's way back.
func (r *renderer) isPermalink(a *html.Node) bool {
	if c := a.FirstChild; c != nil && (len(c.Data) > 12 || isCode(c) && hasText(c)) {
		return false
	}
	text := strings.Trim(textOf(a), " \n\t\u00a0\u200b\ufe0e\ufe0f¶#§🔗⚓◆↩↑ⓘ\uf0c1")
	return (text == "" || strings.EqualFold(text, "permalink") || strings.EqualFold(text, "link") && hasAttr(a, "class")) &&
		(r.links.fragmentOf(a) != "" || hasClassWord(a, "headerlink", "anchor", "permalink"))
}

// image keeps a picture's description. The picture itself would load from its host whenever the reference is viewed.
func (r *renderer) image(n *html.Node) {
	alt := strings.TrimSpace(attr(n, "alt"))
	if alt == "" || strings.HasSuffix(attr(n, "src"), alt) {
		return
	}
	r.text(alt)
}

func (r *renderer) inlineCode(n *html.Node) {
	if find(n, func(c *html.Node) bool { return c.DataAtom == atom.Pre || isHeading(c) || c.DataAtom == atom.P }) != nil {
		r.children(n)
		return
	}
	if only := content(n.FirstChild); only != nil && only.DataAtom == atom.A && content(only.NextSibling) == nil && !r.inline.noLinks && !r.inline.inLink {
		if address := r.links.addressOf(only); address != "" && hasText(only) {
			r.opensLink()
			r.raw("[")
			r.codeSpan(textOf(only))
			r.line = append(r.line, "]("+escapeAddress(address)+")"...)
			return
		}
	}
	if len(r.line) == 0 && content(n.NextSibling) == nil && isBlock(n.Parent) && (n.Parent.DataAtom != atom.P || findTag(n, atom.Br) != nil) && n.Parent.DataAtom != atom.Li {
		r.blockOrSpan(n, codeText(n))
		return
	}
	code := textOf(n)
	// In "split at `, ` and join", a space at the edge is part of the code.
	if strings.Trim(code, " ") != code && !strings.ContainsAny(code, "\n\t") && standsApart(n) {
		if code[0] == ' ' && code[len(code)-1] == ' ' && !isBlank(code) && !strings.Contains(code, "`") {
			code = " " + code + " " // Markdown takes one off each side
		}
		r.settleSpace()
		r.line, r.lastCode = markdown.AppendCode(r.line, code), code
		return
	}
	r.codeSpan(code)
}

// standsApart reports whether the text on both sides of n is parted from it without n's own spaces.
func standsApart(n *html.Node) bool {
	before, after := n.PrevSibling, n.NextSibling
	return before != nil && after != nil && before.Type == html.TextNode && after.Type == html.TextNode && before.Data != "" &&
		!isAlphanumeric(before.Data[len(before.Data)-1]) && !startsWithLetter(after.Data)
}

// blockOrSpan fences code that has several lines, where a fence may stand.
func (r *renderer) blockOrSpan(n *html.Node, code string) {
	if r.inline.oneLine || !strings.Contains(strings.TrimSpace(code), "\n") {
		r.codeSpan(code)
		return
	}
	if findTag(n, atom.Br) != nil {
		code = flowedCode(n)
	}
	r.endParagraph()
	r.code(n, code)
}

func (r *renderer) codeSpan(code string) {
	if code == "" {
		return
	}
	r.space = r.space || isSpace(code[0])
	trailing := isSpace(code[len(code)-1])
	if strings.ContainsAny(code, "\n\t\u00a0") {
		code = collapse(code)
	}
	if code = strings.TrimSpace(code); code == "" {
		return
	}
	r.settleSpace()
	// Two spans side by side are one, unless a mark is due between them.
	if n := len(r.line); n > 0 && r.line[n-1] == '`' && n != r.inline.wrapStart && len(r.lastCode) < 2000 {
		if before, touches := bytes.CutSuffix(r.line, markdown.AppendCode(nil, r.lastCode)); touches {
			r.line, code = before, r.lastCode+code
		}
	}
	r.line, r.lastCode = markdown.AppendCode(r.line, code), code
	r.space = trailing
}
