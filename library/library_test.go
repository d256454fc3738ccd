package library

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// tree makes files under a new folder. A name that ends in "/" is a folder.
func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, name)
		err := os.MkdirAll(filepath.Dir(path), 0o755)
		if strings.HasSuffix(name, "/") {
			err = errors.Join(err, os.MkdirAll(path, 0o755))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(text), 0o644))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func open(t *testing.T, dir string) *Library {
	t.Helper()
	lib, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	return lib
}

// listing returns "kind id path" for each entry.
func listing(t *testing.T, lib *Library) []string {
	t.Helper()
	var lines []string
	err := lib.Walk(t.Context(), func(file File) error {
		entry, err := lib.Read(file.Path)
		if err == nil {
			lines = append(lines, string(entry.Kind)+" "+entry.ID+" "+entry.Path)
		}
		if !lib.Searchable(file.Path) {
			t.Errorf("Walk visits %s, which is not Searchable", file.Path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	slices.Sort(lines)
	return lines
}

func TestLocate(t *testing.T) {
	root := tree(t, map[string]string{
		"near/.library/.memory/": "", "near/a/.library/books.txt": "", "near/a/b/": "",
		"repo/.git/worktrees/task/commondir": "../..\n", "repo/src/": "",
		"task/.git": "gitdir: ../repo/.git/worktrees/task\n", "task/src/": "",
		"repo/sub/.git": "gitdir: ../.git/modules/sub\n",
		"queued/.git/":  "", "queued/.library/.queue/": "",
		"other/.git/": "", "other/.library/books.txt": "",
	})
	for _, test := range []struct {
		name, flag, workDir string
		env                 map[string]string
		want                string
	}{
		{"the flag first", "x", "repo", map[string]string{"NB_WORKSPACES_LIBRARY": "y"}, "repo/x"},
		{"then the library variable", "", "repo", map[string]string{"NB_WORKSPACES_LIBRARY": "y", "NB_WORKSPACES_ROOT": "z"}, "repo/y"},
		{"then the root variable", "", "near", map[string]string{"NB_WORKSPACES_ROOT": "z"}, "near/z/.library"},
		{"the nearest, past an unrelated folder", "", "near/a/b", nil, "near/.library"},
		{"the repository's root", "", "repo/src", nil, "repo/.library"},
		{"the main worktree", "", "task/src", nil, "repo/.library"},
		{"a submodule", "", "repo/sub", nil, "repo/sub/.library"},
		{"a folder with only a queue", "", "queued", nil, "queued/.library"},
	} {
		got, err := Locate(test.flag, filepath.Join(root, test.workDir), func(name string) string { return test.env[name] })
		if want := filepath.Join(root, test.want); got != want || err != nil {
			t.Errorf("%s: got %s, %v; want %s", test.name, got, err, want)
		}
	}
	if got, err := Locate("", filepath.Join(root, "other"), func(string) string { return "" }); err == nil {
		t.Errorf("adopted the unrelated folder %s", got)
	}
}

func TestOpenCreatesNothing(t *testing.T) {
	lib := open(t, filepath.Join(t.TempDir(), "none"))
	relations, err := lib.Relations()
	if len(listing(t, lib)) > 0 || relations != nil || err != nil || lib.Exists() {
		t.Errorf("a missing library is not empty: %v, %v", relations, err)
	}
	if _, err := Open(filepath.Join(tree(t, map[string]string{"file": ""}), "file")); err == nil {
		t.Error("opened a file as a library")
	}
}

func TestStoresOpenInPlace(t *testing.T) {
	const yaml, prompt, skill = "name: Shop\n", "---\nid: p1\n---\n", "---\nname: deploy\n---\n"
	for _, test := range []struct {
		files map[string]string
		dirs  []string
		want  []string
	}{
		{map[string]string{"project-refs/design/shop.yaml": yaml, "project-refs/design/_index.yaml": "", "project-refs/exports/a.md": "", "README.md": ""},
			[]string{".", "project-refs"}, []string{"reference shop design/shop.yaml"}},
		{map[string]string{".meta-cc/prompts/library/first.md": prompt},
			[]string{".", ".meta-cc/prompts/library"}, []string{"prompt p1 first.md"}},
		{map[string]string{".library/.memory/.references/a.md": "", "README.md": ""},
			[]string{".", ".library"}, []string{"reference a .memory/.references/a.md"}},
		{map[string]string{"skills/ship/SKILL.md": skill, "skills/plain/SKILL.md": "", "agents/review.md": "", ".claude/agents/b.md": skill, ".claude/notes.md": "",
			"docs/agents/intro.md": "", "mkdocs.yml": "", "node_modules/x/README.md": "", "exports/a.md": "", ".git/a.md": ""},
			[]string{"."}, []string{"agent deploy .claude/agents/b.md", "agent review agents/review.md", "document intro docs/agents/intro.md",
				"skill deploy skills/ship/SKILL.md", "skill plain skills/plain/SKILL.md"}},
	} {
		root := tree(t, test.files)
		for _, dir := range test.dirs {
			if got := listing(t, open(t, filepath.Join(root, dir))); !slices.Equal(got, test.want) {
				t.Errorf("--library %s:\n got %q\nwant %q", dir, got, test.want)
			}
		}
	}
}

func TestTaskAILibraryOpens(t *testing.T) {
	lib := open(t, "../testdata/libraries/task-ai")
	want := []string{
		"experience billing-complete .memory/.experiences/software/billing-complete.md",
		"pattern bisect-first .memory/.thinking/patterns/bisect-first.md",
		"reference job-queues-v2-2025-02-10 .memory/.references/job-queues-v2-2025-02-10.md",
		"reference retry-budgets .memory/.references/retry-budgets.md",
		"type-profile software .memory/.type-profiles/software.md",
	}
	if got := listing(t, lib); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	changes, end, err := lib.Changes(0)
	if err != nil || len(changes) != 2 || end != lib.ChangelogSize() {
		t.Fatalf("changes %v to %d, %v", changes, end, err)
	}
	for _, change := range changes {
		if change.Kind != KindReference || change.Notebook != "billing" || change.Time.Year() != 2025 || !lib.Searchable(change.Path) {
			t.Errorf("misread %+v", change)
		}
	}
	if _, _, err := lib.Changes(end + 1); !errors.Is(err, ErrOffsetPastEnd) {
		t.Errorf("past the end: %v", err)
	}
	if relations, _ := lib.Relations(); len(relations) != 1 || relations[0].Weight != 5 {
		t.Errorf("relations %v", relations)
	}
}

// The fixture is never regenerated: it is what users' libraries look like.
func TestFormat1LibraryOpens(t *testing.T) {
	lib := open(t, "../testdata/libraries/format1")
	entry, err := lib.Read(ReferencesDir + "/widget-locks.md")
	if err != nil {
		t.Fatal(err)
	}
	front, topics := entry.Reference, entry.Topics()
	if !entry.SchemaValid || front.Format != 1 || front.Version != 2 || len(front.Sections) != 2 || front.Provenance[0].ETag != `W/"1"` || len(topics) != 2 {
		t.Fatalf("misread %+v", front)
	}
	if topics[0].Expires.Equal(topics[1].Expires) || Section(entry.Body, "overview") == "" {
		t.Errorf("topics %v, body %q", topics, entry.Body)
	}
	if versions, err := lib.Versions(entry.Path); err != nil || len(versions) != 1 || versions[0].Number != 1 {
		t.Errorf("versions %v, %v", versions, err)
	}
}

func TestReadsStayInsideTheLibrary(t *testing.T) {
	root := tree(t, map[string]string{"secret.md": "key", "lib/a.md": ""})
	if err := errors.Join(os.Symlink("../secret.md", root+"/lib/link.md"), os.Symlink("..", root+"/lib/up")); err != nil {
		t.Skip("no symbolic links here:", err)
	}
	lib := open(t, root+"/lib")
	if got := listing(t, lib); len(got) != 1 {
		t.Errorf("walked %q", got)
	}
	for _, name := range []string{"link.md", "up/secret.md", "../secret.md", root + "/secret.md"} {
		if _, err := lib.Read(name); err == nil {
			t.Errorf("read %s", name)
		}
	}
}

func TestYAMLReference(t *testing.T) {
	lib := open(t, tree(t, map[string]string{
		"design/shop.yaml":   "name: Shop\nsource: https://shop.example\ndomain: design\nabsorbed_at: 2026-01-01\nttl_days: 30\nbase: &b {ink: '#111'}\ntokens: *b\n",
		"design/bare.yaml":   "name: Bare\nabsorbed_at: 2001-01-01\n",
		"design/loop.yaml":   "a: &a [*a]\n",
		"design/_index.yaml": "- {name: Shop, file: shop.yaml, tags: [dark], search_text: checkout page}\n",
	}))
	shop, _ := lib.Read("design/shop.yaml")
	if !shop.SchemaValid || shop.SearchText != "checkout page" || !slices.Equal(shop.Tags, []string{"dark"}) ||
		shop.Expires.Format("2006-01-02") != "2026-01-31" || Field(Field(shop.Meta, "tokens"), "ink").Value != "#111" {
		t.Errorf("misread %+v", shop)
	}
	if bare, _ := lib.Read("design/bare.yaml"); bare.SchemaValid || !bare.Expires.IsZero() || bare.Domain != "design" {
		t.Errorf("misread %+v", bare)
	}
	if loop, _ := lib.Read("design/loop.yaml"); loop.Problem == "" {
		t.Error("an alias of itself was accepted")
	}
}
