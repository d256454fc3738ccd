package query

import (
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// Nearby is an entry that did not match, one or two relations from one that did.
type Nearby struct {
	Match
	// Via is the id of the match that it was reached from.
	Via      string `json:"via"`
	Distance int    `json:"distance"`
	// Provenance is that of the last edge on the way.
	Provenance string `json:"provenance"`
}

// nearby walks two steps out from the matches, best match first. Two entries
// that one task used are two steps apart.
func (r linkage) nearby(matches []ranked, admits func(index.Doc) bool) []Nearby {
	const most = 10
	found := []Nearby{}
	if !r.HasEdges() {
		return found
	}
	type step struct {
		edge
		via string
	}
	seen := r.newSet()
	var frontier []step
	for _, match := range matches {
		seen.add(match.doc)
		frontier = append(frontier, step{edge{doc: match.doc, entry: match.entry}, match.entry.ID})
	}
	for distance := 1; distance <= 2; distance++ {
		var next []step
		for _, from := range firstOf(frontier, 5*most) {
			for _, to := range r.stepsFrom(from.edge, 2*most) {
				switch {
				case to.entry == nil && to.provenance == FromTask:
					next = append(next, step{to, from.via})
				case to.entry != nil && !seen.has(to.doc) && admits(to.doc):
					seen.add(to.doc)
					next = append(next, step{to, from.via})
					if found = append(found, Nearby{r.match(to.entry), from.via, distance, to.provenance}); len(found) == most {
						return found
					}
				}
			}
		}
		frontier = next
	}
	return found
}

// stepsFrom returns the edges of an entry, or the entries that a task used.
func (r linkage) stepsFrom(from edge, limit int) (steps []edge) {
	if from.entry != nil {
		return r.edges(from.doc, from.entry, limit)
	}
	for _, use := range firstOf(r.RelationsTo(index.Handle(from.name)), limit) {
		if doc, entry := r.resolve(use.Subject); entry != nil && use.Predicate == library.UsedBy {
			steps = append(steps, edge{doc: doc, entry: entry, provenance: FromTask})
		}
	}
	return steps
}
