package typeprofile

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// Item is one list item or paragraph of a profile: "- **Label (Qualifier)**: Text".
type Item struct {
	Label, Qualifier, Text string
	// Under is the subheading that the item stands under, if any.
	Under string
}

// block is a subheading, a paragraph, a fenced sample, or a list item with its nested lines.
type block struct {
	lines []string
	under string
	end   int // index past its last line in the section
}

func (b block) isHeading() bool { return isSubheading(b.lines[0]) }
func (b block) isItem() bool    { return isListItem(b.lines[0]) }

func isSubheading(line string) bool { return strings.HasPrefix(line, "###") }

func isListItem(line string) bool {
	return strings.HasPrefix(line, "- ") || strings.HasPrefix(line, "* ") || strings.HasPrefix(line, "+ ")
}

// key is equal for two blocks that differ only in spacing, case or list marker.
func (b block) key() string {
	return strings.ToLower(strings.Join(strings.Fields(strings.TrimLeft(strings.Join(b.lines, " "), "-*+ ")), " "))
}

func blocks(lines []string) []block {
	var all []block
	marked := slices.Collect(markdown.Lines(strings.Join(lines, "\n") + "\n"))
	open, under := false, ""
	for i, line := range lines {
		code := marked[i].Code
		switch {
		case !code && strings.TrimSpace(line) == "":
			open = false
			continue
		case !code && isSubheading(line):
			under = strings.Trim(line, "# ")
			all, open = append(all, block{under: under}), false
		case !open || !code && isListItem(line):
			all, open = append(all, block{under: under}), true
		}
		last := &all[len(all)-1]
		last.lines, last.end = append(last.lines, line), i+1
	}
	return all
}

func (b block) item() Item {
	text := strings.Join(strings.Fields(strings.Join(b.lines, " ")), " ")
	if b.isItem() {
		text = strings.TrimSpace(text[1:])
	}
	item := Item{Text: text, Under: b.under}
	var label, rest string
	var found bool
	if bold, ok := strings.CutPrefix(text, "**"); ok {
		label, rest, found = strings.Cut(bold, "**")
	} else if label, rest, found = strings.Cut(text, ": "); found {
		found = len(strings.Fields(label)) <= 2 && !strings.ContainsAny(label, "`[\"“")
	}
	if found {
		label, qualifier, _ := strings.Cut(strings.TrimSuffix(label, ":"), " (")
		item.Label, item.Qualifier = label, strings.TrimSuffix(qualifier, ")")
		item.Text = strings.TrimLeft(rest, ": ")
	}
	return item
}
