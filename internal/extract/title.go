package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// titleParts splits a <title> such as "Timers | Node.js" into the whole and its parts.
func titleParts(title string) []string {
	parts := []string{title}
	for _, separator := range []string{" | ", " — ", " – ", " - ", " · ", " :: ", ": "} {
		if pieces := strings.Split(title, separator); len(pieces) > 1 {
			parts = append(parts, pieces[0], pieces[len(pieces)-1])
		}
	}
	return parts
}

// markTitle makes a heading of a page's title where that is only a styled block.
func (p *page) markTitle() {
	parts := titleParts(p.title)
	isTitle := func(n *html.Node) bool {
		only := content(n.FirstChild)
		return only != nil && only.Type == html.TextNode && content(only.NextSibling) == nil && len(only.Data) < 400 && slices.Contains(parts, collapse(only.Data))
	}
	styled := find(p.body, func(n *html.Node) bool {
		if n.DataAtom != atom.Div || !hasClassWord(n, "title") || hasClassWord(n, "site", "menu", "nav", "header", "sidebar") {
			return isHeading(n)
		}
		return isTitle(n) || len(p.titles) == 0 && hasClass(n.Parent, "headertitle", "page-header")
	})
	if styled != nil && !isHeading(styled) && find(p.body, func(n *html.Node) bool { return isHeading(n) && isTitle(n) }) == nil &&
		(len(p.titles) != 1 || !strings.Contains(p.title, collapse(textOf(p.titles[0])))) {
		styled.DataAtom, styled.Data = atom.H1, "h1"
		p.titles = slices.Insert(p.titles, 0, styled)
	}
}

// namesSite reports whether n holds an <h1> that is the site's name: the first of several, and not the page's title.
func (p *page) namesSite(n *html.Node) bool {
	if len(p.titles) < 2 || !contains(n, p.titles[0]) || contains(n, p.titles[len(p.titles)-1]) {
		return false
	}
	first := collapse(textOf(p.titles[0]))
	return !strings.HasPrefix(first, p.title) && (!strings.HasSuffix(p.title, first) || strings.Contains(p.title, headingText(p.titles[1])) || findTag(p.titles[0], atom.A) != nil) || p.title == ""
}

func headingText(n *html.Node) string { return strings.TrimRight(collapse(textOf(n)), "¶#§ ") }

// adoptTitle moves the page's heading into the content where it stands outside.
func (p *page) adoptTitle(outer, content *html.Node) {
	h1 := findTag(outer, atom.H1)
	if h1 == nil {
		return
	}
	// A <title> reads "Page - Site" more often than not, and a site's name is no heading.
	if at := strings.Index(p.title, headingText(h1)); at != 0 && (at < 0 && p.title != "" || leadingElement(content, isHeading) != nil) {
		return
	}
	remove(h1)
	content.InsertBefore(h1, content.FirstChild)
}

// trimBeforeTitle removes the logo, motto and links above the heading that a page's <title> repeats.
func (p *page) trimBeforeTitle(root *html.Node) {
	if p.title == "" {
		return
	}
	seen := 0
	title := find(root, func(n *html.Node) bool {
		if !isHeading(n) || seen > 3 {
			return false
		}
		seen++
		text := headingText(n)
		return text != "" && (strings.HasPrefix(p.title, text) || n.DataAtom == atom.H1 && seen == 1 && strings.HasSuffix(p.title, text))
	})
	var above []*html.Node
	var w weight
	for n := title; n != nil && n != root; n = n.Parent {
		for c := n.PrevSibling; c != nil; c = c.PrevSibling {
			if part := weigh(c); part.prose+part.links > 0 && admonitionLabel(c) == "" {
				above = append(above, c)
				w.add(part)
			}
		}
	}
	if w.links > 0 && w.prose < 100 && w.code == 0 {
		for _, n := range above {
			remove(n)
		}
	}
}

// chooseTitle prefers the page's own heading to its <title>, which often adds the site's name.
func (p *page) chooseTitle(first, firstH1 string, h1s int) string {
	unnumbered := strings.TrimLeft(first, "0123456789. ")
	switch {
	case first != "" && strings.Contains(p.title, first):
		return first
	case unnumbered != "" && strings.HasPrefix(p.title, unnumbered+" ("):
		return unnumbered
	case firstH1 != "" && (h1s == 1 || p.title == "" || strings.Contains(p.title, firstH1)):
		return firstH1
	case p.title != "":
		return p.title
	}
	return first
}
