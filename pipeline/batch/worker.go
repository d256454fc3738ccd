package batch

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
	"github.com/refshelf/refshelf/pipeline/internal/retry"
)

// Role says which stages a worker takes.
type Role string

// The roles.
const (
	RoleAll   Role = "all"
	RoleFetch Role = "fetch" // needs no library
	RoleWrite Role = "write" // makes no request
)

func (r Role) takes(stage queue.Stage) bool {
	return r == RoleAll || (r == RoleFetch) == (stage == queue.Fetch)
}

// DefaultConcurrency is how many topics a process fetches at once.
const DefaultConcurrency = 128

// Options says how a process works. The zero value is ready to use.
type Options struct {
	Role        Role
	Concurrency int
	// Grace is how long the topics in hand may go on after the context has
	// ended. Those that take longer go back to the queue.
	Grace time.Duration
	// Confined says that the researcher reads only the folders named by --allow-local.
	Confined bool
	// Named are files and folders that a job may read. A queue may be a stranger's, so where the
	// researcher is not confined, a job reads no other that has not been named on this machine.
	Named []string
	Log   *slog.Logger
	// Progress is called a few times a second by Run and RunQueued.
	Progress func(Progress)
}

// Progress counts a run's topics.
type Progress struct {
	Total, Done int
	// Retrying wait out a long backoff.
	Retrying int
}

const (
	checkSlots = 16
	writeSlots = 2 * largestGroup // One group gathers while another is written.
	// longestBacklog leaves the writer seconds of work in hand while paused fetching gets going again.
	longestBacklog = 4 * largestGroup
	// batchesAtOnce bounds the polling of a worker that finds hundreds of small batches.
	batchesAtOnce = 8
	busyTick      = 150 * time.Millisecond
	idleTick      = 500 * time.Millisecond
	// longestOutage is how long a command that someone waits for does without its database.
	longestOutage = 5 * time.Minute
)

// worker works the batches of one queue in one process.
type worker struct {
	queue      *queue.Queue
	researcher *pipeline.Researcher
	options    Options
	log        *slog.Logger
	turnstile  *turnstile
	groups     *groupWriter
	closing    atomic.Bool
	stopGroups func()
	// backlogged is true while longestBacklog topics wait to be written.
	backlogged atomic.Bool
	diskFull   atomic.Bool

	// Only the supervising goroutine touches these.
	claims map[queue.BatchID]func()
	shifts map[queue.BatchID]*shift
}

// shift is a worker's time on one batch.
type shift struct {
	stop func()
	// over is closed once every job has been let go; err is then set.
	over chan struct{}
	err  error
}

func newWorker(q *queue.Queue, r *pipeline.Researcher, o Options) *worker {
	o.Role, o.Named = cmp.Or(o.Role, RoleAll), slices.Compact(slices.Sorted(slices.Values(o.Named)))
	w := &worker{
		queue: q, researcher: r, options: o, log: cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
		turnstile: newTurnstile(cmp.Or(o.Concurrency, DefaultConcurrency)),
		claims:    map[queue.BatchID]func(){}, shifts: map[queue.BatchID]*shift{},
	}
	w.groups = &groupWriter{researcher: r, log: w.log, arrivals: make(chan member), hurry: func() bool {
		return w.closing.Load() || o.Role == RoleAll && w.turnstile.idle()
	}}
	ctx, cancel := context.WithCancel(context.Background()) // Groups are still written while the caller's context drains.
	var writing sync.WaitGroup
	writing.Go(func() { w.groups.run(ctx) })
	w.stopGroups = func() {
		cancel()
		writing.Wait()
	}
	return w
}

// close drains the worker.
func (w *worker) close() {
	w.closing.Store(true)
	for _, s := range w.shifts {
		s.stop()
	}
	for _, s := range w.shifts {
		<-s.over
	}
	w.stopGroups()
	for _, release := range w.claims {
		release()
	}
}

// reserve claims a batch if no other process has.
func (w *worker) reserve(ctx context.Context, batch queue.BatchID) error {
	if w.claims[batch] != nil {
		return nil
	}
	release, err := w.queue.Claim(ctx, batch)
	if errors.Is(err, queue.ErrClaimed) {
		return nil
	}
	if err == nil {
		w.claims[batch] = release
	}
	return err
}

// goal is what to supervise: one batch or, with "", all; for ever, or until none of its total topics is left.
type goal struct {
	batch     queue.BatchID
	total     int
	untilDone bool
}

