// Package question reads a topic or a question, once, for every stage.
//
// [Parse] gives the whole reading: what to rank by, which identifiers and messages
// to look for as they stand, and which technologies and packages are named.
// [Words] and [Key] give only the part that coverage compares, which is cheaper.
package question

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// MaxWords is the length past which a text is a document, and no question.
const MaxWords = 400

// Question is a parsed topic or question. It never changes, and is safe for concurrent use.
type Question struct {
	// Text is the question as it was typed, on one line.
	Text string
	// Names are its Latin words as written, without filler: net/http, @scope/a, os.path.
	// A package, a command or a symbol that it names is among them.
	Names []string
	// Technologies are those of the built-in table that it names or implies.
	Technologies []rules.Mention
	// Symbols are the Names that only an identifier could be.
	Symbols []string
	// Literals are stretches to look for as they stand: a quotation, or a pasted message less the parts that vary.
	Literals []string
	// Terms are what passages are ranked by.
	Terms []Term
	// Sides are the things that it compares, for "X vs Y". Each is a question of its own.
	Sides []*Question
}

// Validate reports why a text is no question.
func Validate(text string) error {
	switch count := len(strings.Fields(text)); {
	case count == 0:
		return fmt.Errorf("the question is empty")
	case count > MaxWords || len(text) > 20*MaxWords:
		return fmt.Errorf("the question is too long: it has %d words in %d bytes, and may have %d in %d", count, len(text), MaxWords, 20*MaxWords)
	}
	return nil
}

// Parse reads a question. It never fails: one without words finds nothing.
func Parse(text string) *Question {
	q := parseOne(text)
	for _, side := range sidesOf(q.Text) {
		one := parseOne(side)
		if len(one.Symbols) == 0 && len(one.Names) == 1 { // What is compared by one name is most often defined under it.
			one.Symbols = one.Names
		}
		q.Sides = append(q.Sides, one)
	}
	for i, term := range q.Terms {
		if len(q.Sides) > 0 && (isVersus(term.Text) || strings.HasPrefix(term.Text, "differ")) {
			q.Terms[i].Weight, q.Terms[i].Needed = 1, false
		}
	}
	return q
}

func parseOne(text string) *Question {
	q := &Question{Text: strings.Join(strings.Fields(text), " ")}
	q.Technologies = rules.FindMentions(q.Text)
	for _, name := range LatinWords(q.Text) {
		if lower := strings.ToLower(name); !IsFiller(lower) {
			q.Names = append(q.Names, name)
		}
		if IsIdentifier(name) && !slices.Contains(q.Symbols, name) && !q.spellsTechnology(name) {
			q.Symbols = append(q.Symbols, name)
		}
	}
	q.Literals = literalsOf(q.Text)
	q.Terms = termsOf(q)
	return q
}

func (q *Question) spellsTechnology(name string) bool {
	return slices.ContainsFunc(q.Technologies, func(m rules.Mention) bool { return m.Text == name })
}

// IsBareSymbol reports whether the question is one identifier, perhaps after the name of what holds it.
func (q *Question) IsBareSymbol() bool {
	return len(q.Symbols) == 1 && len(strings.Fields(q.Text)) <= 2 && len(q.Names) <= 2 && q.Names[len(q.Names)-1] == q.Symbols[0]
}

// IsFiller reports whether a lower-case word says nothing of what a question is about.
func IsFiller(word string) bool { return words.IsStop(word) || fillerWords.Has(word) }

// IsLanguage reports whether a technology is one that libraries are written for.
func IsLanguage(technology string) bool { return languages.Has(technology) }

var languages = rules.QuestionWords("languages")

// LatinWords splits at spaces and at other scripts, and keeps what is inside a name.
func LatinWords(text string) []string {
	var found []string
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return r > unicode.MaxLatin1 || strings.ContainsRune(" ,;\"'`?!", r) }) {
		if word = strings.TrimLeft(strings.TrimSuffix(strings.TrimRight(word, ".:"), "()"), "("); !strings.Contains(word, "(") {
			word = strings.TrimRight(word, ")")
		}
		if word != "" {
			found = append(found, word)
		}
	}
	return found
}

// IsIdentifier reports whether a word is written as only code is: os.path, lru_cache, useQuery, --force.
func IsIdentifier(word string) bool {
	if len(word) < 3 || !strings.ContainsFunc(word, unicode.IsLetter) {
		return false
	}
	if strings.HasPrefix(word, "--") || strings.Contains(word, "_") || strings.Contains(word, "::") {
		return true
	}
	for i := 1; i < len(word); i++ {
		before, r := rune(word[i-1]), rune(word[i])
		if unicode.IsLower(before) && unicode.IsUpper(r) || before == '.' && unicode.IsLetter(r) && len(word) > 4 {
			return true
		}
	}
	return false
}

func isVersus(word string) bool { return word == "vs" || word == "vs." || word == "versus" }

// sidesOf returns "X" and "Y" for "X vs Y" and "difference between X and Y".
func sidesOf(text string) []string {
	fields := strings.Fields(text)
	parts := isVersus
	if at := slices.IndexFunc(fields, func(word string) bool { return strings.EqualFold(word, "between") }); at > 0 && strings.HasPrefix(strings.ToLower(fields[at-1]), "differ") {
		fields, parts = fields[at+1:], func(word string) bool { return word == "and" }
	}
	var sides []string
	for len(fields) > 0 {
		end := slices.IndexFunc(fields, func(word string) bool { return parts(strings.ToLower(word)) })
		if end < 0 {
			end = len(fields)
		}
		if end > 0 {
			sides = append(sides, strings.Join(fields[:end], " "))
		}
		fields = fields[min(end+1, len(fields)):]
	}
	if len(sides) < 2 || len(sides) > 4 {
		return nil
	}
	return sides
}

// literalsOf cuts a text at what varies from one occurrence of a message to the next:
// quotations, numbers, paths and the colons between its parts. Quotations are kept too.
func literalsOf(text string) (literals []string) {
	const leastWords = 3
	var run []string
	endRun := func() {
		if len(run) >= leastWords {
			literals = append(literals, strings.Join(run, " "))
		}
		run = nil
	}
	for field := range strings.FieldsSeq(text) {
		word := strings.Trim(field, "\"'`“”‘’<>:;.?!")
		if strings.IndexAny(field, "\"'`“‘<") == 0 {
			endRun()
		}
		if word == "" || strings.ContainsAny(word, `/\0123456789`) {
			endRun()
			continue
		}
		if run = append(run, word); !strings.HasSuffix(field, word) {
			endRun()
		}
	}
	endRun()
	return literals
}

// Mention is a technology that a question names.
type Mention = rules.Mention

// IsTechnology reports whether a name is one of the built-in table's.
func IsTechnology(name string) bool { return rules.IsTechnology(name) }
