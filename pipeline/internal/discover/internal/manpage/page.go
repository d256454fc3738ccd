// Package manpage turns a manual page, in the man or mdoc macros, into Markdown.
//
// It is no typesetter: it follows the requests that give a page its structure
// and passes over the rest. Running man or groff instead would need them
// installed, and would lose what is code, what is a term and what is a heading.
package manpage

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// In the text being gathered, these enclose what is set in bold: a page's literal names.
const (
	literalOn  = "\x01"
	literalOff = "\x02"
)

type page struct {
	out   strings.Builder
	lines []string // what is left to read
	// text is the block being gathered; lineCount how many source lines it has.
	text      string
	lineCount int
	// verbatim is set inside code; termNext when the next line is a term; joined when no space goes before the next text.
	verbatim, termNext, joined bool
	defined                    map[string]string
	terms                      []string // waiting for their description
	elses                      []bool
	link                       string
	indents                    int  // open .RS blocks
	tagged                     bool // a list of terms is open at the margin
	mdoc
}

// Markdown renders a page's source under a title.
func Markdown(title, source string) string {
	source = strings.NewReplacer("\r\n", "\n", literalOn, "", literalOff, "", joinMark, "").Replace(source)
	p := &page{lines: strings.Split(source, "\n"), defined: map[string]string{"lq": `"`, "rq": `"`, "Aq": "'", "R": "®", "Tm": "™", "Lt": "<", "Gt": ">", "Ba": "|"}}
	p.write(markdown.HeadingLine(1, title, ""))
	for len(p.lines) > 0 {
		p.read(p.next())
	}
	p.flush()
	p.write("")
	return p.out.String()
}

// next returns a line with its continuations and without its comment.
func (p *page) next() string {
	var whole strings.Builder
	for len(p.lines) > 0 {
		line, continued := p.lines[0], false
		p.lines = p.lines[1:]
		for i := 0; i < len(line); i++ {
			if line[i] != '\\' {
				continue
			}
			if i++; i == len(line) || line[i] == '"' || line[i] == '#' {
				line, continued = line[:i-1], i == len(line)
			}
		}
		if whole.WriteString(line); !continued {
			break
		}
	}
	return whole.String()
}

func (p *page) read(line string) {
	switch {
	case strings.HasPrefix(line, ".") || strings.HasPrefix(line, "'"):
		name, rest := cutWord(line[1:])
		p.request(name, rest)
	case strings.TrimSpace(line) == "":
		p.gap()
	default:
		p.add(p.expand(line))
	}
}

func cutWord(text string) (word, rest string) {
	text = strings.TrimLeft(text, " \t")
	if end := strings.IndexAny(text, " \t"); end >= 0 {
		return text[:end], strings.TrimLeft(text[end:], " \t")
	}
	return text, ""
}

func (p *page) request(name, rest string) {
	switch name {
	case "if", "ie", "el", `el\{`:
		p.conditional(name, rest)
	case "de", "de1", "am", "ig":
		p.skipDefinition()
	case "ds":
		key, value := cutWord(rest)
		p.defined[key] = p.expand(strings.TrimPrefix(value[:min(len(value), 200)], `"`))
	case "sp", "Sp":
		p.gap()
	case "br":
		if !p.verbatim {
			p.flush()
		}
	case "nf", "EX", "Vb":
		p.setVerbatim(true)
	case "fi", "EE", "Ve":
		p.setVerbatim(false)
	case "TS":
		p.table()
	default:
		if args := p.arguments(rest); !p.manMacro(name, args) {
			p.mdocMacro(name, args)
		}
	}
}

// skipDefinition reads up to "..", which may be indented as ".  .".
func (p *page) skipDefinition() {
	for len(p.lines) > 0 {
		if strings.Join(strings.Fields(p.next()), "") == ".." {
			return
		}
	}
}

// conditional takes the branches meant for a terminal and for groff.
func (p *page) conditional(name, rest string) {
	var holds bool
	if strings.HasPrefix(name, "el") {
		rest = name[2:] + rest
		if last := len(p.elses) - 1; last >= 0 {
			holds, p.elses = p.elses[last], p.elses[:last]
		}
	} else {
		var condition string
		condition, rest = cutWord(strings.Replace(rest, `\{`, ` \{`, 1))
		holds = slices.Contains([]string{"n", "!t", `\n(.g`, `\n[.g]`}, condition)
		if name == "ie" {
			p.elses = append(p.elses, !holds)
		}
	}
	if body := strings.TrimLeft(strings.TrimPrefix(rest, `\{`), " "); holds && body != "" && len(body) < maxBlockBytes {
		p.read(body)
	}
	for depth := 0; !holds; rest = p.next() {
		if depth += strings.Count(rest, `\{`) - strings.Count(rest, `\}`); depth <= 0 || len(p.lines) == 0 {
			break
		}
	}
}

