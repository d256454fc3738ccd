package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/refshelf/refshelf/"

// goList returns the lines that a template gives for the packages.
func goList(t *testing.T, template, packages string) []string {
	t.Helper()
	output, err := exec.CommandContext(t.Context(), "go", "list", "-f", template, module+packages).Output()
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(output)), "\n")
}

func TestImportsPointDown(t *testing.T) {
	t.Parallel()
	layers := []string{"cmd", "pipeline", "query", "typeprofile", "library", "sanitize", "internal", "rules"}
	layerOf := func(path string) int {
		top, _, _ := strings.Cut(strings.TrimPrefix(path, module), "/")
		return slices.Index(layers, top)
	}
	for _, line := range goList(t, `{{.ImportPath}} {{join .Imports " "}}`, "...") {
		paths := strings.Fields(line)
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, module) && layerOf(imported) < layerOf(paths[0]) {
				t.Errorf("%s imports %s, which is above it", paths[0], imported)
			}
		}
	}
}

func TestBenchmarkPeersAreNotLinked(t *testing.T) {
	t.Parallel()
	for _, path := range goList(t, `{{join .Deps "\n"}}`, "cmd/refshelf") {
		if strings.HasPrefix(path, module+"cmd/bench") || path == module+"internal/attacks" || strings.HasPrefix(path, "github.com/blevesearch/bleve/") || path == "testing" {
			t.Errorf("refshelf links %s", path)
		}
	}
}
