package rules

import (
	_ "embed" // for the table of technologies
	"fmt"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.yaml.in/yaml/v3"
)

//go:embed technologies.yaml
var technologiesYAML string

// Technology is a language, product or standard with official documentation.
// The head of technologies.yaml explains the fields.
type Technology struct {
	Name                        string
	Aliases, Words, Cues, Signs []string
	// Site is empty for a standard, which has Documents instead.
	Site, Versioned string
	// Package is "ecosystem/name".
	Package   string
	Documents []Document
}

// Document is one official text, such as an RFC.
type Document struct {
	Title, URL string
	For        []string
}

// Mention is a technology found in a text.
type Mention struct {
	Technology
	// Text is its name as written there, or "" where a sign alone implies it.
	Text string
}

type spellingKind int

const (
	properName spellingKind = iota
	ordinaryWord
	sign
)

type spelling struct {
	tokens     []string
	kind       spellingKind
	technology *Technology
}

// tableEntry is parsed only when a text may name it: the whole table would take longer than a question.
type tableEntry struct {
	names string // its lower-case text, up to its addresses
	parse func() Technology
}

var tableEntries = sync.OnceValue(func() (table []tableEntry) {
	for _, entry := range strings.Split(technologiesYAML, "\n- ")[1:] {
		names, _, _ := strings.Cut(entry, "https://")
		table = append(table, tableEntry{strings.ToLower(names), sync.OnceValue(func() (t Technology) {
			if err := yaml.Unmarshal([]byte(entry), &t); err != nil {
				panic(fmt.Sprintf("the embedded technologies.yaml is broken: %v", err))
			}
			return t
		})})
	}
	return table
})

// mayBeNamedBy reports whether one of the entry's names starts with one of the words.
func (e tableEntry) mayBeNamedBy(lower []string) bool {
	return slices.ContainsFunc(lower, func(word string) bool {
		for at := 0; ; at++ {
			next := strings.Index(e.names[at:], word)
			if next < 0 {
				return false
			}
			at += next
			if after := e.names[at+len(word):] + " "; at > 0 && strings.IndexByte(` ["`, e.names[at-1]) >= 0 && (after[0] < 'a' || after[0] > 'z') && after[0] != ':' {
				return true
			}
		}
	})
}

// spellingsIn returns, by first word and longest first, the names of the technologies that the words may name.
func spellingsIn(lower []string) map[string][]spelling {
	distinct := slices.Compact(slices.Sorted(slices.Values(lower)))
	byStart := map[string][]spelling{}
	for _, entry := range tableEntries() {
		if !entry.mayBeNamedBy(distinct) {
			continue
		}
		t := entry.parse()
		add := func(kind spellingKind, names ...string) {
			for _, name := range names {
				tokens := lowerTokens(name)
				byStart[tokens[0]] = append(byStart[tokens[0]], spelling{tokens, kind, &t})
			}
		}
		if !slices.Contains(t.Words, strings.ToLower(t.Name)) {
			add(properName, t.Name)
		}
		add(properName, t.Aliases...)
		add(ordinaryWord, t.Words...)
		add(sign, t.Signs...)
	}
	for _, spellings := range byStart {
		slices.SortStableFunc(spellings, func(a, b spelling) int { return len(b.tokens) - len(a.tokens) })
	}
	return byStart
}

// Technologies returns the whole table.
func Technologies() (all []Technology) {
	for _, entry := range tableEntries() {
		all = append(all, entry.parse())
	}
	return all
}

// TechnologyOfPackage returns the technology whose package this is.
func TechnologyOfPackage(ecosystem, name string) (Technology, bool) {
	field := "package: " + ecosystem + "/" + strings.ToLower(name) + ","
	for _, entry := range tableEntries() {
		if strings.Contains(entry.names, field) {
			return entry.parse(), true
		}
	}
	return Technology{}, false
}

// IsOfficialHost reports whether the table names this lower-case host.
func IsOfficialHost(host string) bool {
	return strings.Contains(technologiesYAML, `"https://`+host+"/") || strings.Contains(technologiesYAML, `"https://`+host+`"`)
}

