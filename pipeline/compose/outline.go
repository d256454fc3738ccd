package compose

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/library/words"
	"github.com/refshelf/refshelf/pipeline/page"
	"github.com/refshelf/refshelf/pipeline/topic"
)

// source is a page cut into nodes and passages.
type source struct {
	page     *page.Page
	title    string
	nodes    []*node // in the page's order; the first holds the text before any heading
	passages []*passage

	topic    *topic.Topic // as seen from this page's subject
	isAbout  bool         // its title is the topic, and little else
	titled   topic.Set    // the words in its name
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

// passage is the unit of choice: blocks that make no sense apart.
type passage struct {
	node    *node
	index   int // on the page
	blocks  []block
	text    string     // the blocks without their links
	needs   []*passage // to be quoted before it
	follows *passage   // the one it reads on from

	match   topic.Match
	score   float64
	section section
}

const (
	termLevel = 7
	// longList is the size past which a list's items are chosen one by one.
	longList = 1500
	// longChain is the size past which a paragraph no longer drags in all that it continues.
	longChain = 2500
)

func newSource(p *page.Page) *source {
	s := &source{page: p, title: withoutNumber(strings.Join(strings.Fields(p.Title), " "))}
	current := &node{source: s, title: s.title, name: s.title}
	s.nodes = append(s.nodes, current)
	var pending []block
	blocks := splitBlocks(p.Clean.Text.String())
	for i, b := range blocks {
		if b.kind == term && isFieldLabel(b) {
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

// fill groups the blocks under a node into passages.
func (n *node) fill(blocks []block) {
	var listLead *passage
	for start := 0; start < len(blocks); {
		end := start + 1
		for end < len(blocks) && n.binds(blocks, start, end) {
			end++
		}
		p := n.add(blocks[start:end])
		switch {
		case blocks[start].kind != item:
			listLead = nil
			if blocks[end-1].kind == item {
				listLead = p
			}
		case p != nil && listLead != nil:
			p.needs = append(p.needs, listLead)
		}
		start = end
	}
}

// binds reports whether blocks[at] belongs to the passage that began at blocks[start].
func (n *node) binds(blocks []block, start, at int) bool {
	previous, b := blocks[at-1], blocks[at]
	switch {
	case previous.kind == term, n.defines && at == 1:
		return true
	case previous.kind == item && b.kind == item:
		return !isLongList(blocks, at)
	case previous.kind == paragraph && (leadsIn(previous.text) || b.kind == code || b.kind == table):
		return true
	case b.kind == code:
		return blocks[start].kind != code || at-start < 3 // its output, or its other tabs
	case b.kind == paragraph && previous.kind != paragraph:
		return startsMidSentence(b.text)
	}
	return false
}

func isLongList(blocks []block, at int) bool {
	size := 0
	for i := at; i < len(blocks) && blocks[i].kind == item && size <= longList; i++ {
		size += len(blocks[i].text)
	}
	for i := at - 1; i >= 0 && blocks[i].kind == item && size <= longList; i-- {
		size += len(blocks[i].text)
	}
	return size > longList
}

func leadsIn(text string) bool {
	text = strings.TrimRight(text, "*_ ")
	return strings.HasSuffix(text, ":") || strings.HasSuffix(text, "：") || len(text) < 24 && !strings.HasSuffix(text, ".") && !strings.Contains(text, "。")
}

func startsMidSentence(text string) bool {
	word, _, _ := strings.Cut(text, " ")
	word = strings.Trim(word, "*,")
	return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz") == "" && (words.IsStop(word) || word == "except" || strings.HasSuffix(word, "s"))
}

// continues reports whether a paragraph opens by pointing back at the one before.
func continues(text string) bool {
	if hasAnyPrefix(text, "This section", "This module", "This chapter", "This page", "This document", "This function", "This method", "This class", "This option", "This command", "It is ") {
		return false
	}
	return hasAnyPrefix(text, "This ", "These ", "That ", "Those ", "Here ", "Here,", "Such ", "It ", "They ", "However", "But ", "Then ", "Now ", "Instead",
		"Otherwise", "Therefore", "Thus", "So ", "Similarly", "Likewise", "Alternatively", "For example", "For instance", "In this ", "In that ", "In other words",
		"The above", "In the above", "The latter", "The same ", "Because of this", "To avoid this", "To do this", "As you can see", "Doing so", "I.e.", "That is,", "Will ")
}

// add makes a passage of blocks, unless they are navigation or a term with no description.
func (n *node) add(blocks []block) *passage {
	if blocks[len(blocks)-1].kind == term {
		return nil
	}
	plain := joinBlocks(blocks, nil)
	signature := n.defines && len(n.passages) == 0
	if strings.Trim(plain.text, " \n>|-*") == "" || !signature && isNavigation(blocks, plain) {
		return nil
	}
	p := &passage{node: n, index: len(n.source.passages), blocks: blocks, text: plain.text}
	if len(n.passages) > 0 {
		if n.defines {
			p.needs = append(p.needs, n.passages[0])
		}
		if previous := n.passages[len(n.passages)-1]; p.readsOnFrom(previous) {
			p.follows = previous
			if previous.chainSize() < longChain {
				p.needs = append(p.needs, previous)
			}
		}
	}
	n.passages = append(n.passages, p)
	n.source.passages = append(n.source.passages, p)
	return p
}

// isNavigation tells a list of links, or a lone one, from text that has links in it.
func isNavigation(blocks []block, plain unlinked) bool {
	last := blocks[len(blocks)-1]
	if last.kind == code || plain.linkText == 0 {
		return false
	}
	letters := len(plain.text) - 3*strings.Count(plain.text, "\n") - strings.Count(plain.text, "  ")*2
	if last.kind == paragraph {
		return plain.linkText*10 > letters*8
	}
	return plain.linkText*2 > letters
}

// joinBlocks returns blocks as Markdown, with the links that keep wants.
func joinBlocks(blocks []block, keep func(address string) bool) unlinked {
	var joined unlinked
	var out strings.Builder
	for _, b := range blocks {
		part := unlinked{text: b.text}
		if b.kind != code {
			part = unlink(b.text, keep)
		}
		if strings.TrimSpace(part.text) == "" {
			continue
		}
		if out.Len() > 0 {
			out.WriteString(b.separator())
		}
		out.WriteString(part.text)
		joined.linkText += part.linkText
	}
	joined.text = out.String()
	return joined
}

func (b block) separator() string {
	if b.tight {
		return "\n"
	}
	return "\n\n"
}

// chainSize is the size of a passage and of those it continues.
func (p *passage) chainSize() int {
	size := len(p.text)
	if slices.Contains(p.needs, p.follows) {
		size += p.follows.chainSize()
	}
	return size
}

// readsOnFrom reports whether a passage leans on the one before it: by its
// opening words, or by discussing that one's example.
func (p *passage) readsOnFrom(previous *passage) bool {
	if p.blocks[0].kind != paragraph {
		return false
	}
	if continues(p.text) {
		return true
	}
	example := previous.blocks[len(previous.blocks)-1]
	if example.kind != code {
		return false
	}
	prose := p.blocks[0].text
	if hasAnyPrefix(prose, "Note that", "Notice", "While ", "When run", "Running ") ||
		containsAny(prose, "above", "this example", "the example", "previous example", "preceding", "this case") {
		return true
	}
	return slices.ContainsFunc(namesIn(prose), func(name string) bool {
		isOwn := strings.Contains(name, "_") && strings.Contains(example.text, name)
		return isOwn && !slices.ContainsFunc(p.node.passages, func(q *passage) bool { return strings.Contains(q.blocks[0].text, name) })
	})
}

func (p *passage) isSignature() bool { return p.node.defines && p.node.passages[0] == p }

func (p *passage) has(kind blockKind) bool {
	for _, b := range p.blocks {
		if b.kind == kind {
			return true
		}
	}
	return false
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
