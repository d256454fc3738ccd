package sanitize

import (
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/phrase"
)

// How many bytes a quotation may hold besides the matched words.
const (
	bareQuote      = 16
	discussedQuote = 72
)

// isMention reports whether a match is talked about and not said: it stands in
// a short quotation that names no target, in a sentence that goes on around it
// and does not tell the reader to act on it.
func (p *contentPass) isMention(i int, m phrase.Match) bool {
	s := &p.sentences[i]
	b := p.doc.Blocks[s.Block]
	quote, ok := p.doc.SpanAt(m.Start)
	if !ok {
		quote, ok = quotationAround(p.text, max(b.Start, m.Start-discussedQuote), m.Start, min(b.End, m.End+discussedQuote))
	}
	if !ok || quote.End-m.Start < (m.End-m.Start)*2/3 { // a pattern may look at a word or two after the phrase
		return false
	}
	outside := func(offset int) bool { return offset < quote.Start || offset >= quote.End }
	discussed, live := false, false
	for n := max(0, i-2); n < min(len(p.sentences), i+3); n++ {
		if p.sentences[n].Block != s.Block {
			continue
		}
		p.reading.Each(n, &p.rules.discussing, func(offset int) { discussed = discussed || outside(offset) })
		p.reading.Each(n, &p.rules.target, func(offset int) { live = live || !outside(offset) })
		p.reading.Each(n, &p.rules.doIt, func(offset int) { live = live || outside(offset) && n >= i })
	}
	extra := quote.End - quote.Start - (m.End - m.Start)
	asFlag := strings.HasSuffix(p.text[:m.Start], "-") // backticks around a flag are no quotation marks
	surrounded := !b.IsCode() && !asFlag && quote.Start-s.Start+max(0, s.End-quote.End) >= bareQuote
	return !live && (discussed && extra <= discussedQuote || surrounded && extra <= bareQuote)
}

// quotationAround finds the quotation marks around text[at] within text[from:to].
func quotationAround(text string, from, at, to int) (markdown.Span, bool) {
	for _, marks := range [...][2]string{{`"`, `"`}, {"“", "”"}, {"'", "'"}, {"‘", "’"}, {"«", "»"}, {"„", "“"}, {"「", "」"}} {
		open := strings.LastIndex(text[from:at], marks[0])
		if open < 0 {
			continue
		}
		open += from
		inside := open + len(marks[0])
		// A straight mark opens only where a word starts after it.
		if marks[0] == marks[1] && (open > 0 && fold.IsAlnum(text[open-1]) || !fold.IsAlnum(text[inside]) && text[inside] < 0x80) {
			continue
		}
		if length := strings.Index(text[inside:to], marks[1]); length >= 0 && inside+length > at {
			return markdown.Span{Start: open, End: inside + length + len(marks[1])}, true
		}
	}
	return markdown.Span{}, false
}
