package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/pipeline"
)

// addTopicFlags declares the flags that apply to every topic of a command. They fill template.
func addTopicFlags(a *app, command *cobra.Command, template *pipeline.Request) {
	flags := command.Flags()
	flags.StringVar((*string)(&template.Scope), "scope", "", "gap fetches only what is missing; deep fetches again and archives the old version (default gap)")
	flags.StringArrayVar(&template.Sources, "source", nil, "read exactly this `URL or file` (repeatable)")
	flags.StringArrayVar(&template.Sites, "site", nil, "find the pages in this documentation `site or folder` (repeatable)")
	flags.IntVar(&template.Budget, "budget", 0, "size of a reference, in `tokens` of 4 bytes (default 4000)")
	flags.StringSliceVar(&template.Tags, "tags", nil, "tags for the reference, as `a,b`")
	flags.StringVar(&template.Domain, "domain", "", "the reference's domain")
	flags.IntVar(&template.TTLDays, "ttl", 0, "`days` until the reference expires (default 90)")
	addMaxRiskFlag(command, &template.MaxRisk, "sources")
	addOfflineFlag(a, command)
	addNoCommitFlag(a, command)
	command.PreRunE = func(*cobra.Command, []string) error {
		template.Budget = cmp.Or(template.Budget, a.settings.Budget)
		probe := *template
		probe.Topic = "any"
		return asBadUsage(probe.Validate())
	}
}

type researchOptions struct {
	template                pipeline.Request
	caller, phase, insights string
	brief, redo             bool
	printAll, dryRun        bool
	batch                   bool
}

func newResearchCommand(a *app) *cobra.Command {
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
  refshelf research --caller plan
  refshelf research --caller target --brief
  refshelf research --caller target --insights points.json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, topics []string) error {
			return runResearch(a, command, topics, &options)
		},
	}
	flags := command.Flags()
	addTopicFlags(a, command, &options.template)
	flags.BoolVar(&options.printAll, "print", false, "print each whole reference, not only its overview")
	flags.BoolVar(&options.dryRun, "dry-run", false, "say what is covered, and what would be sent to whom; fetch and write nothing")
	flags.StringVar(&options.caller, "caller", "", "the calling `phase`: target, plan, test, verify, check, exec, library or audit")
	flags.StringVar(&options.phase, "phase", "", "with --caller target, the `stage`: objective or requirements")
	flags.BoolVar(&options.brief, "brief", false, "with --caller target or test, print numbered passages and a form for you to fill in")
	flags.StringVar(&options.insights, "insights", "", "write your points on the brief, from this JSON `file` or - for stdin")
	flags.BoolVar(&options.redo, "redo", false, "with --caller target or test, append a newer set although one is there")
	return command
}

func runResearch(a *app, command *cobra.Command, topics []string, options *researchOptions) error {
	if len(topics) == 0 || options.caller != "" || options.phase != "" || options.brief || options.redo || options.insights != "" {
		return runCaller(a, command, topics, options)
	}
	requests := make([]pipeline.Request, len(topics))
	for i, topic := range topics {
		requests[i] = options.template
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

	config := a.pipelineConfig()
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
	return emitResearch(ctx, a, researcher, report, options)
}
