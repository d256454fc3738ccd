package extract

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A page with scripts and less text than this is taken for an application's shell.
const shellText = 200

// page is a parsed HTML document on its way to Markdown.
type page struct {
	Metadata
	body   *html.Node
	title  string
	links  *linkTable
	hidden hiddenText
	styles styleSheet

	titles   []*html.Node // the visible <h1> elements
	prose    int          // visible text outside links, in bytes
	scripts  bool         // the page runs JavaScript
	noscript []string     // the HTML shown in its place
}

func readHTML(source string, base *url.URL) (Document, error) {
	p, err := parsePage(closeEmptyTags(source), base)
	if err != nil {
		return Document{}, err
	}
	root := p.selectContent()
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
	doc.NeedsScript = p.scripts && looksLikeShell(root)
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
	root, err := html.Parse(strings.NewReader(source))
	if err != nil {
		// The parser has no error value for its limit, and a string can't fail to be read.
		return nil, ErrTooDeep
	}
	p := &page{links: newLinkTable(base)}
	p.readHead(root)
	p.sift(root, false)
	if p.body = findTag(root, atom.Body); p.body == nil {
		p.body = newElement(atom.Body, "")
	}
	return p, nil
}

func (p *page) document(root *html.Node) Document {
	r := renderer{links: p.links}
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

// closeEmptyTags rewrites XHTML's <a id="x"/> as <a id="x"></a>. An HTML parser
// would leave the element open, and <script/> would swallow the page.
func closeEmptyTags(source string) string {
	var out strings.Builder
	copied := 0
	for at := 0; ; {
		next := strings.Index(source[at:], "/>")
		if next < 0 {
			break
		}
		end := at + next
		open := strings.LastIndexAny(source[at:end], "<>")
		tag := source[at+max(open, 0) : end]
		at = end + 2
		if !strings.HasPrefix(tag, "<") {
			continue
		}
		name := tag[1:]
		if space := strings.IndexAny(name, " \t\n"); space >= 0 {
			if last := tag[len(tag)-1]; last != '"' && last != '\'' && !isSpace(last) {
				continue // <a href=/docs/>
			}
			name = name[:space]
		}
		switch name {
		case "a", "script", "title", "div", "span", "iframe", "textarea", "style", "i", "b", "em", "strong", "code", "pre", "tt", "button":
			out.WriteString(source[copied:end])
			out.WriteString("></" + name + ">")
			copied = at
		}
	}
	if copied == 0 {
		return source
	}
	out.WriteString(source[copied:])
	return out.String()
}
