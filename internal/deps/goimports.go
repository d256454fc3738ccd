package deps

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// goImports counts, for each import path, the files of the Go module in
// projectDir that import it. What cannot be read is passed over, and in a huge
// module only the first files count.
func goImports(projectDir string) map[string]int {
	const mostEntries, mostBytes = 20_000, 1 << 20
	counts, seen := map[string]int{}, 0
	files := os.DirFS(projectDir)
	_ = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if seen++; seen > mostEntries {
			return fs.SkipAll
		}
		if err != nil || name == "." {
			return nil
		}
		if entry.IsDir() && isOutsideModule(files, name) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !strings.HasSuffix(name, ".go") {
			return nil
		}
		if info, err := entry.Info(); err != nil || info.Size() > mostBytes {
			return nil
		}
		file, err := parser.ParseFile(token.NewFileSet(), filepath.Join(projectDir, name), nil, parser.ImportsOnly)
		if err != nil {
			return nil
		}
		for _, spec := range file.Imports {
			if path, err := strconv.Unquote(spec.Path.Value); err == nil {
				counts[path]++
			}
		}
		return nil
	})
	return counts
}

func isOutsideModule(files fs.FS, dir string) bool {
	name := filepath.Base(dir)
	if name[0] == '.' || name[0] == '_' || name == "vendor" || name == "testdata" || name == "node_modules" {
		return true
	}
	_, err := fs.Stat(files, dir+"/go.mod")
	return err == nil
}
