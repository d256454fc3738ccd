package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/sanitize"
)

func addOfflineFlag(a *app, command *cobra.Command) {
	command.Flags().BoolVar(&a.offline, "offline", false, "use only what is on this machine")
}

func addNoCommitFlag(a *app, command *cobra.Command) {
	command.Flags().BoolVar(&a.noCommit, "no-commit", false, "write, but make no git commit")
}

// addMaxRiskFlag leaves limit nil unless the flag is given.
func addMaxRiskFlag(command *cobra.Command, limit **sanitize.Risk, things string) {
	command.Flags().Func("max-risk", "leave out "+things+" above this `risk`: none, low, medium or high", func(name string) error {
		risk, err := sanitize.ParseRisk(name)
		*limit = &risk
		return err
	})
}

// refuseZeroCounts refuses a zero that was typed, which the packages below would take for their default.
func refuseZeroCounts(command *cobra.Command) error {
	for _, name := range []string{"budget", "limit", "max-pages", "ttl"} {
		if count, err := command.Flags().GetInt(name); err == nil && count <= 0 && command.Flags().Changed(name) {
			return usageErrorf("--%s must be a positive number", name)
		}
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
