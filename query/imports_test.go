package query

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestReachesNeitherTheNetworkNorAWriter(t *testing.T) {
	command := exec.CommandContext(t.Context(), "go", "list", "-deps", ".")
	// On Windows, the package of system calls behind the index's lock imports net.
	command.Env = append(os.Environ(), "GOOS=linux")
	output, err := command.Output()
	must(t, err)
	packages := strings.Fields(string(output))
	if !slices.Contains(packages, "github.com/refshelf/refshelf/library") {
		t.Fatalf("go list gave %q", output)
	}
	for _, name := range packages {
		if name == "net" || name == "net/http" || name == "os/exec" || strings.HasSuffix(name, "/library/write") || strings.Contains(name, "refshelf/pipeline") {
			t.Errorf("query imports %s", name)
		}
	}
}

// Package index has both sides, so its writers are looked for by name.
func TestCallsNothingThatWrites(t *testing.T) {
	files, err := os.ReadDir(".")
	must(t, err)
	for _, file := range files {
		if file.IsDir() || strings.HasSuffix(file.Name(), "_test.go") {
			continue
		}
		source, err := os.ReadFile(file.Name())
		must(t, err)
		for _, writer := range []string{"index.Update(", "index.Rebuild(", "index.Hold(", `"os"`} {
			if strings.Contains(string(source), writer) {
				t.Errorf("%s uses %s", file.Name(), writer)
			}
		}
	}
}
