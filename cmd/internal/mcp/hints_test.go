package mcp

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/library"
)

func hintsOf(t *testing.T, mayWrite bool) hints {
	t.Helper()
	var options Options
	if mayWrite {
		options.OpenForWriting = func() (*library.Library, error) { return nil, nil }
	}
	s, err := newServer(options)
	if err != nil {
		t.Fatal(err)
	}
	return s.hints
}

func TestAHintNamesWhatThisServerOffers(t *testing.T) {
	for _, c := range []struct {
		mayWrite   bool
		hint, want string
	}{
		{true, "Try other words, or collect it with `refshelf research \"a b\"`.", "Try other words, or collect it with the research tool."},
		{false, "Try other words, or collect it with `refshelf research \"a b\"`.", "Try other words, or collect it with research, which the user can run."},
		{false, "Run `refshelf library list` to see the names.", "Call the list tool to see the names."},
		{false, "Run `refshelf library maintain --rebuild-index`.", "Ask the user for a rebuild of the index."},
		{true, "Name a --source or --site, or drop --offline.", "Name `sources` or `sites`, or drop `offline`."},
		{false, "It needs --budget 300, above --max-risk low.", "It needs `budget` 300, above `max_risk` low."},
		{true, `"git push --offline": nothing on --force`, `"git push --offline": nothing on --force`},
	} {
		if got := hintsOf(t, c.mayWrite).reword(c.hint); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

// TestNoHintBelowKeepsItsCommandOrFlag reads every sentence in the packages that the tools call.
func TestNoHintBelowKeepsItsCommandOrFlag(t *testing.T) {
	left := regexp.MustCompile("`refshelf |refshelf research|[ `(]--[a-z]{2}")
	// The batch queue has no tool, and the others quote other programs' flags.
	skipped := []string{"batch", "testdata", "convert", "browser", "manpage", "pydoc", "tsdoc"}
	readOnly, full, found := hintsOf(t, false), hintsOf(t, true), 0
	for _, root := range []string{"pipeline", "query", "library"} {
		err := filepath.WalkDir("../../../"+root, func(path string, entry fs.DirEntry, err error) error {
			if err == nil && slices.Contains(skipped, entry.Name()) {
				return fs.SkipDir
			}
			if err != nil || filepath.Ext(path) != ".go" || strings.HasSuffix(path, "_test.go") {
				return err
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			for node := range ast.Preorder(file) {
				literal, ok := node.(*ast.BasicLit)
				if !ok || literal.Kind != token.STRING {
					continue
				}
				hint, _ := strconv.Unquote(literal.Value)
				if !left.MatchString(hint) || strings.Count(hint, " ") < 2 || strings.Contains(hint, "\n") { // A name, or a file's content.
					continue
				}
				found++
				if got := full.reword(hint); left.MatchString(got) {
					t.Errorf("%s: %s", path, got)
				}
				if got := readOnly.reword(hint); root != "pipeline" && left.MatchString(got) {
					t.Errorf("%s, without research: %s", path, got)
				}
			}
			return err
		})
		if err != nil {
			t.Fatal(err)
		}
	}
	if found < 30 {
		t.Errorf("only %d hints were found", found)
	}
}
