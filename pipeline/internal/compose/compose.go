// Package compose turns a ranking into a reference on one topic.
//
// It writes no sentence of its own. The best passages are taken whole, sorted into
// the five sections and cited, within a budget. The same ranking always gives the same reference.
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/library"
)

const (
	// DefaultBudget is the size of a reference in tokens, unless the request names one.
	DefaultBudget = 4000

	// largest keeps a reference under the library's 50 KB for one section, whatever the budget.
	largest = 48_000
	// wrapperSize is left free for the lines put around a reference when it is printed.
	wrapperSize = 200
	// relevantShare of the best passage's score is the least worth quoting: a reference is never padded out.
	relevantShare = 0.4
	// mostLeftOut is how many sections that did not fit are named.
	mostLeftOut = 8
)

// ErrBudget says that the sources cover the topic, but that no whole passage fits the budget.
var ErrBudget = errors.New("the budget is too small for one whole passage")

// Request asks for one reference.
type Request struct {
	// Ranking must have a hit.
	Ranking *rank.Ranking
	Budget  int  // in tokens; 0 is DefaultBudget
	Named   bool // the user named these sources: each that bears on the topic is quoted
	// Notes say which sources could not be read.
	Notes []string
	// Kept are stored passages whose sources gave nothing this time. They stay, and count against the budget.
	Kept library.Composition
}

// Draft is a reference that is ready to be stored.
type Draft struct {
	Markdown string // from "## Overview" to the end of "## Sources"
	Title    string
	Keywords []string
	Quoted   []rank.Hit // best first
}

// Reference composes a reference. With its title line it stays within the budget.
func Reference(r Request) (Draft, error) {
	draft := Draft{Title: text.Shorten(r.Ranking.Question.Text, 200)}
	budget := cmp.Or(max(r.Budget, 0), DefaultBudget)
	room := min(budget, largest/text.BytesPerToken) * text.BytesPerToken
	room -= len("# \n\n"+draft.Title) + min(wrapperSize, room/10)
	room -= min(room/2, len(r.Kept.Render())-len(library.Composition{}.Render()))
	s := selection{Ranking: r.Ranking, repeats: rank.NewRepeats(), notes: r.Notes}
	relevant := s.relevant()

	if overview, found := s.overview(); found {
		s.take(overview, overviewPart, room/3)
	}
	// One passage for each part and each named source comes first, so that a small budget is not spent on one of them.
	limit := room - min(room/20, 400)
	s.takeWithSignature(relevant[0], room)
	for _, wanted := range []part{apiPart, examplePart, gotchaPart} {
		s.takeFirst(relevant, limit/2, func(hit rank.Hit) bool { return partOf(hit) == wanted })
	}
	for source := range r.Ranking.Sources {
		if r.Named {
			s.takeFirst(r.Ranking.Hits, limit, func(hit rank.Hit) bool { return hit.Source == source && r.Ranking.Coverage(hit) >= 0.6 })
		}
	}
	for _, hit := range relevant {
		s.takeWithSignature(hit, limit)
	}
	if len(s.chosen) == 0 {
		return Draft{}, fmt.Errorf("%w: raise --budget above %d", ErrBudget, budget)
	}
	s.nameLeftOut(slices.Concat(relevant, r.Ranking.Hits[:min(len(r.Ranking.Hits), mostLeftOut)]), room)
	s.kept = r.Kept
	draft.Markdown = s.render()
	for _, c := range s.chosen {
		draft.Quoted = append(draft.Quoted, c.Hit)
	}
	draft.Keywords = keywords(r.Ranking.Question, draft.Quoted)
	return draft, nil
}

// selection is the passages chosen so far.
type selection struct {
	*rank.Ranking
	chosen  []chosen
	repeats rank.Repeats
	notes   []string
	leftOut []library.Link
	kept    library.Composition
	size    int
}

type chosen struct {
	rank.Hit
	part part
}

