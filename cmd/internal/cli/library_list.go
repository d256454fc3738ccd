package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
)

func newListCommand(a *app) *cobra.Command {
	var request query.ListRequest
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
	command.Flags().IntVar(&request.Limit, "limit", 0, "the most entries to print (default: all)")
	command.Flags().BoolVarP(&long, "long", "l", false, "also show each entry's tags and source")
	addFilterFlags(a, command, &request.Filter)
	return readsLibrary(a, command, func(r *query.Reader, ctx context.Context, _ string) (query.ListResult, error) {
		result, err := r.List(ctx, request)
		if a.json {
			reply.AddLastCommits(ctx, r.Library(), result.Matches)
		}
		return result, err
	}, printed(a, func(out *term.Stream, result query.ListResult) { printList(out, result, long) }))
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
	out.Table(append(columns, term.Column{Keep: true}), rows, "DOMAIN", "KIND", "TITLE", "UPDATED")
	if more := result.Total - len(rows); more > 0 {
		out.Printf("… and %d more\n", more)
	}
}

// distinctNames returns each match's id, or its path where another has that id too.
func distinctNames(matches []query.Match) []string {
	bearers := map[string]int{}
	for _, match := range matches {
		bearers[match.ID]++
	}
	names := make([]string, len(matches))
	for i, match := range matches {
		if names[i] = match.ID; bearers[match.ID] > 1 {
			names[i] = match.Path
		}
	}
	return names
}
