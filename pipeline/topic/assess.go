package topic

import (
	"math"
	"path"
	"strings"
)

// Section is a heading, or the term of a definition, and the text up to the next one.
type Section struct {
	Level   int // 1 to 6 for a heading, more for a term; 0 for text before any heading
	Heading string
	Text    string // one paragraph a line; navigation left out
}

// Fit says how well a page answers a topic.
type Fit struct {
	// Score orders pages. It is about 1 for a page with a section on the topic.
	Score float64
	// Covers is set when the page treats the topic and does not just mention it.
	Covers bool
	// Partly is set with Covers when the page lacks a word of the topic, and so gives way to one that has all.
	Partly bool
	// Headed is set when a section's headings name the whole topic: there is little point in looking further.
	Headed bool
	// Mentions counts the paragraphs that speak of the whole topic; scattered words count for less than one.
	Mentions float64

	forgiven Set // the words that a section was allowed to lack
}

const (
	leastText = 40   // bytes under a heading that make it more than a label
	smallPage = 3000 // bytes within which every word is near every other
)

// extent is what a section holds together with those under it.
type extent struct {
	level         int
	heading       Match
	named         Set // by its heading and those above, the title included
	namedBeside   Set
	words, beside Set // in the text
	bytes         int
	mentions      float64
}

// Assess judges a page by where the topic's words stand on it. That all of them
// occur somewhere says little on a long page: they must head a section, or
// meet in paragraphs more than once.
func (t *Topic) Assess(title string, sections []Section, weights Weights) Fit {
	if t.required == 0 {
		return Fit{}
	}
	var fit Fit
	setting := t.technologiesIn(sections)
	var best float64
	titled := t.Match(title)
	open := []extent{{level: -1, heading: titled, named: titled.Words, namedBeside: titled.Beside}}
	closeDownTo := func(level int) {
		for len(open) > 1 && open[len(open)-1].level >= level {
			e, parent := open[len(open)-1], &open[len(open)-2]
			open = open[:len(open)-1]
			best = max(best, t.judge(&e, setting, &weights, &fit))
			parent.words |= e.words | e.heading.Words
			parent.beside |= e.beside | e.heading.Beside
			parent.bytes += e.bytes
			parent.mentions += e.mentions
		}
	}
	for _, s := range sections {
		level := s.Level
		if level == 0 {
			level = math.MaxInt
		}
		closeDownTo(level)
		parent := open[len(open)-1]
		e := extent{level: level, heading: t.Match(s.Heading), bytes: len(s.Text)}
		e.named, e.namedBeside = parent.named|e.heading.Words, parent.namedBeside|e.heading.Beside
		for line := range strings.Lines(s.Text) {
			m := t.Match(line)
			e.words |= m.Words
			e.beside |= m.Beside
			e.mentions += t.mention(m, e.named) * m.Order() * m.Order()
		}
		open = append(open, e)
	}
	closeDownTo(0)
	page := open[0]
	best = max(best, t.judge(&page, setting, &weights, &fit))

	fit.Mentions = page.mentions
	onPage := page.words | page.named
	if page.bytes >= leastText {
		whole := t.required&^onPage == 0
		fit.Covers = fit.Covers || t.IsSubject() || page.mentions >= 2.5 ||
			whole && page.bytes <= smallPage && (page.mentions >= 0.7 || t.required.Len() > 1 && page.named&t.required != 0)
	}
	fit.Covers = fit.Covers || fit.Partly && fit.forgiven&^onPage == 0
	fit.Partly = fit.Partly && !fit.Covers && t.technologies&t.required&^onPage == 0
	fit.Covers = fit.Covers || fit.Partly
	fit.Score = 0.75*best + 0.35*page.mentions/(page.mentions+6) + 0.05*weights.Of(onPage) + 0.1*weights.Of(titled.Words)
	for name := range strings.Lines(title) {
		if m := t.Match(name); t.required&^m.Words == 0 && m.Length <= m.Words.Len() {
			fit.Score += 0.15 // the page that is called just this
			break
		}
	}
	return fit
}

