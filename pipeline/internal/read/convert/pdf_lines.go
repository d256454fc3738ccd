package convert

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"unicode"
)

// word is a run of letters on a PDF page. Lengths are in points; y grows upward.
type word struct {
	text                 string
	left, right, y, size float64
	mono, bold, white    bool
	hyphenated           bool // broken at the end of its line
}

type line struct {
	page  int
	words []word
}

func (l line) left() float64  { return l.words[0].left }
func (l line) right() float64 { return l.words[len(l.words)-1].right }
func (l line) y() float64     { return l.words[0].y }

// size is that of the line's longest word, which is no footnote mark or drop capital.
func (l line) size() float64 {
	return slices.MaxFunc(l.words, func(a, b word) int { return len(a.text) - len(b.text) }).size
}

func (l line) text() string {
	texts := make([]string, len(l.words))
	for i, w := range l.words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

func (l line) all(is func(word) bool) bool {
	return !slices.ContainsFunc(l.words, func(w word) bool { return !is(w) })
}

// cells splits a line at gaps too wide for a space.
func (l line) cells() []line {
	var cells []line
	for i, w := range l.words {
		if i == 0 || w.left-l.words[i-1].right > 1.2*w.size {
			cells = append(cells, line{page: l.page})
		}
		cells[len(cells)-1].words = append(cells[len(cells)-1].words, w)
	}
	return cells
}

// withoutRunningLines joins the pages, less their headers, footers and numbers:
// lines at a page's edge that recur, digits aside, at the same height.
func withoutRunningLines(pages [][]line) []line {
	type place struct {
		y    float64
		text string
	}
	placeOf := func(l line) place {
		return place{math.Round(l.y()), strings.Join(strings.FieldsFunc(l.text(), func(r rune) bool { return !unicode.IsLetter(r) }), "")}
	}
	edges := make([]map[int]bool, len(pages))
	repeats, atEdge := map[place]int{}, map[float64]int{}
	for i, page := range pages {
		edges[i] = edgeLines(page)
		for at := range edges[i] {
			repeats[placeOf(page[at])]++
			atEdge[math.Round(page[at].y())]++
		}
	}
	running := map[float64]int{}
	for p, count := range repeats {
		if count >= 3 || count == 2 && len(pages) < 4 {
			running[p.y] += count
		}
	}
	body := bodySize(slices.Concat(pages...))
	var lines []line
	for i, page := range pages {
		for at, l := range page {
			// A header names its chapter, so once a height is known, any text there goes.
			if y := math.Round(l.y()); !edges[i][at] || running[y]*3 <= atEdge[y] || l.size() > body*1.15 {
				lines = append(lines, l)
			}
		}
	}
	return lines
}

// edgeLines finds a page's highest and lowest lines, where a gap sets them apart.
func edgeLines(page []line) map[int]bool {
	edges := map[int]bool{}
	for _, sign := range []float64{1, -1} {
		outermost, next := math.Inf(-1), math.Inf(-1)
		for _, l := range page {
			outermost = max(outermost, sign*l.y())
		}
		for _, l := range page {
			if outermost-sign*l.y() > 3 {
				next = max(next, sign*l.y())
			}
		}
		for at, l := range page {
			if outermost-sign*l.y() <= 3 && outermost-next > 1.6*l.size() && len(page) > 1 {
				edges[at] = true
			}
		}
	}
	return edges
}

// commonest returns the key with the highest count.
func commonest(counts map[float64]int) float64 {
	if len(counts) == 0 {
		return 0
	}
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), func(a, b float64) int { return cmp.Compare(counts[a], counts[b]) })
}

func bodySize(lines []line) float64 {
	sizes := map[float64]int{}
	for _, l := range lines {
		for _, w := range l.words {
			if sizes[w.size]++; !w.mono {
				sizes[w.size] += len(w.text)
			}
		}
	}
	return commonest(sizes)
}

// lineSpacing is the usual distance between two lines of one paragraph, in ems.
func lineSpacing(lines []line, body float64) float64 {
	steps := map[float64]int{}
	for i := 1; i < len(lines); i++ {
		if step := (lines[i-1].y() - lines[i].y()) / body; lines[i].size() == body && step > 0.8 && step < 2.5 && len(lines[i-1].text()) > 40 {
			steps[math.Round(step*20)/20]++
		}
	}
	return cmp.Or(commonest(steps), 1.2)
}
