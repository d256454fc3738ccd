package manual

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/pipeline/internal/site"
	"github.com/refshelf/refshelf/sanitize"
)

// bench is a cache folder and a clock. Each call of cache stands for another process.
type bench struct {
	*testing.T
	Options
	now      time.Time
	warnings []string
}

func newBench(t *testing.T) *bench {
	b := &bench{T: t, now: time.Now()}
	b.Options = Options{
		Dir: filepath.Join(t.TempDir(), "manuals"), Now: func() time.Time { return b.now },
		Warn: func(w string) { b.warnings = append(b.warnings, w) }, Progress: func(string, int, int) {},
	}
	return b
}

func (b *bench) cache(hosts ...string) *Cache {
	sanitizer, err := sanitize.New()
	b.ok(err)
	if hosts == nil {
		hosts = []string{"127.0.0.1"}
	}
	client := fetch.New(fetch.Options{AllowHosts: hosts, RDAPBase: "off", Now: b.Now, Backoff: time.Millisecond})
	b.Cleanup(client.Close)
	return NewCache(read.NewReader(client, sanitizer, read.Options{Chromium: "off"}), b.Options)
}

func (b *bench) ok(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func about(subject string) string {
	return fmt.Sprintf("# %s\n\nThe %[1]s is chosen when the client is made, and holds for every call that the client sends until it is closed.\n"+
		"A single call may override the %[1]s with the option of that name, which takes effect at once.\n", subject)
}

func (b *bench) write(dir, name, content string) {
	b.ok(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	b.ok(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
}

// folder has a page for each subject.
func (b *bench) folder(subjects ...string) string {
	dir := b.TempDir()
	for _, subject := range subjects {
		b.write(dir, subject+".md", about(subject))
	}
	return dir
}

// titles closes a manual, and returns those of its pages.
func (b *bench) titles(m *Manual, err error) string {
	b.Helper()
	b.ok(err)
	defer m.Close()
	pages, err := m.stored()
	b.ok(err)
	var titles []string
	for _, page := range pages {
		titles = append(titles, page.Title)
	}
	return strings.Join(slices.Sorted(slices.Values(titles)), ", ")
}

func (b *bench) expect(c *Cache, dir, want string) {
	b.Helper()
	if got := b.titles(c.Folder(b.Context(), fetch.FileURL(dir), Pin{}, site.Edition{})); got != want {
		b.Errorf("the manual has %q, want %q", got, want)
	}
}

func (b *bench) files(pattern string) []string {
	files, err := filepath.Glob(filepath.Join(b.Dir, pattern))
	b.ok(err)
	return files
}

func TestAChangeInAFolderIsNoticed(t *testing.T) {
	b := newBench(t)
	dir := b.folder("amber", "basalt", "cobalt")
	b.expect(b.cache(), dir, "amber, basalt, cobalt")
	unchanged := b.cache()
	unchanged.Progress = func(string, int, int) { t.Error("an unchanged folder was read") }
	b.expect(unchanged, dir, "amber, basalt, cobalt")

	b.write(dir, "amber.md", about("ambergris"))
	b.write(dir, "new/dune.md", about("dune"))
	b.ok(os.Remove(filepath.Join(dir, "cobalt.md")))
	b.expect(b.cache(), dir, "ambergris, basalt, dune")
	if files := b.files("*"); len(files) != 1 {
		t.Errorf("the cache holds %q", files)
	}
}

func TestTwoBuildersAtOnceLeaveOneWholeManual(t *testing.T) {
	b := newBench(t)
	dir := b.folder("amber", "basalt")
	var reading, builders sync.WaitGroup
	reading.Add(2)
	for range 2 {
		c := b.cache()
		meet := sync.OnceFunc(func() { reading.Done(); reading.Wait() })
		c.Progress = func(string, int, int) { meet() }
		builders.Go(func() { b.expect(c, dir, "amber, basalt") })
	}
	builders.Wait()
	if listed := b.cache().List(Folder); len(listed) != 1 || listed[0].Pages != 2 || len(b.files("*")) != 1 || b.warnings != nil {
		t.Errorf("listed %+v, files %q, warnings %q", listed, b.files("*"), b.warnings)
	}
}

func TestAKilledBuildLeavesNothingThatLooksWhole(t *testing.T) {
	b := newBench(t)
	if dirs := filepath.SplitList(os.Getenv("BUILD_TO_KILL")); len(dirs) == 2 {
		b.Dir, b.Progress = dirs[0], func(string, int, int) {
			self, _ := os.FindProcess(os.Getpid())
			_ = self.Kill()
			select {}
		}
		b.expect(b.cache(), dirs[1], "")
	}
	dir := b.folder("amber", "basalt")
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "BUILD_TO_KILL="+b.Dir+string(filepath.ListSeparator)+dir, "TMPDIR="+t.TempDir())
	if output, err := child.CombinedOutput(); err == nil || len(output) > 0 {
		t.Fatalf("the build was not killed: %v, %s", err, output)
	}
	ctx, cancel := context.WithCancel(t.Context())
	stopped := b.cache()
	stopped.Progress = func(string, int, int) { cancel() }
	if _, err := stopped.Folder(ctx, fetch.FileURL(dir), Pin{}, site.Edition{}); !errors.Is(err, context.Canceled) || len(b.cache().List(Folder)) > 0 {
		t.Fatalf("%v, and the cache holds %q", err, b.files("*"))
	}

	// One that was killed just before its rename has left a file, which goes in time.
	b.expect(b.cache(), dir, "amber, basalt")
	whole := b.files("*")[0]
	b.ok(os.Rename(whole, whole+".1"+partMark))
	b.ok(os.Chtimes(whole+".1"+partMark, time.Time{}, time.Now().Add(-2*time.Hour)))
	if listed := b.cache().List(Folder); len(listed) > 0 {
		t.Errorf("listed %+v", listed)
	}
	if b.expect(b.cache(), dir, "amber, basalt"); !slices.Equal(b.files("*"), []string{whole}) {
		t.Errorf("the cache holds %q", b.files("*"))
	}
}

func TestWhatWasUsedLongestAgoMakesRoom(t *testing.T) {
	b := newBench(t)
	first, second, third := b.folder("amber"), b.folder("umber"), b.folder("ember")
	b.expect(b.cache(), first, "amber")
	b.expect(b.cache(), second, "umber")
	for _, file := range b.files("*") {
		b.ok(os.Chtimes(file, time.Time{}, time.Now().Add(-time.Hour)))
	}
	b.Limit = b.cache().List(Folder)[0].Bytes * 5 / 2
	b.expect(b.cache(), first, "amber")
	b.expect(b.cache(), third, "ember")
	if listed := b.cache().List(Folder); len(listed) != 2 || !listed[0].IsCalled(first) || !listed[1].IsCalled(third) {
		t.Errorf("the cache holds %+v", listed)
	}
}

func TestACacheThatCannotBeWrittenCostsOneWarning(t *testing.T) {
	for name, spoil := range map[string]func(*bench){
		"too small":    func(b *bench) { b.Limit = 100 },
		"not a folder": func(b *bench) { b.ok(os.WriteFile(b.Dir, nil, 0o600)) },
		"read-only": func(b *bench) {
			if b.ok(os.Mkdir(b.Dir, 0o500)); os.WriteFile(filepath.Join(b.Dir, "probe"), nil, 0o600) == nil {
				b.Skip("this user may write anywhere")
			}
		},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t)
			spoil(b)
			c, dir := b.cache(), b.folder("amber")
			b.expect(c, dir, "amber")
			b.expect(c, b.folder("basalt"), "basalt")
			c.Progress = func(string, int, int) { t.Error("it was not kept in memory") }
			if b.expect(c, dir, "amber"); len(b.warnings) != 1 || !strings.Contains(b.warnings[0], "is not cached") || len(b.files("*")) > 0 {
				t.Errorf("warnings %q, files %q", b.warnings, b.files("*"))
			}
		})
	}
}

