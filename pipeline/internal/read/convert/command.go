package convert

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// inFolder hands convert a copy of the file, under a fixed name in a folder of
// its own, so that nothing of a source's name reaches a command line.
func inFolder(ending string, file []byte, convert func(input string) (Result, error)) (Result, error) {
	folder, err := os.MkdirTemp("", "refshelf-convert-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(folder)
	input := filepath.Join(folder, "document"+ending)
	if err := os.WriteFile(input, file, 0o600); err != nil {
		return Result{}, err
	}
	return convert(input)
}

// exitError is a program's failure, with the first line of its complaint.
type exitError struct {
	status error
	stderr string
}

func (e *exitError) Error() string {
	complaint, _, _ := strings.Cut(strings.TrimSpace(e.stderr), "\n")
	if complaint == "" {
		return e.status.Error()
	}
	return fmt.Sprintf("%.200s (%s)", complaint, e.status)
}

// cappedBuffer keeps the first limit bytes written to it.
type cappedBuffer struct {
	kept     bytes.Buffer
	limit    int
	overflow func()
}

func (b *cappedBuffer) Write(p []byte) (int, error) {
	room := b.limit - b.kept.Len()
	if len(p) > room && b.overflow != nil {
		b.overflow()
	}
	b.kept.Write(p[:min(len(p), room)])
	return len(p), nil
}

var errTooMuchOutput = fmt.Errorf("its output is over the limit of %d MB", fetch.MaxBytes>>20)

// run returns what a program prints. When ctx ends, it is killed with its children.
func run(ctx context.Context, folder, path string, args ...string) ([]byte, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	stdout := &cappedBuffer{limit: fetch.MaxBytes, overflow: func() { cancel(errTooMuchOutput) }}
	stderr := &cappedBuffer{limit: 4 << 10}
	command := exec.CommandContext(ctx, path, args...)
	command.Dir, command.Stdout, command.Stderr = folder, stdout, stderr
	command.WaitDelay = time.Second
	killWithChildren(command)
	err := command.Run()
	switch {
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return nil, &exitError{err, stderr.kept.String()}
	}
	return stdout.kept.Bytes(), nil
}

// lookPath returns the absolute path of the first of names that is installed.
func lookPath(names ...string) string {
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			if path, err = filepath.Abs(path); err == nil {
				return path
			}
		}
	}
	return ""
}

func programName(path string) string {
	return strings.TrimSuffix(filepath.Base(path), ".exe")
}

// splitCommand splits a command line at spaces outside quotes. No shell is involved.
func splitCommand(command string) []string {
	var words []string
	var word strings.Builder
	quote, started := rune(0), false
	for _, c := range command {
		switch {
		case c == quote:
			quote = 0
		case quote == 0 && (c == '"' || c == '\''):
			quote, started = c, true
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if started {
				words = append(words, word.String())
			}
			word.Reset()
			started = false
		default:
			word.WriteRune(c)
			started = true
		}
	}
	if started || words == nil {
		words = append(words, word.String())
	}
	return words
}
