package pipeline_test

import (
	"testing"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline"
)

func TestPackagesWithLikeNamesGetAReferenceEach(t *testing.T) {
	t.Parallel()
	s := newShelf(t)
	researcher := s.researcher()
	var group []pipeline.Collected
	for _, pin := range []deps.Dependency{
		{Ecosystem: deps.NPM, Name: "color"}, {Ecosystem: deps.NPM, Name: "colors"},
		{Ecosystem: deps.NPM, Name: "lodash.merge"}, {Ecosystem: deps.NPM, Name: "lodash-merge"},
		{Ecosystem: deps.NPM, Name: "redis"}, {Ecosystem: deps.PyPI, Name: "redis"},
	} {
		id := pin.Ecosystem + "/" + pin.Name
		plan, err := researcher.Gap(t.Context(), from(pin.Name, s.publish("/"+id+".md", guide(pin.Name, "a setting for "+id))))
		if err != nil {
			t.Fatal(err)
		}
		collected, err := researcher.Collect(t.Context(), plan)
		if err != nil {
			t.Fatal(err)
		}
		// As if the package's own documentation had been found.
		pin.Version = "1.0.0"
		collected.Plan.Request = pipeline.Request{Topic: pin.Name, Package: &pin}
		collected.Consulted = []string{"pkg:" + id + "@1.0.0"}
		group = append(group, collected)
	}
	for _, want := range []pipeline.Status{pipeline.StatusCollected, pipeline.StatusCovered} {
		results, err := researcher.Store(t.Context(), group...)
		if err != nil {
			t.Fatal(err)
		}
		taken := map[string]bool{}
		for _, result := range results {
			if result.Status != want || taken[result.Path] {
				t.Errorf("%s is %s in %s, want %s in a file of its own", result.Topic, result.Status, result.Path, want)
			}
			taken[result.Path] = true
		}
	}
}
