package convert

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// pdfDocument is the text of a PDF, which knows only where each word stands.
type pdfDocument struct {
	title  string
	pages  [][]line
	hidden []string
}

// layout infers headings, paragraphs, lists, code and tables from fonts and positions.
type layout struct {
	out          bytes.Buffer
	body         float64   // the font size of running text
	spacing      float64   // between its lines, in ems
	headingSizes []float64 // largest first
	typewritten  bool      // the running text is monospaced, so that says nothing
	words        map[string]bool
}

// html gives each heading the anchor that opens a viewer at its page.
func (d *pdfDocument) html() []byte {
	lines, white := withoutWhiteText(withoutRunningLines(d.pages))
	l := layout{body: bodySize(lines), words: map[string]bool{}}
	l.spacing = lineSpacing(lines, l.body)
	mono := 0
	for _, line := range lines {
		if line.all(isMono) {
			mono++
		}
		for _, w := range line.words {
			if strings.Contains(w.text, "-") {
				l.words[bare(w.text)] = true
			}
		}
	}
	l.typewritten = mono*20 > len(lines)*19
	for _, line := range lines {
		if l.isHeading(line) && !slices.Contains(l.headingSizes, line.size()) {
			l.headingSizes = append(l.headingSizes, line.size())
		}
	}
	slices.Sort(l.headingSizes)
	slices.Reverse(l.headingSizes)

	fmt.Fprintf(&l.out, "<title>%s</title><main><p hidden>%s</p>", html.EscapeString(d.title), html.EscapeString(strings.Join(append(d.hidden, white...), " ")))
	for len(lines) > 0 {
		lines = lines[l.block(lines):]
	}
	return l.out.Bytes()
}

// withoutWhiteText sets aside white sentences in a document that is mostly dark
// on white. Short white text stays: it is a title or a table's head on a coloured band.
func withoutWhiteText(lines []line) (visible []line, white []string) {
	hidden := func(l line) bool { return l.all(func(w word) bool { return w.white }) }
	count := 0
	for _, l := range lines {
		if hidden(l) {
			count++
		}
	}
	if count*2 > len(lines) {
		return lines, nil
	}
	after := false
	for _, l := range lines {
		if after = hidden(l) && (after || len(l.words) > 6 && len(l.cells()) == 1 && !l.all(isMono)); after {
			white = append(white, l.text())
		} else {
			visible = append(visible, l)
		}
	}
	return visible, white
}

func isMono(w word) bool { return w.mono }

func bare(text string) string {
	return strings.ToLower(strings.TrimFunc(text, func(r rune) bool { return !unicode.IsLetter(r) }))
}

// block writes the block that lines start with, and returns how many lines it took.
func (l *layout) block(lines []line) int {
	first := lines[0]
	switch {
	case isContentsEntry(first):
		return 1
	case l.isHeading(first):
		n := 1
		for n < min(len(lines), 3) && lines[n].size() == first.size() && l.isHeading(lines[n]) && l.adjoins(lines[n-1], lines[n]) && !isDigit(lines[n].text()[0]) {
			n++
		}
		level := min(slices.Index(l.headingSizes, first.size())+1, 6)
		fmt.Fprintf(&l.out, `<h%d id="page=%d">%s</h%[1]d>`, level, first.page, l.flow(lines[:n]))
		return n
	case l.isCode(first):
		return l.code(lines)
	}
	if n := l.table(lines); n > 0 {
		return n
	}
	n := 1
	for n < len(lines) && l.continues(lines[:n], lines[n]) {
		n++
	}
	if text := l.flow(lines[:n]); isBullet(first) {
		_, item, _ := strings.Cut(text, " ")
		if bytes.HasSuffix(l.out.Bytes(), []byte("</ul>")) {
			l.out.Truncate(l.out.Len() - len("</ul>"))
		} else {
			l.out.WriteString("<ul>")
		}
		l.out.WriteString("<li>" + item + "</ul>")
	} else {
		l.out.WriteString("<p>" + text + "</p>")
	}
	return n
}

func isDigit(c byte) bool { return c >= '0' && c <= '9' }

