package discover

import (
	"context"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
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
func (p *provider) githubIssues(ctx context.Context, s search) ([]Lead, error) {
	leads, total, err := p.searchIssues(ctx, s)
	// Search does not follow a repository that has moved, but the repository's own route does.
	if len(s.repos) > 0 && (err == nil && total == 0 || refusal(err).Status == http.StatusUnprocessableEntity) {
		repo, _, _ := getJSON[struct {
			Name string `json:"full_name"`
		}](ctx, p, p.githubRequest("/repos/"+s.repos[0], nil))
		if moved := githubRepos("github:" + repo.Name); moved != nil && !strings.EqualFold(moved[0], s.repos[0]) {
			s.repos = moved
			leads, _, err = p.searchIssues(ctx, s)
		}
	}
	if refusal(err).Status == http.StatusUnprocessableEntity { // It is gone, or private.
		return nil, nil
	}
	return leads, githubFault(p, err)
}

func (p *provider) githubRequest(route string, query url.Values) fetch.Request {
	header := http.Header{"X-GitHub-Api-Version": {"2022-11-28"}}
	if p.key != "" {
		header.Set("Authorization", "Bearer "+p.key)
	}
	return fetch.Request{URL: endpoint(p.base, route, query), Accept: "application/vnd.github+json", Header: header, Once: true}
}

func (p *provider) searchIssues(ctx context.Context, s search) (leads []Lead, total int, err error) {
	search, known := s.query(160)+" is:issue in:title", ""
	if len(s.repos) > 0 {
		search, known = s.query(160)+" is:issue repo:"+s.repos[0], s.repos[0]+" "+s.subject
	}
	for page := 1; page <= maxResultPages && len(leads) == 0; page++ {
		query := url.Values{"q": {search}, "per_page": {strconv.Itoa(issuesPerPage)}, "page": {strconv.Itoa(page)}}
		found, response, err := callJSON[githubResults](ctx, p, p.githubRequest("/search/issues", query))
		if err != nil {
			return nil, 0, err
		}
		p.pace.rest(githubWait(response.Header))
		for _, issue := range found.Items {
			tier := p.tierOfPost(issue.URL)
			fits := s.heldBy(issue.Title+" "+issue.URL) == 1 || known != "" && s.heldBy(issue.Title+" "+known) > 0.5
			if len(leads) < maxIssues && fits && tier != trust.Reject && strings.TrimSpace(issue.Body) != "" {
				title := strings.Join(strings.Fields(issue.Title+" ("+issue.State+" issue)"), " ")
				leads = append(leads, Lead{URL: citation(issue.URL), Title: title, Body: []byte("# " + title + "\n\n" + issue.Body),
					ContentType: markdownType, Tier: tier, Subject: s.subject, OwnRepos: s.repos})
			}
		}
		if total = found.Total; total <= page*issuesPerPage {
			break
		}
	}
	return leads, total, nil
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
	if wait := retry.After(header); wait > 0 {
		return wait
	}
	if reset, err := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64); err == nil && header.Get("X-Ratelimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0))
	}
	return 0
}
