package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Ignores knows what git ignores. It runs one git for each repository that it is asked about, none outside
// a repository, and nothing that a repository names. The zero value is ready, and safe for concurrent use.
type Ignores struct {
	mutex  sync.Mutex
	tops   map[string]string             // of each folder's repository
	listed map[[2]string]map[string]bool // by top, and the folder in it that was listed
}

// Has reports whether git ignores path itself, which lies below root. What is in an ignored folder
// is not told apart, so ask about each folder on the way. Both paths are absolute, with links resolved.
func (g *Ignores) Has(ctx context.Context, root, path string) (bool, error) {
	g.mutex.Lock()
	defer g.mutex.Unlock()
	if g.tops == nil {
		g.tops, g.listed = map[string]string{}, map[[2]string]map[string]bool{}
	}
	top := g.topOf(filepath.Dir(path))
	if top == "" {
		return false, nil
	}
	// Git fails on a folder deep within an ignored one, so the listing starts just under the top.
	key := [2]string{top, "."}
	if below, err := filepath.Rel(top, root); err == nil && filepath.IsLocal(below) && g.listed[key] == nil {
		key[1], _, _ = strings.Cut(filepath.ToSlash(below), "/")
	}
	if g.listed[key] == nil {
		ignored, err := listIgnored(ctx, top, key[1])
		if err != nil {
			return false, err
		}
		g.listed[key] = ignored
	}
	return g.listed[key][path], nil
}

func (g *Ignores) topOf(folder string) string {
	top, known := g.tops[folder]
	if known {
		return top
	}
	if _, err := os.Lstat(filepath.Join(folder, ".git")); err == nil {
		top = folder
	} else if parent := filepath.Dir(folder); parent != folder {
		top = g.topOf(parent)
	}
	g.tops[folder] = top
	return top
}

func listIgnored(ctx context.Context, top, folder string) (map[string]bool, error) {
	r := inert(top)
	r.variables = append(r.variables, "GIT_DIR=.git", "GIT_WORK_TREE=.")
	output, err := r.Run(ctx, "", "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory", "--", ":(literal)"+folder)
	ignored, names := map[string]bool{}, Split(output)
	for i, name := range names {
		// A folder that merely holds nothing but ignored files is listed before them.
		if !strings.HasSuffix(name, "/") || i+1 == len(names) || !strings.HasPrefix(names[i+1], name) {
			ignored[filepath.Join(top, name)] = true
		}
	}
	return ignored, unlessNoGit(err)
}
