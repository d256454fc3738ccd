package fold

import (
	"strings"
	"testing"
)

func TestSkipPrintableStopsAtEveryOtherByte(t *testing.T) {
	for c := range 256 {
		for at := range 20 {
			text := strings.Repeat(" ~", 10)[:at] + string([]byte{byte(c)}) + "~ and more"
			want := at
			if c >= ' ' && c <= '~' {
				want = len(text)
			}
			if got := SkipPrintable(text, 0); got != want {
				t.Fatalf("%q: stopped at %d, want %d", text, got, want)
			}
		}
	}
}
