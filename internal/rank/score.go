package rank

import (
	"cmp"
	"math"
	"slices"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
)

// candidate is a passage after the first step.
type candidate struct {
	source, passage int
	words, standing float64
	evidence        evidence
}

func (c candidate) score() float64 { return c.words * c.standing }

// evidence says where a passage has each term, a bit for each.
type evidence struct {
	// exact and similar are in its text, or name its own section.
	exact, similar uint64
	// above are in a heading above it, and nearby elsewhere in its section.
	above, nearby uint64
	// onPage are anywhere on its page.
	onPage uint64
	// named are in its own heading, or in a link's label for it.
	// titled are in its page's title, or in a link's label for that.
	named, titled uint64

	literal, symbol bool
	// own is its first score, less what its source's subject gave it.
	own float64
	// pairs is the share of the question's neighbouring words that are neighbours in it too.
	// phrase counts only those that are as they were typed.
	pairs, phrase float64
	// focus is how much of its heading the question accounts for.
	focus float64
}

// candidates returns the passages with the best first scores, best first.
func (r *Ranking) candidates(most int) (all []candidate) {
	r.bindTerms()
	for s := range r.Sources {
		if r.Whole {
			all = append(all, r.introductions(s, most)...)
		} else if slices.ContainsFunc(r.terms, func(t weighted) bool { return t.isIn(s) }) {
			all = append(all, newTally(r, s).best(most)...)
		}
	}
	slices.SortStableFunc(all, func(a, b candidate) int { return cmp.Compare(b.score(), a.score()) })
	return all[:min(len(all), most)]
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
	p      params
	// The usual lengths, in words.
	passageLength, sectionLength, pageLength float32

	// One form's frequencies: from headings and links, and from text.
	naming, inSection, inPage sparse
	// One term's best values. unsaid is what a section's passages earn without holding the term.
	passageBest, unsaidBest, sectionBest, pageBest sparse
	// The sums over all terms.
	passages, sections, pages []float32
	implied                   float32
}

type params struct{ k1, b, code, opening, heading, above, label, context, section, page, pageK float32 }

func newTally(r *Ranking, source int) *tally {
	shape := r.Sources[source].Shape()
	mean := func(count int) float32 { return float32(shape.Words+1) / float32(count+1) }
	f := func(name string, v float64) float32 { return float32(T(name, v)) }
	t := &tally{Ranking: r, source: source, shape: shape, passageLength: f("plen", 50), sectionLength: f("slen", 120), pageLength: mean(shape.Pages),
		p:      params{f("k1", 1.2), f("b", 0.6), f("code", 0.5), f("opening", 1), f("heading", 2), f("above", 0.6), f("label", 1.5), f("context", 0.3), f("section", 0.5), f("page", 0.4), f("pageK", 3)},
		naming: newSparse(shape.Sections), inSection: newSparse(shape.Sections), inPage: newSparse(shape.Pages),
		passageBest: newSparse(shape.Passages), unsaidBest: newSparse(shape.Sections), sectionBest: newSparse(shape.Sections), pageBest: newSparse(shape.Pages),
		passages: make([]float32, shape.Passages), sections: make([]float32, shape.Sections), pages: make([]float32, shape.Pages)}
	for _, term := range r.terms {
		if term.implied[source] {
			if len(r.Sources) > 1 { // Its pages count as having the word, against another source's that do.
				t.implied += float32(term.Weight*max(term.rarity, 3)) * f("implied", 1.3)
			}
			continue
		}
		for _, form := range term.forms {
			t.addForm(float32(form.value), form.holders[source], form.named[source])
		}
		t.sumTerm()
	}
	return t
}

func (t *tally) saturate(frequency float32) float32 { return frequency / (frequency + t.p.k1) }

// perWord discounts a long text. Shortness earns little: a line that only repeats the question says nothing.
func (t *tally) perWord(length int, usual float32) float32 {
	return 1 / (1 - t.p.b + t.p.b*max(float32(length)/usual, 0.5))
}

func (t *tally) addForm(value float32, holders []index.Holder, named []index.Named) {
	for _, n := range named {
		row := t.shape.Section(int(n.Section))
		own := t.p.context * float32(math.Log2(1+float64(n.Context)))
		inherited := float32(0)
		if n.Heading {
			own, inherited = own+t.p.heading*3/float32(2+max(row.HeadingLength, 1)), t.p.above
		}
		if n.Label > 0 {
			label := t.p.label * (0.4 + 0.6*float32(n.Label)/math.MaxUint8)
			own, inherited = max(own, label)+0.3*min(own, label), max(inherited, t.p.above*label/t.p.label)
		}
		t.naming.add(int(n.Section), own)
		t.inPage.add(row.Page, own)
		for below := int(n.Section) + 1; below < row.Below && inherited > 0; below++ {
			t.naming.raise(below, inherited)
		}
	}
	for _, h := range holders {
		row := t.shape.Passage(int(h.Passage))
		count := float32(h.Prose()) + t.p.code*float32(min(h.Code(), 3))
		if h.Opening() {
			count += t.p.opening
		}
		t.inSection.add(row.Section, count)
		t.passageBest.raise(int(h.Passage), value*t.saturate(count*t.perWord(row.Length, t.passageLength)+t.naming.values[row.Section]))
	}
	t.inSection.drain(func(section int, count float32) {
		row := t.shape.Section(section)
		t.inPage.add(row.Page, count)
		t.sectionBest.raise(section, value*t.saturate(count*t.perWord(row.Length, t.sectionLength)+t.naming.values[section]))
	})
	t.naming.drain(func(section int, frequency float32) {
		t.unsaidBest.raise(section, value*t.saturate(frequency))
		t.sectionBest.raise(section, value*t.saturate(frequency))
	})
	t.inPage.drain(func(page int, count float32) {
		t.pageBest.raise(page, value*t.saturate(count*t.perWord(t.shape.Page(page).Length, t.pageLength)/t.p.pageK))
	})
}