func TestADamagedManualIsNeverBelieved(t *testing.T) {
	b := newBench(t)
	dir := b.folder("amber", "basalt")
	b.expect(b.cache(), dir, "amber, basalt")
	path := b.files("*")[0]
	sound := b.cache().open(filepath.Base(path))
	want, _ := sound.stored()
	sound.Close()
	whole, err := os.ReadFile(path)
	b.ok(err)
	for at := 0; at < len(whole); at += len(whole)/16 + 1 {
		flipped := slices.Clone(whole)
		flipped[at] ^= 0x55
		for _, damaged := range [][]byte{whole[:at], flipped} {
			b.ok(os.WriteFile(path, damaged, 0o600))
			c := b.cache()
			m, err := c.Folder(t.Context(), fetch.FileURL(dir), Pin{}, site.Edition{})
			b.ok(err)
			if pages, err := m.stored(); err != nil {
				c.Discard(m)
			} else if len(pages) != 2 || pages[0].markdown != want[0].markdown || pages[1].markdown != want[1].markdown {
				t.Errorf("damage at byte %d changed the text", at)
			}
			m.Close()
			b.expect(c, dir, "amber, basalt")
		}
	}
}

func TestEachEditionOfAFolderIsAManualOfItsOwn(t *testing.T) {
	b := newBench(t)
	dir := b.TempDir()
	b.write(dir, "guides/paging.md", about("paging"))
	b.write(dir, "de/guides/paging.md", about("Seiten"))
	for round := range 2 {
		for language, want := range map[string]string{"de": "Seiten", "": "paging", "zh": "paging"} {
			c := b.cache()
			if round > 0 {
				c.Progress = func(string, int, int) { t.Errorf("%q was read again", language) }
			}
			if got := b.titles(c.Folder(t.Context(), fetch.FileURL(dir), Pin{}, site.Edition{Language: language})); got != want {
				t.Errorf("%q has %s", language, got)
			}
		}
	}
	if listed := b.cache().List(Folder); len(listed) != 2 || len(b.cache().SkippedIn(listed[0].Info)) != 1 {
		t.Errorf("listed %+v", listed)
	}
}

