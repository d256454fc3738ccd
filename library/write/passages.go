package write

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
)

// isTerm reports whether the block is a signature or option, which its description follows.
func isTerm(b block) bool {
	return strings.HasPrefix(b.Text, "**") && (strings.HasSuffix(b.Text, "**") || strings.HasSuffix(b.Text, "}"))
}

// leansBack reports whether the block is code, a list, a table or a note, which
// the paragraph before it introduces.
func leansBack(b block) bool {
	return strings.ContainsAny(b.Text[:1], " \t|>~") || slices.ContainsFunc([]string{"```", "- ", "* ", "1. "}, func(start string) bool {
		return strings.HasPrefix(b.Text, start)
	})
}

// passageEnd returns where the passage that starts at blocks[start] ends.
func passageEnd(blocks []block, start int) int {
	end := start + 1
	defines := isTerm(blocks[start]) || strings.HasPrefix(blocks[start].Text, "```")
	for ; end < len(blocks) && blocks[end].IsContent(); end++ {
		previous, next := blocks[end-1], blocks[end]
		if isTerm(next) && !isTerm(previous) || !defines && !leansBack(next) && !strings.HasSuffix(previous.Text, ":") {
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
		held[each.Digest()] = true
	}
	var kept []block
	anyNew, inSources, droppedHere := false, false, false
	last := func() block {
		if len(kept) == 0 {
			return library.NewHeading(1, "")
		}
		return kept[len(kept)-1]
	}
	closeSection := func() {
		if droppedHere && last().Level == 2 {
			kept = append(kept, block{Text: library.AlreadyHeld})
		}
		droppedHere = false
	}
	for i := 0; i < len(blocks); i++ {
		each := blocks[i]
		switch {
		case each.Level == 1 || each.Level == 2:
			closeSection()
			inSources = each.Heading == library.SectionSources
			kept = append(kept, each)
		case each.IsContent() && !inSources:
			passage := blocks[i:passageEnd(blocks, i)]
			i += len(passage) - 1
			if slices.ContainsFunc(passage, func(b block) bool { return !held[b.Digest()] }) {
				kept, anyNew = append(kept, passage...), true
				continue
			}
			droppedHere = true
			if last().IsContent() {
				kept = append(kept, block{Text: library.Omission})
			}
		case each.Text == library.Omission && !last().IsContent():
		case each.IsCitation():
			if last().Text == library.Omission {
				kept = kept[:len(kept)-1]
			}
			if last().IsContent() {
				kept = append(kept, each)
			} else if last().Level > 2 {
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
		if each.Level > 0 {
			inSources = each.Heading == library.SectionSources
		} else if each.IsContent() && !inSources {
			size += len(each.Text)
		}
	}
	return size
}
