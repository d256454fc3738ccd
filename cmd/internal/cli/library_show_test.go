package cli

import (
	"strings"
	"testing"

	"github.com/refshelf/refshelf/cmd/internal/term"
)

func TestSwatch(t *testing.T) {
	out := &term.Stream{Colour: true}
	for text, want := range map[string]string{
		"#635bff": "99;91;255", "#F0a": "255;0;170", "#635bff80": "99;91;255", "rgb(18, 18, 24)": "18;18;24", "RGBA(1,2,3,0.5)": "1;2;3",
		"#12": "", "#heading": "", "rgb(300, 0, 0)": "", "16px": "",
	} {
		if got := swatch(out, text); (got == "") != (want == "") || !strings.Contains(got, want) {
			t.Errorf("swatch(%q) = %q, want the colour %q", text, got, want)
		}
	}
}
