package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
)

func (a *app) newContextCommand() *cobra.Command {
	var options query.Options
	var budget int
	command := &cobra.Command{
		Use:   "context QUERY",
		Short: "Print the best passages for a query, cited, within a token budget",
		Long: `The passages of several entries, ranked as ask ranks them, each entry's inside an
<external-reference> wrapper. A token is 4 bytes, and stdout never exceeds the budget.`,
		Example: `  refshelf library context "how to cancel a context" --budget 1500
  refshelf library context "retry backoff" --max-risk low`,
		Args:              needsWords("a query"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	command.Flags().IntVar(&budget, "budget", query.DefaultBudget, "the most `tokens` to print")
	filter := a.addFilterFlags(command)
	addIndexFlags(command, &options)
	command.RunE = func(command *cobra.Command, args []string) error {
		if err := requirePositive(command, "budget", budget); err != nil {
			return err
		}
		result, err := ask(a, options, func(r *query.Reader) (query.ContextResult, error) {
			return r.Context(command.Context(), query.ContextRequest{Query: strings.Join(args, " "), Budget: budget, Filter: filter()})
		})
		if err != nil {
			return err
		}
		// Remarks go to stderr, where they cost none of the budget.
		a.reportStatus(result.Status)
		return emit(a, result, func(out *term.Stream, result query.ContextResult) {
			for _, correction := range result.Corrections {
				a.note("%s", correctionLine(correction))
			}
			if result.Confidence != pipeline.Strong || result.Text == "" {
				a.note("%s", result.Suggestion)
			}
			out.Printf("%s", result.Text)
		})
	}
	return command
}
