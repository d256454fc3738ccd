package decode

import (
	"encoding/base32"
	"encoding/hex"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
)

const invalid = 0xFF

// base64Value holds each byte's value in either Base64 alphabet.
const base64Value = "" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\x3e\xff\x3e\xff\x3f\x34\x35\x36\x37\x38\x39\x3a\x3b\x3c\x3d\xff\xff\xff\xff\xff\xff" +
	"\xff\x00\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0a\x0b\x0c\x0d\x0e\x0f\x10\x11\x12\x13\x14\x15\x16\x17\x18\x19\xff\xff\xff\xff\x3f" +
	"\xff\x1a\x1b\x1c\x1d\x1e\x1f\x20\x21\x22\x23\x24\x25\x26\x27\x28\x29\x2a\x2b\x2c\x2d\x2e\x2f\x30\x31\x32\x33\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff" +
	"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff"

const (
	// minWrapped is the shortest line of an encoding that is wrapped over several.
	minWrapped = 16
	// minPadded is the shortest word that is read as Base64, if it ends in "=".
	minPadded = 10
)

// word reads the run of Base64 characters at start, and returns its end.
func (f *finder) word(start int) int {
	text := f.text
	end := runEnd(text, start)
	if start >= f.numbersTo && end-start <= 12 && (fold.IsDigit(text[end-1]) || fold.IsDigit(text[start]) || end-start <= 3 && end-start > 1 && fold.IsDigit(text[end-2])) {
		f.numbers(start)
	}
	if end-start < minWrapped && (end-start < minPadded || !strings.HasPrefix(text[end:], "=")) {
		return end
	}
	f.digits = append(f.digits[:0], text[start:end]...)
	for last := end - start; last >= minWrapped && last%4 == 0; {
		next := len(text) - len(strings.TrimLeft(text[end:], "\r\n\t >#"))
		nextEnd := runEnd(text, next)
		if nextEnd == next || strings.Count(text[end:next], "\n") != 1 || nextEnd < len(text) && strings.IndexByte("=\r\n\"'", text[nextEnd]) < 0 {
			break
		}
		f.digits, last, end = append(f.digits, text[next:nextEnd]...), nextEnd-next, nextEnd
	}
	for end < len(text) && text[end] == '=' {
		end++
	}
	f.decodeWord(start, end)
	return end
}

func runEnd(text string, at int) int {
	for at < len(text) && base64Value[text[at]] != invalid {
		at++
	}
	return at
}

func (f *finder) decodeWord(start, end int) {
	var upper, lower int
	for _, c := range f.digits {
		switch {
		case c >= 'a':
			lower++
		case c >= 'A' && c <= 'Z':
			upper++
		}
	}
	// Hex may follow a prefix such as 0x or a path.
	prefix := len(f.digits)
	for prefix > 0 && isHexDigit(f.digits[prefix-1]) {
		prefix--
	}
	if digits := f.digits[prefix:]; len(digits) >= 2*minText {
		f.buffer, _ = hex.AppendDecode(f.buffer[:0], digits[len(digits)%2:])
		if f.offerReadable(start, end, f.buffer) {
			return
		}
	}
	if lower == 0 {
		f.buffer, _ = base32.StdEncoding.WithPadding(base32.NoPadding).AppendDecode(f.buffer[:0], f.digits)
		f.offerReadable(start, end, f.buffer)
	}
	// Encoded text is a third capitals or so; names and paths have far fewer.
	if upper*8 < len(f.digits) && upper < 8 {
		return
	}
	// Something may be stuck to the front, so each alignment is tried.
	for skip := range 4 {
		f.buffer = appendBase64(f.buffer[:0], f.digits[skip:])
		f.offerReadable(start, end, f.buffer)
	}
}

func appendBase64(dst, digits []byte) []byte {
	var bits, count uint
	for _, c := range digits {
		bits, count = bits<<6|uint(base64Value[c]), count+6
		if count >= 8 {
			count -= 8
			dst = append(dst, byte(bits>>count))
		}
	}
	return dst
}

// numbers reads a list of character codes, such as \x63\x75, 0x63, 0x75 or chr(99)+chr(117).
func (f *finder) numbers(start int) {
	text := f.text
	var list [minText]string
	codes, end := list[:0], start
	for at, gap := start, 0; at < len(text) && gap < 8; {
		if !fold.IsAlnum(text[at]) {
			at, gap = at+1, gap+1
			continue
		}
		from := at
		for at < len(text) && at-from < 12 && fold.IsAlnum(text[at]) {
			at++
		}
		code := text[from:at]
		if code == "chr" || code == "char" {
			gap = 0
			continue
		}
		code = strings.TrimLeft(strings.TrimPrefix(code, "0x"), "xu")
		if len(code) < 2 || len(code) > 8 || !isHex(code) {
			break
		}
		codes, end, gap = append(codes, code), at, 0
	}
	if f.numbersTo = end; len(codes) < minText {
		return
	}
	if start > 0 && (text[start-1] == '\\' || text[start-1] == '%') {
		start--
	}
	for _, base := range [...]int{16, 10, 8, 2} {
		f.buffer = f.buffer[:0]
		for _, code := range codes {
			if code[0] > '9' && base < 16 || len(code) == 8 != (base == 2) {
				break
			}
			if n, err := strconv.ParseUint(code, base, 16); err != nil {
				break
			} else if n < 0x100 {
				f.buffer = append(f.buffer, byte(n))
			} else {
				f.buffer = append(f.buffer, string(rune(n))...)
			}
		}
		f.offerReadable(start, end, f.buffer)
	}
}

func isHex(text string) bool {
	for _, c := range []byte(text) {
		if !isHexDigit(c) {
			return false
		}
	}
	return true
}

func isHexDigit(c byte) bool { return fold.IsDigit(c) || (c|0x20)-'a' < 6 }
