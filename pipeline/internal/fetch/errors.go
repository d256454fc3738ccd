package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// Kind is why a source could not be read.
type Kind string

// The kinds of failure.
const (
	Rejected    Kind = "rejected"    // by its tier, the address guard or the local roots; nothing was sent
	Unreachable Kind = "unreachable" // no answer, or a fault of the server's
	NotFound    Kind = "not-found"
	TooLarge    Kind = "too-large"
	Robots      Kind = "robots"   // robots.txt disallows it
	Refused     Kind = "refused"  // access denied, too many redirects, or an answer that cannot be used
	Wall        Kind = "wall"     // a bot check, a login form or the like, in place of the page
	Withheld    Kind = "withheld" // its address needs a credential that was not stored
	Offline     Kind = "offline"
	Invalid     Kind = "invalid" // neither a URL nor a path
)

// Error is a source's failure. Its message quotes nothing that a server sent but an address.
type Error struct {
	Kind Kind
	URL  string
	// Status, Header and Body are the server's answer, where it gave one.
	Status int
	Header http.Header
	Body   []byte
	// RetryAfter is how long the server asked to be left alone.
	RetryAfter time.Duration
	Err        error

	next    string // the suggestion, where the kind's own is too general
	passing bool   // worth trying again within this request
}

func (e *Error) Error() string {
	switch {
	case e.Kind == Rejected:
		return fmt.Sprintf("Rejected source: %s — Tier 1 (reject): %v", e.URL, e.Err)
	case e.URL == "":
		return fmt.Sprint(e.Err)
	}
	return fmt.Sprintf("%s: %v", e.URL, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Temporary reports whether the same request may succeed later.
func (e *Error) Temporary() bool { return e.Kind == Unreachable }

// Suggestion is the user's next step.
func (e *Error) Suggestion() string {
	step := e.nextStep()
	return strings.ToUpper(step[:1]) + step[1:] + "."
}

func (e *Error) nextStep() string {
	if e.next != "" {
		return e.next
	}
	switch e.Kind {
	case Unreachable:
		return "check the address and your network, then try again; --offline uses what is on this machine"
	case NotFound:
		return "check the address, or give --site to have the page found"
	case TooLarge:
		return "name a smaller page or file, such as one chapter"
	case Robots:
		return "save the page yourself and name the file, or use another source"
	case Offline:
		return "name a local file, or drop --offline"
	case Invalid:
		return "give an http or https URL, or the path of a file"
	}
	return "use another source"
}

// KindOf returns the kind of the *Error in err, or "" if there is none.
func KindOf(err error) Kind {
	if failure, ok := errors.AsType[*Error](err); ok {
		return failure.Kind
	}
	return ""
}

func fail(kind Kind, address, format string, args ...any) *Error {
	return &Error{Kind: kind, URL: address, Err: fmt.Errorf(format, args...)}
}

// WallAt is the error for a reply that is not the page that was asked for. The sign says how that shows.
func WallAt(source, sign string) *Error {
	shown, _ := Normalize(source) // It has been fetched.
	return fail(Wall, shown, "the reply is not the page: %s", sign).
		Suggest("try again later, put the host's credentials under `headers` in the settings, or save the page from a browser and name the file")
}

// Suggest sets the user's next step.
func (e *Error) Suggest(next string) *Error {
	e.next = next
	return e
}

// at returns a copy for another address, as one failure may be shared by many requests.
func (e *Error) at(address string) *Error {
	moved := *e
	moved.URL = address
	return &moved
}

func (c *Client) logRejection(err error) {
	if failure, ok := errors.AsType[*Error](err); ok && failure.Kind == Rejected {
		c.options.Log(fmt.Sprintf("Rejected source: %s — Tier 1 (reject)", failure.URL))
	}
}

// statusError explains an answer that is neither content nor a redirect.
func statusError(address string, answer *reply) *Error {
	status := strings.TrimSpace(fmt.Sprintf("%d %s", answer.status, http.StatusText(answer.status)))
	e := fail(Refused, address, "the server answered %s", status)
	e.Status, e.Header, e.Body = answer.status, answer.header, answer.body
	switch code := answer.status; {
	case code == http.StatusNotFound, code == http.StatusGone:
		e.Kind = NotFound
	case code == http.StatusUnauthorized, code == http.StatusForbidden:
		e.next = "for a private host, put its credentials under `headers` in the settings"
	case code == http.StatusProxyAuthRequired:
		e.next = "put the proxy's user and password in HTTP_PROXY and HTTPS_PROXY"
	case code == http.StatusRequestTimeout, code == http.StatusTooManyRequests, code >= http.StatusInternalServerError:
		e.Kind, e.passing = Unreachable, code != http.StatusNotImplemented
		e.next = "try again later"
		if e.RetryAfter = retry.After(answer.header); e.RetryAfter > 0 {
			e.Err = fmt.Errorf("%w and asked for a wait of %s", e.Err, e.RetryAfter.Round(time.Second))
		}
	}
	return e
}

// cause keeps an error for errors.Is while replacing its text, which may quote the server.
type cause struct {
	text string
	err  error
}

func (c cause) Error() string { return c.text }
func (c cause) Unwrap() error { return c.err }

// networkError explains an exchange that brought no complete answer.
func networkError(address string, err error, timeout time.Duration) *Error {
	if failure, ok := errors.AsType[*Error](err); ok {
		failure = failure.at(address)
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "proxyconnect" {
			failure.Err = fmt.Errorf("the proxy cannot be reached: %w", failure.Err)
			failure.next = "check HTTP_PROXY, HTTPS_PROXY and NO_PROXY"
		}
		return failure
	}
	e := &Error{Kind: Unreachable, URL: address}
	_, badCertificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, notTLS := errors.AsType[tls.RecordHeaderError](err)
	op, broken := errors.AsType[*net.OpError](err)
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		e.Err = fmt.Errorf("no complete answer within %s", timeout)
		e.next = "try again later, or give it longer with --timeout"
	case badCertificate:
		e.Kind, e.Err = Refused, cause{"the server's certificate is not valid for it, has expired, or has an unknown issuer", err}
		e.next = "for a private authority, add its certificate to the system's, or name it in SSL_CERT_FILE"
	case notTLS:
		e.Kind, e.Err, e.next = Refused, cause{"the server does not speak HTTPS", err}, "try the same address with http://"
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF), errors.Is(err, syscall.ECONNRESET), broken && op.Op == "read":
		e.Err, e.passing = cause{"the connection broke before the answer was complete", err}, true
	default:
		e.Err, e.passing = cause{"the server or proxy gave no valid HTTP answer", err}, true
	}
	return e
}
