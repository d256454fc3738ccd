package extract_test

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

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

func FuzzRead(f *testing.F) {
	for _, file := range samples(f) {
		body, err := os.ReadFile(file)
		if err != nil {
			f.Fatal(err)
		}
		f.Add(filepath.Ext(file), body)
	}
	f.Fuzz(func(t *testing.T, ending string, body []byte) {
		doc, err := extract.Read(extract.Source{URL: "https://docs.example/page" + ending, Body: body})
		if err == nil && strings.ToValidUTF8(doc.Markdown, "") != doc.Markdown {
			t.Errorf("not UTF-8: %q", doc.Markdown)
		}
	})
}
