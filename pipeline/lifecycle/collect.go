package lifecycle

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/typeprofile"
)

// collector hands topics to the pipeline, and reports them.
type collector struct {
	*run
	taskType typeprofile.Type
}

func (c collector) request(topic string, public bool) pipeline.Request {
	request := c.Request
	request.Topic, request.Scope, request.Caller, request.Phase = topic, c.report.Scope, string(c.Caller), string(c.Caller)
	request.Derived = request.Derived || !public
	// Nobody has asked for a first plan's deep scope, so it keeps what has not changed.
	request.KeepUnchanged = request.KeepUnchanged || request.Scope != c.Request.Scope && request.Scope == pipeline.Deep
	if c.Notebook == nil {
		return request
	}
	request.Notebook, request.Type = c.Notebook.Name, cmp.Or(request.Type, c.taskType.String())
	if c.Caller.collectsTesting() {
		request.Path = library.ReferencesDir + "/testing-" + library.Slug(typeprofile.FileName(c.taskType.Primary())) + ".md"
	}
	return request
}

func (c collector) requests(choices []choice) (requests []pipeline.Request) {
	for _, each := range choices {
		requests = append(requests, c.request(each.topic, each.public))
	}
	return requests
}

// unservedProducts returns the technologies none of whose concepts was found. Where "systemd job
// scheduling" finds nothing, systemd must not go unresearched, though it does not cover that topic.
func unservedProducts(choices []choice, results []pipeline.TopicResult) (products []choice) {
	done := map[string]bool{"": true}
	for i, each := range choices {
		done[each.product] = done[each.product] || results[i].Status != pipeline.StatusNotFound
	}
	for _, each := range choices {
		if !done[each.product] {
			products, done[each.product] = append(products, choice{topic: each.product, why: "nothing was found on " + each.topic}), true
		}
	}
	return products
}

// collect researches the choices. One that is found only in other words takes those as its topic.
func (c collector) collect(ctx context.Context, choices []choice) error {
	if c.Caller == Plan && c.Notebook.IsUnplanned() {
		c.report.Scope = pipeline.Deep
	}
	c.report.Scope = cmp.Or(c.Request.Scope, c.report.Scope)
	if len(choices) == 0 {
		c.report.Outcome = "the task's files name no topic for this phase; give one to look up"
		return nil
	}
	results, err := c.research(ctx, c.requests(choices))
	for round := 0; err == nil && !c.DryRun; round++ {
		var places []int
		var requests []pipeline.Request
		for i, each := range choices {
			if round < len(each.fallbacks) && results[i].Status == pipeline.StatusNotFound {
				requests, places = append(requests, c.request(each.fallbacks[round], each.public)), append(places, i)
			}
		}
		if len(requests) == 0 {
			break
		}
		var again pipeline.Report
		again, err = c.researcher.Run(ctx, requests, pipeline.RunOptions{})
		for i, result := range again.Topics {
			if result.Status.Answered() {
				results[places[i]], choices[places[i]].topic = result, result.Topic
			}
		}
	}
	if err == nil && c.Caller != Target {
		var more []pipeline.TopicResult
		products := unservedProducts(choices, results)
		more, err = c.research(ctx, c.requests(products))
		choices, results = slices.Concat(choices, products), append(results, more...)
	}
	for i, result := range results {
		// The nearest passages help whoever worded the topic, unless a brief has them.
		if !result.Status.Answered() && result.Text != "" && (c.Brief || len(c.Topics) == 0) {
			results[i].Text, results[i].Suggestion = "", ""
		}
	}
	c.report.addTopics(results, func(i int) string { return choices[i].why })
	return err
}

// research runs the requests. Those that an earlier full run did not find go last,
// or they would take up every run and the deferred ones would never get their turn.
func (c collector) research(ctx context.Context, requests []pipeline.Request) ([]pipeline.TopicResult, error) {
	key := memoryKey("not-found", c.researcher.Library().Root, c.report.Notebook, string(c.Caller))
	remembered, _ := c.memory.Recall(key)
	misses := strings.Split(string(remembered), "\n")
	var places []int
	var ordered []pipeline.Request
	for _, missed := range []bool{false, true} {
		for i, request := range requests {
			if slices.Contains(misses, request.Topic) == missed {
				places, ordered = append(places, i), append(ordered, request)
			}
		}
	}
	report, err := c.researcher.Run(ctx, ordered, pipeline.RunOptions{DryRun: c.DryRun})
	results := make([]pipeline.TopicResult, len(report.Topics))
	for i, result := range report.Topics {
		results[places[i]] = result
		if result.Status == pipeline.StatusNotFound && report.Count(pipeline.StatusDeferred) > 0 && !slices.Contains(misses, ordered[i].Topic) {
			misses = append(misses, ordered[i].Topic)
			c.memory.Remember(key, []byte(strings.Join(misses, "\n")))
		}
	}
	return results, err
}

// refreshLibrary serves the caller library: the topics given, else those that have expired.
func (c collector) refreshLibrary(ctx context.Context) error {
	if len(c.Topics) > 0 {
		return c.collect(ctx, givenTopics(c.Topics))
	}
	requests, err := c.researcher.Expired(ctx)
	if err != nil {
		return err
	}
	for i := range requests {
		request := &requests[i]
		request.Caller, request.MaxRisk = string(Library), c.Request.MaxRisk
		request.Budget, request.TTLDays = cmp.Or(c.Request.Budget, request.Budget), cmp.Or(c.Request.TTLDays, request.TTLDays)
		if len(c.Request.Sources)+len(c.Request.Sites) > 0 {
			request.Sources, request.Sites = c.Request.Sources, c.Request.Sites
		}
	}
	results, err := c.research(ctx, requests)
	c.report.addTopics(results, func(int) string { return "its reference has expired" })
	return err
}
