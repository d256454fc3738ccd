package cli

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
)

func newSearchCommand(a *app) *cobra.Command {
	var request query.SearchRequest
	command := &cobra.Command{
		Use:   "search QUERY",
		Short: "Find the entries that best match a query",
		Long: `Entries that hold more of the words rank higher. "A phrase", prefix*, and
upper-case AND, OR and NOT narrow the search; anything malformed is plain words.
Coverage, 0 to 10, says whether an entry is about the whole query.`,
		Example: `  refshelf library search "advisory locks"
  refshelf library search '"context deadline" NOT grpc' --explain
  refshelf library search retry --rank ladder --kind reference --since 2026-01-01`,
		Annotations:       noMatches(),
		Args:              needsWords("a query"),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	flags := command.Flags()
	flags.StringVar((*string)(&request.Rank), "rank", string(query.Relevance), "the `ranking`: relevance, ladder or keywords")
	flags.BoolVar(&request.Explain, "explain", false, "print each term, field and factor of a score")
	flags.BoolVar(&request.Expand, "expand", false, "add terms from the best hits, and print them")
	flags.IntVar(&request.Limit, "limit", query.DefaultLimit, "the most matches to print")
	flags.BoolVar(&request.NoRecommend, "no-recommend", false, "leave out the entries related to the matches")
	addFilterFlags(a, command, &request.Filter)
	return readsLibrary(a, command, func(r *query.Reader, ctx context.Context, words string) (query.SearchResult, error) {
		request.Query = words
		result, err := r.Search(ctx, request)
		if a.json { // The text does not show what git is asked for.
			reply.AddLastCommits(ctx, r.Library(), result.Matches)
		}
		return result, err
	}, printed(a, printSearch))
}

func printSearch(out *term.Stream, result query.SearchResult) {
	for _, correction := range result.Corrections {
		out.Println(correctionLine(correction))
	}
	if len(result.Expansion) > 0 {
		out.Println("Expanded with: " + strings.Join(result.Expansion, ", "))
	}
	if len(result.Matches) == 0 {
		out.Println(printable(result.Suggestion))
		return
	}
	indent := strings.Repeat(" ", len(strconv.Itoa(len(result.Matches)))+2)
	for i, match := range result.Matches {
		if i+len(result.Corrections)+len(result.Expansion) > 0 {
			out.Println("")
		}
		heading := fmt.Sprintf("%*d. %s", len(indent)-2, i+1, out.Paint(term.Bold, match.Title))
		out.Println(out.Fit(strings.Join(append([]string{heading}, cautions(out, match.Expired, match.OtherVersion, match.SchemaValid, match.HasNotes, match.Risk)...), "  ")))
		out.Println(indent + out.Paint(term.Accent, match.Path))
		out.Println(out.Wrap(indent, out.Paint(term.Dim, matchFacts(result.Rank, match))))
		if match.Snippet != "" {
			out.Println(out.Wrap(indent, out.Highlight(match.Snippet, match.Highlights)))
		}
		if match.Explanation != nil {
			printExplanation(out, indent, result.Rank, match)
		}
	}
	if len(result.Related) > 0 {
		out.Println("\n" + out.Paint(term.Bold, "Related"))
		var rows [][]string
		for _, near := range result.Related {
			rows = append(rows, []string{"", near.ID, near.Title, fmt.Sprintf("%s from %s (%s)", term.Count(near.Distance, "step", "steps"), near.Via, near.Provenance)})
		}
		out.Table([]term.Column{{}, {Keep: true}, {}, {}}, rows)
	}
}

func matchFacts(rank query.Ranking, match query.Match) string {
	facts := []string{string(match.Kind), "matched " + match.MatchedField}
	switch rank {
	case query.Relevance:
		facts = append(facts, fmt.Sprintf("score %.2f", match.Score))
	case query.Keywords:
		facts = append(facts, fmt.Sprintf("score %.0f %s%s", match.Score, strings.Repeat("★", match.Stars), strings.Repeat("☆", 5-match.Stars)))
	}
	return strings.Join(append(facts, fmt.Sprintf("coverage %g", match.Coverage), dayOf(match.Updated)), " · ")
}

func printExplanation(out *term.Stream, indent string, rank query.Ranking, match query.Match) {
	line := func(figure, format string, args ...any) {
		out.Printf("%s%8s  %s\n", indent, figure, fmt.Sprintf(format, args...))
	}
	why := match.Explanation
	for _, t := range why.Terms {
		figure := fmt.Sprintf("+ %.2f", t.Score)
		if rank != query.Relevance {
			line(figure, "%s in %s", t.Term, t.Field)
			continue
		}
		line(figure, "%s in %s: %d of %s, idf %.2f, field weight %g, query weight %.2g",
			t.Term, t.Field, t.Count, term.Count(t.FieldLength, "word", "words"), t.IDF, t.FieldWeight, t.QueryWeight)
	}
	for _, factor := range why.Factors {
		line(fmt.Sprintf("× %.2f", factor.Value), "%s: %s", factor.Name, factor.Reason)
	}
	if why.ExactBonus > 0 {
		line(fmt.Sprintf("+ %.2f", why.ExactBonus), "the query is its %s, which puts it first", match.MatchedField)
	}
}

func newContextCommand(a *app) *cobra.Command {
	var request query.ContextRequest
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
	command.Flags().IntVar(&request.Budget, "budget", query.DefaultBudget, "the most `tokens` to print")
	addFilterFlags(a, command, &request.Filter)
	return readsLibrary(a, command, func(r *query.Reader, ctx context.Context, words string) (query.ContextResult, error) {
		request.Query = words
		return r.Context(ctx, request)
	}, printed(a, func(out *term.Stream, result query.ContextResult) {
		// Remarks go to stderr, where they cost none of the budget.
		for _, correction := range result.Corrections {
			a.note("%s", correctionLine(correction))
		}
		if result.Confidence != pipeline.Strong || result.Text == "" {
			a.note("%s", result.Suggestion)
		}
		out.Printf("%s", result.Text)
	}))
}
