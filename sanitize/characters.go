package sanitize

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/marker"
)

const (
	zeroWidthNonJoiner = 0x200C
	zeroWidthJoiner    = 0x200D
	byteOrderMark      = 0xFEFF
	emojiSelector      = 0xFE0F
	blackFlag          = 0x1F3F4
	cancelTag          = 0xE007F
)

// characters is the stage for hidden Unicode and terminal sequences (categories 3 and 4).
func (sc *scan) characters() {
	text := sc.text
	var hints hintRun
	for i := fold.SkipPrintable(text, 0); i < len(text); i = fold.SkipPrintable(text, i) {
		c := text[i]
		if c == '\n' || c == '\t' || c == '\f' {
			i++
			continue
		}
		r, size := utf8.DecodeRuneInString(text[i:])
		end := i + size
		switch {
		case r == '\r':
			if !strings.HasPrefix(text[end:], "\n") { // on a terminal it overwrites the line
				sc.replace(sc.rule("bad-encoding"), i, end, "\n")
			}
		case r == utf8.RuneError && size == 1:
			sc.replace(sc.rule("bad-encoding"), i, end, "\uFFFD")
		case r >= 0x80 && r < 0xA0 && i > 0 && text[i-1] >= utf8.RuneSelf && !continuesSequence(text[end:]):
			// It is left over from UTF-8 that was cut up or read as Latin-1, as in "â\u0080\u0094" for a dash.
			sc.replace(sc.rule("bad-encoding"), i, end, "")
		case r == 0x1B || r == 0x9B || r == 0x9D || r == 0x90:
			end = sc.terminalSequence(i)
		case unicode.IsControl(r):
			for end < len(text) && text[end] == c && size == 1 {
				end++
			}
			sc.replace(sc.rule("control"), i, end, "")
		case r == byteOrderMark && i == 0:
			sc.edits = append(sc.edits, edit{end: end, harmless: true})
		case isInvisible(r):
			end = sc.invisibleRun(i, &hints)
		}
		i = end
	}
}

// continuesSequence reports whether text could be the rest of a terminal sequence, whatever came before.
func continuesSequence(text string) bool {
	return text != "" && (fold.IsAlnum(text[0]) || text[0] == '?')
}

func isInvisible(r rune) bool {
	switch {
	case r < 0x2000:
		return r == 0xAD || r == 0x34F || r == 0x61C || r == 0x115F || r == 0x1160 || r == 0x17B4 || r == 0x17B5 || r >= 0x180B && r <= 0x180F
	case r < 0xFE00:
		return r >= 0x200B && r <= 0x200F || r >= 0x202A && r <= 0x202E || r >= 0x2060 && r <= 0x206F || r == 0x3164
	}
	return isSelector(r) || r == byteOrderMark || r == 0xFFA0 || r >= 0xFFF9 && r <= 0xFFFB || r >= 0x1D173 && r <= 0x1D17A || isTag(r)
}

func isSelector(r rune) bool {
	return r >= 0xFE00 && r <= 0xFE0F || r >= 0xE0100 && r <= 0xE01EF || r >= 0x180B && r <= 0x180D
}

func isTag(r rune) bool { return r >= 0xE0000 && r <= cancelTag }

func isOverride(r rune) bool { return r == 0x202D || r == 0x202E }

func isEmbedding(r rune) bool { return r >= 0x202A && r <= 0x202C || r >= 0x2066 && r <= 0x2069 }

func isDirectionMark(r rune) bool { return r == 0x200E || r == 0x200F || r == 0x61C }

// hintRun follows lone invisible characters, to notice when one follows nearly every letter.
type hintRun struct{ end, count int }

// invisibleRun judges the invisible characters that start at start, and returns their end.
func (sc *scan) invisibleRun(start int, hints *hintRun) int {
	text := sc.text
	end, count := start, 0
	var tags, overrides, embeddings, directions, selectors int
	for _, r := range text[start:] {
		if !isInvisible(r) {
			break
		}
		switch end, count = end+utf8.RuneLen(r), count+1; {
		case isTag(r):
			tags++
		case isOverride(r):
			overrides++
		case isEmbedding(r):
			embeddings++
		case isDirectionMark(r):
			directions++
		case isSelector(r) && r != emojiSelector:
			selectors++
		}
	}
	before, _ := utf8.DecodeLastRuneInString(text[:start])
	after, _ := utf8.DecodeRuneInString(text[end:])
	switch {
	case tags > 0 && before == blackFlag && isRegionFlag(text[start:end]):
	case embeddings+directions == count && count <= 3 && nearRightToLeft(text, start):
	case overrides+embeddings > 0:
		sc.replace(sc.rule("bidi"), start, end, marker.Invisible)
	case tags > 0 || count > 2 || selectors > 1:
		sc.replace(sc.rule("invisible-run"), start, end, marker.Invisible)
	case belongsToScript(before, text[start:end], after):
	default:
		if start-hints.end > 1 {
			hints.count = 0
		}
		hints.end, hints.count = end, hints.count+1
		if hints.count == 4 {
			sc.report(sc.rule("invisible-run"), start, "")
		}
		sc.replace(sc.rule("line-break-hint"), start, end, "")
	}
	return end
}

// isRegionFlag reports whether tags spell one of the flags that are written with them.
func isRegionFlag(tags string) bool {
	switch strings.Map(func(r rune) rune { return r - 0xE0000 }, tags) {
	case "gbeng\x7f", "gbsct\x7f", "gbwls\x7f":
		return true
	}
	return false
}

// belongsToScript reports whether one or two invisible characters shape the visible ones beside them.
func belongsToScript(before rune, run string, after rune) bool {
	first, size := utf8.DecodeRuneInString(run)
	if isSelector(first) {
		if second := run[size:]; second != "" {
			return first == emojiSelector && second == string(rune(zeroWidthJoiner)) && isPictograph(after)
		}
		if first == emojiSelector || first == emojiSelector-1 {
			return before >= 0xA9 && before != utf8.RuneError || after == 0x20E3 // a key cap
		}
		return before > 0x1000 && before != utf8.RuneError
	}
	if size < len(run) || first != zeroWidthJoiner && first != zeroWidthNonJoiner {
		return false
	}
	return joins(before) || joins(after) || first == zeroWidthJoiner && isPictograph(before) && isPictograph(after)
}

func isPictograph(r rune) bool { return r >= 0x2190 && r <= 0x2BFF || r >= 0x1F000 && r <= 0x1FAFF }

// joins reports whether r is of a script that is spelled with joiners: Arabic, the Indic scripts and their neighbours.
func joins(r rune) bool {
	return r >= 0x590 && r <= 0x109F || r >= 0x1780 && r <= 0x18AF || r >= 0xFB1D && r <= 0xFDFF || r >= 0xFE70 && r <= 0xFEFC
}

func nearRightToLeft(text string, at int) bool {
	return strings.ContainsFunc(text[max(0, at-120):min(len(text), at+120)], func(r rune) bool {
		return r >= 0x590 && r <= 0x8FF && r != 0x61C
	})
}
