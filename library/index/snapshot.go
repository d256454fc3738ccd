package index

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

// snapshot is a manifest with its files open. Writers may replace both meanwhile.
type snapshot struct {
	lib       *library.Library
	manifest  *manifest
	segments  segments
	relations *table.Table // nil if there is none
	files     []*os.File
}

func emptySnapshot(lib *library.Library, rules ruleSet) *snapshot {
	return &snapshot{lib: lib, manifest: emptyManifest(rules)}
}

// openSnapshot fails as readManifest does.
func openSnapshot(lib *library.Library, rules ruleSet) (*snapshot, error) {
	// A merge may remove a segment after its manifest was read; there is then a newer one.
	const attempts = 5
	for attempt := 1; ; attempt++ {
		m, err := readManifest(lib, rules)
		if err != nil {
			return nil, err
		}
		s := &snapshot{lib: lib, manifest: m}
		if err = s.openTables(); err == nil {
			return s, nil
		}
		s.close()
		if !errors.Is(err, fs.ErrNotExist) || attempt == attempts {
			return nil, fmt.Errorf("%w: a file of it is missing or cut short", table.ErrCorrupt)
		}
	}
}

func (s *snapshot) openTables() (err error) {
	for _, info := range s.manifest.segments {
		if err := s.add(info); err != nil {
			return err
		}
	}
	if info := s.manifest.relations; info.name != 0 && !s.manifest.foreign {
		s.relations, err = s.openTable(info.name, info.root)
	}
	return err
}

func (s *snapshot) add(info segmentInfo) error {
	opened, err := s.openTable(info.name, info.root)
	if err == nil {
		s.segments.append(&segment{segmentInfo: info, table: opened, foreign: s.manifest.foreign})
	}
	return err
}

func (s *snapshot) openTable(name uint64, root table.Root) (*table.Table, error) {
	file, size, err := openPlain(tablePath(s.lib, name))
	if err != nil {
		return nil, err
	}
	s.files = append(s.files, file)
	if size != root.Size {
		return nil, table.ErrCorrupt
	}
	return table.Open(file, root), nil
}

func (s *snapshot) size() (bytes int64) {
	for _, segment := range s.segments {
		bytes += segment.root.Size
	}
	return bytes + s.manifest.relations.root.Size
}

// verify reads every byte of the index.
func (s *snapshot) verify() error {
	for _, segment := range s.segments {
		if err := segment.table.Verify(); err != nil {
			return err
		}
	}
	if s.relations != nil {
		return s.relations.Verify()
	}
	return nil
}

func (s *snapshot) close() {
	for _, file := range s.files {
		file.Close()
	}
	s.files = nil
}
