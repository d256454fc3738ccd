package pydoc

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

// longestValue is the most that is shown of a variable's value or a parameter's default.
const longestValue = 160

// imported is one name that a module takes from another; "" for the module itself.
type imported struct {
	from, name string
	// offered is set for "import a as a", by which a module says that the name is its own.
	offered bool
}

// module is one file, parsed.
type module struct {
	apidoc.Module
	imports []imported
	// all is __all__, and bases are the names that its classes derive from.
	all, bases []string
	size       int
}

type parser struct {
	*code.File
	*module
}

func parse(p *apidoc.Package, file string) *module {
	f := code.Scan(code.Python, p.Read(file))
	m := &module{Module: apidoc.Module{Package: p, File: file, Language: code.Python, Messages: f.Messages()}, size: len(f.Text)}
	whole := &apidoc.Symbol{}
	parser{f, m}.body(whole, f.All())
	m.Doc, m.Symbols = whole.Doc, whole.Members
	for _, attribute := range whole.Parameters {
		attribute.Kind, m.Symbols = "var", append(m.Symbols, attribute)
	}
	return m
}

// docstringAt returns the string that is a statement of its own at token i.
func (p parser) docstringAt(i int) string {
	if !p.Is(i+1, "; }") && p.Kind(i+1) != code.None {
		return ""
	}
	return p.Value(i)
}

// body reads a module or a class.
func (p parser) body(owner *apidoc.Symbol, r code.Range) {
	doc, parameters := docstring(p.docstringAt(r.Start))
	owner.Doc, owner.Parameters = owner.Doc+doc, parameters
	p.statements(owner, r)
}

func (p parser) statements(owner *apidoc.Symbol, r code.Range) {
	var decorators []code.Range
	for s := range p.Statements(r) {
		switch first := p.At(s.Start); {
		case first == "@":
			decorators = append(decorators, s)
			continue
		case first == "def" || first == "class" || first == "async" && p.At(s.Start+1) == "def":
			p.definition(owner, s, decorators)
		case first == "import" || first == "from":
			p.importStatement(s)
		case p.Is(s.Start, "if elif else try except") && p.At(s.Start+1) != "__name__":
			if block := p.block(s); block < s.End {
				p.statements(owner, p.Inside(block))
			}
		case first == "__all__":
			for i := s.Start; i < s.End; i++ {
				p.all = append(p.all, p.Value(i))
			}
		case p.Kind(s.Start) == code.Word && p.Is(s.Start+1, ": ="):
			p.variable(owner, s, true)
		}
		decorators = nil
	}
}

// block returns the token that opens a statement's indented block, or its end.
func (p parser) block(s code.Range) int {
	if colon := p.Find(s, ":"); colon+1 < s.End && p.At(colon+1) == "{" {
		return colon + 1
	}
	return s.End
}

func (p parser) importStatement(s code.Range) {
	keyword := p.Find(s, "import")
	from, names := p.Compact(code.Range{Start: s.Start + 1, End: keyword}, 200), code.Range{Start: keyword + 1, End: s.End}
	if p.At(names.Start) == "(" {
		names = p.Inside(names.Start)
	}
	for item := range p.Items(names) {
		if name := p.At(item.Start); from == "" {
			p.imports = append(p.imports, imported{from: name})
		} else {
			p.imports = append(p.imports, imported{from, name, item.End == item.Start+3 && p.At(item.End-1) == name})
		}
	}
}

// variable reads "name: type = value", with the comment above or beside it, or the docstring below it.
func (p parser) variable(owner *apidoc.Symbol, s code.Range, evenBare bool) {
	v := p.annotated(s)
	if p.At(s.Start+1) == "." {
		v.Name = p.At(s.Start + 2)
	}
	comment := cmp.Or(p.Above(s.Start, "#:"), p.Beside(s.End, "#:"), p.docstringAt(s.End+1))
	doc, _ := docstring(comment)
	if v.Kind, v.Doc = "attribute", v.Doc+doc; owner.Kind == "" {
		v.Kind, evenBare = "var", false
	}
	if (v.Doc != "" || evenBare) && !strings.HasPrefix(v.Name, "_") {
		owner.Members = append(owner.Members, v)
	}
}

// annotated reads a parameter or a variable. Of Annotated[T, Doc("…")] it keeps T for the type, and the text.
func (p parser) annotated(r code.Range) *apidoc.Symbol {
	name := r.Start
	for p.At(name) == "*" && name+1 < r.End {
		name++
	}
	s := &apidoc.Symbol{Name: p.At(name), Line: p.Line(name)}
	equals := p.Find(r, "=")
	s.Signature = p.Compact(code.Range{Start: r.Start, End: equals}, apidoc.LongestSignature)
	if bracket := p.Find(r, "["); bracket < equals && p.At(bracket-1) == "Annotated" {
		for item := range p.Items(p.Inside(bracket)) {
			switch call := p.Find(item, "("); {
			case item.Start == bracket+1:
				s.Signature = p.Compact(code.Range{Start: r.Start, End: p.Find(r, ":") + 1}, longestValue) + " " + p.Compact(item, apidoc.LongestSignature)
			case p.At(call-1) == "Doc":
				doc, _ := docstring(p.sentence(p.Inside(call)))
				s.Doc += doc
			case p.At(call-1) == "deprecated":
				s.Doc = apidoc.Deprecated(p.sentence(p.Inside(call))) + s.Doc
			}
		}
	}
	if equals < r.End {
		mark := "="
		if p.At(name+1) == ":" || p.At(r.Start-1) != "," && p.At(r.Start-1) != "(" {
			mark = " = "
		}
		s.Signature += mark + text.Shorten(p.Compact(code.Range{Start: equals + 1, End: r.End}, longestValue), longestValue)
	}
	return s
}

