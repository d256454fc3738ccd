package extract

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/andybalholm/cascadia"
	"golang.org/x/net/html"
)

// A style sheet is read only so far: each rule may be tried on each element.
const (
	maxRulesForName = 64
	maxSelectorSize = 200
)

// look holds the CSS properties that decide whether text can be seen.
type look struct {
	display, visibility, opacity, fontSize, color, background, overflow string
	offScreen, clipped, flat                                            bool
}

func (l *look) apply(declarations string) {
	for declaration := range strings.SplitSeq(declarations, ";") {
		property, value, _ := strings.Cut(declaration, ":")
		value = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(value), "!important"))
		switch strings.TrimSpace(property) {
		case "display":
			l.display = value
		case "visibility", "content-visibility":
			l.visibility = value
		case "opacity":
			l.opacity = value
		case "font-size":
			l.fontSize = value
		case "font":
			l.fontSize, _, _ = strings.Cut(value, "/")
		case "color", "-webkit-text-fill-color":
			l.color = normalColor(value)
		case "background", "background-color", "background-image":
			l.background = normalColor(value)
		case "overflow", "overflow-y":
			l.overflow = value
		case "left", "top", "right", "margin-left", "margin-top", "text-indent":
			l.offScreen = l.offScreen || pixels(value, 0) <= -900
		case "height", "max-height", "width", "max-width":
			l.flat = l.flat || pixels(value, 2) <= 1
		case "clip", "clip-path", "transform":
			switch strings.NewReplacer(" ", "", ",", "", "px", "").Replace(value) {
			case "rect(0000)", "rect(1111)", "inset(50%)", "inset(100%)", "circle(0)", "scale(0)":
				l.clipped = true
			}
		}
	}
}

func (l *look) invisible() bool {
	return l.switchedOff() || l.offScreen || l.clipped || pixels(l.fontSize, 16) < 3 ||
		l.color == "transparent" && l.background == "" || l.color != "" && l.color == l.background
}

// switchedOff reports the ways of hiding that tabs and folded sections use too.
func (l *look) switchedOff() bool {
	return l.display == "none" || l.visibility == "hidden" || l.visibility == "collapse" ||
		pixels(l.opacity, 1) < 0.05 || l.flat && (l.overflow == "hidden" || l.overflow == "clip")
}

// pixels reads a CSS length or number; it returns otherwise for any other value.
func pixels(value string, otherwise float64) float64 {
	if value == "" {
		return otherwise
	}
	digits := strings.TrimRight(value, "abcdefghijklmnopqrstuvwxyz%")
	number, err := strconv.ParseFloat(digits, 64)
	if err != nil {
		return otherwise
	}
	switch value[len(digits):] {
	case "em", "rem":
		return number * 16
	case "vw", "vh":
		return number * 10
	case "%":
		return number * 0.16
	}
	return number
}

func normalColor(value string) string {
	switch value = strings.ReplaceAll(value, " ", ""); {
	case value == "#fff", value == "#ffffff", value == "#fefefe", value == "rgb(255,255,255)", value == "rgba(255,255,255,1)":
		return "white"
	case value == "#000", value == "#000000", value == "rgb(0,0,0)":
		return "black"
	case strings.HasPrefix(value, "rgba(") && strings.HasSuffix(value, ",0)"):
		return "transparent"
	case value == "inherit", value == "initial", value == "unset", value == "none":
		return ""
	}
	return value
}

type styleRule struct {
	selector     cascadia.Sel
	declarations string
	order        int
}

// styleSheet holds the rules of a page's <style> elements that bear on visibility.
type styleSheet struct {
	rules map[string][]styleRule // by the ".class", "#id" or tag that ends the selector
	count int
	// incomplete is set when the page links to style sheets, which are not fetched.
	incomplete bool
}

func appliesToScreen(media string) bool {
	media = strings.TrimSpace(media)
	return media == "" || media == "all" || media == "screen" || strings.Contains(media, "min-width") && !strings.Contains(media, "max-width")
}

func (s *styleSheet) parse(css string) {
	css = withoutComments(css)
	for {
		prelude, rest, found := strings.Cut(css, "{")
		if !found {
			return
		}
		prelude = strings.TrimSpace(prelude[strings.LastIndexAny(prelude, ";}")+1:])
		if media, ok := strings.CutPrefix(prelude, "@media"); ok && appliesToScreen(media) || strings.HasPrefix(prelude, "@layer") {
			css = rest
			continue
		}
		end := closingBrace(rest)
		if !strings.HasPrefix(prelude, "@") {
			s.add(prelude, strings.ToLower(rest[:end]))
		}
		css = rest[min(end+1, len(rest)):]
	}
}

