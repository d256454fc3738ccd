// Package check looks a library over without changing it: [Verify] compares the
// files with their hashes and lists, and [Survey] sums up their age and risk.
package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/internal/catalog"
	"github.com/refshelf/refshelf/sanitize"
)

// ProblemKind says what is wrong with a file.
type ProblemKind string

// The kinds of problem.
const (
	Edited     ProblemKind = "edited"
	Missing    ProblemKind = "missing"
	Unlisted   ProblemKind = "unlisted"
	Unreadable ProblemKind = "unreadable"
	// BadRow is a table's row whose columns have shifted, or that lists an archived file.
	BadRow ProblemKind = "bad-row"
	// Credential is a source's address that was stored with a token or password in it.
	Credential ProblemKind = "credential"
)

// Problem is one file that is not as the library recorded it.
type Problem struct {
	Path   string      `json:"path"`
	Kind   ProblemKind `json:"problem"`
	Detail string      `json:"detail"`
}

// Verdict is the result of [Verify].
type Verdict struct {
	Entries int `json:"entries"`
	// Hashed counts the entries that have a hash to check: those that refshelf wrote.
	Hashed   int       `json:"hashed"`
	Problems []Problem `json:"problems"`
	// Unfinished lists files that are being written, or whose writer was killed.
	// They are whole, and the next write lists them.
	Unfinished []string `json:"unfinished"`
}

// Verify recomputes every hash, and compares the files with the tables and with
// each _index.yaml. It takes no lock, and a write in progress is not a problem.
func Verify(ctx context.Context, lib *library.Library) (Verdict, error) {
	return VerifyAt(ctx, lib, time.Now())
}

// VerifyAt is [Verify] by another clock.
func VerifyAt(ctx context.Context, lib *library.Library, now time.Time) (Verdict, error) {
	verdict := Verdict{Problems: []Problem{}, Unfinished: []string{}}
	sanitizer, err := lib.Sanitizer()
	if err != nil {
		return verdict, err
	}
	present := map[string]bool{}
	err = lib.Walk(ctx, func(file library.File) error {
		entry, err := lib.Read(file.Path)
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		verdict.Entries++
		present[file.Path] = true
		if err != nil {
			verdict.Problems = append(verdict.Problems, Problem{file.Path, Unreadable, err.Error()})
		} else {
			verdict.checkEntry(entry, now)
			verdict.checkAddresses(entry)
		}
		return nil
	})
	if err != nil {
		return verdict, err
	}

	archived, _ := fs.ReadDir(lib.FS(), library.ArchiveDir) // Most libraries have none.
	for _, file := range archived {
		if entry, err := lib.Read(path.Join(library.ArchiveDir, file.Name())); err == nil {
			verdict.checkAddresses(entry)
		}
	}

	// A writer notes a file in the journal, changes it, lists it, and empties the
	// journal. Reading in that order, a file in flight is in one or the other.
	inFlight, err := unfinished(lib)
	if err != nil {
		return verdict, err
	}
	listed, err := listedPaths(ctx, lib, present)
	if err != nil {
		return verdict, err
	}
	var suspects []Problem
	for name, list := range listed {
		if _, err := lib.Stat(name); errors.Is(err, fs.ErrNotExist) {
			suspects = append(suspects, Problem{name, Missing, "listed in " + list + ", but not there"})
		}
	}
	for name := range present {
		if list := listFor(lib, name); list != "" && listed[name] == "" {
			if _, err := lib.Stat(name); err == nil {
				suspects = append(suspects, Problem{name, Unlisted, "not listed in " + list})
			}
		}
	}
	if len(suspects) > 0 {
		// A deletion may have begun, or even ended, since the journal was read.
		later, err := unfinished(lib)
		if err != nil {
			return verdict, err
		}
		inFlight = append(inFlight, later...)
		if listed, err = listedPaths(ctx, lib, present); err != nil {
			return verdict, err
		}
	}
	for _, suspect := range suspects {
		if !slices.Contains(inFlight, suspect.Path) && (suspect.Kind == Missing) == (listed[suspect.Path] != "") {
			verdict.Problems = append(verdict.Problems, suspect)
		}
	}
	if err := verdict.checkRows(lib); err != nil {
		return verdict, err
	}
	for i, problem := range verdict.Problems {
		if problem.Kind == Unreadable || problem.Kind == BadRow || problem.Kind == Credential { // The reason may quote the file.
			verdict.Problems[i].Detail = sanitizer.Line(problem.Detail).String()
		}
	}
	slices.Sort(inFlight)
	verdict.Unfinished = append(verdict.Unfinished, slices.Compact(inFlight)...)
	slices.SortStableFunc(verdict.Problems, func(a, b Problem) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Kind, b.Kind)) })
	return verdict, nil
}

