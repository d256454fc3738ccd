package fetch

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/sanitize/trust"
)

// Every client here has the world's resolver and dialer, so no socket is opened to any address named.

func TestAddressesInAnySpellingAreRejectedAtEveryHop(t *testing.T) {
	w := newWorld(t)
	var logged []string
	c := w.client(t, Options{Log: func(line string) { logged = append(logged, line) }})
	hosts := []string{
		"127.0.0.1", "127.1", "2130706433", "0x7f000001", "0177.0.0.1", "0x7f.0.0.1.", "１２７.０.０.１", "0", "192.0.2.7",
		"[::1]", "[::ffff:10.0.0.1]", "[fe80::1]", "[2001:db8::1]", "localhost", "App.Localhost.", "docs.test@10.0.0.1", "hidden.onion",
	}
	for i, host := range hosts {
		target := "http://" + host + "/secret"
		w.redirect(fmt.Sprint("/redirect/", i), target)
		w.page(fmt.Sprint("/refresh/", i), "text/html; charset=utf-8", refreshPage(target))
		for _, source := range []string{target, fmt.Sprint("http://docs.test/redirect/", i), fmt.Sprint("http://docs.test/refresh/", i)} {
			mustFail(t, c, Request{URL: source}, Rejected, "Tier 1 (reject)")
		}
	}
	if w.requests("/secret") > 0 || w.count(&w.dialled, publicAddress) != len(w.dialled) {
		t.Errorf("dialled %v", w.dialled)
	}
	if len(logged) != 3*len(hosts) || logged[0] != "Rejected source: http://127.0.0.1/secret — Tier 1 (reject)" {
		t.Errorf("logged %q", logged)
	}
}

func TestNamesOfPrivateAddressesAreRejectedAtConnectTime(t *testing.T) {
	w := newWorld(t)
	c := w.client(t, Options{Policy: policy(t, trust.OverridesFile, "*.inside.test trusted")})
	for i, address := range []string{
		"127.0.0.2", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "0.1.2.3", "224.0.0.1", "255.255.255.255",
		"::1", "::", "fd00::1", "fe80::1%eth0", "fec0::1", "::ffff:127.0.0.1", "::10.0.0.1", "64:ff9b::a00:1", "2002:c0a8:101::1", "2001::1",
	} {
		host := fmt.Sprintf("h%d.inside.test", i)
		w.names[host] = []string{address}
		w.redirect(fmt.Sprint("/redirect/", i), "http://"+host+"/")
		w.page(fmt.Sprint("/refresh/", i), "text/html", refreshPage("http://"+host+"/"))
		for _, source := range []string{"http://" + host, fmt.Sprint("http://docs.test/redirect/", i), fmt.Sprint("http://docs.test/refresh/", i)} {
			if failure := mustFail(t, c, Request{URL: source}, Rejected, "private"); !strings.Contains(failure.Suggestion(), "--allow-host "+host) {
				t.Errorf("suggestion %q", failure.Suggestion())
			}
		}
		request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, "http://"+host, nil)
		if response, err := c.Transport().RoundTrip(request); err == nil {
			response.Body.Close()
			t.Errorf("the bare transport reached %s", address)
		}
	}
	w.names["mixed.test"] = []string{"10.0.0.1", publicAddress}
	mustFail(t, c, Request{URL: "http://mixed.test/"}, NotFound, "404")
	if w.count(&w.dialled, publicAddress) != len(w.dialled) {
		t.Errorf("dialled %v", w.dialled)
	}
}

func TestAllowHost(t *testing.T) {
	w := newWorld(t)
	w.names["wiki.test"], w.names["blocked.test"] = []string{"10.0.0.1"}, []string{"10.0.0.2"}
	w.page("/page", "text/plain", "ok")
	w.redirect("/away", "http://127.0.0.1:9/page")
	c := w.client(t, Options{
		AllowHosts: []string{"127.0.0.1:8000", "Wiki.Test", "::1", "http://localhost:3000/", "blocked.test"},
		Policy:     policy(t, trust.BlockedFile, "blocked.test"),
	})
	for _, host := range []string{"127.0.0.1:8000", "wiki.test", "wiki.test:81", "[::1]:82", "localhost:3000"} {
		if got := mustGet(t, c, Request{URL: "http://" + host + "/page"}); got.Tier != trust.Trusted {
			t.Errorf("%s is %s", host, got.Tier)
		}
	}
	for _, source := range []string{"127.0.0.1:8001/page", "localhost/page", "127.0.0.1:8000/away", "blocked.test/page"} {
		mustFail(t, c, Request{URL: "http://" + source}, Rejected, "")
	}
}

