package sanitize

import (
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// markupPass is the state of the stage for comments, hidden elements, images and links (category 2).
type markupPass struct {
	*scan
	block    markdown.Block
	brackets []int // where the open "[" are
	// unclosed holds the closers that were searched for in vain, with how far; searching again would be quadratic.
	unclosed map[string]int
	remote   map[string]bool // link labels defined as remote addresses; nil until needed
	used     map[string]bool // link labels that links name; likewise
	// defined is where the last link definition ends.
	defined int
}

func (sc *scan) markup() {
	if !strings.ContainsAny(sc.text, "<[") {
		return
	}
	p := markupPass{scan: sc, unclosed: map[string]int{}}
	at := 0
	blocks := sc.blocks()
	spans := sc.doc.Spans
	for _, p.block = range blocks {
		if p.block.IsCode() {
			continue
		}
		p.brackets = p.brackets[:0]
		for at = max(at, p.block.Start); at < p.block.End; {
			switch sc.text[at] {
			case '\\':
				at += 2
			case '`':
				for len(spans) > 0 && spans[0].Start < at {
					spans = spans[1:]
				}
				if len(spans) > 0 && spans[0].Start == at {
					at = spans[0].End
				} else {
					at++
				}
			case '<':
				at = p.angle(at)
			case '[':
				p.brackets = append(p.brackets, at)
				at++
			case ']':
				at = p.closeBracket(at)
			default:
				at = skipToMarkup(sc.text[:p.block.End], at+1)
			}
		}
	}
}

func skipToMarkup(text string, at int) int {
	for at < len(text) && text[at]-'[' > '`'-'[' && text[at] != '<' { // all the other marks lie from [ to `
		at++
	}
	return at
}

// drop removes unseen text after scanning it, and leaves a marker only if it was not harmless.
func (p *markupPass) drop(id string, start, end int) {
	if p.inspect(p.text[start:end], asHidden, start) {
		p.edits = append(p.edits, edit{start: start, end: end, text: marker.Hidden})
		return
	}
	seam := p.seam(start, p.text[end:min(len(p.text), end+32)])
	if p.separatesBlocks(start, end) {
		seam = emptyComment
	} else if rest := strings.TrimPrefix(p.text[end:], "\r"); (start == 0 || p.text[start-1] == '\n') && strings.HasPrefix(rest, "\n") {
		end = len(p.text) - len(rest) + 1 // a line of its own goes with its line end
	}
	if seam != p.text[start:end] {
		p.replace(p.rule(id), start, end, seam)
	}
}

// emptyComment stays where something that is dropped kept two pieces of Markdown apart.
const emptyComment = "<!-- -->"

// seam returns what must stand between the text before start and next, lest the two make new markup: "!" and a link make an image.
func (p *markupPass) seam(start int, next string) string {
	if start == 0 || next == "" {
		return ""
	}
	for _, pair := range [...]string{"![", "](", "][", "``", "**", "__"} {
		if p.text[start-1] == pair[0] && next[0] == pair[1] {
			return emptyComment
		}
	}
	return ""
}

// separatesBlocks reports whether text[start:end] is a whole block, without which the next block would run into the one before.
func (p *markupPass) separatesBlocks(start, end int) bool {
	i := p.doc.BlockAt(start)
	if start != p.block.Start || end != p.block.End || i == 0 || i+1 >= len(p.doc.Blocks) {
		return false
	}
	before, after := p.doc.Blocks[i-1], p.doc.Blocks[i+1]
	touches := strings.Count(p.text[before.End:start], "\n") == 1 && strings.Count(p.text[end:after.Start], "\n") == 1
	plain := after.Kind == markdown.Prose && fold.IsLetter(p.text[after.Start]) && before.Depth+after.Depth == 0
	return after.Line < after.Start && !after.Item && (before.Depth > 0 || before.Kind == markdown.Indented) || touches && !plain
}

// angle handles what starts with the "<" at start, and returns where to go on.
func (p *markupPass) angle(start int) int {
	rest := p.text[start:p.block.End]
	if strings.HasPrefix(rest, "<!--") && p.unclosed["-->"] < p.block.End {
		if length := strings.Index(rest[2:], "-->"); length >= 0 {
			end := start + 2 + length + len("-->")
			p.drop("comment", start, end)
			return end
		}
		p.unclosed["-->"] = p.block.End
	}
	if length := strings.IndexAny(rest[1:], "<> \n"); length > 0 && rest[1+length] == '>' && isActiveURL(rest[1:1+length]) {
		p.active(start, start+length+2)
		return start + length + 2
	}
	if t, ok := parseTag(p.text[:p.block.End], start); ok {
		return p.element(t)
	}
	return start + 1
}

// active removes something that a browser would run.
func (p *markupPass) active(start, end int) {
	p.inspect(p.text[start:end], asAside, start)
	p.replace(p.rule("active-content"), start, end, marker.Active)
}

func (p *markupPass) element(t tag) int {
	switch {
	case t.isActive():
		p.active(t.start, t.end)
	case t.name == "script" || t.name == "style" || t.name == "template" || t.name == "iframe" || t.name == "noscript":
		// Prose names these tags too, so in mid-paragraph only a pair counts.
		limit := p.block.End
		if t.start == p.block.Start {
			limit = len(p.text)
		}
		if end, ok := p.elementEnd(t, limit); ok {
			p.drop("hidden-element", t.start, end)
			return end
		}
	case t.isHidden():
		end, ok := t.end, t.isVoid()
		if !ok {
			if end, ok = p.elementEnd(t, len(p.text)); !ok {
				end = p.block.End
			}
		}
		p.drop("hidden-element", t.start, end)
		return end
	case t.isVoid() && isRemote(t.value("src")+t.value("srcset")):
		p.image(t.start, t.end, t.value("alt"), t.value("src")+t.value("srcset"))
	default:
		if title, ok := t.attribute("title"); ok {
			p.drop("hidden-element", title.start, title.end)
		}
	}
	return t.end
}

// elementEnd finds the end of the tag that closes t, before limit.
func (p *markupPass) elementEnd(t tag, limit int) (int, bool) {
	if p.unclosed[t.name] >= limit || p.unclosed[t.name] > t.start && limit < len(p.text) || len(p.unclosed) > 32 {
		return 0, false
	}
	text, depth := p.text[:limit], 1
	for at := t.end; ; {
		i := strings.IndexByte(text[at:], '<')
		if i < 0 {
			p.unclosed[t.name] = limit
			return 0, false
		}
		at += i + 1
		name, closes := strings.CutPrefix(text[at:], "/")
		if len(name) <= len(t.name) || !strings.EqualFold(name[:len(t.name)], t.name) || fold.IsAlnum(name[len(t.name)]) {
			continue
		}
		if !closes {
			depth++
		} else if depth--; depth == 0 {
			return at + 1 + len(t.name) + strings.IndexByte(name[len(t.name):min(len(name), len(t.name)+16)], '>') + 1, true
		}
	}
}
