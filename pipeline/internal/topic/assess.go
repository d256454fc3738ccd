package topic

import (
	"cmp"
	"math"
	"math/bits"
	"path"
	"slices"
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
	// Titled is the words that the page's name holds or stands for.
	Titled Set
}

const (
	leastText = 40   // bytes under a heading that make it more than a label
	smallPage = 3000 // bytes within which every word is near every other
)

// extent is what a section holds together with those under it.
type extent struct {
	level     int
	heading   Match
	precision float64 // how much of the heading is the topic
	named     Set     // by its heading and those above, the title included
	about     Set     // by those of them that say little else
	phrased   Set     // by one of them, side by side in the topic's order

	words    Set // in the text
	bytes    int
	mentions float64
	phrases  int  // the mentions in which words stand side by side
	finished bool // a paragraph has what the headings lack, several words, as one phrase
}

// under returns the extent that a heading opens below parent.
func (t *Topic) under(parent extent, level int, heading string) extent {
	e := extent{level: level, heading: t.Match(heading)}
	for line := range strings.Lines(heading) {
		m := e.heading
		if len(line) < len(heading) {
			m = t.Match(line)
		}
		e.precision = max(e.precision, min(1, float64(m.Words.Len()+1)/float64(m.Length-numbersIn(line)+1)))
	}
	e.named, e.about, e.phrased = parent.named|e.heading.Words, parent.about, parent.phrased|e.heading.forward
	if e.precision >= 0.4 || level < 0 {
		e.about |= e.heading.Words
	}
	return e
}

// exceedsChance reports whether the topic is mentioned more than any text of this length might.
func (e *extent) exceedsChance() bool {
	return e.mentions+float64(e.phrases) >= min(4, 1+float64(e.bytes)/smallPage)
}

// numbersIn counts the parts of the "13.3.5." before a heading.
func numbersIn(heading string) int {
	number := heading[:len(heading)-len(strings.TrimLeft(heading, "0123456789."))]
	return len(strings.FieldsFunc(number, func(r rune) bool { return r == '.' }))
}

// verdict gathers what a page's sections prove.
type verdict struct {
	Fit
	weights  *Weights
	setting  Set  // technologies that the page as a whole names
	headed   Set  // words that head any section
	spelled  Set  // words found other than as initials
	forgiven Set  // words that a section was allowed to lack
	together bool // some paragraph has all the words close, in whatever order
	best     float64
}

// Assess judges a page by where the topic's words stand on it. That all of them
// occur somewhere says little on a long page: they must head a section, or
// meet in paragraphs more than once.
func (t *Topic) Assess(title string, sections []Section, weights Weights) Fit {
	if t.required == 0 {
		return Fit{}
	}
	v := verdict{weights: &weights, setting: t.technologiesIn(sections)}
	page := t.walk(title, sections, &v)
	onPage := page.words | page.named
	if page.bytes >= leastText {
		phrase := page.phrases >= 2 || t.required.Len() == 1
		v.Covers = v.Covers || t.IsSubject() || page.mentions >= 2.5 && phrase || page.mentions >= 6 ||
			page.named&t.required != 0 && t.required&^v.headed == 0 ||
			t.required&^onPage == 0 && page.bytes <= smallPage && (page.mentions >= 0.7 || v.together || t.required.Len() > 1 && page.named&t.required != 0)
	}
	v.Covers = v.Covers || v.Partly && v.forgiven&^onPage == 0
	v.Partly = v.Partly && !v.Covers
	v.Covers = v.Covers || v.Partly
	if v.Covers && (t.isCommonplace() && !t.isOneThing(title, sections, page.bytes) || !t.treatsConcerns(title, sections, page.bytes)) {
		return Fit{}
	}

	if onPage&t.required&^v.spelled != 0 && !t.IsSubject() {
		return Fit{} // initials that the page never spells out may stand for anything
	}

	v.Mentions = page.mentions
	v.Score = 0.75*v.best + 0.3*page.mentions/(page.mentions+4) + 0.05*weights.Of(onPage) + 0.1*weights.Of(page.named)
	if t.required&^page.named == 0 && page.precision == 1 {
		v.Score += 0.15 // the page that is called just this
	}
	return v.Fit
}

