package cli

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch"
)

// workFlags are the flags of every command that works jobs.
type workFlags struct {
	concurrency int
	allowLocal  []string
}

func (f *workFlags) declare(command *cobra.Command) {
	command.Flags().IntVar(&f.concurrency, "concurrency", batch.DefaultConcurrency, "how many topics to fetch at once")
	command.Flags().StringArrayVar(&f.allowLocal, "allow-local", nil, "let queued jobs read the files under this `folder` (repeatable)")
	_ = command.MarkFlagDirname("allow-local") // The flag is defined just above.
}

// check also makes the folders absolute.
func (f *workFlags) check() error {
	const mostAtOnce = 3000
	if f.concurrency < 1 || f.concurrency > mostAtOnce {
		return usageErrorf("--concurrency takes a number from 1 to %d", mostAtOnce)
	}
	for i, folder := range f.allowLocal {
		_, err := os.Stat(folder)
		if err == nil {
			f.allowLocal[i], err = filepath.Abs(folder)
		}
		if err != nil {
			return usageErrorf("--allow-local: %w", err)
		}
	}
	return nil
}

// collectLessOften gives the garbage collector a fixed headroom until release is
// called. A batch keeps little and allocates much, so by default a tenth of its
// time goes to collecting; a higher GOGC would also multiply the heap of a batch of
// large pages. The block is never touched, and so takes no memory itself.
func collectLessOften() (release func()) {
	headroom := make([]byte, 96<<20)
	return func() { runtime.KeepAlive(headroom) }
}

// confine lets jobs, which others may have queued, read nothing on this machine but what lies under roots.
func confine(config *pipeline.Config, roots []string) {
	config.LocalRoots, config.Confined = roots, true
}

type workerOptions struct {
	workFlags
	role, logFormat string
	drain           config.Duration
}

func newWorkerCommand(a *app) *cobra.Command {
	options := workerOptions{drain: config.Duration(25 * time.Second)}
	command := &cobra.Command{
		Use:   "worker",
		Short: "Work the batch queue until stopped",
		Long: `A worker takes the jobs that "refshelf batch add" queues, and logs to standard error. On SIGTERM or
Ctrl-C it finishes the topics in hand and exits.

With PostgreSQL the work can be split: fetch workers need no library, and hand their sanitized
results through the queue to a write worker, which checks them again and stores them.

A job cannot make a worker read a local file without --allow-local, or reach a private host
without --allow-host.`,
		Example: `  refshelf worker --allow-local ./docs
  refshelf worker --queue postgres://db.example.com/refshelf --role fetch
  refshelf worker --queue postgres://db.example.com/refshelf --role write --library /srv/library`,
		Args: cobra.MatchAll(refuseQueueAddress, cobra.NoArgs),
		RunE: func(command *cobra.Command, _ []string) error { return runWorker(a, command, &options) },
	}
	options.declare(command)
	flags := command.Flags()
	declareQueueFlag(flags)
	flags.StringVar(&options.role, "role", string(batch.RoleAll), "which jobs to take: all, fetch or write")
	flags.StringVar(&options.logFormat, "log-format", "text", "text or json")
	flags.Var(&options.drain, "drain", "how long the topics in hand may go on after SIGTERM")
	addOfflineFlag(a, command)
	addNoCommitFlag(a, command)
	return command
}

func runWorker(a *app, command *cobra.Command, options *workerOptions) error {
	role := batch.Role(options.role)
	switch {
	case !slices.Contains([]batch.Role{batch.RoleAll, batch.RoleFetch, batch.RoleWrite}, role):
		return usageErrorf("--role is all, fetch or write, not %q", role)
	case role != batch.RoleAll && queueAddress(a, command) == "":
		return usageErrorf("--role %s needs --queue postgres://…: a SQLite queue's batch is worked by one process", role)
	case options.logFormat != "text" && options.logFormat != "json":
		return usageErrorf("--log-format is text or json, not %q", options.logFormat)
	}
	if err := errors.Join(a.requireWritable(command), options.check()); err != nil {
		return err
	}
	defer collectLessOften()()
	log := workerLog(a.console, options.logFormat)
	researcher, err := workerResearcher(a, role, options, log)
	if err != nil {
		return err
	}
	defer researcher.Close()
	q, err := openQueue(a, command, batch.Create)
	if err != nil {
		return err
	}
	defer q.Close()

	ctx := command.Context()
	log.Info("worker started", "role", role, "concurrency", options.concurrency, "version", version())
	sayDraining := sync.OnceFunc(func() { log.Info("draining", "limit", time.Duration(options.drain).String()) })
	defer context.AfterFunc(ctx, sayDraining)()
	err = batch.Work(ctx, q, researcher, batch.Options{Role: role, Concurrency: options.concurrency, Grace: time.Duration(options.drain), Confined: true, Log: log})
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		sayDraining() // An idle worker can get here first.
	}
	log.Info("worker stopped")
	type stopped struct {
		Stopped bool `json:"stopped"`
	}
	return emit(a, stopped{true}, func(*term.Stream, stopped) {})
}

func workerLog(c *console, format string) *slog.Logger {
	options := &slog.HandlerOptions{Level: slog.LevelInfo}
	if c.verbose {
		options.Level = slog.LevelDebug
	} else if c.quiet {
		options.Level = slog.LevelError
	}
	if format == "json" {
		return slog.New(slog.NewJSONHandler(c.errOut, options))
	}
	return slog.New(slog.NewTextHandler(c.errOut, options))
}

func workerResearcher(a *app, role batch.Role, options *workerOptions, log *slog.Logger) (*pipeline.Researcher, error) {
	config := a.pipelineConfig()
	confine(&config, options.allowLocal)
	config.ProjectDir = "" // The jobs come from any project, and bring their own versions.
	config.Warn = func(message string) { log.Warn(message) }
	config.Write.Warn = config.Warn
	config.Debug = func(message string) { log.Debug(message) }
	if role == batch.RoleFetch {
		return pipeline.New(nil, config)
	}
	researcher, err := a.openResearcher(config)
	if err != nil {
		return nil, err
	}
	if err := researcher.Writer().Check(); err != nil {
		researcher.Close()
		return nil, err
	}
	return researcher, nil
}
