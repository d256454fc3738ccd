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
	var long bool
	command := &cobra.Command{
		Use:   "list",
		Short: "List entries, newest first",
		Example: `  refshelf library list --limit 20 --long
  refshelf library list --kind reference --expired
  refshelf library list --domain design --tags dark,minimal --json`,
		Annotations: noMatches(),
		Args:        cobra.NoArgs,
	}
	command.Flags().IntVar(&limit, "limit", 0, "the most entries to print (default: all)")
	command.Flags().BoolVarP(&long, "long", "l", false, "also show each entry's tags and source")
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
		a.addLastCommits(command.Context(), result.Matches)
		a.reportStatus(result.Status)
		return emit(a, result, func(out *term.Stream, result query.ListResult) { printList(out, result, long) })
	}
	return command
}

func printList(out *term.Stream, result query.ListResult, long bool) {
	if len(result.Matches) == 0 {
		out.Println(printable(result.Suggestion))
		return
	}
	var rows [][]string
	for i, name := range distinctNames(result.Matches) {
		match := result.Matches[i]
		row := []string{out.Paint(term.Accent, name), string(match.Kind), cmp.Or(match.Domain, "-"), dayOf(match.Updated), match.Title}
		if long {
			row = append(row, cmp.Or(strings.Join(match.Tags, ", "), "-"), cmp.Or(match.Source, "-"))
		}
		rows = append(rows, append(row, strings.Join(cautions(out, match.Expired, match.OtherVersion, match.SchemaValid, match.HasNotes, match.Risk), ", ")))
	}
	columns := []term.Column{{Title: "NAME", Keep: true}, {Title: "KIND", Keep: true}, {Title: "DOMAIN"}, {Title: "UPDATED", Keep: true}, {Title: "TITLE"}}
	if long {
		columns = append(columns, term.Column{Title: "TAGS"}, term.Column{Title: "SOURCE"})
	}
	printTable(out, append(columns, term.Column{Keep: true}), rows, "DOMAIN", "KIND", "TITLE", "UPDATED")
	if more := result.Total - len(rows); more > 0 {
		out.Printf("… and %d more\n", more)
	}
}
