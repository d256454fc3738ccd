package git

import (
	"context"
	"errors"
	"strings"
)

// Ignored returns those of paths that git ignores.
func (r Repo) Ignored(ctx context.Context, paths ...string) ([]string, error) {
	output, err := r.Run(ctx, Join(paths), "check-ignore", "-z", "--stdin")
	if exitCode(err) == 1 { // None is.
		return nil, nil
	}
	return Split(output), err
}

// LastCommits returns, in ISO 8601, when each of paths, which start at dir, was last committed.
func LastCommits(ctx context.Context, dir string, paths ...string) (map[string]string, error) {
	r, err := Distrusting(ctx, dir)
	if err != nil {
		return nil, unlessNoGit(err)
	}
	output, err := r.Run(ctx, "HEAD\n--\n:(literal)"+strings.Join(paths, "\n:(literal)")+"\n",
		"log", "--stdin", "-z", "--format=/%cI", "--name-only", "--relative", "--no-renames", "--no-follow", "--root")
	dates, date := map[string]string{}, ""
	for _, field := range Split(output) {
		if field = strings.TrimPrefix(field, "\n"); strings.HasPrefix(field, "/") {
			date = field[1:]
		} else if dates[field] == "" {
			dates[field] = date
		}
	}
	return dates, unlessNoGit(err)
}

func unlessNoGit(err error) error {
	if errors.Is(err, ErrNotInstalled) || errors.Is(err, ErrNoRepository) {
		return nil
	}
	return err
}
