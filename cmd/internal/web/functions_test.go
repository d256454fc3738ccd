package web

import "testing"

func TestAMessageShowsItsCommandsAsCodeAndNoOtherMarkup(t *testing.T) {
	for message, want := range map[string]string{
		"Run `refshelf research <topic>` now": "Run <code>refshelf research &lt;topic&gt;</code> now",
		"a lone ` and <b>":                    "a lone ` and &lt;b&gt;",
	} {
		if got := string(withCode(message)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
