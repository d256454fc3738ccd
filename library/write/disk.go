package write

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/files"
)

// disk writes one transaction's files, and can take back the preparations for a write that fails.
type disk struct {
	*setting
	uncommitted *uncommitted
	root        *os.Root
	// created lists what was made for a write that may yet fail, parents first.
	created []string
	// prepared is true once the library is known to have its scaffold.
	prepared bool
	// wrote is true once a change is on disk.
	wrote bool
}

// makeDir makes a folder and its parents, and notes those that are new.
func (k *disk) makeDir(dir string) error {
	if _, err := os.Stat(dir); !errors.Is(err, fs.ErrNotExist) || dir == filepath.Dir(dir) {
		return err
	}
	if err := k.makeDir(filepath.Dir(dir)); err != nil {
		return err
	}
	switch err := os.Mkdir(dir, dirMode); {
	case err == nil:
		k.created = append(k.created, dir)
	case !errors.Is(err, fs.ErrExist):
		return err
	}
	return nil
}

// removeCreated undoes the preparations for a write that did not happen. A
// folder in which anyone else has put something stays.
func (k *disk) removeCreated(isLocked bool) {
	for _, name := range slices.Backward(k.created) {
		if isLocked {
			switch entries, _ := os.ReadDir(name); {
			case name == k.lib.Abs(".git"):
				_ = os.RemoveAll(name)
			case len(entries) == 1 && entries[0].Name() == kernelLockName:
				_ = os.Remove(filepath.Join(name, kernelLockName))
			}
		}
		_ = os.Remove(name)
	}
}

// willCreate notes a file that is about to be made, if it is not there yet.
func (k *disk) willCreate(name string) {
	if !exists(k.root, name) {
		k.created = append(k.created, k.lib.Abs(name))
	}
}

// save replaces a file that follows from the entries, such as a table. If text
// only adds to old it is appended, so that the cost does not grow with the file.
func (k *disk) save(name, old, text string) error {
	if text == old {
		return nil
	}
	if added, grew := strings.CutPrefix(text, old); grew && strings.HasSuffix(old, "\n") {
		return k.append(name, added, synced)
	}
	if err := k.willWrite(name); err != nil {
		return err
	}
	if err := replace(k.root, name, tempBeside(name), text, nil); err != nil {
		return err
	}
	k.wrote = true
	return files.SyncDir(k.root, path.Dir(name))
}

func (k *disk) append(name, lines string, wait durability) error {
	if lines == "" {
		return nil
	}
	if err := k.willWrite(name); err != nil {
		return err
	}
	if err := appendLines(k.root, name, lines, wait); err != nil {
		return err
	}
	k.wrote = true
	return nil
}

// willWrite makes a file's folder, and notes the file for the next commit.
func (k *disk) willWrite(name string) error {
	if err := refuseLinks(k.root, name); err != nil {
		return err
	}
	if err := k.makeDir(k.lib.Abs(path.Dir(name))); err != nil {
		return err
	}
	return k.noteUncommitted(name)
}
