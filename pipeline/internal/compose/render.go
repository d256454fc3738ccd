package compose

import (
	"cmp"
	"math"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
)

const (
	// NothingFound is the one line of a section that has no passage.
	NothingFound = library.NothingFound

	sourcesHeading = "## Sources"
	omission       = "[…]\n\n"
)

// frameSize is the size of a reference without passages, at its largest.
func frameSize() int {
	size := len(sourcesHeading + "\n\n")
	for _, s := range readingOrder() {
		size += len(s.heading() + "\n\n")
	}
	return size + 3*len(NothingFound+"\n\n")
}

// render lays the chosen passages out. With links they keep those that lead to other pages.
func render(sources []*source, chosen []*passage, notes string, links bool) (markdown string, quoted []Quoted) {
	var out strings.Builder
	texts := map[*source][]string{}
	for _, s := range readingOrder() {
		out.WriteString(s.heading() + "\n\n")
		passages := inReadingOrder(sources, chosen, s)
		if len(passages) == 0 {
			out.WriteString(NothingFound + "\n\n")
		}
		for i, p := range passages {
			g := p.group()
			if i == 0 || passages[i-1].group() != g {
				out.WriteString(g.label())
			} else if passages[i-1].index+1 != p.index && !p.isSignature() {
				out.WriteString(omission)
			}
			text := p.text
			if links {
				text = joinBlocks(p.blocks, p.node.source.leadsElsewhere).text
			}
			out.WriteString(text + "\n\n")
			texts[p.node.source] = append(texts[p.node.source], text)
			if i == len(passages)-1 || passages[i+1].group() != g {
				out.WriteString(g.citation())
			}
		}
	}
	out.WriteString(sourcesHeading + "\n\n")
	for _, s := range sources {
		if len(texts[s]) > 0 {
			out.WriteString(s.listing())
			quoted = append(quoted, Quoted{Page: s.page, Text: strings.Join(texts[s], "\n\n")})
		}
	}
	return out.String() + notes, quoted
}

// inReadingOrder returns a section's passages page by page. A page that is about
// the topic keeps its author's order. Of another, the introduction comes first,
// then the part most about the topic, then its other parts by relevance, each in its own order.
func inReadingOrder(sources []*source, chosen []*passage, s section) []*passage {
	var ordered []*passage
	for _, source := range sources {
		var passages []*passage
		rank := map[*node]float64{}
		for _, p := range chosen {
			if p.node.source != source {
				continue
			}
			if p.section == s {
				passages = append(passages, p)
			}
			if s != overview && !source.isAbout {
				rank[p.node.part()] = max(rank[p.node.part()], p.rank())
			}
		}
		slices.SortFunc(passages, func(a, b *passage) int {
			return cmp.Or(cmp.Compare(rank[b.node.part()], rank[a.node.part()]), cmp.Compare(a.index, b.index))
		})
		ordered = append(ordered, passages...)
	}
	return ordered
}

// part returns the piece of the page that a node moves with: the focus, or a top-level section.
func (n *node) part() *node {
	for n != n.source.focus && !n.isTop() && !n.parent.isTop() {
		n = n.parent
	}
	return n
}

func (p *passage) rank() float64 {
	switch part := p.node.part(); {
	case part.isTop():
		return math.Inf(1)
	case part == part.source.focus:
		return math.MaxFloat64
	}
	return p.score
}

// label is the heading over a group: the source's own, and its parent's where that alone says nothing.
func (g group) label() string {
	if g.section == overview {
		return ""
	}
	n := g.node.shown()
	name := n.name
	switch {
	case n.isTop():
		name = n.source.name()
	case isStockHeading(name) && n.parent.isTop():
		name = n.source.name() + ": " + name
	case isStockHeading(name):
		name = n.parent.name + ": " + name
	}
	return "### " + escape(shorten(cmp.Or(name, n.source.name()), 80)) + "\n\n"
}

func isStockHeading(title string) bool {
	switch strings.ToLower(title) {
	case "synopsis", "options", "parameters", "notes", "example", "examples", "usage", "commands", "outputs", "compatibility", "caveats":
		return true
	}
	return isIntroduction(title)
}

func (g group) citation() string {
	s := g.node.source
	address := s.page.URL
	for n := g.node; n != nil; n = n.parent {
		if n.anchor != "" {
			address += "#" + n.anchor
			break
		}
	}
	label := shorten(s.name(), 48)
	if n := g.node.shown(); g.section == overview && !n.isTop() && n.name != s.name() { // no label above names the heading
		label += ": " + shorten(n.name, 48)
	}
	return "Source: " + link(label, address) + "\n\n"
}

// listing is a source's line under "## Sources".
func (s *source) listing() string {
	line := "- " + link(shorten(cmp.Or(s.title, s.name()), 100), s.page.URL)
	if s.page.Package != "" && s.page.Version != "" {
		line += ", " + escape(s.page.Package+" "+s.page.Version)
	}
	return line + "\n"
}

// name is a page's title without the site's name after it.
func (s *source) name() string {
	name := strings.TrimSuffix(s.title, " Manual Page")
	for _, separator := range []string{" — ", " | ", " · ", " - "} {
		if at := strings.LastIndex(name, separator); at > 0 {
			return name[:at]
		}
	}
	if u, err := url.Parse(s.page.URL); name == "" && err == nil {
		return strings.Trim(u.Host+"/"+path.Base("/"+u.Path), "/")
	}
	return name
}

func (s *source) leadsElsewhere(address string) bool {
	target, _, _ := strings.Cut(address, "#")
	return target != s.page.URL && hasAnyPrefix(target, "http://", "https://")
}

func link(label, address string) string {
	var out strings.Builder
	for i := range len(address) {
		if c := address[i]; c <= ' ' || strings.IndexByte("()<>\\`", c) >= 0 {
			out.WriteString(strings.ReplaceAll(url.QueryEscape(address[i:i+1]), "+", "%20"))
		} else {
			out.WriteByte(c)
		}
	}
	return "[" + escape(label) + "](" + out.String() + ")"
}
