package check

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const refs = library.ReferencesDir + "/"

// changed returns a copy of the stored library with each file's first old replaced by its new text.
func changed(t *testing.T, edits map[string][2]string) *library.Library {
	t.Helper()
	lib, err := library.Open(t.TempDir())
	if err == nil {
		err = os.CopyFS(lib.Root, os.DirFS("../../testdata/libraries/format1"))
	}
	for name, edit := range edits {
		old, _ := lib.ReadFile(name)
		if err == nil {
			err = os.MkdirAll(filepath.Dir(lib.Abs(name)), 0o755)
		}
		if err == nil {
			err = os.WriteFile(lib.Abs(name), []byte(strings.Replace(string(old), edit[0], edit[1], 1)), 0o644)
		}
	}
	if err != nil {
		t.Fatal(err)
	}
	return lib
}

func TestVerify(t *testing.T) {
	const locks, rule = refs + "widget-locks.md", "---|\n"
	for _, test := range []struct{ file, old, text, want string }{
		{locks, "", "", ""},
		{locks, "", "\n", ""},
		{locks, "\n## Overview\n", "\r\n## Overview\r\n", ""},
		{"docs/mine.md", "", "My own needs no row.", ""},
		{locks, "one holder", "two holders", "edited widget-locks"},
		{locks, "title: ", "title: [", "unreadable widget-locks"},
		{locks, "last_verified_at: 2026", "last_verified_at: 2099", "unreadable widget-locks"},
		{refs + "new.md", "", "# New", "unlisted new"},
		{library.SummaryFile, rule, rule + "| gone.md | gone | - | - | - |\n", "missing gone"},
		{library.MasterIndexFile, rule, rule + "| Locks | Guide | generic |  | " + locks + " | system |\n", "bad-row .master-index"},
		{library.MasterIndexFile, rule, rule + "| a | generic |  | " + library.ArchiveDir + "/widget-locks-v1-2026-03-11.md | system |\n", "bad-row .master-index"},
		{library.SummaryFile, rule, rule + "| widget-locks-v1-2026-03-11.md | a | - | - | - |\n", "bad-row .summary"},
		{library.ReferenceIndexFile, rule, rule + "| widget locks | generic | lock | " + locks + " |\n", "bad-row .index"},
		{library.MasterIndexFile, rule, rule + "| a | b | skill |  | .skills/.active/a/SKILL.md | system |\n", ""},
	} {
		verdict, err := Verify(t.Context(), changed(t, map[string][2]string{test.file: {test.old, test.text}}))
		var got []string
		for _, problem := range verdict.Problems {
			got = append(got, fmt.Sprint(problem.Kind, " ", library.Stem(problem.Path)))
		}
		if err != nil || strings.Join(got, ", ") != test.want {
			t.Errorf("%q in %s: %+v, %v", test.text, test.file, verdict.Problems, err)
		}
	}
}

func TestAWriteUnderWayIsNoProblem(t *testing.T) {
	lib := changed(t, map[string][2]string{refs + "new.md": {"", "# New"}, library.JournalFile: {"", `{"path":"` + refs + `new.md"}` + "\n"}})
	if verdict, err := Verify(t.Context(), lib); err != nil || len(verdict.Problems) != 0 || len(verdict.Unfinished) != 1 {
		t.Errorf("%+v, %v", verdict, err)
	}
}

func TestSurvey(t *testing.T) {
	edits := map[string][2]string{trust.BlockedFile: {"", "docs.example"}, trust.OverridesFile: {"", "*.lure.test trusted"}}
	for _, name := range []string{"a", "b", "c"} {
		edits[refs+name+".md"] = [2]string{"", "---\ntopic: " + name + "\ninjection_risk: high\noutbound_domains: [" + name + ".lure.test, go.dev]\n---\n"}
	}
	lib, now := changed(t, edits), time.Date(2026, 6, 6, 0, 0, 0, 0, time.UTC)
	status, err := Survey(t.Context(), lib, now, nil)
	if err != nil || status.Entries != 5 || len(status.HighRisk) != 3 || len(status.Blocked) != 3 || len(status.Loosened) != 1 {
		t.Errorf("%+v, %v", status, err)
	}
	if got := status.Expired[0]; got.Path != refs+"widget-locks.md" || fmt.Sprint(got.Topics) != "[widget lock timeouts]" {
		t.Errorf("expired: %+v", got)
	}
	if len(status.Converging) != 1 || status.Converging[0].Domain != "lure.test" {
		t.Errorf("a library vouched for its own links: %+v", status.Converging)
	}
	trusted, _ := trust.NewOverride("*.lure.test", "trusted")
	if status, _ = Survey(t.Context(), lib, now, nil, trusted); len(status.Converging)+len(status.Loosened) != 0 {
		t.Errorf("with the user's word: %+v", status)
	}
}
