package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

type crateRecord struct {
	Crate struct {
		Description, Documentation, Repository string
		Stable                                 string `json:"max_stable_version"`
		Newest                                 string `json:"max_version"`
	}
}

func (f *Finder) crates(ctx context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.Crates, func(c candidate) ([]Lead, error) {
		address := endpoint(p.base, "/api/v1/crates/"+c.Name, nil)
		record, _, err := callJSON[crateRecord](ctx, f, p, fetch.Request{URL: address})
		crate := record.Crate
		version := cmp.Or(c.Version, crate.Stable, crate.Newest)
		if err != nil || !isVersion(version) {
			return nil, err
		}
		var leads []Lead
		repos := githubRepos(crate.Repository)
		readme, err := f.crateReadme(ctx, p, address+"/"+version+"/readme")
		if err == nil {
			page := citation(strings.TrimSuffix(p.base, "/api/v1") + "/crates/" + c.Name + "/" + version)
			leads = append(leads, packageLead(page, c.Name, version, htmlType, htmlPage(c.Name+" "+version, readme)))
		} else if refusal(err).Kind == fetch.Refused {
			err = nil // The file store answers 403 for a version without a README.
		}
		if docs := f.provider("docsrs"); f.whyNot(docs) == "" {
			site := citation(docs.base + "/" + c.Name + "/" + version + "/" + strings.ReplaceAll(c.Name, "-", "_") + "/")
			leads = append(leads, Lead{Provider: docs.name, URL: site, Title: c.Name + ": " + crate.Description,
				Site: true, Tier: f.client.Tier(site), Package: c.Name, Version: version})
		}
		if !strings.Contains(crate.Documentation, "//docs.rs/") {
			leads = append(leads, f.siteLead(c.Name, repos, crate.Documentation)...)
		}
		for i := range leads {
			leads[i].OwnRepos = repos
		}
		return leads, err
	})
}

// crateReadme gets the rendered README, by a redirect or by the address in a JSON answer.
func (f *Finder) crateReadme(ctx context.Context, p *provider, address string) (string, error) {
	if err := p.pace.wait(ctx); err != nil {
		return "", err
	}
	response, err := f.client.Get(ctx, p.api(fetch.Request{URL: address, Accept: "text/html"}))
	var pointer struct{ URL string }
	if err == nil && json.Unmarshal(response.Body, &pointer) == nil && pointer.URL != "" {
		response, err = f.client.Get(ctx, fetch.Request{URL: pointer.URL, API: true, FromPage: true, Configured: p.configured && sameOrigin(p.base, pointer.URL)})
	}
	if err != nil {
		return "", err
	}
	return string(response.Body), nil
}
