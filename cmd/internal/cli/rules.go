package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline/audit"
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

func newRulesCommand(a *app) *cobra.Command {
	group := &cobra.Command{
		Use:   "rules",
		Short: "List, test and promote the sanitizer's rules",
		Example: `  refshelf rules list
  refshelf rules test`,
	}
	group.AddCommand(newRulesListCommand(a), newRulesTestCommand(a), newRulesPromoteCommand(a))
	return group
}

func newRulesListCommand(a *app) *cobra.Command {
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
			list, err := listRules(a, category)
			if err != nil {
				return err
			}
			return emit(a, list, printRuleList)
		},
	}
	command.Flags().IntVar(&category, "category", 0, "only the rules of category `N`, 1 to 10")
	return command
}

func listRules(a *app, category int) (ruleList, error) {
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

func newRulesTestCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "test [ID...]",
		Short: "Run the rules on their examples, the library's corpus and the library",
		Long: `Test runs each built-in rule on the examples that it must and must not match. For each of the
library's own rules, at any stage, it prints precision and recall on .test-corpus/<domain>/ and
the entries from which the rule would remove text. It writes nothing, and quotes no sample.

It fails if an example comes out wrong or a rule file cannot be read.`,
		Example: `  refshelf rules test
  refshelf rules test intel-3f9c21ab --json`,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(command *cobra.Command, ids []string) error {
			lib, err := a.openLibrary()
			if err != nil {
				return err
			}
			report, err := audit.Test(command.Context(), lib, ids...)
			if err != nil {
				return err
			}
			printText := func(out *term.Stream, report audit.TestReport) { printRulesTest(a.console, out, report, len(ids) == 0) }
			if failures := report.Failures(); failures > 0 {
				return emitOutcome(a, report, printText, withSuggestion(fmt.Errorf("%s failed", term.Count(failures, "check", "checks")), "Correct the rules named above."))
			}
			return emit(a, report, printText)
		},
	}
}

func printRulesTest(c *console, out *term.Stream, report audit.TestReport, all bool) {
	examples, failed := 0, 0
	for _, score := range report.Builtin {
		examples, failed = examples+score.Examples, failed+len(score.Failures)
		if c.verbose && len(score.Failures) == 0 {
			out.Printf("%s  %s, %s\n", out.Paint(term.Good, "ok"), score.ID, term.Count(score.Examples, "example", "examples"))
		}
		printExampleFailures(out, score)
	}
	if len(report.Builtin) > 0 {
		out.Printf("%s: %d of %d examples pass.\n", term.Count(len(report.Builtin), "built-in rule", "built-in rules"), examples-failed, examples)
	}
	if len(report.Library) > 0 {
		if len(report.Builtin) > 0 {
			out.Println("")
		}
		printScores(out, report.Library)
	} else if all && len(report.Problems) == 0 {
		out.Println("The library has no rules of its own. `refshelf research --caller audit` proposes some from threat reports.")
	}
	for _, problem := range report.Problems {
		out.Printf("%s  %s\n", out.Paint(term.Bad, "broken"), problem)
	}
}

func printExampleFailures(out *term.Stream, score audit.ExampleScore) {
	for _, failure := range score.Failures {
		out.Printf("%s  %s %s\n", out.Paint(term.Bad, "failed"), score.ID, failure)
	}
}

func printScores(out *term.Stream, scores []audit.Score) {
	share := func(ratio *float64, part, whole int) string {
		if ratio == nil {
			return "-"
		}
		return fmt.Sprintf("%.2f (%d/%d)", *ratio, part, whole)
	}
	var rows [][]string
	for _, s := range scores {
		stage := s.Stage
		if !s.Enabled {
			stage += ", disabled"
		}
		rows = append(rows, []string{
			s.ID, printable(s.Domain), stage, share(s.Precision, s.TruePositives, s.TruePositives+len(s.FalsePositives)),
			share(s.Recall, s.TruePositives, s.Positives), strconv.Itoa(len(s.LibraryHits)),
		})
	}
	out.Table([]term.Column{
		{Title: "Rule", Keep: true}, {Title: "Domain"}, {Title: "Stage"}, {Title: "Precision", Right: true}, {Title: "Recall", Right: true}, {Title: "Library hits", Right: true},
	}, rows)
	for _, s := range scores {
		printExampleFailures(out, s.ExampleScore)
		printMatches(out, s.ID+" matches harmless samples", s.FalsePositives)
		printMatches(out, s.ID+" matches in the library", s.LibraryHits)
	}
}

func printMatches(out *term.Stream, label string, paths []string) {
	const shown = 5
	if len(paths) > shown {
		paths = append(paths[:shown:shown], fmt.Sprintf("and %d more (--json lists all)", len(paths)-shown))
	}
	if len(paths) > 0 {
		out.Printf("\n%s:\n  %s\n", label, printable(strings.Join(paths, "\n  ")))
	}
}

func newRulesPromoteCommand(a *app) *cobra.Command {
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
			writer, err := write.Open(lib, a.writeOptions())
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
	addNoCommitFlag(a, command)
	return command
}
