package queue

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// State is where a job stands.
type State int

// The states. A job that is Done has a Result; one that is Abandoned has none,
// because it failed in a way that no worker could record.
const (
	Waiting State = iota
	Running
	Retrying
	Done
	Abandoned
	Cancelled
)

// Active reports whether a worker has yet to finish the job.
func (s State) Active() bool { return s < Done }

func stateOf(state rivertype.JobState) State {
	switch state {
	case rivertype.JobStateRunning:
		return Running
	case rivertype.JobStateRetryable:
		return Retrying
	case rivertype.JobStateCompleted:
		return Done
	case rivertype.JobStateDiscarded:
		return Abandoned
	case rivertype.JobStateCancelled:
		return Cancelled
	default:
		return Waiting
	}
}

// Entry is a job as it stands in the queue, without its hand-off.
type Entry struct {
	Job
	Stage Stage
	State State
	// LastError is the fault of the latest attempt, if there was one.
	LastError string

	id int64
}

func entryOf(row *rivertype.JobRow) (Entry, error) {
	entry := Entry{id: row.ID, State: stateOf(row.State)}
	_, entry.Stage, _ = splitQueueName(row.Queue)
	var marks struct {
		CancelledAt string `json:"cancel_attempted_at"`
	}
	if err := errors.Join(json.Unmarshal(row.EncodedArgs, &entry.Job), json.Unmarshal(row.Metadata, &marks)); err != nil {
		return Entry{}, fmt.Errorf("job %d: %w", row.ID, err)
	}
	entry.Handoff = nil
	if len(row.Errors) > 0 {
		entry.LastError = row.Errors[len(row.Errors)-1].Error
	}
	// River records the end of a job a moment after the worker, or never if that one is killed.
	switch {
	case entry.Result != nil:
		entry.State = Done
	case entry.State == Running && marks.CancelledAt != "":
		entry.State = Cancelled
	case entry.State == Waiting && entry.LastError != "":
		entry.State = Retrying
	case entry.State == Done:
		entry.State = Abandoned
	}
	return entry, nil
}

// List returns the jobs of the batch with this name, or of every batch for "",
// by batch and position.
func (q *Queue) List(ctx context.Context, batch string) ([]Entry, error) {
	params := river.NewJobListParams().Kinds(Job{}.Kind()).First(rowsAtOnce).OrderBy(river.JobListOrderByID, river.SortOrderAsc)
	if id := IDOf(batch); batch != "" {
		params = params.Queues(id.queueName(Check), id.queueName(Fetch), id.queueName(Write))
	}
	// A topic that moves on between two pages is met twice; the later row counts.
	latest := map[[2]string]Entry{}
	for {
		page, err := q.client.JobList(ctx, params)
		if err != nil {
			return nil, q.failed("read", err)
		}
		for _, row := range page.Jobs {
			entry, err := entryOf(row)
			if err != nil {
				return nil, q.failed("read", err)
			}
			latest[[2]string{entry.Batch, entry.Key}] = entry
		}
		if len(page.Jobs) < rowsAtOnce {
			return slices.SortedFunc(maps.Values(latest), func(a, b Entry) int {
				return cmp.Or(cmp.Compare(a.Batch, b.Batch), cmp.Compare(a.Position, b.Position), cmp.Compare(a.id, b.id))
			}), nil
		}
		params = params.After(page.LastCursor)
	}
}

// Cancel stops the entries' jobs, running ones too, and returns how many it
// reached. One that has moved on to its next stage since it was listed is missed.
func (q *Queue) Cancel(ctx context.Context, entries []Entry) (cancelled int, err error) {
	for chunk := range slices.Chunk(entries, rowsAtOnce/10) { // Short transactions, as workers wait for them.
		err := q.transact(ctx, func(tx transaction) error {
			for _, entry := range chunk {
				row, err := tx.cancel(entry.id)
				if errors.Is(err, river.ErrNotFound) {
					continue
				}
				if err != nil {
					return err
				}
				if row.State != rivertype.JobStateCompleted {
					cancelled++
				}
			}
			return nil
		})
		if err != nil {
			return cancelled, q.failed("change", err)
		}
	}
	return cancelled, nil
}

// Count is the number of a batch's jobs in one stage and state.
type Count struct {
	Batch BatchID
	Stage Stage
	State State
	Jobs  int
}

// CountActive counts the jobs that have not ended. It reads only an index, so it may be called often.
func (q *Queue) CountActive(ctx context.Context) ([]Count, error) {
	var counts []Count
	err := q.eachRow(ctx, func(rows *sql.Rows) error {
		var name, state string
		var count Count
		if err := rows.Scan(&state, &name, &count.Jobs); err != nil {
			return err
		}
		var ours bool
		if count.Batch, count.Stage, ours = splitQueueName(name); ours {
			count.State = stateOf(rivertype.JobState(state))
			counts = append(counts, count)
		}
		return nil
	}, `SELECT state, queue, count(*) FROM river_job WHERE state IN ('available', 'retryable', 'running', 'scheduled') GROUP BY state, queue`)
	return counts, err
}

func (q *Queue) eachRow(ctx context.Context, scan func(*sql.Rows) error, statement string, args ...any) error {
	rows, err := q.db.QueryContext(ctx, statement, args...)
	if err != nil {
		return q.failed("read", err)
	}
	defer rows.Close()
	for rows.Next() {
		if err := scan(rows); err != nil {
			return q.failed("read", err)
		}
	}
	return q.failed("read", rows.Err())
}

func (q *Queue) update(ctx context.Context, statement string, args ...any) (rows int64, err error) {
	result, err := q.db.ExecContext(ctx, statement, args...)
	if err == nil {
		rows, err = result.RowsAffected()
	}
	return rows, q.failed("change", err)
}
