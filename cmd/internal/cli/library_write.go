package cli

import (
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
)

// maxNoteFileBytes leaves room for front matter, and for a section saved as UTF-32.
const maxNoteFileBytes = 8 * write.MaxSectionBytes

func newLibraryWriteCommand(a *app) *cobra.Command {
	var contentFile, notebook string
	command := &cobra.Command{
		Use:   "write PATH --content-file FILE",
		Short: "Store your own Markdown, sanitized, or append it to an entry",
		Long: `write sanitizes a Markdown file and stores it at PATH, which is relative to the
library. A name without folder or ending is a reference's. If the entry exists,
the text goes below it under a dated heading: nothing is overwritten, and a
refresh leaves it in place.

Front matter at the top of the content gives title, topic, keywords and tags.
One write adds at most 50 KB.

The text is shown as an unverified note, but for what is found word for word in
the page, or the project's file, that a "Source:" line below it cites.`,
		Example: `  refshelf library write advisory-locks --content-file findings.md
  refshelf library write notes/deploy.md --content-file deploy.md --notebook api-v2
  echo "Retries need jitter." | refshelf library write retries --content-file -`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeValues(a, index.ByID),
		RunE: func(command *cobra.Command, args []string) error {
			return libraryWrite(a, command, pipeline.Note{Name: args[0], Notebook: notebook}, contentFile)
		},
	}
	flags := command.Flags()
	flags.StringVar(&contentFile, "content-file", "", "the Markdown `file` to store; - is standard input")
	flags.StringVar(&notebook, "notebook", "", "the `name` of the task that this write is for")
	addNoCommitFlag(a, command)
	addOfflineFlag(a, command)
	_ = command.MarkFlagRequired("content-file") // The flag is defined just above.
	return command
}

func libraryWrite(a *app, command *cobra.Command, note pipeline.Note, contentFile string) error {
	ctx := command.Context()
	if err := note.Validate(); err != nil {
		return asUsageError(err)
	}
	if err := a.requireWritable(command); err != nil {
		return err
	}
	var err error
	if note.Content, err = readFlagFile(a.console, command, "--content-file", contentFile); err != nil {
		return err
	}
	config := a.pipelineConfig()
	config.LocalRoots, config.Write.Session = []string{config.ProjectDir}, note.Notebook
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()
	saved, err := researcher.SaveNote(ctx, note)
	if err != nil {
		return err
	}
	saved.Commit = a.commit(ctx, researcher.Writer(), saved.CommitMessage).Hash
	if saved.Note != "" && saved.Action != write.Skip {
		a.warn(saved.Path + ": " + saved.Note)
	}
	return emit(a, saved, func(out *term.Stream, saved pipeline.SavedNote) { printWritten(out, researcher.Library(), saved) })
}

// readNoteFile reads in the background, so that Ctrl-C also ends a wait for standard input.
// readFlagFile reads the file that a flag names, or stdin for "-".
func readFlagFile(c *console, command *cobra.Command, flag, name string) ([]byte, error) {
	source := c.in
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, withSuggestion(fmt.Errorf("cannot read the content: %w", err), "Check the path given to "+flag+".")
		}
		defer file.Close()
		source = file
	}
	var content []byte
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = io.ReadAll(io.LimitReader(source, maxNoteFileBytes+1))
		done <- err
	}()
	select {
	case <-command.Context().Done():
		return nil, command.Context().Err()
	case err := <-done:
		if err != nil {
			return nil, withSuggestion(fmt.Errorf("cannot read the content: %w", err), "Give "+flag+" one file.")
		}
	}
	if len(content) > maxNoteFileBytes {
		return nil, withSuggestion(fmt.Errorf("the content is %w, whose limit is %d KB", write.ErrTooLarge, write.MaxSectionBytes>>10),
			"Write it in several pieces, or use `refshelf library add`, which splits at headings.")
	}
	return content, nil
}

func printWritten(out *term.Stream, lib *library.Library, result pipeline.SavedNote) {
	where := printable(lib.Abs(result.Path))
	switch result.Action {
	case write.Create:
		out.Printf("%s %s\n", out.Paint(term.Good, "Created"), where)
	case write.Skip:
		out.Printf("Unchanged %s: %s\n", where, result.Note)
		return
	default:
		out.Printf("%s %s\n", out.Paint(term.Good, "Appended to"), where)
	}
	if result.Found < result.Cited {
		out.Printf("%d of %s could not be found in the source cited, and will be shown as an unverified note.\n", result.Cited-result.Found, term.Count(result.Cited, "block", "blocks"))
	}
	if len(result.Findings) > 0 {
		out.Printf("%s; the entry's risk is %s.\n", out.Paint(term.Warning, "The sanitizer made "+term.Count(len(result.Findings), "finding", "findings")), result.Risk)
	}
	for _, finding := range result.Findings[:min(len(result.Findings), 10)] {
		place := "front matter"
		if finding.Line > 0 {
			place = fmt.Sprintf("line %d", finding.Line)
		}
		out.Printf("  %s: %s, %s (%s)\n", place, printable(finding.Rule), finding.Action, finding.Risk)
	}
}
