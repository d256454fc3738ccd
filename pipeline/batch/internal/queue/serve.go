package queue

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/riverqueue/river"
)

// Service describes the work on one stage of one batch.
type Service struct {
	Batch BatchID
	Stage Stage
	// Slots is how many jobs are handled at once.
	Slots  int
	Handle func(context.Context, *Task) error
	// Grace is how long the jobs in hand may go on once the service is told to stop.
	Grace time.Duration
	Log   *slog.Logger
}

const (
	jobTimeout = 30 * time.Minute
	retention  = 30 * 24 * time.Hour

	// On PostgreSQL a worker renews its jobs at every beat, and a job that has
	// not been renewed for a whole lease is taken back.
	beat  = time.Second
	lease = 6 * time.Second
)

// Serve hands the stage's jobs to s.Handle until ctx ends, and then waits for
// those in hand. A job that outlasts the grace goes back to the queue.
func (q *Queue) Serve(ctx context.Context, s Service) error {
	w := &worker{queue: q, handle: s.Handle, inHand: map[int64]bool{}}
	workers := river.NewWorkers()
	river.AddWorker(workers, w)
	name := s.Batch.queueName(s.Stage)
	client, err := q.newClient(&river.Config{
		Queues:  map[string]river.QueueConfig{name: {MaxWorkers: s.Slots}},
		Workers: workers,
		Logger:  slog.New(riverLog{s.Log.Handler(), q.secret}),
		// A batch is served only while it has jobs, so polling costs little, and it needs no connection of its own.
		PollOnly:          true,
		FetchCooldown:     25 * time.Millisecond,
		FetchPollInterval: 100 * time.Millisecond,

		JobTimeout:           jobTimeout,
		RescueStuckJobsAfter: jobTimeout + time.Minute,
		SoftStopTimeout:      max(s.Grace, time.Millisecond),

		CancelledJobRetentionPeriod: retention,
		CompletedJobRetentionPeriod: retention,
		DiscardedJobRetentionPeriod: retention,
	})
	if err == nil {
		err = client.Start(ctx)
	}
	if err != nil {
		return q.failed("work", err)
	}
	for {
		select {
		case <-client.Stopped():
			return nil
		case <-time.After(beat):
			if q.Shared() {
				w.keepLeases(context.WithoutCancel(ctx), name, s.Log)
			} else if ctx.Err() != nil && q.probeSpace() != nil {
				return q.failed("write", ErrDiskFull) // River would go on trying to put its jobs back. The next claim does that.
			}
		}
	}
}

// worker is the River side of a Service.
type worker struct {
	river.WorkerDefaults[Job]
	queue  *Queue
	handle func(context.Context, *Task) error

	mutex  sync.Mutex
	inHand map[int64]bool
}

func (w *worker) Work(ctx context.Context, job *river.Job[Job]) error {
	if job.Args.Result != nil {
		return nil // Its worker died between recording the result and telling River.
	}
	if job.Attempt > job.MaxAttempts {
		return errors.New("its worker was killed too many times")
	}
	w.mutex.Lock()
	w.inHand[job.ID] = true
	w.mutex.Unlock()
	defer func() {
		w.mutex.Lock()
		defer w.mutex.Unlock()
		delete(w.inHand, job.ID)
	}()
	task := &Task{Job: job.Args, Attempt: len(job.Errors) + 1, queue: w.queue, id: job.ID}
	err := w.handle(ctx, task)
	job.Args = task.Job // River hands the same job to NextRetry.
	return err
}

// NextRetry waits 1 s, 4 s, 16 s and so on up to about an hour, and up to a fifth more.
func (w *worker) NextRetry(job *river.Job[Job]) time.Time {
	wait := time.Second << (2 * min(len(job.Errors), 6))
	return time.Now().Add(max(wait, job.Args.pause) + rand.N(wait/5))
}

// keepLeases renews the jobs in hand and takes back those that nobody renews.
// All times are the database's, so the workers' clocks need not agree.
func (w *worker) keepLeases(ctx context.Context, queueName string, log *slog.Logger) {
	ctx, cancel := context.WithTimeout(ctx, lease)
	defer cancel()
	w.mutex.Lock()
	ids := slices.Collect(maps.Keys(w.inHand))
	w.mutex.Unlock()
	_, err := w.queue.update(ctx, `UPDATE river_job SET attempted_at = now() WHERE id IN (
		SELECT id FROM river_job WHERE id = ANY($1) AND state = 'running' FOR UPDATE SKIP LOCKED)`, ids)
	var taken int64
	if err == nil {
		// After a restart of the database, the living get a whole lease to show themselves.
		taken, err = w.queue.takeBack(ctx, queueName, fmt.Sprintf(
			`greatest(attempted_at, pg_postmaster_start_time()) < now() - interval '%d seconds'`, lease/time.Second))
	}
	if err != nil {
		log.Debug("leases not renewed", "error", err)
	} else if taken > 0 {
		log.Warn("took back the jobs of a worker that has gone silent", "jobs", taken)
	}
}

// takeBack queues again the running jobs that meet condition. Those that were cancelled meanwhile end.
func (q *Queue) takeBack(ctx context.Context, queueName, condition string) (int64, error) {
	lost := `id IN (SELECT id FROM river_job WHERE state = 'running' AND queue = $1 AND ` + condition + q.dialect.skipLocked + `)`
	const cancelled = `metadata ->> 'cancel_attempted_at' IS NOT NULL`
	_, err := q.update(ctx, `UPDATE river_job SET state = 'cancelled', finalized_at = `+q.dialect.now+` WHERE `+cancelled+` AND `+lost, queueName)
	if err != nil {
		return 0, err
	}
	return q.update(ctx, `UPDATE river_job SET state = 'available' WHERE NOT `+cancelled+` AND `+lost, queueName)
}

// riverLog passes on River's warnings and errors, without the password. They
// become details: an outage makes every part of River complain ten times a
// second, and the callers report it once.
type riverLog struct {
	next   slog.Handler
	secret secret
}

func (l riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && l.next.Enabled(ctx, slog.LevelDebug)
}

func (l riverLog) Handle(ctx context.Context, record slog.Record) error {
	safe := slog.NewRecord(record.Time, slog.LevelDebug, l.secret.hide(record.Message), record.PC)
	record.Attrs(func(attr slog.Attr) bool {
		safe.AddAttrs(slog.String(attr.Key, l.secret.hide(attr.Value.String())))
		return true
	})
	return l.next.Handle(ctx, safe)
}

func (l riverLog) WithAttrs([]slog.Attr) slog.Handler { return l }
func (l riverLog) WithGroup(string) slog.Handler      { return l }