// isContentsEntry recognises a title, a row of dots and a page number.
func isContentsEntry(l line) bool {
	text := strings.ReplaceAll(l.text(), " ", "")
	return strings.HasSuffix(strings.TrimRight(text, "0123456789ivx,"), "....") && !strings.HasSuffix(text, ".")
}

func isBullet(l line) bool {
	return len(l.words) > 1 && slices.Contains([]string{"•", "◦", "▪", "●", "■", "‣", "–", "-", "*", "·"}, l.words[0].text)
}

func (l *layout) isCode(line line) bool {
	// Quotes and other scripts in a sample come from another font.
	mono := 0
	for _, w := range line.words {
		if w.mono {
			mono++
		} else if strings.ContainsFunc(w.text, func(r rune) bool { return r < utf8.RuneSelf && unicode.IsLetter(r) }) {
			return false
		}
	}
	return mono*2 >= len(line.words) && line.words[0].mono && !l.typewritten
}

func (l *layout) isHeading(line line) bool {
	text := line.text()
	if len(text) > 120 || !strings.ContainsFunc(text, unicode.IsLetter) || utf8.RuneCountInString(text) < 2 || isContentsEntry(line) {
		return false
	}
	if line.size() >= l.body*1.14 {
		return !strings.HasSuffix(text, "]")
	}
	numbered := isDigit(text[0]) && len(line.words) > 1 && !isDigit(text[len(text)-1])
	return line.size() >= l.body && line.all(func(w word) bool { return w.bold && !w.mono }) && len(line.cells()) < 3 &&
		(numbered || text == strings.ToUpper(text) && len(text) > 3) && !strings.HasSuffix(text, ".")
}

// adjoins reports whether next stands directly below previous.
func (l *layout) adjoins(previous, next line) bool {
	step := previous.y() - next.y()
	return previous.page == next.page && step > 0 && step < (l.spacing+0.18)*max(previous.size(), next.size())
}

// continues reports whether next belongs to the paragraph so far.
func (l *layout) continues(paragraph []line, next line) bool {
	previous := paragraph[len(paragraph)-1]
	if previous.words[len(previous.words)-1].hyphenated && next.size() == previous.size() {
		return true
	}
	if l.isHeading(next) || isBullet(next) || isContentsEntry(next) || math.Abs(next.size()-previous.size()) > 1.5 {
		return false
	}
	if previous.page != next.page || next.y() > previous.y() { // a new page or column
		start, _ := utf8.DecodeRuneInString(next.text())
		return unicode.IsLower(start) && !l.isCode(next) && !strings.HasSuffix(previous.text(), ".")
	}
	if !l.adjoins(previous, next) || l.isCode(next) && (next.left() > previous.left()+1 || strings.HasSuffix(previous.text(), ":")) {
		return false
	}
	// Had the paragraph gone on, its next word would have stood on the line before.
	margin := max(next.right(), paragraph[0].right())
	return margin-previous.right() < next.words[0].right-next.left()+3*next.size() || !strings.ContainsAny(previous.text()[len(previous.text())-1:], ".:!?") && len(paragraph) > 1
}

// flow joins lines as HTML, mending the words that were broken between them.
func (l *layout) flow(lines []line) string {
	var words []word
	for _, line := range lines {
		for i, w := range line.words {
			last := len(words) - 1
			switch {
			case last >= 0 && words[last].hyphenated:
				if start, _ := utf8.DecodeRuneInString(w.text); w.mono || !unicode.IsLower(start) || l.words[bare(words[last].text+"-"+w.text)] {
					words[last].text += "-"
				}
			case last >= 0 && i == 0 && isUnspaced(words[last].text, w.text):
			default:
				words = append(words, w)
				continue
			}
			words[last].text, words[last].hyphenated = words[last].text+w.text, w.hyphenated
		}
	}
	var out strings.Builder
	for i, w := range words {
		if i > 0 {
			out.WriteByte(' ')
		}
		code := w.mono && !l.typewritten
		if code && (i == 0 || !words[i-1].mono) {
			out.WriteString("<code>")
		}
		if !code || i+1 < len(words) && words[i+1].mono {
			out.WriteString(html.EscapeString(w.text))
			continue
		}
		text := strings.TrimRight(w.text, ".,;")
		out.WriteString(html.EscapeString(text) + "</code>" + w.text[len(text):])
	}
	return out.String()
}

