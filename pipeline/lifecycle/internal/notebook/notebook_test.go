package notebook

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/refshelf/refshelf/typeprofile"

	"github.com/refshelf/refshelf/internal/text"
)

func save(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		t.Fatal(err)
	}
}

const draft = `{"status": "draft"}`

func TestFindFollowsTheOrder(t *testing.T) {
	root := t.TempDir()
	for _, dir := range []string{"named", "by-root/.working", "near/.working", ".worktrees/task-tree/.working"} {
		save(t, filepath.Join(root, dir, StatusFile), draft)
	}
	save(t, filepath.Join(root, "my project/.working", StatusFile), `{"status": "draft", "branch": "task/from-branch"}`)
	for _, c := range []struct{ taskai, nb, workDir, want string }{
		{"../named", "../by-root", "near", "named"},
		{"", filepath.Join(root, "by-root"), "near", "by-root"},
		{"", "", "near/src/deep", "near"},
		{"", "", "near/.working", "near"},
		{"", "", ".worktrees/task-tree", "tree"},
		{"", "", "my project", "from-branch"},
	} {
		env := map[string]string{"TASKAI_WORK_DIR": c.taskai, "NB_WORK_DIR": c.nb}
		found, err := Find(t.Context(), filepath.Join(root, c.workDir), func(name string) string { return env[name] })
		if err != nil || found.Name != c.want {
			t.Errorf("%+v: got %+v, %v", c, found, err)
		}
	}
	if _, err := Find(t.Context(), root, func(string) string { return "" }); !errors.Is(err, ErrNoNotebook) {
		t.Errorf("outside a notebook: %v", err)
	}
	if _, err := Find(t.Context(), filepath.Join(root, "near"), func(string) string { return "missing" }); err == nil || !strings.Contains(err.Error(), "TASKAI_WORK_DIR") {
		t.Errorf("a wrong variable must not fall through to another task: %v", err)
	}
}

func TestABrokenStatusNamesTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"{\n\"status\": \"draft\",\n}":           "line 3",
		"":                                       "line 1",
		"[]":                                     "not a JSON object",
		"null":                                   "not a JSON object",
		`{"status": 3}`:                          `"status" is not a string`,
		`{"status": "done"}`:                     `"done" is not draft`,
		`{"status": "draft", "type": "../../x"}`: "not a task type",
	} {
		if _, err := parseStatus(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestSetTypeChangesNoOtherByte(t *testing.T) {
	for old, want := range map[string]string{
		`{"n":12345678901234567890, "a":{"type":"x"} ,"type" :  "" , "z":"\u00e9<"}`: `{"n":12345678901234567890, "a":{"type":"x"} ,"type" :  "ml" , "z":"\u00e9<"}`,
		"\ufeff{\r\n\t\"type\": null\r\n}":                                           "\ufeff{\r\n\t\"type\": \"ml\"\r\n}",
		"{\n    \"status\": \"draft\"\n}\n":                                          "{\n    \"status\": \"draft\",\n    \"type\": \"ml\"\n}\n",
		`{"type":"a","type":"b"}`:                                                    `{"type":"a","type":"ml"}`,
		`{"status": "draft"}`:                                                        `{"status": "draft", "type": "ml"}`,
	} {
		if got, err := SetType(typeprofile.Type{"ml"}).Apply([]byte(old)); err != nil || string(got) != want {
			t.Errorf("%q: got %q, %v", old, got, err)
		}
	}
}

func TestAppendKeepsEveryByteHoweverTheFileWasSaved(t *testing.T) {
	for name, c := range map[string]struct {
		enc  encoding.Encoding
		text string
	}{
		"no final newline": {encoding.Nop, "## Objective\nCafé"},
		"BOM and CRLF":     {unicode.UTF8BOM, "## Objective\r\nCafé\r\n"},
		"UTF-16LE":         {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "## Objective\r\nCafé\r\n"},
		"UTF-16BE, no BOM": {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "## Objective\nCafé\n"},
		"Windows-1252":     {charmap.Windows1252, "## Objective\nCafé\n"},
		"an open fence":    {encoding.Nop, "## Objective\n````go\n```\n## Research Insights\n"},
	} {
		old, _ := c.enc.NewEncoder().Bytes([]byte(c.text))
		edit := AppendInsight("O1", "### O1: Background · “today”\n", false)
		got, err := edit.Apply(old)
		content := text.Decode(got)
		if err != nil || !bytes.HasPrefix(got, old) || !strings.HasPrefix(content, strings.ReplaceAll(c.text, "\r", "")) ||
			!strings.HasSuffix(content, "\n\n## Research Insights\n\n### O1: Background · “today”\n") {
			t.Errorf("%s: got %q, %v", name, content, err)
		}
		if again, _ := edit.Apply(got); !bytes.Equal(again, got) {
			t.Errorf("%s: appended twice: %q", name, text.Decode(again))
		}
		if name == "BOM and CRLF" && bytes.Count(got, []byte("\n")) != bytes.Count(got, []byte("\r\n")) {
			t.Errorf("mixed line breaks: %q", got)
		}
	}
}

func TestHasInsightIgnoresAPersonsOwnHeadings(t *testing.T) {
	for _, target := range []string{"## Objective\n### O1: Grow revenue\n", "## Research Insights\n```\n### O1: x\n```\n", "## Research Insights\n### O10: x\n"} {
		if HasInsight(target, "O1") {
			t.Errorf("found O1 in %q", target)
		}
	}
}

func TestNewestGoesByTheDateInTheName(t *testing.T) {
	n := &Notebook{Dir: t.TempDir()}
	for i, name := range []string{"2026-03-02-later.md", "2026-03-01-earlier.md", ".summary.md"} {
		save(t, n.Path(BugfixDir+"/"+name), "x")
		if err := os.Chtimes(n.Path(BugfixDir+"/"+name), time.Time{}, time.Now().Add(time.Duration(i)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	if got := n.Newest(BugfixDir, ""); got != ".bugfix/2026-03-02-later.md" || n.Newest(AnalysisDir, "") != "" {
		t.Errorf("got %q", got)
	}
}

func TestWriteRefusesATaskClosedMeanwhileAndLinks(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "task")
	save(t, filepath.Join(dir, StatusFile), draft)
	n, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	outside := filepath.Join(t.TempDir(), "private")
	save(t, outside, "private")
	if os.Symlink(outside, n.Path(ProfileFile)) == nil {
		if _, err := n.Write(t.Context(), EditText(ProfileFile, func(old string) string { return old + "!" })); err == nil {
			t.Error("a link out of the notebook was followed")
		}
	}
	save(t, n.Path(StatusFile), `{"status": "cancelled"}`)
	if _, err := n.Write(t.Context(), AppendInsight("O1", "### O1\n", false)); !errors.Is(err, ErrClosed) || n.Has(TargetFile) || n.Has(".lock") {
		t.Errorf("got %v", err)
	}
}

func TestAProjectsStatusIsNoNotebookAndABranchMayNameTheProject(t *testing.T) {
	for _, status := range []string{`{"name": "shop"}`, `{"status": "active", "notebooks": ["cart"]}`} {
		root := t.TempDir()
		save(t, filepath.Join(root, StatusFile), status)
		if _, err := Find(t.Context(), root, func(string) string { return "" }); !errors.Is(err, ErrNoNotebook) {
			t.Errorf("%s: %v", status, err)
		}
		save(t, filepath.Join(root, ".worktrees/task-cart/.working", StatusFile), `{"status": "draft", "branch": "task/shop/cart"}`)
		if output, err := exec.Command("git", "init", "-q", "-b", "task/shop/cart", root).CombinedOutput(); err != nil {
			t.Skipf("git: %v %s", err, output)
		}
		if found, err := Find(t.Context(), root, func(string) string { return "" }); err != nil || found.Name != "cart" {
			t.Errorf("%s: got %+v, %v", status, found, err)
		}
	}
}
