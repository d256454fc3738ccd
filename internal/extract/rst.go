package extract

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

var (
	rstItem   = lazy.Pattern(`^(?:[-*+•]|\(?(\d{1,4}|#|[a-z])[.)])(?: +|$)`)
	rstField  = lazy.Pattern("^:([^:`]+):(?: +|$)")
	rstOption = lazy.Pattern(`^(--?\w\S*(?: \S+)*)  +`)
)

// rst writes reStructuredText, with Sphinx's common directives and roles, as HTML.
type rst struct {
	htmlWriter
	targets       map[string]string // of named links
	substitutions map[string]string
	adornments    []string // in order of first use, which gives their levels
	files         *includer
	growth        int    // how many more bytes the uses of targets and substitutions may add
	language      string // of literal blocks
	module        string
	depth         int
	tooDeep       bool
}

func readRST(source string, base *url.URL, files *includer) (Document, error) {
	r := rst{targets: map[string]string{}, substitutions: map[string]string{}, files: files, growth: maxGrowth(len(source))}
	r.file(source)
	if r.tooDeep {
		return Document{}, ErrTooDeep
	} else if r.growth < 0 {
		return Document{}, ErrTooRepetitive
	}
	return readFragment(cleanHTML(r.out.String()), base)
}

func (r *rst) file(source string) {
	lines := strings.Split(source, "\n")
	for i, line := range lines {
		indent := markdown.Indent(line)
		lines[i] = strings.ReplaceAll(line[:indent], "\t", "        ") + strings.TrimRight(line[indent:], " \t")
		if isBlank(line) {
			lines[i] = ""
		}
	}
	r.readDefinitions(lines)
	r.blocks(lines)
}

// readDefinitions gathers link targets and substitutions, which may follow their use.
func (r *rst) readDefinitions(lines []string) {
	for i, line := range lines {
		line = strings.TrimSpace(line)
		if target, ok := strings.CutPrefix(line, ".. _"); ok {
			name, address, _ := strings.Cut(target+" ", ": ")
			if isBlank(address) && i+1 < len(lines) && strings.Contains(lines[i+1], "://") && markdown.Indent(lines[i+1]) > markdown.Indent(lines[i]) {
				address = lines[i+1]
			}
			r.targets[referenceName(name)] = strings.TrimSpace(address)
		} else if definition, ok := strings.CutPrefix(line, ".. |"); ok {
			name, directive, _ := strings.Cut(definition, "| ")
			text, _ := strings.CutPrefix(directive, "replace::")
			if text == directive || len(text) > 500 {
				text = ""
			}
			r.substitutions[name] = strings.TrimSpace(text)
		}
	}
}

func referenceName(text string) string { return strings.ToLower(collapse(strings.Trim(text, "`"))) }

// wrapped writes lines as blocks between two tags.
func (r *rst) wrapped(opening string, lines []string, closing string) {
	r.out.WriteString(opening)
	r.blocks(lines)
	r.out.WriteString(closing)
}

func (r *rst) blocks(lines []string) {
	if r.depth++; r.depth > maxDepth {
		r.tooDeep = true
	}
	for len(lines) > 0 && !r.tooDeep {
		lines = lines[r.block(lines):]
	}
	r.depth--
}

// block writes the block that lines start with, and returns how many lines it took.
func (r *rst) block(lines []string) int {
	first := lines[0]
	switch {
	case first == "":
		return 1
	case markdown.Indent(first) > 0:
		end := blockEnd(lines, 0, 0)
		r.wrapped("<div>", markdown.Dedent(lines[:end]), "</div>")
		return end
	case first == ".." || strings.HasPrefix(first, ".. "):
		end := blockEnd(lines, 1, 0)
		r.explicit(strings.TrimSpace(first[2:]), markdown.Dedent(lines[1:end]))
		return end
	case strings.HasPrefix(first, "+-") && strings.HasSuffix(first, "-+"):
		return r.gridTable(lines)
	case strings.HasPrefix(first, "==") && strings.Contains(first, "= ") && strings.Trim(first, "= ") == "":
		return r.simpleTable(lines)
	case len(lines) > 2 && isRule(first) && lines[2] == first && lines[1] != "":
		r.title(lines[1], "over"+first[:1])
		return 3
	case len(lines) > 1 && isRule(lines[1]) && !isRule(first) && len(lines[1]) >= min(utf8.RuneCountInString(first), 4):
		r.title(first, lines[1][:1])
		return 2
	case isRule(first) && len(first) >= 4:
		return 1
	case strings.HasPrefix(first, ">>>"):
		end := paragraphEnd(lines)
		r.code(lines[:end], "pycon")
		return end
	case rstItem().MatchString(first):
		return r.list(lines)
	}
	if m := rstField().FindStringSubmatch(first); m != nil {
		item, end := hanging(lines, len(m[0]))
		r.printf("<ul><li><b>%s:</b> %s</li></ul>", r.inline(m[1]), r.inline(strings.Join(item[:paragraphEnd(item)], "\n")))
		r.blocks(item[paragraphEnd(item):])
		return end
	}
	if m := rstOption().FindStringSubmatch(first); m != nil {
		item, end := hanging(lines, len(m[0]))
		r.wrapped("<dl><dt><code>"+html.EscapeString(m[1])+"</code></dt><dd>", item, "</dd></dl>")
		return end
	}
	if len(lines) > 1 && markdown.Indent(lines[1]) > 0 && !strings.HasSuffix(first, "::") && !strings.HasPrefix(first, "| ") {
		end := blockEnd(lines, 1, 0)
		r.wrapped("<dl><dt>"+r.inline(first)+"</dt><dd>", markdown.Dedent(lines[1:end]), "</dd></dl>")
		return end
	}
	return r.paragraph(lines)
}

