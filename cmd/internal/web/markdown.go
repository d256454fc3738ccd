package web

import (
	"bytes"
	"html/template"
	"net/url"
	"path"
	"regexp"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/refshelf/refshelf/library"
)

// markdownRenderer turns stored Markdown into HTML that can do nothing but be read.
type markdownRenderer struct {
	markdown goldmark.Markdown
	policy   *bluemonday.Policy
}

func newMarkdownRenderer() *markdownRenderer {
	// goldmark's parsers less the two for HTML, so that a tag shows as the text it is.
	textOnly := parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			util.Prioritized(parser.NewParagraphParser(), 1000)),
		parser.WithInlineParsers(
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))

	policy := bluemonday.NewPolicy()
	policy.AllowElements("h1", "h2", "h3", "h4", "h5", "h6", "p", "br", "hr", "em", "strong", "del", "code", "pre",
		"blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")
	policy.AllowAttrs("href", "title").OnElements("a")
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^cite$`)).OnElements("p")
	policy.AllowURLSchemes("http", "https", "file")
	policy.AllowRelativeURLs(true)
	policy.RequireNoReferrerOnLinks(true)
	return &markdownRenderer{
		markdown: goldmark.New(goldmark.WithParser(textOnly), goldmark.WithExtensions(extension.Table, extension.Strikethrough)),
		policy:   policy,
	}
}

// render renders the body of the entry at entryPath, less its title, which the page shows.
func (m *markdownRenderer) render(body, entryPath string) (template.HTML, error) {
	source := []byte(body)
	document := m.markdown.Parser().Parse(text.NewReader(source))
	if title, ok := document.FirstChild().(*ast.Heading); ok && title.Level == 1 {
		document.RemoveChild(document, title)
	}
	_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if link, ok := node.(*ast.Link); ok && entering {
			link.Destination = []byte(linkTarget(string(link.Destination), entryPath))
		}
		if paragraph, ok := node.(*ast.Paragraph); ok && entering && bytes.HasPrefix(paragraph.Lines().Value(source), []byte("Source: ")) {
			paragraph.SetAttributeString("class", "cite")
		}
		return ast.WalkContinue, nil
	})
	var html bytes.Buffer
	if err := m.markdown.Renderer().Render(&html, source, document); err != nil {
		return "", err
	}
	return template.HTML(m.policy.SanitizeBytes(html.Bytes())), nil
}

// linkTarget leads a link between two files of the library to the other's page.
func linkTarget(target, entryPath string) string {
	parsed, err := url.Parse(target)
	if err != nil || parsed.Scheme != "" || parsed.Host != "" || !library.IsMarkdown(parsed.Path) {
		return target
	}
	return entryURL(path.Join(path.Dir(entryPath), parsed.Path))
}
