package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"github.com/refshelf/refshelf/library"
)

const (
	kernelLockName = ".flock"
	changelogLock  = ".changelog.lock"
	relationsLock  = ".relations.lock"

	announceAfter = 2 * time.Second
	longestPause  = 40 * time.Millisecond
)

// waiter waits for locks: for a bounded time, and saying so once.
type waiter struct {
	session string
	timeout time.Duration
	warn    func(string)
}

// wait calls try until it takes the lock at name. holder describes who has it.
func (w waiter) wait(ctx context.Context, name string, try func() (bool, error), holder func() string) error {
	start, pause, announced := time.Now(), time.Millisecond, false
	for {
		if err := ctx.Err(); err != nil {
			return err
		}
		if taken, err := try(); taken || err != nil {
			return err
		}
		waited := time.Since(start)
		if waited >= w.timeout {
			return library.WithHint(fmt.Errorf("%w: gave up after %s on %s, held by %s", ErrLocked, w.timeout, name, holder()),
				"Run the command again when that process has finished, or raise the lock_timeout setting.")
		}
		if waited >= announceAfter && !announced {
			w.warn(fmt.Sprintf("waiting for %s, held by %s", name, holder()))
			announced = true
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause/2 + rand.N(pause)):
		}
		pause = min(2*pause, longestPause)
	}
}

// kernelLock takes the kernel's lock on a file, which ends with its process.
func (w waiter) kernelLock(ctx context.Context, name string, holder func() string) (release func() error, err error) {
	lock := flock.New(name, flock.SetPermissions(fileMode))
	try := func() (bool, error) {
		if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
			return false, library.WithHint(fmt.Errorf("the lock %s is not a plain file", name), "Remove it and run the command again.")
		}
		taken, err := lock.TryLock()
		if !taken {
			return false, err
		}
		// The one time a lock file is unlinked is when a first write fails and takes
		// its new folder away again. A lock on that file guards nothing.
		held, heldErr := lock.Stat()
		current, err := os.Stat(name)
		if heldErr == nil && err == nil && os.SameFile(held, current) {
			return true, nil
		}
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		return false, errors.Join(heldErr, err, lock.Unlock())
	}
	if err := w.wait(ctx, name, try, holder); err != nil {
		return nil, err
	}
	return lock.Unlock, nil
}

// holderIn describes the writer that one of the folders' .lock files names.
func holderIn(dirs ...string) func() string {
	return func() string {
		for _, dir := range dirs {
			if holder, err := readHolder(filepath.Join(dir, sharedLockName)); err == nil {
				return holder.String()
			}
		}
		return "another process"
	}
}
