package batch

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/library/write"
	"github.com/refshelf/refshelf/pipeline"
	"github.com/refshelf/refshelf/pipeline/batch/internal/queue"
)

// rig is a library with a SQLite queue, and a host that has a page about any one word.
type rig struct {
	*testing.T
	queue      *queue.Queue
	researcher *pipeline.Researcher
	site       string
	pages      atomic.Int64
	daysAhead  atomic.Int64
}

func newRig(t *testing.T) *rig {
	t.Parallel()
	r := &rig{T: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		name := request.URL.Path[1:]
		if strings.ContainsAny(name, "./-") {
			http.NotFound(w, request)
			return
		}
		r.pages.Add(1)
		fmt.Fprintf(w, `<!doctype html><title>%[1]s</title><main><h1>%[1]s</h1>
			<p>%[1]s is a library that keeps a pool of open connections and lends them to callers, so that a request does not pay for a new handshake.</p>
			<h2>Using %[1]s</h2><p>Open one %[1]s pool at start-up and share it. Each borrowed connection goes back to the pool when its block ends.</p></main>`, name)
	}))
	t.Cleanup(server.Close)
	r.site = server.URL

	lib, err := library.Open(filepath.Join(t.TempDir(), "library"))
	r.check(err)
	r.researcher, err = pipeline.New(lib, pipeline.Config{
		AllowHosts: []string{"127.0.0.1"}, ProviderURLs: map[string]string{"rdap": "off"},
		Write: write.Options{NoCommit: true},
		Now:   func() time.Time { return time.Now().AddDate(0, 0, int(r.daysAhead.Load())) },
	})
	r.check(err)
	t.Cleanup(r.researcher.Close)
	r.queue, err = Open(t.Context(), "", lib.Root, queue.Create)
	r.check(err)
	t.Cleanup(func() { r.queue.Close() })
	return r
}

func (r *rig) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) batch(name string, topics ...string) Batch {
	b := Batch{Name: name}
	for _, topic := range topics {
		b.Requests = append(b.Requests, pipeline.Request{Topic: topic, Sources: []string{r.site + "/" + strings.ToLower(topic)}})
	}
	return b
}

// expect runs a batch, and checks its topics' statuses and the pages it asked for.
func (r *rig) expect(b Batch, statuses string, pages int64) pipeline.Report {
	r.Helper()
	report, err := Run(r.Context(), r.queue, r.researcher, b, Options{})
	r.check(err)
	if asked := r.pages.Swap(0); statusesOf(report) != statuses || asked != pages {
		r.Errorf("got %s after %d pages, want %s after %d\n%+v", statusesOf(report), asked, statuses, pages, report)
	}
	return report
}

func statusesOf(report pipeline.Report) string {
	var statuses []string
	for _, topic := range report.Topics {
		statuses = append(statuses, string(topic.Status))
	}
	return strings.Join(statuses, " ")
}

func TestRepeatedAndCoveredTopicsCostNoRequest(t *testing.T) {
	r := newRig(t)
	b := r.batch("list", "alder", "birch", "Alder", "birch")
	b.Requests[3].Tags = []string{"other"}
	report := r.expect(b, "collected collected covered covered", 2)
	if first, repeat := report.Topics[0], report.Topics[2]; repeat.Topic != "Alder" || repeat.Path != first.Path {
		t.Errorf("the repeat is reported as %+v", repeat)
	}
	r.expect(b, "covered covered covered covered", 0)
}

func TestWhatCountsAsARepeat(t *testing.T) {
	named := func(topic, source string) pipeline.Request {
		return pipeline.Request{Topic: topic, Sources: []string{"https://docs.example/" + source}}
	}
	list, err := listOf(Batch{Requests: []pipeline.Request{
		named("advisory locks", "a"), named("Lock advisory", "a"), {Topic: "advisory locks"},
		named("advisory locks", "b"), {Topic: "advisory locks", Scope: pipeline.Deep},
		{Topic: "C"}, {Topic: "C++"}, {Topic: "C#"}, {Topic: "python 3.12"}, {Topic: "python 3.13"},
	}})
	if want := []int{0, 0, 0, 1, 2, 3, 4, 5, 6, 7}; err != nil || !slices.Equal(list.jobOf, want) {
		t.Errorf("got %v, %v; want %v", list.jobOf, err, want)
	}
}

