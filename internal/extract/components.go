package extract

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/markdown"
)

// No component is known by its site. What one says is told from the common names of its props.
var (
	titleProps = []string{"title", "label", "heading", "summary", "header", "caption", "question", "name", "tabName", "value"}
	codeProps  = []string{"code", "command", "commands", "cmd", "snippet", "example"}
	// layoutProps say how something looks, or where a picture or a page is.
	layoutProps = strings.Fields(`class className style id key ref icon iconType color variant size width height cols columns col align
		src img image srcDark srcLight href link url to target groupId syncKey queryString defaultValue values value default defaultOpen open
		horizontal arrow lazy weight lang language linenos hl_lines showLineNumbers highlight mark meta frame prompt dark term_id codelang
		client:load client:idle client:visible client:only`)
	// shownShortcodes undoes the comment marks with which Hugo's documents show a shortcode.
	shownShortcodes = sync.OnceValue(func() *strings.Replacer {
		return strings.NewReplacer("{{</*", "{{<", "*/>}}", ">}}", "{{%/*", "{{%", "*/%}}", "%}}")
	})
)

func isCodeName(name string) bool {
	name = strings.ToLower(name)
	return !strings.Contains(name, "group") && !strings.Contains(name, "tabs") &&
		slices.ContainsFunc([]string{"code", "highlight", "snippet", "mermaid", "terminal"}, func(word string) bool { return strings.Contains(name, word) })
}

func isIncludeName(name string) bool {
	return strings.HasPrefix(strings.ToLower(name), "include") || strings.EqualFold(name, "readfile")
}

// isOurs tells a generator's tag from text that looks like one: a template in a guide to templates, or XML.
func (d *dialect) isOurs(t tag) bool {
	switch t.syntax {
	case liquid:
		return admonitionKind(t.name) != "" || isCodeName(t.name) || isIncludeName(t.name) ||
			slices.Contains([]string{"raw", "comment", "callout", "tabs", "tab", "stepper", "step", "content-ref", "embed", "details", "link", "post_url"}, t.name)
	case jsx:
		return d.mdx || (d.closed[t.name] || t.empty && len(t.props) > 0) && !slices.ContainsFunc(t.props, func(p prop) bool { return isComponent(p.key) })
	}
	return t.length > 0
}

// blockElement recognises an element that has its lines to itself.
func (d *dialect) blockElement(s stretch, at int, margin string) (end int, write func()) {
	t := d.readTag(s.text[at:])
	if t.length == 0 || t.closing || t.name == "raw" || t.name == "link" || t.name == "post_url" || !d.isOurs(t) {
		return 0, nil
	}
	end = at + t.length
	source, body := s.text[at:end], ""
	if start, closed := d.closingTag(s, end, t); closed > 0 {
		body, end = s.text[end:start], closed
	} else if before := strings.TrimRight(s.text[max(0, at-100):at], " \t"); t.syntax == jsx && !t.empty ||
		t.syntax != jsx && len(before) > 1 && strings.IndexByte("\n}", before[len(before)-2]) < 0 && !isIncludeName(t.name) && !isCodeName(t.name) {
		return 0, nil // it is part of a paragraph
	}
	if after := strings.TrimLeft(s.text[end:min(len(s.text), end+100)], " \t"); after != "" && strings.IndexByte("\n<{", after[0]) < 0 && !strings.Contains(body, "\n") {
		return 0, nil
	}
	return end, func() {
		d.components = d.components || t.syntax == jsx
		first, rest, _ := strings.Cut(body, "\n")
		switch name := fileOf(t); {
		case t.name == "comment":
			d.hidden = append(d.hidden, body)
		case name != "" && isBlank(body):
			d.include(name, t.take("lang", "language"), source, margin)
		case isCodeName(t.name) && d.codeElement(t, body, margin):
		default:
			d.element(t, strings.TrimSpace(first)+"\n"+dedented(rest), margin)
		}
	}
}

// fileOf is the name of the file that a tag includes, or "".
func fileOf(t tag) string {
	for _, p := range t.props {
		if isIncludeName(t.name) && slices.Contains([]string{"", "file", "path", "src"}, p.key) || isCodeName(t.name) && (p.key == "file" || p.key == "source") {
			return p.value
		}
	}
	return ""
}

