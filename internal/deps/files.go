package deps

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/refshelf/refshelf/internal/text"
)

// files reads a project's files, and notes which it looked at and which were at fault.
type files struct {
	options  Options
	seen     map[string]stamp
	problems []error
}

type stamp struct {
	exists, regular bool
	size, modified  int64
}

func stampOf(path string) stamp {
	info, err := os.Stat(path)
	if err != nil {
		return stamp{}
	}
	return stamp{true, info.Mode().IsRegular(), info.Size(), info.ModTime().UnixNano()}
}

func (f *files) changed() bool {
	for path, was := range f.seen {
		if stampOf(path) != was {
			return true
		}
	}
	return false
}

func (f *files) exists(path string) bool {
	if _, seen := f.seen[path]; !seen {
		f.seen[path] = stampOf(path)
	}
	return f.seen[path].regular
}

func (f *files) problem(path string, err error) {
	err = fmt.Errorf("%s: %w", path, err)
	if !slices.ContainsFunc(f.problems, func(other error) bool { return other.Error() == err.Error() }) {
		f.problems = append(f.problems, err)
	}
}

// first returns the path of the first file in dir among the space-separated names, or "".
func (f *files) first(dir, names string) string {
	for name := range strings.FieldsSeq(names) {
		if path := filepath.Join(dir, name); f.exists(path) {
			return path
		}
	}
	return ""
}

// nearest is first, in dir or above it: a workspace's members share its lockfile.
func (f *files) nearest(dir, names string) string {
	for dir := range upward(dir) {
		if path := f.first(dir, names); path != "" {
			return path
		}
	}
	return ""
}

// text returns a file as UTF-8, however it was saved; "" if it is missing.
func (f *files) text(path string) string {
	if !f.exists(path) {
		return ""
	}
	raw, err := os.ReadFile(path)
	if err != nil {
		f.problem(path, errors.Unwrap(err))
	}
	return text.Decode(raw)
}

// decode reads a file into a T, which is empty for a file that is missing or at fault.
func decode[T any](f *files, path string, unmarshal func([]byte, any) error) (value T) {
	if content := f.text(path); content != "" {
		if err := unmarshal([]byte(content), &value); err != nil {
			f.problem(path, err)
		}
	}
	return value
}

// unmarshalTOML adds the line, which the parser's message lacks.
func unmarshalTOML(data []byte, into any) error {
	err := toml.Unmarshal(data, into)
	if bad, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := bad.Position()
		return fmt.Errorf("line %d: %w", line, err)
	}
	return err
}

// members returns the folders under root that a workspace's patterns name and
// that hold a manifest. A pattern that starts with "!" takes folders out.
func (f *files) members(root, manifest string, patterns []string) (dirs []string) {
	const deepest = 3
	var excluded []string
	for _, pattern := range patterns {
		pattern, exclude := strings.CutPrefix(pattern, "!")
		pattern = filepath.ToSlash(filepath.Clean(pattern))
		// A new member changes the folder that holds it.
		fixed, _, _ := strings.Cut(pattern, "*")
		f.exists(filepath.Join(root, fixed))
		for depth := range deepest + 1 {
			if depth > 0 && !strings.Contains(pattern, "**") {
				break
			}
			// The root's own name may hold pattern characters, so it is kept out of the pattern.
			matches, _ := fs.Glob(os.DirFS(root), strings.Trim(strings.ReplaceAll(pattern+"/", "**/", strings.Repeat("*/", depth)), "/"))
			for _, match := range matches {
				if dir := filepath.Join(root, filepath.FromSlash(match)); exclude {
					excluded = append(excluded, dir)
				} else if !strings.Contains(match, "node_modules") && dir != root && !slices.Contains(dirs, dir) && f.exists(filepath.Join(dir, manifest)) {
					dirs = append(dirs, dir)
				}
			}
		}
	}
	return slices.DeleteFunc(dirs, func(dir string) bool { return slices.Contains(excluded, dir) })
}

// within resolves a path that a file in dir gives.
func within(dir, path string) string {
	if path = filepath.FromSlash(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}

// locked is one line of what a lockfile says, whatever its format.
type locked struct {
	// key says who uses it, as the format does; "" if that is not told.
	key           string
	name, version string
	// origin is as in Dependency, and never holds a credential.
	origin string
}

// lockfile returns a lockfile's entries. Parsing a large one takes longer than a
// whole question, so the result is cached, as lines of tab-separated fields.
func (f *files) lockfile(path string, parse func(content string) ([]locked, error)) (entries []locked) {
	const format, worthCaching = 1, 32 << 10
	if !f.exists(path) {
		return nil
	}
	cache := filepath.Join(f.options.CacheDir, "lockfiles", fmt.Sprintf("%.8x", sha256.Sum256([]byte(path))))
	head, cached := fmt.Sprintln(format, f.seen[path]), f.options.CacheDir != "" && f.seen[path].size > worthCaching
	if cached {
		saved, _ := os.ReadFile(cache)
		// The head is repeated at the end, so that a file cut short is not believed.
		if body, ok := strings.CutPrefix(string(saved), head); ok && strings.HasSuffix(body, head) {
			entries = make([]locked, strings.Count(body, "\n")-1)
			for i := range entries {
				e := &entries[i]
				e.key, body, _ = strings.Cut(body, "\t")
				e.name, body, _ = strings.Cut(body, "\t")
				e.version, body, _ = strings.Cut(body, "\t")
				e.origin, body, _ = strings.Cut(body, "\n")
			}
			return entries
		}
	}
	entries, err := parse(f.text(path))
	entries = slices.DeleteFunc(entries, func(e locked) bool { return strings.ContainsAny(e.key+e.name+e.version+e.origin, "\t\n") })
	slices.SortFunc(entries, func(a, b locked) int {
		return cmp.Or(strings.Compare(a.name, b.name), strings.Compare(a.key, b.key), strings.Compare(a.version, b.version))
	})
	if err != nil {
		f.problem(path, err)
	} else if cached && !f.options.ReadOnly && os.MkdirAll(filepath.Dir(cache), 0o700) == nil {
		var lines strings.Builder
		for _, e := range entries {
			lines.WriteString(e.key + "\t" + e.name + "\t" + e.version + "\t" + e.origin + "\n")
		}
		_ = os.WriteFile(cache, []byte(head+lines.String()+head), 0o600) // Without it, the next run is only slower.
	}
	return entries
}
