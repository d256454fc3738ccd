// Package query answers questions about a library: search, coverage, show,
// related, list, context and export.
//
// Nothing here writes or reaches the network. Every result is sanitized,
// marshals as the matching command's JSON, and is the same whether the index is
// fresh, stale, missing or corrupt. Start with [Open] and [Reader.Search].
//
// Inside, each call has a reading: one view of the index. A search parses its query
// (parse.go), binds it to that view (plan.go), scores it (relevance.go, keywords.go or
// ladder.go) and takes the best (best.go). Coverage is judged apart from any score (judge.go).
package query

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
)

// Options adjust a [Reader]. The zero value is fine.
type Options struct {
	// Now tells the time, for expiry. The default is [time.Now].
	Now func() time.Time
	// RequireIndex makes an index that is stale, missing or corrupt an error.
	RequireIndex bool
	// CheckIndex also reads every byte of the index.
	CheckIndex bool
	// TrustIndex skips the look at each file, and so misses an edit that is not among the results.
	TrustIndex bool
}

// Reader answers from one library. Each call sees what other processes have
// written. It is safe for concurrent use.
type Reader struct {
	lib     *library.Library
	index   *index.Reader
	options Options
}

// Open returns a reader, and reads nothing yet.
func Open(lib *library.Library, o Options) *Reader {
	if o.Now == nil {
		o.Now = time.Now
	}
	return &Reader{lib: lib, index: index.NewReader(lib), options: o}
}

// Library returns the library that r reads.
func (r *Reader) Library() *library.Library { return r.lib }

// Status is the part that every result has.
type Status struct {
	Index index.State `json:"index"`
	// IndexCheck is "files" if every file was compared with the index, and
	// "folders" if only the folders, the changelog and the files returned were.
	IndexCheck string `json:"index_check"`
	// Suggestion says what to try next, when there is nothing to show or the index needs care.
	Suggestion string   `json:"suggestion"`
	Warnings   []string `json:"warnings"`
}

// Result is the answer to any read.
type Result interface{ ReadStatus() Status }

// ReadStatus makes a Result of each type that embeds a Status.
func (s Status) ReadStatus() Status { return s }

// ErrBadRequest marks a request that no library could answer.
var ErrBadRequest = errors.New("bad request")

type requestError string

func (e requestError) Error() string        { return string(e) }
func (e requestError) Is(target error) bool { return target == ErrBadRequest }

func badRequest(format string, args ...any) error { return requestError(fmt.Sprintf(format, args...)) }

const rebuildHint = "Run `refshelf library maintain --rebuild-index`."

// largeLibrary is the number of entries from which a slower way to read is worth a warning.
const largeLibrary = 2000

// reading is one look at the library.
type reading struct {
	*index.View
	lib *library.Library
	now time.Time
	// dependencies are those of the project that the library is read in.
	dependencies func() []library.Package
}

func (r *Reader) reading(view *index.View) reading {
	return reading{view, r.lib, r.options.Now(), sync.OnceValue(r.lib.Dependencies)}
}

// look answers from a view that has been compared with the files as closely as the options say.
func look[Answer any](ctx context.Context, r *Reader, answer func(reading) (Answer, error)) (Answer, error) {
	check := index.Usual
	if r.options.CheckIndex {
		check = index.Thorough
	} else if r.options.TrustIndex {
		check = index.Trusting
	}
	var result Answer
	err := r.index.Read(ctx, check, func(view *index.View) (err error) {
		if r.options.RequireIndex && view.Reason != "" {
			return library.WithHint(errors.New(view.Reason), rebuildHint)
		}
		result, err = answer(r.reading(view))
		return err
	})
	if err != nil {
		return *new(Answer), err
	}
	return result, nil
}

// withStatus is a pointer to a result that embeds a [Status].
type withStatus[Result any] interface {
	*Result
	describe(reading)
}

// read is look for a result that has a status, which it fills in.
func read[Result any, Pointer withStatus[Result]](ctx context.Context, r *Reader, answer func(reading) (Result, error)) (Result, error) {
	return look(ctx, r, func(in reading) (Result, error) {
		result, err := answer(in)
		Pointer(&result).describe(in)
		return result, err
	})
}

// describe adds what a reading found out about the index.
func (s *Status) describe(r reading) {
	s.Index, s.IndexCheck = r.State, "folders"
	if r.EveryFile {
		s.IndexCheck = "files"
	}
	s.Warnings = append(append([]string{}, s.Warnings...), r.Warnings...)
	switch {
	case r.Reason != "" && (r.Count() > 0 || r.State != index.Missing):
		s.Warnings = append(s.Warnings, r.Reason+"; answered from the files. "+rebuildHint)
		if s.Suggestion == "" {
			s.Suggestion = rebuildHint
		}
	case r.Foreign && r.Count() > largeLibrary:
		s.Warnings = append(s.Warnings, "the index was copied from elsewhere, so results are read from the files, which is slower. "+rebuildHint)
	}
}

// emptyHint says what to do about a library with no entries, and is "" for any other.
func (r reading) emptyHint() string {
	const next = "Start one with `refshelf research \"<topic>\"`, or name another with --library."
	switch {
	case r.Count() > 0:
		return ""
	case !r.lib.Exists():
		return fmt.Sprintf("There is no library at %s. %s", r.lib.Root, next)
	}
	return fmt.Sprintf("The library at %s is empty. Add to it with `refshelf research \"<topic>\"` or `refshelf library add PATH`.", r.lib.Root)
}
