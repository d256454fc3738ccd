package discover

import (
	"bytes"
	"cmp"
	"context"
	"io/fs"
	"net/textproto"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/pydoc"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

const (
	maxPythonModules = 4
	// maxPythonBytes bounds the search through one package's source.
	maxPythonBytes = 24 << 20
)

// pythonInstall is where the Python on PATH keeps things.
type pythonInstall struct {
	version, stdlib string
	sites           []string
}

// findPython asks the interpreter with -I -S, under which it loads nothing
// from site-packages: not even .pth files, which are code.
func findPython() pythonInstall {
	const script = "import sys,sysconfig,site\n" +
		"print(sys.version.split()[0],sysconfig.get_path('stdlib'),site.getusersitepackages(),*site.getsitepackages(),sep='\\n')"
	for _, name := range []string{"python3", "python"} {
		program, err := exec.LookPath(name)
		if err != nil {
			continue
		}
		if lines := strings.FieldsFunc(output(program, "-I", "-S", "-c", script), func(r rune) bool { return r == '\n' || r == '\r' }); len(lines) > 2 {
			install := pythonInstall{version: lines[0], stdlib: lines[1], sites: lines[2:]}
			if environment := filepath.Dir(filepath.Dir(program)); exists(filepath.Join(environment, "pyvenv.cfg")) {
				install.sites = sitePackages(environment)
			}
			return install
		}
	}
	return pythonInstall{}
}

// sitePackages finds an environment's packages by its layout; the interpreter in a project is never run.
func sitePackages(environment string) []string {
	if environment == "" {
		return nil
	}
	var sites []string
	for _, pattern := range []string{"lib/python*/site-packages", "Lib/site-packages"} {
		matches, _ := fs.Glob(os.DirFS(environment), pattern)
		for _, match := range matches {
			sites = append(sites, filepath.Join(environment, filepath.FromSlash(match)))
		}
	}
	return sites
}

// pythonSites returns the active or the project's environment, else the interpreter's own folders.
func (f *Finder) pythonSites() []string {
	sites := sitePackages(os.Getenv("VIRTUAL_ENV"))
	for dir := range f.project.folders() {
		for _, name := range []string{".venv", "venv", "env"} {
			sites = append(sites, sitePackages(filepath.Join(dir, name))...)
		}
	}
	if len(sites) == 0 {
		sites = f.tools.python().sites
	}
	return slices.Concat(filepath.SplitList(os.Getenv("PYTHONPATH")), sites)
}

func (f *Finder) installedPython(_ context.Context, p *provider, t *topic) ([]Lead, error) {
	leads, err := f.eachPackage(p, t, deps.PyPI, func(c candidate) ([]Lead, error) {
		for _, site := range f.pythonSites() {
			if leads := f.distributionLeads(site, t, c); leads != nil {
				return leads, nil
			}
		}
		return nil, nil
	})
	// The standard library's docstrings are far thinner than its manual, so they stand in only offline.
	if len(leads) == 0 && f.options.Offline && t.isAbout(deps.PyPI) {
		leads = f.pythonLibrary(t)
	}
	return leads, err
}

func (f *Finder) pythonLibrary(t *topic) []Lead {
	for _, word := range t.names {
		name, _, _ := strings.Cut(strings.ToLower(word), ".")
		for _, module := range []string{name, name + "s", name + "es"} {
			if !isBuiltIn(deps.PyPI, module) || f.tools.python().stdlib == "" {
				continue
			}
			python := f.tools.python()
			leads := docstringLeads(python.stdlib, []string{module, module + ".py"}, t.terms(name), "python", python.version)
			for i := range leads {
				leads[i].Official, leads[i].Subject = true, t.subject()
			}
			if leads != nil {
				return leads
			}
		}
	}
	return nil
}

// distributionLeads returns the README and docstrings of a package installed in site.
func (f *Finder) distributionLeads(site string, t *topic, c candidate) []Lead {
	root, err := os.OpenRoot(site)
	if err != nil {
		return nil
	}
	defer root.Close()
	info := findDistribution(root.FS(), c)
	if info == "" {
		return nil
	}
	file := path.Join(info, "METADATA")
	if strings.HasSuffix(info, ".egg-info") {
		file = path.Join(info, "PKG-INFO")
	}
	fields, readme := parseMetadata(text.Decode(readText(root.FS(), file)))
	if !c.used {
		c.Name = fields.Get("Name")
		c = t.pin(c)
	}
	if !isVersion(fields.Get("Version")) || !f.isWanted(c, fields.Get("Version")) {
		return nil
	}
	name, version := c.Name, cmp.Or(c.Version, fields.Get("Version"))
	site, _ = filepath.Abs(site)
	leads := []Lead{packageLead(fetch.FileURL(filepath.Join(site, file)), name, version, pythonReadmeType(fields.Get("Description-Content-Type")),
		[]byte(fields.Get("Summary")+"\n\n"+readme))}
	leads = append(leads, docstringLeads(site, topLevelNames(root.FS(), info), t.terms(c.subject()), name, version)...)
	repos := githubRepos(strings.Fields(strings.Join(slices.Concat(fields.Values("Home-Page"), fields.Values("Project-Url")), " "))...)
	for i := range leads {
		leads[i].OwnRepos = repos
	}
	return leads
}

// findDistribution returns a package's metadata folder, by its own name or else by the name it is imported as.
func findDistribution(site fs.FS, c candidate) string {
	infos, _ := fs.Glob(site, "*.*-info")
	for _, info := range infos {
		if name, _, _ := strings.Cut(strings.TrimSuffix(info, path.Ext(info)), "-"); deps.SameName(deps.PyPI, name, c.Name) {
			return info
		}
	}
	if _, err := fs.Stat(site, path.Join(c.Name, "__init__.py")); err == nil && !c.used {
		for _, info := range infos {
			if slices.Contains(topLevelNames(site, info), c.Name) {
				return info
			}
		}
	}
	return ""
}

// parseMetadata splits core metadata. Old tools put the README in a folded Description field.
func parseMetadata(text string) (fields textproto.MIMEHeader, readme string) {
	head, readme, _ := strings.Cut(text, "\n\n")
	fields = textproto.MIMEHeader{}
	var folded strings.Builder
	key := ""
	for line := range strings.Lines(head) {
		value := strings.TrimPrefix(strings.TrimPrefix(line, "        "), "       |")
		if line[0] != ' ' && line[0] != '\t' {
			key, value, _ = strings.Cut(line, ": ")
			fields.Add(key, strings.TrimSpace(value))
		}
		if key == "Description" {
			folded.WriteString(value)
		}
	}
	return fields, cmp.Or(strings.TrimSpace(readme), folded.String())
}

// pythonReadmeType applies the packaging standard's default, reStructuredText.
func pythonReadmeType(declared string) string {
	for _, known := range []string{"text/markdown", "text/plain"} {
		if strings.HasPrefix(declared, known) {
			return known + "; charset=utf-8"
		}
	}
	return "text/x-rst; charset=utf-8"
}

// topLevelNames returns the folders and modules that a package installed.
func topLevelNames(site fs.FS, info string) []string {
	var names []string
	for line := range strings.Lines(string(readText(site, path.Join(info, "RECORD")))) {
		if file, _, _ := strings.Cut(line, ","); strings.HasSuffix(file, ".py") && fs.ValidPath(file) {
			if name, _, _ := strings.Cut(file, "/"); !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		own, _, _ := strings.Cut(strings.TrimSuffix(info, path.Ext(info)), "-")
		for name := range strings.FieldsSeq(cmp.Or(string(readText(site, path.Join(info, "top_level.txt"))), strings.ToLower(own))) {
			names = append(names, name, name+".py")
		}
	}
	return names
}

// docstringLeads returns the modules under tops whose docstrings say most about the terms.
func docstringLeads(site string, tops, terms []string, name, version string) []Lead {
	root, err := os.OpenRoot(site)
	if err != nil {
		return nil
	}
	defer root.Close()
	var leads []Lead
	scores, budget := map[string]float64{}, maxPythonBytes
	visit := func(file string, entry fs.DirEntry, err error) error {
		switch {
		case budget < 0:
			return fs.SkipAll
		case err == nil && entry.IsDir() && slices.Contains([]string{"tests", "test", "_vendor", "vendor", "__pycache__"}, entry.Name()):
			return fs.SkipDir
		case err != nil || !strings.HasSuffix(file, ".py"):
			return nil
		}
		source := readText(root.FS(), file)
		budget -= len(source)
		if lower := bytes.ToLower(source); len(terms) > 0 && !slices.ContainsFunc(terms, func(term string) bool { return bytes.Contains(lower, []byte(stemStart(term))) }) {
			return nil
		}
		module := strings.ReplaceAll(strings.TrimSuffix(strings.TrimSuffix(file, ".py"), "/__init__"), "/", ".")
		text := pydoc.Markdown(module, text.Decode(source))
		lead := packageLead(fetch.FileURL(filepath.Join(site, file)), name, version, markdown, []byte(text))
		if lead.Title, scores[lead.URL] = module, scoreModule(module, text, terms); scores[lead.URL] > 0 {
			leads = append(leads, lead)
		}
		return nil
	}
	for _, top := range tops {
		_ = fs.WalkDir(root.FS(), top, visit) // visit passes over every fault.
	}
	slices.SortStableFunc(leads, func(a, b Lead) int { return cmp.Compare(scores[b.URL], scores[a.URL]) })
	return leads[:min(len(leads), maxPythonModules)]
}

// scoreModule favours, where there are no terms, the well-documented modules near the top.
func scoreModule(module, text string, terms []string) float64 {
	if len(terms) == 0 || text == "" {
		return float64(min(len(text), 5000)) / float64(1+2*strings.Count(module, "."))
	}
	score, lower := 0.0, strings.ToLower(text)
	for _, term := range terms {
		count := float64(strings.Count(lower, stemStart(term)))
		if score += count / (count + 3); slices.Contains(words.Words(module), term) {
			score += 0.5
		}
	}
	return score
}
