package manual

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/rank"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/sanitize"
)

// siteMap is what a site's indexes and menus say of its pages, read or not. It steers, and is never shown.
type siteMap struct {
	links []document.Link
	// tried are the pages that gave nothing, or were another's copy.
	tried []string
	// whole is the address of the whole site in one file, where it may have one.
	whole string

	known map[document.Link]bool
}

func (m *siteMap) encode() string {
	var out index.Encoder
	out.String(m.whole)
	out.Strings(m.tried)
	out.Int(len(m.links))
	for _, link := range m.links {
		out.String(link.URL, link.Label, link.Context)
	}
	return string(out)
}

func decodeMap(record string) *siteMap {
	in := index.NewDecoder(record)
	m := &siteMap{whole: in.String(), tried: in.Strings()}
	for range in.Count() {
		m.links = append(m.links, document.Link{URL: in.String(), Label: in.String(), Context: in.String()})
	}
	return m
}

// add takes in a crawl's links. A label is sanitized, and of the text around it only the words are kept, in no order.
func (m *siteMap) add(crawl *site.Crawl, sanitizer *sanitize.Sanitizer) {
	if m.known == nil {
		m.known = map[document.Link]bool{}
		for _, link := range m.links {
			m.known[link] = true
		}
	}
	for _, link := range crawl.Links {
		if link.Context != "" {
			link.Context = strings.Join(slices.Sorted(strings.FieldsSeq(link.Context)), " ")
		}
		if m.known[link] || !crawl.Scope.MayBePage(link.URL) {
			continue
		}
		m.known[link] = true
		if strings.Contains(link.Label, " ") {
			link.Label = sanitizer.Line(text.Shorten(link.Label, 200)).String()
		}
		m.links = append(m.links, link)
	}
	crawl.Links = nil
}

// unreadPage is a page that is known and not fetched, with what is said of it.
type unreadPage struct {
	address string
	said    []document.Link
}

// unreadPages returns them in the order in which they became known.
func (m *siteMap) unreadPages(scope site.Scope, read []*index.Analysis) (pages []*unreadPage) {
	byKey := map[string]*unreadPage{}
	for _, address := range m.tried {
		byKey[index.PageKey(address)] = nil
	}
	for _, page := range read {
		byKey[index.PageKey(page.URL)] = nil
	}
	note := func(link document.Link) {
		key := index.PageKey(link.URL)
		page, known := byKey[key]
		if !known {
			if address, _, _ := strings.Cut(link.URL, "#"); scope.MayBePage(address) {
				page = &unreadPage{address: address}
				pages = append(pages, page)
			}
			byKey[key] = page
		}
		if page != nil {
			page.said = append(page.said, link)
		}
	}
	for _, link := range m.links {
		note(link)
	}
	for _, page := range read {
		for _, link := range page.Links {
			note(link)
		}
	}
	return pages
}

// asDocument makes a page of what is said of it: a section for each label, so that the map is ranked as a manual is.
func (u *unreadPage) asDocument() *document.Document {
	d := &document.Document{Origin: document.Origin{URL: u.address}, Sections: []document.Section{{Parent: -1}}}
	seen := map[[2]string]bool{}
	for _, link := range u.said {
		if said := [2]string{link.Label, link.Context}; !seen[said] {
			seen[said] = true
			if !strings.Contains(link.URL, "#") && d.Title == "" {
				d.Title, d.Sections[0].Name = link.Label, link.Label
			}
			n := len(d.Passages)
			d.Sections = append(d.Sections, document.Section{Level: 1, Name: link.Label, First: n, End: n + 1})
			d.Passages = append(d.Passages, document.Passage{Text: link.Label + " " + link.Context, Headings: []string{link.Label}, Section: n + 1})
		}
	}
	return d
}

// choose returns at most count pages to fetch: those that the question ranks best, and then those most linked to.
func choose(pages []*unreadPage, q *question.Question, subject []string, count int) []site.Target {
	documents := make([]*document.Document, len(pages))
	for i, page := range pages {
		documents[i] = page.asDocument()
	}
	source := rank.Source{Passages: index.InMemory(documents...), Subject: subject}
	promise := rank.Pages(q, source)
	order := make([]int, len(pages))
	for i, page := range pages {
		order[i] = i
		promise[i] = (promise[i] + 0.01) * (1 + 0.05*math.Log(float64(len(page.said))))
		if strings.HasSuffix(strings.ToLower(page.address), ".pdf") || strings.Contains(page.address, "?") {
			promise[i] /= 4 // A PDF takes seconds to convert, and is most often the site over again.
		}
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(promise[b], promise[a]) })
	var targets []site.Target
	for _, i := range order[:min(count, len(order))] {
		targets = append(targets, site.Target{URL: pages[i].address})
	}
	return targets
}
