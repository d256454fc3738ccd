package discover

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/deps"
)

// project reads the dependencies of the project around a folder, again when its manifests change.
type project struct {
	start string

	mu    sync.Mutex
	stamp string
	list  []deps.Dependency
	err   error
	// imports is read only when a Go module is asked for as a whole.
	imports func() map[string]int
}

// folders yields the starting folder and those above it, up to the repository's root.
func (p *project) folders() iter.Seq[string] {
	return func(yield func(string) bool) {
		dir, err := filepath.Abs(p.start)
		if p.start == "" || err != nil {
			return
		}
		for yield(dir) && !exists(filepath.Join(dir, ".git")) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
		}
	}
}

func (p *project) dependencies() ([]deps.Dependency, error) {
	for dir := range p.folders() {
		if stamp := manifestStamp(dir); stamp != "" {
			p.mu.Lock()
			defer p.mu.Unlock()
			if stamp != p.stamp {
				p.stamp = stamp
				p.list, p.err = deps.Read(dir)
				p.imports = sync.OnceValue(func() map[string]int { return deps.GoImports(dir) })
			}
			return p.list, p.err
		}
	}
	return nil, nil
}

// goImports counts the project's files that import each package.
func (p *project) goImports() map[string]int {
	if list, _ := p.dependencies(); !slices.ContainsFunc(list, func(d deps.Dependency) bool { return d.Ecosystem == deps.Go }) {
		return nil
	}
	p.mu.Lock()
	imports := p.imports
	p.mu.Unlock()
	return imports()
}

// manifestStamp is "" for a folder without manifests, and changes when one does.
func manifestStamp(dir string) string {
	const manifests = "go.mod package.json package-lock.json npm-shrinkwrap.json requirements.txt pyproject.toml Cargo.toml Cargo.lock"
	var stamp strings.Builder
	for name := range strings.FieldsSeq(manifests) {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			fmt.Fprintln(&stamp, dir, name, info.Size(), info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// isWanted reports whether an installed version will do, and warns where it is not the pinned one.
func (f *Finder) isWanted(c candidate, installed string) bool {
	if c.Version == "" || sameVersion(c, installed) {
		return true
	}
	if c.certainty == certain && isVersion(installed) {
		f.warn("%s %s is wanted but %s is installed, so the installed documentation is not used", c.Name, c.Version, installed)
	}
	return false
}

// sameVersion knows that Python's 2.0 is its 2.0.0.
func sameVersion(c candidate, version string) bool {
	trim := func(v string) string {
		for c.Ecosystem == deps.PyPI && strings.HasSuffix(v, ".0") {
			v = strings.TrimSuffix(v, ".0")
		}
		return strings.ToLower(v)
	}
	return trim(c.Version) == trim(version)
}

func isVersion(text string) bool {
	return text != "" && len(text) < 100 && strings.Trim(strings.ToLower(text), "0123456789abcdefghijklmnopqrstuvwxyz.+-_!") == ""
}

// repoMemory carries the repository that one stage learned of a package to the next, which searches its issues.
type repoMemory struct {
	mu     sync.Mutex
	byName map[string][]string
}

func (m *repoMemory) remember(c candidate, repos []string) {
	const most = 1024
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.byName == nil || len(m.byName) >= most {
		m.byName = map[string][]string{}
	}
	if len(repos) > 0 {
		m.byName[c.Ecosystem+"/"+c.Name] = repos
	}
}

func (m *repoMemory) of(packages []candidate) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	var repos []string
	for _, c := range packages {
		repos = slices.Concat(repos, m.byName[c.Ecosystem+"/"+c.Name])
	}
	return repos
}
