package pipeline_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
)

func TestSpellingsOfATopicMakeOneFile(t *testing.T) {
	s := newShelf(t)
	source := s.publish("/a.md", guide("environment variable"))
	first := s.expect(from("env variables", source), pipeline.StatusCollected, "")
	for _, topic := range []string{"environment variables", "env vars"} {
		if entry := s.expect(from(topic, source), pipeline.StatusCovered, ""); entry.Path != first.Path {
			t.Errorf("%q is in %s, and not in %s", topic, entry.Path, first.Path)
		}
	}
}

func TestAFormat1ReferenceIsRefreshedWithItsNotes(t *testing.T) {
	s := newShelf(t)
	if err := os.CopyFS(s.dir, os.DirFS("../testdata/libraries/format1")); err != nil {
		t.Fatal(err)
	}
	const name = library.ReferencesDir + "/widget-locks.md"
	stored, err := os.ReadFile(filepath.Join(s.dir, name))
	if err != nil {
		t.Fatal(err)
	}
	// Only the front matter's sources move to the test's host: the body's hashes tell notes from passages.
	front, body, _ := strings.Cut(string(stored), "\n---\n")
	front = strings.ReplaceAll(front, "https://docs.example", s.host.URL)
	if err := os.WriteFile(filepath.Join(s.dir, name), []byte(front+"\n---\n"+body), 0o644); err != nil {
		t.Fatal(err)
	}
	s.publish("/widget-locks", guide("widget lock", "a queue of waiters"))
	s.publish("/", guide("widget lock", "a queue of waiters"))
	s.wait(100)

	entry := s.expect(pipeline.Request{Topic: "widget locks"}, pipeline.StatusCollected, "version 3")
	for text, want := range map[string]bool{
		"a queue of waiters": true, "We hold it for at most a second.": true, "A wait ends after a minute.": true, "one holder": false,
	} {
		if entry.Path != name || strings.Contains(entry.Body, text) != want {
			t.Errorf("holding %q is not %v in %s:\n%s", text, want, entry.Path, entry.Body)
		}
	}
}

func TestATopicIsNotAddedToAKeptPageOrToAnotherTechnologysAnswer(t *testing.T) {
	t.Parallel()
	r := newShelf(t).researcher()
	if _, err := r.Add(t.Context(), pipeline.AddRequest{Sources: []string{courier + "/guide/retries.md"}}); err != nil {
		t.Fatal(err)
	}
	report, err := r.Run(t.Context(), []pipeline.Request{{Topic: "environment variables", Sites: []string{courier}}}, pipeline.RunOptions{})
	if err != nil || report.Count(pipeline.StatusCollected) != 1 {
		t.Fatalf("%+v, %v", report, err)
	}
	for _, request := range []pipeline.Request{{Topic: "environment variables in go"}, {Topic: "retries", Sites: []string{"https://docs.example/"}}} {
		if plan, err := r.Gap(t.Context(), request); err != nil || plan.Action != write.Create || plan.Result.Path == library.ReferencesDir+"/retries.md" {
			t.Errorf("%q: %s in %+v, %v", request.Topic, plan.Action, plan.Result, err)
		}
	}
}
