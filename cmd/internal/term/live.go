package term

import (
	"strings"
	"sync"
)

const eraseLineAbove = "\x1b[F\x1b[2K"

// Live keeps a block of status lines at the bottom of a terminal and lets
// other messages scroll past above it. It is safe for concurrent use. On
// anything but a terminal, only the messages are printed.
type Live struct {
	stream *Stream

	mu    sync.Mutex
	keys  []string
	lines map[string]string
	drawn int
}

// NewLive returns an empty block on the stream.
func NewLive(stream *Stream) *Live {
	return &Live{stream: stream, lines: map[string]string{}}
}

// Set shows line in the key's place; a new key goes at the bottom.
func (l *Live) Set(key, line string) {
	if !l.stream.Terminal {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.lines[key]; !known {
		l.keys = append(l.keys, key)
	}
	l.lines[key] = line
	l.redraw("")
}

// Println prints a message that stays.
func (l *Live) Println(message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.redraw(message + "\n")
}

// Clear removes the status lines.
func (l *Live) Clear() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.keys = nil
	clear(l.lines)
	l.redraw("")
}

// redraw writes once, so that the block does not flicker.
func (l *Live) redraw(message string) {
	var frame strings.Builder
	// Line by line: some terminals push a screen that is cleared from its top into their history.
	frame.WriteString(strings.Repeat(eraseLineAbove, l.drawn))
	frame.WriteString(message)
	for _, key := range l.keys {
		frame.WriteString(l.stream.Fit(l.lines[key]) + "\n")
	}
	l.drawn = len(l.keys)
	if frame.Len() > 0 {
		l.stream.Printf("%s", frame.String())
	}
}
