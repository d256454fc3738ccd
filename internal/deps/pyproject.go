package deps

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

type pyproject struct {
	Project struct {
		Name         string
		Dependencies []string
		Optional     map[string][]string `toml:"optional-dependencies"`
	}
	// A group also holds tables, which only include other groups.
	Groups map[string][]any `toml:"dependency-groups"`
	Tool   struct {
		UV     uvSettings
		PDM    struct{ Source []pythonIndex }
		Poetry struct {
			Name         string
			Dependencies table
			Dev          table `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies table }
			Source       []pythonIndex
		}
	}
}

// uvSettings is [tool.uv], or uv.toml.
type uvSettings struct {
	Dev       []string `toml:"dev-dependencies"`
	Sources   table
	Index     []pythonIndex
	IndexURL  string   `toml:"index-url"`
	Extra     []string `toml:"extra-index-url"`
	Workspace struct{ Members, Exclude []string }
	Pip       *uvSettings
}

type pythonIndex struct {
	Name, URL, Priority string
	Explicit            bool
}

func readPyproject(f *files, dir string) pyproject {
	return decode[pyproject](f, filepath.Join(dir, "pyproject.toml"), unmarshalTOML)
}

func (p pyproject) name() string { return FoldName(cmp.Or(p.Project.Name, p.Tool.Poetry.Name)) }

func readPython(f *files, s *settings, dir string) []Dependency {
	root, members := pythonWorkspace(f, dir)
	top := readPyproject(f, root)
	list, own := readRequirements(f, s, dir), readPyproject(f, dir).name()
	var siblings []Dependency
	for _, folder := range append(members, root) {
		p := readPyproject(f, folder)
		if folder == dir || root == dir {
			list = append(list, p.dependencies(f, s, folder, top, root)...)
		}
		if folder != dir && p.name() != "" {
			siblings = append(siblings, Dependency{Ecosystem: PyPI, Name: p.name(), Dir: folder, origin: noRegistry})
		}
	}
	// An extra may require the project's own other extras.
	list = slices.DeleteFunc(list, func(d Dependency) bool { return d.Name == own })
	lock := f.lockfile(f.first(root, "uv.lock poetry.lock pdm.lock"), parsePythonLock)
	named := func(name string) func(Dependency) bool { return func(d Dependency) bool { return d.Name == name } }
	for i, d := range list {
		var versions []string
		for _, entry := range lock {
			if entry.name == d.Name {
				versions, list[i].origin = append(versions, entry.version), cmp.Or(d.origin, entry.origin)
			}
		}
		if version := d.Newest(versions); version != "" && d.Dir == "" {
			list[i].Version, list[i].Range = version, ""
		}
		if at := slices.IndexFunc(siblings, named(d.Name)); at >= 0 {
			list[i] = siblings[at]
			list[i].Direct = true
		}
	}
	list = append(list, siblings...)
	// One file may name a package's source, and another only its name.
	for i, d := range list {
		if at := slices.IndexFunc(list, func(other Dependency) bool { return other.Name == d.Name && other.origin != "" }); at >= 0 && d.origin == "" {
			list[i].origin, list[i].Dir = list[at].origin, list[at].Dir
		}
	}
	listed := len(list)
	for _, entry := range lock {
		if entry.name != own && !slices.ContainsFunc(list[:listed], named(entry.name)) {
			list = append(list, Dependency{Ecosystem: PyPI, Name: entry.name, Version: entry.version, origin: entry.origin})
		}
	}
	return list
}

// pythonWorkspace returns the root and the members of the uv workspace that dir belongs to, or else dir.
func pythonWorkspace(f *files, dir string) (root string, members []string) {
	for root := range upward(dir) {
		workspace := readPyproject(f, root).Tool.UV.Workspace
		members = f.members(root, "pyproject.toml", withExclusions(workspace.Members, workspace.Exclude))
		if root == dir && len(members) > 0 || slices.Contains(members, dir) {
			return root, members
		}
	}
	return dir, nil
}

// dependencies returns what the file in dir requires. A member inherits sources and indexes from top, in root.
func (p pyproject) dependencies(f *files, s *settings, dir string, top pyproject, root string) (list []Dependency) {
	texts := slices.Concat(p.Project.Dependencies, p.Tool.UV.Dev, slices.Concat(slices.Collect(maps.Values(p.Project.Optional))...))
	for _, group := range p.Groups {
		for _, item := range group {
			if text, ok := item.(string); ok {
				texts = append(texts, text)
			}
		}
	}
	indexes := slices.Concat(p.Tool.UV.Index, top.Tool.UV.Index, p.Tool.Poetry.Source, p.Tool.PDM.Source)
	s.addUV(p.Tool.UV, false)
	s.addUV(top.Tool.UV, false)
	s.addUV(uvSettings{Index: indexes}, false)
	from := func(d Dependency, dir string, fields map[string]string) Dependency {
		switch index := cmp.Or(fields["index"], fields["source"]); {
		case fields["path"] != "":
			d.Dir, d.origin = within(dir, fields["path"]), noRegistry
		case fields["git"]+fields["url"]+fields["workspace"] != "":
			d.origin = noRegistry
		case strings.EqualFold(index, "pypi"):
			d.origin = publicIndex
		case index != "":
			d.origin = noRegistry
			if at := slices.IndexFunc(indexes, func(i pythonIndex) bool { return i.Name == index }); at >= 0 {
				d.origin = s.remember(indexes[at].URL, false).URL
			}
		}
		return d
	}
	for _, text := range texts {
		d, err := parseRequirement(text)
		if err != nil {
			f.problem(filepath.Join(dir, "pyproject.toml"), err)
			continue
		}
		for _, in := range []struct {
			dir     string
			sources table
		}{{root, top.Tool.UV.Sources}, {dir, p.Tool.UV.Sources}} {
			for name := range in.sources {
				if FoldName(name) == d.Name {
					d = from(d, in.dir, in.sources.details(name))
				}
			}
		}
		list = append(list, d)
	}
	tables := []table{p.Tool.Poetry.Dependencies, p.Tool.Poetry.Dev}
	for _, group := range p.Tool.Poetry.Group {
		tables = append(tables, group.Dependencies)
	}
	for _, t := range tables {
		for name := range t {
			if fields := t.details(name); name != "python" {
				list = append(list, from(Dependency{Ecosystem: PyPI, Name: FoldName(name), Direct: true}.Wanting(fields["version"]), dir, fields))
			}
		}
	}
	return list
}

const publicIndex = "https://pypi.org/simple"

// parsePythonLock reads the lockfiles of uv, Poetry and PDM.
func parsePythonLock(content string) (entries []locked, err error) {
	var lock struct {
		Package []struct {
			Name, Version string
			Source        *struct{ Registry, Type, URL string }
		}
		Metadata struct {
			PoetryHash string `toml:"content-hash"`
		}
	}
	err = unmarshalTOML([]byte(content), &lock)
	for _, p := range lock.Package {
		origin := noRegistry
		switch source := p.Source; {
		case source == nil && lock.Metadata.PoetryHash != "":
			origin = publicIndex
		case source == nil:
			origin = ""
		case source.Registry != "":
			origin = withoutLogin(source.Registry)
		case source.Type == "legacy":
			origin = withoutLogin(source.URL)
		}
		entries = append(entries, locked{name: FoldName(p.Name), version: p.Version, origin: origin})
	}
	return entries, err
}
