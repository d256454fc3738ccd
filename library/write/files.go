package write

import (
	"bytes"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/internal/files"
)

const (
	fileMode = 0o666 // less the umask, so that a group can share a library
	dirMode  = 0o777
	// tempName is the same for every write under the lock, so that what a killed
	// writer left is found without listing the folder.
	tempName = ".refshelf.tmp"
)

// ReplaceFile gives the file at name new content, durably and in one step. It is
// for files outside a library, and takes no lock.
func ReplaceFile(name string, data []byte) error {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	if err := os.MkdirAll(filepath.Dir(name), dirMode); err != nil {
		return err
	}
	root, err := os.OpenRoot(filepath.Dir(name))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := replace(root, filepath.Base(name), "."+rand.Text()+tempName, string(data), nil); err != nil {
		return err
	}
	return files.SyncDir(root, ".")
}

// replace writes data to temp, syncs it and renames it to name, whose mode it keeps.
// The caller syncs the folder. failpoint may be nil.
func replace(root *os.Root, name, temp, data string, failpoint func(step) error) error {
	if failpoint == nil {
		failpoint = func(step) error { return nil }
	}
	return files.Replace(root, name, temp, func(file *os.File) error {
		if old, err := root.Stat(name); err == nil {
			_ = file.Chmod(old.Mode().Perm()) // Not every file system has modes.
		}
		if _, err := file.WriteString(data); err != nil {
			return err
		}
		if err := failpoint(stepTempWritten); err != nil {
			return err
		}
		return errors.Join(file.Sync(), failpoint(stepTempSynced))
	})
}

func tempBeside(name string) string { return path.Join(path.Dir(name), tempName) }

// syncFile makes a file durable, if there is one.
func syncFile(root *os.Root, name string) error {
	file, err := root.OpenFile(name, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// durability says whether an append waits for the disk. After an unsynced one, the caller calls syncFile.
type durability bool

const synced, unsynced durability = true, false

// appendLines adds whole lines to a file, or leaves it as it was.
func appendLines(root *os.Root, name, lines string, wait durability) error {
	file, err := root.OpenFile(name, os.O_RDWR|os.O_CREATE, fileMode)
	if err != nil {
		return err
	}
	defer file.Close()
	end, fragment, err := lastFragment(file)
	if err != nil {
		return err
	}
	switch {
	case fragment == "":
	case strings.HasPrefix(lines, fragment):
		lines = lines[len(fragment):] // A killed writer got this far with the same lines.
	default:
		lines = "\n" + lines
	}
	if _, err = file.WriteAt([]byte(lines), end); err == nil && wait == synced {
		err = file.Sync()
	}
	if err != nil {
		_ = file.Truncate(end) // Shrinking needs no space.
	}
	return err
}

// lastFragment returns a file's size and the text after its last line break.
func lastFragment(file *os.File) (int64, string, error) {
	end, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, "", err
	}
	tail := make([]byte, min(end, 4096))
	if _, err := file.ReadAt(tail, end-int64(len(tail))); err != nil {
		return 0, "", err
	}
	return end, string(tail[bytes.LastIndexByte(tail, '\n')+1:]), nil
}

func exists(root *os.Root, name string) bool {
	_, err := root.Lstat(name)
	return err == nil
}
