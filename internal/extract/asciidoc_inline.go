package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"
)

var (
	adocReference = lazy.Pattern(`\\?\{[\w-]+\}`)
	// adocMarkup matches, by group: an escape; code, in two forms; text to pass as it is, in two forms; a macro, its target and its text;
	// a cross-reference; an anchor; strong text and emphasis, each in two forms; raised or lowered text; an address;
	// a role, and what it styles.
	adocMarkup = lazy.Pattern(strings.ReplaceAll(`(?s)\\([*_'+<^~\[])|''([^']+)''|\B'([^'\s](?:[^']*[^'\s])?)'\B|\+\+\+?(\S[^+]*?)\+?\+\+|\B\+([^+\s](?:[^+]*[^+\s])?)\+\B|`+
		`\b([a-z]+):([^\s\[:]?[^\s\[]*)\[((?:\\\]|[^\]\[]|\[[^\]\[]*\])*)\]|<<([^\s<>][^<>]*)>>|(\[\[[\w:.-]+(?:,[^\]\[]*)?\]\])|\*\*([^*]+)\*\*|\B\*([^\s*](?:[^*]*[^\s*])?)\*\B|`+
		`__([^_]+)__|\b_([^\s_](?:[^_]*[^\s_])?)_\b|(\^[^\s^]+\^|~[^\s~]+~)|(https?://[^\s<>'\[]*[^\s<>'.,;:)\[])|`+
		`\B\[\.([a-z][\w.-]*)\](##?[^#]+##?|__?[^_]+__?|\*\*?[^*]+\*\*?|''?[^']+''?)`, "'", "`"))
	adocCellHead = lazy.Pattern(`(?:^|\s)((\d*)(?:\.(\d+))?[+*])?[<^>]?(?:\.[<^>])?[adehlmsv]?$`)
)

// substitute replaces {name} with the attribute's value.
func (a *asciidoc) substitute(text string) string {
	if !strings.Contains(text, "{") {
		return text
	}
	return adocReference().ReplaceAllStringFunc(text, func(reference string) string {
		if reference[0] == '\\' {
			return reference[1:]
		}
		value, defined := a.attributes[reference[1:len(reference)-1]]
		if a.growth -= len(value); !defined || a.growth < 0 {
			return reference
		}
		return value
	})
}

func (a *asciidoc) inline(text string) string { return adocInline(a.substitute(text), 0) }

func adocInline(text string, depth int) string {
	if depth > 3 || !strings.ContainsAny(text, "\\`+:<[*_^~") {
		return html.EscapeString(text)
	}
	return markupAsHTML(text, adocMarkup(), func(group func(int) string) string {
		switch code := group(2) + group(3); {
		case code != "":
			if len(code) > 2 && code[0] == '+' && code[len(code)-1] == '+' {
				code = cmp.Or(strings.Trim(code, "+"), code[1:len(code)-1])
			}
			return tagged("code", code)
		case group(6) != "":
			return cmp.Or(inlineMacro(group(6), group(7), group(8), depth), html.EscapeString(group(0)))
		case group(9) != "":
			target, label, _ := strings.Cut(group(9), ",")
			return inlineMacro("xref", target, strings.TrimSpace(label), depth)
		case group(10) != "":
			id, _, _ := strings.Cut(strings.Trim(group(10), "[]"), ",")
			return `<a id="` + id + `"></a>`
		case group(11)+group(12) != "":
			return "<b>" + adocInline(group(11)+group(12), depth+1) + "</b>"
		case group(13)+group(14) != "":
			return "<i>" + adocInline(group(13)+group(14), depth+1) + "</i>"
		case group(15) != "":
			return tagged(map[byte]string{'^': "sup", '~': "sub"}[group(15)[0]], strings.Trim(group(15), "^~"))
		case group(17) == "line-through":
			return "<del>" + adocInline(strings.Trim(group(18), "#"), depth+1) + "</del>"
		case group(17) != "":
			return adocInline(strings.Trim(group(18), "#"), depth+1)
		default:
			return linkAddresses(group(1) + group(4) + group(5) + group(16))
		}
	})
}

