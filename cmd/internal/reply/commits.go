package reply

import (
	"context"
	"os"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/git"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
)

// AddLastCommits fills in when each skill and agent was last committed. A library
// may be a folder of several clones. The date stays empty where git knows none.
func AddLastCommits(ctx context.Context, lib *library.Library, matches []query.Match) {
	byRepository := map[string][]query.Match{}
	for _, match := range matches {
		if match.LastCommit == nil {
			continue
		}
		dir := path.Dir(match.Path)
		for _, err := os.Lstat(lib.Abs(dir + "/.git")); err != nil && dir != path.Dir(dir); _, err = os.Lstat(lib.Abs(dir + "/.git")) {
			dir = path.Dir(dir)
		}
		match.Path = strings.TrimPrefix(match.Path, dir+"/")
		byRepository[dir] = append(byRepository[dir], match)
	}
	for dir, matches := range byRepository {
		var paths []string
		for _, match := range matches {
			paths = append(paths, match.Path)
		}
		dates, _ := git.LastCommits(ctx, lib.Abs(dir), paths...)
		for _, match := range matches {
			*match.LastCommit = dates[match.Path]
		}
	}
}
