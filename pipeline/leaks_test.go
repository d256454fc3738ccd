package pipeline_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/refshelf/refshelf/library/check"
	"github.com/refshelf/refshelf/pipeline"
)

// changing is a site whose whole behaviour a test replaces.
type changing struct {
	*httptest.Server
	handler atomic.Pointer[http.HandlerFunc]
}

func newChanging(t *testing.T, first http.HandlerFunc) *changing {
	c := new(changing)
	c.becomes(first)
	c.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { (*c.handler.Load())(w, r) }))
	t.Cleanup(c.Close)
	return c
}

func (c *changing) becomes(handler http.HandlerFunc) { c.handler.Store(&handler) }

func pagesOf(texts map[string]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		text, found := texts[r.URL.Path]
		if target, moved := strings.CutPrefix(text, "301 "); moved {
			http.Redirect(w, r, target, http.StatusMovedPermanently)
		} else if found {
			fmt.Fprint(w, text)
		} else {
			http.NotFound(w, r)
		}
	}
}

func asHTML(title, body string) string {
	return "<!doctype html><html><head><title>" + title + "</title></head><body><main>" + body + "</main></body></html>"
}

func (s *shelf) add(request pipeline.AddRequest) pipeline.AddReport {
	s.t.Helper()
	report, err := s.researcher().Add(s.t.Context(), request)
	if err != nil {
		s.t.Fatal(err)
	}
	return report
}

func (s *shelf) holdsNowhere(secret string, results ...any) {
	s.t.Helper()
	if printed, _ := json.Marshal(results); strings.Contains(string(printed), secret) {
		s.t.Errorf("a result holds the secret: %s", printed)
	}
	for _, dir := range []string{s.dir, s.config.CacheDir} {
		_ = filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
			if content, _ := os.ReadFile(path); strings.Contains(string(content), secret) {
				s.t.Errorf("%s holds the secret", path)
			}
			return nil
		})
	}
}

func TestACredentialIsSentAndNeverKept(t *testing.T) {
	const secret = "Zq7xK2mW9pLd"
	host := newChanging(t, func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path == "/door":
			http.Redirect(w, r, "/docs/a?grant="+secret, http.StatusFound)
		case !strings.HasPrefix(r.URL.Path, "/docs/a"):
			http.NotFound(w, r)
		case !strings.Contains(r.URL.RawQuery+r.Header.Get("Authorization"), secret):
			w.WriteHeader(http.StatusUnauthorized)
		default:
			fmt.Fprint(w, guide("retry policy")+"\nThe retry policy has [a next page]("+r.URL.RequestURI()+"&page=2).\n")
		}
	})
	for _, suffix := range []string{"/docs/a?private_token=" + secret, "/docs/a?zz=" + secret, "/docs/a?X-Amz-Expires=60&X-Amz-Signature=" + secret, "/door"} {
		s, source := newShelf(t), host.URL+suffix
		s.config.Warn = func(message string) { s.holdsNowhere(secret, message) }
		s.config.Debug = s.config.Warn
		report := s.run(from("retry policy", source))
		answer, err := s.researcher().Ask(t.Context(), pipeline.AskRequest{Question: "retry policy", Sites: []string{source}})
		added := s.add(pipeline.AddRequest{Sources: []string{source, host.URL + "/gone?k=" + secret}})
		if report.Result != pipeline.ResultCollected || err != nil || len(answer.Passages) == 0 || added.Count(pipeline.PageAdded) != 1 {
			t.Fatalf("%s: %+v, %+v, %v, %+v", suffix, report, answer, err, added)
		}
		s.holdsNowhere(secret, report, answer, added, s.researcher().Manuals())
	}

	s := newShelf(t)
	request := from("retry policy", host.URL+"/docs/a?private_token="+secret)
	s.expect(request, pipeline.StatusCollected, "")
	s.expect(request, pipeline.StatusCovered, "")
	s.wait(100)
	if result := s.run(from("retry policy")).Topics[0]; result.Status != pipeline.StatusUnreachable || !strings.Contains(result.Suggestion, "`headers`") {
		t.Errorf("without the credential: %+v", result)
	}
	s.expect(request, pipeline.StatusCollected, "have not changed")
	s.wait(100)
	s.config.Headers = map[string]http.Header{"127.0.0.1": {"Authorization": {"Bearer " + secret}}}
	entry := s.expect(from("retry policy"), pipeline.StatusCollected, "")
	s.holdsNowhere(secret)

	path := filepath.Join(s.dir, entry.Path)
	stored, _ := os.ReadFile(path)
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(string(stored), "REDACTED", secret)), 0o600); err != nil {
		t.Fatal(err)
	}
	verdict, err := check.VerifyAt(t.Context(), s.researcher().Library(), s.now)
	if err != nil || !slices.ContainsFunc(verdict.Problems, func(p check.Problem) bool { return p.Kind == check.Credential }) || strings.Contains(fmt.Sprint(verdict), secret) {
		t.Errorf("verify: %+v, %v", verdict, err)
	}
}

