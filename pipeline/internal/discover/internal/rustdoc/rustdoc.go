// Package rustdoc reads a crate's public items and their /// and //! comments. It expands no macro.
package rustdoc

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

// file is one source file, parsed.
type file struct {
	apidoc.Module
	*code.File
	// path is the module's, below the crate.
	path []string
	// public are the modules that it declares as pub, and used the words of each of its pub use lines.
	public []string
	used   [][]string
	// implemented are the symbols that stand for an impl block, whose type may be declared elsewhere.
	implemented []*apidoc.Symbol
}

// Read returns the modules of a crate, and those of its dependencies that it re-exports.
// find returns a dependency by the name that the source uses, or nil.
func Read(p *apidoc.Package, find func(name string) *apidoc.Package) []*apidoc.Module {
	modules, used := read(p, nil)
	var crates []string
	wanted := map[string][]string{}
	for _, words := range used {
		if wanted[words[0]] == nil {
			crates = append(crates, words[0])
		}
		wanted[words[0]] = append(wanted[words[0]], words[1:]...)
	}
	for _, name := range crates {
		if other := find(name); other != nil {
			more, _ := read(other, wanted[name])
			modules = append(modules, more...)
		}
	}
	return modules
}

// read keeps only the items and modules that are wanted, if any are named.
func read(p *apidoc.Package, wanted []string) (modules []*apidoc.Module, used [][]string) {
	var manifest struct{ Lib struct{ Name, Path string } }
	_ = toml.Unmarshal([]byte(p.Read("Cargo.toml")), &manifest) // The defaults stand for a faulty one.
	root := path.Clean(cmp.Or(manifest.Lib.Path, "src/lib.rs"))
	names := slices.DeleteFunc(p.Walk(path.Dir(root), ".rs"), func(name string) bool { return name == root || strings.HasSuffix(name, "tests.rs") })
	files := apidoc.Each(append([]string{root}, names...), func(name string) *file { return parse(p, root, name) })

	// An item in a private module is public if some pub use names it, or its module with a star.
	public, reexported, starred, types := map[string]bool{"": true}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	for _, f := range files {
		for _, name := range f.public {
			public[path.Join(path.Join(f.path...), name)] = true
		}
		for _, words := range f.used {
			for i, word := range words {
				if reexported[word] = true; word == "*" && i > 0 {
					starred[words[i-1]] = true
				}
			}
		}
		used = append(used, f.used...)
	}
	isWanted := func(name string) bool {
		return wanted == nil || slices.Contains(wanted, "*") || slices.Contains(wanted, name)
	}
	for _, f := range files {
		depth := 0
		for depth < len(f.path) && public[path.Join(f.path[:depth+1]...)] {
			depth++
		}
		f.Title = strings.Join(append([]string{cmp.Or(manifest.Lib.Name, strings.ReplaceAll(p.Name, "-", "_"))}, f.path[:depth]...), "::")
		isOpen, isAllWanted := depth == len(f.path) || starred[f.path[len(f.path)-1]], isWanted("") || depth > 0 && isWanted(f.path[0])
		if depth < len(f.path) || !isAllWanted {
			f.Doc = ""
		}
		f.Symbols = slices.DeleteFunc(f.Symbols, func(s *apidoc.Symbol) bool {
			return !isOpen && !reexported[s.Name] && s.Kind != "macro" || !isAllWanted && !isWanted(s.Name)
		})
		for _, s := range f.Symbols {
			types[s.Name] = true
		}
		if len(f.Symbols) == 0 && !isWanted("") {
			f.Module.Messages = nil
		}
	}
	for _, f := range files {
		f.Symbols = append(f.Symbols, slices.DeleteFunc(f.implemented, func(s *apidoc.Symbol) bool { return !types[s.Name] })...)
		modules = append(modules, &f.Module)
	}
	return modules, used
}

func parse(p *apidoc.Package, root, name string) *file {
	f := &file{Module: apidoc.Module{Package: p, File: name, Language: code.Rust}, File: code.Scan(code.Rust, p.Read(name))}
	if name != root {
		f.path = strings.Split(strings.TrimSuffix(strings.TrimSuffix(strings.TrimPrefix(name, path.Dir(root)+"/"), ".rs"), "/mod"), "/")
	}
	f.Doc = f.attributes(f.All(), "!").doc
	f.Symbols, f.Module.Messages = f.items(f.All(), ""), f.File.Messages()
	f.File = nil // Its tokens are many.
	return f
}

// preamble is what stands before an item.
type preamble struct {
	doc             string
	hidden, isMacro bool
	// end is the item's own first token.
	end int
}

// attributes reads the comments and attributes at the start of r: with style "!" those of the file, else the item's.
func (f *file) attributes(r code.Range, style string) (p preamble) {
	var lines []string
	warning, marks := "", []string{"///", "/**"}
	if style == "!" {
		marks = []string{"//!", "/*!"}
	}
	for p.end = r.Start; ; {
		for _, c := range f.Comments(p.end) {
			if slices.Contains(marks, c.Text[:min(3, len(c.Text))]) && !strings.HasPrefix(c.Text, "////") {
				for _, line := range c.Lines() {
					lines = append(lines, strings.Repeat(" ", strings.Count(c.Text[:2], "*"))+line)
				}
			}
		}
		bracket := f.Find(code.Range{Start: p.end, End: min(p.end+3, r.End)}, "[")
		if f.At(p.end) != "#" || f.At(bracket) != "[" {
			break
		}
		inside := f.Inside(bracket)
		switch isOwn := (f.At(p.end+1) == "!") == (style == "!"); {
		case !isOwn:
		case f.At(inside.Start) == "macro_export":
			p.isMacro = true
		case f.At(inside.Start) == "deprecated":
			warning = apidoc.Deprecated(f.note(inside))
		case f.At(inside.Start) != "doc":
		case f.At(inside.Start+2) == "hidden":
			p.hidden = true
		case f.At(inside.Start+2) == "include_str":
			// The README is a document of its own.
			if name := path.Join(path.Dir(f.Module.File), f.Value(inside.Start+5)); !strings.HasPrefix(strings.ToLower(name), "readme") {
				lines = append(lines, strings.Split(" "+strings.ReplaceAll(f.Package.Read(name), "\n", "\n "), "\n")...)
			}
		case f.At(inside.Start+1) == "=":
			lines = append(lines, strings.Split(f.Value(inside.Start+2), "\n")...)
		}
		p.end = f.Next(bracket)
	}
	p.doc = warning + apidoc.Prose(strings.Join(markdown.Dedent(lines), "\n"), fence)
	return p
}

