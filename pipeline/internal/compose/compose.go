// Package compose turns sanitized pages into a reference on one topic.
//
// It writes no sentence of its own. Pages are cut into passages that can stand
// alone, each is scored by the topic's words in it and in the headings over it,
// and the best are laid out in five sections, cited, within a budget. The same
// request always gives the same reference. Start at [Reference].
package compose

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

const (
	// DefaultBudget is the size of a reference in tokens, unless the request names one.
	DefaultBudget = 4000

	bytesPerToken = 4
	// largest keeps a reference under the library's 50 KB for one section, whatever the budget.
	largest = 48_000
	// wrapperSize is left free for the lines put around a reference when it is printed.
	wrapperSize = 200
)

var (
	// ErrNotFound says that the pages hold too little about the topic.
	ErrNotFound = errors.New("the sources hold too little about the topic")
	// ErrBudget says that the pages cover the topic, but that no whole passage fits the budget.
	ErrBudget = errors.New("the budget is too small for one whole passage")
)

// Request asks for one reference.
type Request struct {
	Topic  string
	Phase  string // "", plan, verify, check, exec, test, target or library
	Budget int    // in tokens of four bytes; 0 is DefaultBudget
	Pages  []*read.Page
	Named  bool // the user named these pages: each that covers the topic is quoted
}

// Draft is a reference that is ready to be stored.
type Draft struct {
	Markdown string // from "## Overview" to the end of "## Sources"
	Title    string
	Keywords []string
	Quoted   []Quoted // best source first
}

// Quoted is what a draft took from one page.
type Quoted struct {
	Page *read.Page
	Text string
}

// Reference composes a reference. With its title line it stays within the budget.
func Reference(r Request) (Draft, error) {
	sources := assess(topic.Parse(r.Topic), r.Pages, r.Named)
	if len(sources) == 0 {
		return Draft{}, ErrNotFound
	}
	scorePassages(sources, r.Phase)

	draft := Draft{Title: title(r.Topic)}
	budget := cmp.Or(max(r.Budget, 0), DefaultBudget)
	size := min(budget, largest/bytesPerToken) * bytesPerToken
	size -= len("# \n\n"+draft.Title) + min(wrapperSize, size/10)
	notes := notesOf(r.Pages, size/4)
	chosen := choose(sources, size-frameSize()-len(notes), r.Named).chosen
	if len(chosen) == 0 {
		if !slices.ContainsFunc(sources[0].passages, func(p *passage) bool { return p.score > 0 }) {
			return Draft{}, ErrNotFound
		}
		return Draft{}, fmt.Errorf("%w: raise --budget above %d", ErrBudget, budget)
	}

	draft.Markdown, draft.Quoted = render(sources, chosen, notes, false)
	// A heading is shown again where another's passages come between its own, which choosing cannot foresee.
	for len(draft.Markdown) > size && len(chosen) > 1 {
		chosen = chosen[:len(chosen)-1]
		draft.Markdown, draft.Quoted = render(sources, chosen, notes, false)
	}
	// Addresses can be half of a page's bytes. They stay only where they are few and there is room.
	if linked, quoted := render(sources, chosen, notes, true); len(linked) <= min(size, len(draft.Markdown)+size/20) {
		draft.Markdown, draft.Quoted = linked, quoted
	}
	draft.Keywords = keywords(r.Topic, chosen)
	return draft, nil
}

// Sufficient reports whether pages answer a topic well enough to stop looking for more.
func Sufficient(topicText string, pages []*read.Page) bool {
	var mentions float64
	for _, s := range assess(topic.Parse(topicText), pages, false) {
		if !s.fit.Covers {
			continue
		}
		if (s.fit.Headed || s.topic.IsSubject()) && len(s.page.Clean.Text.String()) >= 600 {
			return true
		}
		mentions += s.fit.Mentions
	}
	return mentions >= 4
}

// assess returns the pages worth quoting, best first, or none if no page covers the topic.
func assess(t *topic.Topic, pages []*read.Page, named bool) []*source {
	var sources []*source
	official := false
	for _, p := range pages {
		if p == nil || slices.ContainsFunc(sources, func(s *source) bool { return s.page.URL == p.URL }) {
			continue
		}
		s := newSource(p)
		s.topic = t.Within(p.Subject+"\n"+p.Package).At(p.URL, named)
		sources, official = append(sources, s), official || p.Official
	}
	weigh(sources)
	for i, s := range sources {
		name := topic.PageName(s.title, s.page.URL)
		s.fit = s.topic.Assess(name, s.sections(), s.weights)
		s.titled = s.fit.Titled
		if s.topic.IsSubject() {
			s.titled |= s.topic.Required()
			s.fit.Score = s.guideShare() / (1 + 0.1*float64(i))
		}
		s.standing = s.fit.Worth()
		if official && !s.page.Official {
			s.standing *= 0.7
		}
		if !named && t.IsHistory(s.title+" "+s.page.URL) {
			s.standing *= 0.5
		}
	}
	whole := !named && slices.ContainsFunc(sources, func(s *source) bool { return s.fit.Whole() })
	sources = slices.DeleteFunc(sources, func(s *source) bool { return !s.fit.Adds(whole) })
	if !slices.ContainsFunc(sources, func(s *source) bool { return s.fit.Covers }) {
		return nil
	}
	slices.SortStableFunc(sources, func(a, b *source) int { return cmp.Compare(b.standing, a.standing) })
	best := sources[0].standing
	for _, s := range sources {
		s.standing = 0.2 + 0.8*s.standing/best
	}
	return sources
}

// guideShare rates a page as an introduction to its whole subject, by how much of it is not declarations.
func (s *source) guideShare() float64 {
	var guide float64
	opens := false
	for _, p := range s.passages {
		if p.node.generality() > 0.5 {
			guide += float64(len(p.text))
			opens = opens || !p.has(code) && !isExampleHeading(strings.ToLower(p.node.title))
		}
	}
	share := 0.6 + 0.4*min(1, guide/3000)
	if !opens {
		share *= 0.7 // it has nothing to open with
	}
	return share
}

// notesOf lists the sources that could not be read, in at most limit bytes.
func notesOf(pages []*read.Page, limit int) string {
	var notes string
	for _, p := range pages {
		if p == nil || p.Note == "" {
			continue
		}
		if line := "- " + p.Note + "\n"; !strings.Contains(notes, line) && len(notes)+len(line) <= limit {
			notes += line
		}
	}
	return notes
}

// title is the topic as typed. Its case is kept, since "asyncio" is not "Asyncio".
func title(topicText string) string {
	return shorten(strings.Join(strings.FieldsFunc(topicText, unicode.IsSpace), " "), 200)
}
