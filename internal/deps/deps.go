// Package deps reads which packages a project depends on, and at which
// versions, from its manifests and lockfiles: go.mod, package.json with npm's
// lockfile, requirements.txt, and Cargo.toml with Cargo.lock.
//
// It runs no package manager and makes no request. A dependency that does not
// come from its ecosystem's registry (a path, a git address, a workspace
// member) is left out, because the registry's package of that name may be a
// stranger's.
package deps

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/refshelf/refshelf/internal/text"
)

// The values of Dependency.Ecosystem.
const (
	Go     = "go"
	NPM    = "npm"
	PyPI   = "pypi"
	Crates = "crates"
)

// Dependency is one package that a project uses.
type Dependency struct {
	Ecosystem string `json:"ecosystem"`
	// Name is the registry's name for the package, whatever alias the project gives it.
	Name string `json:"name"`
	// Version is exact and spelled as the ecosystem does ("v1.2.3" for Go).
	// It is empty where the project allows a range and has no lockfile.
	Version string `json:"version,omitempty"`
	// Direct is false for a package that only other dependencies need.
	Direct bool `json:"direct,omitempty"`
}

// Read returns the dependencies of the project in projectDir: the direct ones
// first, then by ecosystem and name. A folder without a manifest has none.
// Where a file cannot be read, the error names it, and the other ecosystems'
// dependencies are still returned.
func Read(projectDir string) ([]Dependency, error) {
	var all []Dependency
	var errs []error
	for _, read := range []func(string) ([]Dependency, error){readGo, readNPM, readPython, readCargo} {
		found, err := read(projectDir)
		all = append(all, found...)
		errs = append(errs, err)
	}
	return distinct(all), errors.Join(errs...)
}

// distinct sorts the list and keeps one entry for each version of a package,
// the direct one if there is one.
func distinct(all []Dependency) []Dependency {
	slices.SortFunc(all, func(a, b Dependency) int {
		if a.Direct != b.Direct {
			if a.Direct {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(a.Ecosystem, b.Ecosystem), cmp.Compare(a.Name, b.Name), cmp.Compare(b.Version, a.Version))
	})
	seen := map[Dependency]bool{}
	return slices.DeleteFunc(all, func(d Dependency) bool {
		d.Direct = false
		repeated := seen[d]
		seen[d] = true
		d.Version = "" // A pinned entry sorts first and stands for an unpinned one too.
		seen[d] = true
		return repeated
	})
}

// readText returns a file as UTF-8, however it was saved. A missing file is
// not found, and no error.
func readText(path string) (content []byte, found bool, err error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	return []byte(text.Decode(raw)), true, nil
}

// decodeFile reads path into the value that into points at.
func decodeFile[T any](path string, unmarshal func([]byte, any) error, into *T) (found bool, err error) {
	text, found, err := readText(path)
	if !found {
		return false, err
	}
	if err := unmarshal(text, into); err != nil {
		return false, fmt.Errorf("%s: %w", path, err)
	}
	return true, nil
}

// findUp returns the path of the first of names in dir or the nearest folder
// above it, within the repository: a workspace's members share its lockfile.
func findUp(dir string, names ...string) (string, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", false
	}
	for {
		for _, name := range names {
			if path := filepath.Join(dir, name); exists(path) {
				return path, true
			}
		}
		parent := filepath.Dir(dir)
		if parent == dir || exists(filepath.Join(dir, ".git")) {
			return "", false
		}
		dir = parent
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// members returns the folders under root that a workspace's patterns name.
func members(root string, patterns []string) []string {
	var dirs []string
	for _, pattern := range patterns {
		// The root's own name may hold pattern characters, so it is kept out of the pattern.
		matches, _ := fs.Glob(os.DirFS(root), filepath.ToSlash(filepath.Clean(pattern)))
		for _, match := range matches {
			dir := filepath.Join(root, filepath.FromSlash(match))
			if info, err := os.Stat(dir); err == nil && info.IsDir() {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}
