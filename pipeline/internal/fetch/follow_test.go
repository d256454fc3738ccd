package fetch

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func TestRedirects(t *testing.T) {
	w := newWorld(t)
	w.redirect("/{$}", "/stable/")
	w.page("/stable/", "text/html", "<a href=a.html>A</a>")
	w.redirect("/loop", "/loop")
	w.redirect("/untidy", "/stable/100% é.html")
	w.redirect("/local", "file:///etc/hosts")
	w.page("/local-refresh", "text/html", refreshPage("file:///etc/hosts"))
	w.redirect("/data", "data:text/plain,PAYLOAD")
	for i := 1; i <= 6; i++ {
		if next := fmt.Sprint("/hop/", i-1); i%2 == 0 {
			w.redirect(fmt.Sprint("/hop/", i), next)
		} else {
			w.page(fmt.Sprint("/hop/", i), "text/html", refreshPage(next))
		}
	}
	w.page("/hop/0", "text/plain", "arrived")
	c := w.client(t, Options{})
	for from, to := range map[string]string{"/": "/stable/", "/hop/5": "/hop/0", "/untidy": "/stable/100%25%20%C3%A9.html"} {
		if got := mustGet(t, c, Request{URL: "http://docs.test" + from}); got.URL != "http://docs.test"+to {
			t.Errorf("%s led to %s", from, got.URL)
		}
	}
	mustFail(t, c, Request{URL: "http://docs.test/hop/6"}, Refused, "more than 5 redirects")
	mustFail(t, c, Request{URL: "http://docs.test/loop"}, Refused, "loop")
	mustFail(t, c, Request{URL: "http://docs.test/local"}, Rejected, "only lead to http")
	mustFail(t, c, Request{URL: "http://docs.test/local-refresh"}, Rejected, "only lead to http")
	mustFail(t, c, Request{URL: "http://docs.test/data"}, Rejected, "data: — Tier 1")
	mustFail(t, c, Request{URL: "follow_test.go", FromPage: true}, Rejected, "only lead to http")
}

func TestMetaRefresh(t *testing.T) {
	article := "<p>" + strings.Repeat("Real content. ", 60)
	meta := func(content string) string { return `<meta content="` + content + `" HTTP-EQUIV=refresh>` }
	page, _ := parseSource("http://docs.test/a/page")
	for html, want := range map[string]string{
		meta("5;url=b.html?x=1&amp;y=2") + "Redirecting…": "/a/b.html?x=1&y=2",
		meta("0, b.html"):                                         "/a/b.html",
		meta("0; url=b.html") + article:                           "/a/b.html",
		`<base href="/v2/">` + meta("0; URL = 'b.html'"):          "/v2/b.html",
		"<noscript>" + meta("1; url=latest/") + "</noscript>":     "/a/latest/",
		"<noscript>" + meta("0; url=x") + "</noscript>" + article: "",
		meta("1800; url=/logout") + article:                       "",
		meta("30"):                                                "",
		meta("0; url=page#top"):                                   "",
		"<!-- " + meta("0; url=x") + " -->":                       "",
		"<pre>&lt;meta http-equiv=refresh content='0;url=x'&gt;":  "",
	} {
		got := ""
		if location := refreshTarget(page, &Response{ContentType: "text/html", Body: []byte(html)}); location != nil {
			got = location.RequestURI()
		}
		if got != want {
			t.Errorf("%.80s: got %q, want %q", html, got, want)
		}
	}
}

func TestRobotsRules(t *testing.T) {
	const all = "User-agent: *\n"
	for _, test := range []struct {
		file, path string
		allowed    bool
	}{
		{all + "Disallow: /*?", "/docs", true},
		{all + "Disallow: /*?", "/docs?q=1", false},
		{"User-agent: other\nDisallow: /", "/docs", true},
		{"User-agent: ref\nDisallow: /", "/docs", true},
		{all + "Disallow: /\nUser-agent: RefShelf/1.0\nDisallow:", "/docs", true},
		{"User-agent: refshelf\nUser-agent: other\nDisallow: /a\n\nUser-agent: refshelf\nDisallow: /b", "/b", false},
		{all + "Crawl-delay: 1\nUser-agent: other\nDisallow: /", "/docs", true},
		{all + "Disallow: /\nAllow: /docs", "/docs/a", true},
		{all + "Allow: /docs\nDisallow: /docs", "/docs", true},
		{all + "Allow: /docs\nDisallow: /docs/old", "/docs/old/a", false},
		{all + "Disallow: /*.pdf$", "/a.pdf.pdf", false},
		{all + "Disallow: /*.pdf$", "/a.pdf.html", true},
		{all + "Disallow: /文档", "/%E6%96%87%e6%a1%a3/a", false},
		{all + "Disallow: /a/b", "/a%2Fb", true},
		{"\ufeffuser-agent : * # all\r\nDISALLOW:/docs\r\n", "/docs", false},
		{"Disallow: /docs\n" + all + "Disallow: /other", "/docs", true},
		{"<html>Not found</html>", "/docs", true},
	} {
		if got := parseRobots(test.file, "refshelf").allows(test.path); got != test.allowed {
			t.Errorf("%q, %s: allowed = %v", test.file, test.path, got)
		}
	}
}

func TestRobotsAreObeyedForPagesAtEveryHop(t *testing.T) {
	w := newWorld(t)
	w.redirect("closed.test/robots.txt", "/rules")
	w.page("/rules", "text/plain", "User-agent: *\nDisallow: /page\nSitemap: /map.xml\nSitemap: file:///etc/hosts")
	w.redirect("open.test/link", "http://closed.test/page")
	w.redirect("looping.test/robots.txt", "/robots.txt")
	w.HandleFunc("broken.test/robots.txt", func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusInternalServerError) })
	w.page("/page", "text/plain", "ok")
	c := w.client(t, Options{})
	mustFail(t, c, Request{URL: "http://closed.test/page"}, Robots, "robots.txt")
	mustFail(t, c, Request{URL: "http://open.test/link"}, Robots, "closed.test/page")
	mustFail(t, c, Request{URL: "http://broken.test/page"}, Unreachable, "robots.txt cannot be read")
	if w.requests("/page") > 0 {
		t.Errorf("asked %v", w.asked)
	}
	mustGet(t, c, Request{URL: "http://closed.test/page", API: true})
	mustGet(t, c, Request{URL: "http://looping.test/page"})
	if got := c.Sitemaps(t.Context(), "http://closed.test/docs/"); !slices.Equal(got, []string{"http://closed.test/map.xml"}) || w.requests("/rules") != 1 {
		t.Errorf("sitemaps %v after %v", got, w.asked)
	}
}