// walk judges every section with those under it, and returns the page's own extent.
func (t *Topic) walk(title string, sections []Section, v *verdict) extent {
	open := []extent{t.under(extent{}, -1, title)}
	unsaid := t.leftOutOf(open[0].heading, sections)
	open[0].named, open[0].about = open[0].named|unsaid, open[0].about|unsaid
	v.Titled = open[0].named
	closeDownTo := func(level int) {
		for len(open) > 1 && open[len(open)-1].level >= level {
			e, parent := open[len(open)-1], &open[len(open)-2]
			open = open[:len(open)-1]
			t.judge(&e, v)
			parent.words |= e.words | e.heading.Words
			parent.bytes += e.bytes
			parent.mentions += e.mentions
			parent.phrases += e.phrases
			parent.finished = parent.finished || e.finished
		}
	}
	for _, s := range sections {
		level := cmp.Or(s.Level, math.MaxInt)
		closeDownTo(level)
		e := t.under(open[len(open)-1], level, s.Heading)
		e.bytes = len(s.Text)
		for line := range strings.Lines(s.Text) {
			m := t.Match(line)
			e.words |= m.Words
			v.spelled |= m.spelled
			v.together = v.together || t.required&^m.Beside == 0
			mention := t.mention(m, e.about) * m.Order() * m.Order()
			if e.mentions += mention; mention >= 0.7 && m.Beside&t.required != 0 {
				e.phrases++
			}
			rest := t.required &^ e.about
			e.finished = e.finished || rest.Len() >= 2 && rest&^m.forward == 0
		}
		open = append(open, e)
	}
	closeDownTo(0)
	t.judge(&open[0], v)
	return open[0]
}

// leftOutOf returns the word that a title drops from a name which the page's opening gives in
// full, as "Controlling Text Search" does "full". It never completes the topic.
func (t *Topic) leftOutOf(title Match, sections []Section) Set {
	if (title.forward & t.required).Len() < 2 {
		return 0
	}
	at := slices.IndexFunc(sections, func(s Section) bool { return len(s.Text) >= leastText })
	if at < 0 {
		return 0
	}
	paragraph, _, _ := strings.Cut(sections[at].Text, "\n")
	phrase := t.Match(paragraph).forward
	if word := phrase & t.required &^ title.Words; word.Len() == 1 && (word<<1|word>>1)&phrase&title.forward != 0 && t.required&^title.Words != word {
		return word
	}
	return 0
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

// judge scores one section, and records what it proves.
func (t *Topic) judge(e *extent, v *verdict) {
	v.spelled |= e.heading.spelled
	if e.bytes < leastText || e.heading.Words&t.required == 0 {
		return
	}
	if e.precision > 0.5 || e.level < 0 {
		v.headed |= e.heading.Words
	}
	missing := t.required &^ e.named &^ e.words
	mostly := v.weights.Of(e.about&t.required) > 0.6*v.weights.Of(t.required)
	switch rest := t.required &^ v.setting; {
	case t.required&^e.named == 0:
		v.Covers, v.Headed = true, true
	case missing == 0 && (e.exceedsChance() || mostly && e.phrased&t.required != 0):
		v.Covers = true
	case e.precision > 0.5 && e.finished && e.heading.Words&t.distinctive() != 0:
		v.Covers = true
	case e.precision > 0.5 && t.namesAllButAspects(e.about), rest != 0 && rest&^e.about == 0:
		v.Covers = true
	case t.forgives(missing, e), t.namesAMember(e, v.Titled):
		v.Partly, v.forgiven = true, v.forgiven|missing
	}
	inText := 0.3 + 0.4*e.mentions/(e.mentions+1.5)
	share := v.weights.Of(e.named) + inText*v.weights.Of(e.words&^e.named)
	substance := float64(e.bytes) / float64(e.bytes+150)
	// "Advisory Locks" is more about them than "Viewing the advisory locks of a standby".
	v.best = max(v.best, share*share*(0.6+0.4*e.precision)*(0.6+0.4*substance)*e.heading.Order())
}

func (t *Topic) namesAllButAspects(named Set) bool {
	core := t.required &^ t.aspects
	return core != 0 && core&^named == 0
}

// namesAMember reports whether the topic opens by naming the page and one of its
// sections, as "bufio Scanner long lines" does, and then describes in
// a word or two, of which the section has at least one.
func (t *Topic) namesAMember(e *extent, titled Set) bool {
	rest := t.required &^ e.named
	lastNamed := Set(1) << bits.Len32(uint32(e.named))
	return titled&^t.technologies != 0 && e.heading.Words&t.required&^titled != 0 && e.precision > 0.6 &&
		rest.Len() <= 2 && rest&e.words != 0 && rest&(lastNamed-1) == 0 && rest&t.technologies == 0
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
	return (e.heading.forward&t.required).Len() >= 2 && e.precision > 0.5 && (missing.Len()*4 <= total || missing.Len() == 1 && missing > t.required&^missing)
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
