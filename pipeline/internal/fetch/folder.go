package fetch

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/git"
)

// Folder holds the one rule for local files that no person has named one by one: those that an agent asks
// for, a crawl meets, a document includes or a library cites. A folder offers what lies in it, links
// resolved, but nothing hidden and nothing that git ignores, installed packages aside. The root and the home
// folder are nobody's project, and offer nothing.
//
// It asks git once, so make a new one for each piece of work. It is safe for concurrent use.
type Folder struct {
	named, real, home string
	ignores           *git.Ignores
}

// Why a folder does not offer a file.
var (
	ErrIgnored   = errors.New("git ignores it")
	errHidden    = errors.New("it is hidden")
	errOutside   = errors.New("a link leads outside the folder that was named")
	errNoProject = errors.New("the root and the home folder are no project")
	errInstalled = errors.New("it holds installed packages")
	errNoFile    = errors.New("it is a link to a folder, or no regular file")
)

// NewFolder takes a path or a file: URL.
func NewFolder(folder string) *Folder {
	named, _ := LocalPath(folder)
	f := &Folder{named: named, real: realPath(named), ignores: new(git.Ignores)}
	if home, err := os.UserHomeDir(); err == nil {
		f.home = realPath(home)
	}
	return f
}

// URL returns the folder's file: URL, as it was named.
func (f *Folder) URL() string { return FileURL(f.named) }

// realPath resolves links. What does not exist is judged by its nearest existing folder, so that no error tells what exists outside.
func realPath(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(realPath(parent), filepath.Base(path))
	}
	return path
}

// Offers returns nil for a file or folder that may be read, and else the reason.
func (f *Folder) Offers(ctx context.Context, path string) error {
	relative, err := filepath.Rel(f.real, realPath(path))
	if err != nil || !filepath.IsLocal(relative) || f.named == "" {
		return errOutside
	}
	if f.isNoProject(filepath.Join(f.real, relative)) {
		return errNoProject
	}
	if relative == "." {
		return nil
	}
	names := strings.Split(relative, string(filepath.Separator))
	for i, name := range slices.Backward(names) {
		if holdsPackages(name) {
			return nil
		} else if isHidden(name) {
			return errHidden
		} else if i > 1 && names[i-2] == "vendor" && !slices.ContainsFunc(names[:i], isHidden) {
			return nil
		}
	}
	path = f.real
	for _, name := range names {
		path = filepath.Join(path, name)
		if err := f.ignored(ctx, path); err != nil {
			return err
		}
	}
	return nil
}

// isNoProject reports whether the folder is the root or holds everybody's home, or reaches a path by way of the user's own.
func (f *Folder) isNoProject(path string) bool {
	holds := func(folder, path string) bool {
		return strings.HasPrefix(path+string(filepath.Separator), folder+string(filepath.Separator))
	}
	parent := filepath.Dir(f.real)
	return f.real == parent || f.home != "" && holds(f.real, f.home) &&
		(holds(f.home, path) || f.real == filepath.Dir(f.home) && parent == filepath.Dir(parent))
}

func isHidden(name string) bool { return strings.HasPrefix(name, ".") }

func holdsPackages(name string) bool {
	return name == "node_modules" || name == "site-packages" || name == "dist-packages"
}

func (f *Folder) ignored(ctx context.Context, path string) error {
	ignored, err := f.ignores.Has(ctx, f.real, path)
	if ignored {
		return ErrIgnored
	}
	return err
}

// Walk calls visit, in order of name, with the file: URL of each file in a folder. With one that is
// not to be read, and with a folder that is passed over whole, visit is also given the reason.
func (c *Client) Walk(ctx context.Context, f *Folder, visit func(fileURL string, passed error)) error {
	if _, err := c.resolveLocal(ctx, fileURL(f.named), f); err != nil {
		return err
	}
	return filepath.WalkDir(f.real, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case path == f.real && err != nil:
			return fileError(f.named, err)
		case path == f.real:
			return nil
		case err != nil:
			err = fileError("", err).Err
		case isHidden(entry.Name()):
			err = errHidden
		case path == f.home:
			err = errNoProject
		case holdsPackages(entry.Name()):
			err = errInstalled
		default:
			if err = f.ignored(ctx, path); err != nil && !errors.Is(err, ErrIgnored) {
				return fail(Refused, f.named, "cannot tell which files git ignores: %w", err).Suggest("mend the repository, or name the files themselves")
			}
		}
		if err == nil && !entry.IsDir() && !entry.Type().IsRegular() {
			if info, statErr := os.Stat(path); statErr != nil || !info.Mode().IsRegular() {
				err = errNoFile
			} else {
				err = f.Offers(ctx, path)
			}
		}
		address := FileURL(filepath.Join(f.named, strings.TrimPrefix(path, f.real)))
		switch {
		case !entry.IsDir():
			visit(address, err)
		case err != nil:
			visit(address+"/", err)
			return fs.SkipDir
		}
		return nil
	})
}
