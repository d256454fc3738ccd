// Package table stores sorted keys and values in one immutable file.
//
// The file is a run of blocks, each followed by a CRC-32 of its bytes and its
// offset. A block is either one large value or a node of a B-tree:
//
//	node  = entry...
//	entry = uvarint(len key) key uvarint(len value << 1) value     a small value
//	      | uvarint(len key) key uvarint(len << 1 | 1) uvarint(offset)   a block
//
// In an inner node, each entry is a child's first key and block. A look-up
// reads only the blocks on its way and checks each, so opening a table costs
// nothing, and damage is an error and never a wrong answer.
package table

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
)

// ErrCorrupt means that the bytes are not those that were written.
var ErrCorrupt = errors.New("the index is corrupt")

const (
	// Nodes are small because a search is a new process, which pays for each
	// page of memory that it touches.
	nodeSize    = 1024
	inlineLimit = 512
	sumSize     = 4
	maxDepth    = 16
	cachedNodes = 256
)

// Root is what a reader must know of a table. It is kept outside the file.
type Root struct {
	Size   int64 // of the file; the root node is its last block
	Offset int64 // of the root node
	Depth  int   // inner levels above the leaves
	Sum    uint32
}

func blockSum(block []byte, offset int64) uint32 {
	return crc32.Update(uint32(offset), crc32.IEEETable, block)
}

// Table reads one table. It is not safe for concurrent use.
type Table struct {
	file io.ReaderAt
	root Root
	// nodes holds those that were read, by offset, until there are too many.
	nodes map[int64][]byte
}

// Open returns the table in file, and reads nothing yet.
func Open(file io.ReaderAt, root Root) *Table {
	return &Table{file: file, root: root, nodes: map[int64][]byte{}}
}

// Verify reads the whole file and compares it with the sum that was written.
func (t *Table) Verify() error {
	sum := crc32.NewIEEE()
	if _, err := io.Copy(sum, io.NewSectionReader(t.file, 0, t.root.Size)); err != nil || sum.Sum32() != t.root.Sum {
		return fmt.Errorf("%w: a file's checksum differs", ErrCorrupt)
	}
	return nil
}

// Get returns a key's value, or nil. The caller must not change it.
func (t *Table) Get(key []byte) ([]byte, error) {
	cursor := t.Seek(key)
	if !cursor.Next() || !bytes.Equal(cursor.Key(), key) {
		return nil, cursor.Err()
	}
	return cursor.Value(), cursor.Err()
}

func (t *Table) block(offset, size int64) ([]byte, error) {
	if offset < 0 || size < 0 || size > t.root.Size || offset > t.root.Size-size-sumSize {
		return nil, fmt.Errorf("%w: a block lies outside its file", ErrCorrupt)
	}
	block := make([]byte, size+sumSize)
	if n, err := t.file.ReadAt(block, offset); n < len(block) {
		return nil, fmt.Errorf("%w: %w", ErrCorrupt, err)
	}
	if blockSum(block[:size], offset) != binary.LittleEndian.Uint32(block[size:]) {
		return nil, fmt.Errorf("%w: a block's checksum differs", ErrCorrupt)
	}
	return block[:size:size], nil
}

func (t *Table) node(offset, size int64) ([]byte, error) {
	if node, ok := t.nodes[offset]; ok {
		return node, nil
	}
	node, err := t.block(offset, size)
	if err != nil {
		return nil, err
	}
	if len(t.nodes) == cachedNodes {
		clear(t.nodes)
	}
	t.nodes[offset] = node
	return node, nil
}
