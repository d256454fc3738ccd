package query

import (
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// passage is a piece of a body that makes sense alone: a paragraph with the
// code, table or list that it introduces, or a signature with its description.
type passage struct {
	heading string
	text    string
	source  string // the address that the entry cites for it, if any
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
		case strings.HasPrefix(block, index.CitationStart) && !strings.Contains(block, "\n"):
			_, address, _ := strings.Cut(block, "](")
			for ; uncited < len(all); uncited++ {
				all[uncited].source = strings.Trim(strings.TrimSuffix(address, ")"), "<>")
			}
			block = ""
		case heading == "Sources", block == "[…]", block == "---", block == "Nothing on this in the sources.":
			block = ""
		case previous != "" && continues(previous, block):
			all[len(all)-1].text += "\n\n" + block
		default:
			all = append(all, passage{heading: heading, text: block})
		}
		previous = block
	}
	for line := range library.Lines(body) {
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

// continues reports whether a block would be cut off from its sense without the one before.
func continues(previous, block string) bool {
	isSignature := strings.HasPrefix(previous, "**") && !strings.Contains(previous, "\n") && (strings.HasSuffix(previous, "**") || strings.HasSuffix(previous, "}"))
	if isSignature || strings.HasSuffix(previous, ":") {
		return true
	}
	if strings.HasPrefix(block, "**") {
		return false
	}
	for _, mark := range []string{"```", "~~~", "|", " ", "\t"} {
		if strings.HasPrefix(block, mark) {
			return true
		}
	}
	if first := block[0]; strings.HasSuffix(previous, "```") && 'a' <= first && first <= 'z' {
		return true // The sentence goes on after its example.
	}
	// A one-line fence that opens a section is a signature too.
	return strings.HasPrefix(previous, "```") && strings.Count(previous, "\n") == 2
}
