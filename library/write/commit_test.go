package write

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"strconv"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/library"
)

func TestCommitHoldsOnlyWhatWasWritten(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	s.write("staged.md", "Mine.")
	s.write("loose.md", "Mine.")
	s.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n")
	s.ok(os.Chmod(s.lib.Abs(".git/hooks/pre-commit"), 0o755))
	s.git("add", "staged.md")
	quiet := openShelf(t, s.lib.Root)
	quiet.options.NoCommit = true
	quiet.put(note("b", "Text."), nil, Create)

	if result := must(s.Commit(t.Context(), "first")); result.Hash != s.git("rev-parse", "HEAD") {
		t.Errorf("result %+v", result)
	}
	if status := s.git("status", "--porcelain"); status != "A  staged.md\n?? "+referencePath("b")+"\n?? loose.md" {
		t.Errorf("status:\n%s", status)
	}
	if result := must(s.Commit(t.Context(), "nothing")); result != (CommitResult{}) {
		t.Errorf("a second commit: %+v", result)
	}
}

func TestCommitOnlyAtARepositorysRoot(t *testing.T) {
	t.Parallel()
	needGit(t)
	project := openShelf(t, t.TempDir())
	project.git("init", "--quiet")
	project.write("shared/.memory/.references/old.md", "# Old\n")
	s := openShelf(t, project.lib.Abs("shared"))
	s.put(note("a", "Text."), nil, Create)
	if result := must(s.Commit(t.Context(), "add")); result.Skipped != skippedNotRoot || project.git("rev-list", "--all") != "" {
		t.Errorf("result %+v", result)
	}
}

func TestWritesWorkWithoutAnIdentity(t *testing.T) {
	needGit(t)
	s := newShelf(t)
	t.Setenv("GIT_AUTHOR_NAME", "")
	s.put(note("a", "Text."), nil, Create)
	if result := must(s.Commit(t.Context(), "add")); result.Skipped != git.ErrNoIdentity.Error() || s.git("ls-files") != "" {
		t.Errorf("result %+v", result)
	}
	t.Setenv("GIT_AUTHOR_NAME", "refshelf tests")
	t.Setenv("GIT_DIR", t.TempDir()) // As within another repository's hook.
	if result := must(s.Commit(t.Context(), "add")); result.Hash == "" {
		t.Errorf("with an identity: %+v", result)
	}
}

func TestWritesWorkWithoutGit(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	if result := must(s.Commit(t.Context(), "add")); result.Skipped != git.ErrNotInstalled.Error() {
		t.Errorf("result %+v", result)
	}
	s.isWhole()
}

func TestCommitClearsTheLocksOfAKilledGit(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	s.write(".git/"+commitMarkName, strconv.Itoa(deadPID(t)))
	s.write(".git/index.lock", "")
	s.write(".git/HEAD.lock", "")
	if result := must(s.Commit(t.Context(), "add")); result.Hash == "" {
		t.Errorf("result %+v", result)
	}
}

func TestGitEndedByASignalLeavesNoLockForGood(t *testing.T) {
	needGit(t)
	if runtime.GOOS == "windows" {
		t.Skip("the filter needs a Unix kill")
	}
	s := newShelf(t)
	s.put(note("a", "Text."), nil, Create)
	s.write(".git/info/attributes", "a.md filter=kill\n")
	s.write("../gitconfig", "[filter \"kill\"]\nclean = kill -9 $PPID\n")
	t.Setenv("GIT_CONFIG_GLOBAL", s.lib.Abs("../gitconfig"))
	if result, err := s.Commit(t.Context(), "add"); !errors.Is(err, git.ErrInterrupted) {
		t.Fatalf("git was not killed: %+v, %v", result, err)
	}
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	if result, err := s.Commit(t.Context(), "add"); result.Hash == "" {
		t.Errorf("the next commit: %v", err)
	}
}

func TestCommitSaysWhatStandsInItsWay(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := newShelf(t)
	var warnings string
	s.options.Warn = func(message string) { warnings += message }
	commit := func(topic string) string {
		s.put(note(topic, "Text."), nil, Create)
		result, err := s.Commit(t.Context(), topic)
		return fmt.Sprint(result.Skipped, warnings, err)
	}
	if said := commit("on a branch"); said != "<nil>" {
		t.Error(said)
	}
	s.git("checkout", "--quiet", "--detach")
	if said := commit("detached"); !strings.Contains(said, "detached HEAD") {
		t.Error(said)
	}
	// Without its filter, an encrypted library would be committed in the clear.
	s.write(".git/info/attributes", "*.md filter=crypt\n")
	s.git("config", "filter.crypt.clean", "cat")
	s.git("config", "filter.crypt.required", "true")
	if said := commit("secret"); !strings.Contains(said, "commit them yourself") || strings.Contains(s.git("ls-files"), "secret") {
		t.Error(said)
	}
	s.write(".git/MERGE_HEAD", s.git("rev-parse", "HEAD"))
	if said := commit("merging"); !strings.Contains(said, "middle of a merge") {
		t.Error(said)
	}
}

func TestCommitGoesToNoOtherRepository(t *testing.T) {
	t.Parallel()
	needGit(t)
	other, s := openShelf(t, t.TempDir()), openShelf(t, t.TempDir())
	other.git("init", "--quiet")
	s.write(".git", "gitdir: "+other.lib.Abs(".git")+"\n")
	s.put(note("a", "Text."), nil, Create)
	if result := must(s.Commit(t.Context(), "add")); result.Skipped == "" || other.git("ls-files")+other.git("rev-list", "--all") != "" {
		t.Errorf("result %+v", result)
	}
}

func TestTwoClonesMerge(t *testing.T) {
	t.Parallel()
	needGit(t)
	origin := newShelf(t)
	origin.put(note("shared", "Text."), nil, Create)
	must(origin.Commit(t.Context(), "start"))
	clone := openShelf(t, t.TempDir())
	clone.git("clone", "--quiet", origin.lib.Root, ".")
	for topic, s := range map[string]*shelf{"theirs": origin, "ours": clone} {
		s.put(note(topic, "Text."), nil, Create)
		must(s.Commit(t.Context(), topic))
	}
	clone.git("pull", "--quiet", "--rebase")
	clone.maintain(MaintainOptions{})
	clone.holds(library.SummaryFile, "shared.md", "theirs.md", "ours.md")
	clone.isWhole()
}
func TestALargeCommitAlsoHoldsOnlyWhatWasNamed(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := openShelf(t, t.TempDir())
	s.git("init", "--quiet")
	s.write("mine.md", "Mine.")
	for round, want := range []string{"?? mine.md", "A  mine.md"} {
		var paths []string
		for i := range manyPaths {
			paths = append(paths, strconv.Itoa(i)+".md")
			s.write(paths[i], strconv.Itoa(round))
		}
		must(must(openRepository(t.Context(), s.lib.Root)).commit(t.Context(), "many", paths, s.options.failpoint))
		if status := s.git("status", "--porcelain"); status != want {
			t.Errorf("status is %q, want %q", status, want)
		}
		s.git("add", "mine.md")
	}
}
