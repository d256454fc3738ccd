package extract

import (
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

func attr(n *html.Node, key string) string {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return n.Attr[i].Val
		}
	}
	return ""
}

func hasAttr(n *html.Node, key string) bool {
	for i := range n.Attr {
		if n.Attr[i].Key == key {
			return true
		}
	}
	return false
}

func isSpace(c byte) bool { return c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f' }

func isLetter(c byte) bool { return c|0x20 >= 'a' && c|0x20 <= 'z' }

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

func isAlphanumeric(c byte) bool { return isLetter(c) || isDigit(c) }

func isBlank(s string) bool { return strings.TrimSpace(s) == "" }

func collapse(s string) string {
	for i := range len(s) {
		if c := s[i]; c < ' ' || c > '~' || c == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return strings.Join(strings.Fields(s), " ")
		}
	}
	return s
}

// maxClassBytes cuts a list of classes short, since a parent's are read again for each child.
const maxClassBytes = 1024

func classOf(n *html.Node) string {
	class := attr(n, "class")
	return class[:min(len(class), maxClassBytes)]
}

// hasClass reports whether one of n's classes is among names.
func hasClass(n *html.Node, names ...string) bool {
	for class := range strings.FieldsSeq(classOf(n)) {
		for _, name := range names {
			if strings.EqualFold(class, name) {
				return true
			}
		}
	}
	return false
}

// hasClassWord reports whether one of words is a word of one of n's classes.
func hasClassWord(n *html.Node, words ...string) bool {
	for word := range nameWords(classOf(n)) {
		for _, wanted := range words {
			if strings.EqualFold(word, wanted) {
				return true
			}
		}
	}
	return false
}

// elements lists n's child elements.
func elements(n *html.Node) []*html.Node {
	var children []*html.Node
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.ElementNode {
			children = append(children, c)
		}
	}
	return children
}

// content returns the first node from n on, among its siblings, that is not blank text.
func content(n *html.Node) *html.Node {
	for n != nil && n.Type != html.ElementNode && isBlank(n.Data) {
		n = n.NextSibling
	}
	return n
}

// previousContent returns the last sibling before n that is not blank text.
func previousContent(n *html.Node) *html.Node {
	for n = n.PrevSibling; n != nil && n.Type != html.ElementNode && isBlank(n.Data); {
		n = n.PrevSibling
	}
	return n
}

// find returns the first element below n that matches.
func find(n *html.Node, match func(*html.Node) bool) *html.Node {
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type != html.ElementNode {
			continue
		}
		if match(c) {
			return c
		}
		if found := find(c, match); found != nil {
			return found
		}
	}
	return nil
}

func findTag(n *html.Node, tag atom.Atom) *html.Node {
	return find(n, func(c *html.Node) bool { return c.DataAtom == tag })
}

// within reports whether an ancestor of n, at most levels up, matches.
func within(n *html.Node, levels int, match func(*html.Node) bool) bool {
	for p := n.Parent; p != nil && levels > 0; p, levels = p.Parent, levels-1 {
		if match(p) {
			return true
		}
	}
	return false
}

func contains(outer, inner *html.Node) bool {
	for ; inner != nil; inner = inner.Parent {
		if inner == outer {
			return true
		}
	}
	return false
}

func remove(n *html.Node) {
	if n.Parent != nil {
		n.Parent.RemoveChild(n)
	}
}

func newElement(tag atom.Atom, text string) *html.Node {
	n := &html.Node{Type: html.ElementNode, DataAtom: tag, Data: tag.String()}
	if text != "" {
		n.AppendChild(&html.Node{Type: html.TextNode, Data: text})
	}
	return n
}

// textOf is the text below n, with a line break around each block.
func textOf(n *html.Node) string {
	for c := n.FirstChild; c != nil && c.NextSibling == nil && !isBlock(c); c = c.FirstChild {
		if c.Type == html.TextNode {
			return c.Data
		}
	}
	return string(appendText(nil, n))
}

func appendText(text []byte, n *html.Node) []byte {
	if n.Type == html.TextNode {
		return append(text, n.Data...)
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.DataAtom == atom.Br || isBlock(c) {
			text = append(appendText(append(text, '\n'), c), '\n')
		} else {
			text = appendText(text, c)
		}
	}
	return text
}

// isShort reports whether the text below n is under limit bytes, without reading further.
func isShort(n *html.Node, limit int) bool { return roomAfter(n, limit) > 0 }

func roomAfter(n *html.Node, room int) int {
	for c := n.FirstChild; c != nil && room > 0; c = c.NextSibling {
		if c.Type == html.TextNode {
			room -= textLength(c.Data[:min(len(c.Data), 4096)])
		}
		room = roomAfter(c, room-1)
	}
	return room
}

func hasText(n *html.Node) bool {
	if n.Type == html.TextNode {
		return !isBlank(n.Data)
	}
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if hasText(c) {
			return true
		}
	}
	return false
}

// headingLevel is 1 to 6 for a heading and 0 for anything else.
func headingLevel(n *html.Node) int {
	switch n.DataAtom {
	case atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		return int(n.Data[1] - '0')
	}
	return 0
}

func isHeading(n *html.Node) bool { return headingLevel(n) > 0 }

func isBlock(n *html.Node) bool {
	switch n.DataAtom {
	case atom.Address, atom.Article, atom.Aside, atom.Blockquote, atom.Body, atom.Caption, atom.Center, atom.Dd,
		atom.Details, atom.Dialog, atom.Dir, atom.Div, atom.Dl, atom.Dt, atom.Fieldset, atom.Figcaption, atom.Figure, atom.Footer,
		atom.Form, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Header, atom.Hgroup, atom.Hr,
		atom.Legend, atom.Li, atom.Listing, atom.Main, atom.Menu, atom.Nav, atom.Ol, atom.P, atom.Pre, atom.Search, atom.Section, atom.Summary,
		atom.Table, atom.Tbody, atom.Td, atom.Tfoot, atom.Th, atom.Thead, atom.Tr, atom.Ul, atom.Xmp:
		return true
	}
	return false
}
