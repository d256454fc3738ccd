package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/library/write"
)

type libraryDeleteResult struct {
	*write.Deletion
	Deleted bool   `json:"deleted"`
	Commit  string `json:"commit,omitempty"`
}

func newLibraryDeleteCommand(a *app) *cobra.Command {
	var yes bool
	command := &cobra.Command{
		Use:   "delete NAME",
		Short: "Delete one entry and what belongs to it",
		Long: `delete removes one entry with its table rows, relations, archived versions and
screenshots. It shows what will go and asks first. NAME is the exact id, title,
topic or path: a similar name, or one that two entries share, deletes nothing.
A copy of each file stays in .refshelf/deleted.`,
		Example: `  refshelf library delete advisory-locks
  refshelf library delete notes/deploy.md --yes`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: completeValues(a, index.ByID),
		RunE:              func(command *cobra.Command, args []string) error { return libraryDelete(a, command, args[0], yes) },
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "don't ask; needed without a terminal")
	addNoCommitFlag(a, command)
	return command
}

func libraryDelete(a *app, command *cobra.Command, name string, yes bool) error {
	ctx := command.Context()
	if strings.TrimSpace(name) == "" {
		return usageErrorf("NAME is empty")
	}
	if err := a.requireWritable(command); err != nil {
		return err
	}
	lib, err := a.openExistingLibrary()
	if err != nil {
		return err
	}
	plan, err := write.PlanDeletion(ctx, lib, name)
	if err != nil {
		return err
	}
	result := libraryDeleteResult{Deletion: plan}
	if !yes {
		if !term.IsTerminal(a.in) {
			return emitOutcome(a, result, printDeletion,
				withSuggestion(errors.New("nothing was deleted: there is no terminal to ask on"), "Add --yes to delete it."))
		}
		printDeletion(a.errOut, result)
		if err := a.confirm(ctx, "Delete? [y/N] "); err != nil {
			return err
		}
	}
	writer, err := write.Open(lib, a.writeOptions())
	if err != nil {
		return err
	}
	if err := writer.Delete(ctx, plan); err != nil {
		return err
	}
	result.Deleted = true
	result.Commit = a.commit(ctx, writer, "task-ai(library):library delete "+library.Stem(plan.Path)).Hash
	return emit(a, result, printDeletion)
}

func printDeletion(out *term.Stream, result libraryDeleteResult) {
	verb := "This would delete"
	if result.Deleted {
		verb = "Deleted"
	}
	out.Printf("%s the %s %s:\n", verb, result.Kind, out.Paint(term.Bold, printable(result.ID)))
	for _, name := range append([]string{result.Path}, result.Files...) {
		out.Println("  " + printable(name))
	}
	lists := "its table rows"
	if !library.IsMarkdown(result.Path) {
		lists = "its entry in " + library.StoreIndexName
	}
	if result.Relations > 0 {
		lists = fmt.Sprintf("%s and %s", lists, term.Count(result.Relations, "relation", "relations"))
	}
	out.Println("  " + lists)
	if result.KeptIn != "" {
		out.Printf("A copy is in the library's %s, outside git, until you remove it.\n", result.KeptIn)
	}
}