func TestAConfiguredHostIsOpenForThatRequestAlone(t *testing.T) {
	w := newWorld(t)
	w.names["search.test"] = []string{"10.0.0.1"}
	w.page("/page", "text/plain", "ok")
	w.redirect("/away", "http://search.test:81/page")
	c := w.client(t, Options{})
	mustGet(t, c, Request{URL: "http://search.test/page", Configured: true})
	mustFail(t, c, Request{URL: "http://search.test/page"}, Rejected, "private")
	mustFail(t, c, Request{URL: "http://search.test/away", Configured: true}, Rejected, "private")
}

func TestTheTierIsThatOfTheLastHop(t *testing.T) {
	w := newWorld(t)
	w.redirect("short.test/x", "http://PasteBin.com./raw/1")
	w.page("/raw/1", "text/plain", "ok")
	if got := mustGet(t, w.client(t, Options{}), Request{URL: "http://short.test/x"}); got.Tier != trust.HighRisk {
		t.Errorf("tier %s", got.Tier)
	}
}

func TestAProxiedNameIsNotResolvedHere(t *testing.T) {
	w := newWorld(t)
	w.names["proxy.test"], w.names["direct.test"] = []string{"10.0.0.1"}, []string{"10.0.0.2"}
	w.HandleFunc("/page", func(rw http.ResponseWriter, r *http.Request) { fmt.Fprint(rw, r.RequestURI) })
	t.Setenv("HTTP_PROXY", "http://proxy.test:3128")
	t.Setenv("http_proxy", "http://proxy.test:3128")
	t.Setenv("NO_PROXY", "direct.test")
	t.Setenv("no_proxy", "direct.test")
	c := New(Options{Resolver: w, Dial: w.dial, RDAPBase: "off"})
	defer c.Close()
	if got := mustGet(t, c, Request{URL: "http://docs.test/page"}); string(got.Body) != "http://docs.test/page" {
		t.Errorf("the proxy saw %q", got.Body)
	}
	if slices.Contains(w.resolved, "docs.test") {
		t.Error("resolved a proxied name")
	}
	for _, host := range []string{"direct.test", "10.0.0.3", "app.localhost"} {
		mustFail(t, c, Request{URL: "http://" + host + "/page"}, Rejected, "")
	}
	w.server.Close()
	mustFail(t, c, Request{URL: "http://docs.test/page"}, Unreachable, "the proxy cannot be reached")
}

func TestSecretsStayWithTheirHost(t *testing.T) {
	w := newWorld(t)
	w.HandleFunc("/echo", func(rw http.ResponseWriter, r *http.Request) {
		fmt.Fprint(rw, r.Header.Get("X-Private"), "|", r.Header.Get("X-Key"), "|", r.Header.Get("Authorization"))
	})
	w.HandleFunc("/go", func(rw http.ResponseWriter, r *http.Request) {
		http.Redirect(rw, r, r.FormValue("to"), http.StatusTemporaryRedirect)
	})
	var debug strings.Builder
	c := w.client(t, Options{
		Headers: map[string]http.Header{"Wiki.test": {"x-private": {"p"}}},
		Debug:   func(line string) { debug.WriteString(line) },
	})
	key := http.Header{"X-Key": {"k"}}
	for to, want := range map[string]string{
		"/echo": "p|k|Basic bWU6c2VjcmV0", "http://other.test/echo": "||", "http://sub.wiki.test/echo": "||", "http://wiki.test:81/echo": "||",
	} {
		got := mustGet(t, c, Request{URL: "http://me:secret@wiki.test/go?to=" + url.QueryEscape(to), Header: key})
		if string(got.Body) != want || strings.Contains(got.URL, "secret") {
			t.Errorf("%s saw %q, want %q", got.URL, got.Body, want)
		}
	}
	post := Request{URL: "http://wiki.test/go?key=secret&to=http://other.test/echo", API: true, Method: http.MethodPost, Body: []byte("{}")}
	if failure := mustFail(t, c, post, Refused, "another host"); strings.Contains(failure.Error()+debug.String(), "secret") {
		t.Errorf("a secret in %v or %s", failure, &debug)
	}
}

func TestOfflineSendsNothing(t *testing.T) {
	w := newWorld(t)
	c := w.client(t, Options{Offline: true, AllowHosts: []string{"docs.test"}})
	mustFail(t, c, Request{URL: "http://docs.test/"}, Offline, "offline")
	if c.Sitemaps(t.Context(), "http://docs.test") != nil || len(w.resolved)+len(w.dialled) > 0 {
		t.Errorf("resolved %v, dialled %v", w.resolved, w.dialled)
	}
	mustGet(t, c, Request{URL: "guard_test.go"})
}
