package question

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// Term is one thing that a question looks for.
type Term struct {
	// Text is the folded word or identifier.
	Text string
	// Forms are the ways in which a passage may hold it. The first is as it was typed.
	Forms  []Form
	Weight float64
	// Needed is false for a word that only asks, and for a part or whole of an identifier.
	Needed bool
	// Technology is the name of the one that it spells, if any.
	Technology string
}

// Form is one way to say a term.
type Form struct {
	// Stems must all be there; most forms have one.
	Stems []string
	// Weight is 1 for another spelling, and less for a synonym.
	Weight float64
}

// What is not a plain word of the question counts for less.
const (
	synonymWeight = 0.6
	askingWeight  = 0.3
	// partsWeight is shared by the humps of an identifier, so that the whole comes first.
	partsWeight = 0.6
	// keywordWeight is that of a stop word that the question is about: "with statement".
	keywordWeight = 0.7
	// repeatedWeight is that of a word that is said again: "line by line".
	repeatedWeight = 1.3
	// valueWeight is that of a number, or of quoted data in a longer question.
	valueWeight = 0.25
)

var (
	askingWords = rules.QuestionWords("asking")
	particles   = rules.QuestionWords("particles")
)

// maxTerms bounds the work of a pasted page.
const maxTerms = 48

// placed is a word of the question, and which term it became; -1 for none.
type placed struct {
	text, stem string
	term       int
}

type termReader struct {
	terms    []Term
	sequence []placed
}

func termsOf(q *Question) []Term {
	text := withoutParticles(q.Text)
	meant := Words(text)
	quotations := quotationsOf(text)
	var tokens []words.Token
	words.Scan(text, func(token words.Token) {
		if token.Role != words.Character {
			token.Text = slices.Clone(token.Text)
			tokens = append(tokens, token)
		}
	})
	var r termReader
	for i, token := range tokens {
		word, typed := string(token.Text), text[token.Start:token.End]
		term := Term{Text: word, Weight: 1, Needed: token.Role == words.Word}
		switch {
		case token.Role == words.Part:
			if term.Weight = partsWeight / float64(partsAround(tokens, i)); token.IsStop() || isNumber(word) {
				continue // The 5 of FTS5 would find every release 3.5.
			}
		case token.Role == words.Whole:
			term.Text = words.Fold(typed)
		case IsFiller(word) && len(typed) > 1 && typed == strings.ToUpper(typed) && text != strings.ToUpper(text): // SQL's WITH
			term.Weight = keywordWeight
		case !slices.ContainsFunc(meant, func(w Word) bool { return w.Text == word }) && IsFiller(word):
			r.sequence = append(r.sequence, placed{word, token.Term(), -1})
			continue
		case token.IsStop():
			term.Weight = keywordWeight
		case askingWords.Has(word) && len(meant) > 2:
			term.Weight, term.Needed = askingWeight, false
		case isNumber(word) && (typed != word || token.Start > 0 && text[token.Start-1] == '+'): // a version: v4, C++17
			term.Needed = false
		case isNumber(word) && len(word) != 3: // a status code is a name
			term.Weight, term.Needed = valueWeight, false
		}
		if slices.ContainsFunc(quotations, func(s span) bool { return s.start <= token.Start && token.End <= s.end }) {
			term.Weight, term.Needed = term.Weight*valueWeight, false
		}
		if at := r.add(term, token.Term()); token.Role == words.Word {
			r.sequence = append(r.sequence, placed{word, token.Term(), at})
		}
	}
	r.addSpellings()
	r.addCompounds()
	r.addSynonyms()
	r.markTechnologies(q.Technologies)
	return r.terms
}

// withoutParticles cuts text in an unspaced script at the words that only join or ask.
func withoutParticles(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= 0x3000 }) {
		return text
	}
	cut := text
	for _, particle := range particles.Words() {
		cut = strings.ReplaceAll(cut, particle, " ")
	}
	if strings.TrimSpace(cut) == "" {
		return text
	}
	return cut
}

// partsAround counts the parts of the word that tokens[at] is a part of.
func partsAround(tokens []words.Token, at int) (count int) {
	for i := at; tokens[i].Role == words.Part; i-- {
		count++
	}
	for i := at + 1; i < len(tokens) && tokens[i].Role == words.Part; i++ {
		count++
	}
	return count
}

type span struct{ start, end int }

// quotationsOf returns what stands in quotation marks, where enough is said outside them
// to take it for the asker's own data: split 'a b c' at its spaces.
func quotationsOf(text string) (quoted []span) {
	outside := text
	for at := 0; at < len(text); at++ {
		if mark := text[at]; (mark == '"' || mark == '\'') && (at == 0 || strings.IndexByte(" ([`=", text[at-1]) >= 0) {
			if length := strings.IndexByte(text[at+1:], mark); length >= 0 {
				quoted = append(quoted, span{at, at + 1 + length})
				outside = strings.Replace(outside, text[at:at+length+2], " ", 1)
				at += length + 1
			}
		}
	}
	if len(quoted) == 0 || len(words.Words(outside)) < 3 {
		return nil
	}
	return quoted
}

