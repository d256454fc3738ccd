package discover

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// installedGo reads the module cache and the standard library.
func (f *Finder) installedGo(_ context.Context, p *provider, t *topic) ([]Lead, error) {
	leads, err := f.eachPackage(p, t, deps.Go, func(c candidate) ([]Lead, error) { return f.cachedModule(t, c), nil })
	thirdParty := slices.ContainsFunc(leads, func(l Lead) bool { return l.Subject != t.subject() }) ||
		slices.ContainsFunc(t.packages, func(c candidate) bool { return c.certainty == certain })
	return append(f.standardLibrary(t, t.isAbout(deps.Go) && !thirdParty), leads...), err
}

// standardLibrary returns Go's own manual, with search or where the topic spells out one of its packages.
func (f *Finder) standardLibrary(t *topic, search bool) []Lead {
	spelled := slices.DeleteFunc(slices.Clone(t.names), func(word string) bool { return !strings.ContainsAny(word, "/.") })
	if !search && (len(spelled) == 0 || len(t.ecosystems) > 0 && !t.isAbout(deps.Go)) {
		return nil
	}
	library := f.tools.goLibrary()
	if library == nil {
		return nil
	}
	var dirs []string
	for _, word := range spelled {
		if !search {
			dirs = append(dirs, library.spelledOut(word)...)
		}
	}
	if !search && len(dirs) == 0 {
		return nil
	}
	return []Lead{{URL: pkgsite + "/", Title: "Go", Package: "go", Version: library.version, Ecosystem: deps.Go, Tier: trust.Trusted, Official: true,
		Parts: func() []Part { return append(library.parts(), goReferenceDocuments(f.tools.goEnv().GOROOT)...) }}}
}

func openGoLibrary(goroot string) *goSource {
	if goroot == "" || !exists(filepath.Join(goroot, "src", "fmt")) {
		return nil
	}
	text, _ := os.ReadFile(filepath.Join(goroot, "VERSION"))
	version, _, _ := strings.Cut(string(text), "\n")
	if !strings.HasPrefix(version, "go1") || !isVersion(version) {
		version = ""
	}
	return newGoSource(os.DirFS(filepath.Join(goroot, "src")), "", version, "cmd/go", "cmd/cgo", "cmd/vet", "cmd/gofmt")
}

// goReferenceDocuments returns the specification and the memory model, which ship with Go.
func goReferenceDocuments(goroot string) (parts []Part) {
	for _, document := range [][2]string{{"spec", "The Go Programming Language Specification"}, {"mem", "The Go Memory Model"}} {
		parts = append(parts, Part{URL: "https://go.dev/ref/" + document[0], Title: document[1], Load: func() ([]byte, string, error) {
			body, err := fetch.ReadFile(filepath.Join(goroot, "doc", "go_"+document[0]+".html"))
			return htmlPage(document[1], string(body)), htmlType, err
		}})
	}
	return parts
}

func (f *Finder) cachedModule(t *topic, c candidate) []Lead {
	env := f.tools.goEnv()
	name, version := f.findCachedModule(t, c)
	dir := moduleDir(env.GOMODCACHE, name, version)
	if dir == "" {
		return nil
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	leads := newGoSource(root.FS(), name, version).moduleLeads(t, c, &f.project)
	// pkg.go.dev doesn't know a private module.
	if module.MatchPrefixPatterns(env.GONOPROXY, name) {
		for i, lead := range leads {
			leads[i].URL = fetch.FileURL(dir) + strings.TrimPrefix(lead.URL, pkgsite+"/"+name+"@"+version)
		}
	}
	return leads
}

// findCachedModule returns the module that holds a candidate, at the version wanted or else the newest.
func (f *Finder) findCachedModule(t *topic, c candidate) (name, version string) {
	if exists(moduleDir(f.tools.goEnv().GOMODCACHE, c.Name, c.Version)) {
		return c.Name, c.Version
	}
	cached := f.tools.goModules()
	if name = f.resolveModule(t, c); name == "" {
		return "", ""
	}
	c.Name = name
	c = t.pin(c)
	if version = slices.MaxFunc(cached[name], semver.Compare); slices.Contains(cached[name], c.Version) {
		version = c.Version
	}
	if !f.isWanted(c, version) {
		return "", ""
	}
	return name, version
}

// resolveModule finds a candidate among the cached modules. A bare word may be
// a module's name, or a package in one that the project uses, as errgroup is.
func (f *Finder) resolveModule(t *topic, c candidate) (name string) {
	bare := c.certainty == likely && !c.used
	for _, other := range slices.Sorted(maps.Keys(f.tools.goModules())) {
		// Of two that fit, the later name is the nested module or the higher major version.
		if other == c.Name || !c.used && deps.Dependency.Holds(deps.Dependency{Ecosystem: deps.Go, Name: other}, deps.Go, c.Name) || bare && slices.Contains(goShortNames(other), c.Name) {
			name = other
		}
	}
	for _, d := range t.project.Dependencies {
		if dir := moduleDir(f.tools.goEnv().GOMODCACHE, d.Name, d.Version); bare && d.Direct && dir != "" && exists(filepath.Join(dir, c.Name)) {
			return d.Name
		}
	}
	return name
}

// moduleDir is "" for what is not a module version.
func moduleDir(cache, name, version string) string {
	escapedName, nameErr := module.EscapePath(name)
	escapedVersion, versionErr := module.EscapeVersion(version)
	if cache == "" || nameErr != nil || versionErr != nil {
		return ""
	}
	return filepath.Join(cache, filepath.FromSlash(escapedName)+"@"+escapedVersion)
}

// cachedModules lists the versions of each module unpacked in the cache.
func cachedModules(cache string) map[string][]string {
	modules := map[string][]string{}
	if cache == "" {
		return modules
	}
	_ = fs.WalkDir(os.DirFS(cache), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		escapedName, escapedVersion, isModule := strings.Cut(dir, "@")
		name, nameErr := module.UnescapePath(escapedName)
		if version, err := module.UnescapeVersion(escapedVersion); err == nil && nameErr == nil && semver.IsValid(version) {
			modules[name] = append(modules[name], version)
		}
		if isModule || dir == "cache" {
			return fs.SkipDir
		}
		return nil
	})
	return modules
}
