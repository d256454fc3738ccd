package tsdoc

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

// link is a name in another module, or with from "" in this one. The name "*" is the whole module.
type link struct{ from, name string }

type export struct {
	as string
	link
}

// declaration is a symbol at the top of a file or of a namespace.
type declaration struct {
	*apidoc.Symbol
	module *module
	tokens code.Range
	// uses are the names in it, and inherits those that it extends. One in a namespace is "namespace.Name".
	uses, inherits []string
	// ambient is set for what needs no import, and marked for what has a JSDoc comment.
	ambient, marked, public bool
	// enclosed is set in a function or an object, where no export tells whether it is public.
	enclosed bool
	// within is the name under which its whole module is exported, if that is the only way to it.
	within string
}

// module is one file, parsed.
type module struct {
	apidoc.Module
	declarations []*declaration
	named        map[string][]*declaration
	imports      map[string]link
	exports      []export // with as "*" for all that another module exports
	// needs are the modules that it names in any way.
	needs []string
	// whole is the name that "export =" gives for the module itself.
	whole string

	// files maps each relative specifier to its file.
	files    map[string]string
	resolved *exported
	size     int
	// listed is set once it has something public, and exported once an entry offers that by name.
	listed, exported bool
}

type parser struct {
	*code.File
	*module
	// typesOnly is set in a declaration file, where no brace opens a function's body.
	typesOnly, isModule bool
}

// scope says where statements stand.
type scope struct {
	namespace string
	// inFunction is set in a wrapper around a whole library, where only a comment tells what is public.
	ambient, inFunction bool
}

var referencePath = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`<reference path=["']([^"']+)`) })

func isDeclarationFile(file string) bool { return strings.Contains(file, ".d.") && isTypeScript(file) }
func isTypeScript(file string) bool {
	return strings.HasSuffix(file, "ts") || strings.HasSuffix(file, ".tsx")
}

func parse(pkg *apidoc.Package, file string) *module {
	m := &module{Module: apidoc.Module{Package: pkg, File: file, Language: code.TypeScript}, named: map[string][]*declaration{}, imports: map[string]link{}, files: map[string]string{}}
	p := parser{File: code.Scan(code.TypeScript, pkg.Read(file)), module: m, typesOnly: isDeclarationFile(file)}
	m.size = len(p.Text)
	for _, c := range p.Comments(0) {
		if match := referencePath().FindStringSubmatch(c.Text); match != nil {
			m.needs = append(m.needs, "./"+match[1])
		} else if strings.HasPrefix(c.Text, "/**") && (strings.Contains(c.Text, "@module") || strings.Contains(c.Text, "@packageDocumentation")) {
			m.Doc = readComment(c.Lines()).doc
		}
	}
	for i := range p.All().End {
		if p.Kind(i) == code.String && (p.Is(i-1, "from import") || p.At(i-1) == "(" && p.Is(i-2, "require import")) {
			m.needs = append(m.needs, p.Value(i))
		}
	}
	p.statements(p.All(), scope{})
	for _, d := range m.declarations {
		d.ambient = d.ambient || p.typesOnly && !p.isModule
		if d.Name = strings.TrimPrefix(d.Name, m.whole+"."); isTypeScript(file) {
			d.uses = p.names(d.tokens)
		}
	}
	if !p.typesOnly {
		m.Messages = p.Messages()
	}
	return m
}

