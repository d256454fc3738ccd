package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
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
func (p *provider) goProxy(ctx context.Context, l lookup) ([]Lead, error) {
	if !strings.Contains(l.Name, "/") && !l.used {
		found, err := p.provider("pkgsite").searchPkgsite(ctx, l.candidate)
		if l.Name, l.word = found, found; found == "" {
			return nil, err
		}
	}
	if module.CheckImportPath(l.Name) != nil {
		return nil, nil
	}
	proxies := l.registry.URL
	if !l.Private {
		proxies = cmp.Or(p.base, p.tools.goEnv().GOPROXY)
	}
	source, err := p.downloadModule(ctx, proxies, l)
	if source != nil {
		return source, nil
	}
	site := p.provider("pkgsite")
	if !errors.Is(err, errNoProxy) && fetch.KindOf(err) != fetch.TooLarge || l.Private {
		return nil, err
	} else if site.whyNot() != "" {
		return nil, nil
	}
	lead := Lead{URL: citation(strings.TrimSuffix(site.base+"/"+l.Name+"@"+l.Version, "@")), Title: "Go package " + l.Name,
		Package: l.Name, Version: l.Version, OwnRepos: githubRepos(l.Name)}
	lead.Tier = p.client.Tier(lead.URL)
	return []Lead{lead}, nil
}

// searchPkgsite turns a bare name into an import path. It is asked only where the topic names Go.
func (p *provider) searchPkgsite(ctx context.Context, c candidate) (string, error) {
	if c.unplaced || p.whyNot() != "" {
		return "", nil
	}
	type results struct {
		Items         []struct{ PackagePath string }
		NextPageToken string
	}
	query := url.Values{"q": {c.Name}, "limit": {"10"}}
	for range maxResultPages {
		found, _, err := callJSON[results](ctx, p, fetch.Request{URL: endpoint(p.base, "/v1/search", query)})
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
func (p *provider) downloadModule(ctx context.Context, proxies string, l lookup) ([]Lead, error) {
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
		var source []Lead
		source, err = p.moduleFrom(ctx, strings.TrimRight(base, "/"), l)
		if err == nil || !afterAnyFault && fetch.KindOf(err) != fetch.NotFound {
			return source, err
		}
	}
	return nil, err
}

// moduleFrom finds the module that holds an import path, trying the longest path first.
func (p *provider) moduleFrom(ctx context.Context, base string, l lookup) (source []Lead, err error) {
	name := l.Name
	for range maxModuleDepth {
		source, err = p.moduleArchive(ctx, base, name, l)
		if name = path.Dir(name); fetch.KindOf(err) != fetch.NotFound || l.used || !strings.Contains(name, "/") {
			break
		}
	}
	return source, err
}

func (p *provider) moduleArchive(ctx context.Context, base, name string, l lookup) ([]Lead, error) {
	escapedName, err := module.EscapePath(name)
	if err != nil {
		return nil, &fetch.Error{Kind: fetch.NotFound, Err: err}
	}
	request := func(file string) fetch.Request {
		request := p.request(l, base+"/"+escapedName+file)
		request.Configured = true // Only the user's settings name proxies.
		return request
	}
	version := l.Version
	if version == "" {
		version, err = newestVersion(l.Dependency, func(file string) ([]byte, error) {
			response, err := p.client.Get(ctx, request(file))
			if err != nil {
				return nil, err
			}
			return response.Body, nil
		})
		if err != nil {
			return nil, err
		}
	}
	escapedVersion, err := module.EscapeVersion(version)
	if err != nil || !semver.IsValid(version) {
		return nil, &fetch.Error{Kind: fetch.NotFound, Err: errors.New("no such version")}
	}
	archive := request("/@v/" + escapedVersion + ".zip")
	l.Name = name
	return p.fromArchive(ctx, l, version, archive, citation(archive.URL))
}

func newestVersion(d deps.Dependency, get func(file string) ([]byte, error)) (string, error) {
	if d.Range == "" {
		body, err := get("/@latest")
		var latest struct{ Version string }
		if err == nil && json.Unmarshal(body, &latest) != nil {
			err = errNotJSON
		}
		if fetch.KindOf(err) != fetch.NotFound {
			return latest.Version, err
		}
	}
	body, err := get("/@v/list")
	return d.Newest(strings.Fields(string(body))), err
}
