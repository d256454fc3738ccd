package library

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

var march = time.Date(2026, 3, 1, 0, 0, 0, 0, time.UTC)

func libraryWith(t *testing.T, name, text string) *Library {
	t.Helper()
	lib := &Library{Root: t.TempDir()}
	if err := errors.Join(os.MkdirAll(filepath.Dir(lib.Abs(name)), 0o755), os.WriteFile(lib.Abs(name), []byte(text), 0o644)); err != nil {
		t.Fatal(err)
	}
	return lib
}

func TestBothSpellingsOfAChange(t *testing.T) {
	want := Change{Time: march, Kind: KindReference, Path: ReferencesDir + "/a.md", Topic: "a", Notebook: "n", Action: ActionDelete}
	for _, line := range []string{
		"2026-03-01T00:00:00Z | reference | .memory/.references/a.md | topic:a notebook:n action:delete later:key\n",
		`1772323200 | remove | .references | a | C:\work\.library\.memory\.references\a.md | n`,
	} {
		if got, ok := ParseChange(line); !ok || got != want {
			t.Errorf("%q is %+v", line, got)
		}
	}
	for _, line := range []string{"", "# comment", "yesterday | reference | a.md", "2026-03-01 | reference", "2026-03-01 | reference | | topic:a"} {
		if got, ok := ParseChange(line); ok {
			t.Errorf("%q is %+v", line, got)
		}
	}
}

func TestALineBeingWrittenIsLeftForNextTime(t *testing.T) {
	const first, second = "2026-03-01 | reference | a.md\n", "2026-03-02 | reference | b.md\n"
	lib := libraryWith(t, ChangelogFile, first+second+"2026-03-03 | reference | c.")
	changes, next, err := lib.Changes(int64(len(first)))
	if err != nil || len(changes) != 1 || changes[0].Path != "b.md" || next != int64(len(first+second)) {
		t.Errorf("%+v, then %d, %v", changes, next, err)
	}
	if _, _, err := lib.Changes(1000); !errors.Is(err, ErrOffsetPastEnd) {
		t.Errorf("past the end: %v", err)
	}
}

func TestAJournalNamesNothingThatAWriterWouldNot(t *testing.T) {
	lib := libraryWith(t, JournalFile, strings.Join([]string{
		`{"path":"docs/a.md","archive":"docs/.archive/a-v1-2026-03-01.md"}`,
		`{"path":"../a.md"}`, `{"path":"/a.md"}`, `{"path":".GIT/config"}`, `{"path":"a.md","remove":[".git/HEAD"]}`,
		`{"path":"a.md","archive":"docs/b.md"}`, `{"path":"cut-short.md"`,
	}, "\n"))
	if intents, err := lib.Unfinished(); err != nil || len(intents) != 1 || intents[0].Path != "docs/a.md" {
		t.Errorf("%+v, %v", intents, err)
	}
}

func TestParseTime(t *testing.T) {
	for _, text := range []string{"2026-03-01", "2026-3-1", "2026-03-01T02:00:00+02:00", "2026-03-01 00:00", "1.3.2026", "March 1, 2026", "2026年3月1日", "20260301", "1772323200", "1772323200000"} {
		if got, ok := ParseTime(text); !ok || !got.Equal(march) {
			t.Errorf("%q is %v", text, got)
		}
	}
	for _, text := range []string{"", "01/03/2026", "2026", "2026-02-30", "soon"} {
		if got, ok := ParseTime(text); ok {
			t.Errorf("%q is %v", text, got)
		}
	}
}
