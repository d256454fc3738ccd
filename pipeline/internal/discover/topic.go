package discover

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// topic is a question as it stands in a project: which packages it names there.
type topic struct {
	*question.Question
	// mentions are its technologies, less those that are only part of a dependency's name.
	mentions []rules.Mention
	// ecosystems are those that it names, by a language or a tool.
	ecosystems []string
	// language is how it names them, as in "go" or "Python".
	language string
	// names are the question's Names without the language.
	names []string
	// packages are those it may be about, the likeliest first.
	packages []candidate
	project  *deps.Snapshot
	// derived is as in Query. whole says that a package was given, whatever the words.
	derived, whole bool
}

func ecosystemOf(technology string) string {
	switch technology {
	case "Go":
		return deps.Go
	case "Python", "pip", "uv", "pypi":
		return deps.PyPI
	case "JavaScript", "TypeScript", "Node.js", "npm", "pnpm", "Bun", "Deno":
		return deps.NPM
	case "Rust", "Cargo", "crate", "crates":
		return deps.Crates
	}
	return ""
}

func (f *Finder) readTopic(q Query) *topic {
	t := &topic{Question: q.Question, project: f.project.Read(), derived: q.Derived, whole: q.Package != nil}
	if t.project.Err != nil {
		f.warn("some of the project's dependencies are unknown: %v", t.project.Err)
	}
	var language []string
	for _, mention := range t.Technologies {
		if ecosystem := ecosystemOf(mention.Name); ecosystem != "" {
			t.ecosystems, language = append(t.ecosystems, ecosystem), append(language, question.LatinWords(mention.Text)...)
		}
	}
	for _, word := range t.Names {
		if slices.Contains(language, word) || slices.Contains(language, strings.TrimRight(word, "0123456789.")) {
			continue
		}
		if ecosystem := ecosystemOf(strings.ToLower(word)); ecosystem != "" {
			t.ecosystems, language = append(t.ecosystems, ecosystem), append(language, word)
		} else {
			t.names = append(t.names, word)
		}
	}
	t.language = strings.Join(language, " ")
	if t.whole && q.Package.Name == "" { // The standard library.
		t.ecosystems = []string{q.Package.Ecosystem}
		return t
	} else if t.whole {
		c := t.pin(candidate{Dependency: *q.Package, word: q.Package.Name})
		c.used = c.used || c.Version != ""
		t.ecosystems, t.packages = []string{c.Ecosystem}, []candidate{c}
		return t
	}
	t.mentions = slices.Clone(t.Technologies)
	if t.findPackages(f.moduleHasPackage); len(t.project.Unread) > 0 && !t.namesAPackage() && len(t.mentions) == 0 {
		f.warn("%s is of a kind that refshelf does not read, so name the package that you mean", t.project.Unread[0])
	}
	return t
}

func (t *topic) isAbout(ecosystem string) bool { return slices.Contains(t.ecosystems, ecosystem) }

func (t *topic) namesAPackage() bool {
	return slices.ContainsFunc(t.packages, func(c candidate) bool { return c.certainty == certain })
}

// subject is the Lead.Subject of a source about these words of the topic.
func (t *topic) subject(names ...string) string {
	return strings.TrimSpace(t.language + " " + strings.Join(names, " "))
}

// heldBy is the share of what the question needs that a search result's text holds.
func (t *topic) heldBy(text string) float64 {
	stems := words.Terms(text)
	holds := func(form question.Form) bool {
		return !slices.ContainsFunc(form.Stems, func(stem string) bool { return !slices.Contains(stems, stem) })
	}
	held, needed := 0.0, 0.0
	for _, term := range t.Terms {
		if term.Needed && !slices.Contains(deps.Ecosystems(), term.Text) {
			if needed++; slices.ContainsFunc(term.Forms, holds) {
				held++
			}
		}
	}
	if needed == 0 {
		return 1
	}
	return held / needed
}
