package write

import (
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// splitPage cuts Markdown into parts of at most limit bytes. It cuts before the
// highest heading in a part's second half, else before any heading, else between
// blocks, and within a block only if that alone is too large.
func splitPage(text string, limit int) []string {
	var blocks []block
	for _, each := range library.SplitBlocks(text) {
		blocks = append(blocks, splitBlock(each, limit*9/10)...)
	}
	var parts []string
	for len(blocks) > 0 {
		cut := bestCut(blocks, limit)
		parts = append(parts, library.JoinBlocks(blocks[:cut]))
		blocks = blocks[cut:]
	}
	return parts
}

// bestCut returns how many blocks go into the next part.
func bestCut(blocks []block, limit int) int {
	const notAHeading, earlyHeading, afterHeading = 8, 7, 9
	size, cut, best := 0, 1, afterHeading
	for i, each := range blocks {
		if i > 0 {
			rank := each.Level
			switch {
			case blocks[i-1].Level > 0:
				rank = afterHeading
			case each.Level == 0 || size < limit/10:
				rank = notAHeading
			case size < limit/2:
				rank = earlyHeading
			}
			if rank <= best {
				cut, best = i, rank
			}
		}
		if size += len(each.Text) + len("\n\n"); size > limit {
			return cut
		}
	}
	return len(blocks)
}

// splitBlock cuts a block that is too large between its lines. Each piece of
// code is fenced again, and each piece of a table gets the header.
func splitBlock(b block, limit int) []block {
	if len(b.Text) <= limit {
		return []block{b}
	}
	header := ""
	if lines := strings.SplitAfterN(b.Text, "\n", 3); len(lines) == 3 && b.Text[0] == '|' && len(lines[0])+len(lines[1]) < limit/4 {
		header = lines[0] + lines[1]
	}
	var pieces []block
	var piece strings.Builder
	opening := ""
	for line := range markdown.Lines(b.Text) {
		for _, text := range splitLine(line.Text, limit/2) {
			if piece.Len()+len(text) > limit-len(opening) {
				pieces = append(pieces, block{Text: strings.TrimSuffix(closeFence(piece.String()), "\n")})
				piece.Reset()
				piece.WriteString(header + opening)
			}
			piece.WriteString(text)
		}
		if !line.Open {
			opening = ""
		} else if opening == "" && len(line.Text) < limit/8 {
			opening = line.Text
		}
	}
	return append(pieces, block{Text: piece.String()})
}

// splitLine cuts a very long line, at a space where there is one.
func splitLine(line string, limit int) []string {
	var pieces []string
	for len(line) > limit {
		cut := strings.LastIndexByte(line[:limit], ' ') + 1
		if cut < limit/2 {
			cut = limit
			for cut > limit-utf8.UTFMax && !utf8.RuneStart(line[cut]) {
				cut--
			}
		}
		pieces, line = append(pieces, line[:cut]), line[cut:]
	}
	return append(pieces, line)
}
