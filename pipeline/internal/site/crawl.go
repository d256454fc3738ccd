package site

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

// Crawl calls visit with each content page of a site or folder, at most limit
// of them if that is positive. Pages that cannot be read are passed over. The
// error is the root's, visit's or the context's.
func (e *Explorer) Crawl(ctx context.Context, root string, limit int, visit func(*read.Page) error) error {
	_, err := e.CrawlAll(ctx, root, limit, visit)
	return err
}

// Crawled is what a crawl did not bring.
type Crawled struct {
	Failures []error
	// Left is how many known pages were not fetched because of the limit.
	Left int
}

// CrawlAll is [Explorer.Crawl] with an account of what was passed over. A
// site's pages come nearest to the root first, a folder's in order of name.
func (e *Explorer) CrawlAll(ctx context.Context, root string, limit int, visit func(*read.Page) error) (Crawled, error) {
	address, err := fetch.Normalize(root)
	if err != nil {
		return Crawled{}, err
	}
	if limit <= 0 {
		limit = math.MaxInt32
	}
	// Index pages and dead links cost requests too, and a site can make up addresses without end.
	c := crawl{search: e.newSearch(Request{Fresh: true, MaxRequests: DefaultMaxRequests + 3*min(limit, 1<<20)}), room: limit, visit: visit, seen: map[string]bool{}}
	if fetch.IsFolder(address) {
		err = c.folder(ctx, address)
	} else {
		err = c.site(ctx, address)
	}
	return Crawled{Failures: c.failures, Left: c.left}, errors.Join(err, ctx.Err())
}

type crawl struct {
	*search
	room, left int
	visit      func(*read.Page) error
	seen       map[string]bool // the hashes of the pages visited
}

func (c *crawl) folder(ctx context.Context, root string) error {
	c.scope = folderScope(root)
	addresses, err := c.listFolder(ctx)
	for err == nil && len(addresses) > 0 && c.room > 0 && ctx.Err() == nil {
		n := min(len(addresses), fetch.MaxPerHost, c.room)
		err = c.read(ctx, addresses[:n])
		addresses = addresses[n:]
	}
	c.left = len(addresses)
	return err
}

func (c *crawl) site(ctx context.Context, root string) error {
	if err := c.enter(ctx, root); err != nil && !c.listed {
		return err
	}
	for _, front := range c.readings[:min(len(c.readings), c.room)] {
		p, err := c.decode(ctx, front.document)
		if err != nil {
			return err
		}
		if err := c.offer(p); err != nil {
			return err
		}
	}
	next := 0
	for next < len(c.frontier.all) && c.room > 0 && c.allowance > 0 && ctx.Err() == nil {
		var addresses []string
		for ; next < len(c.frontier.all) && len(addresses) < min(fetch.MaxPerHost, c.room); next++ {
			if candidate := c.frontier.all[next]; !candidate.taken {
				addresses = append(addresses, candidate.url)
			}
		}
		c.allowance -= len(addresses)
		if err := c.read(ctx, addresses); err != nil {
			return err
		}
	}
	c.left = len(slices.DeleteFunc(c.frontier.all[next:], func(c *candidate) bool { return c.taken }))
	return nil
}

// read fetches and converts pages at once, and visits them in order. Nothing is remembered: each is wanted once.
func (c *crawl) read(ctx context.Context, addresses []string) error {
	type reading struct {
		document *document
		page     *read.Page
	}
	for _, result := range each(addresses, func(address string) (r reading, err error) {
		if r.document, err = c.load(ctx, pageAt(address)); err == nil && !r.document.isIndex && c.scope.holds(r.document.url) {
			r.page, err = c.reader.Decode(ctx, r.document.response)
		}
		return r, err
	}) {
		d, p := result.value.document, result.value.page
		if result.err != nil {
			c.failures = append(c.failures, result.err)
			continue
		}
		if d.opaque && p != nil {
			d = skimConverted(d, p)
		}
		if c.scope.holds(d.url) {
			for _, l := range d.links {
				c.frontier.candidate(c.search, l.url)
			}
		}
		if p != nil {
			if err := c.offer(p); err != nil {
				return err
			}
		}
	}
	return nil
}

// offer visits a page, unless the same text was visited under another address.
func (c *crawl) offer(p *read.Page) error {
	if p.Note == "" && c.seen[p.Clean.SanitizedHash] {
		return nil
	}
	c.seen[p.Clean.SanitizedHash] = true
	c.room--
	return c.visit(p)
}
