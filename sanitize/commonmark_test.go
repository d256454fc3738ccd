package sanitize_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/refshelf/refshelf/sanitize"
)

// meaning returns the text, code and links of Markdown, by another parser than the sanitizer's.
// An image counts as its alt text. Comments and titles, which nobody sees, are left out, as is the spacing of prose.
func meaning(markdown string) string {
	source := []byte(markdown)
	var out strings.Builder
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		switch n := node.(type) {
		case *ast.Link:
			fmt.Fprintf(&out, "‹%s›", n.Destination)
		case *ast.AutoLink:
			fmt.Fprintf(&out, "‹%s›", n.URL(source))
		case *ast.CodeSpan:
			out.WriteString("‹code›")
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			fmt.Fprintf(&out, "‹%q›", n.Lines().Value(source))
		case *ast.Text:
			if entering {
				out.WriteString(strings.Join(strings.Fields(string(n.Value(source))), ""))
			}
		}
		return ast.WalkContinue, nil
	}) // The visitor never fails.
	return out.String()
}

// commonMark writes a random document of harmless CommonMark.
func commonMark(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	line := func() string {
		words := pick("pool", "It works", "limit", "café")
		for range random.IntN(5) {
			words += pick(" ", " ", "") + pick(
				"open", "!", `\!`, `\\`, "(ten)", `"home"`, " *soft* ", " **firm** ", "`a < b`", "`<!-- kept -->`", "``![a](https://example.com/`)``",
				`$\{x\}$`, `f(x)\,dx \\ g`, "&amp;", "3 < 4", `\[a\]`, "x[i](y, \"z\")", "<kbd>Tab</kbd>", "<https://example.com/a_b>", "<!-- note -->", "<!-- a\nnote -->",
				"[Read more](https://example.com/a)", `[docs](/docs "Title")`, `[docs](/docs 'It\'s' )`, `[docs](/docs (Title))`, `[a](</b c> "d")`, `[f](/f_(x))`, `[no](/link "a" b")`,
				"[the guide][guide]", "[guide]", "[top]", " ![logo](https://example.com/logo.png) ", ` ![a *b*](https://example.com/b.png "c") `, "![local](a.png)", `\![link](https://example.com/c)`,
				" [![CI](https://example.com/ci.svg)](https://example.com/ci)", `<a href="/b" title="More">more</a>`)
		}
		return words
	}
	var doc strings.Builder
	for range 1 + random.IntN(6) {
		doc.WriteString(pick(
			line(), line(), line()+"\n"+line(), "## "+strings.ReplaceAll(line(), "\n", " "), "- "+line()+"\n- "+line(), "1. "+line()+"\n\n   "+line(), "> "+line(), line()+"\n===", "***",
			"```html\n<!-- kept -->\n[a]: /b \"c\"\n```", "    x <!-- kept --> ![a](https://example.com/a.png)", "<!-- a block -->", "[//]: # (a note)",
			`[Default]: /docs "home" unless it is set`, "[Note]: /docs (see below) and more", "[Open]: /docs \"never closed\nand more", "[Plain]: some words", line()+"\n[late]: /docs \"shown\"",
			`[guide]: https://example.com/guide "The guide"`, "[guide]: /guide\n  'On the next line'", `[top]: # "Back to the top"`))
		doc.WriteString(pick("\n\n", "\n\n", "\n\n", "\n\n\n", "\n<!-- between -->\n"))
	}
	return doc.String()
}

func TestCommonMarkKeepsItsMeaning(t *testing.T) {
	s, random := newSanitizer(t), rand.New(rand.NewPCG(5, 6))
	for range 3000 {
		input := commonMark(random)
		if got := document(t, s, input); meaning(got.Text.String()) != meaning(input) || got.Risk != sanitize.None {
			t.Errorf("%q\nbecame %q, with %v", input, got.Text, got.Findings)
		}
	}
}
