package fetch

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/refshelf/refshelf/sanitize/trust"
)

func TestDomainAge(t *testing.T) {
	w := newWorld(t)
	w.page("/page", "text/plain", "ok")
	w.page("rdap.test/dns.json", "application/json", `{"services":[[["com","net"],["http://rdap.test/v1/"]]]}`)
	for domain, date := range map[string]string{"young.com": "2026-05-22T10:00:00Z", "old.com": "2020-01-02T00:00:00.0+0100"} {
		w.page("rdap.test/v1/domain/"+domain, "application/rdap+json", fmt.Sprintf(
			`{"events":[{"eventAction":"last changed","eventDate":"2026-05-30T00:00:00Z"},{"eventAction":"registration","eventDate":%q}]}`, date))
	}
	w.page("rdap.test/v1/domain/quiet.com", "application/rdap+json", `{"events":[]}`)
	w.HandleFunc("rdap.test/v1/domain/broken.com", func(rw http.ResponseWriter, _ *http.Request) { rw.WriteHeader(http.StatusTooManyRequests) })
	options := Options{RDAPBase: "http://rdap.test", CacheDir: t.TempDir(), Now: func() time.Time { return time.Date(2026, 6, 1, 0, 0, 0, 0, time.UTC) }}

	for range 2 {
		c := w.client(t, options)
		for host, want := range map[string]string{
			"docs.young.com": "caution domain registered 10 days ago", "www.young.com": "caution", "old.com": "normal domain registered 2020-01-02",
			"quiet.com": "normal domain age unknown", "missing.com": "normal domain age unknown", "broken.com": "normal domain age unknown",
			"unlisted.io": "normal domain age unknown", "pastebin.com": "high-risk",
		} {
			got := mustGet(t, c, Request{URL: "http://" + host + "/page"})
			if verdict := string(got.Tier) + " " + got.TierReason; !strings.HasPrefix(verdict, want) {
				t.Errorf("%s: %s, want %s", host, verdict, want)
			}
		}
		if verdict, err := c.Check(t.Context(), "http://young.com/unasked"); verdict.Tier != trust.Caution || err != nil {
			t.Errorf("Check = %v, %v", verdict, err)
		}
	}
	for part, want := range map[string]int{"dns.json": 1, "domain/young": 1, "domain/missing": 1, "domain/broken": 2, "domain/pastebin": 0, "unasked": 0} {
		if got := w.requests(part); got != want {
			t.Errorf("%d requests for %s in two runs, want %d", got, part, want)
		}
	}
}

func TestPrivateNamesAreNotToldToARegistry(t *testing.T) {
	for domain, want := range map[string]bool{"corp.internal": false, "docs.test": false, "example.com": false, "some.co.uk": true} {
		if inPublicRegistry(domain) != want {
			t.Errorf("inPublicRegistry(%s) = %v", domain, !want)
		}
	}
}
