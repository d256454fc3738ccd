package discover

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/deps"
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

// provider is one place to ask. It has one of find, load and search, or none if it only serves another.
type provider struct {
	name string
	kind providerKind
	// find looks on this machine.
	find func(*topic) ([]Lead, error)
	// load gets one package of the ecosystem from a registry.
	load      func(*provider, context.Context, lookup) ([]Lead, error)
	ecosystem string
	// search sends a text to a service.
	search func(*provider, context.Context, search) ([]Lead, error)

	// base is the service's address; configured says that the user gave it.
	base       string
	configured bool
	// from names the tool setting that gives the base, where there is no default.
	from                string
	key                 string
	needsKey, needsBase bool
	// pace is for its API, and answersPace for the second of Stack Exchange's two methods.
	pace, answersPace pacer

	*Finder
}

func (f *Finder) allProviders() []*provider {
	const (
		cratesPace    = time.Second
		wikipediaPace = time.Minute / 180
		stackPace     = time.Second / 25
	)
	all := []*provider{
		{name: "go", kind: onMachine, find: f.installed(deps.Go)},
		{name: "node", kind: onMachine, find: f.installed(deps.NPM)},
		{name: "python", kind: onMachine, find: f.installed(deps.PyPI)},
		{name: "cargo", kind: onMachine, find: f.installed(deps.Crates)},
		{name: "man", kind: onMachine, find: f.manPages},
		{name: "goproxy", kind: registry, ecosystem: deps.Go, load: (*provider).goProxy, from: "go env GOPROXY"},
		{name: "pkgsite", kind: registry, ecosystem: deps.Go, base: pkgsite},
		{name: "npm", kind: registry, ecosystem: deps.NPM, load: (*provider).npm, from: "npm config get registry"},
		{name: "pypi", kind: registry, ecosystem: deps.PyPI, load: (*provider).pypi, base: "https://pypi.org"},
		{name: "crates", kind: registry, ecosystem: deps.Crates, load: (*provider).crates, base: "https://crates.io", pace: pacer{interval: cratesPace}},
		{name: "docsrs", kind: registry, ecosystem: deps.Crates, base: "https://docs.rs"},
		{name: "official", kind: official, from: "the built-in table"},
		{name: "searxng", kind: webSearch, search: (*provider).searxng, needsBase: true},
		{name: "brave", kind: webSearch, search: (*provider).brave, base: "https://api.search.brave.com", needsKey: true},
		{name: "tavily", kind: webSearch, search: (*provider).tavily, base: "https://api.tavily.com", needsKey: true},
		{name: "wikipedia", kind: encyclopedia, search: (*provider).wikipedia, base: "https://en.wikipedia.org", pace: pacer{interval: wikipediaPace}},
		{name: "stackexchange", kind: pitfalls, search: (*provider).stackExchange, base: "https://api.stackexchange.com", pace: pacer{interval: stackPace}},
		{name: "github", kind: pitfalls, search: (*provider).githubIssues, base: "https://api.github.com"},
	}
	for _, p := range all {
		p.Finder, p.key = f, f.options.Keys[p.name]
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

// addressOf returns the registry that a lookup goes to; "" if none is known.
func (p *provider) addressOf(l lookup) string {
	switch {
	case l.Private:
		return l.registry.URL
	case p.name == "npm" && !p.configured:
		return cmp.Or(l.registry.URL, p.tools.npmRegistry())
	case p.name == "goproxy" && !p.configured:
		first, _, _ := strings.Cut(strings.ReplaceAll(p.tools.goEnv().GOPROXY, "|", ","), ",")
		if !isWebAddress(first) {
			return ""
		}
		return first
	}
	return p.base
}

// whyNot is "" for a provider that may be asked.
func (p *provider) whyNot() string {
	local, variable := p.kind == onMachine, "REFSHELF_"+strings.ToUpper(p.name)
	listed := func(name string) bool {
		return strings.EqualFold(name, p.name) || local && strings.EqualFold(name, "local")
	}
	switch {
	case p.options.Providers != nil && !slices.ContainsFunc(p.options.Providers, listed):
		return "not in the providers setting"
	case local && p.options.NoLocal:
		return "local files are not read here"
	case local:
		return ""
	case p.options.Offline:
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
		base, reason := "", p.whyNot()
		if isWebAddress(p.base) {
			base = citation(p.base)
		}
		infos = append(infos, ProviderInfo{p.name, cmp.Or(base, p.from), reason == "", p.kind != onMachine, reason})
	}
	return infos
}

func isWebAddress(address string) bool {
	address = strings.ToLower(address)
	return strings.HasPrefix(address, "https://") || strings.HasPrefix(address, "http://")
}
