package write

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

type block = library.Block

// demote moves headings down until none is above level 3, to go under a dated heading.
func demote(blocks []block) []block {
	top := 3
	for _, each := range blocks {
		if each.Level > 0 {
			top = min(top, each.Level)
		}
	}
	blocks = slices.Clone(blocks)
	for i, each := range blocks {
		if each.Level > 0 && top < 3 {
			blocks[i] = library.NewHeading(min(each.Level+3-top, 6), each.Heading)
			blocks[i].Tight = each.Tight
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
			if each.Level > 0 {
				each.Text = each.Heading
			}
			text.WriteString(" " + each.Digest())
		}
		return text.String()
	}
	return strings.Contains(words(body), words(run))
}