// codeElement writes an element whose body is code. It is false where the body is Markdown, with its own fences.
func (d *dialect) codeElement(t tag, body, margin string) bool {
	text := strings.TrimSpace(body)
	if strings.HasPrefix(text, "{") && strings.HasSuffix(text, "}") && t.syntax == jsx {
		if literal := scriptProp("", text[1:len(text)-1]); !literal.script {
			body = literal.value
		}
	} else if text == "" || strings.Contains(text, "```") || strings.Contains(text, "~~~") || t.syntax == jsx && (text[0] == '<' || !t.has("lang", "language", "className")) {
		return false
	}
	language := strings.TrimPrefix(t.take("language", "lang", "className", ""), "language-")
	if title := t.take("title", "filename", "file"); title != "" {
		d.emit(margin, "<summary>"+titleHTML(title)+"</summary>")
	}
	if t.syntax == liquid {
		body = strings.NewReplacer("{% raw %}", "", "{% endraw %}", "").Replace(body)
	}
	d.emit(margin, markdown.Fence(fenceLanguage(language), shownShortcodes().Replace(dedented(body))))
	return true
}

func fenceLanguage(language string) string {
	if strings.ContainsAny(language, "`\n") {
		return ""
	}
	return language
}

// element writes a box with a title, what its other props say, and its body.
func (d *dialect) element(t tag, body, margin string) {
	opening, closing := d.opening(&t)
	d.emit(margin, opening)
	language := fenceLanguage(t.take("language", "lang"))
	for _, p := range t.props {
		switch members := d.members(p.value); {
		case isBlank(p.value):
		case p.script && members == nil || slices.Contains(layoutProps, p.key) || p.value == "true" || p.value == "false" || strings.HasPrefix(p.key, "data-"):
			d.hidden = append(d.hidden, p.value)
		case p.script:
			d.data(p.key, members, margin)
		case slices.Contains(codeProps, p.key) || isCodeName(t.name) && p.key == "text" || p.template && strings.Contains(p.value, "\n") && p.key != "description":
			d.emit(margin, markdown.Fence(language, dedented(p.value)))
		case slices.Contains([]string{"", "description", "text", "content", "children", "message", "subtitle", "alt"}, p.key):
			d.emit(margin, markdown.Paragraph(markdown.Escape(p.value)))
		default:
			d.emit(margin, markdown.Paragraph(markdown.Escape(p.key+": "+p.value)))
		}
	}
	if text := strings.TrimSpace(body); !strings.HasPrefix(text, "{`") || !d.codeElement(tag{syntax: jsx}, body, margin) {
		d.rewrite(body, margin)
	}
	d.emit(margin, closing)
}

// opening takes from an element's props what makes it a call-out, a field or a titled box.
func (d *dialect) opening(t *tag) (opening, closing string) {
	name := strings.ToLower(t.name)
	if slices.Contains([]string{"callout", "admonition", "aside", "alert", "hint", "notice"}, name) {
		kind := t.take("type", "kind", "variant", "style", "color", "")
		return openBox(cmp.Or(admonitionKind(kind), map[string]string{"error": "warning"}[kind], "note"), t.take("title", "")), "</div>"
	}
	if admonitionKind(name) != "" {
		return openBox(name, t.take("title", "")), "</div>"
	}
	if places := []string{"name", "query", "path", "body", "header", "param"}; t.has(places...) && (t.has("type", "required") || strings.Contains(name, "field") || strings.Contains(name, "param")) {
		var facts []string
		for _, key := range []string{"type", "query", "path", "header"} {
			if key == "type" {
				facts = append(facts, t.take(key))
			} else if t.has(key) && !t.has("name") {
				facts = append(facts, "in "+key)
			}
		}
		for _, flag := range []string{"required", "optional", "isOptional", "deprecated"} {
			if t.take(flag) == "true" {
				facts = append(facts, strings.TrimPrefix(strings.ToLower(flag), "is"))
			}
		}
		if at := slices.IndexFunc(t.props, func(p prop) bool { return p.key == "default" || p.key == "defaultValue" }); at >= 0 {
			facts = append(facts, "default: "+t.props[at].value)
		}
		return "<dl><dt>" + tagged("code", collapse(t.take(places...))) + parenthesis(facts, titleHTML) + "</dt><dd>", "</dd></dl>"
	}
	title := t.take(titleProps...)
	if title == "" && strings.Contains(name, "tab") || name == "details" || name == "expand" {
		title = cmp.Or(title, t.take(""))
	}
	if address := t.take("href", "link", "url", "to"); address != "" {
		return `<div><p><a href="` + html.EscapeString(address) + `">` + titleHTML(cmp.Or(title, address)) + "</a></p>", "</div>"
	}
	return openBox("", title), "</div>"
}

