package deps

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
)

// table maps a package's name to what is wanted of it: a range, a table of details, or in Poetry a list of those.
type table map[string]any

// details returns one line of a table as its string fields, with "true" for a flag. A bare range is under "version".
func (t table) details(name string) map[string]string {
	fields := map[string]string{}
	value := t[name]
	if list, ok := value.([]any); ok && len(list) > 0 {
		value = list[len(list)-1]
	}
	switch value := value.(type) {
	case string:
		fields["version"] = value
	case map[string]any:
		for key, field := range value {
			if fields[key], _ = field.(string); field == true {
				fields[key] = "true"
			}
		}
	}
	return fields
}

type cargoTables struct {
	Dependencies table `toml:"dependencies"`
	Dev          table `toml:"dev-dependencies"`
	Build        table `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoTables
	Package   struct{ Name string }
	Target    map[string]cargoTables
	Patch     map[string]table
	Workspace *struct {
		Members, Exclude []string
		Dependencies     table
	}
}

// cargoProject is a package with the workspace around it, if any.
type cargoProject struct {
	root string
	top  cargoManifest
	lock []locked
}

func readCargo(f *files, s *settings, dir string) (list []Dependency) {
	manifest := func(dir string) cargoManifest {
		return decode[cargoManifest](f, filepath.Join(dir, "Cargo.toml"), unmarshalTOML)
	}
	p, folders := cargoProject{root: dir, top: manifest(dir)}, []string{dir}
	for root := range upward(dir) {
		if top := manifest(root); top.Workspace != nil {
			p.root, p.top = root, top
			break
		}
	}
	if workspace := p.top.Workspace; workspace != nil && p.root == dir {
		folders = append(folders, f.members(dir, "Cargo.toml", withExclusions(workspace.Members, workspace.Exclude))...)
	}
	p.lock = f.lockfile(filepath.Join(p.root, "Cargo.lock"), parseCargoLock)
	// Whatever address the lockfile has for a crate without a `registry` key is the public registry's.
	public := map[string]bool{}
	own := manifest(dir).Package.Name
	for _, folder := range folders {
		m := manifest(folder)
		tables := []table{m.Dependencies, m.Dev, m.Build}
		for _, t := range m.Target {
			tables = append(tables, t.Dependencies, t.Dev, t.Build)
		}
		for _, t := range tables {
			for alias := range t {
				d, source := p.resolve(s, m.Package.Name, folder, alias, t.details(alias))
				list, public[source] = append(list, d), public[source] || d.origin == ""
			}
		}
	}
	for _, entry := range p.lock {
		if d := (Dependency{Ecosystem: Crates, Name: entry.name, Version: entry.version, origin: entry.origin}); entry.key == "" && entry.name != own {
			if public[d.origin] {
				d.origin = ""
			}
			if !slices.ContainsFunc(list, func(other Dependency) bool { return other.Dir != "" && other.Name == d.Name }) {
				list = append(list, d)
			}
		}
	}
	return list
}

func withExclusions(members, excluded []string) []string {
	for _, pattern := range excluded {
		members = append(members, "!"+pattern)
	}
	return members
}

// resolve returns the crate behind one line of owner's manifest, and where the lockfile has it from.
func (p cargoProject) resolve(s *settings, owner, folder, alias string, fields map[string]string) (d Dependency, source string) {
	if fields["workspace"] != "" && p.top.Workspace != nil {
		folder, fields = p.root, p.top.Workspace.Dependencies.details(alias)
	}
	d = Dependency{Ecosystem: Crates, Name: cmp.Or(fields["package"], alias), Direct: true}.Wanting(fields["version"])
	if patch := p.top.Patch["crates-io"].details(d.Name); len(patch) > 0 {
		folder, fields = p.root, patch
	}
	if fields["path"] != "" {
		return Dependency{Ecosystem: Crates, Name: d.Name, Direct: true, Dir: within(folder, fields["path"]), origin: noRegistry}, ""
	}
	var all, owned []string
	sources := map[string]string{}
	for _, entry := range p.lock {
		if entry.name == d.Name && entry.key == "" {
			all, sources[entry.version] = append(all, entry.version), entry.origin
		} else if entry.name == d.Name && entry.key == owner {
			owned = append(owned, entry.version)
		}
	}
	if version := cmp.Or(d.Newest(owned), d.Newest(all)); version != "" {
		d.Version, d.Range, source = version, "", sources[version]
	}
	switch registry := fields["registry"]; {
	case fields["git"] != "" || source == noRegistry:
		d.origin = noRegistry
	case registry != "" && registry != "crates-io":
		d.origin = cmp.Or(s.cargo[FoldName(registry)].URL, source, noRegistry)
	}
	return d, source
}

// parseCargoLock also gives an entry, keyed by the project's own package, for each crate of which that has to name a version.
func parseCargoLock(content string) (entries []locked, err error) {
	var lock struct {
		Package []struct {
			Name, Version, Source string
			Dependencies          []string
		}
	}
	err = unmarshalTOML([]byte(content), &lock)
	for _, p := range lock.Package {
		origin := noRegistry
		if kind, address, _ := strings.Cut(p.Source, "+"); strings.HasSuffix(address, "/crates.io-index") {
			origin = ""
		} else if kind == "registry" || kind == "sparse" {
			origin = withoutLogin(address)
		}
		entries = append(entries, locked{name: p.Name, version: p.Version, origin: origin})
		for _, needed := range p.Dependencies {
			if fields := strings.Fields(needed); len(fields) > 1 && p.Source == "" {
				entries = append(entries, locked{key: p.Name, name: fields[0], version: fields[1]})
			}
		}
	}
	return entries, err
}
