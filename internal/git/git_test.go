//go:build unix

package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// folder is a repository under test.
type folder struct {
	Repo
	t *testing.T
}

func newFolder(t *testing.T) folder {
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(t.TempDir(), "config"))
	f := folder{Repo{Dir: t.TempDir()}, t}
	f.git("config", "--global", "user.name", "refshelf tests")
	f.git("config", "--global", "user.email", "tests@example.com")
	f.git("init", "--quiet")
	return f
}

func (f folder) ok(err error) {
	f.t.Helper()
	if errors.Is(err, ErrNotInstalled) {
		f.t.Skip(err)
	} else if err != nil {
		f.t.Fatal(err)
	}
}

func (f folder) git(args ...string) string {
	f.t.Helper()
	output, err := f.Line(f.t.Context(), args...)
	f.ok(err)
	return output
}

func (f folder) write(name, text string) string {
	name = filepath.Join(f.Dir, name)
	f.ok(errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(text), 0o755)))
	return name
}

func (f folder) distrusting() folder {
	r, err := Distrusting(f.t.Context(), f.Dir)
	f.ok(err)
	return folder{r, f.t}
}

func (f folder) commit(name, text string) {
	f.t.Helper()
	f.write(name, text)
	f.git("add", name)
	f.git("commit", "--quiet", "-m", name)
}

func TestARepositorysCommandsDoNotRun(t *testing.T) {
	f := newFolder(t)
	ran := filepath.Join(t.TempDir(), "ran")
	script := f.write(".git/hooks/pre-commit", "#!/bin/sh\necho \"$@\" >>"+ran+"\nexit 1\n")
	f.write(".gitattributes", "a.md filter=one\nb.md filter=Two.x\n")
	f.write(".git/included", "[filter \"Two.x\"]\nprocess = "+script+"\n")
	for _, key := range []string{"filter.one.clean", "gpg.program", "gpg.openpgp.program", "core.fsmonitor", "gc.recentObjectsHook"} {
		f.git("config", key, script+" "+key)
	}
	f.git("config", "include.path", "included")
	f.git("config", "commit.gpgSign", "true")
	f.distrusting().commit("a.md", "Text.")
	f.distrusting().commit("b.md", "Text.")
	_, err := new(Ignores).Has(t.Context(), f.Dir, filepath.Join(f.Dir, "a.md"))
	f.ok(err)
	if called, err := os.ReadFile(ran); err == nil {
		t.Errorf("these ran: %s", called)
	}
	f.git("config", "filter.a=b.clean", script)
	if _, err := Distrusting(t.Context(), f.Dir); err == nil {
		t.Error("a filter that can't be turned off was accepted")
	}
}

func TestTheUsersOwnFilterAndSigningHold(t *testing.T) {
	f := newFolder(t)
	signer := f.write("../signer", "#!/bin/sh\ncat >/dev/null\nprintf '\\n[GNUPG:] SIG_CREATED \\n' >&2\necho users-signature\n")
	f.git("config", "--global", "gpg.program", signer)
	f.git("config", "--global", "commit.gpgSign", "true")
	f.git("config", "--global", "filter.up.clean", "tr a-z A-Z")
	f.git("config", "gpg.openpgp.program", "false")
	f.git("config", "filter.up.clean", "false")
	f.write(".gitattributes", "a.md filter=up\n")
	f.distrusting().commit("a.md", "text")
	if commit, file := f.git("cat-file", "commit", "HEAD"), f.git("cat-file", "blob", "HEAD:a.md"); !strings.Contains(commit, "users-signature") || file != "TEXT" {
		t.Errorf("committed %q as\n%s", file, commit)
	}
}