func (p *page) manMacro(name string, args []string) bool {
	switch name {
	case "SH", "SS":
		if len(args) == 0 {
			args = []string{p.expand(p.next())}
		}
		p.heading(name == "SS", strings.Join(args, " "))
	case "PP", "P", "LP", "HP":
		if p.gap(); p.tagged && p.indents == 0 && !p.verbatim {
			p.endList()
		}
	case "TP", "TQ":
		p.setVerbatim(false)
		p.termNext, p.tagged = true, p.tagged || p.indents == 0
	case "IP":
		p.gap()
		if len(args) > 0 {
			p.item(args[0])
		}
	case "RS":
		// Generated pages set a term as one line with its description indented below.
		if text := plain(p.text); p.lineCount == 1 && !p.verbatim && !strings.HasPrefix(text, "•") && !strings.HasSuffix(text, ":") &&
			(!strings.HasSuffix(text, ".") || strings.HasSuffix(text, "...")) {
			p.term()
		}
		p.indent(1)
	case "RE":
		p.indent(-1)
	case "B", "SB":
		if len(args) > 0 {
			p.add(literalOn + strings.Join(args, " ") + literalOff)
		}
	case "I", "SM":
		if len(args) > 0 {
			p.add(strings.Join(args, " "))
		}
	case "BR", "BI", "IB", "RB", "IR", "RI":
		for i := range args {
			if name[i%2] == 'B' {
				args[i] = literalOn + args[i] + literalOff
			}
		}
		p.add(strings.Join(args, ""))
	case "MR":
		p.add(manReference(args))
	case "SY":
		p.flush()
		p.add(literalOn + strings.Join(args, " ") + literalOff)
	case "OP":
		p.add("[" + strings.Join(args, " ") + "]")
	case "URL", "MTO":
		args = append(args, "", "", "")
		p.add(strings.TrimSpace(args[1]+" ("+args[0]+")") + args[2])
	case "UR", "MT":
		p.link = strings.Join(args, "")
	case "UE", "ME":
		p.add("(" + p.link + ")" + strings.Join(args, ""))
	default:
		return false
	}
	return true
}

func (p *page) indent(by int) {
	if p.indents = max(0, p.indents+by); !p.verbatim {
		p.flush()
	}
}

// endList parts what follows from the last term's description.
func (p *page) endList() {
	if p.tagged = false; len(p.terms) == 0 {
		p.write("***\n\n")
	}
}

func manReference(args []string) string {
	if len(args) < 2 {
		return strings.Join(args, "")
	}
	return literalOn + args[0] + "(" + args[1] + ")" + literalOff + strings.Join(args[2:], "")
}

func (p *page) heading(sub bool, title string) {
	p.setVerbatim(false)
	p.indents, p.tagged = 0, false
	level, title := 2, strings.TrimSpace(plain(title))
	if sub {
		level = 3
	}
	anchor := strings.Join(strings.FieldsFunc(title, func(r rune) bool { return r > 'z' || r < '0' || strings.ContainsRune(":;<=>?@[\\]^`", r) }), "_")
	p.write(markdown.HeadingLine(level, markdown.Escape(title), anchor))
}

// item starts a list item or a definition, by its tag.
func (p *page) item(tag string) {
	switch tag = strings.TrimSpace(plain(tag)); {
	case tag == "":
	case len([]rune(tag)) == 1 && strings.ContainsAny(tag, "•*-o·—–"):
		p.text = "•"
	case strings.Trim(tag, "0123456789.()[]") == "":
		p.text = tag
	default:
		p.text = tag
		p.term()
	}
}

