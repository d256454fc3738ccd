package discover

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/refshelf/refshelf/internal/question"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// loopbackOnly resolves no name, so no test can reach a real service.
type loopbackOnly struct{}

func (loopbackOnly) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	return nil, &net.DNSError{Name: host, Err: "no network in tests"}
}

func (loopbackOnly) dial(ctx context.Context, network, address string) (net.Conn, error) {
	if !strings.HasPrefix(address, "127.0.0.1:") {
		return nil, errors.New("no network in tests")
	}
	return new(net.Dialer).DialContext(ctx, network, address)
}

func newFinder(t *testing.T, o Options) *Finder {
	client := fetch.New(fetch.Options{Resolver: loopbackOnly{}, Dial: loopbackOnly{}.dial, RDAPBase: "off", Backoff: time.Millisecond,
		Proxy: func(*url.URL) (*url.URL, error) { return nil, nil }})
	t.Cleanup(client.Close)
	return New(client, o)
}

// service is a provider on loopback.
type service struct {
	*http.ServeMux
	url string

	mu    sync.Mutex
	asked []*http.Request
}

func newService(t *testing.T) *service {
	s := &service{ServeMux: http.NewServeMux()}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.asked = append(s.asked, r.Clone(context.Background()))
		s.mu.Unlock()
		s.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func (s *service) requests() []*http.Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.asked)
}

// answer is a canned reply; header lists names and values in turn.
type answer struct {
	status int
	body   string
	header []string
}

func ok(body string, header ...string) answer { return answer{http.StatusOK, body, header} }

// on gives the answers in turn, and the last one from then on. $BASE stands for the service's address.
func (s *service) on(pattern string, answers ...answer) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) {
		s.mu.Lock()
		a := answers[0]
		answers = answers[min(1, len(answers)-1):]
		s.mu.Unlock()
		for i := 0; i < len(a.header); i += 2 {
			w.Header().Set(a.header[i], a.header[i+1])
		}
		w.WriteHeader(a.status)
		fmt.Fprint(w, strings.ReplaceAll(a.body, "$BASE", s.url))
	})
}

// finder may ask only the named providers, all at this service, in a project of these files.
func (s *service) finder(t *testing.T, project map[string]string, names ...string) *Finder {
	o := Options{Providers: names, BaseURLs: map[string]string{}, Keys: map[string]string{}, ProjectDir: writeProject(t, project)}
	for _, name := range names {
		o.BaseURLs[name], o.Keys[name] = s.url, "secret-key"
	}
	return newFinder(t, o)
}

func writeProject(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, ".git"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, content := range files {
		writeFile(t, filepath.Join(dir, name), content)
	}
	return dir
}

func writeFile(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// remote runs both remote stages.
func remote(t *testing.T, f *Finder, topic string) ([]Lead, []Failure) {
	leads, failures := f.Official(t.Context(), Query{Question: question.Parse(topic)})
	more, moreFailures := f.Background(t.Context(), Query{Question: question.Parse(topic)})
	return append(leads, more...), append(failures, moreFailures...)
}

func remoteLeads(t *testing.T, f *Finder, topic string) []Lead {
	t.Helper()
	leads, failures := remote(t, f, topic)
	if len(failures) > 0 {
		t.Fatalf("%s: %v", topic, failures)
	}
	return leads
}

// textOf returns a lead's body, or each of its parts under a line that says whose it is and where it is cited.
func textOf(lead Lead) string {
	if lead.Parts == nil {
		return string(lead.Body)
	}
	var text strings.Builder
	for _, part := range lead.Parts() {
		body, _, _ := part.Load()
		fmt.Fprintf(&text, "\n[%s@%s] %s\n%s", part.Package, part.Version, part.URL, body)
	}
	return text.String()
}

// wantLeads compares each lead with "end of its URL|version|part of its body".
func wantLeads(t *testing.T, leads []Lead, want ...string) {
	t.Helper()
	matches := func(lead Lead, want string) bool {
		parts := strings.SplitN(want, "|", 3)
		return strings.HasSuffix(lead.URL, parts[0]) && lead.Version == parts[1] && strings.Contains(textOf(lead), parts[2])
	}
	if !slices.EqualFunc(leads, want, matches) {
		var got []string
		for _, lead := range leads {
			got = append(got, fmt.Sprintf("%s|%s|%.80q", lead.URL, lead.Version, textOf(lead)))
		}
		t.Errorf("got leads\n\t%s\nwant\n\t%s", strings.Join(got, "\n\t"), strings.Join(want, "\n\t"))
	}
}
