package library

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/rules"
	"github.com/refshelf/refshelf/sanitize"
)

// Format is the newest version of the reference format that this package knows.
const Format = 1

// Folders and files of a library, relative to its root.
const (
	MemoryDir           = ".memory"
	ReferencesDir       = ".memory/.references"
	ArchiveDir          = ".memory/.references/.archive"
	TypeProfilesDir     = ".memory/.type-profiles"
	ExperiencesDir      = ".memory/.experiences"
	PatternsDir         = ".memory/.thinking/patterns"
	DerivedDir          = ".refshelf"
	ChangelogArchiveDir = ".changelog-archive"

	SummaryFile        = ".memory/.references/.summary.md"
	ReferenceIndexFile = ".memory/.references/.index.md"
	MasterIndexFile    = ".master-index.md"
	ChangelogFile      = ".changelog"
	RelationsFile      = ".relations.jsonl"
	IOCFile            = ".ioc.md"

	// StoreIndexName is the list of entries in each domain folder of a YAML store.
	StoreIndexName = "_index.yaml"
)

const (
	defaultName = ".library"
	yamlStore   = "project-refs"
	promptStore = ".meta-cc/prompts/library"
	exportsDir  = "exports"
)

// Library is one folder of entries. It is safe for concurrent use.
type Library struct {
	// Root is the library's absolute path.
	Root string

	sanitizerOnce sync.Once
	sanitizer     *sanitize.Sanitizer
	sanitizerErr  error
	ruleProblems  []error

	storeIndexes storeIndexCache
	project      *deps.Project
}

// Open returns the library in dir, which may be the store itself or the project
// that holds it. The folder need not exist, and Open does not create it.
func Open(dir string) (*Library, error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return nil, fmt.Errorf("open the library %s: %w", dir, err)
	}
	info, err := os.Stat(root)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return &Library{Root: root}, nil
	case err != nil:
		return nil, WithHint(fmt.Errorf("open the library: %w", err), "Name a folder that you can read with --library.")
	case !info.IsDir():
		return nil, WithHint(fmt.Errorf("the library %s is a file, not a folder", root), "Name the library's folder with --library.")
	}
	return &Library{Root: storeIn(root)}, nil
}

// storeIn returns the one store that a project holds. A folder with several
// stores, or with none, is itself the library.
func storeIn(dir string) string {
	if isDir(dir, MemoryDir) {
		return dir
	}
	if isDir(dir, defaultName, MemoryDir) {
		return filepath.Join(dir, defaultName)
	}
	hasYAML, hasPrompts := isDir(dir, yamlStore), isDir(dir, promptStore)
	if hasYAML == hasPrompts {
		return dir
	}
	for _, other := range []string{"skills", "agents", ".claude/skills", ".claude/agents"} {
		if isDir(dir, other) {
			return dir
		}
	}
	if hasYAML {
		return filepath.Join(dir, yamlStore)
	}
	return filepath.Join(dir, promptStore)
}

func isDir(parts ...string) bool {
	info, err := os.Stat(filepath.Join(parts...))
	return err == nil && info.IsDir()
}

// Exists reports whether the library's folder is there.
func (l *Library) Exists() bool { return isDir(l.Root) }

// Abs returns the absolute form of a path relative to the library.
func (l *Library) Abs(path string) string { return filepath.Join(l.Root, filepath.FromSlash(path)) }

// ExportsDir returns the folder, relative to the library, in which exports belong.
func (l *Library) ExportsDir() string {
	if !isDir(l.Root, MemoryDir) && isDir(l.Root, yamlStore) {
		return yamlStore + "/" + exportsDir
	}
	return exportsDir
}

// FS returns the library's files. It follows no link out of the library.
func (l *Library) FS() fs.FS { return rootedFS(l.Root) }

type rootedFS string

func (root rootedFS) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	file, err := os.OpenInRoot(string(root), filepath.FromSlash(name))
	if err != nil {
		return nil, err
	}
	return file, nil
}

// ReadFile returns the bytes of a file in the library.
func (l *Library) ReadFile(path string) ([]byte, error) {
	return fs.ReadFile(l.FS(), path)
}

// ReadOptional is ReadFile that gives nil, and no error, for a missing file.
func (l *Library) ReadOptional(path string) ([]byte, error) {
	data, err := l.ReadFile(path)
	return data, ignoreMissing(err)
}

// ReadText returns a file's text as [text.Decode] gives it, and "" for a missing
// file. verbatim is true if the file's bytes are just that text.
func (l *Library) ReadText(path string) (content string, verbatim bool, err error) {
	file, err := l.FS().Open(path)
	if err != nil {
		return "", true, ignoreMissing(err)
	}
	defer file.Close()
	// Every write reads the tables, and copying them is most of what that costs.
	var raw strings.Builder
	if info, err := file.Stat(); err == nil {
		raw.Grow(int(info.Size()))
	}
	if _, err := io.Copy(&raw, file); err != nil {
		return "", false, err
	}
	if content = raw.String(); text.IsClean(content) {
		return content, true, nil
	}
	return text.Decode([]byte(content)), false, nil
}

// readBounded returns a file's bytes, or none if there are more than limit.
func (l *Library) readBounded(path string, limit int64) ([]byte, fs.FileInfo, error) {
	file, err := l.FS().Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Size() > limit {
		return nil, info, err
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	_, err = data.ReadFrom(io.LimitReader(file, limit))
	return data.Bytes(), info, err
}

// Sanitizer returns a sanitizer with the built-in rules and the library's active ones.
func (l *Library) Sanitizer() (*sanitize.Sanitizer, error) {
	l.sanitizerOnce.Do(func() {
		var own []rules.Rule
		own, l.ruleProblems = rules.LoadLibrary(l.FS())
		l.sanitizer, l.sanitizerErr = sanitize.New(own...)
	})
	return l.sanitizer, l.sanitizerErr
}

// RuleProblems returns an error for each of the library's rules that
// [Library.Sanitizer] had to leave out.
func (l *Library) RuleProblems() []error {
	_, _ = l.Sanitizer() // Its error goes to its own callers.
	return l.ruleProblems
}
