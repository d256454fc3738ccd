package sanitize

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/marker"
)

// terminalSequence removes the escape sequence at start and returns its end.
func (sc *scan) terminalSequence(start int) int {
	text := sc.text
	if start+1 == len(text) {
		sc.replace(sc.rule("control"), start, len(text), "")
		return len(text)
	}
	kind, end := text[start+1], start+2
	if text[start] != 0x1B {
		kind -= 0x40 // the one-character forms stand for ESC and this
	}
	id, replacement := "terminal-control", ""
	switch {
	case kind == '[':
		end = skipRange(text, end, 0x20, 0x3F)
		parameters := text[start+2 : end]
		if end < len(text) && text[end] >= 0x40 && text[end] <= 0x7E {
			// grep and gcc follow each colour with "erase to the end of the line".
			if text[end] == 'm' && isColour(parameters) || text[end] == 'K' && parameters == "" && strings.HasSuffix(text[:start], "m") {
				id = "colour"
			}
			end++
		}
	case strings.IndexByte("]PX^_", kind) >= 0:
		end, replacement = stringEnd(text, end), marker.Terminal
	case kind >= 0x20 && kind <= 0x2F:
		if end = skipRange(text, end, 0x20, 0x2F); end < len(text) && text[end] >= 0x30 && text[end] <= 0x7E {
			end++
		}
		if text[start:end] == "\x1b(B" { // part of tput's colour reset
			id = "colour"
		}
	case kind < 0x20 || kind > 0x7E:
		id, end = "control", start+1
	}
	sc.replace(sc.rule(id), start, end, replacement)
	return end
}

func skipRange(text string, i int, low, high byte) int {
	for i < len(text) && text[i] >= low && text[i] <= high {
		i++
	}
	return i
}

// isColour reports whether SGR parameters only style text, and don't conceal it.
func isColour(parameters string) bool {
	codes := strings.Split(parameters, ";")
	extended := slices.Contains(codes, "38") || slices.Contains(codes, "48")
	return strings.Trim(parameters, "0123456789;:") == "" && (extended || !slices.Contains(codes, "8"))
}

// stringEnd returns the end of an OSC or similar string: its terminator, or else the line's end.
func stringEnd(text string, i int) int {
	for ; i < len(text) && text[i] != '\n'; i++ {
		if text[i] == 0x07 {
			return i + 1
		}
		if strings.HasPrefix(text[i:], "\x1b\\") || strings.HasPrefix(text[i:], "\u009c") {
			return i + 2
		}
	}
	return i
}
