package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/refshelf/refshelf/library"
)

// Refusals that a caller may want to tell apart.
var (
	ErrLocked      = errors.New("another writer holds the lock")
	ErrBadPath     = errors.New("not a path that can be written")
	ErrNewerFormat = errors.New("written by a newer refshelf")
	ErrTooLarge    = errors.New("too large for one section")
	ErrEmpty       = errors.New("there is no text to store")
	ErrNotText     = errors.New("the content is not text")
)

// explain names the cause of a failure of the file system, and the next step.
func (s *setting) explain(err error) error {
	if _, hinted := errors.AsType[library.Hinted](err); hinted || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	cause := func(why string) error {
		return fmt.Errorf("cannot write to the library %s: %s%w", s.lib.Root, why, err)
	}
	switch {
	case files.IsDiskFull(err):
		return library.WithHint(cause("the disk is full: "), "Free some space and run the command again. Nothing that was in the library is lost.")
	case errors.Is(err, syscall.EFBIG):
		return library.WithHint(cause(""), "Raise the limit on file size (ulimit -f) and run the command again. Nothing that was in the library is lost.")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return library.WithHint(cause("it is read-only: "), "Make the folder writable, or name another with --library.")
	}
	if _, ok := errors.AsType[*fs.PathError](err); ok {
		return library.WithHint(cause(""), "Check that path, or name another library with --library.")
	}
	return err
}
