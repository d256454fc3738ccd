package fetch

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// transport makes one guarded, bounded exchange and returns it read in full.
//
// Requests that the guard applies to and those that it doesn't never share a
// pool, or one would reuse the other's connection to a private address.
type transport struct {
	client  *Client
	hosts   *hostLimits
	headers []hostHeaders
	guarded *http.Transport
	open    *http.Transport // for allowed hosts and proxies
}

type hostHeaders struct {
	hostPattern
	header http.Header
}

func newTransport(c *Client) *transport {
	t := &transport{client: c, hosts: &hostLimits{busy: map[string]*hostSlots{}}}
	for host, header := range c.options.Headers {
		t.headers = append(t.headers, hostHeaders{parseHostPattern(host), header})
	}
	pool := func(guarded bool) *http.Transport {
		return &http.Transport{
			DialContext:            dialer{&c.options, t.hosts, guarded}.dial,
			ForceAttemptHTTP2:      true,
			DisableCompression:     true,
			MaxIdleConns:           64,
			MaxIdleConnsPerHost:    MaxPerHost,
			IdleConnTimeout:        30 * time.Second,
			TLSHandshakeTimeout:    c.options.Timeout,
			MaxResponseHeaderBytes: 1 << 20,
		}
	}
	t.guarded, t.open = pool(true), pool(false)
	t.open.Proxy = func(r *http.Request) (*url.URL, error) { return c.options.Proxy(r.URL) }
	return t
}

type visitKey struct{}

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close()
	}
	ctx, options := request.Context(), &t.client.options
	v, ok := ctx.Value(visitKey{}).(*visit)
	if !ok {
		v = &visit{first: request.URL}
	}
	if _, err := t.client.admit(request.URL, v); err != nil {
		return nil, err
	}
	started := time.Now()
	response, err := t.exchange(request, v)
	switch {
	case err == nil:
		options.Debug(fmt.Sprintf("%s %s: %d, %d bytes, %s", request.Method, v.shown(request.URL),
			response.StatusCode, response.ContentLength, time.Since(started).Round(time.Millisecond)))
		return response, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	}
	failure := networkError(v.shown(request.URL), err, options.Timeout)
	options.Debug(request.Method + " " + failure.Error())
	return nil, failure
}

func (t *transport) exchange(request *http.Request, v *visit) (*http.Response, error) {
	options, host := &t.client.options, hostPort(request.URL)
	release, err := t.hosts.acquire(request.Context(), host, options.Timeout)
	if err != nil {
		return nil, err
	}
	defer release()
	if failure := t.hosts.silence(host); failure != nil {
		return nil, failure
	}
	// The clock starts here: the wait for a slot is not the server's fault.
	caller := request.Context()
	ctx, cancel := context.WithTimeout(caller, options.Timeout)
	defer cancel()
	request = request.Clone(ctx)
	t.setHeaders(request, v)

	pool := t.guarded
	if proxy, err := options.Proxy(request.URL); err != nil {
		return nil, fail(Refused, "", "the proxy setting is not usable").Suggest("check HTTP_PROXY and HTTPS_PROXY")
	} else if proxy != nil || t.client.unguarded(request.URL, v) {
		pool = t.open
	}
	response, err := pool.RoundTrip(request)
	if err != nil {
		if ctx.Err() != nil && caller.Err() == nil {
			t.hosts.timedOut(host)
		}
		return nil, cmp.Or(ctx.Err(), err)
	}
	defer response.Body.Close()
	t.hosts.answered(host)
	status := response.StatusCode
	if status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable || isRedirect(status) {
		t.hosts.pause(host, retry.After(response.Header))
	}
	body, err := readResponse(response, v.head, v.Archive)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	response.Header.Del("Content-Encoding")
	response.Header.Del("Content-Length")
	whole := *response
	whole.Body, whole.ContentLength, whole.Uncompressed = io.NopCloser(bytes.NewReader(body)), int64(len(body)), true
	return &whole, nil
}

func (t *transport) setHeaders(request *http.Request, v *visit) {
	request.Header.Set("User-Agent", t.client.options.UserAgent)
	request.Header.Set("Accept-Encoding", "gzip")
	// A redirect to another port of the same host, or down to plain HTTP, leads elsewhere too.
	movedOnHost := canonicalHost(v.first.Hostname()) == canonicalHost(request.URL.Hostname()) && !sameServer(v.first, request.URL)
	for _, private := range t.headers {
		if private.matches(request.URL) && (private.port != "" || !movedOnHost) {
			for name, values := range private.header {
				request.Header[http.CanonicalHeaderKey(name)] = values
				// Only a value that could be a credential is looked for in the replies.
				if fields := strings.Fields(strings.Join(values, " ")); len(fields) > 0 {
					t.client.keys.Guard(request.URL.Host, address.Secrets("http://h?"+name+"="+fields[len(fields)-1])...)
				}
			}
		}
	}
}

func (t *transport) hasHeadersFor(target *url.URL) bool {
	return slices.ContainsFunc(t.headers, func(private hostHeaders) bool { return private.matches(target) })
}
