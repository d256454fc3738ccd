package sanitize

import (
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
)

// tag is an HTML start tag inside Markdown.
type tag struct {
	name       string
	start, end int
	attributes []attribute
}

type attribute struct {
	name, value string
	start, end  int // with the white space before it
}

const maxAttributes = 64

// parseTag reads the start tag at text[start].
func parseTag(text string, start int) (tag, bool) {
	at := skipName(text, start+1)
	if at == start+1 || !fold.IsLetter(text[start+1]) {
		return tag{}, false
	}
	t := tag{name: strings.ToLower(text[start+1 : at]), start: start}
	for len(t.attributes) < maxAttributes {
		a := attribute{start: at}
		for at < len(text) && (fold.IsSpace(text[at]) || text[at] == '/') {
			at++
		}
		if at < len(text) && text[at] == '>' {
			t.end = at + 1
			return t, true
		}
		nameEnd := skipName(text, at)
		if nameEnd == at {
			break
		}
		a.name, at = strings.ToLower(text[at:nameEnd]), nameEnd
		if next := skipSpace(text, at); next < len(text) && text[next] == '=' {
			a.value, at = attributeValue(text, skipSpace(text, next+1))
		}
		a.end = at
		t.attributes = append(t.attributes, a)
	}
	return tag{}, false
}

func skipName(text string, at int) int {
	for at < len(text) && (fold.IsAlnum(text[at]) || text[at] == '-' || text[at] == '_' || text[at] == ':' && at+1 < len(text) && fold.IsLetter(text[at+1])) {
		at++
	}
	return at
}

func skipSpace(text string, at int) int {
	for at < len(text) && fold.IsSpace(text[at]) {
		at++
	}
	return at
}

func attributeValue(text string, at int) (value string, end int) {
	if at < len(text) && (text[at] == '"' || text[at] == '\'') {
		if length := strings.IndexByte(text[at+1:], text[at]); length >= 0 {
			return text[at+1 : at+1+length], at + length + 2
		}
	}
	for end = at; end < len(text) && !fold.IsSpace(text[end]) && text[end] != '>' && text[end] != '<'; end++ {
	}
	return text[at:end], end
}

func (t tag) attribute(name string) (attribute, bool) {
	if i := slices.IndexFunc(t.attributes, func(a attribute) bool { return a.name == name }); i >= 0 {
		return t.attributes[i], true
	}
	return attribute{}, false
}

func (t tag) value(name string) string {
	a, _ := t.attribute(name)
	return a.value
}

func (t tag) isVoid() bool {
	return slices.Contains([]string{"img", "image", "source", "input", "embed", "meta", "link", "br", "hr"}, t.name)
}

func (t tag) isActive() bool {
	return slices.ContainsFunc(t.attributes, func(a attribute) bool {
		switch a.name {
		case "href", "src", "action", "formaction", "data", "xlink:href":
			return isActiveURL(a.value) && (t.name != "img" || !isInlineImage(a.value))
		case "http-equiv":
			return strings.EqualFold(a.value, "refresh")
		}
		return len(a.name) > 4 && strings.HasPrefix(a.name, "on") && strings.ContainsAny(a.value, "(=`")
	})
}

// isHidden reports whether the element is hidden for good, unlike a tab that is merely not the open one.
func (t tag) isHidden() bool {
	if len(t.attributes) == 0 {
		return false
	}
	classes := strings.Fields(strings.ToLower(t.value("class")))
	if t.value("role") == "tabpanel" || slices.ContainsFunc(classes, func(c string) bool { return strings.HasPrefix(c, "tab-") || strings.HasPrefix(c, "tabbed") }) {
		return false
	}
	// A placeholder such as <the hidden file> is no element.
	if hidden, ok := t.attribute("hidden"); ok && hidden.value != "until-found" && slices.Contains(strings.Fields(hideable), t.name) {
		return true
	}
	return t.name == "input" && strings.EqualFold(t.value("type"), "hidden") || hidesText(t.value("style")) ||
		t.name == "font" && (isBlank(t.value("color")) || t.value("size") == "0") ||
		slices.ContainsFunc(classes, func(c string) bool {
			return slices.Contains([]string{"hidden", "sr-only", "visually-hidden", "d-none", "invisible"}, c)
		})
}

const hideable = "div span p a b i u em strong small section article aside pre code ul ol li table tr td h1 h2 h3 h4 h5 h6 " +
	"blockquote details summary textarea label font sub sup footer header nav main form input img"

// hidesText reports whether inline CSS keeps an element's text from being seen.
func hidesText(style string) bool {
	style = strings.ReplaceAll(withoutSpace(fold.String(style)), "!important", "")
	for declaration := range strings.SplitSeq(style, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		number, err := strconv.ParseFloat(strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%"), 64)
		isNumber := err == nil
		switch property {
		case "display", "visibility":
			if value == "none" || value == "hidden" || value == "collapse" {
				return true
			}
		case "opacity", "font-size":
			if isNumber && (number < 0.1 || number <= 2 && (strings.HasSuffix(value, "px") || strings.HasSuffix(value, "pt"))) {
				return true
			}
		case "height", "max-height", "width", "max-width":
			if isNumber && number <= 1 && strings.Contains(style, "overflow:hidden") {
				return true
			}
		case "left", "top", "right", "text-indent", "margin-left", "margin-top":
			if isNumber && number <= -500 {
				return true
			}
		case "color":
			if value == "transparent" || isBlank(value) && (!strings.Contains(style, "background") || strings.Count(style, ":"+value) > 1) {
				return true
			}
		case "clip", "clip-path", "transform":
			if strings.HasPrefix(value, "rect(0") || strings.HasPrefix(value, "rect(1px") || value == "inset(100%)" || value == "scale(0)" {
				return true
			}
		}
	}
	return false
}

func isBlank(colour string) bool {
	return slices.Contains([]string{"white", "#fff", "#ffffff", "#fefefe", "rgb(255,255,255)", "rgba(0,0,0,0)"}, strings.ToLower(colour))
}
