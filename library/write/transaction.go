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

// transaction is the time for which a writer holds the library's lock.
//
// The kernel lock at the library's root comes first, as every write ends in the
// same changelog and index. Each folder is then locked as it is written, with its
// own .flock and task-ai's .lock.
type transaction struct {
	*Writer
	root *os.Root

	unlockRoot    func() error
	lockedFolders map[string]bool
	unlockFolders []func() error

	// intents are the changes that the changelog, tables and index have yet to follow.
	intents []library.Intent
	// logged counts the intents that are in the changelog.
	logged int
	// journaled is true while the journal is not empty.
	journaled bool
	// created lists what was made for a write that may yet fail, parents first.
	created []string
	// prepared is true once the library is known to have its scaffold.
	prepared bool
	// wrote is true once a change is on disk.
	wrote bool
}

// transact runs work under the lock, after finishing what an earlier writer left,
// and then brings the changelog, tables and index up to date.
func (w *Writer) transact(ctx context.Context, work func(*transaction) error) (err error) {
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	tx := &transaction{Writer: w, lockedFolders: map[string]bool{}}
	defer func() { err = w.explain(errors.Join(err, tx.close())) }()
	if err := tx.open(ctx); err != nil {
		return err
	}
	if err := tx.recover(ctx); err != nil {
		return err
	}
	err = work(tx)
	if settleErr := tx.settle(ctx); err == nil {
		err = settleErr
	}
	return err
}

func (tx *transaction) open(ctx context.Context) error {
	lib := tx.lib
	holder := holderIn(lib.Abs(library.ReferencesDir), lib.Abs(library.TypeProfilesDir), lib.Root)
	for attempt := 1; ; attempt++ {
		err := tx.makeDir(lib.Root)
		if err == nil {
			tx.unlockRoot, err = tx.waiter().kernelLock(ctx, lib.Abs(kernelLockName), holder)
		}
		if err == nil {
			if tx.root, err = os.OpenRoot(lib.Root); err != nil {
				return err
			}
			return refuseLinks(tx.root, library.JournalFile)
		}
		// Another first write may have failed and taken the new folder away.
		if !errors.Is(err, fs.ErrNotExist) || attempt == 100 {
			return err
		}
	}
}

func (tx *transaction) close() error {
	err := tx.releaseFolders()
	if !tx.wrote {
		tx.removeCreated()
	}
	if tx.root != nil {
		err = errors.Join(err, tx.root.Close())
	}
	if tx.unlockRoot != nil {
		err = errors.Join(err, tx.unlockRoot())
	}
	return err
}

// makeDir makes a folder and its parents, and notes those that are new.
func (tx *transaction) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := tx.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	switch err := os.Mkdir(dir, dirMode); {
	case err == nil:
		tx.created = append(tx.created, dir)
	case !errors.Is(err, fs.ErrExist):
		return err
	}
	return nil
}

// removeCreated undoes the preparations for a write that did not happen. A
// folder in which anyone else has put something stays.
func (tx *transaction) removeCreated() {
	for _, name := range slices.Backward(tx.created) {
		if tx.unlockRoot != nil {
			switch entries, _ := os.ReadDir(name); {
			case name == tx.lib.Abs(".git"):
				_ = os.RemoveAll(name)
			case len(entries) == 1 && entries[0].Name() == kernelLockName:
				_ = os.Remove(filepath.Join(name, kernelLockName))
			}
		}
		_ = os.Remove(name)
	}
}

// willCreate notes a file that is about to be made, if it is not there yet.
func (tx *transaction) willCreate(name string) {
	if !exists(tx.root, name) {
		tx.created = append(tx.created, tx.lib.Abs(name))
	}
}

// lockFor locks the folder of a file that is about to be read and written.
func (tx *transaction) lockFor(ctx context.Context, name string) error {
	if err := refuseLinks(tx.root, name); err != nil {
		return err
	}
	dir := path.Dir(name)
	switch {
	case strings.HasPrefix(name, library.ReferencesDir+"/"):
		dir = library.ReferencesDir
	case !strings.HasPrefix(name, library.MemoryDir+"/") && !tx.lib.Searchable(name):
		dir = "." // Rules and samples: a lock file there would be read as one.
	}
	if tx.lockedFolders[dir] {
		return nil
	}
	if err := tx.prepare(ctx); err != nil {
		return err
	}
	abs := tx.lib.Abs(dir)
	if err := tx.makeDir(abs); err != nil {
		return err
	}
	if dir != "." {
		unlock, err := tx.waiter().kernelLock(ctx, filepath.Join(abs, kernelLockName), holderIn(abs))
		if err != nil {
			return err
		}
		tx.unlockFolders = append(tx.unlockFolders, unlock)
	}
	release := index.Hold(ctx, tx.lib, dir)
	tx.unlockFolders = append(tx.unlockFolders, func() error { release(); return nil })
	unlock, err := tx.waiter().sharedLock(ctx, abs, true)
	if err != nil {
		return err
	}
	tx.unlockFolders = append(tx.unlockFolders, unlock)
	tx.lockedFolders[dir] = true
	return tx.options.failpoint(stepLocked)
}

func (tx *transaction) releaseFolders() error {
	var err error
	for _, unlock := range slices.Backward(tx.unlockFolders) {
		err = errors.Join(err, unlock())
	}
	tx.unlockFolders = nil
	clear(tx.lockedFolders)
	return err
}

// withFileLock runs work under one of the root's locks that task-ai also takes.
func (tx *transaction) withFileLock(ctx context.Context, lockName string, work func() error) error {
	unlock, err := tx.waiter().kernelLock(ctx, tx.lib.Abs(lockName), holderIn())
	if err != nil {
		return err
	}
	return errors.Join(work(), unlock())
}

// save replaces a file that follows from the entries, such as a table. If text
// only adds to old it is appended, so that the cost does not grow with the file.
func (tx *transaction) save(name, old, text string) error {
	if text == old {
		return nil
	}
	if added, grew := strings.CutPrefix(text, old); grew && strings.HasSuffix(old, "\n") {
		return tx.append(name, added)
	}
	if err := tx.willWrite(name); err != nil {
		return err
	}
	if err := replace(tx.root, name, tempBeside(name), text, nil); err != nil {
		return err
	}
	tx.wrote = true
	return syncDir(tx.root, path.Dir(name))
}

func (tx *transaction) append(name, lines string) error {
	return tx.appendWith(appendLines, name, lines)
}

func (tx *transaction) appendWith(appendLines func(root *os.Root, name, lines string) error, name, lines string) error {
	if lines == "" {
		return nil
	}
	if err := tx.willWrite(name); err != nil {
		return err
	}
	if err := appendLines(tx.root, name, lines); err != nil {
		return err
	}
	tx.wrote = true
	return nil
}

// willWrite makes a file's folder, and notes the file for the next commit.
func (tx *transaction) willWrite(name string) error {
	if err := refuseLinks(tx.root, name); err != nil {
		return err
	}
	if err := tx.makeDir(tx.lib.Abs(path.Dir(name))); err != nil {
		return err
	}
	return tx.noteUncommitted(name)
}
