package rank

import (
	"math"
	"math/bits"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// said holds the terms that a word is a form of, and those that it spells, a bit for each.
type said struct{ some, exact uint64 }

// rereader finds a question's terms in a text.
type rereader struct {
	stems map[string]said
	// starts holds the stems' first two letters. Other words are spared the stemmer.
	starts   map[[2]byte]bool
	known    map[string]said
	literals []string
}

func newRereader(q *question.Question) *rereader {
	r := &rereader{stems: map[string]said{}, starts: map[[2]byte]bool{}, known: map[string]said{}}
	for number, term := range q.Terms {
		for _, form := range term.Forms {
			stem := form.Stems[len(form.Stems)-1]
			word := r.stems[stem]
			if word.some |= 1 << number; form.Weight == 1 {
				word.exact |= 1 << number
			}
			r.stems[stem] = word
			r.starts[startOf([]byte(stem))] = true
		}
	}
	for _, literal := range q.Literals {
		r.literals = append(r.literals, squeezed(literal))
	}
	return r
}

func startOf(word []byte) (start [2]byte) {
	copy(start[:], word)
	return start
}

// scan visits each token of text that is no stop word, with the terms that it is a form of.
func (r *rereader) scan(text string, visit func(token words.Token, word said)) {
	words.Scan(text, func(token words.Token) {
		var word said
		if r.starts[startOf(token.Text)] {
			var known bool
			if word, known = r.known[string(token.Text)]; !known {
				word = r.stems[token.Term()]
				r.known[string(token.Text)] = word
			}
		}
		if word.some != 0 || !token.IsStop() {
			visit(token, word)
		}
	})
}

// squeezed returns text's letters and digits, so that a message is found however it is wrapped or marked up.
func squeezed(text string) string {
	kept := make([]byte, 0, len(text))
	for i := range len(text) {
		if c := text[i]; c|0x20 >= 'a' && c|0x20 <= 'z' {
			kept = append(kept, c|0x20)
		} else if c >= '0' && c <= '9' || c >= 0x80 {
			kept = append(kept, c)
		}
	}
	return string(kept)
}

// reread scales a hit's score by what only its text can tell.
func (r *Ranking) reread(reader *rereader, hit *Hit, closely bool) {
	if r.Whole {
		return
	}
	e := &hit.evidence
	heading := ""
	if len(hit.Headings) > 0 {
		heading = hit.Headings[len(hit.Headings)-1]
	}
	covered := r.coverage(hit)
	if closely && bits.OnesCount64(e.exact|e.similar|e.above) > 1 {
		e.pairs, e.phrase = r.pairsIn(reader, hit.Source, strings.Join(hit.Headings, " ")+"\n"+hit.Text)
	}
	if e.named != 0 || closely && e.above != 0 {
		e.focus = focusOf(reader, heading)
	}
	e.symbol = slices.ContainsFunc(r.Question.Symbols, hit.defines)
	hit.scale("words side by side", 1+0.2*e.pairs+0.1*e.phrase)
	hit.scale("heading", 1+0.15*e.focus)
	hit.scale("holds the question", 1+0.4*covered)
	if e.symbol {
		hit.scale("defines the symbol", 1.5)
	}
	if len(reader.literals) > 0 && covered > 0.4 {
		text, found := squeezed(hit.Text), 0
		for _, literal := range reader.literals {
			if strings.Contains(text, literal) {
				found += len(literal)
			}
		}
		share := float64(found) / float64(len(squeezed(r.Question.Text)))
		const message = 20 // letters
		e.literal = share >= 0.5 && found >= message
		hit.scale("as it stands", 1+0.8*share*min(1, float64(found)/(1.5*message)))
	}
	if hit.kind == index.Messages && (e.literal || e.symbol || e.phrase > 0.6 && e.named != 0) {
		hit.scale("is the message", 1/messageStanding)
	}
	if size := len(hit.Text); size < 120 {
		hit.scale("says little", 1-0.3*float64(120-size)/120)
	}
}

// defines reports whether a hit opens the definition of a symbol, perhaps under a longer name.
func (h *Hit) defines(symbol string) bool {
	name := h.Symbol
	if name == "" && len(h.Headings) > 0 {
		name = h.Headings[len(h.Headings)-1]
	} else if h.Lead == 0 {
		return false
	}
	name, _, _ = strings.Cut(name, "(")
	name = name[strings.LastIndexByte(name, ' ')+1:]
	owner, member, dotted := strings.Cut(symbol, ".")
	if dotted && name == member && len(h.Headings) > 0 && strings.HasSuffix(strings.ToLower(h.Headings[0]), strings.ToLower(owner)) {
		return true
	}
	rest, found := strings.CutSuffix(strings.ToLower(name), strings.ToLower(symbol))
	return found && (rest == "" || strings.HasSuffix(rest, ".") || strings.HasSuffix(rest, ":"))
}

// pairsIn returns the share of the question's neighbouring words that stand close
// in some form in text, and the share that stand there as they were typed.
func (r *Ranking) pairsIn(reader *rereader, source int, text string) (near, phrase float64) {
	const reach = 3
	var recent [reach]said
	var beside, after [64]uint64 // for each term, those that it followed closely, and those that it followed at once
	reader.scan(text, func(token words.Token, word said) {
		if token.Role == words.Whole {
			return
		}
		for terms := word.some; terms != 0; terms &= terms - 1 {
			number := bits.TrailingZeros64(terms)
			beside[number] |= recent[0].some | recent[1].some | recent[2].some | word.exact
			if word.exact&(1<<number) != 0 {
				after[number] |= recent[0].exact | word.exact
			}
		}
		recent = [reach]said{word, recent[0], recent[1]}
	})
	all, previous := 1e-9, -1
	for number, t := range r.terms {
		if !t.Needed || t.implied[source] {
			continue
		}
		if previous >= 0 {
			weight := min(t.rarity, r.terms[previous].rarity)
			if all += weight; beside[number]&(1<<previous) != 0 {
				near += weight
			} else if beside[previous]&(1<<number) != 0 {
				near += 0.7 * weight
			}
			if after[number]&(1<<previous) != 0 {
				phrase += weight
			}
		}
		previous = number
	}
	return near / all, phrase / all
}

// focusOf returns how much of a heading, by the rarity of its words, the question has:
// all of "Unit Testing" for "unit tests", and a third of "matlab_add_unit_test".
func focusOf(reader *rereader, heading string) float64 {
	asked, all := 0.0, 1e-9
	// A word counts by its humps, unless the question has it whole.
	whole, wholeEnd := 0.0, 0
	reader.scan(heading, func(token words.Token, word said) {
		if token.Role == words.Whole || token.Role == words.Character || token.End <= wholeEnd || token.Text[0] <= '9' {
			return
		}
		share, _ := rules.Commonness(token.Term())
		weight := -math.Log(max(share, 1e-4))
		if token.Role == words.Part {
			all, whole = all-whole, 0
		} else if whole = weight; word.some != 0 {
			wholeEnd = token.End
		}
		if all += weight; word.some != 0 {
			asked += weight
		}
	})
	return asked / all
}
