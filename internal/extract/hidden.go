package extract

import (
	"cmp"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refshelf/refshelf/internal/markdown"
)

// hiddenText collects, once each, the texts that a person would not see.
type hiddenText struct {
	texts []markdown.Hidden
	seen  map[string]bool
}

func (h *hiddenText) add(text string) {
	text = strings.TrimSpace(text)
	if text == "" || h.seen[text] {
		return
	}
	if h.seen == nil {
		h.seen = map[string]bool{}
	}
	h.seen[text] = true
	h.texts = append(h.texts, markdown.Hidden{Text: text})
}

// addMarkup adds text that may hold tags, as a commented-out block does: as it
// stands, and without them, since a tag can split a sentence.
func (h *hiddenText) addMarkup(markup string) {
	h.add(markup)
	if strings.Contains(markup, "</") {
		h.add(collapse(html.UnescapeString(textPolicy().Sanitize(markup))))
	}
}

// sift removes from below n all that is not visible text, and records the
// page's links and hidden text on the way.
func (p *page) sift(n *html.Node, inLink bool) {
	var next *html.Node
	for c := n.FirstChild; c != nil; c = next {
		next = c.NextSibling
		switch c.Type {
		case html.TextNode:
			if !inLink {
				p.prose += textLength(c.Data)
			}
		case html.ElementNode:
			if !p.siftElement(c, inLink) {
				n.RemoveChild(c)
			}
		case html.CommentNode:
			p.hidden.addMarkup(c.Data)
			fallthrough
		default:
			n.RemoveChild(c)
		}
	}
}

// keepsLabel makes a visible control in the middle of a sentence its label.
func (p *page) keepsLabel(n *html.Node, label string) bool {
	if inSentence(n) < 2 || p.conceals(n, unseen.of(n)) {
		return false
	}
	becomeText(n, label)
	return true
}

func (p *page) siftElement(n *html.Node, inLink bool) (keep bool) {
	switch n.DataAtom {
	case atom.Script:
		kind := attr(n, "type")
		p.scripts = p.scripts || kind == "" || kind == "module" || strings.Contains(kind, "javascript")
		return strings.HasPrefix(kind, "math/tex")
	case atom.Noscript:
		p.noscript = append(p.noscript, textOf(n))
		p.hidden.add(collapse(html.UnescapeString(textPolicy().Sanitize(textOf(n)))))
		return false
	case atom.Meta:
		if content := attr(n, "content"); strings.Count(content, " ") > 3 {
			p.hidden.add(content)
		}
		return false
	case atom.Frame, atom.Iframe:
		p.links.add(n, attr(n, "src"), attr(n, "title"))
		return false
	case atom.Select:
		// "Choose Admin and press Apply" needs the words of its controls.
		chosen := cmp.Or(find(n, func(option *html.Node) bool { return hasAttr(option, "selected") }), findTag(n, atom.Option))
		return chosen != nil && p.keepsLabel(n, collapse(textOf(chosen)))
	case atom.Style, atom.Title, atom.Link, atom.Datalist, atom.Canvas, atom.Embed, atom.Noembed, atom.Noframes, atom.Rp:
		return false
	case atom.Input:
		if kind := attr(n, "type"); (kind == "submit" || kind == "button" || kind == "reset") && p.keepsLabel(n, attr(n, "value")) {
			return true
		}
		p.hidden.add(attr(n, "value"))
		return attr(n, "type") == "checkbox" && hasAttr(n, "disabled") || attr(n, "type") == "checkbox" && n.Parent.DataAtom == atom.Li
	}
	var traits trait
	if isBlock(n) || n.DataAtom == 0 {
		traits = (tabSet | unseen | popUp).of(n)
	} else {
		traits = (unseen | popUp | subscript | superscript).of(n)
	}
	concealed, icon := p.conceals(n, traits), ""
	switch {
	case traits&tabSet != 0:
		p.tabSets = append(p.tabSets, n)
	case n.DataAtom == atom.Td && n.FirstChild != nil && (n.FirstChild != n.LastChild || n.FirstChild.Type != html.TextNode):
		icon = iconLabel(n)
	case (n.DataAtom == atom.Svg || n.FirstChild == nil && !concealed) && hasAttr(n, "aria-label") && attr(n, "aria-hidden") != "true" && inSentence(n) > 0 && n.DataAtom != atom.A && n.DataAtom != atom.Img:
		if label := iconLabel(n); label != "" {
			p.hidden.add(textOf(n))
			becomeText(n, label)
			concealed = false
		}
	}
	prose, titles := p.prose, len(p.titles)
	if n.DataAtom == atom.H1 {
		p.titles = append(p.titles, n)
	}
	href := ""
	if n.DataAtom == atom.A || n.DataAtom == atom.Area {
		href = attr(n, "href")
	}
	p.sift(n, inLink || href != "")
	if href != "" {
		p.links.add(n, href, linkLabel(n))
	}
	switch {
	case icon != "" && !hasText(n) && find(n, func(c *html.Node) bool { return attr(c, "alt") != "" }) == nil:
		n.AppendChild(&html.Node{Type: html.TextNode, Data: icon})
	case traits&subscript != 0:
		spellOutPosition(n, "_")
	case traits&superscript != 0:
		spellOutPosition(n, "^")
	}
	if concealed {
		p.prose, p.titles = prose, p.titles[:titles]
		p.hidden.add(textOf(n))
	}
	return !concealed
}

