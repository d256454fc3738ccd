//go:build unix

package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch"
)

// batchSite is a host with a page for every made-up topic. It counts the requests for each.
type batchSite struct {
	*httptest.Server

	mutex             sync.Mutex
	requests          map[string]int
	inFlight, busiest int
}

// newBatchSite starts a host. If before is not nil, it is called first with
// the page's name and the number of the request for it, and may give a status to fail with.
func newBatchSite(t *testing.T, before func(r *http.Request, name string, count int) int) *batchSite {
	site := &batchSite{requests: map[string]int{}}
	site.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		name, isPage := strings.CutPrefix(r.URL.Path, "/docs/")
		if !isPage {
			http.NotFound(w, r)
			return
		}
		count := site.arrive(name)
		status := 0
		if before != nil {
			status = before(r, name, count)
		}
		site.depart()
		if status != 0 {
			w.WriteHeader(status)
			return
		}
		fmt.Fprint(w, batchPage(name))
	}))
	t.Cleanup(func() {
		site.CloseClientConnections()
		site.Close()
	})
	return site
}

func (s *batchSite) arrive(name string) (count int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.requests[name]++
	s.inFlight++
	s.busiest = max(s.busiest, s.inFlight)
	return s.requests[name]
}

func (s *batchSite) depart() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.inFlight--
}

func (s *batchSite) seen() (requests map[string]int, inFlight, busiest int) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return maps.Clone(s.requests), s.inFlight, s.busiest
}

// rows returns a line of CSV for each topic from first up to, not including, end.
func (s *batchSite) rows(first, end int) string {
	var rows strings.Builder
	for i := first; i < end; i++ {
		fmt.Fprintf(&rows, "%[1]s,%[2]s/docs/%[1]s\n", batchTopic(i), s.URL)
	}
	return rows.String()
}

const batchHeader = "topic,source\n"

// batchTopic is the name of a made-up library.
func batchTopic(i int) string {
	return fmt.Sprintf("%co%cu%cix", "bdfgk"[i%5], "lmnprstv"[i/5%8], "bdfgklmn"[i/40%8])
}

func batchPage(name string) string {
	return fmt.Sprintf(`<!doctype html><title>%[1]s</title><main><h1>%[1]s</h1>
<p>%[1]s is a library that keeps a pool of open connections and lends them to callers. With %[1]s a request does not pay for a new handshake each time.</p>
<h2 id="use">Using %[1]s</h2><p>Call <code>%[1]s.open</code> once at start-up and share the pool. Each borrowed connection goes back when its block ends.</p>
<pre><code class="language-python">pool = %[1]s.open(size=8)
with pool.borrow() as connection:
    connection.ping()</code></pre>
<h2 id="limits">Limits of %[1]s</h2><p>A %[1]s pool must not be shared across a fork, because both processes would write to the same socket.</p></main>`, name)
}

// holdUntil keeps a request waiting until the gate is closed or its client has gone.
func holdUntil(gate <-chan struct{}, r *http.Request) int {
	select {
	case <-gate:
	case <-r.Context().Done():
	}
	return 0
}

func eventually(t *testing.T, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !reached(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("never reached: %s", what)
		}
	}
}

// background is a refshelf process whose output goes to files.
type background struct {
	*exec.Cmd
	t *testing.T
}

func (w *workspace) startInBackground(args ...string) background {
	w.t.Helper()
	process := background{w.command(args...), w.t}
	process.Stdout, process.Stderr = w.outputFile(), w.outputFile()
	if err := process.Start(); err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() {
		process.kill()
		if w.t.Failed() {
			w.t.Logf("refshelf %q said:\n%s", args, process.log())
		}
	})
	return process
}

func (w *workspace) outputFile() *os.File {
	file, err := os.Create(filepath.Join(w.t.TempDir(), "output"))
	if err != nil {
		w.t.Fatal(err)
	}
	w.t.Cleanup(func() { file.Close() })
	return file
}

func (b background) kill() {
	_ = b.Process.Kill() // It may have ended already.
	_ = b.Wait()
}

func (b background) log() string    { return b.read(b.Stderr.(*os.File)) }
func (b background) output() string { return b.read(b.Stdout.(*os.File)) }

func (b background) read(file *os.File) string {
	text, err := os.ReadFile(file.Name())
	if err != nil {
		b.t.Fatal(err)
	}
	return string(text)
}

func decodeBatchJSON[Value pipeline.Report | batch.Status](t *testing.T, output string) (value Value) {
	t.Helper()
	if err := json.Unmarshal([]byte(output), &value); err != nil {
		t.Fatalf("%v in %s", err, output)
	}
	return value
}

func (w *workspace) batchStatus() batch.Status {
	w.t.Helper()
	return decodeBatchJSON[batch.Status](w.t, w.mustRun("batch", "status", "--json"))
}

// expectStoredOnce checks the files, the changelog, the tables, the index and git for the first n topics.
func (w *workspace) expectStoredOnce(n int) {
	w.t.Helper()
	read := func(name string) string {
		text, err := os.ReadFile(filepath.Join(w.library, name))
		if err != nil {
			w.t.Error(err)
		}
		return string(text)
	}
	if files, _ := filepath.Glob(filepath.Join(w.library, ".memory", ".references", "[a-z]*.md")); len(files) != n {
		w.t.Errorf("%d references, want %d", len(files), n)
	}
	changelog, table := read(".changelog"), read(".master-index.md")
	for i := range n {
		file := batchTopic(i) + ".md"
		passages := strings.Count(read(".memory/.references/"+file), "must not be shared across a fork")
		if logged, listed := strings.Count(changelog, file), strings.Count(table, file); passages != 1 || logged != 1 || listed != 1 {
			w.t.Errorf("%s: %d copies of a passage, %d changelog lines, %d table rows", file, passages, logged, listed)
		}
	}
	w.mustRun("library", "verify")
	if found := w.mustRun("library", "search", "--require-index", batchTopic(n-1)); !strings.Contains(found, batchTopic(n-1)) {
		w.t.Errorf("a search finds %s", found)
	}
	if _, err := exec.LookPath("git"); err == nil {
		git := exec.Command("git", "-C", w.library, "status", "--porcelain")
		git.Env = w.env
		if left, err := git.CombinedOutput(); err != nil || len(left) > 0 {
			w.t.Errorf("not committed: %s %v", left, err)
		}
	}
}
