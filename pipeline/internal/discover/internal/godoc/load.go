// Package godoc reads Go source and writes its documentation as Markdown, with
// the anchors that pkg.go.dev uses. It parses; it builds and runs nothing.
package godoc

import (
	"bytes"
	"errors"
	"go/ast"
	"go/build"
	"go/doc"
	"go/parser"
	"go/token"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

// A module may be a stranger's archive, so how much of it is read is bounded.
const (
	maxFileBytes    = 2 << 20
	maxPackageBytes = 16 << 20
)

// ErrNoPackage means that a folder holds no Go package.
var ErrNoPackage = errors.New("no Go package")

// Render returns the documentation and examples of the package in dir, and by anchor how much each symbol is used.
func Render(source fs.FS, dir, importPath string, uses Uses) (string, map[string]int, error) {
	fileSet := token.NewFileSet()
	var files []*ast.File
	name := ""
	for file, text := range goFiles(source, dir, maxFileBytes) {
		isTest := strings.HasSuffix(file, "_test.go")
		if isTest && !bytes.Contains(text, []byte("\nfunc Example")) || !builtHere(file, text) {
			continue
		}
		parsed, err := parser.ParseFile(fileSet, file, text, parser.ParseComments)
		if err != nil {
			continue
		}
		if !isTest && (name == "" || name == "main") {
			name = parsed.Name.Name
		}
		files = append(files, parsed)
	}
	if name == "" {
		return "", nil, ErrNoPackage
	}
	var own []*ast.File
	for _, file := range files {
		if strings.TrimSuffix(file.Name.Name, "_test") == name {
			own = append(own, file)
		}
	}
	var mode doc.Mode
	if importPath == "builtin" {
		mode = doc.AllDecls // Its names are all lower-case.
	}
	pkg, err := doc.NewFromFiles(fileSet, own, importPath, mode)
	if err != nil {
		return "", nil, err
	}
	w := &writer{pkg: pkg, fileSet: fileSet, uses: uses[importPath], used: map[string]int{"": uses[importPath][""]}}
	w.all()
	return w.String(), w.used, nil
}

// goFiles yields the name and text of the Go files in dir.
func goFiles(source fs.FS, dir string, largest int64) func(func(string, []byte) bool) {
	return func(yield func(string, []byte) bool) {
		entries, _ := fs.ReadDir(source, dir)
		total := 0
		for _, entry := range entries {
			name := entry.Name()
			if !strings.HasSuffix(name, ".go") {
				continue
			}
			if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > largest || !builtHere(name, nil) {
				continue
			}
			text, err := fs.ReadFile(source, path.Join(dir, name))
			if total += len(text); total > maxPackageBytes || err == nil && !yield(name, text) {
				return
			}
		}
	}
}

// builtHere applies a file's name and build constraints for this system; with no text, its name alone.
func builtHere(name string, text []byte) bool {
	if text == nil {
		text = []byte("package p")
	}
	context := build.Default
	context.CgoEnabled = true
	context.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(text)), nil }
	match, err := context.MatchFile(".", name)
	return match && err == nil
}

func isLeftOut(folder string) bool {
	return folder != "." && (strings.ContainsAny(folder[:1], "._") || strings.Contains(" vendor testdata e2e example examples ", " "+folder+" "))
}

// Packages lists the folders that hold a public package.
func Packages(source fs.FS) []string {
	var dirs []string
	seen := map[string]bool{}
	_ = fs.WalkDir(source, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil
		}
		name := entry.Name()
		if entry.IsDir() && (isLeftOut(name) || name == "internal") {
			return fs.SkipDir
		}
		if dir := path.Dir(file); !seen[dir] && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			seen[dir], dirs = true, append(dirs, dir)
		}
		return nil
	})
	return dirs
}

// Messages returns the error messages of a module's code, its internal packages' too. Those of a program are not a library's.
func Messages(p *apidoc.Package, modulePath string) []*apidoc.Module {
	files := slices.DeleteFunc(p.Walk(".", ".go"), func(file string) bool {
		return strings.HasSuffix(file, "_test.go") || modulePath == "" && strings.HasPrefix(file, "cmd/") ||
			slices.ContainsFunc(strings.Split(path.Dir(file), "/"), isLeftOut) || !builtHere(path.Base(file), nil)
	})
	return apidoc.Each(files, func(file string) *apidoc.Module {
		m := &apidoc.Module{Package: p, File: file, Title: path.Join(modulePath, path.Dir(file)), Language: code.Go}
		if text := p.Read(file); len(text) <= maxFileBytes && !strings.Contains(text, "\npackage main\n") && !strings.Contains(text[:min(len(text), 1000)], "DO NOT EDIT") {
			m.Messages = code.Scan(code.Go, text).Messages()
		}
		return m
	})
}
