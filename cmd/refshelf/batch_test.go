//go:build unix

package main

import (
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/refshelf/refshelf/internal/postgrestest"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch"
)

func TestBatchCarriesOnAfterAKill(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	gate := make(chan struct{})
	quick := newBatchSite(t, nil)
	slow := newBatchSite(t, func(r *http.Request, _ string, _ int) int { return holdUntil(gate, r) })
	// The slow host has more topics than the process has slots, and they come first.
	w.write("topics.csv", batchHeader+slow.rows(6, 26)+quick.rows(0, 6))

	first := w.startInBackground("batch", "run", "topics.csv", "--concurrency", "5")
	eventually(t, "the quick host's topics, while the slow one hangs", func() bool { return w.batchStatus().Done == 6 })
	if _, _, busiest := slow.seen(); busiest != pipeline.MaxPerHost {
		t.Errorf("%d requests at once to one host", busiest)
	}
	first.kill()
	close(gate)

	report := decodeBatchJSON[pipeline.Report](t, w.mustRun("batch", "run", "topics.csv", "--json"))
	if report.Count(pipeline.StatusCollected) != 26 || report.Topics[0].Topic != batchTopic(6) {
		t.Errorf("report: %+v", report)
	}
	requests, _, _ := quick.seen()
	for name, count := range requests {
		if count != 1 {
			t.Errorf("%s was finished, and fetched %d times", name, count)
		}
	}
	w.expectStoredOnce(26)
}

// The kills fall wherever they fall: in a fetch, a write, the tables or a commit.
func TestBatchSurvivesKillsWhileWriting(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	const topics = 40
	w.write("topics.csv", batchHeader+newBatchSite(t, nil).rows(0, topics))
	for _, stored := range []int{1, 15, 30} {
		run := w.startInBackground("batch", "run", "topics.csv")
		for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(time.Millisecond) {
			if files, _ := filepath.Glob(filepath.Join(w.library, ".memory", ".references", "[a-z]*.md")); len(files) >= stored {
				break
			}
		}
		run.kill()
	}
	report := decodeBatchJSON[pipeline.Report](t, w.mustRun("batch", "run", "topics.csv", "--json"))
	if answered := report.Count(pipeline.StatusCollected) + report.Count(pipeline.StatusCovered); answered != topics {
		t.Errorf("report: %+v", report)
	}
	w.expectStoredOnce(topics)
}

func TestBatchRetriesOnlyPassingFaults(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	var broken atomic.Bool
	broken.Store(true)
	site := newBatchSite(t, func(_ *http.Request, name string, count int) int {
		switch {
		case name == batchTopic(0) && count == 1, name == batchTopic(1) && broken.Load():
			return http.StatusNotImplemented // A fault of the server's that one fetch does not retry.
		case name == batchTopic(2):
			return http.StatusNotFound
		}
		return 0
	})
	w.write("topics.csv", batchHeader+site.rows(0, 3))
	report := decodeBatchJSON[pipeline.Report](t, w.mustRun("batch", "run", "topics.csv", "--attempts", "2", "--json"))
	requests, _, _ := site.seen()
	for i, want := range []int{2, 2, 1} {
		if topic := report.Topics[i]; requests[topic.Topic] != want || topic.Status.Answered() != (i == 0) {
			t.Errorf("%+v after %d requests, want %d", topic, requests[topic.Topic], want)
		}
	}

	broken.Store(false)
	w.mustRun("batch", "retry", batchTopic(1))
	w.mustRun("batch", "run")
	if status := w.batchStatus(); status.Done != 2 || status.Failed != 1 {
		t.Errorf("status: %+v", status)
	}
	w.expectStoredOnce(2)
}

func TestWorkerDrainsOnSIGTERM(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	gate := make(chan struct{})
	site := newBatchSite(t, func(r *http.Request, _ string, _ int) int { return holdUntil(gate, r) })
	worker := w.startInBackground("worker")
	w.mustRun("batch", "add", w.write("topics.csv", batchHeader+site.rows(0, 7)))
	eventually(t, "four fetches", func() bool { _, inFlight, _ := site.seen(); return inFlight == pipeline.MaxPerHost })

	if err := worker.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	eventually(t, "the others put back", func() bool { return w.batchStatus().Waiting == 3 && strings.Contains(worker.log(), "draining") })
	close(gate)
	if err := worker.Wait(); err != nil {
		t.Errorf("the worker ended with %v", err)
	}
	if status := w.batchStatus(); status.Done != 4 || status.Waiting != 3 {
		t.Errorf("status: %+v", status.Counts)
	}
	if log := worker.log(); strings.Count(log, `level=INFO msg="topic finished"`) != 4 {
		t.Errorf("log:\n%s", log)
	}
	w.mustRun("batch", "run")
	w.expectStoredOnce(7)
}

func TestWorkerSaysThatItLeavesInstalledDocumentationAlone(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	w.env = append(w.env, "REFSHELF_PROVIDERS=local")
	w.mustRun("batch", "add", w.write("topics.txt", "go context cancellation\n"))
	worker := w.startInBackground("worker")
	eventually(t, "the end of the batch", func() bool { return w.batchStatus().Failed == 1 })
	if reason := w.batchStatus().Topics[0].Reason; !strings.Contains(reason, "a worker does not read") {
		t.Errorf("the reason is %q", reason)
	}
	if err := errors.Join(worker.Process.Signal(syscall.SIGTERM), worker.Wait()); err != nil {
		t.Fatal(err)
	}
	if _, after, _ := strings.Cut(worker.log(), "draining"); !strings.Contains(after, "worker stopped") {
		t.Errorf("the log is out of order:\n%s", worker.log())
	}
}

