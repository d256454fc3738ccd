package main

import (
	"bytes"
	"slices"
	"strings"
	"unicode"

	"github.com/PuerkitoBio/goquery"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/net/html"
)

// generator says where a documentation generator's templates put things. The
// extractor has no such table: it must find the same by general signals.
type generator struct {
	name    string
	mark    string // selects something that only its pages have
	content string
	// furniture is navigation inside the content; all that lies outside is navigation too.
	furniture string
}

func generators() []generator {
	return []generator{
		{"rustdoc", "body.rustdoc", "#main-content", "rustdoc-toolbar, .rustdoc-breadcrumbs, a.src"},
		{"mdBook", "#mdbook-page-wrapper, #page-wrapper.page-wrapper", "main", ""},
		{"Sphinx", `script[src*="doctools"]`, "div.body, [itemprop=articleBody], article[role=main], #yui-main .yui-g", ""},
		{"MkDocs", `.col-md-9[role=main], .md-content, .wy-nav-content`, "[role=main], .md-content", ""},
		{"Javadoc", `meta[name=generator][content^=javadoc]`, "main", ""},
		{"Doxygen", `meta[name=generator][content^=Doxygen]`, "div.contents, div.headertitle", ""},
		{"Texinfo", `meta[name=Generator][content^=makeinfo], meta[name=Generator][content^=texi2]`, "body", "div.header, div.nav-panel, table.header"},
		{"AsciiDoc", `meta[name=generator][content^=Ascii]`, "#header, #content", ""},
		{"DocBook", `meta[name=generator][content^=DocBook], meta[name=generator][content^=GTK-Doc], div.navheader`, "body", ".navheader, .navfooter, table.navigation, div.footer"},
	}
}

// pageParts are the things counted in a page, or in what was extracted from it.
type pageParts struct {
	code       []string // exact but for white space at the ends of lines
	headings   []string // letters and digits only, like the two below
	text       string
	navigation []string
	runs       []string // of the content's text, as they stand
}

// groundTruth reads a page by its generator's rules. It is false for any other page.
func groundTruth(page []byte) (pageParts, bool) {
	// XHTML's empty anchors would stay open in an HTML parser.
	doc, err := goquery.NewDocumentFromReader(bytes.NewReader(bytes.ReplaceAll(page, []byte(`"/></h`), []byte(`"></a></h`))))
	if err != nil {
		return pageParts{}, false
	}
	all := generators()
	at := slices.IndexFunc(all, func(g generator) bool { return doc.Find(g.mark).Length() > 0 && doc.Find(g.content).Length() > 0 })
	if at < 0 {
		return pageParts{}, false
	}
	doc.Find("script, style, noscript, template, button, .linenos, .lineno, .listing_lines, [data-nosnippet], .ttc, .viewcode-back").Remove()
	// A table of contents within the content may be kept or dropped.
	contents := doc.Find(all[at].content).Find("div.toc, #toc, nav.contents, div.contents, div.shortcontents, .Contents_element, .SEC_Contents").Remove()
	furniture := doc.Find(all[at].content).Find(all[at].furniture).Remove()
	content := doc.Find(all[at].content).Remove()
	parts := partsOf(content)
	for _, root := range content.Nodes {
		for n := range root.Descendants() {
			if n.Type == html.TextNode && lettersOf(n.Data) != "" {
				parts.runs = append(parts.runs, n.Data)
			}
		}
	}
	allowed := parts.text + lettersOf(contents.Text())
	furniture.AddSelection(doc.Find("body")).Each(func(_ int, s *goquery.Selection) {
		for n := range s.Nodes[0].Descendants() {
			if phrase := lettersOf(n.Data); n.Type == html.TextNode && len(phrase) >= 4 && !strings.Contains(allowed, phrase) {
				parts.navigation = append(parts.navigation, phrase)
			}
		}
	})
	return parts, true
}

func partsOf(content *goquery.Selection) pageParts {
	newline := &html.Node{Type: html.TextNode, Data: "\n"}
	content.Find("br, div.fragment > div.line").AppendNodes(newline)
	content.Find("img[alt]").Each(func(_ int, s *goquery.Selection) {
		s.AppendNodes(&html.Node{Type: html.TextNode, Data: s.AttrOr("alt", "")})
	})
	parts := pageParts{text: lettersOf(content.Text())}
	content.Find("pre, div.fragment").Each(func(_ int, s *goquery.Selection) {
		text := s.Text()
		if s.Is("div") {
			text = strings.ReplaceAll(s.ChildrenFiltered(".line").Text(), "\u00a0", " ")
		}
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = strings.TrimRightFunc(line, unicode.IsSpace)
		}
		if code := strings.Trim(strings.Join(lines, "\n"), "\n"); code != "" {
			parts.code = append(parts.code, code)
		}
	})
	// The title of a note or warning box is kept as its label, not as a heading.
	content.Find("h1, h2, h3, h4, h5, h6").Not(".note > .title, .tip > .title, .warning > .title, .caution > .title, .important > .title").Each(func(_ int, s *goquery.Selection) {
		if heading := lettersOf(s.Text()); heading != "" {
			parts.headings = append(parts.headings, heading)
		}
	})
	return parts
}

// markdownParts reads Markdown as any CommonMark reader would.
func markdownParts(markdown string) (pageParts, error) {
	var rendered bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.Table)).Convert([]byte(markdown), &rendered); err != nil {
		return pageParts{}, err
	}
	doc, err := goquery.NewDocumentFromReader(&rendered)
	if err != nil {
		return pageParts{}, err
	}
	return partsOf(doc.Selection), nil
}

func lettersOf(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, text)
}
