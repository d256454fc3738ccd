package extract

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	markup "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

var markdownEngine = sync.OnceValue(func() goldmark.Markdown {
	return goldmark.New(
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList, extension.Footnote, extension.DefinitionList),
		goldmark.WithParserOptions(parser.WithHeadingAttribute()),
		goldmark.WithRendererOptions(markup.WithUnsafe()), // cleanHTML follows
	)
})

func readMarkdown(source string, base *url.URL, files *includer) (Document, error) {
	frontMatter, body := cutFrontMatter(source)
	body, hidden := plainMarkdown(body, Extension(base.String()) == ".mdx", files)
	blocks := markdown.Blocks(body)
	if len(blocks) > maxBlocks || strings.Count(body, "|")+strings.Count(body, "*") > maxTags/2 {
		return Document{}, ErrTooManyParts
	}
	deep, tangled := parserLoad(body, blocks)
	if deep {
		return Document{}, ErrTooDeep
	} else if tangled {
		return readText(source, base)
	}
	raw := []byte(body)
	context := parser.NewContext()
	tree := markdownEngine().Parser().Parse(text.NewReader(raw), parser.WithContext(context))
	if addressBytes(tree) > maxGrowth(len(raw)) {
		return Document{}, ErrTooRepetitive
	}
	anchorHeadings(tree, raw)
	styles, embedsHTML := keepStrayTags(tree, raw)
	var rendered strings.Builder
	rendered.Grow(len(raw) * 3 / 2)
	if err := markdownEngine().Renderer().Render(&rendered, raw, tree); err != nil {
		return Document{}, fmt.Errorf("reading Markdown: %w", err)
	}
	page := rendered.String()
	if embedsHTML {
		page, _ = simplify(page, false)
		page = styles + cleanHTML(page)
	}
	doc, err := readFragment(page, base)
	if err != nil {
		return Document{}, err
	}
	// A link definition that nothing uses is the usual way to write a comment.
	var definitions []string
	for _, ref := range context.References() {
		definitions = append(definitions, string(ref.Label()), string(ref.Title()))
	}
	slices.Sort(definitions)
	for _, unseen := range slices.Concat(hidden, definitions, []string{frontMatter}) {
		if unseen != "" {
			doc.Hidden = append(doc.Hidden, markdown.Hidden{Text: unseen})
		}
	}
	if title := frontMatterTitle(frontMatter); title != "" && !strings.HasPrefix(doc.Markdown, "# ") {
		heading, err := readFragment("<h1>"+html.EscapeString(title)+"</h1>", base)
		doc.Title, doc.Markdown = title, heading.Markdown+"\n"+doc.Markdown
		return doc, err
	}
	if strings.Contains(strings.ToLower(base.RequestURI()), "readme") && isSectionName(doc.Title) {
		doc.Title = "README" // a logo stands where its title would
	}
	return doc, nil
}

func isSectionName(title string) bool {
	return slices.Contains([]string{
		"about", "description", "documentation", "features", "getting started", "install", "installation", "installing",
		"introduction", "overview", "packages", "quick start", "usage",
	}, strings.ToLower(title))
}

// parserLoad spares the parser, whose time grows with the square of these: the depth of nesting; in one paragraph, the marks
// of emphasis, the lines of link definitions, and what is left open; the footnotes; and a table's missing cells.
func parserLoad(source string, blocks []markdown.Block) (deep, tangled bool) {
	work, columns, notes := 0, 0, strings.Count(source, "[^")
	for _, b := range blocks {
		if b.IsCode() {
			continue
		}
		block := source[b.Line:b.End]
		marks := strings.Count(block, "[") + strings.Count(block, "]:")
		for i := range len(block) {
			if c := block[i]; (c == '*' || c == '_' || c == '~' || c == '`') && (i == 0 || block[i-1] != c && (c != '_' || !isAlphanumeric(block[i-1]) || i+1 == len(block) || !isAlphanumeric(block[i+1]))) {
				marks++
			}
		}
		open := max(strings.Count(block, "](")-strings.Count(block, ")"), 0) + max(strings.Count(block, "<")-strings.Count(block, ">"), 0) +
			max(strings.Count(block, "<!--")-strings.Count(block, "-->"), 0) + max(strings.Count(block, "<?")-strings.Count(block, "?>"), 0) + strings.Count(block, "<![")
		work += marks*marks + open*len(block)
		if strings.Contains(source[max(0, b.Line-2):b.Line], "\n\n") {
			columns = 0
		}
		for line := range strings.Lines(block) {
			rest := strings.TrimLeft(line, ">-*+.0123456789 \t")
			lead := line[:len(line)-len(rest)]
			deep = deep || len(lead) > maxDepth && !isBlank(rest) && strings.Count(lead, ">")+strings.Count(lead, " ")/2+strings.Count(lead, "- ")/2 > maxDepth
			if strings.Trim(line, ">|-: \n") == "" {
				columns = strings.Count(line, "|")
			}
			work += max(columns-strings.Count(line, "|"), 0) * 200
		}
	}
	return deep, work+notes*notes/4 > 50<<20+100*len(source)
}

// addressBytes is the size of a document's addresses and titles, each time that they are used.
func addressBytes(tree ast.Node) (size int) {
	for n := range descendants(tree) {
		switch n := n.(type) {
		case *ast.Link:
			size += len(n.Destination) + len(n.Title)
		case *ast.Image:
			size += len(n.Destination) + len(n.Title)
		}
	}
	return size
}

