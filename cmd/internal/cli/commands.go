package cli

import "github.com/spf13/cobra"

// addCommands builds the command tree.
func (a *app) addCommands(root *cobra.Command) {
	libraryGroup := &cobra.Command{
		Use:   "library",
		Short: "Search, read and look after the library",
		Long:  "Without a command, library shows the entries and the latest date for each kind and domain.",
		Example: `  refshelf library
  refshelf library search "advisory locks" --explain
  refshelf library show advisory-locks`,
	}
	root.AddCommand(libraryGroup)
	a.addOverview(libraryGroup)
	libraryGroup.AddCommand(a.newSearchCommand(), a.newListCommand(), a.newShowCommand(), a.newRelatedCommand(), a.newContextCommand(), a.newExportCommand())

	rulesGroup := &cobra.Command{
		Use:   "rules",
		Short: "List, test and promote the sanitizer's rules",
		Example: `  refshelf rules list
  refshelf rules test`,
	}
	root.AddCommand(rulesGroup)

	root.AddCommand(a.newAskCommand(), a.newReadCommand(), a.newManualCommand(), a.newResearchCommand())
	root.AddCommand(a.newBatchCommand(), a.newWorkerCommand())
	root.AddCommand(a.newMCPCommand())
	root.AddCommand(a.newServeCommand())
	root.AddCommand(a.newDoctorCommand())
	root.AddCommand(a.newSkillCommand())
	root.AddCommand(a.newSanitizeCommand())
	rulesGroup.AddCommand(a.newRulesListCommand())
	rulesGroup.AddCommand(a.newRulesTestCommand(), a.newRulesPromoteCommand())
	root.AddCommand(a.newFetchCommand())
	libraryGroup.AddCommand(a.newLibraryAddCommand())
	libraryGroup.AddCommand(a.newLibraryWriteCommand(), a.newLibraryDeleteCommand())
	libraryGroup.AddCommand(a.newLibraryStatusCommand(), a.newLibraryVerifyCommand(), a.newLibraryMaintainCommand())
}
