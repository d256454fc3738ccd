package write

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// maxCited bounds the sources that one note can have read.
const maxCited = 10

// Prove looks for a note's blocks in the sources that its "Source:" lines cite.
// What is found is stored as a quotation; all else is shown as an unverified note.
// read returns a source as sanitized Markdown, or "" if it can't or may not be
// read. Prove returns how many blocks cite a source, and how many of them were found.
func (a *Addition) Prove(read func(address string) string) (cited, found int) {
	sources := map[string]string{}
	var above []block
	for _, each := range apartFromClaims(library.SplitBlocks(a.Content.Text.String())) {
		claimed, claims := library.CutClaim(each.Text)
		switch {
		case each.Level > 0:
			above = nil
		case claims && !strings.Contains(each.Text, "\n"):
			address := addressIn(claimed)
			if _, known := sources[address]; !known && address != "" && len(above) > 0 && len(sources) < maxCited {
				sources[address] = wording(read(address))
			}
			cited += len(above)
			above = slices.DeleteFunc(above, func(b block) bool {
				words := wording(b.Text)
				return words == " " || !strings.Contains(sources[address], words)
			})
			if found += len(above); len(above) > 0 {
				a.quotations = append(a.quotations, strings.Join(library.Digests(append(above, each)), " "))
			}
			above = nil
		case each.IsContent():
			above = append(above, each)
		}
	}
	return cited, found
}

// apartFromClaims parts a "Source:" line from the text that it was typed right under.
func apartFromClaims(blocks []block) (parted []block) {
	for _, each := range blocks {
		at := strings.LastIndexByte(each.Text, '\n')
		if _, claims := library.CutClaim(each.Text[at+1:]); claims && at > 0 {
			parted, each = append(parted, block{Text: each.Text[:at]}), block{Text: each.Text[at+1:]}
		}
		parted = append(parted, each)
	}
	return parted
}

// addressIn returns the page that a citation names, if it names just one.
func addressIn(claimed string) string {
	_, links := markdown.UnlinkLine(claimed, nil)
	address := strings.Trim(strings.TrimRight(claimed, ". "), "<>`")
	if len(links) == 1 {
		address = links[0].Address
	}
	if strings.Contains(address, " ") || !strings.Contains(address, "/") {
		return ""
	}
	address, _, _ = strings.Cut(address, "#")
	return address
}

// wording returns Markdown's words and signs, each between spaces, without what
// quoting changes: marks of lists and emphasis, links, quotation marks, case and line breaks.
func wording(text string) string {
	var out strings.Builder
	for line := range markdown.Lines(markdown.Unlink(text, nil)) {
		words := strings.TrimLeft(line.Text, " \t>#")
		if line.Code && (strings.HasPrefix(words, "```") || strings.HasPrefix(words, "~~~")) {
			continue
		}
		for _, letter := range strings.ToLower(words[markdown.ListMark(strings.TrimSpace(words)):]) {
			switch {
			case strings.ContainsRune("*_`\\\"'“”‘’", letter):
			case unicode.In(letter, unicode.Letter, unicode.Digit) && !unicode.In(letter, unicode.Han, unicode.Hiragana, unicode.Katakana):
				out.WriteRune(letter)
			default:
				out.WriteString(" " + string(letter) + " ")
			}
		}
	}
	return " " + strings.Join(append(strings.Fields(out.String()), ""), " ")
}
