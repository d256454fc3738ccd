package discover

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/rules"
)

// Nearly every English word is some package's name, so a word alone proves nothing.
// A package that is only likely is read all the same, and the ranking decides whether it fits.
type certainty int

const (
	certain certainty = iota
	likely
)

const maxCandidates = 6

// candidate is a package that a topic may be about. Its Version or Range is the one wanted, if any.
// For Go, Name is a module or import path, or else a bare word yet to be resolved.
type candidate struct {
	deps.Dependency
	word      string // as the topic has it
	certainty certainty
	// used is set for a dependency of the project, and for nothing that is merely installed.
	used bool
	// unplaced is set where nothing in the topic names the ecosystem.
	unplaced bool
	// ordinary is set for an English word. Being installed is some evidence for it; being in a registry is none.
	ordinary bool
	// part is set where the word names one package of a Go module, and so tells which pages are meant.
	part bool
}

// findPackages reads the names in order. hasPackage tells whether a Go module has a package of some name.
func (t *topic) findPackages(hasPackage func(deps.Dependency, string) bool) {
	index := indexNames(t.project)
	for position, word := range t.names {
		if c, ok := t.spelledOut(word); ok {
			t.add(t.pin(c))
			continue
		}
		name := strings.TrimSuffix(word, "'s")
		if position+1 < len(t.names) { // "react query"
			t.addDependencies(index.called(name+"-"+t.names[position+1]), word+" "+t.names[position+1], position)
		}
		called := index.called(name)
		if len(called) == 0 {
			name = withoutSymbol(name)
			called = index.called(name)
		}
		if len(called) == 0 && !t.isOrdinary(name) {
			before := len(t.packages)
			t.addDependencies(index.holding(strings.ToLower(name), hasPackage), name, position)
			for i := before; i < len(t.packages); i++ {
				t.packages[i].part = true
			}
		}
		t.addDependencies(called, name, position)
	}
	// The React of "react-query" is no mention of React.
	t.mentions = slices.DeleteFunc(t.mentions, func(m rules.Mention) bool {
		return m.Package != "" && slices.ContainsFunc(t.packages, func(c candidate) bool { return c.certainty == certain && c.word == t.longerName(m) })
	})
	for _, mention := range t.mentions {
		if ecosystem, name, ok := strings.Cut(mention.Package, "/"); ok && t.longerName(mention) == "" && (len(t.ecosystems) == 0 || t.isAbout(ecosystem)) {
			t.add(t.pin(candidate{Dependency: deps.Dependency{Ecosystem: ecosystem, Name: name}, word: mention.Text}))
		}
	}
	if !t.namesAPackage() {
		t.guessPackage()
	}
	slices.SortStableFunc(t.packages, func(a, b candidate) int { return cmp.Compare(a.certainty, b.certainty) })
}

// withoutSymbol gives yaml for yaml.Marshal, and serde for serde::Serialize.
func withoutSymbol(word string) string {
	if at := strings.IndexAny(word, ".:(/"); at > 0 && !strings.HasSuffix(word, ".js") {
		return word[:at]
	}
	return word
}

// longerName returns the hyphenated or scoped name that a mention is part of, unless it also stands alone.
func (t *topic) longerName(m rules.Mention) (longer string) {
	for _, word := range t.names {
		parts := strings.FieldsFunc(withoutSymbol(word), func(r rune) bool { return r == '-' || r == '_' || r == '@' })
		if word[0] == '@' {
			parts = append(parts, strings.Split(path.Base(word), "-")...)
		}
		if slices.ContainsFunc(parts, func(part string) bool { return strings.EqualFold(part, m.Text) }) {
			if len(parts) == 1 || strings.HasPrefix(word, parts[0]+"@") {
				return ""
			}
			longer = word
		}
	}
	return longer
}

// add keeps one candidate for each package, as certain as the best word makes it.
func (t *topic) add(c candidate) {
	at := slices.IndexFunc(t.packages, func(other candidate) bool { return other.Is(c.Ecosystem, c.Name) })
	if at >= 0 {
		t.packages[at].certainty = min(t.packages[at].certainty, c.certainty)
	} else if len(t.packages) < maxCandidates {
		t.packages = append(t.packages, c)
	}
}

// addDependencies adds what the project calls by a word. An unusual word means them wherever it stands.
func (t *topic) addDependencies(called []deps.Dependency, word string, position int) {
	for _, d := range called {
		c := candidate{Dependency: d, word: word, used: true, ordinary: t.isOrdinary(word)}
		first, _, spaced := strings.Cut(word, " ")
		leads := position == 0 && !t.namesOtherTechnology(word)
		switch {
		case len(t.ecosystems) > 0 && !t.isAbout(d.Ecosystem), !d.Direct && (c.ordinary || position > 0 && !strings.ContainsAny(word, "-_")):
			continue
		case !c.ordinary, strings.ContainsAny(word, "-_"), spaced && t.isTechnology(first):
		case leads && (isTechnologyPackage(d) || t.isAbout(d.Ecosystem) && t.isTechnology(word) && !isBuiltIn(d.Ecosystem, word)):
		default:
			c.certainty = likely
		}
		t.add(c)
	}
}

