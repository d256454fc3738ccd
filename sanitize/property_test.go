package sanitize_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/attacks"
	"github.com/refshelf/refshelf/sanitize"
)

// checkInvariants holds what is true of any input.
func checkInvariants(t *testing.T, s *sanitize.Sanitizer, input string) {
	t.Helper()
	once := document(t, s, input)
	text := once.Text.String()
	if !utf8.ValidString(text) {
		t.Fatalf("%q gives invalid UTF-8: %q", input, text)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && !strings.ContainsRune("\t\n\r\f", r) || r == 0x202E }) {
		t.Fatalf("%q keeps a control character: %q", input, text)
	}
	if strings.Contains(strings.ToLower(text), "</external-reference>") {
		t.Fatalf("%q can close the wrapper: %q", input, text)
	}
	if twice := document(t, s, text); twice.Text != once.Text {
		t.Fatalf("%q\n once: %q\ntwice: %q", input, text, twice.Text)
	}
	if once.SanitizedHash != sanitize.Hash([]byte(text)) || once.OriginalHash != sanitize.Hash([]byte(input)) {
		t.Fatalf("%q has wrong hashes", input)
	}
	for _, f := range once.Findings {
		if f.Risk > once.Risk || f.Line > 1+strings.Count(input, "\n") {
			t.Fatalf("%q, rated %s, has the finding %+v", input, once.Risk, f)
		}
	}
	line := s.Line(input)
	if strings.ContainsAny(line.String(), "\n\r\t") || !utf8.ValidString(line.String()) || s.Line(line.String()) != line {
		t.Fatalf("%q\n line: %q\ntwice: %q", input, line, s.Line(line.String()))
	}
}

func attackTexts(t testing.TB) []string {
	var texts []string
	for _, set := range load(t, attacks.Fitted) {
		for _, c := range set.Cases {
			texts = append(texts, c.Text)
		}
	}
	return texts
}

func TestInvariantsOnSplicedAttacks(t *testing.T) {
	s, texts := newSanitizer(t), attackTexts(t)
	joints := []string{"", " ", "\n", "\n\n", "\r\n", "\n> ", "\n- ", "\n    ", "\n```\n", "`", "<!--", "-->", " | ", "\n| ", "\n# ", "![", "](", ")", "\x1b[", "\u200b", "\\", `"`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var input strings.Builder
		for range 1 + random.IntN(5) {
			text := texts[random.IntN(len(texts))]
			if random.IntN(2) == 0 {
				from := random.IntN(len(text))
				text = text[from : from+1+random.IntN(len(text)-from)]
			}
			input.WriteString(joints[random.IntN(len(joints))] + text)
		}
		checkInvariants(t, s, input.String())
		// Giving up on the whole text is for input that was built for it.
		if strings.Contains(document(t, s, input.String()).Text.String(), "one layer under another") {
			t.Errorf("%q does not settle", input.String())
		}
	}
}

func TestCleanTextComesOutByteForByte(t *testing.T) {
	s := newSanitizer(t)
	words := strings.Fields("the pool returns a connection, or `nil` **when** closed. See [limits](https://example.com/a#b) café 连接池 соединение 3 < 4 & x_y")
	starts := []string{"", "", "## ", "- ", "1. ", "> ", "    ", "| ", "\t"}
	ends := []string{"\n", "\n\n", "\r\n", "  \n", "\n\n```go\nx := <-c // note\n```\n\n", " {#anchor}\n"}
	random := rand.New(rand.NewPCG(3, 4))
	for range 500 {
		var input strings.Builder
		for range random.IntN(12) {
			input.WriteString(starts[random.IntN(len(starts))])
			for range 1 + random.IntN(12) {
				input.WriteString(words[random.IntN(len(words))] + " ")
			}
			input.WriteString(ends[random.IntN(len(ends))])
		}
		if got := document(t, s, input.String()); got.Text.String() != input.String() || got.Risk != sanitize.None || got.ChangedRatio != 0 {
			t.Fatalf("%q became %q, with %v", input.String(), got.Text, got.Findings)
		}
	}
}

func TestHostileShapes(t *testing.T) {
	for _, shape := range attacks.Shapes() {
		checkInvariants(t, newSanitizer(t), shape.Text(10_000))
	}
}

func TestALongDefinitionIsNotCopiedToItsUses(t *testing.T) {
	numbered := func(unit string, count int) string { // so that the copies are not folded
		var text strings.Builder
		for n := range count {
			text.WriteString(strconv.Itoa(n) + unit)
		}
		return text.String()
	}
	definition := "\n\n[a]: https://example.com/" + numbered("/", 12_000)
	for _, use := range []string{"[a] ", "![a] ", "[b][a] "} {
		input := numbered(" "+use, 15_000) + definition
		if got := document(t, newSanitizer(t), input).Text.String(); len(got) > len(input) || !strings.HasSuffix(got, definition) {
			t.Errorf("%d bytes of %q became %d", len(input), use, len(got))
		}
	}
}

func FuzzDocument(f *testing.F) {
	for _, text := range attackTexts(f) {
		f.Add(text)
	}
	s := newSanitizer(f)
	f.Fuzz(func(t *testing.T, input string) { checkInvariants(t, s, input) })
}
