package words

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// Fold lowers the case of text and drops its accents, and changes nothing else.
func Fold(text string) string {
	return string(appendFolded(make([]byte, 0, len(text)), text))
}

func appendFolded(dst []byte, text string) []byte {
	for i := range len(text) {
		c := text[i]
		if c >= utf8.RuneSelf {
			return appendUnaccented(dst, text[i:])
		}
		if isUpper(c) {
			c |= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

func appendUnaccented(dst []byte, text string) []byte {
	for _, r := range norm.NFKD.String(text) {
		switch r = unicode.ToLower(r); {
		case r >= 0x300 && r <= 0x36F: // accents; the marks of other scripts are letters in effect
		case r == 'ß':
			dst = append(dst, "ss"...)
		case r == 'æ':
			dst = append(dst, "ae"...)
		case r == 'œ':
			dst = append(dst, "oe"...)
		case r == 'ø':
			dst = append(dst, 'o')
		case r == 'ł':
			dst = append(dst, 'l')
		case r == 'đ':
			dst = append(dst, 'd')
		case r == 'ı':
			dst = append(dst, 'i')
		case r == 'ς':
			dst = append(dst, "σ"...)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// appendComposed makes half-width and decomposed kana equal to the usual form.
func appendComposed(dst []byte, character string) []byte {
	if r, size := utf8.DecodeRuneInString(character); size == len(character) && r < 0xF900 {
		return append(dst, character...)
	}
	return append(dst, norm.NFKC.String(character)...)
}
