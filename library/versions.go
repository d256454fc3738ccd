package library

import (
	"cmp"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Version is an archived version of a reference. [Library.Read] reads its Path.
type Version struct {
	Path   string    `json:"path"`
	Name   string    `json:"name"` // the reference's file name without ".md"
	Number int       `json:"version"`
	Date   time.Time `json:"date"` // the day it was replaced
}

// ArchiveDirOf returns the folder that holds the old versions of the file at name.
func ArchiveDirOf(name string) string { return path.Join(path.Dir(name), path.Base(ArchiveDir)) }

// Versions returns the archived versions of the reference at name, oldest first.
func (l *Library) Versions(name string) ([]Version, error) {
	dir := ArchiveDirOf(name)
	files, err := fs.ReadDir(l.FS(), dir)
	if err != nil {
		return nil, ignoreMissing(err)
	}
	var versions []Version
	stem := Stem(name)
	for _, file := range files {
		if !strings.HasPrefix(file.Name(), stem) || !IsMarkdown(file.Name()) {
			continue
		}
		if version, ok := ParseVersionName(Stem(file.Name())); ok && version.Name == stem {
			version.Path = path.Join(dir, file.Name())
			versions = append(versions, version)
		}
	}
	slices.SortStableFunc(versions, func(a, b Version) int { return cmp.Compare(a.Number, b.Number) })
	return versions, nil
}

// ParseVersionName reads <topic>-v<N>-<date>, the name of an archived version
// and of some of task-ai's references.
func ParseVersionName(stem string) (Version, bool) {
	cut := strings.LastIndex(stem, "-v")
	if cut <= 0 {
		return Version{}, false
	}
	numberText, dateText, _ := strings.Cut(stem[cut+len("-v"):], "-")
	number, err := strconv.Atoi(numberText)
	if err != nil {
		return Version{}, false
	}
	for _, layout := range []string{time.DateOnly, "20060102"} {
		if date, err := time.Parse(layout, dateText); err == nil {
			return Version{Name: stem[:cut], Number: number, Date: date}, true
		}
	}
	return Version{}, false
}
