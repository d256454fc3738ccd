// Package batch researches long lists of topics through a durable job queue.
//
// [Run] queues a list and works until it is done. [Add] only queues, and [Work]
// works whatever is queued. [Inspect], [Retry] and [Cancel] look after the queue.
//
// A topic takes the pipeline's three steps as jobs, which may run on
// different machines:
//
//	check  Researcher.Gap      needs the library
//	fetch  Researcher.Collect  needs the network
//	write  Researcher.Store    needs the library; many topics share one lock and one update of the tables
//
// A step may run twice, when a process dies in it. Nothing is stored twice,
// because Store looks for the topic again under the library's lock.
//
// Inside, worker.go decides which batches are worked, stages.go holds the three steps,
// turnstile.go shares the fetches among hosts, and groups.go gathers the writes.
package batch

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/pipeline/batch/internal/topicfile"
)

// DefaultAttempts spreads a topic's tries over about 20 seconds.
const DefaultAttempts = 4

// Batch is a named list of topics. Queueing a list under the name of an
// unfinished batch carries that one on.
type Batch struct {
	Name     string
	Requests []pipeline.Request
	// Attempts is how often a passing fault is tried; 0 means DefaultAttempts.
	Attempts int
}

type (
	// Queue is an open queue. It is safe for concurrent use.
	Queue = queue.Queue
	// Mode says what opening a queue may change.
	Mode = queue.Mode
	// Stage is one step of a topic's way: check, fetch or write.
	Stage = queue.Stage
)

// The modes. Only Create makes a queue; the others return ErrNoQueue where there is none.
const (
	Create   = queue.Create
	Existing = queue.Existing
	ReadOnly = queue.ReadOnly
)

// ErrNoQueue says that nothing has ever been queued there.
var ErrNoQueue = queue.ErrNoQueue

// IsAddress reports whether a text is a PostgreSQL address, which may hold a password.
func IsAddress(text string) bool { return queue.IsAddress(text) }

// FromFile reads a list of topics: one a line, or CSV, TSV, JSON Lines or YAML. The error names
// each bad line, and the warnings what was passed over. A relative source is found from path.
func FromFile(path string, data []byte) (requests []pipeline.Request, warnings []string, err error) {
	file, err := topicfile.Parse(path, data)
	for _, row := range file.Rows {
		requests = append(requests, row.Request)
	}
	return requests, file.Warnings, err
}

// Open opens the PostgreSQL queue at address or, if that is empty, the SQLite
// queue of the library at libraryRoot.
func Open(ctx context.Context, address, libraryRoot string, mode Mode) (*Queue, error) {
	if address != "" {
		return queue.OpenPostgres(ctx, address, mode)
	}
	return queue.OpenSQLite(ctx, filepath.Join(libraryRoot, ".queue"), mode)
}

// FromDependencies returns a request for each direct dependency, at its pinned version or within its range.
// Type declarations have nothing to say apart from their package.
func FromDependencies(all []pipeline.Package) []pipeline.Request {
	var requests []pipeline.Request
	for _, d := range all {
		if !d.Direct || strings.HasPrefix(d.Name, "@types/") {
			continue
		}
		topic := d.Name
		if slices.ContainsFunc(all, func(o pipeline.Package) bool { return o.Direct && o.Name == d.Name && o.Ecosystem != d.Ecosystem }) {
			topic += " " + d.Ecosystem
		}
		requests = append(requests, pipeline.Request{Topic: topic, Package: &d, Derived: true})
	}
	return requests
}

// LocalPaths returns the files and folders on this machine that a request names.
func LocalPaths(request pipeline.Request) (paths []string) {
	for _, source := range absolute(slices.Concat(request.Sources, request.Sites)) {
		if path, local := pipeline.LocalPath(source); local {
			paths = append(paths, path)
		}
	}
	return paths
}

