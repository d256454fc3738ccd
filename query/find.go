package query

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// ErrNotFound marks a name that no entry has. ErrAmbiguous marks one that several have.
var (
	ErrNotFound  = errors.New("no entry is named")
	ErrAmbiguous = errors.New("more than one entry is named")
)

// find returns the one entry with this path, id, title, file name or topic, in any case.
func (r reading) find(name string) (index.Doc, *index.Entry, error) {
	if name = strings.TrimSpace(name); name == "" {
		return 0, nil, badRequest("the name is empty")
	}
	found := r.named(name)
	switch len(found) {
	case 0:
		return 0, nil, library.WithHint(fmt.Errorf("%w %q", ErrNotFound, name), r.notFoundHint(name))
	case 1:
		e := found[0].entry
		r.Confirm(e)
		// Other files' faults have no bearing on this one.
		if r.Warnings = nil; e.Problem != "" {
			r.Warnings = []string{e.Path + ": " + e.Problem}
		}
		return found[0].doc, e, nil
	}
	var paths []string
	for _, candidate := range found {
		paths = append(paths, candidate.entry.Path)
	}
	return 0, nil, library.WithHint(fmt.Errorf("%w %q", ErrAmbiguous, name), "Name it by its path: "+strings.Join(paths, ", "))
}

func (r reading) named(name string) []ranked {
	const mostListed = 20
	file := path.Clean(filepath.ToSlash(name))
	if absolute, err := filepath.Abs(name); err == nil && strings.Contains(file, "/") {
		if relative, err := filepath.Rel(r.lib.Root, absolute); err == nil && filepath.IsLocal(relative) {
			if _, known := r.AtPath(file); !known {
				file = filepath.ToSlash(relative)
			}
		}
	}
	for _, candidate := range []string{file, library.NormalizePath(file)} {
		if doc, ok := r.AtPath(candidate); ok {
			return []ranked{{doc: doc, entry: r.Entry(doc)}}
		}
	}
	var docs []index.Doc
	for _, key := range []index.Key{index.ByID, index.ByTitle} {
		if len(docs) == 0 {
			docs = r.Lookup(key, index.Normal(name))
		}
	}
	if len(docs) == 0 && !strings.Contains(name, "..") {
		docs = r.Lookup(index.ByHandle, index.Handle(name))
	}
	if len(docs) == 0 && strings.Contains(file, "/") {
		// A path in another case, or without its ending or its first folders: design/stripe.
		wanted := "/" + index.Normal(file)
		docs = slices.DeleteFunc(r.Lookup(index.ByHandle, index.Handle(path.Base(file))), func(doc index.Doc) bool {
			stored := "/" + index.Normal(r.Entry(doc).File.Path)
			return !strings.HasSuffix(stored, wanted) && !strings.HasSuffix(strings.TrimSuffix(stored, path.Ext(stored)), wanted)
		})
	}
	found := withoutOlderVersions(r.byPath(docs, mostListed))
	if exact := slices.DeleteFunc(slices.Clone(found), func(c ranked) bool { return c.entry.ID != name }); len(exact) > 0 {
		return exact
	}
	return found
}

// withoutOlderVersions leaves, of task-ai's files named <topic>-v<N>-<date>, each topic's newest.
func withoutOlderVersions(all []ranked) []ranked {
	versionOf := func(c ranked) (library.Version, bool) {
		return library.ParseVersionName(strings.TrimSuffix(c.entry.Path, path.Ext(c.entry.Path)))
	}
	newest := map[string]int{}
	for _, candidate := range all {
		if version, ok := versionOf(candidate); ok {
			newest[version.Name] = max(newest[version.Name], version.Number)
		}
	}
	return slices.DeleteFunc(all, func(c ranked) bool {
		version, ok := versionOf(c)
		return ok && version.Number < newest[version.Name]
	})
}

func (r reading) notFoundHint(name string) string {
	if hint := r.emptyHint(); hint != "" {
		return hint
	}
	var hints, similar []string
	nearest := r.nearestName(name)
	if nearest != "" {
		hints = append(hints, fmt.Sprintf("Did you mean %s?", nearest))
	}
	for _, hit := range r.plan(strings.ToLower(strings.ReplaceAll(name, "-", " "))).byRelevance("", r.admits(Filter{}), similarEntries) {
		if hit.entry.ID != nearest {
			similar = append(similar, hit.entry.ID)
		}
	}
	if len(similar) > 0 {
		hints = append(hints, "Similar entries: "+strings.Join(similar, ", ")+".")
	}
	return cmp.Or(strings.Join(hints, " "), "Run `refshelf library list` to see the names.")
}

// nearestName returns the id of the entry whose id or title is fewest edits away, three at most.
func (r reading) nearestName(name string) (id string) {
	const limit = 3
	typed := []rune(index.Normal(name))
	fewest := limit + 1
	for _, key := range []index.Key{index.ByID, index.ByTitle} {
		distance := func(value string) int { return editDistance(typed, []rune(value), limit) }
		for _, value := range r.Values(key, "", func(value []byte) bool {
			gap := utf8.RuneCount(value) - len(typed)
			return max(gap, -gap) <= limit && distance(string(value)) <= limit
		}) {
			if edits := distance(value); edits < fewest {
				if docs := r.Lookup(key, value); len(docs) > 0 {
					id, fewest = r.Entry(docs[0]).ID, edits
				}
			}
		}
	}
	return id
}
