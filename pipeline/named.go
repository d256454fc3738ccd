package pipeline

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// ForQueue returns requests fit to be worked later, or where the project is unknown. It records that
// their local sources were named on this machine, and marks a topic that holds a private name as Derived.
func (r *Researcher) ForQueue(requests []Request) []Request {
	requests, seen := slices.Clone(requests), map[string]bool{}
	for i, request := range requests {
		if !request.namesSources() && !request.Derived {
			requests[i].Derived = r.finder.HoldsPrivateName(discover.Query{Question: question.Parse(request.Topic), Package: request.Package})
		}
		for _, source := range canonicalSources(slices.Concat(request.Sources, request.Sites)) {
			if _, local := fetch.LocalPath(source); local && !seen[source] {
				seen[source] = true
				r.memory.remember(factNamedHere, source)
			}
		}
	}
	return requests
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
