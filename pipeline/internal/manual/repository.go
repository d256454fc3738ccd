package manual

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/repository"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/rules"
)

var notOwnDocuments = rules.SiteWords("folders of no documentation")

// Repository returns the manual of a git repository's documents at a tag. They are read again only if the tag has moved.
func (c *Cache) Repository(ctx context.Context, remote, tag string) (*Manual, error) {
	verdict, err := c.reader.Client().Check(ctx, remote)
	if err != nil {
		return nil, err
	}
	snapshot, err := repository.Open(ctx, c.reader.Client(), remote, tag)
	if err != nil {
		return nil, err
	}
	defer snapshot.Close()
	line := func(text string) string { return c.reader.Sanitizer().Line(text).String() }
	remote = strings.TrimSuffix(remote, ".git")
	info := Info{Key: keyOf(remote, tag), Kind: Repository, Name: line(path.Base(remote)), Version: line(tag), Address: line(remote), Read: c.Now(), stamp: snapshot.Commit}
	defer c.lock(info)()
	if m := c.current(info); m != nil {
		return m, nil
	}
	d := newDraft(info)
	// This is where the common code hosts show a file, or redirect to it.
	scope := site.Scope(remote + "/blob/" + tag + "/")
	addresses, names := d.documentsOf(scope, snapshot.Files)
	contents, err := snapshot.Read(ctx, names)
	if err != nil {
		return nil, err
	}
	err = c.fill(ctx, d, len(addresses), func(i int) (*index.Analysis, error) {
		body, fits := contents[names[i]]
		if !fits {
			return nil, &fetch.Error{Kind: fetch.TooLarge, URL: addresses[i], Err: errTooLarge}
		}
		page, err := c.reader.Decode(ctx, &fetch.Response{URL: addresses[i], Status: http.StatusOK, Body: body, Tier: verdict.Tier, FetchedAt: c.Now()})
		if err != nil {
			return nil, err
		}
		return analyze(d.dictionary, page, Pin{d.Name, d.Version}), nil
	})
	if err != nil {
		return nil, err
	}
	d.frontFirst(string(scope))
	d.Subject = question.Subject([]string{d.Name})
	return c.save(d), nil
}

var errTooLarge = errors.New("it is past the limit of 20 MB for a file, or 256 MB for all")

// documentsOf chooses by their names the files that are fetched, and returns their addresses and paths.
func (d *draft) documentsOf(scope site.Scope, files []string) (addresses, names []string) {
	nameOf := map[string]string{}
	for _, name := range files {
		address := string(scope) + (&url.URL{Path: name}).EscapedPath()
		if slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return part[0] == '.' || notOwnDocuments.Has(part) }) {
			d.skipped[address] = "it is hidden, or among tests or other packages"
		} else {
			addresses, nameOf[address] = append(addresses, address), name
		}
	}
	addresses, skipped := scope.Documents(addresses, func(address string) []byte {
		// Only its name can tell that a file describes an API, before it is fetched.
		if name := path.Base(address); strings.HasPrefix(name, "openapi.") || strings.HasPrefix(name, "swagger.") {
			return []byte("openapi: 3.0")
		}
		return nil
	})
	d.skip(skipped...)
	d.keepEdition(scope, site.Edition{Version: d.Version}, addresses)
	addresses = slices.DeleteFunc(addresses, func(address string) bool { return d.skipped[address] != "" })
	for _, address := range addresses {
		names = append(names, nameOf[address])
	}
	return addresses, names
}
