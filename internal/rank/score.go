package rank

import (
	"cmp"
	"math"
	"runtime"
	"slices"
	"sync"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
)

// candidate is a passage after the first step.
type candidate struct {
	source, passage int
	words, standing float64
}

func (c candidate) score() float64 { return c.words * c.standing }

// bestOf sorts candidates, best first and else in their sources' order, and keeps at most count.
func bestOf(all []candidate, count int) []candidate {
	slices.SortFunc(all, func(a, b candidate) int {
		if x, y := a.score(), b.score(); x != y {
			return cmp.Compare(y, x)
		}
		return cmp.Or(a.source-b.source, a.passage-b.passage)
	})
	return all[:min(len(all), count)]
}

// candidates returns the passages with the best first scores, best first.
func (r *Ranking) candidates(most int) (all []candidate) {
	r.bindTerms()
	r.bestUse = make([]float64, len(r.Sources))
	shortlists := make([]shortlist, r.workers())
	r.eachSource(func(worker, s int) {
		list := &shortlists[worker]
		if r.Whole {
			list.found = append(list.found, r.introductions(s, most)...)
		} else if slices.ContainsFunc(r.terms, func(t weighted) bool { return t.isIn(s) }) {
			newTally(r, s).offer(list, most)
		}
	})
	for _, list := range shortlists {
		all = append(all, list.found...)
	}
	return bestOf(all, most)
}

// shortlist holds the best passages so far. One that scores no more than floor cannot be among them.
type shortlist struct {
	found []candidate
	floor float64
}

// workers is 1 for a few sources, where starting a thread costs more than it saves.
func (r *Ranking) workers() int { return min(runtime.GOMAXPROCS(0), 1+len(r.Sources)/4) }

