package rank

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
)

// Layout says how an excerpt is written out.
type Layout struct {
	// Holder names what a hit lies in: a manual's address, or an entry's path. Each holder's text is wrapped apart.
	Holder func(Hit) string
	// ID is what `read` takes for a hit's section.
	ID func(Hit) string
	// Note, if set, may add a word to a page's title, such as that it has expired.
	Note func(Hit) string
	// Wrap marks text as outside material. hits are those that it quotes or names.
	Wrap func(holder string, hits []Hit, text string) string
}

// Render writes the quotes page by page, the best page first and each in reading
// order, with each address once. The next sections stand at the end.
func (l Layout) Render(e Excerpt) string {
	var out strings.Builder
	quotes := l.Ordered(e.Quotes)
	for len(quotes) > 0 {
		holder := l.Holder(quotes[0].Hit)
		count := slices.IndexFunc(quotes, func(q Quote) bool { return l.Holder(q.Hit) != holder })
		if count < 0 {
			count = len(quotes)
		}
		var hits []Hit
		for _, q := range quotes[:count] {
			hits = append(hits, q.Hit)
		}
		body := l.pages(holder, quotes[:count])
		if quotes = quotes[count:]; len(quotes) == 0 && len(e.More) > 0 {
			body, hits = body+l.more(e.More), append(hits, e.More...)
		}
		out.WriteString(l.Wrap(holder, hits, body) + "\n")
	}
	return out.String()
}

// Ordered returns the quotes in the order in which Render writes them.
func (l Layout) Ordered(quotes []Quote) []Quote {
	type placed struct {
		Quote
		holder, page, section int
	}
	first := map[string]int{}
	all := make([]placed, len(quotes))
	for i, q := range quotes {
		place := func(name string) int {
			if _, known := first[name]; !known {
				first[name] = i
			}
			return first[name]
		}
		holder := l.Holder(q.Hit)
		page := holder + "\n" + q.pageAddress()
		all[i] = placed{q, place(holder), place(page), place(page + "\n" + q.ID)}
	}
	slices.SortFunc(all, func(a, b placed) int {
		return cmp.Or(a.holder-b.holder, a.page-b.page, a.section-b.section, a.Number-b.Number)
	})
	ordered := make([]Quote, len(all))
	for i, p := range all {
		ordered[i] = p.Quote
	}
	return ordered
}

func (h Hit) pageAddress() string {
	address, _, _ := strings.Cut(h.Address(h.Page.URL), "#")
	return address
}

const longestHeading = 70

func (l Layout) pages(holder string, quotes []Quote) string {
	var out strings.Builder
	for i, q := range quotes {
		opens := i == 0 || quotes[i-1].pageAddress() != q.pageAddress()
		if opens {
			out.WriteString("# " + l.title(q.Hit) + "\n")
			// A file's address is long, and is given from the folder that the wrapper names.
			if address := q.Address(q.Page.URL); strings.HasPrefix(holder, "file:") && strings.HasSuffix(holder, "/") {
				out.WriteString("Source: " + strings.TrimPrefix(address, holder) + "\n")
			} else if address != holder && address != "" {
				out.WriteString("Source: " + address + "\n")
			}
		}
		switch {
		case opens || quotes[i-1].ID != q.ID:
			out.WriteString("## " + l.sectionTitle(q) + "[" + l.ID(q.Hit) + "]\n")
		case quotes[i-1].Number+1 != q.Number && !strings.HasSuffix(quotes[i-1].Shown, Omission):
			out.WriteString(Omission + "\n\n")
		}
		out.WriteString(q.Shown + "\n\n")
	}
	return out.String()
}

func (l Layout) title(h Hit) string {
	title := text.Shorten(h.Page.Name(), longestHeading)
	if pin := h.Page.Pin(); pin != "" {
		title += " (" + pin + ")"
	}
	if l.Note != nil {
		title += l.Note(h)
	}
	return title
}

// sectionTitle is empty where the page's title or the quote's own signature says it already.
func (l Layout) sectionTitle(q Quote) string {
	if len(q.Headings) < 2 {
		return ""
	}
	own := q.Headings[len(q.Headings)-1]
	if first, _, _ := strings.Cut(q.Shown, "\n"); strings.HasPrefix(first, "**") && strings.Contains(first, own) {
		return ""
	}
	return text.Shorten(own, longestHeading) + " "
}

func (l Layout) more(hits []Hit) string {
	var out strings.Builder
	out.WriteString(moreHeading)
	for _, hit := range hits {
		out.WriteString(l.moreLine(hit))
	}
	return out.String()
}

// size is measured on the rendered text, so that no overhead can be forgotten.
func (l Layout) size(e Excerpt) int { return len(l.Render(e)) }

// Tokens returns the budget that one passage needs.
func (l Layout) Tokens(hit Hit) int {
	return text.Tokens(l.Render(Excerpt{Quotes: []Quote{{hit, hit.Text}}}))
}

const moreHeading = "More:\n"

func (l Layout) moreLine(hit Hit) string {
	return "- " + text.Shorten(hit.Heading(), longestHeading) + " [" + l.ID(hit) + "]\n"
}

// cost returns about what a quote adds to others: its size beside the one with which it shares most.
func (l Layout) cost(others []Quote, q Quote) int {
	for _, shares := range []func(Quote) bool{
		func(other Quote) bool { return other.Page == q.Page && other.ID == q.ID },
		func(other Quote) bool { return other.Page == q.Page },
		func(other Quote) bool { return other.Source == q.Source },
	} {
		if at := slices.IndexFunc(others, shares); at >= 0 {
			near := Quote{Hit: others[at].Hit}
			return l.size(Excerpt{Quotes: []Quote{near, q}}) - l.size(Excerpt{Quotes: []Quote{near}})
		}
	}
	return l.size(Excerpt{Quotes: []Quote{q}})
}
