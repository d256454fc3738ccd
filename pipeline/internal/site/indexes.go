package site

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/xml"
	"io"
	"slices"
	"strings"

	"golang.org/x/net/html/charset"
)

// maxSitemaps bounds the parts of a sitemap index that one topic reads.
const maxSitemaps = 3

func guess(address string, skim func(*document)) target {
	return target{url: address, accept: "*/*", skim: skim, guessed: true}
}

// readIndexes asks for every index that the site may have, all at once.
func (s *search) readIndexes(ctx context.Context) {
	top, origin := s.scope.prefix, s.scope.origin()
	targets := []target{guess(top+"llms.txt", skimLLMs)}
	switch {
	case s.hints.sphinx != "":
		targets = slices.Insert(targets, 0, guess(s.hints.sphinx+"objects.inv", skimInventory))
	case s.hints.mkdocs != "":
		targets = slices.Insert(targets, 0, guess(s.hints.mkdocs+"search/search_index.json", skimMkDocs))
	case s.hints.doxygen != "": // its menu is made by scripts, so no link leads to these
		for _, list := range [...]string{"pages.html", "modules.html", "topics.html", "annotated.html"} {
			targets = append(targets, guess(s.hints.doxygen+list, skimPage))
		}
	default:
		targets = append(targets, guess(top+"sitemap.xml", skimSitemap), guess(top+"objects.inv", skimInventory), guess(top+"search/search_index.json", skimMkDocs))
	}
	if top != origin && !s.scope.isLocal() {
		targets = append(targets, guess(origin+"llms.txt", skimLLMs))
	}
	s.addIndexes(ctx, s.getAll(ctx, s.affordable(targets)))
	if s.listed || s.scope.isLocal() {
		return
	}

	var sitemaps []string
	for _, address := range append(s.reader.Client().Sitemaps(ctx, origin), top+"sitemap.xml", origin+"sitemap.xml") {
		if !slices.ContainsFunc(targets, func(t target) bool { return t.url == address }) && !slices.Contains(sitemaps, address) {
			sitemaps = append(sitemaps, address)
		}
	}
	s.addIndexes(ctx, s.getAll(ctx, s.likeliestSitemaps(sitemaps)))
}

func (s *search) addIndexes(ctx context.Context, indexes []*document) {
	var parts []string
	for _, d := range indexes {
		s.addIndex(d)
		parts = append(parts, d.sitemaps...)
	}
	for _, d := range s.getAll(ctx, s.likeliestSitemaps(parts)) {
		s.addIndex(d)
	}
}

func (s *search) addIndex(d *document) {
	if s.frontier.add(s, d) == 0 {
		return
	}
	s.listed = true
	s.hasLLMs = s.hasLLMs || strings.HasSuffix(d.url, "/llms.txt")
	if top, isInventory := strings.CutSuffix(d.url, "objects.inv"); isInventory {
		s.hints.sphinx = top
	}
}

// likeliestSitemaps returns a few of the site's own sitemaps, those named like the site's folder or the topic first.
func (s *search) likeliestSitemaps(addresses []string) []target {
	origin := s.scope.origin()
	folder, _, _ := strings.Cut(strings.TrimPrefix(s.scope.prefix, origin), "/")
	var likely, others []target
	for _, address := range addresses {
		switch name, own := strings.CutPrefix(address, origin); {
		case !own:
		case folder != "" && strings.Contains(name, folder), strings.Contains(name, "doc"), s.topic.Match(name).Words != 0:
			likely = append(likely, guess(address, skimSitemap))
		default:
			others = append(others, guess(address, skimSitemap))
		}
	}
	likely = append(likely, others...)
	return s.affordable(likely[:min(len(likely), maxSitemaps)])
}

// affordable cuts a list of guesses so that a small allowance keeps most of itself for pages.
func (s *search) affordable(guesses []target) []target {
	return guesses[:max(0, min(len(guesses), s.allowance/3))]
}