// names returns those in r that the file declares or imports.
func (p *parser) names(r code.Range) (names []string) {
	for i := r.Start; i < r.End; i++ {
		name := p.At(i)
		switch imported, ok := p.imports[name]; {
		case name == "import" && p.At(i+4) == ".":
			name = p.Value(i+2) + "\x00" + p.At(i+5)
			p.imports[name] = link{p.Value(i + 2), p.At(i + 5)}
		case p.Kind(i) != code.Word || p.At(i-1) == "." || p.Is(i+1, ": ("), !ok && p.named[name] == nil:
			continue
		case imported.name == "*" && p.At(i+1) == ".":
			name += "\x00" + p.At(i+2)
			p.imports[name] = link{imported.from, p.At(i + 2)}
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (p *parser) statements(r code.Range, in scope) {
	for s := range p.Statements(r) {
		p.typeDefinitions(s.Start)
		if !p.linkStatement(s, in) {
			p.declare(s, in)
		}
	}
}

// typeDefinitions reads the types that JavaScript can only declare in comments.
func (p *parser) typeDefinitions(i int) {
	for _, c := range p.Comments(i) {
		if _, rest, found := strings.Cut(c.Text, "@typedef "); found && !isTypeScript(p.module.File) {
			kind, rest := cutType(rest)
			if read := readComment(c.Lines()); len(read.parameters) > 0 && !read.hidden && len(strings.Fields(rest)) > 0 {
				name := strings.Fields(rest)[0]
				p.add(&declaration{marked: true, enclosed: true, Symbol: &apidoc.Symbol{Kind: "type", Name: name, Line: max(1, p.Line(i)-strings.Count(c.Text, "\n")-1),
					Signature: "type " + name + " = " + kind, Doc: read.doc, Parameters: read.parameters}})
			}
		}
	}
}

// linkStatement reads a statement that only imports or exports, and reports whether s is one.
func (p *parser) linkStatement(s code.Range, in scope) bool {
	i, from := s.Start+1, ""
	if last := s.End - 1; p.At(last-1) == "from" {
		from = p.Value(last)
	} else if p.At(last-3) == "require" {
		from = p.Value(last - 1)
	}
	if p.At(i) == "type" && p.Is(i+1, "{ *") {
		i++
	}
	isImport := p.At(s.Start) == "import" && !p.Is(i, "( .")
	p.isModule = p.isModule || !in.ambient && in.namespace == "" && (isImport || p.At(s.Start) == "export")
	switch {
	case isImport, from != "" && p.Is(s.Start, "const let var"):
		for ; i < s.End && !p.Is(i, "from ="); i = p.Next(i) {
			switch {
			case p.At(i) == "{":
				for _, e := range p.list(i, from) {
					p.imports[e.as] = e.link
				}
			case p.At(i-1) == "as" || p.At(i+1) == "=":
				p.imports[p.At(i)] = link{from, "*"}
			case p.Is(i+1, ", from"):
				p.imports[p.At(i)] = link{from, "default"}
			}
		}
	case p.At(s.Start) != "export":
		return p.commonExport(s, from)
	case p.At(i) == "{":
		p.exports = append(p.exports, p.list(i, from)...)
	case p.At(i) == "*" && p.At(i+1) == "as":
		p.exports = append(p.exports, export{p.At(i + 2), link{from, "*"}})
	case p.At(i) == "*":
		p.exports = append(p.exports, export{"*", link{from: from}})
	case p.Is(i, "= default") && s.End == i+2:
		if p.exports = append(p.exports, export{"default", link{name: p.At(i + 1)}}); p.At(i) == "=" {
			p.whole = p.At(i + 1)
		}
	default:
		return p.At(i) == "as"
	}
	return true
}

// commonExport reads the assignments to module.exports that declare nothing.
func (p *parser) commonExport(s code.Range, from string) bool {
	if !p.Is(s.Start, "module exports") {
		return false
	}
	equals := p.Find(s, "=")
	name, isNamed := strings.CutPrefix(strings.TrimPrefix(p.Compact(code.Range{Start: s.Start, End: equals}, 100), "module."), "exports.")
	switch value := equals + 1; {
	case from != "" && isNamed:
		p.exports = append(p.exports, export{name, link{from, "*"}})
	case from != "":
		p.exports = append(p.exports, export{"*", link{from: from}})
	case p.Kind(value) == code.Word && value+1 == s.End:
		p.exports = append(p.exports, export{name, link{name: p.At(value)}})
	case p.At(value) == "{" && !isNamed:
		p.exports = append(p.exports, p.list(value, "")...)
		for _, member := range p.members(value, false) {
			if member.Kind == "method" || member.IsDocumented() {
				p.add(&declaration{Symbol: member, marked: member.IsDocumented(), enclosed: true})
			}
		}
	default:
		return p.At(s.End-2) == "void" // a compiler's "exports.a = exports.b = void 0"
	}
	return true
}

// list reads "{ a, type b as c }", and "{ a, c: b }".
func (p *parser) list(brace int, from string) (names []export) {
	for item := range p.Items(p.Inside(brace)) {
		if p.At(item.Start) == "type" && (item.End-item.Start)%2 == 0 {
			item.Start++
		}
		e := export{p.At(item.End - 1), link{from, p.At(item.Start)}}
		if from == "" && p.At(item.Start+1) != "as" {
			e.as, e.name = e.name, cmp.Or(p.word(item.Start+2, item), e.name)
		}
		names = append(names, e)
	}
	return names
}

// word returns token i if it is the last of r and a name.
func (p *parser) word(i int, r code.Range) string {
	if i == r.End-1 && p.Kind(i) == code.Word {
		return p.At(i)
	}
	return ""
}

func (p *parser) add(d *declaration) {
	d.module, p.declarations = p.module, append(p.declarations, d)
	first, _, _ := strings.Cut(d.Name, ".")
	last := d.Name[strings.LastIndexByte(d.Name, '.')+1:]
	if p.named[first] = append(p.named[first], d); last != first && isTypeScript(p.module.File) {
		p.named[last] = append(p.named[last], d)
	}
}

// afterDecorators returns the first token of s that belongs to no @decorator.
func (p *parser) afterDecorators(s code.Range) int {
	i := s.Start
	for i < s.End && p.At(i) == "@" {
		for i += 2; p.Is(i, ". ("); i = p.Next(i) {
			if p.At(i) == "." {
				i++
			}
		}
	}
	return i
}

func (p *parser) declare(s code.Range, in scope) {
	i, exportedAs := p.afterDecorators(s), ""
	for ; p.Is(i, "export default declare"); i++ {
		exportedAs += p.At(i)
	}
	head := code.Range{Start: i, End: s.End}
	for p.Is(i, "abstract async") || p.At(i) == "const" && p.At(i+1) == "enum" {
		i++
	}
	kind, name := p.At(i), p.At(i+1)
	if name == "*" {
		name = p.At(i + 2)
	}
	switch body := p.Find(head, "{"); {
	case p.Is(i, "namespace module global") && body < s.End && body <= i+8 && isTypeScript(p.module.File):
		p.namespace(s, code.Range{Start: i + 1, End: body}, in, strings.HasPrefix(exportedAs, "export"))
		return
	case p.Is(i, "let var"):
		kind = "var"
	case p.Is(i, "function class interface type enum const"):
	case p.At(i+1) == "." && p.Find(head, "= (") < s.End && p.At(p.Find(head, "= (")) == "=":
		name = strings.TrimPrefix(p.Compact(code.Range{Start: i, End: p.Find(head, "=")}, 100), "module.")
		if kind = "const"; name == "exports" {
			name, exportedAs = "(", "exportdefault"
			if value := p.Find(head, "function class"); p.Kind(value+1) == code.Word {
				name = p.At(value + 1)
			}
		} else if own, isExport := strings.CutPrefix(name, "exports."); isExport {
			name, exportedAs = own, "export"
		}
		name = strings.Replace(name, ".prototype.", ".", 1)
	case exportedAs == "exportdefault":
		kind, name = "const", "("
	default:
		p.descend(s, 0)
		return
	}
	if name == "" || strings.ContainsAny(name, "({[<=") || name == "extends" {
		if name = "default"; exportedAs != "exportdefault" {
			return
		}
	}
	read := commentAt(p.File, s.Start)
	if !p.typesOnly && read.doc == "" && s.End == i+6 && p.At(i+4) == "." && p.At(i+5) == name {
		return // "const a = b.a" only hands on what is declared elsewhere.
	}
	if strings.HasPrefix(exportedAs, "export") && in.namespace == "" {
		p.exports = append(p.exports, export{cmp.Or(strings.TrimPrefix(strings.TrimSuffix(exportedAs, "declare"), "export"), name), link{name: name}})
	}
	if !read.hidden && (!in.inFunction || read.marked || exportedAs != "") {
		d := &declaration{Symbol: p.symbol(kind, in.namespace+name, head, read), tokens: head, ambient: in.ambient, marked: read.marked, enclosed: in.inFunction}
		if kind == "class" || kind == "interface" {
			d.inherits = p.names(code.Range{Start: p.Find(head, "extends"), End: p.Find(head, "{")})
		}
		p.add(d)
	}
	if kind != "class" {
		const wholeLibrary = 300 // lines
		p.descend(s, wholeLibrary)
	}
}

// namespace reads "namespace a {…}", and the blocks that add to a module or to the globals.
func (p *parser) namespace(s, name code.Range, in scope, exported bool) {
	switch {
	case p.Kind(name.Start) == code.Word:
		if in.namespace += p.Compact(name, 100) + "."; exported {
			p.exports = append(p.exports, export{p.At(name.Start), link{name: p.At(name.Start)}})
		}
	case p.Kind(name.Start) == code.String && !p.isModule && p.Title == "":
		p.Title, p.Doc = p.Value(name.Start), readComment(strings.Split(p.Above(s.Start, "/**"), "\n")).doc
		fallthrough
	default:
		in = scope{ambient: true}
	}
	p.statements(p.Inside(name.End), in)
}

// descend reads the blocks of a JavaScript statement that are longer than so many lines.
func (p *parser) descend(s code.Range, lines int) {
	for i := s.Start; i < s.End && !isTypeScript(p.module.File); i++ {
		if p.At(i) == "{" {
			if p.Line(p.Next(i)-1)-p.Line(i) > lines && p.Is(i-1, ") => else") {
				p.statements(p.Inside(i), scope{inFunction: true})
			}
			i = p.Next(i) - 1
		}
	}
}

// symbol reads a declaration's signature and members. r starts at its keyword or name.
func (p *parser) symbol(kind, name string, r code.Range, read comment) *apidoc.Symbol {
	s := &apidoc.Symbol{Kind: kind, Name: name, Line: p.Line(r.Start), Doc: read.doc, Parameters: read.parameters}
	if value := p.Find(r, "=") + 1; !p.typesOnly && (kind == "const" || kind == "var" || kind == "field") && value < r.End {
		if p.At(value) == "class" {
			s.Kind = "class"
		} else if p.Is(value, "function async") || p.Find(code.Range{Start: value, End: r.End}, "=>") < r.End {
			s.Kind = "function"
		}
	}
	last := r.Start
	for p.Next(last) < r.End {
		last = p.Next(last)
	}
	isCallable := s.Kind == "function" || s.Kind == "method"
	switch {
	case isCallable && !p.typesOnly && p.At(last) == "{" && p.At(last-1) != ":":
		r.End = last
	case !isCallable && p.At(last) == "{" && p.At(last-1) != "=>" && (s.Kind != "field" || p.holdsComment(last)) && p.Find(code.Range{Start: r.Start, End: last}, "| ?") == last:
		s.Members, r.End = p.members(last, s.Kind == "class" && !p.typesOnly), last
	}
	// Options are often declared, and documented, where they are taken.
	for i := r.Start; i < r.End && isTypeScript(p.module.File); i++ {
		if p.At(i) == "{" && p.holdsComment(i) {
			s.Members = append(s.Members, slices.DeleteFunc(p.members(i, false), func(m *apidoc.Symbol) bool { return !m.IsDocumented() })...)
			i = p.Next(i) - 1
		}
	}
	s.Signature = p.Compact(r, apidoc.LongestSignature)
	return s
}

func (p *parser) holdsComment(brace int) bool {
	for item := range p.Items(p.Inside(brace)) {
		if len(p.Comments(item.Start)) > 0 {
			return true
		}
	}
	return false
}

// members reads the public members of a class, an interface, an enum or an object.
func (p *parser) members(brace int, isCode bool) (members []*apidoc.Symbol) {
	items, decorated := p.Items(p.Inside(brace)), -1
	if isCode {
		items = p.Statements(p.Inside(brace))
	}
	for item := range items {
		commented := item.Start
		if decorated >= 0 {
			commented = decorated
		}
		if item.Start, decorated = p.afterDecorators(item), -1; item.Start >= item.End {
			decorated = commented
			continue
		}
		i, kind := item.Start, "field"
		for p.Is(i, "public protected static readonly abstract async override declare get set *") && (p.Kind(i+1) == code.Word || p.Is(i+1, "[ * #")) {
			i++
		}
		name, after := cmp.Or(p.Value(i), p.At(i)), p.Next(i)
		if p.At(after) == "?" {
			after++
		}
		read := commentAt(p.File, commented)
		if read.doc == "" {
			read.doc = prose(syntax().directive.ReplaceAllString(p.Beside(item.End, "//"), ""))
		}
		switch isInner := strings.HasPrefix(name, "_") || p.At(item.Start) == "protected"; {
		case read.hidden || p.Is(i, "# .") || name == "private" && !p.Is(after, ": (") || isInner && !read.marked:
			continue
		case p.Is(i, "( <") && read.doc != "":
			kind, name = "method", "call"
		case p.Is(i, "( < ["):
			name = p.Compact(item, 60)
		case p.Is(after, "( <") && !p.Is(i-1, "get set"):
			kind = "method"
		case p.Is(i-1, "get set") && !p.typesOnly:
			item.End = p.Find(item, "{")
		}
		members = append(members, p.symbol(kind, name, item, read))
	}
	return members
}
