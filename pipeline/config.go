package pipeline

import (
	"fmt"
	"net/http"
	"path/filepath"
	"time"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/embed"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Config holds the user's settings; docs/configuration.md describes them. The zero value is ready to use.
type Config struct {
	// ProjectDir is a folder in the project whose dependencies and pinned versions count; "" means none.
	ProjectDir string
	// CacheDir keeps manuals, and what else this machine remembers between runs. With "", nothing is kept.
	CacheDir string
	// CacheLimit is the most bytes that manuals take there; 0 means 2 GB.
	CacheLimit int64

	// Offline uses only what is on this machine.
	Offline bool
	// AllowHosts lifts the address guard for each host or host:port, and trusts it.
	AllowHosts []string
	// Tiers are the user's own tiers for hosts. Only they can raise a built-in one.
	Tiers []trust.Override
	// Headers are sent to the host or host:port that is their key, and to no other.
	Headers map[string]http.Header
	// Timeout bounds one request, body included.
	Timeout   time.Duration
	UserAgent string

	// LocalRoots are the folders in which a named file may lie; nil means anywhere.
	LocalRoots []string
	// Confined is for work that others have queued: nothing on this machine is read but what lies under LocalRoots.
	Confined bool

	// Providers limits which may be asked; nil means all. ProviderURLs and Keys go by provider name.
	Providers          []string
	ProviderURLs, Keys map[string]string
	// Converters maps a file ending to the command that converts such a file.
	Converters map[string]string
	// Chromium is the browser's path or name. Empty looks on PATH; "off" renders nothing.
	Chromium string

	// Embeddings, if it has an address, reorders the best passages by their meaning.
	Embeddings Embeddings

	// Write says how the library is locked and committed.
	Write write.Options
	Now   func() time.Time
	// Warn, Debug and Progress may be called from several goroutines at once.
	Warn, Debug func(string)
	Progress    func(Event)
	// Announce is called once, before the first topic is sent to the named remote providers.
	Announce func(providers []string)
}

type (
	// Package is one version of a package in an ecosystem's registry.
	Package = deps.Dependency
	// Embeddings names an endpoint that is compatible with OpenAI's, such as Ollama's.
	Embeddings = embed.Endpoint
	// ProviderInfo describes a provider, and says whether it may be asked.
	ProviderInfo = discover.ProviderInfo
	// ConverterInfo describes a converter, and says whether it is installed.
	ConverterInfo = read.ConverterInfo
)

// MaxPerHost is how many requests one host and port gets at a time.
const MaxPerHost = fetch.MaxPerHost

// LocalPath returns the file that a source names, if it is on this machine.
func LocalPath(source string) (path string, local bool) { return fetch.LocalPath(source) }

func (c *Config) fillDefaults() {
	if c.Now == nil {
		c.Now = time.Now
	}
	if c.Warn == nil {
		c.Warn = func(string) {}
	}
	if c.Progress == nil {
		c.Progress = func(Event) {}
	}
	if c.Write.Now == nil {
		c.Write.Now = c.Now
	}
	if c.Write.Warn == nil {
		c.Write.Warn = c.Warn
	}
}

func (c *Config) fetchOptions(policy *trust.Policy) fetch.Options {
	return fetch.Options{
		Policy: policy, AllowHosts: c.AllowHosts, Timeout: c.Timeout, UserAgent: c.UserAgent, Headers: c.Headers, Offline: c.Offline,
		LocalRoots: c.LocalRoots, NoLocal: c.Confined && len(c.LocalRoots) == 0,
		CacheDir: c.CacheDir, RDAPBase: c.ProviderURLs["rdap"], Log: c.Warn, Debug: c.Debug, Now: c.Now,
	}
}

func (c *Config) readOptions() read.Options {
	return read.Options{Timeout: c.Timeout, Converters: c.Converters, Chromium: c.Chromium, CacheDir: c.CacheDir, Warn: c.Warn}
}

func (c *Config) manualOptions() manual.Options {
	o := manual.Options{Limit: c.CacheLimit, Now: c.Now, Warn: c.Warn, Progress: func(name string, done, total int) {
		c.Progress(Event{Manual: name, Activity: fmt.Sprintf("reading: %d of %d", done, total), Done: done, Total: total})
	}}
	if c.CacheDir != "" {
		o.Dir = filepath.Join(c.CacheDir, "manuals")
	}
	return o
}

func (c *Config) discoverOptions() discover.Options {
	return discover.Options{
		Providers: c.Providers, BaseURLs: c.ProviderURLs, Keys: c.Keys, Offline: c.Offline, NoLocal: c.Confined, ProjectDir: c.ProjectDir, CacheDir: c.CacheDir, Warn: c.Warn,
	}
}
