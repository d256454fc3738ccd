package tsdoc

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

type patterns struct{ link, lateTag, directive, caption *regexp.Regexp }

var syntax = sync.OnceValue(func() patterns {
	return patterns{
		link:      regexp.MustCompile(`(?:\[([^\[\]]+)\])?\{@(?:link\w*|code|inheritDoc|see)\s+([^\s|}]+)[\s|]*([^}]*)\}`),
		lateTag:   regexp.MustCompile(` (@(?:default\w*|deprecated|internal|private|param|returns?)\b)`),
		directive: regexp.MustCompile(`(?m)^\s*(?:eslint|prettier|tslint|biome|istanbul|c8|@ts-|@__|#|(?:end)?region|TODO|FIXME|<reference|[-=/*]{3}).*$|^.*(?:[/=*-]{6}|[)\]/];|[({=])\s*$`),
		caption:   regexp.MustCompile(`^\s*<caption>(.*)</caption>`),
	}
})

// comment is a JSDoc comment, read.
type comment struct {
	doc        string
	parameters []*apidoc.Symbol
	// hidden is set for what its author keeps private, and marked for a comment in JSDoc's own marks.
	hidden, marked bool
}

// commentAt reads the comment of the declaration at token i.
func commentAt(f *code.File, i int) comment {
	comments := f.Comments(i)
	for n := len(comments) - 1; n >= 0; n-- {
		if c := comments[n]; strings.HasPrefix(c.Text, "/**") && !isAboutFile(c, i) && !isTypeDefinition(c) {
			read := readComment(c.Lines())
			read.marked = true
			return read
		}
	}
	if plain := f.Above(i, "/"); plain != "" && !strings.Contains(plain, "\n@") && !isLicence(plain) && !strings.HasPrefix(plain, "@") {
		return comment{doc: prose(syntax().directive.ReplaceAllString(plain, ""))}
	}
	return comment{}
}

func isLicence(text string) bool {
	return strings.Contains(text, "Copyright") || strings.Contains(text, "@license") || strings.Contains(text, "SPDX-")
}

func isTypeDefinition(c code.Comment) bool {
	return strings.Contains(c.Text, "@typedef") || strings.Contains(c.Text, "@callback")
}

func isAboutFile(c code.Comment, token int) bool {
	return token == 0 && (c.Detached || isLicence(c.Text)) || strings.Contains(c.Text, "@packageDocumentation") ||
		strings.Contains(c.Text, "@module") && token == 0 || strings.Contains(c.Text, "@fileoverview")
}

// tagged cuts a comment's lines where a tag starts outside code. The first piece is the description.
func tagged(lines []string) []string {
	if len(lines) == 1 {
		lines = strings.Split(syntax().lateTag.ReplaceAllString(lines[0], "\n$1"), "\n")
	}
	var pieces []string
	start, inCode := 0, false
	for i, line := range lines {
		line = strings.TrimSpace(line)
		name, _, _ := strings.Cut(line, " ")
		if !inCode && len(name) > 1 && name[0] == '@' && name[1] >= 'a' && !strings.ContainsAny(name, "(/") {
			pieces, start = append(pieces, strings.Join(lines[start:i], "\n")), i
		}
		inCode = inCode != (strings.Count(line, "```")%2 == 1)
	}
	return append(pieces, strings.Join(lines[start:], "\n"))
}

