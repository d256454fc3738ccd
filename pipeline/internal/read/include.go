package read

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

var errNotIncluded = errors.New("not a file that a document may include")

// includer returns what reads the files that a local document includes: those that its folder offers.
// It is nil for a remote document.
func (r *Reader) includer(ctx context.Context, address string) func(string) ([]byte, error) {
	document, local := fetch.LocalPath(address)
	if !local || !strings.HasPrefix(address, "file:") {
		return nil
	}
	var folder *fetch.Folder
	return func(name string) ([]byte, error) {
		if folder == nil {
			folder = fetch.NewFolder(filepath.Dir(document))
		}
		response, err := r.client.Get(ctx, fetch.Request{URL: filepath.Join(filepath.Dir(document), name), Within: folder})
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(response.URL, "file:") {
			return nil, errNotIncluded
		}
		return response.Body, nil
	}
}
