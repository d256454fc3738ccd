package write

import (
	"bytes"
	"context"
	"fmt"

	"github.com/refshelf/refshelf/library"
)

// UpdateFile changes a file of the library that is not a reference, such as a
// type profile or a rule, under the lock and in one step. change is given the
// file's bytes, nil if there is none; returning them, or nil, changes nothing.
// The caller must have sanitized any outside text.
func (w *Writer) UpdateFile(ctx context.Context, name string, change func(old []byte) ([]byte, error)) error {
	return w.withPlainFile(ctx, name, func(tx *transaction, name string, old []byte) error {
		data, err := change(bytes.Clone(old))
		if err != nil || data == nil || old != nil && bytes.Equal(data, old) {
			return err
		}
		return tx.change(ctx, tx.plainIntent(name, ""), old, data)
	})
}

// RemoveFile removes a file that UpdateFile could write, if it is there.
func (w *Writer) RemoveFile(ctx context.Context, name string) error {
	return w.withPlainFile(ctx, name, func(tx *transaction, name string, old []byte) error {
		if old == nil {
			return nil
		}
		return tx.change(ctx, tx.plainIntent(name, library.ActionDelete), old, nil)
	})
}

func (w *Writer) withPlainFile(ctx context.Context, name string, work func(tx *transaction, name string, old []byte) error) error {
	name, err := relativePath(w.lib, name)
	if err != nil {
		return err
	}
	if isReference(name) {
		return badPath(name, "a reference only grows", "Add to it with Put.")
	}
	return w.transact(ctx, func(tx *transaction) error {
		old, err := tx.read(ctx, name)
		if err != nil {
			return err
		}
		if library.IsMarkdown(name) {
			if err := checkFormat(tx.lib.Parse(name, old)); err != nil {
				return err
			}
		}
		return work(tx, name, old)
	})
}

// plainIntent gives a changelog line to a file that is searched, and none to the others.
func (tx *transaction) plainIntent(name, action string) library.Intent {
	intent := library.Intent{Path: name}
	if tx.lib.Searchable(name) {
		intent.Change = &library.Change{
			Time: tx.now(), Kind: tx.lib.Parse(name, nil).Kind, Path: name, Topic: library.Slug(library.Stem(name)), Action: action,
		}
	}
	return intent
}

// checkFormat refuses a file whose keys may mean more than this version knows.
func checkFormat(entry *library.Entry) error {
	if format := entry.AsReference().Format; format > library.Format {
		return library.WithHint(fmt.Errorf("%s has format %d: it was %w, and is left as it is", entry.Path, format, ErrNewerFormat),
			"Upgrade refshelf to change this file.")
	}
	return nil
}
