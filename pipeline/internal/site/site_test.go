package site

import (
	"bytes"
	"compress/zlib"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
)

func inventory(lines string) string {
	var packed bytes.Buffer
	packer := zlib.NewWriter(&packed)
	fmt.Fprint(packer, lines)
	packer.Close()
	return "# Sphinx inventory version 2\n# Project: Courier\n# Version: 1\n# The rest is compressed.\n" + packed.String()
}

// Each way in is the only one to the answer, among more pages than a topic may fetch.
func TestEachWayIn(t *testing.T) {
	const sphinx = `<script src="_static/documentation_options.js"></script>`
	markdown := "# Dead letters\n\n" + answerText + "\n"
	for name, c := range map[string]struct {
		front string
		files map[string]string
		want  string
	}{
		"link text":           {front: `<a href="p.html">Dead letters</a>`},
		"link's description":  {front: `<dl><dt><a href="p.html">dlq(1)</a></dt><dd><p>Inspect dead letters</p></dd></dl>`},
		"contents page":       {front: `<a href="toc.html">Table of Contents</a>`, files: map[string]string{"/toc.html": htmlPage("Contents", `<a href="p.html">Dead letters</a>`)}},
		"back-of-book index":  {front: `<a href="ix.html">Index</a>`, files: map[string]string{"/ix.html": htmlPage("Index", `<dl><dt>letter</dt><dd><dl><dt>dead, <a href="p.html#x">Chapter 9</a></dt></dl></dd></dl>`)}},
		"llms.txt":            {files: map[string]string{"/llms.txt": "\ufeff# Courier\n\n> Messages.\n\n## Docs\n\n- [Failures](ORIGIN/p.html): dead letters\n"}},
		"llms.txt, bare":      {files: map[string]string{"/llms.txt": "ORIGIN/dead-letters.html\n", "/dead-letters.html": answer()}, want: "/dead-letters.html"},
		"llms.txt, HTML":      {front: `<a href="p.html">Dead letters</a>`, files: map[string]string{"/llms.txt": htmlPage("Not found", `[Dead letters](/trap.html)`), "/trap.html": answer() + " "}},
		"llms-full.txt":       {files: map[string]string{"/llms.txt": "- [One](/d1.html)\n", "/llms-full.txt": markdown}, want: "/llms-full.txt"},
		"twin by llms.txt":    {files: map[string]string{"/llms.txt": "- [Dead letters](/p.html)\n", "/p.html.md": markdown}, want: "/p.html.md"},
		"twin announced":      {front: `<a href="t.html">Dead letters</a>`, files: map[string]string{"/t.html": `<link rel="alternate" type="text/markdown" href="t.md"><script></script><div id="app"></div>`, "/t.md": markdown}, want: "/t.md"},
		"Accept":              {front: `<a href="n">Dead letters</a>`, files: map[string]string{"/n as Markdown": markdown}, want: "/n"},
		"sitemap of a mirror": {files: map[string]string{"/sitemap.xml": `<urlset><url><loc>https://example.com/v2/a.html</loc></url><url><loc>https://example.com/v2/dead-letters.html</loc></url></urlset>`, "/dead-letters.html": answer()}, want: "/dead-letters.html"},
		"sitemap by robots": {files: map[string]string{
			"/robots.txt": "Sitemap: ORIGIN/maps.xml\n", "/maps.xml": `<sitemapindex><sitemap><loc>ORIGIN/part.xml</loc></sitemap></sitemapindex>`,
			"/part.xml": `<urlset><url><loc> ORIGIN/dead-letters/ </loc></url></urlset>`, "/dead-letters/": answer(),
		}, want: "/dead-letters/"},
		"objects.inv": {files: map[string]string{"/objects.inv": inventory("dead letter std:term -1 p.html#term-$ -\nother py:class 1 d1.html#$ -\n")}},
		"searchindex.js": {front: sphinx, files: map[string]string{
			"/searchindex.js": `Search.setIndex({"docnames": ["d1", "p"], "terms": {"dead": 1, "letter": [0, 1]}, "titleterms": {}})`}},
		"older searchindex.js": {front: sphinx, files: map[string]string{
			"/searchindex.js": `Search.setIndex({docnames:["d1","p"],terms:{"a b":0,dead:1,letter:[0,1]},titleterms:{subject:0}})`}},
		"Doxygen": {front: `<link href="doxygen.css" rel="stylesheet">`, files: map[string]string{"/modules.html": htmlPage("Modules", `<table><tr><td><a href="p.html">Dead letters</a></table>`)}},
		"MkDocs":  {files: map[string]string{"/search/search_index.json": `{"docs":[{"location":"p.html#x","title":"Failures","text":"On dead letters."}]}`}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := map[string]string{"/p.html": answer()}
			maps.Copy(files, c.files)
			files["/"] = htmlPage("Courier", withDecoys(files, "/")+c.front)
			site := serve(t, files)
			found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL, Topic: "courier dead letters"})
			if c.want == "" {
				c.want = "/p.html"
			}
			wantPages(t, found, err, site.URL, c.want)
			if asked := site.requests(); len(asked) > 16 && name != "llms-full.txt" || len(asked) > DefaultMaxRequests {
				t.Errorf("%d requests: %q", len(asked), asked)
			}
		})
	}
}

