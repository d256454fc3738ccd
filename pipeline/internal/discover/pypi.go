package discover

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

type pypiRelease struct {
	Info struct {
		Version, Summary, Description string
		ContentType                   string            `json:"description_content_type"`
		HomePage                      string            `json:"home_page"`
		URLs                          map[string]string `json:"project_urls"`
	}
	Files []pythonFile `json:"urls"`
	// Releases is there only where no version was asked for.
	Releases map[string][]struct{ Yanked bool }
}

func (p *provider) pypi(ctx context.Context, l lookup) ([]Lead, error) {
	// A private index that has this API keeps it beside its /simple.
	base := strings.TrimSuffix(p.addressOf(l), "/simple")
	get := func(version string) (pypiRelease, error) {
		release, _, err := callJSON[pypiRelease](ctx, p, p.request(l, endpoint(base, path.Join("/pypi", l.Name, version, "json"), nil)))
		return release, err
	}
	release, err := get(l.Version)
	if err == nil && l.Version == "" && !l.Allows(release.Info.Version) {
		maps.DeleteFunc(release.Releases, func(_ string, files []struct{ Yanked bool }) bool { return len(files) > 0 && files[0].Yanked })
		if version := l.Newest(slices.Collect(maps.Keys(release.Releases))); isVersion(version) {
			release, err = get(version)
		}
	}
	if l.Private && err != nil && fetch.KindOf(err) != fetch.Unreachable && fetch.KindOf(err) != fetch.Rejected {
		return p.fromSimpleIndex(ctx, l)
	}
	info := release.Info
	if err != nil || !isVersion(info.Version) || !l.Allows(info.Version) {
		return nil, err
	}
	// The labels are free text.
	var docs, homes, others []string
	for _, label := range slices.Sorted(maps.Keys(info.URLs)) {
		switch address, label := info.URLs[label], strings.ToLower(label); {
		case strings.HasPrefix(label, "doc") && !strings.HasPrefix(label, "docker"):
			docs = append(docs, address)
		case strings.HasPrefix(label, "home"):
			homes = append(homes, address)
		default:
			others = append(others, address)
		}
	}
	homes = append(homes, info.HomePage)
	version := cmp.Or(l.Version, info.Version)
	page := citation(strings.TrimSuffix(base, "/pypi") + "/project/" + l.Name + "/" + version + "/")
	leads, err := p.wheelLeads(ctx, l, version, release.Files, page)
	if fetch.KindOf(err) == fetch.Unreachable {
		return nil, err
	} else if leads == nil && info.Description != "" && info.Description != "UNKNOWN" {
		leads = []Lead{packageLead(page, l.Name, version, pythonReadmeType(info.ContentType), []byte(info.Summary+"\n\n"+info.Description))}
	}
	return p.withSite(l, leads, githubRepos(slices.Concat(homes, others)...), slices.Concat(docs, homes)...), nil
}
