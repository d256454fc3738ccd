package godoc

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
)

// Uses counts the folders of a module whose code uses something, by import path and then by name. The name ""
// is the package itself. Types are not resolved, so ".Close" stands for any method or field of that name in a file that imports it.
type Uses map[string]map[string]int

type use struct{ importPath, name string }

// CountUses reads a module's code, with its programs, examples and tests.
func CountUses(source fs.FS) Uses {
	var dirs []string
	_ = fs.WalkDir(source, ".", func(dir string, entry fs.DirEntry, err error) error { // What can't be listed counts for nothing.
		if err != nil || !entry.IsDir() {
			return nil
		} else if name := entry.Name(); dir != "." && (name[0] == '.' || apidoc.IsForeign(name) && name != "tests") {
			return fs.SkipDir
		}
		dirs = append(dirs, dir)
		return nil
	})
	counts := Uses{}
	for _, found := range apidoc.Each(dirs, func(dir string) map[use]bool { return usesIn(source, dir) }) {
		for u := range found {
			if counts[u.importPath] == nil {
				counts[u.importPath] = map[string]int{}
			}
			counts[u.importPath][u.name]++
		}
	}
	return counts
}

func usesIn(source fs.FS, dir string) map[use]bool {
	const handWritten = 200 << 10
	found := map[use]bool{}
	for _, text := range goFiles(source, dir, handWritten) {
		file, err := parser.ParseFile(token.NewFileSet(), "", text, parser.ImportsOnly|parser.SkipObjectResolution)
		if err != nil {
			continue
		}
		imported, members := map[string]string{}, map[string]bool{}
		for _, spec := range file.Imports {
			importPath := strings.Trim(spec.Path.Value, "\"`")
			name := strings.TrimPrefix(path.Base(deps.WithoutMajor(importPath)), "go-")
			if spec.Name != nil {
				name = spec.Name.Name
			}
			imported[name], found[use{importPath, ""}] = importPath, true
		}
		for owner, name := range selectors(string(text)) {
			if importPath, isPackage := imported[owner]; isPackage {
				found[use{importPath, strings.Clone(name)}] = true
			} else {
				members[name] = true
			}
		}
		for name := range members {
			name = "." + name
			for _, importPath := range imported {
				found[use{importPath, name}] = true
			}
		}
	}
	return found
}

// selectors yields the words on both sides of each dot that an exported name follows.
func selectors(text string) func(func(owner, name string) bool) {
	isBreak := func(r rune) bool { return r != '_' && (r < '0' || r > '9') && (r|0x20 < 'a' || r|0x20 > 'z') }
	return func(yield func(string, string) bool) {
		for {
			before, after, found := strings.Cut(text, ".")
			if text = after; !found {
				return
			}
			if end := strings.IndexFunc(after, isBreak); end > 0 && after[0] >= 'A' && after[0] <= 'Z' && !yield(before[strings.LastIndexFunc(before, isBreak)+1:], after[:end]) {
				return
			}
		}
	}
}
