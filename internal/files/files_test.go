package files

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"
)

func folderWith(t *testing.T, texts map[string]string) *os.Root {
	t.Helper()
	root, err := os.OpenRoot(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	for name, text := range texts {
		if err := root.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func contents(root *os.Root) string {
	texts := map[string]string{}
	entries, _ := fs.ReadDir(root.FS(), ".")
	for _, entry := range entries {
		data, _ := root.ReadFile(entry.Name())
		texts[entry.Name()] = string(data)
	}
	return fmt.Sprint(texts)
}

func TestReplaceIsAllOrNothing(t *testing.T) {
	for failure, want := range map[error]string{nil: "map[a:new]", syscall.ENOSPC: "map[a:old]"} {
		root := folderWith(t, map[string]string{"a": "old", "temp": "what a killed writer left"})
		err := Replace(root, "a", "temp", func(file *os.File) error {
			_, err := file.WriteString("new")
			if meanwhile := contents(root); meanwhile != "map[a:old temp:new]" {
				t.Errorf("while it is written, the folder has %s", meanwhile)
			}
			return errors.Join(err, failure)
		})
		if got := contents(root); got != want || !errors.Is(err, failure) || IsDiskFull(err) != (failure != nil) {
			t.Errorf("after %v: %s, %v", failure, got, err)
		}
		if err := SyncDir(root, "."); err != nil {
			t.Error(err)
		}
	}
}

func TestReplaceWritesThroughNoLink(t *testing.T) {
	root := folderWith(t, map[string]string{"other": "mine"})
	if err := errors.Join(root.Symlink("other", "a"), root.Symlink("other", "temp")); err != nil {
		t.Skip(err)
	}
	err := Replace(root, "a", "temp", func(file *os.File) error {
		_, err := file.WriteString("new")
		return err
	})
	if got := contents(root); err != nil || got != "map[a:new other:mine]" {
		t.Errorf("%s, %v", got, err)
	}
}

func TestHideFromGitLeavesTheUsersOwnList(t *testing.T) {
	for want, before := range map[string]map[string]string{"*\n": nil, "mine\n": {".gitignore": "mine\n"}} {
		dir := folderWith(t, before).Name()
		err := HideFromGit(dir)
		if got, _ := os.ReadFile(filepath.Join(dir, ".gitignore")); err != nil || string(got) != want {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
}
