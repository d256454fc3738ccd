package extract

import (
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// weight measures a part of a page.
type weight struct {
	prose, linked int // bytes of text outside and inside links
	links         int
	ownPage       int // links to anchors of this page; only prune counts these and the next
	pagers        int // links to the previous, next or parent page
	headings, h1  int
	code          int
	main          bool // holds the page's main landmark
}

func (w *weight) add(o weight) {
	w.prose += o.prose
	w.linked += o.linked
	w.links += o.links
	w.ownPage += o.ownPage
	w.pagers += o.pagers
	w.headings += o.headings
	w.h1 += o.h1
	w.code += o.code
	w.main = w.main || o.main
}

// linkShare is the part of the text that lies in links, from 0 to 1.
func (w weight) linkShare() float64 {
	return float64(w.linked) / float64(max(w.linked+w.prose, 1))
}

// own is what an element adds to the weight of its children.
func own(n *html.Node, w weight) weight {
	switch n.DataAtom {
	case atom.A:
		if hasAttr(n, "href") {
			w.linked, w.prose = w.linked+w.prose, 0
			w.links++
		}
	case atom.Pre:
		w.code++
	case atom.H1:
		w.h1++
		w.headings++
	case atom.H2, atom.H3, atom.H4, atom.H5, atom.H6:
		w.headings++
	default:
		w.main = w.main || mainLandmark.Match(n)
	}
	return w
}

func weigh(n *html.Node) weight {
	if n.Type == html.TextNode {
		return weight{prose: textLength(n.Data)}
	}
	var w weight
	for c := n.FirstChild; c != nil; c = c.NextSibling {
		if c.Type == html.TextNode {
			w.prose += textLength(c.Data)
		} else {
			w.add(weigh(c))
		}
	}
	return own(n, w)
}

// landmarks are the ways in which pages mark their content. They are tried in order, each inside the last one that was believed.
var landmarks = []struct {
	trait trait
	share float64 // of the enclosing prose, that a match must hold to be believed
}{{mainLandmark, 0.2}, {articleBody, 0.4}, {contentBox, 0.8}}

// selectContent prunes the page's furniture and returns the element that holds its content, with its weight.
func (p *page) selectContent() (*html.Node, weight) {
	marked := goquery.NewDocumentFromNode(p.body).FindMatcher(mainLandmark | articleBody | contentBox)
	labelTabs(p.tabSets)
	p.markTitle()
	_, total := p.prune(p.body, false)
	root := p.body
	for _, mark := range landmarks {
		best, most := (*html.Node)(nil), weight{}
		for _, n := range marked.FilterMatcher(mark.trait).Nodes {
			if !contains(root, n.Parent) || best != nil && contains(best, n) {
				continue
			}
			if w := weigh(n); best == nil || w.prose > most.prose {
				best, most = n, w
			}
		}
		if best == nil || float64(most.prose) < mark.share*float64(total.prose) || most.prose+most.linked == 0 && total.linked > 0 {
			continue
		}
		loose := mark.trait == contentBox // sites use these names for less than the whole text
		if loose && p.leavesContentOut(root, best, total, most) {
			continue
		}
		if most.h1 == 0 {
			p.adoptTitle(root, best)
		}
		most.main = total.main || !loose || best.DataAtom == atom.Article
		root, total = best, most
	}
	if !total.main {
		p.trimBeforeTitle(root)
		p.trimEdges(root, total)
	}
	return root, total
}

// leavesContentOut reports whether outer has code, sections or an introduction that inner lacks.
func (p *page) leavesContentOut(outer, inner *html.Node, total, part weight) bool {
	if part.code < total.code || total.main && part.headings < total.headings-1 {
		return true
	}
	h1 := findTag(outer, atom.H1)
	return h1 != nil && !contains(inner, h1) && !p.namesSite(h1) && total.prose-part.prose > weigh(h1).prose+20
}

// edgeDepth is how far into a page's wrappers a menu is looked for.
const edgeDepth = 10

// trimEdges removes the unlabelled menus of a page without landmarks: rows of
// links that come before all of its content or after it.
func (p *page) trimEdges(root *html.Node, total weight) {
	p.trimEdge(root, total, true, edgeDepth)
	p.trimEdge(root, total, false, edgeDepth)
}

func (p *page) trimEdge(n *html.Node, total weight, leading bool, depth int) (reachedContent bool) {
	step := func(c *html.Node) *html.Node {
		if leading {
			return c.NextSibling
		}
		return c.PrevSibling
	}
	c := n.LastChild
	if leading {
		c = n.FirstChild
	}
	var next *html.Node
	for ; c != nil; c = next {
		next = step(c)
		w := weigh(c)
		switch {
		case w.prose+w.linked == 0:
		case p.isEdgeMenu(c, w, total, leading):
			remove(c)
		case c.Type == html.TextNode || !isBlock(c):
			if w.prose > 40 {
				return true
			}
		case isHeading(c) || c.DataAtom == atom.Pre || c.DataAtom == atom.Dl || c.DataAtom == atom.Ul || c.DataAtom == atom.Ol:
			return true
		case c.DataAtom == atom.Table && findTag(c, atom.Th) != nil:
			return true
		case c.DataAtom == atom.P:
			if w.prose > 40 {
				return true
			}
		case depth == 0 || p.trimEdge(c, total, leading, depth-1):
			return true
		}
	}
	return false
}

func (p *page) isEdgeMenu(n *html.Node, w, total weight, leading bool) bool {
	if !isBlock(n) || isHeading(n) || w.code > 0 || w.prose*4 > total.prose {
		return false
	}
	if total.prose < shellText {
		// On a page of links, only a rule tells the menu from the rest.
		next := content(n.NextSibling)
		return leading && w.links > 1 && w.links < 9 && w.links < total.links && w.linkShare() > 0.6 && next != nil && next.DataAtom == atom.Hr
	}
	if !leading && w.prose < 300 && w.headings == 0 && (n.DataAtom == atom.Address || isLegalNotice(textOf(n))) {
		return true
	}
	if w.links < 2 || w.linkShare() < 0.6 || w.h1 > 0 {
		return false
	}
	if leading {
		return true
	}
	// At the end, a list of links under a heading or a sentence is a "see also".
	if n.DataAtom == atom.Td {
		return previousContent(n) != nil && weigh(previousContent(n)).prose*2 > total.prose
	}
	before := previousContent(n)
	return w.headings == 0 && before != nil && before.DataAtom == atom.Hr ||
		w.headings == 0 && n.DataAtom != atom.Table && findTag(n, atom.Li) == nil && strings.Count(textOf(n), "|") >= w.links-1
}

func isLegalNotice(text string) bool {
	text = strings.ToLower(collapse(text))
	for _, start := range []string{"©", "copyright ©", "copyright (c)", "copyright 19", "copyright 20", "last update", "last modified", "this page last modified", "generated by", "generated on", "powered by"} {
		if strings.HasPrefix(text, start) {
			return true
		}
	}
	return strings.Contains(text, "all rights reserved")
}
