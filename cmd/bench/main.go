// Command bench measures refshelf, each figure beside its peer in the same run.
//
//	go run ./cmd/bench [flags] [SUITE...]
//
// Without a suite it runs them all. A suite whose data or peer is missing says so and is skipped.
// Each has a file of its name, and suites.go lists them.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/cmd/internal/term"
)

// suite is one group of figures. Its constructor declares its flags.
type suite struct {
	name string
	run  func(context.Context, *bench) error
}

// errSkipped, wrapped with the reason, says that a suite lacks its data or its peer.
var errSkipped = errors.New("skipped")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	err := run(ctx)
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context) error {
	b := &bench{out: term.NewStream(os.Stdout, os.Getenv), sites: siteFolders{}}
	flag.StringVar(&b.workDir, "work", filepath.Join(os.TempDir(), "refshelf-bench"), "`folder` for generated libraries and programs, kept between runs")
	flag.StringVar(&b.binary, "refshelf", "", "the `binary` to measure (default: build this checkout)")
	flag.Var(b.sites, "site", "a documentation site, as `NAME=FOLDER` (repeatable)")
	suites := allSuites(flag.CommandLine)
	var names []string
	for _, s := range suites {
		names = append(names, s.name)
	}
	flag.Usage = func() {
		fmt.Fprintf(os.Stderr, "Usage: bench [flags] [SUITE...]\nSuites: %s\n", strings.Join(names, " "))
		flag.PrintDefaults()
	}
	flag.Parse()
	for _, name := range flag.Args() {
		if !slices.Contains(names, name) {
			return fmt.Errorf("no suite %q; flags come first, then any of: %s", name, strings.Join(names, " "))
		}
	}
	if err := os.MkdirAll(b.workDir, 0o755); err != nil {
		return err
	}

	b.out.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	var failures []error
	for _, s := range suites {
		if flag.NArg() > 0 && !slices.Contains(flag.Args(), s.name) {
			continue
		}
		b.out.Printf("\n## %s\n\n", s.name)
		if err := s.run(ctx, b); errors.Is(err, errSkipped) {
			b.out.Println(err.Error())
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", s.name, err))
		}
	}
	return errors.Join(failures...)
}
