package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
)

func (a *app) newRelatedCommand() *cobra.Command {
	var options query.Options
	command := &cobra.Command{
		Use:               "related NAME",
		Short:             "Show what an entry points to, and what points to it",
		Long:              "Each edge says where it came from: front matter, a link in a body, a task's use, or the relations file.",
		Example:           `  refshelf library related go-context-cancellation`,
		Args:              needsWords("an entry's name"),
		ValidArgsFunction: a.completeEntryName,
		RunE: func(command *cobra.Command, args []string) error {
			result, err := ask(a, options, func(r *query.Reader) (query.RelatedResult, error) {
				return r.Related(command.Context(), strings.Join(args, " "))
			})
			if err != nil {
				return err
			}
			a.reportStatus(result.Status)
			return emit(a, result, printRelated)
		},
	}
	addIndexFlags(command, &options)
	return command
}

func printRelated(out *term.Stream, result query.RelatedResult) {
	out.Printf("%s  %s\n", out.Paint(term.Bold, result.ID), out.Paint(term.Dim, result.Path))
	var rows [][]string
	add := func(direction string, edges []query.Edge) {
		for _, edge := range edges {
			title := edge.Title
			if edge.Path == "" && edge.Provenance != query.FromTask {
				title = out.Paint(term.Dim, "(not in the library)")
			}
			rows = append(rows, []string{direction, edge.Relation, out.Paint(term.Accent, edge.ID), edge.Provenance, title})
		}
	}
	add("out", result.Out)
	add("in", result.In)
	if len(rows) == 0 {
		out.Println(result.Suggestion)
		return
	}
	out.Println("")
	printTable(out, []term.Column{{Title: "EDGE"}, {Title: "RELATION", Keep: true}, {Title: "NAME", Keep: true}, {Title: "FROM", Keep: true}, {Title: "TITLE"}},
		rows, "TITLE", "FROM")
}
