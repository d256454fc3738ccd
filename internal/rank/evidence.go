package rank

import (
	"slices"

	"github.com/refshelf/refshelf/internal/index"
)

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
	// plainShare turns its score into one without that, and with a standing like any manual's.
	plainShare float64
	// pairs is the share of the question's neighbouring words that are neighbours in it too.
	// phrase counts only those that are as they were typed.
	pairs, phrase float64
	// focus is how much of its heading the question accounts for.
	focus float64
}

// evidenceOf looks a candidate up in the postings.
func (r *Ranking) evidenceOf(c candidate) (e evidence) {
	shape := r.Sources[c.source].Shape()
	section := shape.Passage(c.passage).Section
	row := shape.Section(section)
	top := shape.Page(row.Page).FirstSection
	page := shape.Section(top)
	pageEnd := shape.Section(page.Below - 1).End
	e.own = c.words - r.impliedScore(c.source)
	e.plainShare = e.own / c.words * min(1.5, c.standing*r.bestUse[c.source]) / c.standing
	for number, term := range r.terms {
		bit := uint64(1) << number
		for _, form := range term.forms {
			own := &e.similar
			if form.exact {
				own = &e.exact
			}
			holders := form.holders[c.source]
			within := func(first, end int) bool {
				at, _ := slices.BinarySearchFunc(holders, first, func(h index.Holder, n int) int { return int(h.Passage) - n })
				return at < len(holders) && int(holders[at].Passage) < end
			}
			if within(page.First, pageEnd) {
				if e.onPage |= bit; within(c.passage, c.passage+1) {
					*own |= bit
				} else if within(row.First, row.End) {
					e.nearby |= bit
				}
			}
			named := form.named[c.source]
			at, _ := slices.BinarySearchFunc(named, top, func(n index.Named, s int) int { return int(n.Section) - s })
			for ; at < len(named) && int(named[at].Section) <= section; at++ {
				n := named[at]
				if !n.Heading && n.Label == 0 || shape.Section(int(n.Section)).Below <= section {
					continue
				}
				if e.onPage |= bit; int(n.Section) == top {
					e.titled |= bit
				}
				if int(n.Section) == section {
					*own, e.named = *own|bit, e.named|bit
				} else {
					e.above |= bit
				}
			}
		}
	}
	return e
}
