package extract

import (
	"bytes"
	"strings"
)

// container is an open list item or quote.
type container struct {
	marker string // for its first line; empty once written
	indent string // for the others
	quote  bool
}

// writer lays blocks out as Markdown inside nested lists and quotes.
type writer struct {
	out        []byte
	containers []container
	shared     int  // how many containers the last block had in common with the next
	tight      bool // the next block follows without a blank line
	blocks     int  // written so far
	ruleDue    bool // written only before more text: a heading or term parts things by itself
}

func (w *writer) open(c container) { w.containers = append(w.containers, c) }

func (w *writer) close() {
	w.containers = w.containers[:len(w.containers)-1]
	w.shared = min(w.shared, len(w.containers))
}

// block writes one paragraph, heading or table.
func (w *writer) block(text []byte) { w.write(text, true) }

// codeBlock steps out of any quotes: "> " before each line would spoil a copy.
func (w *writer) codeBlock(fenced string) {
	w.write([]byte(strings.TrimRight(fenced, "\n")), false)
	for i, c := range w.containers {
		if c.quote {
			w.shared = min(w.shared, i)
		}
	}
}

func (w *writer) write(text []byte, quoted bool) {
	if w.ruleDue {
		w.out, w.ruleDue = append(w.out, "\n***\n"...), false
	}
	if len(w.out) > 0 && !w.tight {
		start := len(w.out)
		for _, c := range w.containers[:w.shared] {
			if quoted || !c.quote {
				w.out = append(w.out, c.indent...)
			}
		}
		w.out = append(w.out[:start+len(bytes.TrimRight(w.out[start:], " "))], '\n')
	}
	for line := range bytes.SplitSeq(text, []byte("\n")) {
		start := len(w.out)
		for i := range w.containers {
			switch c := &w.containers[i]; {
			case c.quote && !quoted:
			case c.marker != "":
				w.out = append(w.out, c.marker...)
				c.marker = ""
			default:
				w.out = append(w.out, c.indent...)
			}
		}
		if len(line) == 0 {
			w.out = w.out[:start+len(bytes.TrimRight(w.out[start:], " "))]
		}
		w.out = append(append(w.out, line...), '\n')
	}
	w.shared, w.tight = len(w.containers), false
	w.blocks++
}
