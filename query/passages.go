package query

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// passage is a piece of a body that makes sense alone: a paragraph with the
// code, table or list that it introduces, or a signature with its description.
type passage struct {
	heading string
	text    string
	source  string // the address that the entry cites for it, if any
	// blocks are text's pieces, divided only where each can still stand alone.
	blocks []string
}

// parts returns what may be quoted of a passage that is too large: its blocks,
// and the items of a list, each behind the line that leads into the list.
func (p passage) parts() (parts []string) {
	for _, block := range p.blocks {
		var starts []int
		for line := range markdown.Lines(block) {
			if !line.Code && opensItem(line.Text) {
				starts = append(starts, line.Offset)
			}
		}
		if len(starts) < 2 {
			parts = append(parts, block)
			continue
		}
		ends := append(starts[1:], len(block))
		for i, start := range starts {
			parts = append(parts, block[:starts[0]]+strings.TrimRight(block[start:ends[i]], "\n"))
		}
	}
	return parts
}

func opensItem(line string) bool {
	mark, _, spaced := strings.Cut(line, " ")
	rest := strings.TrimLeft(mark, "0123456789")
	return spaced && (mark == "-" || mark == "*" || mark == "+" || rest != mark && (rest == "." || rest == ")"))
}

// passagesOf splits a body. It leaves out headings, citations and the list of sources.
func passagesOf(body string) []passage {
	var all []passage
	heading := ""
	uncited := 0   // the first passage that a coming citation is for
	previous := "" // the last block, if the next may join it
	start := -1
	closeBlock := func(end int) {
		if start < 0 {
			return
		}
		block := strings.TrimRight(body[start:end], " \t\n")
		start = -1
		switch {
		case strings.HasPrefix(block, library.CitationPrefix+"[") && !strings.Contains(block, "\n"):
			_, address, _ := strings.Cut(block, "](")
			for ; uncited < len(all); uncited++ {
				all[uncited].source = strings.Trim(strings.TrimSuffix(address, ")"), "<>")
			}
			block = ""
		case heading == "Sources", block == "[…]", block == "---", block == "***", block == library.NothingFound:
			block = ""
		case previous != "" && (needs(previous, block) || isDeclaration(all[len(all)-1].text)):
			last := &all[len(all)-1]
			last.text += "\n\n" + block
			last.blocks[len(last.blocks)-1] += "\n\n" + block
		case previous != "" && illustrates(block):
			last := &all[len(all)-1]
			last.text += "\n\n" + block
			last.blocks = append(last.blocks, block)
		default:
			all = append(all, passage{heading: heading, text: block, blocks: []string{block}})
		}
		previous = block
	}
	for line := range markdown.Lines(body) {
		switch {
		case line.Level > 0:
			closeBlock(line.Offset)
			heading, _, _ = strings.Cut(line.Heading, " {#")
			previous, uncited = "", len(all)
		case !line.Code && strings.TrimSpace(line.Text) == "":
			closeBlock(line.Offset)
		case start < 0:
			start = line.Offset
		}
	}
	closeBlock(len(body))
	return all
}

// needs reports whether two blocks make sense only together.
func needs(previous, block string) bool {
	isSignature := strings.HasPrefix(previous, "**") && !strings.Contains(previous, "\n") && (strings.HasSuffix(previous, "**") || strings.HasSuffix(previous, "}"))
	if isSignature || strings.HasSuffix(previous, ":") {
		return true
	}
	if strings.HasPrefix(block, "**") {
		return false
	}
	if first := block[0]; strings.HasSuffix(previous, "```") && 'a' <= first && first <= 'z' {
		return true // The sentence goes on after its example.
	}
	// A one-line fence is a signature too.
	return strings.HasPrefix(previous, "```") && strings.Count(previous, "\n") == 2
}

// isDeclaration reports whether a passage so far is one short fence. That opened
// its section, and what follows describes it.
func isDeclaration(text string) bool {
	const mostLines = 12
	return strings.HasPrefix(text, "```") && strings.HasSuffix(text, "```") && strings.Count(text, "```") == 2 && strings.Count(text, "\n") < mostLines
}

// illustrates reports whether a block is code, a table or indented text, which
// is best read with the block before it.
func illustrates(block string) bool {
	return slices.ContainsFunc([]string{"```", "~~~", "|", " ", "\t"}, func(mark string) bool { return strings.HasPrefix(block, mark) })
}
