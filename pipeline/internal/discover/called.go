package discover

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/rules"
)

// nameIndex finds a project's dependencies by what people call them. The direct ones come first.
type nameIndex struct {
	all, direct []deps.Dependency
}

func indexNames(project *deps.Snapshot) nameIndex {
	return nameIndex{project.Dependencies, project.Direct()}
}

// called returns the dependencies that a word fits best: a direct one's own name, then
// the last part of it, then what is left of it without its affixes, then an indirect one's name.
func (n nameIndex) called(word string) []deps.Dependency {
	folded := deps.FoldName(word)
	if folded == "" {
		return nil
	}
	first, _, _ := strings.Cut(folded, "-")
	for nearness := range 4 {
		among := n.direct
		if nearness == 3 {
			among = n.all[len(n.direct):]
		}
		var found []deps.Dependency
		for _, d := range among {
			if !strings.Contains(d.Name, first) && !strings.Contains(strings.ToLower(d.Name), first) || strings.HasPrefix(d.Name, "@types/") {
				continue
			}
			if slices.Contains(namesOf(d, nearness%3), folded) {
				found = append(found, d)
			}
		}
		if len(found) > 0 {
			// "drizzle" is drizzle-orm, which the program uses, before it is drizzle-kit, which only its developers do.
			if used := slices.DeleteFunc(slices.Clone(found), func(d deps.Dependency) bool { return d.Dev }); nearness > 0 && len(used) > 0 {
				return used
			}
			return found
		}
	}
	return nil
}

var affixes = rules.PackageWords("affixes")

// namesOf returns a package's names at one nearness, folded.
func namesOf(d deps.Dependency, nearness int) []string {
	scope, last := "", d.Name
	if d.Ecosystem == deps.Go {
		scope, last = path.Split(deps.WithoutMajor(d.Name))
		scope = path.Base(scope)
	} else if before, after, scoped := strings.Cut(d.Name, "/"); scoped {
		scope, last = before[1:], after
	}
	scope, last = deps.FoldName(scope), deps.FoldName(last)
	switch {
	case nearness == 0 && (scope == "" || d.Ecosystem == deps.Go):
		return []string{last}
	case nearness == 0:
		return nil
	case nearness == 1:
		return []string{last, scope + "-" + last}
	}
	parts := slices.DeleteFunc(strings.Split(last, "-"), affixes.Has)
	core := strings.Join(parts, "-")
	switch {
	case core == "": // @nestjs/core
		return []string{scope}
	case d.Ecosystem == deps.PyPI: // PyYAML
		return []string{core, strings.TrimPrefix(core, "py"), strings.TrimRight(core, "0123456789")}
	case d.Ecosystem == deps.NPM && scope != "": // "tanstack query"
		return []string{core, scope + "-" + parts[len(parts)-1]}
	}
	return []string{core}
}

// holding returns the Go modules that have a package of this name, as pgx has pgxpool. Where
// a module is not on this machine, a package named after it counts as its own.
func (n nameIndex) holding(word string, hasPackage func(deps.Dependency, string) bool) (found []deps.Dependency) {
	const shortest = 3
	for _, d := range n.direct {
		if d.Ecosystem != deps.Go || isBuiltIn(deps.Go, word) {
			continue
		}
		short := goShortNames(d.Name)[1]
		if rest, ok := strings.CutPrefix(word, short); ok && len(short) >= shortest && len(rest) >= shortest && !isOrdinaryWord(short) && isOrdinaryWord(rest) || hasPackage(d, word) {
			found = append(found, d)
		}
	}
	return found
}

func (f *Finder) moduleHasPackage(d deps.Dependency, name string) bool {
	dir := d.Dir
	if dir == "" && !f.options.NoLocal {
		dir = moduleDir(f.tools.goEnv().GOMODCACHE, d.Name, d.Version)
	}
	return dir != "" && isVersion(name) && name[0] != '.' && exists(filepath.Join(dir, name))
}

// goShortNames gives "go-yaml" and "yaml" for example.com/go-yaml/v3.
func goShortNames(importPath string) []string {
	name, _, _ := strings.Cut(strings.ToLower(path.Base(deps.WithoutMajor(importPath))), ".")
	return []string{name, strings.TrimSuffix(strings.TrimPrefix(name, "go-"), "-go")}
}
