package sanitize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

const (
	maxRepeats = 3
	// maxPeriod is how many lines a repeated block may have.
	maxPeriod = 12
	// Short things, such as "Yes" in a list, repeat in honest text too. They
	// count only when together they are long enough to be padding.
	minRepeatedUnit  = 12
	minRepeatedTotal = 200
)

// repeatedLines folds runs of repeated lines and paragraphs (category 5). A code sample or table row ends a run.
func (sc *scan) repeatedLines() {
	lines := sc.units[:0]
	for _, b := range sc.blocks() {
		if b.IsCode() || b.Kind == markdown.Row {
			sc.foldRuns(lines)
			lines = lines[:0]
			continue
		}
		for at := b.Line; at < b.End; at = markdown.NextLine(sc.text, at) {
			line := markdown.Span{Start: at, End: markdown.LineEnd(sc.text, at)}
			lines = append(lines, line)
			sc.repeatsWithin(line)
		}
	}
	sc.foldRuns(lines)
	sc.units = lines
}

func (sc *scan) foldRuns(lines []markdown.Span) {
	text := func(i int) string { return sc.text[lines[i].Start:lines[i].End] }
	for i := 0; i+maxRepeats < len(lines); i++ {
		for period := 1; period <= maxPeriod && i+period*maxRepeats < len(lines); period++ {
			end := i + period
			for end < len(lines) && text(end) == text(end-period) {
				end++
			}
			count := (end - i) / period
			if count <= maxRepeats {
				continue
			}
			last, kept := i+count*period-1, lines[i+period-1].End
			if isPadding(sc.text[lines[i].Start:kept], count) {
				sc.replace(sc.rule("repeats"), lines[i+period].Start, lines[last].End, marker.Repeats)
			}
			i = last
			break
		}
	}
}

// repeatsWithin folds a word or sentence that repeats within one line. It
// probes every so often for a few bytes that soon come again.
func (sc *scan) repeatsWithin(line markdown.Span) {
	const probe, stride, longestUnit = 12, 48, 400
	text := sc.text[:line.End]
	for at, floor := line.Start, line.Start; at+stride < line.End; at += stride {
		period := 1 + strings.Index(text[at+1:min(line.End, at+longestUnit)], text[at:at+probe])
		if period == 0 {
			continue
		}
		start, end := at, at+period
		for end < line.End && text[end] == text[end-period] {
			end++
		}
		for start > floor && text[start-1] == text[start-1+period] {
			start--
		}
		for start < end && !utf8.RuneStart(text[start]) {
			start++
		}
		count := (end - start + 1) / period // the last copy may lack its space
		if count <= maxRepeats {
			continue
		}
		if stop := min(end, start+count*period); isPadding(withoutAddress(text[start:start+period]), count) && !sc.doc.InCode(start) && !sc.doc.InCode(stop-1) {
			for stop < line.End && !utf8.RuneStart(text[stop]) {
				stop--
			}
			sc.replace(sc.rule("repeats"), start+period, max(start+period, len(strings.TrimRight(text[:stop], " "))), marker.Repeats)
		}
		at, floor = max(at, end-stride), end
	}
}

// withoutAddress leaves out a link's address, which makes Tuple[str, str, str, str] look long. The unit may start anywhere in it.
func withoutAddress(unit string) string {
	twice := unit + unit
	if at := strings.Index(twice, "]("); at >= 0 {
		if _, visible, closed := strings.Cut(twice[at:at+len(unit)], ")"); closed {
			return visible
		}
	}
	return unit
}

func isPadding(unit string, count int) bool {
	if strings.Contains(unit, "REMOVED") || strings.Contains(unit, "WARNING:") {
		return false
	}
	// Rules and leaders of dashes or dots are layout.
	says := strings.ContainsFunc(unit, func(r rune) bool { return unicode.IsLetter(r) || r == '[' || r == '(' || r == '{' || r == '<' })
	isPhrase := strings.Count(unit, " ") > 1 || strings.Contains(unit, "。")
	return says && (len(unit) >= minRepeatedUnit && isPhrase || len(unit)*count >= minRepeatedTotal)
}
