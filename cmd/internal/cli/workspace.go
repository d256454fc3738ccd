package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle"
)

// openLibrary opens the library that the flags, the variables or the working
// folder name. It creates nothing.
func (a *app) openLibrary() (*library.Library, error) { return a.openLocated(library.Locate) }

// openLibraryOrStore is openLibrary for a command that adds no entry, to which another tool's store will do.
func (a *app) openLibraryOrStore() (*library.Library, error) {
	return a.openLocated(library.LocateForReading)
}

func (a *app) openLocated(locate func(flag, workDir string, getenv func(string) string) (string, error)) (*library.Library, error) {
	dir, err := locate(a.libraryFlag, a.projectDir(), os.Getenv)
	if err != nil {
		return nil, err
	}
	lib, err := library.Open(dir)
	if err != nil {
		return nil, err
	}
	return lib.InProject(a.projectDir(), config.CacheDir()), nil
}

// firstWriteHint is the next step where there is no library.
const firstWriteHint = "`refshelf research TOPIC` starts one, and --library names another."

// openExistingLibrary is openLibrary for a command that has no use for a new one.
func (a *app) openExistingLibrary() (*library.Library, error) {
	lib, err := a.openLibraryOrStore()
	if err == nil && !lib.Exists() {
		return nil, withSuggestion(fmt.Errorf("there is no library at %s", lib.Root), firstWriteHint)
	}
	return lib, err
}

func (a *app) writeOptions() write.Options {
	return write.Options{LockTimeout: time.Duration(a.settings.LockTimeout), Warn: a.warn, Tiers: a.settings.Tiers, NoCommit: !a.settings.Commit}
}

// commit ends a run that may have written. The files are safe whatever git does,
// so a commit that fails is a warning, and the next run takes it up again.
func (a *app) commit(ctx context.Context, writer *write.Writer, message string) write.CommitResult {
	result, err := writer.Commit(ctx, message)
	switch {
	case err != nil && ctx.Err() != nil, errors.Is(err, context.Canceled):
		result.Skipped = "interrupted"
		a.warn("interrupted: saved, and left for the next run to commit")
	case err != nil:
		result.Skipped = err.Error()
		a.warn("saved, but not committed: " + result.Skipped)
	case result.Skipped != "":
		a.note("Saved, but not committed: %s.", result.Skipped)
	case result.Hash != "":
		a.debug("committed " + result.Hash)
	}
	return result
}

// pipelineConfig turns the settings into the pipeline's.
func (a *app) pipelineConfig() pipeline.Config {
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
		Write:    a.writeOptions(),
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

func (a *app) lifecycleModel() lifecycle.Model {
	set := a.settings.Model
	return lifecycle.Model{Provider: set.Provider, URL: set.URL, Name: set.Name, Key: set.Key, Command: set.Command, Timeout: time.Duration(set.Timeout), Offline: a.settings.Offline}
}

// commandLine spells a command so that it can be pasted: run the way this one was, on the same library.
func (a *app) commandLine(args ...string) string {
	line := "refshelf"
	if program, err := os.Executable(); err == nil && strings.Contains(program, "go-build") {
		line = "go run ./cmd/refshelf"
	}
	if a.libraryFlag != "" {
		args = append(args, "--library", a.libraryFlag)
	}
	for _, arg := range args {
		switch {
		case strings.ContainsAny(arg, "\"$`\\!"):
			arg = "'" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		case strings.ContainsAny(arg, " '#&()*;<>?[]{}|~"):
			arg = `"` + arg + `"`
		}
		line += " " + arg
	}
	return printable(line)
}

// requireWritable is the first call of every command that writes.
func (a *app) requireWritable(command *cobra.Command) error {
	if !a.settings.ReadOnly {
		return nil
	}
	return withSuggestion(fmt.Errorf("`%s` writes, and refshelf is in read-only mode", command.CommandPath()),
		"Drop --read-only, REFSHELF_READ_ONLY or the read_only setting, or leave this to the agent that may write.")
}
