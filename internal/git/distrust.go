package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ErrNotOwn means that a commit in a folder would be written somewhere else.
var ErrNotOwn = errors.New("its .git leads elsewhere")

// Distrusting returns a Repo that runs no command which the repository itself
// names: no hook, filter, monitor or signing program, and no transport. The
// user's global and system settings hold, filters and signing included.
func Distrusting(ctx context.Context, dir string) (Repo, error) {
	r := inert(dir)
	output, err := r.Run(ctx, "", "config", "--list", "--show-scope", "-z")
	if err != nil {
		return Repo{}, err
	}
	users := map[string]string{}
	var own []string
	for pair := range slices.Chunk(Split(output), 2) {
		key, value, hasValue := strings.Cut(pair[len(pair)-1], "\n")
		key = strings.Replace(key, "gpg.openpgp.program", "gpg.program", 1) // two names for one setting
		switch {
		case pair[0] == "local" || pair[0] == "worktree":
			own = append(own, key)
		case hasValue:
			users[key] = value
		default:
			users[key] = "true"
		}
	}
	for _, key := range own {
		usual, isCommand := commandSetting(key)
		switch {
		case !isCommand:
			continue
		case strings.Contains(key, "="): // -c could not name it.
			return Repo{}, fmt.Errorf("the repository in %s has a setting with a command that can't be turned off; remove it from .git/config", dir)
		case strings.HasPrefix(key, "gpg."): // Signing that leans on that program goes with it.
			r = r.With("commit.gpgSign=" + cmp.Or(users["commit.gpgsign"], "false"))
		case strings.HasPrefix(key, "gc."): // Its hooks add up, so no tidying may start.
			r = r.With("gc.auto=0", "maintenance.auto=false")
		case strings.HasPrefix(key, "hook."):
			r = r.With(strings.TrimSuffix(key, "command") + "enabled=false")
		}
		r = r.With(key + "=" + cmp.Or(users[key], usual))
	}
	return r, nil
}

// inert is enough for a command that reads no file's content.
func inert(dir string) Repo {
	return Repo{Dir: dir, variables: []string{"GIT_ALLOW_PROTOCOL=none", "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0"}}.
		With("core.hooksPath="+os.DevNull, "core.fsmonitor=", "diff.ignoreSubmodules=all", "log.showSignature=false")
}

// Isolated returns a Repo that knows nobody's settings, runs no hook, asks for no password, and speaks only plain HTTP, without a proxy.
func Isolated(dir string) Repo {
	return Repo{Dir: dir, variables: []string{"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_COUNT=0", "GIT_CONFIG_PARAMETERS=",
		"GIT_ALLOW_PROTOCOL=http", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS=", "no_proxy=*", "NO_PROXY=*"}}.
		With("core.hooksPath="+os.DevNull, "http.followRedirects=false", "gc.auto=0", "maintenance.auto=false")
}

// commandSetting reports whether a key names a command, or a place to write to,
// that staging, committing or tidying up may use. usual is git's own value.
func commandSetting(key string) (usual string, is bool) {
	if usual, is = map[string]string{"gpg.program": "gpg", "gpg.x509.program": "gpgsm", "gpg.ssh.program": "ssh-keygen"}[key]; is {
		return usual, true
	}
	name := key[strings.LastIndexByte(key, '.')+1:]
	return "", slices.Contains([]string{"clean", "smudge", "process", "textconv", "recentobjectshook", "repackfilterto", "cmd"}, name) || strings.HasSuffix(name, "command")
}

// CheckOwn fails with [ErrNotOwn] unless the folder is the top of a repository,
// worktree or submodule that knows it as such, and that no link leads out of.
func (r Repo) CheckOwn(ctx context.Context, place Place) error {
	dotGit := filepath.Join(r.Dir, ".git")
	info, err := os.Lstat(dotGit)
	if err != nil {
		return err
	}
	var isOwn bool
	switch {
	case !isSame(place.Top, r.Dir):
	case !isSame(place.GitDir, place.CommonDir):
		// A worktree is listed in its repository, which points back.
		back, _ := os.ReadFile(filepath.Join(place.GitDir, "gitdir"))
		pointer := strings.TrimSpace(string(back))
		if !filepath.IsAbs(pointer) {
			pointer = filepath.Join(place.GitDir, pointer)
		}
		isOwn = isSame(filepath.Dir(place.GitDir), filepath.Join(place.CommonDir, "worktrees")) && isSame(filepath.Dir(pointer), r.Dir)
	case info.IsDir():
		isOwn = isSame(place.GitDir, dotGit)
	default:
		// A submodule's repository names its folder, and Top is then that folder.
		named, err := r.Line(ctx, "config", "--local", "--default=", "core.worktree")
		if err != nil {
			return err
		}
		isOwn = named != ""
	}
	if !isOwn {
		return fmt.Errorf("%w: to a repository that does not know this folder as its worktree or submodule", ErrNotOwn)
	}
	return refuseLinks(place.CommonDir)
}

func isSame(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// refuseLinks looks wherever a commit writes through a link.
func refuseLinks(gitDir string) error {
	return fs.WalkDir(os.DirFS(gitDir), ".", func(name string, entry fs.DirEntry, err error) error {
		isUnused := slices.Contains([]string{"hooks", "modules", "lfs"}, name)
		switch {
		case err != nil: // Another git's file may have gone again.
		case entry.Type()&fs.ModeSymlink != 0 && !isUnused:
			return fmt.Errorf("%w: %s is a symbolic link", ErrNotOwn, filepath.Join(gitDir, name))
		case entry.IsDir() && (isUnused || len(name) == len("objects/00") && strings.HasPrefix(name, "objects/")):
			return fs.SkipDir
		}
		return nil
	})
}
