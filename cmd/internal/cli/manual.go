package cli

import (
	"cmp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline"
)

type manualsResult struct {
	Manuals []pipeline.Manual `json:"manuals"`
}

func newManualCommand(a *app) *cobra.Command {
	group := &cobra.Command{
		Use:   "manual",
		Short: "Add, list and remove the manuals in the cache",
		Long: `A manual is all the documents of a package at one version, of a folder or of a site, read once and
indexed by passage. Manuals are in your cache folder, shared by all projects, and safe to delete.`,
		Example: `  refshelf manual add docs/
  refshelf manual list`,
	}
	group.AddCommand(newManualAddCommand(a), &cobra.Command{
		Use:     "list",
		Short:   "List the manuals in the cache",
		Example: "  refshelf manual list --json",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return withManuals(a, a.pipelineConfig(), "", func(r *pipeline.Researcher) ([]pipeline.Manual, error) { return r.Manuals(), nil })
		},
	}, &cobra.Command{
		Use:     "remove NAME...",
		Short:   "Remove manuals from the cache, by name, NAME@VERSION or address",
		Example: "  refshelf manual remove zod@3.23.8",
		Args:    needsWords("the name of a manual"),
		RunE: func(command *cobra.Command, names []string) error {
			if err := a.requireWritable(command); err != nil {
				return err
			}
			return withManuals(a, a.pipelineConfig(), "Removed", func(r *pipeline.Researcher) ([]pipeline.Manual, error) { return eachManual(names, r.RemoveManual) })
		},
	})
	return group
}

func newManualAddCommand(a *app) *cobra.Command {
	var project string
	command := &cobra.Command{
		Use:   "add PACKAGE[@VERSION]|URL[@TAG]|DIR...",
		Short: "Read all of a package, site, git repository or folder into the cache",
		Long:  "Ask then searches it without being told. Adding it again reads what has changed.",
		Example: `  refshelf manual add https://www.postgresql.org/docs/current/
  refshelf manual add npm:zod@3.23.8 docs/
  refshelf manual add https://github.com/fastify/fastify@v5.0.0
  refshelf manual add --deps .`,
		RunE: func(command *cobra.Command, names []string) error {
			if len(names) == 0 && project == "" {
				return usageErrorf("name a package, a site or a folder, or a project with --deps")
			}
			if err := a.requireWritable(command); err != nil {
				return err
			}
			config := a.pipelineConfig()
			config.ProjectDir = cmp.Or(project, config.ProjectDir)
			return withManuals(a, config, "Added", func(r *pipeline.Researcher) ([]pipeline.Manual, error) {
				added, err := eachManual(names, func(name string) ([]pipeline.Manual, error) { return r.AddManual(command.Context(), name) })
				if err != nil || project == "" {
					return added, err
				}
				dependencies, err := r.AddDependencies(command.Context())
				return append(added, dependencies...), err
			})
		},
	}
	command.Flags().StringVar(&project, "deps", "", "add the installed direct dependencies of the project in this `folder`")
	addOfflineFlag(a, command)
	return command
}

func eachManual(names []string, do func(string) ([]pipeline.Manual, error)) (all []pipeline.Manual, err error) {
	for _, name := range names {
		manuals, err := do(name)
		if all = append(all, manuals...); err != nil {
			return all, err
		}
	}
	return all, nil
}

// withManuals prints the manuals that work returns: after the verb that says what was done to them, or else as a table.
func withManuals(a *app, config pipeline.Config, verb string, work func(*pipeline.Researcher) ([]pipeline.Manual, error)) error {
	researcher, err := a.openResearcher(config)
	if err != nil {
		return err
	}
	defer researcher.Close()
	manuals, err := work(researcher)
	result := manualsResult{append([]pipeline.Manual{}, manuals...)}
	printText := func(out *term.Stream, result manualsResult) {
		if verb == "" {
			printManuals(out, result.Manuals)
		}
		for _, m := range result.Manuals {
			if verb != "" {
				out.Printf("%s %s: %s, %s\n", verb, printable(strings.TrimSuffix(m.Name+"@"+m.Version, "@")), term.Count(m.Pages, "page", "pages"), text.Megabytes(m.Bytes))
			}
			if verb == "Added" || verb == "" && a.verbose {
				printPassedOver(a.console, out, m.PassedOver)
			}
		}
	}
	return emitOutcome(a, result, printText, asBadUsage(err))
}

func printManuals(out *term.Stream, manuals []pipeline.Manual) {
	if len(manuals) == 0 {
		out.Println("The cache holds no manual. `refshelf ask` reads one when it needs it, and `refshelf manual add` at once.")
		return
	}
	var rows [][]string
	for _, m := range manuals {
		pages := strconv.Itoa(m.Pages)
		if !m.Complete {
			pages += " of " + strconv.Itoa(m.Pages+m.Unread)
		}
		if m.Added {
			m.Kind += ", added"
		}
		rows = append(rows, []string{printable(m.Name), cmp.Or(m.Edition, m.Version), m.Kind, pages, strconv.Itoa(len(m.PassedOver)), text.Megabytes(m.Bytes), dayOf(m.Read)})
	}
	out.Table([]term.Column{{Title: "Name", Keep: true}, {Title: "Version"}, {Title: "Kind"}, {Title: "Pages", Right: true}, {Title: "Passed over", Right: true}, {Title: "Size", Right: true}, {Title: "Read"}}, rows)
}