// add appends one source line's text.
func (p *page) add(text string) {
	text, joinNext := strings.CutSuffix(strings.TrimSuffix(text, literalOff), joinMark)
	if strings.Count(text, literalOn) > strings.Count(text, literalOff) {
		text += literalOff
	}
	switch {
	case p.joined || p.text == "":
	case p.verbatim:
		p.text += "\n"
	default:
		p.text += " "
	}
	p.text, p.joined = p.text+strings.ReplaceAll(text, joinMark, ""), joinNext
	if p.lineCount++; p.termNext && !joinNext {
		tag := p.text
		p.text, p.termNext, p.lineCount = "", false, 0
		p.item(tag)
	} else if len(p.text) > maxBlockBytes {
		p.flush()
	}
}

// maxBlockBytes keeps the work linear on a page that never ends a paragraph.
const maxBlockBytes = 32 << 10

func (p *page) gap() {
	if p.verbatim {
		p.add("")
	} else {
		p.flush()
	}
}

func (p *page) setVerbatim(on bool) {
	p.flush()
	p.verbatim = on
}

func (p *page) term() {
	if term := strings.Join(strings.Fields(plain(p.text)), " "); term != "" {
		p.terms = append(p.terms, markdown.Code(term))
	}
	p.text, p.lineCount = "", 0
}

// write adds a block, after the terms that share it as their description.
func (p *page) write(block string) {
	if len(p.terms) > 0 {
		p.out.WriteString("**" + strings.Join(p.terms, ", ") + "**\n\n")
	}
	p.terms = nil
	p.out.WriteString(block)
}

func (p *page) flush() {
	switch text := strings.TrimSpace(p.text); {
	case strings.TrimSpace(plain(text)) == "":
	case p.verbatim:
		p.write(markdown.Fence("", strings.Join(markdown.Dedent(strings.Split(plain(p.text), "\n")), "\n")))
	case strings.HasPrefix(text, "•"):
		p.write("- " + markdown.Paragraph(inline(strings.TrimPrefix(text, "•"))))
	default:
		p.write(markdown.Paragraph(inline(text)))
	}
	p.text, p.lineCount, p.joined = "", 0, false
}

func plain(text string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(literalOn+literalOff+joinMark, r) {
			return -1
		}
		return r
	}, text)
}

// inline writes what was bold as code, and the rest as plain text.
func inline(text string) string {
	var line strings.Builder
	for text = strings.ReplaceAll(text, literalOff+literalOn, ""); text != ""; {
		before, rest, _ := strings.Cut(text, literalOn)
		literal, after, _ := strings.Cut(rest, literalOff)
		line.WriteString(markdown.Escape(plain(before)))
		if code := strings.TrimSpace(plain(literal)); code != "" {
			literal = strings.Replace(plain(literal), code, markdown.Code(code), 1)
		}
		line.WriteString(plain(literal))
		text = after
	}
	return line.String()
}

// table reads a tbl table up to .TE.
func (p *page) table() {
	p.flush()
	separator := "\t"
	for len(p.lines) > 0 {
		line := strings.TrimSpace(p.next())
		if _, option, ok := strings.Cut(strings.ReplaceAll(line, " ", ""), "tab("); ok && option != "" {
			separator = option[:1]
		}
		if strings.HasSuffix(line, ".") {
			break
		}
	}
	var rows [][]string
	width := 0
	for len(p.lines) > 0 {
		line := p.next()
		if strings.HasPrefix(line, ".TE") {
			break
		}
		for strings.Count(line, "T{") > strings.Count(line, "T}") && len(p.lines) > 0 && len(line) < maxBlockBytes {
			line += " " + cellText(p.next())
		}
		if strings.Trim(line, "_=") == "" || line[0] == '.' {
			continue
		}
		row := strings.Split(strings.NewReplacer("T{", "", "T}", "").Replace(line), separator)
		for i, cell := range row {
			row[i] = strings.ReplaceAll(strings.TrimSpace(inline(p.expand(cell))), "|", `\|`)
		}
		rows, width = append(rows, row), max(width, len(row))
	}
	for i, row := range rows {
		p.write("| " + strings.Join(row, " | ") + " |")
		if i == 0 {
			p.out.WriteString(strings.Repeat(" |", width-len(row)) + "\n|" + strings.Repeat("---|", width))
		}
		p.out.WriteString("\n")
	}
	p.out.WriteString("\n")
}

// cellText keeps the words of a font macro inside a table cell, and drops other requests.
func cellText(line string) string {
	if !strings.HasPrefix(line, ".") {
		return line
	}
	if name, rest := cutWord(line[1:]); strings.Trim(name, "BIR") == "" {
		return strings.ReplaceAll(rest, `"`, "")
	}
	return ""
}
