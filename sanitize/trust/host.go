package trust

import (
	"iter"
	"net/netip"
	"strings"

	"golang.org/x/net/idna"
	"golang.org/x/net/publicsuffix"

	"github.com/refshelf/refshelf/sanitize/internal/hostip"
)

// NormalizeHost gives the spelling in which hosts are compared: lower case, IDNA, no final dot.
func NormalizeHost(host string) string {
	// On an error, such as an underscore, the labels are still mapped as far as they can be.
	if ascii, _ := idna.Lookup.ToASCII(host); ascii != "" {
		host = ascii
	}
	return strings.TrimRight(strings.ToLower(host), ".")
}

// ParseHostIP reads host as an IP address in any spelling: IPv6, dotted,
// decimal, octal, hex, shortened or in full-width digits.
func ParseHostIP(host string) (netip.Addr, bool) {
	if addr, ok := hostip.Parse(host); ok {
		return addr, true
	}
	return hostip.Parse(NormalizeHost(host))
}

// RegistrableDomain returns the part of host that one owner holds, such as
// example.co.uk or alice.github.io. An address or single label is returned whole.
func RegistrableDomain(host string) string {
	if addr, ok := ParseHostIP(host); ok {
		return addr.String()
	}
	host = NormalizeHost(host)
	if domain, err := publicsuffix.EffectiveTLDPlusOne(host); err == nil {
		return domain
	}
	return host
}

// suffixes yields host and then each parent domain.
func suffixes(host string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for name, more := host, true; more && yield(name); {
			_, name, more = strings.Cut(name, ".")
		}
	}
}
