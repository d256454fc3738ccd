package code

import (
	"iter"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// Range is the tokens from Start up to End.
type Range struct{ Start, End int }

// All is the whole file.
func (f *File) All() Range { return Range{0, len(f.tokens)} }

func (f *File) token(i int) token {
	switch {
	case i < 0:
		return token{}
	case i >= len(f.tokens):
		return token{start: int32(len(f.Text)), end: int32(len(f.Text)), first: true}
	}
	return f.tokens[i]
}

// At returns a token's text; "" outside the file.
func (f *File) At(i int) string {
	t := f.token(i)
	if t.implied != 0 {
		at := strings.IndexByte("{};", t.implied)
		return "{};"[at : at+1]
	}
	return f.Text[t.start:t.end]
}

// Kind returns a token's class.
func (f *File) Kind(i int) Kind { return f.token(i).kind }

// Line returns the line on which a token starts, from 1.
func (f *File) Line(i int) int { return int(f.token(min(i, len(f.tokens)-1)).line) }

// Is reports whether a token is one of the words or marks in a list parted by spaces.
func (f *File) Is(i int, list string) bool {
	word := f.At(i)
	for at := 0; word != ""; at++ {
		n := strings.Index(list[at:], word)
		if n < 0 {
			break
		}
		if at += n; (at == 0 || list[at-1] == ' ') && (at+len(word) == len(list) || list[at+len(word)] == ' ') {
			return true
		}
	}
	return false
}

// Next returns the token after i, or after the bracket that closes it.
func (f *File) Next(i int) int {
	if t := f.token(i); t.kind == Open {
		return min(int(t.match)+1, len(f.tokens))
	}
	return i + 1
}

// Inside returns what a bracket holds.
func (f *File) Inside(i int) Range { return Range{i + 1, max(i+1, int(f.token(i).match))} }

// Find returns the first token of a list that stands in r outside all brackets, angle brackets too; else r.End.
func (f *File) Find(r Range, list string) int {
	angles := 0
	for i := r.Start; i < r.End; i = f.Next(i) {
		if angles == 0 && f.Is(i, list) {
			return i
		}
		angles = f.angles(i, angles)
	}
	return r.End
}

// angles counts the open lists of type parameters. A comparison has a space on both sides.
func (f *File) angles(i, open int) int {
	switch t := f.token(i); {
	case t.kind != Mark || f.Language == Python || f.Language == Go:
	case f.At(i) == "<" && !strings.HasPrefix(f.Text[t.end:], " ") && !f.Is(i+1, "= <"):
		return open + 1
	case f.At(i) == ">" && open > 0:
		return open - 1
	}
	return open
}

// Statements yields the statements of r, each without its semicolon.
func (f *File) Statements(r Range) iter.Seq[Range] { return f.split(r, false) }

// Items is Statements for a list, where commas part them too.
func (f *File) Items(r Range) iter.Seq[Range] { return f.split(r, true) }

func (f *File) split(r Range, commas bool) iter.Seq[Range] {
	return func(yield func(Range) bool) {
		start, angles, bounds := r.Start, 0, false
		for i := r.Start; i < r.End; {
			next, word := min(f.Next(i), r.End), f.At(i)
			angles, bounds = f.angles(i, angles), bounds || f.Language == Rust && word == "where"
			parts := word == ";" || word == "," && commas && angles == 0 && !bounds
			if parts || next == r.End || f.endsBefore(i, next) {
				end := next
				if parts {
					end = i
				}
				if end > start && !yield(Range{start, end}) {
					return
				}
				start, angles, bounds = next, 0, false
			}
			i = next
		}
	}
}

// endsBefore reports whether a statement ends with the token or bracket at i, though no semicolon says so.
func (f *File) endsBefore(i, next int) bool {
	switch f.Language {
	case Python:
		return f.token(i).implied == '{'
	case Rust:
		return f.At(i) == "{" && !f.Is(next, "; , . ? else => =")
	}
	if !f.token(next).first || f.Kind(i) == Mark && !f.Is(i, ">") || f.Kind(next) == Mark && !f.Is(next, "@ # <") {
		return false
	}
	return !f.Is(next, "{ extends implements as satisfies else catch finally") && !f.Is(i, "extends implements keyof typeof export declare const var")
}

// Source returns the text of r as written, without the indentation of its first line.
func (f *File) Source(r Range) string {
	if r.End <= r.Start {
		return ""
	}
	start := int(f.token(r.Start).start)
	text := f.Text[start:f.token(r.End-1).end]
	if !strings.Contains(text, "\n") {
		return text
	}
	line := f.Text[markdown.LineStart(f.Text, start):]
	return strings.ReplaceAll(text, "\n"+line[:markdown.Indent(line)], "\n")
}

// Compact returns the text of r on one line and without comments, cut short some way past limit bytes.
func (f *File) Compact(r Range, limit int) string {
	var line strings.Builder
	for i := r.Start; i < r.End && line.Len() <= limit; i++ {
		t := f.token(i)
		if f.At(i) == "," && f.token(i+1).first && f.Is(i+1, ") ] } >") {
			continue
		}
		if i > r.Start && t.start > f.token(i-1).end && !f.Is(i-1, "( [ <") && !f.Is(i, ") ]") && (!t.first || f.At(i) != ">") {
			line.WriteByte(' ')
		}
		line.WriteString(f.Text[t.start:t.end])
	}
	return line.String()
}

// Value returns what a string token says, with the escapes of quotes and line ends undone.
func (f *File) Value(i int) string {
	literal := f.At(i)
	start := strings.IndexAny(literal, "\"'`")
	if f.Kind(i) != String || start < 0 {
		return ""
	}
	quote := literal[start : start+1]
	if triple := strings.Repeat(quote, 3); f.Language == Python && strings.HasPrefix(literal[start:], triple) {
		quote = triple
	}
	value := strings.TrimSuffix(strings.TrimRight(literal[start+len(quote):], "#"), quote)
	if strings.ContainsAny(literal[:start], "rR") || !strings.Contains(value, `\`) {
		return value
	}
	return escapes.Replace(value)
}

var escapes = strings.NewReplacer(`\\`, `\`, "\\\n", "", `\"`, `"`, `\'`, "'", "\\`", "`", `\n`, "\n")

// Comment is one comment, with its marks.
type Comment struct {
	Text string
	// Trailing is set where it shares a line with the token before, and Detached where a blank line follows it.
	Trailing, Detached bool
}

// Comments returns those between a token and the one before it.
func (f *File) Comments(i int) (comments []Comment) {
	lineEnds := 0
	for at, end := int(f.token(i-1).end), int(f.token(i).start); at < end; at++ {
		if stop := f.commentEnd(at); stop > at {
			comments = append(comments, Comment{Text: f.Text[at:stop], Trailing: i > 0 && lineEnds == 0 && len(comments) == 0})
			at, lineEnds = stop-1, 0
		} else if f.Text[at] == '\n' {
			if lineEnds++; lineEnds > 1 && len(comments) > 0 {
				comments[len(comments)-1].Detached = true
			}
		}
	}
	return comments
}

// Above returns the comments that stand directly over a token and start with mark, as plain text.
func (f *File) Above(i int, mark string) string {
	var lines []string
	for _, c := range f.Comments(i) {
		if c.Detached || c.Trailing {
			lines = nil
		} else if strings.HasPrefix(c.Text, mark) {
			lines = append(lines, c.Lines()...)
		}
	}
	return strings.Join(markdown.Dedent(lines), "\n")
}

// Beside returns the comment that starts with mark and ends the line of the statement before token i.
func (f *File) Beside(i int, mark string) string {
	for f.Is(i, "; ,") || f.token(i).implied != 0 {
		i++
	}
	if comments := f.Comments(i); len(comments) > 0 && comments[0].Trailing && strings.HasPrefix(comments[0].Text, mark) {
		return strings.TrimSpace(strings.Join(comments[0].Lines(), "\n"))
	}
	return ""
}

// Lines returns a comment's text without its marks.
func (c Comment) Lines() []string {
	body, isBlock := strings.CutPrefix(c.Text, "/*")
	if !isBlock {
		return []string{strings.TrimLeft(c.Text, "/#!:")}
	}
	lines := strings.Split(strings.TrimRight(strings.TrimSuffix(strings.TrimLeft(body, "*!"), "/"), "* \t\n"), "\n")
	starred := len(lines) > 1 && strings.HasPrefix(strings.TrimSpace(lines[1]), "*")
	for i, line := range lines {
		if rest, ok := strings.CutPrefix(strings.TrimLeft(line, " \t"), "*"); ok && starred && i > 0 {
			lines[i] = rest
		}
	}
	return append([]string{strings.TrimSpace(lines[0])}, markdown.Dedent(lines[1:])...)
}
