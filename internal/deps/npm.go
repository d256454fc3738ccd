package deps

import (
	"cmp"
	"encoding/json"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/mod/semver"
)

type npmManifest struct {
	Name                 string
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
	Workspaces           npmWorkspaces
}

// npmWorkspaces is a list of patterns, bare or under "packages".
type npmWorkspaces []string

func (w *npmWorkspaces) UnmarshalJSON(data []byte) error {
	var nested struct{ Packages []string }
	if json.Unmarshal(data, &nested) == nil {
		*w = nested.Packages
		return nil
	}
	return json.Unmarshal(data, (*[]string)(w))
}

// npmLock is a lockfile. Version 1 has Dependencies, by name; version 3 has
// Packages, by folder; version 2 has both.
type npmLock struct {
	Packages     map[string]npmInstalled
	Dependencies map[string]npmInstalled
	root         string
}

type npmInstalled struct {
	Name, Version, Resolved string
	Link                    bool
}

func readNPM(dir string) ([]Dependency, error) {
	var top npmManifest
	if found, err := decodeFile(filepath.Join(dir, "package.json"), json.Unmarshal, &top); !found {
		return nil, err
	}
	lock, err := readNPMLock(dir)
	if err != nil {
		return nil, err
	}
	manifests := map[string]npmManifest{dir: top}
	own := map[string]bool{}
	for _, member := range members(dir, top.Workspaces) {
		var m npmManifest
		if _, err := decodeFile(filepath.Join(member, "package.json"), json.Unmarshal, &m); err != nil {
			return nil, err
		}
		manifests[member], own[m.Name] = m, true
	}

	var list []Dependency
	for folder, m := range manifests {
		for _, group := range []map[string]string{m.Dependencies, m.DevDependencies, m.OptionalDependencies, m.PeerDependencies} {
			for alias, spec := range group {
				name, wanted, ok := npmSpec(alias, spec)
				installed := lock.resolve(folder, alias)
				if !ok || own[alias] || installed.Link {
					continue
				}
				_, locked, _ := npmSpec(alias, installed.Version)
				list = append(list, Dependency{Ecosystem: NPM, Name: name, Version: cmp.Or(exactSemver(locked), exactSemver(wanted)), Direct: true})
			}
		}
	}
	return append(list, lock.hoisted()...), nil
}

func readNPMLock(dir string) (npmLock, error) {
	var lock npmLock
	file, found := findUp(dir, "npm-shrinkwrap.json", "package-lock.json")
	if !found {
		return lock, nil
	}
	if _, err := decodeFile(file, json.Unmarshal, &lock); err != nil {
		return npmLock{}, err
	}
	lock.root = filepath.Dir(file)
	if lock.Packages == nil {
		lock.Packages = map[string]npmInstalled{}
		for name, installed := range lock.Dependencies {
			lock.Packages["node_modules/"+name] = installed
		}
	}
	// A lockfile further up belongs to another project unless it lists this folder as a member.
	if folder := lock.folder(dir); folder != "." {
		if _, member := lock.Packages[folder]; !member {
			return npmLock{}, nil
		}
	}
	return lock, nil
}

// folder spells dir as the lockfile does.
func (l npmLock) folder(dir string) string {
	abs, _ := filepath.Abs(dir)
	rel, _ := filepath.Rel(l.root, abs)
	return filepath.ToSlash(rel)
}

// resolve finds a package as Node does: in dir's node_modules, then further up.
func (l npmLock) resolve(dir, name string) npmInstalled {
	for folder := l.folder(dir); ; folder = path.Dir(folder) {
		if installed, ok := l.Packages[path.Join(folder, "node_modules", name)]; ok || folder == "." {
			return installed
		}
	}
}

// hoisted lists the registry packages in the top node_modules.
func (l npmLock) hoisted() []Dependency {
	var list []Dependency
	for folder, installed := range l.Packages {
		alias, top := strings.CutPrefix(folder, "node_modules/")
		foreign := strings.HasPrefix(installed.Resolved, "git") || strings.HasPrefix(installed.Resolved, "file:")
		if !top || foreign || strings.Contains(alias, "/node_modules/") {
			continue
		}
		if name, version, ok := npmSpec(alias, installed.Version); ok && exactSemver(version) != "" {
			list = append(list, Dependency{Ecosystem: NPM, Name: cmp.Or(installed.Name, name), Version: version})
		}
	}
	return list
}

// npmSpec reads what a manifest asks for under a name: a range, or
// "npm:other@range". Anything else with a colon or a slash is not from the
// registry, but for a catalog, which holds a range elsewhere.
func npmSpec(alias, spec string) (name, wanted string, ok bool) {
	if target, aliased := strings.CutPrefix(spec, "npm:"); aliased {
		if at := strings.LastIndex(target, "@"); at > 0 {
			return target[:at], target[at+1:], true
		}
		return target, "", true
	}
	return alias, spec, strings.HasPrefix(spec, "catalog:") || !strings.ContainsAny(spec, ":/")
}

// exactSemver returns the one version that spec allows, or "" for a range.
func exactSemver(spec string) string {
	version := strings.TrimSpace(strings.TrimLeft(spec, "=v "))
	release, _, _ := strings.Cut(version, "+")
	if semver.Canonical("v"+release) != "v"+release {
		return ""
	}
	return version
}
