package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/config"
)

// settingFlags are the global flags that override a setting.
type settingFlags struct {
	readOnly   bool
	allowHosts []string
	timeout    config.Duration
}

func newRootCommand(a *app) *cobra.Command {
	var overrides settingFlags
	root := &cobra.Command{
		Use:   "refshelf",
		Short: "Answer from documentation, and keep the answer",
		Long: `refshelf looks in a local Markdown library first, fetches only what is missing,
strips prompt injection, and records where every passage came from.`,
		Example: `  refshelf ask --offline "how do I read a file line by line in go"
  refshelf research --offline "go context cancellation"
  refshelf library search "context cancel"`,
		Version:       version(),
		SilenceErrors: true,
		SilenceUsage:  true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			return a.start(command, overrides)
		},
	}
	root.SetIn(a.in)
	root.SetOut(a.out)
	root.SetErr(a.errOut)
	root.SetVersionTemplate("refshelf {{.Version}}\n")

	flags := root.PersistentFlags()
	flags.StringVar(&a.libraryFlag, "library", "", "the library's `folder` (default: the nearest .library)")
	flags.StringVar(&a.projectFlag, "project", "", "the project's `folder`, where the working folder is not in it")
	flags.BoolVar(&a.json, "json", false, "print exactly one JSON object")
	flags.BoolVar(&overrides.readOnly, "read-only", false, "refuse every command that writes")
	flags.StringArrayVar(&overrides.allowHosts, "allow-host", nil, "trust this `host` even if it is private or an IP address (repeatable)")
	flags.Var(&overrides.timeout, "timeout", "limit for one request, body included (default 30s)")
	flags.BoolVarP(&a.quiet, "quiet", "q", false, "print no progress or warnings")
	flags.BoolVarP(&a.verbose, "verbose", "v", false, "print each request and decision")
	_ = errors.Join(root.MarkPersistentFlagDirname("library"), root.MarkPersistentFlagDirname("project")) // They are defined just above.

	root.AddCommand(newAskCommand(a), newReadCommand(a), newManualCommand(a), newResearchCommand(a), newFetchCommand(a), newLibraryCommand(a),
		newBatchCommand(a), newWorkerCommand(a), newMCPCommand(a), newServeCommand(a), newSkillCommand(a),
		newSanitizeCommand(a), newRulesCommand(a), newDoctorCommand(a))
	refuseUnknownCommands(root)
	return root
}

// start runs once the command line has been parsed.
func (a *app) start(command *cobra.Command, overrides settingFlags) error {
	// Cobra checks these only after this hook, and they are errors of usage.
	if err := errors.Join(command.ValidateRequiredFlags(), command.ValidateFlagGroups(), refuseZeroCounts(command)); err != nil {
		return err
	}
	if a.projectFlag != "" {
		if info, err := os.Stat(a.projectFlag); err != nil || !info.IsDir() {
			return withSuggestion(usageErrorf("--project %s is not a folder", a.projectFlag), "Name the folder that holds the project's manifest.")
		}
		if a.libraryFlag != "" { // It would be taken from the project, unlike any other path that is typed.
			a.libraryFlag, _ = filepath.Abs(a.libraryFlag)
		}
	}
	a.started = true
	settings, err := config.Load(os.Environ())
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return withSuggestion(err, "Make that file readable, or name another with REFSHELF_CONFIG.")
	}
	if err != nil {
		return withSuggestion(err, "Correct or remove that setting.")
	}
	settings.Offline, settings.Commit = settings.Offline || a.offline, settings.Commit && !a.noCommit
	settings.ReadOnly = settings.ReadOnly || overrides.readOnly
	settings.AllowHosts = append(settings.AllowHosts, overrides.allowHosts...)
	if overrides.timeout > 0 {
		settings.Timeout = overrides.timeout
	}
	a.settings = settings
	return nil
}

// refuseUnknownCommands makes a mistyped subcommand an error of usage. Left
// alone, cobra prints the group's help and exits 0.
func refuseUnknownCommands(group *cobra.Command) {
	if group.Runnable() && !group.HasSubCommands() {
		return
	}
	group.SuggestionsMinimumDistance = 2
	group.Args = func(command *cobra.Command, args []string) error {
		if len(args) == 0 {
			return nil
		}
		err := usageErrorf("unknown command %q for %q", args[0], command.CommandPath())
		if near := command.SuggestionsFor(args[0]); len(near) > 0 {
			return withSuggestion(err, fmt.Sprintf("Did you mean %s?", strings.Join(near, " or ")))
		}
		return err
	}
	if !group.Runnable() {
		group.RunE = func(command *cobra.Command, _ []string) error {
			if wantsJSON, _ := command.Flags().GetBool("json"); wantsJSON {
				return usageErrorf("%q needs a command", command.CommandPath())
			}
			return command.Help()
		}
	}
	for _, command := range group.Commands() {
		refuseUnknownCommands(command)
	}
}
