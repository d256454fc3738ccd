package write

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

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
	if result := must(s.Commit(t.Context(), "add")); result.Skipped != skippedNoIdentity || s.git("ls-files") != "" {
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
	if result := must(s.Commit(t.Context(), "add")); result.Skipped != skippedNoGit {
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
	t.Parallel()
	needGit(t)
	if runtime.GOOS == "windows" {
		t.Skip("the hook needs a Unix kill")
	}
	s := openShelf(t, t.TempDir())
	s.git("init", "--quiet")
	s.write("a.md", "Text.")
	s.write(".git/hooks/pre-commit", "#!/bin/sh\nrm \"$0\"\nkill -9 $PPID\n")
	s.ok(os.Chmod(s.lib.Abs(".git/hooks/pre-commit"), 0o755))
	if result, err := CommitPaths(t.Context(), s.lib.Root, "add", []string{"a.md"}); err == nil {
		t.Fatalf("git was not killed: %+v", result)
	}
	if result, err := CommitPaths(t.Context(), s.lib.Root, "add", []string{"a.md"}); result.Hash == "" {
		t.Errorf("the next commit: %v", err)
	}
}

func TestCommitPaths(t *testing.T) {
	t.Parallel()
	needGit(t)
	s := openShelf(t, t.TempDir())
	dir := s.lib.Abs("task/.working")
	s.ok(ReplaceFile(filepath.Join(dir, "[a].md"), []byte("Text.")))
	commit := func(paths ...string) CommitResult { return must(CommitPaths(t.Context(), dir, "research", paths)) }
	s.git("init", "--quiet")
	s.write(".gitignore", "*.json\n")
	s.write("task/.working/a.md", "Mine.")
	s.write("task/.working/state.json", "{}")
	s.git("add", "task/.working/a.md")
	if result := commit(filepath.Join(dir, "[a].md"), "state.json", "never-written.md"); result.Hash == "" || s.git("ls-tree", "-r", "--name-only", "HEAD") != "task/.working/[a].md" {
		t.Errorf("result %+v", result)
	}
	s.write(".git/MERGE_HEAD", s.git("rev-parse", "HEAD"))
	if result := commit("a.md"); result.Skipped == "" {
		t.Errorf("committed during a merge: %+v", result)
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
		must(CommitPaths(t.Context(), s.lib.Root, "many", paths))
		if status := s.git("status", "--porcelain"); status != want {
			t.Errorf("status is %q, want %q", status, want)
		}
		s.git("add", "mine.md")
	}
}
