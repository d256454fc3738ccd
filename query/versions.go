package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
)

// Versions returns the archived versions of the entry at path, oldest first.
func (r *Reader) Versions(path string) ([]library.Version, error) {
	return r.lib.Versions(path)
}

// ShowVersion is [Reader.Show] for one archived version of an entry, with that version's own risk and front matter.
func (r *Reader) ShowVersion(ctx context.Context, name string, number int) (ShowResult, error) {
	return read(ctx, r, func(in reading) (ShowResult, error) {
		_, e, err := in.find(name)
		if err != nil {
			return ShowResult{}, err
		}
		versions, err := r.Versions(e.Path)
		at := slices.IndexFunc(versions, func(v library.Version) bool { return v.Number == number })
		if at < 0 {
			return ShowResult{}, cmp.Or(err, fmt.Errorf("%w version %d of this reference", ErrNotFound, number))
		}
		archived := *e
		archived.File.Path, archived.Risk, archived.Topics = versions[at].Path, sanitize.None, nil
		return in.show(&archived)
	})
}