var walls = map[string]string{
	"bot check":  asHTML("Just a moment", "<p>Our systems watch for automated visits. Hold on while the connection is reviewed; this takes a few seconds, and then the retry policy page opens by itself.</p>"),
	"login form": asHTML("Retry policy", `<h1>Retry policy</h1><p>Members may read about the retry policy here.</p><form><input name="user"><input type="password"></form>`),
	"soft 404":   asHTML("Retry policy", "<h1>Retry policy</h1><p>We looked everywhere for the retry policy, and it seems to have wandered off. Try the search box, or go back to where you came from.</p>"),
}

func TestAWallIsNeverStoredAndReplacesNothing(t *testing.T) {
	for name, wall := range walls {
		t.Run(name, func(t *testing.T) {
			host := newChanging(t, pagesOf(map[string]string{"/docs/a": guide("retry policy"), "/docs/b": guide("socket pool")}))
			s := newShelf(t)
			before := s.expect(from("retry policy", host.URL+"/docs/a"), pipeline.StatusCollected, "")
			page := pipeline.AddRequest{Sources: []string{host.URL + "/docs/b"}}
			s.add(page)
			host.becomes(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, wall) })
			s.wait(100)
			for _, scope := range []pipeline.Scope{pipeline.Gap, pipeline.Deep} {
				if kept := s.expect(pipeline.Request{Topic: "retry policy", Scope: scope}, pipeline.StatusUnreachable, "the reply is not the page"); kept.Hash != before.Hash {
					t.Error("the reference was changed")
				}
				s.expect(pipeline.Request{Topic: "socket pool", Scope: scope}, pipeline.StatusUnreachable, "the reply is not the page")
				if page.Scope = scope; s.add(page).Count(pipeline.PageFailed) != 1 {
					t.Error("the kept page was replaced")
				}
			}
			first := newShelf(t)
			first.expect(from("retry policy", host.URL+"/docs/a"), pipeline.StatusUnreachable, "the reply is not the page")
			first.expect(pipeline.Request{Topic: "retry policy", Sites: []string{host.URL + "/docs/"}}, pipeline.StatusUnreachable, "the reply is not the page")
		})
	}
}

func TestATokenThatARedirectPutsInThePathIsNeverKept(t *testing.T) {
	for secret, status := range map[string]int{"b7Hq92LmXw41Zk0PqR8": http.StatusMovedPermanently, "3f2a91c0-77de-4b1a-9c55-0e8d7a6b5c4f": http.StatusFound} {
		host := newChanging(t, func(w http.ResponseWriter, r *http.Request) {
			if strings.HasPrefix(r.URL.Path, "/s/") {
				pagesOf(map[string]string{"/s/" + secret + "/a": guide("retry policy") + "\nThe retry policy has [a next page](b).\n"})(w, r)
			} else {
				http.Redirect(w, r, "/s/"+secret+r.URL.Path, status)
			}
		})
		s := newShelf(t)
		report := s.run(from("retry policy", host.URL+"/a"))
		added := s.add(pipeline.AddRequest{Sources: []string{host.URL + "/a", host.URL + "/gone"}})
		if report.Result != pipeline.ResultCollected || added.Pages[1].URL != host.URL+"/a" {
			t.Errorf("%+v, %+v", report, added)
		}
		s.holdsNowhere(secret, report, added, s.researcher().Manuals())
	}
}

func TestALongWallOrAnEmptyShellReplacesNothing(t *testing.T) {
	long := "<p>Visitors from your network have lately behaved oddly, so our guard wishes to examine yours.</p>"
	for _, step := range strings.Fields("firewall browser provider extension antivirus router clock proxy tunnel laptop tablet phone") {
		long += "<p>Ask whoever looks after your " + step + " whether anything unusual happened there this morning, and write down what they say about the " + step + ".</p>"
	}
	for _, wall := range []string{asHTML("Hold on", long), `<!doctype html><title>Docs</title><div id="root"></div><script src="/app.js"></script>`} {
		host, s := newChanging(t, pagesOf(map[string]string{"/a": guide("socket pool")})), newShelf(t)
		s.config.Chromium = "off"
		s.add(pipeline.AddRequest{Sources: []string{host.URL + "/a"}})
		host.becomes(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, wall) })
		s.expect(pipeline.Request{Topic: "socket pool", Scope: pipeline.Deep}, pipeline.StatusUnreachable, "the reply is not the page")
	}
}

