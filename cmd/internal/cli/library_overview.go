package cli

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/query"
)

// addOverview makes the library group, run without a command, show the overview.
func (a *app) addOverview(group *cobra.Command) {
	var options query.Options
	addIndexFlags(group, &options)
	group.RunE = func(command *cobra.Command, _ []string) error {
		overview, err := ask(a, options, func(r *query.Reader) (query.Overview, error) { return r.Overview(command.Context()) })
		if err != nil {
			return err
		}
		a.reportStatus(overview.Status)
		return emit(a, overview, printOverview)
	}
}

func printOverview(out *term.Stream, overview query.Overview) {
	if overview.Entries == 0 {
		out.Println(overview.Suggestion)
		return
	}
	out.Printf("%s: %s, index %s\n\n", printable(overview.Library), term.Count(overview.Entries, "entry", "entries"), overview.Index)
	var rows [][]string
	for _, group := range overview.Groups {
		rows = append(rows, []string{string(group.Kind), cmp.Or(group.Domain, "-"), strconv.Itoa(group.Entries), strconv.Itoa(group.Expired), dayOf(group.Latest)})
	}
	printTable(out, []term.Column{{Title: "KIND", Keep: true}, {Title: "DOMAIN"}, {Title: "ENTRIES", Right: true}, {Title: "EXPIRED", Right: true}, {Title: "LATEST", Keep: true}},
		rows, "EXPIRED", "LATEST")
}
