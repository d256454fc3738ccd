// Package write changes a library so that nothing is lost, however many
// processes write at once and wherever one of them is killed.
//
// Three things always hold:
//
//  1. A file is whole: readers see its old bytes or its new ones.
//  2. The changelog, tables and index never mention a change that is not on disk.
//  3. A change that is on disk but not yet in them is in the journal.
//
// The order of a write follows from these: take the lock, finish what the journal
// holds, look again for duplicates, note the intent in the journal, archive the
// old version, write a temporary file, sync, rename, sync the folder, then
// changelog, tables, relations and index, and empty the journal. Every step after
// the rename can be repeated without effect.
//
// Start with [Open] and [Writer.Put]; [Writer.Commit] ends a run.
package write

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// DefaultLockTimeout is how long a writer waits for another.
const DefaultLockTimeout = 60 * time.Second

// Options adjust a Writer. The zero value is ready to use.
type Options struct {
	Now func() time.Time
	// Session names this writer to those who wait for its lock.
	Session     string
	LockTimeout time.Duration
	Warn        func(string)
	// NoCommit makes Commit do nothing.
	NoCommit bool
	// Tiers are the user's own, for the list of converging domains.
	Tiers []trust.Override

	// failpoint is called at each named step of a write; its error fails the step.
	failpoint func(step) error
}

// step names a point at which a write can be cut off.
type step string

const (
	stepLocked      step = "locked"
	stepJournaled   step = "journaled"
	stepArchived    step = "archived"
	stepTempWritten step = "temp-written"
	stepTempSynced  step = "temp-synced"
	stepRenamed     step = "renamed"
	stepChangelog   step = "changelog"
	stepTable       step = "table"
	stepRelations   step = "relations"
	stepIndexed     step = "indexed"
	stepStaged      step = "staged"
)

// Writer writes to one library. It is safe for concurrent use.
type Writer struct {
	lib     *library.Library
	options Options
	// turn queues this process's goroutines, which would otherwise poll the lock.
	// It also guards the fields below.
	turn chan struct{}

	// uncommitted holds the paths written since the last commit, and uncommittedFile
	// holds them too, for the next writer if this one is killed.
	uncommitted     map[string]bool
	uncommittedFile string
}

// Open returns a Writer. It creates nothing: the first write does.
func Open(lib *library.Library, options Options) (*Writer, error) {
	if lib == nil {
		return nil, errors.New("there is no library to write to")
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	if options.Session == "" {
		options.Session = "refshelf"
	}
	if options.LockTimeout <= 0 {
		options.LockTimeout = DefaultLockTimeout
	}
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.failpoint == nil {
		options.failpoint = func(step) error { return nil }
	}
	return &Writer{
		lib: lib, options: options, turn: make(chan struct{}, 1),
		uncommitted:     map[string]bool{},
		uncommittedFile: fmt.Sprintf("%s/%d-%s", uncommittedDir, os.Getpid(), rand.Text()[:8]),
	}, nil
}

func (w *Writer) now() time.Time { return w.options.Now().UTC().Truncate(time.Second) }

func (w *Writer) waiter() waiter {
	return waiter{session: w.options.Session, timeout: w.options.LockTimeout, warn: w.options.Warn}
}

// Check reports whether the library can be written to, or created. It changes nothing.
func (w *Writer) Check() error {
	for _, dir := range []string{w.lib.Root, w.lib.Abs(library.ReferencesDir)} {
		info, err := os.Stat(dir)
		for errors.Is(err, fs.ErrNotExist) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
			info, err = os.Stat(dir)
		}
		if err == nil && !info.IsDir() {
			err = fmt.Errorf("%s is a file, not a folder", dir)
		}
		if err == nil {
			err = checkWritable(dir)
		}
		if err != nil {
			return w.explain(err)
		}
	}
	root, err := os.OpenRoot(w.lib.Root)
	if err != nil {
		return nil // The first write creates it.
	}
	defer root.Close()
	return errors.Join(refuseLinks(root, library.JournalFile), refuseLinks(root, library.SummaryFile))
}

// Group is a run of writes under one lock. It is not safe for concurrent use.
type Group struct {
	tx *transaction
	// pages finds the files of kept pages by their address. It is filled on first use.
	pages map[string][]string
}

// Group calls writes with the lock held, and updates the tables and index once,
// at the end. Writes that succeeded stay even if writes returns an error.
// writes should not fetch, as every other writer waits for it.
func (w *Writer) Group(ctx context.Context, writes func(*Group) error) error {
	return w.transact(ctx, func(tx *transaction) error { return writes(&Group{tx: tx}) })
}
