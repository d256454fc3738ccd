package fetch

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/publicsuffix"

	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	defaultRDAPBase = "https://data.iana.org/rdap"
	day             = 24 * time.Hour
	youngDomain     = 90 * day
	// rdapTimeout is short because the page is already in hand, and an unknown age costs nothing.
	rdapTimeout = 4 * time.Second
	// rdapOutage is how long a failed look-up is not repeated.
	rdapOutage = 5 * time.Minute
)

// rdapServers maps a top-level domain to its registry's RDAP server.
type rdapServers map[string]string

// withAge lowers a verdict to caution where the domain is young, and records an unknown age.
func (c *Client) withAge(ctx context.Context, target *url.URL, verdict trust.Verdict) trust.Verdict {
	if verdict.Listed || verdict.Tier != trust.Normal {
		return verdict
	}
	registered := c.registration(ctx, trust.RegistrableDomain(target.Hostname()))
	switch age := c.options.Now().Sub(registered); {
	case registered.IsZero():
		verdict.Reason = "domain age unknown"
	case age < youngDomain:
		verdict.Tier, verdict.Reason = trust.Caution, fmt.Sprintf("domain registered %d days ago", max(age/day, 0))
	default:
		verdict.Reason = "domain registered " + registered.Format(time.DateOnly)
	}
	return verdict
}

// registration returns when a domain was registered, or zero if that is unknown.
func (c *Client) registration(ctx context.Context, domain string) time.Time {
	if c.options.RDAPBase == "off" || domain == "" || c.options.RDAPBase == "" && !inPublicRegistry(domain) {
		return time.Time{}
	}
	registered, _ := c.ages.get(ctx, domain, func(ctx context.Context) (time.Time, time.Duration, error) {
		var registered time.Time
		file := c.cacheFile("domain-" + domain)
		// A name can lapse and be registered anew, so even a known date is asked for again.
		if age, ok := readCache(file, &registered); ok && (age < day || age < 30*day && !registered.IsZero()) {
			return registered, day, nil
		}
		ctx, cancel := context.WithTimeout(ctx, rdapTimeout)
		defer cancel()
		registered, answered := c.askRDAP(ctx, domain)
		if !answered {
			return registered, rdapOutage, nil
		}
		writeCache(file, registered)
		return registered, day, nil
	})
	return registered
}

// inPublicRegistry keeps private and reserved names from being told to a registry that can't know them.
func inPublicRegistry(domain string) bool {
	_, icann := publicsuffix.PublicSuffix(domain)
	return icann && !slices.Contains([]string{"example.com", "example.net", "example.org"}, domain)
}

func (c *Client) askRDAP(ctx context.Context, domain string) (registered time.Time, answered bool) {
	servers, _ := c.rdap.get(ctx, "", c.loadRDAPServers)
	server := servers[domain[strings.LastIndex(domain, ".")+1:]]
	if server == "" {
		return time.Time{}, servers != nil
	}
	var record struct {
		Events []struct{ EventAction, EventDate string }
	}
	if err := c.getRDAP(ctx, strings.TrimSuffix(server, "/")+"/domain/"+url.PathEscape(domain), &record); err != nil {
		return time.Time{}, KindOf(err) == NotFound
	}
	for _, event := range record.Events {
		if event.EventAction == "registration" {
			// Registries differ in how they write the time of day, which doesn't matter here.
			registered, _ = time.Parse(time.DateOnly, event.EventDate[:min(len(event.EventDate), len(time.DateOnly))])
		}
	}
	return registered, true
}

func (c *Client) loadRDAPServers(ctx context.Context) (rdapServers, time.Duration, error) {
	servers, file := rdapServers{}, c.cacheFile("servers")
	if age, ok := readCache(file, &servers); ok && age < day {
		return servers, day - age, nil
	}
	ctx, cancel := context.WithTimeout(ctx, rdapTimeout)
	defer cancel()
	address := cmp.Or(c.options.RDAPBase, defaultRDAPBase)
	if !strings.HasSuffix(address, ".json") {
		address = strings.TrimSuffix(address, "/") + "/dns.json"
	}
	var bootstrap struct{ Services [][2][]string }
	if c.getRDAP(ctx, address, &bootstrap) != nil {
		return nil, rdapOutage, nil
	}
	servers = rdapServers{}
	for _, service := range bootstrap.Services {
		for _, tld := range service[0] {
			for _, server := range service[1] {
				if !strings.HasPrefix(servers[tld], "https:") {
					servers[tld] = server
				}
			}
		}
	}
	writeCache(file, servers)
	return servers, day, nil
}

func (c *Client) getRDAP(ctx context.Context, address string, record any) error {
	target, err := resolveURL(nil, address)
	if err != nil {
		return err
	}
	v := &visit{Request: Request{API: true, Once: true, FromPage: true, Accept: "application/rdap+json, application/json"}, first: target}
	if base, err := resolveURL(nil, c.options.RDAPBase); err == nil {
		v.first, v.Configured = base, true
	}
	response, err := c.follow(ctx, target, v)
	if err != nil {
		return err
	}
	return json.Unmarshal(response.Body, record)
}

// cacheFile is "" where there is no cache. Answers of different RDAP services are kept apart.
func (c *Client) cacheFile(name string) string {
	if c.options.CacheDir == "" {
		return ""
	}
	service := "default"
	if base, err := url.Parse(c.options.RDAPBase); err == nil && base.Host != "" {
		service = url.QueryEscape(base.Host)
	}
	return filepath.Join(c.options.CacheDir, "rdap", service, url.QueryEscape(name)+".json")
}

func readCache(file string, value any) (age time.Duration, ok bool) {
	info, err := os.Stat(file)
	if err != nil {
		return 0, false
	}
	data, err := os.ReadFile(file)
	return time.Since(info.ModTime()), err == nil && json.Unmarshal(data, value) == nil
}

// writeCache ignores faults: a missing or torn file is only a look-up made again.
func writeCache(file string, value any) {
	if data, err := json.Marshal(value); file != "" && err == nil && os.MkdirAll(filepath.Dir(file), 0o700) == nil {
		_ = os.WriteFile(file, data, 0o600)
	}
}
