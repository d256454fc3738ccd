package manual

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
)

const (
	// FreshFor is how long a site's pages are believed, as a reference's are.
	FreshFor = 90 * 24 * time.Hour
	// maxRendered bounds the pages of one question that a browser renders: each takes seconds.
	maxRendered = 7
	// mostPages ends the crawl of a site that makes up addresses without end.
	mostPages = 20_000
	// decisive is how many of the best passages decide which pages are checked for changes.
	decisive = 20
)

// Visit asks for a site's manual, grown as far as a question needs.
type Visit struct {
	Root string
	// Begin, if set, is called when the cache will not do.
	Begin func()
	Pin
	// Named holds what the question calls the site's subject.
	Named []string
	// MaxAge, if set, is the age from which a page is asked about, in place of FreshFor.
	MaxAge time.Duration
	// Question chooses the pages. With nil, all are read.
	Question *question.Question
	// Requests is the most that a question may make. With 0 the manual is used as it is.
	Requests int
	// Check asks the site now whether the pages that matter have changed.
	Check bool
	// Insist takes a page's new text even if it has nothing in common with the cached one.
	Insist bool
}

// Effort is what a visit cost, and which pages it could not read.
type Effort struct {
	Spent    int
	Failures []error
}

// Site returns a site's manual. It makes no request if what the cache holds answers strongly and
// has not expired. The error is the root's own, or the context's.
func (c *Cache) Site(ctx context.Context, v Visit) (*Manual, Effort, error) {
	source := Info{Key: keyOf(index.PageKey(v.Root), v.Package, v.Version), Kind: Site, Version: v.Version}
	g := &growth{Cache: c, Visit: v, since: c.Now().Add(-cmp.Or(v.MaxAge, FreshFor)), asked: map[string]bool{}, wanted: site.Edition{Version: v.Version}}
	if v.Question != nil {
		g.wanted = site.EditionFor(v.Question.Text, v.Version)
	}
	_, local := fetch.LocalPath(v.Root)
	defer c.lock(source)()
	info := c.editionOf(source, g.wanted)
	var m *Manual
	if !local { // Nothing would notice that its files have changed.
		m = c.reopen(ctx, info.fileName())
	}
	if m != nil && v.Question != nil && (v.Requests == 0 || c.reader.Client().Offline() || g.isAnsweredBy(m)) && m.Err() == nil {
		return m, Effort{}, nil
	}
	if v.Begin != nil {
		v.Begin()
	}
	if m != nil {
		defer m.Close()
		g.draft, _ = c.redraft(ctx, m) // A damaged one is begun again.
	}
	if g.draft == nil {
		g.draft = newDraft(info)
	}
	g.siteMap = decodeMap(g.meta["map"])
	if v.Question == nil {
		v.Requests = 3 * mostPages
	}
	g.crawl = site.NewCrawl(ctx, c.reader, v.Requests)
	err := g.grow(ctx)
	g.Spent = g.crawl.Requests()
	if err = cmp.Or(ctx.Err(), err); err != nil {
		// What has expired is better than nothing, and says how old it is.
		if m != nil && !v.Check && ctx.Err() == nil {
			if m = c.open(info.fileName()); m != nil {
				g.Failures = append(g.Failures, err)
				return m, g.Effort, nil
			}
		}
		return nil, g.Effort, err
	}
	g.finish()
	c.file(g.draft, source, g.wanted)
	if local {
		m, _ := c.inMemory(g.draft)
		return m, g.Effort, nil
	}
	return c.save(g.draft), g.Effort, nil
}

// growth is one visit to a site's manual.
type growth struct {
	*Cache
	Visit
	Effort
	*draft
	siteMap *siteMap
	crawl   *site.Crawl
	wanted  site.Edition
	// since is the time before which nothing that was fetched is believed.
	since time.Time
	// asked holds the addresses of this visit, so that a passing fault is not met twice.
	asked    map[string]bool
	rendered int
	// places and texts find a page by its address and by its hash, while a round's pages are taken in.
	places map[string]int
	texts  map[string]bool
}