func TestALongWallIsKnownAtAFirstFetch(t *testing.T) {
	var filler, menu string
	for _, plan := range strings.Fields("free team pro business enterprise school charity partner trial legacy") {
		filler += "<p>The retry policy matters to each of our customers on the " + plan + " plan, who may read all about the retry policy and ask our engineers about it on any day.</p>"
		menu += `<a href="/` + plan + `">` + plan + "</a>"
	}
	const check = "<p>We must see that your connection is secure. Complete the challenge, and enable JavaScript and cookies.</p>"
	for name, c := range map[string]struct {
		page               string
		everywhere, honest bool
	}{
		"bot check":                {page: asHTML("Retry policy", check+filler)},
		"bot check by its markup":  {page: asHTML("Just a moment...", filler+`<script src="/captcha.js"></script>`)},
		"login form":               {page: asHTML("Retry policy", "<p>Sign in first.</p>"+filler+`<form><input type="password"></form>`)},
		"single sign-on":           {page: asHTML("Retry policy - Log in", filler+`<form><input type="email"></form>`)},
		"not found":                {page: asHTML("Page not found | Acme", filler)},
		"no sign but its sameness": {page: asHTML("Retry policy", filler), everywhere: true},
		"plain prose":              {page: asHTML("Retry policy", filler), honest: true},
		"a login box beside it":    {page: asHTML("Retry policy", filler+`<form><input type="password"></form>`), honest: true},
		"a guide to logging in":    {page: asHTML("Retry policy", "<h2>Start</h2><p>Sign in with your company's account.</p><h2>Plans</h2>"+filler+"<h2>End</h2><p>That is all.</p>") + "<nav>" + menu + `<input type="password"></nav>`, honest: true},
		"a page about bot checks":  {page: asHTML("Retry policy", `<p>A reply may say "checking your browser", "unusual traffic" or "you are human".</p>`+filler), honest: true},
	} {
		handler := pagesOf(map[string]string{"/docs/a": c.page})
		if c.everywhere {
			handler = func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, c.page) }
		}
		page := newShelf(t).add(pipeline.AddRequest{Sources: []string{newChanging(t, handler).URL + "/docs/a"}}).Pages[0]
		if (page.Status == pipeline.PageAdded) != c.honest || strings.Contains(page.Reason, "the reply is not the page") == c.honest {
			t.Errorf("%s: %+v", name, page)
		}
	}
}

func TestDeepKeepsASourceThatNowCallsToLogIn(t *testing.T) {
	host, s := newChanging(t, pagesOf(map[string]string{"/a": guide("retry policy")})), newShelf(t)
	s.expect(from("retry policy", host.URL+"/a"), pipeline.StatusCollected, "")
	host.becomes(pagesOf(map[string]string{"/a": asHTML("Acme", "<p>Your organisation requires single sign-on. Choose a provider.</p>")}))
	s.expect(pipeline.Request{Topic: "retry policy", Scope: pipeline.Deep}, pipeline.StatusUnreachable, "a call to log in")
}

func TestARefreshJudgesEachSourceByItself(t *testing.T) {
	const second = "# Retry policy in workers\n\nA worker's retry policy puts a job back at the end of its queue, and the job that failed five times goes to the shelf of dead letters.\n"
	texts := map[string]string{"/a": guide("retry policy", "a deadline"), "/b": second}
	host, s := newChanging(t, pagesOf(texts)), newShelf(t)
	s.expect(from("retry policy", host.URL+"/a", host.URL+"/b"), pipeline.StatusCollected, "")
	s.wait(100)
	host.becomes(pagesOf(map[string]string{"/a": texts["/a"], "/b": walls["login form"]}))
	s.expect(from("retry policy"), pipeline.StatusUnreachable, "it asks for a password")

	host.becomes(pagesOf(map[string]string{"/a": guide("retry policy", "a jitter factor"), "/b": walls["login form"]}))
	entry := s.expect(from("retry policy"), pipeline.StatusCollected, "version 2")
	if !strings.Contains(entry.Body, "a jitter factor") || strings.Count(entry.Body, "dead letters") != 1 || len(entry.Reference.Provenance) != 2 || !entry.Expired(s.now) {
		t.Errorf("%+v\n%s", entry.Reference.Provenance, entry.Body)
	}
	host.becomes(pagesOf(map[string]string{"/a": guide("retry policy", "a jitter factor"), "/b": strings.Replace(second, "five", "nine", 1)}))
	if entry = s.expect(from("retry policy"), pipeline.StatusCollected, "version 3"); strings.Contains(entry.Body, "five times") || entry.Expired(s.now) {
		t.Errorf("once it is back:\n%s", entry.Body)
	}
}