func TestWorkerReadsAndReachesOnlyWhatItWasAllowed(t *testing.T) {
	t.Parallel()
	w := newWorkspace(t)
	allowed, private := newBatchSite(t, nil), newBatchSite(t, nil)
	w.write("docs/page.html", batchPage(batchTopic(1)))
	secret := w.write("private/page.html", batchPage(batchTopic(2)))
	if err := os.Symlink(secret, filepath.Join(w.dir, "docs", "link.html")); err != nil {
		t.Fatal(err)
	}
	rows := fmt.Sprintf("%s,docs/page.html\n%s,private/page.html\n%[2]s,docs/link.html\n", batchTopic(1), batchTopic(2))
	w.mustRun("batch", "add", w.write("topics.csv", batchHeader+allowed.rows(0, 1)+rows+private.rows(3, 4)))

	w.env = append(w.env, "REFSHELF_ALLOW_HOSTS="+strings.TrimPrefix(allowed.URL, "http://"))
	for i, flags := range [][]string{nil, {"--allow-local", "docs"}} {
		worker := w.startInBackground(append([]string{"worker"}, flags...)...)
		var status batch.Status
		eventually(t, "the end of the batch", func() bool { status = w.batchStatus(); return status.Done+status.Failed == 5 })
		for _, topic := range status.Topics[1+i:] {
			if topic.Status != pipeline.StatusRejected {
				t.Errorf("with %q: %+v", flags, topic)
			}
		}
		if file, host := status.Topics[2].Suggestion, status.Topics[4].Suggestion; !strings.Contains(file, "--allow-local") || !strings.Contains(host, "--allow-host") {
			t.Errorf("with %q, the next steps are %q and %q", flags, file, host)
		}
		if err := errors.Join(worker.Process.Signal(syscall.SIGTERM), worker.Wait()); err != nil {
			t.Fatal(err)
		}
		w.mustRun("batch", "retry")
	}
	if requests, _, _ := private.seen(); len(requests) > 0 {
		t.Errorf("the private host was asked for %v", requests)
	}
	w.expectStoredOnce(2)
}

func TestAUserWhoMayNotMakeTablesIsToldSo(t *testing.T) {
	t.Parallel()
	database := postgrestest.Start(t)
	conn, err := pgx.Connect(t.Context(), database.Address)
	if err != nil {
		t.Fatal(err)
	}
	_, err = conn.Exec(t.Context(), "REVOKE CREATE ON SCHEMA public FROM PUBLIC; CREATE USER guest PASSWORD 'guest'")
	if err := errors.Join(err, conn.Close(t.Context())); err != nil {
		t.Fatal(err)
	}
	_, server, _ := strings.Cut(database.Address, "@")
	_, err = batch.Open(t.Context(), "postgres://guest:guest@"+server, "", batch.Create)
	if failure, ok := errors.AsType[interface {
		error
		Suggestion() string
	}](err); !ok || !strings.Contains(failure.Suggestion(), "owner") {
		t.Errorf("got %#v", err)
	}
}

func TestThreeWorkersOutliveAKillAndARestartOfPostgreSQL(t *testing.T) {
	t.Parallel()
	database := postgrestest.Start(t)
	machine := func() *workspace {
		w := newWorkspace(t)
		w.env = append(w.env, "REFSHELF_QUEUE="+database.Address)
		return w
	}
	home, away := machine(), machine()
	gate := make(chan struct{})
	hold := func(r *http.Request, _ string, _ int) int { return holdUntil(gate, r) }
	sites := []*batchSite{newBatchSite(t, hold), newBatchSite(t, hold)}
	fetching := func(want int) func() bool {
		return func() bool {
			_, first, _ := sites[0].seen()
			_, second, _ := sites[1].seen()
			return first+second == want
		}
	}
	const topics = 24
	away.mustRun("batch", "add", away.write("topics.csv", batchHeader+sites[0].rows(0, 12)+sites[1].rows(12, topics)))

	writer := home.startInBackground("worker", "--role", "write", "--verbose")
	doomed := away.startInBackground("worker", "--role", "fetch", "--concurrency", "2")
	eventually(t, "the first fetcher mid-job", fetching(2))
	survivor := away.startInBackground("worker", "--role", "fetch", "--concurrency", "3", "--verbose")
	eventually(t, "both fetchers mid-job", fetching(5))
	doomed.kill()

	// The survivor's pages arrive while it has nowhere to hand them.
	database.Crash()
	close(gate)
	eventually(t, "the outage noticed", func() bool { return strings.Contains(survivor.log(), "waiting for the queue") })
	database.Resume()

	eventually(t, "every topic done", func() bool { return away.batchStatus().Done == topics })
	for _, worker := range []background{writer, survivor} {
		if err := errors.Join(worker.Process.Signal(syscall.SIGTERM), worker.Wait()); err != nil {
			t.Errorf("%q ended with %v", worker.Args, err)
		}
		if strings.Contains(worker.log()+worker.output(), "giraffe") {
			t.Errorf("the password is in the log of %q", worker.Args)
		}
	}
	home.expectStoredOnce(topics)
	if status := home.batchStatus(); status.Total != topics {
		t.Errorf("status: %+v", status.Counts)
	}
	if _, err := os.Stat(away.library); err == nil {
		t.Error("a fetch worker made a library")
	}

	// `batch run` shares the queue, and finds everything covered.
	report := decodeBatchJSON[pipeline.Report](t, home.mustRun("batch", "run", filepath.Join(away.dir, "topics.csv"), "--json"))
	if report.Count(pipeline.StatusCovered) != topics {
		t.Errorf("report: %+v", report)
	}
}
