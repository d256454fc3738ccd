package query

import (
	"context"
	"fmt"

	"github.com/refshelf/refshelf/library"
)

// Versions returns the archived versions of the entry at path, oldest first.
func (r *Reader) Versions(path string) ([]library.Version, error) {
	return r.lib.Versions(path)
}

// VersionBody returns the sanitized body of one archived version of the entry at path.
func (r *Reader) VersionBody(ctx context.Context, path string, number int) (string, error) {
	versions, err := r.Versions(path)
	if err != nil {
		return "", err
	}
	for _, version := range versions {
		if version.Number != number {
			continue
		}
		archived, err := r.lib.Read(version.Path)
		if err != nil {
			return "", err
		}
		sanitizer, err := r.lib.Sanitizer()
		if err != nil {
			return "", err
		}
		clean, err := sanitizer.Document(ctx, archived.Body)
		served, _ := archived.Served(clean.Text.String())
		return served.Body, err
	}
	return "", fmt.Errorf("%w version %d of this reference", ErrNotFound, number)
}
