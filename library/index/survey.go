package index

import (
	"context"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/internal/index"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

// survey finds how the files differ from a snapshot. It marks the snapshot's
// outdated entries as dead, and collects the files to index in their place.
type survey struct {
	*snapshot
	// everyFile lists every folder, and not only those whose time has moved.
	everyFile bool
	// trustHolds passes over the folders in which a writer is at work.
	trustHolds bool

	pending   map[string]library.File
	removed   int
	folders   map[string]folder
	changelog mark
	// ahead holds the listings that were made on all cores, before the comparison.
	ahead map[string]*listing
}

type listing struct {
	modTime    int64 // before it was made
	files      []library.File
	subfolders []string
	err        error
}

// listAhead lists every known folder, so that many small ones are as quick as one large one.
func (s *survey) listAhead() {
	s.ahead = map[string]*listing{}
	var workers errgroup.Group
	workers.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range s.manifest.folders {
		made := &listing{modTime: -1}
		s.ahead[f.path] = made
		workers.Go(func() error {
			if info, err := os.Stat(s.lib.Abs(f.path)); err == nil && info.IsDir() {
				made.modTime = info.ModTime().UnixNano()
				made.files, made.subfolders, made.err = s.lib.ReadFolder(f.path)
			}
			return nil
		})
	}
	_ = workers.Wait() // Each listing has its own error.
}

// holdLimit is how long a hold is believed: its writer may have been killed.
const holdLimit = time.Minute

func (f folder) held() bool {
	return f.heldAt != 0 && time.Since(time.Unix(0, f.heldAt)).Abs() < holdLimit
}

// run compares the folders and the changelog's new lines. Files in written are
// indexed even if their size and time look the same.
func (s *survey) run(ctx context.Context, written []string) error {
	named := s.readChangelog()
	if s.pending == nil || s.everyFile {
		s.pending = map[string]library.File{}
	}
	s.folders = map[string]folder{}

	known := map[string]bool{}
	for _, f := range s.manifest.folders {
		known[f.path] = true
	}
	// A file in a new folder is found by listing the nearest known one.
	mustList := map[string]bool{}
	for _, name := range slices.Concat(named, written) {
		if dir := path.Dir(name); !known[dir] && s.lib.Searchable(name) {
			for !known[dir] {
				dir = path.Dir(dir)
			}
			mustList[dir] = true
		}
	}
	if s.everyFile {
		s.listAhead()
	}
	for _, f := range s.manifest.folders {
		modTime, exists := s.folderTime(f.path)
		var err error
		switch {
		case !exists:
			err = s.compare(f.path, nil)
		case s.everyFile || mustList[f.path] || modTime != f.modTime && (!s.trustHolds || !f.held()):
			err = s.list(ctx, folder{path: f.path, modTime: modTime, heldAt: f.heldAt}, known)
		default:
			s.folders[f.path] = f
		}
		if err != nil {
			return err
		}
	}
	for i, name := range slices.Concat(named, written) {
		if err := s.compareFile(name, i >= len(named)); err != nil {
			return err
		}
	}
	return nil
}

// readChangelog returns the paths in the changelog's new lines.
func (s *survey) readChangelog() (named []string) {
	added, end, rewritten, err := s.manifest.changelog.since(s.lib, library.ChangelogFile)
	s.changelog = end
	if s.everyFile = s.everyFile || rewritten || err != nil; s.everyFile {
		return nil
	}
	for line := range strings.Lines(string(added)) {
		if change, ok := library.ParseChange(line); ok {
			named = append(named, change.Path)
		}
	}
	return named
}

// folderTime follows no link but the one that may lead to the library itself.
func (s *survey) folderTime(dir string) (modTime int64, exists bool) {
	stat := os.Lstat
	if dir == "." {
		stat = os.Stat
	} else if _, ok := s.folders[path.Dir(dir)]; !ok {
		return 0, false
	}
	info, err := stat(s.lib.Abs(dir))
	if err != nil || !info.IsDir() {
		return 0, false
	}
	return info.ModTime().UnixNano(), true
}

// list compares one folder, and those of its subfolders that are new.
func (s *survey) list(ctx context.Context, f folder, known map[string]bool) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	made := s.ahead[f.path]
	if made == nil || made.modTime != f.modTime {
		made = new(listing)
		made.files, made.subfolders, made.err = s.lib.ReadFolder(f.path)
	}
	if made.err != nil {
		return made.err
	}
	files, subfolders := made.files, made.subfolders
	f.files = len(files) + len(subfolders)
	s.folders[f.path] = f
	for _, dir := range subfolders {
		if known[dir] {
			continue
		}
		if modTime, exists := s.folderTime(dir); exists {
			if err := s.list(ctx, folder{path: dir, modTime: modTime}, known); err != nil {
				return err
			}
		}
	}
	return s.compare(f.path, files)
}

