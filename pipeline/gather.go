package pipeline

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
)

const (
	// MaxRequests bounds page requests; past it, the reference is composed from what is in hand.
	MaxRequests      = 40
	maxSourcesAtOnce = 8
)

// gathering holds the pages read for one topic, and what went wrong.
type gathering struct {
	*Researcher
	request Request
	// topic and phase are the request's, or in a refresh those that were stored.
	topic, phase string

	// fresh rules out pages that were read for another topic a moment ago.
	fresh bool
	// wholePage keeps the one page as it is, in place of chosen passages.
	wholePage bool

	requestsLeft int
	pages        []*read.Page
	problems     []problem
	consulted    []string
	// searched says that providers were asked and answered.
	searched bool
	// incomplete says that composing now would drop what a stored source still holds.
	incomplete bool
}

// problem is a source that gave nothing.
type problem struct {
	url     string
	outcome Outcome
	err     error
}

func (r *Researcher) newGathering(plan Plan) *gathering {
	return &gathering{
		Researcher: r, request: plan.Request, topic: plan.Request.Topic, phase: plan.Request.Phase,
		fresh: plan.Request.Scope == Deep, requestsLeft: MaxRequests,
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
	isSite  bool
}

// visit is what a target gave.
type visit struct {
	pages    []*read.Page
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
		if _, local := fetch.LocalPath(targets[i].via); local {
			g.memory.remember(factNamedHere, targets[i].via)
		}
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
		case t.isSite:
			sites++
		case t.inHand != nil || local:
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
		if t.isSite && share <= 0 {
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
	for _, v := range visits {
		g.requestsLeft -= v.requests
	}
	return visits
}

func (g *gathering) visit(ctx context.Context, t target, maxRequests int) visit {
	if t.isSite {
		g.progress("searching " + g.shown(t.request.URL))
		found, err := g.explorer.Find(ctx, site.Request{
			Root: t.request.URL, Topic: g.topic, Subject: t.subject, MaxRequests: maxRequests, Fresh: g.fresh,
		})
		return visit{pages: found.Pages, requests: found.Requests, err: err, partErrs: found.Failures}
	}
	g.progress("reading " + g.shown(t.request.URL))
	var p *read.Page
	var err error
	if t.inHand != nil {
		p, err = g.Pages().Decode(ctx, t.inHand)
	} else {
		p, err = g.Pages().Read(ctx, t.request)
	}
	if err != nil {
		return visit{err: err}
	}
	return visit{pages: []*read.Page{p}}
}

func (g *gathering) keep(t target, v visit) {
	if v.err != nil {
		g.addProblem(t.request.URL, v.err)
	}
	for _, err := range v.partErrs {
		g.addProblem(t.request.URL, err)
	}
	for _, shared := range v.pages {
		if slices.ContainsFunc(g.pages, func(p *read.Page) bool { return p.URL == shared.URL }) {
			continue
		}
		p := *shared // The explorer shares its pages among topics.
		p.Via, p.Official, p.Package, p.Version = t.via, t.official || t.via != "", t.pkg, t.pkgVersion
		if p.Subject == "" {
			p.Subject = t.subject
		}
		g.pages = append(g.pages, &p)
	}
}

// shown makes an address or a message from outside fit to print.
func (g *gathering) shown(text string) string { return g.sanitizer.Line(text).String() }
