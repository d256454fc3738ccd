package site

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/rules"
)

// maxListings bounds the sitemaps, and the contents pages, that one survey reads.
const maxListings = 3

// Survey is what a site says of itself, beside the crawl's Links.
type Survey struct {
	// Pages are those that were read on the way: the front page first, if there is one.
	Pages []*read.Page
	// Whole is the address of the whole site in one file, where it may have one.
	Whole string
}

// Survey reads a site's root, which may be a content page or an index, and the
// site's own indexes. It sets the scope. Its error is the root's.
func (c *Crawl) Survey(root string) (s Survey, err error) {
	first := c.Read(Target{URL: root})[0]
	switch {
	case first.Err == nil:
		c.Scope = scopeOf(root, first.response.URL, c.Links)
	case isMissingFrontPage(first.Err, root): // It may still have indexes.
		c.Scope = folderScope(root)
	default:
		return s, first.Err
	}
	listed := false
	take := func(targets ...Target) {
		// A small allowance keeps most of itself for pages.
		for _, v := range c.Read(targets[:max(0, min(len(targets), c.Left()/3))]...) {
			if v.Page != nil {
				s.Pages = append(s.Pages, v.Page)
			} else if slices.ContainsFunc(v.links, func(l document.Link) bool { return c.Scope.MayBePage(l.URL) }) {
				if listed = true; strings.HasSuffix(v.URL, "/llms.txt") {
					s.Whole = strings.TrimSuffix(v.URL, "llms.txt") + "llms-full.txt"
				}
			}
		}
	}
	if first.Err == nil && index.PageKey(first.response.URL) != index.PageKey(string(c.Scope)) {
		take(guess(string(c.Scope)))
	}
	if first.Page != nil {
		s.Pages = append(s.Pages, first.Page)
	}
	take(c.likelyIndexes(s.Pages)...)
	if !listed && !c.Scope.isLocal() {
		sitemaps := append(c.reader.Client().Sitemaps(c.ctx, c.Scope.origin()), string(c.Scope)+"sitemap.xml", c.Scope.origin()+"sitemap.xml")
		take(c.likeliestSitemaps(sitemaps)...)
	}
	take(c.likeliestSitemaps(c.linked(func(l document.Link) bool { return l.Label == "" && isSitemap(l.URL) }))...)
	if !slices.ContainsFunc(c.Links, func(l document.Link) bool { return l.Context != "" }) {
		contents := c.linked(func(l document.Link) bool { return c.Scope.MayBePage(l.URL) && isIndexLabel(l.Label) })
		for _, address := range contents[:min(len(contents), maxListings)] {
			take(Target{URL: address})
		}
	}
	if first.Err != nil && !listed {
		return s, first.Err
	}
	return s, c.ctx.Err()
}

func guess(address string) Target { return Target{URL: address, guessed: true} }

func isMissingFrontPage(err error, address string) bool {
	failure, ok := errors.AsType[*fetch.Error](err)
	return ok && (failure.Status == http.StatusNotFound || failure.Status == http.StatusForbidden) &&
		(strings.HasSuffix(address, "/") || extension(address) == "" || strings.Count(address, "/") < 3)
}

// likelyIndexes recognizes a generator by its scripts and styles, which lie in the site's top folder.
func (c *Crawl) likelyIndexes(pages []*read.Page) []Target {
	own := []string{string(c.Scope) + "objects.inv", string(c.Scope) + "search/search_index.json"}
	for _, page := range pages {
		for _, asset := range page.Assets {
			if top, _, found := strings.Cut(asset, "_static/"); found {
				own = []string{top + "objects.inv", top + "searchindex.js"}
			} else if top, found := strings.CutSuffix(asset, "doxygen.css"); found { // Its menu is made by scripts, so no link leads to these.
				own = []string{top + "pages.html", top + "modules.html", top + "topics.html", top + "annotated.html"}
			}
			for _, script := range [...]string{"search/main.js", "assets/javascripts/bundle."} {
				if top, _, found := strings.Cut(asset, script); found {
					own = []string{top + "search/search_index.json"}
				}
			}
		}
	}
	own = append(own, string(c.Scope)+"llms.txt")
	if string(c.Scope) != c.Scope.origin() && !c.Scope.isLocal() {
		own = append(own, c.Scope.origin()+"llms.txt")
	}
	var targets []Target
	for _, address := range own {
		if strings.HasPrefix(address, c.Scope.origin()) {
			targets = append(targets, guess(address))
		}
	}
	return targets
}

// pageSuffix returns how the addresses of a Sphinx site's pages end.
func (c *Crawl) pageSuffix() string {
	if len(c.linked(func(l document.Link) bool { return c.Scope.Holds(l.URL) && extension(l.URL) == ".html" })) > 0 {
		return ".html"
	}
	return "/"
}

// linked returns the addresses of the wanted links, each once.
func (c *Crawl) linked(wanted func(document.Link) bool) (addresses []string) {
	seen := map[string]bool{}
	for _, link := range c.Links {
		if link.URL, _, _ = strings.Cut(link.URL, "#"); !seen[link.URL] && wanted(link) {
			seen[link.URL], addresses = true, append(addresses, link.URL)
		}
	}
	return addresses
}

// likeliestSitemaps returns a few of the site's own sitemaps, those named like its folder first.
func (c *Crawl) likeliestSitemaps(addresses []string) []Target {
	origin := c.Scope.origin()
	folder, _, _ := strings.Cut(strings.TrimPrefix(string(c.Scope), origin), "/")
	var likely, others []Target
	for _, address := range addresses {
		switch name, own := strings.CutPrefix(address, origin); {
		case !own:
		case folder != "" && strings.Contains(name, folder), strings.Contains(name, "doc"):
			likely = append(likely, guess(address))
		default:
			others = append(others, guess(address))
		}
	}
	likely = append(likely, others...)
	return likely[:min(len(likely), maxListings)]
}

var indexLabels = rules.SiteWords("index labels")

func isIndexLabel(label string) bool {
	words := strings.Fields(strings.ToLower(label))
	return len(words) > 0 && len(words) <= 3 && indexLabels.Has(words[len(words)-1])
}
