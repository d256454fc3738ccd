package discover

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// npmRelease is a registry's record of one version.
type npmRelease struct {
	Version, Homepage, Readme string
	Repository                npmRepository
	Dist                      struct{ Tarball string }
}

// npmPackument is its record of all versions. The README there is the start of the last published one's.
type npmPackument struct {
	npmRelease
	DistTags struct{ Latest string } `json:"dist-tags"`
	Versions map[string]npmRelease
}

func (p *provider) npm(ctx context.Context, l lookup) ([]Lead, error) {
	base := p.addressOf(l)
	if !isWebAddress(base) {
		if l.certainty != certain {
			return nil, nil
		}
		return nil, errors.New("no registry is known: install npm, or set REFSHELF_NPM_URL")
	}
	address := strings.TrimRight(base, "/") + "/" + strings.Replace(l.Name, "/", "%2F", 1)
	release, err := p.npmRelease(ctx, l, address)
	if err != nil || !isVersion(release.Version) {
		return nil, err
	}
	var leads []Lead
	page := citation(address + "/" + release.Version)
	if release.Dist.Tarball != "" {
		leads, err = p.fromArchive(ctx, l, release.Version, p.request(l, release.Dist.Tarball), page)
		if err != nil && (release.Readme == "" || fetch.KindOf(err) == fetch.Unreachable) {
			return nil, err
		}
	}
	if leads == nil && release.Readme != "" && !strings.HasPrefix(release.Readme, "ERROR: No README") {
		leads = []Lead{packageLead(page, l.Name, release.Version, markdownType, []byte(release.Readme))}
	}
	return p.withSite(l, leads, githubRepos(release.Repository.URL, release.Homepage), release.Homepage), nil
}

// npmRelease returns the version that is wanted, with a README only if it is that version's.
func (p *provider) npmRelease(ctx context.Context, l lookup, address string) (npmRelease, error) {
	request := p.request(l, address)
	all, _, err := callJSON[npmPackument](ctx, p, request)
	if fetch.KindOf(err) == fetch.TooLarge {
		if err = nil; l.Range != "" {
			request.Accept = "application/vnd.npm.install-v1+json"
			all, _, err = callJSON[npmPackument](ctx, p, request)
		}
	}
	if err != nil {
		return npmRelease{}, err
	}
	wanted := cmp.Or(l.Version, all.DistTags.Latest)
	if !l.Allows(wanted) {
		if wanted = l.Newest(slices.Collect(maps.Keys(all.Versions))); wanted == "" {
			return npmRelease{}, nil
		}
	}
	release, listed := all.Versions[wanted]
	if !listed && (l.Version != "" || wanted == "") {
		if release, _, err = callJSON[npmRelease](ctx, p, p.request(l, address+"/"+cmp.Or(wanted, "latest"))); err != nil || !l.Allows(release.Version) {
			return npmRelease{}, err
		}
	}
	release.Version = cmp.Or(wanted, release.Version)
	release.Homepage, release.Repository = cmp.Or(release.Homepage, all.Homepage), cmp.Or(release.Repository, all.Repository)
	if wanted == all.DistTags.Latest {
		release.Readme = cmp.Or(release.Readme, all.Readme)
	}
	return release, nil
}