// technologiesIn returns the topic's technologies that a page names more than
// once. Its section on the rest of the topic need not name them again.
func (t *Topic) technologiesIn(sections []Section) (named Set) {
	wanted := t.technologies & t.required
	var once Set
	for _, s := range sections {
		if named == wanted {
			break
		}
		m := t.Match(s.Text)
		for i := range (m.Words & wanted).All() {
			if once.Has(i) || m.Count[i] > 1 {
				named |= 1 << i
			}
			once |= 1 << i
		}
	}
	return named
}

// mention says how far a paragraph speaks of the whole topic, given what its headings name.
func (t *Topic) mention(m Match, named Set) float64 {
	open := t.required &^ named
	switch {
	case m.Words&t.required == 0:
		return 0
	case open&^m.Words != 0:
		if t.namesAllButAspects(named) {
			return 0.25
		}
		return 0
	case open.Len() <= 1 && named&t.required != 0, m.Beside&open == open:
		return 1
	case m.Beside&t.required != 0 || t.required.Len() == 1:
		return 0.7
	case named&t.required != 0:
		return 0.5
	}
	return 0.25
}

// judge scores one section from 0 to 1, and records in fit what it proves.
func (t *Topic) judge(e *extent, setting Set, weights *Weights, fit *Fit) float64 {
	if e.bytes < leastText || e.heading.Words&t.required == 0 {
		return 0
	}
	named := weights.Of(e.named&t.required) / weights.Of(t.required)
	missing := t.required &^ e.named &^ e.words
	phrase := (e.beside|e.namedBeside)&t.required != 0
	switch {
	case missing == 0 && named > 0.99:
		fit.Covers, fit.Headed = true, true
	case missing == 0 && named > 0.6 && (e.mentions >= 0.5 || phrase):
		fit.Covers = true
	case missing == 0 && (e.mentions >= 1.5 || e.mentions >= 0.7 && phrase):
		fit.Covers = true
	case t.namesAllButAspects(e.named), t.required&^setting != 0 && t.required&^setting&^e.named == 0:
		fit.Covers = true
	case t.forgives(missing, e):
		fit.Partly, fit.forgiven = true, fit.forgiven|missing
	}
	inText := 0.3 + 0.4*e.mentions/(e.mentions+1.5)
	share := weights.Of(e.named) + inText*weights.Of(e.words&^e.named)
	// "Advisory Locks" is more about them than "Viewing the advisory locks of a standby".
	precision := min(1, float64(e.heading.Words.Len()+1)/float64(e.heading.Length+1))
	substance := float64(e.bytes) / float64(e.bytes+150)
	return share * share * (0.8 + 0.2*precision) * (0.6 + 0.4*substance) * e.heading.Order()
}

func (t *Topic) namesAllButAspects(named Set) bool {
	core := t.required &^ t.aspects
	return core != 0 && core&^named == 0
}

// forgives lets a section lack some of the topic where its headings name the
// rest: people add words of their own to a feature's name. A word in front, as
// in "structural pattern matching", makes it another thing; one behind seldom does.
func (t *Topic) forgives(missing Set, e *extent) bool {
	named, total := e.named&t.required, t.required.Len()
	switch {
	case missing&t.technologies != 0:
		return false
	case t.unspaced&t.required != 0:
		return missing.Len()*3 <= total && named.Len()*2 >= total
	}
	missing &^= t.aspects
	return (e.namedBeside&t.required).Len() >= 2 && (missing.Len()*4 <= total || missing.Len() == 1 && missing > t.required&^missing)
}

// Worth orders pages for quoting: one that treats the whole topic, then one that treats most of it, then the rest.
func (f Fit) Worth() float64 {
	if f.Whole() {
		return f.Score
	}
	return 0.6 * f.Score
}

// Adds reports whether a page is worth quoting beside others, of which one is whole or none is.
func (f Fit) Adds(besideWhole bool) bool {
	return f.Whole() || f.Mentions >= 1 || f.Partly && !besideWhole
}

// Whole reports whether the page treats the topic with no word missing.
func (f Fit) Whole() bool { return f.Covers && !f.Partly }

// PageName returns what a page is called, for [Topic.Assess]: its title and the
// last part of its address, which often holds a word that the title leaves out.
func PageName(title, address string) string {
	address, _, _ = strings.Cut(address, "?")
	address = strings.TrimSuffix(strings.TrimSuffix(address, path.Ext(address)), "/index")
	if strings.Count(strings.TrimSuffix(address, "/"), "/") < 3 {
		return title
	}
	return title + "\n" + path.Base(address)
}
