package queue

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/postgrestest"
)

// TestBothDatabases runs each case on SQLite and on PostgreSQL, in a batch named after it.
func TestBothDatabases(t *testing.T) {
	t.Parallel()
	for name, opener := range map[string]func(*testing.T) func(Mode) (*Queue, error){
		"sqlite": func(t *testing.T) func(Mode) (*Queue, error) {
			folder := filepath.Join(t.TempDir(), "a library #1?", ".queue")
			return func(mode Mode) (*Queue, error) { return OpenSQLite(t.Context(), folder, mode) }
		},
		"postgres": func(t *testing.T) func(Mode) (*Queue, error) {
			server := postgrestest.Start(t)
			return func(mode Mode) (*Queue, error) { return OpenPostgres(t.Context(), server.Address, mode) }
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			q := firstOpen(t, opener(t))
			for name, test := range map[string]func(fixture){
				"every stage once": everyStageOnce, "two holders": twoHolders, "retry": retryAfterFault,
				"park and wake": parkAndWake, "cancel": cancelRunningAndWaiting, "stop": stopPutsBack,
			} {
				t.Run(name, func(t *testing.T) { test(fixture{t, q}) })
			}
		})
	}
}

// firstOpen checks that only Create creates, and that several may do so at once.
func firstOpen(t *testing.T, open func(Mode) (*Queue, error)) *Queue {
	for _, mode := range []Mode{ReadOnly, Existing, ReadOnly} {
		if _, err := open(mode); !errors.Is(err, ErrNoQueue) {
			t.Fatalf("mode %d before anything was queued: %v", mode, err)
		}
	}
	var opening sync.WaitGroup
	for range 3 {
		opening.Go(func() {
			q, err := open(Create)
			if err == nil {
				err = q.Close()
			}
			if err != nil {
				t.Error(err)
			}
		})
	}
	opening.Wait()
	q, err := open(Existing)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { q.Close() })
	return q
}

type fixture struct {
	*testing.T
	q *Queue
}

func (f fixture) check(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func (f fixture) put(n int) (queued int) {
	f.Helper()
	var jobs []Job
	for i := range n {
		jobs = append(jobs, Job{Format: 1, Batch: f.Name(), Key: fmt.Sprint(i), Host: fmt.Sprint("host", i%2), Position: i, Attempts: 2, Request: json.RawMessage(`{}`)})
	}
	queued, err := f.q.Put(f.Context(), nil, Check, jobs)
	f.check(err)
	return queued
}

// serve returns a function that stops the service and waits for it.
func (f fixture) serve(stage Stage, slots int, handle func(context.Context, *Task) error) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var serving sync.WaitGroup
	serving.Go(func() {
		err := f.q.Serve(ctx, Service{Batch: IDOf(f.Name()), Stage: stage, Slots: slots, Handle: handle, Log: slog.New(slog.DiscardHandler)})
		if err != nil && ctx.Err() == nil {
			f.Error(err)
		}
	})
	stop = func() {
		cancel()
		serving.Wait()
	}
	f.Cleanup(stop)
	return stop
}

func (f fixture) until(what string, reached func() bool) {
	f.Helper()
	for deadline := time.Now().Add(time.Minute); !reached(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.Fatalf("never reached: %s", what)
		}
	}
}

// await waits until the batch's jobs, in order, are in these states.
func (f fixture) await(states ...State) (entries []Entry) {
	f.Helper()
	f.until(fmt.Sprint("states ", states), func() bool {
		var err error
		entries, err = f.q.List(f.Context(), f.Name())
		f.check(err)
		return slices.EqualFunc(entries, states, func(e Entry, s State) bool { return e.State == s })
	})
	return entries
}

func advanceTo(next Stage) func(context.Context, *Task) error {
	return func(ctx context.Context, task *Task) error {
		return task.Advance(ctx, next, append(task.Handoff, next[0], 0))
	}
}

func finish(ctx context.Context, task *Task) error {
	return task.Finish(ctx, fmt.Appendf(nil, `"%x, attempt %d"`, task.Handoff, task.Attempt))
}

func everyStageOnce(f fixture) {
	f.serve(Check, 2, advanceTo(Fetch))
	f.put(2)
	f.serve(Fetch, 2, advanceTo(Write))
	if queued := f.put(3); queued != 1 {
		f.Errorf("queued %d of three jobs, two of which were on their way", queued)
	}
	f.serve(Write, 2, finish)
	for _, entry := range f.await(Done, Done, Done) {
		if string(entry.Result) != `"66007700, attempt 1"` || entry.Stage != Write {
			f.Errorf("ended in %s with %s", entry.Stage, entry.Result)
		}
	}
	var handoffs int
	f.check(f.q.db.QueryRow(`SELECT count(args ->> 'handoff') FROM river_job WHERE args ->> 'batch' = $1`, f.Name()).Scan(&handoffs))
	if handoffs != 0 {
		f.Errorf("%d finished jobs still hold their hand-off", handoffs)
	}
}

func twoHolders(f fixture) {
	f.put(1)
	stop := f.serve(Check, 1, func(ctx context.Context, task *Task) error {
		if err := task.Advance(ctx, Fetch, []byte{1}); err != nil {
			f.Error(err)
		}
		return task.Advance(ctx, Write, []byte{2})
	})
	f.serve(Fetch, 1, finish)
	f.await(Done)
	stop()
	if entry := f.await(Done)[0]; string(entry.Result) != `"01, attempt 1"` {
		f.Errorf("got %s, want the first holder's hand-off", entry.Result)
	}
}