func TestAManualOfFewPagesIsReadThrough(t *testing.T) {
	mention := "<p>The tool skips dead letters when it exports a queue, and says how many dead letters there were.</p>"
	site := serve(t, map[string]string{
		"/":             htmlPage("Courier", `<a href="letters.html">Exporting letters</a> <a href="p.html">Part two</a>`),
		"/letters.html": htmlPage("Exporting", strings.Repeat(mention, 3)),
		"/p.html":       answer(),
	})
	found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL, Topic: "dead letters"})
	if got := addresses(found.Pages, site.URL); err != nil || len(got) == 0 || got[0] != "/p.html" {
		t.Errorf("pages %q, error %v", got, err)
	}
}

func TestATitlePageIsNotRendered(t *testing.T) {
	files := map[string]string{"/": htmlPage("Courier", `<a href="guide.html">Guide</a>`), "/p.html": answer()}
	files["/guide.html"] = `<title>Guide</title><script src="menu.js"></script><nav>` + withDecoys(files, "/") + `<a href="p.html">Dead letters</a></nav><h1>Guide</h1>`
	site := serve(t, files)
	explorer := newExplorer(t)
	found, err := explorer.Find(t.Context(), Request{Root: site.URL, Topic: "dead letters"})
	if wantPages(t, found, err, site.URL, "/p.html"); len(explorer.pages.entries) != 1 {
		t.Errorf("%d pages were converted", len(explorer.pages.entries))
	}
}

func TestStaysWithinTheSiteAfterRedirects(t *testing.T) {
	other := serve(t, map[string]string{"/p.html": answer()})
	site := serve(t, map[string]string{
		"/": "-> /stable/",
		"/stable/": htmlPage("Courier", `<a href="a.html">Dead letters</a> <a href="/old/a.html">Dead letters</a> <a href="moved.html">Dead letters</a>`+
			`<a href="`+other.URL+`/p.html">Dead letters</a> <a href="file:///etc/hostname">Dead letters</a>`),
		"/stable/a.html": answer(), "/old/a.html": answer() + " ", "/stable/moved.html": "-> /blog.html", "/blog.html": answer() + "  ",
	})
	found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL, Topic: "dead letters"})
	wantPages(t, found, err, site.URL, "/stable/a.html")
	if slices.Contains(site.requests(), "/old/a.html") || len(other.requests()) > 0 {
		t.Error("a link out of the site was followed")
	}
}

func TestRootMayBeAContentPageOrAnIndex(t *testing.T) {
	site := serve(t, map[string]string{
		"/docs/":       htmlPage("Courier", `<a href="p.html">Dead letters</a>`),
		"/docs/p.html": answer(), "/docs/q.html": aside("Colours"),
		"/bare/llms.txt": "- [Dead letters](p.html)\n", "/bare/p.html": answer(),
	})
	for root, want := range map[string]string{"/docs/p.html": "/docs/p.html", "/docs/q.html": "/docs/p.html", "/bare/": "/bare/p.html", "/bare/llms.txt": "/bare/p.html"} {
		found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL + root, Topic: "dead letters"})
		wantPages(t, found, err, site.URL, want)
	}
}

