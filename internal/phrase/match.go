package phrase

import (
	"slices"
	"sort"
)

const (
	// reach is how far from a match, in letters, the rest of its pattern may be.
	reach = 260
	// maxFiller is how many letters of filler words may stand between two steps.
	maxFiller   = 28
	maxFragment = 20
)

// Match is where a pattern matched.
type Match struct {
	// Start and End are bytes of the text.
	Start, End int
	// First and Last are the sentences that the whole pattern touches, within one paragraph.
	First, Last int

	hit int32
}

// Find returns the first match of p that starts in a sentence.
func (r *Reading) Find(p *Pattern, sentence int) (Match, bool) {
	return r.findFrom(p, sentence, r.Sentences[sentence].firstHit)
}

// FindAfter returns the next match of p in the same sentence.
func (r *Reading) FindAfter(p *Pattern, sentence int, previous Match) (Match, bool) {
	return r.findFrom(p, sentence, previous.hit+1)
}

func (r *Reading) findFrom(p *Pattern, sentence int, from int32) (Match, bool) {
	for i := from; i < r.Sentences[sentence].lastHit; i++ {
		end, ok := r.startsAt(p.sequences[0].steps, i)
		if !ok {
			continue
		}
		start := r.hits[i].start
		m := Match{Start: int(r.offsets[start]), End: int(r.offsets[end-1]) + 1, First: sentence, Last: r.sentenceAt(end - 1), hit: i}
		if r.holds(p.sequences[1:], sentence, start, end, &m) {
			return m, true
		}
	}
	return Match{}, false
}

func (r *Reading) sentenceAt(letter int32) int {
	return sort.Search(len(r.Sentences), func(i int) bool { return r.Sentences[i].last > letter })
}

// holds checks a pattern's further sequences against a match of its first.
func (r *Reading) holds(sequences []sequence, sentence int, start, end int32, m *Match) bool {
	s := &r.Sentences[sentence]
	for i := range sequences {
		q := &sequences[i]
		from, to := start-reach, end+reach
		if !q.broad {
			from, to = max(from, s.first), min(to, s.last)
		}
		at, found := r.search(q.steps, from, to)
		if q.steps[0].classes[0]&s.Classes[0]&wholeSentence != 0 {
			at, found = start, true
		}
		if found == q.negated {
			return false
		}
		if other := r.sentenceAt(at); found && r.Sentences[other].Paragraph == s.Paragraph {
			m.First, m.Last = min(m.First, other), max(m.Last, other)
		}
	}
	return true
}

// search returns the first letter in a range at which steps match.
func (r *Reading) search(steps []step, from, to int32) (int32, bool) {
	i := sort.Search(len(r.hits), func(i int) bool { return r.hits[i].start >= from })
	for ; i < len(r.hits) && r.hits[i].start < to; i++ {
		if _, ok := r.startsAt(steps, int32(i)); ok {
			return r.hits[i].start, true
		}
	}
	return 0, false
}

// startsAt matches steps from one hit on, and returns the letter after the match.
func (r *Reading) startsAt(steps []step, i int32) (int32, bool) {
	if steps[0].kind == stepNot {
		if !r.fits(&steps[1], r.hits[i]) || r.preceded(i, &steps[0].classes) {
			return 0, false
		}
		steps = steps[1:]
	} else if !r.fits(&steps[0], r.hits[i]) {
		return 0, false
	}
	return r.follow(steps[1:], i)
}

func (r *Reading) fits(s *step, h hit) bool {
	// print(prompt) and send_keys are code, not orders.
	return s.classes.has(h.class) && (s.place == 0 || r.flags[h.start]&s.place != 0 && r.flags[h.end]&atGlue == 0 && (s.place == atOrder || r.flags[h.start]&atGlue == 0))
}

func (r *Reading) preceded(i int32, classes *Set) bool {
	start := r.hits[i].start
	for j := i - 1; j >= 0 && j > i-24 && r.flags[start]&atSentence == 0; j-- {
		if r.hits[j].end == start && classes.has(r.hits[j].class) {
			return true
		}
	}
	return false
}

// follow matches steps after hit i.
func (r *Reading) follow(steps []step, i int32) (int32, bool) {
	end := r.hits[i].end
	if len(steps) == 0 {
		return end, true
	}
	s := &steps[0]
	switch s.kind {
	case stepPause, stepComma:
		if r.flags[end]&atPause == 0 || s.kind == stepComma && r.flags[end]&atClause != 0 {
			return 0, false
		}
		return r.follow(steps[1:], i)
	case stepEnd, stepNot:
		classes, ends := s.classes, r.flags[end]&(atPause|atSentence) != 0
		if s.kind == stepEnd {
			classes.add(classAnd)
		}
		next := r.followed(i, &classes)
		if s.kind == stepEnd && !ends && !next || s.kind == stepNot && !ends && next {
			return 0, false
		}
		return r.follow(steps[1:], i)
	case stepOptional:
		if end, ok := r.follow(steps[1:], i); ok {
			return end, true
		}
	}
	// A phrase may run over a sentence's end, as when it is spread over list
	// items, but only from a fragment, and with nothing between its words.
	letter, others, crossed := end, 0, false
	for j := i + 1; int(j) < len(r.hits); j++ {
		h := r.hits[j]
		if h.start < end {
			continue
		}
		if h.start-end > int32(s.gap)+maxFiller {
			break
		}
		for ; letter < h.start; letter++ {
			crossed = crossed || r.flags[letter]&atSentence != 0
			if r.flags[letter]&inFiller == 0 {
				others++
			}
		}
		crossed = crossed || r.flags[letter]&atSentence != 0
		if others > int(s.gap) || crossed && (others > 0 || s.gap > 0 || !r.inFragment(end)) {
			break
		}
		if r.fits(s, h) {
			if end, ok := r.follow(steps[1:], j); ok {
				return end, true
			}
		}
	}
	return 0, false
}

// inFragment reports whether the letter before end is within a word or two of its sentence's start.
func (r *Reading) inFragment(end int32) bool {
	return slices.ContainsFunc(r.flags[max(0, end-maxFragment):end], func(flags uint8) bool { return flags&atSentence != 0 })
}

func (r *Reading) followed(i int32, classes *Set) bool {
	end := r.hits[i].end
	for _, h := range r.hits[i+1:] {
		if h.start > end {
			break
		}
		if h.start == end && classes.has(h.class) {
			return true
		}
	}
	return false
}

// Each calls visit with the place in the text of every word of the classes in a sentence.
func (r *Reading) Each(sentence int, classes *Set, visit func(offset int)) {
	s := &r.Sentences[sentence]
	for _, h := range r.hits[s.firstHit:s.lastHit] {
		if classes.has(h.class) {
			visit(int(r.offsets[h.start]))
		}
	}
}

// Has reports whether p matches in a sentence.
func (r *Reading) Has(p *Pattern, sentence int) bool {
	_, ok := r.Find(p, sentence)
	return ok
}