// Added says what became of a batch's topics when it was queued.
type Added struct {
	Batch  string `json:"batch"`
	Queued int    `json:"queued"`
	// AlreadyQueued were on their way before, and Finished were done earlier in the same batch.
	AlreadyQueued int `json:"already_queued"`
	Finished      int `json:"finished"`
	// Repeated stand in the list more than once.
	Repeated int `json:"repeated"`
}

// Add queues a batch, all of it or none. A topic that any batch already has on its way is left out.
// Pass its requests through [pipeline.Researcher.ForQueue] first.
func Add(ctx context.Context, q *Queue, b Batch) (Added, error) {
	list, err := listOf(b)
	if err != nil {
		return Added{}, err
	}
	entries, err := q.List(ctx, "")
	if err != nil {
		return Added{}, err
	}
	return list.enqueue(ctx, q, entries, nil)
}

// Run queues a batch, works on it and no other until it is done, and reports
// its topics in the order given. Other workers may share the work. It commits
// now and then; the caller commits what is left.
func Run(ctx context.Context, q *Queue, r *pipeline.Researcher, b Batch, o Options) (pipeline.Report, error) {
	b.Requests = r.ForQueue(b.Requests)
	list, err := listOf(b)
	if err != nil {
		return pipeline.Report{}, err
	}
	for _, request := range b.Requests {
		o.Named = append(o.Named, LocalPaths(request)...)
	}
	w := newWorker(q, r, o)
	defer w.close()
	// Claimed before it is queued, or a worker with other permissions could get there first.
	id := queue.IDOf(b.Name)
	if err := w.reserve(ctx, id); err != nil {
		return pipeline.Report{}, err
	}
	entries, err := q.List(ctx, b.Name)
	if err != nil {
		return pipeline.Report{}, err
	}
	kept, dropped := list.partition(entries)
	added, err := list.enqueue(ctx, q, kept, dropped)
	if err != nil {
		return pipeline.Report{}, err
	}
	if added.AlreadyQueued > 0 {
		w.log.Info("carrying on an unfinished batch", "done", added.Finished, "left", added.Queued+added.AlreadyQueued)
	}
	if w.claims[id] == nil {
		w.log.Info("another process is working on this batch; waiting for it")
	}
	if err := w.supervise(ctx, goal{batch: id, total: len(list.jobs), untilDone: true}); err != nil {
		return pipeline.Report{}, err
	}
	if entries, err = q.List(ctx, b.Name); err != nil {
		return pipeline.Report{}, err
	}
	return list.report(entries)
}

// RunQueued is Run for every batch that is unfinished.
func RunQueued(ctx context.Context, q *Queue, r *pipeline.Researcher, o Options) (pipeline.Report, error) {
	counts, err := q.CountActive(ctx)
	if err != nil {
		return pipeline.Report{}, err
	}
	unfinished, total := map[queue.BatchID]bool{}, 0
	for _, count := range counts {
		unfinished[count.Batch] = true
		total += count.Jobs
	}
	w := newWorker(q, r, o)
	defer w.close()
	if err := w.supervise(ctx, goal{total: total, untilDone: true}); err != nil {
		return pipeline.Report{}, err
	}
	entries, err := q.List(ctx, "")
	if err != nil {
		return pipeline.Report{}, err
	}
	results, err := resultsOf(slices.DeleteFunc(entries, func(e queue.Entry) bool { return !unfinished[queue.IDOf(e.Batch)] }))
	return pipeline.Summarize(results), err
}

// Work works every batch in the queue until ctx ends, and then finishes the
// topics in hand. It outlasts a restart of the database. It commits now and
// then, and at its end.
func Work(ctx context.Context, q *Queue, r *pipeline.Researcher, o Options) error {
	switch role := cmp.Or(o.Role, RoleAll); {
	case role != RoleFetch && r.Library() == nil:
		return fmt.Errorf("the role %q needs a library", role)
	case role != RoleAll && !q.Shared():
		return fmt.Errorf("the role %q needs a PostgreSQL queue", role)
	}
	w := newWorker(q, r, o)
	err := w.supervise(ctx, goal{})
	w.close()
	if o.Role != RoleFetch {
		w.groups.commit(ctx)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}
