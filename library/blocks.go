package library

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
)

// Block is a heading, or a run of lines between blank ones. A fenced code block
// is never cut, whatever blank lines it holds.
type Block struct {
	Text    string // without the last line break
	Level   int    // of a heading; else 0
	Heading string
	// Tight is true if no blank line comes before the block.
	Tight bool
}

// Digest stands for the block in the front matter.
func (b Block) Digest() string { return digestOf(b.Text) }

// digestOf disregards white space, which editors and formatters change unasked.
func digestOf(text string) string {
	return ShortDigest(strings.Join(strings.Fields(text), " "))
}

// SplitBlocks cuts a body into blocks.
func SplitBlocks(text string) []Block {
	var blocks []Block
	start, end, tight := -1, 0, false
	flush := func() {
		if start >= 0 {
			blocks = append(blocks, Block{Text: strings.TrimSuffix(text[start:end], "\n"), Tight: tight})
			start, tight = -1, true
		}
	}
	for line := range markdown.Lines(text) {
		switch {
		case line.Level > 0:
			flush()
			blocks = append(blocks, Block{Text: strings.TrimSuffix(line.Text, "\n"), Level: line.Level, Heading: line.Heading, Tight: tight})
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

// JoinBlocks makes a body of blocks.
func JoinBlocks(blocks []Block) string {
	var text strings.Builder
	for i, each := range blocks {
		// Two runs of text without a blank line between would become one block.
		if i > 0 && (!each.Tight || each.Level == 0 && blocks[i-1].Level == 0) {
			text.WriteByte('\n')
		}
		text.WriteString(each.Text + "\n")
	}
	return text.String()
}

// NewHeading returns a heading.
func NewHeading(level int, words string) Block {
	return Block{Text: strings.Repeat("#", level) + " " + words, Level: level, Heading: words}
}

// Digests returns each block's [Block.Digest].
func Digests(blocks []Block) []string {
	list := make([]string, len(blocks))
	for i, each := range blocks {
		list[i] = each.Digest()
	}
	return list
}

// IsCitation reports whether the block cites the passages above it.
func (b Block) IsCitation() bool {
	return strings.HasPrefix(b.Text, CitationPrefix) && !strings.Contains(b.Text, "\n")
}

// IsContent tells a passage or a note from the headings and the frame around it.
func (b Block) IsContent() bool { return b.Level == 0 && !IsFrame(b.Text) }

// datedMark parts the date from the topic in a later addition's heading.
const datedMark = " · "

// DatedHeading returns the heading of a later addition. A number above 1 tells it from its like.
func DatedHeading(date time.Time, topic string, number int) Block {
	if number > 1 {
		topic += fmt.Sprintf(" (%d)", number)
	}
	return NewHeading(2, date.Format(time.DateOnly)+datedMark+topic)
}

// Dated reads the heading of a later addition.
func (b Block) Dated() (topic string, date time.Time, ok bool) {
	day, topic, found := strings.Cut(b.Heading, datedMark)
	if b.Level == 2 && found {
		date, ok = ParseTime(day)
	}
	return topic, date, ok
}

// The owners of the blocks that were not fetched.
const (
	Unowned = -1 - iota // a note, or a heading that somebody typed
	Quoted              // part of a note, and found in the source that it cites
)

// maxGluedLines bounds the search for a note typed right against a fetched block.
const maxGluedLines = 200

// Blocks returns the body's blocks and, for each, its owner: the place in Sections
// of the record that brought it, [Quoted] or [Unowned]. Headings and citations
// repeat between sections, so blocks are matched in order, as diff matches lines.
func (r *Reference) Blocks() (blocks []Block, owners []int) {
	var fetched, quoted []string
	var recordOf []int
	for i, record := range r.Sections {
		for digest := range strings.FieldsSeq(record.Blocks) {
			fetched, recordOf = append(fetched, digest), append(recordOf, i)
		}
	}
	for _, quotation := range r.Quotations {
		quoted = append(quoted, strings.Fields(quotation)...)
	}
	known := map[string]bool{}
	for _, digest := range slices.Concat(fetched, quoted) {
		known[digest] = true
	}
	for _, each := range SplitBlocks(r.Body) {
		blocks = append(blocks, unglue(each, known)...)
	}
	found := Digests(blocks)
	owners = align(found, fetched)
	for i, match := range owners {
		if match != Unowned {
			owners[i], found[i] = recordOf[match], ""
		}
	}
	for i, match := range align(found, quoted) {
		if match != Unowned {
			owners[i] = Quoted
		}
	}
	return blocks, owners
}

// unglue parts a fetched block from a note typed on the line before or after it.
func unglue(b Block, known map[string]bool) []Block {
	if len(known) == 0 || known[b.Digest()] || strings.Count(b.Text, "\n") > maxGluedLines {
		return []Block{b}
	}
	for line := range markdown.Lines(b.Text) {
		cut := line.Offset + len(line.Text)
		if line.Open || cut == len(b.Text) {
			continue
		}
		if before, after := b.Text[:cut-1], b.Text[cut:]; known[digestOf(before)] || known[digestOf(after)] {
			return []Block{{Text: before, Tight: b.Tight}, {Text: after}}
		}
	}
	return []Block{b}
}

// align returns for each of found its place in recorded, or Unowned, such that
// the matches are in order and as many as can be. Its cost follows the number of
// equal pairs, which is near the number of blocks.
func align(found, recorded []string) []int {
	places := map[string][]int{}
	for i, digest := range slices.Backward(recorded) {
		places[digest] = append(places[digest], i)
	}
	type match struct {
		found, recorded int
		previous        *match
	}
	var best []*match // best[n] ends the run of n+1 matches that uses least of recorded
	for i, digest := range found {
		for _, place := range places[digest] {
			n, same := slices.BinarySearchFunc(best, place, func(m *match, place int) int { return m.recorded - place })
			if same {
				continue
			}
			next := &match{found: i, recorded: place}
			if n > 0 {
				next.previous = best[n-1]
			}
			if n == len(best) {
				best = append(best, nil)
			}
			best[n] = next
		}
	}
	matches := slices.Repeat([]int{Unowned}, len(found))
	if len(best) > 0 {
		for m := best[len(best)-1]; m != nil; m = m.previous {
			matches[m.found] = m.recorded
		}
	}
	return matches
}
