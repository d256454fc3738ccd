package discover

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
)

func mixedProject() map[string]string {
	return map[string]string{
		"go.mod":           "module example.com/app\n\nrequire (\n\texample.com/go-yaml/v3 v3.1.0\n\texample.com/errors v0.9.1\n\texample.com/zorb v1.2.0\n)\n",
		"requirements.txt": "requests==2.31.0\nMarsh_Mallow==3.0.1\n",
		"package.json":     `{"dependencies":{"debug":"4.3.4","redis":"4.6.0","semver":"7.6.0","@acme/kit":"1.0.0"}}`,
		"sub/folder/a.txt": "",
	}
}

func TestWhichPackagesATopicMayMean(t *testing.T) {
	f := newFinder(t, Options{ProjectDir: filepath.Join(writeProject(t, mixedProject()), "sub", "folder")})
	for text, want := range map[string]string{
		"go context cancellation":          "",
		"OAuth 2.0 PKCE flow":              "",
		"connection pooling":               "",
		"rate limiting requests":           "",
		"python asyncio task cancellation": "",
		"python decorator arguments":       "",
		"redis persistence":                "",
		"postgresql advisory locks":        "",
		"django zorblike views":            "pypi:django@",
		"异步任务":                             "",
		"python retry logic":               "pypi:retry@??",
		"semver caret ranges":              "npm:semver@7.6.0??",
		"debug memory leaks":               "npm:debug@4.3.4??",
		"go errors wrapping":               "go:example.com/errors@v0.9.1??",
		"requests timeouts":                "pypi:requests@2.31.0",
		"marsh-mallow nested schemas":      "pypi:marsh_mallow@3.0.1",
		"node redis client in javascript":  "npm:redis@4.6.0",
		"go yaml struct tags":              "go:example.com/go-yaml/v3@v3.1.0",
		"retries with zorb":                "go:example.com/zorb@v1.2.0",
		"zorb.Dial()":                      "go:example.com/zorb@v1.2.0",
		"python zorb":                      "pypi:zorb@?",
		"example.com/zorb/sub options":     "go:example.com/zorb@v1.2.0",
		"example.com/zorb/v2":              "go:example.com/zorb/v2@",
		"@acme/kit themes":                 "npm:@acme/kit@1.0.0",
		"npm:debug@2.6.9 namespaces":       "npm:debug@2.6.9",
		"requests==2.0.0":                  "pypi:requests@2.0.0",
		"crates:time parsing":              "crates:time@",
		"npm left-pad":                     "npm:left-pad@?",
		"React hooks":                      "npm:react@",
		"frobnik crate":                    "crates:frobnik@?",
	} {
		var got []string
		topic := f.readTopic(Query{Question: question.Parse(text)})
		for _, c := range topic.packages {
			got = append(got, strings.ToLower(fmt.Sprintf("%s:%s@%s%s", c.Ecosystem, c.Name, c.Version, strings.Repeat("?", int(c.certainty)))))
		}
		if foldName(strings.Join(got, " ")) != foldName(want) || len(topic.unplaced) > 0 {
			t.Errorf("%q: got %q and %d guesses, want %q", text, got, len(topic.unplaced), want)
		}
	}
}

func TestPinnedFollowsTheProject(t *testing.T) {
	dir := writeProject(t, mixedProject())
	f := newFinder(t, Options{ProjectDir: dir})
	pinned := func(q Query) string {
		dependency, _ := f.Pinned(q)
		return dependency.Version
	}
	for topic, want := range map[string]string{"requests timeouts": "2.31.0", "debug memory leaks": "", "React hooks": "", "": ""} {
		if got := pinned(Query{Question: question.Parse(topic)}); got != want {
			t.Errorf("%q is pinned at %q, want %q", topic, got, want)
		}
	}
	writeFile(t, filepath.Join(dir, "requirements.txt"), "requests==2.32.1\n")
	if got := pinned(Query{Question: question.Parse("requests timeouts")}); got != "2.32.1" {
		t.Errorf("after an upgrade: %q", got)
	}
	if got := pinned(Query{Question: question.Parse("any words"), Package: &deps.Dependency{Ecosystem: deps.NPM, Name: "a", Version: "1.0.0"}}); got != "1.0.0" {
		t.Errorf("for a named package: %q", got)
	}
}

func TestANameCannotSteerAPathOrURL(t *testing.T) {
	s := newService(t)
	f := s.finder(t, nil, "npm", "pypi", "crates", "goproxy")
	for _, topic := range []string{"npm:../../x", "pypi:a/b", "crates:a%2f", "npm:a@../b", "go:example.com/../x", "npm:@a/b/c", "pypi:a#b", "npm:.", "npm:"} {
		remoteLeads(t, f, topic)
	}
	if asked := s.requests(); len(asked) > 0 {
		t.Errorf("asked for %s", asked[0].URL)
	}
}

func TestOfficialSources(t *testing.T) {
	f := newFinder(t, Options{Providers: []string{"official"}, ProjectDir: writeProject(t, map[string]string{"requirements.txt": "Django==4.2.7\nflask==1.0\n"})})
	for topic, want := range map[string][]string{
		"OAuth 2.0 PKCE flow":  {"/rfc7636.html||", "/rfc6749.html||"},
		"python json encoding": {"docs.python.org/3/||", "/rfc8259.html||"},
		"python django forms":  {"djangoproject.com/en/4.2/|4.2.7|"},
		"flask blueprints":     {"flask.palletsprojects.com/en/stable/||"},
		"k8s 探针":               {"kubernetes.io/docs/||"},
		"baking bread":         nil,
	} {
		wantLeads(t, remoteLeads(t, f, topic), want...)
	}
	mirrored := newFinder(t, Options{Providers: []string{"official"}, BaseURLs: map[string]string{"official": "https://mirror.test/"}})
	if leads := remoteLeads(t, mirrored, "Postgres advisory locks"); len(leads) != 1 || !leads[0].Site || !leads[0].Official ||
		leads[0].Subject != "Postgres" || leads[0].URL != "https://mirror.test/www.postgresql.org/docs/current/" {
		t.Errorf("got %+v", leads)
	}
}

func TestProvidersSayWhyNot(t *testing.T) {
	var warnings []string
	options := Options{
		Providers: []string{"local", "Brave", "searxng", "tavily", "npm", "pypi", "wikipeda"},
		BaseURLs:  map[string]string{"npm": "https://me:secret@npm.test", "pypi": "pypi.test"},
		Keys:      map[string]string{"tavily": "k"},
		Warn:      func(message string) { warnings = append(warnings, message) },
	}
	want := map[string]string{
		"man": "", "tavily": "", "npm": "", "brave": "needs REFSHELF_BRAVE_KEY", "searxng": "needs REFSHELF_SEARXNG_URL",
		"pypi": "REFSHELF_PYPI_URL must start with http:// or https://", "github": "not in the providers setting",
	}
	for _, info := range newFinder(t, options).Providers() {
		if reason, listed := want[info.Name]; listed && (info.Reason != reason || info.Enabled != (reason == "")) || strings.Contains(info.BaseURL, "secret") {
			t.Errorf("got %+v", info)
		}
	}
	if len(warnings) != 1 || !strings.Contains(warnings[0], "wikipeda") {
		t.Errorf("warned %q", warnings)
	}
	for _, info := range newFinder(t, Options{Offline: true}).Providers() {
		if info.Enabled == info.Remote {
			t.Errorf("offline: %+v", info)
		}
	}
}
