package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/query"
)

const (
	exitDone   = 0
	exitFailed = 1
	exitUsage  = 2
)

// failure is an error with its exit code and the next step.
type failure struct {
	err        error
	suggestion string
	code       int
}

func (f *failure) Error() string      { return f.err.Error() }
func (f *failure) Unwrap() error      { return f.err }
func (f *failure) Suggestion() string { return f.suggestion }

// usageErrorf reports a wrong command line: exit 2, and a pointer to the command's help.
func usageErrorf(format string, args ...any) error {
	return &failure{err: fmt.Errorf(format, args...), code: exitUsage}
}

// withSuggestion gives err a next step.
func withSuggestion(err error, suggestion string) error {
	return &failure{err: err, suggestion: suggestion, code: exitCode(err)}
}

func asUsageError(err error) error {
	if _, classified := errors.AsType[*failure](err); classified {
		return err
	}
	return &failure{err: err, code: exitUsage}
}

func exitCode(err error) int {
	if f, ok := errors.AsType[*failure](err); ok {
		return f.code
	}
	return exitFailed
}

func (c *console) reportFailure(ctx context.Context, command *cobra.Command, err error) int {
	code := exitCode(err)
	message, suggestion := printable(address.Scrub(err.Error())), printable(reply.Suggestion(err))
	switch {
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		message, suggestion = "interrupted", "What was finished is kept. Run the command again to do the rest."
	case suggestion == "" && code == exitUsage:
		suggestion = fmt.Sprintf("Run `%s --help` for usage and examples.", command.CommandPath())
	}
	if c.json && c.out.Err() == nil {
		c.printFailureJSON(command, err, message, suggestion)
		return code
	}
	c.status.Println(c.errOut.Paint(term.Bad, "error:") + " " + message)
	if suggestion != "" {
		c.status.Println(suggestion)
	}
	return code
}

func asksForJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}

// printable keeps a message that quotes a path or an argument from driving the terminal.
func printable(message string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, message)
}

// asBadUsage gives a bad request the exit code of a bad command line.
func asBadUsage(err error) error {
	if errors.Is(err, pipeline.ErrBadRequest) || errors.Is(err, query.ErrBadRequest) {
		return asUsageError(err)
	}
	return err
}
