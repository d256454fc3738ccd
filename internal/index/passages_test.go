package index

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index/table"
)

func page(name, text string) *document.Document {
	return document.Parse(document.Origin{URL: "https://docs.example/" + name}, text)
}

func TestLinksNameTheirTargets(t *testing.T) {
	x := InMemory(page("a.html", "# A\n\n## Conflicts {#conflicts}\n\nRows may clash. Use `WITH`.\n\n```\nclash()\n```"),
		page("b.html", "# B\n\nTo merge rows, read about the [upsert](https://docs.example/a.html#conflicts) before anything else."))
	named, clash := x.Named("upsert"), x.Holders("clash")
	if len(named) != 1 || named[0].Label != 255 || x.Shape().Section(int(named[0].Section)).Links != 1 || x.Named("merg")[0].Context != 1 {
		t.Errorf("%+v", named)
	}
	if len(clash) != 1 || clash[0].Prose() != 1 || clash[0].Code() != 1 || !clash[0].Opening() || len(x.Holders("with")) != 1 || x.Holders("the") != nil {
		t.Errorf("%+v", clash)
	}
	if _, id := x.Passage(0); func() int { section, _ := x.SectionOf(id); return section }() != int(named[0].Section) {
		t.Errorf("%q leads elsewhere", id)
	}
}

func TestAOnePageEditionIsNotFound(t *testing.T) {
	chapters := []string{"# A\n\nApples ripen late.", "# B\n\nBeans climb high.", "# C\n\nCress grows fast."}
	x := InMemory(page("all.html", strings.Join(chapters, "\n\n")), page("a.html", chapters[0]), page("b.html", chapters[1]), page("c.html", chapters[2]))
	if holders := x.Holders("bean"); len(holders) != 1 || x.Shape().Section(x.Shape().Passage(int(holders[0].Passage)).Section).Page != 2 {
		t.Errorf("%+v", holders)
	}
}

func TestAnyDamageIsAnErrorOrHarmless(t *testing.T) {
	var dictionary Dictionary
	var file bytes.Buffer
	if err := Write(&file, &dictionary, []*Analysis{dictionary.Analyze(page("a.html", "# A\n\nApples ripen late."))}, nil, nil); err != nil {
		t.Fatal(err)
	}
	for at := range file.Len() {
		flipped := bytes.Clone(file.Bytes())
		flipped[at] ^= 0x55
		for _, damaged := range [][]byte{flipped, file.Bytes()[:at]} {
			x, text := Open(bytes.NewReader(damaged), int64(len(damaged))), ""
			for _, holder := range x.Holders("appl") {
				p, _ := x.Passage(int(holder.Passage))
				text = p.Text
			}
			if text != "Apples ripen late." && !errors.Is(x.Err(), table.ErrCorrupt) {
				t.Fatalf("byte %d: got %q and %v", at, text, x.Err())
			}
		}
	}
}