// add returns the term's place. A repeated word is one term.
func (r *termReader) add(term Term, stem string) int {
	at := slices.IndexFunc(r.terms, func(t Term) bool { return t.Forms[0].Stems[0] == stem })
	switch {
	case at >= 0 && term.Needed && r.terms[at].Needed:
		r.terms[at].Weight = min(max(r.terms[at].Weight, term.Weight), 1) * repeatedWeight
	case at >= 0:
		r.terms[at].Weight, r.terms[at].Needed = max(r.terms[at].Weight, term.Weight), r.terms[at].Needed || term.Needed
	case len(r.terms) < maxTerms:
		term.Forms = []Form{{Stems: []string{stem}, Weight: 1}}
		at, r.terms = len(r.terms), append(r.terms, term)
	}
	return at
}

func (r *termReader) addForm(term int, weight float64, stems ...string) {
	// One word of a passage must not stand for two of the question.
	isTyped := func(t Term) bool { return t.Needed && slices.Equal(t.Forms[0].Stems, stems) }
	if term < 0 || len(stems) == 0 || weight < 1 && slices.ContainsFunc(r.terms, isTyped) {
		return
	}
	t := &r.terms[term]
	if at := slices.IndexFunc(t.Forms, func(f Form) bool { return slices.Equal(f.Stems, stems) }); at >= 0 {
		t.Forms[at].Weight = max(t.Forms[at].Weight, weight)
	} else {
		t.Forms = append(t.Forms, Form{stems, weight})
	}
}

func (r *termReader) addSpellings() {
	for i, term := range r.terms {
		for _, other := range Spellings(term.Text) {
			r.addForm(i, 1, words.Stem(other))
		}
	}
}

// addCompounds lets "sub commands" find "subcommands", and "task groups" find TaskGroup.
func (r *termReader) addCompounds() {
	for i := 1; i < len(r.sequence); i++ {
		first, second := r.sequence[i-1], r.sequence[i]
		if first.term >= 0 && first.text[0] < 0x80 && (second.term >= 0 || second.text == "in" || second.text == "on") {
			joined := words.Stem(first.text + second.text)
			r.addForm(first.term, 1, joined)
			r.addForm(second.term, 1, joined)
		}
	}
}

// addSynonyms reads only the groups that may hold a word of the question: stemming them all would take longer than ranking.
func (r *termReader) addSynonyms() {
	var starts []string
	for _, word := range r.sequence {
		if word.term >= 0 {
			starts = append(starts, commonStart(word.text, word.stem))
		}
	}
	for group := range rules.Synonyms() {
		if !slices.ContainsFunc(starts, func(start string) bool { return strings.HasPrefix(group, start) || strings.Contains(group, " "+start) }) {
			continue
		}
		sayings := strings.Split(group, ", ")
		for i, saying := range sayings {
			for _, term := range r.termsSaying(strings.Fields(saying)) {
				for j, other := range sayings {
					if j != i {
						r.addForm(term, synonymWeight, words.Words(other)...)
					}
				}
			}
		}
	}
}

// commonStart returns what every inflection of a word starts with.
func commonStart(word, stem string) string {
	n := 0
	for n < min(len(word), len(stem)) && word[n] == stem[n] {
		n++
	}
	if n > 3 {
		n--
	}
	return word[:n]
}

// termsSaying returns the terms with which the question says a phrase. One word of its own may stand in between.
func (r *termReader) termsSaying(phrase []string) (terms []int) {
	is := func(at int, word string) bool {
		return at < len(r.sequence) && r.sequence[at].stem[0] == word[0] && r.sequence[at].stem == words.Stem(word)
	}
	for start := range r.sequence {
		if !is(start, phrase[0]) {
			continue
		}
		said, at := []int{r.sequence[start].term}, start
		for _, word := range phrase[1:] {
			if at++; !is(at, word) {
				at++
			}
			if is(at, word) {
				said = append(said, r.sequence[at].term)
			}
		}
		if len(said) == len(phrase) {
			terms = append(terms, said...)
		}
	}
	return terms
}

// markTechnologies notes the terms that name a technology, which then take no synonyms.
func (r *termReader) markTechnologies(mentions []rules.Mention) {
	for _, mention := range mentions {
		named := words.Terms(mention.Text)
		for i := range r.terms {
			if t := &r.terms[i]; slices.Contains(named, t.Forms[0].Stems[0]) {
				t.Technology = mention.Name
				if mention.Site != "" {
					t.Forms = slices.DeleteFunc(t.Forms, func(f Form) bool { return f.Weight < 1 })
				}
				for _, name := range append([]string{mention.Name}, mention.Aliases...) {
					r.addForm(i, 1, words.Words(name)...)
				}
			}
		}
	}
}
