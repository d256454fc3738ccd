package fetch

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"github.com/refshelf/refshelf/sanitize/trust"
)

// publicAddress is reserved for documentation, and never dialled for real.
const publicAddress = "192.0.2.10"

// world stands in for the network: every name resolves, and every connection,
// whatever its address, ends at one loopback server that routes by Host.
type world struct {
	*http.ServeMux
	server *httptest.Server
	names  map[string][]string

	mu                       sync.Mutex
	resolved, dialled, asked []string
}

func newWorld(t *testing.T) *world {
	w := &world{ServeMux: http.NewServeMux(), names: map[string][]string{}}
	w.server = httptest.NewServer(http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
		w.note(&w.asked, r.Host+r.URL.RequestURI())
		w.ServeHTTP(rw, r)
	}))
	t.Cleanup(w.server.Close)
	return w
}

func (w *world) note(list *[]string, entry string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	*list = append(*list, entry)
}

func (w *world) count(list *[]string, part string) int {
	w.mu.Lock()
	defer w.mu.Unlock()
	n := 0
	for _, entry := range *list {
		if strings.Contains(entry, part) {
			n++
		}
	}
	return n
}

func (w *world) requests(part string) int { return w.count(&w.asked, part) }

func (w *world) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	w.note(&w.resolved, host)
	names, listed := w.names[host]
	if !listed {
		names = []string{publicAddress}
	}
	var addresses []netip.Addr
	for _, name := range names {
		addresses = append(addresses, netip.MustParseAddr(name))
	}
	return addresses, nil
}

func (w *world) dial(ctx context.Context, network, address string) (net.Conn, error) {
	w.note(&w.dialled, address)
	return new(net.Dialer).DialContext(ctx, network, w.server.Listener.Addr().String())
}

func (w *world) client(t *testing.T, o Options) *Client {
	o.Resolver, o.Backoff = w, time.Millisecond
	if o.Dial == nil {
		o.Dial = w.dial
	}
	if o.Proxy == nil {
		o.Proxy = func(*url.URL) (*url.URL, error) { return nil, nil }
	}
	if o.RDAPBase == "" {
		o.RDAPBase = "off"
	}
	c := New(o)
	t.Cleanup(c.Close)
	return c
}

func (w *world) page(pattern, contentType, body string) {
	w.HandleFunc(pattern, func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Content-Type", contentType)
		fmt.Fprint(rw, body)
	})
}

func (w *world) redirect(pattern, location string) {
	w.HandleFunc(pattern, func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Location", location)
		rw.WriteHeader(http.StatusFound)
	})
}

func refreshPage(location string) string {
	return `<html><head><meta http-equiv="Refresh" content="0; URL='` + location + `'"></head><body>Moved</body></html>`
}

func policy(t *testing.T, file, content string) *trust.Policy {
	t.Helper()
	p, err := trust.LoadPolicy(fstest.MapFS{file: {Data: []byte(content)}})
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func mustGet(t *testing.T, c *Client, request Request) *Response {
	t.Helper()
	response, err := c.Get(t.Context(), request)
	if err != nil {
		t.Fatalf("Get(%s): %v", request.URL, err)
	}
	return response
}

func mustFail(t *testing.T, c *Client, request Request, kind Kind, message string) Error {
	t.Helper()
	_, err := c.Get(t.Context(), request)
	failure, ok := errors.AsType[*Error](err)
	if !ok || failure.Kind != kind || !strings.Contains(err.Error(), message) {
		t.Fatalf("Get(%s) = %s error %v; want %s with %q", request.URL, KindOf(err), err, kind, message)
	}
	return *failure
}

func gzipped(content []byte) []byte {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = writer.Write(content)
	writer.Close()
	return packed.Bytes()
}
