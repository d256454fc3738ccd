package extract

import (
	"cmp"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refshelf/refshelf/internal/markdown"
)

const longestFormula = 2000

// formulaLength measures the TeX that text[at:] starts with, delimiters included. It is 0 for prices, shell variables and escaped brackets.
func formulaLength(text string, at int) int {
	rest := text[at:min(len(text), at+longestFormula)]
	if len(rest) < 3 || at > 0 && text[at-1] == '\\' {
		return 0
	}
	var closing string
	opening := rest[:2]
	switch {
	case opening == "$$":
		closing = "$$"
	case opening == `\(`:
		closing = `\)`
	case opening == `\[`:
		closing = `\]`
	case strings.HasPrefix(rest, `\begin{`) && strings.Contains(rest, "}"):
		opening = rest[:strings.IndexByte(rest, '}')+1]
		closing = `\end` + opening[len(`\begin`):]
	case rest[0] == '$' && !isSpace(rest[1]) && (at == 0 || text[at-1] != '$'):
		opening, closing = "$", "$"
	default:
		return 0
	}
	body, after, closed := strings.Cut(rest[len(opening):], closing)
	switch {
	case !closed || body == "" || strings.Contains(body, "`") || strings.Contains(body, "](http") || leavesParagraph(body, closing == "$"):
		return 0
	case closing == "$" && (isSpace(body[len(body)-1]) || body[len(body)-1] == '\\' || after != "" && isDigit(after[0])):
		return 0
	case len(closing) == 2 && closing != "$$" && !texCommand().MatchString(body) && proseSign().MatchString(body):
		return 0
	case closing != "$$" && len(closing) <= 2 && !looksLikeTeX(body):
		return 0
	}
	return len(opening) + len(body) + len(closing)
}

var (
	texCommand = lazy.Pattern(`(?:^|[^\\])\\[a-zA-Z{,]|\^|_\{`)
	// proseSign finds a word, or an escape that only Markdown has.
	proseSign = lazy.Pattern(`[a-zA-Z]{4}|\\[^a-zA-Z]|[^ -~\s]`)
)

// leavesParagraph reports whether text runs over a blank line, or with inline, into a list's next item.
func leavesParagraph(text string, inline bool) bool {
	_, rest, _ := strings.Cut(text, "\n")
	for line := range strings.Lines(rest) {
		if line = strings.TrimLeft(line, "> \t"); line == "\n" || inline && markdown.ListMark(line) > 0 {
			return true
		}
	}
	return false
}

// looksLikeTeX wants a command, a script, or an equation. Other formulas have nothing that Markdown could spoil, or say no more than brackets.
func looksLikeTeX(body string) bool {
	for i := 0; i < len(body)-1; i++ {
		switch c, next := body[i], body[i+1]; {
		case c == '\\' && (isLetter(next) || strings.IndexByte(`\{},;:!|%#& `, next) >= 0):
			return true
		case c == '\\':
			i++
		case c == '^', c == '_' && i > 0 && !isSpace(body[i-1]), c == '=', c == '*' && i > 0 && isAlphanumeric(body[i-1]) && isAlphanumeric(next):
			return true
		}
	}
	return false
}

// tex writes a formula as it stands. Only what Markdown would make a tag or a link of gets a space, which TeX ignores.
func (r *renderer) tex(source string) {
	if source = strings.ReplaceAll(collapse(source), "](", "] ("); strings.Contains(source, ">") {
		source = strings.ReplaceAll(strings.ReplaceAll(source, "< ", "<"), "<", "< ")
	}
	r.raw(strings.ReplaceAll(source, "`", "\\`"))
}

// formula writes an element that holds TeX or MathML. It reports false for one that only has the name.
func (r *renderer) formula(n *html.Node) bool {
	var source string
	switch first := content(n.FirstChild); {
	case n.Data == "math":
		if note := find(n, func(c *html.Node) bool {
			return c.Data == "annotation" && !strings.Contains(attr(c, "encoding"), "MathType")
		}); note != nil {
			source = textOf(note)
		} else if source = attr(n, "alttext"); source == "" {
			source = texOf(n)
		}
	case first == nil || first.Type != html.TextNode || content(first.NextSibling) != nil:
		return false
	default:
		source = strings.TrimSpace(first.Data)
		if inner, ok := strings.CutPrefix(source, `\(`); ok && strings.Count(inner, `\)`) == 1 {
			source = strings.TrimSuffix(inner, `\)`)
		} else if strings.HasPrefix(source, "$") || strings.HasPrefix(source, `\[`) || strings.HasPrefix(source, `\begin`) {
			r.tex(source)
			return true
		} else if n.DataAtom != atom.Script {
			return false
		}
	}
	if source = strings.TrimSpace(source); source != "" {
		r.tex("$" + source + "$")
	}
	return true
}

// texOf writes MathML as TeX.
func texOf(n *html.Node) string {
	if n.Type == html.TextNode {
		return strings.Trim(n.Data, " \n\t\u2061\u2062\u2063") // the invisible operators
	}
	var parts []string
	for c := content(n.FirstChild); c != nil; c = content(c.NextSibling) {
		parts = append(parts, texOf(c))
	}
	part := func(i int) string {
		if i >= len(parts) {
			return ""
		}
		return parts[i]
	}
	group := func(i int) string { return "{" + part(i) + "}" }
	base := part(0)
	if strings.Contains(base, " ") && n.Data != "semantics" && (strings.HasPrefix(n.Data, "msu") || n.Data == "mover") {
		base = group(0)
	}
	switch n.Data {
	case "mfrac":
		if strings.HasPrefix(attr(n, "linethickness"), "0") && !strings.Contains(attr(n, "linethickness"), ".") {
			return "{" + part(0) + ` \atop ` + part(1) + "}"
		}
		return `\frac` + group(0) + group(1)
	case "msup", "mover":
		return base + "^" + group(1)
	case "msub", "munder":
		return base + "_" + group(1)
	case "msubsup", "munderover":
		return base + "_" + group(1) + "^" + group(2)
	case "msqrt":
		return `\sqrt{` + strings.Join(parts, " ") + "}"
	case "mroot":
		return `\sqrt[` + part(1) + "]" + group(0)
	case "mfenced":
		return cmp.Or(attr(n, "open"), "(") + strings.Join(parts, ", ") + cmp.Or(attr(n, "close"), ")")
	case "mtable":
		return `\begin{matrix}` + strings.Join(parts, ` \\ `) + `\end{matrix}`
	case "mtr":
		return strings.Join(parts, " & ")
	case "semantics":
		return base
	case "mphantom":
		return ""
	}
	return strings.Join(parts, " ")
}
