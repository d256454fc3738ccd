package discover

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

type pypiRelease struct {
	Info struct {
		Version, Summary, Description string
		ContentType                   string            `json:"description_content_type"`
		HomePage                      string            `json:"home_page"`
		URLs                          map[string]string `json:"project_urls"`
	}
}

func (f *Finder) pypi(ctx context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.PyPI, func(c candidate) ([]Lead, error) {
		release, _, err := callJSON[pypiRelease](ctx, f, p, fetch.Request{URL: endpoint(p.base, path.Join("/pypi", c.Name, c.Version, "json"), nil)})
		info := release.Info
		if err != nil || !isVersion(info.Version) || !c.Allows(info.Version) {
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
		version := cmp.Or(c.Version, info.Version)
		lead := packageLead(citation(strings.TrimSuffix(p.base, "/pypi")+"/project/"+c.Name+"/"+version+"/"), c.Name, version,
			pythonReadmeType(info.ContentType), []byte(info.Summary+"\n\n"+info.Description))
		lead.OwnRepos = githubRepos(slices.Concat(homes, others)...)
		return append([]Lead{lead}, f.siteLead(c.Name, lead.OwnRepos, slices.Concat(docs, homes)...)...), nil
	})
}
