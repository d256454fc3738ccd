package query

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
)

// expression is a parsed query: a leaf, or a group of expressions.
//
// Words side by side are alternatives, and more of them rank higher. A phrase
// or an AND/OR chain beside them is required, and NOT excludes from its whole
// group. AND binds tighter than OR; parentheses group.
type expression struct {
	text   string // of a leaf
	phrase bool
	prefix bool

	must, should, not []*expression
}

func (e *expression) isLeaf() bool { return e.text != "" }

// String prints the tree, with + for what is required and - for what is excluded.
func (e *expression) String() string {
	switch {
	case e.phrase:
		return `"` + e.text + `"`
	case e.prefix:
		return e.text + "*"
	case e.isLeaf():
		return e.text
	}
	var parts []string
	for i, children := range [][]*expression{e.must, e.should, e.not} {
		for _, child := range children {
			parts = append(parts, []string{"+", "", "-"}[i]+child.String())
		}
	}
	return "(" + strings.Join(parts, " ") + ")"
}

// parse never fails: what is malformed is plain words.
func parse(query string) *expression {
	query = strings.NewReplacer("“", `"`, "”", `"`).Replace(query)
	if strings.Count(query, `"`)%2 == 1 {
		query = strings.ReplaceAll(query, `"`, " ")
	}
	pieces, prose := split(query, false), isProse(query)
	if prose {
		pieces = split(strings.NewReplacer(`"`, " ", "*", " ").Replace(query), false)
	}
	if !prose && hasOperators(pieces) {
		for _, attempt := range [][]string{split(query, true), pieces} {
			p := parser{rest: attempt}
			if group := p.group(0); group != nil && len(p.rest) == 0 {
				return group
			}
		}
	}
	plain := &expression{}
	for _, piece := range pieces {
		plain.add(leaf(piece))
	}
	return plain
}

// isProse tells sentences, whose quotation marks and capitals are no syntax, from a query, which has few stop words.
func isProse(query string) bool {
	const leastWords, leastStopWords = 12, 4
	count, stopWords := 0, 0
	for _, piece := range split(query, false) {
		if piece[0] != '"' && !isOperator(piece) {
			if count++; words.IsStop(strings.ToLower(piece)) {
				stopWords++
			}
		}
	}
	return count >= leastWords && stopWords >= leastStopWords
}

// hasOperators is false for IS NOT NULL and NOT IN: a stop word in capitals shows that they are another language's.
func hasOperators(pieces []string) (found bool) {
	for i, piece := range pieces {
		if isOperator(piece) && slices.ContainsFunc(pieces[max(i-1, 0):min(i+2, len(pieces))], func(next string) bool {
			return len(next) > 1 && !isOperator(next) && next == strings.ToUpper(next) && words.IsStop(strings.ToLower(next))
		}) {
			return false
		}
		found = found || isOperator(piece)
	}
	return found
}

func isOperator(piece string) bool { return piece == "AND" || piece == "OR" || piece == "NOT" }

// split cuts a query at spaces, keeping each phrase whole with its quotes.
func split(query string, parentheses bool) (pieces []string) {
	for i, part := range strings.Split(query, `"`) {
		if i%2 == 1 {
			if strings.ContainsFunc(part, isWordy) {
				pieces = append(pieces, `"`+part)
			}
			continue
		}
		if parentheses {
			part = strings.NewReplacer("()", "()", "(", " ( ", ")", " ) ").Replace(part)
		}
		for field := range strings.FieldsSeq(part) {
			if strings.ContainsFunc(field, isWordy) || parentheses && (field == "(" || field == ")") {
				pieces = append(pieces, field)
			}
		}
	}
	return pieces
}

func isWordy(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

func leaf(piece string) *expression {
	if text, quoted := strings.CutPrefix(piece, `"`); quoted {
		return &expression{text: text, phrase: true}
	}
	// Emphasis, as in *word*, is no prefix.
	text, starred := strings.CutSuffix(piece, "*")
	return &expression{text: text, prefix: starred && !strings.Contains(text, "*")}
}

func (e *expression) add(child *expression) {
	if child.isLeaf() && !child.phrase {
		e.should = append(e.should, child)
	} else {
		e.must = append(e.must, child)
	}
}

// parser's methods return nil for what is malformed.
type parser struct{ rest []string }

const maxNesting = 32

func (p *parser) take(pieces ...string) bool {
	if len(p.rest) < len(pieces) || !slices.Equal(p.rest[:len(pieces)], pieces) {
		return false
	}
	p.rest = p.rest[len(pieces):]
	return true
}

func (p *parser) group(depth int) *expression {
	group := &expression{}
	for len(p.rest) > 0 && p.rest[0] != ")" {
		// A leading NOT has nothing to exclude from: "NOT NULL" is two words.
		excluded := len(group.must)+len(group.should) > 0 && p.take("NOT")
		var child *expression
		if excluded {
			child = p.operand(depth)
		} else {
			child = p.alternatives(depth)
		}
		switch {
		case child == nil:
			return nil
		case excluded:
			group.not = append(group.not, child)
		default:
			group.add(child)
		}
	}
	if len(group.must)+len(group.should) == 0 {
		return nil
	}
	return group
}

func (p *parser) alternatives(depth int) *expression {
	either := &expression{}
	for more := true; more; more = p.take("OR") {
		child := p.conjunction(depth)
		if child == nil {
			return nil
		}
		either.should = append(either.should, child)
	}
	if len(either.should) == 1 {
		return either.should[0]
	}
	return either
}

func (p *parser) conjunction(depth int) *expression {
	all := &expression{must: []*expression{p.operand(depth)}}
	for {
		switch {
		case p.take("AND", "NOT"), len(p.rest) > 2 && (p.rest[2] == "AND" || p.rest[2] == "OR") && p.take("NOT"):
			all.not = append(all.not, p.operand(depth))
		case p.take("AND"):
			all.must = append(all.must, p.operand(depth))
		case slices.Contains(all.must, nil) || slices.Contains(all.not, nil):
			return nil
		case len(all.must)+len(all.not) == 1:
			return all.must[0]
		default:
			return all
		}
	}
}

func (p *parser) operand(depth int) *expression {
	if len(p.rest) == 0 || isOperator(p.rest[0]) || p.rest[0] == ")" || depth > maxNesting {
		return nil
	}
	if p.take("(") {
		if group := p.group(depth + 1); p.take(")") {
			return group
		}
		return nil
	}
	piece := p.rest[0]
	p.rest = p.rest[1:]
	return leaf(piece)
}
