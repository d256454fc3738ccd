package discover

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/tsdoc"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// machine finds installed packages for one question. Their manuals are mostly cached,
// so it reads no more than tells which version of a package lies where.
type machine struct {
	*Finder
	now     *deps.Snapshot
	folders []string
	// pinned maps "ecosystem/name" to the project's versions of that package.
	pinned func() map[string][]string
	python func() *pythonEnvironment
	crates func() []string
	// realPaths spares packages the links of the folders that they share.
	realPaths sync.Map
}

func (f *Finder) machine(now *deps.Snapshot) *machine {
	m := &machine{Finder: f, now: now, folders: slices.Collect(f.project.Folders())}
	m.python, m.crates = sync.OnceValue(m.findPython), sync.OnceValue(m.crateFolders)
	m.pinned = sync.OnceValue(func() map[string][]string {
		versions := make(map[string][]string, len(m.now.Dependencies))
		for _, d := range m.now.Dependencies {
			if key := d.Ecosystem + "/" + d.Name; d.Version != "" {
				versions[key] = append(versions[key], d.Version)
			}
		}
		return versions
	})
	return m
}

var localProviders = map[string]string{deps.Go: "go", deps.NPM: "node", deps.PyPI: "python", deps.Crates: "cargo"}

// installed returns the provider of an ecosystem's packages and standard library.
func (f *Finder) installed(ecosystem string) func(*topic) ([]Lead, error) {
	return func(t *topic) ([]Lead, error) {
		m := sync.OnceValue(func() *machine { return f.machine(t.project) })
		leads, err := f.eachPackage(t, ecosystem, func(c candidate) ([]Lead, error) {
			// In a project, a word alone is no reason to search another language's packages.
			if c.unplaced && len(m().now.Ecosystems) > 0 && !slices.Contains(m().now.Ecosystems, ecosystem) {
				return nil, nil
			}
			return m().manual(c), nil
		})
		if f.asksForLibrary(t, ecosystem) {
			for _, lead := range m().standardLibrary(ecosystem) {
				lead.Subject, leads = t.subject(), append(leads, lead)
			}
		}
		return leads, err
	}
}

// asksForLibrary reports whether a topic is about a language and none of its packages, or spells out a part of Go's library.
func (f *Finder) asksForLibrary(t *topic, ecosystem string) bool {
	if ecosystem == deps.Go && (len(t.ecosystems) == 0 || t.isAbout(deps.Go)) && slices.ContainsFunc(t.names, f.isInGoLibrary) {
		return true
	}
	// Python's docstrings and Node's types say far less than their sites, for which they stand in.
	return t.isAbout(ecosystem) && (ecosystem == deps.Go || f.options.Offline) && !t.namesAPackage()
}

// Defaults returns the installed manuals in which to look for a question that names no
// package: the project's direct dependencies, and the standard library of its language.
func (f *Finder) Defaults(context.Context) (leads []Lead) {
	m := f.machine(f.project.Read())
	for _, ecosystem := range m.now.Ecosystems {
		if f.provider(localProviders[ecosystem]).whyNot() != "" {
			continue
		}
		var wanted []candidate
		isDirect := map[string]bool{}
		for _, d := range m.now.Dependencies {
			if c := (candidate{Dependency: d, certainty: likely, used: true}); d.Direct && d.Ecosystem == ecosystem && c.wellFormed() {
				wanted, isDirect[tsdoc.TypesOf(d.Name)] = append(wanted, c), true
			}
		}
		// A package's manual holds its types, and Node's are the standard library.
		wanted = slices.DeleteFunc(wanted, func(c candidate) bool { return isDirect[c.Name] || c.Name == nodeTypes })
		for _, lead := range slices.Concat(append(apidoc.Each(wanted, m.manual), m.standardLibrary(ecosystem))...) {
			lead.Official, leads = true, append(leads, lead)
		}
	}
	return leads
}

// manual returns the lead of a package, if it is installed at a version that will do.
func (m *machine) manual(c candidate) []Lead {
	switch c.Ecosystem {
	case deps.Go:
		return m.goModule(c)
	case deps.NPM:
		return m.nodePackage(c)
	case deps.PyPI:
		return m.pythonDistribution(c)
	}
	return m.crate(c)
}

func (m *machine) standardLibrary(ecosystem string) []Lead {
	switch ecosystem {
	case deps.Go:
		return m.goLibrary()
	case deps.NPM:
		return m.nodePackage(candidate{Dependency: deps.Dependency{Ecosystem: deps.NPM, Name: nodeTypes}})
	case deps.PyPI:
		return m.pythonLibrary()
	}
	return nil
}

// pin gives a package that was found under another name the version that the project uses.
func (m *machine) pin(c candidate, name string) candidate {
	if d, found := m.now.Find(c.Ecosystem, name); found && c.Version+c.Range == "" {
		c.Dependency, c.used = d, true
	} else {
		c.Name = name
	}
	return c
}

// realPath follows the symbolic links in an absolute path; "" if it leads nowhere.
func (m *machine) realPath(dir string) (resolved string) {
	if known, found := m.realPaths.Load(dir); found {
		resolved, _ = known.(string)
		return resolved
	}
	switch info, err := os.Lstat(dir); {
	case err != nil:
	case info.IsDir() && filepath.Dir(dir) != dir:
		resolved = filepath.Join(m.realPath(filepath.Dir(dir)), filepath.Base(dir))
	default:
		resolved, _ = filepath.EvalSymlinks(dir)
	}
	m.realPaths.Store(dir, resolved)
	return resolved
}

// folder is a package's files. No symbolic link leads out of it, and it holds nothing open between reads.
type folder string

func (dir folder) Open(name string) (fs.File, error) {
	file, err := os.OpenInRoot(string(dir), name)
	if err != nil {
		return nil, err
	}
	return file, nil
}

func (dir folder) Stat(name string) (fs.FileInfo, error) {
	root, err := os.OpenRoot(string(dir))
	if err != nil {
		return nil, err
	}
	defer root.Close()
	return root.Stat(name)
}

func packageIn(dir, name, version string) *apidoc.Package {
	return &apidoc.Package{Name: name, Version: version, Files: folder(dir), Dir: dir, Address: fetch.FileURL(dir) + "/"}
}

// editStamp changes with the files of a package that is being worked on, as a workspace's members are.
func editStamp(dir string) string {
	var sum, count int64
	_ = filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error { // What can't be listed isn't read either.
		if err != nil {
			return nil
		} else if entry.IsDir() && file != dir && (apidoc.IsForeign(entry.Name()) || entry.Name() == "target") {
			return fs.SkipDir
		} else if info, err := entry.Info(); err == nil && !entry.IsDir() {
			sum, count = sum+info.ModTime().UnixNano()+info.Size(), count+1
		}
		return nil
	})
	return fmt.Sprint(count, " files ", sum)
}

func isWithin(dir, parent string) bool {
	return strings.HasPrefix(dir+string(filepath.Separator), strings.TrimSuffix(parent, string(filepath.Separator))+string(filepath.Separator))
}