// sentence joins the strings with which a call's arguments start.
func (p parser) sentence(arguments code.Range) (joined string) {
	for i, end := arguments.Start, p.Find(arguments, ","); i < end; i++ {
		joined += p.Value(i)
	}
	return joined
}

func (p parser) definition(owner *apidoc.Symbol, s code.Range, decorators []code.Range) {
	keyword := p.Find(s, "def class")
	d := &apidoc.Symbol{Kind: "function", Name: p.At(keyword + 1), Line: p.Line(keyword)}
	head := code.Range{Start: s.Start, End: p.Find(s, ":")}
	for _, decorator := range decorators {
		call := p.Find(decorator, "(")
		if call < decorator.End && p.At(call-1) == "deprecated" {
			d.Doc = apidoc.Deprecated(p.sentence(p.Inside(call)))
		} else if p.Is(call-1, "property cached_property classmethod staticmethod dataclass contextmanager asynccontextmanager") {
			d.Signature += "@" + p.At(call-1) + "\n"
		} else if p.Is(call-1, "setter deleter") {
			return
		}
	}
	block, list := code.Range{Start: head.End + 1, End: s.End}, p.Find(head, "(")
	if at := p.block(s); at < s.End {
		block = p.Inside(at)
	}
	switch {
	case p.At(keyword) == "class":
		d.Kind, d.Signature = "class", d.Signature+p.Compact(head, apidoc.LongestSignature)
		for i := list; i < head.End; i++ {
			p.bases = append(p.bases, p.At(i))
		}
		p.body(d, block)
		adoptConstructor(d)
	case list < head.End:
		p.function(owner, d, head, list, block)
	}
	isSpecial := d.Name == "__init__" || strings.HasSuffix(d.Name, "__") && d.Doc != "" && owner.Kind != ""
	if isSpecial || !strings.HasPrefix(d.Name, "_") || d.Kind == "class" && owner.Kind == "" {
		owner.Members = append(owner.Members, d)
	}
}

func (p parser) function(owner, d *apidoc.Symbol, head code.Range, list int, block code.Range) {
	if owner.Kind != "" {
		d.Kind = "method"
	}
	doc, documented := docstring(p.docstringAt(block.Start))
	for s := range p.Statements(block) {
		if call := p.Find(s, "("); p.At(call-1) == "warn" && call <= s.Start+3 && d.Doc == "" && strings.Contains(p.Source(s), "Deprecat") {
			d.Doc = apidoc.Deprecated(p.sentence(p.Inside(call)))
		} else if d.Name == "__init__" && p.At(s.Start) == "self" && p.Is(s.Start+3, ": =") {
			p.variable(owner, s, false)
		}
	}
	var signatures, untyped []string
	for item := range p.Items(p.Inside(list)) {
		parameter := p.annotated(item)
		short := p.Compact(code.Range{Start: item.Start, End: p.Find(item, ": =")}, longestValue) + p.Compact(code.Range{Start: p.Find(item, "="), End: item.End}, longestValue)
		signatures, untyped = append(signatures, parameter.Signature), append(untyped, strings.Replace(short, "= ", "=", 1))
		if at := slices.IndexFunc(owner.Parameters, func(s *apidoc.Symbol) bool { return s.Name == parameter.Name }); at >= 0 && d.Name == "__init__" {
			owner.Parameters[at].Signature, owner.Parameters[at].Line = parameter.Signature, parameter.Line
		}
		if at := slices.IndexFunc(documented, func(s *apidoc.Symbol) bool { return s.Name == parameter.Name }); at >= 0 {
			documented[at].Signature, documented[at].Line = parameter.Signature, parameter.Line
		} else if parameter.Doc != "" {
			documented = append(documented, parameter)
		}
	}
	// Where there is no room for all, the names say more than the types.
	if len(strings.Join(signatures, ", ")) > apidoc.LongestSignature*3/4 {
		signatures = untyped
	}
	d.Doc, d.Parameters = d.Doc+doc, documented
	d.Signature += p.Compact(code.Range{Start: head.Start, End: list + 1}, longestValue) + strings.Join(signatures, ", ") +
		p.Compact(code.Range{Start: p.Next(list) - 1, End: head.End}, longestValue)
}

// adoptConstructor shows a class as it is called, with the parameters of __init__ as its own.
func adoptConstructor(class *apidoc.Symbol) {
	class.Members = apidoc.Merged(class.Members)
	if at := slices.IndexFunc(class.Members, func(m *apidoc.Symbol) bool { return m.Name == "__init__" }); at >= 0 {
		m := class.Members[at]
		class.Doc, class.Parameters = class.Doc+m.Doc, append(m.Parameters, class.Parameters...)
		class.Members = slices.Insert(slices.Delete(class.Members, at, at+1), 0, &apidoc.Symbol{Kind: "attribute", Name: m.Name, Signature: m.Signature})
	}
	// What the docstring says of an attribute goes with its declaration.
	class.Parameters = slices.DeleteFunc(class.Parameters, func(parameter *apidoc.Symbol) bool {
		at := slices.IndexFunc(class.Members, func(m *apidoc.Symbol) bool { return m.Name == parameter.Name && m.Kind == "attribute" && m.Doc == "" })
		if at >= 0 {
			class.Members[at].Doc = parameter.Doc
		}
		return at >= 0
	})
}