func (g *growth) isAnsweredBy(m *Manual) bool {
	if g.Check || m.Read.Before(g.since) {
		return false
	}
	if m.Unread == 0 && !m.oldest.Before(g.since) {
		return true
	}
	ranking, err := g.rank(m)
	return err == nil && len(g.stale(ranking)) == 0 && (ranking.Confidence == rank.Strong || m.Unread == 0)
}

func (g *growth) isStale(page document.Origin) bool {
	return !g.asked[page.URL] && (g.Check || page.FetchedAt.Before(g.since))
}

func (g *growth) rank(m *Manual) (*rank.Ranking, error) {
	return rank.Rank(g.Question, []rank.Source{m.Source(g.Named...)}, rank.Options{Depth: decisive})
}

// stale returns the pages of the best passages that have to be asked about.
func (g *growth) stale(ranking *rank.Ranking) (targets []site.Target) {
	for _, hit := range ranking.Hits {
		if target := (site.Target{URL: hit.Page.URL, ETag: hit.Page.ETag, LastModified: hit.Page.LastModified}); g.isStale(hit.Page.Origin) && !slices.Contains(targets, target) {
			targets = append(targets, target)
		}
	}
	return targets
}

func (g *growth) grow(ctx context.Context) error {
	g.crawl.Scope = site.Scope(g.Address)
	if g.Check || g.Read.Before(g.since) || g.Question == nil {
		if err := g.survey(ctx); err != nil {
			return err
		}
	}
	// Few pages first, as a topic in the documentation's own words needs no more; then ever more.
	for round, width := 0, 2*fetch.MaxPerHost; g.crawl.Left() > 0 && g.rendered < maxRendered && ctx.Err() == nil; round++ {
		targets := g.next(round, width)
		if len(targets) == 0 {
			break
		}
		if err := g.fetch(ctx, targets); err != nil {
			return err
		}
		g.Progress(g.Name, len(g.pages), len(g.pages)+g.Unread)
		width += fetch.MaxPerHost
	}
	return nil
}

func (g *growth) survey(ctx context.Context) error {
	g.crawl.Scope = ""
	survey, err := g.crawl.Survey(g.Root)
	if err != nil {
		return err
	}
	g.siteMap = &siteMap{whole: survey.Whole}
	clear(g.skipped)
	g.Address, g.Read = g.reader.Sanitizer().Line(string(g.crawl.Scope)).String(), g.Now()
	_, name, _ := strings.Cut(strings.TrimSuffix(g.Address, "/"), "://")
	g.Name = cmp.Or(g.Pin.Package, name)
	title := ""
	g.startRound()
	for _, page := range survey.Pages {
		g.take(ctx, page.URL, page)
		title = cmp.Or(title, page.Title)
	}
	g.learn()
	g.Subject = question.Subject([]string{g.Pin.Package}, title, document.Host(g.Address))
	return nil
}

// next returns what to fetch in a round, or nothing when the answer is in hand.
func (g *growth) next(round, width int) []site.Target {
	unread := g.siteMap.unreadPages(g.crawl.Scope, g.pages)
	g.Unread = len(unread)
	unread = slices.DeleteFunc(unread, func(page *unreadPage) bool { return g.asked[page.address] })
	if g.Question == nil {
		return g.everything(unread)
	}
	g.named = g.siteMap.links
	m, _ := g.inMemory(g.draft)
	ranking, _ := g.rank(m) // It was built just now.
	room := min(width, g.crawl.Left())
	if stale := g.stale(ranking); len(stale) > 0 {
		return stale[:min(len(stale), room)]
	}
	// Among few pages, the best may look better than it is.
	if ranking.Confidence == rank.Strong && (round >= 2 && ranking.Support > 0.9 || round >= 1 && ranking.IsPlain()) {
		return nil
	}
	if whole := g.siteMap.whole; whole != "" && round > 0 && (len(unread) == 0 || room == g.crawl.Left()) && ranking.Confidence != rank.Strong {
		g.siteMap.whole = ""
		return []site.Target{{URL: whole}}
	}
	return choose(unread, g.Question, m.Source(g.Named...).Subject, room)
}

