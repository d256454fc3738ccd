package rank

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/internal/words"
)

// rereader finds a question's terms in a text.
type rereader struct {
	// terms holds the terms that each stem is a form of, a bit for each.
	terms map[string]uint64
	// starts holds the stems' first two letters. Other words are spared the stemmer.
	starts   map[[2]byte]bool
	known    map[string]uint64
	literals []string
}

func newRereader(q *question.Question) *rereader {
	r := &rereader{terms: map[string]uint64{}, starts: map[[2]byte]bool{}, known: map[string]uint64{}}
	for number, term := range q.Terms {
		for _, form := range term.Forms {
			stem := form.Stems[len(form.Stems)-1]
			r.terms[stem] |= 1 << number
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
func (r *rereader) scan(text string, visit func(token words.Token, terms uint64)) {
	words.Scan(text, func(token words.Token) {
		terms := uint64(0)
		if r.starts[startOf(token.Text)] {
			var known bool
			if terms, known = r.known[string(token.Text)]; !known {
				terms = r.terms[token.Term()]
				r.known[string(token.Text)] = terms
			}
		}
		if terms != 0 || !token.IsStop() {
			visit(token, terms)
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
func (r *Ranking) reread(reader *rereader, hit *Hit) {
	if r.Whole {
		return
	}
	e := &hit.evidence
	heading := ""
	if len(hit.Headings) > 0 {
		heading = hit.Headings[len(hit.Headings)-1]
	}
	e.pairs = r.pairsIn(reader, hit.Source, strings.Join(hit.Headings, " ")+"\n"+hit.Text)
	e.focus = focusOf(reader, heading)
	e.symbol = slices.ContainsFunc(r.Question.Symbols, hit.defines)
	hit.scale("words side by side", 1+T("pairs", 0.25)*e.pairs)
	hit.scale("heading", 1+T("focus", 0.15)*e.focus)
	hit.scale("holds the question", 1+T("coverage", 0.3)*r.coverage(hit))
	if e.symbol {
		hit.scale("defines the symbol", T("symbol", 1.5))
	}
	if len(reader.literals) > 0 && e.exact != 0 {
		text, found := squeezed(hit.Text), 0
		for _, literal := range reader.literals {
			if strings.Contains(text, literal) {
				found += len(literal)
			}
		}
		share := float64(found) / float64(len(squeezed(r.Question.Text)))
		const message = 20 // letters
		e.literal = share >= 0.5 && found >= message
		hit.scale("as it stands", 1+T("literal", 0.8)*share*min(1, float64(found)/(1.5*message)))
	}
	if size := len(hit.Text); size < 120 {
		hit.scale("says little", 1-T("short", 0.3)*float64(120-size)/120)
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

// pairsIn returns the share of the question's neighbouring words that stand close in text.
func (r *Ranking) pairsIn(reader *rereader, source int, text string) float64 {
	const reach = 3
	var recent [reach]uint64
	var beside [64]uint64 // for each term, those that it followed closely
	reader.scan(text, func(token words.Token, terms uint64) {
		if token.Role == words.Whole {
			return
		}
		for number := range r.terms {
			if terms&(1<<number) != 0 {
				beside[number] |= (recent[0] | recent[1] | recent[2]) &^ terms
			}
		}
		recent = [reach]uint64{terms, recent[0], recent[1]}
	})
	found, all, previous := 0.0, 0.0, -1
	for number, t := range r.terms {
		if !t.Needed || t.implied[source] {
			continue
		}
		if previous >= 0 {
			weight := min(t.rarity, r.terms[previous].rarity)
			if all += weight; beside[number]&(1<<previous) != 0 {
				found += weight
			} else if beside[previous]&(1<<number) != 0 {
				found += 0.7 * weight
			}
		}
		previous = number
	}
	return found / max(all, 1e-9)
}

// focusOf returns the share of a heading's words that the question has: all of
// "Unit Testing" for "unit tests", and half of "matlab_add_unit_test".
func focusOf(reader *rereader, heading string) float64 {
	asked, all, wordEnd := 0.0, 0.0, 0
	reader.scan(heading, func(token words.Token, terms uint64) {
		switch {
		case token.Role == words.Word:
			if all, wordEnd = all+1, 0; terms != 0 {
				asked, wordEnd = asked+1, token.End
			}
		case token.Role == words.Part && terms != 0 && token.End > wordEnd:
			asked += 0.4
		}
	})
	return min(1, asked/max(all, 1))
}
