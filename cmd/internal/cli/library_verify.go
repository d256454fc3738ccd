package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/check"
)

func newLibraryVerifyCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Find edited, missing and unlisted files",
		Long: `verify recomputes the hash of every file that refshelf wrote, and compares the
files with the tables. It exits 1 if a file is edited, missing, unlisted or
unreadable, a table has a bad row, or a source's address holds a credential.
It changes nothing, and can run during a write.`,
		Example: `  refshelf library verify
  refshelf library verify --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			lib, err := a.openExistingLibrary()
			if err != nil {
				return err
			}
			verdict, err := check.Verify(command.Context(), lib)
			if err != nil {
				return err
			}
			if len(verdict.Problems) == 0 {
				return emit(a, verdict, printVerdict)
			}
			failure := fmt.Errorf("found %s in %s", term.Count(len(verdict.Problems), "problem", "problems"), lib.Root)
			return emitOutcome(a, verdict, printVerdict, withSuggestion(failure, remedies(verdict.Problems)))
		},
	}
}

func printVerdict(out *term.Stream, verdict check.Verdict) {
	var rows [][]string
	for _, problem := range verdict.Problems {
		rows = append(rows, []string{out.Paint(term.Bad, string(problem.Kind)), printable(problem.Path), printable(problem.Detail)})
	}
	for _, name := range verdict.Unfinished {
		rows = append(rows, []string{out.Paint(term.Warning, "unfinished"), printable(name), "whole; this write or the next will list it"})
	}
	if len(rows) > 0 {
		out.Table([]term.Column{{Keep: true}, {Keep: true}, {}}, rows)
	}
	if len(verdict.Problems) == 0 {
		out.Printf("%s %s, %s checked.\n", out.Paint(term.Good, "No problems:"),
			term.Count(verdict.Entries, "entry", "entries"), term.Count(verdict.Hashed, "hash", "hashes"))
	}
}

// remedies returns the next step for each kind of problem found.
func remedies(problems []check.Problem) string {
	var steps []string
	for _, problem := range problems {
		step := "`refshelf library maintain --mode full` lists the files as they are now."
		switch {
		case problem.Kind == check.Edited:
			step = "Review the edits with `git diff`; `refshelf library maintain --accept-edits` keeps them."
		case problem.Kind == check.Credential:
			step = "Revoke the credential, as git's history and any export still hold it. Replace it with REDACTED in those files, " +
				"run `refshelf library maintain --mode full --accept-edits`, and put a new one under `headers` in the settings."
		case problem.Kind == check.Unreadable:
			step = "Correct those files by hand."
		case !library.IsMarkdown(problem.Path):
			step = "Correct " + library.StoreIndexName + ", which belongs to the tool that wrote the store."
		}
		if !slices.Contains(steps, step) {
			steps = append(steps, step)
		}
	}
	return strings.Join(steps, " ")
}
