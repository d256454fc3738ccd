//go:build unix

package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
)

// withoutWriteAccess takes the library's write permissions away, and returns a
// function that binds a process by them. They don't bind root, so there the
// process runs as another user, from a copy of the program that this user may run.
func (w *workspace) withoutWriteAccess() func(*exec.Cmd) *exec.Cmd {
	setModes := func(dir, file fs.FileMode) error {
		return filepath.WalkDir(w.library, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				return os.Chmod(name, dir)
			}
			return errors.Join(err, os.Chmod(name, file))
		})
	}
	w.t.Cleanup(func() { _ = setModes(0o755, 0o644) })
	if err := setModes(0o555, 0o444); err != nil {
		w.t.Fatal(err)
	}
	if os.Geteuid() != 0 {
		return func(command *exec.Cmd) *exec.Cmd { return command }
	}
	const nobody = 65534
	program := filepath.Join(w.dir, "refshelf")
	code, err := os.ReadFile(w.command().Path)
	// A process forked meanwhile would hold the copy open for writing, and so keep it from running.
	syscall.ForkLock.RLock()
	err = errors.Join(err, os.WriteFile(program, code, 0o755))
	syscall.ForkLock.RUnlock()
	if err := errors.Join(err, os.Chmod(w.dir, 0o755), os.Chmod(filepath.Dir(w.dir), 0o755)); err != nil {
		w.t.Fatal(err)
	}
	bind := func(command *exec.Cmd) *exec.Cmd {
		command.Path, command.SysProcAttr = program, &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		return command
	}
	if err := bind(w.command("--version")).Run(); err != nil {
		w.t.Skip("root can't run a process as another user here:", err)
	}
	return bind
}

func TestReadOnlyFolder(t *testing.T) {
	t.Parallel()
	w := newGitWorkspace(t)
	w.mustAppend(0)
	bind := w.withoutWriteAccess()
	before, _ := snapshot(w.library)

	w.checkRefused(bind(w.appendCommand(1)), "it is read-only")
	w.checkRefused(bind(w.command("library", "delete", "shared", "--yes")), "it is read-only")
	w.checkRefused(bind(w.command("library", "maintain")), "it is read-only")
	for _, read := range []string{"verify", "status"} {
		if output, err := bind(w.command("library", read)).CombinedOutput(); err != nil {
			t.Errorf("%s: %v\n%s", read, err, output)
		}
	}
	if after, _ := snapshot(w.library); !slices.Equal(before, after) {
		t.Error("the library changed")
	}
}
