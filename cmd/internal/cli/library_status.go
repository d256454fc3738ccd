package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/check"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// statusRows is how many rows of each list the text shows; --json has them all.
const statusRows = 20

type libraryStatus struct {
	Library string `json:"library"`
	Exists  bool   `json:"exists"`
	check.Status
	Index index.State `json:"index"`
}

func newLibraryStatusCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "status",
		Short: "Show counts, what has expired, risks and the index's state",
		Long: `status reads every entry and shows what needs attention: expired and high-risk
entries, untrusted domains that several references link to, sources that have
been blocked since they were stored, and overrides that would loosen a source's tier.
It changes nothing.`,
		Example: `  refshelf library status
  refshelf library status --json`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			lib, err := a.openLibraryOrStore()
			if err != nil {
				return err
			}
			status := libraryStatus{Library: lib.Root, Exists: lib.Exists()}
			if status.Status, err = check.Survey(command.Context(), lib, time.Now(), nil, a.settings.Tiers...); err != nil {
				return err
			}
			if status.Index, err = status.Rescan(command.Context(), lib); err != nil {
				return err
			}
			for _, warning := range status.Warnings {
				a.warn(warning)
			}
			return emit(a, status, printLibraryStatus)
		},
	}
}

func printLibraryStatus(out *term.Stream, status libraryStatus) {
	if !status.Exists {
		out.Printf("There is no library at %s yet. %s\n", printable(status.Library), firstWriteHint)
		return
	}
	var kinds, risks []string
	for _, kind := range library.Kinds() {
		if count := status.Kinds[kind]; count > 0 {
			kinds = append(kinds, term.Count(count, string(kind), string(kind)+"s"))
		}
	}
	entries := strconv.Itoa(status.Entries)
	if len(kinds) > 0 {
		entries += " (" + strings.Join(kinds, ", ") + ")"
	}
	for risk := sanitize.High; risk >= sanitize.None; risk-- {
		risks = append(risks, fmt.Sprintf("%d %s", status.Risks[risk.String()], risk))
	}
	state := string(status.Index)
	if status.Index != index.Fresh {
		state = out.Paint(term.Warning, state) + "; run `refshelf library maintain --rebuild-index`"
	}
	for _, row := range [][2]string{
		{"Library", printable(status.Library)}, {"Entries", entries}, {"Expired", strconv.Itoa(len(status.Expired))},
		{"Risk", strings.Join(risks, ", ")}, {"Index", state},
	} {
		out.Printf("%s  %s\n", out.Paint(term.Bold, fmt.Sprintf("%-7s", row[0])), row[1])
	}

	printExpired(out, status.Expired)
	printStatusList(out, "High risk", status.HighRisk, func(name string) []string { return []string{name} },
		"`refshelf library show NAME` marks what was removed; --max-risk medium leaves these out of results.")
	printConverging(out, status.Converging)
	printStatusList(out, "Sources blocked since they were stored", status.Blocked,
		func(source check.Blocked) []string { return []string{source.Path, source.URL} },
		"Research the topic again with --scope deep, which replaces what was fetched and keeps your notes.")
	printStatusList(out, "Overrides that are ignored, as they would loosen a tier", status.Loosened, func(override trust.Override) []string {
		return []string{override.Host, fmt.Sprintf("%s instead of %s", override.Tier, override.Builtin), fmt.Sprintf("%s line %d", trust.OverridesFile, override.Line)}
	}, "Remove each line. If you trust the host, add it under `tiers:` in your settings.")
}

func printExpired(out *term.Stream, expired []check.Expired) {
	next := "`refshelf batch run --expired` renews them."
	if !slices.ContainsFunc(expired, func(entry check.Expired) bool { return library.IsMarkdown(entry.Path) }) {
		next = "Absorb them again with the tool that wrote the store, or raise their ttl_days."
	}
	printStatusList(out, "Expired", expired, func(entry check.Expired) []string {
		return []string{entry.Path, cmp.Or(entry.OtherVersion, "since "+entry.Since.Format(time.DateOnly)), strings.Join(entry.Topics, "; ")}
	}, next)
}

func printConverging(out *term.Stream, domains []check.Converging) {
	printStatusList(out, "Converging domains", domains, func(domain check.Converging) []string {
		var names []string
		for _, name := range domain.Paths[:min(len(domain.Paths), 3)] {
			names = append(names, library.Stem(name))
		}
		return []string{domain.Domain, term.Count(domain.Count, "reference", "references"), strings.Join(names, ", ")}
	}, "Add a domain to "+trust.BlockedFile+" to refuse it, or under `tiers:` in your settings as trusted.")
}

// printStatusList prints one titled list and its next step, or nothing if it is empty.
func printStatusList[Item any](out *term.Stream, title string, items []Item, cells func(Item) []string, next string) {
	if len(items) == 0 {
		return
	}
	var rows [][]string
	for _, item := range items[:min(len(items), statusRows)] {
		row := cells(item)
		for i := range row {
			row[i] = printable(row[i])
		}
		row[0] = "  " + row[0]
		rows = append(rows, row)
	}
	columns := make([]term.Column, len(rows[0]))
	columns[0].Keep = true
	out.Println("\n" + out.Paint(term.Bold, title))
	out.Table(columns, rows)
	if more := len(items) - len(rows); more > 0 {
		out.Printf("  and %d more; --json lists all\n", more)
	}
	out.Println(out.Paint(term.Dim, out.Wrap("  ", next)))
}
