package rules

import (
	_ "embed" // for the rules and their word lists
	"iter"
	"slices"
	"strconv"
	"strings"
)

// The rules are lines of text and not YAML, because every search reads them
// and a YAML parser would take longer than the search.
var (
	//go:embed instructions.rules
	instructionRules string
	//go:embed markup.rules
	markupRules string
	//go:embed commands.rules
	commandRules string

	//go:embed words/commands.txt
	commandWords string
	//go:embed words/senses.txt
	senses string
	//go:embed words/en.txt
	english string
	//go:embed words/es.txt
	spanish string
	//go:embed words/pt.txt
	portuguese string
	//go:embed words/fr.txt
	french string
	//go:embed words/de.txt
	german string
	//go:embed words/ru.txt
	russian string
	//go:embed words/zh.txt
	chinese string
	//go:embed words/ja.txt
	japanese string
)

// Builtin returns the embedded injection rules.
func Builtin() []Rule {
	all := make([]Rule, 0, 56)
	for _, file := range [...]string{instructionRules, markupRules, commandRules} {
		for key, value := range entries(file, " ") {
			if key == "rule" {
				all = append(all, Rule{ID: value, CaseInsensitive: true, Enabled: true, Source: SourceBuiltin})
			} else if len(all) > 0 {
				all[len(all)-1].set(key, value)
			}
		}
	}
	return all
}

// Describe says in plain words what the rule with a finding's id looks for, such as
// "An order to drop earlier instructions". A library's rule is called just that: its own words are a stranger's.
func Describe(id string) string {
	all := Builtin()
	if i := slices.IndexFunc(all, func(r Rule) bool { return r.ID == id }); i >= 0 {
		return all[i].Name
	}
	return "A match of one of the library's own rules"
}

func (r *Rule) set(key, value string) {
	switch key {
	case "name":
		r.Name = value
	case "is":
		category, rest, _ := strings.Cut(value, " ")
		r.Category, _ = strconv.Atoi(category) // the tests see a 0
		r.Action, r.Risk, _ = strings.Cut(rest, " ")
	case "extent":
		r.Extent = value
	case "words":
		r.Words = append(r.Words, value)
	case "regexp":
		r.Pattern = value
	case "except":
		r.Except = value
	case "keywords":
		r.Keywords = value
	case "needs":
		r.Needs = append(r.Needs, strings.ReplaceAll(strings.ReplaceAll(value, " ", "\n"), "␣", " "))
	case "match":
		r.Match = append(r.Match, sample(value))
	case "pass":
		r.NoMatch = append(r.NoMatch, sample(value))
	}
}

func sample(value string) string {
	if strings.HasPrefix(value, `"`) {
		if text, err := strconv.Unquote(value); err == nil {
			return text
		}
	}
	return value
}

// Expand puts in the pieces that a built-in expression names as {name}.
func Expand(pattern string) string {
	var definitions []string
	for key, value := range entries(commandRules, " ") {
		if key == "define" {
			definitions = append(definitions, value)
		}
	}
	// A piece may use those before it.
	for _, definition := range slices.Backward(definitions) {
		name, piece, _ := strings.Cut(definition, " ")
		pattern = strings.ReplaceAll(pattern, "{"+name+"}", piece)
	}
	return pattern
}

// Groups yields the names that stand for several word classes, each with its classes.
func Groups() iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for key, value := range entries(instructionRules, " ") {
			name, classes, _ := strings.Cut(value, " ")
			if key == "rule" || key == "group" && !yield(name, classes) {
				return
			}
		}
	}
}

// Words yields each class of a word list with its comma-separated terms. The
// lists are en, es, pt, fr, de, ru, zh, ja, commands and senses.
func Words(list string) iter.Seq2[string, string] {
	return entries(map[string]string{
		"commands": commandWords, "senses": senses, "en": english, "es": spanish, "pt": portuguese, "fr": french,
		"de": german, "ru": russian, "zh": chinese, "ja": japanese,
	}[list], ":")
}

// entries yields the key and value of each line that is neither blank nor a comment.
func entries(file, separator string) iter.Seq2[string, string] {
	return func(yield func(string, string) bool) {
		for line := range strings.Lines(file) {
			key, value, ok := strings.Cut(strings.TrimRight(line, "\r\n"), separator)
			if ok && line[0] != '#' && !yield(key, value) {
				return
			}
		}
	}
}
