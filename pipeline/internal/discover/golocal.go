package discover

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/godoc"
)

// isInGoLibrary reports whether a word spells out a part of the standard library: net/http, or sync.WaitGroup.
func (f *Finder) isInGoLibrary(word string) bool {
	name, symbol, _ := strings.Cut(word, ".")
	isExported := symbol != "" && symbol[0] >= 'A' && symbol[0] <= 'Z' && (symbol != strings.ToUpper(symbol) || len(symbol) <= 3)
	if !isExported && !strings.Contains(name, "/") || name != strings.ToLower(name) || !filepath.IsLocal(name) || f.tools.goEnv().GOROOT == "" {
		return false
	}
	source := filepath.Join(f.tools.goEnv().GOROOT, "src")
	parents, _ := os.ReadDir(source)
	return isBuiltIn(deps.Go, name) || exists(filepath.Join(source, name)) || isExported && slices.ContainsFunc(parents, func(parent fs.DirEntry) bool {
		return parent.Name() != "internal" && parent.Name() != "cmd" && exists(filepath.Join(source, parent.Name(), name))
	})
}

// goLibrary returns the standard library, with the commands' manuals and the documents that ship beside it.
func (m *machine) goLibrary() []Lead {
	root := m.tools.goEnv().GOROOT
	if root == "" || !exists(filepath.Join(root, "src", "fmt")) {
		return nil
	}
	version, _, _ := strings.Cut(readSmall(root, "VERSION"), "\n")
	if !strings.HasPrefix(version, "go1") || !isVersion(version) {
		version = ""
	}
	p := packageIn(filepath.Join(root, "src"), "go", version)
	// Debian links the folder's parts to their shared place.
	p.Files = os.DirFS(p.Dir)
	lead := manualLead(deps.Go, p, "", func() (parts []Part) {
		packages := slices.DeleteFunc(godoc.Packages(p.Files), func(dir string) bool {
			return strings.HasPrefix(dir, "cmd/") && !slices.Contains([]string{"go", "cgo", "vet", "gofmt"}, dir[len("cmd/"):])
		})
		uses := godoc.CountUses(p.Files)
		for _, dir := range packages {
			part := goPackagePart(p, dir, dir, pkgsite+"/"+strings.TrimSuffix(dir+"@"+version, "@"), uses)
			part.Package = dir
			parts = append(parts, part)
		}
		for _, document := range [][2]string{{"spec", "The Go Programming Language Specification"}, {"mem", "The Go Memory Model"}} {
			if body := readSmall(root, "doc", "go_"+document[0]+".html"); body != "" {
				parts = append(parts, textPart("https://go.dev/ref/"+document[0], document[1], htmlType, string(htmlPage(document[1], body))))
			}
		}
		return append(parts, apiParts(p, func() []*apidoc.Module { return godoc.Messages(p, "") })...)
	})
	lead.URL, lead.Official = pkgsite+"/"+strings.TrimSuffix("std@"+version, "@"), true
	return []Lead{lead}
}

// goModule reads the folder that replaces a module, else the module cache, else the project's vendor folder.
func (m *machine) goModule(c candidate) []Lead {
	env := m.tools.goEnv()
	if !c.used {
		c = m.resolveModule(c)
	}
	if c.Dir != "" {
		return []Lead{goModuleLead(packageIn(c.Dir, c.Name, c.Version), editStamp(c.Dir), true)}
	}
	dirs := []string{moduleDir(env.GOMODCACHE, c.Name, c.Version)}
	if c.used && m.now.Dir != "" {
		dirs = append(dirs, filepath.Join(m.now.Dir, "vendor", filepath.FromSlash(c.Name)))
	}
	if at := slices.IndexFunc(dirs, exists); at >= 0 && c.Version != "" {
		return []Lead{goModuleLead(packageIn(dirs[at], c.Name, c.Version), dirs[at], c.Private || module.MatchPrefixPatterns(env.GONOPROXY, c.Name))}
	}
	if versions := cachedVersions(env.GOMODCACHE, c.Name); len(versions) > 0 && c.certainty == certain {
		m.isWanted(c, slices.MaxFunc(versions, semver.Compare))
	}
	return nil
}

// resolveModule finds the module in the cache that holds an import path, or that a bare word names.
func (m *machine) resolveModule(c candidate) candidate {
	cache, name := m.tools.goEnv().GOMODCACHE, c.Name
	if !strings.Contains(name, "/") {
		// The cache is large, and a word is no reason to walk it unless Go is named.
		if c.ordinary || c.unplaced {
			return c
		}
		for _, other := range cachedModules(cache) {
			// Of two that fit, the later is the higher major version.
			if slices.Contains(goShortNames(other), c.Name) {
				name = other
			}
		}
	}
	for ; strings.Contains(name, "/"); name = path.Dir(name) {
		if versions := cachedVersions(cache, name); len(versions) > 0 {
			if c = m.pin(c, name); c.Version == "" {
				c.Version = c.Newest(versions)
			}
			break
		} else if deps.IsMajorSuffix(path.Base(name)) {
			break
		}
	}
	return c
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

// cachedVersions lists the versions of a module that lie unpacked in the cache.
func cachedVersions(cache, name string) (versions []string) {
	escaped, err := module.EscapePath(name)
	if err != nil {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(cache, filepath.FromSlash(path.Dir(escaped))))
	for _, entry := range entries {
		if rest, found := strings.CutPrefix(entry.Name(), path.Base(escaped)+"@"); found {
			if version, err := module.UnescapeVersion(rest); err == nil && semver.IsValid(version) {
				versions = append(versions, version)
			}
		}
	}
	return versions
}

// cachedModules lists the modules in the cache, in order.
func cachedModules(cache string) (names []string) {
	_ = fs.WalkDir(os.DirFS(cache), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return nil
		}
		escaped, _, isModule := strings.Cut(dir, "@")
		if name, err := module.UnescapePath(escaped); isModule && err == nil {
			names = append(names, name)
		}
		if isModule || dir == "cache" {
			return fs.SkipDir
		}
		return nil
	})
	slices.Sort(names)
	return names
}
