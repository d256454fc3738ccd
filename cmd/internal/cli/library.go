package cli

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

func newLibraryCommand(a *app) *cobra.Command {
	group := &cobra.Command{
		Use:   "library",
		Short: "Search, read and look after the library",
		Long:  "Without a command, library shows the entries and the latest date for each kind and domain.",
		Example: `  refshelf library
  refshelf library search "advisory locks" --explain
  refshelf library show advisory-locks`,
	}
	group.AddCommand(newSearchCommand(a), newListCommand(a), newShowCommand(a), newRelatedCommand(a), newContextCommand(a), newExportCommand(a),
		newLibraryAddCommand(a), newLibraryWriteCommand(a), newLibraryDeleteCommand(a),
		newLibraryStatusCommand(a), newLibraryVerifyCommand(a), newLibraryMaintainCommand(a))
	overview := func(r *query.Reader, ctx context.Context, _ string) (query.Overview, error) { return r.Overview(ctx) }
	return readsLibrary(a, group, overview, printed(a, printOverview))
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
	out.Table([]term.Column{{Title: "KIND", Keep: true}, {Title: "DOMAIN"}, {Title: "ENTRIES", Right: true}, {Title: "EXPIRED", Right: true}, {Title: "LATEST", Keep: true}},
		rows, "EXPIRED", "LATEST")
}

// readsLibrary makes command one that puts its arguments to the library, and prints the result.
func readsLibrary[Result query.Result](a *app, command *cobra.Command, question func(*query.Reader, context.Context, string) (Result, error), show func(Result) error) *cobra.Command {
	var options query.Options
	command.Flags().BoolVar(&options.RequireIndex, "require-index", false, "fail if the index is stale, missing or corrupt")
	command.Flags().BoolVar(&options.CheckIndex, "check-index", false, "also check every byte of the index")
	command.Flags().BoolVar(&options.TrustIndex, "trust-index", false, "don't compare each file with the index: quicker, and the state is unchecked")
	command.MarkFlagsMutuallyExclusive("check-index", "trust-index")
	command.RunE = func(command *cobra.Command, args []string) error {
		lib, err := a.openLibraryOrStore()
		if err != nil {
			return err
		}
		result, err := question(query.Open(lib, options), command.Context(), strings.Join(args, " "))
		if err != nil {
			return asBadUsage(err)
		}
		for _, warning := range result.ReadStatus().Warnings {
			a.warn(warning)
		}
		return show(result)
	}
	return command
}

// printed is the show of a result that needs nothing but emit.
func printed[Result any](a *app, printText func(*term.Stream, Result)) func(Result) error {
	return func(result Result) error { return emit(a, result, printText) }
}

// addFilterFlags declares FILTERS.
func addFilterFlags(a *app, command *cobra.Command, filter *query.Filter) {
	flags := command.Flags()
	flags.StringVar((*string)(&filter.Kind), "kind", "", "only this `kind`: reference, type-profile, experience, pattern, prompt, skill, agent or document")
	flags.StringVar(&filter.Domain, "domain", "", "only this `domain`")
	flags.StringVar(&filter.Type, "type", "", "only this task `type`")
	flags.StringSliceVar(&filter.Tags, "tags", nil, "only entries with all these `tags`")
	flags.Func("since", "only entries updated on or after this `date`", func(text string) (err error) {
		filter.Since, err = query.ParseSince(text)
		return err
	})
	flags.BoolVar(&filter.Expired, "expired", false, "only expired entries")
	addMaxRiskFlag(command, &filter.MaxRisk, "entries")
	var kinds []string
	for _, kind := range library.Kinds() {
		kinds = append(kinds, string(kind))
	}
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp)) // Defined just above.
	for flag, key := range map[string]index.Key{"domain": index.ByDomain, "type": index.ByType, "tags": index.ByTag} {
		_ = command.RegisterFlagCompletionFunc(flag, completeValues(a, key))
	}
}

func correctionLine(c query.Correction) string {
	return fmt.Sprintf("No entry has %q; searched for %q instead.", c.Word, c.Used)
}

// completeValues offers the library's ids, domains, types or tags. A command takes one id.
func completeValues(a *app, key index.Key) cobra.CompletionFunc {
	return func(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := ""
		if key == index.ByTag {
			earlier = typed[:strings.LastIndexByte(typed, ',')+1]
		}
		var values []string
		if lib, err := a.openLibraryOrStore(); err == nil && (key != index.ByID || len(args) == 0) { // A shell has nowhere to show an error.
			values, _ = query.Open(lib, query.Options{}).Values(command.Context(), key, typed[len(earlier):])
		}
		for i := range values {
			values[i] = earlier + values[i]
		}
		return values, cobra.ShellCompDirectiveNoFileComp
	}
}

// cautions returns the painted words that warn of an entry.
func cautions(out *term.Stream, expired bool, otherVersion string, schemaValid, hasNotes bool, risk sanitize.Risk) (words []string) {
	if otherVersion != "" {
		words = append(words, out.Paint(term.Warning, "expired: "+otherVersion))
	} else if expired {
		words = append(words, out.Paint(term.Warning, "expired"))
	}
	if hasNotes {
		words = append(words, out.Paint(term.Warning, "unverified note"))
	}
	switch risk {
	case sanitize.High:
		words = append(words, out.Paint(term.Bad, "risk high"))
	case sanitize.Medium:
		words = append(words, out.Paint(term.Warning, "risk medium"))
	}
	if !schemaValid {
		words = append(words, out.Paint(term.Warning, "schema invalid"))
	}
	return words
}

func dayOf(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Format(time.DateOnly)
}

// noMatches is the annotation of a command whose JSON has these lists even when it fails.
func noMatches() map[string]string {
	return map[string]string{failedJSON: `{"matches":[],"related":[]}`}
}
