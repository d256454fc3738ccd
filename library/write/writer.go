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
//
// Inside, a transaction (transaction.go, journal.go) keeps that order, with three
// helpers: locks, disk, and books for the changelog, tables and relations. What a
// file comes to say is decided apart from all that, by document and head.
package write

import (
	"cmp"
	"context"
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
	setting
	// turn queues this process's goroutines, which would otherwise poll the lock. It also guards uncommitted.
	turn        chan struct{}
	uncommitted *uncommitted
}

// setting is what every part of a write knows: the library and the options.
type setting struct {
	lib     *library.Library
	options Options
}

// Open returns a Writer. It creates nothing: the first write does.
func Open(lib *library.Library, options Options) (*Writer, error) {
	if lib == nil {
		return nil, errors.New("there is no library to write to")
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	options.Session = cmp.Or(options.Session, "refshelf")
	if options.LockTimeout <= 0 {
		options.LockTimeout = DefaultLockTimeout
	}
	if options.Warn == nil {
		options.Warn = func(string) {}
	}
	if options.failpoint == nil {
		options.failpoint = func(step) error { return nil }
	}
	return &Writer{setting{lib, options}, make(chan struct{}, 1), newUncommitted()}, nil
}

func (s *setting) now() time.Time { return s.options.Now().UTC().Truncate(time.Second) }

func (s *setting) waiter() waiter {
	return waiter{session: s.options.Session, timeout: s.options.LockTimeout, warn: s.options.Warn}
}

// takeTurn waits until no other goroutine is at work with this writer.
func (w *Writer) takeTurn(ctx context.Context) (done func(), err error) {
	select {
	case w.turn <- struct{}{}:
		return func() { <-w.turn }, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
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