// hanging returns the text after a marker of the given width, with the lines indented under it.
func hanging(lines []string, width int) (item []string, end int) {
	end = blockEnd(lines, 1, 0)
	rest := lines[1:end]
	if markdown.CommonIndent(rest) <= width || len(rest) > 0 && rest[0] != "" {
		return append([]string{lines[0][width:]}, markdown.Dedent(rest)...), end
	}
	item = []string{lines[0][width:]}
	for _, line := range rest {
		item = append(item, line[min(width, len(line)):])
	}
	return item, end
}

func (r *rst) title(text, adornment string) {
	if !slices.Contains(r.adornments, adornment) {
		r.adornments = append(r.adornments, adornment)
	}
	markup := r.inline(strings.TrimSpace(text))
	words := strings.FieldsFunc(strings.ToLower(html.UnescapeString(textPolicy().Sanitize(markup))), func(c rune) bool { return c < utf8.RuneSelf && !isAlphanumeric(byte(c)) })
	r.printf(`<h%d id="%s">%s</h%[1]d>`, min(slices.Index(r.adornments, adornment)+1, 6), strings.Join(words, "-"), markup)
}

func (r *rst) paragraph(lines []string) int {
	end := 1
	for end < len(lines) && lines[end] != "" && !strings.HasSuffix(lines[end-1], "::") {
		end++
	}
	text := strings.Join(lines[:end], "\n")
	text, literal := strings.CutSuffix(text, "::")
	if literal && text != "" && !isSpace(text[len(text)-1]) {
		text += ":"
	}
	markup := r.inline(text)
	if strings.HasPrefix(text, "| ") {
		markup = strings.ReplaceAll(markup[2:], "\n|", "<br>")
	}
	r.printf("<p>%s</p>", markup)
	if literal {
		start := end
		end = blockEnd(lines, start, 0)
		r.code(markdown.Dedent(lines[start:end]), r.language)
	}
	return end
}

func (r *rst) code(lines []string, language string) {
	r.printf("<pre data-lang=\"%s\">\n%s</pre>", html.EscapeString(language), html.EscapeString(strings.Join(lines, "\n")))
}

func (r *rst) list(lines []string) int {
	start := rstItem().FindStringSubmatch(lines[0])[1]
	tag := "ol"
	if start == "" {
		tag = "ul"
	}
	r.printf(`<%s start="%s">`, tag, start)
	at := 0
	for at < len(lines) {
		m := rstItem().FindStringSubmatch(lines[at])
		if m == nil || (m[1] == "") != (start == "") {
			break
		}
		item, end := hanging(lines[at:], len(m[0]))
		r.wrapped("<li>", item, "</li>")
		for at += end; at < len(lines) && lines[at] == ""; {
			at++
		}
	}
	r.printf("</%s>", tag)
	return at
}

// explicit writes what starts with "..": a directive, a footnote or a comment.
func (r *rst) explicit(first string, body []string) {
	name, argument, isDirective := strings.Cut(first, "::")
	switch {
	case strings.HasPrefix(first, "_"):
	case strings.HasPrefix(first, "["):
		r.blocks(append([]string{first}, body...))
	case isDirective && !strings.Contains(strings.TrimSpace(name), " "):
		r.directive(strings.TrimSpace(name), strings.TrimSpace(argument), body)
	default:
		r.hide(append([]string{first}, body...)...)
	}
}

