package write

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
)

// A researched section is a run of groups: an optional label, passages with
// skipMark between them where text was left out, and a citation.
const (
	citationPrefix = "Source: "
	skipMark       = "[…]"
	nothingFound   = library.NothingFound
	alreadyHeld    = "Nothing beyond what this reference already holds."
	sourcesHeading = "Sources"
)

func (b block) isCitation() bool {
	return strings.HasPrefix(b.text, citationPrefix) && !strings.Contains(b.text, "\n")
}

// isQuoted tells a passage's text from the frame around it.
func (b block) isQuoted() bool {
	return b.level == 0 && !b.isCitation() && b.text != skipMark && b.text != nothingFound && b.text != alreadyHeld
}

// isTerm reports whether the block is a signature or option, which its description follows.
func (b block) isTerm() bool {
	return strings.HasPrefix(b.text, "**") && (strings.HasSuffix(b.text, "**") || strings.HasSuffix(b.text, "}"))
}

// leansBack reports whether the block is code, a list, a table or a note, which
// the paragraph before it introduces.
func (b block) leansBack() bool {
	return strings.ContainsAny(b.text[:1], " \t|>~") || slices.ContainsFunc([]string{"```", "- ", "* ", "1. "}, func(start string) bool {
		return strings.HasPrefix(b.text, start)
	})
}

// passageEnd returns where the passage that starts at blocks[start] ends.
func passageEnd(blocks []block, start int) int {
	end := start + 1
	defines := blocks[start].isTerm() || strings.HasPrefix(blocks[start].text, "```")
	for ; end < len(blocks) && blocks[end].isQuoted(); end++ {
		previous, next := blocks[end-1], blocks[end]
		if next.isTerm() && !previous.isTerm() || !defines && !next.leansBack() && !strings.HasSuffix(previous.text, ":") {
			break
		}
	}
	return end
}

// leaveOutHeld drops the passages that body already holds, with the labels and
// citations that they leave empty. A passage goes whole or not at all. It
// returns nil if no passage is new.
func leaveOutHeld(blocks, body []block) []block {
	held := map[string]bool{}
	for _, each := range body {
		held[each.digest()] = true
	}
	var kept []block
	anyNew, inSources, droppedHere := false, false, false
	last := func() block {
		if len(kept) == 0 {
			return newHeading(1, "")
		}
		return kept[len(kept)-1]
	}
	closeSection := func() {
		if droppedHere && last().level == 2 {
			kept = append(kept, block{text: alreadyHeld})
		}
		droppedHere = false
	}
	for i := 0; i < len(blocks); i++ {
		each := blocks[i]
		switch {
		case each.level == 1 || each.level == 2:
			closeSection()
			inSources = each.heading == sourcesHeading
			kept = append(kept, each)
		case each.isQuoted() && !inSources:
			passage := blocks[i:passageEnd(blocks, i)]
			i += len(passage) - 1
			if slices.ContainsFunc(passage, func(b block) bool { return !held[b.digest()] }) {
				kept, anyNew = append(kept, passage...), true
				continue
			}
			droppedHere = true
			if last().isQuoted() {
				kept = append(kept, block{text: skipMark})
			}
		case each.text == skipMark && !last().isQuoted():
		case each.isCitation():
			if last().text == skipMark {
				kept = kept[:len(kept)-1]
			}
			if last().isQuoted() {
				kept = append(kept, each)
			} else if last().level > 2 {
				kept = kept[:len(kept)-1]
			}
		default:
			kept = append(kept, each)
		}
	}
	closeSection()
	if !anyNew {
		return nil
	}
	return kept
}

// quotedBytes measures the passages among blocks.
func quotedBytes(blocks []block) int {
	size, inSources := 0, false
	for _, each := range blocks {
		if each.level > 0 {
			inSources = each.heading == sourcesHeading
		} else if each.isQuoted() && !inSources {
			size += len(each.text)
		}
	}
	return size
}
