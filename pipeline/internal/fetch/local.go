package fetch

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/sanitize/trust"
)

func localVerdict() trust.Verdict {
	return trust.Verdict{Tier: trust.Trusted, Reason: "local file", Listed: true}
}

// stepLocal reads a file. A folder stands for its index.html, as it would on a server.
func (c *Client) stepLocal(_ context.Context, target *url.URL, v *visit) (*Response, *url.URL, error) {
	path := filePath(target)
	if info, err := os.Stat(filepath.Join(path, "index.html")); err == nil && !info.IsDir() {
		target = fileURL(filepath.Join(path, "index.html"))
	}
	resolved, err := c.resolveLocal(target, v.Within)
	if err != nil {
		return nil, nil, err
	}
	body, err := ReadFile(resolved)
	if failure, ok := errors.AsType[*Error](err); ok {
		return nil, nil, failure.at(path)
	}
	verdict := localVerdict()
	response := &Response{
		URL: target.String(), Status: http.StatusOK, Header: http.Header{}, ContentType: contentType("", target.Path, body),
		Body: body, Tier: verdict.Tier, TierReason: verdict.Reason, FetchedAt: c.options.Now(),
	}
	location := refreshTarget(target, response)
	if location != nil && location.Scheme == "file" && !isPage(filePath(location)) {
		return nil, nil, fail(Rejected, v.shown(location), "a page may not redirect to a local file that is not a page")
	}
	if location != nil {
		return nil, location, nil
	}
	return response, nil, nil
}

func isPage(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir() || contentType("", path, nil) == "text/html"
}

// ReadFile reads a regular file within the size limit, unpacking gzip. It
// knows nothing of a client's LocalRoots. Its error is a *Error.
func ReadFile(path string) ([]byte, error) {
	// Checked before opening, which would block on a named pipe.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, fileError(path, err)
	case info.IsDir():
		return nil, fail(Refused, path, "this is a folder, not a file").
			suggest("name a file in it, or use `research --site` or `library add --crawl` for the whole folder")
	case !info.Mode().IsRegular():
		return nil, fail(Refused, path, "not a regular file").suggest("save the content to a file and name that")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer file.Close()
	decoded, err := decode(file, "")
	if err != nil {
		return nil, fileError(path, damaged(err))
	}
	body, err := readBounded(decoded, info.Size())
	if err != nil {
		return nil, fileError(path, err)
	}
	return body, nil
}

func fileError(path string, err error) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.at(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return (&Error{Kind: NotFound, URL: path, Err: cause{"no such file or folder", err}}).
			suggest("check the path; a web address must start with https://")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fail(Refused, path, "cannot be read: %w", err).suggest("check the file and its permissions")
}

// resolveLocal returns a file's real path, if that is inside the local roots and within.
func (c *Client) resolveLocal(target *url.URL, within string) (string, error) {
	path := filePath(target)
	if c.options.NoLocal || c.options.LocalRoots != nil && len(c.options.LocalRoots) == 0 {
		return "", fail(Rejected, path, "local files are not read here").suggest("give an http or https URL")
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		// Judged by its nearest existing folder, so that the error doesn't tell what exists outside.
		resolved = path
		for parent := path; parent != filepath.Dir(parent); {
			parent = filepath.Dir(parent)
			if folder, err := filepath.EvalSymlinks(parent); err == nil {
				resolved = filepath.Join(folder, strings.TrimPrefix(path, parent))
				break
			}
		}
	}
	inside := func(root string) bool { return contains(root, resolved) }
	switch roots := c.options.LocalRoots; {
	case roots != nil && !slices.ContainsFunc(roots, inside):
		return "", fail(Rejected, path, "outside the folders that may be read").suggest("name a file under " + strings.Join(roots, " or "))
	case within != "" && !inside(within):
		return "", fail(Rejected, path, "a link leads outside the folder that was named").suggest("name the file itself")
	case err != nil:
		return "", fileError(path, err)
	}
	return resolved, nil
}

// contains reports whether the real path resolved lies in root, a path or file: URL.
func contains(root, resolved string) bool {
	root, ok := LocalPath(root)
	if !ok {
		return false
	}
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return false
	}
	relative, err := filepath.Rel(root, resolved)
	return err == nil && filepath.IsLocal(relative)
}

// WalkFolder calls visit, in order of name, with the file: URL of each regular
// file under a folder. It passes over names that start with a dot,
// node_modules, and symbolic links to folders or to anything outside. visit may
// return fs.SkipAll.
func (c *Client) WalkFolder(ctx context.Context, folder string, visit func(fileURL string) error) error {
	named, ok := LocalPath(folder)
	if !ok {
		return fail(Invalid, "", "not a local folder")
	}
	root, err := c.resolveLocal(fileURL(named), "")
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err != nil && path == root:
			return fileError(named, err)
		case err != nil:
			return nil
		case path != root && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			if entry.IsDir() {
				return fs.SkipDir
			}
			return nil
		case entry.Type().IsRegular(), entry.Type() == fs.ModeSymlink && linksToFileIn(root, path):
			return visit(FileURL(filepath.Join(named, strings.TrimPrefix(path, root))))
		}
		return nil
	})
}

func linksToFileIn(root, link string) bool {
	resolved, err := filepath.EvalSymlinks(link)
	if err != nil || !contains(root, resolved) {
		return false
	}
	info, err := os.Stat(resolved)
	return err == nil && info.Mode().IsRegular()
}

// IsFolder reports whether a source names a folder on this machine.
func IsFolder(source string) bool {
	path, local := LocalPath(source)
	if !local {
		return false
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
