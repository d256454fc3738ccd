package extract

import (
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/lazy"
	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"github.com/refshelf/refshelf/internal/markdown"
)

var (
	numberedTitle = lazy.Pattern(`^(?:(\d{1,2}(?:\.\d+)*)\.?|(?:Appendix )?([A-Z](?:\.\d+)*)\.)\s+\pL`)
	listMarker    = lazy.Pattern(`^\s*(?:[-*+•]|o |(\d{1,3})[.)]|\((\d{1,3})\))\s+`)
	bareAddress   = lazy.Pattern(`https?://[^\s<>"'` + "`" + `]*[^\s<>"'.,;:)\]` + "`" + `]`)
)

// plainText finds the structure that people give to plain text: underlined and
// numbered titles, wrapped paragraphs, lists, and indented or drawn blocks.
type plainText struct {
	htmlWriter
	margin     int      // of the running text
	underlines []string // in order of first use, which gives their levels
	code       []string // gathered so far, since a sample may hold blank lines
}

func readText(source string, base *url.URL) (Document, error) {
	blocks := textBlocks(withoutPageBreaks(source))
	t := plainText{margin: proseMargin(blocks)}
	if hasMemoHeader(blocks) {
		t.heading(1, strings.Join(blocks[1], " "), "")
		t.code, blocks = blocks[0], blocks[2:]
	}
	for _, block := range blocks {
		t.block(block)
	}
	t.endCode()
	doc, err := readFragment(t.out.String(), base)
	if !strings.HasPrefix(doc.Markdown, "# ") {
		doc.Title = firstLineTitle(blocks)
	}
	return doc, err
}

// firstLineTitle is a short first line that stands alone and is no sentence.
func firstLineTitle(blocks [][]string) string {
	if len(blocks) < 2 || len(blocks[0]) > 1 || len(blocks[0][0]) > 100 || strings.HasSuffix(blocks[0][0], ".") {
		return ""
	}
	return collapse(blocks[0][0])
}

// hasMemoHeader recognises the start of an RFC: two columns, then a centred title.
func hasMemoHeader(blocks [][]string) bool {
	return len(blocks) > 2 && len(blocks[0]) > 1 && len(blocks[1]) <= 2 && markdown.Indent(blocks[1][0]) > 1 && markdown.Indent(blocks[0][0]) == 0 &&
		strings.Contains(strings.TrimSpace(blocks[0][0]), "      ")
}

// withoutPageBreaks drops the footer and header around each form feed of a paginated text.
func withoutPageBreaks(source string) []string {
	var lines []string
	afterFooter := false
	for line := range strings.SplitSeq(source, "\n") {
		line = strings.TrimRight(strings.ReplaceAll(line, "\f", ""), " \t")
		switch {
		case strings.HasSuffix(line, "]") && strings.Contains(line, "   [Page "):
			for len(lines) > 0 && lines[len(lines)-1] == "" {
				lines = lines[:len(lines)-1]
			}
			afterFooter = true
		case afterFooter && (line == "" || markdown.Indent(line) == 0 && strings.Contains(line, "   ") && !numberedTitle().MatchString(line)):
		default:
			// A sentence that runs over the page break stays one paragraph.
			if text := strings.TrimSpace(line); afterFooter && (text[0] < 'a' || text[0] > 'z' || strings.HasPrefix(text, "o  ")) {
				lines = append(lines, "")
			}
			lines, afterFooter = append(lines, line), false
		}
	}
	return lines
}

func textBlocks(lines []string) [][]string {
	var blocks [][]string
	for len(lines) > 0 {
		end := paragraphEnd(lines)
		if end > 0 {
			blocks = append(blocks, lines[:end])
		}
		lines = lines[min(end+1, len(lines)):]
	}
	return blocks
}

// proseMargin is the indent that most of the running text has.
func proseMargin(blocks [][]string) int {
	var lengths [9]int
	for _, block := range blocks {
		if indent := markdown.CommonIndent(block); indent < len(lengths) && isProse(block) && block[0][0] != '\t' {
			lengths[indent] += len(block)
		}
	}
	return slices.Index(lengths[:], slices.Max(lengths[:]))
}

// isProse tells sentences from code, tables and drawings.
func isProse(block []string) bool {
	words, odd := 0, 0
	for _, line := range block {
		text := strings.TrimSpace(listMarker().ReplaceAllString(line, ""))
		if strings.Contains(text, "    ") || strings.Contains(text, "\t") || strings.HasPrefix(text, "$ ") || strings.HasSuffix(text, "{") || strings.Contains(text, "+--") || text == "}" {
			return false
		}
		for word := range strings.FieldsSeq(text) {
			words++
			if strings.ContainsAny(word, "={}|\\$") || strings.HasSuffix(word, ");") {
				odd++
			}
		}
	}
	return odd*5 < words
}

