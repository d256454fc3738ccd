package library

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
)

// File is a searchable file.
type File struct {
	Path string // relative to the library, with slashes
	Size int64
	// ModTime of a YAML reference is the later of its own and its _index.yaml's,
	// which holds its search text. Compare it with [Library.Stat]'s.
	ModTime time.Time
}

// Walk calls visit for every searchable file: a folder's files by name, then its
// folders. Symbolic links and folders that can't be read are passed over. A
// missing library is empty.
func (l *Library) Walk(ctx context.Context, visit func(File) error) error {
	return l.WalkFolders(ctx, nil, visit)
}

// WalkFolders is Walk that also calls enter, before listing it, for each folder
// that may hold entries; the root is ".". Either function may be nil.
func (l *Library) WalkFolders(ctx context.Context, enter func(dir string) error, visit func(File) error) error {
	if !l.Exists() {
		return nil
	}
	return l.walk(ctx, ".", enter, visit)
}

func (l *Library) walk(ctx context.Context, dir string, enter func(string) error, visit func(File) error) error {
	if enter != nil {
		if err := enter(dir); err != nil {
			return err
		}
	}
	names, folders, err := l.list(dir)
	if err != nil {
		return err
	}
	slices.Sort(names)
	slices.Sort(folders)
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return err
		}
		if visit == nil {
			break
		}
		// A file may vanish between the listing and this look at it.
		if file, err := l.Stat(name); err == nil {
			if err := visit(file); err != nil {
				return err
			}
		}
	}
	for _, folder := range folders {
		if err := l.walk(ctx, folder, enter, visit); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// ReadFolder returns what Walk finds directly in one folder, in no order; the root is ".".
// The folders, like the files, are paths relative to the library.
func (l *Library) ReadFolder(dir string) (files []File, folders []string, err error) {
	names, folders, err := l.list(dir)
	if err != nil || len(names) == 0 {
		return nil, folders, err
	}
	// Every read of the library comes here, so the system is spared each file's whole path.
	folder, err := os.OpenRoot(l.Abs(dir))
	if err != nil {
		return nil, folders, ignoreMissing(err)
	}
	defer folder.Close()
	const leastShare = 256
	share := max(leastShare, len(names)/runtime.GOMAXPROCS(0)+1)
	files = make([]File, len(names))
	var workers sync.WaitGroup
	for start := 0; start < len(names); start += share {
		workers.Go(func() {
			for i := start; i < min(start+share, len(names)); i++ {
				if info, err := folder.Lstat(path.Base(names[i])); err == nil {
					files[i], _ = l.fileOf(names[i], info)
				}
			}
		})
	}
	workers.Wait()
	// A file may vanish between the listing and the look at it.
	return slices.DeleteFunc(files, func(file File) bool { return file.Path == "" }), folders, nil
}

// list returns a folder's entries and searched folders, in no order.
func (l *Library) list(dir string) (files, folders []string, err error) {
	var entries []fs.DirEntry
	folder, err := os.Open(l.Abs(dir))
	if err == nil {
		entries, err = folder.ReadDir(-1)
		folder.Close()
	}
	if errors.Is(err, fs.ErrNotExist) || dir != "." && errors.Is(err, fs.ErrPermission) {
		return nil, nil, nil
	}
	holdsEntries, prefix := holdsEntries(dir), strings.TrimPrefix(dir+"/", "./")
	for _, entry := range entries {
		switch child := prefix + entry.Name(); {
		case entry.IsDir() && isSearchedDir(child):
			folders = append(folders, child)
		case holdsEntries && entry.Type().IsRegular() && l.isEntryName(child):
			files = append(files, child)
		}
	}
	return files, folders, err
}

// Stat returns what Walk would report for a path. Anything but a regular file
// counts as missing.
func (l *Library) Stat(name string) (File, error) {
	info, err := os.Lstat(l.Abs(name))
	if err != nil {
		return File{}, err
	}
	return l.fileOf(name, info)
}

func (l *Library) fileOf(name string, info fs.FileInfo) (File, error) {
	if !info.Mode().IsRegular() {
		return File{}, &fs.PathError{Op: "stat", Path: name, Err: fs.ErrNotExist}
	}
	file := File{Path: name, Size: info.Size(), ModTime: info.ModTime()}
	if isYAML(name) {
		if list, err := os.Lstat(l.Abs(storeIndexPath(name))); err == nil && list.ModTime().After(file.ModTime) {
			file.ModTime = list.ModTime()
		}
	}
	return file, nil
}

// Searchable reports whether Walk would visit a file at this path.
func (l *Library) Searchable(name string) bool {
	if !fs.ValidPath(name) || !holdsEntries(path.Dir(name)) || !l.isEntryName(name) {
		return false
	}
	for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
		if !isSearchedDir(dir) {
			return false
		}
	}
	return true
}

// isSearchedDir judges a folder whose parent is searched.
func isSearchedDir(dir string) bool {
	switch dir {
	case MemoryDir, ReferencesDir, TypeProfilesDir, ExperiencesDir, ".memory/.thinking", PatternsDir,
		".meta-cc", ".meta-cc/prompts", promptStore, ".claude", ".claude/skills", ".claude/agents":
		return true
	case exportsDir, yamlStore + "/" + exportsDir:
		return false
	}
	name := path.Base(dir)
	return holdsEntries(path.Dir(dir)) && name[0] != '.' && name != "node_modules"
}

// holdsEntries is false for the folders that are entered only to reach a store.
func holdsEntries(dir string) bool {
	return !slices.Contains([]string{".memory/.thinking", ".meta-cc", ".meta-cc/prompts", ".claude"}, dir)
}

func (l *Library) isEntryName(name string) bool {
	base := path.Base(name)
	if base[0] == '.' {
		return false
	}
	if isYAML(name) {
		return base[0] != '_' && l.isStoreDomain(path.Dir(name))
	}
	return IsMarkdown(name)
}

// isStoreDomain tells a YAML store's folder from one that holds settings.
func (l *Library) isStoreDomain(dir string) bool {
	abs := l.Abs(dir)
	if filepath.Base(filepath.Dir(abs)) == yamlStore || slices.Contains([]string{"design", "architecture", "content", "competitive"}, dir) {
		return true
	}
	_, err := os.Lstat(filepath.Join(abs, StoreIndexName))
	return err == nil
}

// IsMarkdown reports whether a file's name marks it as Markdown.
func IsMarkdown(name string) bool { return hasExtension(name, ".md", ".markdown", ".mdx") }

func isYAML(name string) bool { return hasExtension(name, ".yaml", ".yml") }

func hasExtension(name string, extensions ...string) bool {
	return slices.Contains(extensions, strings.ToLower(path.Ext(name)))
}

// Stem returns a file's name without folder and ending.
func Stem(name string) string {
	base := path.Base(name)
	return strings.TrimSuffix(base, path.Ext(base))
}
