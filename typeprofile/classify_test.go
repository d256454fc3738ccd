package typeprofile

import (
	"os"
	"strings"
	"testing"
)

func TestPrimaryTypeOfModelWrittenTargets(t *testing.T) {
	for _, file := range []string{"targets-first.tsv", "targets-later.tsv", "targets-last.tsv"} {
		data, err := os.ReadFile("testdata/" + file)
		if err != nil {
			t.Fatal(err)
		}
		right, all := 0, 0
		for line := range strings.Lines(string(data)) {
			if cells := strings.Split(strings.TrimSpace(line), "\t"); len(cells) == 3 {
				all++
				if got := Classify(Target{Title: cells[1], Objective: cells[2]}, nil); Family(got.Type.Primary()) == cells[0] {
					right++
				} else {
					t.Logf("%s: want %s, got %+v", cells[1], cells[0], got)
				}
			}
		}
		t.Logf("%s: %d of %d", file, right, all)
		if right*10 < all*9 {
			t.Errorf("%s: under 90%%", file)
		}
	}
}
