package rules

import (
	_ "embed" // for the word lists
	"iter"
	"strings"
	"sync"
)

var (
	//go:embed vocabulary/questions.txt
	questionWords string
	//go:embed vocabulary/packages.txt
	packageWords string
	//go:embed vocabulary/spellings.txt
	spellings string
	//go:embed vocabulary/synonyms.txt
	synonyms string
)

// WordList is one [section] of a file in vocabulary/. The file's comments say what each is for.
type WordList struct {
	// Words returns the list in the file's order.
	Words func() []string
	set   func() map[string]bool
}

// Has reports whether the list holds a word, as it is written there.
func (l WordList) Has(word string) bool { return l.set()[word] }

// QuestionWords returns a list of vocabulary/questions.txt. It is read when first used.
func QuestionWords(section string) WordList { return wordList(questionWords, section) }

// PackageWords returns a list of vocabulary/packages.txt. It is read when first used.
func PackageWords(section string) WordList { return wordList(packageWords, section) }

func wordList(file, section string) WordList {
	words := sync.OnceValue(func() (words []string) {
		_, rest, _ := strings.Cut(file, "\n["+section+"]\n")
		rest, _, _ = strings.Cut(rest, "\n[")
		for line := range contentLines(rest) {
			words = append(words, strings.Fields(line)...)
		}
		return words
	})
	return WordList{Words: words, set: sync.OnceValue(func() map[string]bool {
		set := make(map[string]bool, len(words()))
		for _, word := range words() {
			set[word] = true
		}
		return set
	})}
}

// contentLines yields a file's lines, but for comments and blank ones.
func contentLines(file string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for line := range strings.Lines(file) {
			if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !yield(line) {
				return
			}
		}
	}
}

var spellingGroups = sync.OnceValue(func() map[string][]string {
	groups := map[string][]string{}
	for line := range contentLines(spellings) {
		group := strings.Fields(line)
		for _, word := range group {
			groups[word] = group
		}
	}
	return groups
})

// Spellings returns the ways to write a lower-case word, the usual one first, or nil if it has only one.
func Spellings(word string) []string { return spellingGroups()[word] }

// Synonyms yields each group of words and phrases for one idea, with commas between them.
func Synonyms() iter.Seq[string] { return contentLines(synonyms) }
