package web

import (
	"strings"
	"testing"
)

func TestACitationOfAFileNamesItsSectionOnce(t *testing.T) {
	for label, want := range map[string]string{
		"Guide":              "docs/retry.md › Guide › hard-limits<",
		"Guide: Hard limits": "docs/retry.md › Guide: Hard limits<",
	} {
		got, err := newMarkdownRenderer().render("Source: ["+label+"](file:///shop/docs/retry.md#hard-limits)", "", nil)
		if err != nil || !strings.Contains(string(got.HTML), want) {
			t.Errorf("%s gave %s, %v", label, got.HTML, err)
		}
	}
}
