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
	"slices"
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
	folder    *fetch.Folder // of a local scope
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
	if v.response, v.Err = g.reader.Client().Get(g.ctx, g.request(v)); v.Err != nil {
		return nil, v.Err
	}
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody, Request: asked}, nil
}

func (c *Crawl) request(v *Visit) fetch.Request {
	return fetch.Request{
		URL: v.URL, Accept: acceptPages, ETag: v.ETag, LastModified: v.LastModified, Once: v.guessed,
		Cookies: c.cookies, Before: c.spend, FromPage: c.Scope != "" && !c.Scope.isLocal(), Within: c.folder,
	}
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
	if v.links, isIndex = c.readIndex(response); isIndex {
		c.withhold(v.links, response.URL)
		return
	}
	// A page that leads out of the site for the moment may lead to its login form.
	if c.Scope != "" && !c.Scope.Holds(response.URL) && (v.guessed || response.MovedFrom != "") {
		return
	}
	page, err := c.reader.Decode(c.ctx, response)
	if v.Err = err; err == nil {
		v.Err = c.reader.Screen(c.ctx, c.request(v), page)
	}
	if v.Err != nil || c.Scope != "" && !c.Scope.Holds(response.URL) {
		return
	}
	v.Page = page
	for _, link := range page.Links {
		v.links = append(v.links, document.Link{URL: link.URL, Label: link.Text})
	}
}

// withhold makes the links of an index public, as a Reader does those of a page.
func (c *Crawl) withhold(links []document.Link, source string) {
	keys := c.reader.Client().Keyring()
	hide := keys.Hide(source)
	for i := range links {
		link := &links[i]
		if link.URL = keys.TakeLink(link.URL).String(); hide != nil {
			link.Label, link.Context = hide.Replace(link.Label), hide.Replace(link.Context)
		}
	}
}

// PassedOver returns those of Links that are within the scope, and not worth a request.
func (c *Crawl) PassedOver() (skipped []Skipped) {
	for _, address := range c.linked(func(l document.Link) bool { return c.Scope.Holds(l.URL) && !c.Scope.MayBePage(l.URL) }) {
		if c.Scope.isGenerated(address) {
			skipped = append(skipped, Skipped{address, isGenerated})
		} else {
			skipped = append(skipped, Skipped{address, noDocument})
		}
	}
	return skipped
}

// Read fetches and reads targets, some at a time, and returns the visits in the targets' order.
func (c *Crawl) Read(targets ...Target) []*Visit {
	// Twice as many workers as a host has requests keep it busy while pages are being read.
	waiting, _ := queue.New(2*fetch.MaxPerHost, &queue.InMemoryQueueStorage{MaxSize: len(targets) + 1}) // Memory cannot fail to open.
	visits := make([]*Visit, len(targets))
	if c.round.Clear(); c.Scope.isLocal() && c.folder == nil {
		c.folder = fetch.NewFolder(string(c.Scope))
	}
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
		if v.Page != nil && !v.Page.NotModified {
			if v.Err = c.reader.Repeated(v.URL, v.Page); v.Err != nil {
				v.Page, v.links = nil, nil
			}
		}
		v.Err = cmp.Or(c.ctx.Err(), v.Err)
		c.Links = append(c.Links, v.links...)
	}
	return visits
}

// Account is what a crawl or a folder's listing did not bring.
type Account struct {
	Failures []error
	Skipped  []Skipped
	// Left is how many known pages were not fetched because of the limit.
	Left int
}

// All calls visit with the pages that Survey has read, and then with every page that
// is linked to, nearest to the root first, up to limit pages. Other versions and languages are left out. Its error is visit's or the context's.
func (c *Crawl) All(pages []*read.Page, limit int, visit func(*read.Page) error) (account Account, err error) {
	known, texts := map[string]bool{}, map[string]string{}
	var waiting []Target
	var candidates []Candidate
	for {
		for _, page := range pages {
			known[index.PageKey(page.URL)] = true
			candidates = append(candidates, Candidate{page.URL, page.Title, MarksOf(page)})
		}
		for _, skipped := range c.PassedOver() {
			if !known[skipped.URL] {
				known[skipped.URL], account.Skipped = true, append(account.Skipped, skipped)
			}
		}
		for _, link := range c.Links {
			if key := index.PageKey(link.URL); !known[key] && c.Scope.MayBePage(link.URL) {
				address, _, _ := strings.Cut(link.URL, "#")
				known[key], waiting, candidates = true, append(waiting, Target{URL: address}), append(candidates, Candidate{URL: address})
			}
		}
		others, _ := c.Scope.OtherEditions(candidates, Edition{})
		reasons := map[string]string{}
		for _, other := range others {
			reasons[other.URL] = other.Reason
		}
		skips := func(address string) bool {
			if reasons[address] != "" {
				account.Skipped = append(account.Skipped, Skipped{address, reasons[address]})
			}
			return reasons[address] != ""
		}
		waiting = slices.DeleteFunc(waiting, func(t Target) bool { return skips(t.URL) })
		for _, page := range pages {
			if first := texts[page.Clean.SanitizedHash]; first == page.URL {
				continue // A redirect has led to it again.
			} else if page.Note == "" && first != "" {
				reasons[page.URL] = SameText
			}
			if limit > 0 && !skips(page.URL) {
				texts[page.Clean.SanitizedHash] = page.URL
				limit--
				if err := visit(page); err != nil {
					return account, err
				}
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