// eachSource shares the sources among the workers, each of which takes its own in order.
func (r *Ranking) eachSource(visit func(worker, source int)) {
	workers := r.workers()
	work := func(worker int) {
		for source := worker; source < len(r.Sources); source += workers {
			visit(worker, source)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < workers; worker++ {
		group.Go(func() { work(worker) })
	}
	work(0)
	group.Wait()
}

func (t weighted) isIn(source int) bool {
	return !t.implied[source] && slices.ContainsFunc(t.forms, func(f boundForm) bool { return len(f.holders[source])+len(f.named[source]) > 0 })
}

// sparse is a vector of which a term touches little.
type sparse struct {
	values  []float32
	touched []int32
}

func newSparse(size int) sparse { return sparse{values: make([]float32, size)} }

func (s *sparse) add(at int, value float32) {
	if s.values[at] == 0 && value > 0 {
		s.touched = append(s.touched, int32(at))
	}
	s.values[at] += value
}

func (s *sparse) raise(at int, value float32) { s.add(at, max(0, value-s.values[at])) }

// drain visits what was touched, and clears it.
func (s *sparse) drain(visit func(at int, value float32)) {
	for _, at := range s.touched {
		visit(int(at), s.values[at])
		s.values[at] = 0
	}
	s.touched = s.touched[:0]
}

// tally scores one source. Each level, passage, section and page, is BM25 of its own,
// and of a term's forms the best counts.
type tally struct {
	*Ranking
	source int
	shape  *index.Shape
	// pageLength is the mean, in words.
	pageLength float32

	// One form's frequencies: from headings and links, and from text.
	naming, inSection, inPage sparse
	// One term's best values. unsaid is what a section's passages earn without holding the term.
	passageBest, unsaidBest, sectionBest, pageBest sparse
	// The sums over all terms.
	passages, sections, pages []float32
}

// The weights of the first step, found by a search on the tuning questions.
const (
	k1, lengthShare = 1.6, 0.6 // as in BM25
	// The usual lengths, in words.
	passageLength, sectionLength = 50, 120

	// What a word counts for, beside 1 in prose.
	inCode, inOpening, inHeading, inHeadingAbove, inLabel, besideLink = 1.3, 0.7, 1.2, 0.6, 1.5, 0.3
	// What a passage has of its section's score and its page's.
	sectionShare, pageShare = 0.5, 0.4
	// pageDamping is how many times more often a word must be on a page to count as much as in a passage.
	pageDamping = 3

	// What a section and a page gain each time the links to them double.
	linkedSection, linkedPage = 0.06, 0.02
	// usedPage is the same for imports. Most of a standard library is for few programs, and the rest for all.
	usedPage = 0.13
	// laterPassage is what one counts for that does not open its section.
	laterPassage = 0.9
)

func newTally(r *Ranking, source int) *tally {
	shape := r.Sources[source].Shape()
	t := &tally{Ranking: r, source: source, shape: shape, pageLength: float32(shape.Words+1) / float32(shape.Pages+1),
		naming: newSparse(shape.Sections), inSection: newSparse(shape.Sections), inPage: newSparse(shape.Pages),
		passageBest: newSparse(shape.Passages), unsaidBest: newSparse(shape.Sections), sectionBest: newSparse(shape.Sections), pageBest: newSparse(shape.Pages),
		passages: make([]float32, shape.Passages), sections: make([]float32, shape.Sections), pages: make([]float32, shape.Pages)}
	for _, term := range r.terms {
		if term.implied[source] {
			continue
		}
		for _, form := range term.forms {
			t.addForm(float32(form.value), form.holders[source], form.named[source])
		}
		t.sumTerm()
	}
	return t
}

// impliedScore is what a source earns for the words that name it. Its pages count as having them, against another source's that do.
func (r *Ranking) impliedScore(source int) (score float64) {
	for _, term := range r.terms {
		if term.implied[source] && len(r.Sources) > 1 {
			score += term.Weight * max(term.rarity, 3) * 1.3
		}
	}
	return score
}

func saturate(frequency float32) float32 { return frequency / (frequency + k1) }

// perWord discounts a long text. Shortness earns little: a line that only repeats the question says nothing.
func perWord(length int, usual float32) float32 {
	return 1 / (1 - lengthShare + lengthShare*max(float32(length)/usual, 0.5))
}

func (t *tally) addForm(value float32, holders []index.Holder, named []index.Named) {
	for _, n := range named {
		row := t.shape.Section(int(n.Section))
		// A section that is linked to from everywhere has every word beside one of its links.
		own := besideLink * float32(min(n.Context, 8)) * 6 / float32(6+row.Links)
		inherited := float32(0)
		if n.Heading {
			own, inherited = own+inHeading*3/float32(2+max(row.HeadingLength, 1)), inHeadingAbove
		}
		if n.Label > 0 {
			label := inLabel * (0.4 + 0.6*float32(n.Label)/math.MaxUint8)
			own, inherited = max(own, label)+0.3*min(own, label), max(inherited, inHeadingAbove*label/inLabel)
		}
		t.naming.add(int(n.Section), own)
		t.inPage.add(row.Page, own)
		for below := int(n.Section) + 1; below < row.Below && inherited > 0; below++ {
			// Under a heading with no text of its own, the first text stands for it.
			if t.naming.raise(below, inherited); t.shape.Section(below).First == row.First {
				t.naming.raise(below, own)
			}
		}
	}
	for _, h := range holders {
		row := t.shape.Passage(int(h.Passage))
		count := float32(h.Prose()) + inCode*float32(min(h.Code(), 3))
		if h.Opening() {
			count += inOpening
		}
		t.inSection.add(row.Section, count)
		t.passageBest.raise(int(h.Passage), value*saturate(count*perWord(row.Length, passageLength)+t.naming.values[row.Section]))
	}
	t.inSection.drain(func(section int, count float32) {
		row := t.shape.Section(section)
		t.inPage.add(row.Page, count)
		t.sectionBest.raise(section, value*saturate(count*perWord(row.Length, sectionLength)+t.naming.values[section]))
	})
	t.naming.drain(func(section int, frequency float32) {
		t.unsaidBest.raise(section, value*saturate(frequency))
		t.sectionBest.raise(section, value*saturate(frequency))
	})
	t.inPage.drain(func(page int, count float32) {
		t.pageBest.raise(page, value*saturate(count*perWord(t.shape.Page(page).Length, t.pageLength)/pageDamping))
	})
}

func (t *tally) sumTerm() {
	t.passageBest.drain(func(passage int, value float32) {
		t.passages[passage] += max(0, value-t.unsaidBest.values[t.shape.Passage(passage).Section])
	})
	t.unsaidBest.drain(func(section int, value float32) { t.sections[section] += value })
	t.sectionBest.drain(func(section int, value float32) { t.sections[section] += sectionShare * value })
	t.pageBest.drain(func(page int, value float32) { t.pages[page] += pageShare * value })
}

// offer adds the source's passages to a list that keeps at most that many.
func (t *tally) offer(list *shortlist, most int) {
	standings, implied := t.standings(t.source), t.impliedScore(t.source)
	for section, shared := range t.sections {
		if shared == 0 {
			continue
		}
		row := t.shape.Section(section)
		standing := standings(row.Page)
		if row.Links > 0 {
			standing *= 1 + linkedSection*math.Log2(1+float64(row.Links))
		}
		if row.Defines && len(t.Question.Sides) > 0 {
			standing *= 0.6 // Things are compared in prose, and each side brings its own definition.
		}
		for passage := row.First; passage < row.End; passage++ {
			c := candidate{source: t.source, passage: passage, words: float64(shared+t.passages[passage]+t.pages[row.Page]) + implied, standing: standing}
			if passage > row.First {
				c.standing *= laterPassage
			}
			if c.score() > list.floor {
				if list.found = append(list.found, c); len(list.found) == 2*most {
					list.found = bestOf(list.found, most)
					list.floor = list.found[most-1].score()
				}
			}
		}
	}
}

// messageStanding is low until a closer look finds the question to be the message: a source has thousands, in everyday words.
const messageStanding = 0.6

// standings returns what each of a source's pages counts for, whatever its words.
func (r *Ranking) standings(source int) func(page int) float64 {
	byKind := [...]float64{index.Ordinary: 1, index.History: 0.6, index.Internals: 0.75, index.Messages: messageStanding}
	asked := words.Words(r.Question.Text)
	for kind := index.History; kind <= index.Internals; kind++ {
		if slices.ContainsFunc(kind.Asking().Words(), func(sign string) bool { return slices.Contains(asked, words.Stem(sign)) }) {
			byKind[kind] = 1
		}
	}
	shape, own := r.Sources[source].Shape(), cmp.Or(r.Sources[source].Standing, 1)
	r.bestUse[source] = bestUse(shape)
	own /= r.bestUse[source]
	known := make([]float64, shape.Pages)
	return func(page int) float64 {
		if known[page] == 0 {
			row := shape.Page(page)
			known[page] = own * byKind[row.Kind] * (1 + linkedPage*math.Log2(1+float64(row.Links)) + usedPage*math.Log2(1+float64(row.Uses)))
		}
		return known[page]
	}
}

// bestUse returns what a source's most used page gains. Uses order a source's
// own pages, and are no reason to put it above a source that does not count them.
func bestUse(shape *index.Shape) float64 {
	most := 0
	for page := range shape.Pages {
		most = max(most, shape.Page(page).Uses)
	}
	return 1 + usedPage*math.Log2(1+float64(most))
}

// introductions ranks a source for a question that only names it: its first
// pages' openings, and then what the rest of it links to most.
func (r *Ranking) introductions(source, most int) (found []candidate) {
	if !slices.ContainsFunc(r.terms, func(t weighted) bool { return t.implied[source] }) {
		return nil
	}
	shape, standings := r.Sources[source].Shape(), r.standings(source)
	for section := range shape.Sections {
		row := shape.Section(section)
		page := shape.Page(row.Page)
		words := (1 + 0.2*math.Log2(1+float64(row.Links))) / math.Pow(1+float64(row.Page), 0.3) / math.Pow(1+float64(section-page.FirstSection), 0.15)
		if row.Defines {
			words *= 0.7
		}
		for passage := row.First; passage < min(row.End, row.First+6); passage++ {
			found = append(found, candidate{source: source, passage: passage, words: words * math.Pow(0.93, float64(passage-row.First)), standing: standings(row.Page)})
		}
	}
	return bestOf(found, most)
}

// Pages returns, for each page of a source, the first score of its best passage. It reads no text.
func Pages(q *question.Question, source Source) []float64 {
	r := &Ranking{Question: q, Sources: []Source{source}}
	shape := source.Shape()
	scores := make([]float64, shape.Pages)
	for _, c := range r.candidates(shape.Passages + 1) {
		page := shape.Section(shape.Passage(c.passage).Section).Page
		scores[page] = max(scores[page], c.score())
	}
	return scores
}
