package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// prune removes navigation, controls and the like from below n. It returns n's weight
// before, since a sidebar is known by the links it held, and after.
func (p *page) prune(n *html.Node, inContent bool) (before, after weight) {
	inContent = inContent || n.DataAtom == atom.Article || mainLandmark.Match(n)
	var next *html.Node
	for c := n.FirstChild; c != nil; c = next {
		next = c.NextSibling
		if c.Type == html.TextNode {
			length := textLength(c.Data)
			before.prose, after.prose = before.prose+length, after.prose+length
			continue
		}
		var was, is weight
		if c.DataAtom == atom.Pre {
			was = weigh(c)
			is = was
		} else {
			was, is = p.prune(c, inContent)
		}
		before.add(was)
		if p.isFurniture(c, was, inContent) {
			n.RemoveChild(c)
			continue
		}
		if after.add(is); was.prose < 60 && versionBadge.Match(c) {
			spellOutVersion(c)
		}
	}
	if before = own(n, before); n.DataAtom == atom.A && hasAttr(n, "href") {
		if p.links.fragmentOf(n) != "" {
			before.ownPage++
		}
		if isPagerLink(n, before) {
			before.pagers++
		}
	}
	return before, own(n, after)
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

// furnitureOf returns the surest sign of furniture in an element's tag, role, classes and id, or 0.
func furnitureOf(n *html.Node) trait {
	found, id := furniture.of(n), attr(n, "id")
	if named := furniture.inWords(id); named != 0 && !namesItsHeading(n, id) {
		found |= named
	}
	if names := classOf(n); isCookieNotice(names) || isCookieNotice(id) && !namesItsHeading(n, id) {
		return navigation
	}
	return found & -found
}

func isCookieNotice(names string) bool {
	return strings.Contains(names, "cookie-") && (strings.Contains(names, "banner") || strings.Contains(names, "notice"))
}

// namesItsHeading reports whether an id is a section's anchor: a chapter about
// pagination has the id "pagination".
func namesItsHeading(n *html.Node, id string) bool {
	if section.Match(n) {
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
	name := furnitureOf(n)
	if name == 0 {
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
		return !quoted && w.h1 == 0 && !footnote.Match(n) && !hasClassWord(n, "card") && (w.prose < 600 || w.linkShare() > 0.3)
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
	switch strings.ToLower(strings.TrimFunc(textOf(a), func(r rune) bool {
		return (r < 'a' || r > 'z') && strings.ContainsRune(" \n\t\u00a0«»‹›<>←→↑[]", r)
	})) {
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
	return w.prose+w.linked < 24 && w.headings == 0 && copyWidget.Match(n)
}

// isControl recognises inline things that are there to be clicked.
func isControl(n *html.Node, w weight) bool {
	switch n.DataAtom {
	case atom.Button:
		// One that unfolds a section may hold that section's title.
		if isHeading(n.Parent) {
			return previousContent(n) != nil && hasText(previousContent(n))
		}
		// "Click Save and wait" needs its word.
		if sides := inSentence(n); sides == 2 || sides == 1 && !copyWidget.Match(n) && !hasPrefixFold(strings.TrimSpace(textOf(n)), "copy") {
			return false
		}
		return w.headings == 0 && (w.prose < 12 || !hasAttr(n, "aria-expanded") && !hasClassWord(n, "accordion", "collapsible"))
	case atom.Label:
		return hasAttr(n, "for") && w.prose < 40 && inSentence(n) < 2
	case atom.A, atom.Span:
		if w.prose+w.linked > 30 {
			return false
		}
		if control.Match(n) {
			return true
		}
		if n.DataAtom == atom.A && w.linked > 8 {
			text := strings.TrimSpace(textOf(n))
			return hasPrefixFold(text, "skip to ") || hasPrefixFold(text, "skip navigation") || hasPrefixFold(text, "edit this page") || hasPrefixFold(text, "edit on git")
		}
	}
	return false
}
