package trust

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
)

// The lists that a library may hold at its root.
const (
	BlockedFile   = ".blocked-domains.txt"
	OverridesFile = ".source-overrides.txt"
)

// Policy is the built-in lists together with the user's and a library's. A nil Policy has the built-in lists only.
type Policy struct {
	blocked       map[string]bool
	users, stored []Override
}

// Override gives a host a tier, in the user's settings or on a line of .source-overrides.txt.
type Override struct {
	Host string `json:"host"`
	Tier Tier   `json:"tier"`
	// Builtin is the tier that the host has without this line.
	Builtin Tier `json:"builtin_tier"`
	Line    int  `json:"line"`
}

// LoadPolicy reads a library's blocked and override lists. Either may be
// missing, and libraryRoot may be nil. A line that cannot be understood is an
// error, because skipping it could let through what its author meant to stop.
// users are the tiers in the user's settings.
func LoadPolicy(libraryRoot fs.FS, users ...Override) (*Policy, error) {
	p := &Policy{blocked: map[string]bool{}, users: users}
	if libraryRoot == nil {
		return p, nil
	}
	err := readList(libraryRoot, BlockedFile, func(_ int, fields []string) error {
		for _, field := range fields {
			host, err := parseHostPattern(field)
			if err != nil {
				return err
			}
			p.blocked[host] = true
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	err = readList(libraryRoot, OverridesFile, p.addOverride)
	if err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Policy) addOverride(line int, fields []string) error {
	if len(fields) != 2 {
		return errors.New(`write a host and a tier, such as "*.example.com trusted"`)
	}
	o, err := NewOverride(fields[0], fields[1])
	o.Line = line
	p.stored = append(p.stored, o)
	return err
}

// NewOverride reads "host" or "*.host", and a tier's name.
func NewOverride(hostPattern, tier string) (o Override, err error) {
	if o.Host, err = parseHostPattern(hostPattern); err != nil {
		return o, err
	}
	o.Builtin = (*Policy)(nil).Classify(o.sample()).Tier
	o.Tier, err = ParseTier(tier)
	return o, err
}

func (o Override) sample() *url.URL {
	if strings.Contains(o.Host, ":") {
		return &url.URL{Scheme: "https", Host: "[" + o.Host + "]"}
	}
	return &url.URL{Scheme: "https", Host: strings.Replace(o.Host, "*", "any", 1)}
}

func readList(root fs.FS, name string, add func(line int, fields []string) error) error {
	data, err := fs.ReadFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	for i, line := range strings.Split(text.Decode(data), "\n") {
		line, _, _ = strings.Cut(line, "#")
		if fields := strings.Fields(line); len(fields) > 0 {
			if err := add(i+1, fields); err != nil {
				return fmt.Errorf("%s line %d: %w", name, i+1, err)
			}
		}
	}
	return nil
}

// parseHostPattern reads "host" or "*.host". People paste URLs into such lists, so a URL stands for its host.
func parseHostPattern(field string) (string, error) {
	if addr, ok := ParseHostIP(field); ok {
		return addr.String(), nil
	}
	address := field
	if _, rest, ok := strings.Cut(field, "://"); ok {
		address = rest
	}
	address, wildcard := strings.CutPrefix(address, "*.")
	u, err := url.Parse("//" + strings.TrimPrefix(address, "."))
	if err != nil || u.Hostname() == "" || strings.ContainsAny(u.Hostname(), "*,;") {
		return "", fmt.Errorf("%q is not a host: write example.com or *.example.com", field)
	}
	if wildcard {
		return "*." + NormalizeHost(u.Hostname()), nil
	}
	return NormalizeHost(u.Hostname()), nil
}

// Classify judges an address. ownRepos names, as "owner/name", the
// repositories of the package being researched, whose raw files are not strangers'.
//
// A blocked host is blocked with its subdomains, whatever the overrides say.
// An override names one host, or with "*." its subdomains, and the closest one wins.
// A library may be a stranger's clone, so its overrides count only where they trust less.
func (p *Policy) Classify(u *url.URL, ownRepos ...string) Verdict {
	switch strings.ToLower(u.Scheme) {
	case "file", "":
		if u.Host == "" || u.Scheme != "" {
			return listed(Trusted, "a local file")
		}
	case "http", "https":
	default:
		return listed(Reject, "not an http or https address")
	}
	host := NormalizeHost(u.Hostname())
	if host == "" {
		return listed(Reject, "an address without a host")
	}
	addr, isAddress := ParseHostIP(u.Hostname())
	if isAddress {
		host = addr.String()
	}
	if p.blocks(host) {
		return listed(Reject, "listed in "+BlockedFile)
	}
	verdict := listed(Reject, "a bare IP address")
	if !isAddress {
		verdict = classifyBuiltin(host, u, ownRepos)
	}
	// A private address is opened by --allow-host alone.
	if p == nil || isAddress && (!addr.IsGlobalUnicast() || addr.IsPrivate()) {
		return verdict
	}
	if o, ok := closest(p.users, host, isAddress); ok {
		return listed(o.Tier, "the tiers setting")
	}
	if o, ok := closest(p.stored, host, isAddress); ok && o.Tier.Below(verdict.Tier) {
		return listed(o.Tier, fmt.Sprintf("%s line %d", OverridesFile, o.Line))
	}
	return verdict
}

func (p *Policy) blocks(host string) bool {
	if p == nil {
		return false
	}
	for name := range suffixes(host) {
		if p.blocked[name] || p.blocked["*."+name] {
			return true
		}
	}
	return false
}

func closest(overrides []Override, host string, exact bool) (Override, bool) {
	for name := range suffixes(host) {
		if name != host {
			if exact {
				break
			}
			name = "*." + name
		}
		for _, o := range slices.Backward(overrides) {
			if o.Host == name {
				return o, true
			}
		}
	}
	return Override{}, false
}

// Loosened returns the library's overrides that are ignored, as they trust a host more than the user does.
func (p *Policy) Loosened() []Override {
	if p == nil {
		return nil
	}
	var loosened []Override
	for _, o := range p.stored {
		if o.Builtin.Below(o.Tier) && p.Classify(o.sample()).Tier.Below(o.Tier) {
			loosened = append(loosened, o)
		}
	}
	return loosened
}

// Ignored says why a line that [Policy.Loosened] returns has no effect, and what would.
func (o Override) Ignored() string {
	return fmt.Sprintf("%s line %d is ignored, as a library can only lower a tier; if you trust that host, add it under `tiers:` in your settings", OverridesFile, o.Line)
}
