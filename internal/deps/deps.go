// Package deps reads which packages a project depends on, at which versions, and which of them are private.
//
// Start with [Around]. It reads the manifests and lockfiles of Go, npm, pnpm, Yarn, Bun,
// pip, uv, Poetry and Cargo, and those tools' settings. It runs no program and makes no request.
package deps

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// The values of Dependency.Ecosystem.
const (
	Go     = "go"
	NPM    = "npm"
	PyPI   = "pypi"
	Crates = "crates"
)

// Ecosystems lists the values of Dependency.Ecosystem.
func Ecosystems() []string { return []string{Go, NPM, PyPI, Crates} }

// Dependency is one package that a project uses.
type Dependency struct {
	Ecosystem string `json:"ecosystem"`
	// Name is the registry's name for the package, whatever alias the project gives it.
	Name string `json:"name"`
	// Version is exact and spelled as the ecosystem does ("v1.2.3" for Go).
	// It is empty where the project allows a range and has no lockfile.
	Version string `json:"version,omitempty"`
	// Range is what the manifest allows, where Version is empty. See [Dependency.Allows].
	Range string `json:"range,omitempty"`
	// Direct is false for a package that only other dependencies need.
	Direct bool `json:"direct,omitempty"`
	// Dev is set for what only an npm project's developers need.
	Dev bool `json:"-"`
	// Private says that it is not known to come from the public registry, whose
	// package of this name may be a stranger's.
	Private bool `json:"private,omitempty"`
	// Dir is the folder of a path or workspace dependency. It is never stored,
	// so that nothing but this machine's own manifests can choose a folder.
	Dir string `json:"-"`

	// origin is the registry that the project's files name for it, or noRegistry; "" leaves it to the settings.
	origin string
}

// noRegistry is the origin of what comes from a folder, a repository or a bare archive.
const noRegistry = "-"

// Is reports whether name is this package's, as its registry compares names.
func (d Dependency) Is(ecosystem, name string) bool {
	return d.Ecosystem == ecosystem && SameName(ecosystem, d.Name, name)
}

// Holds is [Dependency.Is], and also true for an import path within a Go module.
func (d Dependency) Holds(ecosystem, name string) bool {
	if rest, below := strings.CutPrefix(name, d.Name+"/"); below && ecosystem == Go && d.Ecosystem == Go {
		first, _, _ := strings.Cut(rest, "/")
		return !IsMajorSuffix(first)
	}
	return d.Is(ecosystem, name)
}

// SameName reports whether an ecosystem takes two names for one.
func SameName(ecosystem, a, b string) bool {
	if len(a) == 0 || len(b) == 0 || a[0]|0x20 != b[0]|0x20 {
		return a == b
	}
	if ecosystem == PyPI || ecosystem == Crates {
		return FoldName(a) == FoldName(b)
	}
	return strings.EqualFold(a, b)
}

// FoldName is the normal form of a Python or Rust package's name.
func FoldName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' || r == '.' }), "-")
}

// IsMajorSuffix reports whether an element of a Go path is one such as "v2".
func IsMajorSuffix(element string) bool {
	return len(element) > 1 && element[0] == 'v' && strings.TrimLeft(element[1:], "0123456789") == ""
}

// WithoutMajor returns what all major versions of a Go module share: example.com/a for example.com/a/v2 and example.com/a.v2.
func WithoutMajor(module string) string {
	if at := strings.LastIndexAny(module, "/."); at > 0 && IsMajorSuffix(module[at+1:]) && path.Dir(module) != "." {
		return module[:at]
	}
	return module
}

// distinct sorts the list and keeps one entry for each version of a package,
// the direct one if there is one.
func distinct(all []Dependency) []Dependency {
	order := make([]*Dependency, len(all)) // These are quicker to sort than what they point at.
	for i := range all {
		order[i] = &all[i]
	}
	slices.SortStableFunc(order, func(a, b *Dependency) int {
		if order := cmp.Or(strings.Compare(a.Ecosystem, b.Ecosystem), strings.Compare(a.Name, b.Name)); order != 0 {
			return order
		} else if a.Direct != b.Direct {
			return map[bool]int{true: -1, false: 1}[a.Direct]
		}
		return cmp.Or(CompareVersions(b.Version, a.Version), strings.Compare(b.Range, a.Range))
	})
	kept, first := order[:0], 0
	for _, d := range order {
		if len(kept) > 0 && (kept[first].Name != d.Name || kept[first].Ecosystem != d.Ecosystem) {
			first = len(kept)
		}
		// A pinned entry sorts first and stands for an unpinned one too.
		if !slices.ContainsFunc(kept[first:], func(other *Dependency) bool { return d.Version == "" || d.Version == other.Version }) {
			kept = append(kept, d)
		}
	}
	list := make([]Dependency, 0, len(kept))
	for _, direct := range []bool{true, false} {
		for _, d := range kept {
			if d.Direct == direct {
				list = append(list, *d)
			}
		}
	}
	return list
}
