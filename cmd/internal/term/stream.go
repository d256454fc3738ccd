// Package term lays out text for people: colour, wrapping and tables that fit
// the terminal. On a pipe or in a file it adds no escape sequence and cuts nothing.
package term

import (
	"fmt"
	"io"
	"os"
	"strconv"

	xterm "golang.org/x/term"
)

// Stream is an output stream and what it can show. The first write error is
// kept, so that printing code need not check each line.
type Stream struct {
	// Terminal is true where a person is watching: lines may be redrawn.
	Terminal bool
	// Colour is true on a terminal, unless NO_COLOR is set.
	Colour bool
	// Width is the terminal's number of columns, and 0 where there is no limit.
	Width int

	w   io.Writer
	err error
}

// NewStream finds out what w can show.
func NewStream(w io.Writer, getenv func(string) string) *Stream {
	s := &Stream{w: w}
	file, ok := w.(*os.File)
	if !ok || !xterm.IsTerminal(int(file.Fd())) {
		return s
	}
	s.Terminal = getenv("TERM") != "dumb" && enableSequences(file)
	s.Colour = s.Terminal && getenv("NO_COLOR") == ""
	if columns, err := strconv.Atoi(getenv("COLUMNS")); err == nil && columns > 0 {
		s.Width = columns
	} else if columns, _, err := xterm.GetSize(int(file.Fd())); err == nil {
		s.Width = columns
	}
	return s
}

// IsTerminal reports whether a person can answer a question on r.
func IsTerminal(r io.Reader) bool {
	file, ok := r.(*os.File)
	return ok && xterm.IsTerminal(int(file.Fd()))
}

func (s *Stream) Write(p []byte) (int, error) {
	n, err := s.w.Write(p)
	if s.err == nil {
		s.err = err
	}
	return n, err
}

// Printf writes formatted text; a failure is reported by Err.
func (s *Stream) Printf(format string, args ...any) {
	_, _ = fmt.Fprintf(s, format, args...)
}

// Println writes one line; a failure is reported by Err.
func (s *Stream) Println(line string) {
	_, _ = io.WriteString(s, line+"\n")
}

// Err returns the first write error.
func (s *Stream) Err() error { return s.err }

// Raw returns the underlying writer, for a progress bar that inspects it.
func (s *Stream) Raw() io.Writer { return s.w }
