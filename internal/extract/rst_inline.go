package extract

import (
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"
)

// rstMarkup matches, by group: an escape; a literal; a role, its text and a link's
// underscores; strong text; emphasis; a substitution; a one-word link; an address.
var rstMarkup = lazy.Pattern(strings.ReplaceAll(`(?s)\\(.)|''(.+?'*)''|(?:\B:([\w:.+-]+):)?'([^'\s][^']*)'(_{0,2})|`+
	`\B\*\*([^\s*](?:.*?\S)??)\*\*\B|\B\*([^\s*](?:[^*]*[^\s*])?)\*\B|\|([^\s|][^|]*)\|_{0,2}|\b([[:alnum:]][\w.-]*)_\b|(https?://[^\s<>']*[^\s<>'.,;:)])`, "'", "`"))

func (r *rst) inline(text string) string {
	return markupAsHTML(text, rstMarkup(), func(group func(int) string) string {
		substitute, isSubstitution := r.substitutions[group(8)]
		switch {
		case group(1) != "":
			return html.EscapeString(strings.TrimSpace(group(1)))
		case group(2) != "":
			return tagged("code", group(2))
		case group(4) != "" && group(5) != "":
			return r.link(group(4))
		case group(4) != "":
			return role(group(3), group(4))
		case group(6) != "":
			return tagged("b", group(6))
		case group(7) != "":
			return tagged("i", group(7))
		case isSubstitution && group(8) != "":
			return r.substituted(substitute)
		case group(9) != "" && r.targets[referenceName(group(9))] != "":
			return r.link(group(9))
		default:
			return linkAddresses(group(0))
		}
	})
}

// substituted writes a substitution's text, in which there are no further ones.
func (r *rst) substituted(text string) string {
	if r.growth < 0 {
		return ""
	}
	inner := rst{targets: r.targets, growth: r.growth - len(text)}
	markup := inner.inline(text)
	r.growth = inner.growth
	return markup
}

// cutTarget splits "label <target>".
func cutTarget(text string) (label, target string) {
	at := strings.LastIndexByte(text, '<')
	if at < 0 || !strings.HasSuffix(text, ">") {
		return text, ""
	}
	target = strings.Join(strings.Fields(text[at+1:len(text)-1]), "")
	if at == 0 {
		return target, target
	}
	return strings.TrimSpace(text[:at]), target
}

func (r *rst) link(text string) string {
	label, address := cutTarget(text)
	if address == "" {
		address = r.targets[referenceName(label)]
	}
	if name, indirect := strings.CutSuffix(address, "_"); indirect && !strings.Contains(name, "/") {
		address = r.targets[referenceName(name)]
	}
	if r.growth -= len(address); r.growth < 0 {
		return ""
	}
	return anchorTag(address, html.EscapeString(label))
}

// role writes interpreted text. A cross-reference keeps its label: only Sphinx knows where it leads.
func role(name, text string) string {
	label, target := cutTarget(text)
	label = strings.ReplaceAll(label, `\`, "")
	switch name = name[strings.LastIndex(name, ":")+1:]; name {
	case "":
		return tagged("code", text)
	case "ref", "doc", "term", "abbr", "guilabel", "menuselection", "download", "numref", "issue", "pr":
		return html.EscapeString(label)
	case "pep", "rfc":
		if target == "" {
			label = strings.ToUpper(name) + " " + label
		}
		return html.EscapeString(label)
	case "emphasis", "dfn":
		return tagged("i", text)
	case "strong":
		return tagged("b", text)
	case "sub", "sup":
		return tagged(name, text)
	case "math":
		return `<span class="math">` + html.EscapeString("$"+text+"$") + "</span>"
	case "code", "literal", "samp", "file", "command", "kbd", "expr":
		return tagged("code", strings.ReplaceAll(text, `\*`, "*"))
	}
	if short, ok := strings.CutPrefix(label, "~"); ok {
		label = short[strings.LastIndex(short, ".")+1:]
	}
	if label = strings.TrimLeft(label, "!."); (name == "func" || name == "meth") && target == "" && !strings.HasSuffix(label, ")") {
		label += "()"
	}
	return tagged("code", label)
}
