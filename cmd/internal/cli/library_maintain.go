package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library/write"
)

// progressFrom is the number of files from which rebuilding the index reports
// its progress also where no terminal shows it.
const progressFrom = 5000

func newLibraryMaintainCommand(a *app) *cobra.Command {
	var options write.MaintainOptions
	var mode string
	command := &cobra.Command{
		Use:   "maintain",
		Short: "Bring tables, index and relations into line with the files",
		Long: `Quick mode follows the changelog's new lines, such as another tool's or those of
a git pull. Full mode reads every file: it rebuilds the tables, the index, the
relations and .ioc.md, lists what has expired, and moves changelog lines older
than 90 days to .changelog-archive. Neither changes an entry's text.`,
		Example: `  refshelf library maintain
  refshelf library maintain --mode full
  refshelf library maintain --rebuild-index`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if mode != "quick" && mode != "full" {
				return usageErrorf("--mode %q: use quick or full", mode)
			}
			options.Full = mode == "full"
			return libraryMaintain(a, command, options)
		},
	}
	flags := command.Flags()
	flags.StringVar(&mode, "mode", "quick", "quick or full")
	flags.BoolVar(&options.RebuildIndex, "rebuild-index", false, "rebuild the search index from the files")
	flags.BoolVar(&options.RebuildRelations, "rebuild-relations", false, "rebuild relations from front matter, keeping tasks' uses")
	flags.BoolVar(&options.Compact, "compact", false, "archive changelog lines older than 90 days")
	flags.BoolVar(&options.CheckStaleness, "check-staleness", false, "list and mark what has expired")
	flags.BoolVar(&options.AcceptEdits, "accept-edits", false, "record the hashes of files edited by hand")
	addNoCommitFlag(a, command)
	_ = command.RegisterFlagCompletionFunc("mode", cobra.FixedCompletions([]string{"quick", "full"}, cobra.ShellCompDirectiveNoFileComp)) // The flag is defined just above.
	return command
}

func libraryMaintain(a *app, command *cobra.Command, options write.MaintainOptions) error {
	if err := a.requireWritable(command); err != nil {
		return err
	}
	lib, err := a.openExistingLibrary()
	if err != nil {
		return err
	}
	writer, err := write.Open(lib, a.writeOptions())
	if err != nil {
		return err
	}
	options.Progress = indexProgress(a.console)
	report, err := writer.Maintain(command.Context(), options)
	if err != nil {
		return err
	}
	a.commit(command.Context(), writer, "task-ai(library):library maintain "+report.Mode)
	return emit(a, report, func(out *term.Stream, report write.MaintainReport) { printUpkeep(out, options, report) })
}

// indexProgress redraws one line on a terminal, and prints every tenth elsewhere.
func indexProgress(c *console) func(done, total int) {
	shown := 0
	return func(done, total int) {
		percent := 100 * done / max(total, 1)
		line := fmt.Sprintf("Indexing: %d of %d files (%d%%)", done, total, percent)
		switch {
		case c.quiet || percent == shown:
		case c.errOut.Terminal:
			c.status.Set("index", line)
		case total >= progressFrom && percent/10 > shown/10:
			c.note("%s", line)
		}
		shown = percent
	}
}

func printUpkeep(out *term.Stream, options write.MaintainOptions, report write.MaintainReport) {
	if options.Full {
		out.Printf("Read %s and brought the tables into line.\n", term.Count(report.Entries, "entry", "entries"))
	} else {
		out.Printf("Followed %s.\n", term.Count(report.NewChanges, "new changelog line", "new changelog lines"))
	}
	if report.IndexRebuilt {
		out.Println("Rebuilt the search index.")
	}
	if report.RelationsRebuilt {
		out.Println("Rebuilt the relations.")
	}
	if options.Compact || report.ArchivedLines > 0 {
		out.Printf("Archived %s older than 90 days.\n", term.Count(report.ArchivedLines, "changelog line", "changelog lines"))
	}
	if options.AcceptEdits {
		out.Printf("Accepted the edits to %s.\n", term.Count(len(report.Accepted), "file", "files"))
	}
	for _, name := range report.Accepted {
		out.Println("  " + printable(name))
	}
	if len(report.Expired) == 0 && (options.Full || options.CheckStaleness) {
		out.Println("Nothing has expired.")
	}
	printExpired(out, report.Expired)
	printConverging(out, report.Converging)
}
