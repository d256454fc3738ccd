package text_test

import (
	"testing"

	"github.com/refshelf/refshelf/internal/text"
)

func TestShortenCountsCharacters(t *testing.T) {
	for whole, want := range map[string]string{"": "", "exact": "exact", "longer": "long…", "one two": "one…", "读取配置文": "读取配置文", "读取配置文件": "读取配置…"} {
		if got := text.Shorten(whole, 5); got != want {
			t.Errorf("%q is cut to %q, want %q", whole, got, want)
		}
	}
}

func TestAPartOfATokenIsAToken(t *testing.T) {
	for whole, want := range map[string]int{"": 0, "a": 1, "four": 1, "five!": 2, "配置": 2} {
		if got := text.Tokens(whole); got != want {
			t.Errorf("%q has %d tokens, want %d", whole, got, want)
		}
	}
}
