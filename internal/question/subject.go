package question

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/rules"
)

// Subject says what a source is about as a whole: the names given, and the
// products and languages that they name, or else that the first of texts to name any does.
// A standard is no subject: a page on "JSON in Go" still has to speak of JSON.
func Subject(names []string, texts ...string) []string {
	subject := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == "" })
	named := len(subject)
	for _, text := range append([]string{strings.Join(subject, ", ")}, texts...) {
		for _, mention := range rules.FindMentions(text) {
			if mention.Text != "" && mention.Site != "" {
				ecosystem, _, _ := strings.Cut(mention.Package, "/")
				subject = slices.Concat(subject, []string{mention.Name}, LanguagesOf(cmp.Or(ecosystem, mention.Name)))
			}
		}
		if len(subject) > named {
			break
		}
	}
	slices.Sort(subject)
	return slices.Compact(subject)
}

// LanguagesOf returns what goes without saying in the manual of an ecosystem's package.
func LanguagesOf(ecosystem string) []string {
	switch ecosystem {
	case "npm", "Node.js":
		return []string{"JavaScript", "TypeScript", "Node.js"}
	case "pypi":
		return []string{"Python"}
	case "crates":
		return []string{"Rust"}
	case "go":
		return []string{"Go"}
	}
	return nil
}
