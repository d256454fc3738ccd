package discover

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

type providerKind int

const (
	onMachine providerKind = iota
	registry
	official
	webSearch
	encyclopedia
	pitfalls
)

type provider struct {
	name string
	kind providerKind
	// find is nil for a provider that only serves another.
	find func(context.Context, *provider, *topic) ([]Lead, error)
	// base is the service's address; configured says that the user gave it.
	base       string
	configured bool
	// from names the tool setting that gives the base, where there is no default.
	from                string
	key                 string
	needsKey, needsBase bool
	pace                pacer
}

func (f *Finder) allProviders() []*provider {
	all := []*provider{
		{name: "go", kind: onMachine, find: f.installedGo},
		{name: "node", kind: onMachine, find: f.installedNode},
		{name: "python", kind: onMachine, find: f.installedPython},
		{name: "cargo", kind: onMachine, find: f.installedCrates},
		{name: "man", kind: onMachine, find: f.manPages},
		{name: "goproxy", kind: registry, find: f.goProxy, from: "go env GOPROXY"},
		{name: "pkgsite", kind: registry, base: pkgsite},
		{name: "npm", kind: registry, find: f.npm, from: "npm config get registry"},
		{name: "pypi", kind: registry, find: f.pypi, base: "https://pypi.org"},
		{name: "crates", kind: registry, find: f.crates, base: "https://crates.io", pace: pacer{interval: time.Second}},
		{name: "docsrs", kind: registry, base: "https://docs.rs"},
		{name: "official", kind: official, find: f.officialSites, from: "the built-in table"},
		{name: "searxng", kind: webSearch, find: f.searxng, needsBase: true},
		{name: "brave", kind: webSearch, find: f.brave, base: "https://api.search.brave.com", needsKey: true},
		{name: "tavily", kind: webSearch, find: f.tavily, base: "https://api.tavily.com", needsKey: true},
		{name: "wikipedia", kind: encyclopedia, find: f.wikipedia, base: "https://en.wikipedia.org"},
		{name: "stackexchange", kind: pitfalls, find: f.stackExchange, base: "https://api.stackexchange.com", pace: pacer{interval: 40 * time.Millisecond}},
		{name: "github", kind: pitfalls, find: f.githubIssues, base: "https://api.github.com"},
	}
	for _, p := range all {
		p.key = f.options.Keys[p.name]
		if base := f.options.BaseURLs[p.name]; base != "" {
			// The public service's pace is no rule for a mirror.
			p.base, p.configured, p.pace.interval = strings.TrimRight(base, "/"), true, 0
		}
	}
	return all
}

func (f *Finder) provider(name string) *provider {
	for _, p := range f.providers {
		if p.name == name {
			return p
		}
	}
	return nil
}

// whyNot is "" for a provider that may be asked.
func (f *Finder) whyNot(p *provider) string {
	local, variable := p.kind == onMachine, "REFSHELF_"+strings.ToUpper(p.name)
	listed := func(name string) bool {
		return strings.EqualFold(name, p.name) || local && strings.EqualFold(name, "local")
	}
	switch {
	case f.options.Providers != nil && !slices.ContainsFunc(f.options.Providers, listed):
		return "not in the providers setting"
	case local && f.options.NoLocal:
		return "local files are not read here"
	case local:
		return ""
	case f.options.Offline:
		return "offline"
	case p.base == "off":
		return "its address is set to off"
	case p.configured && !isWebAddress(p.base):
		return variable + "_URL must start with http:// or https://"
	case p.needsBase && p.base == "":
		return "needs " + variable + "_URL"
	case p.needsKey && p.key == "":
		return "needs " + variable + "_KEY"
	}
	return ""
}

// ProviderInfo describes a provider.
type ProviderInfo struct {
	Name string `json:"name"`
	// BaseURL is its address without credentials, or where the address comes from.
	BaseURL string `json:"base_url"`
	Enabled bool   `json:"enabled"`
	// Remote providers are sent the topic, or names from it.
	Remote bool `json:"remote"`
	// Reason says why it is not enabled.
	Reason string `json:"reason,omitempty"`
}

// Providers describes every provider, in the order in which they are asked.
func (f *Finder) Providers() []ProviderInfo {
	var infos []ProviderInfo
	for _, p := range f.providers {
		base, reason := "", f.whyNot(p)
		if isWebAddress(p.base) {
			base, _ = fetch.Normalize(p.base)
		}
		infos = append(infos, ProviderInfo{p.name, cmp.Or(base, p.from), reason == "", p.kind != onMachine, reason})
	}
	return infos
}

func isWebAddress(address string) bool {
	address = strings.ToLower(address)
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}
