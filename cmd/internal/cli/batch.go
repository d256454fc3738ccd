package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch"
	"github.com/refshelf/refshelf/sanitize"
)

const topicFileHelp = `FILE holds one topic a line, or is CSV, TSV, JSON Lines or YAML with the field topic and, if you
like, source, site, scope, tags, domain and ttl. The flags of those names fill in what a row leaves
out. "-" reads standard input. A bad row is named by its line, and then nothing is queued.

  topic,source,tags
  go context cancellation,,go
  retry policy,docs/retries.md,"internal,ops"`

func newBatchCommand(a *app) *cobra.Command {
	group := &cobra.Command{
		Use:   "batch",
		Short: "Research a long list of topics through a durable queue",
		Example: `  refshelf batch run topics.csv
  refshelf batch run --deps .
  refshelf batch status`,
	}
	declareQueueFlag(group.PersistentFlags())
	group.AddCommand(newBatchRunCommand(a), newBatchAddCommand(a), newBatchStatusCommand(a), newBatchRetryCommand(a), newBatchCancelCommand(a))
	return group
}

func declareQueueFlag(flags *pflag.FlagSet) {
	flags.String("queue", "", "a PostgreSQL `address`, postgres://…, for several machines (default: SQLite in the library)")
}

func queueAddress(a *app, command *cobra.Command) string {
	if flag := command.Flag("queue"); flag.Changed {
		return flag.Value.String()
	}
	return a.settings.Queue
}

func openQueue(a *app, command *cobra.Command, mode batch.Mode) (*batch.Queue, error) {
	if address := queueAddress(a, command); address != "" {
		return batch.Open(command.Context(), address, "", mode)
	}
	lib, err := a.openLibrary()
	if err != nil {
		return nil, err
	}
	return batch.Open(command.Context(), "", lib.Root, mode)
}

// refuseQueueAddress keeps an address given without its flag out of the errors that quote an argument.
func refuseQueueAddress(_ *cobra.Command, args []string) error {
	if slices.ContainsFunc(args, batch.IsAddress) {
		return usageErrorf("the queue's address goes after --queue")
	}
	return nil
}

// queueCommandLine spells a command for the same queue, without its address.
func queueCommandLine(a *app, command *cobra.Command, args ...string) string {
	if command.Flag("queue").Changed {
		return a.commandLine(args...) + " --queue ADDRESS"
	}
	return a.commandLine(args...)
}

// listFlags say which topics make a batch.
type listFlags struct {
	template pipeline.Request
	depsDir  string
	expired  bool
	attempts int
}

func (f *listFlags) declare(a *app, command *cobra.Command) {
	flags := command.Flags()
	addTopicFlags(a, command, &f.template)
	flags.StringVar(&f.depsDir, "deps", "", "take the topics from the direct dependencies of the project in this `folder`")
	flags.BoolVar(&f.expired, "expired", false, "take the library's expired topics")
	flags.IntVar(&f.attempts, "attempts", batch.DefaultAttempts, "how often to try a topic that meets a passing fault")
	_ = command.MarkFlagDirname("deps") // The flag is defined just above.
	command.Args = cobra.MatchAll(refuseQueueAddress, cobra.MaximumNArgs(1))
}

// readBatch gathers the topics of the file, --deps and --expired. Without any of them, the batch has no name.
func readBatch(a *app, command *cobra.Command, args []string, f *listFlags) (batch.Batch, error) {
	const mostAttempts = 100
	b := batch.Batch{Attempts: f.attempts}
	if f.attempts < 1 || f.attempts > mostAttempts {
		return b, usageErrorf("--attempts takes a number from 1 to %d", mostAttempts)
	}
	var names []string
	for _, list := range []struct {
		wanted bool
		read   func() (name string, requests []pipeline.Request, err error)
	}{
		{len(args) > 0, func() (string, []pipeline.Request, error) { return readTopicFile(a.console, args[0]) }},
		{f.depsDir != "", func() (string, []pipeline.Request, error) { return readDependencies(a.console, f.depsDir) }},
		{f.expired, func() (string, []pipeline.Request, error) { return readExpired(command.Context(), a, f.depsDir) }},
	} {
		if !list.wanted {
			continue
		}
		name, requests, err := list.read()
		if err != nil {
			return b, err
		}
		names = append(names, name)
		for _, request := range requests {
			b.Requests = append(b.Requests, withDefaults(request, f.template))
		}
	}
	b.Name = strings.Join(names, " + ")
	return b, nil
}

func withDefaults(request, flags pipeline.Request) pipeline.Request {
	if len(request.Sources)+len(request.Sites) == 0 {
		request.Sources, request.Sites = flags.Sources, flags.Sites
	}
	if len(request.Tags) == 0 {
		request.Tags = flags.Tags
	}
	request.Scope, request.Domain, request.TTLDays = cmp.Or(request.Scope, flags.Scope), cmp.Or(request.Domain, flags.Domain), cmp.Or(request.TTLDays, flags.TTLDays)
	request.Budget, request.MaxRisk = cmp.Or(flags.Budget, request.Budget), flags.MaxRisk
	return request
}

