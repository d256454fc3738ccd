package fetch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// visit is one Get on its way through redirects.
type visit struct {
	Request
	first *url.URL
	// head, if set, is how much of the body is wanted.
	head int64
	// temporary is set by a redirect that is not for good.
	temporary bool
	// added are the tokens that redirects put into the path.
	added []address.Secret
}

// shown is target as errors and logs give it.
func (v *visit) shown(target *url.URL) string {
	if target.Scheme == "file" {
		return filePath(target)
	}
	if target.Host == "" {
		return target.Scheme + ":" // The rest of a data: or javascript: URL is a payload.
	}
	shown := *target
	if v.API {
		shown.RawQuery = ""
	}
	text := public(&shown)
	for _, secret := range v.added {
		text = strings.ReplaceAll(text, secret.Value, address.Mark)
	}
	return text
}

// reply is one answer, of any status.
type reply struct {
	status int
	header http.Header
	body   []byte
}

func (c *Client) follow(ctx context.Context, target *url.URL, v *visit) (*Response, error) {
	cited := public(target)
	for hop := 0; hop <= MaxRedirects; hop++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		step := c.stepRemote
		if target.Scheme == "file" && !v.FromPage {
			step = c.stepLocal
		}
		response, location, err := step(ctx, target, v)
		if err != nil {
			return nil, err
		}
		if location == nil {
			if cited != public(target) {
				response.Cited = cited
			}
			if asked := public(v.first); asked != cited && !v.temporary {
				response.MovedFrom = asked
			}
			return response, nil
		}
		// What a redirect adds is for this visit alone. A later one starts from before it.
		next := c.keys.Take(withoutUser(location))
		var inPath []address.Secret
		if location.Scheme != "file" {
			inPath = address.AddedToPath(cited, location)
		}
		if len(inPath) > 0 {
			v.added = append(v.added, inPath...)
			c.keys.Guard(location.Host, inPath...)
		} else if lacks := next.Lacks(); len(lacks) == 0 || slices.Equal(lacks, address.Of(v.first.String()).Lacks()) && sameServer(v.first, location) {
			cited = next.String()
		}
		if location.Scheme != "file" {
			c.keys.Guard(location.Host, address.Secrets(v.first.String())...)
		}
		if target.Scheme != "file" {
			v.FromPage = true
		} else if v.Within == nil {
			v.Within = NewFolder(filepath.Dir(filePath(target)))
		}
		// The date belongs to one document. An ETag can only match its own.
		v.LastModified = ""
		target = location
	}
	return nil, fail(Refused, v.shown(v.first), "more than %d redirects, probably a loop", MaxRedirects).
		Suggest("open the address in a browser, and give the one where it ends")
}

// stepRemote makes one hop, and returns either the content or where to go next.
func (c *Client) stepRemote(ctx context.Context, target *url.URL, v *visit) (*Response, *url.URL, error) {
	verdict, err := c.admit(target, v)
	if err != nil {
		return nil, nil, err
	}
	if !v.API {
		if err := c.obeyRobots(ctx, target, v); err != nil {
			return nil, nil, err
		}
	}
	answer, err := c.retry(ctx, target, v)
	if err != nil {
		return nil, nil, err
	}
	if isRedirect(answer.status) {
		location, err := v.redirect(target, answer)
		return nil, location, err
	}
	response := &Response{
		URL:          public(target),
		Status:       answer.status,
		NotModified:  answer.status == http.StatusNotModified,
		Header:       answer.header,
		ContentType:  contentType(answer.header.Get("Content-Type"), target.Path, answer.body),
		Body:         answer.body,
		ETag:         answer.header.Get("ETag"),
		LastModified: answer.header.Get("Last-Modified"),
		FetchedAt:    c.options.Now(),
	}
	if response.NotModified {
		response.ETag, response.LastModified = cmp.Or(response.ETag, v.ETag), cmp.Or(response.LastModified, v.LastModified)
	}
	if !v.API {
		if location := refreshTarget(target, response); location != nil {
			return nil, location, nil
		}
		verdict = c.withAge(ctx, target, verdict)
	}
	response.Tier, response.TierReason = verdict.Tier, verdict.Reason
	return response, nil, ctx.Err()
}

func (v *visit) redirect(from *url.URL, answer *reply) (*url.URL, error) {
	reference := answer.header.Get("Location")
	location, err := resolveURL(from, reference)
	if err != nil || reference == "" {
		return nil, fail(Refused, v.shown(from), "the server redirects to no valid address")
	}
	v.temporary = v.temporary || answer.status != http.StatusMovedPermanently && answer.status != http.StatusPermanentRedirect
	if answer.status != http.StatusTemporaryRedirect && answer.status != http.StatusPermanentRedirect {
		if v.Body = nil; v.Method != http.MethodHead {
			v.Method = http.MethodGet
		}
	} else if len(v.Body) > 0 && !sameServer(v.first, location) {
		return nil, fail(Refused, v.shown(from), "the server redirects the request's content to another host")
	}
	return location, nil
}

func isRedirect(status int) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return true
	}
	return false
}

// retry returns content, a redirect or "not modified", trying again after a passing fault.
func (c *Client) retry(ctx context.Context, target *url.URL, v *visit) (answer *reply, err error) {
	err = retry.Do(ctx, c.options.Backoff, c.options.Timeout, func() (bool, time.Duration, error) {
		if v.Before != nil {
			if err := v.Before(); err != nil {
				return false, 0, err
			}
		}
		var failure *Error
		switch answer, err = c.request(ctx, target, v); {
		case ctx.Err() != nil:
			return false, 0, ctx.Err()
		case err != nil:
			failure = networkError(v.shown(target), err, c.options.Timeout)
		case answer.status/100 == 2, isRedirect(answer.status),
			answer.status == http.StatusNotModified && v.ETag+v.LastModified != "":
			return false, 0, nil
		default:
			failure = statusError(v.shown(target), answer)
		}
		return failure.passing && !v.Once, failure.RetryAfter, failure
	})
	if err != nil {
		return nil, err
	}
	return answer, nil
}

// request makes one request, with the cookies of the visit.
func (c *Client) request(ctx context.Context, target *url.URL, v *visit) (*reply, error) {
	request, err := http.NewRequestWithContext(context.WithValue(ctx, visitKey{}, v), cmp.Or(v.Method, http.MethodGet), withoutUser(target), bytes.NewReader(v.Body))
	if err != nil {
		return nil, errors.New("not a valid address")
	}
	request.Header = v.header(target)
	if v.Cookies == nil {
		v.Cookies, _ = cookiejar.New(nil) // It has no way to fail.
	}
	for _, cookie := range v.Cookies.Cookies(request.URL) {
		request.AddCookie(cookie)
	}
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	v.Cookies.SetCookies(request.URL, response.Cookies())
	body, err := io.ReadAll(response.Body)
	return &reply{response.StatusCode, response.Header, body}, err
}

func (v *visit) header(target *url.URL) http.Header {
	request := http.Request{Header: http.Header{}}
	if sameServer(v.first, target) {
		for name, values := range v.Header {
			request.Header[http.CanonicalHeaderKey(name)] = values
		}
		if user := v.first.User; user != nil {
			password, _ := user.Password()
			request.SetBasicAuth(user.Username(), password)
		}
	}
	for name, value := range map[string]string{"Accept": v.Accept, "If-None-Match": v.ETag, "If-Modified-Since": v.LastModified} {
		if value != "" {
			request.Header.Set(name, value)
		}
	}
	return request.Header
}
