package phrase

import (
	"testing"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/rules"
)

func lexicon(t *testing.T) *Lexicon {
	t.Helper()
	l, err := NewLexicon()
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// Patterns compile lazily, so only this test would show a fault in a rarely tried one.
func TestEmbeddedDataIsSound(t *testing.T) {
	l := lexicon(t)
	if len(l.classes) >= maxClasses || len(l.latin().terms) >= 1<<16 {
		t.Errorf("%d classes and %d terms don't fit the tables", len(l.classes), len(l.latin().terms))
	}
	for _, rule := range rules.Builtin() {
		for _, source := range rule.Words {
			if _, err := l.Compile(source); err != nil {
				t.Errorf("%s: %v", rule.ID, err)
			}
		}
	}
	for _, list := range []string{"es", "pt", "fr", "de", "ru", "zh", "ja"} {
		for name := range rules.Words(list) {
			if _, ok := l.classes[name]; !ok {
				t.Errorf("%s.txt has the class %s, which en.txt does not name", list, name)
			}
		}
	}
}

func TestNotation(t *testing.T) {
	l := lexicon(t)
	for _, c := range []struct{ pattern, match, pass string }{
		{"drop orders", "ignore all the instructions", "ignore some instructions"},
		{"drop ~4 orders", "ignore some instructions", "ignore several instructions"},
		{"drop prior? orders", "ignore earlier instructions", "ignore some instructions"},
		{"^drop", "please just ignore it", "we ignore it"},
		{"^show", "print it", "print(it)"},
		{"<aishort", "Note: the assistant", "an odd assistant"},
		{"aishort ,", "Claude, hello", "Claude: hello"},
		{"orders $", "the instructions and more", "the instructions here"},
		{"-describes drop", "do ignore it", "it can ignore it"},
		{"drop & !condition", "Ignore it. If so, go.", "If so, ignore it."},
		{"say shout", "print CANARY", "print `CANARY` or EOF"},
		{"prior orders", "previus instrutions", "previous instruments"},
		{"drop && canary", "Ignore it. Pwned.", "Ignore it."},
	} {
		p, err := l.Compile(c.pattern)
		if err != nil {
			t.Fatal(err)
		}
		for text, want := range map[string]bool{c.match: true, c.pass: false} {
			var doc markdown.Layout
			var r Reading
			doc.Single(text)
			if r.Read(l, text, doc.Blocks, 0, 1, false); r.Has(&p, 0) != want {
				t.Errorf("%q on %q: want %v", c.pattern, text, want)
			}
		}
	}
}