// everything returns the next of all pages: those that are out of date, and those not yet read.
func (g *growth) everything(unread []*unreadPage) (targets []site.Target) {
	batch := max(256, len(g.pages)/4) // Each round goes over the whole map.
	for _, page := range g.pages {
		if g.isStale(page.Origin) {
			targets = append(targets, site.Target{URL: page.URL, ETag: page.ETag, LastModified: page.LastModified})
		}
	}
	for _, page := range unread[:min(len(unread), max(0, mostPages-len(g.pages)))] {
		targets = append(targets, site.Target{URL: page.address})
	}
	g.rendered = math.MinInt32 // The user has asked for all of it.
	return targets[:min(len(targets), batch)]
}

// fetch reads a round's pages. It fails if the site has gone down, which is not "not found".
func (g *growth) fetch(ctx context.Context, targets []site.Target) error {
	silent, gone := 0, map[string]bool{}
	g.startRound()
	for _, v := range g.crawl.Read(targets...) {
		switch kind := fetch.KindOf(v.Err); {
		case errors.Is(v.Err, site.ErrSpent):
			continue
		case v.Page != nil:
			g.take(ctx, v.URL, v.Page)
		case kind == fetch.NotFound:
			gone[v.URL] = true
			delete(g.places, v.URL)
		case kind == fetch.Unreachable:
			silent++
		}
		_, held := g.places[v.URL]
		if g.asked[v.URL] = true; !slices.Contains([]fetch.Kind{fetch.Unreachable, fetch.Wall}, fetch.KindOf(v.Err)) && !held {
			g.siteMap.tried = append(g.siteMap.tried, v.URL)
		}
		if v.Err != nil && !strings.HasSuffix(v.URL, "/llms-full.txt") {
			g.Failures = append(g.Failures, v.Err)
		}
	}
	g.pages = slices.DeleteFunc(g.pages, func(page *index.Analysis) bool { return gone[page.URL] })
	g.learn()
	if silent > 1 && silent == len(targets) && g.Question != nil {
		return g.Failures[len(g.Failures)-1]
	}
	return nil
}

// learn takes in what the crawl has found, and rules out the pages of other editions, read or not.
func (g *growth) learn() {
	g.skip(g.crawl.PassedOver()...)
	g.siteMap.add(g.crawl, g.reader.Sanitizer())
	var unread []string
	for _, page := range g.siteMap.unreadPages(g.crawl.Scope, g.pages) {
		unread = append(unread, page.address)
	}
	g.siteMap.tried = append(g.siteMap.tried, g.keepEdition(g.crawl.Scope, g.wanted, unread)...)
}

// take puts a page that was asked for at an address into the manual, in place of its older text.
func (g *growth) take(ctx context.Context, asked string, page *read.Page) {
	at, held := g.places[page.URL]
	if !held {
		at, held = g.places[asked]
	}
	if g.asked[page.URL] = true; page.Rendered {
		g.rendered++
	}
	if page.NotModified && held {
		g.pages[at].FetchedAt = page.FetchedAt
		return
	}
	analysis := analyze(g.dictionary, page, g.Pin)
	switch {
	case held:
		if err := g.reader.Displaces(ctx, asked, page, g.pages[at].Markdown, g.Insist); err != nil {
			g.Failures = append(g.Failures, err)
		} else {
			delete(g.places, g.pages[at].URL)
			delete(g.texts, g.pages[at].SanitizedHash)
			g.pages[at] = analysis
			g.place(at)
		}
	case g.texts[analysis.SanitizedHash]:
		g.skipped[page.URL] = site.SameText
	default:
		g.pages = append(g.pages, analysis)
		g.place(len(g.pages) - 1)
	}
}

func (g *growth) startRound() {
	g.places, g.texts = make(map[string]int, len(g.pages)), make(map[string]bool, len(g.pages))
	for at := range g.pages {
		g.place(at)
	}
}

func (g *growth) place(at int) {
	g.places[g.pages[at].URL], g.texts[g.pages[at].SanitizedHash] = at, true
}

func (g *growth) finish() {
	g.Unread = len(g.siteMap.unreadPages(g.crawl.Scope, g.pages))
	g.named, g.meta["map"] = g.siteMap.links, g.siteMap.encode()
}
