package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
)

// console is the process's streams, and how much the user wants on them.
type console struct {
	in     io.Reader
	out    *term.Stream // results
	status *term.Live   // progress and warnings
	errOut *term.Stream // the stream under status

	json, quiet, verbose bool
}

// emit prints a command's result: as one JSON object with --json, else through printText.
func emit[Result any](a *app, result Result, printText func(*term.Stream, Result)) error {
	a.status.Clear()
	if a.json {
		return printJSON(a.out, result)
	}
	printText(a.out, result)
	return nil
}

// emitOutcome is emit for a command that may have a result and still fail. With
// --json, the error's fields join the result's object.
func emitOutcome[Result any](a *app, result Result, printText func(*term.Stream, Result), cause error) error {
	if cause == nil {
		return emit(a, result, printText)
	}
	a.status.Clear()
	if !a.json {
		printText(a.out, result)
		return cause
	}
	object, err := reply.Marshal(result)
	if err != nil {
		return err
	}
	return &failedResult{error: cause, object: object}
}

type failedResult struct {
	error
	object json.RawMessage
}

func (f *failedResult) Unwrap() error { return f.error }

// failedJSON is the annotation that holds the fields which a command's JSON has even when it fails.
const failedJSON = "failed-json"

func (c *console) printFailureJSON(command *cobra.Command, cause error, message, suggestion string) {
	var result json.RawMessage
	if fields, ok := command.Annotations[failedJSON]; ok {
		result = json.RawMessage(fields)
	}
	if failed, ok := errors.AsType[*failedResult](cause); ok {
		result = failed.object
	}
	if object, err := reply.WithError(result, message, suggestion); err == nil {
		_ = printJSON(c.out, object) // The exit code already says that the command failed.
	}
}

func printJSON[Value any](out *term.Stream, value Value) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	if out.Terminal {
		encoder.SetIndent("", "  ")
	}
	return encoder.Encode(value)
}

// warn prints a warning on stderr. Like note and debug, it is safe for concurrent use.
func (c *console) warn(message string) {
	if !c.quiet {
		c.status.Println(c.errOut.Paint(term.Warning, "warning:") + " " + printable(message))
	}
}

// note prints progress or a hint on stderr.
func (c *console) note(format string, args ...any) {
	if !c.quiet {
		c.status.Println(printable(fmt.Sprintf(format, args...)))
	}
}

// debug prints a detail on stderr with --verbose.
func (c *console) debug(message string) {
	if c.verbose {
		c.status.Println(c.errOut.Paint(term.Dim, printable(message)))
	}
}

// confirm asks a question on the terminal. Any answer but yes is an error.
func (c *console) confirm(ctx context.Context, question string) error {
	c.errOut.Printf("%s", question)
	answers := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(c.in).ReadString('\n') // The end of input is a no.
		answers <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case <-ctx.Done():
		c.errOut.Println("")
		return ctx.Err()
	case answer := <-answers:
		if answer != "y" && answer != "yes" {
			return errors.New("nothing was deleted")
		}
		return nil
	}
}
