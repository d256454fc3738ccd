package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

// addIndexFlags declares the flags of every command that reads through the index.
func addIndexFlags(command *cobra.Command, options *query.Options) {
	command.Flags().BoolVar(&options.RequireIndex, "require-index", false, "fail if the index is stale, missing or corrupt")
	command.Flags().BoolVar(&options.CheckIndex, "check-index", false, "also check every byte of the index")
	command.Flags().BoolVar(&options.TrustIndex, "trust-index", false, "don't compare each file with the index: quicker, and the state is unchecked")
	command.MarkFlagsMutuallyExclusive("check-index", "trust-index")
}

// addFilterFlags declares FILTERS, and returns the function that reads them.
func (a *app) addFilterFlags(command *cobra.Command) func() query.Filter {
	var filter query.Filter
	var maxRisk riskFlag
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
	flags.Var(&maxRisk, "max-risk", "leave out entries above this risk: none, low, medium or high")
	var kinds []string
	for _, kind := range library.Kinds() {
		kinds = append(kinds, string(kind))
	}
	_ = command.RegisterFlagCompletionFunc("kind", cobra.FixedCompletions(kinds, cobra.ShellCompDirectiveNoFileComp)) // Defined just above.
	for flag, key := range map[string]index.Key{"domain": index.ByDomain, "type": index.ByType, "tags": index.ByTag} {
		_ = command.RegisterFlagCompletionFunc(flag, a.completeValues(key))
	}
	return func() query.Filter {
		filter.MaxRisk = maxRisk.risk
		return filter
	}
}

// requirePositive refuses a zero that was typed; package query takes zero for its default.
func requirePositive(command *cobra.Command, flag string, value int) error {
	if command.Flags().Changed(flag) && value <= 0 {
		return usageErrorf("--%s must be a positive number", flag)
	}
	return nil
}

// needsWords is the Args check of a command whose arguments are joined into one.
func needsWords(what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if strings.TrimSpace(strings.Join(args, "")) == "" {
			return usageErrorf("%s needs %s", command.Name(), what)
		}
		return nil
	}
}

// ask puts one question to the library.
func ask[Result any](a *app, options query.Options, question func(*query.Reader) (Result, error)) (result Result, err error) {
	lib, err := a.openLibraryOrStore()
	if err != nil {
		return result, err
	}
	result, err = question(query.Open(lib, options))
	if errors.Is(err, query.ErrBadRequest) {
		err = usageErrorf("%w", err)
	}
	return result, err
}

// reportStatus prints a result's warnings.
func (a *app) reportStatus(status query.Status) {
	for _, warning := range status.Warnings {
		a.warn(warning)
	}
}

func correctionLine(c query.Correction) string {
	return fmt.Sprintf("No entry has %q; searched for %q instead.", c.Word, c.Used)
}

// completeEntryName offers the library's ids for a command's one argument.
func (a *app) completeEntryName(command *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return a.completeValues(index.ByID)(command, args, typed)
}

// completeValues offers the library's ids, domains, types or tags.
func (a *app) completeValues(key index.Key) cobra.CompletionFunc {
	return func(command *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
		earlier := ""
		if key == index.ByTag {
			earlier = typed[:strings.LastIndexByte(typed, ',')+1]
		}
		// A shell has nowhere to show an error.
		values, _ := ask(a, query.Options{}, func(r *query.Reader) ([]string, error) {
			return r.Values(command.Context(), key, typed[len(earlier):])
		})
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

// addLastCommits asks git only for JSON, as the text does not show its answer.
func (a *app) addLastCommits(ctx context.Context, matches []query.Match) {
	if !a.json {
		return
	}
	if lib, err := a.openLibraryOrStore(); err == nil {
		reply.AddLastCommits(ctx, lib, matches)
	}
}

// noMatches is the annotation of a command whose JSON has these lists even when it fails.
func noMatches() map[string]string {
	return map[string]string{failedJSON: `{"matches":[],"related":[]}`}
}
