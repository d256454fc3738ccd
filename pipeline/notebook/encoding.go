package notebook

import (
	"bytes"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/refshelf/refshelf/internal/text"
)

// encodingOf says how a file was saved, so that what is added to it can be saved
// the same way, and how long its byte order mark is.
func encodingOf(data []byte) (enc encoding.Encoding, mark int) {
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, marked := range []struct {
		mark string
		enc  encoding.Encoding
	}{
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)}, {"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", little}, {"\xfe\xff", big}, {"\xef\xbb\xbf", encoding.Nop},
	} {
		if bytes.HasPrefix(data, []byte(marked.mark)) {
			return marked.enc, len(marked.mark)
		}
	}
	switch {
	case len(data) > 1 && data[0] != 0 && data[1] == 0:
		return little, 0
	case len(data) > 1 && data[0] == 0 && data[1] != 0:
		return big, 0
	case mostlyUTF8(data):
		return encoding.Nop, 0
	case looksLikeGBK(data):
		return simplifiedchinese.GB18030, 0
	}
	return charmap.Windows1252, 0
}

// mostlyUTF8 forgives a stray byte in a file that is otherwise UTF-8.
func mostlyUTF8(data []byte) bool {
	good, bad := 0, 0
	for _, r := range string(data) {
		if r == utf8.RuneError {
			bad++
		} else if r >= utf8.RuneSelf {
			good++
		}
	}
	return utf8.Valid(data) || good > 4*bad
}

// looksLikeGBK tells Chinese, whose high bytes come in runs, from Western text, where they stand alone.
func looksLikeGBK(data []byte) bool {
	high, inRuns := 0, 0
	for i, b := range data {
		if b >= utf8.RuneSelf {
			high++
			if i > 0 && data[i-1] >= utf8.RuneSelf {
				inRuns++
			}
		}
	}
	return inRuns*2 > high
}

// Decode returns a notebook file's text as UTF-8 with "\n" line breaks.
func Decode(data []byte) string {
	enc, mark := encodingOf(data)
	if text, err := enc.NewDecoder().Bytes(data[mark:]); err == nil {
		data = text
	}
	return text.Decode(data)
}

// rewrite lets change work on UTF-8, and saves the result as old was saved.
func rewrite(old []byte, change func(text []byte) ([]byte, error)) ([]byte, error) {
	enc, mark := encodingOf(old)
	text, err := enc.NewDecoder().Bytes(old[mark:])
	if err == nil {
		text, err = change(text)
	}
	if err == nil {
		text, err = encoding.HTMLEscapeUnsupported(enc.NewEncoder()).Bytes(text)
	}
	return slices.Concat(old[:mark], text), err
}

// appendText adds a block after old's last byte, parted from it by a blank line,
// in old's encoding and with its line breaks.
func appendText(old []byte, block string) ([]byte, error) {
	enc, mark := encodingOf(old)
	text, err := enc.NewDecoder().String(string(old[mark:]))
	if err != nil {
		return nil, err
	}
	switch plain := Decode(old); {
	case plain == "" || strings.HasSuffix(plain, "\n\n"):
	case strings.HasSuffix(plain, "\n"):
		block = "\n" + block
	default:
		block = "\n\n" + block
	}
	if strings.Contains(text, "\r\n") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	added, err := encoding.HTMLEscapeUnsupported(enc.NewEncoder()).Bytes([]byte(block))
	return slices.Concat(old, added), err
}
