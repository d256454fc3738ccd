package extract

import (
	"net/url"
	"strings"

	"github.com/PuerkitoBio/goquery"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page with scripts and less text than this is taken for an application's shell.
const shellText = 200

// page is a parsed HTML document on its way to Markdown.
type page struct {
	Metadata
	size   int // of the source
	body   *html.Node
	title  string
	links  *linkTable
	hidden hiddenText
	styles styleSheet

	titles   []*html.Node // the visible <h1> elements
	tabSets  []*html.Node
	prose    int      // visible text outside links, in bytes
	scripts  bool     // the page runs JavaScript
	waiting  bool     // it holds streamed content that only its scripts can place
	noscript []string // the HTML shown in its place
}

func readHTML(source string, base *url.URL) (Document, error) {
	simple, colours := simplify(source, true)
	p, err := parsePage(simple, base)
	if err == nil && len(colours) > 0 && p.styles.mayStyleSpans(colours) {
		simple, _ = simplify(source, false)
		p, err = parsePage(simple, base)
	}
	if err != nil {
		return Document{}, err
	}
	root, size := p.selectContent()
	if text, ok := preformattedDocument(root); ok {
		doc, err := readText(text, base)
		doc.Hidden, doc.Links, doc.Metadata = p.hidden.texts, p.links.list, p.Metadata
		if p.title != "" {
			doc.Title = p.title
		}
		return doc, err
	}
	doc := p.document(root)
	doc.Metadata = p.Metadata
	// A site's search page is as empty with its scripts as without.
	doc.NeedsScript = p.scripts && (p.waiting || size.prose+size.linked < shellText && looksLikeShell(root) && !strings.Contains(source, `search-results"`))
	if doc.NeedsScript {
		return p.withoutScripts(doc, base)
	}
	return doc, nil
}

// readFragment extracts HTML that is all content.
func readFragment(source string, base *url.URL) (Document, error) {
	p, err := parsePage("<body>"+source, base)
	if err != nil {
		return Document{}, err
	}
	return p.document(p.body), nil
}

func parsePage(source string, base *url.URL) (*page, error) {
	if strings.Count(source, "<") > maxTags {
		return nil, ErrTooManyParts
	}
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		// The parser has no error value for its limit, and a string can't fail to be read.
		return nil, ErrTooDeep
	}
	p, whole := &page{links: newLinkTable(base, strings.Count(source, "<a ")), size: len(source)}, goquery.NewDocumentFromNode(root)
	for _, n := range whole.FindMatcher(headMatter).Nodes {
		p.readHead(n)
	}
	if strings.Contains(source, `"S:`) {
		p.waiting = placeStreamed(whole)
	}
	p.sift(root, false)
	if p.body = findTag(root, atom.Body); p.body == nil {
		p.body = newElement(atom.Body, "")
	}
	return p, nil
}

func (p *page) document(root *html.Node) Document {
	r := renderer{links: p.links, writer: writer{out: make([]byte, 0, p.size*3/4)}}
	r.children(root)
	r.endParagraph()
	return Document{Title: p.chooseTitle(r.firstHeading, r.firstH1, r.h1s), Markdown: string(r.out), Hidden: p.hidden.texts, Links: p.links.list}
}

// looksLikeShell tells an application waiting for its scripts from a page that is merely short.
func looksLikeShell(root *html.Node) bool {
	text := strings.ToLower(collapse(textOf(root)))
	if len(text) >= shellText || findTag(root, atom.Pre) != nil {
		return false
	}
	if strings.Contains(text, "loading") || strings.Contains(text, "javascript") || len(text) < 20 {
		return true
	}
	if findTag(root, atom.H1) != nil && findTag(root, atom.A) != nil { // a picture or a stub, with its title and where to go next
		return false
	}
	return find(root, func(n *html.Node) bool {
		return (n.DataAtom == atom.P || n.DataAtom == atom.Li || n.DataAtom == atom.Td || n.DataAtom == atom.Dt) && hasText(n)
	}) == nil
}

// withoutScripts prefers a page's <noscript> content, where that is more than a notice.
func (p *page) withoutScripts(shell Document, base *url.URL) (Document, error) {
	fallback, err := readFragment(cleanHTML(strings.Join(p.noscript, "\n")), base)
	if err != nil || len(fallback.Markdown) < 2*shellText {
		return shell, err
	}
	if fallback.Title == "" {
		fallback.Title = shell.Title
	}
	fallback.Metadata = shell.Metadata
	fallback.Hidden = append(fallback.Hidden, shell.Hidden...)
	fallback.Links = append(fallback.Links, shell.Links...)
	return fallback, nil
}
