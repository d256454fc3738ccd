package write

import (
	"context"
	"errors"

	"github.com/refshelf/refshelf/library"
)

// transaction is the time for which a writer holds the library's lock. It makes
// each change through the journal, and then has the books follow.
type transaction struct {
	*disk
	locks *locks
	books *books

	// intents are the changes that the changelog, tables and index have yet to follow.
	intents []library.Intent
	// logged counts the intents that are in the changelog.
	logged int
	// journaled is true while the journal is not empty.
	journaled bool
}

// transact runs work under the lock, after finishing what an earlier writer left,
// and then brings the changelog, tables and index up to date.
func (w *Writer) transact(ctx context.Context, work func(*transaction) error) (err error) {
	done, err := w.takeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	written := &disk{setting: &w.setting, uncommitted: w.uncommitted}
	held := &locks{disk: written, lockedFolders: map[string]bool{}}
	tx := &transaction{disk: written, locks: held, books: &books{written, held}}
	defer func() { err = w.explain(errors.Join(err, held.close())) }()
	if err := tx.locks.open(ctx); err != nil {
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

// load is read for an entry that is about to be changed or made.
func (tx *transaction) load(ctx context.Context, name string) (*document, error) {
	if !exists(tx.root, name) {
		if err := checkNewName(name); err != nil {
			return nil, err
		}
	}
	data, err := tx.read(ctx, name)
	if err != nil {
		return nil, err
	}
	return newDocument(tx.lib.Parse(name, data), data), nil
}

// read locks a file's folder and returns the file's bytes, or nil if there is none.
func (tx *transaction) read(ctx context.Context, name string) ([]byte, error) {
	if err := tx.locks.lockFor(ctx, name); err != nil {
		return nil, err
	}
	return tx.lib.ReadOptional(name)
}