// cutFrontMatter splits off a leading YAML or TOML block.
func cutFrontMatter(source string) (frontMatter, body string) {
	for _, mark := range []string{markdown.YAML, markdown.TOML} {
		if frontMatter, body, found := markdown.CutFrontMatter(source, mark); found {
			return frontMatter, body
		}
	}
	return "", source
}

func frontMatterTitle(frontMatter string) string {
	for line := range strings.Lines(frontMatter) {
		rest, ok := strings.CutPrefix(line, "title")
		if rest = strings.TrimSpace(rest); !ok || rest == "" || rest[0] != ':' && rest[0] != '=' {
			continue
		}
		// One line at a time, so that a mistake elsewhere in the block costs nothing.
		var title string
		if yaml.Unmarshal([]byte(rest[1:]), &title) != nil {
			title = rest[1:]
		}
		return collapse(title)
	}
	return ""
}

// anchorHeadings gives each heading without an id the one that GitHub would.
func anchorHeadings(tree ast.Node, source []byte) {
	used := map[string]int{}
	for n := range descendants(tree) {
		if _, named := n.AttributeString("id"); n.Kind() != ast.KindHeading || named {
			continue
		}
		var words []byte
		for d := range descendants(n) {
			if t, ok := d.(*ast.Text); ok {
				words = append(words, t.Value(source)...)
			}
		}
		id := cmp.Or(slug(string(words)), "section")
		if used[id]++; used[id] > 1 {
			id += "-" + strconv.Itoa(used[id]-1)
		}
		n.SetAttributeString("id", []byte(id))
	}
}

func descendants(root ast.Node) func(func(ast.Node) bool) {
	return func(yield func(ast.Node) bool) {
		_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering && !yield(n) {
				return ast.WalkStop, nil
			}
			return ast.WalkContinue, nil
		})
	}
}

// keepStrayTags turns what only looks like HTML, as in Vec<T> or <your-token>,
// back into text. It returns the document's <style> blocks, which cleanHTML would drop, and whether there is any HTML to clean.
func keepStrayTags(tree ast.Node, source []byte) (styles string, embedsHTML bool) {
	var stray []ast.Node
	var sheets strings.Builder
	judge := newTagJudge(string(source))
	for n := range descendants(tree) {
		switch n := n.(type) {
		case *ast.RawHTML:
			embedsHTML = true
			if !judge.isHTML(string(n.Segments.Value(source))) {
				stray = append(stray, n)
			}
		case *ast.HTMLBlock:
			embedsHTML = true
			block := string(n.Lines().Value(source))
			if hasPrefixFold(strings.TrimSpace(block), "<style") {
				if n.HasClosure() {
					block += string(n.ClosureLine.Value(source))
				}
				_, css, _ := strings.Cut(block, ">")
				css, _, _ = strings.Cut(css, "</")
				sheets.WriteString("<style>" + css + "</style>")
			} else if n.HTMLBlockType == ast.HTMLBlockType7 && !judge.isHTML(block) {
				stray = append(stray, n)
			}
		}
	}
	for _, n := range stray {
		var replacement ast.Node
		if raw, ok := n.(*ast.RawHTML); ok {
			replacement = literal(raw.Segments.Value(source))
		} else {
			replacement = ast.NewParagraph()
			replacement.AppendChild(replacement, literal(n.Lines().Value(source)))
		}
		n.Parent().ReplaceChild(n.Parent(), n, replacement)
	}
	return sheets.String(), embedsHTML
}

func literal(value []byte) ast.Node {
	s := ast.NewString(value)
	s.SetRaw(true)
	return s
}

// tagJudge tells HTML from text in angle brackets, tag by tag in a document's order.
type tagJudge struct {
	known  []string
	closed map[string]bool // the names that have a closing tag somewhere
	custom map[string]bool // custom elements that were opened with attributes
}

func newTagJudge(source string) *tagJudge {
	known := append(strings.Fields(contentTags), "script", "style", "iframe", "svg", "video", "object")
	return &tagJudge{known: known, closed: closedTags(strings.ToLower(source)), custom: map[string]bool{}}
}

func closedTags(source string) map[string]bool {
	closed := map[string]bool{}
	for _, after := range strings.Split(source, "</")[1:] {
		closed[tagName(after[:min(len(after), 40)])] = true
	}
	return closed
}

func (j *tagJudge) isHTML(tag string) bool {
	written := tagName(tag)
	name, valued := strings.ToLower(written), strings.Contains(tag, "=") || strings.Contains(tag, " hidden")
	switch {
	case name == "": // a comment or a declaration
		return true
	case written != name && written != strings.ToUpper(name):
		return false
	case strings.Contains(name, "-"):
		j.custom[name] = j.custom[name] || valued && j.closed[name] && name != "external-reference"
		return j.custom[name]
	}
	return slices.Contains(j.known, name) && (valued || j.closed[name] || name == "br" || name == "hr" || name == "wbr" || written == "p")
}

// tagName is the name in the opening or closing tag that markup starts with.
func tagName(markup string) string {
	name := strings.TrimLeft(strings.TrimSpace(markup), "</")
	end := strings.IndexFunc(name, func(r rune) bool { return r > 'z' || !isAlphanumeric(byte(r)) && r != '-' && r != '.' })
	if end < 0 {
		return name
	}
	return name[:end]
}
