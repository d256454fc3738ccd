// Package text turns bytes into text, and cuts text to size.
package text

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// Decode returns a text file's content as UTF-8 with "\n" line breaks,
// however it was saved: with a byte order mark, as UTF-16 or UTF-32, with CRLF
// or CR, or in Latin-1.
func Decode(data []byte) string { return DecodeAs(data, "") }

// DecodeAs is [Decode] for bytes whose Content-Type, which may be empty, can declare a charset.
func DecodeAs(data []byte, contentType string) string {
	var text string
	if saved := Encoding(data, contentType); saved == encoding.Nop || saved == charmap.Windows1252 {
		text = mend(data)
	} else {
		decoded, _ := saved.NewDecoder().Bytes(data) // a decoder replaces what it can't read, and never fails
		text = string(decoded)
	}
	text = strings.TrimLeft(text, "\ufeff")
	if strings.IndexByte(text, '\r') >= 0 {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text
}

// IsClean reports whether Decode has nothing to do.
func IsClean(text string) bool {
	return strings.IndexByte(text, '\r') < 0 && strings.IndexByte(text, 0) < 0 && !strings.HasPrefix(text, "\ufeff") && utf8.ValidString(text)
}

// Encoding says how text was saved: as UTF-8 if it is valid as that, and else as a browser would take it, by its
// byte order mark, its Content-Type or its <meta>. The encoding neither takes a byte order mark off nor adds one.
func Encoding(data []byte, contentType string) encoding.Encoding {
	switch {
	// Libraries that people have stored may be in these, which browsers don't read.
	case bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case isUnmarkedUTF16(data, 1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case isUnmarkedUTF16(data, 0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data) && bytes.IndexByte(data, '\x1b') < 0: // ISO-2022 is ASCII with escapes
		return encoding.Nop
	}
	switch saved, name, _ := charset.DetermineEncoding(data, contentType); name {
	case "utf-8", "replacement":
		return encoding.Nop
	case "windows-1252":
		return charmap.Windows1252
	default:
		return saved
	}
}

// isUnmarkedUTF16 knows UTF-16 by the zero high bytes of its ASCII. high is that byte's place in a pair.
func isUnmarkedUTF16(data []byte, high int) bool {
	sample := data[:min(len(data), 512)]
	if len(data)%2 != 0 || bytes.IndexByte(sample, 0) < 0 {
		return false
	}
	ascii := 0
	for i := 0; i < len(sample); i += 2 {
		if sample[i+high] == 0 && sample[i+1-high] != 0 {
			ascii++
		}
	}
	return ascii > len(sample)/4
}

// mend keeps what is UTF-8 and reads any other byte as Windows-1252, so that one pasted letter spoils nothing else.
func mend(data []byte) string {
	if utf8.Valid(data) {
		return string(data)
	}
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
