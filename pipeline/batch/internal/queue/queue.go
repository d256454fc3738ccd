// Package queue keeps batch jobs in River, on SQLite or PostgreSQL.
//
// A topic is one row at any moment. Each batch has a River queue for each
// stage, so a worker picks stages by its role, and a command can work its own
// batch and no other. Passing a topic on deletes its row and inserts the next
// in one transaction: whenever a process dies, the topic is in exactly one stage.
//
// River claims, retries, schedules, cancels and cleans up. The few statements
// here that touch its table do what it has no call for: taking back a dead
// worker's jobs within seconds, and waking the jobs that wait for one host.
package queue

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync/atomic"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/riverqueue/river/rivertype"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// Queue is an open queue. It is safe for concurrent use.
type Queue struct {
	db      *sql.DB
	dialect dialect
	// client only inserts and lists; newClient makes those that work.
	client    client
	newClient func(*river.Config) (client, error)
	transact  func(context.Context, func(transaction) error) error
	close     func() error
	// folder holds a SQLite queue and its locks. It is empty for PostgreSQL.
	folder string
	secret secret
	// spaceChecked is when CheckSpace last looked, in nanoseconds since 1970.
	spaceChecked atomic.Int64
}

// dialect holds the SQL that the two databases spell differently.
type dialect struct {
	now string
	// withResult is a job's args without the hand-off and with $1 as the result.
	withResult string
	// skipLocked keeps an update of many rows from deadlocking with River's.
	skipLocked string
	// byParkedIndex names the index for a planner that has no statistics to find it by.
	byParkedIndex string
}

// client is the part of River's client that is the same for both databases.
type client interface {
	Start(context.Context) error
	Stopped() <-chan struct{}
	JobList(context.Context, *river.JobListParams) (*river.JobListResult, error)
}

// transaction is a transaction of either database.
type transaction struct {
	exec   func(statement string, id int64) (rows int64, err error)
	insert func([]river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	cancel func(id int64) (*rivertype.JobRow, error)
}

// bind connects q to a River driver. exec runs a statement in that driver's kind of transaction.
func bind[Tx any](q *Queue, driver riverdriver.Driver[Tx], exec func(ctx context.Context, tx Tx, statement string, id int64) (int64, error)) error {
	inserter, err := river.NewClient(driver, &river.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	q.client = inserter
	q.newClient = func(config *river.Config) (client, error) { return river.NewClient(driver, config) }
	q.transact = func(ctx context.Context, do func(transaction) error) error {
		begun, err := driver.GetExecutor().Begin(ctx)
		if err != nil {
			return err
		}
		defer func() { _ = begun.Rollback(ctx) }() // It fails, harmlessly, after a commit.
		tx := driver.UnwrapTx(begun)
		err = do(transaction{
			exec: func(statement string, id int64) (int64, error) { return exec(ctx, tx, statement, id) },
			insert: func(jobs []river.InsertManyParams) ([]*rivertype.JobInsertResult, error) {
				return inserter.InsertManyTx(ctx, tx, jobs)
			},
			cancel: func(id int64) (*rivertype.JobRow, error) { return inserter.JobCancelTx(ctx, tx, id) },
		})
		if err != nil {
			return err
		}
		return begun.Commit(ctx)
	}
	return nil
}

// migrate makes or upgrades the tables. The caller keeps other processes out meanwhile.
func migrate[Tx any](ctx context.Context, driver riverdriver.Driver[Tx]) error {
	migrator, err := rivermigrate.New(driver, &rivermigrate.Config{Logger: slog.New(slog.DiscardHandler)})
	if err != nil {
		return err
	}
	if _, err := migrator.Migrate(ctx, rivermigrate.DirectionUp, nil); err != nil {
		return err
	}
	return driver.GetExecutor().Exec(ctx,
		`CREATE INDEX IF NOT EXISTS refshelf_parked ON river_job (queue, (args ->> 'host'), id) WHERE state = 'scheduled'`)
}

// Shared reports whether other machines may be working this queue.
func (q *Queue) Shared() bool { return q.folder == "" }

// Close releases the database.
func (q *Queue) Close() error { return q.close() }

// rowsAtOnce bounds one statement and one page.
const rowsAtOnce = 500

// Put removes the entries in old and queues the jobs at a stage, all
// or nothing. It returns how many it queued: a job whose key is already on its
// way in the same batch is left out.
func (q *Queue) Put(ctx context.Context, old []Entry, stage Stage, jobs []Job) (queued int, err error) {
	err = q.transact(ctx, func(tx transaction) error {
		for _, entry := range old {
			if _, err := tx.exec(`DELETE FROM river_job WHERE id = $1`, entry.id); err != nil {
				return err
			}
		}
		for chunk := range slices.Chunk(jobs, rowsAtOnce) {
			var insertions []river.InsertManyParams
			for _, job := range chunk {
				job.Handoff, job.Result = nil, nil
				insertions = append(insertions, insertion(job, stage))
			}
			results, err := tx.insert(insertions)
			if err != nil {
				return err
			}
			for _, result := range results {
				if !result.UniqueSkippedAsDuplicate {
					queued++
				}
			}
		}
		return nil
	})
	if err != nil {
		return 0, q.failed("add to", err)
	}
	return queued, nil
}

// Error is a fault of the queue's database. Its text never holds a password.
type Error struct {
	message, suggestion string
	cause               error
}

func (e *Error) Error() string { return e.message }

// Suggestion is the next step.
func (e *Error) Suggestion() string { return e.suggestion }

// Is lets a caller see a cancelled context, without handing out a cause whose text may hold a secret.
func (e *Error) Is(target error) bool { return errors.Is(e.cause, target) }

func (q *Queue) failed(action string, err error) error {
	if err == nil {
		return nil
	}
	suggestion := "Check that the server is up, and the address, user and password in --queue or REFSHELF_QUEUE."
	const insufficientPrivilege = "42501"
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == insufficientPrivilege {
		suggestion = "Make this user the database's owner, or grant it CREATE on the schema and the use of the queue's tables."
	}
	if !q.Shared() {
		suggestion = fmt.Sprintf("Check the disk and the permissions of %s. If it is damaged, remove it and queue the topics again: stored references are not affected.", q.folder)
	}
	// SQLite calls a full disk an I/O error, where it cannot grow its log's index.
	if failure, ok := errors.AsType[*sqlite.Error](err); errors.Is(err, ErrDiskFull) || ok && (failure.Code() == sqlite3.SQLITE_FULL || failure.Code()&0xff == sqlite3.SQLITE_IOERR && q.probeSpace() != nil) {
		err, suggestion = ErrDiskFull, "Free some space and run the command again: it carries on where it was."
	}
	return &Error{q.secret.hide(fmt.Sprintf("cannot %s the queue: %v", action, err)), suggestion, err}
}
