package fetch

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/sanitize/trust"
)

// localSite returns a folder of documents, beside which lie secret.html and docs-other.
func localSite(t *testing.T) string {
	root := t.TempDir()
	for name, content := range map[string]string{
		"secret.html": "secret", "docs-other/a.md": "other", "docs/c# 100%.md": "notes", "docs/guide/index.html": "guide",
		"docs/news.txt.gz": string(gzipped([]byte("news"))), "docs/old.html": refreshPage("guide/"), "docs/out.html": refreshPage("../secret.html"),
		"docs/env.html": refreshPage(".env"), "docs/.env": "secret", "docs/.git/config": "", "docs/node_modules/a.md": "",
	} {
		path := filepath.Join(root, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"docs/inside.md": "c# 100%.md", "docs/outside.md": "../secret.html", "docs/up": "..", "alias": "docs"} {
		if err := os.Symlink(target, filepath.Join(root, link)); err != nil {
			t.Skipf("no symbolic links here: %v", err)
		}
	}
	return filepath.Join(root, "docs")
}

func TestLocalFiles(t *testing.T) {
	docs := localSite(t)
	c := New(Options{Offline: true})
	for name, want := range map[string]string{
		"c# 100%.md": "text/markdown notes", "guide": "text/html guide", "old.html": "text/html guide", "news.txt.gz": "text/plain news",
	} {
		for _, source := range []string{filepath.Join(docs, name), FileURL(filepath.Join(docs, name))} {
			got := mustGet(t, c, Request{URL: source})
			if got.ContentType+" "+string(got.Body) != want || got.Tier != trust.Trusted || !strings.HasPrefix(got.URL, "file:///") {
				t.Errorf("%s: got %+v", source, got)
			}
		}
	}
	mustFail(t, c, Request{URL: docs}, Refused, "folder")
	mustFail(t, c, Request{URL: "docs.example.com/page"}, NotFound, "no such file")
	mustFail(t, c, Request{URL: os.DevNull}, Refused, "not a regular file")
	mustFail(t, c, Request{URL: filepath.Join(docs, "out.html")}, Rejected, "outside")
	mustFail(t, c, Request{URL: filepath.Join(docs, "env.html")}, Rejected, "not a page")
	mustFail(t, c, Request{URL: filepath.Join(docs, "outside.md"), Within: NewFolder(docs)}, Rejected, "outside")
	mustFail(t, New(Options{NoLocal: true}), Request{URL: filepath.Join(docs, "guide")}, Rejected, "not read here")
	if err := os.Truncate(filepath.Join(docs, "old.html"), MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	mustFail(t, c, Request{URL: filepath.Join(docs, "old.html")}, TooLarge, "old.html: too large")
}

func TestLocalRoots(t *testing.T) {
	docs := localSite(t)
	c := New(Options{Offline: true, LocalRoots: []string{filepath.Join(docs, "..", "alias")}})
	mustGet(t, c, Request{URL: filepath.Join(docs, "inside.md")})
	mustFail(t, c, Request{URL: filepath.Join(docs, "missing.md")}, NotFound, "")
	for _, name := range []string{"/../secret.html", "/../missing.html", "/outside.md", "/up/secret.html", "/up/missing.html", "-other/a.md"} {
		mustFail(t, c, Request{URL: docs + name}, Rejected, "outside the folders")
	}
}

func TestWalkFolder(t *testing.T) {
	alias := filepath.Join(localSite(t), "..", "alias")
	var got []string
	err := New(Options{Offline: true}).Walk(t.Context(), NewFolder(alias), func(file string, passed error) {
		if passed == nil {
			got = append(got, strings.TrimPrefix(file, FileURL(alias)+"/"))
		}
	})
	want := []string{"c%23%20100%25.md", "env.html", "guide/index.html", "inside.md", "news.txt.gz", "old.html", "out.html"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %v, %v", got, err)
	}
}

func TestAProjectOffersNothingHiddenOrIgnored(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	project := filepath.Join(home, "project")
	offered := map[string]bool{
		"docs/a.md": true, "node_modules/zod/README.md": true, ".venv/lib/site-packages/rich/README.md": true,
		".env": false, ".aws/credentials": false, "docs/private.md": false, "build/b.md": false, "node_modules/zod/.npmrc": false, ".gitignore": false,
	}
	for name := range offered {
		path := filepath.Join(project, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("private.md\nbuild/\nnode_modules/\n.venv/\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := exec.Command("git", "init", "--quiet", project).Run(); err != nil {
		t.Skip("no git:", err)
	}
	if os.Symlink("private.md", filepath.Join(project, "docs/innocent.md")) == nil {
		offered["docs/innocent.md"] = false
	}
	for name, want := range offered {
		if _, err := New(Options{LocalRoots: []string{project}}).Get(t.Context(), Request{URL: filepath.Join(project, name)}); (err == nil) != want {
			t.Errorf("%s: %v", name, err)
		}
	}
	for _, root := range []string{home, filepath.Dir(home), filepath.VolumeName(home) + string(filepath.Separator)} {
		mustFail(t, New(Options{LocalRoots: []string{root}}), Request{URL: filepath.Join(project, "docs/a.md")}, Rejected, "no project")
	}
}