// supervise keeps a shift going for each batch that has jobs for this worker.
func (w *worker) supervise(ctx context.Context, g goal) error {
	var failingSince time.Time
	for {
		start := time.Now()
		left, err := w.look(ctx, g)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case err == nil && !failingSince.IsZero():
			w.log.Info("the queue answers again", "after", time.Since(failingSince).Round(time.Second))
			failingSince = time.Time{}
		case err == nil:
			if g.untilDone && left == 0 {
				return nil
			}
		case !w.queue.Shared(), g.untilDone && !failingSince.IsZero() && time.Since(failingSince) > longestOutage:
			return err
		case failingSince.IsZero():
			w.log.Warn("waiting for the queue", "error", err)
			failingSince = time.Now()
		}
		// Counting takes longer as the queue grows, and must not become the work.
		pause := min(max(busyTick, 20*time.Since(start)), idleTick)
		if len(w.shifts) == 0 && !g.untilDone {
			pause = idleTick
		}
		if err := retry.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// look counts the goal's jobs, brings the shifts into line, and returns the number of jobs left.
func (w *worker) look(ctx context.Context, g goal) (left int, err error) {
	counts, err := w.queue.CountActive(ctx)
	if err = cmp.Or(err, w.queue.CheckSpace(w.diskFull.Load())); err != nil {
		return 0, err
	}
	wanted := map[queue.BatchID]bool{} // true if it has jobs that are due
	retrying, unwritten := 0, 0
	for _, count := range counts {
		if g.batch != "" && count.Batch != g.batch {
			continue
		}
		left += count.Jobs
		if count.State == queue.Retrying {
			retrying += count.Jobs
		} else if count.Stage == queue.Write && w.shifts[count.Batch] != nil {
			unwritten += count.Jobs
		}
		if w.options.Role.takes(count.Stage) {
			wanted[count.Batch] = wanted[count.Batch] || count.State != queue.Retrying
		}
	}
	w.backlogged.Store(w.options.Role == RoleAll && unwritten >= longestBacklog)
	if w.options.Progress != nil {
		w.options.Progress(Progress{Total: max(g.total, left), Done: max(g.total-left, 0), Retrying: retrying})
	}
	return left, errors.Join(w.endShifts(wanted), w.beginShifts(ctx, wanted), w.wakeParked(ctx))
}

// endShifts stops the shifts that have run out of work, and clears away those that are over.
func (w *worker) endShifts(wanted map[queue.BatchID]bool) (err error) {
	for batch, s := range w.shifts {
		select {
		case <-s.over:
			err = errors.Join(err, s.err)
			w.claims[batch]()
			delete(w.claims, batch)
			delete(w.shifts, batch)
		default:
			if _, hasJobs := wanted[batch]; !hasJobs {
				s.stop()
			}
		}
	}
	return err
}

func (w *worker) beginShifts(ctx context.Context, wanted map[queue.BatchID]bool) error {
	for batch := range wanted {
		busy := 0 // A batch that only waits out a backoff keeps no other from starting.
		for running := range w.shifts {
			if wanted[running] {
				busy++
			}
		}
		if w.shifts[batch] != nil || busy >= batchesAtOnce {
			continue
		}
		if err := w.reserve(ctx, batch); err != nil {
			return err
		}
		if w.claims[batch] == nil {
			continue
		}
		stopping, stop := context.WithCancel(ctx)
		s := &shift{stop: stop, over: make(chan struct{})}
		w.shifts[batch] = s
		go func() {
			defer close(s.over)
			s.err = w.serve(stopping, batch)
		}()
	}
	return nil
}

// wakeParked refills the lines of the hosts that have room again.
func (w *worker) wakeParked(ctx context.Context) error {
	if !w.options.Role.takes(queue.Fetch) {
		return nil
	}
	for batch := range w.shifts {
		hosts, err := w.queue.ParkedHosts(ctx, batch)
		if err != nil {
			return err
		}
		for _, host := range hosts {
			if room := w.turnstile.room(host); room > 0 {
				if err := w.queue.Wake(ctx, batch, host, room); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// serve works the role's stages of one batch until ctx ends or one of them
// cannot start. Writing stops last, so that what was fetched in the grace is stored too.
func (w *worker) serve(ctx context.Context, batch queue.BatchID) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	writing, stopWriting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopWriting()
	var early, late sync.WaitGroup
	begin := func(group *sync.WaitGroup, ctx context.Context, stage queue.Stage, slots int) {
		if !w.options.Role.takes(stage) {
			return
		}
		group.Go(func() {
			service := queue.Service{Batch: batch, Stage: stage, Slots: slots, Handle: w.handler(ctx, stage), Grace: w.options.Grace, Log: w.log}
			if err := w.queue.Serve(ctx, service); err != nil {
				stop(err)
			}
		})
	}
	begin(&early, ctx, queue.Check, checkSlots)
	begin(&early, ctx, queue.Fetch, w.turnstile.slots())
	begin(&late, writing, queue.Write, writeSlots)
	early.Wait()
	if w.options.Role == RoleAll {
		w.awaitWrites(writing, batch)
	}
	stopWriting()
	late.Wait()
	if cause := context.Cause(ctx); !errors.Is(cause, context.Canceled) {
		return cause
	}
	return nil
}

// awaitWrites gives the write stage a moment to take up the topics that are waiting for it.
func (w *worker) awaitWrites(ctx context.Context, batch queue.BatchID) {
	ctx, cancel := context.WithTimeout(ctx, min(w.options.Grace, time.Second))
	defer cancel()
	for {
		counts, err := w.queue.CountActive(ctx)
		if err != nil || !slices.ContainsFunc(counts, func(c queue.Count) bool {
			return c.Batch == batch && c.Stage == queue.Write && c.State == queue.Waiting
		}) {
			return
		}
		time.Sleep(busyTick)
	}
}
