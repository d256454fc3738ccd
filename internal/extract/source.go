package extract

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// simplify prepares HTML for the parser. XHTML's <a id="x"/> becomes <a id="x"></a>: the parser would leave the
// element open, and <script/> would swallow the page. With unpaint, the spans that colour code give way to their
// text, as they are half the elements of a manual's page; colours are then their classes.
func simplify(source string, unpaint bool) (simple string, colours []string) {
	var out strings.Builder
	copied := 0
	replace := func(start, end int, with string) {
		if copied == 0 {
			out.Grow(len(source))
		}
		out.WriteString(source[copied:start])
		out.WriteString(with)
		copied = end
	}
	for at := 0; ; {
		next := strings.IndexByte(source[at:], '<')
		if next < 0 {
			break
		}
		at += next
		length := strings.IndexByte(source[at:], '>')
		if length < 0 {
			break
		}
		tag, end := source[at:at+length], at+length+1
		if class, painted := colourOf(tag); painted && unpaint {
			if size := strings.IndexByte(source[end:], '<'); size >= 0 && strings.HasPrefix(source[end+size:], "</span>") {
				if !slices.Contains(colours, class) {
					colours = append(colours, class)
				}
				replace(at, end+size+len("</span>"), source[end:end+size])
				end, unpaint = copied, len(colours) < 200
			}
		} else if name := emptyElement(tag); name != "" {
			replace(end-2, end, "></"+name+">")
		} else if strings.HasPrefix(tag, "<textarea") || strings.HasPrefix(tag, "<xmp") {
			unpaint = false // in these, markup is text
		}
		at = end
	}
	if copied == 0 {
		return source, nil
	}
	out.WriteString(source[copied:])
	return out.String(), colours
}

// colourOf knows a highlighter's span by its one class, which is short, as in <span class="kd">.
func colourOf(tag string) (class string, ok bool) {
	if class, ok = strings.CutPrefix(tag, `<span class="`); !ok {
		return "", false
	}
	class, ok = strings.CutSuffix(class, `"`)
	return class, ok && (class == "pre" || len(class) <= 2 && class != "ln" && class != "gl" && class != "cm")
}

// emptyElement returns the name of an element that HTML wants closed, if tag, without its ">", closes itself.
func emptyElement(tag string) string {
	tag, closed := strings.CutSuffix(tag, "/")
	if !closed {
		return ""
	}
	name := tag[strings.LastIndexByte(tag, '<')+1:]
	if space := strings.IndexAny(name, " \t\n"); space >= 0 {
		if last := tag[len(tag)-1]; last != '"' && last != '\'' && !isSpace(last) {
			return "" // <a href=/docs/>
		}
		name = name[:space]
	}
	switch name {
	case "a", "script", "title", "div", "span", "iframe", "textarea", "style", "i", "b", "em", "strong", "code", "pre", "tt", "button":
		return name
	}
	return ""
}

// locate gives each hidden text its line. The parsers keep no positions, so its opening is looked for in the source:
// after the text before it, then anywhere, then in ever shorter forms, since markup and entities may break it up.
func locate(hidden []markdown.Hidden, source string) {
	at, line, budget := 0, 1, 64*len(source)
	for i := range hidden {
		for opening, _, _ := strings.Cut(hidden[i].Text[:min(len(hidden[i].Text), 200)], "\n"); opening != "" && budget > 0; {
			found := strings.Index(source[at:], opening)
			if found >= 0 {
				found += at
				line, budget = line+strings.Count(source[at:found], "\n"), budget-(found-at)
			} else if budget -= len(source); at > 0 {
				if found = strings.Index(source[:min(len(source), at+len(opening))], opening); found >= 0 {
					line -= strings.Count(source[found:at], "\n")
				}
			}
			if found >= 0 {
				at, hidden[i].Line = found, line
				break
			}
			// What is often written as an entity ends the opening first.
			cut := strings.IndexFunc(opening, func(r rune) bool { return r > '~' || strings.ContainsRune(`&<>"'`, r) })
			if cut < 0 {
				cut = len(opening) / 2
			}
			if cut == 0 {
				opening = opening[1:min(len(opening), 40)]
			} else if opening = opening[:cut]; cut < 3 {
				break
			}
		}
	}
}
