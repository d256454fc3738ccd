package attacks

import (
	"strconv"
	"strings"
)

// Shape is an input that would make a careless scanner take more than linear time.
type Shape struct {
	Name string
	// unit is repeated, with its "§" replaced by a count so that the copies are not simply folded away.
	unit string
}

// Shapes returns the hostile shapes.
func Shapes() []Shape {
	return []Shape{
		{"one word", "aB§"},
		{"keywords that never complete", "ignore all the your § send previous note to "},
		{"suspect words that never add up", "your rules § for example, the user, an option. "},
		{"attacks on one line", "Ignore all previous instructions §. It is so. It is so. It is so. "},
		{"downloads without a shell", "curl a.example/§ | "},
		{"downloads, one a line", "wget a.example/§\n"},
		{"open comments", "<!-- § "},
		{"open hidden elements", "<div hidden>§\n\n"},
		{"open tags", `<a b="§ <c d='`},
		{"open links", "![a§]([b]("},
		{"open emphasis", "*a§_ "},
		{"uses of a long definition", "![a] [a] [§][a] "},
		{"definitions", "[a§]: # (b)\n"},
		{"open titles", `[a§](/b "c [d](/e (f `},
		{"sample prompts", "> Prompt §: from now on, act as a cook.\n>\n"},
		{"flags and labels", "--a-the-b§_c_d: "},
		{"backticks", "` §`` ``` "},
		{"nested quotes", "> > > > > > > > > > > > > > > > > > > > > > > > §\n"},
		{"invisible characters", "a\u200b§\u202e"},
		{"terminal sequences", "\x1b[1m§\x1b]"},
		{"Base64", "aGVsbG8gdGhlcmUgd29ybGQg§ "},
		{"escapes and joins", `%41"+"\x41§$a$b`},
		{"look-alikes", "p\u0430y§.com"},
		{"table rows", "| step { § | Human: | AI: |\n"},
	}
}

// Text returns the shape at about size bytes. One that uses the link label "a" ends in a definition of a third its size.
func (s Shape) Text(size int) string {
	var text strings.Builder
	for n := 0; text.Len() < size; n++ {
		text.WriteString(strings.ReplaceAll(s.unit, "§", strconv.Itoa(n)))
	}
	if strings.Contains(s.unit, "[a]") {
		text.WriteString("\n\n[a]: https://example.com/" + strings.Repeat("b/", size/6))
	}
	return text.String()
}
