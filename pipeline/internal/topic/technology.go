package topic

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/rules"
)

// markTechnologies notes the words that name a technology, and lets "postgres" find "PostgreSQL".
func (t *Topic) markTechnologies() {
	for _, mention := range rules.FindMentions(t.text) {
		named := t.Match(mention.Text).Words
		t.technologies |= named
		if isLanguage(mention.Name) {
			t.languages |= named
		}
		if slices.Contains(mention.Words, strings.ToLower(mention.Text)) { // React is not "reacts"
			forms := t.forms[strings.ToLower(mention.Text)[0]]
			for i := range forms {
				forms[i].exact = forms[i].exact || forms[i].words == named
			}
		}
		if named.Len() != 1 {
			continue
		}
		for _, name := range append([]string{mention.Name}, mention.Aliases...) {
			if pieces := splitField(name); len(pieces) == 1 && len(name) > 2 && !isUnspaced([]rune(name)[0]) {
				f := newForm(strings.ToLower(pieces[0]), named)
				f.exact = true
				t.addForm(f)
			}
		}
	}
}

// isLanguage reports whether a technology is one that libraries are written
// for. Their pages often leave it unsaid.
func isLanguage(name string) bool {
	switch name {
	case "Go", "Python", "Rust", "JavaScript", "TypeScript", "Node.js", "Java", "Kotlin", "Scala", "Swift", "C", "C++", "C#", "Ruby", "PHP":
		return true
	}
	return false
}

// aliasesIn returns every name of the technologies that subject names.
func aliasesIn(subject string) string {
	var names []string
	for _, technology := range rules.FindTechnologies(subject) {
		names = append(append(names, technology.Name), technology.Aliases...)
	}
	return strings.Join(names, "\n")
}

// At returns the topic as seen from a page at address. A technology in the
// address goes without saying there, and so does the programming language on a
// page that the user chose.
func (t *Topic) At(address string, chosen bool) *Topic {
	if t.technologies == 0 || t.IsSubject() {
		return t
	}
	implied := t.Match(address).Words & t.technologies
	if chosen {
		implied |= t.languages
	}
	if t.required&^implied == 0 {
		return t
	}
	return t.implying(implied)
}
