package compose

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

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
	// longList is the size past which a list's items are chosen one by one.
	longList = 1500
	// longChain is the size past which a paragraph no longer drags in all that it continues.
	longChain = 2500
)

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
		"The above", "In the above", "The latter", "The same ", "Because of this", "For this reason", "To avoid this", "To do this", "As you can see", "Doing so", "I.e.", "That is,", "Will ")
}

// add makes a passage of blocks, unless they are navigation, or a term or lead-in with nothing after it.
func (n *node) add(blocks []block) *passage {
	if last := blocks[len(blocks)-1]; last.kind == term || len(blocks) == 1 && last.kind == paragraph && len(last.text) < 400 && strings.HasSuffix(last.text, ":") && len(n.passages) > 0 {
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
	return plain.linkText*2 > letters || last.kind == item && !slices.ContainsFunc(blocks, func(b block) bool { return b.kind == item && !isLinkEntry(b) })
}

// isLinkEntry tells "- [Title](address): a few words" from an item that says something itself.
func isLinkEntry(b block) bool {
	text := strings.TrimLeft(b.text, " ")
	return strings.HasPrefix(strings.TrimLeft(text[itemMarker(text):], "*"), "[") && strings.Contains(text, "](") && len(unlink(text, nil).text) < 160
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
