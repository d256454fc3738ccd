package write

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/refshelf/refshelf/internal/files"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

// change makes one file's change durable: old, nil for no file, gives way to
// data, nil for no file. The file's folder is locked.
func (tx *transaction) change(ctx context.Context, intent library.Intent, old, data []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	if old != nil {
		intent.Before = sanitize.Hash(old)
	}
	intent.ChangelogSize = tx.lib.ChangelogSize()
	if err := tx.note(intent); err != nil {
		return err
	}
	if err := tx.apply(intent, old, data); err != nil {
		tx.abandon(intent)
		return err
	}
	tx.wrote = true
	tx.intents = append(tx.intents, intent)
	return tx.options.failpoint(stepRenamed)
}

func (tx *transaction) note(intent library.Intent) error {
	line, err := json.Marshal(intent)
	if err != nil {
		return err
	}
	tx.willCreate(library.JournalFile)
	tx.journaled = true
	if err := appendLines(tx.root, library.JournalFile, string(line)+"\n", synced); err != nil {
		return err
	}
	return tx.options.failpoint(stepJournaled)
}

func (tx *transaction) apply(intent library.Intent, old, data []byte) error {
	if err := tx.willWrite(intent.Path); err != nil {
		return err
	}
	if data == nil {
		return tx.root.Remove(intent.Path)
	}
	if intent.Archive != "" {
		if err := tx.willWrite(intent.Archive); err != nil {
			return err
		}
		if err := replace(tx.root, intent.Archive, tempBeside(intent.Path), string(old), nil); err != nil {
			return err
		}
		if err := errors.Join(files.SyncDir(tx.root, path.Dir(intent.Archive)), tx.options.failpoint(stepArchived)); err != nil {
			return err
		}
	}
	return replace(tx.root, intent.Path, tempBeside(intent.Path), string(data), tx.options.failpoint)
}

// abandon clears away what was made for a change that did not take place.
func (tx *transaction) abandon(intent library.Intent) {
	if intent.Archive != "" {
		if data, _ := tx.lib.ReadOptional(intent.Archive); sanitize.Hash(data) == intent.Before {
			_ = tx.root.Remove(intent.Archive)
		}
	}
	_ = tx.root.Remove(tempBeside(intent.Path))
}

// recover finishes the changes that a killed writer made, and forgets those
// that it had only announced.
func (tx *transaction) recover(ctx context.Context) error {
	if journal, err := tx.lib.Stat(library.JournalFile); err != nil || journal.Size == 0 {
		return nil
	}
	intents, err := tx.lib.Unfinished()
	if err != nil {
		return err
	}
	tx.journaled = true
	for _, intent := range intents {
		if refuseLinks(tx.root, intent.Path) != nil {
			continue
		}
		// This also clears the dead writer's .lock, which other tools would wait for.
		data, err := tx.read(ctx, intent.Path)
		if err != nil {
			return err
		}
		if data == nil && intent.Before == "" || data != nil && sanitize.Hash(data) == intent.Before {
			tx.abandon(intent)
			continue
		}
		tx.wrote = true
		tx.intents = append(tx.intents, intent)
	}
	for _, name := range []string{library.MasterIndexFile, library.SummaryFile} {
		_ = tx.root.Remove(tempBeside(name))
	}
	return tx.settle(ctx)
}

// settle brings everything that follows from the files into line with the
// transaction's changes, and empties the journal.
func (tx *transaction) settle(ctx context.Context) error {
	if !tx.journaled {
		return nil
	}
	var changed []string
	for _, intent := range tx.intents {
		changed = append(append(changed, intent.Path), intent.Remove...)
	}
	slices.Sort(changed)
	changed = slices.Compact(changed)
	if len(changed) > 0 {
		// Ctrl-C waits for these few steps, so that it leaves nothing half done.
		if err := tx.keepBooks(context.WithoutCancel(ctx), changed); err != nil {
			return tx.explain(fmt.Errorf("%s is changed, but the changelog and tables must wait for the next write: %w", tx.intents[0].Path, err))
		}
		if tx.updateIndexOrWarn(ctx, changed); ctx.Err() != nil {
			return nil // The first index of a large library takes long. The next writer goes on with it.
		}
		if err := tx.options.failpoint(stepIndexed); err != nil {
			return err
		}
	}
	tx.intents, tx.logged, tx.journaled = nil, 0, false
	return tx.emptyJournal()
}

func (tx *transaction) keepBooks(ctx context.Context, changed []string) error {
	if err := tx.logChanges(ctx); err != nil {
		return err
	}
	for _, intent := range tx.intents {
		if err := tx.books.finishDeletion(ctx, intent); err != nil {
			return err
		}
	}
	if tx.keepsBooks() {
		if err := tx.books.updateTables(ctx, changed); err != nil {
			return err
		}
	}
	var relations []library.Relation
	for _, intent := range tx.intents {
		relations = append(relations, intent.Relations...)
	}
	if err := tx.books.addRelations(ctx, relations); err != nil {
		return err
	}
	return tx.options.failpoint(stepRelations)
}

// updateIndex first gives up the folders' locks: the index notes each folder's
// time, which removing a .lock would change.
func (tx *transaction) updateIndex(ctx context.Context, changed []string) error {
	if err := tx.locks.releaseFolders(); err != nil {
		return err
	}
	return index.Update(ctx, tx.lib, slices.DeleteFunc(slices.Clone(changed), func(name string) bool {
		return !library.IsMarkdown(name) && !tx.lib.Searchable(name)
	}))
}

// updateIndexOrWarn does not fail a write over the index, which readers can do without.
func (tx *transaction) updateIndexOrWarn(ctx context.Context, changed []string) {
	if err := tx.updateIndex(ctx, changed); err != nil && ctx.Err() == nil {
		tx.options.Warn(fmt.Sprintf("%v; searches answer from the files until `refshelf library maintain --rebuild-index`", err))
	}
}

func (tx *transaction) emptyJournal() error {
	journal, err := tx.root.OpenFile(library.JournalFile, os.O_WRONLY|os.O_TRUNC, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return journal.Close()
}
