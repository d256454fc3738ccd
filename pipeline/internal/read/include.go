package read

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

var errNotIncluded = errors.New("not a file that a document may include")

// includer returns what reads the files that a local document includes, under the client's rules for
// the files of a folder. It is nil for a remote document.
func (r *Reader) includer(ctx context.Context, address string) func(string) ([]byte, error) {
	document, local := fetch.LocalPath(address)
	if !local || !strings.HasPrefix(address, "file:") {
		return nil
	}
	return func(name string) ([]byte, error) {
		folder, err := filepath.EvalSymlinks(filepath.Dir(document))
		if err != nil {
			return nil, err
		}
		// A link of an innocent name may lead to a hidden file.
		file, err := filepath.EvalSymlinks(filepath.Join(folder, name))
		if inside, found := strings.CutPrefix(file, folder); err != nil || !found || strings.Contains(filepath.ToSlash(inside), "/.") {
			return nil, errNotIncluded
		}
		// What git ignores may be a secret, unless the document is ignored too, as an installed package is.
		ignored, err := git.Ignored(ctx, folder, file, filepath.Join(folder, filepath.Base(document)))
		if home, _ := os.UserHomeDir(); err != nil || slices.Equal(ignored, []string{file}) || folder == home || folder == filepath.Dir(folder) {
			return nil, errNotIncluded
		}
		response, err := r.client.Get(ctx, fetch.Request{URL: file, Within: folder})
		if err != nil {
			return nil, err
		}
		if !strings.HasPrefix(response.URL, "file:") {
			return nil, errNotIncluded
		}
		return response.Body, nil
	}
}
