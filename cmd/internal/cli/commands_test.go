package cli

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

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

func TestTheDocsNameEveryFlagAndNoOther(t *testing.T) {
	pages, _ := filepath.Glob("../../../docs/*.md")
	text := map[string]string{}
	for _, page := range pages {
		content, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		text["all"], text[filepath.Base(page)] = text["all"]+string(content), string(content)
	}
	declared := map[string]bool{"--help": true}
	eachCommand(newTestRoot(), func(command *cobra.Command) {
		command.LocalFlags().VisitAll(func(flag *pflag.Flag) {
			if declared["--"+flag.Name] = true; !regexp.MustCompile("--" + flag.Name + `[^\w-]`).MatchString(text["all"]) {
				t.Errorf("no page has --%s of %s", flag.Name, command.CommandPath())
			}
		})
	})
	for _, flag := range regexp.MustCompile(`--[a-z][a-z-]+`).FindAllString(text["commands.md"]+text["agents.md"], -1) {
		if !declared[flag] {
			t.Errorf("no command has %s", flag)
		}
	}
}
