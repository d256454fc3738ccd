package manual

import (
	"errors"
	"math/rand/v2"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/repository"
)

type countingWriter struct {
	http.ResponseWriter
	bytes *atomic.Int64
}

func (w countingWriter) Write(data []byte) (int, error) {
	w.bytes.Add(int64(len(data)))
	return w.ResponseWriter.Write(data)
}

func TestARepositoryAtATag(t *testing.T) {
	program, err := exec.LookPath("git")
	if err != nil {
		t.Skip("no git")
	}
	b, root := newBench(t), t.TempDir()
	dir := filepath.Join(root, "widget")
	git := func(args ...string) {
		if output, err := exec.Command(program, append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.test"}, args...)...).CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	noise := make([]byte, 300<<10)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for name, content := range map[string]string{
		"README.md": about("widget"), "docs/retry policy.md": about("retry policy"), "docs/de/retry policy.md": about("Wiederholung"),
		"tests/case.md": about("fixture"), "logo.png": string(noise), ".gitattributes": "*.md filter=spy\n",
	} {
		b.write(dir, name, content)
	}
	_ = os.Symlink("../logo.png", filepath.Join(dir, "docs/link.md"))
	git("init", "--quiet")
	git("add", ".")
	git("commit", "--quiet", "-m", "First")
	git("tag", "-a", "-m", "First", "v1.0.0")
	b.write(dir, "docs/later.md", about("later"))
	git("add", ".")
	git("commit", "--quiet", "-m", "Second")

	var sent atomic.Int64
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if rest, moved := strings.CutPrefix(r.URL.RequestURI(), "/former"); moved {
			http.Redirect(w, r, "/widget"+rest, http.StatusMovedPermanently)
			return
		}
		backend.ServeHTTP(countingWriter{w, &sent}, r)
	}))
	defer server.Close()
	ran := filepath.Join(root, "ran")
	b.write(root, "settings", "[filter \"spy\"]\n\tsmudge = touch "+filepath.ToSlash(ran)+"\n")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(root, "settings"))

	if _, err := b.cache("other.test").Repository(t.Context(), server.URL+"/widget", "v1.0.0"); fetch.KindOf(err) != fetch.Rejected || sent.Load() > 0 {
		t.Errorf("the address guard: %v", err)
	}
	if got := b.titles(b.cache().Repository(t.Context(), server.URL+"/former", "v1.0.0")); got != "retry policy, widget" {
		t.Errorf("from a server that cannot filter: %s", got)
	}
	git("config", "uploadpack.allowFilter", "true")
	sent.Store(0)
	if got := b.titles(b.cache().Repository(t.Context(), server.URL+"/widget", "v1.0.0")); got != "retry policy, widget" || sent.Load() > int64(len(noise))/10 {
		t.Errorf("%s, from %d bytes", got, sent.Load())
	}
	if _, err := os.Stat(ran); err == nil {
		t.Error("a filter ran")
	}
	if listed := b.cache().List(Repository); len(listed) != 2 || !listed[1].IsCalled("widget@v1.0.0") || !listed[1].IsCalled(server.URL+"/widget.git@v1.0.0") {
		t.Errorf("listed %+v", listed)
	}
	for tag, want := range map[string]string{"v9": "has no tag", "--upload-pack=x": "no name of a tag"} {
		if _, err := b.cache().Repository(t.Context(), server.URL+"/widget", tag); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", tag, err)
		}
	}
	if _, err := b.cache().Repository(t.Context(), server.URL+"/nothing", "v1.0.0"); !errors.Is(err, repository.ErrNone) {
		t.Errorf("no repository: %v", err)
	}
}
