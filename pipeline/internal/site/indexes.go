package site

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"strings"

	"golang.org/x/net/html/charset"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// readIndex returns the links of one of a site's own indexes, and false for any other reply.
func (c *Crawl) readIndex(r *fetch.Response) (links []document.Link, isIndex bool) {
	name := r.URL[strings.LastIndexByte(r.URL, '/')+1:]
	switch {
	case name == "llms.txt":
		return readLLMs(r), true
	case name == "objects.inv":
		return readInventory(r), true
	case name == "searchindex.js":
		return readWordIndex(r, c.pageSuffix()), true
	case name == "search_index.json":
		return readMkDocs(r), true
	case isSitemap(r.URL) || strings.HasSuffix(strings.Split(r.ContentType, ";")[0], "/xml"):
		return readSitemap(r), true
	}
	return nil, false
}

func isSitemap(address string) bool {
	return extension(strings.TrimSuffix(address, ".gz")) == ".xml"
}

// readLLMs reads an llms.txt. Many servers answer any address with an HTML page; that is none.
func readLLMs(r *fetch.Response) (links []document.Link) {
	content := text.DecodeAs(r.Body, r.ContentType)
	if strings.HasPrefix(strings.TrimSpace(content), "<") && strings.Contains(strings.ToLower(content), "<html") {
		return nil
	}
	addresses := newResolver(r.URL)
	for line := range strings.Lines(content) {
		plain, found := markdown.UnlinkLine(line, nil)
		for _, link := range found {
			links = append(links, document.Link{URL: addresses.resolve(link.Address), Label: plain[link.Start:link.End], Context: plain[link.End:min(len(plain), link.End+400)]})
		}
		// The format asks for Markdown links, but bare addresses are common.
		if at := strings.Index(line, "http"); at >= 0 && len(found) == 0 {
			address := strings.Fields(line[at:])[0]
			links = append(links, document.Link{URL: addresses.resolve(strings.TrimRight(address, ":,.>")), Context: strings.Replace(line, address, "", 1)})
		}
	}
	return links
}

// readSitemap reads a sitemap or an index of sitemaps.
func readSitemap(r *fetch.Response) (links []document.Link) {
	decoder := xml.NewDecoder(bytes.NewReader(r.Body))
	decoder.Strict, decoder.CharsetReader = false, charset.NewReaderLabel
	var sitemap struct {
		Pages []string `xml:"url>loc"`
		Parts []string `xml:"sitemap>loc"`
	}
	_ = decoder.Decode(&sitemap) // what a damaged one lists before its fault is still of use
	addresses := newResolver(r.URL)
	for _, address := range append(rehome(sitemap.Pages, r.URL), sitemap.Parts...) {
		links = append(links, document.Link{URL: addresses.resolve(address)})
	}
	return links
}

// rehome makes the sitemap of a mirror, which still names the original's pages, name the mirror's.
func rehome(pages []string, sitemap string) []string {
	if len(pages) == 0 {
		return nil
	}
	origin := Scope(sitemap).origin()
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

// readMkDocs reads MkDocs' search index, which holds the text of every section.
func readMkDocs(r *fetch.Response) (links []document.Link) {
	var index struct {
		Docs []struct{ Location, Title, Text string }
	}
	if json.Unmarshal([]byte(text.Decode(r.Body)), &index) != nil {
		return nil
	}
	addresses := newResolver(strings.TrimSuffix(r.URL, "search/search_index.json"))
	for _, section := range index.Docs {
		links = append(links, document.Link{URL: addresses.resolve(section.Location), Label: section.Title, Context: section.Text})
	}
	return links
}
