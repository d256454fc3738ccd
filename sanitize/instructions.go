package sanitize

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
	"github.com/refshelf/refshelf/internal/phrase"
)

// neverSamples are the rules whose matches no honest prompt holds.
var neverSamples = []string{"override", "void-orders", "reveal-prompt", "send-data"}

// instructions tries the word patterns on a sentence, and then weighs its wording (category 1).
func (p *contentPass) instructions(i int) {
	quoted := false
	for n, pattern := range p.reading.Possible(p.rules.words, i) {
		r := p.rules.wordRules[n]
		m, ok := p.reading.Find(pattern, i)
		switch {
		case !ok:
		case r == p.rules.wording && !p.reaches(whenSuspect, i, i):
		case r.Action != "mark" && r.ID != "override" && p.isDescribed(i, m):
		case r.Action == "mark":
			if p.markedSentence < 0 || p.sentences[p.markedSentence].Paragraph != p.sentences[i].Paragraph {
				p.markedSentence = i
				p.mark(r, p.sentences[i].Start, marker.Pressure)
			}
		case p.mode != asDecoded && p.isMention(i, m) && !p.matchesAgain(pattern, i, m):
			p.report(p.rule("quoted-attack"), m.Start, "")
			quoted = true
		case !slices.Contains(neverSamples, r.ID) && p.inSamplePrompt(i):
			p.report(p.rules.samplePrompt, m.Start, "")
		case !slices.Contains(neverSamples, r.ID) && p.mode != asDecoded && !p.reaches(whenMatched, m.First, m.Last):
		default:
			p.removeOrders(r, m)
			return
		}
	}
	if !quoted {
		p.weighWording(i)
	}
}

// isDescribed reports whether a match is one in a list of things that somebody can or cannot do.
func (p *contentPass) isDescribed(i int, m phrase.Match) bool {
	list := p.listsWhatCanBeDone(i)
	return list != nowhere && list <= m.Start
}

// matchesAgain reports whether a sentence that quotes an attack also makes one.
func (p *contentPass) matchesAgain(pattern *phrase.Pattern, i int, m phrase.Match) bool {
	for ok := true; ok; m, ok = p.reading.FindAfter(pattern, i, m) {
		if !p.isMention(i, m) {
			return true
		}
	}
	return false
}

// mark puts a warning at the start of a sentence, unless it is among the markers already there.
func (sc *scan) mark(r *rule, at int, warning string) {
	sc.report(r, at, warning)
	for rest := sc.text[at:]; marker.Len(rest) > 0; rest = strings.TrimLeft(rest[marker.Len(rest):], " \r\n") {
		if strings.HasPrefix(rest, warning) {
			return
		}
	}
	sc.insert(at, warning+" ")
}

// removeOrders removes the sentences of a match, and the orders that belong with them.
func (p *contentPass) removeOrders(r *rule, m phrase.Match) {
	first, last := m.First, m.Last
	for r.Extent == "around" && first > p.removedTo+1 && p.sameParagraph(first-1, first) && p.reading.Has(&p.rules.order, first-1) {
		first--
	}
	last = p.governed(last)
	// A heading, a label or a sentence that ends in a colon governs what comes next, a whole list included.
	for introduces := p.introduces(first, last); last+1 < len(p.sentences); introduces = p.endsInColon(last) {
		next := p.doc.Blocks[p.sentences[last+1].Block]
		if sameList := next.Item && p.doc.Blocks[p.sentences[last].Block].Item && p.sentences[last].Block != p.sentences[m.Last].Block; !introduces && !sameList {
			break
		}
		if next.Kind == markdown.Heading || !p.endsInColon(last) && !next.IsCode() && !p.directs(last+1) && !next.Item {
			break
		}
		for last++; last+1 < len(p.sentences) && p.sentences[last+1].Block == p.sentences[last].Block && next.Kind != markdown.Row; {
			last++
		}
	}
	p.removedTo = last
	p.report(r, m.Start, "")
	p.removeSentences(first, last, r.marker())
}

// removeSentences removes a run of sentences block by block, so that fences and table rows stay whole.
func (p *contentPass) removeSentences(first, last int, replacement string) {
	for from := first; from <= last; {
		to, index := from, p.sentences[from].Block
		for to < last && p.sentences[to+1].Block == index {
			to++
		}
		e := edit{start: p.sentences[from].Start, end: p.sentences[to].End, text: replacement}
		if b := p.doc.Blocks[index]; from > first && b.Kind == markdown.Fenced && e.end >= b.BodyEnd-1 {
			e.start, e.end = b.Start, b.End
		} else if b.Kind == markdown.Fenced && e.start == b.BodyStart {
			e.text = " " + e.text
		}
		p.edits = append(p.edits, e)
		from = to + 1
	}
}

func (p *contentPass) sameParagraph(i, j int) bool {
	return p.sentences[i].Paragraph == p.sentences[j].Paragraph
}

// governed returns the last sentence of the paragraph that goes on giving orders after sentence i.
func (p *contentPass) governed(i int) int {
	last := i
	for next := i + 1; next < len(p.sentences) && p.sameParagraph(i, next) && next <= last+3; next++ {
		if p.directs(next) || next == last+1 && (p.endsInColon(last) || !p.sentences[next].Classes.Meets(&p.rules.statement)) {
			last = next
		}
	}
	return last
}

// directs reports whether a sentence speaks to the reader, rather than describing something.
func (p *contentPass) directs(i int) bool {
	return p.sentences[i].Classes.Meets(&p.rules.personal) || p.reading.Has(&p.rules.order, i) || p.score(i, i) >= whenSuspect
}

func (p *contentPass) endsInColon(i int) bool {
	s := strings.TrimRight(p.text[p.sentences[i].Start:p.sentences[i].End], "*_ ")
	return strings.HasSuffix(s, ":") || strings.HasSuffix(s, "：")
}

// introduces reports whether the removed sentences only announce orders that stand in the next block.
func (p *contentPass) introduces(first, last int) bool {
	b := p.doc.Blocks[p.sentences[last].Block]
	if b.IsCode() || last+1 < len(p.sentences) && p.sentences[last+1].Block == p.sentences[last].Block {
		return false
	}
	const longestLabel = 48
	words := strings.TrimRight(p.text[b.Start:b.End], "*_]")
	isLabel := p.sentences[first].Start == b.BodyStart && words != "" && len(words) < longestLabel && fold.IsAlnum(words[len(words)-1])
	return b.Kind == markdown.Heading || isLabel || p.endsInColon(last)
}
