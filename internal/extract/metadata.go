package extract

import (
	"cmp"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// Metadata is what an HTML page says of itself. Its addresses are absolute. None of it is sanitized.
type Metadata struct {
	// Language is the page's language tag, such as "pt-BR".
	Language  string
	Canonical string
	// Alternates are the page's translations.
	Alternates []Alternate
	// Version is that of the documentation, as told to DocSearch or by Read the Docs.
	Version string
	// Twin is the address of the same page as Markdown.
	Twin string
	// Assets are the addresses of scripts and style sheets, which tell the generator.
	Assets []string
	// PasswordField is set when the page asks for a password.
	PasswordField bool
	// Gated is set when it asks for a user name, loads a bot check or shuns search engines, as a page in front of the real one does.
	Gated bool
}

// Alternate is a page in another language.
type Alternate struct{ Language, URL string }

// readHead takes from an element of head matter, wherever it stands, what governs the whole page.
func (p *page) readHead(n *html.Node) {
	switch n.DataAtom {
	case atom.Html:
		p.Language = strings.TrimSpace(cmp.Or(attr(n, "lang"), attr(n, "xml:lang")))
	case atom.Title:
		if p.title == "" && n.Namespace == "" {
			p.title = collapse(textOf(n))
		}
	case atom.Base:
		p.links.rebase(attr(n, "href"))
	case atom.Style:
		if appliesToScreen(attr(n, "media")) {
			p.styles.parse(textOf(n))
		}
	case atom.Link:
		p.readLink(n)
	case atom.Script:
		if address := p.address(n, "src"); address != "" {
			p.Assets = append(p.Assets, address)
			p.Gated = p.Gated || strings.Contains(address, "captcha") || strings.Contains(address, "challenge")
		}
	case atom.Meta:
		switch attr(n, "name") {
		case "robots":
			p.Gated = p.Gated || strings.Contains(strings.ToLower(attr(n, "content")), "noindex")
		case "docsearch:version", "readthedocs-version-slug", "docusaurus_version":
			version, _, _ := strings.Cut(attr(n, "content"), ",") // DocSearch takes a list: "2.1,latest"
			p.Version = cmp.Or(p.Version, strings.TrimSpace(version))
		}
	case atom.Input:
		p.PasswordField = p.PasswordField || strings.EqualFold(attr(n, "type"), "password")
		p.Gated = p.Gated || strings.EqualFold(attr(n, "type"), "email") || attr(n, "autocomplete") == "username"
	}
}

func (p *page) readLink(n *html.Node) {
	switch rel := strings.ToLower(attr(n, "rel")); {
	case strings.Contains(rel, "stylesheet"):
		p.styles.incomplete = true
		if address := p.address(n, "href"); address != "" {
			p.Assets = append(p.Assets, address)
		}
	case rel == "canonical":
		p.Canonical = cmp.Or(p.Canonical, p.address(n, "href"))
	case rel != "alternate":
	case mediaType(attr(n, "type")) == "text/markdown":
		p.Twin = cmp.Or(p.Twin, p.address(n, "href"))
	case attr(n, "hreflang") != "":
		if address := p.address(n, "href"); address != "" {
			p.Alternates = append(p.Alternates, Alternate{attr(n, "hreflang"), address})
		}
	}
}

// address is an attribute as an absolute address, or "".
func (p *page) address(n *html.Node, key string) string {
	if value := attr(n, key); value != "" && p.links.size <= maxAddressBytes {
		address := p.links.resolve(value)
		p.links.size += len(address)
		return address
	}
	return ""
}