func linkLabel(a *html.Node) string {
	if text := collapse(textOf(a)); text != "" {
		return text
	}
	if img := findTag(a, atom.Img); img != nil {
		return attr(img, "alt")
	}
	return attr(a, "title")
}

// conceals reports whether a browser would keep n out of sight for good. It
// also records the text in n's attributes.
func (p *page) conceals(n *html.Node, traits trait) bool {
	var class, id, style string
	hidden, decorative := false, false
	for _, a := range n.Attr {
		switch a.Key {
		case "class":
			class = a.Val
		case "id":
			id = a.Val
		case "style":
			style = a.Val
		case "hidden":
			hidden = a.Val != "until-found"
		case "aria-hidden":
			decorative = a.Val == "true"
		case "data-cfemail":
			defer revealAddress(n, a.Val)
		case "alt", "title", "aria-label", "aria-description", "placeholder":
			// One plain word, such as the name of a link's target, can't instruct anybody.
			if strings.ContainsFunc(a.Val, func(r rune) bool { return r <= ' ' || r > '~' || r == '<' }) || len(a.Val) > 40 {
				p.hidden.add(a.Val)
			}
		}
	}
	switch n.DataAtom {
	case atom.Html, atom.Body, atom.Head:
		return false
	case atom.Svg, atom.Video, atom.Audio:
		return true
	case atom.Template:
		return !hasAttr(n, "shadowrootmode")
	case atom.Dialog:
		return !hasAttr(n, "open")
	}
	if traits&popUp != 0 {
		return true
	}
	if !hidden && !decorative && traits&unseen == 0 && style == "" && p.styles.count == 0 && n.DataAtom != atom.Font {
		return false
	}
	look := p.styles.lookOf(n, class, id, style)
	if pixels(look.fontSize, 16) < 3 && p.styles.resizesText(n) {
		look.fontSize = "" // a way to close the gaps between its children
	}
	switch {
	case look.invisible() || p.styles.blendsIn(n, look):
		return !isPanel(n) || !look.switchedOff()
	case hidden || look.display == "" && traits&unseen != 0 && !showsOnWideScreen(class):
		return !isPanel(n)
	case decorative:
		// A page behind a dialog is marked so too, and is still the page.
		return !isPanel(n) && find(n, func(c *html.Node) bool { return c.DataAtom == atom.Main || c.DataAtom == atom.H1 }) == nil
	}
	return false
}

// showsOnWideScreen knows "hidden md:block" and "d-none d-lg-flex".
func showsOnWideScreen(class string) bool {
	return strings.Count(" "+class, " d-") > 1 ||
		slices.ContainsFunc([]string{":block", ":flex", ":grid", ":inline", ":table"}, func(shown string) bool { return strings.Contains(class, shown) })
}

// isPanel reports whether n is something a click reveals: a tab or a folded section.
func isPanel(n *html.Node) bool {
	named := func(n *html.Node) bool {
		return foldable.Match(n) || n != nil && strings.Contains(classOf(n), "code-group")
	}
	if panel.Match(n) {
		return true
	}
	if !isBlock(n) || n.DataAtom == atom.P || n.Parent == nil {
		return false
	}
	if named(n) || n.Parent.DataAtom == atom.Details && hasAttr(n.Parent, "data-collapsed") {
		return true
	}
	// An unnamed panel is known by its container, unless that is itself a panel.
	parent := n.Parent
	return !panelPart.Match(parent) && (named(parent) || hasClass(parent, "blocks") && named(parent.Parent))
}

// textLength counts the bytes of s that are not white space.
func textLength(s string) int {
	length := 0
	for i := range len(s) {
		if s[i] > ' ' {
			length++
		}
	}
	return length
}
