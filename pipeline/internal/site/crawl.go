// Package site finds and reads the pages of a documentation site or folder.
//
// A [Crawl] is one visit to a site, within a number of requests. [Crawl.Survey]
// reads the root and the site's own indexes, and so learns which pages there are.
// [Crawl.Read] reads the pages that its caller chooses, and [Crawl.All] all of them.
//
// colly runs the crawl: its queue, its set of visited addresses, its limit for a
// host and its cookies. Each of its requests goes through package fetch, which keeps the guards.
package site

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gocolly/colly/v2"
	"github.com/gocolly/colly/v2/queue"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

// acceptPages asks for Markdown, which some sites serve at a page's own address.
const acceptPages = "text/markdown, text/html;q=0.9, text/plain;q=0.8, */*;q=0.5"

// ErrSpent says that a crawl has made all the requests it may.
var ErrSpent = errors.New("the limit on requests is reached")

// Crawl is one visit to a site. Its methods are called one at a time.
type Crawl struct {
	// Scope is set by Survey, or by a caller who knows it from an earlier visit.
	Scope Scope
	// Links are all that has been said of the site's pages so far. They are not sanitized.
	Links []document.Link

	ctx       context.Context
	reader    *read.Reader
	collector *colly.Collector
	cookies   http.CookieJar
	limit     int
	requests  atomic.Int32
	// round holds the visits under way, by the address that colly asks for.
	round sync.Map
}

// Target is something to fetch.
type Target struct {
	URL string
	// ETag and LastModified make the request conditional.
	ETag, LastModified string
	// guessed is set for an address that no page gave. It may well not exist.
	guessed bool
}

// Visit is what a target gave: a page, the links of an index, or an error. An address that was visited before gives none.
type Visit struct {
	Target
	Page *read.Page
	Err  error

	response *fetch.Response
	links    []document.Link
}

// NewCrawl begins a crawl of at most limit requests, robots.txt included.
func NewCrawl(ctx context.Context, reader *read.Reader, limit int) *Crawl {
	c := &Crawl{ctx: ctx, reader: reader, limit: limit - 1, collector: &colly.Collector{}} // NewCollector would let COLLY_* variables override what follows.
	c.cookies, _ = cookiejar.New(nil)                                                      // It has no way to fail.
	c.collector.Init()
	c.collector.Context = ctx
	c.collector.SetClient(&http.Client{Transport: guarded{c}})
	_ = c.collector.Limit(&colly.LimitRule{DomainGlob: "*", Parallelism: fetch.MaxPerHost}) // The pattern is valid.
	c.collector.OnResponse(func(r *colly.Response) {
		if visit, ok := c.round.Load(r.Request.URL.String()); ok {
			c.decode(visit.(*Visit))
		}
	})
	return c
}

// Requests returns how many have been made.
func (c *Crawl) Requests() int { return int(c.requests.Load()) }

// Left returns how many more requests may be made.
func (c *Crawl) Left() int { return c.limit - c.Requests() }

// guarded answers colly through package fetch. The reply stays with its visit, so
// that colly neither cuts it nor guesses its charset.
type guarded struct{ *Crawl }

func (g guarded) RoundTrip(asked *http.Request) (*http.Response, error) {
	known, ok := g.round.Load(asked.URL.String())
	if !ok {
		return nil, errors.New("an address that was not queued")
	}
	v := known.(*Visit)
	request := fetch.Request{URL: v.URL, Accept: acceptPages, ETag: v.ETag, LastModified: v.LastModified, Once: v.guessed, Cookies: g.cookies, Before: g.spend}
	if request.FromPage = g.Scope != "" && !g.Scope.isLocal(); g.Scope.isLocal() {
		request.Within = string(g.Scope)
	}
	if v.response, v.Err = g.reader.Client().Get(g.ctx, request); v.Err != nil {
		return nil, v.Err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: asked}, nil
}

// spend is asked before each request: nobody knows in advance how often a page redirects.
func (c *Crawl) spend() error {
	if int(c.requests.Add(1)) > c.limit {
		c.requests.Add(-1)
		return ErrSpent
	}
	return nil
}

func (c *Crawl) decode(v *Visit) {
	response := v.response
	v.response = &fetch.Response{URL: response.URL}
	var isIndex bool
	if v.links, isIndex = c.readIndex(response); isIndex || c.Scope != "" && !c.Scope.Holds(response.URL) {
		return
	}
	if v.Page, v.Err = c.reader.Decode(c.ctx, response); v.Err != nil {
		return
	}
	for _, link := range v.Page.Links {
		v.links = append(v.links, document.Link{URL: link.URL, Label: link.Text})
	}
}

// Read fetches and reads targets, some at a time, and returns the visits in the targets' order.
func (c *Crawl) Read(targets ...Target) []*Visit {
	// Twice as many workers as a host has requests keep it busy while pages are being read.
	waiting, _ := queue.New(2*fetch.MaxPerHost, &queue.InMemoryQueueStorage{MaxSize: len(targets) + 1}) // Memory cannot fail to open.
	visits := make([]*Visit, len(targets))
	c.round.Clear()
	for i, target := range targets {
		target.URL, _, _ = strings.Cut(target.URL, "#")
		visits[i] = &Visit{Target: target}
		var spelled string // as colly spells it, and asks for it
		if spelled, visits[i].Err = fetch.Normalize(target.URL); visits[i].Err != nil {
			continue
		}
		if _, queued := c.round.LoadOrStore(spelled, visits[i]); !queued {
			visits[i].Err = waiting.AddURL(spelled)
		}
	}
	_ = waiting.Run(c.collector) // Each failure is in its visit.
	for _, v := range visits {
		v.Err = cmp.Or(c.ctx.Err(), v.Err)
		c.Links = append(c.Links, v.links...)
	}
	return visits
}

// Account is what a crawl or a folder's listing did not bring.
type Account struct {
	Failures []error
	// Left is how many known pages were not fetched because of the limit.
	Left int
}

// All calls visit with the pages that Survey has read, and then with every page that
// is linked to, nearest to the root first, up to limit pages. Its error is visit's or the context's.
func (c *Crawl) All(pages []*read.Page, limit int, visit func(*read.Page) error) (account Account, err error) {
	known, texts := map[string]bool{}, map[string]bool{}
	var waiting []Target
	for {
		for _, page := range pages {
			known[index.PageKey(page.URL)] = true
			if limit > 0 && (page.Note != "" || !texts[page.Clean.SanitizedHash]) {
				texts[page.Clean.SanitizedHash] = true
				limit--
				if err := visit(page); err != nil {
					return account, err
				}
			}
		}
		for _, link := range c.Links {
			if key := index.PageKey(link.URL); !known[key] && c.Scope.MayBePage(link.URL) {
				known[key], waiting = true, append(waiting, Target{URL: link.URL})
			}
		}
		c.Links, pages = nil, nil
		const batch = 64
		count := min(len(waiting), limit, c.Left(), batch)
		if count <= 0 || c.ctx.Err() != nil {
			account.Left = len(waiting)
			return account, c.ctx.Err()
		}
		for _, v := range c.Read(waiting[:count]...) {
			if v.Page != nil {
				pages = append(pages, v.Page)
			} else if v.Err != nil {
				account.Failures = append(account.Failures, v.Err)
			}
		}
		waiting = waiting[count:]
	}
}
