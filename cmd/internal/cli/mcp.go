package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/mcp"
	"github.com/refshelf/refshelf/library"
)

func newMCPCommand(a *app) *cobra.Command {
	var allowResearch bool
	command := &cobra.Command{
		Use:   "mcp",
		Short: "Serve the library to an agent over MCP, on stdin and stdout",
		Long: `The tools are ask, read, context, search, show, related and list, and use only what is on this
machine. --allow-research lets ask go online, and adds research, fetch and note.

A tool's arguments cannot lift the address guard, and reach local files only in the project. That
is --project, or else the working folder, unless that is the root or the home folder.`,
		Example: `  claude mcp add refshelf -- refshelf mcp --allow-research
  refshelf mcp --project ~/src/shop --library ~/team-library`,
		Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			a.json = false // Stdout is the protocol's, so even an error goes to stderr.
			if allowResearch {
				if err := a.requireWritable(command); err != nil {
					return err
				}
			}
			options := mcp.Options{Version: version(), OpenLibrary: a.openLibraryOrStore, Config: a.pipelineConfig()}
			if a.projectFlag != "" { // The agent's relative paths are from the project.
				if a.projectFlag = a.projectDir(); os.Chdir(a.projectFlag) != nil {
					return fmt.Errorf("cannot enter the project %s", a.projectFlag)
				}
			}
			hasProject := a.projectFlag != "" || !isRootOrHome(a.projectDir())
			if options.Config.LocalRoots = []string{a.projectDir()}; !hasProject {
				options.Config.ProjectDir, options.Config.LocalRoots = "", []string{}
			}
			if allowResearch {
				options.OpenLibrary, options.Model = a.openLibrary, a.lifecycleModel()
				options.OpenForWriting = func() (*library.Library, error) { return openForAgent(a, hasProject) }
			}
			return mcp.Serve(command.Context(), a.in, a.out.Raw(), options)
		},
	}
	flags := command.Flags()
	flags.BoolVar(&allowResearch, "allow-research", false, "let ask go online, and offer research, fetch and note")
	addOfflineFlag(a, command)
	addNoCommitFlag(a, command)
	return command
}

// isRootOrHome tells the folders in which clients start a server that belongs to no project.
func isRootOrHome(dir string) bool {
	home, _ := os.UserHomeDir() // SameFile is false for what is not there.
	homeInfo, _ := os.Stat(home)
	info, err := os.Stat(dir)
	return err != nil || dir == filepath.Dir(dir) || os.SameFile(info, homeInfo)
}

// openForAgent opens the library to write in. Outside a project, that is only one that was named or is there already.
func openForAgent(a *app, hasProject bool) (*library.Library, error) {
	lib, err := a.openLibrary()
	if err != nil || hasProject || a.libraryFlag+os.Getenv("NB_WORKSPACES_LIBRARY")+os.Getenv("NB_WORKSPACES_ROOT") != "" {
		return lib, err
	}
	if _, err := lib.Stat(library.MemoryDir); err != nil {
		return nil, withSuggestion(errors.New("the server was started outside any project, so it has no library to write in"),
			"The ask tool needs none. To keep things, ask the user to set --project or --library.")
	}
	return lib, nil
}
