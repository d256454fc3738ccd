package apidoc

import (
	"regexp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
)

type prosePatterns struct{ definition, reference, element *regexp.Regexp }

var patterns = sync.OnceValue(func() prosePatterns {
	return prosePatterns{
		definition: regexp.MustCompile(`(?m)^\s*\[[^\]]+\]:\s+\S+$`),
		reference:  regexp.MustCompile("\\[(`[^`]+`)\\]([^(\\[]|$)|\\B\\[([^\\[\\]]+)\\]\\[[^\\[\\]]*\\]"),
		element:    regexp.MustCompile(`(?m)^<(?:p|div|ul|table|details)[ >]`),
	}
})

// Prose turns a comment written in Markdown into the dialect of package document.
// fence writes each block of code, given what follows its opening marks.
func Prose(comment string, fence func(info, code string) string) string {
	if comment = strings.Trim(comment, " \n"); comment == "" {
		return ""
	}
	blocks := markdown.Blocks(comment)
	var out strings.Builder
	for i, b := range blocks {
		if i > 0 && (b.Kind == markdown.Row && blocks[i-1].Kind == markdown.Row || b.Item && blocks[i-1].Depth > 0 && !blocks[i-1].IsCode()) {
			out.WriteString("\n")
		} else if i > 0 {
			out.WriteString("\n\n")
		}
		level, title := b.Title(comment)
		switch body := comment[b.Start:b.End]; {
		case b.Kind == markdown.Fenced:
			info, code, _ := strings.Cut(comment[b.BodyStart:b.BodyEnd], "\n")
			out.WriteString(strings.TrimSpace(fence(strings.TrimSpace(info), dedent(code))))
		case b.Kind == markdown.Indented, b.Kind == markdown.Prose && b.Depth == 0 && b.Start > b.Line+1 && strings.ContainsAny(body[len(body)-1:], ";)}{"):
			out.WriteString(strings.TrimSpace(fence("", dedent(comment[b.Line:b.End]))))
		case level > 0:
			out.WriteString(strings.Repeat("#", level) + " " + inline(title))
		default:
			out.WriteString(comment[b.Line:b.Start] + inline(body))
		}
	}
	return strings.TrimSpace(out.String()) + "\n\n"
}

func dedent(code string) string {
	return strings.Join(markdown.Dedent(strings.Split(code, "\n")), "\n")
}

// inline puts a paragraph on one line. A link to another symbol becomes its name, as only a site generator knows where it leads.
func inline(paragraph string) string {
	if strings.Contains(paragraph, "]") {
		paragraph = patterns().reference.ReplaceAllString(patterns().definition.ReplaceAllString(paragraph, ""), "$1$2$3")
	}
	if strings.HasPrefix(paragraph, "<") && patterns().element.MatchString(paragraph) {
		if page, err := extract.Read(extract.Source{ContentType: "text/markdown; charset=utf-8", Body: []byte(paragraph)}); err == nil {
			return strings.TrimSpace(page.Markdown)
		}
	}
	pieces := strings.Split(strings.Join(strings.Fields(strings.ReplaceAll(paragraph, "\n>", "\n")), " "), "`")
	for i := 0; i < len(pieces) && !strings.Contains(paragraph, "``"); i += 2 {
		pieces[i] = typeArguments.Replace(pieces[i])
	}
	return markdown.StripAnchors(strings.Join(pieces, "`"))
}

// typeArguments keeps Promise<T> from being read as HTML.
var typeArguments = strings.NewReplacer("<http", "<http", "<br>", " ", "<br/>", " ", "<br />", " ", "<code>", "`", "</code>", "`", `\<`, `\<`, "< ", "< ", "<=", "<=", "<", `\<`)

// Deprecated returns the warning with which a comment opens.
func Deprecated(reason string) string {
	return "> **Warning:** " + strings.TrimSpace("Deprecated. "+strings.Join(strings.Fields(reason), " ")) + "\n\n"
}