func TestDeepTakesAPageThatHonestlyShrank(t *testing.T) {
	for _, short := range []string{"# retry policy\n\nThe retry policy was removed in version 3.\n", "This was removed in version 3.\n"} {
		s := newShelf(t)
		source := s.publish("/a.md", guide("retry policy", "a deadline", "a hook", "a logger"))
		path := filepath.Join(s.dir, s.expect(from("retry policy", source), pipeline.StatusCollected, "").Path)
		stored, _ := os.ReadFile(path)
		if err := os.WriteFile(path, append(stored, "\nWe set it to three.\n"...), 0o600); err != nil {
			t.Fatal(err)
		}
		s.publish("/a.md", short)
		s.wait(100)
		if result := s.run(from("retry policy")).Topics[0]; result.Status.Answered() || !strings.Contains(result.Suggestion, "--scope deep") {
			t.Errorf("without deep: %+v", result)
		}
		entry := s.expect(pipeline.Request{Topic: "retry policy", Scope: pipeline.Deep}, pipeline.StatusCollected, "version 2")
		if !strings.Contains(entry.Body, "removed in version 3") || !strings.Contains(entry.Body, "We set it to three.") || strings.Contains(entry.Body, "a logger") {
			t.Error(entry.Body)
		}
	}
}

func TestARefreshThatHasJustFetchedGivesTheTrueCause(t *testing.T) {
	s := newShelf(t)
	s.expect(from("retry policy", s.publish("/a.md", guide("retry policy"))), pipeline.StatusCollected, "")
	s.publish("/a.md", guide("socket pool"))
	s.wait(100)
	s.expect(from("retry policy"), pipeline.StatusNotFound, "its sources no longer cover it")
}

func TestARefreshKeepsTheBudget(t *testing.T) {
	s := newShelf(t)
	long := func(edition string) (text string) {
		for i := range 40 {
			text += fmt.Sprintf("\n## Retry policy %d\n\nThe retry policy number %d of the %s edition counts %d attempts, waits %d seconds and reports code %d.\n", i, i, edition, i+100, i+200, i+300)
		}
		return text
	}
	request := from("retry policy", s.publish("/a.md", long("first")))
	request.Budget = 400
	s.expect(request, pipeline.StatusCollected, "")
	s.publish("/a.md", long("second"))
	s.wait(100)
	if entry := s.expect(from("retry policy"), pipeline.StatusCollected, "version 2"); len(entry.Body) > 1600 || entry.Reference.BudgetOf("retry policy") != 400 {
		t.Errorf("%d bytes, for a budget of %d", len(entry.Body), entry.Reference.BudgetOf("retry policy"))
	}
}

func TestAKeptPageThatMovesStaysOneFile(t *testing.T) {
	host := newChanging(t, pagesOf(map[string]string{"/a": guide("socket pool"), "/b": guide("retry policy")}))
	s := newShelf(t)
	paths := s.add(pipeline.AddRequest{Sources: []string{host.URL + "/a", host.URL + "/b"}}).Pages
	host.becomes(pagesOf(map[string]string{"/a": "301 /new/a", "/b": "301 /new/b", "/new/a": guide("socket pool"), "/new/b": guide("retry policy", "a hook")}))
	s.wait(100)
	if entry := s.expect(from("socket pool"), pipeline.StatusCollected, "version 2"); entry.Path != paths[0].Path || entry.Reference.SourceURL != host.URL+"/new/a" || entry.Expired(s.now) {
		t.Errorf("by research: %s, %+v", entry.Path, entry.Reference.FrontMatter)
	}
	if page := s.add(pipeline.AddRequest{Sources: []string{host.URL + "/b"}}).Pages[0]; page.Path != paths[1].Path || page.Status != pipeline.PageUpdated {
		t.Errorf("by add: %+v", page)
	}
}

