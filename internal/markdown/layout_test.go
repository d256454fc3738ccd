package markdown_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"github.com/refshelf/refshelf/internal/markdown"
)

// places says of each "w" in a text what holds it: p prose, h a heading, c a code block, s a code span.
func places(source string, at func(offset int) byte) string {
	var all []byte
	for i := range len(source) {
		if source[i] == 'w' {
			all = append(all, at(i))
		}
	}
	return string(all)
}

func placesByLayout(source string) string {
	var layout markdown.Layout
	layout.Parse(source)
	return places(source, func(offset int) byte {
		_, inSpan := layout.SpanAt(offset)
		switch b := layout.Blocks[layout.BlockAt(offset)]; {
		case offset < b.BodyStart || offset >= b.BodyEnd:
			return '?'
		case inSpan:
			return 's'
		case layout.InCode(offset):
			return 'c'
		case b.Kind == markdown.Heading:
			return 'h'
		}
		return 'p'
	})
}

func placesByGoldmark(source string) string {
	kinds := []byte(strings.Repeat("p", len(source)))
	mark := func(s text.Segment, kind byte) { copy(kinds[s.Start:s.Stop], strings.Repeat(string(kind), s.Len())) }
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader([]byte(source))), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if words, ok := node.(*ast.Text); ok && node.Parent().Kind() == ast.KindCodeSpan {
			mark(words.Segment, 's')
		} else if entering && node.Type() == ast.TypeBlock {
			for _, line := range node.Lines().Sliced(0, node.Lines().Len()) {
				if node.IsRaw() {
					mark(line, 'c')
				} else if node.Kind() == ast.KindHeading && strings.HasSuffix(source[:line.Start], "# ") { // an underlined one is prose to Layout
					mark(line, 'h')
				}
			}
		}
		return ast.WalkContinue, nil
	}) // The visitor never fails.
	return places(source, func(offset int) byte { return kinds[offset] })
}

func TestLayoutAgreesWithGoldmark(t *testing.T) {
	marks := []string{"", "", "", "", "> ", ">", "- ", "* ", "1. ", "12) ", " ", "  ", "   ", "    "}
	lines := []string{"", "", "w", "w w", "# w", "###### w", "####### w", "#w", "```", "````go", "~~~", "``` w `", "`w`", "w `", "`` w ` w ``", "\\`w`", "\\\\`w`", "***", "---", "==="}
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		var source strings.Builder
		end := []string{"\n", "\n", "\r\n"}[random.IntN(3)]
		for range 1 + random.IntN(6) {
			line := lines[random.IntN(len(lines))]
			for n := random.IntN(3); n > 0 && line != ""; n-- {
				source.WriteString(marks[random.IntN(len(marks))])
			}
			source.WriteString(line + end)
		}
		if got, want := placesByLayout(source.String()), placesByGoldmark(source.String()); got != want {
			t.Errorf("%q: got %s, want %s", source.String(), got, want)
		}
	}
}

func TestLayoutBeyondCommonMark(t *testing.T) {
	for source, want := range map[string][]markdown.Block{
		"| a |\n| b |":        {{End: 5, BodyEnd: 5, Kind: markdown.Row}, {Line: 6, Start: 6, End: 11, BodyStart: 6, BodyEnd: 11, Kind: markdown.Row}},
		"Name\n~~~~\ntext":    {{End: 14, BodyEnd: 14}},
		"<!--\n\n```\n-->":    {{End: 13, BodyEnd: 13}},
		"```go\nx":            {{End: 7, BodyStart: 3, BodyEnd: 7, Kind: markdown.Fenced, Unclosed: true}},
		"> - ```\n>   x\n\nb": {{Start: 4, End: 13, BodyStart: 7, BodyEnd: 13, Kind: markdown.Fenced, Depth: 2, Item: true}, {Line: 15, Start: 15, End: 16, BodyStart: 15, BodyEnd: 16}},
	} {
		if got := markdown.Blocks(source); !slices.Equal(got, want) {
			t.Errorf("%q:\n got %+v\nwant %+v", source, got, want)
		}
	}
}

// Callers slice the text by these ranges, and what lies in no block is never read.
func FuzzLayout(f *testing.F) {
	for _, seed := range []string{"", "# w\n\n- w `w`\n\n      w\n", "> ```\r\n> w\r\nw ``", "<!-- w\n\n-->w\n| w |", "\t1.\tw\n~~~", strings.Repeat("> ", 30) + "w"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, source string) {
		var layout markdown.Layout
		layout.Parse(source)
		done := 0
		for _, b := range append(layout.Blocks, markdown.Block{Line: len(source), Start: len(source), BodyStart: len(source), BodyEnd: len(source), End: len(source)}) {
			if !slices.IsSorted([]int{done, b.Line, b.Start, b.BodyStart, b.BodyEnd, b.End, len(source)}) || strings.Contains(source[done:b.Start], "w") {
				t.Fatalf("%q has the block %+v after %d", source, b, done)
			}
			done = b.End
		}
		done = 0
		for _, span := range layout.Spans {
			b := layout.Blocks[layout.BlockAt(span.Start)]
			if span.Start < done || span.End > b.End || b.IsCode() || source[span.Start] != '`' || source[span.End-1] != '`' {
				t.Fatalf("%q has the span %+v in %+v", source, span, b)
			}
			done = span.End
		}
	})
}
