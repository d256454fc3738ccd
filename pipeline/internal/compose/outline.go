package compose

import (
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

// source is a page cut into nodes and passages.
type source struct {
	page     *read.Page
	title    string
	nodes    []*node // in the page's order; the first holds the text before any heading
	passages []*passage

	topic    *topic.Topic // as seen from this page's subject
	isAbout  bool         // its title is the topic, and little else
	titled   topic.Set    // the words in its name
	weights  topic.Weights
	fit      topic.Fit
	focus    *node   // the node that is most about the topic, if any is
	standing float64 // against the best page, from 0 to 1
}

// node is a heading or a defined term, and what stands directly under it.
type node struct {
	source   *source
	parent   *node
	position int // on the page
	level    int
	title    string
	name     string // for a term, its first name in full, without parameters
	anchor   string
	defines  bool // its first passage is a signature or term, without which the others make no sense
	passages []*passage

	heading topic.Match
	focus   float64 // how far it is about the topic as a whole, from 0 to 1
}

// termLevel is the level of a defined term, below every heading's.
const termLevel = 7

func newSource(p *read.Page) *source {
	s := &source{page: p, title: withoutNumber(strings.Join(strings.Fields(p.Title), " "))}
	current := &node{source: s, title: s.title, name: s.title}
	s.nodes = append(s.nodes, current)
	var pending []block
	blocks := splitBlocks(p.Clean.Text.String())
	for i, b := range blocks {
		if b.kind == rule {
			if current.level >= termLevel && len(pending) > 0 && pending[len(pending)-1].kind != term {
				current.fill(pending)
				current, pending = s.resume(current), nil
			}
			continue
		}
		// Examples that follow the last parameter are the function's, so they stay a term of their own.
		if b.kind == term && isFieldLabel(b) && (current.level <= termLevel || !isExampleHeading(strings.ToLower(b.text))) {
			b.kind = paragraph
		}
		// Terms in a row are one definition's several names.
		if b.kind == heading || b.kind == term && (len(pending) == 0 || pending[len(pending)-1].kind != term || isCaption(current.title)) {
			current.fill(pending)
			current, pending = s.open(current, b), nil
			if b.kind == heading && i+1 < len(blocks) {
				current.defines = isSignatureOf(current.title, blocks[i+1])
			}
		} else if b.kind == term {
			current.title += ", " + bare(b.text)
			if current.name == "" || strings.HasPrefix(current.name, "-") && len(current.name) < 4 {
				current.name = bare(b.text) // --force, and not -f
			}
		}
		if b.kind != heading {
			pending = append(pending, b)
		}
	}
	current.fill(pending)
	if s.title == "" && len(s.nodes) > 1 && s.nodes[1].level < termLevel {
		s.title = s.nodes[1].title
	}
	return s
}

func (s *source) open(previous *node, b block) *node {
	n := &node{source: s, parent: previous, position: len(s.nodes), level: b.level, title: withoutNumber(bare(b.text)), anchor: b.anchor}
	if b.kind == term {
		n.level, n.defines = termLevel, true
		if isGenerated(b.anchor) {
			n.anchor = ""
		}
		if n.anchor == "" && !isCaption(n.title) {
			n.level++ // a parameter or a value, perhaps of the term before
		}
	}
	for n.parent.level >= n.level || n.level > termLevel && n.parent.level == termLevel && !strings.Contains(n.parent.title, "(") && !strings.HasPrefix(n.parent.title, "Table ") {
		n.parent = n.parent.parent
	}
	if n.anchor == "" && b.kind == heading && isMarkdownFile(s.page.URL) {
		n.anchor = headingSlug(bare(b.text))
	}
	n.name = n.ownName()
	s.nodes = append(s.nodes, n)
	return n
}

// resume opens a node for the text that follows a list of definitions. It is shown and cited as their heading's.
func (s *source) resume(definition *node) *node {
	parent := definition
	for parent.level >= termLevel {
		parent = parent.parent
	}
	n := &node{source: s, parent: parent, position: len(s.nodes), level: termLevel}
	s.nodes = append(s.nodes, n)
	return n
}

// shown returns the node whose name stands over n's passages.
func (n *node) shown() *node {
	if n.level == termLevel && !n.defines {
		return n.parent
	}
	return n
}

// ownName is a heading's title, or what a term defines. A method's anchor,
// asyncio.Task.cancel, names it better than its signature does.
func (n *node) ownName() string {
	if n.level < termLevel || isCaption(n.title) {
		return n.title
	}
	if name := definedName(n.title); name != "" && strings.HasSuffix(n.anchor, "."+name) {
		return n.anchor
	}
	if at := strings.IndexByte(n.title, '('); at > 2 {
		return strings.TrimSpace(n.title[:at])
	}
	return n.title
}

// isGenerated tells an anchor such as id-1.5.8, which will lead elsewhere in the site's next build.
func isGenerated(anchor string) bool {
	return strings.HasPrefix(anchor, "id-") && strings.Trim(anchor[2:], "-.0123456789") == ""
}

func isCaption(title string) bool {
	kind, rest, _ := strings.Cut(title, " ")
	return (kind == "Table" || kind == "Example" || kind == "Figure" || kind == "Listing") && strings.ContainsAny(rest[:min(3, len(rest))], "0123456789")
}

// isFieldLabel tells "Returns:" and its like, which belong to the definition they stand in.
func isFieldLabel(b block) bool {
	label := strings.ToLower(bare(b.text))
	switch label {
	case "parameters", "arguments", "returns", "return type", "raises", "throws", "yields", "example", "examples", "note", "warning":
		return b.anchor == ""
	}
	return b.anchor == "" && strings.HasSuffix(label, ":")
}

// isSignatureOf reports whether a block declares what the heading above it names, as in Go's and Rust's documentation.
func isSignatureOf(title string, b block) bool {
	keyword, name, _ := strings.Cut(title, " ")
	switch strings.ToLower(keyword) {
	case "func", "type", "var", "const", "fn", "struct", "enum", "trait", "class", "def", "function", "method", "interface":
		return b.kind == code && name != "" && strings.Contains(b.text, name[strings.LastIndexAny(name, " .:")+1:])
	}
	return false
}

func isMarkdownFile(address string) bool {
	address = strings.ToLower(address)
	return strings.HasSuffix(address, ".md") || strings.HasSuffix(address, ".markdown") || strings.HasSuffix(address, ".mdx")
}

// headingSlug returns the anchor that GitHub and most site generators give a heading.
func headingSlug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}

// within reports whether n is ancestor or stands under it.
func (n *node) within(ancestor *node) bool {
	for ; n != nil; n = n.parent {
		if n == ancestor {
			return true
		}
	}
	return false
}

// sections returns the page as package topic judges it.
func (s *source) sections() []topic.Section {
	sections := make([]topic.Section, len(s.nodes))
	for i, n := range s.nodes {
		var text strings.Builder
		for _, p := range n.passages {
			text.WriteString(p.text)
			text.WriteByte('\n')
		}
		sections[i] = topic.Section{Level: n.level, Heading: n.label(), Text: text.String()}
	}
	return sections
}

// label is what a node is matched by.
func (n *node) label() string {
	if !strings.Contains(n.title, n.name) {
		return n.name + " " + n.title
	}
	return n.title
}
