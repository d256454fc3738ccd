package pipeline

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// factNamedHere marks a local source that someone on this machine has named.
const factNamedHere = "named source"

var errNotNamedHere = library.WithHint(errors.New("a library cannot choose which of this machine's files are read"),
	"Name it again with --source or --site.")

// refresh gathers a stored topic's sources anew. It reports true, having
// gathered nothing, where they all say that they have not changed.
func (g *gathering) refresh(ctx context.Context, stored StoredTopic) (unchanged bool) {
	g.question = question.Parse(stored.Name)
	if len(stored.Sources) > 0 && g.phase == "" {
		g.phase = stored.Sources[0].Phase
	}
	deep := g.request.rewrites()
	wasNamed := func(p library.Provenance) bool { return p.Via != "" }
	g.fresh = true
	switch {
	case stored.WholePage:
		g.wholePage = true
		return g.readAgain(ctx, stored.Sources, true)
	case g.request.namesSources() && (deep || !g.request.namesOnly(stored.Sources)):
		g.readNamed(ctx, nil)
		g.incomplete = len(g.consulted) < len(g.request.Sources)+len(g.request.Sites) && g.anyTemporaryProblem()
	case len(stored.Sources) > 0 && !slices.ContainsFunc(stored.Sources, func(p library.Provenance) bool { return !wasNamed(p) }):
		return g.readAgain(ctx, stored.Sources, !deep)
	default:
		// What discovery found may have been rendered here or handed over by an
		// API, so only a page that gave a validator can be asked directly.
		if !deep && len(stored.Sources) > 0 && !slices.ContainsFunc(stored.Sources, lacksValidator) {
			return g.readAgain(ctx, stored.Sources, true)
		}
		if named := slices.DeleteFunc(slices.Clone(stored.Sources), func(p library.Provenance) bool { return !wasNamed(p) }); len(named) > 0 {
			g.readAgain(ctx, named, false)
		}
		g.discover(ctx)
	}
	return false
}

func lacksValidator(p library.Provenance) bool { return p.ETag == "" && p.LastModified == "" }

// namesOnly reports whether the request names just what led to the stored sources.
func (q Request) namesOnly(sources []library.Provenance) bool {
	ledTo := func(named string, p library.Provenance) bool { return p.Via == named || p.URL == named }
	named := slices.Concat(q.Sources, q.Sites)
	for _, name := range named {
		if !slices.ContainsFunc(sources, func(p library.Provenance) bool { return ledTo(name, p) }) {
			return false
		}
	}
	return !slices.ContainsFunc(sources, func(p library.Provenance) bool {
		return !slices.ContainsFunc(named, func(name string) bool { return ledTo(name, p) })
	})
}

// readAgain reads stored sources. If conditional, it first asks whether they have
// changed. A site is searched again where its page is gone, or the scope is deep.
func (g *gathering) readAgain(ctx context.Context, sources []library.Provenance, conditional bool) (unchanged bool) {
	var targets []target
	var before []library.Provenance
	for _, source := range sources {
		if !g.mayReadAgain(source) {
			g.problems = append(g.problems, problem{url: source.URL, outcome: OutcomeRejected, err: errNotNamedHere})
			g.incomplete = true
			return false
		}
		if slices.ContainsFunc(targets, func(t target) bool { return t.request.URL == source.URL }) {
			continue
		}
		t := target{origin: origin{via: source.Via, pkg: source.Package, pkgVersion: source.PackageVersion}, request: fetch.Request{URL: source.URL}}
		if conditional {
			t.request.ETag, t.request.LastModified = source.ETag, source.LastModified
		}
		targets, before = append(targets, t), append(before, source)
	}

	visits := g.visitAll(ctx, targets)
	unchanged = conditional
	for i, v := range visits {
		unchanged = unchanged && v.err == nil && (v.page.NotModified || v.page.Clean.OriginalHash == before[i].OriginalHash)
	}
	if unchanged {
		return true
	}

	var rest []target
	for i, v := range visits {
		t := targets[i]
		gone := fetch.KindOf(v.err) == fetch.NotFound
		if v.err == nil && v.page.NotModified {
			t.request = fetch.Request{URL: t.request.URL} // Composing needs its text after all.
			rest = append(rest, t)
			continue
		}
		g.keep(t, v)
		g.incomplete = g.incomplete || v.err != nil && !gone
		searched := slices.ContainsFunc(rest, func(other target) bool { return other.isSite && other.via == t.via })
		if (gone || g.request.Scope == Deep) && t.via != "" && t.via != t.request.URL && !searched && !g.wholePage {
			rest = append(rest, target{origin: t.origin, request: fetch.Request{URL: t.via}, isSite: true})
		}
	}
	for _, v := range g.read(ctx, rest) {
		g.incomplete = g.incomplete || v.err != nil && fetch.KindOf(v.err) != fetch.NotFound
	}
	return false
}

// mayReadAgain keeps a stranger's library from naming a private file as a source,
// which a refresh would then copy into the library. A local source must have been
// named on this machine, or be a visible file of the project.
func (g *gathering) mayReadAgain(source library.Provenance) bool {
	for _, address := range []string{source.URL, source.Via} {
		path, local := fetch.LocalPath(address)
		if address == "" || !local || isVisibleIn(g.config.ProjectDir, path) {
			continue
		}
		_, named := g.memory.age(factNamedHere, source.Via)
		named = named || slices.Contains(g.request.Sources, source.Via) || slices.Contains(g.request.Sites, source.Via)
		root, _ := fetch.LocalPath(source.Via)
		if !named || address != source.Via && !isVisibleIn(root, path) {
			return false
		}
	}
	return true
}

// isVisibleIn reports whether path lies in folder, links resolved, with no hidden name on the way.
func isVisibleIn(folder, path string) bool {
	if home, _ := os.UserHomeDir(); folder == "" || folder == home || folder == filepath.Dir(folder) {
		return false
	}
	resolve := func(p string) string {
		if resolved, err := filepath.EvalSymlinks(p); err == nil {
			return resolved
		}
		return p
	}
	relative, err := filepath.Rel(resolve(folder), resolve(path))
	return err == nil && (relative == "." || !strings.Contains("/"+filepath.ToSlash(relative), "/."))
}

// keepSources records that the stored sources were found as they were.
func (c *Collected) keepSources(sources []library.Provenance, now time.Time) {
	c.Result.Status, c.Result.Reason = StatusCollected, ""
	c.Result.Sources = []SourceResult{}
	for _, source := range sources {
		source.VerifiedAt = now
		c.Provenance = append(c.Provenance, source)
		c.Result.Sources = append(c.Result.Sources, SourceResult{URL: source.URL, Tier: trust.Tier(source.Tier), Outcome: OutcomeUnchanged})
	}
}

// sameTexts reports whether two lists name the same sources with the same text.
func sameTexts(stored, fresh []library.Provenance) bool {
	holds := func(all, some []library.Provenance) bool {
		return !slices.ContainsFunc(some, func(p library.Provenance) bool {
			return !slices.ContainsFunc(all, func(q library.Provenance) bool { return p.URL == q.URL && p.OriginalHash == q.OriginalHash })
		})
	}
	return holds(stored, fresh) && holds(fresh, stored)
}
