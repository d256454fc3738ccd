package cli

import (
	"cmp"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
)

// pipelineConfig turns the settings into the pipeline's. A command changes what its own flags say.
func (a *app) pipelineConfig(noCommit bool) pipeline.Config {
	settings := a.settings
	headers := map[string]http.Header{}
	for host, fields := range settings.Headers {
		headers[host] = http.Header{}
		for name, value := range fields {
			headers[host].Set(name, value)
		}
	}
	return pipeline.Config{
		ProjectDir: a.projectDir(), Offline: settings.Offline,
		AllowHosts: settings.AllowHosts, Headers: headers, Timeout: time.Duration(settings.Timeout),
		UserAgent: "refshelf/" + strings.TrimPrefix(version(), "v") + " (" + cmp.Or(settings.Contact, "+https://github.com/refshelf/refshelf") + ")",
		Providers: settings.Providers, ProviderURLs: settings.ProviderURLs, Keys: settings.Keys,
		Converters: settings.Converters, Chromium: settings.Chromium,
		Tiers:      settings.Tiers,
		CacheLimit: int64(settings.CacheLimit), Embeddings: pipeline.Embeddings(settings.Embeddings), Progress: a.showManualProgress,
		Debug:    a.debug,
		Write:    a.writeOptions(noCommit),
		CacheDir: config.CacheDir(),
		Warn:     a.warn,
		Announce: a.announceProviders,
	}
}

// projectDir is where the project is looked for, and with it the library and the task.
func (a *app) projectDir() string {
	dir, _ := filepath.Abs(a.projectFlag) // Without a working folder there is no project.
	return dir
}

// openResearcher opens the library and a Researcher for it, which the caller closes.
func (a *app) openResearcher(config pipeline.Config) (*pipeline.Researcher, error) {
	lib, err := a.openLibrary()
	if err != nil {
		return nil, err
	}
	return pipeline.New(lib, config)
}

// announceProviders says, the first time on this machine, that topics are about to leave it.
func (a *app) announceProviders(names []string) {
	cache := config.CacheDir()
	marker := filepath.Join(cache, "providers-announced")
	if _, err := os.Stat(marker); a.quiet || cache != "" && err == nil {
		return
	}
	a.note("Topics without --source or --site are sent to outside services: %s.\n"+
		"Their clients follow the services' documentation, and have never been run against the live services.\n"+
		"Use --offline, or limit them with REFSHELF_PROVIDERS or `providers:` in %s.", strings.Join(names, ", "), a.settings.File)
	if cache != "" && os.MkdirAll(cache, 0o700) == nil {
		_ = os.WriteFile(marker, nil, 0o600) // At worst the notice is repeated.
	}
}

// shownPath gives an entry's file as the user would type it from the working folder.
func shownPath(lib *library.Library, path string) string {
	absolute := lib.Abs(path)
	if workDir, err := os.Getwd(); err == nil {
		if relative, err := filepath.Rel(workDir, absolute); err == nil && filepath.IsLocal(relative) {
			return printable(relative)
		}
	}
	return printable(absolute)
}
