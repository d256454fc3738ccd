package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/cmd/internal/term"
)

const modulePath = "github.com/refshelf/refshelf"

// bench is what the suites share.
type bench struct {
	out     *term.Stream
	workDir string
	binary  string
	sites   siteFolders
}

// refshelf returns the binary under test, building it on first use.
func (b *bench) refshelf(ctx context.Context) (string, error) {
	if b.binary == "" {
		binary, err := b.build(ctx, "cmd/refshelf")
		if err != nil {
			return "", err
		}
		b.binary = binary
	}
	return b.binary, nil
}

// build compiles one of this module's programs as a release is compiled: without cgo.
func (b *bench) build(ctx context.Context, folder string) (string, error) {
	binary := filepath.Join(b.workDir, filepath.Base(folder))
	command := exec.CommandContext(ctx, "go", "build", "-o", binary, modulePath+"/"+folder)
	command.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building %s: %w\n%s", folder, err, output)
	}
	return binary, nil
}

// table prints figures; the first column names the row.
func (b *bench) table(header []string, rows [][]string) {
	columns := make([]term.Column, len(header))
	for i, title := range header {
		columns[i] = term.Column{Title: title, Right: i > 0, Keep: true}
	}
	b.out.Table(columns, rows)
	b.out.Println("")
}

// target prints a figure beside what it should be.
func (b *bench) target(what, figure, goal string, met bool) {
	verdict := "met"
	if !met {
		verdict = "MISSED"
	}
	b.out.Printf("%s: %s (target %s: %s)\n", what, figure, goal, verdict)
}

// ratio prints one time over another beside the most that it should be.
func (b *bench) ratio(what string, figure, peer time.Duration, goal float64) {
	share := float64(figure) / float64(peer)
	b.target(what, fmt.Sprintf("%.2f, %s ms to %s", share, milliseconds(figure), milliseconds(peer)), fmt.Sprint("at most ", goal), share <= goal)
}

// siteFolders maps a documentation site's name to its folder.
type siteFolders map[string]string

func (s siteFolders) names() []string { return slices.Sorted(maps.Keys(s)) }
func (s siteFolders) String() string  { return strings.Join(s.names(), ",") }

func (s siteFolders) Set(value string) error {
	name, folder, ok := strings.Cut(value, "=")
	if !ok {
		return errors.New("want NAME=FOLDER")
	}
	s[name] = folder
	_, err := os.Stat(folder)
	return err
}
