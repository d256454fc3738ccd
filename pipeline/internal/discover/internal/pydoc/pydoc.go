// Package pydoc reads a Python package's public names and their docstrings. It
// reads the source as text: importing a module, as pydoc does, would run it.
package pydoc

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// Distribution is an installed package. Its Files are the whole folder of packages.
type Distribution struct {
	*apidoc.Package
	// Sources are its own .py and .pyi files.
	Sources []string
}

// Read returns the modules of a distribution, and of those among its requirements that it only fronts.
func Read(d Distribution, requirements []Distribution) (modules []*apidoc.Module) {
	own := read(d)
	all := own
	for _, required := range requirements {
		if fronts(own, required) {
			all = append(all, read(required)...)
		}
	}
	for _, m := range all {
		modules = append(modules, &m.Module)
	}
	return modules
}

// fronts reports whether modules offer a requirement's names as their own, or are a thin layer over it:
// smaller than it, and importing it in every fourth file.
func fronts(modules []*module, required Distribution) bool {
	tops, size := map[string]bool{}, int64(0)
	for _, file := range required.Sources {
		if info, err := fs.Stat(required.Files, file); err == nil {
			tops[dotted(file)[0]], size = true, size+info.Size()
		}
	}
	importers := 0
	for _, m := range modules {
		delete(tops, dotted(m.File)[0]) // a namespace that they share
		imports := false
		for _, i := range m.imports {
			if top, _, _ := strings.Cut(i.from, "."); tops[top] {
				if imports = true; !isPrivate(m.File) && (i.offered || i.name == "*" || i.name != "" && slices.Contains(m.all, i.name)) {
					return true
				}
			}
		}
		if size -= int64(m.size); imports {
			importers++
		}
	}
	return size > 0 && 4*importers >= len(modules)
}

// dotted returns the parts of a module's name.
func dotted(file string) []string {
	parts := strings.Split(strings.TrimSuffix(strings.TrimSuffix(file, path.Ext(file)), "/__init__"), "/")
	parts[0] = strings.TrimSuffix(parts[0], "-stubs")
	return parts
}

func isPrivateName(name string) bool { return strings.HasPrefix(name, "_") }
func isPrivate(file string) bool     { return slices.ContainsFunc(dotted(file), isPrivateName) }

func read(d Distribution) []*module {
	files := slices.DeleteFunc(slices.Clone(d.Sources), func(file string) bool {
		parts := dotted(file)
		return slices.ContainsFunc(parts, apidoc.IsForeign) || len(parts) > 1 && d.IsFormerAPI(parts[1])
	})
	// What lies near the top is read first, and so is the one that is kept of two that say the same.
	slices.SortStableFunc(files, func(a, b string) int {
		return cmp.Or(len(dotted(a))-len(dotted(b)), slices.Compare(dotted(a), dotted(b)), cmp.Compare(path.Ext(a), path.Ext(b)))
	})
	modules := apidoc.Each(files, func(file string) *module { return parse(d.Package, file) })

	// A private module's names are public where a package, a list of exports or a subclass hands them on.
	offered, starred := map[string]bool{}, map[string]bool{}
	for _, m := range modules {
		for _, name := range slices.Concat(m.all, m.bases) {
			offered[name] = true
		}
		for _, i := range m.imports {
			if i.name == "*" {
				starred[i.from[strings.LastIndexByte(i.from, '.')+1:]] = true
			} else if i.offered || strings.Contains(m.File, "__init__.py") {
				offered[i.name] = true
			}
		}
	}
	described := map[string]bool{}
	for _, m := range modules {
		parts := dotted(m.File)
		name, isOpen := strings.Join(parts, "."), !isPrivate(m.File) || starred[parts[len(parts)-1]]
		if at := slices.IndexFunc(parts, isPrivateName); at > 0 {
			parts = parts[:at]
		}
		m.Title = strings.Join(parts, ".")
		m.Symbols = slices.DeleteFunc(m.Symbols, func(s *apidoc.Symbol) bool {
			isListed := slices.Contains(m.all, s.Name)
			isPublic := isListed || offered[s.Name] && (s.IsDocumented() || !isPrivateName(s.Name)) ||
				isOpen && !isPrivateName(s.Name) && (m.all == nil || s.IsDocumented())
			// A stub adds only what its module lacks.
			if strings.HasSuffix(m.File, ".pyi") {
				return !isPublic || described[name+"."+s.Name] && !s.IsDocumented()
			}
			described[name+"."+s.Name] = true
			return !isPublic
		})
	}
	return modules
}
