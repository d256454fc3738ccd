package deps

import (
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"
)

// readGo reads go.mod, and where a go.work uses it, the other modules of that
// workspace: the highest version that any of them requires is the one built.
func readGo(f *files, _ *settings, dir string) (list []Dependency) {
	replaced := map[module.Version]module.Version{}
	replace := func(dir string, rules []*modfile.Replace) {
		for _, r := range rules {
			if replaced[r.Old] = r.New; r.New.Version == "" {
				replaced[r.Old] = module.Version{Path: within(dir, r.New.Path)}
			}
		}
	}
	workDir, work, dirs := goWorkspace(f, dir)
	highest, own := map[string]string{}, map[string]string{}
	for _, member := range dirs {
		file := parseGoMod(f, filepath.Join(member, "go.mod"))
		if file.Module != nil {
			own[file.Module.Mod.Path] = member
		}
		replace(member, file.Replace)
		for _, r := range file.Require {
			if semver.Compare(r.Mod.Version, highest[r.Mod.Path]) > 0 {
				highest[r.Mod.Path] = r.Mod.Version
			}
			list = append(list, Dependency{Ecosystem: Go, Name: r.Mod.Path, Direct: !r.Indirect && (member == dir || workDir == dir)})
		}
	}
	replace(workDir, work)
	for i := range list {
		d := &list[i]
		d.Version = highest[d.Name]
		used, ok := replaced[module.Version{Path: d.Name, Version: d.Version}]
		if !ok {
			used, ok = replaced[module.Version{Path: d.Name}]
		}
		switch {
		case own[d.Name] != "":
			d.Version, d.Dir, d.origin = "", own[d.Name], noRegistry
		case ok && used.Version == "":
			d.Version, d.Dir, d.origin = "", used.Path, noRegistry
		case ok:
			d.Name, d.Version = used.Path, used.Version
		}
	}
	for name, member := range own {
		if member != dir {
			list = append(list, Dependency{Ecosystem: Go, Name: name, Dir: member, origin: noRegistry})
		}
	}
	return list
}

// goWorkspace returns the folder and the replacements of the go.work that dir belongs to, and the modules that count.
func goWorkspace(f *files, dir string) (workDir string, replacements []*modfile.Replace, modules []string) {
	path := f.nearest(dir, "go.work")
	if path == "" || os.Getenv("GOWORK") == "off" {
		return "", nil, []string{dir}
	}
	work, err := modfile.ParseWork("go.work", []byte(f.text(path)), nil)
	if err != nil {
		f.problem(path, err)
		return "", nil, []string{dir}
	}
	workDir = filepath.Dir(path)
	for _, use := range work.Use {
		modules = append(modules, within(workDir, use.Path))
	}
	if workDir != dir && !slices.Contains(modules, dir) {
		return "", nil, []string{dir}
	}
	return workDir, work.Replace, modules
}

func parseGoMod(f *files, path string) *modfile.File {
	content := []byte(f.text(path))
	file, err := modfile.Parse("go.mod", content, nil)
	if err != nil {
		// A later Go may add directives. The lax parser passes over them, but over replacements too.
		if file, err = modfile.ParseLax("go.mod", content, nil); err != nil {
			f.problem(path, err)
			return &modfile.File{}
		}
	}
	return file
}
