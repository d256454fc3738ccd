package pipeline

import (
	"context"
	"errors"
	"slices"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// factNamedHere marks a local source that someone on this machine has named.
const factNamedHere = "named source"

var errNotNamedHere = library.WithHint(errors.New("a library cannot choose which of this machine's files are read"),
	"Name it again with --source or --site.")

// ForQueue returns requests fit to be worked later, or where the project is unknown. It records that their local
// sources were named on this machine, and marks a topic that holds a private name as Derived.
// A credential in an address is never queued: only this Researcher can send it.
func (r *Researcher) ForQueue(requests []Request) []Request {
	requests, seen := slices.Clone(requests), map[string]bool{}
	for i, request := range requests {
		requests[i].Topic = address.Scrub(request.Topic)
		if !request.namesSources() && !request.Derived {
			requests[i].Derived = r.finder.HoldsPrivateName(discover.Query{Question: question.Parse(request.Topic), Package: request.Package})
		}
		for _, source := range r.take(slices.Concat(request.Sources, request.Sites)) {
			if !seen[source] {
				seen[source] = true
				r.noteNamed(source)
			}
		}
	}
	return requests
}

func (r *Researcher) noteNamed(source string) {
	if _, local := fetch.LocalPath(source); local {
		r.memory.remember(factNamedHere, source)
	}
}

// WasNamedHere reports whether a source that a library or its queue names may be read: it is remote, it has been
// named on this machine, or one of the folders offers it, by the rule for local files.
func (r *Researcher) WasNamedHere(ctx context.Context, source string, folders ...string) bool {
	path, local := fetch.LocalPath(source)
	if _, named := r.memory.age(factNamedHere, source); named || !local {
		return true
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return fetch.NewFolder(folder).Offers(ctx, path) == nil })
}

// mayReadAgain keeps a stranger's library from naming a private file as a source, which a refresh would then copy into it.
func (g *gathering) mayReadAgain(ctx context.Context, source library.Provenance) bool {
	if source.Via == "" {
		return g.WasNamedHere(ctx, source.URL)
	}
	named := slices.Contains(g.request.Sources, source.Via) || slices.Contains(g.request.Sites, source.Via) || g.WasNamedHere(ctx, source.Via)
	return named && (source.URL == source.Via || g.WasNamedHere(ctx, source.URL, source.Via))
}
