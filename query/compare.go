package query

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
)

// comparison sets a topic beside one subject of an entry: its title or a stored topic.
type comparison struct {
	topic, subject []question.Word
	held           []bool // for each word of the topic: the subject has it
	asked          []bool // for each word of the subject: the topic has it
}

func (j *judge) compare(subject []question.Word) comparison {
	c := comparison{j.topic, subject, make([]bool, len(j.topic)), make([]bool, len(subject))}
	for s, have := range subject {
		for t, want := range j.topic {
			if want.Term == have.Term {
				c.held[t], c.asked[s] = true, true
			}
			// TaskGroup is "task groups", whichever side spells it which way.
			if t > 0 && j.joined[t-1] == have.Term {
				c.held[t-1], c.held[t], c.asked[s] = true, true, true
			}
			if s > 0 && strings.HasPrefix(want.Text, subject[s-1].Text) && question.Joined(subject[s-1], have) == want.Term {
				c.held[t], c.asked[s-1], c.asked[s] = true, true, true
			}
		}
	}
	return c
}

// opposes reports whether the subject, though it has the topic's words, means the
// contrary: "non-blocking" for "blocking", or "YAML to JSON" for "JSON to YAML".
func (c comparison) opposes() bool {
	for s := 1; s < len(c.subject); s++ {
		if c.asked[s] && !c.asked[s-1] && slices.Contains([]string{"non", "no", "not", "without", "anti"}, c.subject[s-1].Text) {
			return true
		}
	}
	return leadsToStartOf(c.topic, c.subject) && leadsToStartOf(c.subject, c.topic)
}

// leadsToStartOf reports whether a goal of one list is in the other, and no goal there.
func leadsToStartOf(one, other []question.Word) bool {
	has := func(term string, goal bool) bool {
		return slices.ContainsFunc(other, func(word question.Word) bool { return word.Term == term && word.Goal == goal })
	}
	return slices.ContainsFunc(one, func(word question.Word) bool { return word.Goal && has(word.Term, false) && !has(word.Term, true) })
}

func isSpecific(word question.Word) bool { return word.Class == question.Specific }

func (c comparison) sharedSpecific() (count int) {
	for s, word := range c.subject {
		if c.asked[s] && isSpecific(word) {
			count++
		}
	}
	return count
}

// holdsAllSpecific reports whether the topic has every specific word of the subject.
func (c comparison) holdsAllSpecific() bool {
	for s, word := range c.subject {
		if !c.asked[s] && isSpecific(word) {
			return false
		}
	}
	return true
}

// coverage returns 8 or more if the subject, with the entry's other fields, is
// about the whole topic, and else 0.
func (c comparison) coverage(around surroundings) float64 {
	if len(c.topic) == 0 || c.opposes() {
		return 0
	}
	if !slices.Contains(c.held, false) && !slices.Contains(c.asked, false) {
		return sameTopic
	}
	if !slices.ContainsFunc(c.topic, isSpecific) {
		return c.broadCoverage(around)
	}
	needsKeywords := false
	for t, word := range c.topic {
		switch {
		case c.held[t], around.named[t]:
		case word.Class == question.Generic && c.sharedSpecific() > 0 && c.holdsAllSpecific():
		case around.vouched[t]:
			needsKeywords = true
		default:
			return 0
		}
	}
	switch {
	case !needsKeywords && c.isNarrower():
		return 0
	case !needsKeywords:
		return withinSubject
	case len(c.topic) == 1, around.composed && !c.holdsAllSpecific():
		return 0
	}
	return withKeywords
}

// broadCoverage judges a topic such as "asyncio", which only an entry on all of it covers.
func (c comparison) broadCoverage(around surroundings) float64 {
	for t := range c.topic {
		if !c.held[t] && !around.named[t] {
			return 0
		}
	}
	// The subject may add the wider technology in front: "Python asyncio".
	first := slices.Index(c.asked, true)
	for s, word := range c.subject {
		if !c.asked[s] && (s > first || word.Class != question.Technology) {
			return 0
		}
	}
	return withinSubject
}

// isNarrower reports whether the subject, which has all the topic's words, is
// only a corner of it, as "git rebase autosquash" is of "git rebase".
func (c comparison) isNarrower() bool {
	// Of "cancellation and timeouts", only the halves that the topic touches count.
	touched := func(clause int) bool {
		for s, word := range c.subject {
			if c.asked[s] && word.Clause == clause && isSpecific(word) {
				return true
			}
		}
		return false
	}
	shared, omitted, omitsHead, omitsQualifier, omitsKind := 0, 0, false, false, false
	for s, word := range c.subject {
		switch {
		case !c.asked[s] && word.Class == question.Technology && s > 0 && c.asked[s-1] && c.subject[s-1].Class == question.Technology:
			return true // "Python asyncio timeouts" for "Python timeouts"
		case !isSpecific(word) || !touched(word.Clause):
		case c.asked[s]:
			shared++
			omitsHead = false
			omitsKind = omitted > 0 && hasKinds(word)
		default:
			omitted++
			omitsHead, omitsQualifier = true, omitsQualifier || isQualifier(word.Text)
		}
	}
	switch {
	case omitted == 0:
		return shared == 0
	case omitsQualifier:
		return true
	case shared == 1:
		return omitted > 1 || omitsHead || omitsKind || len(c.topic) == 1
	}
	return omitted > shared || omitsHead && 2*omitted > shared
}

// hasKinds guesses whether a word is so general that the one before it picks out
// a kind: row locks, shallow clone. A long word, such as cancellation, says enough alone.
func hasKinds(word question.Word) bool {
	const saysEnough = 10
	return len(word.Text) < saysEnough || strings.HasSuffix(word.Text, "s")
}

// isQualifier guesses whether a word picks out one kind of the next: advisory
// locks, partial indexes, HTTP 429.
func isQualifier(word string) bool {
	return word[0] <= '9' || len(word) > 5 && slices.ContainsFunc([]string{"al", "ive", "ory", "ary", "ic", "ed", "ous", "ent", "less"},
		func(ending string) bool { return strings.HasSuffix(word, ending) && !strings.HasSuffix(word, "ment") })
}

// overlaps reports whether one of the two is the other with words added, so
// that both belong in one file. Siblings such as "git push" and "git bisect" don't.
func (c comparison) overlaps() bool {
	within := func(list []question.Word, shared []bool) bool {
		for i, word := range list {
			if !shared[i] && word.Class != question.Generic {
				return false
			}
		}
		return len(list) > 1
	}
	// An answer that names no technology was for some one all the same, and perhaps for another.
	for i, word := range c.topic {
		if word.Class == question.Technology && !c.held[i] {
			return false
		}
	}
	return c.sharedSpecific() > 0 && (within(c.topic, c.held) || within(c.subject, c.asked))
}
