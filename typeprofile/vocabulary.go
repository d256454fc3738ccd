package typeprofile

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/lexicon"
)

//go:embed vocabulary.txt
var vocabularyText string

// The weights of a cue.
const (
	decisive = 4.0
	telling  = 2.0
	weak     = 0.8
)

const (
	fieldPrefix = "science:"
	noType      = "none"
	everyday    = "everyday"
)

type cue struct {
	name   string
	weight float64
}

type vocabulary = lexicon.Set[cue]

var loadVocabulary = sync.OnceValue(func() *vocabulary {
	words := lexicon.NewSet[cue](lexicon.Root)
	weights := map[byte]float64{'!': decisive, '+': telling, '~': weak}
	added := map[[2]string]bool{}
	add := func(text string, c cue) {
		// Two spellings of one cue must not count twice.
		key := [2]string{c.name}
		for _, word := range lexicon.Words(text) {
			key[1] += " " + lexicon.Root(word.Text)
		}
		if !added[key] {
			added[key] = true
			words.Add(text, c)
		}
	}
	name := ""
	for line := range strings.Lines(vocabularyText) {
		if line[0] == '[' {
			name = strings.Trim(line, "[]\n")
		}
		weight, isCues := weights[line[0]]
		if !isCues {
			continue
		}
		for _, text := range lexicon.List(line[1:]) {
			if name == noType {
				add(text, cue{name, 0})
				continue
			}
			add(text, cue{name, weight})
			if strings.HasPrefix(name, fieldPrefix) {
				add(text, cue{"science", weight})
			}
		}
	}
	return words
})

// isEveryday holds for a cue such as "train" or "season", which has a life outside its type.
func isEveryday(text string) bool {
	return slices.ContainsFunc(loadVocabulary().Find(text), func(m lexicon.Match[cue]) bool {
		return slices.ContainsFunc(m.Values, func(c cue) bool { return c.name == everyday })
	})
}

// registryVocabulary makes cues of the names and descriptions of a library's own types.
func registryVocabulary(registered []Registered) *vocabulary {
	words := lexicon.NewSet[cue](lexicon.Root)
	for _, row := range registered {
		if slices.Contains(BuiltinTypes(), Family(row.Type)) {
			continue
		}
		words.Add(strings.ReplaceAll(row.Type, ":", " "), cue{row.Type, decisive})
		for _, word := range subjectWords(row.Description) {
			words.Add(word, cue{row.Type, weak})
		}
	}
	return words
}
