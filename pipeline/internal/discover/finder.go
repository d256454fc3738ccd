// Package discover finds the sources for a topic, in three stages: what is
// installed on this machine, official documentation and registries, then
// background and pitfalls. The caller stops when it has enough.
//
// Everything in a Lead is outside text, not yet sanitized.
package discover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Options configure a Finder.
type Options struct {
	// Providers limits which may be asked; nil means all that need no key or have
	// one. "local" stands for all on this machine, and "none" for nothing.
	Providers []string
	// BaseURLs and Keys go by provider name.
	BaseURLs, Keys map[string]string
	// Offline leaves out the remote providers, NoLocal those on this machine.
	Offline, NoLocal bool
	// ProjectDir is a folder in the project whose pinned versions count; "" means none.
	ProjectDir string
	// CacheDir keeps what is slow to read; "" keeps nothing.
	CacheDir string
	// Cached, if set, reports whether the manual of a lead with Parts is in hand, so that its archive is not needed.
	Cached func(Lead) bool
	Warn   func(string)
}

// Query is one topic.
type Query struct {
	Question *question.Question
	Phase    string
	// Package, if set, is what the topic is about, whatever its words.
	Package *deps.Dependency
	// Derived says that the user did not give these words as a topic. They leave
	// the machine only if they name a known technology or a public dependency.
	Derived bool
}

// Lead is a source worth reading.
type Lead struct {
	URL, Title string
	// Site marks URL as a site or folder in which to find pages.
	Site bool
	// Body is the content, where it is already in hand. URL is then only its citation.
	Body        []byte
	ContentType string
	// Parts lists the documents of a whole package, which make one manual. It is called only if the cache lacks that.
	Parts func() []Part
	// Stamp changes whenever Parts would, for a package that can change without a new version.
	Stamp    string
	Tier     trust.Tier
	Official bool
	// Subject holds the topic's words that name what the source is about, and so need not be on the page.
	Subject string
	// Package and Version are set only where the content is known to be of that version.
	Package, Version string
	// Ecosystem is that of a package with Parts.
	Ecosystem string
	OwnRepos  []string
	// Guessed says that the topic only may have named this package. The ranking has to bear it out.
	Guessed bool
}

// Part is one document of a package.
type Part struct {
	// URL is where it is cited.
	URL, Title string
	// Package and Version are set where they are not the lead's.
	Package, Version string
	// Load may be called from several goroutines. A contentType of "" says that body is
	// already Markdown in the dialect of package document, and only needs sanitizing.
	Load func() (body []byte, contentType string, err error)
	// Uses tells, once it is loaded, in how many places each of its symbols is used: by anchor, with "" for the whole.
	Uses map[string]int
}

// Failure is a provider's fault. It never fails a topic.
type Failure struct {
	Provider string
	Err      error
}

// Finder finds sources. It is safe for concurrent use.
type Finder struct {
	client    *fetch.Client
	options   Options
	providers []*provider
	project   *deps.Project
	tools     tools
	repos     repoMemory
	warned    sync.Map
}

// New returns a Finder. It reads nothing and runs nothing until it is asked.
func New(c *fetch.Client, o Options) *Finder {
	o.Offline = o.Offline || c.Offline()
	// An address that the user gives a provider stands for the public registry.
	around := deps.Around(o.ProjectDir, deps.Options{CacheDir: o.CacheDir, Mirrors: []string{o.BaseURLs["npm"], o.BaseURLs["pypi"], o.BaseURLs["goproxy"]}})
	f := &Finder{client: c, options: o, project: around, tools: newTools()}
	f.providers = f.allProviders()
	for _, name := range o.Providers {
		if name = strings.ToLower(name); name != "local" && name != "none" && f.provider(name) == nil {
			f.warn("%q in the providers setting is not a provider; `refshelf doctor` lists them", name)
		}
	}
	return f
}

