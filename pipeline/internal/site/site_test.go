package site

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/sanitize"
)

func newReader(t *testing.T) *read.Reader {
	sanitizer, err := sanitize.New()
	if err != nil {
		t.Fatal(err)
	}
	client := fetch.New(fetch.Options{AllowHosts: []string{"127.0.0.1"}, RDAPBase: "off"})
	t.Cleanup(client.Close)
	return read.NewReader(client, sanitizer, read.Options{Chromium: "off"})
}

// page has a text of its own, and links.
func page(name string, links ...string) string {
	text := fmt.Sprintf("<!doctype html><title>%s</title><main><p>This page describes %[1]s, and how it is set up.</p>", name)
	for _, link := range links {
		text += fmt.Sprintf(`<p><a href=%q>%[1]s</a></p>`, link)
	}
	return text + "</main>"
}

// serve answers each path with its text; "302 PATH" redirects.
func serve(t *testing.T, pages map[string]string) (origin string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		text, found := pages[r.URL.Path]
		if !found {
			text, found = pages["*"]
		}
		_, noCookie := r.Cookie("seen")
		switch target, redirects := strings.CutPrefix(text, "302 "); {
		case !found:
			http.NotFound(w, r)
		case pages["cookie"] != "" && noCookie != nil:
			http.SetCookie(w, &http.Cookie{Name: "seen", Value: "1", Path: "/"})
			http.Redirect(w, r, r.URL.Path, http.StatusFound)
		case redirects:
			http.Redirect(w, r, target, http.StatusFound)
		default:
			fmt.Fprint(w, text)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestWhichPagesACrawlReads(t *testing.T) {
	for name, c := range map[string]struct {
		pages                 map[string]string
		read, skipped, failed string
	}{
		"the address that was asked for sets the scope": {
			pages: map[string]string{
				"/docs/": "302 /docs/start/install/", "/docs/start/install/": page("installing", "/docs/api/", "/blog/"), "/docs/api/": page("the API"), "/blog/": page("news"),
			},
			read: "api/ start/install/",
		},
		"a redirect that sets a cookie": {
			pages: map[string]string{"cookie": "needed", "/docs/": page("the front", "a"), "/docs/a": page("alpha")},
			read:  " a",
		},
		"names that only look like something else": {
			pages: map[string]string{
				"/docs/":                    page("the front", "invite-members.html", "node.js", "acronyms.html", "logo.png", "copy"),
				"/docs/invite-members.html": page("members"), "/docs/node.js": page("node"), "/docs/acronyms.html": page("acronyms"), "/docs/copy": page("node"),
			},
			read: " acronyms.html invite-members.html node.js", skipped: "copy logo.png",
		},
		"a sitemap names what no link does": {
			pages: map[string]string{"/docs/": page("the front"), "/docs/a": page("alpha"), "/docs/sitemap.xml": "<urlset><url><loc>/docs/a</loc></url></urlset>"},
			read:  " a",
		},
		"versions and translations": {
			pages: map[string]string{
				"/docs/":       page("the front", "1.9/a", "1.11/a", "1.9/old", "de/1.11/a"),
				"/docs/1.11/a": page("alpha now"), "/docs/1.9/a": page("alpha then"), "/docs/1.9/old": page("what is gone"), "/docs/de/1.11/a": page("Alpha"),
			},
			read: " 1.11/a", skipped: "1.9/a 1.9/old de/1.11/a",
		},
		"a dead link that answers 200": {
			pages: map[string]string{"/docs/": page("the front", "a", "dead"), "/docs/a": page("alpha"), "*": "<!doctype html><p>Oh dear, whatever you wanted has wandered off somewhere.</p>"},
			read:  " a", failed: "an address that cannot exist gives the same text",
		},
		"one text at many addresses": {
			pages:  map[string]string{"/docs/": page("the front", "a", "b", "c"), "/docs/a": page("a queue"), "/docs/b": page("a queue"), "/docs/c": page("a queue")},
			failed: "many addresses give the same text",
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := serve(t, c.pages) + "/docs/"
			var got, skipped []string
			account, err := ReadAll(t.Context(), newReader(t), root, 0, func(p *read.Page) error {
				got = append(got, strings.TrimPrefix(p.URL, root))
				return nil
			})
			for _, each := range account.Skipped {
				skipped = append(skipped, strings.TrimPrefix(each.URL, root))
			}
			slices.Sort(got)
			slices.Sort(skipped)
			if failed := fmt.Sprint(account.Failures); err != nil || strings.Join(got, " ") != c.read || strings.Join(skipped, " ") != c.skipped ||
				!strings.Contains(failed, c.failed) || c.failed == "" && failed != "[]" {
				t.Errorf("read %q, skipped %q, failures %s, %v", got, skipped, failed, err)
			}
		})
	}
}

func TestACrawlOfAnEndlessSiteStaysWithinItsRequests(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		n := requests.Add(1)
		fmt.Fprint(w, strings.Replace(page(r.URL.Path, fmt.Sprint("/a", n), fmt.Sprint("/b", n)), "</main>", "<pre><code>setUp()</code></pre></main>", 1))
	}))
	defer server.Close()
	crawl := NewCrawl(t.Context(), newReader(t), 20)
	survey, err := crawl.Survey(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	account, err := crawl.All(survey.Pages, 1000, func(*read.Page) error { return nil })
	if err != nil || requests.Load() != 20 || account.Left == 0 {
		t.Errorf("%d requests, %+v, %v", requests.Load(), account, err)
	}
}