func retryAfterFault(f fixture) {
	f.put(2)
	f.serve(Check, 2, func(ctx context.Context, task *Task) error {
		if task.LastAttempt() {
			return finish(ctx, task)
		}
		if task.Position == 1 {
			task.WaitAtLeast(time.Hour)
		}
		return errors.New("busy")
	})
	entries := f.await(Done, Retrying)
	if string(entries[0].Result) != `", attempt 2"` || entries[1].LastError != "busy" {
		f.Errorf("got %+v", entries)
	}
	var later int
	f.check(f.q.db.QueryRow(`SELECT count(*) FROM river_job WHERE id = $1 AND state = 'retryable'`, entries[1].id).Scan(&later))
	if later != 1 {
		f.Error("the job that asked for an hour is not set aside")
	}
}

func parkAndWake(f fixture) {
	f.put(4)
	f.serve(Check, 1, advanceTo(Fetch))
	var seen sync.Map
	f.serve(Fetch, 4, func(ctx context.Context, task *Task) error {
		if _, again := seen.LoadOrStore(task.Key, true); again {
			return finish(ctx, task)
		}
		return task.Park()
	})
	f.until("all four parked", func() bool {
		var parked int
		f.check(f.q.db.QueryRow(`SELECT count(*) FROM river_job WHERE state = 'scheduled'`).Scan(&parked))
		return parked == 4
	})
	batch := IDOf(f.Name())
	f.check(f.q.Wake(f.Context(), batch, "host1", 1))
	if entry := f.await(Waiting, Done, Waiting, Waiting)[1]; !strings.Contains(string(entry.Result), "attempt 1") {
		f.Errorf("parking cost an attempt: %s", entry.Result)
	}
	f.check(f.q.Wake(f.Context(), batch, "host0", 10))
	f.await(Done, Done, Done, Waiting)
	if hosts, err := f.q.ParkedHosts(f.Context(), batch); err != nil || !slices.Equal(hosts, []string{"host1"}) {
		f.Errorf("parked: %q, %v", hosts, err)
	}
}

func cancelRunningAndWaiting(f fixture) {
	f.put(2)
	stop := f.serve(Check, 1, func(ctx context.Context, task *Task) error {
		<-ctx.Done()
		return task.Advance(ctx, Fetch, nil)
	})
	if n, err := f.q.Cancel(f.Context(), f.await(Running, Waiting)); n != 2 || err != nil {
		f.Errorf("cancelled %d, %v", n, err)
	}
	f.await(Cancelled, Cancelled)
	stop()
	if queued, err := f.q.Put(f.Context(), f.await(Cancelled, Cancelled)[:1], Check, []Job{{Batch: f.Name(), Key: "0"}}); queued != 1 || err != nil {
		f.Errorf("queued %d again, %v", queued, err)
	}
	f.await(Waiting, Cancelled)
}

func stopPutsBack(f fixture) {
	f.put(1)
	stop := f.serve(Check, 1, func(ctx context.Context, _ *Task) error {
		<-ctx.Done()
		return ctx.Err()
	})
	f.await(Running)
	stop()
	f.await(Waiting)
}

func TestClaimTakesBackADeadProcessesJobs(t *testing.T) {
	t.Parallel()
	q, err := OpenSQLite(t.Context(), t.TempDir(), Create)
	f := fixture{t, q}
	f.check(err)
	defer q.Close()
	f.put(2)
	_, err = q.db.Exec(`UPDATE river_job SET state = 'running'`)
	f.check(err)
	_, err = q.Cancel(t.Context(), f.await(Running, Running)[1:])
	f.check(err)

	release, err := q.Claim(t.Context(), IDOf(t.Name()))
	f.check(err)
	defer release()
	f.await(Waiting, Cancelled)
	if counts, err := q.CountActive(t.Context()); err != nil || !slices.Equal(counts, []Count{{IDOf(t.Name()), Check, Waiting, 1}}) {
		t.Errorf("counts: %+v, %v", counts, err)
	}
	if _, err := q.Claim(t.Context(), IDOf(t.Name())); !errors.Is(err, ErrClaimed) {
		t.Errorf("a second claim: %v", err)
	}
}

func TestDamagedFileSaysWhatToDo(t *testing.T) {
	t.Parallel()
	folder := t.TempDir()
	if err := os.WriteFile(filepath.Join(folder, databaseFile), []byte(strings.Repeat("not a database", 100)), 0o644); err != nil {
		t.Fatal(err)
	}
	_, err := OpenSQLite(t.Context(), folder, Create)
	if failure, ok := errors.AsType[*Error](err); !ok || !strings.Contains(failure.Suggestion(), folder) {
		t.Errorf("got %v", err)
	}
}

func TestNoErrorHoldsThePassword(t *testing.T) {
	t.Parallel()
	// A server that hangs up at once.
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	for _, address := range []string{
		"postgres://me:hunter2@HOST/db", "postgres://me@HOST/db?password=hunter2", "postgres://hunter2:hunter2@HOST/hunter2",
		"postgres://me:hun@ter2@HOST/db", "postgres://me:12/hunter2@HOST/db", "postgres://me:hunter2%zz@HOST/db", "postgres://me:hun#ter2@HOST/db",
		"postgres://me:hunter2@HOST/db?sslmode=wrong", "postgres://me:hunter2@HOST:x/db", "mysql://me:hunter2@HOST/db", "host=HOST password=hunter2",
	} {
		_, err := OpenPostgres(t.Context(), strings.ReplaceAll(address, "HOST", listener.Addr().String()), Create)
		failure, ok := errors.AsType[*Error](err)
		if !ok || strings.Contains(failure.Error()+failure.Suggestion(), "ter2") {
			t.Errorf("%s: %v", address, err)
		}
	}
}
