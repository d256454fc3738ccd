package table

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"hash"
	"hash/crc32"
	"io"
)

// Writer writes a table as a stream, holding one node for each level.
type Writer struct {
	out    *bufio.Writer // keeps the first error for Finish
	sum    hash.Hash32
	offset int64
	levels []openNode
}

type openNode struct {
	firstKey []byte
	bytes    []byte
	entries  int
}

// NewWriter starts a table.
func NewWriter(out io.Writer) *Writer {
	sum := crc32.NewIEEE()
	return &Writer{out: bufio.NewWriterSize(io.MultiWriter(out, sum), 32<<10), sum: sum, levels: make([]openNode, 1)}
}

// Add appends a key, which must be greater than the last.
func (w *Writer) Add(key, value []byte) {
	if len(value) > inlineLimit {
		w.addBlock(0, key, value)
		return
	}
	leaf := w.begin(0, key)
	leaf.bytes = append(binary.AppendUvarint(leaf.bytes, uint64(len(value))<<1), value...)
}

// Finish writes the open nodes, and returns the first error of any write.
func (w *Writer) Finish() (Root, error) {
	for level := 0; level+1 < len(w.levels); level++ { // Closing a node may add a level.
		w.close(level)
	}
	depth := len(w.levels) - 1
	offset := w.write(w.levels[depth].bytes)
	err := w.out.Flush()
	return Root{Size: w.offset, Offset: offset, Depth: depth, Sum: w.sum.Sum32()}, err
}

// begin starts an entry in the level's node, closing that first if it is full.
func (w *Writer) begin(level int, key []byte) *openNode {
	if level == len(w.levels) {
		w.levels = append(w.levels, openNode{})
	}
	if open := w.levels[level]; len(open.bytes) >= nodeSize && open.entries > 1 {
		w.close(level)
	}
	open := &w.levels[level]
	if open.entries++; open.entries == 1 {
		open.firstKey = bytes.Clone(key)
	}
	open.bytes = append(binary.AppendUvarint(open.bytes, uint64(len(key))), key...)
	return open
}

func (w *Writer) close(level int) {
	full := w.levels[level]
	w.addBlock(level+1, full.firstKey, full.bytes)
	w.levels[level] = openNode{bytes: full.bytes[:0]}
}

func (w *Writer) addBlock(level int, key, block []byte) {
	offset := w.write(block)
	open := w.begin(level, key)
	open.bytes = binary.AppendUvarint(binary.AppendUvarint(open.bytes, uint64(len(block))<<1|1), uint64(offset))
}

func (w *Writer) write(block []byte) (offset int64) {
	offset = w.offset
	_, _ = w.out.Write(block)
	_, _ = w.out.Write(binary.LittleEndian.AppendUint32(nil, blockSum(block, offset)))
	w.offset += int64(len(block)) + sumSize
	return offset
}
