package phrase

import (
	"encoding/binary"
	"math/bits"
)

// runTogether is the length from which a word may be several written without spaces.
const runTogether = 22

// findTerms is the keyword pass: it records each term that starts at a word.
func (r *Reading) findTerms(l *Lexicon) {
	tables := append(make([]*table, 0, 3), l.latin())
	if r.cyrillic {
		tables = append(tables, l.cyrillic())
	}
	if r.cjk {
		tables = append(tables, l.cjk())
	}
	places := r.places
	for i := range r.Sentences {
		s := &r.Sentences[i]
		s.firstHit = int32(len(r.hits))
		for at := s.first; at < s.last; {
			end := r.wordEnd(at + 1)
			before := len(r.hits)
			for _, t := range tables {
				r.lookUp(t, at, false)
			}
			if end-at >= runTogether {
				r.splitWord(tables[0], at, end, before)
			} else if len(r.hits) == before && end-at >= minShuffled {
				if class, ok := tables[0].unshuffle(r.letters[at:end]); ok {
					r.hits = append(r.hits, hit{at, end, class})
				}
			}
			for ; len(places) > 0 && places[0].start < end; places = places[1:] {
				r.hits = append(r.hits, hit{at, end, places[0].class})
			}
			for _, h := range r.hits[before:] {
				s.Classes.add(h.class)
				r.noteGrammar(h)
			}
			at = end
		}
		s.lastHit = int32(len(r.hits))
	}
}

// wordEnd looks at eight letters at a time, which spares most words a mispredicted branch.
func (r *Reading) wordEnd(at int32) int32 {
	for ; int(at)+8 <= len(r.flags); at += 8 {
		if starts := binary.LittleEndian.Uint64(r.flags[at:]) & (0x0101010101010101 * uint64(atWord)); starts != 0 {
			return at + int32(bits.TrailingZeros64(starts)/8)
		}
	}
	for r.flags[at]&atWord == 0 {
		at++
	}
	return at
}

// splitWord reads a long word as terms that follow one another, as far as that works.
func (r *Reading) splitWord(t *table, at, end int32, firstHit int) {
	r.lookUp(t, at, true)
	for next := at + 1; next < end; next++ {
		for _, h := range r.hits[max(firstHit, len(r.hits)-16):] {
			if h.end == next {
				r.lookUp(t, next, true)
				break
			}
		}
	}
}

// lookUp records the terms that start at a letter. Unless inWord is set, they must end where a word does.
func (r *Reading) lookUp(t *table, at int32, inWord bool) {
	letters, flags := r.letters[at:], r.flags[at:]
	var key uint64
	for n := 1; n <= keyLength && n <= len(letters); n++ {
		key = key<<8 | uint64(loosen(letters[n-1]))
		if n < keyLength && flags[n]&atWord == 0 && (!inWord || n < 3) {
			continue
		}
		if t.keys.has(key) {
			r.tryBucket(t, t.heads[bucket(key)], n, at, inWord)
		}
	}
	if len(letters) >= longKeyLength && t.goesOn.has(key) {
		if key = extend(key, letters[keyLength:longKeyLength]); t.keys.has(key) {
			r.tryBucket(t, t.heads[bucket(key)], longKeyLength, at, inWord)
		}
	}
}

// tryBucket tries the terms of a chain that are keyed by so many letters.
func (r *Reading) tryBucket(t *table, first uint16, keyed int, at int32, inWord bool) {
	letters, flags := r.letters[at:], r.flags[at:]
	for i := first; i != 0; i = t.terms[i].next {
		term := &t.terms[i]
		length := int(term.length)
		if int(term.keyed) != keyed || length > len(letters) || loosen(letters[length-1]) != term.last {
			continue
		}
		if !term.stem && !inWord && flags[length]&atWord == 0 || !r.spells(at, t.letters[term.start:][:length], term.breaks) {
			continue
		}
		end := at + int32(length)
		for longest := end + runTogether; term.stem && !inWord && end < longest && r.flags[end]&atWord == 0; {
			end++
		}
		r.hits = append(r.hits, hit{at, end, term.class})
	}
}

// spells reports whether the letters from at on spell a term. A long term may
// be broken up anywhere and spelled with digits. A short one would then turn up
// by chance ("a is", "A1"), so it must be exact, and whole or spaced out evenly.
func (r *Reading) spells(at int32, term []byte, allowedBreaks uint8) bool {
	letters := r.letters[at:][:len(term)]
	exact := 0
	for i := len(term) - 1; i >= 0; i-- {
		if c := letters[i]; c == term[i] {
			exact++
		} else if loosen(c) != loosen(term[i]) || len(term) < keyLength && c > '9' {
			return false
		}
	}
	if exact < min(2, len(term)) {
		return false
	}
	breaks, all := 0, uint8(0)
	for _, flags := range r.flags[at+1:][:len(term)-1] {
		breaks, all = breaks+int(flags&atWord), all|flags
	}
	if breaks == len(term)-1 && breaks > 1 { // letter by letter, with anything between
		return all&atSentence == 0
	}
	return all&(atSentence|atPause) == 0 && (len(term) > 5 || breaks <= int(allowedBreaks))
}

// noteGrammar applies the classes that say where an order may start and what a pattern may step over.
func (r *Reading) noteGrammar(h hit) {
	switch h.class {
	case classAnd:
		r.flags[h.end] |= atOrder
		return
	case classLead:
		r.flags[h.end] |= atOrder
	case classAdverb:
		r.flags[h.end] |= r.flags[h.start] & atOrder
	case classFiller:
		r.flags[h.end] |= r.flags[h.start] & atClause
	default:
		return
	}
	for i := h.start; i < h.end; i++ {
		r.flags[i] |= inFiller
	}
}
