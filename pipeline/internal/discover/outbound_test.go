package discover

import (
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
)

// privateProject has a private dependency of each kind, whose registry is own. Every public provider is at public.
func privateProject(t *testing.T) (f *Finder, public, own *service) {
	public, own = newService(t), newService(t)
	home := t.TempDir()
	writeFile(t, filepath.Join(home, ".npmrc"), "@corp:registry="+own.url+"/npm/\n"+strings.TrimPrefix(own.url, "http:")+"/npm/:_authToken=sesame\n")
	t.Setenv("NPM_CONFIG_USERCONFIG", filepath.Join(home, ".npmrc"))
	t.Setenv("GOPRIVATE", "git.corp.example")
	t.Setenv("GONOPROXY", "git.corp.example")
	return public.finder(t, map[string]string{
		"go.mod":             "module m\nrequire git.corp.example/team/quasar v1.0.0\n",
		"package.json":       `{"dependencies": {"@corp/nebula": "1.0.0", "pulsar-kit": "file:../kit", "api": "workspace:*", "zorb": "1.0.0"}}`,
		"requirements.txt":   "--index-url " + own.url + "/py/simple\ncorp_payroll_sdk==1.0\ndjango==5.0\n",
		"Cargo.toml":         "[dependencies]\nmagnetar = { version = '=1.0.0', registry = 'corp' }\n",
		".cargo/config.toml": "[registries.corp]\nindex = 'sparse+" + own.url + "/cargo/'\n",
	}, "goproxy", "pkgsite", "npm", "pypi", "crates", "docsrs", "searxng", "brave", "wikipedia", "stackexchange", "github"), public, own
}

// heard returns all that a service was asked.
func (s *service) heard() (all string) {
	for _, request := range s.requests() {
		address, _ := url.QueryUnescape(request.URL.String())
		all += strings.TrimSpace(address+" "+request.Header.Get("Authorization")) + "\n"
	}
	return all
}

func askRemotely(t *testing.T, f *Finder, q Query) []Lead {
	leads, _ := f.Official(t.Context(), q)
	more, _ := f.Background(t.Context(), q)
	return append(leads, more...)
}

func TestAPrivateNameGoesToItsOwnRegistryAlone(t *testing.T) {
	f, public, own := privateProject(t)
	own.on("/npm/@corp%2Fnebula", ok(`{"dist-tags":{"latest":"1.0.0"},"homepage":"https://wiki.test/","versions":{"1.0.0":{"dist":{"tarball":"$BASE/npm/n.tgz"}}}}`))
	own.on("/npm/n.tgz", ok(tarball("Nebula.")))
	own.on("/py/pypi/corp-payroll-sdk/1.0/json", ok(`{"info":{"version":"1.0","description":"Payroll."}}`))
	own.on("/cargo/config.json", ok(`{"dl":"$BASE/dl"}`))
	own.on("/dl/magnetar/1.0.0/download", ok(tarball("Magnetar.")))
	for topic, found := range map[string]int{
		"@corp/nebula": 1, "how do I retry with nebula": 1, "corp_payroll_sdk.Client timeouts": 1, "rust magnetar errors": 1, "crates:magnetar": 1,
		"git.corp.example/team/quasar": 0, "quasar retries in go": 0, "cannot clone https://git.corp.example/other/thing": 0, "@corp/unlisted setup": 0,
		"at run (node_modules/pulsar-kit/index.js)": 0, "npm:pulsar-kit": 0, "npm:corp-payroll-sdk": 0, "new CorpPayrollSdkClient fails": 0, "the Corp Payroll SDK": 1,
	} {
		q := Query{Question: question.Parse(topic)}
		if leads := askRemotely(t, f, q); len(leads) != found || public.heard() != "" {
			t.Fatalf("%q: %d leads, and the public services heard\n%s", topic, len(leads), public.heard())
		}
		sent, withheld := f.Disclosures(q)
		if strings.Contains(fmt.Sprint(sent), public.url) || !strings.Contains(withheld, "is private") {
			t.Errorf("%q: a dry run says %v, %q", topic, sent, withheld)
		}
	}
	if heard := own.heard(); !strings.Contains(heard, "/npm/n.tgz Bearer sesame\n") || !strings.Contains(heard, "/cargo/config.json\n") {
		t.Errorf("the token goes to its registry and no further, but:\n%s", heard)
	}
	if !f.HoldsPrivateName(Query{Question: question.Parse("zorb with pulsar"), Package: &deps.Dependency{Ecosystem: deps.NPM, Name: "zorb"}}) {
		t.Error("a private name beside a public package is not seen")
	}
	// A worker on another machine has only the request.
	elsewhere := public.finder(t, nil, "npm", "wikipedia")
	askRemotely(t, elsewhere, Query{Question: question.Parse("pulsar-kit retries"), Package: &deps.Dependency{Ecosystem: deps.NPM, Name: "pulsar-kit", Private: true}})
	if public.heard() != "" {
		t.Errorf("a worker sent %s", public.heard())
	}
}

