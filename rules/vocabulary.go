package rules

import (
	_ "embed" // for the word lists
	"iter"
	"math"
	"strings"
	"sync"
)

var (
	//go:embed vocabulary/questions.txt
	questionWords string
	//go:embed vocabulary/packages.txt
	packageWords string
	//go:embed vocabulary/sites.txt
	siteWords string
	//go:embed vocabulary/references.txt
	referenceWords string
	//go:embed vocabulary/topics.txt
	taskTopics string
	//go:embed vocabulary/spellings.txt
	spellings string
	//go:embed vocabulary/synonyms.txt
	synonyms string
	//go:embed vocabulary/frequency.txt
	frequencies string
	//go:embed vocabulary/english.txt
	englishStems string
)

// WordList is one [section] of a file in vocabulary/. The file's comments say what each is for.
type WordList struct {
	// Words returns the list in the file's order.
	Words func() []string
	set   func() map[string]bool
}

// Has reports whether the list holds a word, as it is written there.
func (l WordList) Has(word string) bool { return l.set()[word] }

// CountIn returns how many of the list's entries stand within a text.
func (l WordList) CountIn(text string) (count int) {
	for _, word := range l.Words() {
		if strings.Contains(text, word) {
			count++
		}
	}
	return count
}

// QuestionWords returns a list of vocabulary/questions.txt. It is read when first used.
func QuestionWords(section string) WordList { return wordList(questionWords, section) }

// PackageWords returns a list of vocabulary/packages.txt. It is read when first used.
func PackageWords(section string) WordList { return wordList(packageWords, section) }

// SiteWords returns a list of vocabulary/sites.txt. It is read when first used.
func SiteWords(section string) WordList { return wordList(siteWords, section) }

// ReferenceSigns returns a list of vocabulary/references.txt. It is read when first used.
func ReferenceSigns(section string) WordList { return wordList(referenceWords, section) }

func wordList(file, section string) WordList {
	words := sync.OnceValue(func() (words []string) {
		_, rest, _ := strings.Cut(file, "\n["+section+"]\n")
		rest, _, _ = strings.Cut(rest, "\n[")
		for line := range contentLines(rest) {
			for word := range strings.FieldsSeq(line) {
				if file == referenceWords {
					word = strings.ReplaceAll(word, "_", " ")
				}
				words = append(words, word)
			}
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

// TaskTopics yields the lines of vocabulary/topics.txt, whose head explains them.
func TaskTopics() iter.Seq[string] { return contentLines(taskTopics) }

// Commonness returns the share of passages that hold a stem, in documentation at large,
// and false for one that is no word there. vocabulary/README.md says how it was counted.
func Commonness(stem string) (share float64, isWord bool) {
	// The lines are sorted, and each is a stem and a capital that grades its rarity.
	for rest := frequencies; rest != ""; {
		start := strings.LastIndexByte(rest[:len(rest)/2], '\n') + 1
		end := start + strings.IndexByte(rest[start:], '\n')
		switch known := rest[start : end-1]; {
		case known == stem:
			return math.Exp(-float64(rest[end-1]-'A') / 2), true
		case known < stem:
			rest = rest[end+1:]
		default:
			rest = rest[:start]
		}
	}
	return 0, false
}

// IsWord reports whether a stem is that of a word, in documentation or in English at large.
func IsWord(stem string) bool {
	_, documented := Commonness(stem)
	return documented || strings.Contains(englishStems, ","+stem+",")
}

// IsTechnology reports whether a name is that of an entry in the table of technologies.
func IsTechnology(name string) bool {
	return strings.Contains(technologiesYAML, "{name: "+name+",") || strings.Contains(technologiesYAML, `{name: "`+name+`",`)
}
