package write

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/git"
)

const (
	// commitLockName, in git's own folder, queues refshelf's commits.
	commitLockName = "refshelf.flock"
	// commitMarkName is there while refshelf runs git, and holds git's process id.
	commitMarkName = "refshelf.running"
	// busyTimeout is how long to wait for a git that someone else started.
	busyTimeout = 5 * time.Second
	// leftoverWindow is how soon after git's start a lock must have been made to count as that git's.
	leftoverWindow = 30 * time.Second
)

// repository is a library's git repository.
type repository struct {
	git.Repo
	gitDir string
	// cutOff is true once a signal has ended a git, which may then have left its locks.
	cutOff bool
}

// openRepository fails unless a commit can be made in dir's own repository.
func openRepository(ctx context.Context, dir string) (*repository, error) {
	repo, err := git.Distrusting(ctx, dir)
	if err != nil {
		return nil, err
	}
	place, err := repo.Locate(ctx)
	if err == nil {
		err = repo.CheckOwn(ctx, place)
	}
	if err == nil {
		err = repo.Ready(ctx, place)
	}
	return &repository{Repo: repo.With("gc.autoDetach=false", "maintenance.autoDetach=false"), gitDir: place.GitDir}, err
}

// manyPaths is the size from which a commit counts as a batch's.
const manyPaths = 256

// commit commits paths, and leaves whatever else is staged as it is.
func (r *repository) commit(ctx context.Context, message string, paths []string, failpoint func(step) error) (CommitResult, error) {
	ignored, err := r.Ignored(ctx, paths...)
	if err != nil {
		return CommitResult{}, err
	}
	if paths = filter(paths, ignored, false); len(paths) == 0 {
		return CommitResult{Skipped: "git ignores these files"}, nil
	}
	// Unlike add, update-index takes names literally and accepts a file that is gone.
	if err := r.gitWhenFree(ctx, git.Join(paths), "update-index", "--add", "--remove", "-z", "--stdin"); err != nil {
		return CommitResult{}, err
	}
	if err := failpoint(stepStaged); err != nil {
		return CommitResult{}, err
	}
	staged, err := r.Run(ctx, "", "diff", "--cached", "--name-only", "--no-renames", "--no-ext-diff", "-z")
	if paths = filter(paths, git.Split(staged), true); err != nil || len(paths) == 0 {
		return CommitResult{}, err
	}
	// git matches each named path with each file it has, so a batch's thousands
	// are named only where something else is staged too.
	args := []string{"commit", "--quiet", "--message=" + oneLine(message)}
	if len(paths) < manyPaths || len(paths) < strings.Count(staged, "\x00") {
		args = append(args, "--only", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	if len(paths) >= manyPaths {
		// git may stop to pack them, and looking for deltas among unrelated files takes several times as long.
		r.Repo = r.With("pack.window=0")
	}
	for i, name := range paths {
		paths[i] = ":(literal)" + name
	}
	if err := r.gitWhenFree(ctx, git.Join(paths), args...); err != nil {
		return CommitResult{}, err
	}
	hash, err := r.Line(ctx, "rev-parse", "HEAD")
	return CommitResult{Hash: hash}, err
}

// filter keeps the names that are among others, or with isAmong false those that are not.
func filter(names, others []string, isAmong bool) []string {
	slices.Sort(others)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		_, found := slices.BinarySearch(others, name)
		return found != isAmong
	})
}

// gitWhenFree runs a git command that needs git's own locks, which a person's
// git or an editor may hold for a moment.
func (r *repository) gitWhenFree(ctx context.Context, input string, args ...string) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(longestPause) {
		_, err := r.Run(ctx, input, args...)
		r.cutOff = r.cutOff || ctx.Err() != nil || errors.Is(err, git.ErrInterrupted)
		if err != nil && strings.Contains(err.Error(), "clean filter") {
			return fmt.Errorf("the files need a filter that only the library's .git/config names, and no command from a library is run; commit them yourself, or move the filter to your global settings: %w", err)
		}
		// git's exit code is the same for every fatal error.
		if err == nil || !strings.Contains(err.Error(), ".lock': File exists") || time.Now().After(deadline) {
			return err
		}
	}
}

// lock waits for other refshelf processes' commits, and clears up after one that was killed.
func (r *repository) lock(ctx context.Context, waiter waiter) (release func(), err error) {
	unlock, err := waiter.kernelLock(ctx, filepath.Join(r.gitDir, commitLockName), holderIn())
	if err != nil {
		return nil, err
	}
	if err := r.clearLeftovers(ctx); err != nil {
		return nil, errors.Join(err, unlock())
	}
	r.Started = func(pid int) {
		// Without the mark, a kill costs the next commit only a clear error.
		_ = os.WriteFile(filepath.Join(r.gitDir, commitMarkName), []byte(strconv.Itoa(pid)), fileMode)
	}
	return func() {
		r.Started = nil
		if !r.cutOff {
			_ = os.Remove(filepath.Join(r.gitDir, commitMarkName))
		}
		_ = unlock() // Closing the file frees the lock in any case.
	}, nil
}

// clearLeftovers removes the lock files of a git that was killed along with the
// refshelf that started it. git itself never does, and refuses to work.
func (r *repository) clearLeftovers(ctx context.Context) error {
	markPath := filepath.Join(r.gitDir, commitMarkName)
	mark, err := os.Stat(markPath)
	if err != nil {
		return nil
	}
	text, _ := os.ReadFile(markPath)
	pid, _ := strconv.Atoi(string(text))
	// A git that outlived its parent finishes by itself. One that was started just
	// before the kill is not in the mark, and is given a moment too.
	for start := time.Now(); time.Since(start) < busyTimeout; time.Sleep(5 * time.Millisecond) {
		if err := ctx.Err(); err != nil {
			return err
		}
		if (pid <= 0 || !isAlive(pid)) && (len(r.lockFiles()) == 0 || time.Since(start) > 500*time.Millisecond) {
			for _, name := range r.lockFiles() {
				if info, err := os.Stat(name); err == nil && info.ModTime().Sub(mark.ModTime()).Abs() < leftoverWindow {
					_ = os.Remove(name)
				}
			}
			break
		}
	}
	return nil
}

func (r *repository) lockFiles() []string {
	var names []string
	for _, pattern := range []string{"index.lock", "HEAD.lock", "next-index-*.lock", "refs/heads/*.lock", "refs/heads/*/*.lock", "objects/maintenance.lock"} {
		found, _ := fs.Glob(os.DirFS(r.gitDir), pattern)
		for _, name := range found {
			names = append(names, filepath.Join(r.gitDir, name))
		}
	}
	return names
}
