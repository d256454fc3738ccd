package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// prune removes navigation, controls and the like from below n. It returns the
// weight that n had before, since a sidebar is known by the links it held.
func (p *page) prune(n *html.Node, inContent bool) weight {
	var total weight
	inContent = inContent || n.DataAtom == atom.Article || isMain(n)
	var next *html.Node
	for c := n.FirstChild; c != nil; c = next {
		next = c.NextSibling
		if c.Type == html.TextNode {
			total.prose += textLength(c.Data)
			continue
		}
		var w weight
		if c.DataAtom == atom.Pre {
			w = p.weigh(c)
		} else {
			w = p.prune(c, inContent)
		}
		if p.isFurniture(c, w, inContent) {
			n.RemoveChild(c)
		} else if hasClass(c, "since") {
			spellOutVersion(c)
		}
		total.add(w)
	}
	return p.own(n, total)
}

// spellOutVersion turns a badge such as "1.2.0", set beside a heading, into a sentence below it.
func spellOutVersion(badge *html.Node) {
	version := collapse(textOf(badge))
	if version == "" || !isDigit(version[0]) || len(version) > 60 {
		return
	}
	if dot := badge.NextSibling; dot != nil && strings.TrimSpace(dot.Data) == "·" {
		dot.Data = ""
	}
	for holder, levels := badge.Parent, 0; holder != nil && levels < 2; holder, levels = holder.Parent, levels+1 {
		if last := holder.LastChild; isHeading(last) {
			holder.AppendChild(newElement(atom.P, "Since "+version+"."))
			remove(badge)
			return
		}
	}
	badge.InsertBefore(&html.Node{Type: html.TextNode, Data: "Since "}, badge.FirstChild)
}

// naming is what an element's tag, role, classes and id say that it is.
type naming int

const (
	unnamed    naming = iota
	linkList          // furniture if it is mostly links: a word like "menu" has other uses
	contents          // a table of contents
	header            // may hold the page's title
	footer            // may be a quote's attribution
	navigation        // furniture, whatever it holds
)

func nameOf(word string) naming {
	switch word {
	case "navbar", "navheader", "navfooter", "breadcrumb", "breadcrumbs", "sphinxsidebar", "topnav", "subnav", "sidenav", "navpath", "navrow",
		"pagination", "skiplink", "searchbox", "consent", "newsletter", "advertisement", "ads", "masthead", "editsection", "navbox", "toolbar":
		return navigation
	case "footer", "copyright", "colophon", "feedback":
		return footer
	case "header", "banner", "topbar", "titlearea", "logo":
		return header
	case "toc", "localtoc", "minitoc", "contents", "outline", "quickview":
		return contents
	case "nav", "navigation", "menu", "mainmenu", "submenu", "menubar", "sidebar", "related", "pager", "share", "social", "skip", "dropdown", "languages", "toplang", "bottomlang":
		return linkList
	}
	return unnamed
}

func namingOf(n *html.Node) naming {
	name := unnamed
	switch n.DataAtom {
	case atom.Nav, atom.Search:
		return navigation
	case atom.Footer:
		name = footer
	case atom.Header:
		name = header
	case atom.Aside:
		name = linkList
	}
	for _, a := range n.Attr {
		switch a.Key {
		case "role":
			switch a.Val {
			case "navigation", "search", "menu", "menubar", "toolbar", "dialog", "alertdialog", "contentinfo":
				return navigation
			case "banner":
				name = max(name, header)
			case "complementary":
				name = max(name, linkList)
			}
		case "class", "id":
			if a.Key == "id" && namesItsHeading(n, a.Val) {
				continue
			}
			for word := range nameWords(a.Val) {
				name = max(name, nameOf(word))
			}
			if strings.Contains(a.Val, "cookie-") && (strings.Contains(a.Val, "banner") || strings.Contains(a.Val, "notice")) {
				return navigation
			}
		}
	}
	return name
}

// namesItsHeading reports whether an id is a section's anchor: a chapter about
// pagination has the id "pagination".
func namesItsHeading(n *html.Node, id string) bool {
	if n.DataAtom == atom.Section || n.DataAtom == atom.Dl || hasClassWord(n, "section", "sect", "chapter", "refsect", "refentry", "table", "example") {
		return true
	}
	if strings.Count(id, "-")+strings.Count(id, "_")+strings.Count(id, ".") > 2 {
		return true
	}
	first := content(n.FirstChild)
	return first != nil && isHeading(first) && strings.EqualFold(slug(textOf(first)), id) && findTag(n, atom.P) != nil
}