func (v *Verdict) checkEntry(entry *library.Entry, now time.Time) {
	if problem := entry.ProblemAt(now); problem != "" && entry.Kind == library.KindReference {
		v.Problems = append(v.Problems, Problem{entry.Path, Unreadable, problem})
	}
	// Another tool's hash, or a newer format's, may cover other bytes.
	front := entry.AsReference()
	if front.Format != library.Format || entry.IsYAML() || front.SanitizedHash == "" && entry.Reference == nil {
		return
	}
	v.Hashed++
	// The body is decoded, so a checkout that turned LF into CRLF is no edit.
	if sanitize.Hash([]byte(entry.Body)) != front.SanitizedHash {
		v.Problems = append(v.Problems, Problem{entry.Path, Edited, "the body does not match content_hash_sanitized"})
	}
}

// checkAddresses names a stored credential, and never quotes it.
func (v *Verdict) checkAddresses(entry *library.Entry) {
	front := entry.AsReference()
	sources := []string{entry.Source, front.SourceURL}
	for _, source := range front.Provenance {
		sources = append(sources, source.URL, source.Via)
	}
	for _, consulted := range front.Consulted {
		sources = append(sources, consulted.Source)
	}
	for _, source := range sources {
		if secrets := address.Secrets(source); len(secrets) > 0 {
			v.Problems = append(v.Problems, Problem{entry.Path, Credential, fmt.Sprintf("the value of %q is stored, in %s", cmp.Or(secrets[0].Name, "?"), address.Of(source))})
			return
		}
	}
}

func (v *Verdict) checkRows(lib *library.Library) error {
	for _, file := range catalog.Entries() {
		text, _, err := lib.ReadText(file.Path)
		if err != nil {
			return err
		}
		for row := range file.Rows(text) {
			if fault := catalog.Fault(lib, row); fault != "" {
				v.Problems = append(v.Problems, Problem{file.Path, BadRow, fault})
			}
		}
	}
	return nil
}

func unfinished(lib *library.Library) ([]string, error) {
	intents, err := lib.Unfinished()
	var paths []string
	for _, intent := range intents {
		paths = append(paths, intent.Path)
	}
	return paths, err
}

// listFor returns the list that should name a file; "" for a person's own documents.
func listFor(lib *library.Library, name string) string {
	if strings.HasPrefix(name, library.ReferencesDir+"/") {
		return library.SummaryFile
	}
	if !library.IsMarkdown(name) {
		list := path.Join(path.Dir(name), library.StoreIndexName)
		if _, err := lib.Stat(list); err == nil {
			return list
		}
	}
	return ""
}

// listedPaths maps each listed entry to a list that names it.
func listedPaths(ctx context.Context, lib *library.Library, present map[string]bool) (map[string]string, error) {
	byTopic := map[string][]string{}
	for name := range present {
		if strings.HasPrefix(name, library.ReferencesDir+"/") {
			byTopic[catalog.TopicKey(name)] = append(byTopic[catalog.TopicKey(name)], name)
		}
	}
	listed := map[string]string{}
	for _, file := range catalog.Entries() {
		text, _, err := lib.ReadText(file.Path)
		if err != nil {
			return nil, err
		}
		for row := range file.Rows(text) {
			if catalog.Fault(lib, row) != "" {
				continue
			}
			if lib.Searchable(row.Key) {
				listed[row.Key] = file.Path
			}
			for _, name := range byTopic[row.Key] {
				listed[name] = cmp.Or(listed[name], file.Path)
			}
		}
	}
	err := lib.WalkFolders(ctx, func(dir string) error {
		for _, name := range lib.StoreIndex(dir) {
			listed[name] = path.Join(dir, library.StoreIndexName)
		}
		return nil
	}, nil)
	return listed, err
}
