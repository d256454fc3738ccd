package write

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/library"
)

func badPath(name, why, suggestion string) error {
	return library.WithHint(fmt.Errorf("%q is %w: %s", name, ErrBadPath, why), suggestion)
}

const pathExample = "Give a path inside the library, such as " + library.ReferencesDir + "/my-topic.md."

// relativePath returns name, which is absolute or relative to the library, as a
// clean path inside the library.
func relativePath(lib *library.Library, name string) (string, error) {
	relative := name
	if filepath.IsAbs(name) {
		relative, _ = filepath.Rel(lib.Root, name)
		if real, err := filepath.EvalSymlinks(lib.Root); err == nil && !filepath.IsLocal(relative) {
			relative, _ = filepath.Rel(real, name)
		}
	}
	if !filepath.IsLocal(relative) {
		return "", badPath(name, "it leaves the library", pathExample)
	}
	relative = path.Clean(filepath.ToSlash(relative))
	parts := strings.Split(strings.ToLower(relative), "/")
	switch {
	case !fs.ValidPath(relative), strings.ContainsFunc(relative, unicode.IsControl), strings.ContainsAny(relative, `|\`):
		return "", badPath(name, "it holds a control character, a bar or a backslash", pathExample)
	case relative == ".", slices.Contains(parts, ".git"), parts[0] == library.DerivedDir:
		return "", badPath(name, "it is not one of the library's documents", pathExample)
	}
	return relative, nil
}

// entryPath is relativePath for a file that is to hold an entry.
func entryPath(lib *library.Library, name string) (string, error) {
	relative, err := relativePath(lib, name)
	if err != nil {
		return "", err
	}
	isNote := strings.HasPrefix(relative, library.MemoryDir+"/.thinking/") && !strings.HasPrefix(path.Base(relative), ".")
	switch {
	case !library.IsMarkdown(relative):
		return "", badPath(name, "an entry's name ends in .md", pathExample)
	case !lib.Searchable(relative) && !isNote:
		return "", badPath(name, "hidden files, archives and exports are never searched", pathExample)
	}
	return relative, nil
}

func isReference(name string) bool { return strings.HasPrefix(name, library.ReferencesDir+"/") }

func referencePath(slug string) string { return library.ReferencesDir + "/" + slug + ".md" }

// checkNewName holds a new reference to the names that every tool and file system accepts.
func checkNewName(name string) error {
	stem := library.Stem(name)
	isPlain := func(word string) bool {
		return word != "" && strings.Trim(word, "abcdefghijklmnopqrstuvwxyz0123456789") == ""
	}
	if !isReference(name) || path.Ext(name) == ".md" && !slices.ContainsFunc(strings.Split(stem, "-"), func(word string) bool { return !isPlain(word) }) {
		return nil
	}
	return badPath(name, "a reference's name is lower-case letters and digits, with single hyphens between",
		fmt.Sprintf("Use %s/%s.md.", path.Dir(name), library.Slug(stem)))
}

// refuseLinks fails if a symbolic link lies on the way to a file. Every write
// also goes through os.Root, which a link made in the meantime can't get past.
func refuseLinks(root *os.Root, name string) error {
	for end := 1; end <= len(name); end++ {
		if end < len(name) && name[end] != '/' {
			continue
		}
		info, err := root.Lstat(name[:end])
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil
		case err != nil:
			return err
		case info.Mode()&fs.ModeSymlink != 0:
			return badPath(name, name[:end]+" is a symbolic link, which could lead out of the library", "Replace the link with a real file or folder, or write elsewhere.")
		case end < len(name) && !info.IsDir():
			return badPath(name, name[:end]+" is a file, not a folder", pathExample)
		case end == len(name) && !info.Mode().IsRegular():
			return badPath(name, "it is not a plain file", pathExample)
		}
	}
	return nil
}
