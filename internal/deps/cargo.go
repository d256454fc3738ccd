package deps

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/semver"
)

// cargoTable maps a name to a version requirement or to a table of details;
// cargoEntry tells the two apart.
type cargoTable map[string]any

type cargoTables struct {
	Dependencies cargoTable `toml:"dependencies"`
	Dev          cargoTable `toml:"dev-dependencies"`
	Build        cargoTable `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoTables
	Package   struct{ Name string }
	Target    map[string]cargoTables
	Workspace *cargoWorkspace
}

type cargoWorkspace struct {
	Members, Exclude []string
	Dependencies     cargoTable
}

type cargoLock struct {
	Package []struct {
		Name, Version, Source string
		Dependencies          []string
	}
}

func readCargo(dir string) ([]Dependency, error) {
	var top cargoManifest
	if found, err := decodeFile(filepath.Join(dir, "Cargo.toml"), unmarshalTOML, &top); !found {
		return nil, err
	}
	var lock cargoLock
	if path, found := findUp(dir, "Cargo.lock"); found {
		if _, err := decodeFile(path, unmarshalTOML, &lock); err != nil {
			return nil, err
		}
	}
	manifests, inherited, err := cargoFamily(dir, top)
	if err != nil {
		return nil, err
	}

	var list []Dependency
	for _, m := range manifests {
		for _, table := range m.tables() {
			for alias, value := range table {
				if name, wanted, ok := cargoEntry(alias, value, inherited); ok {
					list = append(list, Dependency{Ecosystem: Crates, Name: name, Version: lock.version(m.Package.Name, name, wanted), Direct: true})
				}
			}
		}
	}
	for _, p := range lock.Package {
		if fromRegistry(p.Source) {
			list = append(list, Dependency{Ecosystem: Crates, Name: p.Name, Version: p.Version})
		}
	}
	return list, nil
}

// cargoFamily returns top and its members if it is a workspace's root, and
// the workspace's table that "workspace = true" refers to.
func cargoFamily(dir string, top cargoManifest) ([]cargoManifest, cargoTable, error) {
	manifests := []cargoManifest{top}
	if top.Workspace == nil {
		inherited, err := enclosingWorkspace(dir)
		return manifests, inherited, err
	}
	excluded := members(dir, top.Workspace.Exclude)
	for _, member := range members(dir, top.Workspace.Members) {
		if slices.Contains(excluded, member) {
			continue
		}
		var m cargoManifest
		if _, err := decodeFile(filepath.Join(member, "Cargo.toml"), unmarshalTOML, &m); err != nil {
			return nil, nil, err
		}
		manifests = append(manifests, m)
	}
	return manifests, top.Workspace.Dependencies, nil
}

func enclosingWorkspace(dir string) (cargoTable, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	for dir != filepath.Dir(dir) && !exists(filepath.Join(dir, ".git")) {
		dir = filepath.Dir(dir)
		var m cargoManifest
		if _, err := decodeFile(filepath.Join(dir, "Cargo.toml"), unmarshalTOML, &m); err != nil {
			return nil, err
		}
		if m.Workspace != nil {
			return m.Workspace.Dependencies, nil
		}
	}
	return nil, nil
}

func (m cargoManifest) tables() []cargoTable {
	tables := []cargoTable{m.Dependencies, m.Dev, m.Build}
	for _, t := range m.Target {
		tables = append(tables, t.Dependencies, t.Dev, t.Build)
	}
	return tables
}

// cargoEntry returns the crate and the requirement behind one line of a
// table; ok is false if it does not come from the default registry.
func cargoEntry(alias string, value any, inherited cargoTable) (name, wanted string, ok bool) {
	details, isTable := value.(map[string]any)
	if !isTable {
		wanted, ok = value.(string)
		return alias, wanted, ok
	}
	if details["workspace"] == true {
		return cargoEntry(alias, inherited[alias], nil)
	}
	name, _ = details["package"].(string)
	wanted, _ = details["version"].(string)
	return cmp.Or(name, alias), wanted, details["path"] == nil && details["git"] == nil && details["registry"] == nil
}

// version returns the version of crate that the package owner is locked to.
func (l cargoLock) version(owner, crate, wanted string) string {
	var versions, owned []string
	for _, p := range l.Package {
		if p.Name == crate && fromRegistry(p.Source) {
			versions = append(versions, p.Version)
		}
		if p.Name != owner || p.Source != "" {
			continue
		}
		// An entry names the version only where the lockfile holds several.
		for _, entry := range p.Dependencies {
			if fields := strings.Fields(entry); len(fields) > 1 && fields[0] == crate {
				owned = append(owned, fields[1])
			}
		}
	}
	if len(owned) > 0 {
		versions = owned
	}
	if len(versions) == 0 {
		if strings.HasPrefix(wanted, "=") { // A bare "1.2.3" is a range to Cargo.
			return exactSemver(wanted)
		}
		return ""
	}
	for _, version := range versions {
		if cargoSeries(version) == cargoSeries(wanted) {
			return version
		}
	}
	return slices.MaxFunc(versions, func(a, b string) int { return semver.Compare("v"+a, "v"+b) })
}

// cargoSeries is the part of a version that compatible releases share: "1" of 1.4.2, "0.8" of 0.8.5.
func cargoSeries(version string) string {
	major, rest, _ := strings.Cut(strings.TrimLeft(version, "^~=> "), ".")
	if major != "0" {
		return major
	}
	minor, _, _ := strings.Cut(rest, ".")
	return "0." + minor
}

func fromRegistry(source string) bool {
	return strings.HasPrefix(source, "registry+") || strings.HasPrefix(source, "sparse+")
}

// unmarshalTOML adds the line, which the parser's message lacks.
func unmarshalTOML(data []byte, into any) error {
	err := toml.Unmarshal(data, into)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}