func TestAnUncoveredTopicCostsAtMostItsRequests(t *testing.T) {
	files := map[string]string{}
	files["/"] = htmlPage("Courier", withDecoys(files, "/")+`<ul><li><a href="gone.html">Dead letters</a>: all on dead letters</li></ul>`)
	redirecting := map[string]string{}
	for name, body := range files {
		redirecting[name], redirecting[name+"/"] = "-> "+name+"/", body
	}
	redirecting["/"] = files["/"]
	winding := maps.Clone(files)
	for i := range 60 { // three redirects, to a page or to none
		name := fmt.Sprintf("/d%d.html", i)
		winding[name], winding[name+"/a"], winding[name+"/b"] = "-> "+name+"/a", "-> "+name+"/b", "-> "+name+"/c"
		if i%2 == 0 {
			winding[name+"/c"] = files[name]
		}
	}
	site := serve(t, winding)
	found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL, Topic: "dead letters"})
	if asked := len(site.requests()); err != nil || asked > DefaultMaxRequests || found.Requests != asked-1 {
		t.Errorf("%d requests, %d counted besides robots.txt, error %v", asked, found.Requests, err)
	}
	for _, files := range []map[string]string{files, redirecting} {
		for _, limit := range []int{DefaultMaxRequests, 9} {
			site := serve(t, files)
			found, err := newExplorer(t).Find(t.Context(), Request{Root: site.URL, Topic: "dead letters", MaxRequests: limit})
			wantPages(t, found, err, site.URL)
			if asked := len(site.requests()); asked > limit || asked < limit-2 || len(found.Failures) != 1 {
				t.Errorf("%d requests of %d, failures %v", asked, limit, found.Failures)
			}
		}
	}
}

func TestTopicsShareRequestsUnlessFresh(t *testing.T) {
	site := serve(t, map[string]string{"/": htmlPage("Courier", `<a href="p.html">Dead letters</a>`), "/p.html": answer()})
	explorer, request := newExplorer(t), Request{Root: site.URL, Topic: "dead letters"}
	for _, result := range each(make([]int, 8), func(int) (Found, error) { return explorer.Find(t.Context(), request) }) {
		wantPages(t, result.value, result.err, site.URL, "/p.html")
	}
	if asked := slices.Sorted(slices.Values(site.requests())); len(asked) != len(slices.Compact(slices.Clone(asked))) {
		t.Errorf("something was asked twice: %q", asked)
	}

	site.mu.Lock()
	site.files["/p.html"] = strings.Replace(answer(), "a week", "a month", 1)
	site.mu.Unlock()
	request.Fresh = true
	if found, err := explorer.Find(t.Context(), request); err != nil || !strings.Contains(found.Pages[0].Clean.Text.String(), "a month") {
		t.Errorf("a fresh search gave the old page, or %v", err)
	}
}

