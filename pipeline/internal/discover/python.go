package discover

import (
	"cmp"
	"io/fs"
	"net/textproto"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/pydoc"
)

// distribution is a Python package as it is installed: a folder of metadata, and files among other packages'.
type distribution struct {
	*apidoc.Package
	info, metadata, readme string
	fields                 textproto.MIMEHeader
}

func openDistribution(site *apidoc.Package, info string) distribution {
	d := distribution{Package: new(*site), info: info, metadata: path.Join(info, "METADATA")}
	if strings.HasSuffix(info, ".egg-info") {
		if d.metadata = path.Join(info, "PKG-INFO"); site.Read(d.metadata) == "" {
			d.metadata = info
		}
	}
	d.fields, d.readme = parseMetadata(site.Read(d.metadata))
	d.Name, d.Version = d.fields.Get("Name"), d.fields.Get("Version")
	return d
}

func (m *machine) pythonDistribution(c candidate) []Lead {
	if c.Dir != "" {
		return []Lead{editableLead(c)}
	}
	environment := m.python()
	for _, found := range environment.named(c.Name, !c.used) {
		d, c := found.open(), c
		if !c.used {
			c = m.pin(c, d.Name)
		}
		if !isVersion(d.Version) || !m.isWanted(c, d.Version) {
			continue
		}
		d.Name, d.Version = c.Name, cmp.Or(c.Version, d.Version)
		// A folder of metadata is named by its version.
		var required []installedInfo
		stamp := ""
		for _, name := range d.requirements() {
			if infos := environment.named(name, false); len(infos) > 0 {
				required, stamp = append(required, infos[0]), stamp+infos[0].info+" "
			}
		}
		return []Lead{d.lead(stamp, required)}
	}
	return nil
}

func (d distribution) lead(stamp string, required []installedInfo) Lead {
	lead := manualLead(deps.PyPI, d.Package, stamp, func() []Part {
		var requirements []pydoc.Distribution
		for _, info := range required {
			other := info.open()
			requirements = append(requirements, pydoc.Distribution{Package: other.Package, Sources: other.sources()})
		}
		readme := textPart(cite(d.Package, d.metadata), d.Name, pythonReadmeType(d.fields.Get("Description-Content-Type")), d.fields.Get("Summary")+"\n\n"+d.readme)
		sources := d.sources()
		return slices.Concat([]Part{readme}, documentParts(d.Package, packageFolders(sources)...),
			apiParts(d.Package, func() []*apidoc.Module {
				return pydoc.Read(pydoc.Distribution{Package: d.Package, Sources: sources}, requirements)
			}))
	})
	lead.URL = cite(d.Package, d.info)
	lead.OwnRepos = githubRepos(strings.Fields(strings.Join(slices.Concat(d.fields.Values("Home-Page"), d.fields.Values("Project-Url")), " "))...)
	return lead
}

// editableLead reads a package from the folder in which it is written.
func editableLead(c candidate) Lead {
	p := packageIn(c.Dir, c.Name, "")
	return manualLead(deps.PyPI, p, editStamp(c.Dir), func() []Part {
		code := p
		if info, err := fs.Lstat(os.DirFS(c.Dir), "src"); err == nil && info.IsDir() {
			code = packageIn(filepath.Join(c.Dir, "src"), c.Name, "")
		}
		sources := slices.DeleteFunc(code.Walk(".", ".py", ".pyi"), func(file string) bool { return file == "setup.py" || strings.HasPrefix(file, "build/") })
		return append(documentParts(p, "."), apiParts(p, func() []*apidoc.Module { return pydoc.Read(pydoc.Distribution{Package: code, Sources: sources}, nil) })...)
	})
}

// requirements returns the packages that it always needs, but for those that only bring newer parts of Python itself.
func (d distribution) requirements() (names []string) {
	lines := d.fields.Values("Requires-Dist")
	if strings.HasSuffix(d.info, ".egg-info") && lines == nil {
		always, _, _ := strings.Cut(d.Read(path.Join(d.info, "requires.txt")), "[")
		lines = strings.Fields(always)
	}
	for _, line := range lines {
		name := line[:strings.IndexAny(line+" ", " <>=!~;[(")]
		if first, _, _ := strings.Cut(deps.FoldName(name), "-"); !strings.Contains(line, "extra ==") && !isBuiltIn(deps.PyPI, first) {
			names = append(names, name)
		}
	}
	return names
}

// sources lists its modules and stubs: from its record of files, else under the names that it is imported as.
func (d distribution) sources() (files []string) {
	for line := range strings.Lines(d.Read(path.Join(d.info, "RECORD"))) {
		if file, _, _ := strings.Cut(line, ","); (strings.HasSuffix(file, ".py") || strings.HasSuffix(file, ".pyi")) && fs.ValidPath(file) {
			files = append(files, file)
		}
	}
	if files == nil {
		for name := range strings.FieldsSeq(cmp.Or(d.Read(path.Join(d.info, "top_level.txt")), strings.ReplaceAll(deps.FoldName(d.Name), "-", "_"))) {
			files = slices.Concat(files, d.Walk(name, ".py", ".pyi"), d.Walk(name+".py", ".py"))
		}
	}
	for _, name := range packageFolders(files) {
		files = append(files, d.Walk(name+"-stubs", ".pyi")...)
	}
	return files
}

// packageFolders returns the outermost folders that hold modules. One above them is a namespace, shared with other packages.
func packageFolders(sources []string) (folders []string) {
	for _, file := range slices.SortedStableFunc(slices.Values(sources), func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") }) {
		if dir := path.Dir(file); dir != "." && !slices.ContainsFunc(folders, func(known string) bool { return strings.HasPrefix(file, known+"/") }) {
			folders = append(folders, dir)
		}
	}
	return folders
}

func (m *machine) pythonLibrary() []Lead {
	dir := m.python().library()
	info, err := os.Stat(filepath.Join(dir, "os.py"))
	if dir == "" || err != nil {
		return nil
	}
	p := packageIn(dir, "python", strings.TrimPrefix(strings.TrimPrefix(filepath.Base(dir), "python"), "Lib"))
	lead := manualLead(deps.PyPI, p, info.ModTime().UTC().String(), func() []Part {
		// The folder also holds Python's own programs and their data.
		sources := slices.DeleteFunc(p.Walk(".", ".py"), func(file string) bool {
			top, _, _ := strings.Cut(strings.TrimSuffix(file, ".py"), "/")
			return slices.Contains([]string{"idlelib", "lib2to3", "turtledemo", "pydoc_data", "encodings", "distutils", "ensurepip"}, top) || strings.Contains(top, "-")
		})
		return apiParts(p, func() []*apidoc.Module { return pydoc.Read(pydoc.Distribution{Package: p, Sources: sources}, nil) })
	})
	lead.Official = true
	return []Lead{lead}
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
