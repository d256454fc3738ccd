package library

import (
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// The five sections of a researched reference, in their order.
const (
	SectionOverview = "Overview"
	SectionAPIs     = "Key APIs / Patterns"
	SectionExamples = "Usage Examples"
	SectionGotchas  = "Gotchas & Limitations"
	SectionSources  = "Sources"
)

// The lines that are a reference's frame, and no source's words.
const (
	// NothingFound is the one line of a section that has no passage.
	NothingFound = "Nothing found in the sources within the budget."
	// AlreadyHeld is the one line of a later addition's section whose passages stand above.
	AlreadyHeld = "Nothing beyond what this reference already holds."
	// Omission stands between two passages where the source has more.
	Omission = "[…]"
	// CitationPrefix begins the line that cites the passages above it.
	CitationPrefix = "Source: "

	leftOutPrefix = "Related, and not quoted: "
)

// Composition is what research says on one topic. Its text is sanitized.
type Composition struct {
	Overview, APIs, Examples, Gotchas []Excerpt
	Sources                           []Link
	// LeftOut are the sections that bear on the topic and did not fit.
	LeftOut []Link
}

// Excerpt is passages from one place.
type Excerpt struct {
	// Heading is plain text, and may be empty.
	Heading string
	// Passages are Markdown. One may be an [Omission].
	Passages []string
	Source   Link
}

// Link names a page or a section in plain text. Remark, such as a version, follows it in a list.
type Link struct{ Label, Address, Remark string }

func (l Link) String() string {
	link := markdown.Escape(l.Label)
	if l.Address != "" {
		link = markdown.LinkTo(l.Label, l.Address)
	}
	if l.Remark != "" {
		link += ", " + markdown.Escape(l.Remark)
	}
	return link
}

// Render returns the five sections, for a write.Addition's Content.
func (c Composition) Render() string {
	var out strings.Builder
	for i, excerpts := range [][]Excerpt{c.Overview, c.APIs, c.Examples, c.Gotchas} {
		out.WriteString(markdown.HeadingLine(2, []string{SectionOverview, SectionAPIs, SectionExamples, SectionGotchas}[i], ""))
		if len(excerpts) == 0 {
			out.WriteString(NothingFound + "\n\n")
		}
		for _, excerpt := range excerpts {
			out.WriteString(excerpt.Render())
		}
	}
	out.WriteString(markdown.HeadingLine(2, SectionSources, ""))
	for _, source := range c.Sources {
		out.WriteString("- " + source.String() + "\n")
	}
	var leftOut []string
	for _, section := range c.LeftOut {
		leftOut = append(leftOut, section.String())
	}
	if len(leftOut) > 0 {
		out.WriteString("\n" + leftOutPrefix + strings.Join(leftOut, "; ") + "\n")
	}
	return out.String()
}

// Render returns the excerpt as it stands in a reference, which is also its cost.
func (e Excerpt) Render() string {
	heading := ""
	if e.Heading != "" {
		heading = markdown.HeadingLine(3, markdown.Escape(e.Heading), "")
	}
	return heading + strings.Join(e.Passages, "\n\n") + "\n\n" + CitationPrefix + e.Source.String() + "\n\n"
}

// IsFrame reports whether a paragraph is a reference's structure, and no content.
func IsFrame(paragraph string) bool {
	return isFixedLine(paragraph) || Block{Text: paragraph}.IsCitation() || strings.HasPrefix(paragraph, leftOutPrefix)
}

func isFixedLine(text string) bool {
	return text == Omission || text == NothingFound || text == AlreadyHeld
}

// WithoutCitations drops the lines that cite a source. They repeat one address
// for every passage, which the list of sources holds once.
func WithoutCitations(body string) string {
	const start = CitationPrefix + "["
	if !strings.Contains(body, "\n"+start) {
		return body
	}
	var kept strings.Builder
	kept.Grow(len(body))
	for line := range strings.Lines(body) {
		if !strings.HasPrefix(line, start) {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// CompositionOf reads back the fetched passages of a stored topic. A page that is kept whole is one excerpt.
func (r *Reference) CompositionOf(topic string) (c Composition) {
	parts := map[string]*[]Excerpt{SectionOverview: &c.Overview, SectionAPIs: &c.APIs, SectionExamples: &c.Examples, SectionGotchas: &c.Gotchas}
	part, next := &c.Overview, Excerpt{}
	blocks, owners := r.Blocks()
	for i, b := range blocks {
		switch {
		case owners[i] < 0 || !strings.EqualFold(r.Sections[owners[i]].Topic, topic):
		case r.PagePart > 0:
			if !IsFrame(b.Text) {
				next.Passages = append(next.Passages, b.Text)
			}
		case parts[b.Heading] != nil:
			part, next = parts[b.Heading], Excerpt{}
		case b.IsCitation():
			if plain, links := markdown.UnlinkLine(b.Text, nil); len(links) > 0 && len(next.Passages) > 0 {
				next.Source = Link{Label: markdown.Plain(plain[links[0].Start:links[0].End]), Address: links[0].Address}
				*part = append(*part, next)
			}
			next = Excerpt{}
		case b.Level > 0:
			next = Excerpt{Heading: markdown.Plain(b.Heading)}
		case b.IsContent() || b.Text == Omission:
			next.Passages = append(next.Passages, b.Text)
		}
	}
	if r.PagePart > 0 {
		next.Source.Address = r.SourceURL
		c.Overview = []Excerpt{next}
	}
	return c
}

// Parts returns the four lists of excerpts, in their order.
func (c *Composition) Parts() [4]*[]Excerpt {
	return [...]*[]Excerpt{&c.Overview, &c.APIs, &c.Examples, &c.Gotchas}
}