// skimLLMs reads an llms.txt. Many servers answer any address with an HTML page; that is none.
func skimLLMs(d *document) {
	d.isIndex = true
	text := d.text()
	if strings.HasPrefix(strings.TrimSpace(text), "<") && isHTML(d.response) {
		return
	}
	skimMarkdown(d, text)
	addresses := newResolver(d.url)
	for line := range strings.Lines(text) {
		// The format asks for Markdown links, but bare addresses are common.
		if at := strings.Index(line, "http"); at >= 0 && !strings.Contains(line, "](") {
			address := strings.TrimRight(strings.Fields(line[at:])[0], ":,.>")
			d.links = append(d.links, link{url: addresses.resolve(address), context: line})
		}
	}
	d.isIndex = true
}

// skimSitemap reads a sitemap or an index of sitemaps.
func skimSitemap(d *document) {
	d.isIndex = true
	decoder := xml.NewDecoder(bytes.NewReader(d.response.Body))
	decoder.Strict = false
	decoder.CharsetReader = func(label string, input io.Reader) (io.Reader, error) { return charset.NewReaderLabel(label, input) }
	var sitemap struct {
		Pages []string `xml:"url>loc"`
		Parts []string `xml:"sitemap>loc"`
	}
	_ = decoder.Decode(&sitemap) // what a damaged one lists before its fault is still of use
	addresses := newResolver(d.url)
	for _, address := range rehome(sitemap.Pages, d.url) {
		d.links = append(d.links, link{url: addresses.resolve(address)})
	}
	for _, address := range sitemap.Parts {
		d.sitemaps = append(d.sitemaps, addresses.resolve(address))
	}
}

// rehome makes the sitemap of a mirror, which still names the original's pages, name the mirror's.
func rehome(pages []string, sitemap string) []string {
	if len(pages) == 0 {
		return nil
	}
	origin := scope{sitemap}.origin()
	common := strings.TrimSpace(pages[0])
	for i, address := range pages {
		pages[i] = strings.TrimSpace(address)
		if strings.HasPrefix(pages[i], origin) {
			return pages
		}
		for !strings.HasPrefix(pages[i], common) {
			common = common[:len(common)-1]
		}
	}
	if common = common[:strings.LastIndexByte(common, '/')+1]; strings.Count(common, "/") < 3 {
		return pages
	}
	for i, address := range pages {
		pages[i] = "./" + address[len(common):]
	}
	return pages
}

// skimMkDocs reads MkDocs' search index, which holds the text of every section.
func skimMkDocs(d *document) {
	d.isIndex = true
	var index struct {
		Docs []struct{ Location, Title, Text string }
	}
	if json.Unmarshal([]byte(d.text()), &index) != nil {
		return
	}
	addresses := newResolver(strings.TrimSuffix(d.url, "search/search_index.json"))
	for _, section := range index.Docs {
		d.links = append(d.links, link{url: addresses.resolve(section.Location), label: section.Title, context: section.Text})
		d.prose += len(section.Text)
	}
}

// preferTwins returns each page's Markdown version where the site offers one, else the page.
func (s *search) preferTwins(ctx context.Context, readings []reading) []*document {
	documents := make([]*document, len(readings))
	var wanted []int
	for i, r := range readings {
		if documents[i] = r.document; s.twinOf(r.document) != "" && s.allowance > 0 {
			wanted = append(wanted, i)
			s.allowance--
		}
	}
	for n, twin := range each(wanted, func(i int) (*document, error) { return s.get(ctx, guessedPage(s.twinOf(documents[i]))) }) {
		if page := documents[wanted[n]]; twin.err == nil && s.isTwin(twin.value) && twin.value.prose*2 > page.prose {
			documents[wanted[n]] = twin.value
		}
	}
	return documents
}

func guessedPage(address string) target {
	t := pageAt(address)
	t.guessed = true
	return t
}

func (s *search) isTwin(d *document) bool {
	return s.scope.holds(d.url) && !isHTML(d.response) && d.prose > 0
}

// twinOf returns where an HTML page's Markdown version may be, or "".
func (s *search) twinOf(d *document) string {
	switch {
	case !isHTML(d.response):
		return ""
	case s.scope.holds(d.twin):
		return d.twin
	case !s.hasLLMs || strings.Contains(d.url, "?"):
		return ""
	case strings.HasSuffix(d.url, "/"):
		return d.url + "index.html.md"
	}
	return d.url + ".md"
}