func withoutComments(css string) string {
	var out strings.Builder
	for css != "" {
		before, rest, _ := strings.Cut(css, "/*")
		out.WriteString(before)
		_, css, _ = strings.Cut(rest, "*/")
	}
	return out.String()
}

func closingBrace(css string) int {
	depth := 0
	for i := range len(css) {
		switch css[i] {
		case '{':
			depth++
		case '}':
			if depth--; depth < 0 {
				return i
			}
		}
	}
	return len(css)
}

func (s *styleSheet) add(selectors, declarations string) {
	var l look
	if l.apply(declarations); l == (look{}) {
		return
	}
	for text := range strings.SplitSeq(selectors, ",") {
		text = strings.TrimSpace(text)
		// Pseudo-classes describe a passing state; a long chain is slow to match.
		if strings.Contains(text, ":") || len(text) > maxSelectorSize || strings.Count(text, " ") > 4 || strings.Contains(text, "~") {
			continue
		}
		key := selectorKey(text)
		selector, err := cascadia.Parse(text)
		if err != nil || len(s.rules[key]) >= maxRulesForName {
			continue
		}
		if s.rules == nil {
			s.rules = map[string][]styleRule{}
		}
		s.count++
		s.rules[key] = append(s.rules[key], styleRule{selector, declarations, s.count})
	}
}

// selectorKey is a class, id or tag that an element must have to match; else "".
func selectorKey(selector string) string {
	last := selector[strings.LastIndexAny(selector, " >+\n\t")+1:]
	last, _, _ = strings.Cut(last, "[")
	if at := strings.LastIndexAny(last, ".#"); at >= 0 {
		return last[at:]
	}
	return strings.ToLower(strings.Trim(last, "*"))
}

// mayStyleSpans reports whether a rule could apply to a span that has one of the classes and nothing else.
func (s *styleSheet) mayStyleSpans(classes []string) bool {
	return s.rules[""] != nil || s.rules["span"] != nil || slices.ContainsFunc(classes, func(class string) bool { return s.rules["."+class] != nil })
}

func (s *styleSheet) lookOf(n *html.Node, class, id, style string) look {
	var l look
	if s.count > 0 {
		var matched []styleRule
		try := func(key string) {
			for _, rule := range s.rules[key] {
				if rule.selector.Match(n) {
					matched = append(matched, rule)
				}
			}
		}
		try("")
		try(n.Data)
		try("#" + id)
		for name := range strings.FieldsSeq(class) {
			try("." + name)
		}
		slices.SortFunc(matched, func(a, b styleRule) int {
			x, y := a.selector.Specificity(), b.selector.Specificity()
			return cmp.Or(slices.Compare(x[:], y[:]), a.order-b.order)
		})
		for _, rule := range matched {
			l.apply(rule.declarations)
		}
	}
	if n.Data == "font" {
		l.color = normalColor(strings.ToLower(attr(n, "color")))
	}
	if style != "" {
		l.apply(strings.ToLower(withoutComments(style)))
	}
	return l
}

// resizesText reports whether all of n's text lies in children that set a readable size.
func (s *styleSheet) resizesText(n *html.Node) bool {
	for c := content(n.FirstChild); c != nil; c = content(c.NextSibling) {
		if c.Type == html.TextNode || c.Type == html.ElementNode && !strings.HasSuffix(s.lookOf(c, attr(c, "class"), attr(c, "id"), attr(c, "style")).fontSize, "px") {
			return false
		}
	}
	return true
}

// blendsIn reports whether n's text has the colour of the background behind it.
func (s *styleSheet) blendsIn(n *html.Node, l look) bool {
	if l.color == "" || l.background != "" {
		return false
	}
	styled := false // a sheet that was not fetched may paint an element that has a class
	for p, levels := n, 0; p != nil && p.Type == html.ElementNode; p, levels = p.Parent, levels+1 {
		if levels > 32 || p.Data == "pre" {
			return false
		}
		background := s.lookOf(p, attr(p, "class"), attr(p, "id"), attr(p, "style")).background
		if background = cmp.Or(background, normalColor(strings.ToLower(attr(p, "bgcolor")))); background != "" && background != "transparent" {
			return background == l.color && !styled
		}
		styled = styled || s.incomplete && levels < 2 && hasAttr(p, "class")
	}
	return l.color == "white" && !styled
}