func TestAddNamesWhatItPassesOverAndPagesOfOneTitle(t *testing.T) {
	s, project := newShelf(t), t.TempDir()
	for name, content := range map[string]string{
		".gitignore": "private.md\n", "private.md": guide("payroll"), "logo.png": "",
		"a.html":      asHTML("Fastify", "<h1>Fastify</h1><h2>Hooks</h2><p>A hook runs before each request.</p>"),
		"routes.html": asHTML("Fastify", "<p>A route joins a path to a handler.</p>"),
	} {
		if err := os.WriteFile(filepath.Join(project, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if err := exec.Command("git", "init", "--quiet", project).Run(); err != nil {
		t.Skip("no git:", err)
	}
	report := s.add(pipeline.AddRequest{Sources: []string{project}})
	var got []string
	for _, page := range report.Pages {
		got = append(got, filepath.Base(page.Path))
	}
	for _, passed := range report.PassedOver {
		got = append(got, filepath.Base(passed.URL)+": "+passed.Reason)
	}
	want := []string{"fastify-hooks.md", "fastify-routes.md", ".git: it is hidden", ".gitignore: it is no document", "private.md: git ignores it", "logo.png: it is no document"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	if s.add(pipeline.AddRequest{Sources: []string{filepath.Join(project, "private.md")}}).Count(pipeline.PageAdded) != 1 {
		t.Error("a file that was named itself was not added")
	}
}

func TestAddKeepsOneEditionOfAFolder(t *testing.T) {
	s, project := newShelf(t), t.TempDir()
	for name := range strings.FieldsSeq("en/v1.9/api/paging en/v1.10/api/paging en/v1.10/cli/paging ja/v1.10/api/paging") {
		path := filepath.Join(project, name+".md")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte("# Cursors\n\nPass the cursor, says "+name), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	report := s.add(pipeline.AddRequest{Sources: []string{project}})
	var got []string
	for _, page := range report.Pages {
		got = append(got, strings.TrimPrefix(page.URL, "file://"+project)+" "+filepath.Base(page.Path))
	}
	if want := []string{"/en/v1.10/api/paging.md cursors-api-paging.md", "/en/v1.10/cli/paging.md cursors-cli-paging.md"}; !slices.Equal(got, want) || len(report.PassedOver) != 2 {
		t.Errorf("got %q, and passed over %v", got, report.PassedOver)
	}
}

func TestDeepRefreshesATopicRatherThanAKeptPageOfItsName(t *testing.T) {
	s := newShelf(t)
	source := s.publish("/a.md", guide("retry policy"))
	topic := s.expect(from("retry policy", source), pipeline.StatusCollected, "")
	s.publish("/a.md", guide("retry policy", "a hook"))
	s.add(pipeline.AddRequest{Sources: []string{source}})
	if entry := s.expect(pipeline.Request{Topic: "retry policy", Scope: pipeline.Deep}, pipeline.StatusCollected, "version 2"); entry.Path != topic.Path {
		t.Errorf("%s was refreshed", entry.Path)
	}
}

func TestAManualOfAHostThatIsNoLongerAllowedGivesThatCause(t *testing.T) {
	host, s := newChanging(t, pagesOf(map[string]string{"/docs/": guide("retry policy")})), newShelf(t)
	if _, err := s.researcher().Ask(t.Context(), pipeline.AskRequest{Question: "retry policy", Sites: []string{host.URL + "/docs/"}}); err != nil {
		t.Fatal(err)
	}
	s.config.AllowHosts = nil
	answer, err := s.researcher().Ask(t.Context(), pipeline.AskRequest{Question: "retry policy", In: []string{s.researcher().Manuals()[0].Name}})
	if err != nil || len(answer.Passages) > 0 || !strings.Contains(answer.Suggestion, "--allow-host") {
		t.Errorf("%+v, %v", answer, err)
	}
}

func TestPagesThatDifferByTheirQueryAreNamedByIt(t *testing.T) {
	host := newChanging(t, pagesOf(map[string]string{"/d/p": "# Cursors\n\nPass the cursor.\n"}))
	pages := newShelf(t).add(pipeline.AddRequest{Sources: []string{host.URL + "/d/p?version=2", host.URL + "/d/p?version=3"}}).Pages
	if got := filepath.Base(pages[1].Path); got != "cursors-p-version-3.md" {
		t.Error(got)
	}
}

func TestAPageThatIsReachedTwiceIsNotCalledPassedOver(t *testing.T) {
	host := newChanging(t, pagesOf(map[string]string{
		"/docs/": asHTML("Home", `<p>See <a href="a">this</a> and <a href="b">that</a>.</p>`), "/docs/a": guide("retry policy"), "/docs/b": "301 /docs/a",
	}))
	if report := newShelf(t).add(pipeline.AddRequest{Sources: []string{host.URL + "/docs/"}, Crawl: true}); len(report.Pages) != 2 || len(report.PassedOver) > 0 {
		t.Errorf("%+v", report)
	}
}
