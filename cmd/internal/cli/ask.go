package cli

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
)

func newAskCommand(a *app) *cobra.Command {
	var request pipeline.AskRequest
	command := &cobra.Command{
		Use:   "ask QUESTION",
		Short: "Answer a question with passages from documentation",
		Long: `Ask looks in the library, then in the manuals on this machine, and goes to the network only
without a strong answer. With no package named, it searches the project's direct dependencies and
its language's standard library. It never writes to the library.

The answer's confidence is strong, weak (these are the nearest passages) or none. Each section
has an id in brackets, for read.`,
		Example: `  refshelf ask --offline "how do I read a file line by line in go"
  refshelf ask "add an index without blocking writes" --site https://www.postgresql.org/docs/current/
  refshelf ask "turn a string into a date" --in zod --also "coerce date"`,
		Args:              needsWords("a question"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, args []string) error {
			request.Question = strings.Join(args, " ")
			return emitAnswer(a, func(r *pipeline.Researcher) (pipeline.Answer, error) { return r.Ask(command.Context(), request) })
		},
	}
	flags := command.Flags()
	flags.StringArrayVar(&request.In, "in", nil, "look only in this `PACKAGE[@VERSION]` or cached manual (repeatable)")
	flags.StringArrayVar(&request.Sources, "source", nil, "look only in this `URL or file` (repeatable)")
	flags.StringArrayVar(&request.Sites, "site", nil, "look only in this documentation `site or folder` (repeatable)")
	flags.StringArrayVar(&request.Also, "also", nil, "another `wording` of the question (repeatable)")
	flags.IntVar(&request.Budget, "budget", pipeline.DefaultAskBudget, "the most `tokens` to print, of 4 bytes each")
	addOfflineFlag(a, command)
	addMaxRiskFlag(command, &request.MaxRisk, "passages")
	flags.BoolVar(&request.Explain, "explain", false, "account for each passage's score")
	return command
}

func newReadCommand(a *app) *cobra.Command {
	var request pipeline.ReadRequest
	command := &cobra.Command{
		Use:               "read ID...",
		Short:             "Print the sections that an answer named",
		Long:              "Read prints each section with those under it, as far as the budget goes, and names the rest. It makes no request.",
		Example:           "  refshelf read 3f9a0k2m7x --budget 4000",
		Args:              needsWords("the id of a section"),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, ids []string) error {
			request.IDs, a.settings.Offline = ids, true
			return emitAnswer(a, func(r *pipeline.Researcher) (pipeline.Answer, error) { return r.Read(command.Context(), request) })
		},
	}
	command.Flags().IntVar(&request.Budget, "budget", pipeline.DefaultAskBudget, "the most `tokens` to print, of 4 bytes each")
	addMaxRiskFlag(command, &request.MaxRisk, "passages")
	return command
}

func emitAnswer(a *app, find func(*pipeline.Researcher) (pipeline.Answer, error)) error {
	lib, err := a.openLibraryOrStore()
	if err != nil {
		return err
	}
	researcher, err := pipeline.New(lib, a.pipelineConfig())
	if err != nil {
		return err
	}
	defer researcher.Close()
	answer, err := find(researcher)
	if err != nil {
		return asBadUsage(err)
	}
	return emit(a, answer, a.printAnswer)
}

// printAnswer puts its remarks on stderr, where they cost none of the budget.
func (c *console) printAnswer(out *term.Stream, answer pipeline.Answer) {
	out.Printf("%s", answer.Text)
	for _, passage := range answer.Passages {
		if len(passage.Explain) == 0 {
			continue
		}
		var factors []string
		for _, factor := range passage.Explain {
			factors = append(factors, fmt.Sprintf("%s %.3g", factor.Name, factor.Value))
		}
		out.Printf("[%s] %s: %.3g = %s\n", passage.ID, passage.Heading, passage.Score, strings.Join(factors, " × "))
	}
	c.note("%s", strings.TrimSpace(fmt.Sprintf("Confidence: %s. %s", answer.Confidence, answer.Suggestion)))
}
