package write

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/library"
)

// uncommittedDir holds a file for each writer, named <pid>-<random>, that lists
// the paths it has yet to commit.
const uncommittedDir = library.DerivedDir + "/uncommitted"

// uncommitted is the paths that a writer has written since its last commit.
// file holds them too, for the next writer if this one is killed.
type uncommitted struct {
	paths map[string]bool
	file  string
}

func newUncommitted() *uncommitted {
	return &uncommitted{map[string]bool{}, fmt.Sprintf("%s/%d-%s", uncommittedDir, os.Getpid(), rand.Text()[:8])}
}

// CommitResult says what became of a commit. With nothing to commit, or with
// commits turned off, both fields are empty.
type CommitResult struct {
	Hash string `json:"hash,omitempty"`
	// Skipped says why changes were left uncommitted.
	Skipped string `json:"skipped,omitempty"`
}

const skippedNotRoot = "the library is not the root of a git repository; `git init` in its folder makes it one"

// noteUncommitted records a path before it is written.
func (k *disk) noteUncommitted(name string) error {
	if k.options.NoCommit || strings.HasPrefix(name, library.DerivedDir+"/") {
		return nil
	}
	if _, err := k.root.Lstat(k.uncommitted.file); k.uncommitted.paths[name] && err == nil {
		return nil
	}
	k.uncommitted.paths[name] = true
	if !exists(k.root, ".git") {
		return nil
	}
	if err := refuseLinks(k.root, k.uncommitted.file); err != nil {
		return err
	}
	if err := k.makeDir(k.lib.Abs(uncommittedDir)); err != nil {
		return err
	}
	k.willCreate(k.uncommitted.file)
	file, err := k.root.OpenFile(k.uncommitted.file, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(name + "\n")
	return errors.Join(err, file.Close())
}

// Commit commits the paths that this writer wrote, and those that a writer that
// has ended could not. It does so only where the library is a repository's root.
func (w *Writer) Commit(ctx context.Context, message string) (CommitResult, error) {
	if w.options.NoCommit || !w.lib.Exists() {
		return CommitResult{}, nil
	}
	// No write of this writer may come between reading its list and clearing it.
	done, err := w.takeTurn(ctx)
	if err != nil {
		return CommitResult{}, err
	}
	defer done()
	root, err := os.OpenRoot(w.lib.Root)
	if err != nil {
		return CommitResult{}, err
	}
	defer root.Close()
	if err := refuseLinks(root, w.uncommitted.file); err != nil {
		return CommitResult{}, err
	}
	adopted := w.adoptOrphans(root)
	if len(w.uncommitted.paths) == 0 {
		return CommitResult{}, nil
	}
	if !exists(root, ".git") {
		clear(w.uncommitted.paths)
		if _, err := exec.LookPath("git"); err != nil {
			return CommitResult{Skipped: git.ErrNotInstalled.Error()}, nil
		}
		return CommitResult{Skipped: skippedNotRoot}, nil
	}
	paths := slices.Sorted(maps.Keys(w.uncommitted.paths))
	result, err := w.commitPaths(ctx, root, message, paths)
	if err == nil && result.Skipped == "" {
		clear(w.uncommitted.paths)
		adopted = append(adopted, w.uncommitted.file)
	} else if len(adopted) > 0 && root.WriteFile(w.uncommitted.file, []byte(strings.Join(paths, "\n")+"\n"), fileMode) != nil {
		adopted = nil
	}
	for _, list := range adopted {
		_ = root.Remove(list) // A list that stays only names files that are already committed.
	}
	return result, err
}

// adoptOrphans takes over the paths of writers that have ended, and returns their lists' names.
func (w *Writer) adoptOrphans(root *os.Root) (adopted []string) {
	lists, _ := fs.ReadDir(root.FS(), uncommittedDir)
	for _, list := range lists {
		number, _, _ := strings.Cut(list.Name(), "-")
		if pid, err := strconv.Atoi(number); err != nil || pid <= 0 || isAlive(pid) {
			continue
		}
		name := uncommittedDir + "/" + list.Name()
		data, _ := root.ReadFile(name)
		for line := range strings.Lines(string(data)) {
			written, whole := strings.CutSuffix(line, "\n")
			if written, err := relativePath(w.lib, written); whole && err == nil {
				w.uncommitted.paths[written] = true
			}
		}
		adopted = append(adopted, name)
	}
	return adopted
}

// excludeOwnFiles keeps lock files out of `git status` in a repository that
// refshelf did not create, without touching a file that is shared.
func excludeOwnFiles(root *os.Root) {
	const exclude = ".git/info/exclude"
	for _, name := range []string{".gitignore", exclude} {
		if data, _ := root.ReadFile(name); strings.Contains(string(data), kernelLockName) {
			return
		}
	}
	if root.MkdirAll(".git/info", dirMode) == nil {
		_ = appendLines(root, exclude, ignoredFiles, synced) // Only tidiness depends on it.
	}
}

func (w *Writer) commitPaths(ctx context.Context, root *os.Root, message string, paths []string) (CommitResult, error) {
	repo, err := openRepository(ctx, w.lib.Root)
	if git.IsObstacle(err) {
		return CommitResult{Skipped: err.Error()}, nil
	} else if err != nil {
		return CommitResult{}, err
	}
	excludeOwnFiles(root)
	release, err := repo.lock(ctx, w.waiter())
	if err != nil {
		return CommitResult{}, err
	}
	defer release()
	result, err := repo.commit(ctx, message, paths, w.options.failpoint)
	if result.Hash != "" {
		if warning := repo.DetachedWarning(ctx); warning != "" {
			w.options.Warn(warning)
		}
	}
	return result, err
}

// oneLine keeps a name in a message from adding a trailer or driving a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(letter rune) bool { return unicode.IsSpace(letter) || unicode.IsControl(letter) }), " ")
}
