package cli

import (
	"cmp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
)

func (a *app) newListCommand() *cobra.Command {
	var options query.Options
	var limit int
	command := &cobra.Command{
		Use:   "list",
		Short: "List entries, newest first",
		Example: `  refshelf library list --limit 20
  refshelf library list --kind reference --expired
  refshelf library list --domain design --tags dark,minimal --json`,
		Args: cobra.NoArgs,
	}
	command.Flags().IntVar(&limit, "limit", 0, "the most entries to print (default: all)")
	filter := a.addFilterFlags(command)
	addIndexFlags(command, &options)
	command.RunE = func(command *cobra.Command, _ []string) error {
		if err := requirePositive(command, "limit", limit); err != nil {
			return err
		}
		result, err := ask(a, options, func(r *query.Reader) (query.ListResult, error) {
			return r.List(command.Context(), query.ListRequest{Limit: limit, Filter: filter()})
		})
		if err != nil {
			return err
		}
		a.reportStatus(result.Status)
		return emit(a, result, printList)
	}
	return command
}

func printList(out *term.Stream, result query.ListResult) {
	if len(result.Matches) == 0 {
		out.Println(printable(result.Suggestion))
		return
	}
	var rows [][]string
	for i, name := range distinctNames(result.Matches) {
		match := result.Matches[i]
		rows = append(rows, []string{out.Paint(term.Accent, name), string(match.Kind), cmp.Or(match.Domain, "-"), dayOf(match.Updated),
			match.Title, strings.Join(cautions(out, match.Expired, match.SchemaValid, match.Risk), ", ")})
	}
	printTable(out, []term.Column{{Title: "NAME", Keep: true}, {Title: "KIND", Keep: true}, {Title: "DOMAIN"}, {Title: "UPDATED", Keep: true}, {Title: "TITLE"}, {Keep: true}},
		rows, "DOMAIN", "KIND", "TITLE", "UPDATED")
	if more := result.Total - len(rows); more > 0 {
		out.Printf("… and %d more\n", more)
	}
}
