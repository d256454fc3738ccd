// Package tsdoc reads what an npm package exports, from its TypeScript
// declarations and from the comments in its JavaScript.
package tsdoc

import (
	"cmp"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

const (
	// fronted is how many of its symbols a package must lend for its own messages and comments to be read too.
	fronted = 10
	// largestBase bounds the file from which another package's base type is taken in. A larger one is a catalogue, as of all CSS.
	largestBase = 256 << 10
)

// Finder returns the package that another would import by this name, or nil.
type Finder func(from *apidoc.Package, name string) *apidoc.Package

// source is a package being read.
type source struct {
	*apidoc.Package
	layout
	entries []entry
	modules map[string]*module
	// public holds the symbols found so far, and bytes counts what was read for them.
	public []*declaration
	bytes  int
}

type reader struct {
	find    Finder
	sources []*source
	// modules have something public, and are in the order in which it was found.
	modules []*module
	// names maps each public name to whether it is documented.
	names map[string]bool
	// ambient holds what was loaded, needs no import, and is yet to be made public.
	ambient []*declaration
}

// Read returns the modules of a package, with what it exports from its dependencies or leaves to @types.
func Read(p *apidoc.Package, find Finder) (modules []*apidoc.Module) {
	r := &reader{find: find, names: map[string]bool{}}
	own := r.source(p)
	typed := r.typed(own)
	for _, e := range typed.entries {
		if e.types != "" {
			r.publishEntry(r.load(typed, e.types, findTypes)[0], path.Join(p.Name, e.subpath))
		}
	}
	for _, s := range slices.Clone(r.sources) {
		if s == own || len(s.public) >= fronted {
			r.readCode(s, s == own && !typed.hasTypes())
		}
	}
	for _, m := range r.modules {
		for _, d := range m.declarations {
			if d.public && d.within != "" {
				d.Name = d.within + "." + d.Name
			}
			if d.public {
				m.Symbols = append(m.Symbols, d.Symbol)
			}
		}
		modules = append(modules, &m.Module)
	}
	return modules
}

func (r *reader) source(p *apidoc.Package) *source {
	for _, s := range r.sources {
		if s.Dir == p.Dir {
			return s
		}
	}
	s := &source{Package: p, modules: map[string]*module{}}
	_ = json.Unmarshal([]byte(p.Read("package.json")), &s.layout) // What can be read of a faulty manifest is used.
	s.entries = s.layout.entries(p)
	r.sources = append(r.sources, s)
	return s
}

// TypesOf returns the name of the package in which others declare a package's types.
func TypesOf(name string) string {
	return "@types/" + strings.Replace(strings.TrimPrefix(name, "@"), "/", "__", 1)
}

func (s *source) hasTypes() bool {
	return len(s.entries) > 0 && s.entries[0].types != ""
}

// typed returns the package that holds the declarations of s.
func (r *reader) typed(s *source) *source {
	if !s.hasTypes() {
		if types := r.find(s.Package, TypesOf(s.Name)); types != nil {
			return r.source(types)
		}
	}
	return s
}

// load parses a file and all that it needs of its own package. It returns that file, and then those that are new.
func (r *reader) load(s *source, file string, locate func(*apidoc.Package, ...string) string) []*module {
	if m := s.modules[file]; m != nil {
		return []*module{m}
	}
	var loaded []*module
	for files := []string{file}; len(files) > 0 && (loaded == nil || s.bytes < apidoc.MaxBytes); {
		level := apidoc.Each(files, func(file string) *module { return parse(s.Package, file) })
		files, loaded = nil, append(loaded, level...)
		for _, m := range level {
			s.modules[m.File], s.bytes = m, s.bytes+m.size
			for _, d := range m.declarations {
				if d.ambient {
					r.ambient = append(r.ambient, d)
				}
			}
		}
		seen := map[string]bool{}
		for _, m := range level {
			for _, specifier := range m.needs {
				if !isRelative(specifier) {
					continue
				}
				next := locate(s.Package, path.Join(path.Dir(m.File), specifier))
				if m.files[specifier] = next; next != "" && s.modules[next] == nil && !seen[next] {
					files, seen[next] = append(files, next), true
				}
			}
		}
	}
	return loaded
}

// imported returns the module that a specifier means in m; nil outside the package and the dependencies that it declares.
func (r *reader) imported(m *module, specifier string) *module {
	s := r.source(m.Package)
	if isRelative(specifier) {
		return s.modules[m.files[specifier]]
	}
	parts := strings.SplitAfterN(specifier, "/", 2+strings.Count(specifier[:min(1, len(specifier))], "@"))
	name := strings.TrimSuffix(strings.Join(parts[:min(len(parts), 1+strings.Count(parts[0], "@"))], ""), "/")
	var other *apidoc.Package
	if name == s.Name {
		other = s.Package
	} else if _, declared := s.Dependencies[name]; declared {
		other = r.find(s.Package, name)
	} else if _, declared := s.Dependencies[TypesOf(name)]; declared {
		other = r.find(s.Package, TypesOf(name))
	}
	if other == nil {
		return nil
	}
	s = r.typed(r.source(other))
	subpath := "." + strings.TrimPrefix(specifier, name)
	file := findTypes(s.Package, subpath)
	if at := slices.IndexFunc(s.entries, func(e entry) bool { return e.subpath == subpath }); at >= 0 {
		file = s.entries[at].types
	}
	if file == "" {
		return nil
	}
	return r.load(s, file, findTypes)[0]
}

// meaning is what a name stands for: declarations, or a whole module.
type meaning struct {
	declarations []*declaration
	namespace    *module
}

// exported is what a module offers, with re-exports followed.
type exported struct {
	names    []string
	meanings map[string]meaning
}

func (r *reader) exportsOf(m *module) *exported {
	if m == nil {
		return &exported{}
	} else if m.resolved != nil {
		return m.resolved
	}
	all := &exported{meanings: map[string]meaning{}}
	m.resolved = all // A circle of re-exports gets what is known so far.
	add := func(name string, meant meaning) {
		if _, known := all.meanings[name]; !known {
			all.names, all.meanings[name] = append(all.names, name), meant
		}
	}
	for _, e := range m.exports {
		if e.as != "*" {
			add(e.as, r.follow(m, e.link, 0))
		}
	}
	for _, d := range m.named[m.whole] {
		name, _, _ := strings.Cut(d.Name, ".")
		add(name, meaning{declarations: m.named[name]})
	}
	for _, e := range m.exports {
		if e.as == "*" {
			other := r.exportsOf(r.imported(m, e.from))
			for _, name := range other.names {
				add(name, other.meanings[name])
			}
		}
	}
	return all
}

func (r *reader) follow(m *module, l link, depth int) meaning {
	switch imported, isImported := m.imports[l.name]; {
	case l.from == "" && isImported && depth == 0:
		return r.follow(m, imported, 1)
	case l.from == "":
		return meaning{declarations: m.named[l.name]}
	case l.name == "*":
		return meaning{namespace: r.imported(m, l.from)}
	}
	return r.exportsOf(r.imported(m, l.from)).meanings[l.name]
}

// publishEntry makes public what an entry exports, then the types that those use, and the namespaces among them.
func (r *reader) publishEntry(root *module, title string) {
	offered := r.exportsOf(root)
	// An entry that mostly repeats the names of earlier ones is another build of the same API.
	fresh, repeated := 0, 0
	for _, name := range offered.names {
		if found := offered.meanings[name].declarations; len(found) > 0 && !found[0].public {
			if _, known := r.names[name]; known {
				repeated++
			} else {
				fresh++
			}
		}
	}
	isCopy := repeated >= fronted && repeated > fresh
	queue, visited := []meaning{{namespace: root}}, map[*module]bool{}
	exportedAs := map[*module]string{root: ""}
	publish := func(d *declaration) {
		if documented, known := r.names[d.Name]; d.public || isTranslation(d.module.File) || known && !d.ambient && !d.module.shows(d.Name) && (isCopy || documented && !d.IsDocumented()) {
			return
		}
		r.publish(d, title)
		for _, name := range d.uses {
			from := d.module.imports[name].from
			if isOwn := from == "" || isRelative(from); isOwn || slices.Contains(d.inherits, name) {
				if used := r.follow(d.module, link{name: name}, 0).declarations; len(used) > 0 && (isOwn || used[0].module.size <= largestBase) {
					queue = append(queue, meaning{declarations: used})
				}
			}
		}
	}
	for drained := false; !drained; {
		for ; len(queue) > 0; queue = queue[1:] {
			for _, d := range queue[0].declarations {
				publish(d)
			}
			if m := queue[0].namespace; m != nil && !visited[m] {
				visited[m] = true
				r.list(m, title)
				offered := r.exportsOf(m)
				for _, name := range offered.names {
					for _, d := range offered.meanings[name].declarations {
						offered.rename(d, name, title)
						// The entry that only uses a file's types is not where a program imports them from.
						if d.module.listed && !d.module.exported && !d.ambient {
							d.module.Title = title
						}
						if d.module.exported = true; !d.public && m.whole == "" && isTypeScript(m.File) {
							d.within = exportedAs[m]
						}
						publish(d)
					}
					inner := offered.meanings[name].namespace
					if _, known := exportedAs[inner]; !known && name != "default" && name != "exports" {
						exportedAs[inner] = name
					}
					queue = append(queue, meaning{namespace: inner})
				}
			}
		}
		ambient := r.ambient
		r.ambient, drained = nil, len(ambient) == 0
		queue = append(queue, meaning{declarations: ambient})
	}
}

// shows reports whether the module has made this name public: a further declaration of it is an overload.
func (m *module) shows(name string) bool {
	return slices.ContainsFunc(m.named[name], func(d *declaration) bool { return d.public })
}

// rename gives a declaration the name that it is exported under, if that is its only one.
func (e *exported) rename(d *declaration, as, title string) {
	_, keepsOwn := e.meanings[d.Name]
	if as == "default" || as == "exports" {
		if as, _, _ = strings.Cut(path.Base(title), "."); strings.TrimLeft(d.Name, "_") != "default" {
			return
		}
	} else if keepsOwn || strings.Contains(d.Name, ".") {
		return
	}
	if !d.public {
		if d.Name, d.Signature = as, strings.Replace(d.Signature, " "+d.Name, " "+as, 1); !strings.Contains(d.Signature, as) {
			d.Signature += " // imported as " + as
		}
	}
}

func (r *reader) publish(d *declaration, title string) {
	s := r.source(d.module.Package)
	d.public, s.public = true, append(s.public, d)
	r.names[d.Name] = r.names[d.Name] || d.IsDocumented()
	r.list(d.module, title)
}

func (r *reader) list(m *module, title string) {
	if !m.listed {
		m.listed, m.Title, r.modules = true, cmp.Or(m.Title, title), append(r.modules, m)
	}
}

// readCode reads the JavaScript that a package runs, for its messages and for the comments that its declarations lack.
// Without any declarations, it is also what tells the API.
func (r *reader) readCode(s *source, lacksTypes bool) {
	lacking := r.undocumented(s)
	s.bytes = 0
	entries := slices.Clone(s.entries)
	for _, file := range s.commands() {
		entries = append(entries, entry{code: findCode(s.Package, file)})
	}
	for _, e := range entries {
		if e.code == "" {
			continue
		}
		title, loaded := path.Join(s.Name, e.subpath), r.load(s, e.code, findCode)
		untyped := lacksTypes && e.subpath != ""
		if untyped {
			r.publishEntry(loaded[0], title)
		}
		for _, m := range loaded {
			if isTranslation(m.File) {
				m.Messages = nil
			}
			if untyped && m != loaded[0] {
				m.Title = cmp.Or(m.Title, path.Join(s.Name, strings.TrimSuffix(m.File, path.Ext(m.File))))
			}
			r.list(m, title)
			for _, d := range m.declarations {
				if untyped && !d.public && d.seemsPublic() {
					r.publish(d, title)
				} else if !d.public {
					lacking.fill(d)
				}
			}
		}
	}
	// A compiler may have dropped the comments that the shipped sources still have.
	if documented := slices.IndexFunc(s.public, func(d *declaration) bool { return d.marked }); documented < 0 && s.hasTypes() {
		files := slices.DeleteFunc(s.Walk("src", ".ts", ".tsx"), func(file string) bool { return s.modules[file] != nil || strings.Contains(file, ".test.") })
		for _, m := range apidoc.Each(files, func(file string) *module { return parse(s.Package, file) }) {
			m.Messages = nil
			r.list(m, s.Name)
			for _, d := range m.declarations {
				lacking.fill(d)
			}
		}
	}
}

// seemsPublic judges a declaration in JavaScript, which hands on its classes and methods in ways that only running it would show.
func (d *declaration) seemsPublic() bool {
	isExported := slices.ContainsFunc(d.module.exports, func(e export) bool { return e.name == d.Name })
	return isExported && d.Kind == "class" || d.marked && d.IsDocumented() && (isExported || d.enclosed || strings.Contains(d.Name, "."))
}

func isTranslation(file string) bool {
	_, rest, found := strings.Cut(strings.NewReplacer("/locales/", "/locale/", "/i18n/", "/locale/").Replace("/"+file), "/locale/")
	return found && !strings.HasPrefix(rest, "en")
}

// gaps are the public symbols without a comment, by their full names; and the bare names of such methods.
type gaps struct {
	symbols map[string][]*apidoc.Symbol
	methods map[string]bool
	// files holds the name, without folder and ending, of the file that declares each.
	files map[*apidoc.Symbol]string
}

func (m *module) stem() string {
	stem, _, _ := strings.Cut(path.Base(m.File), ".")
	return stem
}

func (r *reader) undocumented(of *source) gaps {
	g := gaps{map[string][]*apidoc.Symbol{}, map[string]bool{}, map[*apidoc.Symbol]string{}}
	for _, s := range r.sources {
		if s != of && !strings.HasPrefix(s.Name, "@types/") {
			continue
		}
		for _, d := range s.public {
			g.symbols[d.Name], g.files[d.Symbol] = append(g.symbols[d.Name], d.Symbol), d.module.stem()
			for _, member := range d.Members {
				g.symbols[d.Name+"."+member.Name] = append(g.symbols[d.Name+"."+member.Name], member)
			}
		}
	}
	for name, overloads := range g.symbols {
		if slices.ContainsFunc(overloads, func(s *apidoc.Symbol) bool { return s.Doc != "" || len(s.Parameters) > 0 || s.Superseded }) {
			delete(g.symbols, name)
		} else if overloads[0].Kind == "method" {
			g.methods[overloads[0].Name] = true
		}
	}
	return g
}

// fill makes public as much of a declaration in the source as has a comment that the types lack.
// The comment stays with the source's own name for it, so that none is put on a namesake.
func (g gaps) fill(d *declaration) {
	takesOver := func(s *apidoc.Symbol, name string) bool {
		declared := g.symbols[name]
		if s.Doc == "" || declared == nil {
			return false
		}
		// Of namesakes in several files, the comment is for the one that was compiled from this source.
		isElsewhere := func(bare *apidoc.Symbol) bool { return g.files[bare] != d.module.stem() }
		if own := slices.DeleteFunc(slices.Clone(declared), isElsewhere); len(own) > 0 {
			declared = own
		}
		s.Kind, s.Signature = declared[0].Kind, apidoc.Merged(declared)[0].Signature
		for _, bare := range declared {
			bare.Superseded = len(bare.Members) == 0
		}
		delete(g.symbols, name)
		return true
	}
	d.Members = slices.DeleteFunc(d.Members, func(m *apidoc.Symbol) bool { return !takesOver(m, d.Name+"."+m.Name) })
	dot := strings.LastIndexByte(d.Name, '.')
	d.public = takesOver(d.Symbol, d.Name) || len(d.Members) > 0 || dot > 0 && d.marked && d.Doc != "" && d.Kind == "function" && g.methods[d.Name[dot+1:]]
}
