package fetch

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/refshelf/refshelf/sanitize/trust"
)

func TestBytesArriveUntouched(t *testing.T) {
	t.Setenv("COLLY_MAX_BODY_SIZE", "3")
	t.Setenv("COLLY_USER_AGENT", "other")
	w := newWorld(t)
	const shiftJIS = "<p>\x93\xfa\x96\x7b\x8c\xea</p>"
	w.page("/sjis", "text/html; charset=Shift_JIS", shiftJIS)
	w.page("/big", "text/plain", strings.Repeat("x", 11<<20))
	w.HandleFunc("/agent", func(rw http.ResponseWriter, r *http.Request) {
		rw.WriteHeader(http.StatusNonAuthoritativeInfo)
		fmt.Fprint(rw, r.UserAgent())
	})
	w.HandleFunc("/untyped", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header()["Content-Type"] = nil
		fmt.Fprint(rw, `<html><meta charset="gb2312">`)
	})
	c := w.client(t, Options{})

	if got := mustGet(t, c, Request{URL: "http://docs.test/sjis#part"}); string(got.Body) != shiftJIS ||
		got.ContentType != "text/html; charset=Shift_JIS" || got.URL != "http://docs.test/sjis" || got.Tier != trust.Normal {
		t.Errorf("got %+v", got)
	}
	if got := mustGet(t, c, Request{URL: "http://docs.test/big"}); len(got.Body) != 11<<20 {
		t.Errorf("got %d bytes", len(got.Body))
	}
	if got := mustGet(t, c, Request{URL: "http://docs.test/agent"}); string(got.Body) != defaultUserAgent {
		t.Errorf("User-Agent %q", got.Body)
	}
	if got := mustGet(t, c, Request{URL: "http://docs.test/untyped"}); got.ContentType != "text/html" {
		t.Errorf("a guessed type must name no charset: %q", got.ContentType)
	}
}

func TestCompression(t *testing.T) {
	text := []byte("<urlset>plain text</urlset>")
	var deflated bytes.Buffer
	writer := zlib.NewWriter(&deflated)
	_, _ = writer.Write(text)
	writer.Close()
	corrupt := gzipped(text)
	corrupt[len(corrupt)-6] ^= 0xff
	w := newWorld(t)
	c := w.client(t, Options{})
	for _, test := range []struct {
		path, encoding string
		body           []byte
		kind           Kind
	}{
		{"/declared", "gzip", gzipped(text), ""},
		{"/undeclared", "", gzipped(text), ""},
		{"/falsely-declared", "gzip", text, ""},
		{"/twice.xml.gz", "gzip", gzipped(gzipped(text)), ""},
		{"/unpacked.xml.gz", "", text, ""},
		{"/deflate", "deflate", deflated.Bytes(), ""},
		{"/corrupt", "gzip", corrupt, Refused},
		{"/brotli", "br", text, Refused},
		{"/bomb", "gzip", bytes.Repeat(gzipped(make([]byte, 1<<20)), 1000), TooLarge},
	} {
		w.HandleFunc(test.path, func(rw http.ResponseWriter, _ *http.Request) {
			rw.Header().Set("Content-Encoding", test.encoding)
			_, _ = rw.Write(test.body)
		})
		got, err := c.Get(t.Context(), Request{URL: "http://docs.test" + test.path})
		if KindOf(err) != test.kind || err == nil && !bytes.Equal(got.Body, text) {
			t.Errorf("%s: got %+v, %v", test.path, got, err)
		}
	}
}

