package query

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// Where an edge came from.
const (
	FromFrontMatter = "front-matter"
	FromLink        = "link"
	FromTask        = "task"      // a used-by line of .relations.jsonl
	FromRelations   = "relations" // any other line of it
)

// LinksTo is the relation that a link in a body makes.
const LinksTo = "links-to"

// Edge ties an entry to another, to a task, or to a name that no entry has.
type Edge struct {
	ID         string `json:"id"`
	Relation   string `json:"relation"`
	Provenance string `json:"provenance"`
	// Path and Title are "" unless the other end is an entry.
	Path  string `json:"path"`
	Title string `json:"title"`
}

// RelatedResult is the edges of one entry.
type RelatedResult struct {
	ID   string `json:"id"`
	Path string `json:"path"`
	In   []Edge `json:"in"`
	Out  []Edge `json:"out"`
	Status
}

// Related returns the edges into and out of the entry that [Reader.Show] would find.
func (r *Reader) Related(ctx context.Context, name string) (RelatedResult, error) {
	return read(ctx, r, func(in reading) (RelatedResult, error) {
		doc, e, err := in.find(name)
		if err != nil {
			return RelatedResult{}, err
		}
		result := RelatedResult{ID: e.ID, Path: e.Path, In: []Edge{}, Out: []Edge{}}
		scrub := in.Scrubber()
		for _, link := range (linkage{in}).edges(doc, e, -1) {
			edge := linkage{in}.shownEdge(scrub, link)
			if link.inward {
				result.In = append(result.In, edge)
			} else {
				result.Out = append(result.Out, edge)
			}
		}
		if len(result.In)+len(result.Out) == 0 {
			result.Suggestion = "Nothing is related to it yet. Link to another entry from its body, or name one under related_references."
		}
		return result, scrub.Err
	})
}

// linkage follows the links and relations between the entries of one reading.
type linkage struct{ reading }

func (r linkage) shownEdge(scrub *index.Scrubber, link edge) Edge {
	shown := Edge{Relation: scrub.Line(link.relation), Provenance: link.provenance}
	if link.entry == nil {
		shown.ID = scrub.Line(strings.TrimPrefix(link.name, "./"))
	} else {
		r.Confirm(link.entry)
		shown.ID, shown.Path, shown.Title = link.entry.ID, link.entry.Path, link.entry.Title
	}
	return shown
}

// edge is an [Edge] before its names are sanitized.
type edge struct {
	name                 string       // of the other end, as stored
	entry                *index.Entry // nil if it is no entry
	doc                  index.Doc
	relation, provenance string
	inward               bool
}

func linkEdge(link index.Link) edge {
	if link.Form != index.InFrontMatter {
		return edge{name: link.Target, relation: LinksTo, provenance: FromLink}
	}
	return edge{name: link.Target, relation: library.RelatedTo, provenance: FromFrontMatter}
}

func storedEdge(name string, relation library.Relation) edge {
	if relation.Predicate == library.UsedBy {
		return edge{name: name, relation: relation.Predicate, provenance: FromTask}
	}
	return edge{name: name, relation: relation.Predicate, provenance: FromRelations}
}

// edges returns an entry's edges, outward ones first. With a limit of zero or
// more, it follows only that many from each source.
func (r linkage) edges(doc index.Doc, e *index.Entry, limit int) (all []edge) {
	type identity struct {
		other, relation string
		inward          bool
	}
	seen := map[identity]bool{}
	add := func(found edge) {
		if found.entry == nil && found.provenance != FromTask {
			found.doc, found.entry = r.resolve(found.name)
		}
		if found.entry != nil {
			found.name = found.entry.File.Path
		}
		// The relations file repeats what the front matter says.
		if id := (identity{found.name, found.relation, found.inward}); !seen[id] && found.name != e.File.Path {
			seen[id] = true
			all = append(all, found)
		}
	}
	for _, link := range firstOf(e.Links, limit) {
		found := linkEdge(link)
		if link.Form == index.InWiki {
			found.doc, found.entry = r.resolveWiki(e.File.Path, link)
		}
		add(found)
	}
	handles := slices.DeleteFunc(e.Handles(), func(handle string) bool {
		unused := len(r.Lookup(index.ByLink, handle))+len(r.RelationsFrom(handle))+len(r.RelationsTo(handle)) == 0
		if unused || handle == e.File.Path {
			return unused
		}
		owner, _ := r.resolve(handle)
		return owner != doc
	})
	leadsHere := func(from *index.Entry, link index.Link) bool {
		if link.Form != index.InWiki {
			return slices.Contains(handles, link.Handle())
		}
		target, entry := r.resolveWiki(from.File.Path, link)
		return entry != nil && target == doc
	}
	for _, handle := range e.Handles() {
		linkers := r.Lookup(index.ByLink, handle)
		for _, linker := range r.byPath(linkers, max(1, len(firstOf(linkers, limit)))) {
			for _, link := range linker.entry.Links {
				if link.Handle() == handle && leadsHere(linker.entry, link) {
					found := linkEdge(link)
					found.doc, found.entry, found.inward = linker.doc, linker.entry, true
					add(found)
				}
			}
		}
	}
	for _, handle := range handles {
		for _, relation := range firstOf(r.RelationsFrom(handle), limit) {
			add(storedEdge(relation.Object, relation))
		}
		for _, relation := range firstOf(r.RelationsTo(handle), limit) {
			if found := storedEdge(relation.Subject, relation); found.provenance != FromTask {
				found.inward = true
				add(found)
			}
		}
	}
	slices.SortStableFunc(all, func(x, y edge) int { return cmp.Or(compareBool(x.inward, y.inward), strings.Compare(x.name, y.name)) })
	return all
}

// firstOf returns all of list for a negative limit.
func firstOf[T any](list []T, limit int) []T {
	if limit < 0 || len(list) < limit {
		return list
	}
	return list[:limit]
}

// compareBool puts false before true.
func compareBool(x, y bool) int {
	switch {
	case x == y:
		return 0
	case x:
		return 1
	}
	return -1
}
