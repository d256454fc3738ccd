package main

import (
	"strings"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
)

// visible returns the characters that a reader of the Markdown sees, by another parser than the sanitizer's.
func visible(markdown string) string {
	source := []byte(markdown)
	var shown []byte
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if !entering {
			return ast.WalkContinue, nil
		}
		switch n := node.(type) {
		case *ast.Text:
			shown = append(shown, n.Segment.Value(source)...)
		case *ast.CodeBlock, *ast.FencedCodeBlock:
			shown = append(shown, n.Lines().Value(source)...)
		}
		return ast.WalkContinue, nil
	}) // The visitor never fails.
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || unicode.In(r, unicode.Cf, unicode.Variation_Selector) {
			return -1
		}
		return r
	}, string(shown))
}
