package deps

import (
	"cmp"
	"encoding/json"
	"errors"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

type npmManifest struct {
	Name                 string
	Dependencies         map[string]string
	DevDependencies      map[string]string
	OptionalDependencies map[string]string
	PeerDependencies     map[string]string
	Workspaces           npmWorkspace
}

// npmWorkspace is pnpm-workspace.yaml, or the same in package.json, where it may be a bare list.
type npmWorkspace struct {
	Packages []string
	Catalog  map[string]string
	Catalogs map[string]map[string]string
}

func (w *npmWorkspace) UnmarshalJSON(data []byte) error {
	type fields npmWorkspace
	if json.Unmarshal(data, &w.Packages) == nil {
		return nil
	}
	return json.Unmarshal(data, (*fields)(w))
}

// npmProject is a package with the workspace around it, if any.
type npmProject struct {
	root      string
	workspace npmWorkspace
	manifests map[string]npmManifest // by folder
	own       map[string]string      // folders by name
	lock      map[string]*locked
}

func readNPM(f *files, _ *settings, dir string) (list []Dependency) {
	p := findNPMProject(f, dir)
	entries := p.readLock(f)
	p.lock, list = make(map[string]*locked, len(entries)), make([]Dependency, 0, len(entries)+len(entries)/8)
	for i, entry := range entries {
		if p.lock[entry.key] = &entries[i]; entry.name != "" && p.own[entry.name] == "" {
			list = append(list, Dependency{Ecosystem: NPM, Name: entry.name, Version: entry.version, origin: entry.origin})
		}
	}
	for folder, m := range p.manifests {
		if folder != dir && folder != p.root && m.Name != "" {
			list = append(list, Dependency{Ecosystem: NPM, Name: m.Name, Dir: folder, origin: noRegistry})
		}
		if folder != dir && dir != p.root {
			continue
		}
		for _, group := range []map[string]string{m.Dependencies, m.DevDependencies, m.OptionalDependencies, m.PeerDependencies} {
			for alias, spec := range group {
				d := p.resolve(folder, alias, spec)
				d.Dev = m.DevDependencies[alias] != "" && m.Dependencies[alias] == ""
				list = append(list, d)
			}
		}
	}
	return list
}

// findNPMProject looks upward for a workspace that has dir as a member. Any other lockfile up there is another project's.
func findNPMProject(f *files, dir string) npmProject {
	manifest := func(dir string) npmManifest {
		return decode[npmManifest](f, filepath.Join(dir, "package.json"), json.Unmarshal)
	}
	for root := range upward(dir) {
		top := manifest(root)
		p := npmProject{root: root, workspace: top.Workspaces, manifests: map[string]npmManifest{root: top}, own: map[string]string{}}
		if path := f.first(root, "pnpm-workspace.yaml"); path != "" {
			p.workspace = decode[npmWorkspace](f, path, yaml.Unmarshal)
		}
		members := f.members(root, "package.json", p.workspace.Packages)
		if root == dir && len(members) > 0 || slices.Contains(members, dir) {
			for _, member := range members {
				p.manifests[member] = manifest(member)
				p.own[p.manifests[member].Name] = member
			}
			return p
		}
	}
	return npmProject{root: dir, manifests: map[string]npmManifest{dir: manifest(dir)}}
}

func (p npmProject) readLock(f *files) []locked {
	parsers := map[string]func(string) ([]locked, error){
		"pnpm-lock.yaml": parsePNPMLock, "yarn.lock": parseYarnLock, "bun.lock": parseBunLock,
		"npm-shrinkwrap.json": parseNPMLock, "package-lock.json": parseNPMLock,
	}
	// A project that changed tools may still hold the old one's lockfile.
	newest := ""
	for _, name := range []string{"pnpm-lock.yaml", "yarn.lock", "bun.lock", "npm-shrinkwrap.json package-lock.json"} {
		const sameCheckout = 2e9
		if path := f.first(p.root, name); path != "" && (newest == "" || f.seen[path].modified > f.seen[newest].modified+sameCheckout) {
			newest = path
		}
	}
	if binary := f.first(p.root, "bun.lockb"); newest == "" && binary != "" {
		f.problem(binary, errors.New("refshelf cannot read this binary lockfile; `bun install --save-text-lockfile` writes one that it can"))
	}
	return f.lockfile(newest, parsers[filepath.Base(newest)])
}

// resolve returns what the manifest in folder means by one of its lines.
func (p npmProject) resolve(folder, alias, spec string) Dependency {
	entry := cmp.Or(p.lock[alias+"@"+spec], p.lock[alias+"@npm:"+spec])
	relative, _ := filepath.Rel(p.root, folder)
	// As Node does: in the folder's node_modules, then further up.
	for at := filepath.ToSlash(relative); entry == nil; at = path.Dir(at) {
		if entry = p.lock[path.Join(at, "node_modules", alias)]; at == path.Dir(at) {
			entry = cmp.Or(entry, &locked{})
		}
	}
	if catalog, ok := strings.CutPrefix(spec, "catalog:"); ok {
		spec = cmp.Or(p.workspace.Catalogs[catalog][alias], p.workspace.Catalog[alias])
	}
	d := Dependency{Ecosystem: NPM, Name: alias, Direct: true}
	if target, aliased := strings.CutPrefix(spec, "npm:"); aliased {
		if d.Name, spec = cutNPMName(target); spec == "" && strings.IndexAny(target, "^~<>=*0123456789") == 0 {
			d.Name, spec = alias, target
		}
	}
	switch protocol, place, _ := strings.Cut(spec, ":"); {
	case p.own[d.Name] != "" && (entry.version == "" || entry.origin == noRegistry):
		d.Dir, d.origin = p.own[d.Name], noRegistry
	case protocol == "file" || protocol == "link" || protocol == "portal":
		d.Dir, d.origin = within(folder, place), noRegistry
	case protocol == "patch":
		d.Version, d.origin = entry.version, entry.origin
	case strings.ContainsAny(spec, ":/"):
		d.Version, d.origin = entry.version, noRegistry
	default:
		// A lockfile that the manifest has left behind pins nothing.
		if d = d.Wanting(spec); entry.version != "" && (d.Allows(entry.version) || !d.isAbove(entry.version)) {
			d.Version, d.Range = entry.version, ""
		}
		d.origin = entry.origin
	}
	return d
}

// isAbove reports whether d asks for a later major version than the locked one. An override may lock others outside the range.
func (d Dependency) isAbove(version string) bool {
	all := comparators(d.Version + d.Range)
	return len(all) > 0 && all[0].bound.compareFirst(parseVersion(version), 1) > 0
}

// cutNPMName cuts "@scope/name@rest" after the name.
func cutNPMName(text string) (name, rest string) {
	if at := strings.Index(text[min(1, len(text)):], "@"); at >= 0 {
		return text[:at+1], text[at+2:]
	}
	return text, ""
}