// warn says each thing once.
func (f *Finder) warn(format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if _, said := f.warned.LoadOrStore(message, true); !said && f.options.Warn != nil {
		f.options.Warn(message)
	}
}

// Local returns documentation installed on this machine. It makes no request.
func (f *Finder) Local(ctx context.Context, q Query) []Lead {
	leads, failures := f.ask(ctx, f.readTopic(q), onMachine)
	for _, failure := range failures {
		f.warn("%s: %v", failure.Provider, failure.Err)
	}
	return leads
}

// Official returns the packages that the topic names, and its technologies' own documentation.
func (f *Finder) Official(ctx context.Context, q Query) ([]Lead, []Failure) {
	return f.ask(ctx, f.readTopic(q), registry, official)
}

// Background returns articles, answers, issues and web pages. A word that may
// be a package of some unnamed ecosystem is looked up only now, so that a
// package named after a concept never displaces what is written about the concept.
func (f *Finder) Background(ctx context.Context, q Query) ([]Lead, []Failure) {
	t := f.readTopic(q)
	if slices.Contains([]string{"verify", "check", "exec", "test"}, q.Phase) {
		return f.ask(ctx, t, webSearch, pitfalls, registry, encyclopedia)
	}
	return f.ask(ctx, t, webSearch, encyclopedia, registry, pitfalls)
}

// Pinned returns the version that the project pins of the package that the
// topic is about. It makes no request and runs no program.
func (f *Finder) Pinned(q Query) (deps.Dependency, bool) {
	for _, c := range f.readTopic(q).packages {
		if c.certainty == certain && c.used && c.Version != "" {
			return c.Dependency, true
		}
	}
	return deps.Dependency{}, false
}

// ask runs the enabled providers of these kinds at once, and returns their leads in the order of the kinds.
func (f *Finder) ask(ctx context.Context, t *topic, kinds ...providerKind) ([]Lead, []Failure) {
	var asked []*provider
	for _, kind := range kinds {
		for _, p := range f.providers {
			if p.kind == kind && p.whyNot() == "" && t.Text != "" {
				asked = append(asked, p)
			}
		}
	}
	found, faults := make([][]Lead, len(asked)), make([]error, len(asked))
	var group sync.WaitGroup
	for i, p := range asked {
		group.Go(func() { found[i], faults[i] = p.leads(ctx, t, kinds[0] != registry) })
	}
	group.Wait()

	var leads []Lead
	var failures []Failure
	for i, p := range asked {
		if faults[i] != nil {
			failures = append(failures, Failure{p.name, explain(faults[i])})
		}
		for _, lead := range found[i] {
			if !slices.ContainsFunc(leads, func(other Lead) bool { return strings.TrimSuffix(other.URL, "/") == strings.TrimSuffix(lead.URL, "/") }) {
				leads = append(leads, lead)
			}
		}
	}
	return leads, failures
}

// leads hands a provider what it may have of a topic. A registry gets either the packages of a named ecosystem, or the unplaced guesses.
func (p *provider) leads(ctx context.Context, t *topic, unplaced bool) (all []Lead, faults error) {
	switch {
	case p.find != nil:
		return p.find(t)
	case p.kind == official:
		return p.officialSites(t), nil
	case p.search != nil:
		if text, _ := t.searchText(); text != "" {
			return p.search(p, ctx, search{text, t.heldBy, t.subject(), p.repos.of(t.packages)})
		}
	case p.load != nil:
		answered := ""
		for _, l := range t.lookups(p.ecosystem) {
			if l.unplaced != unplaced || l.Name == answered {
				continue
			}
			leads, err := p.load(p, ctx, l)
			for i := range t.leadsOf(l.candidate, leads) {
				answered, leads[i].Official = l.Name, !unplaced
			}
			all, faults = append(all, p.repos.remember(l.candidate, leads)...), errors.Join(faults, unlessMissing(err))
		}
	}
	return all, faults
}
