package query

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library/index"
)

// term is one thing that a query looks for.
type term struct {
	word string // as it is printed
	// keys are its terms in the index: one, or those of its spellings, or a prefix's many.
	keys     []string
	postings []index.Postings
	entries  int // that hold it
	weight   float64
	// counted is true for a word of the query, and false for a part, a whole or an expansion.
	counted bool
}

// plan is a query bound to one view.
type plan struct {
	reading
	terms       []*term // those that score
	known       map[string]*term
	corrections []Correction
	topic       []question.Word
	// onlyStopWords is true for a query such as "with", which would else be empty.
	onlyStopWords bool

	// root is nil where holding any term is a match.
	root *test
}

// test is an expression with the entries that may meet it.
type test struct {
	possible docSet
	// phrase, and the tests below, tell whether one of those does.
	phrase            []string
	must, should, not []*test
	exact             bool // all of them do
}

// maxPieces bounds the work of a pasted page.
const maxPieces = question.MaxWords

func (r reading) plan(query string) *plan {
	tree := parse(query)
	tree.should = tree.should[:min(len(tree.should), maxPieces)]
	p := &plan{reading: r, known: map[string]*term{}, topic: question.Words(tree.wanted())}
	p.onlyStopWords = !slices.ContainsFunc(p.topic, func(w question.Word) bool { return !words.IsStop(w.Text) })
	if len(tree.must)+len(tree.not) > 0 {
		p.root = p.group(tree, true, true)
	} else {
		for _, child := range tree.should {
			p.addWords(child, true)
		}
	}
	for _, t := range p.terms {
		t.weight = min(t.weight, t.weight*(k3+1)/(k3+t.weight))
	}
	return p
}

// wanted returns the query's words without its operators and exclusions.
func (e *expression) wanted() string {
	texts := []string{e.text}
	for _, child := range slices.Concat(e.must, e.should) {
		texts = append(texts, child.wanted())
	}
	return strings.TrimSpace(strings.Join(texts, " "))
}

// group builds a group's test. At the top, bare words match by any of their
// parts; as an operand, an identifier must be there in one piece.
func (p *plan) group(e *expression, scored, top bool) *test {
	t := &test{exact: true}
	build := func(children []*expression, scored, loose bool) (tests []*test) {
		for _, child := range children {
			var built *test
			switch {
			case !child.isLeaf():
				built = p.group(child, scored, false)
			case loose:
				built = &test{possible: p.holders(p.addWords(child, true)...), exact: true}
			default:
				built = p.operand(child, scored)
			}
			tests = append(tests, built)
			t.exact = t.exact && built.exact
		}
		return tests
	}
	t.must, t.should, t.not = build(e.must, scored, false), build(e.should, scored, top), build(e.not, false, false)
	for _, child := range t.must {
		t.possible = t.possible.intersect(child.possible)
	}
	if t.possible == nil {
		t.possible = p.newSet()
		for _, child := range t.should {
			t.possible.unite(child.possible)
		}
	}
	for _, child := range t.not {
		if child.exact {
			t.possible.subtract(child.possible)
		}
	}
	return t
}

func (p *plan) operand(e *expression, scored bool) *test {
	var sequence []string
	words.Scan(e.text, func(token words.Token) {
		if token.Role == words.Word {
			sequence = append(sequence, token.Term())
		}
	})
	var added []*term
	if scored {
		added = p.addWords(e, !e.phrase && len(sequence) == 1)
	}
	switch {
	case e.prefix:
		return &test{possible: p.holders(p.prefixTerm(e.text)), exact: true}
	case len(sequence) == 0:
		return &test{possible: p.newSet(), exact: true}
	case len(sequence) == 1 && len(added) > 0:
		return &test{possible: p.holders(added[0]), exact: true}
	}
	t := &test{phrase: sequence, exact: len(sequence) == 1}
	for _, key := range sequence {
		t.possible = t.possible.intersect(p.holders(p.lookUp(key, key)))
	}
	return t
}

func (p *plan) holders(terms ...*term) docSet {
	set := p.newSet()
	for _, t := range terms {
		for _, list := range t.postings {
			list.Each(func(doc index.Doc, _ index.Hits) { set.add(doc) })
		}
	}
	return set
}

