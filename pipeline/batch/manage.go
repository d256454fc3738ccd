package batch

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/sanitize"
)

// State is where a topic stands in the queue.
type State string

// The states. A Done topic is in the library; a Failed one is not, and its result says why.
const (
	Waiting   State = "waiting"
	Running   State = "running"
	Retrying  State = "retrying"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

func stateOf(e queue.Entry) State {
	switch e.State {
	case queue.Waiting:
		return Waiting
	case queue.Running:
		return Running
	case queue.Retrying:
		return Retrying
	case queue.Cancelled:
		return Cancelled
	}
	if resultOf(e).Status.Answered() {
		return Done
	}
	return Failed
}

// Status is what a queue holds.
type Status struct {
	// Counts is the sum of the batches'.
	Counts
	Batches []BatchStatus `json:"batches"`
	Topics  []TopicStatus `json:"topics"`
}

// Counts counts topics by state.
type Counts struct {
	Total     int `json:"total"`
	Waiting   int `json:"waiting"`
	Running   int `json:"running"`
	Retrying  int `json:"retrying"`
	Done      int `json:"done"`
	Failed    int `json:"failed"`
	Cancelled int `json:"cancelled"`
}

func (c *Counts) add(state State) {
	c.Total++
	*map[State]*int{
		Waiting: &c.Waiting, Running: &c.Running, Retrying: &c.Retrying, Done: &c.Done, Failed: &c.Failed, Cancelled: &c.Cancelled,
	}[state]++
}

// BatchStatus counts one batch's topics.
type BatchStatus struct {
	Name string `json:"name"`
	Counts
}

// TopicStatus is one topic. Until it has ended, its result's status is deferred.
type TopicStatus struct {
	Batch string `json:"batch"`
	State State  `json:"state"`
	// Stage is the step that the topic is in, or ended in.
	Stage Stage `json:"stage"`
	pipeline.TopicResult
}

// Inspect returns the state of the topics that names pick. A name is a
// batch's, the path of its file, or a topic; no names pick everything.
func Inspect(ctx context.Context, q *Queue, names ...string) (Status, error) {
	entries, err := pick(ctx, q, names)
	if err != nil {
		return Status{}, err
	}
	results, err := resultsOf(entries)
	if err != nil {
		return Status{}, err
	}
	sanitizer, err := sanitize.New()
	if err != nil {
		return Status{}, err
	}
	status := Status{Batches: []BatchStatus{}, Topics: []TopicStatus{}}
	for i, entry := range entries {
		if i == 0 || entry.Batch != entries[i-1].Batch {
			status.Batches = append(status.Batches, BatchStatus{Name: cleanLine(sanitizer, entry.Batch)})
		}
		state, batch := stateOf(entry), &status.Batches[len(status.Batches)-1]
		status.add(state)
		batch.add(state)
		status.Topics = append(status.Topics, TopicStatus{batch.Name, state, entry.Stage, results[i]})
	}
	return status, nil
}

// Retry queues the failed and cancelled topics that names pick from the start, and returns their number.
func Retry(ctx context.Context, q *Queue, names ...string) (int, error) {
	entries, err := pick(ctx, q, names)
	if err != nil {
		return 0, err
	}
	var old []queue.Entry
	var jobs []queue.Job
	for _, entry := range entries {
		if state := stateOf(entry); state == Failed || state == Cancelled {
			old, jobs = append(old, entry), append(jobs, entry.Job)
		}
	}
	return put(ctx, q, old, jobs)
}

// Cancel stops the unfinished topics that names pick, and returns their
// number. One that is being written at that moment is still stored.
func Cancel(ctx context.Context, q *Queue, names ...string) (int, error) {
	// A topic that moves to its next stage meanwhile is missed, and met in the next round.
	for total := 0; ; {
		entries, err := pick(ctx, q, names)
		entries = slices.DeleteFunc(entries, func(e queue.Entry) bool { return !e.State.Active() })
		if err != nil || len(entries) == 0 {
			return total, err
		}
		cancelled, err := q.Cancel(ctx, entries)
		if total += cancelled; err != nil {
			return total, err
		}
	}
}

func pick(ctx context.Context, q *Queue, names []string) ([]queue.Entry, error) {
	entries, err := q.List(ctx, "")
	if err != nil || len(names) == 0 {
		return entries, err
	}
	picked := make([]bool, len(entries))
	topics := make([]string, len(entries))
	for i, entry := range entries {
		topics[i] = question.Key(topicOf(entry.Job))
	}
	for _, name := range names {
		path, _ := filepath.Abs(name) // Without a working folder, the other spellings still match.
		topic, found := question.Key(name), false
		for i, entry := range entries {
			if entry.Batch == name || entry.Batch == path || topic != "" && topics[i] == topic {
				picked[i], found = true, true
			}
		}
		if !found {
			return nil, library.WithHint(fmt.Errorf("the queue has no batch or topic %q", name), "`refshelf batch status` lists the batches.")
		}
	}
	var chosen []queue.Entry
	for i, entry := range entries {
		if picked[i] {
			chosen = append(chosen, entry)
		}
	}
	return chosen, nil
}
