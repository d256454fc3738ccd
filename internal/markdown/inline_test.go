package markdown

import (
	"strings"
	"testing"
)

func TestUnlink(t *testing.T) {
	for text, want := range map[string]string{
		"see [the `a]b` docs](https://x.test/a_(b)) now":   "see the `a]b` docs now",
		"[![badge](https://x.test/b.svg)](https://x.test)": "",
		"`[a](b)` and \\[c](d) and f[T](a, b)":             "`[a](b)` and \\[c](d) and f[T](a, b)",
		"- item\n  ```\n  [a](b) {#c}\n  ```":              "- item\n  ```\n  [a](b) {#c}\n  ```",
		"**[term](x)** {#anchor}":                          "**term**",
		strings.Repeat("[", 100_000) + "](":                strings.Repeat("[", 100_000) + "](",
	} {
		if got := Unlink(text, nil); got != want {
			t.Errorf("%.80q gives %.80q", text, got)
		}
	}
	if got := Unlink("[a](keep) [b](drop)", func(address string) bool { return address == "keep" }); got != "[a](keep) b" {
		t.Errorf("got %q", got)
	}
}

func TestMissingFence(t *testing.T) {
	for text, want := range map[string]string{"```\na\n```": "", "~~~~go\na\n~~~": "~~~~", "- ```\n  a": "  ```", "> ```\n> a": "> ```", "text": ""} {
		if got := MissingFence(text); got != want {
			t.Errorf("%q lacks %q, want %q", text, got, want)
		}
	}
}
