// Package decode finds the parts of a text that decode to other text: Base64,
// hex, lists of character codes, escapes and joined string pieces. Keys, hashes
// and images decode to noise, and are passed over.
package decode

import (
	"iter"
	"strings"
	"unicode/utf8"
)

// Candidate is a part of a text, and something readable that it decodes to.
type Candidate struct {
	Start, End int
	Text       string
	// Plain is set where the encoding hides nothing, as when a long string is split between words.
	Plain bool
}

// minText is the length of the shortest decoded text worth reading.
const minText = 8

type finder struct {
	text   string
	yield  func(Candidate) bool
	done   bool
	buffer []byte
	digits []byte
	// Up to here the text has been read as a list of numbers, an escaped word and a line of joined strings.
	numbersTo, escapesTo, joinsTo int
}

// Candidates yields the candidates in text. It takes linear time.
func Candidates(text string) iter.Seq[Candidate] {
	return func(yield func(Candidate) bool) {
		f := finder{text: text, yield: yield}
		for at := 0; !f.done; {
			if at = skipPlain(text, at); at == len(text) {
				return
			}
			c := text[at]
			if base64Value[c] != invalid {
				at = f.word(at)
				continue
			}
			if (c == '%' || c == '\\') && at >= f.escapesTo {
				f.escapes(at)
			} else if (c == '"' || c == '\'') && at >= f.joinsTo {
				f.joins(at)
			} else if c == '$' && at >= f.joinsTo {
				f.variables(at)
			}
			at++
		}
	}
}

// skipPlain passes over short words without digits and the marks between them, which is most of any text.
func skipPlain(text string, at int) int {
	const signals = 1<<'%' | 1<<'"' | 1<<'\'' | 1<<'$' | 0x3FF<<'0'
	run := 0 // how many Base64 characters come just before
	for ; at < len(text); at++ {
		c := text[at]
		if run >= minPadded || uint64(signals)>>c&1 != 0 || c == '\\' {
			break
		}
		run = (run + 1) & (int(base64Value[c]>>7) - 1) // back to 0 without a branch, which would be mispredicted at each word
	}
	if run < minPadded && (at == len(text) || base64Value[text[at]] == invalid) {
		return at
	}
	return at - run
}

func (f *finder) offer(c Candidate) {
	f.done = f.done || !f.yield(c)
}

// offerReadable offers the stretches of decoded bytes that are text, and reports whether there were any.
func (f *finder) offerReadable(start, end int, decoded []byte) bool {
	decoded = narrow(decoded)
	var readable []string
	for from, at := 0, 0; at <= len(decoded); {
		size := 1
		if at < len(decoded) {
			var r rune
			if r, size = utf8.DecodeRune(decoded[at:]); r >= ' ' && r != utf8.RuneError && r != 0x7F || r == '\n' || r == '\t' || r == '\r' {
				at += size
				continue
			}
		}
		// In noise, short stretches turn up by chance.
		if length := at - from; length >= 3*minText || length >= minText && length >= len(decoded)*3/4 {
			readable = append(readable, string(decoded[from:at]))
		}
		at += size
		from = at
	}
	if len(readable) > 0 {
		f.offer(Candidate{Start: start, End: end, Text: strings.Join(readable, "\n\n")})
	}
	return len(readable) > 0
}

// narrow turns ASCII in UTF-16, which PowerShell encodes, into plain ASCII.
func narrow(decoded []byte) []byte {
	if len(decoded) < 2*minText || decoded[1]|decoded[3]|decoded[5] != 0 && decoded[2]|decoded[4]|decoded[6] != 0 {
		return decoded
	}
	kept := decoded[:0]
	for _, c := range decoded {
		if c != 0 {
			kept = append(kept, c)
		}
	}
	return kept
}
