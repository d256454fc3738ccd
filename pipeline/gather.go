package pipeline

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/query"
)

const (
	// MaxRequests bounds page requests; past it, the reference is composed from what is in hand.
	MaxRequests      = 40
	maxSourcesAtOnce = 8
	maxAgeDays       = 90
)

// gathering holds the manuals opened for one question, and what went wrong.
type gathering struct {
	*Researcher
	request Request
	// question and phase are the request's, or in a refresh those that were stored.
	question *question.Question
	phase    string
	// also are other wordings of the question.
	also []*question.Question
	// asking is true for a question whose answer is printed. Single pages are then cached too, so that their ids work later.
	asking bool
	// whole reads every page of a site.
	whole bool

	// fresh asks a site whether its cached pages have changed.
	fresh bool
	// wholePage keeps the one page as it is, in place of chosen passages.
	wholePage bool

	requestsLeft int
	manuals      []*opened
	shelf        query.Shelf
	// ranking is that of the manuals and the shelf, if it has been made since the last was added.
	ranking   *rank.Ranking
	problems  []problem
	consulted []string
	// searched says that providers were asked and answered.
	searched bool
	// spared says that they were not, as the same search has lately found nothing.
	spared bool
	// stored is the topic that is being refreshed, and failed holds why an address gave nothing.
	stored StoredTopic
	failed map[string]error
}

// problem is a source that gave nothing.
type problem struct {
	url     string
	outcome Outcome
	err     error
}

func (r *Researcher) newGathering(plan Plan) *gathering {
	return &gathering{
		Researcher: r, request: plan.Request, question: question.Parse(plan.Request.Topic), phase: plan.Request.Phase,
		fresh: plan.Request.Scope == Deep, requestsLeft: MaxRequests, failed: map[string]error{},
	}
}

func (g *gathering) progress(activity string) {
	g.config.Progress(Event{Topic: g.request.Topic, Activity: activity})
}

// origin is what a page inherits from whatever led to it.
type origin struct {
	via                      string
	official                 bool
	subject, pkg, pkgVersion string
}

// target is one thing to read: a page, bytes already in hand, or a site to search.
type target struct {
	origin
	request fetch.Request
	inHand  *fetch.Response
	// whole is a whole package, and cached a manual to use as it is.
	whole  *discover.Lead
	cached *manual.Info
	isSite bool
}

// visit is what a target gave.
type visit struct {
	manual *manual.Manual
	// page is set for a single page.
	page     *read.Page
	requests int
	// err is the target's own failure; partErrs are those of single pages within a site.
	err      error
	partErrs []error
}

// readNamed reads the request's sources and searches its sites, but for those in skip.
func (g *gathering) readNamed(ctx context.Context, skip []string) {
	var targets []target
	for _, named := range slices.Concat(g.request.Sources, g.request.Sites) {
		if slices.Contains(skip, named) {
			continue
		}
		targets = append(targets, target{
			origin: origin{via: named}, request: fetch.Request{URL: named},
			isSite: slices.Contains(g.request.Sites, named) || fetch.IsFolder(named),
		})
	}
	for i, v := range g.read(ctx, targets) {
		if v.err != nil {
			continue
		}
		g.consulted = append(g.consulted, targets[i].via)
		g.noteNamed(targets[i].via)
	}
}

// read visits the targets at once and keeps their pages in the order given.
func (g *gathering) read(ctx context.Context, targets []target) []visit {
	visits := g.visitAll(ctx, targets)
	for i, v := range visits {
		g.keep(targets[i], v)
	}
	return visits
}

var errOutOfRequests = fmt.Errorf("one topic may make %d requests", MaxRequests)

