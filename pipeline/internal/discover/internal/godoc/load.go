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
	"strings"
)

// A module may be a stranger's archive, so how much of it is read is bounded.
const (
	maxFileBytes    = 2 << 20
	maxPackageBytes = 16 << 20
)

// ErrNoPackage means that a folder holds no Go package.
var ErrNoPackage = errors.New("no Go package")

// Render returns the documentation and examples of the package in dir.
func Render(source fs.FS, dir, importPath string) (string, error) {
	fileSet := token.NewFileSet()
	var files []*ast.File
	name := ""
	for file, text := range goFiles(source, dir, true) {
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
		return "", ErrNoPackage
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
		return "", err
	}
	w := &writer{pkg: pkg, fileSet: fileSet}
	w.all()
	return w.String(), nil
}

// goFiles yields the name and text of the Go files in dir.
func goFiles(source fs.FS, dir string, tests bool) func(func(string, []byte) bool) {
	return func(yield func(string, []byte) bool) {
		entries, _ := fs.ReadDir(source, dir)
		total := 0
		for _, entry := range entries {
			name := entry.Name()
			if !strings.HasSuffix(name, ".go") || !tests && strings.HasSuffix(name, "_test.go") {
				continue
			}
			if info, err := entry.Info(); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes || !builtHere(name, nil) {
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

// Packages lists the folders under root that hold a public package.
func Packages(source fs.FS, root string) []string {
	var dirs []string
	seen := map[string]bool{}
	_ = fs.WalkDir(source, root, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || file == root {
			return nil
		}
		name := entry.Name()
		if entry.IsDir() && (strings.ContainsAny(name[:1], "._") || strings.Contains(" internal vendor testdata cmd example examples ", " "+name+" ")) {
			return fs.SkipDir
		}
		if dir := path.Dir(file); !seen[dir] && strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			seen[dir], dirs = true, append(dirs, dir)
		}
		return nil
	})
	return dirs
}

// Outline is a package's documentation in lower case, for choosing among many.
type Outline struct {
	// Overview is the package comment, Names its exported names, one a line, and Text their comments, each ending in a form feed.
	Overview, Names, Text string
	Imports               map[string]bool
}

// Skim outlines a package from the shape of its lines, many times faster than parsing it.
func Skim(source fs.FS, dir string) Outline {
	var overview, names, text, comment []byte
	imports := map[string]bool{}
	for file, content := range goFiles(source, dir, false) {
		if !builtHere(file, content) {
			continue
		}
		inBlock, inType := false, false
		for line := range bytes.Lines(content) {
			switch {
			case inBlock || bytes.HasPrefix(line, []byte("/*")):
				comment, inBlock = append(comment, line...), !bytes.Contains(line, []byte("*/"))
				continue
			case bytes.HasPrefix(line, []byte("//")), inType && bytes.HasPrefix(line, []byte("\t//")):
				comment = append(comment, line...)
				continue
			case bytes.HasPrefix(line, []byte("package ")):
				overview = append(overview, comment...)
			case bytes.HasPrefix(line, []byte("\t\"")) && bytes.HasSuffix(line, []byte("\"\n")):
				imports[string(bytes.Trim(line, "\t\"\n"))] = true
			case inType && line[0] == '\t':
				text = append(append(text, comment...), '\f')
			case line[0] != '\t' && line[0] != '\n':
				name := declaredName(string(line))
				exported := token.IsExported(name)
				if inType = exported && bytes.HasPrefix(line, []byte("type ")); exported {
					names, text = append(append(names, name...), '\n'), append(append(text, comment...), '\f')
				}
			}
			comment = comment[:0]
		}
	}
	return Outline{strings.ToLower(string(overview)), "\n" + strings.ToLower(string(names)), strings.ToLower(string(text)), imports}
}

func declaredName(line string) string {
	keyword, rest, _ := strings.Cut(line, " ")
	if keyword != "func" && keyword != "type" && keyword != "var" && keyword != "const" {
		return ""
	}
	if keyword == "func" && strings.HasPrefix(rest, "(") {
		var receiver string
		receiver, rest, _ = strings.Cut(rest, ") ")
		receiver, _, _ = strings.Cut(receiver, "[")
		if !token.IsExported(receiver[strings.LastIndexAny(receiver, " *(")+1:]) {
			return ""
		}
	}
	if end := strings.IndexAny(rest, " ([\n"); end >= 0 {
		return rest[:end]
	}
	return rest
}
