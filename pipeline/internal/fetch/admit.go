package fetch

import (
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/sanitize/trust"
)

// admit decides, before anything is sent, whether target may be requested.
func (c *Client) admit(target *url.URL, v *visit) (trust.Verdict, error) {
	verdict := c.classify(target, v)
	switch {
	case verdict.Tier == trust.Reject:
		rejection := fail(Rejected, v.shown(target), "%s", verdict.Reason)
		if _, bare := trust.ParseHostIP(target.Hostname()); decidedByLibrary(verdict) {
			rejection.next = "use another source, or edit the library's .blocked-domains.txt or .source-overrides.txt"
		} else if bare || isLocalhost(target.Hostname()) {
			rejection.next = allowHostHint(target.Hostname())
		}
		return verdict, rejection
	case c.options.Offline:
		return verdict, fail(Offline, v.shown(target), "not fetched, as refshelf is offline")
	}
	return verdict, nil
}

func (c *Client) classify(target *url.URL, v *visit) trust.Verdict {
	if target.Scheme != "http" && target.Scheme != "https" {
		return trust.Verdict{Tier: trust.Reject, Reason: "a page may only lead to http and https addresses"}
	}
	verdict := c.options.Policy.Classify(target, v.OwnRepos...)
	// A library may be a stranger's clone: its files can tighten what the user
	// allowed, but never open an address.
	if c.unguarded(target, v) {
		if decidedByLibrary(verdict) {
			return verdict
		}
		return trust.Verdict{Tier: trust.Trusted, Reason: "allowed host", Listed: true}
	}
	// Caught here as well as at connect time, which a proxied request never reaches.
	address, bare := trust.ParseHostIP(target.Hostname())
	if verdict.Tier != trust.Reject && (isLocalhost(target.Hostname()) || bare && isPrivate(address)) {
		return trust.Verdict{Tier: trust.Reject, Reason: "a loopback, private or link-local address", Listed: true}
	}
	return verdict
}

func decidedByLibrary(verdict trust.Verdict) bool {
	return strings.Contains(verdict.Reason, trust.BlockedFile) || strings.Contains(verdict.Reason, trust.OverridesFile)
}

// unguarded reports whether the user lifted the address guard for target.
func (c *Client) unguarded(target *url.URL, v *visit) bool {
	return v.Configured && sameServer(v.first, target) ||
		slices.ContainsFunc(c.allowed, func(p hostPattern) bool { return p.matches(target) })
}

func isLocalhost(host string) bool {
	return strings.HasSuffix("."+canonicalHost(host), ".localhost")
}

func allowHostHint(host string) string {
	return "if this host is yours, add --allow-host " + host
}
