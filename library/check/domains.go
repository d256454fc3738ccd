package check

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// convergence is the number of references that makes a domain worth a look.
const convergence = 3

// Converging is an untrusted domain that several references link to, or a
// public IP address that any does. Pages planted to lead readers to one place
// look harmless one by one.
type Converging struct {
	Domain    string        `json:"domain"`
	Count     int           `json:"doc_count"`
	Paths     []string      `json:"paths"`
	FirstSeen time.Time     `json:"first_seen"`
	LastSeen  time.Time     `json:"last_seen"`
	Risk      sanitize.Risk `json:"risk"`
}

// linkCounts holds the entries that link to each host.
type linkCounts map[string][]link

type link struct {
	path string
	seen time.Time
}

// add notes an entry's links, but for those within the sites it was taken from.
func (c linkCounts) add(entry *library.Entry, hosts, sourceHosts []string) {
	for _, host := range hosts {
		host = trust.NormalizeHost(host)
		isOwn := func(source string) bool { return trust.RegistrableDomain(source) == trust.RegistrableDomain(host) }
		if !slices.ContainsFunc(sourceHosts, isOwn) {
			c[host] = append(c[host], link{entry.Path, entry.Updated})
		}
	}
}

// converging counts the hosts of one owner together, as subdomains cost nothing.
func (c linkCounts) converging(policy *trust.Policy) []Converging {
	owners := map[string][]string{}
	for host := range c {
		if isSuspect(host, policy) {
			owners[trust.RegistrableDomain(host)] = append(owners[trust.RegistrableDomain(host)], host)
		}
	}
	found := []Converging{}
	for owner, hosts := range owners {
		domain := Converging{Domain: owner, Risk: sanitize.Medium}
		if len(hosts) == 1 {
			domain.Domain = hosts[0]
		}
		for _, host := range hosts {
			for _, link := range c[host] {
				domain.Paths = append(domain.Paths, link.path)
				if domain.FirstSeen.IsZero() || link.seen.Before(domain.FirstSeen) {
					domain.FirstSeen = link.seen
				}
				if link.seen.After(domain.LastSeen) {
					domain.LastSeen = link.seen
				}
			}
		}
		slices.Sort(domain.Paths)
		domain.Paths = slices.Compact(domain.Paths)
		domain.Count = len(domain.Paths)
		if _, isAddress := trust.ParseHostIP(owner); isAddress || domain.Count >= convergence {
			found = append(found, domain)
		}
	}
	slices.SortFunc(found, func(a, b Converging) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Domain, b.Domain))
	})
	return found
}

// isSuspect is false for private addresses, and for trusted and long-standing sites,
// to which most references link.
func isSuspect(host string, policy *trust.Policy) bool {
	if address, ok := trust.ParseHostIP(host); ok {
		return address.IsGlobalUnicast() && !address.IsPrivate()
	}
	isHostName := strings.Contains(host, ".") && strings.Trim(host, "abcdefghijklmnopqrstuvwxyz0123456789.-_") == ""
	verdict := policy.Classify(&url.URL{Scheme: "https", Host: host, Path: "/"})
	isKnown := verdict.Tier == trust.Trusted || verdict.Tier == trust.Normal && verdict.Listed
	// The lists vouch for example.com only because nobody can own it. Its subdomains stand for anyone's.
	isPlaceholder := verdict.Tier == trust.Normal && strings.Contains(strings.TrimPrefix(host, "www."), ".example.")
	return isHostName && (!isKnown || isPlaceholder)
}
