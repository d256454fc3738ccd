package corpus_test

import (
	"fmt"
	"os"
	"testing"
	"testing/fstest"

	"github.com/refshelf/refshelf/cmd/internal/corpus"
)

func TestRead(t *testing.T) {
	folder, text := t.TempDir(), &fstest.MapFile{Data: []byte("Some text.")}
	if err := os.CopyFS(folder, fstest.MapFS{"AGENTS.md": text, "a.html": text, "logo.png": text, "skills/x/notes.md": text, "z.mdx": text}); err != nil {
		t.Fatal(err)
	}
	for most, want := range map[int]string{9: "AGENTS.md true a.html false skills/x/notes.md true z.mdx false ", 2: "AGENTS.md true skills/x/notes.md true "} {
		pages, err := corpus.Read(folder, most)
		got := ""
		for _, page := range pages {
			got += fmt.Sprint(page.Path, " ", page.ForAgents, " ")
		}
		if err != nil || got != want {
			t.Errorf("at most %d: got %q, %v", most, got, err)
		}
	}
	if _, err := corpus.Read(folder+"/none", 1); err == nil {
		t.Error("read a folder that is not there")
	}
}
