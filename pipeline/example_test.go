package pipeline_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
)

// Research a topic from Go's own documentation. The second time it costs nothing.
func Example() {
	dir, err := os.MkdirTemp("", "library")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(dir)
	lib, err := library.Open(dir)
	if err != nil {
		log.Fatal(err)
	}
	researcher, err := pipeline.New(lib, pipeline.Config{Offline: true})
	if err != nil {
		log.Fatal(err)
	}
	defer researcher.Close()

	for range 2 {
		report, err := researcher.Run(context.Background(), []pipeline.Request{{Topic: "go context cancellation"}}, pipeline.RunOptions{})
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(report.Topics[0].Status, report.Topics[0].Path)
	}
	// Output:
	// collected .memory/.references/go-context-cancellation.md
	// covered .memory/.references/go-context-cancellation.md
}

// Ask needs no library. With a CacheDir, the manual is read only once.
func ExampleResearcher_Ask() {
	researcher, err := pipeline.New(nil, pipeline.Config{Offline: true})
	if err != nil {
		log.Fatal(err)
	}
	defer researcher.Close()
	answer, err := researcher.Ask(context.Background(), pipeline.AskRequest{Question: "retry backoff", Sites: []string{"../testdata/manual/courier"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Confidence, answer.Passages[0].Heading)
	// Output: strong Retries › Backoff
}
