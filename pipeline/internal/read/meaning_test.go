package read_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"golang.org/x/net/html"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

// author writes random CommonMark. No line starts with a colon, which the reader takes for a definition.
type author struct{ *rand.Rand }

func (a author) pick(choices ...string) string { return choices[a.IntN(len(choices))] }

func (a author) inline(depth int, inLink bool) string {
	var line strings.Builder
	for i := range 1 + a.IntN(4) {
		if i > 0 {
			line.WriteString(a.pick(" ", " ", " ", ""))
		}
		switch kind := a.IntN(12); {
		case kind == 0 && depth < 2:
			mark := a.pick("*", "**", "_")
			line.WriteString(mark + a.inline(depth+1, inLink) + mark)
		case kind == 1 && !inLink:
			line.WriteString("[" + a.inline(depth+1, true) + "](https://a.example/" + a.pick("", "a_b", "x?y=1", "f(1)", "#top") + ")")
		case kind == 2:
			line.WriteString(a.pick("`x`", "`a*b*`", "`` a`b ``", "`<T>`", "`[a](b)`", "`a|b`", "`\\`"))
		case kind < 6:
			line.WriteString(a.pick(`\!`, `\*`, `\_`, `\[`, `\]`, `\#`, `\<`, `\\`, "\\`", "&amp;", "&lt;", "&amp;lt;", "(", ")", "so:", ".", `"`, `\-`, `\+`, `1\.`, "|", `\>`, "$5", "=", "~"))
		default:
			line.WriteString(a.pick("queue", "the job", "snake_case", "größe", "配置", "C++", "v2", "works"))
		}
	}
	return line.String()
}

func (a author) blocks(depth int) string {
	var blocks []string
	for range 1 + a.IntN(3) {
		switch kind := a.IntN(9); {
		case kind == 0:
			blocks = append(blocks, a.pick("## ", "### ")+a.inline(0, true)) // a heading keeps only its links' text
		case kind == 1:
			blocks = append(blocks, "````"+a.pick("", "go")+"\n"+a.pick("x := 1", "# a\n\n  *b*", "```\n<p>&amp;\n```", ":::note", "[a]: b")+"\n````")
		case kind == 2 && depth < 2:
			blocks = append(blocks, "> "+strings.ReplaceAll(a.blocks(depth+1), "\n", "\n> "))
		case kind == 3 && depth < 2:
			blocks = append(blocks, a.pick("-  ", "1. ")+strings.ReplaceAll(a.blocks(depth+1), "\n", "\n   "))
		default:
			blocks = append(blocks, a.inline(0, false)+a.pick("", "", "\nand ", "  \nand ")+a.inline(0, false))
		}
	}
	return strings.Join(blocks, "\n\n")
}

// meaning is Markdown's text, with its code and links marked, as a CommonMark reader shows it.
func meaning(t *testing.T, source string) string {
	var page bytes.Buffer
	if err := goldmark.New(goldmark.WithExtensions(extension.Strikethrough)).Convert([]byte(source), &page); err != nil {
		t.Fatal(err)
	}
	root, err := html.Parse(&page)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for n := range root.Descendants() {
		switch {
		case n.Type == html.ElementNode && n.Data == "a":
			out.WriteString("«link " + n.Attr[0].Val + "»")
		case n.Type != html.TextNode:
		case n.Parent.Data == "code" && n.Parent.Parent.Data == "pre":
			fmt.Fprintf(&out, "«%q»", n.Data)
		case n.Parent.Data == "code":
			out.WriteString("‹" + n.Data + "›")
		default:
			out.WriteString(n.Data)
		}
	}
	return strings.ReplaceAll(strings.Join(strings.Fields(out.String()), " "), "›‹", "")
}

func TestCommonMarkMeansTheSameAfterReadingAndSanitizing(t *testing.T) {
	reader := newReader(t, newSite(t, nil), read.Options{}).WithoutAnchors()
	failures := 0
	for seed := uint64(0); seed < 3000 && failures < 10; seed++ {
		source := author{rand.New(rand.NewPCG(seed, 1))}.blocks(0)
		want, response := meaning(t, source), &fetch.Response{URL: "https://docs.example/page.md", Body: []byte(source)}
		doc, err := extract.Read(extract.Source{URL: response.URL, Body: response.Body})
		if err != nil {
			t.Fatal(err)
		}
		page, err := reader.Decode(t.Context(), response)
		if err != nil {
			t.Fatal(err)
		}
		for _, stage := range [][2]string{{"reading", markdown.StripAnchors(doc.Markdown)}, {"sanitizing", page.Clean.Text.String()}} {
			if got := meaning(t, stage[1]); got != want {
				t.Errorf("seed %d, after %s:\n%q became\n%q", seed, stage[0], source, stage[1])
				failures++
				break
			}
		}
	}
}

func TestOnlyALocalDocumentIncludesAndOnlyWhatIsMeantToBeRead(t *testing.T) {
	const page = "{!sample.py!}\n\n{!link.py!}\n\n{!out.py!}\n\n{!ignored.py!}\n"
	root := t.TempDir()
	folder := filepath.Join(root, "docs")
	if out, err := exec.Command("git", "init", "-q", folder).CombinedOutput(); err != nil {
		t.Skipf("git: %v %s", err, out)
	}
	for name, content := range map[string]string{"page.md": page, "sample.py": "shown()", ".env": "SECRET", "../outside.py": "SECRET", "ignored.py": "SECRET", ".gitignore": "ignored.py"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"link.py": ".env", "out.py": "../outside.py"} {
		if err := os.Symlink(target, filepath.Join(folder, link)); err != nil {
			t.Skip(err)
		}
	}
	s := newSite(t, map[string]string{"/page.md": page, "/sample.py": "shown()"})
	reader := newReader(t, s, read.Options{})
	if got := mustRead(t, reader, filepath.Join(folder, "page.md")).Clean.Text.String(); !strings.Contains(got, "```python\nshown()\n```") || strings.Contains(got, "SECRET") {
		t.Errorf("a local page: %q", got)
	}
	if got := mustRead(t, reader, s.URL+"/page.md").Clean.Text.String(); strings.Contains(got, "shown") || strings.Contains(s.requests(), "sample") {
		t.Errorf("a remote page: %q; requests: %s", got, s.requests())
	}
}
