package write

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const ignoredFiles = `# refshelf's derived data, queue and locks
/.refshelf/
/.queue/
.flock
.lock
.changelog.lock
.relations.lock
*.refshelf.tmp
`

const attributes = `# Hashes cover exact bytes.
* -text
# Lists that merge line by line; refshelf library maintain --mode full tidies them.
.changelog merge=union
.changelog-archive/* merge=union
.relations.jsonl merge=union
.master-index.md merge=union
.summary.md merge=union
.index.md merge=union
.ioc.md merge=union
`

// prepare makes what must be there before the first change: the folder for the
// journal, and in a new library its repository and its .memory folder.
func (tx *transaction) prepare(ctx context.Context) error {
	if tx.prepared {
		return nil
	}
	isNew := tx.isNew()
	if err := tx.makeDir(tx.lib.Abs(library.DerivedDir)); err != nil {
		return err
	}
	if err := tx.createOnce(library.DerivedDir+"/.gitignore", "*\n"); err != nil {
		return err
	}
	if isNew {
		if err := tx.createLibrary(ctx); err != nil {
			return err
		}
	}
	tx.prepared = true
	return nil
}

// isNew reports whether the folder holds no more than may come before a first
// write, or than a first writer that was killed may have left.
func (tx *transaction) isNew() bool {
	if tx.keepsBooks() {
		return false
	}
	early := []string{kernelLockName, tempName, library.DerivedDir, ".queue", ".git", ".gitignore", ".gitattributes",
		trust.BlockedFile, trust.OverridesFile, ".evolving-rules", ".test-corpus", ".audit-intel-sources.yaml", ".DS_Store"}
	entries, err := os.ReadDir(tx.lib.Root)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(early, entry.Name()) })
}

// keepsBooks tells a library, which has a changelog and tables, from another
// tool's store or a plain folder, which is spared them.
func (tx *transaction) keepsBooks() bool { return exists(tx.root, library.MemoryDir) }

// createLibrary makes .memory last: until then, the next writer starts over.
func (tx *transaction) createLibrary(ctx context.Context) error {
	if err := tx.initRepository(ctx); err != nil {
		return err
	}
	for name, text := range map[string]string{".gitignore": ignoredFiles, ".gitattributes": attributes} {
		if err := errors.Join(tx.noteUncommitted(name), tx.createOnce(name, text)); err != nil {
			return err
		}
	}
	if err := tx.makeDir(tx.lib.Abs(library.ReferencesDir)); err != nil {
		return err
	}
	return errors.Join(syncDir(tx.root, "."), syncDir(tx.root, library.MemoryDir))
}

func (tx *transaction) createOnce(name, text string) error {
	if exists(tx.root, name) {
		return nil
	}
	tx.willCreate(name)
	return replace(tx.root, name, tempBeside(name), text, nil)
}

// initRepository builds the repository aside and moves it in, as half a .git
// would spoil every later commit. A library works without one.
func (tx *transaction) initRepository(ctx context.Context) error {
	if exists(tx.root, ".git") {
		return nil
	}
	aside, err := os.MkdirTemp(tx.lib.Abs(library.DerivedDir), "init-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	_, err = git.Repo{Dir: aside}.Line(ctx, "init", "--quiet", "--template=")
	switch {
	case ctx.Err() != nil, errors.Is(err, git.ErrInterrupted):
		return cmp.Or(ctx.Err(), err)
	case errors.Is(err, git.ErrNotInstalled):
		return nil // Commit says so.
	case err != nil:
		tx.options.Warn("the library has no repository: " + err.Error())
		return nil
	}
	tx.willCreate(".git")
	return os.Rename(aside+"/.git", tx.lib.Abs(".git"))
}
