package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// The notebooks share a library and a branch, so they contend for the profile, the index and HEAD.
func TestNotebooksResearchingAtOnceLoseNothing(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	const notebooks = 4
	w := newWorkspace(t)
	git := func(args ...string) string {
		t.Helper()
		command := exec.Command("git", args...)
		command.Dir, command.Env = filepath.Join(w.dir, "project"), w.env
		output, err := command.CombinedOutput()
		if err != nil {
			t.Fatalf("git %q: %v\n%s", args, err, output)
		}
		return string(output)
	}
	for i := range notebooks {
		dir := fmt.Sprintf("project/task%d/.working/", i)
		w.write(dir+".status.json", `{"type": "software", "status": "executing"}`)
		w.write(dir+".target.md", "Limit requests with a token bucket.\n")
		w.write(dir+".type-profile.md", fmt.Sprintf("## Implementation Patterns\n\n- The lesson of task %d.\n", i))
	}
	git("init", "-q")
	git("add", "-A")
	git("commit", "-qm", "start")
	docs, err := filepath.Abs("../../testdata/lifecycle/docs")
	if err != nil {
		t.Fatal(err)
	}

	var running sync.WaitGroup
	for i := range notebooks {
		running.Go(func() {
			command := w.command("research", "--caller", "exec", "--site", docs)
			command.Dir = filepath.Join(w.dir, fmt.Sprintf("project/task%d", i))
			if output, err := command.CombinedOutput(); err != nil || strings.Contains(string(output), "warning") {
				t.Errorf("task %d: %v\n%s", i, err, output)
			}
		})
	}
	running.Wait()

	shared, _ := os.ReadFile(filepath.Join(w.library, ".memory/.type-profiles/software.md"))
	log := git("log", "--format=%s")
	for i := range notebooks {
		if strings.Count(string(shared), fmt.Sprintf("The lesson of task %d.", i)) != 1 || !strings.Contains(log, fmt.Sprintf("task-ai(task%d):research", i)) {
			t.Errorf("task %d is missing from the profile or the log:\n%s\n%s", i, shared, log)
		}
	}
	if status := git("status", "--porcelain"); status != "" {
		t.Errorf("left uncommitted:\n%s", status)
	}
	w.mustRun("library", "verify")
}
