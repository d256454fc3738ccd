// Package fetch reads one source, remote or local, within fixed bounds.
//
// Client.Get follows redirects and meta refreshes itself, so that each hop meets
// the same rules: source tier, robots.txt, then one exchange by colly over a
// transport that holds the address guard, the per-host limit, the timeout and
// the size limit. Colly's own versions of these are left off: they cut bodies
// silently, ignore the context, or apply to the first hop only.
package fetch

import (
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"golang.org/x/net/http/httpproxy"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// The limits on one source.
const (
	DefaultTimeout = 30 * time.Second
	MaxBytes       = 20 << 20
	MaxPDFBytes    = 100 << 20
	MaxRedirects   = 5
	// MaxPerHost is how many requests one host and port gets at a time.
	MaxPerHost = 4
)

const defaultUserAgent = "refshelf (+https://github.com/refshelf/refshelf)"

// Options configure a Client. The zero value is ready to use.
type Options struct {
	// Policy decides source tiers; nil means the built-in lists alone.
	Policy *trust.Policy
	// AllowHosts lifts the address guard for each host or host:port, and trusts it.
	AllowHosts []string
	// Timeout bounds one request, body included.
	Timeout   time.Duration
	UserAgent string
	// Headers are sent to the host or host:port that is their key, and to no other.
	Headers map[string]http.Header
	// Offline refuses every request. Local files are still read.
	Offline bool
	// LocalRoots are the folders whose files may be read, as far as a [Folder] offers them; nil means any file.
	LocalRoots []string
	NoLocal    bool
	// CacheDir keeps domain ages between runs; "" keeps them in memory only.
	CacheDir string
	// RDAPBase is the folder that holds RDAP's bootstrap file, dns.json. "off" looks up no ages.
	RDAPBase string
	// Log is told of each rejected source; Debug of each request.
	Log, Debug func(string)

	// Resolver, Dial, Proxy and Now replace the system's.
	Resolver Resolver
	Dial     func(ctx context.Context, network, hostAndPort string) (net.Conn, error)
	Proxy    func(*url.URL) (*url.URL, error)
	Now      func() time.Time
	// Backoff is the wait before the first retry. It doubles for the second.
	Backoff time.Duration
}

// Resolver finds a host's addresses. *net.Resolver is one.
type Resolver interface {
	LookupNetIP(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Request names one source.
type Request struct {
	// URL is an http(s) URL, a file: URL or a local path.
	URL string
	// ETag and LastModified make the request conditional.
	ETag, LastModified string
	Accept             string
	// API marks a call to a documented API: no robots.txt, meta refresh or age
	// look-up, and its query, which may hold a key, stays out of errors and logs.
	API    bool
	Method string
	// Header and Body are never sent on to another host.
	Header http.Header
	Body   []byte
	// OwnRepos are the "owner/name" repositories of the package being researched.
	OwnRepos []string
	// FromPage marks a link found in a remote page, which never leads to a local file.
	FromPage bool
	// Within confines a local file to what this folder offers.
	Within *Folder
	// Configured says that the user's own settings name this host, so the address
	// guard is lifted for it, for this request alone.
	Configured bool
	// Archive marks a package's archive: it is returned as it is packed, and may be as large as a PDF.
	Archive bool
	// Cookies are shared by the requests of one crawl. With nil, they last through this one's redirects.
	Cookies http.CookieJar
	// Once turns retries off.
	Once bool
	// Before, if set, is called before each request to a server, redirects and retries included. Its error ends the Get.
	Before func() error
}

// Response is a source's content.
type Response struct {
	// URL is where the content came from in the end, without credentials or fragment.
	URL string
	// Cited is the address to ask again, where a redirect added a credential to URL. Else it is "".
	Cited string
	// MovedFrom is the address that was asked for, if it redirects here for good.
	MovedFrom   string
	Status      int
	NotModified bool
	Header      http.Header
	ContentType string
	// Body is decompressed, and in its own charset.
	Body               []byte
	ETag, LastModified string
	Tier               trust.Tier
	// TierReason says why, and whether the domain's age is unknown.
	TierReason string
	FetchedAt  time.Time
}

// Client fetches sources. It is safe for concurrent use, and its per-host
// limits hold across all its callers.
type Client struct {
	options   Options
	allowed   []hostPattern
	transport *transport
	keys      address.Keyring
	robots    memo[*robotsFile]
	ages      memo[time.Time]
	rdap      memo[rdapServers]
	stop      context.CancelFunc
}

// New returns a client. It touches neither the disk nor the network.
func New(o Options) *Client {
	o.Timeout = cmp.Or(o.Timeout, DefaultTimeout)
	o.Backoff = cmp.Or(o.Backoff, 250*time.Millisecond)
	o.UserAgent = cmp.Or(o.UserAgent, defaultUserAgent)
	if o.Policy == nil {
		o.Policy, _ = trust.LoadPolicy(nil) // Only a library's files can be at fault.
	}
	if o.Log == nil {
		o.Log = func(string) {}
	}
	if o.Debug == nil {
		o.Debug = func(string) {}
	}
	if o.Resolver == nil {
		o.Resolver = net.DefaultResolver
	}
	if o.Dial == nil {
		o.Dial = new(net.Dialer).DialContext
	}
	if o.Proxy == nil {
		o.Proxy = httpproxy.FromEnvironment().ProxyFunc()
	}
	if o.Now == nil {
		o.Now = time.Now
	}
	life, stop := context.WithCancel(context.Background())
	c := &Client{options: o, stop: stop}
	c.robots.life, c.ages.life, c.rdap.life = life, life, life
	for _, host := range o.AllowHosts {
		c.allowed = append(c.allowed, parseHostPattern(host))
	}
	c.transport = newTransport(c)
	return c
}

// Get reads one source. Its error is a *Error, or the context's.
func (c *Client) Get(ctx context.Context, request Request) (*Response, error) {
	target, err := c.restore(request.URL)
	if err != nil {
		return nil, err
	}
	sent := target
	if target.Scheme != "file" && !isWhole(target) {
		if sent = withoutWithheld(target); !isWhole(sent) || !c.transport.hasHeadersFor(target) {
			return nil, needsCredential(target)
		}
	}
	response, err := c.follow(ctx, sent, &visit{Request: request, first: sent})
	if err == nil && sent != target && response.URL == public(sent) {
		response.URL = public(target)
	}
	if err != nil {
		c.logRejection(err)
		return nil, err
	}
	return response, nil
}

// Check gives a source's tier without requesting the source. The error says why it may not be read.
func (c *Client) Check(ctx context.Context, source string) (trust.Verdict, error) {
	target, err := parseSource(source)
	if err != nil {
		return trust.Verdict{Tier: trust.Reject, Reason: "not an address"}, err
	}
	if target.Scheme == "file" {
		if _, err := c.resolveLocal(ctx, target, nil); err != nil {
			return trust.Verdict{Tier: trust.Reject, Reason: "not a readable file"}, err
		}
		return localVerdict(), nil
	}
	verdict, err := c.admit(target, &visit{first: target})
	if err != nil {
		c.logRejection(err)
		return verdict, err
	}
	return c.withAge(ctx, target, verdict), ctx.Err()
}

// Tier gives the tier that the lists and allowed hosts assign to a URL, without any look-up.
func (c *Client) Tier(source string, ownRepos ...string) trust.Tier {
	target, err := parseSource(source)
	if err != nil {
		return trust.Reject
	}
	if target.Scheme == "file" {
		return trust.Trusted
	}
	return c.classify(target, &visit{Request: Request{OwnRepos: ownRepos}}).Tier
}

// Transport makes single requests under the client's tiers, address guard and
// limits. It follows no redirect and reads no robots.txt.
func (c *Client) Transport() http.RoundTripper { return c.transport }

// Offline reports whether the client refuses every request.
func (c *Client) Offline() bool { return c.options.Offline }

// Close ends the robots.txt and RDAP requests that callers share, and closes
// idle connections. The client is not to be used again.
func (c *Client) Close() {
	c.stop()
	c.transport.guarded.CloseIdleConnections()
	c.transport.open.CloseIdleConnections()
}
