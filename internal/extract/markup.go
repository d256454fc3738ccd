package extract

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

// This file has what the readers of reStructuredText, AsciiDoc and plain text share. Each reads lines and writes HTML.

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimSpace(rest)
}

// blockEnd returns where the lines from start on stop being indented deeper
// than margin. Blank lines at the end are left outside.
func blockEnd(lines []string, start, margin int) int {
	end := start
	for i := start; i < len(lines); i++ {
		if isBlank(lines[i]) {
			continue
		}
		if markdown.Indent(lines[i]) <= margin {
			break
		}
		end = i + 1
	}
	return end
}

// isRule reports whether a line repeats one punctuation mark, as under a title.
func isRule(line string) bool {
	line = strings.TrimRight(line, " \t")
	return len(line) >= 2 && strings.Contains("=-~^\"'`#*+_:.", line[:1]) && strings.Trim(line, line[:1]) == "" && line != "::" && line != ".."
}

func paragraphEnd(lines []string) int {
	if end := slices.Index(lines, ""); end >= 0 {
		return end
	}
	return len(lines)
}

// htmlWriter gathers a reader's HTML.
type htmlWriter struct{ out strings.Builder }

func (w *htmlWriter) printf(format string, args ...any) { fmt.Fprintf(&w.out, format, args...) }

// hide writes what the source's reader would not see, such as a comment.
func (w *htmlWriter) hide(lines ...string) {
	w.printf("<div hidden>%s</div>", html.EscapeString(strings.Join(lines, "\n")))
}

// markupAsHTML escapes text, but for each match of markup, which becomes what write makes of its groups.
func markupAsHTML(text string, markup *regexp.Regexp, write func(group func(int) string) string) string {
	var out strings.Builder
	done := 0
	for _, at := range markup.FindAllStringSubmatchIndex(text, -1) {
		out.WriteString(html.EscapeString(text[done:at[0]]))
		out.WriteString(write(func(i int) string { return text[max(at[2*i], 0):max(at[2*i+1], 0)] }))
		done = at[1]
	}
	return out.String() + html.EscapeString(text[done:])
}

func tagged(tag, text string) string {
	return "<" + tag + ">" + html.EscapeString(text) + "</" + tag + ">"
}

// anchorTag links a label, which is HTML, to an address.
func anchorTag(address, label string) string {
	return `<a href="` + html.EscapeString(address) + `">` + label + "</a>"
}

// linkAddresses escapes text as HTML and makes links of the addresses in it.
func linkAddresses(text string) string {
	if !strings.Contains(text, "://") {
		return html.EscapeString(text)
	}
	return markupAsHTML(text, bareAddress(), func(group func(int) string) string { return anchorTag(group(0), html.EscapeString(group(0))) })
}
