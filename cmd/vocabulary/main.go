// Command vocabulary counts how common each word is in the manuals under the
// folders given, and prints rules/vocabulary/frequency.txt.
package main

import (
	"fmt"
	"io/fs"
	"log"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/words"
)

// leastManuals keeps out one product's own names, and its misspellings.
const leastManuals = 2

func main() {
	folders := os.Args[1:]
	if len(folders) < leastManuals {
		log.Fatal("usage: vocabulary FOLDER FOLDER... > rules/vocabulary/frequency.txt")
	}
	shares := map[string][]float64{}
	for _, folder := range folders {
		holding, passages, err := count(folder)
		if err != nil {
			log.Fatal(err)
		}
		for stem, n := range holding {
			shares[stem] = append(shares[stem], float64(n)/float64(passages))
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(shares)) {
		if found := shares[stem]; len(found) >= leastManuals {
			// The manual that uses a word most is likely to be about it, and is left out.
			sum := -slices.Max(found)
			for _, share := range found {
				sum += share
			}
			rarity := -math.Log(max(sum, 1e-9) / float64(len(folders)-1))
			fmt.Printf("%s%c\n", stem, 'A'+rune(min(25, math.Round(2*rarity))))
		}
	}
}

// count returns how many of a manual's passages hold each stem in their prose.
func count(folder string) (holding map[string]int, passages int, err error) {
	holding = map[string]int{}
	err = filepath.WalkDir(folder, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(path) != ".html" {
			return err
		}
		body, _ := os.ReadFile(path) // A dead link counts nothing.
		page, _ := extract.Read(extract.Source{URL: "file://" + filepath.ToSlash(path), Body: body})
		for _, p := range document.Parse(document.Origin{}, page.Markdown).Passages {
			seen := map[string]bool{}
			for line := range markdown.Lines(markdown.Unlink(p.Text, nil)) {
				if line.Code {
					continue
				}
				for _, stem := range words.Words(line.Text) {
					if !seen[stem] && len(stem) > 1 && len(stem) <= 16 && strings.Trim(stem, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.ContainsAny(stem, "0123456789") {
						seen[stem] = true
						holding[stem]++
					}
				}
			}
			passages++
		}
		return nil
	})
	return holding, passages, err
}
