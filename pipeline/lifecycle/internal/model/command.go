package model

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/refshelf/refshelf/internal/text"
)

type commandBackend struct{ line string }

func (b commandBackend) complete(ctx context.Context, p prompt) (string, error) {
	var stdout, stderr boundedBuffer
	command := shellCommand(ctx, b.line)
	command.Stdin = strings.NewReader(p.system + "\n\n" + p.user)
	command.Stdout, command.Stderr = &stdout, &stderr
	command.WaitDelay = time.Second // a child that outlives the command may hold its pipes
	err := command.Run()
	if stdout.full {
		return "", ErrCutOff
	}
	if err != nil {
		lines := strings.Split(strings.TrimSpace(string(stderr.data)), "\n")
		return "", fmt.Errorf("the model's command failed (%w) %s", err, lines[len(lines)-1])
	}
	return text.Decode(stdout.data), nil
}

// boundedBuffer fails a write past maxReplyBytes, which ends a command that never stops printing.
type boundedBuffer struct {
	data []byte
	full bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if len(b.data)+len(p) > maxReplyBytes {
		b.full = true
		return 0, ErrCutOff
	}
	b.data = append(b.data, p...)
	return len(p), nil
}
