// Package site finds the pages of a documentation site or folder that answer a topic.
//
// It reads the site's own indexes where there are any (llms.txt, sitemaps,
// Sphinx's and MkDocs'), and follows the most promising links first. A fetched
// page is only skimmed, which costs a fraction of converting and sanitizing it;
// the few that are returned get the full treatment. Skimmed text steers the
// search and never leaves this package. Start at [Explorer.Find].
package site

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

const (
	// DefaultMaxRequests is how many requests one topic may cost, robots.txt included.
	DefaultMaxRequests = 40

	maxPages = 4
	// settled is the score below which a section on the topic is too thin to end the search.
	settled = 0.7
	// nearBest is the share of the best page's score that another needs to be returned.
	nearBest = 0.55
)

// Explorer searches sites. It remembers what it fetched, and what was missing,
// for a few minutes, so that topics on one site share their requests. It is
// safe for concurrent use.
type Explorer struct {
	reader    *read.Reader
	documents memory[*document]
	pages     memory[*read.Page]
	folders   memory[*folder]
}

// NewExplorer returns an explorer that fetches and converts with r.
func NewExplorer(r *read.Reader) *Explorer {
	e := &Explorer{reader: r}
	e.documents.limit, e.pages.limit, e.folders.limit = 48<<20, 16<<20, 96<<20
	return e
}

// Request asks for one topic's pages.
type Request struct {
	Root    string // a URL or a folder; it may be a content page
	Topic   string
	Subject string // what the site is about, if known; its front page is asked too
	// MaxRequests bounds the requests; 0 is DefaultMaxRequests.
	MaxRequests int
	// Fresh uses nothing that was fetched before this call.
	Fresh bool
}

// Found is what a search brought. No pages means that the site does not cover the topic.
type Found struct {
	// Pages are content pages, best first. Their Subject says what the site is about.
	Pages    []*read.Page
	Requests int
	// Failures are the linked pages that could not be read.
	Failures []error
}

// Find searches a site or folder. Its error is the root's own, a *fetch.Error, or the context's.
func (e *Explorer) Find(ctx context.Context, r Request) (Found, error) {
	root, err := fetch.Normalize(r.Root)
	if err != nil {
		return Found{}, err
	}
	s := e.newSearch(r)
	if fetch.IsFolder(root) {
		err = s.searchFolder(ctx, root)
	} else {
		err = s.searchSite(ctx, root)
	}
	var pages []*read.Page
	if err == nil {
		pages = s.bestPages(ctx)
	}
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return Found{Requests: int(s.requests.Load())}, err
	}
	return Found{Pages: pages, Requests: int(s.requests.Load()), Failures: s.failures}, nil
}

// search is the state of one call.
type search struct {
	*Explorer
	topic   *topic.Topic
	subject string
	since   time.Time // nothing remembered from before is used
	scope   scope

	// allowance counts remembered replies too, so that an answer never depends on what other topics asked.
	allowance int
	limit     int
	requests  atomic.Int32
	redirects bool
	failures  []error

	frontier frontier
	readings []reading
	hints    hints
	hasLLMs  bool // the site has an llms.txt, so its pages may have Markdown twins
	listed   bool // an index of the site's own has named its pages
}

// reading is a skimmed page and how well it answers the topic.
type reading struct {
	*document
	fit topic.Fit
}

func (e *Explorer) newSearch(r Request) *search {
	s := &search{Explorer: e, topic: topic.Parse(r.Topic), subject: r.Subject, limit: cmp.Or(r.MaxRequests, DefaultMaxRequests)}
	s.allowance = s.limit
	if r.Fresh {
		s.since = time.Now()
	}
	return s
}

// learnSubject notes what the site is about, so that its pages need not say it.
func (s *search) learnSubject(front *document) {
	if front != nil {
		// A title that holds a whole topic of several words is that page's, and not the site's.
		if within := s.topic.Within(front.subject()); !within.IsSubject() || within.Required().Len() == 1 {
			s.subject = strings.TrimSpace(s.subject + " " + front.subject())
		}
	}
	s.topic = s.topic.Within(s.subject).At(s.scope.prefix, false)
}

func (s *search) assess(d *document) {
	if d.isIndex || slices.ContainsFunc(s.readings, func(r reading) bool { return r.digest == d.digest && r.prose == d.prose }) {
		return
	}
	fit := s.topic.Assess(topic.PageName(d.title, d.url), d.sections, s.topic.Weights(0, nil))
	if s.topic.IsHistory(d.title + " " + s.scope.relative(d.url)) {
		fit.Score *= 0.5
	}
	fit.Headed = fit.Headed && fit.Score >= settled
	if s.topic.IsSubject() {
		fit.Score = s.introduces(d)
		fit.Headed = len(s.readings) > 0
	}
	s.readings = append(s.readings, reading{d, fit})
}

// bestPages converts and sanitizes the best of the pages that were skimmed.
func (s *search) bestPages(ctx context.Context) []*read.Page {
	if !slices.ContainsFunc(s.readings, func(r reading) bool { return r.fit.Covers }) {
		return nil
	}
	whole := s.best().fit.Whole()
	best := slices.DeleteFunc(slices.Clone(s.readings), func(r reading) bool { return !r.fit.Adds(whole) })
	slices.SortStableFunc(best, func(a, b reading) int { return cmp.Compare(b.fit.Worth(), a.fit.Worth()) })
	floor := nearBest * best[0].fit.Worth()
	best = slices.DeleteFunc(best[:min(maxPages, len(best))], func(r reading) bool { return r.fit.Worth() < floor })

	documents := s.preferTwins(ctx, best)
	results := each(documents, func(d *document) (*read.Page, error) { return s.decode(ctx, d) })
	var pages []*read.Page
	for _, result := range results {
		if result.err != nil {
			s.failures = append(s.failures, result.err)
			continue
		}
		own := *result.value // the remembered page is shared
		own.Subject = s.subject
		pages = append(pages, &own)
	}
	return pages
}

func (s *search) decode(ctx context.Context, d *document) (*read.Page, error) {
	return s.pages.get(ctx, d.url+" "+d.response.FetchedAt.String()+string(d.digest[:]), time.Time{}, func() (*read.Page, int, error) {
		p, err := s.reader.Decode(ctx, d.response)
		if err != nil {
			return nil, 0, err
		}
		return p, len(p.Clean.Text.String()) + linkSize*len(p.Links), nil
	})
}

type outcome[V any] struct {
	value V
	err   error
}

// each runs do on all inputs at once, and returns the outcomes in the inputs' order.
func each[In, Out any](inputs []In, do func(In) (Out, error)) []outcome[Out] {
	outcomes := make([]outcome[Out], len(inputs))
	var running sync.WaitGroup
	for i, input := range inputs {
		running.Go(func() { outcomes[i].value, outcomes[i].err = do(input) })
	}
	running.Wait()
	return outcomes
}
