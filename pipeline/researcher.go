// Package pipeline researches topics and keeps the answers.
//
// Start with [New] and [Researcher.Run]. A topic passes through three steps, which
// a job queue may also call one by one, on different machines:
//
//	Gap      what does the library lack?                  reads the library
//	Collect  discover, fetch, extract, sanitize, compose  needs no library, holds no lock
//	Store    look again for duplicates, and write         holds the lock
package pipeline

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/discover"
	"github.com/refshelf/refshelf/pipeline/fetch"
	"github.com/refshelf/refshelf/pipeline/page"
	"github.com/refshelf/refshelf/pipeline/site"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Config holds the settings of each stage. The zero value is ready to use.
type Config struct {
	// Fetch.Policy, if nil, is read from the library. Fetch's Offline and NoLocal hold for Discover too.
	Fetch    fetch.Options
	Discover discover.Options
	Page     page.Options
	Write    write.Options
	// CacheDir keeps what this machine remembers between runs, such as fruitless
	// searches. With "", nothing is remembered.
	CacheDir string
	Now      func() time.Time
	// Warn and Progress may be called from several goroutines at once.
	Warn     func(string)
	Progress func(Event)
	// Announce is called once, before the first topic is sent to the named remote providers.
	Announce func(providers []string)
}

// Event says what is being done for a topic. Its last one has the Result.
type Event struct {
	Topic    string
	Activity string
	Result   *TopicResult
}

// Researcher runs the pipeline for one library. It is safe for concurrent use.
type Researcher struct {
	config    Config
	library   *library.Library
	query     *query.Reader
	writer    *write.Writer
	sanitizer *sanitize.Sanitizer
	client    *fetch.Client
	pages     *page.Reader
	explorer  *site.Explorer
	finder    *discover.Finder
	memory    machineMemory
	announced sync.Once
}

var errNoLibrary = errors.New("this researcher has no library: it can only collect")

// New returns a Researcher, and writes nothing. With a nil library it can only
// [Researcher.Collect]. Close it when done.
func New(lib *library.Library, config Config) (*Researcher, error) {
	config.fillDefaults()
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
	if config.Fetch.Policy == nil {
		if config.Fetch.Policy, err = trust.LoadPolicy(files); err != nil {
			return nil, fmt.Errorf("reading the library's source lists: %w", err)
		}
	}
	r.config = config
	r.memory = machineMemory{dir: config.CacheDir, now: config.Now}
	r.client = fetch.New(config.Fetch)
	r.pages = page.NewReader(r.client, r.sanitizer, config.Page)
	r.explorer = site.NewExplorer(r.pages)
	r.finder = discover.New(r.client, config.Discover)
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

// fillDefaults also hands the shared settings down to the stages.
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
	if c.Fetch.Now == nil {
		c.Fetch.Now = c.Now
	}
	for _, warn := range []*func(string){&c.Fetch.Log, &c.Discover.Warn, &c.Page.Warn, &c.Write.Warn} {
		if *warn == nil {
			*warn = c.Warn
		}
	}
	for _, dir := range []*string{&c.Fetch.CacheDir, &c.Page.CacheDir} {
		if *dir == "" {
			*dir = c.CacheDir
		}
	}
	c.Fetch.Offline = c.Fetch.Offline || c.Discover.Offline
	c.Discover.Offline = c.Fetch.Offline
	c.Discover.NoLocal = c.Discover.NoLocal || c.Fetch.NoLocal
}

// Close ends the browser and the connections that research has opened.
func (r *Researcher) Close() {
	r.pages.Close()
	r.client.Close()
}

// Library returns the library, which is nil for a Researcher that only collects.
func (r *Researcher) Library() *library.Library { return r.library }

// Writer returns the writer that stores the references. Commit through it.
func (r *Researcher) Writer() *write.Writer { return r.writer }

// Query returns a reader of the library.
func (r *Researcher) Query() *query.Reader { return r.query }

// Pages returns the reader of single sources.
func (r *Researcher) Pages() *page.Reader { return r.pages }

// Providers describes the providers that discovery may ask.
func (r *Researcher) Providers() []discover.ProviderInfo { return r.finder.Providers() }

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