// host is a site that notes its replies to requests for its pages. The page "*" answers for any other.
type host struct {
	sync.Mutex
	root    string
	pages   map[string]string
	replies []string
}

func newHost(t *testing.T, pages map[string]string) *host {
	h := &host{pages: pages}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h.Lock()
		defer h.Unlock()
		name := strings.TrimPrefix(r.URL.Path, "/docs/")
		text, status := cmp.Or(h.pages[name], h.pages["*"]), http.StatusOK
		etag := fmt.Sprintf(`"%x"`, crc32.ChecksumIEEE([]byte(text)))
		if text == "" {
			http.NotFound(w, r)
			return
		} else if r.Header.Get("If-None-Match") == etag {
			status = http.StatusNotModified
		}
		if strings.HasSuffix(name, ".md") {
			h.replies = append(h.replies, fmt.Sprint(name, " ", status))
		}
		w.Header().Set("ETag", etag)
		w.Header().Set("Content-Type", "text/markdown")
		w.WriteHeader(status)
		fmt.Fprint(w, text)
	}))
	t.Cleanup(server.Close)
	h.root = server.URL + "/docs/"
	return h
}

// visit asks a question after a change, and checks the manual's titles and the replies that it took.
func (b *bench) visit(h *host, change map[string]string, titles, replies string) Effort {
	b.Helper()
	h.Lock()
	maps.Copy(h.pages, change)
	h.replies = nil
	h.Unlock()
	m, effort, err := b.cache().Site(b.Context(), Visit{Root: h.root, Question: question.Parse("retry policy"), Requests: 40})
	got := b.titles(m, err)
	h.Lock()
	defer h.Unlock()
	if slices.Sort(h.replies); got != titles || strings.Join(h.replies, ", ") != replies {
		b.Errorf("the manual has %q after %q; want %q after %q", got, h.replies, titles, replies)
	}
	return effort
}

func TestASiteExpiresAndIsCheckedWithConditionalRequests(t *testing.T) {
	b := newBench(t)
	h := newHost(t, map[string]string{"": "# Front\n\n[One](retry.md) and [two](sockets.md)\n", "retry.md": about("retry policy"), "sockets.md": about("sockets")})
	b.visit(h, nil, "Front, retry policy, sockets", "retry.md 200, sockets.md 200")
	if effort := b.visit(h, nil, "Front, retry policy, sockets", ""); effort.Spent != 0 {
		t.Errorf("a fresh manual cost %d requests", effort.Spent)
	}
	later := func() { b.now = b.now.Add(FreshFor + time.Hour) }
	later()
	b.visit(h, nil, "Front, retry policy, sockets", "retry.md 304")
	b.visit(h, nil, "Front, retry policy, sockets", "")
	later()
	b.visit(h, map[string]string{"retry.md": about("retry policy 2")}, "Front, retry policy 2, sockets", "retry.md 200")

	later()
	const wall = "# Wait\n\nThe gatekeeper is having a look at you.\n"
	if effort := b.visit(h, map[string]string{"retry.md": wall}, "Front, retry policy 2, sockets", "retry.md 200"); len(effort.Failures) != 1 {
		t.Errorf("a wall on one page: %v", effort.Failures)
	}
	later()
	if effort := b.visit(h, map[string]string{"": wall, "*": wall}, "Front, retry policy 2, sockets", ""); fetch.KindOf(errors.Join(effort.Failures...)) != fetch.Wall {
		t.Errorf("a wall on all pages: %v", effort.Failures)
	}
}

func TestASitesOlderVersionsAreNotFetched(t *testing.T) {
	pages := map[string]string{"": "# Front\n\n"}
	for minor := 6; minor <= 11; minor++ {
		name := fmt.Sprintf("1.%d/retry.md", minor)
		pages[name], pages[""] = about(fmt.Sprintf("retry policy 1.%d", minor)), pages[""]+"- [Retries]("+name+")\n"
	}
	newBench(t).visit(newHost(t, pages), nil, "Front, retry policy 1.11", "1.11/retry.md 200")
}
