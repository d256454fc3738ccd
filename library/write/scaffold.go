package write

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/refshelf/refshelf/internal/files"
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
func (k *disk) prepare(ctx context.Context) error {
	if k.prepared {
		return nil
	}
	isNew := k.isNew()
	if err := k.makeDir(k.lib.Abs(library.DerivedDir)); err != nil {
		return err
	}
	if err := k.createOnce(library.DerivedDir+"/.gitignore", "*\n"); err != nil {
		return err
	}
	if isNew {
		if err := k.createLibrary(ctx); err != nil {
			return err
		}
	}
	k.prepared = true
	return nil
}

// isNew reports whether the folder holds no more than may come before a first
// write, or than a first writer that was killed may have left.
func (k *disk) isNew() bool {
	if k.keepsBooks() {
		return false
	}
	early := []string{kernelLockName, tempName, library.DerivedDir, ".queue", ".git", ".gitignore", ".gitattributes",
		trust.BlockedFile, trust.OverridesFile, ".evolving-rules", ".test-corpus", ".audit-intel-sources.yaml", ".DS_Store"}
	entries, err := os.ReadDir(k.lib.Root)
	return err == nil && !slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return !slices.Contains(early, entry.Name()) })
}

// keepsBooks tells a library, which has a changelog and tables, from another
// tool's store or a plain folder, which is spared them.
func (k *disk) keepsBooks() bool { return exists(k.root, library.MemoryDir) }

// createLibrary makes .memory last: until then, the next writer starts over.
func (k *disk) createLibrary(ctx context.Context) error {
	if err := k.initRepository(ctx); err != nil {
		return err
	}
	for name, text := range map[string]string{".gitignore": ignoredFiles, ".gitattributes": attributes} {
		if err := errors.Join(k.noteUncommitted(name), k.createOnce(name, text)); err != nil {
			return err
		}
	}
	if err := k.makeDir(k.lib.Abs(library.ReferencesDir)); err != nil {
		return err
	}
	return errors.Join(files.SyncDir(k.root, "."), files.SyncDir(k.root, library.MemoryDir))
}

func (k *disk) createOnce(name, text string) error {
	if exists(k.root, name) {
		return nil
	}
	k.willCreate(name)
	return replace(k.root, name, tempBeside(name), text, nil)
}

// initRepository builds the repository aside and moves it in, as half a .git
// would spoil every later commit. A library works without one.
func (k *disk) initRepository(ctx context.Context) error {
	if exists(k.root, ".git") {
		return nil
	}
	aside, err := os.MkdirTemp(k.lib.Abs(library.DerivedDir), "init-")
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
		k.options.Warn("the library has no repository: " + err.Error())
		return nil
	}
	k.willCreate(".git")
	return os.Rename(aside+"/.git", k.lib.Abs(".git"))
}