func (p *page) isFurniture(n *html.Node, w weight, inContent bool) bool {
	if !isBlock(n) && n.DataAtom != 0 {
		return isControl(n, w)
	}
	switch n.DataAtom {
	case atom.H1:
		// The site's name leads to its front page.
		return !inContent && w.prose == 0 && w.links > w.ownPage && p.namesSite(n)
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Pre, atom.Dt, atom.Dd, atom.Th, atom.Tr, atom.Thead, atom.Tbody, atom.Li, atom.Caption:
		return false
	case atom.Summary:
		return hasClass(n, "hideme")
	}
	if w.main || w.code > 0 {
		return false
	}
	if w.pagers > 0 && isPager(n, w) {
		return true
	}
	name := namingOf(n)
	if name == unnamed {
		return n.DataAtom == atom.Form && w.prose < 100 && w.headings == 0 || isOwnContents(n, w) || isCodeToolbar(n, w)
	}
	// A wrapper may be named for what it has beside the content: "page with-sidebar".
	if w.prose*2 > p.prose && w.prose > shellText && (n.DataAtom != atom.Nav || w.linkShare() < 0.5) {
		return false
	}
	if n.DataAtom == atom.Td && (name != navigation && w.links < 3 || inContent) {
		return false
	}
	switch name {
	case navigation:
		return w.h1 == 0 || n.DataAtom == atom.Nav || w.links > 1
	case footer:
		quoted := within(n, 2, func(a *html.Node) bool { return a.DataAtom == atom.Blockquote || a.DataAtom == atom.Figure })
		return !quoted && w.h1 == 0 && !hasClassWord(n, "footnote", "footnotes", "card") && (w.prose < 600 || w.linkShare() > 0.3)
	case header:
		return p.isSiteHeader(n, w, inContent)
	case contents:
		// A list of other pages is what an index page has to say.
		return w.links > 0 && w.h1 == 0 && w.linkShare() > 0.6 && w.ownPage*4 >= w.links*3
	}
	if w.prose < 100 && isLegalNotice(textOf(n)) {
		return true
	}
	if inContent {
		return w.h1 == 0 && w.linkShare() > 0.6 && !hasClassWord(n, "admonition", "footnote", "note") && (n.DataAtom != atom.Aside || w.links > 3)
	}
	return w.linkShare() > 0.35 && !hasClassWord(n, "footnote") || (hasClassWord(n, "sidebar") && w.links > 2 || attr(n, "id") == "sidebar") && n.Parent.DataAtom != atom.Section && !hasClassWord(n.Parent, "section", "sect", "chapter")
}

// isSiteHeader tells the band across a site's pages from the head of one page or section.
func (p *page) isSiteHeader(n *html.Node, w weight, inContent bool) bool {
	if w.h1 > 0 {
		// The site's name may be gone already, and its motto left.
		return !inContent && w.prose < shellText && (p.namesSite(n) || findTag(n, atom.H1) == nil)
	}
	if inContent || w.headings > 0 {
		return w.links > 2 && w.linkShare() > 0.6 && w.headings == 0
	}
	return w.links > 1 && w.linkShare() > 0.5 || n.Parent == p.body && w.prose < shellText && (n.DataAtom == atom.Header || attr(n, "id") != "") ||
		hasClassWord(n, "logo", "site") || attr(n, "id") == "titlearea"
}

// isOwnContents recognises an unlabelled list of the page's own sections.
func isOwnContents(n *html.Node, w weight) bool {
	if n.DataAtom != atom.Ul && n.DataAtom != atom.Ol || w.links < 4 || w.ownPage < w.links || w.linkShare() < 0.9 {
		return false
	}
	before := previousContent(n)
	introduced := before != nil && before.DataAtom == atom.P && strings.HasSuffix(strings.TrimSpace(textOf(before)), ":")
	return n.Parent.DataAtom != atom.Li && n.Parent.DataAtom != atom.Dd && n.Parent.DataAtom != atom.Td && !introduced
}

func isPagerLink(a *html.Node, w weight) bool {
	switch strings.ToLower(attr(a, "rel") + attr(a, "accesskey")) {
	case "next", "prev", "previous", "up", "n", "p", "u", "nextn", "prevp", "previousp", "upu":
		return true
	}
	if w.linked > 16 {
		return false
	}
	if title := attr(a, "title"); w.linked <= 4 && (hasPrefixFold(title, "next ") || hasPrefixFold(title, "previous ")) {
		return true // an arrow
	}
	switch strings.ToLower(strings.Trim(textOf(a), " \n\t\u00a0«»‹›<>←→↑[]")) {
	case "next", "prev", "previous", "next page", "previous page", "back to top":
		return a.FirstChild == a.LastChild && findTag(a, atom.Code) == nil && !within(a, 1, isCode)
	}
	return false
}

// isPager recognises a row such as "Next: Rules, Up: Top [Contents]".
func isPager(n *html.Node, w weight) bool {
	if w.headings > 0 || w.prose > 40 || w.links > 10 || n.DataAtom == atom.Td || n.DataAtom == atom.Dl {
		return false
	}
	// A method may well be called "next".
	return w.pagers > 1 || w.prose < 12 && w.links == 1 || find(n, func(a *html.Node) bool { return hasAttr(a, "rel") || hasAttr(a, "accesskey") }) != nil
}

// isCodeToolbar recognises the strip above a code block that holds its Copy button.
func isCodeToolbar(n *html.Node, w weight) bool {
	return w.prose+w.linked < 24 && w.headings == 0 && hasClassWord(n, "copy", "clipboard", "buttons")
}

// isControl recognises inline things that are there to be clicked.
func isControl(n *html.Node, w weight) bool {
	switch n.DataAtom {
	case atom.Button:
		// One that unfolds a section may hold that section's title.
		if isHeading(n.Parent) {
			return previousContent(n) != nil && hasText(previousContent(n))
		}
		return w.headings == 0 && (w.prose < 12 || !hasAttr(n, "aria-expanded") && !hasClassWord(n, "accordion", "collapsible"))
	case atom.Label:
		return hasAttr(n, "for") && w.prose < 40
	case atom.A, atom.Span:
		if w.prose+w.linked > 30 {
			return false
		}
		if hasClass(n, "viewcode-link", "viewcode-back", "src", "srclink", "src-link", "mw-editsection", "skip-link", "skip-to-content", "edit-link", "theme-edit-this-page", "out-of-band") {
			return true
		}
		if n.DataAtom == atom.A && w.linked > 8 {
			text := strings.TrimSpace(textOf(n))
			return hasPrefixFold(text, "skip to ") || hasPrefixFold(text, "skip navigation") || hasPrefixFold(text, "edit this page") || hasPrefixFold(text, "edit on git")
		}
	}
	return false
}
