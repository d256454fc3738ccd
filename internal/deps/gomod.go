package deps

import (
	"path/filepath"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

func readGo(dir string) ([]Dependency, error) {
	path := filepath.Join(dir, "go.mod")
	text, found, err := readText(path)
	if !found {
		return nil, err
	}
	file, err := modfile.Parse(path, text, nil)
	if err != nil {
		// A later Go may add directives. The lax parser passes over them, but over replacements too.
		if file, err = modfile.ParseLax(path, text, nil); err != nil {
			return nil, err
		}
	}
	replaced := map[module.Version]module.Version{}
	for _, r := range file.Replace {
		replaced[r.Old] = r.New
	}
	var list []Dependency
	for _, r := range file.Require {
		used, ok := replaced[r.Mod]
		if !ok {
			used, ok = replaced[module.Version{Path: r.Mod.Path}]
		}
		if !ok {
			used = r.Mod
		}
		if used.Version != "" { // A replacement without a version is a folder.
			list = append(list, Dependency{Ecosystem: Go, Name: used.Path, Version: used.Version, Direct: !r.Indirect})
		}
	}
	return list, nil
}
