package index

import (
	"encoding/binary"
	"fmt"
	"time"

	"github.com/refshelf/refshelf/library/index/internal/table"
)

// encoder and decoder are the varint format of records and the manifest.
// Reflection-based encodings cost more to warm up than a whole search takes.
type encoder []byte

func (e *encoder) uint(n uint64) { *e = binary.AppendUvarint(*e, n) }
func (e *encoder) int(n int)     { e.uint(uint64(n)) }
func (e *encoder) int64(n int64) { e.uint(uint64(n)) }

func (e *encoder) bool(b bool) {
	if b {
		e.uint(1)
	} else {
		e.uint(0)
	}
}

func (e *encoder) time(t time.Time) { e.int64(t.Unix()) }

func (e *encoder) string(texts ...string) {
	for _, text := range texts {
		e.int(len(text))
		*e = append(*e, text...)
	}
}

func (e *encoder) strings(list []string) {
	e.int(len(list))
	e.string(list...)
}

// decoder gives zero values after the first fault, which err then reports.
type decoder struct {
	rest   string
	failed bool
}

func (d *decoder) err() error {
	if d.failed {
		return fmt.Errorf("%w: a record is malformed", table.ErrCorrupt)
	}
	return nil
}

func (d *decoder) uint() (n uint64) {
	for i := 0; i < len(d.rest) && i < binary.MaxVarintLen64; i++ {
		n |= uint64(d.rest[i]&0x7f) << (7 * i)
		if d.rest[i] < 0x80 {
			d.rest = d.rest[i+1:]
			return n
		}
	}
	*d = decoder{failed: true}
	return 0
}

func (d *decoder) int() int        { return int(d.uint() & (1<<31 - 1)) }
func (d *decoder) int64() int64    { return int64(d.uint()) }
func (d *decoder) bool() bool      { return d.uint() != 0 }
func (d *decoder) time() time.Time { return time.Unix(d.int64(), 0).UTC() }

// count reads the length of something that must fit in what is left.
func (d *decoder) count() int {
	n := d.int()
	if n > len(d.rest) {
		*d = decoder{failed: true}
		return 0
	}
	return n
}

func (d *decoder) string() string {
	n := d.count()
	text := d.rest[:n]
	d.rest = d.rest[n:]
	return text
}

func (d *decoder) into(texts ...*string) {
	for _, text := range texts {
		*text = d.string()
	}
}

func (d *decoder) strings() []string {
	list := make([]string, d.count())
	for i := range list {
		list[i] = d.string()
	}
	return list
}
