package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/library"
)

// uncommittedDir holds a file for each writer, named <pid>-<random>, that lists
// the paths it has yet to commit.
const uncommittedDir = library.DerivedDir + "/uncommitted"

// CommitResult says what became of a commit. With nothing to commit, or with
// commits turned off, both fields are empty.
type CommitResult struct {
	Hash string `json:"hash,omitempty"`
	// Skipped says why changes were left uncommitted.
	Skipped string `json:"skipped,omitempty"`
}

const (
	skippedNoGit        = "git is not installed"
	skippedNoRepository = "the folder is not a git repository"
	skippedNotRoot      = "the library is not the root of a git repository; `git init` in its folder makes it one"
	skippedNoIdentity   = "git has no identity; set user.name and user.email with `git config --global`"
)

// noteUncommitted records a path before it is written.
func (tx *transaction) noteUncommitted(name string) error {
	if tx.options.NoCommit || strings.HasPrefix(name, library.DerivedDir+"/") {
		return nil
	}
	if _, err := tx.root.Lstat(tx.uncommittedFile); tx.uncommitted[name] && err == nil {
		return nil
	}
	tx.uncommitted[name] = true
	if !exists(tx.root, ".git") {
		return nil
	}
	if err := tx.refuseLinks(tx.uncommittedFile); err != nil {
		return err
	}
	if err := tx.makeDir(tx.lib.Abs(uncommittedDir)); err != nil {
		return err
	}
	tx.willCreate(tx.uncommittedFile)
	file, err := tx.root.OpenFile(tx.uncommittedFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, fileMode)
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
	select {
	case w.turn <- struct{}{}:
		defer func() { <-w.turn }()
	case <-ctx.Done():
		return CommitResult{}, ctx.Err()
	}
	root, err := os.OpenRoot(w.lib.Root)
	if err != nil {
		return CommitResult{}, err
	}
	defer root.Close()
	adopted := w.adoptOrphans(root)
	if len(w.uncommitted) == 0 {
		return CommitResult{}, nil
	}
	if !exists(root, ".git") {
		clear(w.uncommitted)
		if _, err := exec.LookPath("git"); err != nil {
			return CommitResult{Skipped: skippedNoGit}, nil
		}
		return CommitResult{Skipped: skippedNotRoot}, nil
	}
	excludeOwnFiles(root)
	paths := slices.Sorted(maps.Keys(w.uncommitted))
	result, err := commit(ctx, &repository{dir: w.lib.Root, distrust: true}, w.waiter(), message, paths, w.options.failpoint)
	if err == nil && result.Skipped == "" {
		clear(w.uncommitted)
		adopted = append(adopted, w.uncommittedFile)
	} else if len(adopted) > 0 && root.WriteFile(w.uncommittedFile, []byte(strings.Join(paths, "\n")+"\n"), fileMode) != nil {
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
				w.uncommitted[written] = true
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
		_ = appendLines(root, exclude, ignoredFiles) // Only tidiness depends on it.
	}
}

// CommitPaths commits the named files, absolute or relative to repoDir, in the
// repository that holds repoDir. Whatever else is staged stays staged.
func CommitPaths(ctx context.Context, repoDir, message string, paths []string) (CommitResult, error) {
	relative := make([]string, len(paths))
	for i, name := range paths {
		if filepath.IsAbs(name) {
			var err error
			if name, err = filepath.Rel(repoDir, name); err != nil {
				return CommitResult{}, err
			}
		}
		relative[i] = filepath.ToSlash(filepath.Clean(name))
	}
	if len(relative) == 0 {
		return CommitResult{}, nil
	}
	waiter := waiter{timeout: DefaultLockTimeout, warn: func(string) {}}
	return commit(ctx, &repository{dir: repoDir}, waiter, message, relative, func(step) error { return nil })
}

// manyPaths is the size from which a commit counts as a batch's.
const manyPaths = 256