// FindMentions returns the technologies that a topic or a longer text names, in its order, each with the words that named it.
func FindMentions(text string) []Mention {
	tokens, lower := nameTokens(text), lowerTokens(text)
	byStart := spellingsIn(lower)
	var found []Mention
	for at := 0; at < len(tokens); at++ {
		for _, s := range byStart[lower[at]] {
			t, end := *s.technology, at+len(s.tokens)
			if end > len(tokens) || !slices.Equal(lower[at:end], s.tokens) ||
				s.kind == ordinaryWord && !usedAsName(t, text, tokens, lower, at) {
				continue
			}
			i := slices.IndexFunc(found, func(m Mention) bool { return m.Name == t.Name })
			if i < 0 {
				i, found = len(found), append(found, Mention{Technology: t})
			}
			if s.kind != sign && found[i].Text == "" {
				found[i].Text = text[tokens[at].start:tokens[end-1].end]
			}
			at = end - 1
			break
		}
	}
	return found
}

// usedAsName tells "go context" and "written in Go" from "go to the page" and "let it go".
func usedAsName(t Technology, text string, tokens []nameToken, lower []string, at int) bool {
	const shortTopic, cueReach = 6, 10
	token := tokens[at]
	before := strings.TrimRight(text[:token.start], " \t*`\"(")
	opens := before == "" || strings.ContainsAny(before[len(before)-1:], ".!?:#-\n")
	previous, next := "", ""
	if at > 0 {
		previous = lower[at-1]
	}
	if at+1 < len(lower) {
		next = lower[at+1]
	}
	among := func(word, list string) bool { return word != "" && strings.Contains(list, " "+word+" ") }
	switch {
	case strings.HasSuffix(text[:token.start], "-"): // an option, or the end of a compound
		return false
	case len(lower) > shortTopic && !opens && unicode.IsUpper(rune(text[token.start])):
		return true
	case len(t.Cues) > 0:
		near := lower[max(at-cueReach, 0):min(at+cueReach, len(lower))]
		return slices.ContainsFunc(t.Cues, func(cue string) bool { return holdsPhrase(near, cue) })
	case among(previous, " in with using for "):
		return true
	case among(next, " to the a an through over back ahead on into it this that your our up down out live "):
		return false
	}
	return opens || len(lower) <= shortTopic && !among(previous, " to let it we you they the a can will should must ")
}

// DocumentsFor returns the documents meant for a topic's terms, and apart from them the default ones.
func (t Technology) DocumentsFor(topic string) (specific, general []Document) {
	lower := lowerTokens(topic)
	for _, document := range t.Documents {
		if len(document.For) == 0 {
			general = append(general, document)
		} else if slices.ContainsFunc(document.For, func(term string) bool { return holdsPhrase(lower, term) }) {
			specific = append(specific, document)
		}
	}
	return specific, general
}

// holdsPhrase ignores plurals.
func holdsPhrase(lower []string, phrase string) bool {
	want := lowerTokens(phrase)
	same := func(a, b string) bool { return strings.TrimSuffix(a, "s") == strings.TrimSuffix(b, "s") }
	for at := 0; at+len(want) <= len(lower); at++ {
		if slices.EqualFunc(lower[at:at+len(want)], want, same) {
			return true
		}
	}
	return false
}

type nameToken struct{ start, end int }

// nameTokens splits text so that "OAuth2" and "oauth 2" agree while C, C++, C#
// and .NET stay apart. Each Chinese character is a token, as no space marks its words.
func nameTokens(text string) []nameToken {
	const other, letter, digit, han, suffix = 0, 1, 2, 3, 4
	var tokens []nameToken
	last := other
	for i, r := range text {
		class, start := other, i
		switch {
		case unicode.Is(unicode.Han, r):
			class = han
		case unicode.IsLetter(r), r == '_':
			class = letter
		case unicode.IsDigit(r):
			class = digit
		case (r == '+' || r == '#') && (last == suffix || last == letter && i-tokens[len(tokens)-1].start == 1):
			class = suffix
		}
		switch {
		case class == suffix, class == last && (class == letter || class == digit):
			tokens[len(tokens)-1].end = i + len(string(r))
		case class != other:
			if class == letter && (text[:i] == "." || strings.HasSuffix(text[:i], " .")) && strings.EqualFold(text[i:min(i+3, len(text))], "net") {
				start--
			}
			tokens = append(tokens, nameToken{start, i + len(string(r))})
		}
		last = class
	}
	return tokens
}

func lowerTokens(text string) []string {
	var lower []string
	for _, token := range nameTokens(text) {
		lower = append(lower, strings.ToLower(text[token.start:token.end]))
	}
	return lower
}
