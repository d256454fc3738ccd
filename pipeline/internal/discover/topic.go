package discover

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// topic is a query as the providers see it.
type topic struct {
	text     string
	mentions []rules.Mention
	// ecosystems are those that the topic names, by a language, a tool or a package.
	ecosystems []string
	// language is how it names them, as in "go" or "Python".
	language string
	// names are its Latin words as written, without the language and filler.
	names []string
	// packages are those it may be about. unplaced are guesses where it names no ecosystem.
	packages, unplaced []candidate
	// project is what the project depends on.
	project []deps.Dependency
	// repos are the packages' own repositories, where known.
	repos []string
}

func ecosystemOf(technology string) string {
	switch technology {
	case "Go":
		return deps.Go
	case "Python", "pip", "uv":
		return deps.PyPI
	case "JavaScript", "TypeScript", "Node.js", "npm", "pnpm", "Bun", "Deno":
		return deps.NPM
	case "Rust", "Cargo":
		return deps.Crates
	}
	return ""
}

func (f *Finder) readTopic(q Query) *topic {
	t := &topic{text: q.Question.Text, mentions: q.Question.Technologies}
	var language []string
	for _, mention := range t.mentions {
		if ecosystem := ecosystemOf(mention.Name); ecosystem != "" {
			t.ecosystems, language = append(t.ecosystems, ecosystem), append(language, latinWords(mention.Text)...)
		}
	}
	for _, word := range latinWords(t.text) {
		switch lower := strings.ToLower(word); {
		case lower == "crate" || lower == "crates":
			t.ecosystems, language = append(t.ecosystems, deps.Crates), append(language, word)
		case lower == "pypi":
			t.ecosystems, language = append(t.ecosystems, deps.PyPI), append(language, word)
		case !slices.Contains(language, word) && !slices.Contains(language, strings.TrimRight(word, "0123456789.")) && !isFiller(lower):
			t.names = append(t.names, word)
		}
	}
	t.language = strings.Join(language, " ")
	if q.Package != nil {
		t.mentions, t.ecosystems = nil, []string{q.Package.Ecosystem}
		t.packages = []candidate{{Dependency: *q.Package, word: q.Package.Name, certainty: certain, used: true}}
		return t
	}
	dependencies, err := f.project.dependencies()
	if err != nil {
		f.warn("some pinned versions are unknown: %v", err)
	}
	t.project = dependencies
	t.findPackages()
	return t
}

// latinWords splits at spaces and at other scripts, and keeps what is inside a name: net/http, @scope/a, os.path.
func latinWords(text string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxLatin1 || strings.ContainsRune(" ,;\"'`?!", r) }) {
		if word = strings.TrimLeft(strings.TrimRight(strings.TrimSuffix(word, "()"), ".:"), "("); !strings.Contains(word, "(") {
			word = strings.TrimRight(word, ")")
		}
		if word != "" {
			found = append(found, word)
		}
	}
	return found
}

// isFiller reports whether a lower-case word says nothing of what a topic is about.
func isFiller(word string) bool {
	const filler = " use using usage how example examples api docs documentation guide tutorial overview basics reference introduction" +
		" package library lib std stdlib standard best practice practices pattern patterns pitfalls gotchas vs "
	return words.IsStop(word) || strings.Contains(filler, " "+word+" ")
}

func (t *topic) isAbout(ecosystem string) bool { return slices.Contains(t.ecosystems, ecosystem) }

// subject is the Lead.Subject of a source about these words of the topic.
func (t *topic) subject(names ...string) string {
	return strings.TrimSpace(t.language + " " + strings.Join(names, " "))
}

// terms are the stems of the topic's Latin words, but for those of except, and for numbers.
func (t *topic) terms(except ...string) []string {
	skip := words.Words(strings.Join(except, " "))
	var terms []string
	for _, term := range words.Words(strings.Join(t.names, " ")) {
		if !slices.Contains(skip, term) && !slices.Contains(terms, term) && !unicode.IsDigit(rune(term[0])) {
			terms = append(terms, term)
		}
	}
	return terms
}

// shareIn is the share of terms that text holds; 1 if there are none.
func shareIn(text string, terms []string) float64 {
	if len(terms) == 0 {
		return 1
	}
	held := map[string]bool{}
	words.Scan(text, func(token words.Token) {
		for _, term := range terms {
			if !held[term] && token.Text[0] == term[0] && token.Term() == term {
				held[term] = true
			}
		}
	})
	return float64(len(held)) / float64(len(terms))
}

// stemStart is the part of a stem that its words all start with: "retri" gives "retr", for retry and retries.
func stemStart(term string) string {
	if len(term) > 4 {
		return strings.TrimSuffix(term, "i")
	}
	return term
}

// query is the topic as plain words for a search service: within its limit, and free of its operators.
func (t *topic) query(maxBytes int) string {
	const maxWords = 40
	var kept []string
	size := 0
	for word := range strings.FieldsSeq(strings.NewReplacer(`"`, " ", "::", "::", ":", " ").Replace(t.text)) {
		if word = strings.TrimLeft(word, "-!"); word == "AND" || word == "OR" || word == "NOT" {
			word = strings.ToLower(word)
		}
		if len(kept) == 0 && len(word) > maxBytes {
			return strings.ToValidUTF8(word[:maxBytes], "")
		}
		if size += len(word) + 1; size > maxBytes+1 || len(kept) == maxWords {
			break
		}
		kept = append(kept, word)
	}
	return strings.Join(kept, " ")
}

// coverage is the share of the topic's words that text holds.
func (t *topic) coverage(text string) float64 {
	terms := words.Words(strings.Join(slices.DeleteFunc(strings.Fields(t.text), func(word string) bool { return isFiller(strings.ToLower(word)) }), " "))
	slices.Sort(terms)
	return shareIn(text, slices.Compact(terms))
}
