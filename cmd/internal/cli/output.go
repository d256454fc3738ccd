package cli

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/refshelf/refshelf/cmd/internal/reply"
	"github.com/refshelf/refshelf/cmd/internal/term"
)

// emit prints a command's result: as one JSON object with --json, else through printText.
func emit[Result any](a *app, result Result, printText func(*term.Stream, Result)) error {
	a.status.Clear()
	if a.json {
		return printJSON(a.out, result)
	}
	printText(a.out, result)
	return nil
}

// emitFailed is emit for a command that has a result and still fails. With
// --json, the error's fields join the result's object.
func emitFailed[Result any](a *app, result Result, printText func(*term.Stream, Result), cause error) error {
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

func (a *app) printFailureJSON(command *cobra.Command, cause error, message, suggestion string) {
	var result json.RawMessage
	if fields, ok := command.Annotations[failedJSON]; ok {
		result = json.RawMessage(fields)
	}
	if failed, ok := errors.AsType[*failedResult](cause); ok {
		result = failed.object
	}
	if object, err := reply.WithError(result, message, suggestion); err == nil {
		_ = printJSON(a.out, object) // The exit code already says that the command failed.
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
func (a *app) warn(message string) {
	if !a.quiet {
		a.status.Println(a.errOut.Paint(term.Warning, "warning:") + " " + printable(message))
	}
}

// note prints progress or a hint on stderr.
func (a *app) note(format string, args ...any) {
	if !a.quiet {
		a.status.Println(printable(fmt.Sprintf(format, args...)))
	}
}

// debug prints a detail on stderr with --verbose.
func (a *app) debug(message string) {
	if a.verbose {
		a.status.Println(a.errOut.Paint(term.Dim, printable(message)))
	}
}
