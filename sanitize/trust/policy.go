package trust

import (
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"strings"

	"github.com/refshelf/refshelf/rules"
)

// The lists that a library may hold at its root.
const (
	BlockedFile   = ".blocked-domains.txt"
	OverridesFile = ".source-overrides.txt"
)

// Policy is the built-in lists together with a library's. A nil Policy has the built-in lists only.
type Policy struct {
	blocked   map[string]bool
	overrides []Override
}

// Override is one line of .source-overrides.txt.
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
func LoadPolicy(libraryRoot fs.FS) (*Policy, error) {
	p := &Policy{blocked: map[string]bool{}}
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
	host, err := parseHostPattern(fields[0])
	if err != nil {
		return err
	}
	tier, err := ParseTier(fields[1])
	if err != nil {
		return err
	}
	sample := &url.URL{Scheme: "https", Host: strings.Replace(host, "*", "any", 1)}
	if strings.Contains(host, ":") {
		sample.Host = "[" + host + "]"
	}
	p.overrides = append(p.overrides, Override{Host: host, Tier: tier, Builtin: (*Policy)(nil).Classify(sample).Tier, Line: line})
	return nil
}

func readList(root fs.FS, name string, add func(line int, fields []string) error) error {
	data, err := fs.ReadFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(rules.Decode(data))
	for i, line := range strings.Split(text, "\n") {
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
	// A library may be a stranger's clone, so its overrides never open a private address.
	if !isAddress || addr.IsGlobalUnicast() && !addr.IsPrivate() {
		if o, ok := p.override(host, isAddress); ok {
			return listed(o.Tier, fmt.Sprintf("%s line %d", OverridesFile, o.Line))
		}
	}
	if isAddress {
		return listed(Reject, "a bare IP address")
	}
	return classifyBuiltin(host, u, ownRepos)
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

func (p *Policy) override(host string, exact bool) (Override, bool) {
	if p == nil {
		return Override{}, false
	}
	for name := range suffixes(host) {
		if name != host {
			if exact {
				break
			}
			name = "*." + name
		}
		for i := len(p.overrides) - 1; i >= 0; i-- {
			if p.overrides[i].Host == name {
				return p.overrides[i], true
			}
		}
	}
	return Override{}, false
}

// Loosened returns the overrides that trust a host more than the built-in lists do.
func (p *Policy) Loosened() []Override {
	if p == nil {
		return nil
	}
	var loosened []Override
	for _, o := range p.overrides {
		if o.Builtin.Below(o.Tier) {
			loosened = append(loosened, o)
		}
	}
	return loosened
}
