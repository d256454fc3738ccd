package pipeline

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const (
	// fruitlessFor is how long a search that found nothing is not repeated.
	fruitlessFor = 24 * time.Hour
	// backgroundRequests are kept back from the official sites, which would use them all.
	backgroundRequests = 6
)

// discover looks on this machine, then in official sources if that is not
// enough, then for background and pitfalls.
func (g *gathering) discover(ctx context.Context) {
	q := discover.Query{Question: g.question, Phase: g.phase, Package: g.request.Package, Derived: g.request.Derived}
	g.progress("looking on this machine")
	g.follow(ctx, g.finder.Local(ctx, q), nil)
	g.discoverRemote(ctx, q)
}

func (g *gathering) discoverRemote(ctx context.Context, q discover.Query) {
	remote := g.remoteProviders()
	if g.spared = len(remote) > 0 && g.searchedInVainToday(); g.spared || len(remote) == 0 {
		return
	}
	if g.config.Announce != nil {
		g.announced.Do(func() { g.config.Announce(remote) })
	}
	g.searched = true
	if !g.isAnswered(ctx) {
		g.progress("looking for official sources")
		g.requestsLeft -= backgroundRequests
		leads, failures := g.finder.Official(ctx, q)
		g.follow(ctx, leads, failures)
		g.requestsLeft += backgroundRequests
	}
	if g.asking && g.isAnswered(ctx) {
		return // A question wants its answer, and a reference the pitfalls too.
	}
	g.progress("looking for background and pitfalls")
	leads, failures := g.finder.Background(ctx, q)
	g.follow(ctx, leads, failures)
}

func (r *Researcher) remoteProviders() (names []string) {
	for _, provider := range r.finder.Providers() {
		if provider.Enabled && provider.Remote {
			names = append(names, provider.Name)
		}
	}
	return names
}

func (g *gathering) follow(ctx context.Context, leads []discover.Lead, failures []discover.Failure) {
	for _, failure := range failures {
		g.addProblem(failure.Provider, fmt.Errorf("%s: %w", failure.Provider, failure.Err))
	}
	targets := make([]target, len(leads))
	for i, lead := range leads {
		targets[i] = target{
			origin:  origin{official: lead.Official, subject: lead.Subject, pkg: lead.Package, pkgVersion: lead.Version},
			request: fetch.Request{URL: lead.URL, OwnRepos: lead.OwnRepos},
			isSite:  lead.Site,
		}
		if lead.Parts != nil {
			targets[i].whole = &leads[i]
		} else if lead.Body != nil {
			targets[i].inHand = &fetch.Response{
				URL: lead.URL, Status: http.StatusOK, Body: lead.Body, ContentType: lead.ContentType, Tier: lead.Tier, FetchedAt: g.config.Now(),
			}
		}
	}
	g.read(ctx, targets)
}

// fruitlessSearch names a search, with all that could make it end otherwise.
func (r *Researcher) fruitlessSearch(request Request) []string {
	fact := []string{"fruitless search", question.Key(request.Topic), phaseNeed(request.Phase)}
	if request.Package != nil {
		fact = append(fact, request.Package.Name, request.Package.Version)
	}
	for _, provider := range r.finder.Providers() {
		if provider.Enabled {
			fact = append(fact, provider.Name, strings.TrimSuffix(provider.BaseURL, "/"))
		}
	}
	return fact
}

func (g *gathering) searchedInVainToday() bool {
	age, known := g.memory.age(g.fruitlessSearch(g.request)...)
	return known && age < fruitlessFor && g.request.Scope != Deep
}
