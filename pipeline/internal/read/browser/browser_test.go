package browser

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"

	cdpfetch "github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// The tests of package read run Chromium itself. These put a page's requests to a visit, and so run without it.

func echo(t *testing.T) (server *httptest.Server, asked *atomic.Int32) {
	asked = new(atomic.Int32)
	server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked.Add(1)
		_, _ = io.WriteString(w, r.Method)
	}))
	t.Cleanup(server.Close)
	return server, asked
}

func clientFor(servers ...*httptest.Server) *fetch.Client {
	options := fetch.Options{RDAPBase: "off", Proxy: func(*url.URL) (*url.URL, error) { return nil, nil }}
	for _, server := range servers {
		options.AllowHosts = append(options.AllowHosts, server.Listener.Addr().String())
	}
	return fetch.New(options)
}

func ask(t *testing.T, v *visit, kind network.ResourceType, method, address string) (reply, error) {
	return v.load(t.Context(), &cdpfetch.EventRequestPaused{ResourceType: kind, FrameID: "main", Request: &network.Request{URL: address, Method: method}})
}

func TestWithoutABrowserNothingIsRendered(t *testing.T) {
	for _, program := range []string{"off", filepath.Join(t.TempDir(), "absent")} {
		b := New(clientFor(), program)
		if _, err := b.Render(t.Context(), &fetch.Response{}); !errors.Is(err, ErrMissing) || b.Path() != "" {
			t.Errorf("%s: path %q, error %v", program, b.Path(), err)
		}
		b.Close()
	}
}

func TestAPageMayReadButChangeNothing(t *testing.T) {
	own, _ := echo(t)
	other, _ := echo(t)
	guarded, reached := echo(t)
	v := newVisit(clientFor(own, other), &fetch.Response{URL: own.URL + "/page"})
	for _, c := range []struct {
		kind            network.ResourceType
		method, address string
		answered        bool
	}{
		{network.ResourceTypeScript, "GET", other.URL, true},
		{network.ResourceTypeFetch, "POST", own.URL + "/search", true},
		{network.ResourceTypeFetch, "POST", other.URL, false},
		{network.ResourceTypeXHR, "DELETE", own.URL, false},
		{network.ResourceTypeImage, "GET", own.URL, false},
		{network.ResourceTypeFetch, "GET", guarded.URL, false},
		{network.ResourceTypeFetch, "GET", "file://" + filepath.ToSlash(t.TempDir()), false},
	} {
		if r, err := ask(t, v, c.kind, c.method, c.address); (err == nil) != c.answered || c.answered && string(r.body) != c.method {
			t.Errorf("%s %s as %s: %q, %v", c.method, c.address, c.kind, r.body, err)
		}
	}
	v.requests = maxRequests
	if _, err := ask(t, v, network.ResourceTypeScript, "GET", own.URL); err == nil || reached.Load() != 0 {
		t.Errorf("past the limit: %v; the guarded server had %d requests", err, reached.Load())
	}
}

func TestThePageIsHandedOverOnceAndAMoveIsOnlyNoted(t *testing.T) {
	server, asked := echo(t)
	v := newVisit(clientFor(server), &fetch.Response{URL: server.URL, ContentType: "text/html; charset=iso-8859-1", Body: []byte("caf\xe9")})
	if r, err := ask(t, v, network.ResourceTypeDocument, "GET", server.URL); err != nil || string(r.body) != "café" {
		t.Errorf("the page: %q, %v", r.body, err)
	}
	if _, err := ask(t, v, network.ResourceTypeDocument, "GET", server.URL+"/new"); err == nil || v.movedTo != server.URL+"/new" || asked.Load() != 0 {
		t.Errorf("moved to %q with %d requests: %v", v.movedTo, asked.Load(), err)
	}
}

func TestALocalPageThatHasReadTheDiskReachesNoServer(t *testing.T) {
	server, asked := echo(t)
	root := t.TempDir()
	if err := errors.Join(os.Mkdir(filepath.Join(root, "site"), 0o755), os.WriteFile(filepath.Join(root, "site", "data.json"), []byte("1"), 0o644),
		os.WriteFile(filepath.Join(root, "outside.json"), []byte("2"), 0o644)); err != nil {
		t.Fatal(err)
	}
	folder := (&url.URL{Path: filepath.ToSlash(root)}).EscapedPath()
	v := newVisit(clientFor(server), &fetch.Response{URL: "file://" + folder + "/site/index.html"})
	for name, want := range map[string]int{"/site/data.json": http.StatusOK, "/outside.json": http.StatusNotFound} {
		if r, err := ask(t, v, network.ResourceTypeFetch, "GET", localOrigin+folder+name); err != nil || r.status != want {
			t.Errorf("%s: status %d, %v", name, r.status, err)
		}
	}
	if _, err := ask(t, v, network.ResourceTypeScript, "GET", server.URL); err == nil || asked.Load() != 0 {
		t.Errorf("%d requests: %v", asked.Load(), err)
	}
}