func (t *plainText) block(lines []string) {
	if len(lines) >= 3 && isRule(lines[0]) && isRule(lines[2]) {
		lines = lines[1:]
	}
	if len(lines) >= 2 && isRule(lines[1]) && !isRule(lines[0]) && len(lines[1]) >= min(len(strings.TrimSpace(lines[0]))/2, 20) {
		if !slices.Contains(t.underlines, lines[1][:1]) {
			t.underlines = append(t.underlines, lines[1][:1])
		}
		t.heading(slices.Index(t.underlines, lines[1][:1])+1, lines[0], "")
		if len(lines) > 2 {
			t.block(lines[2:])
		}
		return
	}
	if t.title(lines) {
		return
	}
	indent, last := markdown.CommonIndent(lines), lines[len(lines)-1]
	sentence := strings.ContainsAny(last[len(last)-1:], ".:") && len(strings.Fields(strings.Join(lines, " "))) > 5
	listed := listMarker().MatchString(lines[0])
	if !isProse(lines) || (indent > t.margin+1 || lines[0][0] == '\t') && !sentence && !listed {
		if t.code != nil {
			t.code = append(t.code, "")
		}
		t.code = append(t.code, lines...)
		return
	}
	t.endCode()
	t.prose(lines)
}

// title writes a line that stands out to the left of the text, or in capitals, as a heading.
func (t *plainText) title(lines []string) bool {
	first := lines[0]
	if markdown.Indent(first) > 0 || len(first) > 80 || strings.Contains(first, ". . .") || strings.Contains(first, "....") || strings.Contains(first, "      ") {
		return false
	}
	alone := len(lines) == 1 && !strings.ContainsAny(first[len(first)-1:], ".:,;")
	if m := numberedTitle().FindStringSubmatch(first); m != nil && (t.margin > 0 && len(lines) <= 2 || alone && strings.Contains(m[1], ".")) {
		anchor := "section-" + m[1]
		if m[1] == "" {
			anchor = "appendix-" + m[2]
		}
		t.heading(2+strings.Count(anchor, "."), strings.Join(lines, " "), anchor)
		return true
	}
	capitals := len(first) > 3 && strings.Trim(first, "ABCDEFGHIJKLMNOPQRSTUVWXYZ ") == ""
	if t.margin > 0 && alone && isProse(lines) || capitals && (alone || len(lines) > 1 && markdown.CommonIndent(lines[1:]) > 0) {
		t.heading(2, first, "")
		if len(lines) > 1 {
			t.block(lines[1:])
		}
		return true
	}
	return false
}

func (t *plainText) heading(level int, text, anchor string) {
	t.endCode()
	t.printf(`<h%d id="%s">%s</h%[1]d>`, min(level, 6), anchor, html.EscapeString(text))
}

func (t *plainText) endCode() {
	if t.code != nil {
		t.out.WriteString("<pre>\n" + html.EscapeString(strings.Join(markdown.Dedent(t.code), "\n")) + "</pre>")
		t.code = nil
	}
}

func (t *plainText) prose(lines []string) {
	closing, list := "</p>", ""
	t.out.WriteString("<p>")
	for i, line := range lines {
		// A wrapped sentence can put a dash or a number first on a line.
		if m := listMarker().FindStringSubmatch(line); m != nil && (i == 0 || list != "" || strings.HasSuffix(lines[i-1], ":")) {
			if list == "" {
				if list = "ul"; m[1]+m[2] != "" {
					list = "ol"
				}
				t.printf(`</p><%s start="%s">`, list, m[1]+m[2])
				closing = "</" + list + ">"
			}
			t.out.WriteString("<li>")
			line = line[len(m[0]):]
		} else if i > 0 && len(lines[i-1])+len(strings.Fields(line + " .")[0]) < 45 {
			t.out.WriteString("<br>") // the next word would have fitted: the break is meant
		}
		// A word that is broken at its hyphen goes on without a space.
		text, end := strings.TrimSpace(line), "\n"
		if n := len(text); i+1 < len(lines) && n > 2 && text[n-1] == '-' && isLetter(text[n-2]) {
			end = ""
		} else if whole, broken := strings.CutSuffix(text, "\u2010"); broken {
			text, end = whole, "" // the formatter's hyphen, not the word's
		}
		t.out.WriteString(linkAddresses(text) + end)
	}
	t.out.WriteString(closing)
}

// preformattedDocument returns the text of a page that is one plain document
// in <pre>, as the older RFCs and some manual pages are.
func preformattedDocument(root *html.Node) (string, bool) {
	first := findTag(root, atom.Pre)
	if first == nil || findTag(root, atom.H2) != nil {
		return "", false
	}
	if start := textOf(first); !strings.Contains(start, "   [Page ") && (!strings.Contains(start, "\nNAME\n") || !strings.Contains(start, "\nDESCRIPTION\n")) {
		return "", false
	}
	var text []byte
	find(root, func(n *html.Node) bool {
		if n.DataAtom == atom.Pre {
			text = append(appendCode(text, n), '\n')
		}
		return false
	})
	return string(text), len(text)*2 > len(textOf(root))
}
