package library

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Locate returns the library's folder, which need not exist. It is the first of:
// flag; $NB_WORKSPACES_LIBRARY; $NB_WORKSPACES_ROOT/.library; the nearest .library
// at or above workDir that holds .memory; .library at the root of the
// repository's main worktree; .library in workDir.
func Locate(flag, workDir string, getenv func(string) string) (string, error) {
	workDir, err := filepath.Abs(workDir)
	if err != nil {
		return "", fmt.Errorf("find the working folder: %w", err)
	}
	if flag != "" {
		return resolve(workDir, flag), nil
	}
	if dir := getenv("NB_WORKSPACES_LIBRARY"); dir != "" {
		return resolve(workDir, dir), nil
	}
	if dir := getenv("NB_WORKSPACES_ROOT"); dir != "" {
		return filepath.Join(resolve(workDir, dir), defaultName), nil
	}

	home := ""
	for dir := workDir; ; dir = filepath.Dir(dir) {
		if isDir(dir, defaultName, MemoryDir) {
			return filepath.Join(dir, defaultName), nil
		}
		if home == "" {
			home = mainWorktree(dir)
		}
		if dir == filepath.Dir(dir) {
			break
		}
	}
	if home == "" {
		home = workDir
	}
	dir := filepath.Join(home, defaultName)
	if isUnrelated(dir) {
		return "", WithHint(fmt.Errorf("%s is not a refshelf library: it holds other files and no %s folder", dir, MemoryDir),
			"Name a library with --library or NB_WORKSPACES_LIBRARY.")
	}
	return dir, nil
}

// LocateForReading is [Locate], but where nothing names a library and there is
// none, it takes the nearest project that holds another tool's store. Nothing
// new is written to such a store unless it is named.
func LocateForReading(flag, workDir string, getenv func(string) string) (string, error) {
	found, err := Locate(flag, workDir, getenv)
	if err == nil && (isDir(found, MemoryDir) || flag+getenv("NB_WORKSPACES_LIBRARY")+getenv("NB_WORKSPACES_ROOT") != "") {
		return found, nil
	}
	for dir, _ := filepath.Abs(workDir); ; dir = filepath.Dir(dir) {
		if isDir(dir, yamlStore) || isDir(dir, promptStore) {
			return dir, nil
		}
		if mainWorktree(dir) != "" || dir == filepath.Dir(dir) {
			return found, err
		}
	}
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}

// isUnrelated reports whether dir belongs to something else. Dot files alone
// don't say so: a block list or a queue may come before the first reference.
func isUnrelated(dir string) bool {
	entries, _ := os.ReadDir(dir) // A missing folder is free to use.
	unrelated := false
	for _, entry := range entries {
		if entry.Name() == MemoryDir {
			return false
		}
		unrelated = unrelated || !strings.HasPrefix(entry.Name(), ".")
	}
	return unrelated
}

// mainWorktree returns the root of the main worktree if dir is the root of any
// worktree, and "" otherwise. It reads git's files, as asking git would cost
// more than a whole search.
func mainWorktree(dir string) string {
	dotGit := filepath.Join(dir, ".git")
	info, err := os.Stat(dotGit)
	if err != nil {
		return ""
	}
	if info.IsDir() {
		return dir
	}
	pointer, _ := os.ReadFile(dotGit)
	gitDir, ok := strings.CutPrefix(strings.TrimSpace(string(pointer)), "gitdir: ")
	if !ok {
		return ""
	}
	gitDir = resolve(dir, gitDir)
	common, err := os.ReadFile(filepath.Join(gitDir, "commondir"))
	if err != nil {
		return dir // A submodule is its own main worktree.
	}
	commonDir := resolve(gitDir, strings.TrimSpace(string(common)))
	if filepath.Base(commonDir) != ".git" {
		return dir // A bare repository has no main worktree.
	}
	return filepath.Dir(commonDir)
}
