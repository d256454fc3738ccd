package write

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/check"
	"github.com/refshelf/refshelf/library/index"
	"github.com/refshelf/refshelf/sanitize"
)

func TestMain(m *testing.M) {
	for name, value := range map[string]string{
		"GIT_CONFIG_GLOBAL": os.DevNull, "GIT_CONFIG_NOSYSTEM": "1", "GORACE": "atexit_sleep_ms=0",
		"GIT_AUTHOR_NAME": "refshelf tests", "GIT_AUTHOR_EMAIL": "tests@example.com",
		"GIT_COMMITTER_NAME": "refshelf tests", "GIT_COMMITTER_EMAIL": "tests@example.com",
	} {
		_ = os.Setenv(name, value)
	}
	if order := os.Getenv(victimVariable); order != "" {
		runVictim(order)
	}
	os.Exit(m.Run())
}

var testSanitizer = sync.OnceValue(func() *sanitize.Sanitizer { return must(sanitize.New()) })

func must[Value any](value Value, err error) Value {
	if err != nil {
		panic(err)
	}
	return value
}

func line(text string) sanitize.Text { return testSanitizer().Line(text) }

func note(topic, text string) Addition {
	return Addition{Topic: line(topic), Content: must(testSanitizer().Document(context.Background(), text))}
}

func fetched(topic, text string) Addition {
	a := note(topic, text)
	a.Provenance = []library.Provenance{{URL: "https://docs.example/" + library.Slug(topic), Tier: "normal", ETag: `W/"1"`}}
	return a
}

// sections returns a researched text with the given passages.
func sections(overview, gotchas string) string {
	const citation = "\n\nSource: [Guide](https://docs.example/guide)\n\n"
	return "## Overview\n\n" + overview + citation + "## Gotchas & Limitations\n\n" + gotchas + citation + "## Sources\n\n- [Guide](https://docs.example/guide)\n"
}

func decide(action Action) DuplicateCheck {
	return func(context.Context) (Decision, error) { return Decision{Action: action}, nil }
}

// shelf is a library under test, with a clock that the test moves.
type shelf struct {
	*Writer
	t   *testing.T
	now time.Time
}

func newShelf(t *testing.T) *shelf {
	return openShelf(t, filepath.Join(t.TempDir(), "parent", "library"))
}

func openShelf(t *testing.T, dir string) *shelf {
	s := &shelf{t: t, now: time.Date(2026, 3, 1, 9, 0, 0, 0, time.UTC)}
	s.Writer = must(Open(must(library.Open(dir)), Options{Now: func() time.Time { return s.now }, Warn: func(message string) { t.Log(message) }}))
	return s
}

func copyShelf(t *testing.T, fixture string) *shelf {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("../../testdata/libraries/"+fixture)); err != nil {
		t.Fatal(err)
	}
	return openShelf(t, dir)
}

func (s *shelf) ok(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// put stores an addition and checks what was done with it.
func (s *shelf) put(a Addition, check DuplicateCheck, want Action) Receipt {
	s.t.Helper()
	receipt, err := s.Put(s.t.Context(), a, check)
	if err != nil || receipt.Action != want {
		s.t.Fatalf("got %+v, %v; want %s", receipt, err, want)
	}
	return receipt
}

func (s *shelf) putPage(a Addition) (receipts []Receipt, err error) {
	err = s.Group(s.t.Context(), func(group *Group) error {
		receipts, err = group.PutPage(s.t.Context(), a)
		return err
	})
	return receipts, err
}

func (s *shelf) maintain(options MaintainOptions) MaintainReport {
	s.t.Helper()
	report, err := s.Maintain(s.t.Context(), options)
	s.ok(err)
	return report
}

func (s *shelf) read(name string) string { return string(must(s.lib.ReadOptional(name))) }

func (s *shelf) entry(slug string) *library.Entry { return must(s.lib.Read(referencePath(slug))) }

func (s *shelf) write(name, text string) {
	s.t.Helper()
	s.ok(os.MkdirAll(filepath.Dir(s.lib.Abs(name)), 0o755))
	s.ok(os.WriteFile(s.lib.Abs(name), []byte(text), 0o644))
}

// edit changes a file as a person would.
func (s *shelf) edit(name, old, text string) {
	s.t.Helper()
	s.holds(name, old)
	s.write(name, strings.Replace(s.read(name), old, text, 1))
}

// holds checks that a file has the parts, in order.
func (s *shelf) holds(name string, parts ...string) {
	s.t.Helper()
	rest := s.read(name)
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			s.t.Fatalf("%s lacks %q, or has it too early:\n%s", name, part, s.read(name))
		}
	}
}

func (s *shelf) lacks(name string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if strings.Contains(s.read(name), part) {
			s.t.Fatalf("%s has %q:\n%s", name, part, s.read(name))
		}
	}
}

func (s *shelf) problems() string {
	var found []string
	for _, problem := range must(check.VerifyAt(s.t.Context(), s.lib, slices.MaxFunc([]time.Time{s.now, time.Now()}, time.Time.Compare))).Problems {
		found = append(found, fmt.Sprint(problem.Kind, " ", library.Stem(problem.Path)))
	}
	return strings.Join(found, ", ")
}

// isWhole runs the checks that users have, and looks for litter.
func (s *shelf) isWhole() {
	s.t.Helper()
	if problems := s.problems(); problems != "" || s.read(library.JournalFile) != "" {
		s.t.Fatalf("problems: %s; journal: %s", problems, s.read(library.JournalFile))
	}
	if state := must(new(check.Status).Rescan(s.t.Context(), s.lib)); state != index.Fresh {
		s.t.Fatalf("the index is %s", state)
	}
	for name := range s.files() {
		if base := filepath.Base(name); base == sharedLockName || strings.HasSuffix(base, tempName) {
			s.t.Fatalf("%s was left behind", name)
		}
	}
}

// files returns every file's content, but for git's and the derived ones.
func (s *shelf) files() map[string]string {
	files := map[string]string{}
	s.ok(fs.WalkDir(os.DirFS(s.lib.Root), ".", func(name string, entry fs.DirEntry, err error) error {
		if name == ".git" || name == library.DerivedDir {
			return fs.SkipDir
		}
		if err == nil && entry.Type().IsRegular() {
			files[name] = s.read(name)
		}
		return err
	}))
	return files
}

func (s *shelf) git(args ...string) string {
	s.t.Helper()
	output, err := exec.Command("git", append([]string{"-C", s.lib.Root}, args...)...).CombinedOutput()
	if err != nil {
		s.t.Fatalf("git %v: %v\n%s", args, err, output)
	}
	return strings.TrimSpace(string(output))
}

func needGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
}