func readComment(lines []string) (c comment) {
	pieces := tagged(lines)
	warning, description, notes, examples := "", prose(pieces[0]), "", ""
	for _, piece := range pieces[1:] {
		piece = strings.TrimSpace(piece)[1:]
		end := strings.IndexAny(piece+" ", " \n{")
		tag, raw := strings.TrimSuffix(piece[:end], ":"), piece[end:]
		text := strings.TrimSpace(raw)
		switch tag {
		case "internal", "private", "ignore", "hidden":
			c.hidden = true
		case "api", "access":
			c.hidden = c.hidden || text == "private"
		case "param", "arg", "argument", "property", "prop":
			if p := parameter(text); p.Doc != "" {
				c.parameters = append(c.parameters, p)
			}
		case "deprecated":
			warning = apidoc.Deprecated(prose(text))
		case "description", "desc", "summary", "remarks", "fileoverview", "packageDocumentation", "classdesc":
			if more := prose(text); strings.HasPrefix(more, description) {
				description = more
			} else {
				description += more
			}
		case "module":
			_, text, _ = strings.Cut(raw, "\n")
			description += prose(text)
		case "example":
			examples += example(raw)
		case "default", "defaultValue":
			if !strings.ContainsAny(text, "`\n") && text != "" {
				text = markdown.Code(text)
			}
			description += labelled("Default", text)
		case "returns", "return":
			_, text = cutType(text)
			notes += labelled("Returns", text)
		case "throws", "exception":
			kind, text := cutType(text)
			notes += labelled("Throws", strings.TrimSpace(kind+" "+text))
		case "see", "link", "note", "warning", "experimental":
			notes += labelled(strings.ToUpper(tag[:1])+tag[1:], text)
		}
	}
	c.doc = warning + description + notes + examples
	return c
}

func labelled(label, text string) string {
	if text = strings.TrimPrefix(text, "- "); text == "" {
		return ""
	} else if strings.HasPrefix(text, "```") {
		text = "\n" + text
	}
	return prose(label + ": " + text)
}

// cutType takes the {type} off the start of a tag's text.
func cutType(text string) (kind, rest string) {
	if !strings.HasPrefix(text, "{") || strings.HasPrefix(text, "{@") {
		return "", text
	}
	depth := 0
	for i, c := range text {
		switch c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return text[1:i], strings.TrimSpace(text[i+1:])
			}
		}
	}
	return "", text
}

// parameter reads "{type} [name=default] - text".
func parameter(text string) *apidoc.Symbol {
	kind, text := cutType(text)
	end := strings.IndexAny(text+" ", " \n")
	if strings.HasPrefix(text, "[") {
		end = max(end, strings.Index(text, "] ")+1)
	}
	name, value, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(text[:end], "["), "]"), "=")
	p := &apidoc.Symbol{Name: name, Signature: strings.TrimSuffix(name+": "+kind, ": "), Doc: prose(strings.TrimLeft(text[end:], " -:\n"))}
	if value != "" && p.Doc != "" {
		p.Doc = strings.TrimSpace(p.Doc) + " Default: " + markdown.Code(value) + "\n\n"
	}
	return p
}

// example is all code, unless it brings fences of its own.
func example(text string) string {
	if strings.Contains(text, "```") {
		return prose(strings.TrimSpace(strings.Replace(text, "```", "\n```", 1)))
	}
	caption := ""
	if match := syntax().caption.FindStringSubmatch(text); match != nil {
		caption, text = prose(match[1]+":"), text[len(match[0]):]
	}
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return caption + fence("", strings.Join(markdown.Dedent(strings.Split(text, "\n")), "\n"))
}

func fence(info, text string) string {
	language, _, _ := strings.Cut(info, " ")
	return markdown.Fence(cmp.Or(language, string(code.TypeScript)), text)
}

func prose(text string) string {
	if strings.Contains(text, "{@") {
		text = syntax().link.ReplaceAllStringFunc(text, func(link string) string {
			match := syntax().link.FindStringSubmatch(link)
			switch target, label := match[2], strings.TrimSpace(match[1]+match[3]); {
			case strings.HasPrefix(target, "http") && label != "":
				return markdown.LinkTo(label, target)
			case strings.HasPrefix(target, "http"):
				return target
			default:
				return cmp.Or(label, markdown.Code(target))
			}
		})
	}
	if doc := apidoc.Prose(text, fence); strings.TrimSpace(doc) != "" {
		return doc
	}
	return ""
}
