package site

import (
	"fmt"
	"mime"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
)

// testSite serves files from memory and records what is asked for. A body "-> /path" is a redirect.
type testSite struct {
	*httptest.Server
	mu    sync.Mutex
	files map[string]string
	asked []string
}

func serve(t *testing.T, files map[string]string) *testSite {
	t.Helper()
	s := &testSite{files: files}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.URL.Path)
		body, found := s.files[r.URL.Path]
		markdown, negotiated := s.files[r.URL.Path+" as Markdown"]
		s.mu.Unlock()
		target, moved := strings.CutPrefix(body, "-> ")
		switch {
		case negotiated && strings.HasPrefix(r.Header.Get("Accept"), "text/markdown"):
			w.Header().Set("Content-Type", "text/markdown")
			fmt.Fprint(w, markdown)
		case !found:
			http.NotFound(w, r)
		case moved:
			http.Redirect(w, r, target, http.StatusFound)
		default:
			if kind := mime.TypeByExtension(path.Ext(r.URL.Path)); kind != "" {
				w.Header().Set("Content-Type", kind)
			}
			fmt.Fprint(w, strings.ReplaceAll(body, "ORIGIN", "http://"+r.Host))
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// requests returns the paths asked for since the last call.
func (s *testSite) requests() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	asked := s.asked
	s.asked = nil
	return asked
}

func newExplorer(t *testing.T) *Explorer {
	t.Helper()
	sanitizer, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	client := fetch.New(fetch.Options{AllowHosts: []string{"127.0.0.1"}, RDAPBase: "off", Backoff: 1})
	reader := read.NewReader(client, sanitizer, read.Options{Chromium: "off"})
	t.Cleanup(reader.Close)
	t.Cleanup(client.Close)
	return NewExplorer(reader)
}

func htmlPage(title, body string) string {
	return "<!doctype html><html><head><title>" + title + "</title></head><body><main><h1>" + title + "</h1>" + body + "</main></body></html>"
}

const answerText = "A dead letter is a message that failed too often. Dead letters are kept for a week, and each dead letter can be sent again by hand."

func answer() string {
	return htmlPage("Dead letters", "<p>"+answerText+"</p><p>To list the dead letters of a queue, open its page in the console and choose the last tab.</p>")
}

func aside(title string) string {
	return htmlPage(title, "<p>This page is about "+title+", which has nothing to do with anything that is being asked here.</p>")
}

// withDecoys adds more pages than one topic may fetch, and returns a list of links to them.
func withDecoys(files map[string]string, folder string) string {
	var list strings.Builder
	for i := range 60 {
		files[fmt.Sprintf("%sd%d.html", folder, i)] = aside(fmt.Sprintf("Subject %d", i))
		fmt.Fprintf(&list, `<li><a href="%sd%d.html">Subject %d</a></li>`, folder, i, i)
	}
	return "<ul>" + list.String() + "</ul>"
}

func addresses(pages []*read.Page, root string) []string {
	var list []string
	for _, p := range pages {
		list = append(list, strings.TrimPrefix(p.URL, root))
	}
	return list
}

func wantPages(t *testing.T, found Found, err error, root string, want ...string) {
	t.Helper()
	if got := addresses(found.Pages, root); err != nil || !slices.Equal(got, want) {
		t.Errorf("pages %q, error %v; want %q", got, err, want)
	}
}
