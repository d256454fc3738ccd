package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/audit"
)

func (a *app) newRulesPromoteCommand() *cobra.Command {
	var noCommit bool
	command := &cobra.Command{
		Use:   "promote ID",
		Short: "Make a proposed rule active",
		Long: `Promote moves one of the library's rules from review/ or candidates/ to active/, where the
sanitizer loads it. A proposal is made from fetched text, so read it, and run rules test, first.`,
		Example: `  refshelf rules promote intel-3f9c21ab
  refshelf rules promote security/no-netcat`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			if err := a.requireWritable(command); err != nil {
				return err
			}
			lib, err := a.openLibrary()
			if err != nil {
				return err
			}
			writer, err := write.Open(lib, a.writeOptions(noCommit))
			if err != nil {
				return err
			}
			promotion, err := audit.Promote(command.Context(), lib, writer, args[0])
			if err != nil {
				return err
			}
			if promotion.From != "" {
				a.commit(command.Context(), writer, "task-ai(library):rules promote "+promotion.ID)
			}
			if harmless := len(promotion.FalsePositives); harmless > 0 {
				a.warn(fmt.Sprintf("%s matches %s of the corpus", promotion.ID, term.Count(harmless, "harmless sample", "harmless samples")))
			}
			return emit(a, promotion, func(out *term.Stream, promotion audit.Promotion) {
				state := "is active now"
				if promotion.From == "" {
					state = "was active already"
				}
				out.Printf("%s %s: %s\n\n", out.Paint(term.Bold, promotion.ID), state, shownPath(lib, promotion.Path))
				printScores(out, []audit.Score{promotion.Score})
			})
		},
	}
	command.Flags().BoolVar(&noCommit, "no-commit", false, "write, but make no git commit")
	return command
}