func (t *tally) sumTerm() {
	t.passageBest.drain(func(passage int, value float32) {
		t.passages[passage] += max(0, value-t.unsaidBest.values[t.shape.Passage(passage).Section])
	})
	t.unsaidBest.drain(func(section int, value float32) { t.sections[section] += value })
	t.sectionBest.drain(func(section int, value float32) { t.sections[section] += t.p.section * value })
	t.pageBest.drain(func(page int, value float32) { t.pages[page] += t.p.page * value })
}

// best returns the source's best passages, with their evidence.
func (t *tally) best(most int) []candidate {
	var found []candidate
	floor := 0.0
	keepBest := func() {
		slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score(), a.score()) })
		if len(found) >= most {
			found = found[:most]
			floor = found[most-1].score()
		}
	}
	standings := t.standings(t.source)
	linked, later := T("linked", 0.06), T("later", 0.1)
	for section, shared := range t.sections {
		if shared == 0 {
			continue
		}
		row := t.shape.Section(section)
		standing := standings(row.Page)
		if row.Links > 0 {
			standing *= 1 + linked*math.Log2(1+float64(row.Links))
		}
		for passage := row.First; passage < row.End; passage++ {
			c := candidate{source: t.source, passage: passage, words: float64(shared + t.passages[passage] + t.pages[row.Page] + t.implied), standing: standing}
			if passage > row.First {
				c.standing *= 1 - later
			}
			if c.score() > floor {
				if found = append(found, c); len(found) == 4*most {
					keepBest()
				}
			}
		}
	}
	keepBest()
	t.gatherEvidence(found)
	return found
}

// standings returns what each of a source's pages counts for, whatever its words.
func (r *Ranking) standings(source int) func(page int) float64 {
	byKind := [...]float64{index.Ordinary: 1, index.History: T("history", 0.6), index.Internals: T("internals", 0.75)}
	asked := words.Words(r.Question.Text)
	for kind := index.History; kind <= index.Internals; kind++ {
		if slices.ContainsFunc(kind.Asking().Words(), func(sign string) bool { return slices.Contains(asked, words.Stem(sign)) }) {
			byKind[kind] = 1
		}
	}
	shape, own, linked := r.Sources[source].Shape(), cmp.Or(r.Sources[source].Standing, 1), T("pageLinked", 0.02)
	known := make([]float64, shape.Pages)
	return func(page int) float64 {
		if known[page] == 0 {
			row := shape.Page(page)
			known[page] = own * byKind[row.Kind] * (1 + linked*math.Log2(1+float64(row.Links)))
		}
		return known[page]
	}
}

// gatherEvidence looks each candidate up in the postings.
func (t *tally) gatherEvidence(found []candidate) {
	for i := range found[:min(len(found), 2*DefaultDepth)] {
		c := &found[i]
		c.evidence.own = c.words - float64(t.implied)
		section := t.shape.Passage(c.passage).Section
		row := t.shape.Section(section)
		top := t.shape.Page(row.Page).FirstSection
		page := t.shape.Section(top)
		pageEnd := t.shape.Section(page.Below - 1).End
		for number, term := range t.terms {
			bit := uint64(1) << number
			for _, form := range term.forms {
				own := &c.evidence.similar
				if form.exact {
					own = &c.evidence.exact
				}
				holders := form.holders[t.source]
				within := func(first, end int) bool {
					at, _ := slices.BinarySearchFunc(holders, first, func(h index.Holder, n int) int { return int(h.Passage) - n })
					return at < len(holders) && int(holders[at].Passage) < end
				}
				if within(page.First, pageEnd) {
					c.evidence.onPage |= bit
					if within(c.passage, c.passage+1) {
						*own |= bit
					} else if within(row.First, row.End) {
						c.evidence.nearby |= bit
					}
				}
				named := form.named[t.source]
				at, _ := slices.BinarySearchFunc(named, top, func(n index.Named, s int) int { return int(n.Section) - s })
				for ; at < len(named) && int(named[at].Section) <= section; at++ {
					if n := named[at]; int(n.Section) == top && (n.Heading || n.Label > 0) {
						c.evidence.titled |= bit
					}
					switch n := named[at]; {
					case !n.Heading && n.Label == 0:
					case int(n.Section) == section:
						*own, c.evidence.named, c.evidence.onPage = *own|bit, c.evidence.named|bit, c.evidence.onPage|bit
					case t.shape.Section(int(n.Section)).Below > section:
						c.evidence.above, c.evidence.onPage = c.evidence.above|bit, c.evidence.onPage|bit
					}
				}
			}
		}
	}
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
	slices.SortStableFunc(found, func(a, b candidate) int { return cmp.Compare(b.score(), a.score()) })
	return found[:min(len(found), most)]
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
