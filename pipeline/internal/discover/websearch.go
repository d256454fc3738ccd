package discover

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const maxWebResults = 4

// webResult is a search hit. Only its address is used: the page is fetched
// like any other, under its own tier and robots.txt, and no snippet is stored.
type webResult struct{ URL, Title string }

// searchWeb pages through a search until it has enough usable hits, and puts trusted hosts first.
func (p *provider) searchWeb(find func(page int) (hits []webResult, more bool, err error)) ([]Lead, error) {
	var trusted, others []Lead
	seen := map[string]bool{"": true}
	var err error
	for page, more := 0, true; more && err == nil && page < maxResultPages && len(trusted)+len(others) < maxWebResults; page++ {
		var hits []webResult
		hits, more, err = find(page)
		for _, hit := range hits {
			if !isWebAddress(hit.URL) || seen[citation(hit.URL)] {
				continue
			}
			lead := Lead{URL: citation(hit.URL), Title: hit.Title, Tier: p.client.Tier(hit.URL)}
			switch seen[lead.URL] = true; lead.Tier {
			case trust.Trusted:
				trusted = append(trusted, lead)
			case trust.Normal, trust.Caution:
				others = append(others, lead)
			}
		}
	}
	leads := slices.Concat(trusted, others)
	return leads[:min(len(leads), maxWebResults)], err
}

func (p *provider) searxng(ctx context.Context, s search) ([]Lead, error) {
	type results struct {
		Results      []webResult
		Unresponsive []json.RawMessage `json:"unresponsive_engines"`
	}
	return p.searchWeb(func(page int) ([]webResult, bool, error) {
		query := url.Values{"q": {s.query(400)}, "format": {"json"}, "pageno": {strconv.Itoa(page + 1)}}
		found, _, err := callJSON[results](ctx, p, fetch.Request{URL: endpoint(p.base, "/search", query), Once: true})
		switch answer := refusal(err); {
		case answer.Status == http.StatusForbidden:
			err = errors.New("the instance refuses JSON; add json to search.formats in its settings.yml")
		case answer.Status == http.StatusTooManyRequests && answer.RetryAfter == 0:
			// Its limiter takes any program for a bot, so no wait helps.
			err = errors.New("the instance's limiter refuses programs; add this machine's address to pass_ip under [botdetection.ip_lists] in its limiter.toml")
		case page == 0 && len(found.Results) == 0 && len(found.Unresponsive) > 0:
			err = &fetch.Error{Kind: fetch.Unreachable, Err: errors.New("the instance's search engines did not answer")}
		}
		return found.Results, len(found.Results) > 0, err
	})
}

func (p *provider) brave(ctx context.Context, s search) ([]Lead, error) {
	type results struct {
		Query struct {
			More bool `json:"more_results_available"`
		}
		Web struct{ Results []webResult }
	}
	return p.searchWeb(func(page int) ([]webResult, bool, error) {
		query := url.Values{"q": {s.query(400)}, "count": {"10"}, "offset": {strconv.Itoa(page)}, "text_decorations": {"false"}}
		found, response, err := callJSON[results](ctx, p,
			fetch.Request{URL: endpoint(p.base, "/res/v1/web/search", query), Header: http.Header{"X-Subscription-Token": {p.key}}})
		switch answer := refusal(err); {
		case err == nil:
			p.pace.rest(braveWait(response.Header))
		case answer.Status == http.StatusUnauthorized, bytes.Contains(answer.Body, []byte("SUBSCRIPTION_TOKEN_INVALID")):
			err = p.badKey()
		case answer.Status == http.StatusTooManyRequests:
			err = p.throttle(max(braveWait(answer.Header), time.Second))
		}
		return found.Web.Results, found.Query.More, err
	})
}

// braveWait reads the limits, which come in pairs for the second and the month.
func braveWait(header http.Header) time.Duration {
	limits, resets := strings.Split(header.Get("X-Ratelimit-Limit"), ","), strings.Split(header.Get("X-Ratelimit-Reset"), ",")
	wait := 0
	for i, remaining := range strings.Split(header.Get("X-Ratelimit-Remaining"), ",") {
		unlimited := i < len(limits) && strings.TrimSpace(limits[i]) == "0"
		if i < len(resets) && strings.TrimSpace(remaining) == "0" && !unlimited {
			seconds, _ := strconv.Atoi(strings.TrimSpace(resets[i]))
			wait = max(wait, seconds)
		}
	}
	return time.Duration(wait) * time.Second
}

func (p *provider) tavily(ctx context.Context, s search) ([]Lead, error) {
	const planSpent, creditSpent = 432, 433
	body, err := json.Marshal(struct {
		Query      string `json:"query"`
		MaxResults int    `json:"max_results"`
		Depth      string `json:"search_depth"`
	}{s.query(400), 2 * maxWebResults, "basic"})
	if err != nil {
		return nil, err
	}
	return p.searchWeb(func(int) ([]webResult, bool, error) {
		found, _, err := callJSON[struct{ Results []webResult }](ctx, p, fetch.Request{URL: endpoint(p.base, "/search", nil), Method: http.MethodPost,
			Body: body, Header: http.Header{"Authorization": {"Bearer " + p.key}, "Content-Type": {"application/json"}}})
		switch refusal(err).Status {
		case http.StatusUnauthorized:
			err = p.badKey()
		case planSpent, creditSpent:
			err = p.throttle(time.Hour)
		}
		return found.Results, false, err
	})
}
