package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/sanitize"
)

// addListed is how many stored pages are listed one by one, without --verbose.
const addListed = 20

func newLibraryAddCommand(a *app) *cobra.Command {
	var request pipeline.AddRequest
	command := &cobra.Command{
		Use:   "add URL|PATH...",
		Short: "Keep whole pages, files, folders or a site",
		Long: `Add keeps each page or file whole, sanitized, as a reference of its own. One over 50 KB is split
at headings into linked parts. A folder is read with all below it; --crawl follows a page's
links within its site.

Adding a page again changes nothing, unless the page has changed: then the old version is archived.`,
		Example: `  refshelf library add docs/design.md handbook.pdf --tags internal
  refshelf library add docs/
  refshelf library add https://go.dev/ref/mem --ttl 365
  refshelf library add https://docs.python.org/3/howto/ --crawl --max-pages 40`,
		RunE: func(command *cobra.Command, sources []string) error {
			request.Sources = sources
			return runAdd(a, command, request)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&request.Crawl, "crawl", false, "follow links within the site")
	flags.IntVar(&request.MaxPages, "max-pages", 0, fmt.Sprintf("most `pages` to keep of each site or folder (default %d for a site, all of a folder)", pipeline.DefaultCrawlPages))
	flags.IntVar(&request.MaxPages, "limit", 0, "the same as --max-pages `N`")
	flags.StringVar((*string)(&request.Scope), "scope", "gap", "deep takes a page's new text even if little of the stored one is left in it")
	flags.StringSliceVar(&request.Tags, "tags", nil, "tags for the references, as `a,b`")
	flags.StringVar(&request.Domain, "domain", "", "the references' domain")
	flags.IntVar(&request.TTLDays, "ttl", 0, "`days` until the references expire (default 90)")
	addMaxRiskFlag(command, &request.MaxRisk, "pages")
	addOfflineFlag(a, command)
	addNoCommitFlag(a, command)
	return command
}

func runAdd(a *app, command *cobra.Command, request pipeline.AddRequest) error {
	if err := request.Validate(); err != nil {
		return asBadUsage(err)
	}
	if err := a.requireWritable(command); err != nil {
		return err
	}
	config := a.pipelineConfig()
	config.Progress = func(event pipeline.Event) { a.status.Set("add", printable(event.Activity)) }
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()

	ctx := command.Context()
	report, err := researcher.Add(ctx, request)
	kept := report.Count(pipeline.PageAdded, pipeline.PageUpdated, pipeline.PageUnchanged)
	if kept > 0 {
		a.commit(context.WithoutCancel(ctx), researcher.Writer(), "task-ai(library):research add references")
	}
	printText := func(out *term.Stream, report pipeline.AddReport) {
		printAdded(a.console, out, researcher.Library(), report)
	}
	if err == nil && kept == 0 {
		err = nothingAdded(report)
	}
	return emitOutcome(a, report, printText, err)
}

func nothingAdded(report pipeline.AddReport) error {
	if len(report.Pages) == 0 {
		return withSuggestion(errors.New("nothing was added: those files are in the library already"), "Name files outside the library.")
	}
	first := report.Pages[0]
	if len(report.Pages) == 1 {
		return withSuggestion(errors.New(first.Reason), first.Suggestion)
	}
	return withSuggestion(fmt.Errorf("none of the %d pages was added; the first: %s", len(report.Pages), first.Reason), first.Suggestion)
}

func printAdded(c *console, out *term.Stream, lib *library.Library, report pipeline.AddReport) {
	stored := []pipeline.AddStatus{pipeline.PageAdded, pipeline.PageUpdated, pipeline.PageUnchanged}
	defer printPassedOver(c, out, report.PassedOver)
	if report.Count(stored...) == 0 && len(report.Pages) < 2 {
		return // The error says it all.
	}
	listed, unlisted := 0, 0
	for _, p := range report.Pages {
		switch {
		case !slices.Contains(stored, p.Status):
			out.Printf("%s %s\n", out.Paint(term.Bad, fmt.Sprintf("%-9s", p.Status)), printable(p.Reason))
		case listed >= addListed && p.Risk < sanitize.Medium && !c.verbose:
			unlisted++
		default:
			listed++
			out.Printf("%-9s %s%s\n", p.Status, shownPath(lib, p.Path), out.Paint(term.Dim, addedDetails(p)))
		}
	}
	if unlisted > 0 {
		out.Printf("… and %d more (--verbose lists all)\n", unlisted)
	}
	if len(report.Pages) > 1 {
		var counts []string
		for _, status := range append(stored, pipeline.PageSkipped, pipeline.PageFailed) {
			if count := report.Count(status); count > 0 {
				counts = append(counts, fmt.Sprintf("%d %s", count, status))
			}
		}
		out.Printf("\n%s: %s.\n", term.Count(len(report.Pages), "page", "pages"), strings.Join(counts, ", "))
	}
	if report.Left > 0 {
		out.Printf("The page limit left %s unread: raise --max-pages.\n", term.Count(report.Left, "known page", "known pages"))
	}
}

// printPassedOver names what its owner may miss, and counts the rest.
func printPassedOver(c *console, out *term.Stream, passed []pipeline.PassedOver) {
	listed := 0
	for _, p := range passed {
		if c.verbose || p.IsIgnored() && listed < addListed {
			listed++
			out.Printf("passed over %s: %s\n", printable(p.URL), printable(p.Reason))
		}
	}
	if rest := len(passed) - listed; rest > 0 {
		out.Printf("%s passed over (--verbose lists them, and why).\n", term.Count(rest, "other file was", "other files were"))
	}
}

func addedDetails(p pipeline.AddedPage) string {
	details := "  " + p.Title
	if len(p.Parts) > 1 {
		details += fmt.Sprintf(" · %d parts", len(p.Parts))
	}
	if p.Risk > sanitize.None {
		details += " · risk " + p.Risk.String()
	}
	return details
}
