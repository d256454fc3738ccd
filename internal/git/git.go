// Package git is the one place that runs git. Start with [Repo], or with [Distrusting]
// for a folder that may be a stranger's.
package git

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Why git did nothing, where that is no fault of the command's.
var (
	ErrNotInstalled = errors.New("git is not installed")
	ErrNoRepository = errors.New("the folder is not a git repository")
	ErrNoIdentity   = errors.New("git has no identity; set user.name and user.email with `git config --global`")
	// ErrInterrupted means that a signal ended git. Ctrl-C reaches it before it ends our context.
	ErrInterrupted = fmt.Errorf("git was interrupted: %w", context.Canceled)
)

// Repo runs git in one folder, as the user has set it up there. For a folder
// that may be a stranger's, start with [Distrusting].
type Repo struct {
	Dir string
	// Index names an index file other than the user's.
	Index string
	// Started, if set, is told each git's process id.
	Started func(pid int)

	settings, variables []string
}

// With returns r with more settings, each "key=value".
func (r Repo) With(settings ...string) Repo {
	r.settings = slices.Concat(r.settings, settings)
	return r
}

// Run returns what a git command prints.
func (r Repo) Run(ctx context.Context, input string, args ...string) (string, error) {
	options := []string{"-C", r.Dir}
	for _, setting := range r.settings {
		options = append(options, "-c", setting)
	}
	command := exec.CommandContext(ctx, "git", append(options, args...)...)
	// Within a git hook these point to another repository.
	command.Env = slices.Concat(slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_LITERAL_PATHSPECS"}, name)
	}), r.variables, []string{"LC_ALL=C"})
	if r.Index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+r.Index)
	}
	// An interrupt mostly lets git remove its lock files; a kill never would.
	command.Cancel = func() error { return command.Process.Signal(os.Interrupt) }
	command.WaitDelay = 2 * time.Second
	var stdout, stderr bytes.Buffer
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(input), &stdout, &stderr
	err := command.Start()
	if err == nil {
		if r.Started != nil {
			r.Started(command.Process.Pid)
		}
		err = command.Wait()
	}
	switch code := exitCode(err); {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return stdout.String(), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case errors.Is(err, exec.ErrNotFound):
		return "", ErrNotInstalled
	case code < 0 || code > 129: // by a signal, or as a shell or Windows reports one
		return "", ErrInterrupted
	case strings.Contains(stderr.String(), "not a git repository"): // Every fatal error has the same code.
		return "", ErrNoRepository
	}
	return stdout.String(), fmt.Errorf("git %s: %w: %s", args[0], err, strings.TrimSpace(stderr.String()))
}

func exitCode(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

// Line is Run for a command without input that prints one line.
func (r Repo) Line(ctx context.Context, args ...string) (string, error) {
	output, err := r.Run(ctx, "", args...)
	return strings.TrimRight(output, "\r\n"), err
}

// Join makes the input of a command with -z.
func Join(names []string) string { return strings.Join(names, "\x00") + "\x00" }

// Split reads the output of a command with -z.
func Split(output string) []string {
	return strings.FieldsFunc(output, func(r rune) bool { return r == 0 })
}

// Place is where a folder is in its repository.
type Place struct {
	GitDir, CommonDir, Top string
	// Prefix leads from Top to the folder, and is "" or ends in a slash.
	Prefix string
}

// Locate finds the repository that holds the folder.
func (r Repo) Locate(ctx context.Context) (Place, error) {
	output, err := r.Run(ctx, "", "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-toplevel", "--show-prefix")
	lines := append(strings.Split(output, "\n"), "", "", "")
	if !filepath.IsAbs(lines[1]) {
		lines[1] = filepath.Join(lines[2], lines[3], lines[1])
	}
	return Place{lines[0], lines[1], lines[2], lines[3]}, err
}

// Busy is the name of an unfinished merge or the like, which a commit would disturb.
type Busy string

func (b Busy) Error() string { return "the repository is in the middle of a " + string(b) }

// Ready returns what stands in the way of a commit, such as [Busy] or [ErrNoIdentity].
func (r Repo) Ready(ctx context.Context, place Place) error {
	for _, each := range [][2]string{
		{"rebase-merge", "rebase"}, {"rebase-apply", "rebase"}, {"MERGE_HEAD", "merge"},
		{"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"}, {"BISECT_LOG", "bisection"},
	} {
		if _, err := os.Stat(filepath.Join(place.GitDir, each[0])); err == nil {
			return Busy(each[1])
		}
	}
	for _, role := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.Line(ctx, "var", role); exitCode(err) > 0 {
			return ErrNoIdentity
		} else if err != nil {
			return err
		}
	}
	return nil
}

// IsObstacle tells the errors that only mean "no commit here and now" from failures.
func IsObstacle(err error) bool {
	_, isBusy := errors.AsType[Busy](err)
	return isBusy || errors.Is(err, ErrNotInstalled) || errors.Is(err, ErrNoRepository) || errors.Is(err, ErrNoIdentity) || errors.Is(err, ErrNotOwn)
}

// DetachedWarning says what becomes of a commit made on no branch, and is "" on a branch.
func (r Repo) DetachedWarning(ctx context.Context) string {
	if _, err := r.Line(ctx, "symbolic-ref", "--quiet", "HEAD"); exitCode(err) != 1 {
		return ""
	}
	return fmt.Sprintf("%s has a detached HEAD, so this commit is on no branch and the next checkout will lose it; keep it with `git -C %[1]q switch -c NAME`", r.Dir)
}
