package discover

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

func TestWikipedia(t *testing.T) {
	s := newService(t)
	s.on("/robots.txt", ok("User-agent: *\nDisallow: /w/"))
	s.on("/w/rest.php/v1/search/page", ok(`{"pages":[{"key":"Spider","title":"Spider","excerpt":"a <span>web</span> is a cache of flies","description":null},
		{"key":"Web_cache","title":"Web cache","excerpt":"","description":null}]}`))
	s.on("/wiki/Web_cache", ok("<p>The article.</p>", "Content-Type", "text/html"))
	leads := remoteLeads(t, s.finder(t, nil, "wikipedia"), "web caching")
	if wantLeads(t, leads, "/wiki/Web_cache||The article."); len(leads) == 1 && (leads[0].Tier != trust.Normal || leads[0].Official) {
		t.Errorf("got %+v", leads[0])
	}
	for topic, want := range map[string]string{"web caching": "en", "HTTP 缓存": "zh", "キャッシュ制御": "ja"} {
		if got := wikipediaEdition(topic); got != want {
			t.Errorf("%s: edition %s", topic, got)
		}
	}
}

func TestStackExchange(t *testing.T) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	_, _ = io.WriteString(zipper, `{"items":[{"question_id":7,"title":"Cache &amp; stampede","link":"https://stackoverflow.com/questions/7/x","score":3}],"has_more":true,"backoff":600}`)
	zipper.Close()
	s := newService(t)
	s.on("/2.3/search/advanced", ok(`{"items":[{"question_id":1,"title":"Unrelated","link":"https://stackoverflow.com/questions/1"}],"has_more":true}`), ok(packed.String()))
	s.on("/2.3/questions/7/answers", ok(`{"items":[{"question_id":7,"answer_id":70,"score":9,"body":"<p>Popular.</p>"},
		{"question_id":7,"answer_id":71,"score":2,"is_accepted":true,"body":"<p>Accepted.</p>","owner":{"display_name":"user&#39;1"},"content_license":"CC BY-SA 4.0"},
		{"question_id":7,"answer_id":72,"score":-1,"body":"<p>Wrong.</p>"}],"quota_remaining":298}`))
	f := s.finder(t, nil, "stackexchange")
	leads := remoteLeads(t, f, "cache stampede")
	wantLeads(t, leads, "https://stackoverflow.com/a/71||Accepted.", "https://stackoverflow.com/a/70||Popular.")
	if len(leads) > 0 && leads[0].Title != "Cache & stampede (answer by user'1, CC BY-SA 4.0)" {
		t.Errorf("title %q", leads[0].Title)
	}
	if second := s.requests()[1].URL.Query(); second.Get("page") != "2" || second.Get("site") != "stackoverflow" || second.Get("key") != "secret-key" {
		t.Errorf("asked %v", second)
	}
	if _, failures := remote(t, f, "cache stampede"); len(failures) != 1 || len(s.requests()) != 3 {
		t.Errorf("backoff was ignored: %v", failures)
	}
}

func TestGitHubIssues(t *testing.T) {
	s := newService(t)
	s.on("/zorb", ok(`{"dist-tags":{"latest":"1.0.0"},"readme":"Zorb.","repository":"github:acme/zorb"}`))
	s.on("/search/issues", ok(`{"total_count":11,"items":[{"html_url":"https://github.com/acme/zorb/issues/1","title":"Unrelated","body":"B"}]}`),
		ok(`{"total_count":11,"items":[{"html_url":"https://github.com/acme/zorb/issues/2","title":"Timeout is ignored","body":"Set it twice.","state":"open"},
		{"html_url":"https://github.com/acme/zorb/issues/3","title":"Timeout","body":null},{"html_url":"file:///etc/hosts","title":"Timeout","body":"B"}]}`))
	wantLeads(t, remoteLeads(t, s.finder(t, map[string]string{"package.json": `{"dependencies":{"zorb":"^1"}}`}, "npm", "github"), "zorb timeouts"),
		"/zorb/1.0.0|1.0.0|", "/issues/2||# Timeout is ignored (open issue)\n\nSet it twice.")
	last := s.requests()[len(s.requests())-1]
	if last.FormValue("q") != "zorb timeouts is:issue repo:acme/zorb" || last.Header.Get("Authorization") != "Bearer secret-key" ||
		last.Header.Get("X-GitHub-Api-Version") == "" || last.Header.Get("Accept") != "application/vnd.github+json" {
		t.Errorf("asked %s with %v", last.URL, last.Header)
	}
}

