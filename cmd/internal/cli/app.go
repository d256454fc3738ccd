// Package cli is refshelf's command line: thin commands over the pipeline, query
// and library packages. A command checks its flags, calls one function, and hands
// the result to emit, which prints it as text or as JSON.
package cli

import (
	"context"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/cmd/internal/term"
)

// app is what every command shares.
type app struct {
	in     io.Reader
	out    *term.Stream // results
	status *term.Live   // progress and warnings
	errOut *term.Stream // the stream under status

	// settings holds the settings file, the variables and the global flags, in rising order.
	settings    config.Settings
	libraryFlag string
	projectFlag string
	json        bool
	quiet       bool
	verbose     bool

	// started tells an error in the command line from an error in the work.
	started bool
}

// Main runs the command line of this process and returns its exit code.
// Ctrl-C or SIGTERM cancels the command's context; a second one ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	a := &app{in: os.Stdin, out: term.NewStream(os.Stdout, os.Getenv), errOut: term.NewStream(os.Stderr, os.Getenv)}
	a.status = term.NewLive(a.errOut)
	return a.run(ctx, os.Args[1:])
}

func (a *app) run(ctx context.Context, args []string) int {
	root := a.newRootCommand()
	root.SetArgs(args)
	command, err := root.ExecuteContextC(ctx)
	a.status.Clear()
	if err == nil {
		err = a.out.Err()
	}
	if err == nil {
		return exitDone
	}
	if !a.started {
		// Parsing stops at the first bad flag, which may come before --json.
		a.json = a.json || asksForJSON(args)
		err = asUsageError(err)
	}
	return a.reportFailure(ctx, command, err)
}
