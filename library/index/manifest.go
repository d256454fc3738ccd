package index

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

const (
	// formatVersion must rise with any change to the layout or to package words.
	formatVersion = 7

	indexDir     = library.DerivedDir + "/index"
	manifestName = "manifest"
	magic        = "refshelf index\n"
	maxManifest  = 256 << 20
)

// errOutdated means that the index was made by other rules or another version.
var errOutdated = errors.New("the sanitizer's rules or the index format have changed")

// manifest says which segments are the index, and which state of the library they show.
type manifest struct {
	rules     uint32
	changelog mark
	folders   []folder // parents first
	segments  []segmentInfo
	relations relationsInfo

	// foreign is true if the manifest is not the very file that was written: it
	// came with a clone, an archive or a copy, so its text proves nothing.
	foreign bool
	sum     uint32 // of the file that it was read from
}

// folder is a searched folder as it was when it was last listed.
type folder struct {
	path    string
	modTime int64
	files   int
	// heldAt is when a writer began to work here, having found it up to date; see [Hold].
	heldAt int64
}

// emptyManifest is an index of nothing, whose root has yet to be listed.
func emptyManifest(rules ruleSet) *manifest {
	return &manifest{rules: rules.fingerprint, folders: []folder{{path: ".", modTime: -1}}}
}

func (m *manifest) encode(origin string) []byte {
	out := index.Encoder(magic)
	out.Uint(uint64(m.rules))
	out.String(origin)
	m.changelog.encode(&out)
	out.Int(len(m.folders))
	for _, f := range m.folders {
		out.String(f.path)
		out.Int64(f.modTime)
		out.Int(f.files)
		out.Int64(f.heldAt)
	}
	out.Int(len(m.segments))
	for _, s := range m.segments {
		encodeTable(&out, s.name, s.root)
		out.Int(s.entries)
		out.String(string(s.dead))
		for _, number := range s.totals.numbers() {
			out.Int(*number)
		}
	}
	encodeTable(&out, m.relations.name, m.relations.root)
	m.relations.covers.encode(&out)
	return binary.LittleEndian.AppendUint32(out, crc32.ChecksumIEEE(out))
}

func encodeTable(out *index.Encoder, name uint64, root table.Root) {
	out.Uint(name)
	out.Int64(root.Size)
	out.Int64(root.Offset)
	out.Int(root.Depth)
	out.Uint(uint64(root.Sum))
}

func decodeTable(in *index.Decoder) (uint64, table.Root) {
	return in.Uint(), table.Root{Size: in.Int64(), Offset: in.Int64(), Depth: in.Int(), Sum: uint32(in.Uint())}
}

// readManifest fails with fs.ErrNotExist, errOutdated or table.ErrCorrupt.
func readManifest(lib *library.Library, rules ruleSet) (*manifest, error) {
	file, size, err := openPlain(filepath.Join(lib.Abs(indexDir), manifestName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, err
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", table.ErrCorrupt, err)
	}
	defer file.Close()
	data := make([]byte, min(size, maxManifest))
	_, err = io.ReadFull(file, data)
	end := len(data) - crc32.Size
	if err != nil || end < len(magic) || crc32.ChecksumIEEE(data[:end]) != binary.LittleEndian.Uint32(data[end:]) {
		return nil, fmt.Errorf("%w: its manifest's checksum differs", table.ErrCorrupt)
	}

	in := index.NewDecoder(strings.TrimPrefix(string(data[:end]), magic))
	m := &manifest{rules: uint32(in.Uint()), sum: binary.LittleEndian.Uint32(data[end:])}
	if m.rules != rules.fingerprint {
		return nil, errOutdated
	}
	origin := in.String()
	m.foreign = origin == "" || origin != originOf(file)
	m.changelog.decode(&in)
	for range in.Count() {
		f := folder{in.String(), in.Int64(), in.Int(), in.Int64()}
		in.Require(fs.ValidPath(f.path))
		m.folders = append(m.folders, f)
	}
	for range in.Count() {
		var s segmentInfo
		s.name, s.root = decodeTable(&in)
		s.entries = in.Int()
		if dead := in.String(); dead != "" {
			s.dead = []byte(dead)
		}
		for _, number := range s.totals.numbers() {
			*number = in.Int()
		}
		in.Require(s.entries > 0 && int64(s.entries) <= s.root.Size/rowSize && (s.dead == nil || len(s.dead) == s.entries/8+1))
		m.segments = append(m.segments, s)
	}
	m.relations.name, m.relations.root = decodeTable(&in)
	m.relations.covers.decode(&in)
	in.Require(len(m.folders) > 0 && m.folders[0].path == ".")
	return m, in.Err()
}

// write replaces the manifest. Nothing is synced: an index that a power cut has
// torn fails its checksums, and is then not used.
func (m *manifest) write(lib *library.Library) error {
	root, err := os.OpenRoot(lib.Abs(indexDir))
	if err != nil {
		return err
	}
	defer root.Close()
	return files.Replace(root, manifestName, manifestName+".new", func(file *os.File) error {
		_, err := file.Write(m.encode(originOf(file)))
		return err
	})
}

// openPlain opens a regular file, and does not wait on a pipe put in its place.
func openPlain(path string) (*os.File, int64, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := file.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%s is not a file", filepath.Base(path))
	}
	if err != nil {
		file.Close()
		return nil, 0, err
	}
	return file, info.Size(), nil
}

func tablePath(lib *library.Library, name uint64) string {
	return filepath.Join(lib.Abs(indexDir), tableName(name))
}

func tableName(name uint64) string { return fmt.Sprintf("%016x.seg", name) }
