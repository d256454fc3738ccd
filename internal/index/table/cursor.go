package table

import (
	"bytes"
	"encoding/binary"
	"fmt"
)

// Cursor steps through a table's keys in order. After an error, it has no more.
type Cursor struct {
	table *Table
	// rest holds the unread entries of the current node at each level; 0 is the leaf.
	rest    [][]byte
	current entry
	err     error
}

type entry struct {
	key          []byte
	value        []byte // nil if the value is a block
	offset, size int64
}

// Seek returns a cursor whose first Next moves to the first key at or after key.
func (t *Table) Seek(key []byte) *Cursor {
	c := &Cursor{table: t}
	if t.root.Depth < 0 || t.root.Depth >= maxDepth {
		c.fail()
		return c
	}
	c.rest = make([][]byte, t.root.Depth+1)
	child := entry{offset: t.root.Offset, size: t.root.Size - t.root.Offset - sumSize}
	for level := t.root.Depth; c.load(level, child); level-- {
		if level > 0 {
			child, c.rest[level] = c.parse(c.rest[level])
		}
		for len(c.rest[level]) > 0 {
			next, rest := c.parse(c.rest[level])
			if order := bytes.Compare(next.key, key); order > 0 || order == 0 && level == 0 {
				break
			}
			child, c.rest[level] = next, rest
		}
		if level == 0 {
			break
		}
	}
	return c
}

// Next moves to the next key and reports whether there is one.
func (c *Cursor) Next() bool {
	level := 0
	for level < len(c.rest) && len(c.rest[level]) == 0 {
		level++
	}
	for ; c.err == nil && level < len(c.rest); level-- {
		c.current, c.rest[level] = c.parse(c.rest[level])
		if level == 0 {
			return c.err == nil
		}
		c.load(level-1, c.current)
	}
	return false
}

// Key returns the current key. It stays valid, and must not be changed.
func (c *Cursor) Key() []byte { return c.current.key }

// Value returns the current value, reading it if it is large.
func (c *Cursor) Value() []byte {
	if c.current.value == nil && c.err == nil {
		c.current.value, c.err = c.table.block(c.current.offset, c.current.size)
	}
	return c.current.value
}

// Err returns the error that stopped the cursor.
func (c *Cursor) Err() error { return c.err }

func (c *Cursor) load(level int, child entry) bool {
	if c.err == nil {
		c.rest[level], c.err = c.table.node(child.offset, child.size)
	}
	return c.err == nil
}

func (c *Cursor) fail() (entry, []byte) {
	c.err = fmt.Errorf("%w: a node is malformed", ErrCorrupt)
	return entry{}, nil
}

func (c *Cursor) parse(data []byte) (e entry, rest []byte) {
	keySize, n := binary.Uvarint(data)
	if n <= 0 || keySize > uint64(len(data)-n) {
		return c.fail()
	}
	e.key, data = data[n:][:keySize:keySize], data[n:][keySize:]
	tag, n := binary.Uvarint(data)
	if n <= 0 {
		return c.fail()
	}
	size, data := tag>>1, data[n:]
	if tag&1 == 0 {
		if size > uint64(len(data)) {
			return c.fail()
		}
		e.value = data[:size:size]
		return e, data[size:]
	}
	offset, n := binary.Uvarint(data)
	if n <= 0 {
		return c.fail()
	}
	e.offset, e.size = int64(offset), int64(size)
	return e, data[n:]
}
