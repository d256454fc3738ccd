package discover

import (
	"cmp"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// pythonEnvironment is where a project's Python finds modules. It is told by the layout: no interpreter in a project is run.
type pythonEnvironment struct {
	// library returns the standard library's folder, or "".
	library func() string
	infos   []installedInfo
	// tops holds whatever lies at the top of a folder of packages.
	tops map[string]bool
}

// installedInfo is a package's folder of metadata.
type installedInfo struct {
	site         *apidoc.Package
	info, folded string
}

func (i installedInfo) open() distribution { return openDistribution(i.site, i.info) }

// findPython takes the active or the project's environment, else that of the Python on PATH.
func (m *machine) findPython() *pythonEnvironment {
	prefixes := []string{os.Getenv("VIRTUAL_ENV")}
	for _, dir := range m.folders {
		prefixes = append(prefixes, filepath.Join(dir, ".venv"), filepath.Join(dir, "venv"), filepath.Join(dir, "env"))
	}
	e := &pythonEnvironment{library: m.tools.python, tops: map[string]bool{}}
	var sites []string
	for _, prefix := range prefixes {
		for _, library := range pythonLibraries(prefix) {
			if sites = append(sites, filepath.Join(library, "site-packages")); len(sites) == 1 {
				e.library = func() string { return baseLibrary(prefix, library, m.tools.python) }
			}
		}
	}
	if len(sites) == 0 {
		sites = interpreterSites(m.tools.python())
	}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PYTHONPATH")), sites) {
		dir, _ = filepath.Abs(dir)
		site := packageIn(dir, "", "")
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			name := entry.Name()
			if e.tops[strings.ToLower(strings.TrimSuffix(name, ".py"))] = true; strings.HasSuffix(name, "-info") {
				own, _, _ := strings.Cut(strings.TrimSuffix(name, path.Ext(name)), "-")
				e.infos = append(e.infos, installedInfo{site, name, deps.FoldName(own)})
			}
		}
	}
	return e
}

// named returns the packages of a name. If there is none, it may be the name that one is imported as.
func (e *pythonEnvironment) named(name string, orImported bool) (found []installedInfo) {
	folded := deps.FoldName(name)
	var likely, others []installedInfo
	for _, info := range e.infos {
		if info.folded == folded {
			found = append(found, info)
		} else if orImported && strings.Contains(info.folded, folded) {
			likely = append(likely, info)
		} else if orImported {
			others = append(others, info)
		}
	}
	if name = strings.ToLower(name); found != nil || !e.tops[name] {
		return found
	}
	for _, info := range append(likely, others...) {
		names := "\n" + strings.ToLower(cmp.Or(info.site.Read(info.info+"/top_level.txt"), info.site.Read(info.info+"/RECORD"))) + "\n"
		if strings.Contains(names, "\n"+name+"\n") || strings.Contains(names, "\n"+name+"/") || strings.Contains(names, "\n"+name+".py,") {
			return []installedInfo{info}
		}
	}
	return nil
}

// pythonLibraries returns the lib/python3.x folders of an installation or an environment.
func pythonLibraries(prefix string) (libraries []string) {
	if prefix == "" {
		return nil
	}
	entries, _ := os.ReadDir(filepath.Join(prefix, "lib"))
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "python3.") && entry.Type()&fs.ModeSymlink == 0 {
			libraries = append(libraries, filepath.Join(prefix, "lib", entry.Name()))
		}
	}
	if libraries == nil && exists(filepath.Join(prefix, "Lib", "site-packages")) {
		return []string{filepath.Join(prefix, "Lib")}
	}
	return libraries
}

// baseLibrary returns the standard library of an environment: its own, or that of the Python it was made from.
func baseLibrary(prefix, library string, onPath func() string) string {
	home := setting(readSmall(prefix, "pyvenv.cfg"), "home")
	for _, dir := range []string{library, filepath.Join(home, "..", "lib", filepath.Base(library)), filepath.Join(home, "Lib")} {
		if filepath.IsAbs(dir) && exists(filepath.Join(dir, "os.py")) {
			return dir
		}
	}
	return onPath()
}

// findPythonLibrary returns the standard library of the Python on PATH.
func findPythonLibrary() string {
	for _, name := range []string{"python3", "python"} {
		program := installation(name)
		if program == "" {
			continue
		}
		bin := filepath.Dir(program)
		// pyenv's stand-in takes longer to start than a whole answer may.
		if filepath.Base(bin) == "shims" {
			version, _, _ := strings.Cut(cmp.Or(os.Getenv("PYENV_VERSION"), readSmall(bin, "..", "version")), "\n")
			bin = filepath.Join(bin, "..", "versions", version, "bin")
		}
		libraries := append([]string{filepath.Join(bin, "..", "lib", filepath.Base(program)), filepath.Join(bin, "Lib")}, pythonLibraries(filepath.Dir(bin))...)
		if at := slices.IndexFunc(libraries, func(dir string) bool { return exists(filepath.Join(dir, "os.py")) }); at >= 0 {
			return libraries[at]
		}
		// Under -I -S the interpreter loads nothing from site-packages: not even .pth files, which are code.
		return output(name, "-I", "-S", "-c", "import os;print(os.path.dirname(os.__file__))")
	}
	return ""
}

// interpreterSites returns where the Python on PATH keeps packages: in its environment if it lies in one, else beside its library.
func interpreterSites(library string) (sites []string) {
	if program, err := exec.LookPath("python3"); err == nil && exists(filepath.Join(program, "..", "..", "pyvenv.cfg")) {
		for _, library := range pythonLibraries(filepath.Join(program, "..", "..")) {
			sites = append(sites, filepath.Join(library, "site-packages"))
		}
		return sites
	} else if library == "" {
		return nil
	}
	home, _ := os.UserHomeDir()
	lib, version := filepath.Split(library)
	return []string{filepath.Join(home, ".local", "lib", version, "site-packages"), filepath.Join(library, "site-packages"),
		filepath.Join(lib, "..", "local", "lib", version, "dist-packages"), filepath.Join(lib, "python3", "dist-packages")}
}
