package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle"
)

// runCaller is research on behalf of a phase of a task. With neither topic nor caller, the caller is plan.
func runCaller(a *app, command *cobra.Command, topics []string, flags *researchOptions) error {
	ctx := command.Context()
	options := lifecycle.Options{
		Caller: lifecycle.Caller(cmp.Or(flags.caller, string(lifecycle.Plan))), Phase: flags.phase, Topics: topics, Request: flags.template,
		Brief: flags.brief, Redo: flags.redo, DryRun: flags.dryRun, NoCommit: !a.settings.Commit,
		Warn: a.warn, Note: func(message string) { a.note("%s", message) },
	}
	if flags.insights != "" {
		data, err := readFlagFile(a.console, command, "--insights", flags.insights)
		if err != nil {
			return err
		}
		if options.Insights, err = lifecycle.ParseInsights(data); err != nil {
			return asUsageError(err)
		}
	}
	if err := options.Validate(); err != nil {
		return asUsageError(err)
	}
	if !flags.dryRun {
		if err := a.requireWritable(command); err != nil {
			return err
		}
	}
	config := a.pipelineConfig()
	config.Progress = a.showProgress
	if options.Caller.NeedsNotebook() {
		var err error
		if options.Notebook, err = lifecycle.FindNotebook(ctx, a.projectFlag); errors.Is(err, lifecycle.ErrNoNotebook) && flags.caller == "" {
			return asUsageError(fmt.Errorf("research needs a topic, as %w", err))
		} else if err != nil {
			return err
		}
		config.ProjectDir = cmp.Or(options.Notebook.ProjectDir(), config.ProjectDir)
	}
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()
	options.Model = a.lifecycleModel()
	report, err := lifecycle.Run(ctx, researcher, options)
	if err != nil && len(report.Topics) == 0 {
		return asBadUsage(err)
	}
	return emitCallerReport(ctx, a, researcher, report, flags, err)
}

func emitCallerReport(ctx context.Context, a *app, researcher *pipeline.Researcher, report lifecycle.Report, flags *researchOptions, cause error) error {
	if report.Audit == nil && report.Brief == nil && cause == nil {
		withText := report.Pipeline()
		researcher.AddText(ctx, &withText, flags.printAll, flags.template.MaxRisk)
		for i := range report.Topics {
			report.Topics[i].TopicResult = withText.Topics[i]
		}
	}
	printText := func(out *term.Stream, report lifecycle.Report) {
		printCallerReport(a, out, researcher.Library(), report, flags)
	}
	return emitOutcome(a, report, printText, cmp.Or(cause, report.Pipeline().Err()))
}

func printCallerReport(a *app, out *term.Stream, lib *library.Library, report lifecycle.Report, flags *researchOptions) {
	labelled := func(label string, items []string) {
		const shown = 8
		if len(items) > shown {
			items = append(items[:shown:shown], fmt.Sprintf("and %d more", len(items)-shown))
		}
		if len(items) > 0 {
			out.Println(out.Wrap("", printable(label+": "+strings.Join(items, ", "))))
		}
	}
	if report.Type != "" {
		out.Printf("Task %s, for %s, scope %s\n", out.Paint(term.Bold, report.Notebook), report.Caller, report.Scope)
		out.Println(out.Wrap("", fmt.Sprintf("Type %s, %s confidence. %s", report.Type, report.Confidence, report.Rationale)))
		labelled("New in the library", report.LibraryChanges)
		out.Println("")
	}
	if report.Audit != nil {
		printAudit(a, out, lib, report)
	} else {
		printTopics(a.console, out, lib, explained(report.Topics, flags.dryRun || a.verbose))
	}
	labelled("Also named, to research as TOPIC arguments", report.LeftOut)
	labelled("Wrote", report.Written)
	for _, subject := range report.Commits {
		out.Println("Committed: " + subject)
	}
	if report.Result == pipeline.ResultObjectiveComplete {
		out.Println("The target already has its refined objective (O3), so nothing was written. --redo appends a newer set.")
	}
	switch brief := report.Brief; {
	case brief != nil:
		args := []string{"research", "--caller", string(report.Caller)}
		if flags.phase != "" {
			args = append(args, "--phase", flags.phase)
		}
		if args = append(args, "--insights", "FILE"); brief.NeedsRedo || flags.redo {
			args = append(args, "--redo")
		}
		out.Printf("%s\nSend it with: %s\n", brief.Text, a.commandLine(args...))
	case report.NextPhase != "" && !flags.dryRun:
		out.Println("Read the stages. The next step is: " + a.commandLine("research", "--caller", "target", "--phase", report.NextPhase))
	}
	out.Printf("%s\nNext: %s\n", report.Outcome, report.Next)
}

// explained returns the results to print. A run has many topics, so a suggestion that they share is given once.
func explained(topics []lifecycle.Topic, withWhy bool) []pipeline.TopicResult {
	var results []pipeline.TopicResult
	suggested := map[string]bool{}
	for _, topic := range topics {
		result := topic.TopicResult
		if withWhy {
			result.Reason = strings.TrimPrefix(result.Reason+"; chosen because "+topic.Why, "; ")
		}
		if suggested[result.Suggestion] {
			result.Suggestion = ""
		}
		suggested[topic.Suggestion] = true
		results = append(results, result)
	}
	return results
}

func printAudit(a *app, out *term.Stream, lib *library.Library, report lifecycle.Report) {
	for _, source := range report.Topics {
		out.Printf("%s  %s\n%s\n\n", paintStatus(out, source.Status), out.Paint(term.Bold, source.Topic), out.Wrap("  ", source.Reason))
	}
	for _, proposal := range report.Audit.Proposals {
		out.Printf("Proposed %s, from %s\n  %s\n", out.Paint(term.Bold, proposal.ID), proposal.Source, out.Paint(term.Accent, shownPath(lib, proposal.Path)))
	}
	if len(report.Audit.Proposals) > 0 {
		out.Printf("\nNo proposal is active. Read each one, then:\n  %s\n  %s\n\n",
			a.commandLine("rules", "test"), a.commandLine("rules", "promote", report.Audit.Proposals[0].ID))
	}
}