func TestGitHubFollowsAMovedRepository(t *testing.T) {
	for _, stale := range []answer{{status: 422}, ok(`{"total_count":0,"items":[]}`)} {
		s := newService(t)
		s.on("/zorb", ok(`{"dist-tags":{"latest":"1.0.0"},"readme":"Zorb.","repository":"github:old/zorb"}`))
		s.on("/repos/old/zorb", answer{301, "", []string{"Location", "/repositories/7"}})
		s.on("/repositories/7", ok(`{"full_name":"new/zorb"}`))
		s.on("/search/issues", stale, ok(`{"total_count":1,"items":[{"html_url":"https://github.com/new/zorb/issues/2","title":"Timeout","body":"B"}]}`))
		wantLeads(t, remoteLeads(t, s.finder(t, nil, "npm", "github"), "npm:zorb timeouts"), "/zorb/1.0.0|1.0.0|", "/issues/2||B")
		if last := s.requests()[len(s.requests())-1]; last.FormValue("q") != "zorb timeouts is:issue repo:new/zorb" {
			t.Errorf("asked %s", last.URL)
		}
	}
}

func TestOurOwnPaceIsNoFault(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pace, start := pacer{interval: time.Second}, time.Now()
		var group sync.WaitGroup
		for range 88 {
			group.Go(func() {
				if err := pace.wait(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
		if group.Wait(); time.Since(start) != 87*time.Second {
			t.Errorf("88 turns took %s on the test's clock", time.Since(start))
		}
	})
}

func TestWebSearch(t *testing.T) {
	const first = `[{"url":"https://blog.test/a#x","title":"A"},{"url":"file:///etc/hosts"},{"url":"http://10.0.0.1/"},{"url":"https://pastebin.com/x"}]`
	const second = `[{"url":"https://blog.test/a"},{"url":"https://blog.test/b"}]`
	s := newService(t)
	s.on("GET /search", ok(`{"results":`+first+`,"unresponsive_engines":[["bing","timeout"]]}`), ok(`{"results":`+second+`}`))
	s.on("/res/v1/web/search", ok(`{"query":{"more_results_available":true},"web":{"results":`+first+`}}`), ok(`{"query":{},"web":{"results":`+second+`}}`))
	s.HandleFunc("POST /search", func(w http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); strings.Contains(string(body), `"query":"cache stampede"`) && r.Header.Get("Authorization") == "Bearer secret-key" {
			fmt.Fprint(w, `{"results":`+second+`}`)
		}
	})
	for _, name := range []string{"searxng", "brave", "tavily"} {
		wantLeads(t, remoteLeads(t, s.finder(t, nil, name), "cache stampede"), "https://blog.test/a||", "https://blog.test/b||")
	}
	asked := s.requests()
	if len(asked) != 5 || asked[1].FormValue("pageno") != "2" || asked[1].FormValue("format") != "json" ||
		asked[3].FormValue("offset") != "1" || asked[3].Header.Get("X-Subscription-Token") != "secret-key" {
		t.Errorf("%d requests, the second %s", len(asked), asked[1].URL)
	}
}

// topicFor gives a topic on which a provider is asked.
func topicFor(provider string) string {
	topic, isRegistry := map[string]string{"npm": "npm:zorb", "pypi": "pypi:zorb", "crates": "crates:zorb", "goproxy": "example.com/zorb"}[provider]
	if isRegistry {
		return topic
	}
	return "cache stampede"
}

func TestEmptyAndRefusingAnswers(t *testing.T) {
	t.Setenv("GONOPROXY", "none.test")
	type replyCase struct {
		provider string
		answer   answer
		failure  string
		rests    bool // and is not asked again
	}
	inAnHour := fmt.Sprint(time.Now().Add(time.Hour).Unix())
	cases := []replyCase{
		{"wikipedia", ok(`{"pages":[]}`), "", false},
		{"stackexchange", ok(`{"items":[],"has_more":false,"quota_remaining":5}`), "", false},
		{"github", ok(`{"total_count":0,"incomplete_results":false,"items":[]}`), "", false},
		{"searxng", ok(`{"results":[],"unresponsive_engines":[]}`), "", false},
		{"brave", ok(`{"query":{}}`), "", false},
		{"tavily", ok(`{"results":[]}`), "", false},
		{"npm", answer{status: 404}, "", false},
		{"pypi", answer{status: 404}, "", false},
		{"crates", answer{404, `{"errors":[{"detail":"Not Found"}]}`, nil}, "", false},
		{"goproxy", answer{status: 410}, "", false},
		{"stackexchange", ok(`{"items":[],"quota_remaining":0}`), "", true},
		{"stackexchange", answer{400, `{"error_id":502,"error_name":"throttle_violation","error_message":"more requests available in 7200 seconds"}`, nil}, "2h0m0s", true},
		{"github", answer{403, `{"message":"limit"}`, []string{"x-ratelimit-remaining", "0", "x-ratelimit-reset", inAnHour}}, "rate limit", true},
		{"github", answer{403, `{"message":"secondary"}`, nil}, "1m0s", true},
		{"github", answer{status: 401}, "REFSHELF_GITHUB_KEY", false},
		{"searxng", answer{status: 403}, "search.formats", false},
		{"searxng", answer{status: 429}, "pass_ip", false},
		{"searxng", ok(`{"results":[],"unresponsive_engines":[["bing","timeout"]]}`), "did not answer", false},
		{"brave", answer{422, `{"error":{"code":"SUBSCRIPTION_TOKEN_INVALID"}}`, nil}, "REFSHELF_BRAVE_KEY", false},
		{"brave", answer{429, `{"error":{"code":"QUOTA_LIMITED"}}`, []string{"X-RateLimit-Remaining", "1, 0", "X-RateLimit-Reset", "1, 3600"}}, "1h0m0s", true},
		{"tavily", answer{401, `{"detail":{"error":"bad secret-key"}}`, nil}, "REFSHELF_TAVILY_KEY", false},
		{"tavily", answer{status: 432}, "rate limit", true},
	}
	for _, provider := range []string{"wikipedia", "stackexchange", "github", "searxng", "brave", "tavily", "npm", "pypi", "crates", "goproxy"} {
		cases = append(cases,
			replyCase{provider, answer{500, "<html>secret-key</html>", nil}, "500", false},
			replyCase{provider, ok("<html>Sign in</html>"), "not the JSON expected", false},
			replyCase{provider, answer{429, "", []string{"Retry-After", "3600"}}, " ", true})
	}
	for _, test := range cases {
		s := newService(t)
		s.on("/", test.answer)
		f := s.finder(t, nil, test.provider)
		leads, failures := remote(t, f, topicFor(test.provider))
		message := fmt.Sprint(failures)
		if len(leads) > 0 || (len(failures) == 0) != (test.failure == "") || !strings.Contains(message, test.failure) || strings.Contains(message, "secret-key") {
			t.Errorf("%s, %v: %d leads, failures %s", test.provider, test.answer, len(leads), message)
		}
		if asked := len(s.requests()); test.rests {
			if _, failures = remote(t, f, topicFor(test.provider)); len(s.requests()) > asked || len(failures) != 1 || fetch.KindOf(failures[0].Err) != fetch.Unreachable {
				t.Errorf("%s, %v: asked again, with %v", test.provider, test.answer, failures)
			}
		}
	}
}

func TestOneFailureLeavesTheOthers(t *testing.T) {
	s := newService(t)
	s.on("/search", ok(`{"results":[{"url":"https://blog.test/a"}]}`))
	f := newFinder(t, Options{Providers: []string{"searxng", "wikipedia"}, BaseURLs: map[string]string{"searxng": s.url + "/search", "wikipedia": "http://down.test"}})
	leads, failures := remote(t, f, "cache stampede")
	if wantLeads(t, leads, "/a||"); len(failures) != 1 || failures[0].Provider != "wikipedia" || !strings.Contains(failures[0].Err.Error(), "network") {
		t.Errorf("failures %v", failures)
	}
}

func TestATopicIsNoSearchOperator(t *testing.T) {
	got := (search{text: `repo:a/b "std::move" NOT --force ` + strings.Repeat("x", 50)}).query(50)
	if got != "repo a/b std::move not force" {
		t.Errorf("got %q", got)
	}
}
