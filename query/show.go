package query

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

const similarEntries = 5

// ShowResult is one entry in full, read from its file and sanitized.
type ShowResult struct {
	ID     string       `json:"id"`
	Kind   library.Kind `json:"kind"`
	Title  string       `json:"title"`
	Path   string       `json:"path"`
	Source string       `json:"source"`
	// Hash is of the file's bytes.
	Hash string `json:"hash"`
	// Meta holds every stored field, and no other. A YAML reference has no Body.
	Meta    Value     `json:"meta"`
	Body    string    `json:"body"`
	Updated time.Time `json:"updated"`
	Expires time.Time `json:"expires,omitzero"`
	Expired bool      `json:"expired"`
	// OtherVersion says which version of a package it was written for, where that is why it is expired.
	OtherVersion string        `json:"other_version,omitempty"`
	SchemaValid  bool          `json:"schema_valid"`
	Risk         sanitize.Risk `json:"injection_risk"`
	// HasNotes is as in a [Match]. Where the entry names a source, Body marks them with [library.NoteMark].
	HasNotes bool `json:"unverified_notes"`
	// Similar are the entries that best match this one's title, keywords and tags.
	Similar []Match `json:"similar"`
	Status
}

// Show returns the entry with this id, title or path, in any case. The error
// for a name that is unknown or ambiguous suggests the names that would do.
func (r *Reader) Show(ctx context.Context, name string) (ShowResult, error) {
	return read(ctx, r, func(in reading) (ShowResult, error) {
		doc, e, err := in.find(name)
		if err != nil {
			return ShowResult{}, err
		}
		result, err := in.show(e)
		if err == nil {
			result.Similar = in.similar(doc, e)
		}
		return result, err
	})
}

func (r reading) show(e *index.Entry) (ShowResult, error) {
	stored, err := r.lib.Read(e.File.Path)
	if err != nil {
		return ShowResult{}, err
	}
	scrub := r.Scrubber()
	served, hasNotes := stored.Served(scrub.Document(stored.Body))
	other := r.otherVersion(e.Topics...)
	result := ShowResult{ID: e.ID, Kind: e.Kind, Title: e.Title, Path: e.Path, Source: e.Source, Hash: stored.Hash,
		Meta: valueOf(scrub, stored.Meta), Body: served.Body, HasNotes: hasNotes, Updated: inJSONRange(stored.Updated),
		Expires: inJSONRange(stored.Expires), Expired: stored.Expired(r.now) || other != "", OtherVersion: other, SchemaValid: stored.SchemaValid}
	result.Risk = max(e.Risk, stored.Risk, scrub.Risk)
	if len(stored.Missing) > 0 && stored.Problem == "" {
		result.Warnings = []string{fmt.Sprintf("%s: a %s should have: %s", e.Path, e.Kind, strings.Join(stored.Missing, ", "))}
	}
	if problem := stored.ProblemAt(r.now); problem != stored.Problem {
		result.Warnings = append(result.Warnings, e.Path+": "+problem)
	}
	return result, scrub.Err
}

func (r reading) similar(doc index.Doc, e *index.Entry) []Match {
	// weakest is the share of the entry's own score that another must reach.
	const weakest = 0.2
	about := strings.Join(append(append([]string{e.Title}, e.Keywords...), e.Tags...), " ")
	hits := r.plan(strings.NewReplacer(`"`, " ", "*", " ").Replace(strings.ToLower(about))).byRelevance("", r.admits(Filter{}), similarEntries+1)
	similar := []Match{}
	for _, hit := range hits {
		if hit.doc != doc && hit.score >= weakest*hits[0].score && len(similar) < similarEntries {
			match := r.match(hit.entry)
			match.Score = rounded(hit.score)
			similar = append(similar, match)
		}
	}
	return similar
}
