package notebook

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

// Committed reports a commit in the notebook's repository.
type Committed struct {
	// Hash is empty where no commit was made.
	Hash string
	// Skipped says why the changes, or some of them, are not committed.
	Skipped string
}

// Commit records the changes, and nothing else, in the notebook's repository.
//
// Committing the files by path would take along whatever the user has typed in
// them since the last commit. Instead each edit is made again to the version in
// HEAD, in an index of our own, and to the version in the user's index, so that
// their staged and unstaged work stays exactly that.
func (n *Notebook) Commit(ctx context.Context, message string, changes []Change) (Committed, error) {
	if len(changes) == 0 {
		return Committed{}, nil
	}
	git := repository{dir: n.Dir}
	if reason := git.whyNotNow(ctx); reason != "" {
		return Committed{Skipped: reason}, nil
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool { return git.ignores(ctx, c.Name) })
	scratch, err := os.MkdirTemp("", "refshelf-index-")
	if err != nil {
		return Committed{}, err
	}
	defer os.RemoveAll(scratch)
	private := repository{dir: n.Dir, index: filepath.Join(scratch, "index")}

	// Another notebook of the same repository may move HEAD, or hold the index, at any moment.
	var result Committed
	var included []Change
	err = retry(ctx, func() (err error) {
		result, included, err = private.commitOnHead(ctx, message, changes)
		return err
	})
	if err != nil || result.Hash == "" {
		return result, err
	}
	for _, change := range included {
		err = errors.Join(err, retry(ctx, func() error {
			_, err := git.stage(ctx, change)
			return err
		}))
	}
	return result, err
}

func retry(ctx context.Context, try func() error) error {
	const attempts, step = 12, 20 * time.Millisecond
	for attempt := 1; ; attempt++ {
		err := try()
		if err == nil || attempt == attempts {
			return err
		}
		select {
		case <-time.After(time.Duration(attempt) * step):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// repository runs git in dir, on the user's index unless another is named.
type repository struct{ dir, index string }

func (r repository) run(ctx context.Context, input []byte, args ...string) ([]byte, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir, command.Stdin = r.dir, bytes.NewReader(input)
	// Inside a git hook, these name the hook's repository and not the notebook's.
	command.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX"}, name)
	})
	if r.index != "" {
		command.Env = append(command.Env, "GIT_INDEX_FILE="+r.index)
	}
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		first, _, _ := strings.Cut(strings.TrimSpace(string(exit.Stderr)), "\n")
		return nil, fmt.Errorf("git %s: %s (%w)", args[0], first, err)
	}
	return output, err
}

func (r repository) line(ctx context.Context, args ...string) (string, error) {
	output, err := r.run(ctx, nil, args...)
	return strings.TrimRight(string(output), "\r\n"), err
}

func (r repository) whyNotNow(ctx context.Context) string {
	gitDir, err := r.line(ctx, "rev-parse", "--absolute-git-dir")
	if errors.Is(err, exec.ErrNotFound) {
		return "git is not installed"
	} else if err != nil {
		return "the notebook is not in a git repository"
	}
	for _, marker := range []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "BISECT_LOG", "rebase-merge", "rebase-apply"} {
		if _, err := os.Stat(filepath.Join(gitDir, marker)); err == nil {
			return "a merge, rebase or bisection is under way"
		}
	}
	if _, err := os.Stat(filepath.Join(gitDir, "index.lock")); err == nil && retry(ctx, func() error { return absent(filepath.Join(gitDir, "index.lock")) }) != nil {
		return "another git process holds the index"
	}
	for _, identity := range []string{"GIT_AUTHOR_IDENT", "GIT_COMMITTER_IDENT"} {
		if _, err := r.line(ctx, "var", identity); err != nil {
			return "git has no identity (set user.name and user.email)"
		}
	}
	return ""
}

func absent(path string) error {
	if _, err := os.Stat(path); err == nil {
		return os.ErrExist
	}
	return nil
}

func (r repository) ignores(ctx context.Context, name string) bool {
	_, err := r.line(ctx, "check-ignore", "--quiet", "--", name)
	return err == nil
}

// commitOnHead fails if HEAD moves meanwhile.
func (r repository) commitOnHead(ctx context.Context, message string, changes []Change) (result Committed, included []Change, err error) {
	head, _ := r.line(ctx, "rev-parse", "--quiet", "--verify", "HEAD") // empty on a new branch
	start, arguments := "--empty", []string{"commit-tree", "-m", message}
	if head != "" {
		start, arguments = head, append(arguments, "-p", head)
	}
	if _, err := r.line(ctx, "read-tree", start); err != nil {
		return result, nil, err
	}
	var left []string
	for _, change := range changes {
		staged, err := r.stage(ctx, change)
		if err != nil {
			return result, nil, err
		}
		if staged {
			included = append(included, change)
		} else if change.Name != StateFile && !slices.Contains(left, change.Name) {
			left = append(left, change.Name)
		}
	}
	if len(left) > 0 {
		result.Skipped = "your own version of " + strings.Join(left, " and ") + " is not committed yet"
	}
	if len(included) == 0 {
		return result, nil, nil
	}
	if sign, _ := r.line(ctx, "config", "--bool", "commit.gpgSign"); sign == "true" {
		arguments = append(arguments, "--gpg-sign")
	}
	tree, err := r.line(ctx, "write-tree")
	if err != nil {
		return result, nil, err
	}
	hash, err := r.line(ctx, append(arguments, tree)...)
	if err == nil {
		_, err = r.line(ctx, "update-ref", "-m", "commit: "+message, "HEAD", hash, head)
	}
	if err == nil {
		result.Hash = hash
	}
	return result, included, err
}

// stage makes the change to the index's version of its file. It reports false
// where that changes nothing, or where the index lacks a file that the user made.
func (r repository) stage(ctx context.Context, change Change) (bool, error) {
	entry, err := r.line(ctx, "ls-files", "--stage", "--", ":(literal)"+change.Name)
	if err != nil {
		return false, err
	}
	mode := "100644"
	var old []byte
	if fields := strings.Fields(entry); len(fields) > 2 {
		mode = fields[0]
		if old, err = r.run(ctx, nil, "cat-file", "--filters", "--path="+r.fromTop(ctx, change.Name), fields[1]); err != nil {
			return false, err
		}
	} else if !change.created {
		return false, nil
	}
	updated, err := change.Apply(old)
	if err != nil || bytes.Equal(old, updated) {
		return false, nil // the edit does not fit this version, so it waits for the user's own commit
	}
	blob, err := r.run(ctx, updated, "hash-object", "-w", "--stdin", "--path="+change.Name)
	if err != nil {
		return false, err
	}
	info := fmt.Appendf(nil, "%s %s\t%s\x00", mode, bytes.TrimSpace(blob), r.fromTop(ctx, change.Name))
	_, err = r.run(ctx, info, "update-index", "-z", "--index-info")
	return err == nil, err
}

// fromTop turns a name within the notebook into a path from the worktree's top.
func (r repository) fromTop(ctx context.Context, name string) string {
	prefix, _ := r.line(ctx, "rev-parse", "--show-prefix") // whyNotNow has found the repository
	return prefix + name
}
