// Package rank orders the passages of some indexes for a question, says how sure
// it is of the best, and fits them into a budget.
//
// [Rank] works in two steps. The first scores every passage from postings alone:
// by BM25 over its text, its headings and the links to it, plus the same for its
// section and its page. The second reads the best passages, and looks at what
// postings cannot tell: words side by side, a message as it stands, a symbol's name.
package rank

import (
	"cmp"
	"errors"
	"slices"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
)

// Source is one manual, or some entries of a library.
type Source struct {
	*index.Passages
	// Subject holds the technologies and names that it is about as a whole. Its pages need not repeat them.
	Subject []string
	// Standing scales its scores: 0 means 1.
	Standing float64
	// Excerpts is true for what was kept of some topics, and false for a manual.
	Excerpts bool
	// Unread is the share of a site's pages that it lacks, where a better answer may be.
	Unread float64
}

// Hit is a passage with its place in a ranking.
type Hit struct {
	document.Passage
	Page *index.Page
	// Source is its place among those that were ranked, and Number its own in that source.
	Source, Number int
	// ID names its section within the source.
	ID    string
	Score float64
	// Why accounts for the score, which is the product of the factors.
	Why []Factor

	kind     index.PageKind
	evidence evidence
}

// Factor is one step of a score.
type Factor struct {
	Name  string  `json:"name"`
	Value float64 `json:"value"`
}

// scale changes the score and records why, so that the two cannot drift apart.
func (h *Hit) scale(name string, by float64) {
	if by != 1 {
		h.Score *= by
		h.Why = append(h.Why, Factor{name, by})
	}
}

// Ranking is the best passages for a question, best first.
type Ranking struct {
	Question   *question.Question
	Sources    []Source
	Hits       []Hit
	Confidence Confidence
	// Support, from 0 to 1, is the figure behind the confidence.
	Support float64
	// Whole is true for a question that only names what a source is about.
	Whole bool

	terms []weighted
	// passages is how many the sources have that hold any term.
	passages int
	admit    func(*Hit) bool
	// bestUse holds what each source's standings were divided by.
	bestUse []float64
	// pageSubjects holds what the titles of the hits' pages name.
	pageSubjects map[*index.Page][]string
}

// Options adjust a ranking. The zero value is fine.
type Options struct {
	// Depth is how many passages are read and ranked; 0 means DefaultDepth.
	Depth int
	// Admit may refuse a passage, or change its text.
	Admit func(*Hit) bool
	// Weigh may scale a passage's score, for a reason that it names.
	Weigh func(*Hit) (reason string, by float64)
}

// DefaultDepth is enough passages for any budget that an answer has.
const DefaultDepth = 70

// closelyRead is how many passages are looked through for words side by side. It is most of a ranking's time.
const closelyRead = 30

// Rank ranks the passages of all sources together. Its error says that an index is damaged.
func Rank(q *question.Question, sources []Source, o Options) (*Ranking, error) {
	r := rankOne(q, sources, o)
	if len(q.Sides) > 0 {
		r.interleave(o)
	}
	var faults []error
	for _, source := range sources {
		faults = append(faults, source.Err())
	}
	return r, errors.Join(faults...)
}

func rankOne(q *question.Question, sources []Source, o Options) *Ranking {
	r := &Ranking{Question: q, Sources: sources, admit: o.Admit, pageSubjects: map[*index.Page][]string{}}
	depth := cmp.Or(o.Depth, DefaultDepth)
	reader := newRereader(q)
	for _, c := range r.candidates(3 * depth) {
		if len(r.Hits) == depth {
			break
		}
		hit := r.Load(c.source, c.passage)
		if o.Admit != nil && !o.Admit(&hit) {
			continue
		}
		hit.Score, hit.evidence = 1, r.evidenceOf(c)
		hit.scale("words", c.words)
		hit.scale("standing", c.standing)
		r.reread(reader, &hit, len(r.Hits) < closelyRead)
		if o.Weigh != nil {
			hit.scale(o.Weigh(&hit))
		}
		r.Hits = append(r.Hits, hit)
	}
	r.sort()
	r.judge()
	return r
}

// Load returns a passage that need not be among the hits. It has no score.
func (r *Ranking) Load(source, number int) Hit {
	return Load(r.Sources[source].Passages, source, number)
}

// Load returns a passage of an index as a hit of the numbered source.
func Load(x *index.Passages, source, number int) Hit {
	hit := Hit{Source: source, Number: number}
	hit.Passage, hit.ID = x.Passage(number)
	page := x.Shape().Section(hit.Section).Page
	hit.Page, hit.kind = x.Page(page), x.Shape().Page(page).Kind
	return hit
}

func (r *Ranking) sort() {
	slices.SortStableFunc(r.Hits, func(a, b Hit) int { return cmp.Compare(b.Score, a.Score) })
}

// interleave puts the best passage for each side of a comparison right after the best for both.
func (r *Ranking) interleave(o Options) {
	const leadsOfEachSide = 2
	var sides []*Ranking
	weakest := Strong
	for _, side := range r.Question.Sides {
		sides = append(sides, rankOne(side, r.Sources, o))
		weakest = min(weakest, sides[len(sides)-1].Confidence)
	}
	if r.Confidence = max(r.Confidence, weakest); len(r.Hits) == 0 {
		return
	}
	for place := range leadsOfEachSide {
		for _, side := range sides {
			if side.Confidence == None || place >= len(side.Hits) {
				continue
			}
			hit := side.Hits[place]
			hit.scale("leads its side", r.Hits[0].Score*(0.97-0.2*float64(place))/hit.Score)
			if at := slices.IndexFunc(r.Hits, hit.Is); at < 0 {
				r.Hits = append(r.Hits, hit)
			} else if at > 0 && r.Hits[at].Score < hit.Score {
				r.Hits[at] = hit
			}
		}
	}
	r.sort()
}

// Is reports whether two hits are the same passage.
func (h Hit) Is(other Hit) bool { return h.Source == other.Source && h.Number == other.Number }

// Fuse merges the rankings of other wordings of a question, made over the same sources, into r.
// A passage keeps its best share of a top score, and gains for each further wording that finds it.
func (r *Ranking) Fuse(others ...*Ranking) {
	top := func(ranking *Ranking) float64 { return ranking.Hits[0].Score / (0.5 + ranking.Support) }
	for _, other := range others {
		if other.Confidence == None {
			continue
		}
		if r.Confidence == None {
			*r = *other
			continue
		}
		scale := top(r) / top(other)
		for _, hit := range other.Hits {
			hit.scale("another wording", scale)
			at := slices.IndexFunc(r.Hits, hit.Is)
			if at < 0 {
				r.Hits = append(r.Hits, hit)
				continue
			}
			known := &r.Hits[at]
			known.scale("found again", (max(known.Score, hit.Score)+0.3*min(known.Score, hit.Score))/known.Score)
		}
		r.sort()
		r.Confidence, r.Support = max(r.Confidence, other.Confidence), max(r.Support, other.Support)
	}
}

// Reorder weighs each hit by its similarity to the question, as a model of meaning sees it.
func (r *Ranking) Reorder(similarities []float64) {
	if len(r.Hits) < 2 || r.Whole {
		return
	}
	least, most := slices.Min(similarities), slices.Max(similarities)
	for i := range r.Hits {
		r.Hits[i].scale("meaning", 1+0.5*(similarities[i]-least)/max(most-least, 1e-9))
	}
	r.sort()
}
