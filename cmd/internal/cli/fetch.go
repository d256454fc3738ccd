package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/sanitize"
)

func newFetchCommand(a *app) *cobra.Command {
	var anchors bool
	command := &cobra.Command{
		Use:   "fetch URL|PATH",
		Short: "Print one page or file as sanitized Markdown",
		Long: `Fetch reads one source, whole, as research would: HTML without its navigation, Markdown,
reStructuredText, text, PDF or an office file. It stores nothing.`,
		Example: `  refshelf fetch https://go.dev/ref/mem
  refshelf fetch handbook.pdf --anchors
  refshelf fetch http://localhost:8000/guide/ --allow-host localhost --json`,
		RunE: func(command *cobra.Command, sources []string) error {
			if len(sources) != 1 {
				return usageErrorf("fetch takes one URL or path, and was given %d", len(sources))
			}
			config := a.pipelineConfig()
			config.Warn = a.debug // The one source's rejection is the command's error.
			researcher, err := a.openResearcher(config)
			if err != nil {
				return err
			}
			defer researcher.Close()
			read := researcher.Fetch
			if anchors {
				read = researcher.FetchAnchored
			}
			fetched, err := read(command.Context(), sources[0])
			if err != nil {
				return asBadUsage(err)
			}
			return emit(a, fetched, a.printFetched)
		},
	}
	command.Flags().BoolVar(&anchors, "anchors", false, "end each heading and term with its {#anchor}, for citing")
	addOfflineFlag(a, command)
	return command
}

func (c *console) printFetched(out *term.Stream, fetched pipeline.Fetched) {
	out.Println(fetched.Wrapped())
	if fetched.Text == "" {
		c.warn(fetched.URL + " holds no text")
	}
	if fetched.Risk >= sanitize.Medium {
		c.warn(fmt.Sprintf("risk %s: %s", fetched.Risk, riskReasons(fetched)))
	}
}

// riskReasons names rules, never what they matched.
func riskReasons(fetched pipeline.Fetched) string {
	var reasons []string
	if fetched.Tier.Floor() > sanitize.None {
		reasons = append(reasons, "the source's tier is "+string(fetched.Tier))
	}
	for _, finding := range fetched.Findings {
		if reason := finding.Rule + " (" + finding.Action + ")"; finding.Risk >= sanitize.Medium && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	if reasons == nil {
		return fmt.Sprintf("%.0f%% of the text was changed", 100*fetched.ChangedRatio)
	}
	return strings.Join(reasons, ", ")
}
