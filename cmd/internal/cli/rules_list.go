package cli

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/rules"
)

// ruleList is the result of rules list. It leaves out patterns and samples:
// they are attack text, and the reader may be a model.
type ruleList struct {
	Rules []listedRule `json:"rules"`
}

type listedRule struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Category int    `json:"category"`
	Action   string `json:"action"`
	Risk     string `json:"risk"`
	Source   string `json:"source"`
	Path     string `json:"path,omitempty"`
	Examples int    `json:"examples"`
}

func (a *app) newRulesListCommand() *cobra.Command {
	var category int
	command := &cobra.Command{
		Use:   "list",
		Short: "List the rules in force: built in, and the library's active ones",
		Example: `  refshelf rules list
  refshelf rules list --category 8 --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("category") && (category < 1 || category > 10) {
				return usageErrorf("--category is a number from 1 to 10, not %d", category)
			}
			list, err := a.listRules(category)
			if err != nil {
				return err
			}
			return emit(a, list, printRuleList)
		},
	}
	command.Flags().IntVar(&category, "category", 0, "only the rules of category `N`, 1 to 10")
	return command
}

func (a *app) listRules(category int) (ruleList, error) {
	lib, err := a.openLibrary()
	if err != nil {
		return ruleList{}, err
	}
	sanitizer, err := lib.Sanitizer()
	if err != nil {
		return ruleList{}, err
	}
	own, problems := rules.LoadLibrary(lib.FS())
	for _, problem := range problems {
		a.warn(problem.Error())
	}
	all := rules.Builtin()
	slices.SortStableFunc(all, func(a, b rules.Rule) int { return cmp.Compare(a.Category, b.Category) })
	// A library's rules may be a stranger's text.
	for _, r := range own {
		r.Name, r.Source, r.Path = sanitizer.Line(r.Name).String(), sanitizer.Line(r.Source).String(), sanitizer.Line(r.Path).String()
		all = append(all, r)
	}
	list := ruleList{Rules: []listedRule{}}
	for _, r := range all {
		if category == 0 || r.Category == category {
			list.Rules = append(list.Rules, listedRule{r.ID, r.Name, r.Category, r.Action, r.Risk, r.Source, r.Path, len(r.Match) + len(r.NoMatch)})
		}
	}
	return list, nil
}

func printRuleList(out *term.Stream, list ruleList) {
	var rows [][]string
	for _, r := range list.Rules {
		origin := rules.SourceBuiltin
		if r.Path != "" {
			origin = "library"
		}
		rows = append(rows, []string{r.ID, strconv.Itoa(r.Category), r.Risk, r.Action, origin, r.Name})
	}
	out.Table([]term.Column{
		{Title: "rule", Keep: true}, {Title: "category", Right: true}, {Title: "risk"}, {Title: "action"}, {Title: "from"}, {Title: "finds"},
	}, rows)
}
