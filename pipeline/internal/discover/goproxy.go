package discover

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// maxModuleDepth bounds how many parents of an import path are tried as its module.
const maxModuleDepth = 4

// errNoProxy means that the list of proxies ended at "direct" or was empty: only pkg.go.dev is left.
var errNoProxy = errors.New("no module proxy has it")

// goProxy downloads a module as the go command would, and renders its documentation.
func (f *Finder) goProxy(ctx context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.Go, func(c candidate) ([]Lead, error) {
		if !strings.Contains(c.Name, "/") && !c.used {
			found, err := f.searchPkgsite(ctx, c)
			if c.Name = found; found == "" {
				return nil, err
			}
			c.word = found
			c = t.pin(c)
		}
		env := f.tools.goEnv()
		if module.MatchPrefixPatterns(env.GONOPROXY, c.Name) || module.CheckImportPath(c.Name) != nil {
			return nil, nil
		}
		source, err := f.downloadModule(ctx, cmp.Or(p.base, env.GOPROXY), c)
		if source != nil {
			return source.moduleLeads(t, c, &f.project), nil
		}
		site := f.provider("pkgsite")
		if !errors.Is(err, errNoProxy) && fetch.KindOf(err) != fetch.TooLarge {
			return nil, err
		} else if f.whyNot(site) != "" {
			return nil, nil
		}
		lead := Lead{Provider: site.name, URL: citation(strings.TrimSuffix(site.base+"/"+c.Name+"@"+c.Version, "@")), Title: "Go package " + c.Name,
			Package: c.Name, Version: c.Version, OwnRepos: githubRepos(c.Name)}
		lead.Tier = f.client.Tier(lead.URL)
		return []Lead{lead}, nil
	})
}

// searchPkgsite turns a bare name into an import path. It is asked only where the topic names Go.
func (f *Finder) searchPkgsite(ctx context.Context, c candidate) (string, error) {
	site := f.provider("pkgsite")
	if c.unplaced || f.whyNot(site) != "" {
		return "", nil
	}
	type results struct {
		Items         []struct{ PackagePath string }
		NextPageToken string
	}
	query := url.Values{"q": {c.Name}, "limit": {"10"}}
	for range maxResultPages {
		found, _, err := callJSON[results](ctx, f, site, fetch.Request{URL: endpoint(site.base, "/v1/search", query)})
		if err != nil {
			return "", err
		}
		for _, item := range found.Items {
			// The standard library, whose paths have no dot, is read from this machine.
			if strings.Contains(item.PackagePath, ".") && slices.Contains(goShortNames(item.PackagePath), c.Name) {
				return item.PackagePath, nil
			}
		}
		if query.Set("token", found.NextPageToken); found.NextPageToken == "" {
			break
		}
	}
	return "", nil
}

// downloadModule walks a GOPROXY list: a comma moves on when a module is missing, a bar after any fault.
func (f *Finder) downloadModule(ctx context.Context, proxies string, c candidate) (*goSource, error) {
	err := errNoProxy
	for proxies != "" {
		base, afterAnyFault := proxies, false
		if end := strings.IndexAny(proxies, ",|"); end >= 0 {
			base, afterAnyFault, proxies = proxies[:end], proxies[end] == '|', proxies[end+1:]
		} else {
			proxies = ""
		}
		switch base = strings.TrimSpace(base); {
		case base == "":
			continue
		case base == "off":
			return nil, nil
		case base == "direct":
			return nil, err
		case !strings.Contains(base, "://"):
			base = "https://" + base
		}
		var source *goSource
		source, err = f.moduleFrom(ctx, strings.TrimRight(base, "/"), c)
		if err == nil || !afterAnyFault && fetch.KindOf(err) != fetch.NotFound {
			return source, err
		}
	}
	return nil, err
}

// moduleFrom finds the module that holds an import path, trying the longest path first.
func (f *Finder) moduleFrom(ctx context.Context, base string, c candidate) (source *goSource, err error) {
	name := c.Name
	for range maxModuleDepth {
		source, err = f.moduleArchive(ctx, base, name, c.Version)
		if name = path.Dir(name); fetch.KindOf(err) != fetch.NotFound || c.used || !strings.Contains(name, "/") {
			break
		}
	}
	return source, err
}

func (f *Finder) moduleArchive(ctx context.Context, base, name, version string) (*goSource, error) {
	escapedName, err := module.EscapePath(name)
	if err != nil {
		return nil, &fetch.Error{Kind: fetch.NotFound, Err: err}
	}
	get := func(file string) ([]byte, error) {
		response, err := f.client.Get(ctx, fetch.Request{URL: base + "/" + escapedName + file, API: true, Configured: true})
		if err != nil {
			return nil, err
		}
		return response.Body, nil
	}
	if version == "" {
		if version, err = latestVersion(get); err != nil {
			return nil, err
		}
	}
	escapedVersion, err := module.EscapeVersion(version)
	if err != nil || !semver.IsValid(version) {
		return nil, &fetch.Error{Kind: fetch.NotFound, Err: errors.New("no such version")}
	}
	body, err := get("/@v/" + escapedVersion + ".zip")
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if err != nil {
		return nil, errors.New("the module's archive is damaged")
	}
	files, err := fs.Sub(archive, name+"@"+version)
	if err != nil {
		return nil, err
	}
	return newGoSource(files, name, version), nil
}

func latestVersion(get func(file string) ([]byte, error)) (string, error) {
	body, err := get("/@latest")
	if fetch.KindOf(err) != fetch.NotFound {
		var latest struct{ Version string }
		if err == nil && json.Unmarshal(body, &latest) != nil {
			err = errNotJSON
		}
		return latest.Version, err
	}
	body, err = get("/@v/list")
	versions := strings.Fields(string(body))
	semver.Sort(versions)
	latest := ""
	for _, version := range versions {
		// A release wins over any pre-release.
		if semver.Prerelease(version) == "" || latest == "" || semver.Prerelease(latest) != "" {
			latest = version
		}
	}
	return latest, err
}
