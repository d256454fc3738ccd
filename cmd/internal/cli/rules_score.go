package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline/audit"
)

func (a *app) newRulesTestCommand() *cobra.Command {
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
			printText := func(out *term.Stream, report audit.TestReport) { a.printRulesTest(out, report, len(ids) == 0) }
			if failures := report.Failures(); failures > 0 {
				return emitFailed(a, report, printText, withSuggestion(fmt.Errorf("%s failed", term.Count(failures, "check", "checks")), "Correct the rules named above."))
			}
			return emit(a, report, printText)
		},
	}
}

func (a *app) printRulesTest(out *term.Stream, report audit.TestReport, all bool) {
	examples, failed := 0, 0
	for _, score := range report.Builtin {
		examples, failed = examples+score.Examples, failed+len(score.Failures)
		if a.verbose && len(score.Failures) == 0 {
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
