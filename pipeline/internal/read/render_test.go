package read_test

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

const filler = "Each job is written to the disk before the client is answered, so that none is lost when the machine stops."

// countConnections listens on a loopback port that the reader is not allowed to reach.
func countConnections(t *testing.T) (address string, count *atomic.Int32) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	count = new(atomic.Int32)
	go func() {
		for {
			connection, err := listener.Accept()
			if err != nil {
				return
			}
			count.Add(1)
			connection.Close()
		}
	}()
	return listener.Addr().String(), count
}

func shell(script string) string {
	return `<!doctype html><html><title>App</title><div id="root"></div><script>` + script + `</script>`
}

func TestRender(t *testing.T) {
	t.Parallel()
	private, connections := countConnections(t)
	show := `root.innerHTML = "<h1>Done</h1><p>` + filler + `</p>";`
	s := newSite(t, map[string]string{
		"/app":       `<!doctype html><html><link rel="stylesheet" href="site.css"><div id="root"></div><img src="logo.png"><script src="app.js"></script>`,
		"/site.css":  "->/v2.css",
		"/v2.css":    "",
		"/app.js":    `alert("hello"); document.adoptedStyleSheets = [new CSSStyleSheet()]; document.adoptedStyleSheets[0].insertRule(".x { display: none }"); fetch("data.json").then(r => r.json()).then(d => root.innerHTML = d.html)`,
		"/data.json": `{"html": "<h1>Größe</h1><p>` + filler + `</p><p class=x>unseen</p><pre>a\n  b</pre>"}`,
		"/guarded": shell(`
			const target = "` + private + `", named = target.replace("127.0.0.1", "localhost");
			const attempt = start => new Promise(done => { try { start(done) } catch { done() } });
			const add = (tag, properties) => attempt(done => document.body.append(Object.assign(document.createElement(tag), properties, {onload: done, onerror: done})));
			add("iframe", {src: "http://" + target});
			add("link", {rel: "preconnect", href: "http://" + target});
			navigator.sendBeacon("http://" + target, "x");
			window.open("http://" + target);
			Promise.allSettled([
				fetch("http://" + target), fetch("http://" + named), fetch("/detour"), add("script", {src: "http://" + target}), add("img", {src: "http://" + target}),
				attempt(done => new WebSocket("ws://" + target).onerror = done),
				attempt(done => new Worker(URL.createObjectURL(new Blob(["fetch('http://" + target + "').catch(() => 0).then(() => postMessage(0))"]))).onmessage = done),
			]).then(() => {` + show + `})`),
		"/detour":  "->http://" + private,
		"/old":     shell(`location.replace("/new")`),
		"/new":     "<html><h1>New home</h1>",
		"/escapes": shell(`location.href = "http://` + private + `/"`),
	})
	reader := newReader(t, s, read.Options{})
	if reader.Chromium() == "" {
		t.Skip("Chromium is not installed")
	}

	if p := mustRead(t, reader, s.URL+"/app"); p.Clean.Text.String() != "# Größe\n\n"+filler+"\n\n```\na\n  b\n```\n" || p.Note != "" {
		t.Errorf("rendered: %q, note %q", p.Clean.Text, p.Note)
	}
	if asked := s.requests(); strings.Count(asked+" ", "/app ") != 1 || strings.Contains(asked, "logo.png") || !strings.Contains(asked, "/v2.css") {
		t.Errorf("requests: %s", asked)
	}
	if p := mustRead(t, reader, s.URL+"/old"); p.URL != s.URL+"/new" || p.Title != "New home" {
		t.Errorf("a redirect by script: %+v", p)
	}
	if p := mustRead(t, reader, s.URL+"/guarded"); p.Title != "Done" {
		t.Errorf("the page did not finish its attempts: %+v", p)
	}
	if _, err := reader.Read(t.Context(), fetch.Request{URL: s.URL + "/escapes"}); fetch.KindOf(err) != fetch.Rejected {
		t.Errorf("a redirect to a guarded address: %v", err)
	}
	if n := connections.Load(); n != 0 {
		t.Errorf("the guarded port had %d connections", n)
	}

	// A local page reads its own folder, nothing above it, and sends nothing on.
	folder := t.TempDir()
	for name, content := range map[string]string{
		"outside.txt":     "outside",
		"site/inside.txt": filler,
		"site/index.html": shell(`(async () => {
			const read = name => fetch(name).then(r => r.ok ? r.text() : "refused", () => "refused");
			root.innerHTML = "<p>" + [await read("inside.txt"), await read("../outside.txt"), await read("` + s.URL + `/leak")].join(" ");
		})()`),
	} {
		path := filepath.Join(folder, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	p := mustRead(t, reader, filepath.Join(folder, "site", "index.html"))
	if p.Clean.Text.String() != filler+" refused refused\n" || strings.Contains(s.requests(), "/leak") {
		t.Errorf("a local page: %q; requests: %s", p.Clean.Text, s.requests())
	}
}
