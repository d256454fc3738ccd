package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/sanitize"
)

// maxFilterBytes is the limit on one file, as for any other source.
const maxFilterBytes = 20 << 20

func newSanitizeCommand(a *app) *cobra.Command {
	var wrap bool
	command := &cobra.Command{
		Use:   "sanitize [FILE]",
		Short: "Remove injected instructions from Markdown or text",
		Long: `Sanitize is the sanitizer as a filter: it reads a file, or standard input, and prints the text
without what addresses a model. Clean text comes out as it went in. Findings go to standard error,
and never repeat what was found. The library's active rules apply too. For HTML or PDF, use fetch.`,
		Example: `  refshelf sanitize README.md
  git log -20 | refshelf sanitize --wrap
  refshelf sanitize notes.md --json`,
		RunE: func(command *cobra.Command, files []string) error {
			if len(files) > 1 {
				return usageErrorf("sanitize takes one file, and was given %d", len(files))
			}
			name, text, err := readFilterInput(a.console, files)
			if err != nil {
				return err
			}
			lib, err := a.openLibrary()
			if err != nil {
				return err
			}
			sanitizer, err := lib.Sanitizer()
			if err != nil {
				return err
			}
			for _, problem := range lib.RuleProblems() {
				a.warn(problem.Error())
			}
			result, err := sanitizer.Document(command.Context(), text)
			if err != nil {
				return err
			}
			return emit(a, result, func(out *term.Stream, result sanitize.Result) {
				if wrap {
					out.Println(sanitize.Wrap(sanitizer.Line(name).String(), result.Risk, result.Text.String()))
				} else {
					out.Printf("%s", result.Text)
				}
				noteFindings(a.console, result)
			})
		},
	}
	command.Flags().BoolVar(&wrap, "wrap", false, "wrap the text in <external-reference>, with its risk")
	return command
}

// readFilterInput returns the name and text of the one file, or of standard input.
func readFilterInput(c *console, files []string) (name, content string, err error) {
	name, input := "standard input", c.in
	if len(files) == 1 && files[0] != "-" {
		file, err := os.Open(files[0])
		if err != nil {
			return "", "", withSuggestion(err, "Name a Markdown or text file. For a web page, run `refshelf fetch URL`.")
		}
		defer file.Close()
		name, input = files[0], file
	} else if term.IsTerminal(c.in) {
		c.note("Reading from the terminal; end with Ctrl-D.")
	}
	data, err := io.ReadAll(io.LimitReader(input, maxFilterBytes+1))
	if err != nil {
		return "", "", withSuggestion(err, "Name one Markdown or text file.")
	}
	if len(data) > maxFilterBytes {
		return "", "", withSuggestion(fmt.Errorf("%s is over the limit of 20 MB", name), "Split it, and sanitize the parts.")
	}
	if bytes.HasPrefix(data, []byte("%PDF-")) || bytes.HasPrefix(data, []byte("PK\x03\x04")) {
		return "", "", withSuggestion(fmt.Errorf("%s is not text", name), "Run `refshelf fetch PATH`, which converts it first.")
	}
	// UTF-8 is taken as it is, line ends too, so that clean text comes out byte for byte.
	if isUTF16 := bytes.Count(data, []byte{0}) > len(data)/4; isUTF16 || !utf8.Valid(data) {
		return name, text.Decode(data), nil
	}
	return name, string(data), nil
}

func noteFindings(c *console, result sanitize.Result) {
	if result.Risk == sanitize.None {
		return
	}
	c.note("Risk %s: %s, %.0f%% of the text changed.", result.Risk, term.Count(len(result.Findings), "finding", "findings"), 100*result.ChangedRatio)
	for _, f := range result.Findings {
		place := "whole text"
		if f.Line > 0 {
			place = fmt.Sprintf("line %d", f.Line)
		}
		c.note("  %s: %s (category %d, %s), %s", place, f.Rule, f.Category, f.Risk, f.Action)
	}
}
