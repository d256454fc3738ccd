package index

import (
	"encoding/binary"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/words"
)

// Key is a kind of value by which entries are looked up.
type Key byte

// The keys. Values are in the form of [Normal] unless they say otherwise.
const (
	ByID     Key = 'i'
	ByTitle  Key = 'n'
	ByKind   Key = 'k'
	ByDomain Key = 'd'
	ByType   Key = 'y'
	ByTag    Key = 'g'
	ByHandle Key = 'h' // each of [Entry.Handles]
	ByLink   Key = 'l' // the [Handle] of each link's target
	ByTopic  Key = 's' // the [question.Key] of the title and of each topic

	byAbout    Key = 'a'
	byFile     Key = 'p'
	byProblem  Key = 'w'
	bySpelling Key = 'v'
	byTerm     Key = 't'

	recordKey Key = 1
	textKey   Key = 2
	rowsKey   Key = 3
)

// Normal returns a name without its case, accents and extra spaces.
func Normal(name string) string { return strings.Join(strings.Fields(words.Fold(name)), " ") }

func (k Key) with(value string) []byte { return append([]byte{byte(k)}, value...) }

func (k Key) numbered(n int) []byte { return binary.BigEndian.AppendUint32([]byte{byte(k)}, uint32(n)) }

// fileKey keeps the files of one folder together, apart from its subfolders'.
func fileKey(file string) string { return path.Dir(file) + "\x00" + path.Base(file) }

// Hit says how often a term occurs in one field of one entry.
type Hit struct {
	Field  Field
	Count  int
	Length int // of the field, in words
}

// Hits is the encoded list of a term's hits in one entry. Each carries its
// field's length, so that scoring reads nothing but the postings.
type Hits []byte

func (h Hit) appendTo(hits []byte) []byte {
	return binary.AppendUvarint(binary.AppendUvarint(hits, uint64(h.Count)<<4|uint64(h.Field)), uint64(h.Length))
}

// Next returns the first hit and those after it.
func (h Hits) Next() (Hit, Hits) {
	packed, n := binary.Uvarint(h)
	if n <= 0 || Field(packed&15) >= FieldCount {
		return Hit{}, nil
	}
	length, m := binary.Uvarint(h[n:])
	if m <= 0 {
		return Hit{}, nil
	}
	return Hit{Field(packed & 15), int(packed >> 4 & (1<<31 - 1)), int(length & (1<<31 - 1))}, h[n+m:]
}
