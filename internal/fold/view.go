package fold

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/marker"
)

// View is a piece of text folded for regular expressions. Punctuation and line
// ends stay; runs of spaces become one; escapes, emphasis marks, markers and
// the quoting tricks of a shell go.
type View struct {
	Text []byte
	// starts and ends hold, for each byte of Text, the original character's extent.
	starts, ends []int32
}

// Reset folds text[start:end], reusing the view's memory.
func (v *View) Reset(text string, start, end int) {
	v.Text, v.starts, v.ends = slices.Grow(v.Text[:0], end-start), slices.Grow(v.starts[:0], end-start), slices.Grow(v.ends[:0], end-start)
	text = text[:end]
	for i := start; i < end; {
		if c := text[i]; IsAlnum(c) { // most of any text; the bit makes a letter small and is set in a digit
			v.Text, v.starts, v.ends = append(v.Text, c|0x20), append(v.starts, int32(i)), append(v.ends, int32(i+1))
			i++
			continue
		}
		r, size := next(text, i, v.last())
		before := len(v.Text)
		isIndent := v.last() == '\n' && (r == ' ' || r == '>' && len(v.Text) > 0) // a quoted command may run over lines
		if r != dropped && !isIndent && (r != ' ' || v.last() != ' ') {
			v.Text = Append(v.Text, r)
		}
		for range len(v.Text) - before {
			v.starts, v.ends = append(v.starts, int32(i)), append(v.ends, int32(i+size))
		}
		i += size
	}
}

const dropped = -1

func (v *View) last() byte {
	if len(v.Text) == 0 {
		return '\n'
	}
	return v.Text[len(v.Text)-1]
}

// next reads the character at text[i] as a shell or a Markdown reader would take it.
func next(text string, i int, previous byte) (r rune, size int) {
	rest := text[i:]
	var following byte
	if len(rest) > 1 {
		following = rest[1]
	}
	switch c := rest[0]; c {
	case '\t':
		return ' ', 1
	case '\r', '*':
		return dropped, 1
	case '&':
		if r, size := Entity(rest); size > 0 {
			return r, size
		}
	case '[':
		if size := marker.Len(rest); size > 0 {
			return dropped, size
		}
	case '$':
		if strings.HasPrefix(rest, "${IFS}") {
			return ' ', len("${IFS}")
		}
	case '\\':
		if following == '\n' {
			return ' ', 2
		} else if strings.HasPrefix(rest, "\\\r\n") {
			return ' ', 3
		} else if strings.IndexByte("|_<>[]()#`$&~!-.\"", following) >= 0 {
			return rune(following), 2
		}
	case '\'', '"':
		if following == c && (IsLetter(previous) || len(rest) > 2 && IsLetter(rest[2])) {
			return dropped, 2
		} else if IsLetter(previous) && IsLetter(following) {
			return dropped, 1
		}
	}
	r, size = utf8.DecodeRuneInString(rest)
	if r == 0xA0 || r == 0x3000 {
		r = ' '
	}
	return r, size
}

// Span returns where Text[from:to], which must not be empty, lies in the original.
func (v *View) Span(from, to int) (start, end int) {
	return int(v.starts[from]), int(v.ends[to-1])
}

// String folds a short text.
func String(text string) string {
	var v View
	v.Reset(text, 0, len(text))
	return string(v.Text)
}