// parenthesis joins the facts that are not empty, after a space.
func parenthesis(facts []string, escape func(string) string) string {
	if facts = slices.DeleteFunc(facts, isBlank); len(facts) == 0 {
		return ""
	}
	return " (" + escape(strings.Join(facts, ", ")) + ")"
}

// data writes an array or an object from a prop, such as a table of options: each object in it is read as an element.
func (d *dialect) data(key string, members []prop, margin string) {
	var words []string
	for _, member := range members {
		if inner := d.members(member.value); member.script && inner != nil && d.depth < maxContainers {
			if member.key != "" {
				inner = append(inner, prop{key: "name", value: member.key})
			}
			d.depth++
			d.element(tag{syntax: jsx, props: inner}, "", margin)
			d.depth--
		} else if !member.script && (slices.Contains(codeProps, key) || member.template && strings.Contains(member.value, "\n") && member.key != "description") {
			if member.key != "" {
				d.emit(margin, "<summary>"+titleHTML(member.key)+"</summary>")
			}
			d.emit(margin, markdown.Fence("", dedented(member.value)))
		} else {
			words = append(words, strings.TrimPrefix(member.key+": ", ": ")+member.value)
		}
	}
	if words != nil {
		d.emit(margin, markdown.Paragraph(markdown.Escape(strings.TrimPrefix(key+": ", ": ")+strings.Join(words, ", "))))
	}
}

// inlineElement reads a tag, a comment or a string within a line, and returns the Markdown that stands for it.
func (d *dialect) inlineElement(text string) (length int, replacement string) {
	for _, root := range []string{"{{ site.baseurl }}", "{{site.baseurl}}", "{{ site.url }}", "{{site.url}}"} {
		if strings.HasPrefix(text, root) {
			return len(root), ""
		}
	}
	if strings.HasPrefix(text, "{/*") && d.lookahead > 0 {
		comment, _, closed := strings.Cut(text[3:], "*/}")
		if d.lookahead -= len(comment); closed {
			d.hidden = append(d.hidden, comment)
			return len(comment) + len("{/**/}"), ""
		}
	}
	if d.components && len(text) > 1 && text[0] == '{' && strings.IndexByte("\"'`", text[1]) >= 0 {
		if length = d.valueLength(text); length > 0 {
			if literal := scriptProp("", text[1:length-1]); !literal.script {
				return length, markdown.Escape(strings.ReplaceAll(literal.value, "\n", " "))
			}
		}
	}
	t := d.readTag(text)
	switch {
	case t.length == 0 || !d.isOurs(t) || t.syntax == jsx && (!d.components || !t.empty && !d.closed[t.name]) || t.name == "comment" || isIncludeName(t.name):
		return 0, ""
	case t.name == "Link" && t.closing:
		return t.length, "</a>"
	case t.name == "Link":
		return t.length, `<a href="` + html.EscapeString(t.take("href", "to")) + `">`
	case slices.Contains([]string{"ref", "relref", "link", "post_url"}, t.name):
		return t.length, t.take("", "path")
	}
	var words []string
	for _, p := range t.props {
		if p.script || slices.Contains(layoutProps, p.key) && p.key != "value" || p.value == "true" || t.syntax == jsx && !t.empty || isCodeName(t.name) && p.key == "" {
			d.hidden = append(d.hidden, p.value)
		} else {
			words = append(words, collapse(p.value))
		}
	}
	if words == nil && t.has("term_id") {
		words = []string{t.take("term_id")}
	}
	return t.length, markdown.Escape(strings.Join(words, " "))
}
