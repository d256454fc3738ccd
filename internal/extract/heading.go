package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refshelf/refshelf/internal/markdown"
)

func (r *renderer) heading(n *html.Node, level int) {
	var text string
	if hasClass(n, "code-header") {
		text = r.signature(n)
	} else {
		text = r.oneLine(n, inlineState{noLinks: true, strong: true, emphasis: true})
	}
	if text == "" {
		return
	}
	if r.firstHeading == "" {
		r.firstHeading = collapse(r.plainText(n))
	}
	if level == 1 {
		if r.h1s++; r.h1s == 1 {
			r.firstH1 = collapse(r.plainText(n))
		}
	}
	if words := strings.TrimRight(text, "#"); words != text && (words == "" || strings.HasSuffix(words, " ")) {
		text = words + `\` + text[len(words):] // else they would only close the heading
	}
	r.flushLabel()
	r.ruleDue = false
	r.block([]byte(strings.Repeat("#", level) + " " + text + r.anchorMark(n)))
}

// term writes what a description follows: a definition's term, a signature, a caption.
func (r *renderer) term(n *html.Node) {
	if find(n, func(c *html.Node) bool { return isHeading(c) || c.DataAtom == atom.Pre }) != nil {
		r.children(n)
		return
	}
	var text string
	if isSignature(n) {
		text = r.signature(n)
	} else {
		text = strings.TrimPrefix(r.oneLine(n, inlineState{strong: true, emphasis: true}), ": ") // Texinfo's empty category
	}
	if text == "" {
		return
	}
	r.flushLabel()
	r.ruleDue = false
	r.block([]byte("**" + text + "**" + r.anchorMark(n)))
	r.lastTerm = r.blocks
}

// isSignature recognises the declaration of a function, class or option.
func isSignature(n *html.Node) bool {
	if n.DataAtom == atom.Dt && findTag(n, atom.Code) != nil && find(n, signatureName.Match) != nil {
		return true
	}
	return signature.Match(n) && find(n, func(c *html.Node) bool { return c.DataAtom == atom.Pre || c.DataAtom == atom.P || isHeading(c) }) == nil
}

func isCaption(n *html.Node) bool {
	return caption.Match(n) && isShort(n, 300) && find(n, func(c *html.Node) bool { return isBlock(c) && c.DataAtom != atom.P }) == nil
}

// signature renders n as one span of code, however it is marked up inside.
func (r *renderer) signature(n *html.Node) string {
	text := collapse(r.plainText(n))
	if findTag(n, atom.Table) != nil {
		text = strings.NewReplacer(" ( ", "(", " )", ")", " ,", ",").Replace(text)
	}
	span := renderer{}
	span.codeSpan(text)
	return string(span.line)
}

// plainText is n's text without its permalink.
func (r *renderer) plainText(n *html.Node) string {
	var text []byte
	var walk func(*html.Node)
	walk = func(n *html.Node) {
		for c := n.FirstChild; c != nil; c = c.NextSibling {
			switch {
			case c.Type == html.TextNode:
				text = append(text, c.Data...)
			case c.DataAtom == atom.A && r.isPermalink(c):
			case c.DataAtom == atom.Br || isBlock(c) || hasClass(c, "mlabel"):
				text = append(text, ' ')
				walk(c)
				text = append(text, ' ')
			default:
				walk(c)
			}
		}
	}
	walk(n)
	return string(text)
}

func (r *renderer) anchorMark(n *html.Node) string {
	if anchor := r.anchorOf(n); anchor != "" {
		return " {#" + escapeAddress(anchor) + "}"
	}
	return ""
}

// anchorOf finds the fragment that leads to a heading or term: its own id, its
// permalink, a target inside or just before it, or the id of a section that it opens.
func (r *renderer) anchorOf(n *html.Node) string {
	if id := attr(n, "id"); id != "" {
		return id
	}
	if a := find(n, func(c *html.Node) bool {
		return c.DataAtom == atom.A && r.links.fragmentOf(c) != "" && r.isPermalink(c)
	}); a != nil {
		return r.links.fragmentOf(a)
	}
	if next := content(n.NextSibling); next != nil && next.DataAtom == atom.A && r.links.fragmentOf(next) != "" && r.isPermalink(next) && content(next.NextSibling) == nil {
		return r.links.fragmentOf(next)
	}
	inner := find(n, func(c *html.Node) bool { return targetName(c) != "" })
	if inner != nil && !hasClass(inner, "indexterm") {
		return targetName(inner)
	}
	levels := 5
	if !isHeading(n) {
		levels = 2
	}
	for at := n; levels > 0 && at.DataAtom != atom.Body && !mainLandmark.Match(at); at, levels = at.Parent, levels-1 {
		if id := attr(at, "id"); id != "" && !isLayoutName(id) && (at.DataAtom != atom.Dl || at == n.Parent) {
			return id
		}
		before := previousContent(at)
		for ; before != nil && (!hasText(before) || before.DataAtom == atom.A && r.isPermalink(before)); before = previousContent(before) {
			if name := targetName(before); name != "" && !isLayoutName(name) && attr(at.Parent, "id") == "" {
				return name
			}
		}
		if before != nil || at.Parent == nil {
			break
		}
	}
	if inner != nil {
		return targetName(inner)
	}
	return ""
}

func isLayoutName(id string) bool {
	switch id {
	case "top", "header", "content", "main", "main-content", "page", "app", "root", "container", "wrapper", "preamble":
		return true
	}
	return false
}

func targetName(n *html.Node) string {
	if name := attr(n, "name"); name != "" && n.DataAtom == atom.A {
		return name
	}
	return attr(n, "id")
}

func slug(heading string) string { return markdown.Slug(collapse(heading)) }
