// Package pipeline answers questions from documentation, and keeps the answers.
//
// Start with [New]. [Researcher.Ask] prints the best passages for a question, and
// [Researcher.Run] stores a reference on a topic. A topic passes through three steps, which
// a job queue may also call one by one, on different machines:
//
//	Gap      what does the library lack?                  reads the library
//	Collect  find and read manuals, rank, compose         needs no library, holds no lock
//	Store    look again for duplicates, and write         holds the lock
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/internal/discover"
	"github.com/refshelf/refshelf/pipeline/internal/embed"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/manual"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Event says what is being done for a topic, whose last one has the Result, or for a manual.
type Event struct {
	Topic    string
	Activity string
	Result   *TopicResult
	// Manual is the name of one that is being read, of whose Total pages Done are.
	Manual      string
	Done, Total int
}

// Researcher runs the pipeline for one library. It is safe for concurrent use.
type Researcher struct {
	config    Config
	library   *library.Library
	query     *query.Reader
	writer    *write.Writer
	sanitizer *sanitize.Sanitizer
	policy    *trust.Policy
	client    *fetch.Client
	pages     *read.Reader
	cache     *manual.Cache
	embedder  *embed.Embedder
	finder    *discover.Finder
	memory    machineMemory
	announced sync.Once
}

var errNoLibrary = errors.New("this researcher has no library: it can only collect")

// New returns a Researcher, and writes nothing. With a nil library it can only
// [Researcher.Collect]. Close it when done.
func New(lib *library.Library, config Config) (*Researcher, error) {
	config.fillDefaults()
	if lib != nil {
		lib = lib.InProject(config.ProjectDir, config.CacheDir)
	}
	r := &Researcher{library: lib}
	var files fs.FS
	var err error
	if lib == nil {
		r.sanitizer, err = sanitize.New()
	} else {
		files = lib.FS()
		err = r.openLibrary(config)
	}
	if err != nil {
		return nil, err
	}
	if r.policy, err = trust.LoadPolicy(files, config.Tiers...); err != nil {
		return nil, fmt.Errorf("reading the library's source lists: %w", err)
	}
	for _, override := range r.policy.Loosened() {
		config.Warn(override.Ignored())
	}
	r.config = config
	r.memory = machineMemory{dir: config.CacheDir, now: config.Now}
	r.client = fetch.New(config.fetchOptions(r.policy))
	r.pages = read.NewReader(r.client, r.sanitizer, config.readOptions())
	r.cache = manual.NewCache(r.pages, config.manualOptions())
	r.embedder = embed.New(config.Embeddings, config.Offline, config.Timeout, r.cache)
	options := config.discoverOptions()
	options.Cached = r.cache.HasPackage
	r.finder = discover.New(r.client, options)
	return r, nil
}

func (r *Researcher) openLibrary(config Config) (err error) {
	if r.sanitizer, err = r.library.Sanitizer(); err != nil {
		return err
	}
	for _, problem := range r.library.RuleProblems() {
		config.Warn(problem.Error())
	}
	r.query = query.Open(r.library, query.Options{Now: config.Now})
	r.writer, err = write.Open(r.library, config.Write)
	return err
}

// Close ends the browser and the connections that research has opened.
func (r *Researcher) Close() {
	r.pages.Close()
	r.client.Close()
	r.embedder.Close()
}

// Library returns the library, which is nil for a Researcher that only collects.
func (r *Researcher) Library() *library.Library { return r.library }

// CacheDir returns the folder of what this machine remembers, or "".
func (r *Researcher) CacheDir() string { return r.config.CacheDir }

// Writer returns the writer that stores the references. Commit through it.
func (r *Researcher) Writer() *write.Writer { return r.writer }

// Query returns a reader of the library.
func (r *Researcher) Query() *query.Reader { return r.query }

// Pages returns the reader of single sources.
func (r *Researcher) Pages() *read.Reader { return r.pages }

// Providers describes the providers that discovery may ask.
func (r *Researcher) Providers() []ProviderInfo { return r.finder.Providers() }

// Converters lists the programs that read office files, installed or not.
func (r *Researcher) Converters() []ConverterInfo { return r.pages.Converters() }

// Chromium returns the path of the browser that would render pages, or "" if there is none.
func (r *Researcher) Chromium() string { return r.pages.Chromium() }

// CommitMessage is the subject of the commit that ends a run; notebook may be "".
func CommitMessage(notebook string) string {
	if notebook == "" {
		notebook = "library"
	}
	return "task-ai(" + notebook + "):research collect references"
}

// Commit records what has been written so far in the library's repository.
func (r *Researcher) Commit(ctx context.Context) (write.CommitResult, error) {
	if r.writer == nil {
		return write.CommitResult{}, errNoLibrary
	}
	return r.writer.Commit(ctx, CommitMessage(""))
}
