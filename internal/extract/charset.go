package extract

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/saintfish/chardet"
	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

// Decode returns a source's text as it stands, in UTF-8.
func Decode(src Source) string { return decode(src.Body, src.ContentType, Detect(src)) }

// decode returns the body as UTF-8 with "\n" line ends and no byte order mark.
func decode(body []byte, contentType string, format Format) string {
	if enc := encodingOf(body, contentType, format); enc != nil {
		if decoded, err := enc.NewDecoder().Bytes(body); err == nil {
			body = decoded
		}
	}
	text := strings.TrimPrefix(string(body), "\ufeff")
	if !utf8.ValidString(text) {
		text = strings.ToValidUTF8(text, "\ufffd")
	}
	if strings.Contains(text, "\r") {
		text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	}
	return text
}

// encodingOf returns nil for UTF-8. Many servers stamp one default charset on
// every file, so a label that the bytes contradict gives way to the next one.
func encodingOf(body []byte, contentType string, format Format) encoding.Encoding {
	if enc := wideEncoding(body); enc != nil {
		return enc
	}
	if bytes.HasPrefix(body, []byte("\ufeff")) {
		return nil
	}
	valid := mostlyUTF8(body)
	var fallback encoding.Encoding
	for i, label := range []string{labelAfter(strings.ToLower(contentType), "charset"), declaredCharset(body, format)} {
		enc, name := charset.Lookup(label)
		switch {
		case enc == nil, name == "utf-8", name == "replacement":
		case strings.HasPrefix(name, "utf-16"):
			if i == 0 {
				return enc
			}
		case name == "iso-2022-jp":
			return enc
		case valid:
			return nil
		case name == "windows-1252":
			fallback = enc
		default:
			return enc
		}
	}
	if valid || fallback != nil {
		return fallback
	}
	return guessEncoding(body)
}

// mostlyUTF8 holds for UTF-8 with a stray byte or a cut end too.
func mostlyUTF8(body []byte) bool {
	if utf8.Valid(body) {
		return true
	}
	good, bad := 0, 0
	for len(body) > 0 && utf8.FullRune(body) {
		r, size := utf8.DecodeRune(body)
		if size > 1 {
			good++
		} else if r == utf8.RuneError {
			bad++
		}
		body = body[size:]
	}
	return good > 4*bad
}

// wideEncoding recognises UTF-16 by its mark, or by the zero bytes of its ASCII.
func wideEncoding(body []byte) encoding.Encoding {
	zerosAt := func(first int) bool {
		for i := first; i < 8; i += 2 {
			if len(body) < 8 || body[i] != 0 || body[i^1] < '\t' || body[i^1] > '~' {
				return false
			}
		}
		return true
	}
	switch {
	case bytes.HasPrefix(body, []byte{0xff, 0xfe}), zerosAt(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(body, []byte{0xfe, 0xff}), zerosAt(0):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return nil
}

// declaredCharset reads a <meta>, an XML declaration or an editor's coding line.
func declaredCharset(body []byte, format Format) string {
	head := strings.ToLower(string(body[:min(len(body), 4096)]))
	first, _, _ := strings.Cut(head, "\n")
	if format == HTML {
		for _, meta := range strings.Split(head, "<meta")[1:] {
			meta, _, _ = strings.Cut(meta, ">")
			if label := labelAfter(meta, "charset"); label != "" {
				return label
			}
		}
	}
	return labelAfter(first, "coding")
}

func labelAfter(text, key string) string {
	_, rest, _ := strings.Cut(text, key)
	rest = strings.TrimLeft(rest, "=:\"' \t")
	if end := strings.IndexAny(rest, "\"'; \t\r\n/?>"); end >= 0 {
		rest = rest[:end]
	}
	return rest
}

// guessEncoding is for bytes that are neither labelled nor UTF-8.
func guessEncoding(body []byte) encoding.Encoding {
	// Western text has its high bytes one at a time; other scripts have runs.
	high, paired := 0, 0
	var sample []byte
	for line := range bytes.Lines(body) {
		before := high
		for i, b := range line {
			if b >= 0x80 {
				high++
				if i > 0 && line[i-1] >= 0x80 {
					paired++
				}
			}
		}
		if high > before {
			sample = append(sample, line...)
		}
		if len(sample) > 16<<10 {
			break
		}
	}
	if paired*3 > high {
		if best, err := chardet.NewHtmlDetector().DetectBest(sample); err == nil && best.Confidence >= 30 {
			if enc, _ := charset.Lookup(strings.Replace(best.Charset, "GB-18030", "gb18030", 1)); enc != nil {
				return enc
			}
		}
	}
	return charmap.Windows1252
}
