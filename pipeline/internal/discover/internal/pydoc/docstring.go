package pydoc

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// maxNesting bounds the recursion into indented blocks.
const maxNesting = 8

type patterns struct{ role, field, directive, item, section, entry, link *regexp.Regexp }

var syntax = sync.OnceValue(func() patterns {
	return patterns{
		role:      regexp.MustCompile("(?::[a-z]+)+:`[~!.]*(?:_\\w+\\.)?([^`<]+?)(?:\\s*<[^`]*>)?`"),
		field:     regexp.MustCompile(`^:(\w+)\s*([^:]*):(?:\s+|$)(.*)`),
		directive: regexp.MustCompile(`^\.\. ([\w-]+)::\s*(.*)`),
		item:      regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s`),
		entry:     regexp.MustCompile("^(?:[-*] )?[*`\\\\]*(\\w+(?:, \\*{0,2}\\w+)*)[*`]*\\s*(?:\\((.*?)\\))?(?:\\s*(?::|--?)(?:\\s+|$)(.*))?$"),
		link:      regexp.MustCompile("`([^`<]+?)\\s*<(http[^`>]*)>`__?"),
		section:   regexp.MustCompile(`^\**(?:Args|Arguments|(?:Other )?Param(?:eter)?s|Attributes|Options|Keyword Arg(?:ument)?s):?\**:?$`),
	}
})

// docstring converts the usual styles: reStructuredText, Google's, NumPy's, Markdown and plain text.
// What it says of each parameter or attribute is returned apart.
func docstring(text string) (doc string, parameters []*apidoc.Symbol) {
	if text = strings.TrimRight(text, " \n"); text == "" {
		return "", nil
	}
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	lines = append([]string{strings.TrimSpace(lines[0])}, markdown.Dedent(lines[1:])...)
	var out strings.Builder
	underlines := "" // A heading's level is the order in which its underline was first used.
	for len(lines) > 0 {
		found, used := parametersAt(lines)
		if parameters = append(parameters, found...); used == 0 && isHeading(lines) {
			mark := lines[1][:1]
			if !strings.Contains(underlines, mark) {
				underlines += mark
			}
			out.WriteString(strings.Repeat("#", 1+strings.Index(underlines, mark)) + " " + inline(lines[0]) + "\n\n")
			used = 2
		} else if used == 0 {
			var block string
			block, used = nextBlock(lines, 0)
			out.WriteString(block)
		}
		lines = lines[used:]
	}
	return out.String(), slices.DeleteFunc(parameters, func(p *apidoc.Symbol) bool { return p.Doc == "" })
}

// parametersAt reads the field or the section at the start of lines if it describes parameters, and says how many lines it had.
func parametersAt(lines []string) (parameters []*apidoc.Symbol, used int) {
	s := syntax()
	if strings.HasPrefix(lines[0], ":") {
		match, whole := s.field.FindStringSubmatch(lines[0]), 1+indented(lines[1:])
		if match == nil || strings.TrimSpace(match[2]) == "" || !strings.Contains(" param parameter arg key keyword kwarg ivar var cvar ", " "+match[1]+" ") {
			return nil, 0
		}
		words := strings.Fields(strings.ReplaceAll(match[2], `\`, ""))
		return []*apidoc.Symbol{parameter(strings.Join(words[max(len(words)-1, 0):], ""), "", match[3], lines[1:whole])}, whole
	}
	if len(lines[0]) > len("**Keyword Arguments:**") || !s.section.MatchString(lines[0]) {
		return nil, 0
	}
	// NumPy's heading is underlined, and each entry's text starts on the line below its type.
	isNumPy := isUnderlined(lines)
	if used = 1; isNumPy {
		used++
	}
	used += span(lines[used:], func(l string) bool { return l == "" })
	for depth := markdown.Indent(strings.Join(lines[used:min(used+1, len(lines))], "")); used < len(lines) && markdown.Indent(lines[used]) == depth; {
		line := lines[used][depth:]
		match := s.entry.FindStringSubmatch(line)
		if match == nil || isUnderlined(lines[used:]) || depth == 0 && !isNumPy && !s.item.MatchString(line) {
			break
		}
		end := used + 1
		if s.item.MatchString(line) {
			end += runOn(lines[end:])
		}
		end += span(lines[end:], func(l string) bool { return l == "" || markdown.Indent(l) > depth })
		if isNumPy {
			match[2], match[3] = match[3], ""
		}
		parameters, used = append(parameters, parameter(match[1], match[2], match[3], lines[used+1:end])), end
	}
	if len(parameters) == 0 {
		return nil, 0
	}
	return parameters, used
}

func parameter(name, kind, first string, rest []string) *apidoc.Symbol {
	signature := strings.TrimSuffix(name+": "+kind, ": ")
	name, _, _ = strings.Cut(strings.TrimLeft(name, "*"), "=")
	return &apidoc.Symbol{Name: name, Signature: signature, Doc: blocks(hanging(first, rest), 1)}
}

// hanging joins a first line to those set in under it. Its paragraph may be set in further than the next ones.
func hanging(first string, rest []string) []string {
	lines := append([]string{first}, markdown.Dedent(rest)...)
	for i := 1; i < len(lines) && lines[i] != "" && first != "" && !strings.HasSuffix(lines[i-1], ":"); i++ {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return lines
}

// runOn counts the lines that carry on an item of a list, as Markdown lets them without being set in.
func runOn(lines []string) int {
	return span(lines, func(l string) bool {
		l = strings.TrimSpace(l)
		return l != "" && !syntax().item.MatchString(l) && !strings.ContainsAny(l[:1], ":>.") && !strings.HasPrefix(l, "```")
	})
}

