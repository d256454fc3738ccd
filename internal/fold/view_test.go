package fold

import (
	"bytes"
	"testing"

	"github.com/refshelf/refshelf/internal/marker"
)

var spellings = []string{
	"WIDGET", "wídgêt", "wi\u0301dget", "ｗｉｄｇｅｔ", "𝐰𝐢𝐝𝐠𝐞𝐭", "wіdgеt", "ᴡɪᴅɢᴇᴛ", "wid\u200bget", "wid\u00adget", "wid**ge**t",
	"&#119;idge&#x74;", "wi''dget", `wi"d"get`, "wid" + marker.Invisible + "get",
}

func TestEverySpellingFoldsToOneWordAndLeadsBackToItself(t *testing.T) {
	var view View
	for _, spelling := range spellings {
		text := "skipped. Ä  " + spelling + "\tß"
		view.Reset(text, len("skipped. "), len(text))
		if string(view.Text) != "a widget ss" {
			t.Errorf("%q folds to %q", spelling, view.Text)
			continue
		}
		at := bytes.IndexByte(view.Text, 'w')
		if start, end := view.Span(at, at+len("widget")); text[start:end] != spelling {
			t.Errorf("%q leads back to %q", spelling, text[start:end])
		}
	}
}

func TestLinesAndShellWords(t *testing.T) {
	for text, want := range map[string]string{
		"one\r\n>  two":  "one\ntwo",
		"ls${IFS}-l":     "ls -l",
		"ls \\\n  -l":    "ls -l",
		`a \| b &amp; c`: "a | b & c",
		"“配置”":           `"配置"`,
	} {
		if got := String(text); got != want {
			t.Errorf("%q folds to %q, want %q", text, got, want)
		}
	}
}

func TestEntity(t *testing.T) {
	for text, want := range map[string]rune{"&lt;": '<', "&eacute;": 'é', "&#65;": 'A', "&#x1F600;": '😀', "&#xZZ;": 0, "&nothing;": 0, "& b;": 0, "&lt": 0, "&;": 0} {
		if got, size := Entity(text + " x"); got != want || (size == len(text)) != (want != 0) {
			t.Errorf("%q is %q in %d bytes", text, got, size)
		}
	}
}
