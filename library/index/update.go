package index

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/refshelf/refshelf/internal/files"

	"github.com/refshelf/refshelf/internal/index/table"
	"github.com/refshelf/refshelf/library"
)

// Update brings the index up to date after the files at changed were written or
// removed. It also takes in what other tools have added to the changelog or to
// a folder, and builds the index anew if it is missing or can't be used. Being
// killed at any point leaves the old index in force.
func Update(ctx context.Context, lib *library.Library, changed []string) error {
	return update{written: changed}.run(ctx, lib)
}

// Rebuild replaces the index with one made from the files. Progress may be nil.
func Rebuild(ctx context.Context, lib *library.Library, progress func(done, total int)) error {
	return update{fromScratch: true, progress: progress}.run(ctx, lib)
}

// largeFolder is the most files that are listed sooner than held.
const largeFolder = 16

// Hold tells the index that the caller, who has the folder's lock, is about to
// work in it. Lock files and temporary files move a folder's time, and a moved
// time makes every later read and write list the folder. Between Hold and
// release, the changes to this folder and to the root are taken to be those
// that [Update] and the changelog tell of.
//
// It is only ever a saving: if it fails, the folder is listed.
func Hold(ctx context.Context, lib *library.Library, dir string) (release func()) {
	step := func(u update) {
		m, err := readManifest(lib, currentRules(lib))
		if err == nil && !m.foreign && slices.ContainsFunc(m.folders, u.concerns) {
			_ = u.run(ctx, lib)
		}
	}
	step(update{hold: dir})
	return func() { step(update{release: dir}) }
}

// update is one change to the index.
type update struct {
	written       []string
	fromScratch   bool
	progress      func(done, total int)
	hold, release string // folders
}

func (u update) concerns(f folder) bool {
	return f.files > largeFolder && u.hold+u.release != "" && (f.path == "." || f.path == u.hold+u.release)
}

func (u update) run(ctx context.Context, lib *library.Library) error {
	unlock, err := lock(ctx, lib)
	if err != nil {
		return fmt.Errorf("update the search index: %w", err)
	}
	defer unlock()
	rules := currentRules(lib)
	if !u.fromScratch {
		if s, openErr := openSnapshot(lib, rules); openErr == nil && s.manifest.foreign {
			s.close()
		} else if openErr == nil {
			if err = u.apply(ctx, s, rules); !errors.Is(err, table.ErrCorrupt) {
				return describeFailure(err)
			}
		}
	}
	u.fromScratch = true
	return describeFailure(u.apply(ctx, emptySnapshot(lib, rules), rules))
}

func describeFailure(err error) error {
	if err == nil {
		return nil
	}
	return library.WithHint(fmt.Errorf("update the search index: %w", err),
		"Searches still answer from the files. Run `refshelf library maintain --rebuild-index` once the cause is mended.")
}

func (u update) apply(ctx context.Context, s *snapshot, rules ruleSet) error {
	kept := *s.manifest
	defer func() {
		s.close()
		sweep(s.lib, &kept)
	}()
	if u.fromScratch { // Until it is replaced, the old index stays.
		if old, err := readManifest(s.lib, rules); err == nil {
			kept = *old
		}
	}

	if u.release != "" {
		// What was written is left to Update, which would index it a second time.
		next := *s.manifest
		found := &survey{snapshot: s, folders: map[string]folder{}}
		for _, f := range next.folders {
			found.folders[f.path] = f
		}
		next.folders = u.stampFolders(found)
		return next.write(s.lib)
	}

	// A new hold must not build on one that a killed writer left.
	found := &survey{snapshot: s, trustHolds: u.hold == "", everyFile: u.fromScratch}
	var written []string
	for _, name := range u.written {
		written = append(written, filepath.ToSlash(name))
		found.everyFile = found.everyFile || path.Base(name) == library.StoreIndexName
	}
	if err := found.run(ctx, written); err != nil {
		return err
	}
	next := manifest{rules: rules.fingerprint, changelog: found.changelog, folders: u.stampFolders(found)}
	var err error
	if next.relations, err = updateRelations(s); err != nil {
		return err
	}
	movedLarge := func(a, b folder) bool { return a.path != b.path || a != b && b.files > largeFolder }
	if !u.fromScratch && found.differences() == 0 && next.changelog == kept.changelog && next.relations == kept.relations &&
		slices.EqualFunc(kept.folders, next.folders, func(a, b folder) bool { return !movedLarge(a, b) }) {
		return nil
	}

	if err := u.addSegment(ctx, s, rules, slices.Collect(maps.Values(found.pending))); err != nil {
		return err
	}
	s.segments = slices.DeleteFunc(s.segments, func(s *segment) bool { return s.totals.live == 0 })
	for sources := nextMerge(s.segments); sources != nil; sources = nextMerge(s.segments) {
		if err := s.merge(ctx, sources); err != nil {
			return err
		}
	}
	for _, segment := range s.segments {
		next.segments = append(next.segments, segment.segmentInfo)
	}
	if err := next.write(s.lib); err != nil {
		return err
	}
	kept = next
	return nil
}

