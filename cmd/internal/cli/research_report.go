package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/sanitize"
)

// showProgress keeps one live line for each topic.
func (c *console) showProgress(event pipeline.Event) {
	if c.showManualProgress(event); c.quiet || event.Manual != "" {
		return
	}
	state := c.errOut.Paint(term.Dim, event.Activity)
	if event.Result != nil {
		state = paintStatus(c.errOut, event.Result.Status)
	}
	c.status.Set(event.Topic, "  "+event.Topic+"  "+state)
}

// showManualProgress keeps one live line for each manual that is being read. Without a terminal, a long one is announced.
func (c *console) showManualProgress(event pipeline.Event) {
	const long, step = 100, 16
	switch {
	case c.quiet || event.Manual == "":
	case !c.errOut.Terminal && event.Done == 1 && event.Total >= long:
		c.note("Reading the manual of %s, once: %d files.", event.Manual, event.Total)
	case c.errOut.Terminal && (event.Done%step == 1 || event.Done == event.Total):
		c.status.Set(event.Manual, "  "+printable(event.Manual)+"  "+c.errOut.Paint(term.Dim, event.Activity))
	}
}

func paintStatus(out *term.Stream, status pipeline.Status) string {
	style := term.Bad
	switch status {
	case pipeline.StatusCollected, pipeline.StatusCovered:
		style = term.Good
	case pipeline.StatusDeferred, pipeline.StatusSkipped, pipeline.StatusGap:
		style = term.Warning
	}
	return out.Paint(style, string(status))
}

// emitResearch prints a run's report, and fails if no topic was covered or collected.
func emitResearch(ctx context.Context, a *app, researcher *pipeline.Researcher, report pipeline.Report, options *researchOptions) error {
	researcher.AddText(ctx, &report, options.printAll, options.template.MaxRisk)
	printText := func(out *term.Stream, report pipeline.Report) {
		if len(report.Topics) > pipeline.MaxTopicsPerRun && options.batch { // So many Overviews would bury the failures.
			for i := range report.Topics {
				report.Topics[i].Text = ""
			}
		}
		printTopics(a.console, out, researcher.Library(), report.Topics)
		out.Println(report.Summary())
		printNextStep(a, out, report)
	}
	return emitOutcome(a, report, printText, report.Err())
}

func printTopics(c *console, out *term.Stream, lib *library.Library, topics []pipeline.TopicResult) {
	for _, topic := range topics {
		out.Printf("%s  %s\n", paintStatus(out, topic.Status), out.Paint(term.Bold, topic.Topic))
		if topic.Path != "" {
			out.Printf("  %s\n", out.Paint(term.Accent, shownPath(lib, topic.Path)))
		}
		if detail := topicDetail(topic); detail != "" {
			out.Println(out.Wrap("  ", printable(detail)))
		}
		for _, source := range topic.Sources {
			if failed := source.Reason != "" && !strings.Contains(topic.Reason, source.Reason); failed || c.verbose {
				out.Println(out.Wrap("  ", out.Paint(term.Dim, sourceLine(source))))
			}
		}
		printSends(out, topic)
		if topic.Suggestion != "" && len(topics) > 1 {
			out.Println(out.Wrap("  ", topic.Suggestion))
		}
		if topic.Text != "" {
			out.Printf("\n%s\n", strings.TrimRight(topic.Text, "\n"))
		}
		out.Println("")
	}
}

// printSends prints what a dry run says would leave the machine.
func printSends(out *term.Stream, topic pipeline.TopicResult) {
	for _, d := range topic.Sends {
		if d.Sends == "" {
			out.Printf("  would read %s\n", printable(d.To))
		} else {
			out.Printf("  would send %q to %s (%s)\n", d.Sends, d.Provider, printable(d.To))
		}
	}
	if topic.Sends != nil && len(topic.Sends) == 0 && topic.Status == pipeline.StatusGap {
		out.Println("  nothing would leave this machine")
	}
	if topic.Withheld != "" {
		out.Println(out.Wrap("  ", "no search service is asked: "+printable(topic.Withheld)))
	}
}

func topicDetail(topic pipeline.TopicResult) string {
	var parts []string
	if quoted := len(slices.DeleteFunc(slices.Clone(topic.Sources), func(s pipeline.SourceResult) bool {
		return s.Outcome != pipeline.OutcomeQuoted
	})); quoted > 0 && topic.Status == pipeline.StatusCollected {
		parts = append(parts, term.Count(quoted, "source", "sources")+" quoted")
	}
	if topic.Status == pipeline.StatusCovered || topic.Status == pipeline.StatusGap {
		parts = append(parts, fmt.Sprintf("coverage %.3g of 10", topic.Coverage))
	}
	if topic.Status.Answered() && topic.Risk > sanitize.None {
		parts = append(parts, "injection risk "+topic.Risk.String())
	}
	if topic.Reason != "" {
		parts = append(parts, topic.Reason)
	}
	return strings.Join(parts, "; ")
}

func sourceLine(source pipeline.SourceResult) string {
	if strings.Contains(source.Reason, source.URL) {
		return fmt.Sprintf("%s: %s", source.Outcome, source.Reason)
	}
	return strings.TrimSpace(fmt.Sprintf("%s: %s %s", source.Outcome, source.URL, source.Reason))
}

func printNextStep(a *app, out *term.Stream, report pipeline.Report) {
	first := slices.IndexFunc(report.Topics, func(t pipeline.TopicResult) bool { return t.Status.Answered() })
	switch {
	case report.Next != "":
		out.Printf("Next: %s\n", report.Next)
	case report.Count(pipeline.StatusGap) > 0:
		out.Println("Next: run it again without --dry-run.")
	case first >= 0:
		topic := report.Topics[first]
		out.Printf("Next: read it all, or search the library:\n  %s\n  %s\n",
			a.commandLine("library", "show", library.Stem(topic.Path)), a.commandLine("library", "search", topic.Topic))
	}
}
