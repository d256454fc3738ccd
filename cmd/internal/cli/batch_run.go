package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch"
)

func newBatchRunCommand(a *app) *cobra.Command {
	var list listFlags
	var work workFlags
	var dryRun bool
	command := &cobra.Command{
		Use:   "run [FILE]",
		Short: "Queue a list of topics, and work until they are done",
		Long: `Run reports each topic as research does, with no limit of ten; for more than ten, only --json has
the Overviews. If it is stopped or killed, run it again: it carries on where it was. Without a file,
--deps or --expired, it works whatever is queued.

` + topicFileHelp,
		Example: `  refshelf batch run topics.txt --site https://docs.python.org/3/
  refshelf batch run --deps . --dry-run
  refshelf batch run --deps . --offline
  refshelf batch run --expired --json`,
		RunE: func(command *cobra.Command, args []string) error {
			return runBatch(a, command, args, &list, &work, dryRun)
		},
	}
	list.declare(a, command)
	work.declare(command)
	command.Flags().BoolVar(&dryRun, "dry-run", false, "say what is covered, and what would be sent to whom; queue, fetch and write nothing")
	return command
}

func runBatch(a *app, command *cobra.Command, args []string, list *listFlags, work *workFlags, dryRun bool) error {
	if err := work.check(); err != nil {
		return err
	}
	if err := a.requireWritable(command); err != nil && !dryRun {
		return err
	}
	defer collectLessOften()()
	b, err := readBatch(a, command, args, list)
	if err != nil {
		return err
	}
	if b.Name == "" && dryRun {
		return usageErrorf("--dry-run needs a file, --deps or --expired")
	} else if b.Name == "" {
		for _, name := range []string{"source", "site", "scope", "tags", "domain", "ttl", "budget", "max-risk", "attempts"} {
			if command.Flags().Changed(name) {
				a.warn("--" + name + " is ignored: topics that are already queued keep what they were queued with")
			}
		}
	}
	config := a.pipelineConfig()
	config.ProjectDir = cmp.Or(list.depsDir, config.ProjectDir) // Its packages are installed there, wherever the command runs.
	if queueAddress(a, command) != "" {
		roots := slices.Clone(work.allowLocal)
		for _, request := range b.Requests {
			roots = append(roots, batch.LocalPaths(request)...)
		}
		confine(&config, slices.Compact(slices.Sorted(slices.Values(roots))))
	}
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()

	if dryRun && len(b.Requests) > 0 {
		topics := make([]pipeline.TopicResult, len(b.Requests))
		for i, request := range b.Requests {
			if topics[i], err = researcher.Preview(command.Context(), request); err != nil {
				return err
			}
		}
		return emitResearch(command.Context(), a, researcher, pipeline.Summarize(topics), &researchOptions{template: list.template, batch: true})
	}
	report, err := workBatch(a, command, researcher, b, work)
	if err != nil {
		return err
	}
	if len(report.Topics) == 0 {
		return emit(a, pipeline.Summarize(nil), func(out *term.Stream, _ pipeline.Report) {
			if list.expired {
				out.Println("Nothing has expired.")
			} else {
				out.Println("Nothing is queued. Name a file of topics, --deps or --expired.")
			}
		})
	}
	err = emitResearch(command.Context(), a, researcher, report, &researchOptions{template: list.template, batch: true})
	collected, covered, deferred := report.Count(pipeline.StatusCollected), report.Count(pipeline.StatusCovered), report.Count(pipeline.StatusDeferred)
	failed := len(report.Topics) - collected - covered - deferred
	a.note("%s%s.", term.Count(len(report.Topics), "topic", "topics"),
		nonZero(tally{collected, "collected"}, tally{covered, "covered"}, tally{deferred, "deferred"}, tally{failed, "failed"}))
	if failed > 0 {
		a.note("List the failures with `%s`.", queueCommandLine(a, command, "batch", "status"))
	}
	return err
}

// workBatch runs b, or whatever is queued if b has no name.
func workBatch(a *app, command *cobra.Command, researcher *pipeline.Researcher, b batch.Batch, work *workFlags) (pipeline.Report, error) {
	mode := batch.Existing
	if b.Name != "" {
		if len(b.Requests) == 0 {
			return pipeline.Report{}, nil
		}
		mode = batch.Create
	}
	if err := researcher.Writer().Check(); err != nil {
		return pipeline.Report{}, err
	}
	q, err := openQueue(a, command, mode)
	if errors.Is(err, batch.ErrNoQueue) {
		return pipeline.Report{}, nil
	}
	if err != nil {
		return pipeline.Report{}, err
	}
	defer q.Close()

	ctx := command.Context()
	// What was stored before an interruption is committed too.
	defer a.commit(context.WithoutCancel(ctx), researcher.Writer(), pipeline.CommitMessage(""))
	options := batch.Options{Concurrency: work.concurrency, Named: work.allowLocal, Grace: 2 * time.Second, Confined: q.Shared(), Log: slog.New(noteHandler{a.console}), Progress: batchProgress(a.console)}
	if b.Name == "" {
		return batch.RunQueued(ctx, q, researcher, options)
	}
	return batch.Run(ctx, q, researcher, b, options)
}

// batchProgress draws a bar on a terminal. A log file gets a line now and then.
func batchProgress(c *console) func(batch.Progress) {
	const width, lineEvery, fewestToJudgeBy = 24, 30 * time.Second, 200
	var start, lastLine time.Time
	var doneAtStart int
	return func(p batch.Progress) {
		if start.IsZero() {
			start, lastLine, doneAtStart = time.Now(), time.Now(), p.Done
		}
		text := fmt.Sprintf("%d of %s%s", p.Done, term.Count(p.Total, "topic", "topics"), nonZero(tally{p.Retrying, "to be tried again"}))
		if done, spent := p.Done-doneAtStart, time.Since(start); done >= min(fewestToJudgeBy, p.Total/10+1) && p.Done+p.Retrying < p.Total && spent > 3*time.Second {
			text += fmt.Sprintf(", about %s left", (spent / time.Duration(done) * time.Duration(p.Total-p.Done)).Round(time.Second))
		}
		switch {
		case c.quiet || p.Total == 0:
		case c.errOut.Terminal:
			filled := width * p.Done / p.Total
			c.status.Set("batch", c.errOut.Paint(term.Good, strings.Repeat("█", filled))+c.errOut.Paint(term.Dim, strings.Repeat("░", width-filled))+" "+text)
		case time.Since(lastLine) >= lineEvery:
			lastLine = time.Now()
			c.note("%s", text)
		}
	}
}

// noteHandler prints a worker's log for someone who is watching. What concerns
// one topic is a detail, as the report will say it.
type noteHandler struct{ *console }

func (h noteHandler) Enabled(_ context.Context, level slog.Level) bool {
	return level >= slog.LevelInfo || h.verbose
}

func (h noteHandler) Handle(_ context.Context, record slog.Record) error {
	line, detail := record.Message, record.Level < slog.LevelInfo
	record.Attrs(func(attr slog.Attr) bool {
		line += fmt.Sprintf(", %s: %s", attr.Key, attr.Value)
		detail = detail || attr.Key == "topic"
		return true
	})
	switch {
	case detail:
		h.debug(line)
	case record.Level >= slog.LevelWarn:
		h.warn(line)
	default:
		h.note("%s", line)
	}
	return nil
}

func (h noteHandler) WithAttrs([]slog.Attr) slog.Handler { return h }
func (h noteHandler) WithGroup(string) slog.Handler      { return h }