func (u update) stampFolders(found *survey) []folder {
	folders := found.sortedFolders()
	for i, f := range folders {
		switch {
		case !u.concerns(f):
		case u.hold != "":
			folders[i].heldAt = time.Now().UnixNano()
		default:
			if f.held() {
				folders[i].modTime, _ = found.folderTime(f.path)
			}
			folders[i].heldAt = 0
		}
	}
	return folders
}

// addSegment indexes files into one new segment.
func (u update) addSegment(ctx context.Context, s *snapshot, rules ruleSet, files []library.File) error {
	var mutex sync.Mutex
	old := len(s.segments)
	err := build{lib: s.lib, rules: rules, progress: u.progress, store: func(b *builder, _ []library.File) error {
		info, err := writeSegment(s.lib, b.writeTo)
		if err != nil {
			return err
		}
		mutex.Lock()
		defer mutex.Unlock()
		return s.add(info)
	}}.run(ctx, files)
	if err != nil || len(s.segments) <= old+1 {
		return err
	}
	return s.merge(ctx, slices.Clone(s.segments[old:]))
}

func (s *snapshot) merge(ctx context.Context, sources segments) error {
	info, err := writeSegment(s.lib, func(out io.Writer) (segmentInfo, error) { return merge(ctx, sources, out) })
	if err != nil {
		return err
	}
	s.segments = slices.DeleteFunc(s.segments, func(s *segment) bool { return slices.Contains(sources, s) })
	return s.add(info)
}

func writeSegment(lib *library.Library, write func(io.Writer) (segmentInfo, error)) (segmentInfo, error) {
	name := rand.Uint64() | 1
	file, err := os.OpenFile(tablePath(lib, name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return segmentInfo{}, err
	}
	info, err := write(file)
	info.name = name
	return info, errors.Join(err, file.Close())
}

// sweep removes the files that m does not name: merged segments, and whatever
// a failed or killed writer left. Those that stay are met again next time.
func sweep(lib *library.Library, m *manifest) {
	named := map[string]bool{tableName(m.relations.name): true}
	for _, s := range m.segments {
		named[tableName(s.name)] = true
	}
	files, _ := os.ReadDir(lib.Abs(indexDir))
	for _, file := range files {
		if path.Ext(file.Name()) == ".seg" && !named[file.Name()] {
			_ = os.Remove(filepath.Join(lib.Abs(indexDir), file.Name()))
		}
	}
}

// lock makes the index's folder and takes the writers' lock. The wait has no
// limit of its own: a holder is at work, as a dead one holds no kernel lock.
func lock(ctx context.Context, lib *library.Library) (unlock func(), err error) {
	if err := os.MkdirAll(lib.Root, 0o777); err != nil {
		return nil, err
	}
	const lockFile = indexDir + "/lock"
	for _, name := range []string{library.DerivedDir, indexDir, lockFile} {
		// In a stranger's clone, any of them may be a link that leads out of the library.
		if info, err := os.Lstat(lib.Abs(name)); err == nil && (info.Mode()&fs.ModeSymlink != 0 || info.IsDir() == (name == lockFile)) {
			if err := os.Remove(lib.Abs(name)); err != nil {
				return nil, err
			}
		}
	}
	if err := os.MkdirAll(lib.Abs(indexDir), 0o777); err != nil {
		return nil, err
	}
	_ = files.HideFromGit(lib.Abs(library.DerivedDir)) // Only tidiness depends on it.
	file := flock.New(lib.Abs(lockFile), flock.SetPermissions(0o666))
	if _, err := file.TryLockContext(ctx, 2*time.Millisecond); err != nil {
		return nil, err
	}
	return func() { _ = file.Close() }, nil
}
