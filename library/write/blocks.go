package write

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// block is a heading, or a run of lines between blank ones. A fenced code block
// is never cut, whatever blank lines it holds.
type block struct {
	text    string // without the last line break
	level   int    // of a heading; else 0
	heading string
	// tight is true if no blank line comes before the block.
	tight bool
}

func (b block) digest() string { return digestOf(b.text) }

// digestOf disregards white space, which editors and formatters change unasked.
func digestOf(text string) string {
	return library.ShortDigest(strings.Join(strings.Fields(text), " "))
}

func splitBlocks(text string) []block {
	var blocks []block
	start, end, tight := -1, 0, false
	flush := func() {
		if start >= 0 {
			blocks = append(blocks, block{text: strings.TrimSuffix(text[start:end], "\n"), tight: tight})
			start, tight = -1, true
		}
	}
	for line := range markdown.Lines(text) {
		switch {
		case line.Level > 0:
			flush()
			blocks = append(blocks, block{text: strings.TrimSuffix(line.Text, "\n"), level: line.Level, heading: line.Heading, tight: tight})
			tight = true
		case !line.Code && strings.TrimSpace(line.Text) == "":
			flush()
			tight = false
		default:
			if start < 0 {
				start = line.Offset
			}
			end = line.Offset + len(line.Text)
		}
	}
	flush()
	return blocks
}

func joinBlocks(blocks []block) string {
	var text strings.Builder
	for i, each := range blocks {
		// Two runs of text without a blank line between would become one block.
		if i > 0 && (!each.tight || each.level == 0 && blocks[i-1].level == 0) {
			text.WriteByte('\n')
		}
		text.WriteString(each.text + "\n")
	}
	return text.String()
}

func newHeading(level int, words string) block {
	return block{text: strings.Repeat("#", level) + " " + words, level: level, heading: words}
}

func digests(blocks []block) []string {
	list := make([]string, len(blocks))
	for i, each := range blocks {
		list[i] = each.digest()
	}
	return list
}

// demote moves headings down until none is above level 3, to go under a dated heading.
func demote(blocks []block) []block {
	top := 3
	for _, each := range blocks {
		if each.level > 0 {
			top = min(top, each.level)
		}
	}
	blocks = slices.Clone(blocks)
	for i, each := range blocks {
		if each.level > 0 && top < 3 {
			blocks[i] = newHeading(min(each.level+3-top, 6), each.heading)
			blocks[i].tight = each.tight
		}
	}
	return blocks
}

// closeFence ends a code block that text leaves open, and that would swallow whatever is added.
func closeFence(text string) string {
	if fence := markdown.MissingFence(text); fence != "" {
		return endLine(text) + fence + "\n"
	}
	return text
}

// holdsRun reports whether body has all of run's blocks, in a row.
func holdsRun(body, run []block) bool {
	words := func(blocks []block) string {
		var text strings.Builder
		for _, each := range blocks {
			if each.level > 0 {
				each.text = each.heading
			}
			text.WriteString(" " + each.digest())
		}
		return text.String()
	}
	return strings.Contains(words(body), words(run))
}