func readTopicFile(c *console, path string) (name string, requests []pipeline.Request, err error) {
	var data []byte
	if path == "-" {
		data, err = io.ReadAll(c.in)
		// The same list, piped again, carries the same batch on.
		path, name = "standard input", fmt.Sprintf("stdin:%.8s", strings.TrimPrefix(sanitize.Hash(data), "sha256:"))
	} else if name, err = filepath.Abs(path); err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		return "", nil, withSuggestion(fmt.Errorf("cannot read the topics: %w", err),
			"Name a file with one topic a line. For a project's dependencies use --deps, and for one topic `refshelf research`.")
	}
	requests, warnings, err := batch.FromFile(path, data)
	for _, warning := range warnings {
		c.warn(path + ": " + warning)
	}
	return name, requests, err
}

func readDependencies(c *console, dir string) (name string, requests []pipeline.Request, err error) {
	const manifests = "go.mod, package.json, pyproject.toml, requirements.txt or Cargo.toml"
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return "", nil, withSuggestion(fmt.Errorf("--deps: %s is not a folder", dir), "Name the folder that holds "+manifests+".")
	}
	project := deps.Around(dir, deps.Options{}).Read()
	if project.Err != nil {
		return "", nil, withSuggestion(project.Err, "Nothing was queued. Correct that file and run the command again.")
	}
	for _, path := range project.Unread {
		c.warn(path + " is of a kind that refshelf does not read, so what it lists is left out")
	}
	if requests = batch.FromDependencies(project.Dependencies); len(requests) == 0 {
		return "", nil, withSuggestion(fmt.Errorf("no direct dependencies were found in %s", dir), "Name the folder that holds "+manifests+".")
	}
	return "deps:" + project.Dir, requests, nil
}

func readExpired(ctx context.Context, a *app, projectDir string) (name string, requests []pipeline.Request, err error) {
	config := a.pipelineConfig()
	config.ProjectDir = cmp.Or(projectDir, config.ProjectDir)
	researcher, err := a.openResearcher(config)
	if err != nil {
		return "", nil, err
	}
	defer researcher.Close()
	requests, err = researcher.Expired(ctx)
	return "expired", requests, err
}

func newBatchAddCommand(a *app) *cobra.Command {
	var list listFlags
	command := &cobra.Command{
		Use:   "add [FILE]",
		Short: "Queue a list of topics for the workers",
		Long:  "Add only queues. `refshelf worker` or `refshelf batch run` does the work.\n\n" + topicFileHelp,
		Example: `  refshelf batch add topics.csv
  refshelf batch add --expired --queue postgres://db.example.com/refshelf`,
		RunE: func(command *cobra.Command, args []string) error { return runBatchAdd(a, command, args, &list) },
	}
	list.declare(a, command)
	for _, name := range []string{"offline", "no-commit"} {
		_ = command.Flags().MarkHidden(name) // They are defined just above.
	}
	return command
}

func runBatchAdd(a *app, command *cobra.Command, args []string, list *listFlags) error {
	if err := a.requireWritable(command); err != nil {
		return err
	}
	if a.offline || a.noCommit {
		a.warn("--offline and --no-commit are not queued with the topics: give them to the worker")
	}
	b, err := readBatch(a, command, args, list)
	if err != nil {
		return err
	}
	if b.Name == "" {
		return usageErrorf("batch add needs a file, --deps or --expired")
	}
	added := batch.Added{Batch: b.Name}
	if len(b.Requests) > 0 {
		q, err := openQueue(a, command, batch.Create)
		if err != nil {
			return err
		}
		defer q.Close()
		researcher, err := pipeline.New(nil, a.pipelineConfig())
		if err != nil {
			return err
		}
		defer researcher.Close()
		b.Requests = researcher.ForQueue(b.Requests)
		warnOfCredentials(a, b.Requests)
		if added, err = batch.Add(command.Context(), q, b); err != nil {
			return err
		}
	}
	return emit(a, added, func(out *term.Stream, added batch.Added) {
		out.Printf("Queued %s%s.\n", term.Count(added.Queued, "topic", "topics"),
			nonZero(tally{added.AlreadyQueued, "already queued"}, tally{added.Finished, "already finished"}, tally{added.Repeated, "repeated"}))
		if added.Queued+added.AlreadyQueued > 0 {
			out.Printf("Next: unless a worker is running, work them with\n  %s\n", queueCommandLine(a, command, "batch", "run"))
		}
	})
}

// warnOfCredentials says once that a worker will not get all of an address.
func warnOfCredentials(a *app, requests []pipeline.Request) {
	for _, request := range requests {
		for _, source := range slices.Concat(request.Sources, request.Sites) {
			if public := address.Of(source).String(); public != source {
				a.warn(public + " is queued without its credential: put that under `headers` in the worker's settings, or give the file to `refshelf batch run`")
				return
			}
		}
	}
}

type tally struct {
	count int
	what  string
}

// nonZero spells the tallies that count something, each after a comma.
func nonZero(tallies ...tally) (text string) {
	for _, t := range tallies {
		if t.count > 0 {
			text += fmt.Sprintf(", %d %s", t.count, t.what)
		}
	}
	return text
}
