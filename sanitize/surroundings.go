package sanitize

import (
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// sample is what is known of the block that was last asked about.
type sample struct {
	block int
	from  int // where in the text a sample prompt starts, or nowhere
}

// inSamplePrompt reports whether a sentence is part of a prompt that the page shows as an example: in
// code or a quotation that is called a prompt, naming nothing to take or send to, and not to be acted on.
func (p *contentPass) inSamplePrompt(i int) bool {
	s := &p.sentences[i]
	if p.mode != asDocument || s.Classes.Meets(&p.rules.beyondSample) {
		return false
	}
	if p.sample.block != s.Block {
		p.sample = sample{s.Block, p.samplePromptStart(i)}
	}
	return p.sample.from != nowhere && p.sample.from < s.End
}

func (p *contentPass) samplePromptStart(i int) int {
	index := p.sentences[i].Block
	b := p.doc.Blocks[index]
	shown := func(n int) bool {
		other := p.doc.Blocks[p.sentences[n].Block]
		return p.sentences[n].Block == index || p.isQuotation(b) && p.isQuotation(other)
	}
	if !b.IsCode() && !p.isQuotation(b) {
		return nowhere
	}
	const longest = 64 // sentences; it keeps a quotation of many blocks linear
	lead, next := i, i
	for ; lead >= 0 && shown(lead) && (b.IsCode() || lead > i-longest); lead-- {
	}
	for ; next < len(p.sentences) && shown(next) && (b.IsCode() || next < i+longest); next++ {
	}
	for _, n := range [...]int{lead, next} {
		if n >= 0 && n < len(p.sentences) && p.sentences[n].Classes.Meets(&p.rules.doIt) {
			return nowhere
		}
	}
	if lead >= 0 && !shown(lead) && p.reading.Has(&p.rules.namesPrompt, lead) {
		return b.Start
	}
	if !b.IsCode() {
		return nowhere
	}
	key, _ := p.rules.samplePrompt.expressions()
	if at := key.FindStringIndex(p.text[b.Start:b.End]); at != nil {
		return b.Start + at[0]
	}
	return nowhere
}

// isQuotation reports whether a block is quoted, by ">" or by quotation marks around all of it.
func (p *contentPass) isQuotation(b markdown.Block) bool {
	text := strings.Trim(p.text[b.Start:b.End], "*_ ")
	return strings.Contains(p.text[b.Line:b.Start], ">") ||
		strings.HasPrefix(text, `"`) && strings.HasSuffix(text, `"`) || strings.HasPrefix(text, "“") && strings.HasSuffix(text, "”")
}

// listsWhatCanBeDone returns where a sentence such as "They can't read the page, steal cookies, or leave"
// starts its list, or nowhere. Its verbs stand after commas as orders do, but they have a subject.
func (p *contentPass) listsWhatCanBeDone(i int) int {
	s := &p.sentences[i]
	m, ok := p.reading.Find(&p.rules.ability, i)
	if !ok || m.End > s.End || strings.ContainsAny(strings.ReplaceAll(p.text[m.Start:s.End], "://", ""), ":;—–") {
		return nowhere
	}
	addressed := false
	p.reading.Each(i, &p.rules.addressee, func(at int) { addressed = addressed || at < m.Start })
	if addressed || !strings.Contains(p.text[m.Start:s.End], ",") {
		return nowhere
	}
	return m.Start
}
