package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

type crateRecord struct {
	Crate struct {
		Description, Documentation, Repository string
		Stable                                 string `json:"max_stable_version"`
		Newest                                 string `json:"max_version"`
	}
	Versions []struct {
		Num    string
		Yanked bool
	}
}

// crates makes one call to the API, which is limited. The routes to a README and an archive only redirect to a file store, which is not.
func (p *provider) crates(ctx context.Context, l lookup) ([]Lead, error) {
	if l.Private {
		return p.privateCrate(ctx, l)
	}
	address := endpoint(p.base, "/api/v1/crates/"+l.Name, nil)
	record, _, err := callJSON[crateRecord](ctx, p, p.request(l, address))
	crate := record.Crate
	version := cmp.Or(l.Version, crate.Stable, crate.Newest)
	if !l.Allows(version) {
		var versions []string
		for _, v := range record.Versions {
			if !v.Yanked {
				versions = append(versions, v.Num)
			}
		}
		version = l.Newest(versions)
	}
	if err != nil || !isVersion(version) {
		return nil, err
	}
	page := citation(strings.TrimSuffix(p.base, "/api/v1") + "/crates/" + l.Name + "/" + version)
	leads, _ := p.fromArchive(ctx, l, version, p.request(l, address+"/"+version+"/download"), page) // The README stands in.
	if leads == nil {
		var readme string
		if readme, err = p.crateReadme(ctx, l, address+"/"+version+"/readme"); err == nil {
			leads = append(leads, packageLead(page, l.Name, version, htmlType, htmlPage(l.Name+" "+version, readme)))
		} else if refusal(err).Kind == fetch.Refused {
			err = nil // The file store answers 403 for a version without a README.
		}
	}
	if docs := p.provider("docsrs"); docs.whyNot() == "" {
		// This redirects to the crate's library, whose name cannot be guessed: md-5 has md5.
		site := citation(docs.base + "/" + l.Name + "/" + version + "/")
		leads = append(leads, Lead{URL: site, Title: l.Name + ": " + crate.Description,
			Site: true, Tier: p.client.Tier(site), Package: l.Name, Version: version})
	}
	if strings.Contains(crate.Documentation, "//docs.rs/") {
		crate.Documentation = ""
	}
	return p.withSite(l, leads, githubRepos(crate.Repository), crate.Documentation), err
}

// crateReadme gets the rendered README, by a redirect or by the address in a JSON answer.
func (p *provider) crateReadme(ctx context.Context, l lookup, address string) (string, error) {
	request := p.request(l, address)
	request.Accept = "text/html"
	response, err := p.client.Get(ctx, request)
	var pointer struct{ URL string }
	if err == nil && json.Unmarshal(response.Body, &pointer) == nil && pointer.URL != "" {
		response, err = p.client.Get(ctx, p.request(l, pointer.URL))
	}
	if err != nil {
		return "", err
	}
	return string(response.Body), nil
}

// privateCrate downloads the locked version from where a sparse index's config.json says.
func (p *provider) privateCrate(ctx context.Context, l lookup) ([]Lead, error) {
	config, _, err := getJSON[struct{ DL string }](ctx, p, p.request(l, l.registry.URL+"/config.json"))
	if errors.Is(err, errNotJSON) || err == nil && (l.Version == "" || !isWebAddress(config.DL)) {
		return nil, nil // The index is a git repository.
	} else if err != nil {
		return nil, err
	}
	if !strings.Contains(config.DL, "{") {
		config.DL = strings.TrimRight(config.DL, "/") + "/{crate}/{version}/download"
	}
	address := strings.NewReplacer("{crate}", l.Name, "{version}", l.Version).Replace(config.DL)
	return p.fromArchive(ctx, l, l.Version, p.request(l, address), citation(address))
}
