// Command vocabulary counts words, and prints the two counted files of rules/vocabulary,
// whose README.md names the texts.
//
//	vocabulary FOLDER FOLDER... > frequency.txt
//	vocabulary -prose < TEXT > english.txt
package main

import (
	"fmt"
	"io"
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
	switch {
	case slices.Equal(folders, []string{"-prose"}):
		prose, err := io.ReadAll(os.Stdin)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Print(stemsInUse(string(prose)))
	case len(folders) >= leastManuals:
		printFrequencies(folders)
	default:
		log.Fatal("usage: vocabulary FOLDER FOLDER... > frequency.txt, or vocabulary -prose < TEXT > english.txt")
	}
}

// stemsInUse returns the stems that a text uses more than once, but for its misprints.
// Each stands between commas, on a line with those that start with the same two letters.
func stemsInUse(prose string) string {
	uses := map[string]int{}
	for line := range strings.Lines(prose) {
		for _, stem := range words.Words(line) {
			uses[stem]++
		}
	}
	var lines []string
	for _, stem := range slices.Sorted(maps.Keys(uses)) {
		if uses[stem] < 2 || !isLetters(stem) || isMisprint(stem, uses) {
			continue
		}
		if len(lines) == 0 || lines[len(lines)-1][1:3] != stem[:2] {
			lines = append(lines, ",")
		}
		lines[len(lines)-1] += stem + ","
	}
	return strings.Join(lines, "\n") + "\n"
}

// isMisprint reports whether a rare stem is a far commoner one with two letters swapped,
// one doubled or not, or the wrong vowel. Short stems are all that close to one another.
func isMisprint(stem string, uses map[string]int) bool {
	const shortest, mostUses, timesCommoner = 5, 9, 100
	if len(stem) < shortest || uses[stem] > mostUses {
		return false
	}
	var near []string
	for i := 1; i < len(stem); i++ {
		before, letter, after := stem[:i], stem[i:i+1], stem[i+1:]
		near = append(near, before+letter+letter+after)
		if after != "" {
			near = append(near, before+after[:1]+letter+after[1:])
		}
		if strings.HasSuffix(before, letter) {
			near = append(near, before+after)
		}
		if i > 1 && after != "" && strings.Contains("aei", letter) { // the vowels that sound alike without stress
			near = append(near, before+"a"+after, before+"e"+after, before+"i"+after)
		}
	}
	return slices.ContainsFunc(near, func(other string) bool { return uses[other] >= timesCommoner*uses[stem] })
}

func isLetters(stem string) bool {
	return len(stem) > 1 && len(stem) <= 16 && strings.Trim(stem, "abcdefghijklmnopqrstuvwxyz") == "" && !strings.ContainsAny(stem, "0123456789")
}

func printFrequencies(folders []string) {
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
					if !seen[stem] && isLetters(stem) {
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
