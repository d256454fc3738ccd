package extract

import (
	"encoding/hex"
	"slices"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// This file does to a page what its scripts and style sheets would, where that bears on what it says.

// placeStreamed moves each part that a server streamed late (<div hidden id="S:0">) to where its placeholder (B:0 or
// P:0) stands, and removes the loading text. It reports whether a part is left that has no placeholder.
func placeStreamed(page *goquery.Document) (left bool) {
	parts := page.FindMatcher(streamed).Nodes
	places := map[string]*html.Node{}
	for _, n := range parts {
		if id := attr(n, "id"); id[0] != 'S' && n.DataAtom == atom.Template {
			places[id[2:]] = n
		}
	}
	for _, part := range parts {
		id := attr(part, "id")
		place := places[id[2:]]
		if id[0] != 'S' || !hasAttr(part, "hidden") && !within(part, 2, func(n *html.Node) bool { return hasAttr(n, "hidden") }) {
			continue
		}
		if place == nil || place.Parent == nil || contains(part, place) {
			left = left || !isShort(part, 20)
			continue
		}
		if attr(place, "id")[0] == 'B' {
			removeFallback(place)
		}
		for c := part.FirstChild; c != nil; c = part.FirstChild {
			part.RemoveChild(c)
			place.Parent.InsertBefore(c, place)
		}
		remove(place)
	}
	return left
}

// removeFallback hides what stands between a placeholder and the comment that ends its boundary.
func removeFallback(place *html.Node) {
	var loading []*html.Node
	for n, depth := place.NextSibling, 0; n != nil && len(loading) < 200; n = n.NextSibling {
		if n.Type == html.CommentNode && strings.HasPrefix(n.Data, "$") {
			depth++
		} else if n.Type == html.CommentNode && n.Data == "/$" {
			if depth--; depth < 0 {
				for _, c := range loading {
					remove(c)
				}
				return
			}
		}
		loading = append(loading, n)
	}
}

// revealAddress undoes the scrambling with which a proxy hides from spammers whatever
// looks like an e-mail address, such as widget@2.1.0: hex digits, XORed with the first byte.
func revealAddress(n *html.Node, scrambled string) {
	data, err := hex.DecodeString(scrambled)
	if err != nil || len(data) < 2 {
		return
	}
	for i := range data[1:] {
		data[i+1] ^= data[0]
	}
	becomeText(n, strings.ToValidUTF8(string(data[1:]), "\ufffd"))
}

func becomeText(n *html.Node, text string) {
	n.DataAtom, n.Data, n.Attr, n.FirstChild, n.LastChild = atom.Span, "span", nil, nil, nil
	n.AppendChild(&html.Node{Type: html.TextNode, Data: text})
}

// iconLabel is what the icons below n stand for: their label or their text for screen readers, else a tick or a cross.
func iconLabel(n *html.Node) (label string) {
	if !isShort(n, 100) {
		return ""
	}
	for _, d := range append([]*html.Node{n}, slices.Collect(n.Descendants())...) {
		text := attr(d, "aria-label")
		if d.Type == html.TextNode {
			text = d.Data
		} else if text == "" && d.DataAtom != atom.Td {
			text = attr(d, "title")
		}
		switch text = collapse(text); {
		case len(text) > 40 || strings.Count(text, " ") > 3 || within(d, 1, func(p *html.Node) bool { return p.DataAtom == atom.Style || p.DataAtom == atom.Script }):
		case len(text) > 1 && isLetter(text[0]):
			return text
		case text != "":
			label = text
		case label == "" && tickIcon.Match(d):
			label = "✓"
		case label == "" && crossIcon.Match(d):
			label = "✗"
		}
	}
	return label
}

// inSentence says on how many sides of an inline element there are words.
func inSentence(n *html.Node) (sides int) {
	for n.PrevSibling == nil && n.NextSibling == nil && n.Parent != nil && !isBlock(n.Parent) {
		n = n.Parent
	}
	for _, beside := range []*html.Node{n.PrevSibling, n.NextSibling} {
		if beside != nil && beside.Type == html.TextNode && !isBlank(beside.Data) {
			sides++
		}
	}
	return sides
}

// spellOutPosition writes a raised or lowered text as in TeX. Run together, 2<sup>31</sup> would read as 231.
func spellOutPosition(n *html.Node, mark string) {
	if !isShort(n, 60) || findTag(n, atom.A) != nil || n.Parent.DataAtom == atom.A {
		return
	}
	text, before, after := collapse(textOf(n)), n.PrevSibling, n.NextSibling
	smallPrint := mark == "_" && (before == nil || before.Type == html.TextNode && strings.TrimRight(before.Data, " \n") != before.Data || before.DataAtom == atom.Br)
	if text == "" || smallPrint || text[0] == '[' || slices.Contains([]string{"st", "nd", "rd", "th", "®", "™", "TM"}, text) {
		return
	}
	if strings.ContainsAny(text[1:], " +-−/,") || after != nil && after.Type == html.TextNode && after.Data != "" && isAlphanumeric(after.Data[0]) {
		mark += "("
		n.AppendChild(&html.Node{Type: html.TextNode, Data: ")"})
	}
	if first := n.FirstChild; first.Type == html.TextNode {
		first.Data = mark + strings.TrimLeft(first.Data, " \n")
	} else {
		n.InsertBefore(&html.Node{Type: html.TextNode, Data: mark}, first)
	}
}
