package query

import (
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
)

// The coverage of an entry that is about the whole topic, by how that is known.
// Anything else stays at or below almostCovered. No statistic of the library
// enters, so a verdict does not drift as the library grows.
const (
	sameTopic     = 10
	withinSubject = 9 // all its words are in one title or topic
	withKeywords  = Covered
	almostCovered = 7
)

// What a word of the topic earns an entry that does not cover it, by where it is.
const (
	subjectCredit = 1
	keywordCredit = 0.7
	mentionCredit = 0.3
)

// judge weighs entries against one topic.
type judge struct {
	*plan
	key    string   // the topic's key, where it may have no words
	joined []string // each pair of neighbouring words as one
	// mentions holds, for each word, the entries that have it anywhere.
	mentions []docSet
	// compared spares the stemmer the keywords and headings that entries share.
	compared map[string]comparison
}

func (p *plan) judge() *judge {
	j := &judge{plan: p, mentions: make([]docSet, len(p.topic)), compared: map[string]comparison{}}
	for i := 1; i < len(p.topic); i++ {
		j.joined = append(j.joined, question.Joined(p.topic[i-1], p.topic[i]))
	}
	return j
}

func (j *judge) compareText(text string) comparison {
	c, known := j.compared[text]
	if !known {
		c = j.compare(question.Words(text))
		j.compared[text] = c
	}
	return c
}

type verdict struct {
	coverage float64
	topic    string
	expired  bool
	overlap  bool
}

func (v verdict) covers() bool { return v.coverage >= Covered && !v.expired }

// cover judges each of an entry's topics apart: words from two of them don't
// add up to a third.
func (j *judge) cover(doc index.Doc, e *index.Entry) (best verdict) {
	around := j.surroundings(e)
	overlap := false
	for i, subject := range e.Subjects() {
		c := j.compareText(subject.Name)
		v := verdict{coverage: c.coverage(around), topic: subject.Name, expired: subject.Expired(j.now) || j.otherVersion(subject) != ""}
		switch {
		case j.key != "" && len(j.topic) == 0 && question.Key(subject.Name) == j.key:
			v.coverage = sameTopic
		case v.coverage == 0 && j.hasSection(e, c, around):
			v.coverage = withKeywords
		case v.coverage == 0:
			v.coverage = j.partial(doc, c, around)
		}
		if i == len(e.Topics) { // The title stands for the first topic.
			v.topic = e.Topics[0].Name
		}
		overlap = overlap || v.coverage >= Covered || c.overlaps()
		if i == 0 || v.covers() && !best.covers() || v.covers() == best.covers() && v.coverage > best.coverage {
			best = v
		}
	}
	best.overlap = overlap
	return best
}

// surroundings says, for each word of the topic, what an entry's other fields make of it.
type surroundings struct {
	// named words are technologies that the entry is filed under.
	named []bool
	// keyed words are among its keywords. In a composed reference those are
	// just its frequent words, and only a whole identifier among them vouches.
	keyed, vouched []bool
	composed       bool
}

func (j *judge) surroundings(e *index.Entry) surroundings {
	n := len(j.topic)
	around := surroundings{make([]bool, n), make([]bool, n), make([]bool, n), e.Composed}
	note := func(text string, vouches bool) {
		if !j.mayShareWord(text) {
			return
		}
		c := j.compareText(text)
		// "force push" vouches for neither word alone.
		vouches = vouches && c.holdsAllSpecific()
		for i, held := range c.held {
			around.keyed[i] = around.keyed[i] || held
			around.vouched[i] = around.vouched[i] || held && vouches
			around.named[i] = around.named[i] || held && j.topic[i].Class == question.Technology
		}
	}
	for _, text := range append([]string{e.Title, e.Domain, e.Type}, e.Tags...) {
		note(text, false)
	}
	for _, keyword := range e.Keywords {
		if !e.Composed {
			note(keyword, true)
			continue
		}
		named := slices.Clone(around.named)
		name := keyword[strings.LastIndexByte(keyword, '.')+1:]
		note(name, len(name) > 1 && (strings.Contains(name, "_") || strings.ToLower(name[1:]) != name[1:]))
		around.named = named
	}
	return around
}

// mayShareWord spares most keywords and headings the stemmer.
func (j *judge) mayShareWord(text string) bool {
	text = words.Fold(text)
	return slices.ContainsFunc(j.topic, func(word question.Word) bool {
		return question.Spellings(word.Text) != nil || word.Class == question.Technology ||
			strings.Contains(text, word.Text[:min(len(word.Text), 3)]) || strings.Contains(text, word.Term)
	})
}

// hasSection reports whether a substantial section is about the words that the subject lacks.
func (j *judge) hasSection(e *index.Entry, subject comparison, around surroundings) bool {
	if !slices.Contains(subject.held, true) || !subject.holdsAllSpecific() || subject.opposes() {
		return false
	}
	return slices.ContainsFunc(e.Headings, func(heading string) bool {
		if !j.mayShareWord(heading) {
			return false
		}
		section := j.compareText(heading)
		for i := range j.topic {
			if !section.held[i] && !subject.held[i] && !around.named[i] {
				return false
			}
		}
		return section.sharedSpecific() > 0 && section.holdsAllSpecific()
	})
}

// partial returns the coverage of an entry that is not about the whole topic.
func (j *judge) partial(doc index.Doc, c comparison, around surroundings) float64 {
	credit := 0.0
	for i, word := range j.topic {
		switch {
		case c.held[i] || around.named[i]:
			credit += subjectCredit
		case around.keyed[i]:
			credit += keywordCredit
		default:
			if j.mentions[i] == nil {
				j.mentions[i] = j.holders(j.inAnySpelling(word.Text))
			}
			if j.mentions[i].has(doc) {
				credit += mentionCredit
			}
		}
	}
	return math.Round(10*almostCovered*credit/float64(max(len(j.topic), 1))) / 10
}
