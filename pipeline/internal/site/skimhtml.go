package site

import (
	"bytes"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// termLevel is the level of a definition's term, below every heading's.
const termLevel = 7

// htmlSkimmer reads a page as a stream of lines, one for each block element. It builds no tree.
type htmlSkimmer struct {
	outline
	tokens    *html.Tokenizer
	addresses *resolver

	line      []byte
	role      atom.Atom // the heading, term or item that the line stands in
	pending   []link    // the line's links
	labelAt   int       // where the open link's text starts, or -1
	linkText  int
	opensWith bool // the line starts with a link

	entries    []string // the last entry at each depth of nested lists
	described  []link   // the links of a term, while its description is awaited
	hiddenBy   atom.Atom
	navigation int // depth within <nav> and its like
	scripted   bool
}

func skimHTML(d *document) {
	s := htmlSkimmer{outline: outline{document: d}, addresses: newResolver(d.url), labelAt: -1}
	s.tokens = html.NewTokenizer(strings.NewReader(d.text()))
	for {
		switch kind := s.tokens.Next(); kind {
		case html.ErrorToken:
			s.endLine()
			s.close()
			d.opaque = s.scripted && d.prose < 200 && s.listing < 3
			return
		case html.TextToken:
			if s.hiddenBy == 0 {
				s.addText(s.tokens.Text())
			}
		case html.StartTagToken, html.SelfClosingTagToken:
			name, _ := s.tokens.TagName()
			s.startTag(atom.Lookup(name), kind == html.SelfClosingTagToken)
		case html.EndTagToken:
			name, _ := s.tokens.TagName()
			s.endTag(atom.Lookup(name))
		}
	}
}

func (s *htmlSkimmer) addText(text []byte) {
	for _, c := range text {
		if c > ' ' {
			s.line = append(s.line, c)
		} else if n := len(s.line); n > 0 && s.line[n-1] != ' ' {
			s.line = append(s.line, ' ')
		}
	}
}

// attributes returns the values of the current tag's attributes with these names.
func (s *htmlSkimmer) attributes(first, second string) (a, b string) {
	for more := true; more; {
		var key, value []byte
		switch key, value, more = s.tokens.TagAttr(); string(key) {
		case first:
			a = string(value)
		case second:
			b = string(value)
		}
	}
	return a, b
}

func (s *htmlSkimmer) startTag(tag atom.Atom, closed bool) {
	switch tag {
	case atom.A:
		s.endLink()
		if href, _ := s.attributes("href", "href"); href != "" {
			s.opensWith = s.opensWith || len(s.line) == 0
			s.pending, s.labelAt = append(s.pending, link{url: s.addresses.resolve(href)}), len(s.line)
		}
	case atom.Frame, atom.Iframe:
		if src, title := s.attributes("src", "title"); src != "" {
			s.links = append(s.links, link{url: s.addresses.resolve(src), label: title})
		}
	case atom.Base:
		if href, _ := s.attributes("href", "href"); s.addresses.resolve(href) != "" {
			s.addresses = newResolver(s.addresses.resolve(href))
		}
	case atom.Link:
		if href, kind := s.attributes("href", "type"); kind == "text/markdown" {
			s.twin = s.addresses.resolve(href)
		} else {
			s.noteAsset(href)
		}
	case atom.Script, atom.Style, atom.Svg, atom.Noscript, atom.Select:
		if tag == atom.Script {
			src, _ := s.attributes("src", "src")
			s.noteAsset(src)
			s.scripted = true
		}
		if !closed && s.hiddenBy == 0 {
			s.hiddenBy = tag
		}
	case atom.Nav, atom.Footer:
		s.endLine()
		s.navigation++
	case atom.Ul, atom.Ol, atom.Dl:
		s.endLine()
		s.entries = append(s.entries, "")
	case atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Dt, atom.Dd, atom.Li, atom.Tr:
		s.endLine()
		s.role = tag
	case atom.Td, atom.Th, atom.Br:
		s.addText([]byte{' '})
	default:
		if isBlock(tag) {
			s.endLine()
		}
	}
}

func (s *htmlSkimmer) endTag(tag atom.Atom) {
	switch tag {
	case s.hiddenBy:
		s.hiddenBy = 0
	case atom.A:
		s.endLink()
	case atom.Nav, atom.Footer:
		s.endLine()
		s.navigation = max(0, s.navigation-1)
	case atom.Ul, atom.Ol, atom.Dl:
		s.endLine()
		s.entries = s.entries[:max(0, len(s.entries)-1)]
	case atom.Title, atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6, atom.Dt, atom.Dd, atom.Li, atom.Tr:
		s.endLine()
		s.role = 0
	default:
		if isBlock(tag) {
			s.endLine()
		}
	}
}

func isBlock(tag atom.Atom) bool {
	switch tag {
	case atom.P, atom.Div, atom.Pre, atom.Blockquote, atom.Section, atom.Article, atom.Main, atom.Aside, atom.Header, atom.Table, atom.Hr, atom.Summary, atom.Body:
		return true
	}
	return false
}

// noteAsset recognizes a generator by its scripts and styles, which lie in the site's top folder.
func (s *htmlSkimmer) noteAsset(reference string) {
	if at := strings.Index(reference, "_static/"); at >= 0 && s.hints.sphinx == "" {
		s.hints.sphinx = s.addresses.resolve(reference[:at] + "./")
	}
	if top, ok := strings.CutSuffix(reference, "doxygen.css"); ok {
		s.hints.doxygen = s.addresses.resolve(top + "./")
	}
	for _, asset := range [...]string{"search/main.js", "assets/javascripts/bundle."} {
		if at := strings.Index(reference, asset); at >= 0 {
			s.hints.mkdocs = s.addresses.resolve(reference[:at] + "./")
		}
	}
}

func (s *htmlSkimmer) endLink() {
	if s.labelAt >= 0 {
		label := bytes.TrimSpace(s.line[s.labelAt:])
		s.pending[len(s.pending)-1].label = string(label)
		s.linkText += len(label)
		s.labelAt = -1
	}
}

func (s *htmlSkimmer) endLine() {
	if len(s.line) == 0 && (s.labelAt >= 0 || len(s.pending) == 0) {
		return // a link may wrap the blocks of a card
	}
	s.endLink()
	line := strings.TrimRight(string(s.line), " ¶#")
	entry := s.role == atom.Li || s.role == atom.Dt
	listing := leadsElsewhere(len(line), s.linkText, s.opensWith && entry)
	own := len(s.pending) > 0 && s.pending[0].url == s.url
	s.keepLinks(line, entry)
	switch level := headingLevel(s.role); {
	case line == "":
	case s.role == atom.Title && s.title == "":
		s.title = line
	case s.navigation > 0:
	case level > 0 && (!listing || own):
		s.open(level, line)
	case listing && (s.role != atom.Dt || !own && s.linkText*2 > len(line)):
		s.listing++
	case s.role == atom.Dt:
		s.open(termLevel+len(s.entries), line)
	default:
		s.write(line)
	}
	s.line, s.pending, s.linkText, s.opensWith, s.role = s.line[:0], s.pending[:0], 0, false, 0
}

// keepLinks records a line's links with what surrounds them. In a book's index
// that is the entry and the one it is nested in; in a list of terms, the description.
func (s *htmlSkimmer) keepLinks(line string, entry bool) {
	const longestContext = 300
	context := ""
	if len(line) <= longestContext && (len(line) > s.linkText || len(s.pending) > 1) {
		context = line
	}
	if s.role == atom.Dd && len(s.pending) == 0 && len(line) <= longestContext {
		for i := range s.described {
			s.described[i].context += " " + line
		}
	}
	if depth := len(s.entries); entry && depth > 0 {
		if depth > 1 {
			context = s.entries[depth-2] + " " + context
		}
		s.entries[depth-1] = line[:min(len(line), longestContext/3)]
	}
	first := len(s.links)
	for _, l := range s.pending {
		if l.url != "" && l.url != s.url {
			l.context = context
			s.links = append(s.links, l)
		}
	}
	s.described = nil
	if s.role == atom.Dt {
		s.described = s.links[first:]
	}
}

func headingLevel(tag atom.Atom) int {
	for i, heading := range [...]atom.Atom{atom.H1, atom.H2, atom.H3, atom.H4, atom.H5, atom.H6} {
		if tag == heading {
			return i + 1
		}
	}
	return 0
}
