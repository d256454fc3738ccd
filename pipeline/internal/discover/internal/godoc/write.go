package godoc

import (
	"go/ast"
	"go/doc"
	"go/doc/comment"
	"go/format"
	"go/parser"
	"go/printer"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

type writer struct {
	strings.Builder
	pkg     *doc.Package
	fileSet *token.FileSet
	// uses are by name, as in [Uses], and used is by anchor.
	uses, used map[string]int
}

func (w *writer) heading(level int, title, anchor string) {
	w.WriteString(markdown.HeadingLine(level, title, anchor))
}

func (w *writer) all() {
	if w.pkg.Name == "main" {
		w.heading(1, "Command "+path.Base(w.pkg.ImportPath), "pkg-overview")
		w.prose(w.pkg.Doc, 2)
		return
	}
	w.heading(1, "Package "+w.pkg.ImportPath, "pkg-overview")
	w.prose(w.pkg.Doc, 2)
	for _, example := range w.pkg.Examples {
		suffix := strings.ToUpper(example.Suffix[:min(1, len(example.Suffix))]) + example.Suffix[min(1, len(example.Suffix)):]
		w.heading(2, strings.TrimSpace("Example: package "+w.pkg.Name+" "+example.Suffix), strings.TrimSuffix("example-package-"+suffix, "-"))
		w.prose(example.Doc, 3)
		w.exampleCode(example)
	}
	w.values(2, w.pkg.Consts)
	w.values(2, w.pkg.Vars)
	w.functions(2, w.pkg.Funcs)
	w.dropPromotedCopies()
	for _, t := range w.pkg.Types {
		w.namedType(t)
	}
	if bugs := w.pkg.Notes["BUG"]; len(bugs) > 0 {
		w.heading(2, "Known bugs", "pkg-note-BUG")
		for _, bug := range bugs {
			w.prose(bug.Body, 3)
		}
	}
}

// dropPromotedCopies leaves a method that many types have from one embedded type with the one that has most examples.
func (w *writer) dropPromotedCopies() {
	const few = 2
	examples, holders := map[*doc.Type]int{}, map[token.Pos][]*doc.Type{}
	for _, t := range w.pkg.Types {
		for _, method := range t.Methods {
			examples[t] += len(method.Examples)
			holders[method.Decl.Name.Pos()] = append(holders[method.Decl.Name.Pos()], t)
		}
	}
	for _, t := range w.pkg.Types {
		t.Methods = slices.DeleteFunc(t.Methods, func(method *doc.Func) bool {
			all := holders[method.Decl.Name.Pos()]
			return len(all) > few && len(method.Examples) == 0 && t != slices.MaxFunc(all, func(a, b *doc.Type) int { return examples[a] - examples[b] })
		})
	}
}

// values gives the documented members of a long group a section each, as namedType does fields.
func (w *writer) values(level int, values []*doc.Value) {
	const longGroup = 600
	for _, value := range values {
		keyword, group := value.Decl.Tok.String()+" ", *value.Decl
		var apart []*ast.ValueSpec
		if len(group.Specs) > 1 && len(w.source(&group)) > longGroup {
			group.Specs = slices.DeleteFunc(slices.Clone(group.Specs), func(spec ast.Spec) bool {
				member, _ := spec.(*ast.ValueSpec)
				if member.Doc != nil && member.Names[0].IsExported() {
					apart = append(apart, member)
					return true
				}
				return false
			})
		}
		var names []string
		for _, spec := range group.Specs {
			member, _ := spec.(*ast.ValueSpec)
			for _, name := range member.Names {
				names = append(names, name.Name)
			}
		}
		if len(names) > 0 {
			title := keyword + names[0]
			if len(names) > 1 {
				title += " and others"
			}
			w.heading(level, title, names[0])
			for _, name := range names {
				w.used[names[0]] = max(w.used[names[0]], w.uses[name])
			}
			w.declaration(&group)
			w.prose(value.Doc, level+1)
		}
		for i, member := range apart {
			name, comment := member.Names[0].Name, member.Doc.Text()
			w.heading(level, keyword+name, name)
			member.Doc, w.used[name] = nil, w.uses[name]
			w.WriteString(markdown.Fence("go", keyword+w.source(member)))
			if w.prose(comment, level+1); i == 0 && len(names) == 0 {
				w.prose(value.Doc, level+1)
			}
		}
	}
}

func (w *writer) functions(level int, functions []*doc.Func) {
	for _, function := range functions {
		kind, name, used := "func ", function.Name, w.uses[function.Name]
		if function.Recv != "" {
			receiver, _, _ := strings.Cut(strings.TrimPrefix(function.Recv, "*"), "[")
			kind, name, used = "method ", receiver+"."+name, w.memberUses(receiver, name)
		}
		w.used[name] = used
		w.heading(level, kind+name, name)
		w.declaration(function.Decl)
		w.prose(function.Doc, level+1)
		w.examples(function.Examples)
	}
}

// memberUses tells a member from its namesakes only in that it is used no more than its type.
func (w *writer) memberUses(owner, name string) int { return min(w.uses["."+name], w.used[owner]) }

// namedType gives each documented field and interface method a section of its
// own. Left in the declaration, they make one block too large to quote.
func (w *writer) namedType(t *doc.Type) {
	var members *ast.FieldList
	kind := "field "
	for _, spec := range t.Decl.Specs {
		if spec, ok := spec.(*ast.TypeSpec); ok && spec.Name.Name == t.Name {
			switch definition := spec.Type.(type) {
			case *ast.StructType:
				members = definition.Fields
			case *ast.InterfaceType:
				members, kind = definition.Methods, "method "
			}
		}
	}
	docs := map[*ast.Field]string{}
	var documented []*ast.Field
	if members != nil {
		for _, member := range members.List {
			if member.Doc != nil && len(member.Names) > 0 {
				documented, docs[member], member.Doc = append(documented, member), member.Doc.Text(), nil
			}
		}
	}
	w.heading(2, "type "+t.Name, t.Name)
	w.used[t.Name] = w.uses[t.Name]
	for _, constructor := range t.Funcs {
		w.used[t.Name] = max(w.used[t.Name], w.uses[constructor.Name])
	}
	w.declaration(t.Decl)
	w.prose(t.Doc, 3)
	w.examples(t.Examples)
	for _, member := range documented {
		var names []string
		for _, name := range member.Names {
			names = append(names, name.Name)
		}
		signature := " " + w.source(member.Type)
		if kind == "method " {
			signature = strings.TrimPrefix(signature, " func")
		}
		w.heading(3, kind+t.Name+"."+names[0], t.Name+"."+names[0])
		w.used[t.Name+"."+names[0]] = w.memberUses(t.Name, names[0])
		w.WriteString(markdown.Fence("go", strings.Join(names, ", ")+signature))
		w.prose(docs[member], 4)
	}
	w.values(3, t.Consts)
	w.values(3, t.Vars)
	w.functions(3, t.Funcs)
	w.functions(3, t.Methods)
}

// hiddenParts shortens a remark whose words would be those of most types.
var hiddenParts = strings.NewReplacer("// contains filtered or unexported fields", "// …", "// contains filtered or unexported methods", "// …")

func (w *writer) declaration(node ast.Node) {
	code := hiddenParts.Replace(w.source(node))
	// Comments that were moved out leave gaps.
	if compact, err := format.Source([]byte(strings.ReplaceAll(code, "\n\n", "\n"))); err == nil && !strings.Contains(code, "`") {
		code = string(compact)
	}
	w.WriteString(markdown.Fence("go", code))
}

func (w *writer) source(node any) string {
	var code strings.Builder
	_ = format.Node(&code, w.fileSet, node) // It was parsed, and a Builder never fails.
	return code.String()
}

// examples stand in their symbol's own section, so that each is found by the other's words.
func (w *writer) examples(examples []*doc.Example) {
	for _, example := range examples {
		label := strings.TrimSuffix("Example ("+example.Suffix+")", " ()") + ": "
		w.WriteString(markdown.Paragraph(markdown.Escape(label + strings.Join(strings.Fields(example.Doc), " "))))
		w.exampleCode(example)
	}
}

// exampleCode keeps the "// Output:" comment, so that code and output are quoted together.
func (w *writer) exampleCode(example *doc.Example) {
	code := w.source(&printer.CommentedNode{Node: example.Code, Comments: example.Comments})
	if _, isBody := example.Code.(*ast.BlockStmt); isBody {
		code = unindent(strings.TrimSuffix(strings.TrimPrefix(code, "{"), "}"))
	} else if start := strings.Index(code, "\npackage "); start >= 0 {
		code = code[start:] // Above it stands the licence.
	}
	w.WriteString(markdown.Fence("go", code))
}

// unindent takes one tab from each line that is not part of a raw string.
func unindent(body string) string {
	raw := map[int]bool{}
	fileSet := token.NewFileSet()
	if file, err := parser.ParseFile(fileSet, "", "package p; func f() {"+body+"}", 0); err == nil {
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				for line := fileSet.Position(literal.Pos()).Line; line < fileSet.Position(literal.End()).Line; line++ {
					raw[line] = true
				}
			}
		}
	}
	lines := strings.Split(body, "\n")
	for i, line := range lines {
		if !raw[i] {
			lines[i] = strings.TrimPrefix(line, "\t")
		}
	}
	return strings.Join(lines, "\n")
}

