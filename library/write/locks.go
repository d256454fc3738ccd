package write

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// locks are those that one transaction holds.
//
// The kernel lock at the library's root comes first, as every write ends in the
// same changelog and index. Each folder is then locked as it is written, with its
// own .flock and task-ai's .lock.
type locks struct {
	*disk
	unlockRoot    func() error
	lockedFolders map[string]bool
	unlockFolders []func() error
}

func (l *locks) open(ctx context.Context) error {
	lib := l.lib
	holder := holderIn(lib.Abs(library.ReferencesDir), lib.Abs(library.TypeProfilesDir), lib.Root)
	for attempt := 1; ; attempt++ {
		err := l.makeDir(lib.Root)
		if err == nil {
			l.unlockRoot, err = l.waiter().kernelLock(ctx, lib.Abs(kernelLockName), holder)
		}
		if err == nil {
			if l.root, err = os.OpenRoot(lib.Root); err != nil {
				return err
			}
			return refuseLinks(l.root, library.JournalFile)
		}
		// Another first write may have failed and taken the new folder away.
		if !errors.Is(err, fs.ErrNotExist) || attempt == 100 {
			return err
		}
	}
}

func (l *locks) close() error {
	err := l.releaseFolders()
	if !l.wrote {
		l.removeCreated(l.unlockRoot != nil)
	}
	if l.root != nil {
		err = errors.Join(err, l.root.Close())
	}
	if l.unlockRoot != nil {
		err = errors.Join(err, l.unlockRoot())
	}
	return err
}

// lockFor locks the folder of a file that is about to be read and written.
func (l *locks) lockFor(ctx context.Context, name string) error {
	if err := refuseLinks(l.root, name); err != nil {
		return err
	}
	dir := path.Dir(name)
	switch {
	case strings.HasPrefix(name, library.ReferencesDir+"/"):
		dir = library.ReferencesDir
	case !strings.HasPrefix(name, library.MemoryDir+"/") && !l.lib.Searchable(name):
		dir = "." // Rules and samples: a lock file there would be read as one.
	}
	if l.lockedFolders[dir] {
		return nil
	}
	if err := l.prepare(ctx); err != nil {
		return err
	}
	abs := l.lib.Abs(dir)
	if err := l.makeDir(abs); err != nil {
		return err
	}
	if dir != "." {
		unlock, err := l.waiter().kernelLock(ctx, filepath.Join(abs, kernelLockName), holderIn(abs))
		if err != nil {
			return err
		}
		l.unlockFolders = append(l.unlockFolders, unlock)
	}
	release := index.Hold(ctx, l.lib, dir)
	l.unlockFolders = append(l.unlockFolders, func() error { release(); return nil })
	unlock, err := l.waiter().sharedLock(ctx, abs, true)
	if err != nil {
		return err
	}
	l.unlockFolders = append(l.unlockFolders, unlock)
	l.lockedFolders[dir] = true
	return l.options.failpoint(stepLocked)
}

func (l *locks) releaseFolders() error {
	var err error
	for _, unlock := range slices.Backward(l.unlockFolders) {
		err = errors.Join(err, unlock())
	}
	l.unlockFolders = nil
	clear(l.lockedFolders)
	return err
}

// withFileLock runs work under one of the root's locks that task-ai also takes.
func (l *locks) withFileLock(ctx context.Context, lockName string, work func() error) error {
	unlock, err := l.waiter().kernelLock(ctx, l.lib.Abs(lockName), holderIn())
	if err != nil {
		return err
	}
	return errors.Join(work(), unlock())
}
