package discover

import (
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/rules"
)

// Nearly every English word is some package's name, so a word alone proves
// nothing. Each candidate has a certainty, and the less certain must be borne
// out by what the package says of itself.
type certainty int

const (
	certain  certainty = iota // named unmistakably
	likely                    // an unusual word: the package must hold half of the other words
	doubtful                  // an ordinary word: it must hold them all
)

const maxCandidates = 6

// candidate is a package that a topic may be about. Its Version is the one wanted, if any.
// For Go, Name is a module or import path, or else a bare word yet to be resolved.
type candidate struct {
	deps.Dependency
	word      string // as the topic has it
	certainty certainty
	// used is set for a dependency of the project, and for nothing that is merely installed.
	used bool
	// unplaced is set where nothing in the topic names the ecosystem.
	unplaced bool
	// leads is set for a guess at the topic's first word.
	leads bool
}

func (t *topic) findPackages() {
	for _, word := range t.names {
		if c, ok := t.spelledOut(word); ok {
			t.add(t.pin(c))
		}
	}
	for _, mention := range t.mentions {
		if ecosystem, name, ok := strings.Cut(mention.Package, "/"); ok && (len(t.ecosystems) == 0 || t.isAbout(ecosystem)) {
			t.add(t.pin(candidate{Dependency: deps.Dependency{Ecosystem: ecosystem, Name: name}, word: mention.Text}))
		}
	}
	for position, word := range t.names {
		for _, dependency := range t.project {
			if c, ok := t.asDependency(dependency, word, position); ok {
				t.add(c)
			}
		}
	}
	if !slices.ContainsFunc(t.packages, func(c candidate) bool { return c.certainty == certain }) {
		t.guessPackages()
	}
}

func (t *topic) add(c candidate) {
	same := func(other candidate) bool {
		return other.Ecosystem == c.Ecosystem && (sameName(c.Ecosystem, other.Name, c.Name) || c.word != "" && other.word == c.word)
	}
	if len(t.packages) < maxCandidates && !slices.ContainsFunc(t.packages, same) {
		t.packages = append(t.packages, c)
	}
}

// spelledOut reads npm:name, @scope/name, an import path, and name@version or name==version.
func (t *topic) spelledOut(word string) (candidate, bool) {
	c := candidate{word: word}
	c.Name = word
	if prefix, name, ok := strings.Cut(word, ":"); ok && slices.Contains(allEcosystems(), prefix) {
		c.Ecosystem, c.Name = prefix, name
	}
	if name, version, ok := strings.Cut(c.Name, "=="); ok {
		c.Ecosystem, c.Name, c.Version = deps.PyPI, name, version
	} else if at := strings.LastIndex(c.Name, "@"); at > 0 {
		c.Name, c.Version = c.Name[:at], c.Name[at+1:]
	}
	host, _, nested := strings.Cut(c.Name, "/")
	switch {
	case c.Ecosystem != "":
	case nested && strings.HasPrefix(host, "@"):
		c.Ecosystem = deps.NPM
	case nested && strings.Contains(host, ".") && host == strings.ToLower(host) && !strings.HasSuffix(host, ".js"):
		c.Ecosystem = deps.Go
	case c.Version != "" && len(t.ecosystems) > 0:
		c.Ecosystem = t.ecosystems[0]
	case c.Version != "" && strings.Count(c.Version, ".") == 2:
		c.Ecosystem = deps.NPM
	default:
		return c, false
	}
	if c.Version == "latest" {
		c.Version = ""
	}
	if c.Ecosystem == deps.Go && c.Version != "" {
		c.Version = "v" + strings.TrimPrefix(c.Version, "v")
	}
	return c, true
}

func allEcosystems() []string { return []string{deps.Go, deps.NPM, deps.PyPI, deps.Crates} }

// pin gives a candidate the project's version, unless the topic asks for its own.
func (t *topic) pin(c candidate) candidate {
	var best deps.Dependency
	for _, d := range t.project {
		holds := d.Ecosystem == deps.Go && moduleHolds(d.Name, c.Name)
		if d.Ecosystem == c.Ecosystem && (holds || sameName(d.Ecosystem, d.Name, c.Name)) && len(d.Name) > len(best.Name) {
			best = d
		}
	}
	if best.Name != "" && (c.Version == "" || c.Version == best.Version) {
		c.Dependency, c.used = best, true
	}
	return c
}

