package deps

import (
	"errors"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// Options configure a Project.
type Options struct {
	// CacheDir keeps large lockfiles in a form that is quick to read; "" keeps none.
	CacheDir string
	// ReadOnly uses that cache and never writes to it.
	ReadOnly bool
	// Mirrors are addresses of registries that hold only what the public ones do.
	Mirrors []string
}

// Project is the project around a folder. It is read when first asked, and
// again when one of its files has changed. It is safe for concurrent use.
type Project struct {
	start   string
	options Options

	mu   sync.Mutex
	last *Snapshot
}

// Around returns the project whose manifest is in dir, or in the nearest folder above it
// within the repository. With "" there is no project, and only the user's settings count.
func Around(dir string, options Options) *Project {
	if dir != "" {
		dir, _ = filepath.Abs(dir)
	}
	return &Project{start: dir, options: options}
}

// Folders yields the starting folder and those above it, up to the repository's root.
func (p *Project) Folders() iter.Seq[string] { return upward(p.start) }

// Read returns the project as it is now.
func (p *Project) Read() *Snapshot {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.last == nil || p.last.files.changed() {
		p.last = read(p.start, p.options)
	}
	return p.last
}

// Snapshot is what a project's files said at one moment. It must not be changed.
type Snapshot struct {
	// Dir holds the manifests. It is "" where there is no project.
	Dir string
	// Dependencies has the direct ones first, then goes by ecosystem and name.
	Dependencies []Dependency
	// Ecosystems are those that it has a manifest for.
	Ecosystems []string
	// Err names each file that could not be read. What the others say still stands.
	Err error
	// Unread are the manifests of other tools, whose dependencies are unknown.
	Unread []string

	files    *files
	settings settings
}

// manifests are the files that make a folder a project, by ecosystem. Those
// under "" are named, so that nobody takes their dependencies for known.
var manifests = map[string]string{
	Go: "go.mod go.work", NPM: "package.json", PyPI: "pyproject.toml requirements.txt", Crates: "Cargo.toml",
	"": "Pipfile setup.py environment.yml deno.json Gemfile composer.json pom.xml build.gradle build.gradle.kts mix.exs pubspec.yaml Package.swift",
}

func read(start string, options Options) *Snapshot {
	f := &files{options: options, seen: map[string]stamp{}}
	s := &Snapshot{files: f}
	for dir := range upward(start) {
		for _, ecosystem := range Ecosystems() {
			if f.first(dir, manifests[ecosystem]) != "" {
				s.Dir, s.Ecosystems = dir, append(s.Ecosystems, ecosystem)
			}
		}
		if s.Dir != "" {
			break
		}
		if other := f.first(dir, manifests[""]); other != "" {
			s.Unread = append(s.Unread, other)
		}
	}
	s.settings = readSettings(f, s.Dir)
	readers := map[string]func(*files, *settings, string) []Dependency{Go: readGo, NPM: readNPM, PyPI: readPython, Crates: readCargo}
	for _, ecosystem := range s.Ecosystems {
		if found := readers[ecosystem](f, &s.settings, s.Dir); s.Dependencies == nil {
			s.Dependencies = found
		} else {
			s.Dependencies = append(s.Dependencies, found...)
		}
	}
	for name := range strings.FieldsSeq(manifests[""]) {
		// Beside pyproject.toml or requirements.txt, setup.py seldom lists anything of its own.
		if path := filepath.Join(s.Dir, name); s.Dir != "" && (name != "setup.py" || !slices.Contains(s.Ecosystems, PyPI)) && f.exists(path) {
			s.Unread = append(s.Unread, path)
		}
	}
	for i, d := range s.Dependencies {
		s.Dependencies[i].Private = s.settings.isPrivate(d)
	}
	s.Dependencies, s.Err = distinct(s.Dependencies), errors.Join(f.problems...)
	return s
}

// Direct returns the direct dependencies.
func (s *Snapshot) Direct() []Dependency {
	if end := slices.IndexFunc(s.Dependencies, func(d Dependency) bool { return !d.Direct }); end >= 0 {
		return s.Dependencies[:end:end]
	}
	return s.Dependencies
}

// Find returns the dependency of this name, or the Go module that holds this import path.
func (s *Snapshot) Find(ecosystem, name string) (best Dependency, found bool) {
	for _, d := range s.Dependencies {
		if d.Holds(ecosystem, name) && (!found || ecosystem == Go && len(d.Name) > len(best.Name)) {
			best, found = d, true
		}
	}
	return best, found
}

// upward yields dir and the folders above it, up to the repository's root. A
// stray manifest in the home folder or above makes no project of what lies below.
func upward(start string) iter.Seq[string] {
	return func(yield func(string) bool) {
		home, _ := os.UserHomeDir()
		for dir := start; dir != "" && (dir == start || dir != home) && yield(dir) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if stampOf(filepath.Join(dir, ".git")).exists {
				return
			}
		}
	}
}
