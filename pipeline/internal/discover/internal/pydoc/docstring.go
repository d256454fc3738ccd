package pydoc

import (
	"regexp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/markdown"
)

// maxNesting bounds the recursion into indented blocks.
const maxNesting = 8

type patterns struct{ role, field, directive, item, section *regexp.Regexp }

var syntax = sync.OnceValue(func() patterns {
	return patterns{
		role:      regexp.MustCompile("(?::[a-z]+)+:`[~!.]*([^`<]+?)(?:\\s*<[^`]*>)?`"),
		field:     regexp.MustCompile(`^:(\w+)\s*([^:]*):(?:\s+|$)(.*)`),
		directive: regexp.MustCompile(`^\.\. ([\w-]+)::\s*(.*)`),
		item:      regexp.MustCompile(`^(?:[-*+]|\d+[.)])\s`),
		section:   regexp.MustCompile(`^(?:Args|Arguments|Parameters|Attributes|Raises|Keyword Arg(?:ument)?s):$`),
	}
})

// docstring converts the usual styles: reStructuredText, Google's, NumPy's, Markdown and plain text.
func docstring(text string) string {
	lines := strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n")
	return blocks(append([]string{strings.TrimSpace(lines[0])}, markdown.Dedent(lines[1:])...), 0)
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
	case len(lines) > 1 && len(lines[1]) >= 3 && strings.Trim(lines[1], "-=~^") == "":
		return "*" + inline(line) + "*:\n\n", 2
	case strings.Trim(line, "-=~^*") == "":
		return "", 1
	case strings.HasPrefix(line, ".. "):
		return directive(s.directive.FindStringSubmatch(line), body, depth), whole
	case s.field.MatchString(line):
		return field(s.field.FindStringSubmatch(line), body, depth), whole
	case s.item.MatchString(line):
		marker, text, _ := strings.Cut(line, " ")
		return marker + " " + blocks(append([]string{strings.TrimSpace(text)}, body...), depth+1), whole
	case s.section.MatchString(line) && below > 0:
		return "*" + strings.TrimSuffix(line, ":") + "*:\n\n" + entries(body, depth), whole
	case below > 0 && lines[1] != "" && !strings.HasSuffix(line, ":") && (strings.Contains(line, " : ") || !strings.Contains(line, " ")):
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
		return markdown.Paragraph(inline(strings.TrimSuffix(strings.TrimRight(text, ": ")+":", "::"))) + code("", lines[n:n+below]), n + below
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
		return code("", lines)
	}
	return blocks(lines, depth+1)
}

func code(language string, lines []string) string {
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
	name, argument := match[1], match[2]
	switch name {
	case "code-block", "code", "sourcecode", "doctest", "testcode", "math":
		return code(argument, body[span(body, func(l string) bool { return strings.HasPrefix(l, ":") }):])
	case "versionadded":
		argument = "Added in version " + argument + "."
	case "versionchanged":
		argument = "Changed in version " + argument + ":"
	case "deprecated":
		name, argument = "warning", "Deprecated since "+argument+":"
	}
	text := blocks(append([]string{argument}, body...), depth+1)
	label := map[string]string{"warning": "Warning", "caution": "Warning", "danger": "Warning", "note": "Note", "important": "Note"}[name]
	if first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n\n"); label != "" && !strings.HasPrefix(first, "```") {
		return "> **" + label + ":** " + first + "\n\n" + strings.TrimLeft(rest+"\n\n", "\n")
	}
	return text
}

func field(match, body []string, depth int) string {
	label := match[1]
	switch name := strings.ReplaceAll(match[2], `\`, ""); {
	case label == "type" || label == "rtype" || label == "meta":
		return ""
	case label == "param":
		label = markdown.Code(name)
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
	text = strings.ReplaceAll(syntax().role.ReplaceAllString(text, "`$1`"), "``", "`")
	return strings.ReplaceAll(markdown.Escape(text), `\*`, "*")
}
