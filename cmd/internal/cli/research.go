package cli

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/refshelf/refshelf/pipeline"
)

// topicFlags are the flags that apply to every topic of a command.
type topicFlags struct {
	scope          string
	sources, sites []string
	tags           []string
	domain         string
	ttl, budget    int
	maxRisk        riskFlag
	offline        bool
	noCommit       bool
}

func (f *topicFlags) declare(flags *pflag.FlagSet) {
	flags.StringVar(&f.scope, "scope", "", "gap fetches only what is missing; deep fetches again and archives the old version (default gap)")
	flags.StringArrayVar(&f.sources, "source", nil, "read exactly this `URL or file` (repeatable)")
	flags.StringArrayVar(&f.sites, "site", nil, "find the pages in this documentation `site or folder` (repeatable)")
	flags.BoolVar(&f.offline, "offline", false, "use only what is on this machine")
	flags.IntVar(&f.budget, "budget", 0, "size of a reference, in `tokens` of 4 bytes (default 4000)")
	flags.StringSliceVar(&f.tags, "tags", nil, "tags for the reference, as `a,b`")
	flags.StringVar(&f.domain, "domain", "", "the reference's domain")
	flags.IntVar(&f.ttl, "ttl", 0, "`days` until the reference expires (default 90)")
	flags.Var(&f.maxRisk, "max-risk", "pass over sources riskier than none, low, medium or high")
	flags.BoolVar(&f.noCommit, "no-commit", false, "write, but make no git commit")
}

// requestTemplate returns the request that the flags and settings describe, without a topic.
func (a *app) requestTemplate(f *topicFlags, flags *pflag.FlagSet) (pipeline.Request, error) {
	request := pipeline.Request{
		Scope: pipeline.Scope(f.scope), Sources: f.sources, Sites: f.sites, Tags: f.tags, Domain: f.domain,
		TTLDays: f.ttl, Budget: a.settings.Budget, MaxRisk: f.maxRisk.risk,
	}
	if flags.Changed("budget") {
		request.Budget = f.budget
	}
	if flags.Changed("ttl") && f.ttl <= 0 || flags.Changed("budget") && f.budget <= 0 {
		return request, usageErrorf("--ttl and --budget take a positive number")
	}
	probe := request
	probe.Topic = "any"
	return request, asBadUsage(probe.Validate())
}

// topicConfig returns the pipeline's settings under the flags.
func (a *app) topicConfig(f *topicFlags) pipeline.Config {
	config := a.pipelineConfig(f.noCommit)
	config.Offline = config.Offline || f.offline
	return config
}

// asBadUsage gives a bad request the exit code of a bad command line.
func asBadUsage(err error) error {
	if errors.Is(err, pipeline.ErrBadRequest) {
		return asUsageError(err)
	}
	return err
}

type researchOptions struct {
	topicFlags
	caller, phase    string
	printAll, dryRun bool
	batch            bool
}

func (a *app) newResearchCommand() *cobra.Command {
	var options researchOptions
	command := &cobra.Command{
		Use:   "research [TOPIC...]",
		Short: "Look a topic up in the library, and fetch it if it is missing",
		Long: `Research looks in the library first. A covered topic costs no request and changes no file.
A missing one is fetched, sanitized and stored as a reference whose every passage cites its source.

Each argument is one topic, so put its words in quotes. With --source or --site nothing else is
consulted; without them the topic is sent to outside services, unless you pass --offline.

With --caller, research serves a phase of the task in the nearest notebook, and draws its topics
from the task's files. With neither topic nor caller, the caller is plan.`,
		Example: `  refshelf research --offline "go context cancellation"
  refshelf research "advisory locks" "partial indexes" --site https://www.postgresql.org/docs/current/
  refshelf research "retry policy" --source docs/retries.md --tags internal
  refshelf research "OAuth 2.0 PKCE flow" --dry-run
  refshelf research --caller plan`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, topics []string) error {
			return a.runResearch(command, topics, &options)
		},
	}
	flags := command.Flags()
	options.declare(flags)
	flags.BoolVar(&options.printAll, "print", false, "print each whole reference, not only its overview")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what is covered, and what would be sent to whom; fetch and write nothing")
	flags.StringVar(&options.caller, "caller", "", "the calling `phase`: target, plan, test, verify, check, exec, library or audit")
	flags.StringVar(&options.phase, "phase", "", "with --caller target, the `stage`: objective or requirements")
	return command
}

func (a *app) runResearch(command *cobra.Command, topics []string, options *researchOptions) error {
	template, err := a.requestTemplate(&options.topicFlags, command.Flags())
	if err != nil {
		return err
	}
	if len(topics) == 0 || options.caller != "" || options.phase != "" {
		return a.runCaller(command, topics, template, options)
	}
	requests := make([]pipeline.Request, len(topics))
	for i, topic := range topics {
		requests[i] = template
		requests[i].Topic = topic
		if err := requests[i].Validate(); err != nil {
			return asBadUsage(err)
		}
	}
	if !options.dryRun {
		if err := a.requireWritable(command); err != nil {
			return err
		}
	}
	if len(topics) > 1 && !slices.ContainsFunc(topics, func(topic string) bool { return strings.Contains(topic, " ") }) {
		a.note("Researching %d separate topics. For one, quote it: refshelf research %q", len(topics), strings.Join(topics, " "))
	}

	config := a.topicConfig(&options.topicFlags)
	config.Progress = a.showProgress
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()

	ctx := command.Context()
	report, err := researcher.Run(ctx, requests, pipeline.RunOptions{DryRun: options.dryRun})
	if !options.dryRun && report.Count(pipeline.StatusCollected) > 0 {
		// What was stored before an interruption is committed too.
		a.commit(context.WithoutCancel(ctx), researcher.Writer(), pipeline.CommitMessage(""))
	}
	if err != nil {
		return asBadUsage(err)
	}
	return a.emitResearch(ctx, researcher, report, options)
}
