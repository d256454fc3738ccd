package lifecycle

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/lifecycle/internal/notebook"
)

const limiterTarget = `## Objective
Add rate limiting with Redis to our Go gateway, using a token bucket for each API key. It should be fast.

## Requirements
- Adds at most 5 ms at p99
- Rejected requests get a 429
- Store the audit trail in Cassandra
- Billing is out of scope
`

// fixture is a notebook and a library, with the test documentation as the only site.
type fixture struct {
	t             *testing.T
	root, library string
	dir           string
	now           time.Time
	config        pipeline.Config
	model         Model
	warnings      []string
}

func newFixture(t *testing.T, state, taskType, target string) *fixture {
	t.Helper()
	t.Parallel()
	root := t.TempDir()
	f := &fixture{t: t, root: root, library: filepath.Join(root, "library"), dir: filepath.Join(root, "limiter", ".working"), now: time.Now()}
	f.config = pipeline.Config{Offline: true, CacheDir: t.TempDir()}
	f.save(notebook.StatusFile, fmt.Sprintf(`{"title": "limiter", "type": %q, "status": %q}`, taskType, state))
	f.save(notebook.TargetFile, target)
	return f
}

func (f *fixture) save(name, content string) {
	f.t.Helper()
	path := filepath.Join(f.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(content), 0o644)); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) read(name string) string {
	f.t.Helper()
	data, err := os.ReadFile(filepath.Join(f.dir, name))
	if err != nil {
		f.t.Fatal(err)
	}
	return string(data)
}

// inLibrary gives a library file's name for save and read.
func inLibrary(name string) string { return "../../library/" + name }

func (f *fixture) run(options Options) Report {
	f.t.Helper()
	report, err := f.try(options)
	if err != nil {
		f.t.Fatal(err)
	}
	return report
}

func (f *fixture) try(options Options) (Report, error) {
	f.t.Helper()
	check := func(err error) {
		f.t.Helper()
		if err != nil {
			f.t.Fatal(err)
		}
	}
	lib, err := library.Open(f.library)
	check(err)
	options.Now = func() time.Time { return f.now }
	config := f.config
	config.Write, config.Now = write.Options{NoCommit: true}, options.Now
	researcher, err := pipeline.New(lib, config)
	check(err)
	defer researcher.Close()
	options.Notebook, err = notebook.Open(f.dir)
	check(err)
	if len(options.Request.Sources) == 0 && config.Providers == nil {
		options.Request.Sites = []string{filepath.Join("..", "..", "testdata", "lifecycle", "docs")}
	}
	options.Model, options.NoCommit = f.model, true
	options.Warn = func(warning string) { f.warnings = append(f.warnings, warning) }
	return Run(f.t.Context(), researcher, options)
}

// files lists every file and folder with its time and size.
func (f *fixture) files() []string {
	f.t.Helper()
	var lines []string
	err := filepath.WalkDir(f.root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil {
			lines = append(lines, fmt.Sprint(path[len(f.root):], " ", info.ModTime().UnixNano(), " ", info.Size()))
		}
		return err
	})
	if err != nil {
		f.t.Fatal(err)
	}
	return lines
}

// runChangingNothing fails the test if the run touches any file or folder.
func (f *fixture) runChangingNothing(options Options) Report {
	f.t.Helper()
	before := f.files()
	report, err := f.try(options)
	if err != nil && !errors.Is(err, errNoEvidence) {
		f.t.Fatal(err)
	}
	if changed := slices.DeleteFunc(f.files(), func(line string) bool { return slices.Contains(before, line) }); len(changed) > 0 {
		f.t.Errorf("%s changed:\n%s", options.Caller, strings.Join(changed, "\n"))
	}
	return report
}

func topicsOf(report Report) []string {
	var topics []string
	for _, topic := range report.Topics {
		topics = append(topics, topic.Topic)
	}
	return topics
}

func wantAll(t *testing.T, text string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if absent, negated := strings.CutPrefix(want, "!"); strings.Contains(text, absent) == negated {
			t.Errorf("want %q in:\n%s", want, text)
		}
	}
}

// wantUseful holds a written document to its promise: something under every
// heading, and for every point a source, or else a question.
func wantUseful(t *testing.T, document string) {
	t.Helper()
	openLevel := 0
	for line := range markdown.Lines(document + "# end\n") {
		text := strings.TrimSpace(line.Text)
		switch {
		case line.Level > 0 && line.Level <= openLevel:
			t.Errorf("an empty heading before %q", text)
		case line.Level > 0:
			openLevel = line.Level
		case text != "":
			openLevel = 0
			if !line.Code && !strings.Contains(text, "(source: ") && !strings.HasPrefix(text, "- **Open question**") && !strings.HasPrefix(text, "_Model-written") {
				t.Errorf("no source for %q", text)
			}
		}
	}
	wantAll(t, document, "!TODO", "!TBD", "!“”", "!%!", "!Nothing found in")
}