// cutOptions splits a directive's block into further argument lines, options and content.
func cutOptions(body []string) (arguments []string, options map[string]string, content []string) {
	options = map[string]string{}
	end := paragraphEnd(body)
	first := slices.IndexFunc(body[:end], rstField().MatchString)
	if first < 0 {
		return body[:end], options, body[end:]
	}
	for _, line := range body[first:end] {
		if m := rstField().FindStringSubmatch(line); m != nil {
			options[m[1]] = line[len(m[0]):]
		}
	}
	return body[:first], options, body[end:]
}

func (r *rst) directive(name, argument string, body []string) {
	more, options, content := cutOptions(body)
	whole := slices.Concat([]string{argument}, more, content)
	switch name = name[strings.LastIndex(name, ":")+1:]; name {
	case "code", "code-block", "sourcecode", "doctest", "testcode", "testoutput", "parsed-literal", "productionlist", "math":
		if caption := options["caption"]; caption != "" {
			r.printf("<summary>%s</summary>", r.inline(caption))
		}
		if name == "math" {
			r.code(whole, "math")
		} else {
			r.code(markdown.Dedent(slices.Concat(more, content)), cmp.Or(map[string]string{"doctest": "pycon", "testcode": "python"}[name], argument))
		}
	case "include", "literalinclude":
		file, ok := r.files.read(argument + ":" + strings.Replace(options["lines"], "-", ":", 1))
		if _, literal := options["literal"]; !ok {
			r.printf("<p>%s</p>", tagged("code", name+":: "+argument))
		} else if name == "include" && !literal {
			r.files.within(file, func() { r.file(file.text) })
		} else {
			r.code([]string{file.text}, cmp.Or(options["language"], codeLanguage(Source{URL: file.path})))
		}
	case "highlight":
		r.language = argument[:min(len(argument), 30)]
	case "module", "currentmodule":
		r.module = argument[:min(len(argument), 200)]
		r.blocks(content)
	case "versionadded", "versionchanged", "deprecated", "deprecated-removed", "versionremoved":
		version, rest := cutWord(argument)
		lead := cmp.Or(map[string]string{"versionadded": "New in", "versionchanged": "Changed in", "versionremoved": "Removed in"}[name], "Deprecated since")
		whole[0] = strings.TrimSpace(lead + " version " + version + ". " + rest)
		r.wrapped(`<div class="`+name+`">`, whole, "</div>")
	case "admonition":
		r.wrapped(openBox("note", argument), content, "</div>")
	case "list-table":
		r.listTable(argument, options["header-rows"] != "" && options["header-rows"] != "0", content)
	case "csv-table":
		r.csvTable(argument, options["header"], content)
	case "raw":
		if argument == "html" {
			r.out.WriteString(strings.Join(content, "\n"))
		}
	case "image", "figure":
		r.printf(`<p><img alt="%s"></p>`, html.EscapeString(options["alt"]))
		r.blocks(content)
	case "toctree", "index", "contents", "meta", "sectionauthor", "moduleauthor", "codeauthor", "testsetup", "testcleanup", "tabularcolumns", "default-role", "role", "sectnum":
		r.hide(whole...)
	case "only", "container", "glossary", "tabs", "tab-set", "hlist", "epigraph", "compound", "rst-class", "cssclass", "ifconfig":
		r.blocks(content)
	case "rubric", "topic", "sidebar", "tab", "tab-item", "group-tab", "dropdown", "table":
		r.wrapped("<div><summary>"+r.inline(argument)+"</summary>", content, "</div>")
	default:
		if admonitionKind(name) != "" {
			r.wrapped(openBox(name, ""), whole, "</div>")
		} else {
			r.definition(name, append([]string{argument}, more...), content)
		}
	}
}

// definition writes a function, class, option or any other directive that describes something.
func (r *rst) definition(kind string, signatures, description []string) {
	r.out.WriteString("<dl>")
	for signature := range strings.SplitSeq(strings.ReplaceAll(strings.Join(signatures, "\n"), "\\\n", ""), "\n") {
		anchor := ""
		if name, _, _ := strings.Cut(signature, "("); r.module != "" && r.depth == 1 && !strings.Contains(name, " ") &&
			slices.Contains([]string{"function", "class", "exception", "data", "method", "attribute", "decorator"}, kind) {
			anchor = r.module + "." + name
		}
		if kind == "class" || kind == "exception" {
			signature = kind + " " + signature
		}
		r.printf(`<dt class="sig" id="%s">%s</dt>`, html.EscapeString(anchor), html.EscapeString(signature))
	}
	r.wrapped("<dd>", description, "</dd></dl>")
}
