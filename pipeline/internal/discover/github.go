package discover

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	maxIssues     = 2
	issuesPerPage = 10
)

type githubResults struct {
	Total int `json:"total_count"`
	Items []struct {
		URL                string `json:"html_url"`
		Title, Body, State string
	}
}

// githubIssues searches the package's own repository where that is known. Issues
// from anywhere else are mostly somebody's to-do list, so their title must hold the whole topic.
func (f *Finder) githubIssues(ctx context.Context, p *provider, t *topic) ([]Lead, error) {
	search, known := t.query(160)+" is:issue in:title", ""
	if len(t.repos) > 0 {
		search, known = t.query(160)+" is:issue repo:"+t.repos[0], t.repos[0]+" "+t.language
	}
	header := http.Header{"X-GitHub-Api-Version": {"2022-11-28"}}
	if p.key != "" {
		header.Set("Authorization", "Bearer "+p.key)
	}
	var leads []Lead
	for page := 1; page <= maxResultPages && len(leads) == 0; page++ {
		query := url.Values{"q": {search}, "per_page": {strconv.Itoa(issuesPerPage)}, "page": {strconv.Itoa(page)}}
		found, response, err := callJSON[githubResults](ctx, f, p,
			fetch.Request{URL: endpoint(p.base, "/search/issues", query), Accept: "application/vnd.github+json", Header: header, Once: true})
		if err != nil {
			return nil, githubFault(p, err)
		}
		p.pace.rest(githubWait(response.Header))
		for _, issue := range found.Items {
			tier := f.tierOfPost(p, issue.URL)
			fits := t.coverage(issue.Title+" "+issue.URL) == 1 || known != "" && t.coverage(issue.Title+" "+known) > 0.5
			if len(leads) < maxIssues && fits && tier != trust.Reject && strings.TrimSpace(issue.Body) != "" {
				title := strings.Join(strings.Fields(issue.Title+" ("+issue.State+" issue)"), " ")
				leads = append(leads, Lead{URL: citation(issue.URL), Title: title, Body: []byte("# " + title + "\n\n" + issue.Body),
					ContentType: markdown, Tier: tier, Subject: t.subject(), OwnRepos: t.repos})
			}
		}
		if found.Total <= page*issuesPerPage {
			break
		}
	}
	return leads, nil
}

func githubFault(p *provider, err error) error {
	switch answer := refusal(err); answer.Status {
	case http.StatusUnauthorized:
		return p.badKey()
	case http.StatusForbidden, http.StatusTooManyRequests:
		if wait := githubWait(answer.Header); wait > 0 {
			return p.throttle(wait)
		}
		return p.throttle(time.Minute)
	}
	return err
}

// githubWait is how long the headers say to wait, if at all.
func githubWait(header http.Header) time.Duration {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0))
	}
	return 0
}
