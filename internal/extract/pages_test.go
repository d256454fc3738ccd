package extract_test

import (
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/extract"
)

var update = flag.Bool("update", false, "rewrite the .golden files")

// TestPages reads one page in the shape of each generator's, and compares the title and all of the Markdown.
func TestPages(t *testing.T) {
	for _, file := range samples(t) {
		t.Run(filepath.Base(file), func(t *testing.T) {
			body, err := os.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			doc := read(t, filepath.Base(file), "", string(body))
			got := "title: " + doc.Title + "\n\n" + doc.Markdown
			if *update {
				if err := os.WriteFile(file+".golden", []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(file + ".golden")
			if err != nil {
				t.Fatal(err)
			}
			if got != string(want) {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			windows := "\ufeff" + strings.ReplaceAll(string(body), "\n", "\r\n")
			if again := read(t, filepath.Base(file), "", windows); again.Markdown != doc.Markdown {
				t.Errorf("with a byte order mark and CRLF:\n%s", again.Markdown)
			}
		})
	}
}

func samples(t testing.TB) []string {
	files, err := filepath.Glob(filepath.Join("testdata", "*"))
	if err != nil || len(files) == 0 {
		t.Fatal("no samples", err)
	}
	return slices.DeleteFunc(files, func(file string) bool { return filepath.Ext(file) == ".golden" || filepath.Ext(file) == "" })
}

func read(t *testing.T, name, contentType, body string) extract.Document {
	t.Helper()
	doc, err := extract.Read(extract.Source{URL: "https://docs.example/v1/" + name, ContentType: contentType, Body: []byte(body)})
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func fuzzFormat(f *testing.F, endings ...string) {
	for _, file := range samples(f) {
		if body, err := os.ReadFile(file); err == nil && slices.Contains(endings, filepath.Ext(file)) {
			f.Add(body)
		}
	}
	for _, c := range slices.Concat(dialectCases, formatCases) {
		if slices.Contains(endings, filepath.Ext(c.file)) {
			f.Add([]byte(c.source))
		}
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		self := func(string) ([]byte, error) { return body, nil }
		doc, err := extract.Read(extract.Source{URL: "file:///docs/page" + endings[0], Body: body, Include: self})
		if err == nil && !utf8.ValidString(doc.Markdown) {
			t.Errorf("not UTF-8: %q", doc.Markdown)
		}
	})
}

func FuzzHTML(f *testing.F)     { fuzzFormat(f, ".html") }
func FuzzMarkdown(f *testing.F) { fuzzFormat(f, ".mdx", ".md") }
func FuzzAsciiDoc(f *testing.F) { fuzzFormat(f, ".adoc") }
func FuzzRST(f *testing.F)      { fuzzFormat(f, ".rst") }
func FuzzText(f *testing.F)     { fuzzFormat(f, ".txt") }
func FuzzNotebook(f *testing.F) { fuzzFormat(f, ".ipynb") }
func FuzzOpenAPI(f *testing.F)  { fuzzFormat(f, ".yaml", ".json") }

// TestDamagedSourcesAreStillRead cuts and splices the samples, as a bad merge or a broken download would.
func TestDamagedSourcesAreStillRead(t *testing.T) {
	sources := slices.Concat(dialectCases, formatCases)
	for _, file := range samples(t) {
		body, _ := os.ReadFile(file)
		sources = append(sources, readingCase{file: filepath.Base(file), source: string(body)})
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		c := sources[random.IntN(len(sources))]
		for range 1 + random.IntN(4) {
			cut, from := random.IntN(len(c.source)+1), random.IntN(len(c.source)+1)
			c.source = c.source[:cut] + c.source[from:min(len(c.source), from+random.IntN(12))] + c.source[min(len(c.source), cut+random.IntN(1<<random.IntN(8))):]
		}
		func() {
			defer func() {
				if fault := recover(); fault != nil {
					t.Errorf("%s: %v on %q\n%s", c.file, fault, c.source, debug.Stack())
				}
			}()
			if doc, _ := extract.Read(extract.Source{URL: "https://docs.example/" + c.file, Body: []byte(c.source)}); !utf8.ValidString(doc.Markdown) {
				t.Errorf("%s: not UTF-8: %q", c.file, doc.Markdown)
			}
		}()
	}
}
