package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	// maxRestWait is the longest that a topic waits for a service that has asked for a rest.
	maxRestWait = 12 * time.Second
	// searchTimeout keeps one slow search service from holding up a topic.
	searchTimeout = 15 * time.Second
	// maxResultPages bounds paging, as each page spends quota.
	maxResultPages = 2
)

var errNotJSON = errors.New("its answer is not the JSON expected; check the provider's address")

// pacer spaces the calls to one service, and holds them while it has asked for a rest.
type pacer struct {
	interval time.Duration
	mu       sync.Mutex
	// next is the next free turn, and rested the end of the rest.
	next, rested time.Time
}

// wait returns in the caller's turn. A long line is no fault, as the service has refused nothing.
func (p *pacer) wait(ctx context.Context) error {
	for {
		p.mu.Lock()
		if rest := time.Until(p.rested); rest > maxRestWait {
			p.mu.Unlock()
			return throttled(rest)
		}
		turn := slices.MaxFunc([]time.Time{p.next, p.rested}, time.Time.Compare)
		if time.Until(turn) <= 0 {
			p.next = time.Now().Add(p.interval)
			p.mu.Unlock()
			return nil
		}
		p.mu.Unlock()
		if err := retry.Sleep(ctx, time.Until(turn)); err != nil {
			return err
		}
	}
}

func (p *pacer) rest(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(min(length, 24*time.Hour)); until.After(p.rested) {
		p.rested = until
	}
}

// throttled is a passing fault, so that a batch tries the topic again.
func throttled(wait time.Duration) error {
	return &fetch.Error{Kind: fetch.Unreachable, RetryAfter: wait,
		Err: fmt.Errorf("its rate limit is reached; it is not asked again for %s", wait.Round(time.Second))}
}

// throttle rests the provider and returns the error that says so.
func (p *provider) throttle(length time.Duration) error {
	p.pace.rest(length)
	return throttled(length)
}

// endpoint joins base and path. A base may already hold the start of the path, as in "…/api/v1".
func endpoint(base, path string, query url.Values) string {
	base = strings.TrimRight(base, "/")
	for end := len(path); end > 0; end = strings.LastIndex(path[:end], "/") {
		if strings.HasSuffix(base, path[:end]) && !strings.HasSuffix(base, ":/"+path[:end]) {
			path = path[end:]
			break
		}
	}
	if len(query) > 0 {
		path += "?" + query.Encode()
	}
	return base + path
}

// request is a call about a package. Only the user's own settings lift the address guard, and
// for the registry alone: a project's files, and an address in an answer, may be a stranger's.
func (p *provider) request(l lookup, address string) fetch.Request {
	base := p.addressOf(l)
	users := l.registry.Users || !l.Private && (p.configured || l.registry.URL == "" && p.from != "")
	request := fetch.Request{URL: address, API: true, FromPage: true, Configured: users && sameOrigin(base, address)}
	if login := p.project.Read().Login(address); login != "" && sameOrigin(base, address) {
		request.Header = http.Header{"Authorization": {login}}
	}
	return request
}

// withSite adds the documentation site that a public package names, and its repository, to its leads.
func (p *provider) withSite(l lookup, leads []Lead, repos []string, sites ...string) []Lead {
	if l.Private {
		return leads
	}
	leads = append(leads, p.siteLead(l.Name, repos, sites...)...)
	for i := range leads {
		leads[i].OwnRepos = repos
	}
	return leads
}

// callJSON asks a provider in its turn.
func callJSON[T any](ctx context.Context, p *provider, request fetch.Request) (T, *fetch.Response, error) {
	if err := p.pace.wait(ctx); err != nil {
		var none T
		return none, nil, err
	}
	return getJSON[T](ctx, p, request)
}

func getJSON[T any](ctx context.Context, p *provider, request fetch.Request) (T, *fetch.Response, error) {
	var value T
	if request.Accept = cmp.Or(request.Accept, "application/json"); !request.API {
		request.API, request.FromPage, request.Configured = true, true, p.configured
	}
	if p.search != nil {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, searchTimeout)
		defer cancel()
	}
	response, err := p.client.Get(ctx, request)
	if err != nil {
		return value, nil, err
	}
	// A field of an unexpected type costs that field, not the answer.
	err = json.Unmarshal(response.Body, &value)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); err != nil && (!ok || mismatch.Field == "") {
		return value, nil, errNotJSON
	}
	return value, response, nil
}

// refusal returns the HTTP answer in an error, or an empty one.
func refusal(err error) *fetch.Error {
	if failure, ok := errors.AsType[*fetch.Error](err); ok {
		return failure
	}
	return &fetch.Error{}
}

func explain(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return &fetch.Error{Kind: fetch.Unreachable, Err: errors.New("no answer in time")}
	}
	return err
}

// unlessMissing drops the error that says only that there is no such package.
func unlessMissing(err error) error {
	if fetch.KindOf(err) == fetch.NotFound {
		return nil
	}
	return err
}

// tierOfPost is the tier of something that anybody could have posted, cited at
// link and delivered by p. It is never trusted.
func (p *provider) tierOfPost(link string) trust.Tier {
	if !isWebAddress(link) {
		return trust.Reject
	}
	if tier := p.client.Tier(link); tier != trust.Trusted && (!p.configured || !sameOrigin(p.base, link)) {
		return tier
	}
	return trust.Normal
}

func sameOrigin(a, b string) bool {
	first, errA := url.Parse(a)
	second, errB := url.Parse(b)
	return errA == nil && errB == nil && first.Scheme == second.Scheme && strings.EqualFold(first.Host, second.Host)
}

// citation is an address without its credentials.
func citation(address string) string {
	normal, _ := fetch.Normalize(address)
	return normal
}

func (p *provider) badKey() error {
	return errors.New("it refused the key; check REFSHELF_" + strings.ToUpper(p.name) + "_KEY")
}
