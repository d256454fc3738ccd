// Package text turns bytes into text, and cuts text to size.
package text

import (
	"bytes"
	"encoding/binary"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// Decode returns a text file's content as UTF-8 with "\n" line breaks,
// however it was saved: with a byte order mark, as UTF-16 or UTF-32, with CRLF
// or CR, or in Latin-1.
func Decode(data []byte) string {
	text := decode(data)
	for strings.HasPrefix(text, "\ufeff") {
		text = text[len("\ufeff"):]
	}
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text
}

// IsClean reports whether Decode has nothing to do.
func IsClean(text string) bool {
	return strings.IndexByte(text, '\r') < 0 && strings.IndexByte(text, 0) < 0 && !strings.HasPrefix(text, "\ufeff") && utf8.ValidString(text)
}

func decode(data []byte) string {
	switch {
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE, 0, 0}):
		return decodeUTF32(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0, 0, 0xFE, 0xFF}):
		return decodeUTF32(data, binary.BigEndian)
	case bytes.HasPrefix(data, []byte{0xFF, 0xFE}), looksLikeUTF16(data, 1):
		return decodeUTF16(data, binary.LittleEndian)
	case bytes.HasPrefix(data, []byte{0xFE, 0xFF}), looksLikeUTF16(data, 0):
		return decodeUTF16(data, binary.BigEndian)
	case utf8.Valid(data):
		return string(data)
	}
	// Byte by byte, so that one Latin-1 letter pasted into UTF-8 spoils nothing else.
	var text strings.Builder
	for len(data) > 0 {
		letter, size := utf8.DecodeRune(data)
		if letter == utf8.RuneError && size == 1 {
			letter = charmap.Windows1252.DecodeByte(data[0])
		}
		text.WriteRune(letter)
		data = data[size:]
	}
	return text.String()
}

// looksLikeUTF16 finds UTF-16 without a byte order mark by the zero high bytes
// of its ASCII letters. high is that byte's place in a pair.
func looksLikeUTF16(data []byte, high int) bool {
	sample := data[:min(len(data), 512)]
	if len(data)%2 != 0 || bytes.IndexByte(sample, 0) < 0 {
		return false
	}
	ascii := 0
	for i := 0; i < len(sample); i += 2 {
		if sample[i] == 0 && sample[i+1] == 0 {
			return false
		}
		if sample[i+high] == 0 {
			ascii++
		}
	}
	return ascii > len(sample)/4
}

func decodeUTF16(data []byte, order binary.ByteOrder) string {
	units := make([]uint16, len(data)/2)
	for i := range units {
		units[i] = order.Uint16(data[2*i:])
	}
	return string(utf16.Decode(units))
}

func decodeUTF32(data []byte, order binary.ByteOrder) string {
	letters := make([]rune, len(data)/4)
	for i := range letters {
		letters[i] = rune(order.Uint32(data[4*i:]))
	}
	return string(letters)
}