func TestWhatMayLeave(t *testing.T) {
	for _, c := range []struct {
		topic   string
		derived bool
		pkg     *deps.Dependency
		want    string
	}{
		{topic: "REST api pagination", want: "searxng brave wikipedia stackexchange github"},
		{topic: "django migrations", want: "searxng brave wikipedia stackexchange github"},
		{topic: "zorb timeouts", want: "npm searxng brave wikipedia stackexchange github"},
		{topic: "zorb", pkg: &deps.Dependency{Ecosystem: deps.NPM, Name: "zorb", Version: "1.0.0"}, want: "npm"},
		{topic: "zorb", derived: true, want: "npm"},
		{topic: "zorb acme_ledger", derived: true, want: "npm"},
		{topic: "acme_ledger", derived: true},
		{topic: "npm:ledgerlib", derived: true},
		{topic: "工资系统", derived: true},
		{topic: "OAuth 2.0 PKCE flow", derived: true, want: "searxng brave wikipedia stackexchange github"},
	} {
		f, public, _ := privateProject(t)
		q := Query{Question: question.Parse(c.topic), Derived: c.derived, Package: c.pkg}
		var told []string
		sent, _ := f.Disclosures(q)
		for _, d := range sent {
			if strings.HasPrefix(d.To, public.url) {
				told = append(told, d.Provider)
			}
		}
		// Each provider answers 404 to its first request, and is asked no more.
		if askRemotely(t, f, q); strings.Join(told, " ") != c.want || len(public.requests()) != len(told) || strings.Contains(public.heard(), "ledger") {
			t.Errorf("%q: a dry run names %v, want %s; heard\n%s", c.topic, told, c.want, public.heard())
		}
	}
}

func TestALargeArchiveIsRead(t *testing.T) {
	s := newService(t)
	s.on("/zorb", ok(`{"dist-tags":{"latest":"1.0.0"},"readme":"Cut short","versions":{"1.0.0":{"dist":{"tarball":"$BASE/z.tgz"}}}}`))
	s.on("/z.tgz", ok(tarball("Whole.", [2]string{"package/zorb.wasm", strings.Repeat("\x00", 25<<20)})))
	wantLeads(t, remoteLeads(t, s.finder(t, nil, "npm"), "npm:zorb"), "/zorb/1.0.0|1.0.0|Whole.")
}

func TestACachedManualNeedsNoArchive(t *testing.T) {
	s := newService(t)
	s.on("/zorb", ok(`{"dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"dist":{"tarball":"$BASE/z.tgz"}}}}`))
	s.on("/z.tgz", ok(tarball("Whole.")))
	leads := remoteLeads(t, newFinder(t, Options{Providers: []string{"npm"}, BaseURLs: map[string]string{"npm": s.url}, Cached: func(Lead) bool { return true }}), "npm:zorb")
	if strings.Contains(s.heard(), "z.tgz") {
		t.Error("the archive was downloaded")
	}
	wantLeads(t, leads, "/zorb/1.0.0|1.0.0|Whole.") // The manual may be gone by the time it is opened.
}
