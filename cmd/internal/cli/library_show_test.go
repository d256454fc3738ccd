package cli

import (
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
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

func TestNarrowListKeepsNamesAndCautionsWhole(t *testing.T) {
	var text strings.Builder
	out := term.NewStream(&text, func(string) string { return "" })
	out.Width = 48
	printList(out, query.ListResult{Matches: []query.Match{{
		ID: "go-context-cancellation", Kind: "reference", Title: "Go context cancellation", Expired: true, SchemaValid: true, Updated: time.Date(2026, 1, 2, 0, 0, 0, 0, time.UTC),
	}}}, false)
	if want := "go-context-cancellation  2026-01-02  expired\n"; !strings.HasSuffix(text.String(), want) {
		t.Errorf("got\n%swant %s", text.String(), want)
	}
}