func TestResponsesThatNeverEnd(t *testing.T) {
	w := newWorld(t)
	flood := func(rw http.ResponseWriter, _ *http.Request) {
		for chunk := make([]byte, 64<<10); ; {
			if _, err := rw.Write(chunk); err != nil {
				return
			}
		}
	}
	w.HandleFunc("/robots.txt", flood)
	w.HandleFunc("/flood", flood)
	w.HandleFunc("/stall", func(rw http.ResponseWriter, r *http.Request) {
		fmt.Fprint(rw, "a start")
		rw.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	w.page("/large.pdf", "application/pdf", "%PDF-1.7"+strings.Repeat(" ", MaxBytes))
	c := w.client(t, Options{})
	mustFail(t, c, Request{URL: "http://docs.test/flood"}, TooLarge, "20 MB")
	if got := mustGet(t, c, Request{URL: "http://docs.test/large.pdf"}); len(got.Body) <= MaxBytes {
		t.Errorf("a PDF was cut to %d bytes", len(got.Body))
	}
	impatient := w.client(t, Options{Timeout: 300 * time.Millisecond})
	mustFail(t, impatient, Request{URL: "http://docs.test/stall", API: true}, Unreachable, "within 300ms")
	if n := w.requests("/stall"); n > 1 {
		t.Errorf("a timeout was tried %d times", n)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
	defer cancel()
	if _, err := c.Get(ctx, Request{URL: "http://docs.test/stall"}); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v, want the context's error", err)
	}
}

func TestStatuses(t *testing.T) {
	w := newWorld(t)
	c := w.client(t, Options{})
	for status, want := range map[int]struct {
		kind     Kind
		attempts int
	}{404: {NotFound, 1}, 410: {NotFound, 1}, 403: {Refused, 1}, 304: {Refused, 1}, 302: {Refused, 1}, 429: {Unreachable, 3}, 502: {Unreachable, 3}} {
		path := fmt.Sprint("/", status)
		w.HandleFunc(path, func(rw http.ResponseWriter, _ *http.Request) { http.Error(rw, "SERVER TEXT", status) })
		failure := mustFail(t, c, Request{URL: "http://docs.test" + path}, want.kind, "http://docs.test"+path)
		if n := w.requests(path); n != want.attempts || strings.Contains(failure.Error(), "SERVER TEXT") || failure.Temporary() != (want.attempts > 1) {
			t.Errorf("%d: %d attempts, %v", status, n, failure)
		}
	}
}

func TestPassingFaultsAreRetried(t *testing.T) {
	w := newWorld(t)
	var calls atomic.Int32
	var refusedAt atomic.Int64
	w.HandleFunc("/flaky", func(rw http.ResponseWriter, _ *http.Request) {
		switch calls.Add(1) {
		case 1:
			rw.Header().Set("Content-Length", "100")
			fmt.Fprint(rw, "cut short")
		case 2:
			refusedAt.Store(time.Now().UnixMilli())
			rw.Header().Set("Retry-After", "1")
			rw.WriteHeader(http.StatusServiceUnavailable)
		default:
			fmt.Fprint(rw, time.Now().UnixMilli()-refusedAt.Load() >= 1000)
		}
	})
	if got := mustGet(t, w.client(t, Options{}), Request{URL: "http://docs.test/flaky"}); string(got.Body) != "true" {
		t.Error("came back before Retry-After was over")
	}
}

func TestLongRetryAfterPausesOnlyThatHost(t *testing.T) {
	w := newWorld(t)
	w.HandleFunc("/busy", func(rw http.ResponseWriter, _ *http.Request) {
		rw.Header().Set("Retry-After", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat))
		rw.WriteHeader(http.StatusTooManyRequests)
	})
	w.page("/other", "text/plain", "ok")
	c := w.client(t, Options{})
	if failure := mustFail(t, c, Request{URL: "http://docs.test/busy"}, Unreachable, "429"); failure.RetryAfter < 59*time.Minute {
		t.Errorf("RetryAfter = %s", failure.RetryAfter)
	}
	mustFail(t, c, Request{URL: "http://docs.test/other"}, Unreachable, "asked for a wait")
	if w.requests("/busy") != 1 || w.requests("/other") != 0 {
		t.Errorf("asked during the pause: %v", w.asked)
	}
	mustGet(t, c, Request{URL: "http://docs.test:81/other"})
}

func TestDeadHosts(t *testing.T) {
	w := newWorld(t)
	w.names["unknown.test"] = nil
	mustFail(t, w.client(t, Options{}), Request{URL: "http://unknown.test/"}, Unreachable, "no host named unknown.test")

	var dials atomic.Int32
	silent := w.client(t, Options{Dial: func(context.Context, string, string) (net.Conn, error) {
		dials.Add(1)
		return nil, os.ErrDeadlineExceeded
	}})
	for range 3 {
		mustFail(t, silent, Request{URL: "http://docs.test/a"}, Unreachable, "does not answer")
	}
	if dials.Load() != 1 {
		t.Errorf("waited %d times for one silent host", dials.Load())
	}

	w.server.Close()
	mustFail(t, w.client(t, Options{}), Request{URL: "http://docs.test/a"}, Unreachable, "http://docs.test/a: cannot connect")
}

func TestAHostThatStopsAnsweringIsGivenUpOn(t *testing.T) {
	w := newWorld(t)
	w.HandleFunc("/", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	c := w.client(t, Options{Timeout: 50 * time.Millisecond})
	for range MaxPerHost {
		mustFail(t, c, Request{URL: "http://docs.test/a"}, Unreachable, "within 50ms")
	}
	mustFail(t, c, Request{URL: "http://docs.test/a"}, Unreachable, "does not answer")
	mustFail(t, c, Request{URL: "http://docs.test:81/a"}, Unreachable, "within 50ms")
}

func TestCloseEndsASharedRequest(t *testing.T) {
	w := newWorld(t)
	ctx, giveUp := context.WithCancel(t.Context())
	ended := make(chan struct{})
	w.HandleFunc("/robots.txt", func(_ http.ResponseWriter, r *http.Request) {
		giveUp()
		<-r.Context().Done()
		close(ended)
	})
	c := w.client(t, Options{Timeout: time.Hour})
	if _, err := c.Get(ctx, Request{URL: "http://docs.test/a"}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	c.Close()
	<-ended
}

func TestASilentAddressDoesNotHoldUpTheNext(t *testing.T) {
	w := newWorld(t)
	w.names["docs.test"] = []string{"2001:db8::1", publicAddress}
	w.page("/", "text/plain", "ok")
	c := w.client(t, Options{Dial: func(ctx context.Context, network, address string) (net.Conn, error) {
		if strings.HasPrefix(address, "[") {
			<-ctx.Done()
			return nil, ctx.Err()
		}
		return w.dial(ctx, network, address)
	}})
	mustGet(t, c, Request{URL: "http://docs.test/"})
}

func TestTLSFaultsAreNamed(t *testing.T) {
	w := newWorld(t)
	mustFail(t, w.client(t, Options{}), Request{URL: "https://docs.test/", API: true}, Refused, "does not speak HTTPS")
	w.server = httptest.NewUnstartedServer(http.NotFoundHandler())
	w.server.Config.ErrorLog = log.New(io.Discard, "", 0)
	w.server.StartTLS()
	defer w.server.Close()
	mustFail(t, w.client(t, Options{}), Request{URL: "https://docs.test/"}, Refused, "certificate")
}

func TestConditionalRequests(t *testing.T) {
	w := newWorld(t)
	w.HandleFunc("/page", func(rw http.ResponseWriter, r *http.Request) {
		rw.Header().Set("ETag", `W/"v1"`)
		http.ServeContent(rw, r, "page.txt", time.Unix(1e9, 0), strings.NewReader("content"))
	})
	w.redirect("/moved", "/page")
	c := w.client(t, Options{})
	first := mustGet(t, c, Request{URL: "http://docs.test/page"})
	for _, test := range []struct {
		Request
		unchanged bool
	}{
		{Request{URL: first.URL, ETag: first.ETag}, true},
		{Request{URL: first.URL, LastModified: first.LastModified}, true},
		{Request{URL: first.URL, ETag: `"v0"`}, false},
		{Request{URL: "http://docs.test/moved", ETag: first.ETag}, true},
		{Request{URL: "http://docs.test/moved", LastModified: first.LastModified}, false},
	} {
		if got := mustGet(t, c, test.Request); got.NotModified != test.unchanged || got.ETag != first.ETag {
			t.Errorf("%+v: got %+v", test.Request, got)
		}
	}
}

func TestFourAtATimeForEachHostAndPort(t *testing.T) {
	w := newWorld(t)
	arrived, proceed := make(chan string, 20), make(chan struct{})
	w.HandleFunc("/page", func(_ http.ResponseWriter, r *http.Request) {
		arrived <- r.Host
		<-proceed
	})
	c := w.client(t, Options{})
	var group sync.WaitGroup
	for i := range 20 {
		group.Go(func() {
			if _, err := c.Get(t.Context(), Request{URL: fmt.Sprintf("http://docs.test:%d/page", 81+i%2)}); err != nil {
				t.Error(err)
			}
		})
	}
	held := map[string]int{}
	for range 2 * MaxPerHost {
		held[<-arrived]++
	}
	time.Sleep(100 * time.Millisecond)
	if len(arrived) > 0 || held["docs.test:81"] != MaxPerHost {
		t.Errorf("held %v and %d more", held, len(arrived))
	}
	close(proceed)
	group.Wait()
	if n := w.requests("robots.txt"); n != 2 {
		t.Errorf("robots.txt read %d times for two origins", n)
	}
}

func TestNormalize(t *testing.T) {
	for typed, want := range map[string]string{
		" HTTP://Docs.Example.com:80/a/../b c#x": "http://docs.example.com/b%20c",
		"https://me:secret@bücher.example?q=1":   "https://xn--bcher-kva.example/?q=1",
		"https://example.com/100%":               "https://example.com/100%25",
		"/docs/c# 100%.md":                       "file:///docs/c%23%20100%25.md",
		"file://localhost/docs/a%20b.md#x":       "file:///docs/a%20b.md",
		"":                                       "",
		"ftp://example.com/a":                    "",
		"https://":                               "",
		"https://me:secret@exa mple.com":         "",
		"file://server/share":                    "",
	} {
		got, err := Normalize(typed)
		if got != want || want == "" && (KindOf(err) != Invalid || strings.Contains(err.Error(), "secret")) {
			t.Errorf("Normalize(%q) = %q, %v; want %q", typed, got, err, want)
		}
	}
}