func commit(ctx context.Context, repo *repository, waiter waiter, message string, paths []string, failpoint func(step) error) (CommitResult, error) {
	paths, skipped, err := repo.locate(ctx, paths)
	if skipped != "" || err != nil {
		return CommitResult{Skipped: skipped}, err
	}
	release, err := repo.lock(ctx, waiter)
	if err != nil {
		return CommitResult{}, err
	}
	defer release()

	ignored, _ := repo.git(ctx, nulList(paths), "check-ignore", "-z", "--stdin") // It fails if none is.
	if paths = without(paths, nulSet(ignored), true); len(paths) == 0 {
		return CommitResult{Skipped: "git ignores these files"}, nil
	}
	// Unlike add, update-index takes names literally and accepts a file that is gone.
	if err := repo.gitWhenFree(ctx, nulList(paths), "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return CommitResult{}, err
	}
	if err := failpoint(stepStaged); err != nil {
		return CommitResult{}, err
	}
	staged, err := repo.git(ctx, "", "diff", "--cached", "--name-only", "--no-renames", "-z")
	if paths = without(paths, nulSet(staged), false); err != nil || len(paths) == 0 {
		return CommitResult{}, err
	}
	// git matches each named path with each file it has, so a batch's thousands
	// are named only where something else is staged too.
	args := []string{"commit", "--quiet", "--message=" + oneLine(message)}
	if len(paths) < manyPaths || len(paths) < strings.Count(staged, "\x00") {
		args = append(args, "--only", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	repo.bulk = len(paths) >= manyPaths
	for i, name := range paths {
		paths[i] = ":(literal)" + name
	}
	err = repo.gitWhenFree(ctx, nulList(paths), args...)
	if err != nil {
		return CommitResult{}, err
	}
	hash, err := repo.git(ctx, "", "rev-parse", "HEAD")
	return CommitResult{Hash: strings.TrimSpace(hash)}, err
}

// locate moves to the repository's root and returns paths as seen from there,
// or the reason why nothing can be committed.
func (r *repository) locate(ctx context.Context, paths []string) (fromRoot []string, skipped string, err error) {
	output, err := r.git(ctx, "", "rev-parse", "--absolute-git-dir", "--show-toplevel", "--show-prefix")
	lines := strings.Split(output, "\n")
	switch {
	case ctx.Err() != nil:
		return nil, "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return nil, skippedNoGit, nil
	case err != nil && strings.Contains(err.Error(), "not a git repository"):
		return nil, skippedNoRepository, nil
	case err != nil:
		return nil, "", err
	case len(lines) < 3:
		return nil, "", fmt.Errorf("git rev-parse printed %q", output)
	case r.distrust && lines[2] != "":
		return nil, skippedNotRoot, nil
	}
	r.gitDir, r.dir = lines[0], lines[1]
	if operation := r.unfinishedOperation(); operation != "" {
		return nil, "the repository is in the middle of a " + operation, nil
	}
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.git(ctx, "", "var", role); err != nil {
			return nil, skippedNoIdentity, ctx.Err()
		}
	}
	for _, name := range paths {
		fromRoot = append(fromRoot, filepath.ToSlash(filepath.Join(lines[2], name)))
	}
	return fromRoot, "", nil
}

func nulList(names []string) string { return strings.Join(names, "\x00") + "\x00" }

func nulSet(list string) map[string]bool {
	set := map[string]bool{}
	for name := range strings.SplitSeq(list, "\x00") {
		set[name] = true
	}
	return set
}

// without drops the names that are in set, or with inSet false those that are not.
func without(names []string, set map[string]bool, inSet bool) []string {
	return slices.DeleteFunc(names, func(name string) bool { return set[name] == inSet })
}

// oneLine keeps a name in a message from adding a trailer or driving a terminal.
func oneLine(text string) string {
	return strings.Join(strings.FieldsFunc(text, func(letter rune) bool { return unicode.IsSpace(letter) || unicode.IsControl(letter) }), " ")
}
