package query_test

import (
	"context"
	"fmt"
	"log"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/query"
)

// Search a library, and ask whether it already covers a topic.
func Example() {
	ctx := context.Background()
	lib, err := library.Open("../testdata/search/library")
	if err != nil {
		log.Fatal(err)
	}
	reader := query.Open(lib, query.Options{})

	result, err := reader.Search(ctx, query.SearchRequest{Query: "idempotency", Limit: 3})
	if err != nil {
		log.Fatal(err)
	}
	for _, match := range result.Matches {
		fmt.Printf("%s: %s\n", match.ID, match.Snippet)
	}

	for _, topic := range []string{"exponential backoff for retries", "retry budgets"} {
		entries, err := reader.Coverage(ctx, topic)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(topic, "is covered:", len(entries) > 0 && entries[0].Coverage >= query.Covered && !entries[0].Expired)
	}
	// Output:
	// retry-backoff: Retry only requests that are safe to repeat, or send an idempotency key.
	// exponential backoff for retries is covered: true
	// retry budgets is covered: false
}
