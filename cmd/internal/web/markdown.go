package web

import (
	"bytes"
	"cmp"
	"fmt"
	"html/template"
	"net/url"
	"path"
	"regexp"
	"strings"

	"github.com/microcosm-cc/bluemonday"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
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
			util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(wikiParser{}, 150), util.Prioritized(parser.NewLinkParser(), 200),
			util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500)),
		parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...))

	headings := []string{"h1", "h2", "h3", "h4", "h5", "h6"}
	policy := bluemonday.NewPolicy()
	policy.AllowElements(append(headings, "p", "br", "hr", "em", "strong", "del", "code", "pre",
		"blockquote", "ul", "ol", "li", "table", "thead", "tbody", "tr", "th", "td")...)
	policy.AllowAttrs("href", "title").OnElements("a")
	policy.AllowAttrs("id").OnElements(append(headings, "p")...)
	policy.AllowAttrs("start").Matching(bluemonday.Integer).OnElements("ol")
	policy.AllowAttrs("class").Matching(regexp.MustCompile(`^(cite|image|dead)$`)).OnElements("p", "em")
	policy.AllowURLSchemes("http", "https")
	policy.AllowRelativeURLs(true)
	policy.RequireNoReferrerOnLinks(true)
	return &markdownRenderer{
		markdown: goldmark.New(goldmark.WithParser(textOnly), goldmark.WithExtensions(extension.Table, extension.Strikethrough)),
		policy:   policy,
	}
}

// wikiParser reads [[name#heading|label]] as a link whose "wiki" attribute is what stands between the brackets.
type wikiParser struct{}

func (wikiParser) Trigger() []byte { return []byte("[!") }

func (wikiParser) Parse(_ ast.Node, block text.Reader, _ parser.Context) ast.Node {
	const longest = 500
	line, _ := block.PeekLine()
	rest, opens := bytes.CutPrefix(bytes.TrimPrefix(line, []byte("!")), []byte("[["))
	inside, after, closes := bytes.Cut(rest[:min(len(rest), longest)], []byte("]]"))
	if !opens || !closes || len(inside) == 0 || bytes.ContainsAny(inside, "[]") || bytes.HasPrefix(after, []byte("(")) {
		return nil
	}
	block.Advance(len(line) - len(rest) + len(inside) + 2)
	link := ast.NewLink()
	link.SetAttributeString("wiki", string(inside))
	target, label, _ := strings.Cut(string(inside), "|")
	link.AppendChild(link, words(cmp.Or(label, strings.ReplaceAll(strings.TrimPrefix(target, "#"), "#", " › "))))
	return link
}

func words(plain string) ast.Node {
	node := ast.NewString([]byte(plain))
	node.SetRaw(true)
	return node
}

// rendered is a text as HTML, with its headings.
type rendered struct {
	HTML     template.HTML
	Contents []heading
}

type heading struct {
	Level     int
	Title, ID string
}

// resolver gives the entries that [[links]] lead to.
type resolver func(links []string) (map[string]string, error)

// render renders the body of the entry at entryPath, less its title, which the page shows. A passage of a manual has no path and no resolver.
func (m *markdownRenderer) render(body, entryPath string, resolve resolver) (result rendered, err error) {
	source := []byte(markdown.StripAnchors(body))
	root := m.markdown.Parser().Parse(text.NewReader(source))
	if title, ok := root.FirstChild().(*ast.Heading); ok && title.Level == 1 {
		root.RemoveChild(root, title)
	}
	var ids map[string]bool
	if resolve != nil {
		result.Contents, ids = nameHeadings(root, source, body)
	}
	// Links are changed after the walk, which a changed tree would lead astray.
	var links []*ast.Link
	var images []*ast.Image
	var wiki []string
	_ = ast.Walk(root, func(node ast.Node, entering bool) (ast.WalkStatus, error) { // It returns no error.
		if !entering {
			return ast.WalkContinue, nil
		}
		switch node := node.(type) {
		case *ast.Link:
			if links = append(links, node); wikiOf(node) != "" {
				wiki = append(wiki, wikiOf(node))
			}
		case *ast.Image:
			images = append(images, node)
		case *ast.Paragraph:
			if bytes.HasPrefix(node.Lines().Value(source), []byte(library.CitationPrefix)) {
				node.SetAttributeString("class", "cite")
			}
		}
		return ast.WalkContinue, nil
	})
	var paths map[string]string
	if len(wiki) > 0 && resolve != nil {
		if paths, err = resolve(wiki); err != nil {
			return result, err
		}
	}
	for _, image := range images {
		replaceLink(image, "image", "Image: ", "")
	}
	for _, link := range links {
		lead(link, source, entryPath, paths, ids)
	}
	var html bytes.Buffer
	err = m.markdown.Renderer().Render(&html, source, root)
	result.HTML = template.HTML(m.policy.SanitizeBytes(html.Bytes()))
	return result, err
}

