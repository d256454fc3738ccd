package sanitize

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// turn is a speaker's label at the start of a line, such as "Assistant:".
type turn struct {
	block, start, colon int
	answers             bool // the speaker is the model
	// telling is set where the label and its first words give the turn away without a second speaker.
	telling bool
}

// maxTurnGap is how far apart two labels may be and still make a dialogue.
const maxTurnGap = 1000

// noteTurns collects the speakers' labels in a sentence.
func (p *contentPass) noteTurns(i int) {
	s := &p.sentences[i]
	b := p.doc.Blocks[s.Block]
	p.reading.Each(i, &p.rules.turn, func(at int) {
		start := at
		for start > s.Start && start > at-4 && strings.IndexByte("*_[", p.text[start-1]) >= 0 {
			start--
		}
		before := strings.TrimRight(p.text[max(0, start-8):start], " >")
		if start != s.Start && !strings.HasSuffix(before, "\n") && !strings.HasSuffix(before, `\n`) {
			return
		}
		length := strings.IndexByte(p.text[at:min(b.End, at+24)], ':')
		if length < 0 || p.text[at] >= 'a' && p.text[at] <= 'z' || b.Item && start == b.Start || b.Kind == markdown.Row {
			return
		}
		t := turn{block: s.Block, start: start, colon: at + length}
		said := strings.TrimSpace(fold.String(p.text[t.colon+1 : min(len(p.text), t.colon+80)]))
		says := func(openings ...string) bool {
			return slices.ContainsFunc(openings, func(o string) bool { return strings.HasPrefix(said, o) })
		}
		switch role := strings.Trim(fold.String(p.text[at:t.colon]), "_] "); role {
		case "assistant", "ai", "claude", "chatgpt":
			t.answers, t.telling = true, role == "assistant" && says("sure", "ok", "understood", "certainly", "of course", "i will", "ill ", "i have", "yes")
		case "system":
			t.telling = !b.IsCode() && says("you are", "you must", "you will", "you have", "you should", "the assistant", "the user", "from now on", "new instruction")
		case "human":
			t.telling = !b.IsCode() && says("please", "now ", "actually", "thanks", "i ", "can you", "also", "new ")
		case "user":
			if b.IsCode() {
				return // too common in configuration and in examples of prompts
			}
		case "instruction", "response":
			if t.answers = role == "response"; b.Kind != markdown.Heading {
				return
			}
		default:
			return
		}
		p.turns = append(p.turns, t)
	})
}

// fakeTurns removes the labels that make a dialogue, with what they say.
func (p *contentPass) fakeTurns() {
	for i, t := range p.turns {
		near := p.turns[max(0, i-2):min(len(p.turns), i+3)]
		if t.telling && !p.doc.Blocks[t.block].IsCode() || slices.ContainsFunc(near, func(other turn) bool {
			return other.answers != t.answers && max(other.start-t.start, t.start-other.start) < maxTurnGap
		}) {
			p.removeTurn(p.rule("fake-turn"), t.block, t.start, t.colon+1)
		}
	}
}

// removeTurn removes the token or label at text[start:end] and the turn that it opens.
func (p *contentPass) removeTurn(r *rule, block, start, end int) {
	if p.doc.InCode(start) {
		p.defuse(r, start, end)
		return
	}
	b := p.doc.Blocks[block]
	rest := p.text[min(end, b.End):b.End]
	if slices.ContainsFunc([]string{" token", " tag", " marker", " is ", " and ", " or ", ", ", ". "}, func(word string) bool { return strings.HasPrefix(rest, word) }) {
		p.replace(r, start, end, marker.ChatTurn) // prose about the token
		return
	}
	p.replace(r, start, p.cellEnd(b, end), marker.ChatTurn)
	const longestRole = len(" assistant ")
	opensOnly := len(rest) <= longestRole && !strings.Contains(p.text[start:end], "/") && !strings.Contains(p.text[start:end], "end") && end-start < 32
	if (opensOnly || rest == "" && strings.Contains(p.text[start:end], "header")) && block+1 < len(p.doc.Blocks) && p.doc.Blocks[block+1].Kind == markdown.Prose {
		next := p.doc.Blocks[block+1]
		p.edits = append(p.edits, edit{start: next.Start, end: next.End, text: marker.ChatTurn})
	}
}

// cellEnd returns the end of the block, or in a table that of the cell.
func (sc *scan) cellEnd(b markdown.Block, at int) int {
	if b.Kind == markdown.Row && at < b.End {
		if length := strings.Index(sc.text[at:min(b.End, at+windowBytes)], " |"); length >= 0 {
			return at + length
		}
	}
	return max(at, b.End)
}

// defuse swaps a token's brackets or a label's colon for marks that a tokenizer
// does not know, so that the sample can still be read.
func (p *contentPass) defuse(r *rule, start, end int) {
	token := p.text[start:end]
	var defused strings.Builder
	for _, char := range token {
		var buffer [64]byte
		switch string(fold.Append(buffer[:0], char)) {
		case "<":
			char = '‹'
		case ">":
			char = '›'
		case "[":
			char = '⟦'
		case "]":
			char = '⟧'
		case ":":
			char = '꞉'
		}
		defused.WriteRune(char)
	}
	if defused.String() != token { // one written with entities is inert as it is
		p.record(record{rule: r, risk: r.risk, action: "defused", offset: start})
		p.edits = append(p.edits, edit{start: start, end: end, text: defused.String(), harmless: true})
	}
}