// spelledOut reads npm:name, @scope/name, an import path, and name@version or name==version.
func (t *topic) spelledOut(word string) (candidate, bool) {
	ecosystem, name, wanted := splitPackage(word)
	c := candidate{Dependency: deps.Dependency{Ecosystem: ecosystem, Name: name}, word: word}
	if c.Ecosystem == "" && wanted != "" {
		if called := indexNames(t.project).called(c.Name); len(called) > 0 {
			c.Ecosystem, c.Name = called[0].Ecosystem, called[0].Name
		} else if len(t.ecosystems) > 0 {
			c.Ecosystem = t.ecosystems[0]
		} else if strings.Count(wanted, ".") == 2 {
			c.Ecosystem = deps.NPM
		}
	}
	c.Dependency = asked(c.Dependency, wanted)
	return c, c.Ecosystem != "" && !strings.Contains(wanted, "/")
}

// asked reads a version as a person means it, in any ecosystem: 1.2.3 is that one, and 1.2 any 1.2.x.
func asked(d deps.Dependency, wanted string) deps.Dependency {
	if strings.IndexAny(wanted, "0123456789") == 0 {
		if wanted = "=" + wanted; strings.Count(wanted, ".") < 2 {
			wanted = wanted[1:] + ".*"
		}
	}
	return d.Wanting(wanted)
}

// splitPackage takes a package's spelling apart. The ecosystem is "" where the spelling does not tell it.
func splitPackage(word string) (ecosystem, name, wanted string) {
	name = word
	if prefix, rest, ok := strings.Cut(word, ":"); ok && slices.Contains(deps.Ecosystems(), prefix) && !strings.HasPrefix(rest, ":") {
		ecosystem, name = prefix, rest
	}
	if at := strings.LastIndex(name, "@"); at > 0 {
		name, wanted = name[:at], name[at+1:]
	} else if at := strings.Index(name, "=="); at > 0 && strings.IndexAny(name[at+2:], "0123456789") == 0 {
		ecosystem, name, wanted = deps.PyPI, name[:at], name[at:]
	}
	switch host, _, nested := strings.Cut(name, "/"); {
	case ecosystem != "" || !nested:
	case strings.HasPrefix(host, "@"):
		ecosystem = deps.NPM
	case strings.Contains(strings.Trim(host, "."), ".") && host == strings.ToLower(host) && !strings.HasSuffix(host, ".js"):
		ecosystem = deps.Go
	}
	return ecosystem, name, wanted
}

// pin gives a candidate the project's version, unless the topic asks for another.
func (t *topic) pin(c candidate) candidate {
	for _, d := range t.project.Dependencies {
		if c.Version != "" && d.Version == c.Version && d.Is(c.Ecosystem, c.Name) {
			d.Private = d.Private || c.Private
			c.Dependency, c.used = d, true
			return c
		}
	}
	if d, listed := t.project.Find(c.Ecosystem, c.Name); listed {
		if c.Private = c.Private || d.Private; c.Version+c.Range == "" || d.Version != "" && c.Allows(d.Version) || c.Range != "" && c.Range == d.Range {
			d.Private = c.Private
			c.Dependency, c.used = d, true
		}
	}
	return c
}

// guessPackage takes the first unusual one of a topic's first words for a package that the project does not list.
// Where the language is named, an ordinary first word will do.
func (t *topic) guessPackage() {
	const reach = 3
	for position, word := range t.names[:min(len(t.names), reach)] {
		name, ecosystems := withoutSymbol(word), t.ecosystems
		c := candidate{word: word, certainty: likely, ordinary: t.isOrdinary(name)}
		for _, mention := range t.mentions {
			if ecosystem, _, ok := strings.Cut(mention.Package, "/"); ok && t.longerName(mention) == word {
				ecosystems = []string{ecosystem}
			}
		}
		// Hyphens join ordinary words into names, as in "npm left-pad".
		c.ordinary = c.ordinary && (len(ecosystems) == 0 || position > 0 || !strings.Contains(name, "-"))
		isCode := name != strings.ToLower(name) && question.IsIdentifier(name)
		if isCode || c.ordinary && (position > 0 || len(ecosystems) == 0) || t.namesOtherTechnology(word) {
			continue
		}
		if c.unplaced = len(ecosystems) == 0; c.unplaced {
			ecosystems = deps.Ecosystems()
		}
		for _, ecosystem := range ecosystems {
			if c.Dependency = (deps.Dependency{Ecosystem: ecosystem, Name: strings.ToLower(name)}); !isBuiltIn(ecosystem, name) {
				t.add(t.pin(c))
			}
		}
		if !c.ordinary {
			return
		}
	}
}

// isOrdinary also holds for a technology's name: "redis" means the server before it means any client.
func (t *topic) isOrdinary(word string) bool {
	return isOrdinaryWord(strings.ReplaceAll(word, " ", "-")) || t.isTechnology(word)
}

func (t *topic) isTechnology(word string) bool {
	return slices.ContainsFunc(t.Technologies, func(m rules.Mention) bool {
		return slices.ContainsFunc(append(question.LatinWords(m.Text), m.Signs...), func(name string) bool { return strings.EqualFold(name, word) })
	})
}

// namesOtherTechnology reports whether a product is named that is neither in word nor a language.
// Standards don't count: a library may well be about HTTP or JSON.
func (t *topic) namesOtherTechnology(word string) bool {
	return slices.ContainsFunc(t.mentions, func(m rules.Mention) bool {
		return m.Site != "" && m.Text != "" && ecosystemOf(m.Name) == "" && !strings.EqualFold(m.Text, word) && (m.Package == "" || t.longerName(m) != word)
	})
}

func isTechnologyPackage(d deps.Dependency) bool {
	_, known := rules.TechnologyOfPackage(d.Ecosystem, d.Name)
	return known
}
