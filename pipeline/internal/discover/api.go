package discover

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	// maxPaceWait is the longest that a topic waits for a service's turn.
	maxPaceWait = 12 * time.Second
	// maxResultPages bounds paging, as each page spends quota.
	maxResultPages = 2
)

var errNotJSON = errors.New("its answer is not the JSON expected; check the provider's address")

// pacer spaces the calls to one service, and holds them while it has asked for a rest.
type pacer struct {
	interval time.Duration
	mu       sync.Mutex
	next     time.Time
}

func (p *pacer) wait(ctx context.Context) error {
	p.mu.Lock()
	wait := max(time.Until(p.next), 0)
	if wait <= maxPaceWait {
		p.next = time.Now().Add(wait + p.interval)
	}
	p.mu.Unlock()
	if wait > maxPaceWait {
		return throttled(wait)
	}
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (p *pacer) rest(length time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if until := time.Now().Add(min(length, 24*time.Hour)); until.After(p.next) {
		p.next = until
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

// api marks a request as a call to the provider's documented API.
func (p *provider) api(request fetch.Request) fetch.Request {
	request.API, request.FromPage, request.Configured = true, true, request.Configured || p.configured
	return request
}

// callJSON asks a provider in its turn.
func callJSON[T any](ctx context.Context, f *Finder, p *provider, request fetch.Request) (T, *fetch.Response, error) {
	if err := p.pace.wait(ctx); err != nil {
		var none T
		return none, nil, err
	}
	return getJSON[T](ctx, f, p, request)
}

func getJSON[T any](ctx context.Context, f *Finder, p *provider, request fetch.Request) (T, *fetch.Response, error) {
	var value T
	if request.Accept == "" {
		request.Accept = "application/json"
	}
	response, err := f.client.Get(ctx, p.api(request))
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
func (f *Finder) tierOfPost(p *provider, link string) trust.Tier {
	if !isWebAddress(link) {
		return trust.Reject
	}
	if tier := f.client.Tier(link); tier != trust.Trusted && (!p.configured || !sameOrigin(p.base, link)) {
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
