package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// admonitionKind is the label for one word of a class, directive or alert name.
func admonitionKind(word string) string {
	switch word = strings.ToLower(word); word {
	case "note", "tip", "warning", "caution", "important", "danger", "attention", "hint", "deprecated":
		return strings.ToUpper(word[:1]) + word[1:]
	case "warn":
		return "Warning"
	case "info", "notice":
		return "Note"
	case "seealso":
		return "See also"
	}
	return ""
}

// admonitionLabel returns "Warning", "Note" and so on for a call-out box, else "".
func admonitionLabel(n *html.Node) string {
	switch n.DataAtom {
	case atom.Div, atom.Aside, atom.Blockquote, atom.Details, atom.Dl, atom.P, atom.Section, atom.Table:
	default:
		return ""
	}
	names := classOf(n)
	if kind := attr(n, "data-type"); kind != "" {
		names += " " + kind
	}
	found := (calloutBox | calloutPart).inWords(names)
	if found&calloutPart != 0 {
		return ""
	}
	label, boxed := "", found != 0
	for class := range strings.FieldsSeq(classOf(n)) {
		if class != "info" && class != "notice" {
			label = cmp.Or(label, admonitionKind(class))
		}
	}
	if boxed {
		for word := range nameWords(names) {
			label = cmp.Or(label, admonitionKind(word))
		}
	}
	if label == "" && hasClass(n, "admonition") {
		label = "Note"
	}
	// A section named "deprecated" or "note" is no box.
	if label != "" && !boxed && find(n, func(c *html.Node) bool { return isHeading(c) && !isAdmonitionTitle(c, label) }) != nil {
		return ""
	}
	return label
}

func isAdmonitionTitle(n *html.Node, label string) bool {
	if calloutTitle.Match(n) {
		return true
	}
	return isShort(n, 40) && strings.EqualFold(strings.Trim(textOf(n), " \n\t\u00a0:.!"), label)
}

// admonition writes a box as a quote that starts with its label.
func (r *renderer) admonition(n *html.Node, label string) {
	r.flushLabel()
	heading := attr(n, "data-title")
	// The box's own title, and AsciiDoc's icon cell before it, give way to the label.
	for range 2 {
		title := leadingElement(n, func(c *html.Node) bool { return isAdmonitionTitle(c, label) })
		if title == nil || !isShort(title, 200) {
			break
		}
		text := strings.TrimRight(collapse(r.plainText(title)), ":")
		if admonitionKind(strings.ReplaceAll(text, " ", "")) == "" {
			heading = cmp.Or(heading, text)
		}
		remove(title)
	}
	// DocBook and AsciiDoc set the icon beside the text with a table.
	box := n
	if only := content(n.FirstChild); only != nil && only.DataAtom == atom.Table && content(only.NextSibling) == nil {
		box = only
	}
	if box.DataAtom == atom.Table && (findTag(box, atom.Th) == nil || box == n) {
		for _, row := range tableRows(box) {
			for _, cell := range row {
				if !hasText(cell) {
					remove(cell)
				}
			}
		}
		box.DataAtom, box.Attr = atom.Div, nil
	}
	r.label = "**" + label + ":**"
	if heading != "" {
		r.label += " **" + r.oneLine(newElement(atom.Span, heading), inlineState{}) + "**"
	} else if label == "Deprecated" && hasPrefixFold(strings.TrimSpace(textOf(n)), label+" ") {
		r.label = "**Warning:**"
	}
	r.within(container{indent: "> ", quote: true}, n)
}

// leadingElement returns the outermost matching element that n's text starts with.
func leadingElement(n *html.Node, match func(*html.Node) bool) *html.Node {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if !hasText(c) {
			continue
		}
		if c.Type != html.ElementNode || c.DataAtom == atom.Pre {
			return nil
		}
		if match(c) {
			return c
		}
		return leadingElement(c, match)
	}
	return nil
}
