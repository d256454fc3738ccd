package text_test

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/refshelf/refshelf/internal/text"
)

func TestDecodeReadsTextHoweverItWasSaved(t *testing.T) {
	late := strings.Repeat("plain words\n", 200) + "naïve café\n"
	for _, c := range []struct {
		name, contentType, text string
		saved                   encoding.Encoding
	}{
		{"UTF-8 whose first accent comes late", "", late, unicode.UTF8},
		{"Latin-1 whose first accent comes late", "", late, charmap.Windows1252},
		{"UTF-8 with a mark", "", late, unicode.UTF8BOM},
		{"UTF-8 labelled Latin-1", "text/html; charset=iso-8859-1", late, unicode.UTF8},
		{"Latin-1 labelled UTF-8", "text/html; charset=utf-8", "Größe “déjà”\n", charmap.Windows1252},
		{"UTF-8 that quotes a meta", "", "<meta charset=gbk> café\n", unicode.UTF8},
		{"UTF-8 with colours", "", "\x1b[31m" + late, unicode.UTF8},
		{"UTF-16LE", "", "读取配置\n", unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)},
		{"UTF-16BE", "", late, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)},
		{"UTF-16LE without a mark", "", late, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)},
		{"UTF-16BE without a mark", "", "ok\n", unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)},
		{"UTF-32LE", "", late, utf32.UTF32(utf32.LittleEndian, utf32.UseBOM)},
		{"UTF-32BE", "", late, utf32.UTF32(utf32.BigEndian, utf32.UseBOM)},
		{"Shift_JIS in the header", "text/html; charset=Shift_JIS", "設定ファイル\n", japanese.ShiftJIS},
		{"ISO-2022-JP", "text/html; charset=iso-2022-jp", "設定ファイル\n", japanese.ISO2022JP},
		{"GB2312 in a meta", "text/html", `<META HTTP-EQUIV="Content-Type" CONTENT="text/html; charset=gb2312">读取配置`, simplifiedchinese.GBK},
		{"the header against a meta", "text/html; charset=koi8-r", "<meta charset=windows-1251>Привет", charmap.KOI8R},
	} {
		for _, lineBreak := range []string{"\n", "\r\n", "\r"} {
			data, err := c.saved.NewEncoder().Bytes([]byte(strings.ReplaceAll(c.text, "\n", lineBreak)))
			if err != nil {
				t.Fatal(err)
			}
			if got := text.DecodeAs(data, c.contentType); got != c.text {
				t.Errorf("%s with %q: got %q", c.name, lineBreak, got[max(0, len(got)-40):])
			}
		}
	}
}

func TestOnePastedLetterSpoilsNothingElse(t *testing.T) {
	if got := text.Decode([]byte("caf\xe9 and 配置")); got != "café and 配置" {
		t.Errorf("got %q", got)
	}
}