func TestTheRootsFailureIsTheError(t *testing.T) {
	missing, dead := serve(t, nil), serve(t, nil)
	dead.Close()
	for root, want := range map[string]fetch.Kind{missing.URL: fetch.NotFound, dead.URL: fetch.Unreachable, filepath.Join(t.TempDir(), "none"): fetch.NotFound} {
		if _, err := newExplorer(t).Find(t.Context(), Request{Root: root, Topic: "dead letters"}); fetch.KindOf(err) != want {
			t.Errorf("%s: %v, want %s", root, err, want)
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := newExplorer(t).Find(cancelled, Request{Root: missing.URL, Topic: "dead letters"}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: %v", err)
	}
}

func writeFolder(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, body := range files {
		name = filepath.Join(root, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(body), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return root
}

func TestAFolderIsSearchedByFullText(t *testing.T) {
	files := map[string]string{
		"README.md":         "# Courier\n\nCourier delivers messages between services, and keeps each until it is acknowledged.\n",
		"notes/17.rst":      "Dead letters\r\n============\r\n\r\n" + answerText + "\r\n",
		"notes/17.txt":      answerText + " Again.",
		".hidden/x.md":      "# Dead letters\n\n" + answerText,
		"legacy/jis.html":   `<meta charset="shift_jis"><h1>` + "\x8d\xc4\x91\x97" + `</h1><p>` + strings.Repeat("\x8d\xc4\x91\x97\x82\xb7\x82\xe9\x81\x42", 8) + `</p>`,
		"notes/picture.png": "dead letters",
	}
	withDecoys(files, "other/")
	root := writeFolder(t, files)
	explorer := newExplorer(t)
	for topic, want := range map[string][]string{"courier dead letters": {"/notes/17.rst"}, "courier": {"/README.md"}, "再送": {"/legacy/jis.html"}, "sourdough": nil} {
		found, err := explorer.Find(t.Context(), Request{Root: root, Topic: topic})
		wantPages(t, found, err, fetch.FileURL(root), want...)
	}
}

func TestCrawl(t *testing.T) {
	files := map[string]string{"/docs/deep.html": aside("Depth"), "/docs/unlinked.html": answer(), "/blog.html": aside("Blog"),
		"/docs/sitemap.xml": `<urlset><url><loc>ORIGIN/docs/unlinked.html</loc></url></urlset>`}
	files["/docs/"] = htmlPage("Contents", withDecoys(files, "/docs/")+`<a href="gone.html">Gone</a> <a href="/blog.html">Blog</a> <a href="copy.html">Copy</a>`)
	files["/docs/d1.html"] += `<a href="deep.html">Deeper</a>`
	files["/docs/copy.html"] = files["/docs/d2.html"]
	site := serve(t, files)
	crawl := func(root string, limit int) ([]*read.Page, Crawled) {
		var pages []*read.Page
		crawled, err := newExplorer(t).CrawlAll(t.Context(), root, limit, func(p *read.Page) error {
			pages = append(pages, p)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		return pages, crawled
	}

	pages, crawled := crawl(site.URL+"/docs/", 0)
	got := addresses(pages, site.URL+"/docs/")
	if len(got) != 62 || !slices.Contains(got, "deep.html") || !slices.Contains(got, "unlinked.html") || len(crawled.Failures) != 1 || crawled.Left != 0 {
		t.Errorf("%d pages %q, %+v", len(got), got, crawled)
	}
	if pages, crawled = crawl(site.URL+"/docs/", 5); len(pages) != 5 || crawled.Left == 0 {
		t.Errorf("%d pages within a limit of 5, %d left", len(pages), crawled.Left)
	}
	folder := writeFolder(t, map[string]string{"b.md": "# B\n\nSecond.\n", "a/a.html": aside("First"), "logo.png": "x"})
	if pages, _ = crawl(folder, 0); !slices.Equal(addresses(pages, fetch.FileURL(folder)), []string{"/a/a.html", "/b.md"}) {
		t.Errorf("a folder gave %q", addresses(pages, ""))
	}
	stop := errors.New("stop")
	if err := newExplorer(t).Crawl(t.Context(), folder, 0, func(*read.Page) error { return stop }); !errors.Is(err, stop) {
		t.Errorf("visit's error became %v", err)
	}
}

func TestMemoryStaysWithinItsLimit(t *testing.T) {
	m := memory[int]{limit: 3 * (entrySize + 100)}
	loads := 0
	get := func(key string) {
		if _, err := m.get(t.Context(), key, time.Time{}, func() (int, int, error) { loads++; return 0, 100, nil }); err != nil {
			t.Fatal(err)
		}
	}
	for _, key := range []string{"a", "b", "c", "a", "d", "a", "b"} {
		get(key)
	}
	if loads != 5 || len(m.entries) != 3 {
		t.Errorf("%d loads and %d entries; the least recently used should have gone", loads, len(m.entries))
	}
}

func FuzzSkim(f *testing.F) {
	for _, seed := range []string{answer(), "a\n===\n- [b](c): d", `{docnames:["a"],terms:{a:[0,9],"\u4e00":0}`, inventory("a b x:y 1 $ -\n"), "<dl><dt><a href=a><h1>b</a><dd>c", "<urlset><url><loc>a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		for _, skim := range []func(*document){skimHTML, skimPage, skimLLMs, skimSitemap, skimMkDocs, skimInventory, skimWordIndex("/")} {
			d := &document{url: "https://example.com/docs/a", response: &fetch.Response{Body: body, ContentType: "text/plain"}}
			skim(d)
			for _, l := range d.links {
				if strings.HasPrefix(l.url, "file:") {
					t.Fatalf("a remote page leads to %s", l.url)
				}
			}
		}
	})
}