func TestCheckOwn(t *testing.T) {
	f, origin := newFolder(t), newFolder(t)
	origin.commit("a.md", "Text.")
	f.commit("a.md", "Text.")
	f.git("worktree", "add", "--quiet", "worktree")
	f.git("-c", "protocol.file.allow=always", "submodule", "--quiet", "add", origin.Dir, "submodule")
	f.write("pointer/.git", "gitdir: "+origin.Dir+"/.git\n")
	f.write("copied-worktree/.git", "gitdir: "+f.Dir+"/.git/worktrees/worktree\n")
	f.write("copied-submodule/.git", "gitdir: ../.git/modules/submodule\n")
	for _, name := range []string{"common", "elsewhere", "inner-link"} {
		f.git("init", "--quiet", name)
	}
	f.write("common/.git/commondir", origin.Dir+"/.git\n")
	f.write("common/.git/gitdir", f.Dir+"/common/.git\n")
	f.git("-C", "elsewhere", "config", "core.worktree", origin.Dir)
	f.write("link/a.md", "")
	f.ok(os.Symlink(origin.Dir+"/.git", f.Dir+"/link/.git"))
	f.ok(os.Symlink(origin.Dir+"/a.md", f.Dir+"/inner-link/.git/COMMIT_EDITMSG"))

	own := []string{".", "worktree", "submodule"}
	for _, name := range append(own, "pointer", "copied-worktree", "copied-submodule", "common", "elsewhere", "link", "inner-link") {
		r := Repo{Dir: filepath.Join(f.Dir, name)}
		place, err := r.Locate(t.Context())
		f.ok(err)
		if err := r.CheckOwn(t.Context(), place); (err == nil) != slices.Contains(own, name) || err != nil && !IsObstacle(err) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestIgnored(t *testing.T) {
	f := newFolder(t)
	f.commit("docs/tracked.log", "")
	f.write(".gitignore", "private.md\nbuild/\n*.log\n")
	for _, name := range []string{"docs/a.md", "docs/private.md", "docs/build/deep/b.md"} {
		f.write(name, "")
	}
	for _, root := range []string{"", "docs"} {
		var ignores Ignores
		for name, want := range map[string]bool{"docs/a.md": false, "docs/tracked.log": false, "docs/private.md": true, "docs/build": true} {
			if got, err := ignores.Has(t.Context(), filepath.Join(f.Dir, root), filepath.Join(f.Dir, name)); err != nil || got != want {
				t.Errorf("%s under %q: %v, %v", name, root, got, err)
			}
		}
	}
	deep := filepath.Join(f.Dir, "docs/build/deep")
	if got, err := new(Ignores).Has(t.Context(), deep, filepath.Join(deep, "b.md")); err != nil || got {
		t.Errorf("in an ignored folder that was named: %v, %v", got, err)
	}
}

func TestLastCommits(t *testing.T) {
	f := newFolder(t)
	for _, each := range [][2]string{{"s/[a].md", "2020"}, {"s/b.md", "2021"}, {"s/b.md", "2022"}} {
		t.Setenv("GIT_COMMITTER_DATE", each[1]+"-01-01T00:00:00+02:00")
		f.commit(each[0], each[1])
	}
	dates, err := LastCommits(t.Context(), f.Dir+"/s", "[a].md", "b.md", "new.md")
	if err != nil || len(dates) != 2 || dates["[a].md"] != "2020-01-01T00:00:00+02:00" || dates["b.md"] != "2022-01-01T00:00:00+02:00" {
		t.Errorf("%v, %v", dates, err)
	}
}

func TestAnInterruptIsNoMissingIdentity(t *testing.T) {
	f := newFolder(t)
	t.Setenv("GIT_AUTHOR_NAME", "")
	if err := f.Ready(t.Context(), Place{GitDir: f.Dir}); !errors.Is(err, ErrNoIdentity) {
		t.Errorf("without a name: %v", err)
	}
	t.Setenv("PATH", filepath.Dir(f.write("bin/git", "#!/bin/sh\nkill -TERM $$\n")))
	if err := f.Ready(t.Context(), Place{GitDir: f.Dir}); !errors.Is(err, context.Canceled) || IsObstacle(err) {
		t.Errorf("interrupted: %v", err)
	}
}
