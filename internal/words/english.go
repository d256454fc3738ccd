package words

import (
	"strings"

	"github.com/blevesearch/snowballstem"
	"github.com/blevesearch/snowballstem/english"
)

// Stem returns the Snowball stem of a folded English word. Anything else, such
// as a version or a word in another script, comes back as it is. A stem always
// starts with its word's first letter.
func Stem(word string) string {
	if len(word) < 3 {
		return word
	}
	for i := range len(word) {
		if !isLower(word[i]) {
			return word
		}
	}
	// Where Snowball would join different things or part a plural from its singular.
	switch word {
	case "ios", "https", "ftps":
		return word
	case "alias", "aliases", "aliased", "aliasing":
		return "alias"
	case "indices":
		word = "index"
	case "vertices":
		word = "vertex"
	case "matrices":
		word = "matrix"
	case "children":
		word = "child"
	case "analyses":
		word = "analysis"
	case "cpus", "gpus", "menus":
		return word[:len(word)-1]
	}
	if len(word) > 3 && strings.HasSuffix(word, "s") && !strings.HasSuffix(word, "ss") && !strings.ContainsAny(word[:len(word)-2], "aeiouy") {
		return word[:len(word)-1] // JWTs, CTEs
	}
	env := snowballstem.NewEnv(word)
	english.Stem(env)
	return env.Current()
}

const longestStop = len("themselves")

// IsStop reports whether a folded, unstemmed word is too common in English to
// say what a text is about. Words that mostly name things in programming (go,
// while, not, having, after, between) are not stop words.
func IsStop(word string) bool {
	switch word {
	case "a", "an", "the", "this", "that", "these", "those", "such", "some", "any", "each", "other", "both",
		"i", "me", "my", "we", "us", "our", "you", "your", "he", "him", "his", "she", "her",
		"it", "its", "itself", "they", "them", "their", "themselves",
		"am", "is", "are", "was", "were", "be", "been", "being", "has", "have", "had",
		"do", "does", "did", "doing", "don", "doesn", "isn", "aren",
		"can", "could", "may", "might", "must", "shall", "should", "will", "would",
		"what", "which", "who", "whom", "whose", "when", "where", "why", "how", "whether",
		"and", "or", "nor", "but", "if", "then", "than", "so", "because", "as", "also", "very", "too", "just",
		"of", "at", "by", "for", "with", "about", "into", "to", "from", "in", "on", "upon", "via", "through", "during",
		"there", "here":
		return true
	}
	return false
}

// isName reports whether a word's capitals are a brand's and not an
// identifier's: a text on JavaScript is not about Java.
func isName(folded []byte) bool {
	switch string(folded) {
	case "javascript", "typescript", "coffeescript", "postgresql", "mysql", "sqlite", "nosql", "graphql", "mongodb", "mariadb",
		"github", "gitlab", "oauth", "macos", "ios", "grpc", "numpy", "scipy", "pypi", "powershell", "latex", "mkdocs", "jquery", "k8s", "i18n":
		return true
	}
	return false
}
