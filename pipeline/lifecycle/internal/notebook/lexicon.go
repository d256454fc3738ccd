package notebook

import (
	_ "embed"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/typeprofile/phrase"
)

//go:embed lexicon.txt
var lexiconText string

// Kind says what a topic is.
type Kind string

// The kinds of topic.
const (
	Language   Kind = "language"
	Technology Kind = "technology"
	Standard   Kind = "standard"
	TestTool   Kind = "test-tool"
	Concept    Kind = "concept"
	// Guess is a name or phrase that no list holds, taken for its shape.
	Guess Kind = "guess"
	// Part is an everyday word, such as "hooks", in a task that names a technology which has such a part.
	Part Kind = "part"

	idiom Kind = "idiom" // a Concept that takes the task's language
)

// anyDatabase stands in for the language of a concept that belongs to whichever database the task uses.
const anyDatabase = "database"

// term is one spelling of a known topic.
type term struct {
	name, spelling, language string
	kind                     Kind
	ambiguous                bool
}

// class is a set of the roles that a word can play in a phrase.
type class uint8

const (
	stopWord class = 1 << iota
	genericWord
	headWord
	featureWord
	wholeWord // a Chinese word that is not to be cut at a stop word inside it
)

type lexicon struct {
	terms, parts *phrase.Set[term]
	// classes holds English words by phrase.Singular; hanClasses holds the Chinese ones.
	classes    map[string]class
	hanClasses *phrase.Set[class]
}

var loadLexicon = sync.OnceValue(func() *lexicon {
	lex := &lexicon{phrase.NewSet[term](phrase.Singular), phrase.NewSet[term](phrase.Singular), map[string]class{}, phrase.NewSet[class](strings.ToLower)}
	classes := map[string]class{"stop": stopWord, "generic": genericWord, "head": headWord, "feature": featureWord, "whole": wholeWord}
	var section, language string
	for line := range strings.Lines(lexiconText) {
		if line[0] == '[' {
			section, language, _ = strings.Cut(strings.Trim(line, "[]\n"), " ")
		}
		if line[0] == '[' || line[0] == '#' {
			continue
		}
		for _, entry := range phrase.List(line) {
			switch wordClass := classes[section]; {
			case wordClass == 0:
				lex.addTerm(strings.Split(entry, "|"), Kind(section), language)
			case phrase.HasHan(entry):
				lex.hanClasses.Add(entry, wordClass)
			default:
				lex.classes[phrase.Singular(entry)] |= wordClass
			}
		}
	}
	// The technologies that discovery knows come second, so a spelling listed above keeps its entry.
	for _, technology := range rules.Technologies() {
		for _, spelling := range append([]string{technology.Name}, technology.Aliases...) {
			if lex.classOf(spelling) == 0 {
				ordinary := slices.Contains(technology.Words, strings.ToLower(spelling))
				lex.terms.Add(spelling, term{name: technology.Name, spelling: spelling, kind: Technology, ambiguous: ordinary})
			}
		}
	}
	return lex
})

func (l *lexicon) addTerm(spellings []string, kind Kind, language string) {
	name := strings.TrimPrefix(spellings[0], "^")
	set := l.terms
	if kind == Part {
		set = l.parts
	}
	for _, spelling := range spellings {
		spelling, ambiguous := strings.CutPrefix(spelling, "^")
		set.Add(spelling, term{name, spelling, language, kind, ambiguous})
	}
}

func (l *lexicon) classOf(word string) class { return l.classes[phrase.Singular(word)] }

func (l *lexicon) isLanguage(name string) bool {
	matches := l.terms.Find(name)
	return len(matches) > 0 && matches[0].Values[0].kind == Language && matches[0].Values[0].name == name
}
