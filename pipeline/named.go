package pipeline

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// NoteNamed records that the user of this machine has named the local sources of these requests, for when they come back from a queue.
func (r *Researcher) NoteNamed(requests ...Request) {
	seen := map[string]bool{}
	for _, request := range requests {
		for _, source := range canonicalSources(slices.Concat(request.Sources, request.Sites)) {
			if _, local := fetch.LocalPath(source); local && !seen[source] {
				seen[source] = true
				r.memory.remember(factNamedHere, source)
			}
		}
	}
}

// WasNamedHere reports whether a source that a library's queue names may be read: it is
// remote, it has been named on this machine, or it is a file that the project shows to all.
func (r *Researcher) WasNamedHere(ctx context.Context, source string) bool {
	path, local := fetch.LocalPath(source)
	if _, named := r.memory.age(factNamedHere, source); named || !local {
		return true
	}
	if !isVisibleIn(r.config.ProjectDir, path) {
		return false
	}
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return true // Reading it will say what is wrong.
	}
	ignored, err := git.Ignored(ctx, r.config.ProjectDir, path)
	return err == nil && len(ignored) == 0
}
