package cli

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/mcp"
)

func (a *app) newMCPCommand() *cobra.Command {
	var allowResearch, offline, noCommit bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the library to an agent over MCP, on stdin and stdout",
		Long: `The tools are search, show, related, context and list. --allow-research adds research and fetch.

A tool's arguments cannot lift the address guard, and reach local files only under the folder
that the server was started in.`,
		Example: `  claude mcp add refshelf -- refshelf mcp --allow-research
  refshelf mcp --library ~/team-library`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // Stdout is the protocol's, so even an error goes to stderr.
			options := mcp.Options{Version: version(), OpenLibrary: a.openLibraryOrStore}
			if allowResearch {
				options.OpenLibrary = a.openLibrary
				if err := a.requireWritable(command); err != nil {
					return err
				}
				workDir, err := filepath.Abs(a.projectFlag)
				if err != nil {
					return fmt.Errorf("finding the folder that tools may read: %w", err)
				}
				config := a.topicConfig(&topicFlags{offline: offline, noCommit: noCommit})
				config.LocalRoots = []string{workDir}
				options.Research = &config
			}
			return mcp.Serve(command.Context(), a.in, a.out.Raw(), options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&allowResearch, "allow-research", false, "also offer research, which fetches and writes, and fetch")
	flags.BoolVar(&offline, "offline", false, "let research and fetch use only what is on this machine")
	flags.BoolVar(&noCommit, "no-commit", false, "write, but make no git commit")
	return command
}
