package main

import (
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
)

// labelledTopic is a topic to research on a site, and what its reference must
// hold. Without facts it is one that the site does not cover.
type labelledTopic struct {
	Site, Topic string
	Facts       []string
}

func recallSuite(flags *flag.FlagSet) suite {
	files := flags.String("topics", "", "JSON `files` of topics with their facts, separated by commas, for the recall and hosts suites")
	folders := flags.Bool("recall-folders", false, "name each site as a folder in the recall suite, instead of serving it")
	return suite{name: "recall", run: func(ctx context.Context, b *bench) error {
		if *files == "" {
			return fmt.Errorf("%w: name the topics with -topics, and their sites with -site", errSkipped)
		}
		for file := range strings.SplitSeq(*files, ",") {
			if err := measureRecall(ctx, b, file, *folders); err != nil {
				return err
			}
		}
		return nil
	}}
}

// readLabelledTopics returns the topics of a file whose sites were named.
func readLabelledTopics(b *bench, file string) ([]labelledTopic, error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var all, usable []labelledTopic
	if err := json.Unmarshal(data, &all); err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, topic := range all {
		if b.sites[topic.Site] != "" {
			usable = append(usable, topic)
		}
	}
	if len(usable) == 0 {
		return nil, fmt.Errorf("%w: no -site names a site of %s", errSkipped, file)
	}
	if left := len(all) - len(usable); left > 0 {
		b.out.Printf("%d of %d topics are left out: no -site names their site\n\n", left, len(all))
	}
	return usable, nil
}

func measureRecall(ctx context.Context, b *bench, file string, folders bool) error {
	topics, err := readLabelledTopics(b, file)
	if err != nil {
		return err
	}
	var rows [][]string
	var facts, refused tally
	var mostRequests, largest int
	for _, topic := range topics {
		server := serveSite(b.sites[topic.Site], 0)
		root := server.URL + "/"
		if folders {
			root = b.sites[topic.Site]
		}
		bodies, _, err := researchAfresh(ctx, b, []pipeline.Request{{Topic: topic.Topic, Sites: []string{root}}})
		server.Close()
		if err != nil {
			return err
		}
		body, requests := bodies[0], int(server.requests.Load())
		mostRequests, largest = max(mostRequests, requests), max(largest, len(body))
		missing := missingFacts(body, topic.Facts)
		held := tally{len(topic.Facts) - len(missing), len(topic.Facts)}
		verdict := fmt.Sprintf("%d of %d", held.hits, held.of)
		if facts.add(held); held.of == 0 {
			refused.of++
			if verdict = "FOUND"; body == "" {
				refused.hits++
				verdict = "not found"
			}
		}
		rows = append(rows, []string{topic.Site + ": " + topic.Topic, verdict, strconv.Itoa(requests), strconv.Itoa(len(body)), strings.Join(missing, ", ")})
	}
	b.out.Printf("%s\n\n", file)
	b.table([]string{"topic", "facts", "requests", "bytes", "missing"}, rows)
	if facts.of > 0 {
		b.target("facts held", fmt.Sprintf("%d of %d, %.1f%%", facts.hits, facts.of, facts.percent()), "42 in 45, 93.3%", facts.hits*45 >= facts.of*42)
	}
	if refused.of > 0 {
		b.target("topics from elsewhere not found", fmt.Sprintf("%d of %d", refused.hits, refused.of), "all", refused.hits == refused.of)
	}
	b.target("most requests for a topic", strconv.Itoa(mostRequests), "at most 40", mostRequests <= pipeline.MaxRequests)
	b.target("largest reference", fmt.Sprintf("%d bytes", largest), "at most 16,000", largest <= 4*pipeline.DefaultBudget)
	b.out.Println("")
	return nil
}

// missingFacts returns the facts that a reference's passages lack, whatever the
// case and spacing. Headings, citations, addresses and lines that are only a link do not count.
func missingFacts(body string, facts []string) (missing []string) {
	body, _, _ = strings.Cut(body, "\n## Sources\n")
	var passages strings.Builder
	for each := range markdown.Lines(body) {
		line := each.Text
		onlyLink := strings.HasPrefix(strings.TrimLeft(line, "-* "), "[") && strings.HasSuffix(line, ")\n") && strings.Contains(line, "](")
		if !each.Code && (strings.HasPrefix(line, "#") || strings.HasPrefix(line, "Source: ") || onlyLink) {
			continue
		}
		for found := true; found; {
			var text string
			text, line, found = strings.Cut(line, "](http")
			passages.WriteString(text)
			_, line, _ = strings.Cut(line, ")")
		}
	}
	text := squeeze(passages.String())
	for _, fact := range facts {
		if !strings.Contains(text, squeeze(fact)) {
			missing = append(missing, fact)
		}
	}
	return missing
}

// servedSite is a folder served on loopback.
type servedSite struct {
	*httptest.Server
	requests atomic.Int64
}

func serveSite(folder string, delay time.Duration) *servedSite {
	s, files := new(servedSite), http.FileServer(http.Dir(folder))
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.requests.Add(1)
		time.Sleep(delay)
		files.ServeHTTP(w, r)
	}))
	return s
}

// researchAfresh makes one run into a new library. It returns each topic's
// stored body, which is empty if the topic was not found, and how long the run took.
func researchAfresh(ctx context.Context, b *bench, requests []pipeline.Request) ([]string, time.Duration, error) {
	folder := filepath.Join(b.workDir, "research-library")
	if err := os.RemoveAll(folder); err != nil {
		return nil, 0, err
	}
	start := time.Now()
	lib, err := library.Open(folder)
	if err != nil {
		return nil, 0, err
	}
	var config pipeline.Config
	config.AllowHosts = []string{"127.0.0.1"}
	config.Write.NoCommit = true
	researcher, err := pipeline.New(lib, config)
	if err != nil {
		return nil, 0, err
	}
	defer researcher.Close()
	report, err := researcher.Run(ctx, requests, pipeline.RunOptions{})
	if err != nil {
		return nil, 0, err
	}
	took := time.Since(start)

	bodies := make([]string, len(report.Topics))
	for i, topic := range report.Topics {
		if topic.Status == pipeline.StatusNotFound {
			continue
		}
		if topic.Path == "" {
			return nil, 0, fmt.Errorf("%q is %s: %s", topic.Topic, topic.Status, topic.Reason)
		}
		entry, err := lib.Read(topic.Path)
		if err != nil {
			return nil, 0, err
		}
		bodies[i] = entry.Body
	}
	return bodies, took, nil
}

// squeeze drops case and spacing.
func squeeze(text string) string { return strings.Join(strings.Fields(strings.ToLower(text)), "") }
