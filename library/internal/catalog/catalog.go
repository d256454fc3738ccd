// Package catalog describes the tables that list a library's entries.
package catalog

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/mdtable"
	"github.com/refshelf/refshelf/library"
)

// File is one of the tables that list entries. A row's key is a path relative
// to the library or, where the table has no paths, a topic's slug.
type File struct {
	Path string
	mdtable.Layout
}

// Summary is the references' table for people.
func Summary() File {
	return File{library.SummaryFile, mdtable.Layout{
		Title: "References", Columns: []string{"File", "Topic", "Keywords", "Phase", "Updated"},
		Keys: []string{"file", "file_path", "path", "topic"}, Key: referenceKey, Merge: merge,
	}}
}

// Versions is the references' table of versions and freshness.
func Versions() File {
	return File{library.ReferenceIndexFile, mdtable.Layout{
		Title:   "Reference index",
		Columns: []string{"topic", "versions", "marked_version", "source_domain", "last_verified", "stale", "injection_risk"},
		Keys:    []string{"file", "file_path", "path", "topic"}, Key: referenceKey, Merge: merge,
	}}
}

// Master is the table of every entry.
func Master() File {
	return File{library.MasterIndexFile, mdtable.Layout{
		Title: "Master index", Columns: []string{"Topic", "Type", "Keywords", "File Path", "Source"},
		Keys:  []string{"file_path", "path", "file"},
		Key:   func(_, cell string) string { return library.NormalizePath(cell) },
		Merge: merge,
	}}
}

// Domains is the table of converging domains.
func Domains() File {
	return File{library.IOCFile, mdtable.Layout{
		Title: "Converging domains", Columns: []string{"domain", "doc_count", "first_seen", "last_seen", "risk", "note"},
		Keys: []string{"domain"},
		Key:  func(_, cell string) string { return strings.ToLower(cell) },
	}}
}

func referenceKey(column, cell string) string {
	if column == "topic" {
		if mdtable.IsSlug(cell) {
			return cell
		}
		return library.Slug(cell)
	}
	name := library.NormalizePath(cell)
	if strings.HasPrefix(name, library.MemoryDir+"/") {
		return name
	}
	if !library.IsMarkdown(name) && mdtable.IsSlug(name) && name != "-" {
		name += ".md"
	}
	return path.Join(library.ReferencesDir, name)
}

// merge returns what a cell becomes when a write has another value for it.
// What task-ai put there is not in the file, and would be lost.
func merge(column, old, value string) string {
	switch {
	case column == "topic" && library.Slug(old) == library.Slug(value), column == "type":
		return old
	case column == "source" && !strings.ContainsAny(old, ":/"):
		return old // Who added the entry, not where it came from.
	case column == "versions" && strings.HasPrefix(old, "v"):
		return mergeLists(old, "v"+value)
	case column == "keywords" && !strings.HasSuffix(value, "…"):
		return mergeLists(old, value)
	}
	return value
}

func mergeLists(old, added string) string {
	held := map[string]bool{}
	for item := range strings.SplitSeq(old, ",") {
		held[strings.TrimSpace(item)] = true
	}
	for item := range strings.SplitSeq(added, ", ") {
		if !held[item] {
			old += ", " + item
		}
	}
	return old
}

// TopicKey returns the key of a reference in a table without paths. task-ai
// keeps one such row for all the files <topic>-v<N>-<date>.md.
func TopicKey(name string) string {
	stem := library.Stem(name)
	if version, ok := library.ParseVersionName(stem); ok {
		stem = version.Name
	}
	return referenceKey("topic", stem)
}

// Entries returns the three tables that list entries.
func Entries() []File { return []File{Versions(), Master(), Summary()} }

// Fault says what is wrong with a row that task-ai's scripts have left, or "".
// They copy a bar in a title as it is, write their own columns under any header,
// and take the archive for entries.
func Fault(lib *library.Library, row mdtable.Listed) string {
	cells, columns := row.Cells()
	at := slices.IndexFunc(cells, func(cell string) bool {
		name := referenceKey("file", cell)
		return library.IsMarkdown(cell) && (lib.Searchable(name) || isArchived(lib, name))
	})
	switch {
	case isArchived(lib, row.Key):
		return "it lists the archived file " + path.Base(row.Key)
	case at >= 0 && (len(cells) > columns || len(cells) < columns && !library.IsMarkdown(row.Key)):
		return fmt.Sprintf("the row of %s has %d cells under %d columns", path.Base(cells[at]), len(cells), columns)
	}
	return ""
}

func isArchived(lib *library.Library, name string) bool {
	if _, isVersion := library.ParseVersionName(library.Stem(name)); !isVersion || strings.HasPrefix(name, library.ArchiveDir+"/") {
		return strings.HasPrefix(name, library.ArchiveDir+"/")
	}
	_, err := lib.Stat(name)
	_, archivedErr := lib.Stat(path.Join(library.ArchiveDirOf(name), path.Base(name)))
	return err != nil && archivedErr == nil
}