func TestAFolderListsEachDocumentOnceAndAccountsForTheRest(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a.md": "", "a.html": "", "node.js": page("node"), "app.js": "let a", ".secret.md": "", "_sources/a.txt": ""} {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700)
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	addresses, skipped, err := ListFolder(t.Context(), newReader(t).Client(), fetch.NewFolder(dir))
	got := strings.ReplaceAll(fmt.Sprint(addresses, skipped), fetch.FileURL(dir)+"/", "")
	want := "[a.md node.js] [{.secret.md it is hidden} {_sources/a.txt " + isGenerated + "} {a.html it is read in another format} {app.js it is no document}]"
	if err != nil || got != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestWhichEditionIsKept(t *testing.T) {
	const versions, translated = "index.html 1.6/a 1.6/gone 1.9/a 1.10/a 1.11/a 2.0-beta/a dev/a", "guides/p.md guides/q.md de/guides/p.md fr/guides/p.md ru/guides/p.md"
	for _, c := range []struct{ pages, question, pinned, kept string }{
		{versions, "pagination", "", "index.html 1.11/a"},
		{versions, "pagination in 1.9", "", "index.html 1.9/a"},
		{versions, "pagination over HTTP 1.9", "", "index.html 1.11/a"},
		{versions, "pagination", "1.10.4", "index.html 1.10/a"},
		{"en/stable/a en/latest/a en/4.2/a ja/stable/a", "a", "", "en/stable/a"},
		{"a b 1.x/a 2.x/a", "a", "", "a b"},
		{"a b 1.x/a 2.x/a", "a", "1.4.0", "b 1.x/a"},
		{translated, "how do I page through results", "", "guides/p.md guides/q.md"},
		{translated, "wie kann ich die Seiten blättern", "", "guides/q.md de/guides/p.md"},
		{translated, "как листать страницы", "", "guides/q.md ru/guides/p.md"},
		{translated, "如何分页", "", "guides/p.md guides/q.md"},
		{"README.md README.zh-CN.md ch1.en.html ch1.de.html", "a", "", "README.md ch1.en.html"},
		{"ch1.zh-cn.html ch1.zh-tw.html ch1.en.html", "如何分页", "", "ch1.zh-cn.html"},
		{"docs/a.md i18n/fr/plugin/current/a.md", "a", "", "docs/a.md"},
		{"README.md README_zh-CN.md a.md a-ko.md a_ja.md", "a", "", "README.md a.md"},
		{"release-3.9/a release-3.12/a", "a", "", "release-3.12/a"},
		{"docs/a.md versioned_docs/version-1.9/a.md versioned_docs/version-1.10/a.md", "a", "", "docs/a.md"},
		{"docs/a.md versioned_docs/version-1.9/a.md versioned_docs/version-1.10/a.md", "a", "1.9.2", "versioned_docs/version-1.9/a.md"},
		{"user.md user-id.md root.md root_ca.md", "a", "", ""},
		// These only look like editions, and all are kept.
		{"index.md overview.md hr/index.md hr/overview.md hr/leave.md hr/pay.md it/index.md it/laptops.md", "a", "", ""},
		{"install.md dev/install.md 1/a 2/a 1.1/index.html 1.2/index.html releases/1.6/notes releases/1.7/notes", "a", "", ""},
	} {
		const scope = "https://h/docs/"
		var pages []Candidate
		for name := range strings.FieldsSeq(c.pages) {
			pages = append(pages, Candidate{URL: scope + name})
		}
		others, _ := Scope(scope).OtherEditions(pages, EditionFor(c.question, c.pinned))
		kept := slices.DeleteFunc(strings.Fields(c.pages), func(name string) bool {
			return slices.ContainsFunc(others, func(s Skipped) bool { return s.URL == scope+name })
		})
		if got := strings.Join(kept, " "); got != cmp.Or(c.kept, c.pages) {
			t.Errorf("%q (%s) keeps %s", c.question, c.pinned, got)
		}
	}
}

func TestMetadataTellsEditionsThatPathsDoNot(t *testing.T) {
	head := func(language, version, title, more string) string {
		return fmt.Sprintf(`<!doctype html><html lang=%q><title>%s</title><meta name="docsearch:version" content=%q>%s<main><p>%[2]s in %[1]s at %[3]s.</p></main>`, language, title, version, more)
	}
	const alternates = `<link rel="alternate" hreflang="de" href="/docs/seiten"><link rel="alternate" hreflang="en" href="/docs/paging">`
	root := serve(t, map[string]string{
		"/docs/": page("the front", "paging", "seiten", "old/limits", "new/limits"), "/docs/paging": head("en", "", "Paging", alternates), "/docs/seiten": head("de", "", "Seiten", alternates),
		"/docs/old/limits": head("en", "1.9", "Limits", ""), "/docs/new/limits": head("en", "1.11", "Limits", ""),
	}) + "/docs/"
	account, err := ReadAll(t.Context(), newReader(t), root, 0, func(*read.Page) error { return nil })
	if want := []Skipped{{root + "seiten", otherLanguage}, {root + "old/limits", otherVersion}}; err != nil || !slices.Equal(account.Skipped, want) {
		t.Errorf("skipped %v, %v", account.Skipped, err)
	}
}