// asDependency judges whether a word means one of the project's own dependencies.
func (t *topic) asDependency(d deps.Dependency, word string, position int) (candidate, bool) {
	c := candidate{Dependency: d, word: word, used: true}
	name, _, _ := strings.Cut(word, ".") // yaml.Marshal
	if !isCalled(d, word) && !isCalled(d, name) || len(t.ecosystems) > 0 && !t.isAbout(d.Ecosystem) {
		return c, false
	}
	switch leads := position == 0 && d.Direct; {
	case !t.isOrdinary(name) && (d.Direct || position == 0):
	case leads && inTable(d) && !t.namesOtherTechnology(word):
	case leads && t.isAbout(d.Ecosystem) && !isBuiltIn(d.Ecosystem, name) && t.isTechnology(name):
	case leads && !t.namesOtherTechnology(word) && (t.isAbout(d.Ecosystem) || !t.isTechnology(name) || t.isStandard(name)):
		c.certainty = doubtful
	default:
		return c, false
	}
	return c, true
}

// guessPackages takes a topic's first words for packages that the project does not list.
func (t *topic) guessPackages() {
	ecosystems := t.ecosystems
	if len(ecosystems) == 0 {
		ecosystems = allEcosystems()
	}
	for position, word := range t.names[:min(len(t.names), 2)] {
		name := word
		if !strings.HasSuffix(word, ".js") {
			name, _, _ = strings.Cut(word, ".")
		}
		ordinary := t.isOrdinary(name)
		// Hyphens join ordinary words into names, as in "npm left-pad".
		if ordinary && strings.Contains(name, "-") && len(t.ecosystems) > 0 && position == 0 {
			ordinary = false
		}
		if t.namesOtherTechnology(word) || (ordinary || position > 0) && len(t.ecosystems) == 0 || ordinary && position > 0 {
			continue
		}
		for _, ecosystem := range ecosystems {
			if isBuiltIn(ecosystem, name) {
				continue
			}
			c := t.pin(candidate{Dependency: deps.Dependency{Ecosystem: ecosystem, Name: strings.ToLower(name)}, word: word, certainty: likely, leads: position == 0})
			if ordinary {
				c.certainty, c.used = doubtful, false
			}
			if c.unplaced = len(t.ecosystems) == 0; c.unplaced {
				t.unplaced = append(t.unplaced, c)
			} else {
				t.add(c)
			}
		}
	}
}

// isOrdinary also holds for a technology's name: "redis" means the server before it means any client.
func (t *topic) isOrdinary(word string) bool { return isOrdinaryWord(word) || t.isTechnology(word) }

func (t *topic) isTechnology(word string) bool {
	return slices.ContainsFunc(t.mentions, func(m rules.Mention) bool {
		return slices.ContainsFunc(append(latinWords(m.Text), m.Signs...), func(name string) bool { return strings.EqualFold(name, word) })
	})
}

// isStandard reports whether a word names a standard. A dependency of that name implements it, as "semver" does.
func (t *topic) isStandard(word string) bool {
	return slices.ContainsFunc(t.mentions, func(m rules.Mention) bool { return m.Site == "" && strings.EqualFold(m.Text, word) })
}

// namesOtherTechnology reports whether a product is named that is neither word nor a language.
// Standards don't count: a library may well be about HTTP or JSON.
func (t *topic) namesOtherTechnology(word string) bool {
	return slices.ContainsFunc(t.mentions, func(m rules.Mention) bool {
		return m.Site != "" && m.Text != "" && ecosystemOf(m.Name) == "" && !strings.EqualFold(m.Text, word)
	})
}

func inTable(d deps.Dependency) bool {
	return slices.ContainsFunc(rules.Technologies(), func(t rules.Technology) bool { return t.Package == d.Ecosystem+"/"+strings.ToLower(d.Name) })
}

// isCalled reports whether people would call a dependency by this word.
func isCalled(d deps.Dependency, word string) bool {
	if d.Ecosystem == deps.Go {
		return slices.Contains(goShortNames(d.Name), strings.ToLower(word))
	}
	return sameName(d.Ecosystem, d.Name, word)
}

// goShortNames gives "go-yaml" and "yaml" for example.com/go-yaml/v3.
func goShortNames(importPath string) []string {
	name := path.Base(importPath)
	if isMajorSuffix(name) {
		name = path.Base(path.Dir(importPath))
	}
	name, _, _ = strings.Cut(strings.ToLower(name), ".")
	return []string{name, strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go")}
}

// moduleHolds reports whether an import path lies below a module, and not in its next major version.
func moduleHolds(module, importPath string) bool {
	rest, ok := strings.CutPrefix(importPath, module+"/")
	first, _, _ := strings.Cut(rest, "/")
	return ok && !isMajorSuffix(first)
}

func isMajorSuffix(element string) bool {
	return len(element) > 1 && element[0] == 'v' && strings.TrimLeft(element[1:], "0123456789") == ""
}

func sameName(ecosystem, a, b string) bool {
	if ecosystem == deps.PyPI || ecosystem == deps.Crates {
		return foldName(a) == foldName(b)
	}
	return strings.EqualFold(a, b)
}

// foldName makes the spellings of a Python or Rust package's name equal.
func foldName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return strings.ContainsRune("-_.", r) }), "-")
}