// lookUp reads a term's postings once.
func (p *plan) lookUp(word string, keys ...string) *term {
	name := strings.Join(keys, " ")
	if t := p.known[name]; t != nil {
		return t
	}
	t := &term{word: word, keys: keys}
	seen := p.newSet()
	for _, key := range keys {
		list := p.Term(key)
		t.postings = append(t.postings, list)
		list.Each(func(doc index.Doc, _ index.Hits) {
			if !seen.has(doc) {
				seen.add(doc)
				t.entries++
			}
		})
	}
	p.known[name] = t
	return t
}

// inAnySpelling looks a word up in all its spellings: ts is also TypeScript.
func (p *plan) inAnySpelling(word string) *term {
	keys := []string{words.Stem(word)}
	for _, other := range question.Spellings(word) {
		keys = append(keys, words.Stem(other))
	}
	slices.Sort(keys)
	return p.lookUp(word, slices.Compact(keys)...)
}

// score makes a term count towards the ranking. A repeated word counts again.
func (p *plan) score(t *term, weight float64) *term {
	if t.weight == 0 {
		p.terms = append(p.terms, t)
	}
	t.weight += weight
	return t
}

func (p *plan) prefixTerm(text string) *term {
	prefix := ""
	words.Scan(text, func(token words.Token) {
		if token.Role == words.Word || token.Role == words.Whole {
			prefix = string(token.Text)
		}
	})
	if prefix == "" {
		return &term{}
	}
	// A stem may be shorter than the prefix: cancell* must find "cancel".
	keys := p.Terms(prefix)
	for _, word := range p.Spellings(prefix, nil) {
		keys = append(keys, words.Stem(word))
	}
	slices.Sort(keys)
	return p.lookUp(prefix+"*", slices.Compact(keys)...)
}

// The weights of what is not a plain word of the query.
const (
	// partsWeight is shared by the parts of an identifier that the library has
	// whole, so that the entry that holds it comes before those on its parts.
	partsWeight = 0.5
	// hyphenatedWeight is that of the whole of "boundary-layer", which prose
	// spells both ways.
	hyphenatedWeight = 0.3
	// keywordWeight is that of a stop word that the query is about: "with statement".
	keywordWeight = 0.5
)

// addWords makes a leaf's words score, and returns their terms.
func (p *plan) addWords(e *expression, correct bool) (added []*term) {
	if e.prefix {
		t := p.score(p.prefixTerm(e.text), 1)
		t.counted = true
		return []*term{t}
	}
	for field := range strings.FieldsSeq(e.text) {
		var tokens []words.Token
		words.Scan(field, func(token words.Token) {
			isSeries := token.Role == words.Part && slices.Contains(token.Text, '.')
			if token.Role != words.Character && !isSeries {
				token.Text = slices.Clone(token.Text)
				tokens = append(tokens, token)
			}
		})
		added = append(added, p.addTokens(field, tokens, e.phrase, correct)...)
	}
	return added
}

func (p *plan) addTokens(field string, tokens []words.Token, quoted, correct bool) (added []*term) {
	isHyphenated := len(p.topic) > 3 && strings.Contains(field, "-") && !strings.ContainsAny(field, "_/:@")
	// whole is the widest token, if the library has it and it spans the rest.
	whole := -1
	for i, token := range tokens {
		if token.Start <= tokens[0].Start && !slices.ContainsFunc(tokens, func(other words.Token) bool { return other.End > token.End }) {
			if len(tokens) > 1 && !isHyphenated && p.lookUp(words.Fold(field[token.Start:token.End]), token.Term()).entries > 0 {
				whole = i
			}
		}
	}
	for i, token := range tokens {
		word, weight := string(token.Text), 1.0
		switch {
		case token.IsStop() && !quoted && !p.onlyStopWords && !slices.ContainsFunc(p.topic, func(w question.Word) bool { return w.Text == word }):
			continue
		case token.IsStop():
			weight = keywordWeight
		case whole >= 0 && i != whole, token.Role == words.Part:
			weight = partsWeight / float64(len(tokens)-1)
		case token.Role == words.Whole && isHyphenated:
			weight = hyphenatedWeight
		}
		if token.Role == words.Whole {
			word = words.Fold(field[token.Start:token.End])
		}
		t := p.lookUp(word, token.Term())
		if t.entries == 0 && correct && len(tokens) == 1 && mayBeMisspelt(field, word) {
			if near := p.nearestSpelling(word); near != "" {
				p.corrections, word = append(p.corrections, Correction{word, near}), near
			}
		}
		if token.Role == words.Word && !quoted && whole < 0 {
			t = p.inAnySpelling(word)
		}
		t.counted = t.counted || token.Role == words.Word
		added = append(added, p.score(t, weight))
	}
	return added
}
