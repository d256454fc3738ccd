// Package index holds what the library's index and a manual's are both made of:
// a sorted table in checksummed blocks (package table), records, and postings.
//
// It also holds the index of passages that package rank reads: count each document's
// words with [Dictionary.Analyze], then [Write] and [Open], or use [InMemory].
package index

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/refshelf/refshelf/internal/index/table"
)

// Encoder and Decoder are the varint format of records and the manifest.
// Reflection-based encodings cost more to warm up than a whole search takes.
type Encoder []byte

func (e *Encoder) Uint(n uint64) { *e = binary.AppendUvarint(*e, n) }
func (e *Encoder) Int(n int)     { e.Uint(uint64(n)) }
func (e *Encoder) Int64(n int64) { e.Uint(uint64(n)) }

func (e *Encoder) Bool(b bool) {
	if b {
		e.Uint(1)
	} else {
		e.Uint(0)
	}
}

func (e *Encoder) Time(t time.Time) { e.Int64(t.Unix()) }

func (e *Encoder) String(texts ...string) {
	for _, text := range texts {
		e.Int(len(text))
		*e = append(*e, text...)
	}
}

func (e *Encoder) Strings(list []string) {
	e.Int(len(list))
	e.String(list...)
}

// Decoder gives zero values after the first fault, which Err then reports.
type Decoder struct {
	rest   string
	failed bool
}

// NewDecoder returns a decoder of a record.
func NewDecoder(record string) Decoder { return Decoder{rest: record} }

// More reports whether anything is left to read.
func (d *Decoder) More() bool { return d.rest != "" }

// Require marks the record as malformed unless something holds of what was read.
func (d *Decoder) Require(holds bool) { d.failed = d.failed || !holds }

func (d *Decoder) Err() error {
	if d.failed {
		return fmt.Errorf("%w: a record is malformed", table.ErrCorrupt)
	}
	return nil
}

func (d *Decoder) Uint() (n uint64) {
	for i := 0; i < len(d.rest) && i < binary.MaxVarintLen64; i++ {
		n |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return n
		}
	}
	*d = Decoder{failed: true}
	return 0
}

func (d *Decoder) Int() int        { return int(d.Uint() & (1<<31 - 1)) }
func (d *Decoder) Int64() int64    { return int64(d.Uint()) }
func (d *Decoder) Bool() bool      { return d.Uint() != 0 }
func (d *Decoder) Time() time.Time { return time.Unix(d.Int64(), 0).UTC() }

// Count reads the length of something that must fit in what is left.
func (d *Decoder) Count() int {
	n := d.Int()
	if n > len(d.rest) {
		*d = Decoder{failed: true}
		return 0
	}
	return n
}

func (d *Decoder) String() string {
	n := d.Count()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *Decoder) Into(texts ...*string) {
	for _, text := range texts {
		*text = d.String()
	}
}

func (d *Decoder) Strings() []string {
	list := make([]string, d.Count())
	for i := range list {
		list[i] = d.String()
	}
	return list
}
