package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/pipeline/internal/repository"
	"github.com/refshelf/refshelf/query"
)

// Manual describes one manual in the cache.
type Manual struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	// Kind is package, folder, site, page or repository.
	Kind    string `json:"kind"`
	Address string `json:"address"`
	Pages   int    `json:"pages"`
	// Unread counts the pages of a site that are known and not yet fetched.
	Unread   int  `json:"unread"`
	Complete bool `json:"complete"`
	// Added is true for one that was asked for with [Researcher.AddManual]. Ask searches it without being told.
	Added bool      `json:"added"`
	Bytes int64     `json:"bytes"`
	Read  time.Time `json:"read"`
	Used  time.Time `json:"used"`
	// Problems say which of its files could not be read.
	Problems []string `json:"problems"`
	// PassedOver are the files and addresses that were left out.
	PassedOver []PassedOver `json:"passed_over"`
	// Edition names its version and language, where its source has several and these are not the usual ones.
	Edition string `json:"edition,omitempty"`
}

func (r *Researcher) describe(m manual.Listed) Manual {
	return Manual{PassedOver: r.cache.SkippedIn(m.Info), Edition: m.Edition,
		Name: m.Name, Version: m.Version, Kind: string(m.Kind), Address: m.Address, Pages: m.Pages, Unread: m.Unread, Complete: m.Unread == 0,
		Added: m.Added, Bytes: m.Bytes, Read: m.Read, Used: m.Used.UTC().Truncate(time.Second), Problems: append([]string{}, m.Problems...)}
}

func (r *Researcher) listed() []manual.Listed {
	return r.cache.List(manual.Package, manual.Folder, manual.Site, manual.Page, manual.Repository)
}

// Manuals lists the cache, by name.
func (r *Researcher) Manuals() []Manual {
	manuals := []Manual{}
	for _, m := range r.listed() {
		manuals = append(manuals, r.describe(m))
	}
	return manuals
}

// openKept opens the cached manuals of the given names as they are; with no name, all of them and the library.
func (g *gathering) openKept(ctx context.Context, wordings, names []string) (err error) {
	var targets []target
	for _, m := range g.listed() {
		if m.Edition == "" && (len(names) == 0 || slices.ContainsFunc(names, m.IsCalled)) {
			targets = append(targets, target{origin: origin{official: true}, cached: &m.Info})
		}
	}
	if g.read(ctx, targets); len(names) == 0 && g.library != nil {
		g.shelf, err = g.query.Shelf(ctx, wordings, query.Filter{MaxRisk: g.request.MaxRisk})
	}
	return err
}

// isOffered reports whether the cached text of a folder outside LocalRoots may be quoted: the user has added it to be searched.
func (r *Researcher) isOffered(m manual.Listed) bool {
	return m.Added && !r.config.Confined && fetch.IsFolder(m.Address)
}

// AddManual reads all of a folder, a site, a file, a git repository at URL@TAG or a package, written PACKAGE[@VERSION], into the cache.
func (r *Researcher) AddManual(ctx context.Context, name string) ([]Manual, error) {
	g := r.newGathering(Plan{})
	defer g.close()
	g.asking, g.whole, g.fresh = true, true, true
	address, err := r.client.Take(name)
	if remote, tag, tagged := repository.CutTag(address); tagged {
		m, err := r.cache.Repository(ctx, remote, tag)
		// Some sites have a version in their address too.
		if !errors.Is(err, repository.ErrNone) || strings.HasSuffix(remote, ".git") {
			g.keep(target{}, visit{manual: m})
			return g.added(err, true)
		}
	}
	path, local := fetch.LocalPath(address)
	switch _, missing := os.Stat(path); {
	case strings.TrimSpace(name) == "":
		return nil, badRequestf("the name is empty")
	case err != nil && strings.Contains(name, "://"):
		return nil, badRequest{err.Error()}
	case err == nil && !local, err == nil && fetch.IsFolder(address):
		g.request.Sites = []string{address}
		err = g.openNamed(ctx, nil)
	case err == nil && (missing == nil || strings.HasPrefix(name, ".") || filepath.IsAbs(name)):
		g.request.Sources = []string{address}
		err = g.openNamed(ctx, nil)
	default:
		err = g.openPackage(ctx, name)
	}
	return g.added(cmp.Or(ctx.Err(), err), true)
}

// AddDependencies reads the installed manuals of the project's direct dependencies, and of its language, into the cache.
func (r *Researcher) AddDependencies(ctx context.Context) ([]Manual, error) {
	g := r.newGathering(Plan{})
	defer g.close()
	g.asking, g.whole = true, true
	if g.follow(ctx, r.finder.Defaults(ctx), nil); len(g.manuals) == 0 && ctx.Err() == nil {
		return nil, library.WithHint(errors.New("no installed dependency was found in "+r.config.ProjectDir), "Name the project's folder, and install its dependencies first.")
	}
	return g.added(ctx.Err(), false) // They are searched in their own project without being marked.
}

func (g *gathering) added(err error, mark bool) (manuals []Manual, _ error) {
	if err != nil {
		return nil, err
	}
	for _, p := range g.problems {
		g.config.Warn(g.shown(p.err.Error()))
	}
	for _, m := range g.manuals {
		if !mark {
			continue
		}
		if err := g.cache.MarkAdded(m.Info); err != nil {
			return nil, library.WithHint(fmt.Errorf("the manual of %s was read, but the cache cannot keep it", m.Name), "Make the cache folder writable, free some disk, or raise cache_limit.")
		}
	}
	for _, m := range g.listed() {
		if slices.ContainsFunc(g.manuals, func(o *opened) bool { return o.Key == m.Key }) {
			manuals = append(manuals, g.describe(m))
		}
	}
	return manuals, nil
}

// RemoveManual deletes the manuals of a name or an address from the cache, and returns them.
func (r *Researcher) RemoveManual(name string) (removed []Manual, err error) {
	for _, m := range r.listed() {
		if !m.IsCalled(name) {
			continue
		}
		described := r.describe(m)
		if err := r.cache.Remove(m.Info); err != nil {
			return removed, fmt.Errorf("removing the manual of %s: %w", m.Name, err)
		}
		removed = append(removed, described)
	}
	if len(removed) == 0 {
		return nil, library.WithHint(fmt.Errorf("no cached manual is named %q", r.sanitizer.Line(name)), "See the names with `refshelf manual list`.")
	}
	return removed, nil
}
