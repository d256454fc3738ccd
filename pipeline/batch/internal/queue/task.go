package queue

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/retry"
	"github.com/riverqueue/river"
)

// Task is a job in a worker's hands. A handler ends it with Advance, Finish,
// Park or PutBack, and returns what they return. Any other error is a passing
// fault, and the job is tried again after a while.
type Task struct {
	Job
	// Attempt counts from 1 in each stage. Attempts lost with a killed worker don't count.
	Attempt int

	queue *Queue
	id    int64
}

// LastAttempt reports whether a fault now has to be final.
func (t *Task) LastAttempt() bool { return t.Attempt >= t.Attempts }

// WaitAtLeast lengthens the wait that follows if this attempt fails, up to a day.
func (t *Task) WaitAtLeast(pause time.Duration) { t.pause = min(pause, 24*time.Hour) }

// Advance passes the topic on to another stage.
//
// Two workers may hold the same job, if one was taken for dead. Only the one
// that deletes the row goes on, so the next stage gets the topic once.
func (t *Task) Advance(ctx context.Context, next Stage, handoff []byte) error {
	job := t.Job
	job.Handoff = handoff
	var deleted int64
	err := outlast(ctx, func(ctx context.Context) error {
		return t.queue.failed("change", t.queue.transact(ctx, func(tx transaction) (err error) {
			deleted, err = tx.exec(`DELETE FROM river_job WHERE id = $1 AND finalized_at IS NULL AND metadata ->> 'cancel_attempted_at' IS NULL`, t.id)
			if deleted == 1 {
				_, err = tx.insert([]river.InsertManyParams{insertion(job, next)})
			}
			return err
		}))
	})
	if err == nil && deleted == 0 {
		return river.JobCancel(errors.New("cancelled"))
	}
	return err
}

// Finish records the topic's result and drops the hand-off, which is most of a row's size.
func (t *Task) Finish(ctx context.Context, result json.RawMessage) error {
	return outlast(ctx, func(ctx context.Context) error {
		_, err := t.queue.update(ctx, `UPDATE river_job SET args = `+t.queue.dialect.withResult+` WHERE id = $2 AND args ->> 'result' IS NULL`, string(result), t.id)
		return err
	})
}

// parkedFor only matters if no worker is left to call Wake.
const parkedFor = 30 * time.Minute

// Park sets the job aside until Wake is called for its host. It costs no attempt.
func (t *Task) Park() error { return river.JobSnooze(parkedFor) }

// PutBack leaves the job to another worker, or another day. It costs no attempt.
func (t *Task) PutBack() error { return river.JobSnooze(0) }

// ParkedHosts returns the hosts for which a batch has parked jobs.
func (q *Queue) ParkedHosts(ctx context.Context, batch BatchID) ([]string, error) {
	var hosts []string
	err := q.eachRow(ctx, func(rows *sql.Rows) error {
		hosts = append(hosts, "")
		return rows.Scan(&hosts[len(hosts)-1])
	}, `SELECT DISTINCT args ->> 'host' FROM river_job`+q.dialect.byParkedIndex+` WHERE state = 'scheduled' AND queue = $1`, batch.queueName(Fetch))
	return hosts, err
}

// Wake gives up to limit of a host's parked jobs their old place in the queue, which is by now its head.
func (q *Queue) Wake(ctx context.Context, batch BatchID, host string, limit int) error {
	_, err := q.update(ctx, `UPDATE river_job SET state = 'available', scheduled_at = created_at WHERE id IN (
		SELECT id FROM river_job`+q.dialect.byParkedIndex+` WHERE state = 'scheduled' AND queue = $1 AND args ->> 'host' = $2
		ORDER BY id LIMIT $3`+q.dialect.skipLocked+`)`, batch.queueName(Fetch), host, limit)
	return err
}

const (
	outageLimit = 2 * time.Minute
	outagePause = 500 * time.Millisecond
)

// outlast repeats a write until the database is back, so that a restart does
// not cost the work in hand. That work is worth one try even after ctx has ended.
func outlast(ctx context.Context, write func(context.Context) error) error {
	patient, cancel := context.WithTimeout(context.WithoutCancel(ctx), outageLimit)
	defer cancel()
	for {
		err := write(patient)
		if err == nil || patient.Err() != nil || errors.Is(err, ErrDiskFull) {
			return err
		}
		if ended := retry.Sleep(ctx, outagePause); ended != nil {
			return errors.Join(ended, err)
		}
	}
}