func (w *writer) prose(text string, headingLevel int) {
	for _, block := range w.pkg.Parser().Parse(text).Content {
		switch block := block.(type) {
		case *comment.Heading:
			w.heading(headingLevel, inline(block.Text), block.DefaultID())
		case *comment.Paragraph:
			paragraph := markdown.Paragraph(inline(block.Text))
			if strings.HasPrefix(paragraph, "Deprecated:") {
				w.WriteString("> **Warning:** ")
			}
			w.WriteString(paragraph)
		case *comment.Code:
			w.WriteString(markdown.Fence(language(block.Text), block.Text))
		case *comment.List:
			w.list(block)
		}
	}
}

func (w *writer) list(list *comment.List) {
	for _, item := range list.Items {
		marker := "-"
		if item.Number != "" {
			marker = item.Number + "."
		}
		w.WriteString(marker)
		for _, block := range item.Content {
			if paragraph, ok := block.(*comment.Paragraph); ok {
				w.WriteString(" " + strings.TrimSpace(markdown.Paragraph(inline(paragraph.Text))))
			}
		}
		w.WriteString("\n")
	}
	w.WriteString("\n")
}

// language tells Go in a comment from a shell line, a table or a grammar.
func language(code string) string {
	if strings.Contains(code, ":=") || strings.Contains(code, "func ") || strings.Contains(code, "func(") {
		return "go"
	}
	if _, err := format.Source([]byte(code)); err == nil && strings.ContainsAny(code, `("`) {
		return "go"
	}
	return ""
}

// inline shows a link to a symbol as its name: the address would cost more than the sentence.
func inline(texts []comment.Text) string {
	var line strings.Builder
	for _, text := range texts {
		switch text := text.(type) {
		case comment.Plain:
			line.WriteString(markdown.Escape(string(text)))
		case comment.Italic:
			line.WriteString(markdown.Escape(string(text)))
		case *comment.DocLink:
			line.WriteString(markdown.Code(strings.ReplaceAll(inline(text.Text), `\`, "")))
		case *comment.Link:
			if text.Auto {
				line.WriteString(text.URL)
			} else {
				line.WriteString("[" + inline(text.Text) + "](" + text.URL + ")")
			}
		}
	}
	return line.String()
}
