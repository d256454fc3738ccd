// Package apidoc is what the readers of all languages share: a package's files,
// its symbols and messages, and how these are written in the dialect of package document.
package apidoc

import (
	"fmt"
	"hash/maphash"
	"io/fs"
	"path"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

const (
	// A package may be a stranger's, so how much of it is read is bounded.
	maxFileBytes = 10 << 20
	// MaxBytes is the most source that one reading of a package takes in.
	MaxBytes = 96 << 20
)

// Package is one installed package.
type Package struct {
	Name, Version string
	// Files lets no symbolic link lead out of Dir, which is "" for an archive. A file is cited by its name after Address.
	Files        fs.FS
	Dir, Address string
}

// Read returns a regular file of a sane size as text, or "".
func (p *Package) Read(name string) string {
	if info, err := fs.Stat(p.Files, name); err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
		return ""
	}
	content, _ := fs.ReadFile(p.Files, name)
	return text.Decode(content)
}

// Walk lists the files under root that have one of the endings and are the package's own.
func (p *Package) Walk(root string, endings ...string) (files []string) {
	size := int64(0)
	_ = fs.WalkDir(p.Files, root, func(file string, entry fs.DirEntry, err error) error { // What can't be listed is passed over.
		switch {
		case err != nil:
		case entry.IsDir() && file != root && IsForeign(entry.Name()):
			return fs.SkipDir
		case size > MaxBytes:
			return fs.SkipAll
		case !entry.IsDir():
			for _, ending := range endings {
				if len(file) < len(ending) || !strings.EqualFold(file[len(file)-len(ending):], ending) {
					continue
				}
				if info, err := entry.Info(); err == nil && info.Size() <= maxFileBytes {
					files, size = append(files, file), size+info.Size()
				}
				break
			}
		}
		return nil
	})
	return files
}

// IsForeign reports whether a folder holds tests, or other people's code.
func IsForeign(folder string) bool {
	switch folder {
	case "test", "tests", "__tests__", "testdata", "e2e", "fixtures", "benches", "node_modules", "vendor", "_vendor", "site-packages", "dist-packages", "__pycache__":
		return true
	}
	return strings.HasPrefix(folder, ".")
}

// IsFormerAPI reports whether a folder keeps the last major version for those who have not yet moved: v3 in version 4.
func (p *Package) IsFormerAPI(folder string) bool {
	major, _, _ := strings.Cut(p.Version, ".")
	number, err := strconv.Atoi(major)
	return err == nil && folder == "v"+strconv.Itoa(number-1)
}

// Each reads files on all cores, and returns the results in their order. A panic is handed to the caller.
func Each[In, Out any](files []In, read func(In) Out) []Out {
	results := make([]Out, len(files))
	var next atomic.Int64
	var group errgroup.Group
	for range min(len(files), runtime.GOMAXPROCS(0)) {
		group.Go(func() (err error) {
			defer func() {
				if fault := recover(); fault != nil {
					err = fmt.Errorf("%v", fault)
				}
			}()
			for i := int(next.Add(1)) - 1; i < len(files); i = int(next.Add(1)) - 1 {
				results[i] = read(files[i])
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
	return results
}

// Module is what one source file documents.
type Module struct {
	Package *Package
	File    string
	// Title is the name under which a program imports it.
	Title    string
	Language code.Language
	// Doc, here and in a Symbol, is Markdown whose headings start at level 1.
	Doc      string
	Symbols  []*Symbol
	Messages []code.Message
}

// Symbol is something that a program can use.
type Symbol struct {
	// Kind is a keyword that package document knows, such as "function". Name is without the owner's.
	Kind, Name string
	Line       int
	// Signature is without the Members.
	Signature, Doc      string
	Members, Parameters []*Symbol
	// Superseded leaves it out, as another file says more of it.
	Superseded bool
}

// IsDocumented reports whether the symbol has a comment, or any part of it has.
func (s *Symbol) IsDocumented() bool {
	for _, member := range s.Members {
		if member.IsDocumented() {
			return true
		}
	}
	return s.Doc != "" || len(s.Parameters) > 0
}

func countDocumented(symbols []*Symbol) (count int) {
	for _, s := range symbols {
		if count += countDocumented(s.Members); s.Doc != "" {
			count++
		}
	}
	return count
}

// Page is one document of a package.
type Page struct {
	Package     *Package
	File, Title string
	Markdown    string
}

// Pages writes each module's symbols, and then its messages. Whatever an earlier module said is not said again.
func Pages(modules []*Module) (pages []Page) {
	w := writer{said: map[uint64]string{}, seed: maphash.MakeSeed()}
	documented := map[string]int{}
	for _, m := range modules {
		if body := w.module(m); body != "" {
			pages = append(pages, Page{m.Package, m.File, m.Title, body})
			if m.Package == modules[0].Package {
				documented[m.File] = countDocumented(m.Symbols)
			}
		}
	}
	// A package is introduced by its first pages, so its own well-documented files lead.
	const few = 8
	slices.SortStableFunc(pages, func(a, b Page) int { return documented[b.File]/few - documented[a.File]/few })
	for _, m := range modules {
		title := index.MessagesTitle + strings.TrimSuffix(m.Title+" ("+path.Base(m.File)+")", " ()")
		if body := w.messages(m, title); body != "" {
			pages = append(pages, Page{m.Package, m.File, title, body})
		}
	}
	return pages
}
