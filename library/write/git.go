package write

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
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

// repository runs git in one folder.
type repository struct {
	dir    string
	gitDir string
	// distrust keeps git from running the repository's hooks: commands never come from a library.
	distrust bool
	// bulk is true for a commit of so many new files that git may stop to pack them.
	bulk bool
	// marking is true while the commit lock is held.
	marking bool
	// cutOff is true once a signal has ended a git, which may then have left its locks.
	cutOff bool
}

func (r *repository) git(ctx context.Context, input string, args ...string) (string, error) {
	options := []string{"-C", r.dir, "-c", "gc.autoDetach=false"}
	if r.distrust {
		options = append(options, "-c", "core.hooksPath="+os.DevNull, "-c", "core.fsmonitor=false")
	}
	if r.bulk {
		// Looking for deltas among unrelated files would keep the writer waiting several times as long.
		options = append(options, "-c", "pack.window=0")
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	// Within a git hook these point to another repository.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS"}, name)
	}), "LC_ALL=C")
	// An interrupt mostly lets git remove its lock files; a kill never would.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 2 * time.Second
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	err := command.Start()
	if err == nil {
		r.mark(command.Process.Pid)
		err = command.Wait()
		r.cutOff = r.cutOff || ctx.Err() != nil || command.ProcessState.ExitCode() < 0
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
	}
	return stdout.String(), nil
}

// gitWhenFree runs a git command that needs git's own locks, which a person's
// git or an editor may hold for a moment.
func (r *repository) gitWhenFree(ctx context.Context, input string, args ...string) error {
	for deadline := time.Now().Add(busyTimeout); ; time.Sleep(longestPause) {
		_, err := r.git(ctx, input, args...)
		// git's exit code is the same for every fatal error.
		if err == nil || !strings.Contains(err.Error(), ".lock': File exists") || time.Now().After(deadline) {
			return err
		}
	}
}

func (r *repository) mark(pid int) {
	if r.marking {
		// Without the mark, a kill costs the next commit only a clear error.
		_ = os.WriteFile(filepath.Join(r.gitDir, commitMarkName), []byte(strconv.Itoa(pid)), fileMode)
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
	r.marking = true
	return func() {
		r.marking = false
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

// unfinishedOperation names a merge or the like that a commit would disturb.
func (r *repository) unfinishedOperation() string {
	for _, each := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
	} {
		if _, err := os.Stat(filepath.Join(r.gitDir, each[0])); err == nil {
			return each[1]
		}
	}
	return ""
}