// relevant returns the hits that are worth quoting, each followed in time by the passages that go on from it:
// an explanation names its subject once, and its example may not name it at all.
func (s *selection) relevant() (hits []rank.Hit) {
	// One outstanding passage sets the bar only so far.
	floor := relevantShare * max(s.Hits[min(1, len(s.Hits)-1)].Score, 0.75*s.Hits[0].Score)
	add := func(hit rank.Hit) {
		if at := slices.IndexFunc(hits, hit.Is); at >= 0 {
			hits[at].Score = max(hits[at].Score, hit.Score)
		} else if hit.Score >= floor && (len(hits) == 0 || !isNotice(hit)) {
			hits = append(hits, hit)
		}
	}
	const leaders, reach = 3, 12
	onTopic := map[*index.Page]bool{}
	for place, hit := range s.Hits {
		// A page that lacks a word of the topic has the others in another sense, and a weak page adds little.
		if s.Coverage(hit) >= 0.8*s.Coverage(s.Hits[0]) && hit.Score >= 1.5*floor {
			onTopic[hit.Page] = true
		}
		if !onTopic[hit.Page] {
			continue
		}
		if add(hit); place >= leaders {
			continue
		}
		shape := s.Sources[hit.Source].Shape()
		section := shape.Section(hit.Section)
		end, score := min(shape.Section(section.Below-1).End, hit.Number+reach), hit.Score*0.8
		for number := hit.Number + 1; number < end; number++ {
			if next, admitted := s.Neighbour(hit, number); admitted {
				next.Score, score = score, score*0.95
				add(next)
			}
		}
	}
	slices.SortStableFunc(hits, func(a, b rank.Hit) int { return cmp.Compare(b.Score, a.Score) })
	return hits
}

func (s *selection) has(hit rank.Hit) bool {
	return slices.ContainsFunc(s.chosen, func(c chosen) bool { return c.Is(hit) })
}

// take chooses a passage if it is new, and the reference then stays within limit bytes.
func (s *selection) take(hit rank.Hit, into part, limit int) bool {
	if s.size+len(hit.Text)/2 > limit || s.has(hit) || s.repeats.Holds(hit.Text) {
		return false
	}
	// Addresses can be half of a passage's bytes. They stay only where they are few.
	if plain := markdown.Unlink(hit.Text, nil); len(hit.Text)-len(plain) > 120 {
		hit.Text = plain
	}
	s.chosen = append(s.chosen, chosen{hit, into})
	size := len(s.render())
	if size > limit {
		s.chosen = s.chosen[:len(s.chosen)-1]
		return false
	}
	s.size = size
	s.repeats.Add(hit.Text)
	return true
}

// takeWithSignature takes a passage of a definition only after the one that says what is defined.
func (s *selection) takeWithSignature(hit rank.Hit, limit int) bool {
	if first := s.Sources[hit.Source].Shape().Section(hit.Section).First; hit.Symbol != "" && first != hit.Number && s.size+len(hit.Text) < limit {
		if signature, admitted := s.Neighbour(hit, first); admitted && !s.has(signature) && !s.repeats.Holds(hit.Text) && !s.take(signature, apiPart, limit-len(hit.Text)) {
			return false
		}
	}
	return s.take(hit, partOf(hit), limit)
}

func (s *selection) takeFirst(hits []rank.Hit, limit int, wanted func(rank.Hit) bool) {
	if slices.ContainsFunc(s.chosen, func(c chosen) bool { return c.part != overviewPart && wanted(c.Hit) }) {
		return
	}
	for _, hit := range hits {
		if wanted(hit) && s.takeWithSignature(hit, limit) {
			return
		}
	}
}

