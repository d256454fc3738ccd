package discover

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/rustdoc"
)

// debianCrates is where Debian's librust packages put their sources.
const debianCrates = "/usr/share/cargo/registry"

// crateFolders returns the folders in which crates lie unpacked: the project's vendored ones, Cargo's and the system's.
func (m *machine) crateFolders() (folders []string) {
	for _, dir := range m.folders {
		folders = append(folders, filepath.Join(dir, "vendor"))
	}
	home, _ := os.UserHomeDir()
	sources := filepath.Join(cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), "registry", "src")
	registries, _ := os.ReadDir(sources)
	for _, registry := range registries {
		folders = append(folders, filepath.Join(sources, registry.Name()))
	}
	return append(folders, debianCrates)
}

func (m *machine) crate(c candidate) []Lead {
	p, stamp := m.findCrate(c), ""
	if p == nil || !m.isWanted(c, p.Version) {
		return nil
	}
	if c.Dir != "" {
		stamp = editStamp(c.Dir)
	}
	// A published manifest gives each dependency a table of its own. It is not parsed, as this runs for every question.
	required := map[string]deps.Dependency{}
	for _, table := range strings.Split(p.Read("Cargo.toml"), "\n[")[1:] {
		header, body, _ := strings.Cut(table, "]")
		if alias, found := strings.CutPrefix(header, "dependencies."); found {
			name := cmp.Or(strings.Trim(setting(body, "package"), `"`), alias)
			required[deps.FoldName(alias)] = deps.Dependency{Ecosystem: deps.Crates, Name: name, Range: strings.Trim(setting(body, "version"), `"`)}
			stamp += strings.Join(m.pinned()[deps.Crates+"/"+name], " ") + ";"
		}
	}
	return []Lead{crateLead(p, stamp, func(name string) *apidoc.Package {
		c := candidate{Dependency: required[deps.FoldName(name)]}
		if c.Version = c.Newest(m.pinned()[deps.Crates+"/"+c.Name]); !c.wellFormed() {
			return nil
		} else if other := m.findCrate(c); other != nil && c.Allows(other.Version) {
			return other
		}
		return nil
	})}
}

func crateLead(p *apidoc.Package, stamp string, find func(string) *apidoc.Package) Lead {
	return manualLead(deps.Crates, p, stamp, func() []Part {
		return append(documentParts(p, "."), apiParts(p, func() []*apidoc.Module { return rustdoc.Read(p, find) })...)
	})
}

// findCrate returns the newest version that will do, else any other.
func (m *machine) findCrate(c candidate) *apidoc.Package {
	if c.Dir != "" {
		return packageIn(c.Dir, c.Name, c.Version)
	}
	var folders, versions []string
	for _, dir := range m.crates() {
		// The public crate of a private one's name is a stranger's.
		if isPublic := dir == debianCrates || strings.HasPrefix(filepath.Base(dir), "index.crates.io-") || strings.HasPrefix(filepath.Base(dir), "github.com-"); c.Private && isPublic {
			continue
		}
		if found := filepath.Join(dir, c.Name+"-"+c.Version); c.Version != "" && exists(found) {
			return packageIn(found, c.Name, c.Version)
		}
		folders = append(folders, dir)
	}
	dirs := map[string]string{}
	for _, dir := range folders {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name, found := entry.Name(), filepath.Join(dir, entry.Name())
			if len(name) < len(c.Name) || !entry.IsDir() || !deps.SameName(deps.Crates, name[:len(c.Name)], c.Name) {
				continue
			}
			version := strings.TrimPrefix(name[len(c.Name):], "-")
			if version == "" { // cargo vendor leaves it out
				head, _, _ := strings.Cut(packageIn(found, "", "").Read("Cargo.toml"), "\n[dep")
				version = strings.Trim(setting(head, "version"), `"`)
			}
			if major, _, _ := strings.Cut(version, "."); isVersion(version) && major != version && strings.Trim(major, "0123456789") == "" && dirs[version] == "" {
				dirs[version], versions = found, append(versions, version)
			}
		}
	}
	if len(versions) == 0 {
		return nil
	}
	version := cmp.Or(c.Newest(versions), versions[0])
	return packageIn(dirs[version], c.Name, version)
}
