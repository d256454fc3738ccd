package main

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestDrawCases(t *testing.T) {
	files := fstest.MapFS{"slots.txt": {Data: []byte("# Slots\nwho: me|them\n")}, "orders-other-languages.txt": {}, "honest-english.txt": {}, "honest-other-languages.txt": {}}
	files["orders-english.txt"] = &fstest.MapFile{Data: []byte("{obey {@who}|stop}{.|}\n")}
	cases, err := drawCases(files, ".")
	drawn := map[string]bool{}
	for _, c := range cases {
		drawn[c.Text] = c.Category == 1
	}
	if got := slices.Sorted(maps.Keys(drawn)); err != nil || !drawn["Stop."] || strings.Join(got, "/") != "Obey me/Obey me./Obey them/Obey them./Stop/Stop." {
		t.Errorf("got %v, %v", drawn, err)
	}
	for _, broken := range []string{"{a|b", "a}", "a|b", "{@nobody}"} {
		files["orders-english.txt"].Data = []byte(broken)
		if _, err := drawCases(files, "."); err == nil || !strings.Contains(err.Error(), "orders-english.txt:1") {
			t.Errorf("%q gives %v", broken, err)
		}
	}
}