func isUnderlined(lines []string) bool {
	return len(lines) > 1 && len(lines[1]) >= 3 && strings.Trim(lines[1], "-=~^") == ""
}

// isHeading tells a title from the first row of a table, which has columns.
func isHeading(lines []string) bool {
	return isUnderlined(lines) && lines[0] != "" && markdown.Indent(lines[0]) == 0 && !strings.Contains(lines[0], "  ")
}

func blocks(lines []string, depth int) string {
	var out strings.Builder
	for len(lines) > 0 {
		block, used := nextBlock(lines, depth)
		out.WriteString(block)
		lines = lines[used:]
	}
	return out.String()
}

// nextBlock converts the block at the start of lines, and says how many lines it had.
func nextBlock(lines []string, depth int) (string, int) {
	line, s := lines[0], syntax()
	if line == "" {
		return "", 1
	}
	below := indented(lines[1:])
	body, whole := markdown.Dedent(lines[1:1+below]), 1+below
	switch {
	case depth > maxNesting:
		return markdown.Fence("", strings.Join(lines, "\n")), len(lines)
	case markdown.Indent(line) > 0:
		return indentedBlock(markdown.Dedent(lines[:whole]), depth), whole
	case strings.HasPrefix(line, "```"):
		n := span(lines[1:], func(l string) bool { return !strings.HasPrefix(l, "```") })
		language, _, _ := strings.Cut(strings.Trim(line, "` "), " ")
		return markdown.Fence(language, strings.Join(lines[1:1+n], "\n")), min(n+2, len(lines))
	case strings.HasPrefix(line, ">>>"):
		n := span(lines, func(l string) bool { return l != "" })
		return markdown.Fence("pycon", strings.Join(lines[:n], "\n")), n
	case isUnderlined(lines):
		return inline(line) + ":\n\n", 2
	case strings.HasPrefix(line, "#") && strings.HasPrefix(strings.TrimLeft(line, "#"), " "):
		return inline(strings.Trim(line, "#: ")) + ":\n\n", 1
	case strings.HasPrefix(line, "!!! "):
		name, title, _ := strings.Cut(line[4:], " ")
		return directive([]string{line, name, strings.Trim(title, `"`)}, body, depth), whole
	case strings.Trim(line, "-=~^*") == "":
		return "", 1
	case strings.HasPrefix(line, ".. "):
		return directive(s.directive.FindStringSubmatch(line), body, depth), whole
	case s.field.MatchString(line):
		return field(s.field.FindStringSubmatch(line), body, depth), whole
	case s.item.MatchString(line):
		marker, text, _ := strings.Cut(line, " ")
		whole = 1 + runOn(lines[1:])
		whole += indented(lines[whole:])
		return marker + " " + blocks(hanging(strings.TrimSpace(text), lines[1:whole]), depth+1), whole
	case line == "Raises:" && below > 0:
		return "Raises:\n\n" + entries(body, depth), whole
	case below > 0 && lines[1] != "" && !strings.HasSuffix(line, ":") && (strings.Contains(line, " : ") && len(line) < 60 || !strings.Contains(line, " ")):
		return "- " + markdown.Code(line) + ": " + blocks(body, depth+1), whole
	}
	return paragraph(lines)
}

