package cli

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/query"
	"github.com/refshelf/refshelf/sanitize"
)

func newShowCommand(a *app) *cobra.Command {
	return readsLibrary(a, &cobra.Command{
		Use:   "show NAME",
		Short: "Print one entry, sanitized",
		Long:  "NAME is an entry's id, title or path, in any case.",
		Example: `  refshelf library show go-context-cancellation
  refshelf library show design/stripe.yaml --json`,
		Args:              needsWords("an entry's name"),
		ValidArgsFunction: completeValues(a, index.ByID),
	}, (*query.Reader).Show, printed(a, printShow))
}

func printShow(out *term.Stream, entry query.ShowResult) {
	out.Println(strings.Join(append([]string{out.Paint(term.Bold, entry.Title)}, cautions(out, entry.Expired, entry.OtherVersion, entry.SchemaValid, entry.HasNotes, entry.Risk)...), "  "))
	for _, fact := range [][2]string{{"kind", string(entry.Kind)}, {"path", entry.Path}, {"hash", entry.Hash}, {"updated", dayOf(entry.Updated)}, {"expires", dayOf(entry.Expires)}} {
		if fact[1] != "" {
			out.Printf("%s %s\n", out.Paint(term.Dim, fmt.Sprintf("%-8s", fact[0]+":")), fact[1])
		}
	}
	var text strings.Builder
	for _, field := range entry.Meta.Items {
		if !library.IsMarkdown(entry.Path) || !isBookkeeping(field) {
			layOut(out, &text, field, "", field.Key+":")
		}
	}
	content := strings.TrimSpace(text.String() + "\n" + strings.Trim(entry.Body, "\n"))
	out.Println("\n" + sanitize.Wrap(entry.Path, entry.Risk, content))
	if len(entry.Similar) > 0 {
		names := distinctNames(append([]query.Match{{ID: entry.ID}}, entry.Similar...))[1:]
		out.Println("\n" + out.Wrap("", "Similar: "+strings.Join(names, ", ")))
	}
}

// isBookkeeping is true for the front matter that would bury a reference's text. --json has it.
func isBookkeeping(field query.Value) bool {
	return field.Text == "" && len(field.Items) == 0 || slices.Contains([]string{
		"format", "title", "topic", "external", "sanitized", "status", "fetched_at", "last_verified_at", "staleness_threshold_days", "injection_risk",
		"content_hash_original", "content_hash_sanitized", "outbound_domains", "provenance", "consulted", "sections", "quotations", "adopted",
	}, field.Key)
}

// layOut writes a stored value, whatever its shape, after its label.
func layOut(out *term.Stream, text *strings.Builder, value query.Value, indent, label string) {
	text.WriteString(indent + out.Paint(term.Accent, label))
	isShort := func(item query.Value) bool {
		return item.Shape >= query.String && len(item.Text) <= 30 && !strings.ContainsAny(item.Text, ",\n")
	}
	switch {
	case value.Shape >= query.String:
		text.WriteString(" " + swatch(out, value.Text) + strings.ReplaceAll(strings.TrimSpace(value.Text), "\n", "\n"+indent+"  ") + "\n")
	case value.Shape == query.Sequence && !slices.ContainsFunc(value.Items, func(item query.Value) bool { return !isShort(item) }):
		var items []string
		for _, item := range value.Items {
			items = append(items, " "+swatch(out, item.Text)+item.Text)
		}
		text.WriteString(strings.Join(items, ",") + "\n")
	default:
		var nested strings.Builder
		for _, item := range value.Items {
			itemLabel := "-"
			if value.Shape == query.Mapping {
				itemLabel = item.Key + ":"
			}
			layOut(out, &nested, item, indent+"  ", itemLabel)
		}
		if label == "-" && nested.Len() > 0 {
			text.WriteString(strings.TrimPrefix(nested.String(), indent+" "))
		} else {
			text.WriteString("\n" + nested.String())
		}
	}
}

// swatch returns a block of the colour that text names as #rgb, #rrggbb or rgb(), or "".
func swatch(out *term.Stream, text string) string {
	if digits, ok := strings.CutPrefix(text, "#"); ok {
		if len(digits) == 3 || len(digits) == 4 {
			digits = strings.Repeat(digits[:1], 2) + strings.Repeat(digits[1:2], 2) + strings.Repeat(digits[2:3], 2)
		}
		if rgb, err := hex.DecodeString(digits); err == nil && (len(rgb) == 3 || len(rgb) == 4) {
			return out.Swatch(rgb[0], rgb[1], rgb[2])
		}
	}
	var red, green, blue uint8
	spaced := strings.NewReplacer("rgba(", "rgb ", "rgb(", "rgb ", ",", " ").Replace(strings.ToLower(text))
	if _, err := fmt.Sscanf(spaced, "rgb %d %d %d", &red, &green, &blue); err == nil {
		return out.Swatch(red, green, blue)
	}
	return ""
}

func newRelatedCommand(a *app) *cobra.Command {
	return readsLibrary(a, &cobra.Command{
		Use:               "related NAME",
		Short:             "Show what an entry points to, and what points to it",
		Long:              "Each edge says where it came from: front matter, a link in a body, a task's use, or the relations file.",
		Example:           `  refshelf library related go-context-cancellation`,
		Args:              needsWords("an entry's name"),
		ValidArgsFunction: completeValues(a, index.ByID),
	}, (*query.Reader).Related, printed(a, printRelated))
}

func printRelated(out *term.Stream, result query.RelatedResult) {
	out.Printf("%s  %s\n", out.Paint(term.Bold, result.ID), out.Paint(term.Dim, result.Path))
	var rows [][]string
	add := func(direction string, edges []query.Edge) {
		for _, edge := range edges {
			title := edge.Title
			if edge.Path == "" && edge.Provenance != query.FromTask {
				title = out.Paint(term.Dim, "(not in the library)")
			}
			rows = append(rows, []string{direction, edge.Relation, out.Paint(term.Accent, edge.ID), edge.Provenance, title})
		}
	}
	add("out", result.Out)
	add("in", result.In)
	if len(rows) == 0 {
		out.Println(result.Suggestion)
		return
	}
	out.Println("")
	out.Table([]term.Column{{Title: "EDGE"}, {Title: "RELATION", Keep: true}, {Title: "NAME", Keep: true}, {Title: "FROM", Keep: true}, {Title: "TITLE"}},
		rows, "TITLE", "FROM")
}
