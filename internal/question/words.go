package question

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

var (
	fillerWords  = rules.QuestionWords("filler")
	genericWords = rules.QuestionWords("generic")
	broadWords   = rules.QuestionWords("broad")
)

// Class says how much a word of a topic narrows it.
type Class uint8

// The classes, with the words of "OAuth 2.0 PKCE flow" as examples.
const (
	Specific   Class = iota // PKCE
	Technology              // OAuth
	Version                 // 2.0
	Generic                 // flow
)

// Word is one word of a topic that carries meaning.
type Word struct {
	Term  string // what is compared
	Text  string // the folded word
	Class Class
	// Clause counts the colons, commas and "and"s before the word.
	Clause int
	// Goal is true for the words that a "to" leads to: YAML in "JSON to YAML".
	Goal bool
}

// Words returns the words of a topic or title in order, without filler.
func Words(text string) []Word {
	all := topicWords(text)
	var kept []Word
	goal, afterKept := false, false
	for i, word := range all {
		filler := isFiller(text, all, i)
		switch {
		case !filler:
			word.Goal = goal
			kept = appendClassified(kept, word.Word)
		case word.Text != "a" && word.Text != "an" && word.Text != "the":
			goal = afterKept && (word.Text == "to" || word.Text == "into")
		}
		afterKept = !filler
	}
	if len(kept) == 0 {
		for _, word := range all {
			kept = appendClassified(kept, word.Word)
		}
	}
	return kept
}

// Key returns a string that is equal for topics that differ only in word
// order, case, plurals and filler. "JSON to YAML" and "YAML to JSON" get two.
func Key(text string) string {
	var terms []string
	for _, word := range Words(text) {
		if word.Goal {
			word.Term = "to:" + word.Term
		}
		terms = append(terms, word.Term)
	}
	if len(terms) == 0 {
		return strings.Join(strings.Fields(text), " ")
	}
	slices.Sort(terms)
	return strings.Join(slices.Compact(terms), " ")
}

// Joined returns the term of two words written as one: TaskGroup for task groups.
func Joined(first, second Word) string { return topicTerm(first.Text + second.Text) }

type placedWord struct {
	Word
	start int
}

func topicWords(text string) []placedWord {
	var all []placedWord
	clause, done := 0, 0
	between := func(end int) {
		gap := text[min(done, end):end]
		for field := range strings.FieldsSeq(gap) {
			// An operator on its own is a word: "JavaScript ?? operator".
			alone := (done == 0 || strings.Contains(gap, " "+field)) && (end == len(text) || strings.Contains(gap, field+" "))
			if operator := strings.Trim(field, "`\"'()"); alone && isOperator(operator, end == len(text)) {
				all = append(all, placedWord{Word{Text: operator, Clause: clause}, done})
				return
			}
		}
		if done > 0 && strings.Contains(gap, " ") && strings.ContainsAny(gap, ":,;&(|-–—/") && !strings.HasSuffix(gap, "-") {
			clause++
		}
	}
	words.Scan(text, func(t words.Token) {
		if t.Role != words.Word {
			return
		}
		between(t.Start)
		word := string(t.Text)
		switch {
		case word == "and":
			clause++
		case word == "net" && (t.Start == 1 && text[0] == '.' || strings.HasSuffix(text[:t.Start], " .")):
			word = "dotnet"
		case word == "js" && len(all) > 0 && text[t.Start-1] == '.': // Node.js, Vue.js
			done = t.End
			return
		}
		all = append(all, placedWord{Word{Text: word, Clause: clause}, t.Start})
		done = t.End
	})
	between(len(text))
	return all
}

func isOperator(field string, last bool) bool {
	if field == "" || strings.Trim(field, "-–—/&:,;.") == "" && field != "&&" && field != "::" || field == "+" || field == "|" || field == "·" {
		return false
	}
	if last && (field == "?" || field == "!") {
		return false
	}
	return !strings.ContainsFunc(field, func(r rune) bool { return r > unicode.MaxASCII })
}

// isFiller is true for stop words and words such as "guide", unless the topic
// is about that very word: "Python with statement", "git am", "grep -i".
func isFiller(text string, all []placedWord, i int) bool {
	word := all[i].Text
	switch {
	case fillerWords.Has(word):
	case word == "work" || word == "works" || word == "working":
		return slices.ContainsFunc(all[:i], func(w placedWord) bool { return w.Text == "how" }) || i+1 < len(all) && all[i+1].Text == "with"
	default:
		if !words.IsStop(word) {
			return false
		}
	}
	if before := text[:all[i].start]; strings.HasSuffix(before, "`") || strings.HasSuffix(before, " -") || strings.HasSuffix(before, "--") {
		return false
	}
	switch word {
	case "with", "for", "if", "in", "is", "as", "this", "any", "am", "do", "where", "when", "from", "into", "or", "and", "each", "some", "a", "i", "use", "using":
	default:
		return true
	}
	if i+1 == len(all) {
		return word == "use" || word == "using" || word == "is" || word == "do" || word == "and"
	}
	switch strings.TrimSuffix(all[i+1].Text, "s") {
	case "statement", "loop", "clause", "keyword", "operator", "expression", "block", "declaration", "directive":
		return word == "a" || word == "and"
	case "record", "tag":
		return word != "a"
	case "type", "trait":
		return word != "any" && word != "from" && word != "into"
	}
	return true
}

func appendClassified(kept []Word, word Word) []Word {
	// oauth2 and "OAuth 2" are one topic.
	if name := strings.TrimRight(word.Text, "0123456789."); len(name) >= 3 && name != word.Text {
		kept = appendClassified(kept, Word{Text: name, Clause: word.Clause, Goal: word.Goal})
		word.Text = word.Text[len(name):]
	}
	name := usualName(word.Text)
	word.Term = topicTerm(name)
	switch {
	case isNumber(name):
		word.Term = strings.TrimSuffix(name, ".0")
		if len(kept) > 0 && kept[len(kept)-1].Class == Technology && (len(name) <= 2 || strings.Contains(name, ".")) {
			word.Class = Version
		}
	case broadWords.Has(name):
		word.Class = Technology
	case genericWords.Has(name):
		word.Class = Generic
	}
	return append(kept, word)
}

// topicTerm stems less than a search does. There, finding "iterable" for
// "iterator" costs little; here it would call a gap covered.
func topicTerm(word string) string {
	stem := words.Stem(word)
	if strings.HasSuffix(stem, "anc") || strings.HasSuffix(stem, "enc") {
		stem = words.Stem(stem + "e") // Snowball cuts "rebalance" shorter than "rebalancing".
	}
	singular := strings.TrimSuffix(word, "s")
	for _, ending := range []string{"ator", "able", "ible", "izer", "iser", "ainer", "ler", "ter", "der"} {
		if strings.HasSuffix(singular, ending) && len(stem) < len(singular)-1 {
			return singular
		}
	}
	return stem
}

func isNumber(word string) bool { return word[0] != '.' && strings.Trim(word, "0123456789.") == "" }

// Spellings returns the ways to write a word, also one in the plural.
func Spellings(word string) []string {
	if group := rules.Spellings(word); group != nil || len(word) < 4 {
		return group
	}
	if start, isPlural := strings.CutSuffix(word, "ies"); isPlural {
		return rules.Spellings(start + "y")
	}
	return rules.Spellings(strings.TrimSuffix(word, "s"))
}

func usualName(word string) string {
	if group := Spellings(word); group != nil {
		return group[0]
	}
	return word
}