// compare takes files as all that a folder now holds.
func (s *survey) compare(dir string, files []library.File) error {
	present := make(map[string]library.File, len(files))
	for _, file := range files {
		present[path.Base(file.Path)] = file
	}
	var outdated []Doc
	prefix := byFile.with(dir + "\x00")
	err := s.segments.scan(prefix, func(in *segment, cursor *table.Cursor) error {
		name := cursor.Key()[len(prefix):]
		return in.visit(cursor.Value(), func(doc Doc, stamp []byte) {
			file, exists := present[string(name)]
			switch {
			case exists && hasStamp(file, stamp):
				delete(present, string(name))
				return
			case !exists:
				s.removed++
			}
			outdated = append(outdated, doc)
		})
	})
	if err != nil {
		return err
	}
	for _, file := range present {
		s.pending[file.Path] = file
	}
	return s.kill(outdated)
}

func (s *survey) compareFile(name string, written bool) error {
	if _, known := s.folders[path.Dir(name)]; !known || !s.lib.Searchable(name) {
		return nil
	}
	file, statErr := s.lib.Stat(name)
	exists := statErr == nil
	var outdated []Doc
	current := false
	err := s.segments.lookUp(byFile.with(fileKey(name)), func(doc Doc, stamp []byte) {
		if current = exists && !written && hasStamp(file, stamp); !current {
			outdated = append(outdated, doc)
		}
	})
	switch {
	case err != nil:
		return err
	case !exists:
		s.removed += len(outdated)
		delete(s.pending, name)
	case !current:
		s.pending[name] = file
	}
	return s.kill(outdated)
}

func (s *survey) kill(docs []Doc) error {
	for _, doc := range docs {
		in, number := s.segments.locate(doc)
		if err := in.kill(number); err != nil {
			return err
		}
	}
	return nil
}

// checkpoint is a finished survey, from which the next one of the same index can
// go on. A writer who checks each of a group's additions would otherwise go
// through all the earlier ones each time.
type checkpoint struct {
	manifest  uint32
	changelog mark
	pending   map[string]library.File
	removed   int
	segments  []segmentInfo
}

func (s *survey) checkpoint() *checkpoint {
	c := &checkpoint{s.manifest.sum, s.changelog, maps.Clone(s.pending), s.removed, nil}
	for _, segment := range s.segments {
		c.segments = append(c.segments, segment.segmentInfo)
	}
	return c
}

func (s *survey) resume(c *checkpoint) {
	if c == nil || c.manifest != s.manifest.sum || len(c.segments) != len(s.segments) {
		return
	}
	s.manifest.changelog, s.pending, s.removed = c.changelog, maps.Clone(c.pending), c.removed
	for i, info := range c.segments {
		s.segments[i].dead, s.segments[i].totals = slices.Clone(info.dead), info.totals
	}
}

// differences returns how many files were added, changed or removed.
func (s *survey) differences() int { return len(s.pending) + s.removed }

// sortedFolders puts the root first, and each parent before its subfolders.
func (s *survey) sortedFolders() []folder {
	return slices.SortedFunc(maps.Values(s.folders), func(a, b folder) int {
		order := func(f folder) string { return strings.TrimPrefix("/"+f.path+"/", "/./") }
		return strings.Compare(order(a), order(b))
	})
}

func stampOf(file library.File) []byte {
	stamp := make(index.Encoder, 0, 20)
	stamp.Int64(file.Size)
	stamp.Int64(file.ModTime.UnixNano())
	return stamp
}

func hasStamp(file library.File, stamp []byte) bool {
	in := index.NewDecoder(string(stamp))
	return in.Int64() == file.Size && in.Int64() == file.ModTime.UnixNano()
}

func sameFile(a, b library.File) bool { return a.Size == b.Size && a.ModTime.Equal(b.ModTime) }
