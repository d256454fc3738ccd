package query

import (
	"cmp"
	"context"
	"path"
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
		for _, link := range in.edges(doc, e, -1) {
			edge := in.shownEdge(scrub, link)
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

func (r reading) shownEdge(scrub *index.Scrubber, link edge) Edge {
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

// resolve returns the entry that a link's target names. An id counts before a
// title or a topic, and the first path before the rest.
func (r reading) resolve(target string) (index.Doc, *index.Entry) {
	handle := index.Handle(target)
	const mostWeighed = 8
	candidates := withoutOlderVersions(r.byPath(r.Lookup(index.ByHandle, handle), mostWeighed))
	if len(candidates) == 0 {
		return 0, nil
	}
	best := max(0, slices.IndexFunc(candidates, func(c ranked) bool { return library.Slug(c.entry.ID) == handle }))
	return candidates[best].doc, candidates[best].entry
}

// resolveWiki finds a [[link]]'s file as Obsidian does: in any case, by its path
// from the root, else by the end of its path, in the linking file's own folder
// first and then by the shortest path. A name that no file has may be an id or a title.
func (r reading) resolveWiki(from string, link index.Link) (best index.Doc, entry *index.Entry) {
	bare := func(name string) string {
		if name = "/" + index.Normal(name); library.IsMarkdown(name) {
			name = strings.TrimSuffix(name, path.Ext(name))
		}
		return path.Clean(name)
	}
	wanted, isWhole := bare(link.Target), strings.HasPrefix(link.Target, "/")
	if strings.HasPrefix(link.Target, "./") || strings.HasPrefix(link.Target, "../") {
		wanted, isWhole = bare(path.Join(path.Dir(from), link.Target)), true
	}
	nearer := func(a, b string) bool {
		isNear := func(name string) bool { return strings.HasPrefix(name, path.Dir(from)+"/") }
		return cmp.Or(compareBool(bare(b) == wanted, bare(a) == wanted), compareBool(isNear(b), isNear(a)), len(a)-len(b), strings.Compare(a, b)) < 0
	}
	for _, doc := range r.Lookup(index.ByHandle, link.Handle()) {
		e := r.Entry(doc)
		if name := bare(e.File.Path); (name == wanted || !isWhole && strings.HasSuffix(name, wanted)) && (entry == nil || nearer(e.File.Path, entry.File.Path)) {
			best, entry = doc, e
		}
	}
	if entry == nil {
		return r.resolve(link.Target)
	}
	return best, entry
}

// ResolveLinks returns the path of the entry that each [[link]] in the entry at
// from leads to, by the text between its brackets. A dead link is left out.
func (r *Reader) ResolveLinks(ctx context.Context, from string, links []string) (paths map[string]string, err error) {
	err = r.index.Read(ctx, index.Quick, func(view *index.View) error {
		paths = map[string]string{}
		for _, link := range links {
			if _, entry := (reading{View: view}).resolveWiki(from, index.Link{Target: index.WikiTarget(link), Form: index.InWiki}); entry != nil {
				paths[link] = entry.Path
			}
		}
		return nil
	})
	return paths, err
}

// edges returns an entry's edges, outward ones first. With a limit of zero or
// more, it follows only that many from each source.
func (r reading) edges(doc index.Doc, e *index.Entry, limit int) (all []edge) {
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
func (r reading) nearby(matches []ranked, admits func(index.Doc) bool) []Nearby {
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
func (r reading) stepsFrom(from edge, limit int) (steps []edge) {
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