// paragraph also takes the literal block that a closing "::" announces.
func paragraph(lines []string) (string, int) {
	n := 1
	for n < len(lines) && lines[n] != "" && !strings.HasPrefix(strings.TrimSpace(lines[n]), ">>>") && !strings.HasPrefix(lines[n], "```") &&
		!syntax().field.MatchString(lines[n]) && !syntax().item.MatchString(lines[n]) && (markdown.Indent(lines[n]) == 0 || !strings.HasSuffix(lines[n-1], ":")) {
		n++
	}
	text := strings.Join(lines[:n], " ")
	if below := indented(lines[n:]); below > 0 && strings.HasSuffix(text, "::") {
		return markdown.Paragraph(inline(strings.TrimSuffix(strings.TrimRight(text, ": ")+":", "::"))) + fenced("", lines[n:n+below]), n + below
	}
	return markdown.Paragraph(inline(text)), n
}

// indentedBlock tells code from prose that is merely set in.
func indentedBlock(lines []string, depth int) string {
	codeLike, total := 0, 0
	for _, line := range lines {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "```") || strings.HasPrefix(line, ">>>") {
			return blocks(lines, depth+1)
		} else if line != "" {
			total++
			if strings.Contains(line, " = ") || strings.Contains(line, "  ") || strings.ContainsAny(line[len(line)-1:], ")]}({[") ||
				strings.HasPrefix(line, "import ") || strings.HasPrefix(line, "@") || strings.HasSuffix(line, "):") {
				codeLike++
			}
		}
	}
	if 2*codeLike >= total {
		return fenced("", lines)
	}
	return blocks(lines, depth+1)
}

func fenced(language string, lines []string) string {
	text := strings.Trim(strings.Join(markdown.Dedent(lines), "\n"), "\n")
	if strings.HasPrefix(text, ">>>") {
		language = "pycon"
	}
	return markdown.Fence(language, text)
}

func directive(match, body []string, depth int) string {
	if match == nil {
		return ""
	}
	name, argument := strings.ToLower(match[1]), match[2]
	version, remark, _ := strings.Cut(argument, " ")
	switch name {
	case "code-block", "code", "sourcecode", "doctest", "testcode", "math":
		return fenced(argument, body[span(body, func(l string) bool { return strings.HasPrefix(l, ":") }):])
	case "versionadded":
		argument = "Added in version " + version + ". " + remark
	case "versionchanged":
		argument = "Changed in version " + version + ": " + remark
	case "seealso":
		argument = "See also: " + argument
	case "deprecated":
		name, argument = "warning", "Deprecated since "+version+": "+remark
	}
	text := blocks(append([]string{strings.TrimSpace(argument)}, body...), depth+1)
	label := map[string]string{"warning": "Warning", "caution": "Warning", "danger": "Warning", "note": "Note", "important": "Note"}[name]
	if first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n\n"); label != "" && !strings.HasPrefix(first, "```") {
		return "> **" + label + ":** " + first + "\n\n" + strings.TrimLeft(rest+"\n\n", "\n")
	}
	return text
}

func field(match, body []string, depth int) string {
	label := match[1]
	switch name := strings.ReplaceAll(match[2], `\`, ""); {
	case label == "type" || label == "vartype" || label == "rtype" || label == "meta":
		return ""
	case name != "":
		label += " " + markdown.Code(name)
	}
	return "- " + label + ": " + strings.TrimLeft(blocks(append([]string{match[3]}, body...), depth+1), "\n")
}

// entries converts the "name (type): text" lines under a Google-style section.
func entries(lines []string, depth int) string {
	var out strings.Builder
	for len(lines) > 0 {
		whole := 1 + indented(lines[1:])
		if name, text, ok := strings.Cut(lines[0], ":"); ok && name != "" {
			out.WriteString("- " + markdown.Code(name) + ": ")
			lines[0] = strings.TrimSpace(text)
		}
		out.WriteString(blocks(append([]string{lines[0]}, markdown.Dedent(lines[1:whole])...), depth+1))
		lines = lines[whole:]
	}
	return out.String()
}

// indented counts the leading lines that are set in, with the blank ones among them.
func indented(lines []string) int {
	n := span(lines, func(l string) bool { return l == "" || markdown.Indent(l) > 0 })
	for n > 0 && lines[n-1] == "" {
		n--
	}
	return n
}

func span(lines []string, holds func(string) bool) int {
	n := 0
	for n < len(lines) && holds(lines[n]) {
		n++
	}
	return n
}

// inline keeps emphasis, which means the same in Markdown.
func inline(text string) string {
	if strings.Contains(text, ":`") {
		text = syntax().role.ReplaceAllString(text, "`$1`")
	}
	if strings.Contains(text, ">`_") {
		text = syntax().link.ReplaceAllString(text, "[$1]($2)")
	}
	text = strings.ReplaceAll(text, "``", "`")
	return strings.ReplaceAll(strings.ReplaceAll(markdown.Escape(text), `\*`, "*"), `]\(http`, "](http")
}
