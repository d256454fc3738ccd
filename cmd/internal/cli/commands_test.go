package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
)

func newTestRoot() *cobra.Command {
	stream := term.NewStream(io.Discard, func(string) string { return "" })
	return newRootCommand(&app{console: &console{out: stream, errOut: stream, status: term.NewLive(stream)}})
}

func eachCommand(command *cobra.Command, visit func(*cobra.Command)) {
	visit(command)
	for _, child := range command.Commands() {
		eachCommand(child, visit)
	}
}

func TestEveryCommandsHelpHasExamples(t *testing.T) {
	eachCommand(newTestRoot(), func(command *cobra.Command) {
		if command.Short == "" || !strings.Contains(command.Example, command.CommandPath()) {
			t.Errorf("%s lacks a summary, or an example of itself", command.CommandPath())
		}
	})
}