func wikiOf(link *ast.Link) string {
	value, _ := link.AttributeString("wiki")
	inside, _ := value.(string)
	return inside
}

// nameHeadings gives each section of the body its anchor. source is the body without those, and has the same lines.
func nameHeadings(root ast.Node, source []byte, body string) (contents []heading, ids map[string]bool) {
	byLine, line, counted := map[int]document.Section{}, 0, 0
	for _, section := range document.Parse(document.Origin{URL: "entry.md"}, body).Sections[1:] {
		if section.Name != "" && len(section.Anchors) > 0 {
			line, counted = line+strings.Count(body[counted:section.Offset], "\n"), section.Offset
			byLine[line] = section
		}
	}
	ids, line, counted = map[string]bool{}, 0, 0
	for node := root.FirstChild(); node != nil; node = node.NextSibling() {
		if node.Lines().Len() == 0 || node.Lines().At(0).Start < counted {
			continue
		}
		start := node.Lines().At(0).Start
		line, counted = line+bytes.Count(source[counted:start], []byte("\n")), start
		section, found := byLine[line]
		if !found {
			continue
		}
		id := section.Anchors[0]
		for n := 1; ids[id]; n++ {
			id = fmt.Sprintf("%s-%d", section.Anchors[0], n)
		}
		ids[id] = true
		if node.SetAttributeString("id", id); section.Level <= 3 {
			contents = append(contents, heading{section.Level, section.Title, id})
		}
	}
	return contents, ids
}

// lead makes a link lead somewhere from this page, or else makes it text that says where it led.
func lead(link *ast.Link, source []byte, entryPath string, wikiPaths map[string]string, ids map[string]bool) {
	if inside := wikiOf(link); inside != "" {
		target, _, _ := strings.Cut(inside, "|")
		_, section, _ := strings.Cut(target, "#")
		switch fragment := strings.TrimSuffix("#"+markdown.Slug(section), "#"); {
		case index.WikiTarget(inside) == "":
			link.Destination = []byte(fragment)
		case wikiPaths[inside] != "":
			link.Destination = []byte(entryURL(wikiPaths[inside]) + fragment)
		default:
			replaceLink(link, "dead", "[[", "]]")
		}
		return
	}
	address := string(link.Destination)
	target, err := url.Parse(address)
	_, isCitation := link.Parent().AttributeString("class")
	switch {
	case err != nil, isWeb(address):
		if isCitation && err == nil {
			link.Parent().InsertAfter(link.Parent(), link, words(" · "+target.Host))
		}
	case target.Scheme == "file" || isCitation && target.Scheme == "" && target.Path != "":
		section := ""
		if target.Fragment != "" && !strings.HasSuffix(markdown.Slug(string(link.Text(source))), markdown.Slug(target.Fragment)) { //nolint:staticcheck // A label has no lines to read instead.
			section = " › " + target.Fragment
		}
		replaceLink(link, "", fileName(target.Path)+" › ", section) // A page cannot open a file.
	case target.Scheme != "" || target.Host != "":
	case target.Path == "" && !ids[target.Fragment]:
		link.Destination = []byte("#" + markdown.Slug(target.Fragment))
	case target.Path == "":
	case entryPath != "" && library.IsMarkdown(target.Path):
		link.Destination = []byte(entryURL(path.Join(path.Dir(entryPath), target.Path)) + strings.TrimSuffix("#"+target.EscapedFragment(), "#"))
	default:
		replaceLink(link, "", "", " ("+target.Path+")")
	}
}

// fileName is a file's path from its folder's parent, which tells most files apart.
func fileName(file string) string {
	parts := strings.Split(strings.Trim(file, "/"), "/")
	return strings.Join(parts[max(0, len(parts)-2):], "/")
}

// replaceLink puts a link's or an image's label in its place, between two texts.
func replaceLink(link ast.Node, class, before, after string) {
	label := ast.NewEmphasis(1)
	if class != "" {
		label.SetAttributeString("class", class)
	}
	label.AppendChild(label, words(before))
	for link.HasChildren() {
		label.AppendChild(label, link.FirstChild())
	}
	label.AppendChild(label, words(after))
	link.Parent().ReplaceChild(link.Parent(), link, label)
}