// isUnspaced reports whether a line break falls in a script that has no spaces.
func isUnspaced(before, after string) bool {
	end, _ := utf8.DecodeLastRuneInString(before)
	start, _ := utf8.DecodeRuneInString(after)
	wide := func(r rune) bool { return r >= 0x3000 && r <= 0x9fff || r >= 0xff00 && r <= 0xffef }
	return wide(end) && wide(start)
}

// code rebuilds a sample's indents and blank lines from where its words stand.
func (l *layout) code(lines []line) int {
	n, margin := 1, lines[0].left()
	for ; n < len(lines) && l.isCode(lines[n]); n++ {
		if lines[n].page == lines[n-1].page && lines[n-1].y()-lines[n].y() > 4*lines[n].size() {
			break
		}
		margin = min(margin, lines[n].left())
	}
	widths := map[float64]int{}
	for _, line := range lines[:n] {
		for _, w := range line.words {
			letters := utf8.RuneCountInString(w.text)
			widths[math.Round((w.right-w.left)/float64(letters)*100)/100] += letters
		}
	}
	width := max(commonest(widths), 1)
	l.out.WriteString("<pre>")
	for i, line := range lines[:n] {
		if i > 0 && lines[i-1].page == line.page && lines[i-1].y()-line.y() > 1.7*line.size() {
			l.out.WriteByte('\n')
		}
		at := margin
		for j, w := range line.words {
			spaces := min(int(math.Round((w.left-at)/width)), 120)
			l.out.WriteString(strings.Repeat(" ", max(spaces, min(j, 1))) + html.EscapeString(w.text))
			if at = w.right; w.hyphenated {
				l.out.WriteByte('-')
			}
		}
		l.out.WriteByte('\n')
	}
	l.out.WriteString("</pre>")
	return n
}

// table writes lines whose gaps line up as a table. It returns 0 if they don't.
func (l *layout) table(lines []line) int {
	columns := lines[0].cells()
	if len(columns) < 2 || isBullet(lines[0]) || len(columns) == 2 && len(columns[0].text()) < 4 {
		return 0
	}
	var rows [][][]line
	n, full := 0, 0
	for ; n < len(lines) && !l.isHeading(lines[n]); n++ {
		if n > 0 && (lines[n].page != lines[0].page || math.Abs(lines[n-1].y()-lines[n].y()) > 3*l.body) {
			break
		}
		row, filled := placeCells(lines[n], columns)
		if filled == 0 || filled == 1 && row[0] != nil {
			break
		}
		if row[0] != nil {
			rows = append(rows, row)
			full++
			continue
		}
		for x := range row { // a cell's further lines
			rows[len(rows)-1][x] = append(rows[len(rows)-1][x], row[x]...)
		}
	}
	if full < 3 && (full < 2 || len(columns) < 3) {
		return 0
	}
	l.out.WriteString("<table>")
	for y, row := range rows {
		cell := "<td>"
		if y == 0 && (lines[0].words[0].bold || !lines[0].words[0].mono && len(columns) > 2) {
			cell = "<th>"
		}
		l.out.WriteString("<tr>")
		for _, content := range row {
			l.out.WriteString(cell + l.flow(content))
		}
	}
	l.out.WriteString("</table>")
	return n
}

// placeCells puts each cell of a line in the one column that it overlaps; filled is 0 if one doesn't fit.
func placeCells(l line, columns []line) (row [][]line, filled int) {
	row = make([][]line, len(columns))
	for _, cell := range l.cells() {
		overlaps := func(column line) bool { return cell.left() <= column.right() && cell.right() >= column.left() }
		x := slices.IndexFunc(columns, overlaps)
		if x < 0 || row[x] != nil || slices.ContainsFunc(columns[x+1:], overlaps) {
			return nil, 0
		}
		row[x] = []line{cell}
		filled++
	}
	return row, filled
}