// visitAll gives each single page a request, and shares the rest among the sites.
func (g *gathering) visitAll(ctx context.Context, targets []target) []visit {
	visits := make([]visit, len(targets))
	sites := 0
	for i, t := range targets {
		_, local := fetch.LocalPath(t.request.URL)
		switch {
		case t.isSite && !local:
			sites++
		case t.inHand != nil || t.whole != nil || t.cached != nil || local:
		case g.requestsLeft <= 0:
			visits[i].err = errOutOfRequests
		default:
			g.requestsLeft--
		}
	}
	share := g.requestsLeft / max(sites, 1)
	var group errgroup.Group
	group.SetLimit(maxSourcesAtOnce)
	for i, t := range targets {
		if t.isSite && share <= 0 && !fetch.IsFolder(t.request.URL) {
			visits[i].err = errOutOfRequests
		}
		if visits[i].err == nil {
			group.Go(func() error {
				visits[i] = g.visit(ctx, t, share)
				return nil
			})
		}
	}
	_ = group.Wait() // Each failure is in its visit.
	for i, t := range targets {
		v := &visits[i]
		if g.requestsLeft -= v.requests; v.page == nil || v.page.NotModified {
			continue
		}
		v.err = cmp.Or(g.pages.Repeated(t.request.URL, v.page), g.cache.Reader().Displaces(ctx, t.request.URL, v.page, g.stored.textOf(t.request.URL), g.request.rewrites()))
		if v.err == nil {
			v.manual = g.cache.Page(v.page, manual.Pin{Package: t.pkg, Version: t.pkgVersion}, g.asking)
		}
	}
	return visits
}

func (g *gathering) visit(ctx context.Context, t target, maxRequests int) (v visit) {
	pin := manual.Pin{Package: t.pkg, Version: t.pkgVersion}
	reader := g.cache.Reader()
	switch {
	case t.cached != nil:
		v.manual = g.cache.Open(ctx, *t.cached)
	case t.whole != nil:
		v.manual, v.err = g.cache.Package(ctx, *t.whole)
	case t.isSite && fetch.IsFolder(t.request.URL):
		v.manual, v.err = g.cache.Folder(ctx, t.request.URL, pin, site.EditionFor(g.question.Text, pin.Version))
	case t.isSite:
		var effort manual.Effort
		asked := g.question
		if g.whole {
			asked = nil
		}
		v.manual, effort, v.err = g.cache.Site(ctx, manual.Visit{
			Root: t.request.URL, Pin: pin, Named: strings.Fields(t.subject), Question: asked, Requests: maxRequests,
			Begin: func() { g.progress("searching " + g.shown(t.request.URL)) },
			Check: g.fresh, Insist: g.request.rewrites(), MaxAge: time.Duration(min(g.request.TTLDays, maxAgeDays)) * 24 * time.Hour,
		})
		v.requests, v.partErrs = effort.Spent, effort.Failures
	case t.inHand != nil:
		v.page, v.err = reader.Decode(ctx, t.inHand)
	default:
		g.progress("reading " + g.shown(t.request.URL))
		v.page, v.err = reader.ReadScreened(ctx, t.request)
	}
	return v
}

func (g *gathering) keep(t target, v visit) {
	if v.err != nil {
		g.addProblem(t.request.URL, v.err)
		g.failed[t.request.URL] = v.err
	}
	for _, err := range v.partErrs {
		g.addProblem(t.request.URL, err)
		if page := g.problems[len(g.problems)-1].url; page != t.request.URL {
			g.failed[page] = err
		}
	}
	if v.manual == nil {
		return
	}
	if slices.ContainsFunc(g.manuals, func(m *opened) bool { return m.Key == v.manual.Key }) {
		v.manual.Close()
		return
	}
	t.official = t.official || t.via != ""
	g.manuals, g.ranking = append(g.manuals, &opened{Manual: v.manual, target: t, page: v.page}), nil
}

func (g *gathering) close() {
	for _, m := range g.manuals {
		m.Close()
	}
}

// shown makes an address or a message from outside fit to print.
func (g *gathering) shown(text string) string { return g.sanitizer.Line(text).String() }
