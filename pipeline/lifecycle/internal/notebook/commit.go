package notebook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/git"
)

// Committed reports a commit in the notebook's repository.
type Committed struct {
	// Hash is empty where no commit was made.
	Hash string
	// Skipped says why the changes, or some of them, are not committed.
	Skipped string
	// Warning says that the commit is on no branch.
	Warning string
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
	users, reason, err := openRepository(ctx, n.Dir)
	if reason != "" || err != nil {
		return Committed{Skipped: reason}, err
	}
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		ignored, _ := users.Ignored(ctx, c.Name) // If git fails, so does the commit.
		return len(ignored) > 0
	})
	scratch, err := os.MkdirTemp("", "refshelf-index-")
	if err != nil {
		return Committed{}, err
	}
	defer os.RemoveAll(scratch)
	private := users
	private.Index = filepath.Join(scratch, "index")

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
	result.Warning = users.DetachedWarning(ctx)
	for _, change := range included {
		err = errors.Join(err, retry(ctx, func() error {
			_, err := users.stage(ctx, change)
			return err
		}))
	}
	return result, err
}

func retry(ctx context.Context, try func() error) error {
	const attempts, step = 12, 20 * time.Millisecond
	for attempt := 1; ; attempt++ {
		err := try()
		if err == nil || attempt == attempts || errors.Is(err, context.Canceled) {
			return err
		}
		select {
		case <-time.After(time.Duration(attempt) * step):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// repository is the user's own, with their filters and signing.
type repository struct {
	git.Repo
	prefix string // from the worktree's top to the notebook
}

func openRepository(ctx context.Context, dir string) (r repository, whyNotNow string, err error) {
	r.Dir = dir
	place, err := r.Locate(ctx)
	if r.prefix = place.Prefix; err == nil {
		err = r.Ready(ctx, place)
	}
	switch {
	case errors.Is(err, git.ErrNoRepository):
		return r, "the notebook is not in a git repository", nil
	case git.IsObstacle(err):
		return r, err.Error(), nil
	case err == nil && retry(ctx, func() error { return absent(filepath.Join(place.GitDir, "index.lock")) }) != nil:
		return r, "another git process holds the index", ctx.Err()
	}
	return r, "", err
}

func absent(path string) error {
	if _, err := os.Stat(path); err == nil {
		return os.ErrExist
	}
	return nil
}

// commitOnHead fails if HEAD moves meanwhile.
func (r repository) commitOnHead(ctx context.Context, message string, changes []Change) (result Committed, included []Change, err error) {
	head, _ := r.Line(ctx, "rev-parse", "--quiet", "--verify", "HEAD") // empty on a new branch
	start, arguments := "--empty", []string{"commit-tree", "-m", message}
	if head != "" {
		start, arguments = head, append(arguments, "-p", head)
	}
	if _, err := r.Line(ctx, "read-tree", start); err != nil {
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
	if sign, _ := r.Line(ctx, "config", "--bool", "commit.gpgSign"); sign == "true" {
		arguments = append(arguments, "--gpg-sign")
	}
	tree, err := r.Line(ctx, "write-tree")
	if err != nil {
		return result, nil, err
	}
	hash, err := r.Line(ctx, append(arguments, tree)...)
	if err == nil {
		_, err = r.Line(ctx, "update-ref", "-m", "commit: "+message, "HEAD", hash, head)
	}
	if err == nil {
		result.Hash = hash
	}
	return result, included, err
}

// stage makes the change to the index's version of its file. It reports false
// where that changes nothing, or where the index lacks a file that the user made.
func (r repository) stage(ctx context.Context, change Change) (bool, error) {
	entry, err := r.Line(ctx, "ls-files", "--stage", "--", ":(literal)"+change.Name)
	if err != nil {
		return false, err
	}
	mode := "100644"
	var old []byte
	if fields := strings.Fields(entry); len(fields) > 2 {
		mode = fields[0]
		stored, err := r.Run(ctx, "", "cat-file", "--filters", "--path="+r.prefix+change.Name, fields[1])
		if err != nil {
			return false, err
		}
		old = []byte(stored)
	} else if !change.created {
		return false, nil
	}
	updated, err := change.Apply(old)
	if err != nil || bytes.Equal(old, updated) {
		return false, nil // the edit does not fit this version, so it waits for the user's own commit
	}
	blob, err := r.Run(ctx, string(updated), "hash-object", "-w", "--stdin", "--path="+change.Name)
	if err != nil {
		return false, err
	}
	info := fmt.Sprintf("%s %s\t%s\x00", mode, strings.TrimSpace(blob), r.prefix+change.Name)
	_, err = r.Run(ctx, info, "update-index", "-z", "--index-info")
	return err == nil, err
}