func TestOneHostsTopicsAreParkedAndAllComeBack(t *testing.T) {
	r := newRig(t)
	var topics []string
	for i := range 30 {
		topics = append(topics, fmt.Sprintf("%co%cix", "bdfgk"[i%5], "lmnprt"[i/5]))
	}
	b := r.batch("list", topics...)
	var last Progress // 24 jobs are taken at once, and the line holds 20.
	report, err := Run(t.Context(), r.queue, r.researcher, b, Options{Concurrency: 8, Progress: func(p Progress) { last = p }})
	if err != nil || report.Count(pipeline.StatusCollected) != 30 || r.pages.Load() != 30 || last != (Progress{Total: 30, Done: 30}) {
		t.Errorf("%s after %d pages, at %+v: %v", statusesOf(report), r.pages.Load(), last, err)
	}
}

func TestARunTakesItsListAsItIsNowAndLeavesOtherBatches(t *testing.T) {
	r := newRig(t)
	for _, c := range []struct {
		b    Batch
		want Added
	}{
		{r.batch("mine", "alder", "birch"), Added{Batch: "mine", Queued: 2}},
		{r.batch("theirs", "birch", "cedar", "cedar"), Added{Batch: "theirs", Queued: 1, AlreadyQueued: 1, Repeated: 1}},
	} {
		if added, err := Add(t.Context(), r.queue, c.b); err != nil || added != c.want {
			t.Errorf("got %+v, %v; want %+v", added, err, c.want)
		}
	}
	r.expect(r.batch("mine", "birch", "elder"), "collected collected", 2)
	status, err := Inspect(t.Context(), r.queue)
	if err != nil || status.Counts != (Counts{Total: 3, Done: 2, Waiting: 1}) {
		t.Errorf("got %+v, %v", status, err)
	}
}

func TestASecondRunTakesOverWhenTheFirstLetsGo(t *testing.T) {
	r := newRig(t)
	release, err := r.queue.Claim(t.Context(), queue.IDOf("list"))
	r.check(err)
	looks := 0
	report, err := Run(t.Context(), r.queue, r.researcher, r.batch("list", "alder"), Options{Progress: func(Progress) {
		if looks++; looks == 3 {
			if r.pages.Load() > 0 {
				t.Error("it worked on a batch that another had claimed")
			}
			release()
		}
	}})
	if err != nil || statusesOf(report) != "collected" {
		t.Errorf("got %+v, %v", report, err)
	}
}

func TestExpiredTopicsAreRefreshed(t *testing.T) {
	r := newRig(t)
	b := r.batch("list", "alder", "birch")
	b.Requests[0].TTLDays = 5
	r.expect(b, "collected collected", 2)
	r.daysAhead.Store(10)
	for _, want := range []string{"collected", ""} {
		expired, err := r.researcher.Expired(t.Context())
		r.check(err)
		r.expect(Batch{Name: "expired", Requests: expired}, want, int64(len(expired)))
	}
}

func TestAnInterruptedRunSaysSo(t *testing.T) {
	r := newRig(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	b := r.batch("list", "alder")
	if _, err := Run(ctx, r.queue, r.researcher, b, Options{Progress: func(Progress) { interrupt() }}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	r.expect(b, "collected", 1)
}

func TestFromDependencies(t *testing.T) {
	var got []string
	for _, request := range FromDependencies([]deps.Dependency{
		{Ecosystem: deps.Crates, Name: "uuid", Version: "1.8.0", Direct: true}, {Ecosystem: deps.NPM, Name: "uuid", Version: "9.0.1", Direct: true},
		{Ecosystem: deps.PyPI, Name: "redis", Version: "5.0.0", Direct: true}, {Ecosystem: deps.NPM, Name: "redis", Version: "4.0.0"},
	}) {
		got = append(got, request.Topic+" at "+request.Package.Version)
	}
	if want := []string{"uuid crates at 1.8.0", "uuid npm at 9.0.1", "redis at 5.0.0"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFetchingWaitsOnlyForAWriterInTheSameProcess(t *testing.T) {
	r := newRig(t)
	var jobs []queue.Job
	for i := range longestBacklog {
		jobs = append(jobs, queue.Job{Format: format, Batch: "list", Key: fmt.Sprint(i), Attempts: 1, Request: []byte("{}")})
	}
	_, err := r.queue.Put(t.Context(), nil, queue.Write, jobs)
	r.check(err)
	ended, end := context.WithCancel(t.Context())
	end()
	for role, want := range map[Role]error{RoleAll: context.Canceled, RoleFetch: nil} {
		w := newWorker(r.queue, r.researcher, Options{Role: role})
		w.shifts[queue.IDOf("list")] = &shift{stop: func() {}} // At work on the batch, and writing nothing.
		_, err := w.look(t.Context(), goal{})
		r.check(err)
		if got := w.awaitWriter(ended); !errors.Is(got, want) {
			t.Errorf("role %s: got %v, want %v", role, got, want)
		}
		w.stopGroups()
	}
}
