package main

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline"
)

// hostsSuite times ten topics, each on a slow host of its own, alone and together.
// It takes its topics from the first file of the recall suite's -topics.
func hostsSuite(flags *flag.FlagSet) suite {
	const hosts, delay = 10, 200 * time.Millisecond
	runs := flags.Int("hosts-runs", 3, "runs of the ten topics together in the hosts suite")
	return suite{name: "hosts", run: func(ctx context.Context, b *bench) error {
		file, _, _ := strings.Cut(flags.Lookup("topics").Value.String(), ",")
		if file == "" {
			return fmt.Errorf("%w: name the topics with -topics, and their sites with -site", errSkipped)
		}
		topics, err := readLabelledTopics(b, file)
		if err != nil {
			return err
		}
		topics = slices.DeleteFunc(topics, func(t labelledTopic) bool { return len(t.Facts) == 0 })
		if len(topics) < hosts {
			return fmt.Errorf("%w: %s has fewer than %d topics with facts", errSkipped, file, hosts)
		}

		var requests []pipeline.Request
		var rows [][]string
		var slowest time.Duration
		for i := range hosts {
			topic := topics[i*len(topics)/hosts]
			server := serveSite(b.sites[topic.Site], delay)
			defer server.Close()
			requests = append(requests, pipeline.Request{Topic: topic.Topic, Sites: []string{server.URL + "/"}})
			_, took, err := researchAfresh(ctx, b, requests[i:])
			if err != nil {
				return err
			}
			slowest = max(slowest, took)
			rows = append(rows, []string{topic.Site + ": " + topic.Topic, fmt.Sprint(server.requests.Load()), milliseconds(took)})
		}
		var together []time.Duration
		for range max(1, *runs) {
			_, took, err := researchAfresh(ctx, b, requests)
			if err != nil {
				return err
			}
			together = append(together, took)
		}
		b.table([]string{"run", "requests", "ms"}, append(rows, []string{"all ten in one run (median)", "", milliseconds(median(together))}))
		ratio := float64(median(together)) / float64(slowest)
		b.target("ten topics on ten hosts, 200 ms a reply", fmt.Sprintf("%.2f times the slowest alone", ratio), "at most 2", ratio <= 2)
		return nil
	}}
}
