package query

import "github.com/refshelf/refshelf/library/index"

// docSet is a set of one view's entries.
type docSet []uint64

func (r reading) newSet(docs ...index.Doc) docSet {
	set := make(docSet, r.End()/64+1)
	for _, doc := range docs {
		set.add(doc)
	}
	return set
}

func (s docSet) add(doc index.Doc)      { s[doc/64] |= 1 << (doc % 64) }
func (s docSet) has(doc index.Doc) bool { return s[doc/64]&(1<<(doc%64)) != 0 }

func (s docSet) unite(other docSet) {
	for i := range s {
		s[i] |= other[i]
	}
}

func (s docSet) subtract(other docSet) {
	for i := range s {
		s[i] &^= other[i]
	}
}

// intersect narrows s, in which nil stands for everything, and returns it.
func (s docSet) intersect(other docSet) docSet {
	if s == nil {
		return append(s, other...)
	}
	for i := range s {
		s[i] &= other[i]
	}
	return s
}
