package cli

import (
	_ "embed"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
)

//go:embed skill.md
var skillText string

type skillResult struct {
	Text string `json:"text"`
}

func newSkillCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:     "skill",
		Short:   "Print a SKILL.md that teaches an agent to use refshelf",
		Example: `  mkdir -p .claude/skills/refshelf && refshelf skill > .claude/skills/refshelf/SKILL.md`,
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			return emit(a, skillResult{skillText}, func(out *term.Stream, skill skillResult) {
				out.Printf("%s", skill.Text)
			})
		},
	}
}