// inlineMacro writes name:target[label]. It is "" for a name that is none.
func inlineMacro(name, target, label string, depth int) string {
	label = strings.ReplaceAll(label, `\]`, "]")
	switch name {
	case "http", "https", "ftp", "mailto":
		target = name + ":" + target
	case "link":
	case "xref":
		if !strings.ContainsAny(target, "#.") {
			label, target = cmp.Or(label, target), "#"+target
		}
	case "image", "icon":
		return "<img alt=\"" + html.EscapeString(parseHead(label, adocHead{}).at(0)) + "\">"
	case "kbd":
		return tagged("kbd", label)
	case "btn", "pass":
		return tagged("span", label)
	case "menu":
		return tagged("span", strings.TrimSuffix(target+" > "+label, " > "))
	case "footnote":
		return " (" + adocInline(label, depth+1) + ")"
	case "stem", "latexmath", "asciimath":
		return `<span class="math">` + html.EscapeString("$"+label+"$") + "</span>"
	default:
		return ""
	}
	label, _, _ = strings.Cut(strings.TrimSuffix(label, "^"), ",window=")
	if label = adocInline(strings.Trim(label, `"`), depth+1); label == "" {
		label = html.EscapeString(target)
	}
	return anchorTag(target, label)
}

// table reads cells, each of which starts with the separator. Rows are as wide as "cols" says, or as the first line.
func (a *asciidoc) table(separator string, h adocHead, lines []string) {
	const escaped = "\x00"
	for len(lines) > 0 && lines[0] == "" {
		lines = lines[1:]
	}
	pieces := strings.Split(strings.ReplaceAll(strings.Join(lines, "\n"), `\`+separator, escaped), separator)
	columns := 0
	for column := range strings.FieldsFuncSeq(h.named["cols"], func(r rune) bool { return r == ',' || r == ';' }) {
		times, _, repeated := strings.Cut(column, "*")
		if n, err := strconv.Atoi(strings.TrimSpace(times)); err == nil && (repeated || column == h.named["cols"]) {
			columns += n - 1
		}
		columns++
	}
	if len(lines) > 0 && columns <= 0 {
		columns = strings.Count(lines[0], separator)
	}
	cell := "td"
	if options := h.named["options"] + h.named["opts"]; !strings.Contains(options, "noheader") && (strings.Contains(options, "header") || len(lines) > 1 && lines[1] == "") {
		cell = "th"
	}
	// What ends the piece before a cell may say how it spans.
	cutHead := func(piece string) (text string, width, height int) {
		tail := piece[max(0, len(piece)-16):]
		m := adocCellHead().FindStringSubmatch(tail)
		if m == nil || len(m[0]) == len(tail) && len(tail) < len(piece) || m[1] == "" && !strings.HasPrefix(m[0], "\n") {
			return piece, 1, 1
		}
		width, _ = strconv.Atoi(m[2])
		height, _ = strconv.Atoi(m[3])
		return piece[:len(piece)-len(m[0])], min(max(width, 1), maxColumns), max(height, 1)
	}
	a.out.WriteString("<table><tr>")
	_, width, height := cutHead("\n" + pieces[0])
	var spanning []int // for each place that a cell fills downwards, how many more rows
	filled := 0
	for i, piece := range pieces[1:] {
		text, nextWidth, nextHeight := piece, 1, 1
		if i+2 < len(pieces) {
			text, nextWidth, nextHeight = cutHead(piece)
		}
		a.printf(`<%s colspan="%d" rowspan="%d">`, cell, width, height)
		if text = strings.TrimSpace(strings.ReplaceAll(text, escaped, separator)); strings.Contains(text, "\n") {
			a.blocks(strings.Split(text, "\n"))
		} else {
			a.out.WriteString(a.inline(text))
		}
		if height > 1 && len(spanning) < maxColumns {
			spanning = append(spanning, slices.Repeat([]int{height}, width)...)
		}
		if filled += width; filled >= columns {
			for i := range spanning {
				spanning[i]--
			}
			spanning = slices.DeleteFunc(spanning, func(rows int) bool { return rows == 0 })
			cell, filled = "td", len(spanning)
			a.out.WriteString("<tr>")
		}
		width, height = nextWidth, nextHeight
	}
	a.out.WriteString("</table>")
}