// nameLeftOut lists the sections that bear on the topic and of which nothing fitted.
func (s *selection) nameLeftOut(relevant []rank.Hit, room int) {
	for _, hit := range relevant {
		label := text.Shorten(hit.Heading(), 60)
		if len(s.leftOut) == mostLeftOut || hit.Score < relevantShare*s.Hits[0].Score || isNotice(hit) || s.repeats.Holds(hit.Text) || slices.ContainsFunc(s.leftOut, func(l library.Link) bool { return l.Label == label }) ||
			slices.ContainsFunc(s.chosen, func(c chosen) bool { return c.Source == hit.Source && c.Section == hit.Section }) {
			continue
		}
		if s.leftOut = append(s.leftOut, library.Link{Label: label}); len(s.render()) > room {
			s.leftOut = s.leftOut[:len(s.leftOut)-1]
			return
		}
	}
}

// render lays out each part section by section, the best first, and each section in its author's order.
func (s *selection) render() string {
	composition := library.Composition{LeftOut: s.leftOut}
	parts := composition.Parts()
	firstOf := func(c chosen) int {
		return slices.IndexFunc(s.chosen, func(other chosen) bool { return other.Source == c.Source && other.Section == c.Section })
	}
	ordered := slices.Clone(s.chosen)
	slices.SortFunc(ordered, func(a, b chosen) int {
		return cmp.Or(cmp.Compare(a.part, b.part), firstOf(a)-firstOf(b), a.Number-b.Number)
	})
	for i, c := range ordered {
		excerpts := parts[c.part]
		if previous := ordered[max(i-1, 0)]; i == 0 || previous.part != c.part || previous.Source != c.Source || previous.Section != c.Section {
			*excerpts = append(*excerpts, excerptOf(c))
		} else if last := &(*excerpts)[len(*excerpts)-1]; previous.Number+1 != c.Number {
			last.Passages = append(last.Passages, library.Omission, c.Text)
		} else {
			last.Passages = append(last.Passages, c.Text)
		}
	}
	for _, c := range s.chosen {
		source := library.Link{Label: text.Shorten(cmp.Or(c.Page.Title, c.Page.URL), 100), Address: c.Page.URL}
		if c.Page.Version != "" {
			source.Remark = c.Page.Pin()
		}
		if !slices.ContainsFunc(composition.Sources, func(l library.Link) bool { return l.Address == source.Address }) {
			composition.Sources = append(composition.Sources, source)
		}
	}
	for i, kept := range s.kept.Parts() {
		*parts[i] = append(*parts[i], *kept...)
	}
	composition.Sources = append(composition.Sources, s.kept.Sources...)
	for _, note := range s.notes {
		composition.Sources = append(composition.Sources, library.Link{Label: note})
	}
	return composition.Render()
}

func excerptOf(c chosen) library.Excerpt {
	e := library.Excerpt{Passages: []string{c.Text}, Source: library.Link{Label: text.Shorten(cmp.Or(c.Page.Name(), c.Page.URL), 48), Address: c.Address(c.Page.URL)}}
	if c.part != overviewPart {
		e.Heading = text.Shorten(cmp.Or(c.Heading(), c.Page.Name()), 80)
	} else if len(c.Headings) > 1 { // No heading above names its section.
		e.Source.Label += ": " + text.Shorten(c.Headings[len(c.Headings)-1], 48)
	}
	return e
}

// keywords returns the topic's words, then the identifiers that the quoted passages name most.
func keywords(q *question.Question, quoted []rank.Hit) (list []string) {
	const most = 12
	add := func(keyword string) {
		if len(keyword) <= 40 && len(list) < most && !slices.ContainsFunc(list, func(k string) bool { return strings.EqualFold(k, keyword) }) {
			list = append(list, keyword)
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(q.Text)) {
		if word = strings.Trim(word, `,;:?!"'()`); word != "" && !question.IsFiller(word) {
			add(word)
		}
	}
	weight := map[string]float64{}
	for _, hit := range quoted {
		names := strings.FieldsFunc(markdown.Unlink(hit.Text, nil), func(r rune) bool { return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
			if question.IsIdentifier(name) {
				weight[name] += hit.Score
			}
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(weight), func(a, b string) int { return cmp.Or(cmp.Compare(weight[b], weight[a]), cmp.Compare(a, b)) }) {
		add(name)
	}
	return list
}
