package notebook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"

	"github.com/refshelf/refshelf/internal/text"
)

// Edit is one change to one file.
type Edit struct {
	// Name is the file's path within the notebook.
	Name string
	// Apply returns the new content; old is nil for a missing file. It is also
	// called on the staged and the committed version.
	Apply func(old []byte) ([]byte, error)
}

// EditText is an edit that works on the file's text, and saves it as UTF-8 if it changes.
func EditText(name string, change func(old string) string) Edit {
	return Edit{Name: name, Apply: func(old []byte) ([]byte, error) {
		text := text.Decode(old)
		if changed := change(text); changed != text {
			return []byte(changed), nil
		}
		return old, nil
	}}
}

// Change is an edit that changed its file.
type Change struct {
	Edit
	created bool
}

// Write makes the edits under the notebook's lock, and returns those that changed something.
func (n *Notebook) Write(ctx context.Context, edits ...Edit) (changes []Change, err error) {
	// Taking the lock is itself a write, so look first whether there is anything to do.
	if pending, _, err := n.prepare(edits); err != nil || len(pending) == 0 {
		return nil, err
	}
	release, err := write.LockNotebook(ctx, n.Dir, "refshelf research")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, release()) }()
	// The task may have been closed while sources were being fetched.
	status, err := n.readStatus()
	if err == nil {
		err = status.CheckOpen()
	}
	if err != nil {
		return nil, err
	}
	pending, contents, err := n.prepare(edits)
	if err != nil {
		return nil, err
	}
	for i, change := range pending {
		path := n.Path(change.Name)
		if err = os.MkdirAll(filepath.Dir(path), 0o755); err == nil {
			err = write.ReplaceFile(path, contents[i])
		}
		if err != nil {
			return pending[:i], library.WithHint(fmt.Errorf("cannot write %s: %w", path, err), "Make the notebook's folder writable, and run the command again.")
		}
	}
	return pending, nil
}

// prepare works out each file's new content, so that an edit that fails stops all of them.
func (n *Notebook) prepare(edits []Edit) (changes []Change, contents [][]byte, err error) {
	for _, edit := range edits {
		old, err := n.readBytes(edit.Name)
		if err != nil {
			return nil, nil, err
		}
		updated, err := edit.Apply(old)
		if err != nil {
			return nil, nil, fmt.Errorf("cannot change %s: %w", n.Path(edit.Name), err)
		}
		if bytes.Equal(old, updated) {
			continue
		}
		if info, err := os.Lstat(n.Path(edit.Name)); err == nil && !info.Mode().IsRegular() {
			return nil, nil, library.WithHint(fmt.Errorf("%s is a link, which writing would replace", n.Path(edit.Name)), "Make it an ordinary file.")
		}
		changes, contents = append(changes, Change{edit, old == nil}), append(contents, updated)
	}
	return changes, contents, nil
}
