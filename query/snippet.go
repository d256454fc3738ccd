package query

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

const (
	snippetBytes = 200
	// snippetLead is how much comes before the first match, unless its sentence starts nearby.
	snippetLead = 50
	// maxSightings of one term are weighed.
	maxSightings = 32
)

// snipper finds the stretch of a text that shows most of a query. Splitting
// every result into words would take longer than the search, so it looks for
// the terms' first letters, and splits only the stretch that it chose.
type snipper struct {
	needles []needle
	stems   []string
	literal string // set where the query is literal text
}

type needle struct {
	text   string
	weight float64
}

func (p *plan) snipper(literal string) *snipper {
	s := &snipper{literal: literal}
	if literal != "" {
		s.needles = []needle{{literal, 1}}
		return s
	}
	for _, t := range p.terms {
		if t.entries == 0 {
			continue
		}
		s.stems = append(s.stems, t.keys...)
		text := strings.TrimSuffix(t.word, "*")
		if len(t.keys) == 1 && len(t.keys[0]) > 3 {
			// The stem of "policies" is "polici".
			if stem := strings.TrimRight(t.keys[0], "ie"); strings.HasPrefix(text, stem) && len(stem) >= 3 {
				text = stem
			}
		}
		s.needles = append(s.needles, needle{text, t.weight * p.idf(t.entries)})
	}
	return s
}

// snippet returns one line of an entry, and the byte ranges in it that match.
func (s *snipper) snippet(hit ranked, text index.Text) (string, [][2]int) {
	e := hit.entry
	body := strings.TrimSpace(library.WithoutCitations(text[index.Body]))
	if strings.HasPrefix(body, "# ") { // The title is shown anyway.
		_, body, _ = strings.Cut(body, "\n")
	}
	fields := []string{body, text[index.Description], text[index.WhenToUse], text[index.SearchText]}
	if hit.why != nil && !slices.ContainsFunc(hit.why.Terms, func(t TermScore) bool { return t.Field == index.Body.String() || t.Field == index.Prompts.String() }) {
		fields = fields[1:]
	}
	for _, locate := range []func(string) int{s.densest, s.first} {
		for _, field := range fields {
			if at := locate(field); at >= 0 {
				line := excerpt(field, at)
				if library.IsNote(field[strings.LastIndex(field[:at], "\n\n")+1:at]) && !library.IsNote(line) {
					line = library.NoteMark + " " + line
				}
				if marks := s.highlights(line); len(marks) > 0 {
					return line, marks
				}
			}
		}
	}
	line := cmp.Or(e.Description, excerpt(body, 0), e.Title)
	return line, s.highlights(line)
}

func lowerASCII(text string) string {
	lower := []byte(text)
	for i, c := range lower {
		if c-'A' < 26 {
			lower[i] = c | 0x20
		}
	}
	return string(lower)
}

// densest returns where the stretch with the most of the query starts, or -1.
func (s *snipper) densest(text string) int {
	type sighting struct{ at, needle int }
	var seen []sighting
	lower := lowerASCII(text)
	for i, n := range s.needles {
		for at, count := 0, 0; count < maxSightings; at += len(n.text) {
			next := strings.Index(lower[at:], n.text)
			if next < 0 || n.text == "" {
				break
			}
			at += next
			if s.literal != "" || at == 0 || lower[at-1]-'a' >= 26 || lower[at] != text[at] || text[at] >= utf8.RuneSelf {
				seen = append(seen, sighting{at, i})
				count++
			}
		}
	}
	slices.SortFunc(seen, func(a, b sighting) int { return a.at - b.at })
	best, bestWeight := -1, 0.0
	counted := make([]bool, len(s.needles))
	for i, start := range seen {
		clear(counted)
		weight := 0.0
		for _, next := range seen[i:] {
			if next.at-start.at > snippetBytes-snippetLead-10 {
				break
			}
			if !counted[next.needle] {
				counted[next.needle] = true
				weight += s.needles[next.needle].weight
			}
		}
		if line := text[strings.LastIndexByte(text[:start.at], '\n')+1:]; strings.HasPrefix(line, "#") || strings.HasPrefix(line, "- [") {
			weight /= 2 // Prose says more than a heading or an address.
		}
		if weight > bestWeight*1.001 {
			best, bestWeight = start.at, weight
		}
	}
	return best
}

// first finds what densest can't: accented words and irregular forms.
func (s *snipper) first(text string) int {
	if marks := s.highlights(text); len(marks) > 0 {
		return marks[0][0]
	}
	return -1
}

func (s *snipper) highlights(line string) [][2]int {
	marks := [][2]int{}
	if s.literal != "" {
		if at := strings.Index(lowerASCII(line), s.literal); at >= 0 {
			marks = append(marks, [2]int{at, at + len(s.literal)})
		}
		return marks
	}
	words.Scan(line, func(token words.Token) {
		if !slices.ContainsFunc(s.stems, func(stem string) bool { return isFormOf(token, stem) }) {
			return
		}
		mark := [2]int{token.Start, token.End}
		for len(marks) > 0 && marks[len(marks)-1][1] >= mark[0] {
			last := marks[len(marks)-1]
			mark, marks = [2]int{min(mark[0], last[0]), max(mark[1], last[1])}, marks[:len(marks)-1]
		}
		marks = append(marks, mark)
	})
	return marks
}

// excerpt returns the text around at as one line, without Markdown's block marks.
func excerpt(text string, at int) string {
	start, lead := max(0, at-2*snippetLead), ""
	if opening := max(strings.LastIndex(text[start:at], "\n\n"), strings.LastIndex(text[start:at], ". ")); opening >= 0 {
		start += opening + 1
	} else if start > 0 {
		start, lead = at-snippetLead, "…"
		start += max(0, strings.IndexAny(text[start:at], " \n"))
	}
	for start < at && !utf8.RuneStart(text[start]) {
		start++
	}
	end, tail := max(start, at-snippetLead)+snippetBytes, "…"
	if end >= len(text) {
		end, tail = len(text), ""
	} else if space := strings.LastIndexAny(text[at:end], " \n"); space > snippetLead {
		end = at + space
	}
	for end < len(text) && end > start && !utf8.RuneStart(text[end]) {
		end--
	}
	// A blank line more is where a citation was: the passage ends there, as it does at a heading.
	for _, stop := range []string{"\n\n\n", "\n\n##"} {
		if next := strings.Index(text[at:min(len(text), end+len(stop))], stop); next > 0 && at+next <= end {
			end, tail = at+next, ""
		}
	}
	kept := slices.DeleteFunc(strings.Fields(text[start:end]), func(field string) bool {
		return strings.HasPrefix(field, "```") || strings.Trim(field, "#") == "" || len(field) > 2 && strings.Trim(field, "-|:") == ""
	})
	if len(kept) == 0 {
		return ""
	}
	return lead + strings.Join(kept, " ") + tail
}
