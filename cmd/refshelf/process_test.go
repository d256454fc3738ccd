package main

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// isolatedVariables keep a process away from the user's settings, and off the
// network: it may reach loopback, and everything else meets a dead loopback proxy.
func isolatedVariables(home string) []string {
	return []string{
		"HOME=" + home, "XDG_CONFIG_HOME=" + filepath.Join(home, ".config"), "XDG_CACHE_HOME=" + filepath.Join(home, ".cache"),
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=refshelf tests", "GIT_AUTHOR_EMAIL=tests@example.com",
		"GIT_COMMITTER_NAME=refshelf tests", "GIT_COMMITTER_EMAIL=tests@example.com",
		"REFSHELF_ALLOW_HOSTS=127.0.0.1", "HTTP_PROXY=http://127.0.0.1:1", "HTTPS_PROXY=http://127.0.0.1:1",
		// A program built with -race otherwise sleeps for a second at exit.
		"GORACE=atexit_sleep_ms=0",
	}
}

// workspace is a folder with a library of its own, in which a test runs real processes.
type workspace struct {
	t       *testing.T
	dir     string
	library string
	env     []string
}

func newWorkspace(t *testing.T) *workspace {
	t.Helper()
	dir := t.TempDir()
	library := filepath.Join(dir, ".library")
	env := append(isolatedVariables(filepath.Join(dir, ".home")), "PATH="+os.Getenv("PATH"), "NB_WORKSPACES_LIBRARY="+library)
	return &workspace{t: t, dir: dir, library: library, env: env}
}

// command returns a refshelf process that has not been started.
func (w *workspace) command(args ...string) *exec.Cmd {
	command := exec.CommandContext(w.t.Context(), "refshelf", args...)
	command.Dir = w.dir
	command.Env = append([]string{}, w.env...)
	return command
}

type outcome struct {
	stdout, stderr string
	code           int
}

// run runs refshelf to its end. It may be called from any goroutine.
func (w *workspace) run(args ...string) outcome {
	w.t.Helper()
	var stdout, stderr bytes.Buffer
	command := w.command(args...)
	command.Stdout, command.Stderr = &stdout, &stderr
	err := command.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		w.t.Errorf("refshelf %q: %v", args, err)
	}
	return outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

// mustRun returns the output of a command that has to succeed.
func (w *workspace) mustRun(args ...string) string {
	w.t.Helper()
	got := w.run(args...)
	if got.code != 0 {
		w.t.Fatalf("refshelf %q: exit %d\n%s%s", args, got.code, got.stdout, got.stderr)
	}
	return got.stdout
}

// write saves a file under the workspace and returns its path.
func (w *workspace) write(name, content string) string {
	w.t.Helper()
	path := filepath.Join(w.dir, name)
	if err := writeFile(path, content); err != nil {
		w.t.Fatal(err)
	}
	return path
}

func writeFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(content), 0o644)
}

// snapshot lists everything under dir with its time and hash. A missing dir gives no lines.
func snapshot(dir string) ([]string, error) {
	var lines []string
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content []byte
		if info.Mode().IsRegular() {
			if content, err = os.ReadFile(path); err != nil {
				return err
			}
		}
		lines = append(lines, fmt.Sprintf("%s %d %x", path[len(dir):], info.ModTime().UnixNano(), sha256.Sum256(content)))
		return nil
	})
	if errors.Is(err, fs.ErrNotExist) && len(lines) == 0 {
		return nil, nil
	}
	return lines, err
}