// note returns the reason in a deprecated attribute.
func (f *file) note(attribute code.Range) string {
	for i := attribute.Start; i < attribute.End; i++ {
		if f.Is(i, "note deprecated") && f.At(i+1) == "=" {
			return f.Value(i + 2)
		}
	}
	return ""
}

// fence shows code as rustdoc does: it is Rust unless it says otherwise, and its lines that start with "# " are hidden.
func fence(info, text string) string {
	language, _, _ := strings.Cut(info, ",")
	if language != "" && !strings.HasPrefix(language, "edition") && !strings.HasPrefix(language, "ignore") && !strings.Contains(" rust no_run should_panic compile_fail ", " "+language+" ") {
		return markdown.Fence(language, text)
	}
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool { return strings.HasPrefix(strings.TrimSpace(line)+" ", "# ") })
	return markdown.Fence("rust", strings.Join(markdown.Dedent(lines), "\n"))
}

// items returns the public items in r, which is the body of this kind of item or else a module.
func (f *file) items(r code.Range, parent string) (symbols []*apidoc.Symbol) {
	for item := range f.Items(r) {
		p := f.attributes(item, "")
		if f.IsTest(item) || p.end >= item.End || p.hidden && f.At(p.end+1) != "use" {
			continue
		}
		head := code.Range{Start: p.end, End: item.End}
		body := f.Find(head, "{")
		i, isPublic := head.Start, f.At(head.Start) == "pub" && f.At(head.Start+1) != "("
		for f.Is(i, "pub ( async unsafe extern default") || f.Kind(i) == code.String || f.At(i) == "const" && f.Is(i+1, "fn async unsafe extern") {
			i = f.Next(i)
		}
		s := &apidoc.Symbol{Kind: f.At(i), Name: f.At(i + 1), Line: f.Line(i), Doc: p.doc,
			Signature: strings.TrimSuffix(f.Compact(code.Range{Start: head.Start, End: body}, apidoc.LongestSignature), ",")}
		switch {
		case parent == "enum":
			s.Kind, s.Name, s.Signature, isPublic = "variant", f.At(i), f.Compact(head, apidoc.LongestSignature), true
		case parent == "struct":
			s.Kind, s.Name = "field", f.At(i)
		case s.Kind == "use" && isPublic:
			f.use(code.Range{Start: i + 1, End: item.End})
			continue
		case s.Kind == "impl":
			f.implementation(s, code.Range{Start: i + 1, End: body})
			continue
		case p.isMacro && f.Kind(i+2) == code.Word && s.Kind == "macro_rules":
			s.Kind, s.Name, s.Signature, isPublic = "macro", f.At(i+2), "macro_rules! "+f.At(i+2), true
		case p.isMacro && strings.HasPrefix(s.Kind, "$"): // one comment for the variants of a macro, which another macro chooses from
			s.Kind, s.Name, s.Signature, isPublic = "macro", s.Kind[1:], "macro_rules! "+s.Kind[1:], true
		case s.Kind == "mod" && isPublic && body == item.End:
			f.public = append(f.public, s.Name)
			if s.Kind = "module"; s.Doc == "" {
				continue
			}
		case s.Kind == "mod" || !f.Is(i, "fn struct enum union trait type const static") && body < item.End:
			// Macros wrap items in conditions, and write them for several types.
			symbols = append(symbols, f.items(f.Inside(body), parent)...)
			continue
		case f.Is(i, "struct enum trait") && body < item.End:
			s.Members = f.items(f.Inside(body), s.Kind)
		case s.Kind == "static" || s.Kind == "union":
			s.Kind = map[string]string{"static": "const", "union": "struct"}[s.Kind]
		case s.Kind == "fn" && parent != "":
			s.Kind = "method"
		case !f.Is(i, "fn struct type const"):
			continue
		}
		if (isPublic || parent == "trait" || parent == "for" && s.Doc != "") && s.Name != "" && !strings.ContainsAny(s.Name[:1], "$_[") {
			symbols = append(symbols, s)
		}
	}
	return symbols
}

func (f *file) use(tree code.Range) {
	var words []string
	for i := tree.Start; i < tree.End; i++ {
		if f.Kind(i) == code.Word || f.At(i) == "*" {
			words = append(words, f.At(i))
		}
	}
	if len(words) > 0 {
		f.used = append(f.used, words)
	}
}

// implementation reads an impl block, whose body follows head. Of a trait's methods it keeps those with a comment of their own.
func (f *file) implementation(s *apidoc.Symbol, head code.Range) {
	parent := "impl"
	if f.Find(head, "for") < f.Find(head, "where") {
		parent = "for"
	}
	if s.Kind, s.Name = "type", f.Implemented(head); f.At(head.End) == "{" {
		if s.Members = f.items(f.Inside(head.End), parent); len(s.Members) > 0 {
			f.implemented = append(f.implemented, s)
		}
	}
}
