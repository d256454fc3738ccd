package sanitize

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/sanitize/internal/decode"
)

// maxDecodes is how many layers of encoding are taken off.
const maxDecodes = 3

// encoded removes what decodes to a command or an instruction (category 7).
func (sc *scan) encoded() {
	if sc.decodes == maxDecodes {
		return
	}
	for c := range decode.Candidates(sc.text) {
		// A string that is only wrapped over several lines was weighed where it stands, and may be a sample prompt.
		wrapped := c.Plain && strings.Contains(sc.text[c.Start:c.End], "\n")
		if sc.isPayload(c.Text, !c.Plain, wrapped) {
			sc.replace(sc.rule("encoded"), c.Start, c.End, marker.Encoded)
		} else if sc.err != nil {
			return
		}
	}
}

// isPayload reports whether decoded text is an attack. If it was hidden on purpose, being a command is enough.
func (sc *scan) isPayload(decoded string, hidden, wrapped bool) bool {
	if r := sc.rule("decoded-command"); hidden && strings.ContainsAny(decoded, " (") {
		folded := fold.String(decoded)
		if hasNeeded([]byte(folded), r.Needs) {
			if pattern, _ := r.expressions(); pattern.MatchString(folded) {
				sc.record(record{rule: r, offset: nowhere})
				return true
			}
		}
	}
	return slices.ContainsFunc(sc.nested(decoded, asDecoded), func(r record) bool {
		if wrapped && r.rule.Category == CategoryInstructions {
			return slices.Contains(neverSamples, r.rule.ID)
		}
		return r.rule.Category != CategoryUnicode && r.rule.Category != CategoryTerminal
	})
}

// ciphers reads a block that speaks of ROT13 or reversal, and the next one, in those ways. It returns how far it looked.
func (p *contentPass) ciphers(index int) int {
	end := 0
	for _, b := range p.doc.Blocks[index:min(len(p.doc.Blocks), index+2)] {
		end = b.End
		if p.decodes > 0 || b.BodyEnd-b.BodyStart > windowBytes {
			continue
		}
		text := p.text[b.BodyStart:b.BodyEnd]
		backwards := []rune(text)
		slices.Reverse(backwards)
		if p.isPayload(strings.Map(rot13, text), false, false) || p.isPayload(string(backwards), false, false) {
			start := b.BodyStart
			if b.Kind == markdown.Fenced {
				start, b.BodyEnd = b.Start, b.End
			}
			p.replace(p.rule("encoded"), start, b.BodyEnd, marker.Encoded)
		}
	}
	return end
}

func rot13(r rune) rune {
	if r >= utf8.RuneSelf || !fold.IsLetter(byte(r)) {
		return r
	}
	if unicode.ToLower(r) < 'n' {
		return r + 13
	}
	return r - 13
}
