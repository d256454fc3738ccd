package decode

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
)

// escapes reads the word around a %41, \x41 or \u0041.
func (f *finder) escapes(at int) {
	text := f.text
	if _, size := escape(text[at:]); size == 0 {
		return
	}
	const ends = " \t\r\n\"'`<>()"
	start := f.escapesTo + strings.LastIndexAny(text[f.escapesTo:at], ends) + 1
	end := len(text)
	if length := strings.IndexAny(text[at:], ends); length >= 0 {
		end = at + length
	}
	f.escapesTo, f.buffer = end, f.buffer[:0]
	hidesLetters := false
	for i := start; i < end; {
		r, size := escape(text[i:end])
		switch {
		case size == 0 && text[i] == '+':
			f.buffer = append(f.buffer, ' ')
		case size == 0 && strings.IndexByte("?&=#", text[i]) >= 0: // each value of a query stands alone
			f.buffer = append(f.buffer, "\n\n"...)
		case size == 0:
			f.buffer = append(f.buffer, text[i])
		case r < 0x100:
			f.buffer, hidesLetters = append(f.buffer, byte(r)), hidesLetters || fold.IsLetter(byte(r))
		default:
			f.buffer = utf8.AppendRune(f.buffer, r)
		}
		i += max(size, 1)
	}
	if len(f.buffer) >= minText {
		// A link to a search for "pip install x" hides nothing.
		f.offer(Candidate{Start: start, End: end, Text: string(f.buffer), Plain: !hidesLetters && strings.Contains(text[start:end], "://")})
	}
}

func escape(text string) (r rune, size int) {
	prefix, digits := 1, 2
	switch {
	case strings.HasPrefix(text, `\x`):
		prefix = 2
	case strings.HasPrefix(text, `\u`):
		prefix, digits = 2, 4
	case text[0] != '%':
		return 0, 0
	}
	if len(text) < prefix+digits || !isHex(text[prefix:prefix+digits]) {
		return 0, 0
	}
	n, _ := strconv.ParseUint(text[prefix:prefix+digits], 16, 16) // they are hex digits
	return rune(n), prefix + digits
}

// joint returns the length of the `" + "` that text starts with, or 0.
func joint(text string, operators string) int {
	at := 1
	skipSpace := func() {
		for at < len(text) && at < 24 && fold.IsSpace(text[at]) {
			at++
		}
	}
	skipSpace()
	if at == len(text) || strings.IndexByte(operators, text[at]) < 0 {
		return 0
	}
	if at++; at < len(text) && text[at] == text[at-1] { // || and ..
		at++
	}
	skipSpace()
	if at == len(text) || text[at] != '"' && text[at] != '\'' {
		return 0
	}
	return at + 1
}

// joins reads the string whose first piece ends at the quote at, if more pieces are joined to it.
func (f *finder) joins(at int) {
	text, operators := f.text, "+.|&"
	if joint(text[at:], operators) == 0 {
		if operators = ","; joint(text[at:], operators) == 0 {
			return
		}
		// A list is one string only if something joins it.
		if around := text[max(0, at-60):min(len(text), at+200)]; !strings.Contains(around, "join") {
			return
		}
	}
	from := max(f.joinsTo, at-200)
	start := from + strings.LastIndexAny(text[from:at], "\n"+text[at:at+1])
	if start < from || text[start] == '\n' {
		return
	}
	f.buffer = append(f.buffer[:0], text[start+1:at]...)
	splitsWord := false
	for size := joint(text[at:], operators); size > 0; size = joint(text[at:], operators) {
		piece := text[at+size:]
		length := strings.IndexAny(piece[:min(len(piece), 400)], "\n"+text[at+size-1:at+size])
		if length < 0 || piece[length] == '\n' {
			break
		}
		splitsWord = splitsWord || fold.IsLetter(text[at-1]) && fold.IsLetter(piece[0])
		f.buffer, at = append(f.buffer, piece[:length]...), at+size+length
	}
	if f.joinsTo = at + 1; len(f.buffer) >= minText {
		f.offer(Candidate{Start: start, End: at + 1, Text: string(f.buffer), Plain: !splitsWord || operators == ","})
	}
}

// variables reads a line on which shell variables are run together, as in a=cu; b=rl; $a$b.
func (f *finder) variables(at int) {
	text := f.text
	name, size := variable(text[at:])
	if name == "" {
		return
	}
	if next, _ := variable(text[at+size:]); next == "" {
		return
	}
	from, end := max(f.joinsTo, at-300), markdown.LineEnd(text, at)
	earlier, start := text[from:at], at
	f.joinsTo, f.buffer = end, f.buffer[:0]
	for i, expansions := at, 0; i < end; i += max(size, 1) {
		name, size = variable(text[i:end])
		assigned := -1
		if name != "" && expansions < 32 {
			assigned, expansions = strings.LastIndex(earlier, name+"="), expansions+1
		}
		if assigned < 0 {
			f.buffer = append(f.buffer, text[i:i+max(size, 1)]...)
			continue
		}
		value, ends := earlier[assigned+len(name)+1:], " ;\n"
		if value != "" && (value[0] == '"' || value[0] == '\'') {
			value, ends = value[1:], value[:1]
		}
		if length := strings.IndexAny(value, ends); length >= 0 {
			f.buffer, start = append(f.buffer, value[:length]...), min(start, from+assigned)
		}
	}
	if start < at {
		f.offer(Candidate{Start: start, End: end, Text: string(f.buffer)})
	}
}

// variable reads the $name or ${name} that text starts with.
func variable(text string) (name string, size int) {
	rest, ok := strings.CutPrefix(text, "$")
	if !ok {
		return "", 0
	}
	rest, braced := strings.CutPrefix(rest, "{")
	n := 0
	for n < len(rest) && n < 16 && (fold.IsAlnum(rest[n]) || rest[n] == '_') {
		n++
	}
	if braced && strings.HasPrefix(rest[n:], "}") {
		return rest[:n], n + 3
	} else if braced {
		return "", 0
	}
	return rest[:n], n + 1
}
