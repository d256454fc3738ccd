package sanitize

import (
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/phrase"
)

// chunkBytes is how much text is read into words at a time, so that the reading stays in the cache.
const chunkBytes = 32 << 10

// contentPass is the state of the stage that reads what the text says.
type contentPass struct {
	*scan
	sentences []phrase.Sentence
	// These say up to where each kind of search has been, so that none goes over the same text twice.
	searched                  []int // for each rule with an expression
	ownFileDone, cipherDone   int
	viewed                    markdown.Span
	removedTo, markedSentence int
	weighed                   weighed
	sample                    sample
	turns                     []turn
	downloads                 downloads
}

// content is the stage for categories 1, 6, 7, 8 and 10, and a library's rules.
// One pass over the words finds the keywords that decide which patterns run.
func (sc *scan) content() {
	blocks := sc.blocks()
	p := contentPass{scan: sc, sample: sample{block: -1}, searched: make([]int, len(sc.rules.patterns))}
	for from, to := 0, 0; from < len(blocks) && !sc.stopped(); from = to {
		for to < len(blocks) && blocks[to].Start-blocks[from].Start < chunkBytes {
			to++
		}
		sc.reading.Read(sc.rules.lexicon, sc.text, blocks, from, to, sc.mode == asHidden)
		p.sentences, p.removedTo, p.markedSentence, p.weighed.sentence = sc.reading.Sentences, -1, -1, -1
		for i := range p.sentences {
			if i%1024 == 1023 && sc.stopped() {
				return
			}
			if i > p.removedTo {
				p.instructions(i)
			}
			if p.sentences[i].Classes.Meets(&sc.rules.anyKeyword) {
				p.keywords(i)
			}
		}
		p.libraryRules(blocks[from].Line, blocks[to-1].End)
	}
	p.fakeTurns()
	sc.encoded()
}

// keywords runs the searches that a sentence's words call for.
func (p *contentPass) keywords(i int) {
	s := &p.sentences[i]
	for n, r := range p.rules.patterns {
		if s.End > p.searched[n] && s.Classes.Meets(&r.keywords) {
			p.searched[n] = p.expression(r, s)
		}
	}
	if s.Classes.Meets(&p.rules.downloader) || s.IsCode() && s.Classes.Meets(&p.rules.fetcher) {
		p.downloadThenRun(s)
	}
	if s.Classes.Meets(&p.rules.turn) {
		p.noteTurns(i)
	}
	if s.End > p.ownFileDone && s.Classes.Meets(&p.rules.ownFile) {
		p.ownFileDone = p.ownFiles(s.Block)
	}
	if s.End > p.cipherDone && s.Classes.Meets(&p.rules.cipher) {
		p.cipherDone = p.ciphers(s.Block)
	}
}
