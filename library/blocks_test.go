package library

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestABodyIsItsBlocksJoined(t *testing.T) {
	const body = "# Title\nRight under it.\n\nTwo\nlines.\n\n```\ncode\n\n# no heading\n```\n\n## Next\n\n- item\n"
	blocks := SplitBlocks(body)
	var shape []string
	for _, b := range blocks {
		shape = append(shape, fmt.Sprint(b.Level, ":", strings.Count(b.Text, "\n")+1))
	}
	if got := strings.Join(shape, " "); got != "1:1 0:1 0:2 0:5 2:1 0:1" || JoinBlocks(blocks) != body {
		t.Errorf("levels and lines are %s, and joined it is:\n%s", got, JoinBlocks(blocks))
	}
}

// The plain way to find the most matches in order takes the product of the lengths.
func TestAlignFindsAsManyMatchesAsThePlainWay(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	digests := func() (list []string) {
		for range random.IntN(12) {
			list = append(list, fmt.Sprint(random.IntN(5)))
		}
		return list
	}
	for range 500 {
		found, recorded := digests(), digests()
		var most [13][13]int
		for i := range found {
			for j := range recorded {
				if most[i+1][j+1] = max(most[i][j+1], most[i+1][j]); found[i] == recorded[j] {
					most[i+1][j+1] = most[i][j] + 1
				}
			}
		}
		matches, last := 0, -1
		for i, place := range align(found, recorded) {
			if place == Unowned {
				continue
			}
			if place <= last || found[i] != recorded[place] {
				t.Fatalf("%v in %v: block %d is matched with %d", found, recorded, i, place)
			}
			matches, last = matches+1, place
		}
		if want := most[len(found)][len(recorded)]; matches != want {
			t.Fatalf("%v in %v: %d matches, want %d", found, recorded, matches, want)
		}
	}
}
