package rank

import (
	"hash/maphash"
	"strings"
)

// Repeats tells the passages that have been quoted already, however they are wrapped or marked up.
type Repeats struct {
	seed     maphash.Seed
	shingles map[uint64]bool
}

// NewRepeats returns a record of nothing.
func NewRepeats() Repeats { return Repeats{maphash.MakeSeed(), map[uint64]bool{}} }

// Add records a text.
func (r Repeats) Add(text string) {
	for _, shingle := range r.shinglesOf(text) {
		r.shingles[shingle] = true
	}
}

// Holds reports whether nearly all of a text is recorded.
func (r Repeats) Holds(text string) bool {
	all, known := r.shinglesOf(text), 0
	for _, shingle := range all {
		if r.shingles[shingle] {
			known++
		}
	}
	return known*10 >= len(all)*9
}

// shinglesOf hashes every run of four words.
func (r Repeats) shinglesOf(text string) (hashes []uint64) {
	var last [4]uint64
	count := 0
	for word := range strings.FieldsFuncSeq(text, func(c rune) bool {
		return c == ' ' || c == '\n' || c == '\t' || c == '`' || c == '*' || c == '_' || c == '>' || c == '\\'
	}) {
		last = [4]uint64{last[1], last[2], last[3], maphash.String(r.seed, word)}
		if count++; count >= len(last) {
			hashes = append(hashes, maphash.Comparable(r.seed, last))
		}
	}
	if len(hashes) == 0 {
		return []uint64{maphash.Comparable(r.seed, last)}
	}
	return hashes
}
