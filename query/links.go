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

// resolve returns the entry that a link's target names. An id counts before a
// title or a topic, and the first path before the rest.
func (r linkage) resolve(target string) (index.Doc, *index.Entry) {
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
func (r linkage) resolveWiki(from string, link index.Link) (best index.Doc, entry *index.Entry) {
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
			if _, entry := (linkage{reading{View: view}}).resolveWiki(from, index.Link{Target: index.WikiTarget(link), Form: index.InWiki}); entry != nil {
				paths[link] = entry.Path
			}
		}
		return nil
	})
	return paths, err
}
