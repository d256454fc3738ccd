// Package cli is refshelf's command line: thin commands over the pipeline, query
// and library packages. A command checks its flags, calls one function, and hands
// the result to emit, which prints it as text or as JSON.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"github.com/refshelf/refshelf/cmd/internal/config"
	"github.com/refshelf/refshelf/cmd/internal/term"
)

// app is what the settings and the flags say about where and how every command works.
type app struct {
	*console
	// settings holds the settings file, the variables and the flags, in rising order.
	settings    config.Settings
	libraryFlag string
	projectFlag string
	// offline and noCommit are flags of several commands. The settings include them.
	offline, noCommit bool

	// started tells an error in the command line from an error in the work.
	started bool
}

// Main runs the command line of this process and returns its exit code.
// Ctrl-C or SIGTERM cancels the command's context; a second one ends the process.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop)

	errOut, args := term.NewStream(os.Stderr, os.Getenv), os.Args[1:]
	a := &app{console: &console{in: os.Stdin, out: term.NewStream(os.Stdout, os.Getenv), errOut: errOut, status: term.NewLive(errOut)}}
	root := newRootCommand(a)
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
