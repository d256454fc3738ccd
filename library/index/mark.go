package index

import (
	"hash/crc32"
	"io"
	"os"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/library"
)

// mark is a place in a file that mostly grows at its end, such as the
// changelog. It tells lines added since from a file that was rewritten.
type mark struct {
	size, modTime int64
	sum           uint32 // of the markedBytes before size
}

const markedBytes = 1024

func (m mark) encode(out *index.Encoder) {
	out.Int64(m.size)
	out.Int64(m.modTime)
	out.Uint(uint64(m.sum))
}

func (m *mark) decode(in *index.Decoder) { *m = mark{in.Int64(), in.Int64(), uint32(in.Uint())} }

// since returns what the file has gained, and a mark at its end. If it has
// changed in another way, rewritten is true and added is empty.
func (m mark) since(lib *library.Library, path string) (added []byte, end mark, rewritten bool, err error) {
	info, statErr := os.Lstat(lib.Abs(path))
	switch {
	case statErr != nil || !info.Mode().IsRegular() || info.Size() == 0:
		return nil, mark{}, m.size != 0, nil
	case info.Size() == m.size && info.ModTime().UnixNano() == m.modTime:
		return nil, m, false, nil
	}
	file, size, err := openPlain(lib.Abs(path))
	if err != nil {
		return nil, m, true, err
	}
	defer file.Close()
	read := func(from, to int64) []byte {
		from = max(from, 0)
		data := make([]byte, to-from)
		n, readErr := file.ReadAt(data, from)
		if readErr != nil && readErr != io.EOF {
			err = readErr
		}
		return data[:n]
	}
	end = mark{size, info.ModTime().UnixNano(), crc32.ChecksumIEEE(read(size-markedBytes, size))}
	if m.size < 0 || size <= m.size || crc32.ChecksumIEEE(read(m.size-markedBytes, m.size)) != m.sum {
		return nil, end, true, err
	}
	added = read(m.size, size)
	return added, end, false, err
}
