package phrase

import (
	"fmt"
	"strconv"
	"strings"
)

// Pattern is a compiled pattern over word classes. The notation:
//
//	drop|defeat   a word of one of these classes
//	a b           b follows a, with only filler words between
//	a ~20 b       up to 20 other letters may stand between
//	a? b          a may be missing
//	^a            a stands where an imperative can
//	<a            a starts a sentence or clause
//	a :           a comma, colon or dash follows a
//	a ,           a comma follows a
//	a $           the clause ends after a
//	-a b, b -a    a does not stand just before b, or just after it
//	x & y         y is in the same sentence as x
//	x && y        y is near x, in any sentence
//	x & !y        y is not there
type Pattern struct {
	// The first sequence is where the pattern matches; the others are conditions.
	sequences []sequence
}

type sequence struct {
	steps          []step
	negated, broad bool
}

type stepKind uint8

const (
	stepWord stepKind = iota
	stepOptional
	stepNot
	stepPause
	stepComma
	stepEnd
)

type step struct {
	classes Set
	kind    stepKind
	place   uint8 // the flag that the word's first letter must have
	gap     uint8
}

// Compile reads a pattern.
func (l *Lexicon) Compile(source string) (Pattern, error) {
	steps := make([]step, 0, strings.Count(source, " ")+1-strings.Count(source, "~"))
	p := Pattern{sequences: make([]sequence, 0, strings.Count(source, " &")+1)}
	var current sequence
	var next step
	for token := range strings.SplitSeq(source, " ") {
		switch {
		case token == "&" || token == "&&":
			current.steps, steps = steps, steps[len(steps):]
			p.sequences, current = append(p.sequences, current), sequence{broad: token == "&&"}
			continue
		case strings.HasPrefix(token, "~"):
			gap, err := strconv.ParseUint(token[1:], 10, 8)
			if err != nil {
				return Pattern{}, fmt.Errorf("pattern %q: %w", source, err)
			}
			next.gap = uint8(gap)
			continue
		case token == ":":
			next.kind = stepPause
		case token == ",":
			next.kind = stepComma
		case token == "$":
			next.kind = stepEnd
		default:
			if rest, ok := strings.CutPrefix(token, "!"); ok {
				token, current.negated = rest, true
			}
			if err := l.parseWord(token, &next); err != nil {
				return Pattern{}, fmt.Errorf("pattern %q: %w", source, err)
			}
		}
		steps, next = append(steps, next), step{}
	}
	current.steps = steps
	p.sequences = append(p.sequences, current)
	return p, nil
}

func (l *Lexicon) parseWord(token string, s *step) (err error) {
	if rest, ok := strings.CutPrefix(token, "^"); ok {
		token, s.place = rest, atOrder
	} else if rest, ok := strings.CutPrefix(token, "<"); ok {
		token, s.place = rest, atClause
	} else if rest, ok := strings.CutPrefix(token, "-"); ok {
		token, s.kind = rest, stepNot
	}
	if rest, ok := strings.CutSuffix(token, "?"); ok {
		token, s.kind = rest, stepOptional
	}
	s.classes, err = l.Set(token)
	return err
}
