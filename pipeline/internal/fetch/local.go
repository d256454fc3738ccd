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
func (c *Client) stepLocal(ctx context.Context, target *url.URL, v *visit) (*Response, *url.URL, error) {
	path := filePath(target)
	if info, err := os.Stat(filepath.Join(path, "index.html")); err == nil && !info.IsDir() {
		target = fileURL(filepath.Join(path, "index.html"))
	}
	resolved, err := c.resolveLocal(ctx, target, v.Within)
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
			Suggest("name a file in it, or use `research --site` or `library add --crawl` for the whole folder")
	case !info.Mode().IsRegular():
		return nil, fail(Refused, path, "not a regular file").Suggest("save the content to a file and name that")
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
			Suggest("check the path; a web address must start with https://")
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fail(Refused, path, "cannot be read: %w", err).Suggest("check the file and its permissions")
}

// resolveLocal returns a file's real path, if the local roots and within, which may be nil, offer it.
func (c *Client) resolveLocal(ctx context.Context, target *url.URL, within *Folder) (string, error) {
	path := filePath(target)
	if c.options.NoLocal || c.options.LocalRoots != nil && len(c.options.LocalRoots) == 0 {
		return "", fail(Rejected, path, "local files are not read here").Suggest("give an http or https URL")
	}
	if roots := c.options.LocalRoots; roots != nil {
		refusal := fail(Rejected, path, "outside the folders that may be read").Suggest("name a file under " + strings.Join(roots, " or "))
		if !slices.ContainsFunc(roots, func(root string) bool {
			folder := NewFolder(root)
			if within != nil {
				folder.ignores = within.ignores
			}
			err := folder.Offers(ctx, path)
			if errors.Is(err, errNoProject) {
				refusal = fail(Rejected, path, "%w", err).Suggest("start refshelf in the project's folder, or name that with --project")
			} else if err != nil && !errors.Is(err, errOutside) {
				refusal = fail(Rejected, path, "%w, and it may hold a secret", err).Suggest("a person can name it on refshelf's command line")
			}
			return err == nil
		}) {
			return "", refusal
		}
	}
	if within != nil {
		if err := within.Offers(ctx, path); errors.Is(err, errNoProject) {
			return "", fail(Rejected, path, "%w", err).Suggest("name the folder that holds the documents")
		} else if err != nil {
			return "", fail(Rejected, path, "%w", err).Suggest("name the file itself")
		}
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fileError(path, err)
	}
	return resolved, nil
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
