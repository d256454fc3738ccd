package batch

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize"
)

// jobList is a batch turned into jobs, one for each piece of work.
type jobList struct {
	Batch
	jobs []queue.Job
	// jobOf holds each request's index in jobs. Repeats share one.
	jobOf []int
}

func listOf(b Batch) (*jobList, error) {
	list := &jobList{Batch: b}
	seen := map[string]int{}
	for position, request := range b.Requests {
		if err := request.Validate(); err != nil {
			return nil, fmt.Errorf("topic %d: %w", position+1, err)
		}
		// A worker may run in another folder.
		request.Sources, request.Sites = absolute(request.Sources), absolute(request.Sites)
		work := request
		work.Tags, work.Domain, work.TTLDays = nil, "", 0
		index, repeated := seen[keyOf(work)]
		if !repeated {
			index = len(list.jobs)
			encoded, err := json.Marshal(request)
			if err != nil {
				return nil, err
			}
			list.jobs = append(list.jobs, queue.Job{
				Format: format, Batch: b.Name, Key: keyOf(request), Host: hostsOf(request), Position: position,
				Attempts: cmp.Or(b.Attempts, DefaultAttempts), Request: encoded,
			})
			seen[keyOf(work)] = index
			// The bare topic, further down, will be covered by this one.
			work.Sources, work.Sites, work.Package, work.Scope = nil, nil, nil, ""
			if _, taken := seen[keyOf(work)]; !taken {
				seen[keyOf(work)] = index
			}
		}
		list.jobOf = append(list.jobOf, index)
	}
	return list, nil
}

func absolute(sources []string) []string {
	var urls []string
	for _, source := range sources {
		address, _ := fetch.Normalize(source) // Validate has tried this.
		urls = append(urls, address)
	}
	return urls
}

// keyOf is the same for requests that differ only in how the topic is worded.
func keyOf(request pipeline.Request) string {
	request.Topic = cmp.Or(question.Key(request.Topic), strings.ToLower(request.Topic))
	request.Scope = cmp.Or(request.Scope, pipeline.Gap)
	request.Sources, request.Sites = slices.Sorted(slices.Values(request.Sources)), slices.Sorted(slices.Values(request.Sites))
	encoded, _ := json.Marshal(request) // Plain data.
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:16])
}

// anyHost stands for the hosts of a topic that names no source.
const anyHost = ""

// hostsOf names the hosts that a request will ask. Topics share a turn only if
// they share all of them, so a dead second source does not slow the first one's other topics.
func hostsOf(request pipeline.Request) string {
	var hosts []string
	for _, source := range slices.Concat(request.Sources, request.Sites) {
		if address, err := url.Parse(source); err == nil {
			hosts = append(hosts, cmp.Or(address.Host, "local files"))
		}
	}
	slices.Sort(hosts)
	return strings.Join(slices.Compact(hosts), ",")
}

// partition tells the entries that the list still holds from those that it has lost since they were queued.
func (l *jobList) partition(entries []queue.Entry) (kept, dropped []queue.Entry) {
	listed := map[string]bool{}
	for _, job := range l.jobs {
		listed[job.Key] = true
	}
	for _, entry := range entries {
		if listed[entry.Key] {
			kept = append(kept, entry)
		} else {
			dropped = append(dropped, entry)
		}
	}
	return kept, dropped
}

// enqueue queues the jobs that entries do not account for, and removes old.
//
// While a batch is unfinished, its answers stand. Once it has ended, queueing
// it again starts afresh, so that a nightly run checks every topic.
func (l *jobList) enqueue(ctx context.Context, q *queue.Queue, entries, old []queue.Entry) (Added, error) {
	carryingOn := slices.ContainsFunc(entries, func(e queue.Entry) bool { return e.Batch == l.Name && e.State.Active() })
	active, ended := map[string]bool{}, map[string]queue.Entry{}
	for _, entry := range entries {
		switch {
		case entry.State.Active():
			active[entry.Key] = true
		case entry.Batch != l.Name:
		case carryingOn:
			ended[entry.Key] = entry
		default:
			old = append(old, entry)
		}
	}

	added := Added{Batch: l.Name, Repeated: len(l.Requests) - len(l.jobs)}
	var fresh []queue.Job
	for _, job := range l.jobs {
		entry, hasEnded := ended[job.Key]
		switch {
		case active[job.Key]:
		case hasEnded && settled(resultOf(entry).Status):
			added.Finished++
		case hasEnded:
			old = append(old, entry)
			fallthrough
		default:
			fresh = append(fresh, job)
		}
	}
	var err error
	added.Queued, err = put(ctx, q, old, fresh)
	added.AlreadyQueued = len(l.jobs) - added.Finished - added.Queued
	return added, err
}

// put replaces old with jobs. On one machine whoever fetches has the library
// and looks there first, so the check needs no job of its own.
func put(ctx context.Context, q *queue.Queue, old []queue.Entry, jobs []queue.Job) (int, error) {
	first := queue.Fetch
	if q.Shared() {
		first = queue.Check
	}
	return q.Put(ctx, old, first, byTurns(jobs))
}

// settled reports whether the sources have had their say. The other failures
// may be why the run was stopped: a missing --allow-host, or a network that was down.
func settled(status pipeline.Status) bool {
	return status.Answered() || status == pipeline.StatusNotFound
}

// byTurns orders jobs so that the hosts take turns. Lists are often sorted by
// source, and one host at a time would leave most workers idle.
func byTurns(jobs []queue.Job) []queue.Job {
	var rounds [][]queue.Job
	next := map[string]int{}
	for _, job := range jobs {
		round := next[job.Host]
		next[job.Host]++
		if round == len(rounds) {
			rounds = append(rounds, nil)
		}
		rounds[round] = append(rounds[round], job)
	}
	return slices.Concat(rounds...)
}

// report gives every request its result, in the order of the list.
func (l *jobList) report(entries []queue.Entry) (pipeline.Report, error) {
	byKey := map[string]queue.Entry{}
	for _, entry := range entries {
		byKey[entry.Key] = entry
	}
	ordered := make([]queue.Entry, len(l.jobs))
	for i, job := range l.jobs {
		entry, found := byKey[job.Key]
		if !found {
			entry = queue.Entry{Job: job, State: queue.Abandoned, LastError: "another command took it out of the queue"}
		}
		ordered[i] = entry
	}
	results, err := resultsOf(ordered)
	if err != nil {
		return pipeline.Report{}, err
	}
	sanitizer, err := sanitize.New()
	if err != nil {
		return pipeline.Report{}, err
	}
	topics := make([]pipeline.TopicResult, len(l.Requests))
	for position, index := range l.jobOf {
		if topics[position] = results[index]; position != l.jobs[index].Position {
			topics[position] = results[index].Repeated(sanitizer.Line(l.Requests[position].Topic).String())
		}
	}
	return pipeline.Summarize(topics), nil
}
