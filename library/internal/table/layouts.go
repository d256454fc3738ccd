package table

import (
	"path"
	"strings"

	"github.com/refshelf/refshelf/library"
)

// File is one of the tables that list entries. A row's key is a path relative
// to the library or, where the table has no paths, a topic's slug.
type File struct {
	Path string
	Layout
}

// Summary is the references' table for people.
func Summary() File {
	return File{library.SummaryFile, Layout{
		Title: "References", Columns: []string{"File", "Topic", "Keywords", "Phase", "Updated"},
		Keys: []string{"file", "file_path", "path", "topic"}, Key: referenceKey,
	}}
}

// Versions is the references' table of versions and freshness.
func Versions() File {
	return File{library.ReferenceIndexFile, Layout{
		Title:   "Reference index",
		Columns: []string{"topic", "versions", "marked_version", "source_domain", "last_verified", "stale", "injection_risk"},
		Keys:    []string{"file", "file_path", "path", "topic"}, Key: referenceKey,
	}}
}

// Master is the table of every entry.
func Master() File {
	return File{library.MasterIndexFile, Layout{
		Title: "Master index", Columns: []string{"Topic", "Type", "Keywords", "File Path", "Source"},
		Keys: []string{"file_path", "path", "file"},
		Key:  func(_, cell string) string { return library.NormalizePath(cell) },
	}}
}

// Domains is the table of converging domains.
func Domains() File {
	return File{library.IOCFile, Layout{
		Title: "Converging domains", Columns: []string{"domain", "doc_count", "first_seen", "last_seen", "risk", "note"},
		Keys: []string{"domain"},
		Key:  func(_, cell string) string { return strings.ToLower(cell) },
	}}
}

func referenceKey(column, cell string) string {
	if column == "topic" {
		if isSlug(cell) {
			return cell
		}
		return library.Slug(cell)
	}
	name := library.NormalizePath(cell)
	if strings.HasPrefix(name, library.MemoryDir+"/") {
		return name
	}
	if !library.IsMarkdown(name) && isSlug(name) && name != "-" {
		name += ".md"
	}
	return path.Join(library.ReferencesDir, name)
}

// merge returns what a cell becomes when a write has another value for it.
// What task-ai put there is not in the file, and would be lost.
func merge(column, old, value string) string {
	switch {
	case old == blank || old == "":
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
