package tsdoc

import (
	"encoding/json"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// maxEntries bounds a package that exports each of its icons.
const maxEntries = 2000

// layout is what package.json says of a package's files.
type layout struct {
	Main, Module, Types, Typings string
	Exports, Bin                 json.RawMessage
	Dependencies                 map[string]string
}

// entry is something that a program may import: "." or "./sub". Either file may be "".
type entry struct{ subpath, types, code string }

// condition follows the conditions of an export, in this order, to a file.
func condition(target json.RawMessage, order ...string) (file string) {
	var conditions map[string]json.RawMessage
	var fallbacks []json.RawMessage
	if json.Unmarshal(target, &file) == nil {
		return file
	} else if json.Unmarshal(target, &conditions) != nil && json.Unmarshal(target, &fallbacks) != nil {
		return ""
	}
	for _, name := range order {
		if next := conditions[name]; next != nil {
			fallbacks = append(fallbacks, next)
		}
	}
	for _, next := range fallbacks {
		if file = condition(next, order...); file != "" {
			break
		}
	}
	return file
}

// entries lists what a package exports, its root first.
func (l layout) entries(p *apidoc.Package) (entries []entry) {
	var subpaths map[string]json.RawMessage
	if _ = json.Unmarshal(l.Exports, &subpaths); !slices.ContainsFunc(slices.Collect(maps.Keys(subpaths)), isRelative) {
		subpaths = map[string]json.RawMessage{".": l.Exports}
	}
	for _, subpath := range slices.Sorted(maps.Keys(subpaths)) {
		types := condition(subpaths[subpath], "types", "import", "node", "default", "require")
		code := condition(subpaths[subpath], "import", "node", "default", "require")
		if before, after, isPattern := strings.Cut(path.Clean(types), "*"); isPattern {
			matches, _ := fs.Glob(p.Files, before+"*"+after)
			for _, match := range matches {
				part := match[min(len(before), len(match)):max(len(match)-len(after), min(len(before), len(match)))]
				entries = append(entries, entry{strings.Replace(subpath, "*", part, 1), findTypes(p, match), findCode(p, strings.Replace(code, "*", part, 1))})
			}
		} else if subpath == "." {
			entries = append(entries, entry{".", findTypes(p, types, l.Types, l.Typings, l.Main, "index"), findCode(p, code, l.Main, l.Module, "index")})
		} else {
			entries = append(entries, entry{subpath, findTypes(p, types), findCode(p, code)})
		}
	}
	// Without exports, any file may be imported. Those at the top, and plug-ins, are meant to be.
	if l.Exports == nil {
		matches, _ := fs.Glob(p.Files, "*.d.ts")
		plugins, _ := fs.Glob(p.Files, "plugin*/*.d.ts")
		for _, match := range append(matches, plugins...) {
			entries = append(entries, entry{subpath: "./" + strings.TrimSuffix(match, ".d.ts"), types: match})
		}
	}
	entries = slices.DeleteFunc(entries, func(e entry) bool {
		first, _, _ := strings.Cut(strings.TrimPrefix(e.subpath, "./"), "/")
		return e.types == "" && e.code == "" || p.IsFormerAPI(first) || apidoc.IsForeign(first) && first != "."
	})
	return entries[:min(len(entries), maxEntries)]
}

// commands returns the files of a package's programs.
func (l layout) commands() []string {
	var named map[string]string
	if json.Unmarshal(l.Bin, &named) != nil {
		return []string{condition(l.Bin)}
	}
	return slices.Sorted(maps.Values(named))
}

func isRelative(specifier string) bool { return strings.HasPrefix(specifier, ".") }

// findTypes returns the declarations for the first of these paths that has any.
func findTypes(p *apidoc.Package, paths ...string) string {
	for _, name := range paths {
		ending := path.Ext(name)
		stem, beside := name, ".d.ts"
		if ending == ".js" || ending == ".mjs" || ending == ".cjs" || ending == ".jsx" {
			stem, beside = strings.TrimSuffix(name, ending), ".d"+strings.Replace(ending, "js", "ts", 1)
		} else if isTypeScript(ending) && find(p, name, "") != "" {
			return find(p, name, "")
		}
		if file := find(p, stem, beside, ".d.ts", ".ts", ".tsx", "/index.d.ts", "/index.ts"); file != "" {
			return file
		}
	}
	return ""
}

func findCode(p *apidoc.Package, paths ...string) string {
	for _, name := range paths {
		if file := find(p, name, "", ".js", ".cjs", ".mjs", ".ts", "/index.js"); strings.HasSuffix(file, "js") || isTypeScript(file) && !isDeclarationFile(file) {
			return file
		}
	}
	return ""
}

func find(p *apidoc.Package, stem string, endings ...string) string {
	for _, ending := range endings {
		if info, err := fs.Stat(p.Files, path.Clean(stem+ending)); stem != "" && err == nil && info.Mode().IsRegular() {
			return path.Clean(stem + ending)
		}
	}
	return ""
}
