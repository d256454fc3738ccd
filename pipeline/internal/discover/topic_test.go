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
		"go.mod": "module example.com/app\n\nrequire (\n\texample.com/go-yaml/v3 v3.1.0\n\texample.com/errors v0.9.1\n\texample.com/zorb v1.2.0\n" +
			"\texample.com/jackc/pgx/v5 v5.7.0\n\texample.com/go-chi/chi/v5 v5.1.0\n\tgo.example.com/zap v1.27.0\n\texample.com/deep v1.0.0 // indirect\n)\n",
		"requirements.txt": "requests==2.31.0\nMarsh_Mallow==3.0.1\npydantic==2.9.0\npydantic-settings==2.5.0\npython-dateutil>=2\nPyJWT==2.9.0\n",
		"package.json": `{"dependencies":{"debug":"4.3.4","zorbly":"1.0.0","redis":"4.6.0","semver":"7.6.0","@acme/kit":"1.0.0","react":"18.3.1","@tanstack/react-query":"5.1.0",
			"drizzle-orm":"0.40.0","@quux/core":"1.0.0"},"devDependencies":{"drizzle-kit":"0.30.0","@types/react":"18.0.0"}}`,
		"sub/folder/a.txt": "",
	}
}

func TestWhichPackagesATopicMayMean(t *testing.T) {
	f := newFinder(t, Options{ProjectDir: filepath.Join(writeProject(t, mixedProject()), "sub", "folder")})
	for text, want := range map[string]string{
		"how do I change the zap log level at runtime":       "go:go.example.com/zap@v1.27.0",
		"react-query staleTime vs gcTime":                    "npm:@tanstack/react-query@5.1.0",
		"why does tanstack query refetch on focus":           "npm:@tanstack/react-query@5.1.0",
		"react query retries":                                "npm:@tanstack/react-query@5.1.0 npm:react@18.3.1",
		"react-query with React suspense":                    "npm:@tanstack/react-query@5.1.0 npm:react@18.3.1",
		"run a transaction with zorbly":                      "npm:zorbly@1.0.0",
		"drizzle upsert":                                     "npm:drizzle-orm@0.40.0",
		"drizzle-kit push":                                   "npm:drizzle-kit@0.30.0",
		"pgxpool max connections":                            "go:example.com/jackc/pgx/v5@v5.7.0",
		"migrate from pgx v4 to v5":                          "go:example.com/jackc/pgx/v5@v5.7.0",
		"chi: all middlewares must be defined before routes": "go:example.com/go-chi/chi/v5@v5.1.0",
		"pydantic-settings nested env variables delimiter":   "pypi:pydantic-settings@2.5.0",
		"pydantic_settings.BaseSettings":                     "pypi:pydantic-settings@2.5.0",
		"validate a list with pydantic":                      "pypi:pydantic@2.9.0",
		"parse a date with dateutil":                         "pypi:python-dateutil@>=2",
		"python jwt expiry":                                  "pypi:pyjwt@2.9.0",
		"what are quux's modules":                            "npm:@quux/core@1.0.0",
		"react-hook-form watch":                              "npm:react-hook-form@?",
		"go context cancellation":                            "",
		"OAuth 2.0 PKCE flow":                                "",
		"connection pooling":                                 "",
		"deep copy":                                          "",
		"python asyncio task cancellation":                   "",
		"python decorator arguments":                         "",
		"postgresql advisory locks":                          "",
		"异步任务":                                               "",
		"django frobnik views":                               "pypi:django@",
		"rate limiting requests":                             "pypi:requests@2.31.0?",
		"redis persistence":                                  "npm:redis@4.6.0?",
		"python retry logic":                                 "pypi:retry@?",
		"debug memory leaks":                                 "npm:debug@4.3.4?",
		"go errors wrapping":                                 "go:example.com/errors@v0.9.1?",
		"requests timeouts":                                  "pypi:requests@2.31.0",
		"marsh-mallow nested schemas":                        "pypi:marsh-mallow@3.0.1",
		"node redis client in javascript":                    "npm:redis@4.6.0",
		"go yaml struct tags":                                "go:example.com/go-yaml/v3@v3.1.0",
		"zorb.Dial()":                                        "go:example.com/zorb@v1.2.0",
		"python zorb":                                        "pypi:zorb@?",
		"example.com/zorb/sub options":                       "go:example.com/zorb@v1.2.0",
		"example.com/zorb/v2":                                "go:example.com/zorb/v2@",
		"@acme/kit themes":                                   "npm:@acme/kit@1.0.0",
		"npm:debug@2.6.9 namespaces":                         "npm:debug@2.6.9",
		"react@17 effects":                                   "npm:react@17.*",
		"requests==2.0.0":                                    "pypi:requests@2.0.0",
		"crates:time parsing":                                "crates:time@",
		"npm left-pad":                                       "npm:left-pad@?",
		"Vue slots":                                          "npm:vue@",
		"frobnik crate":                                      "crates:frobnik@?",
		"set the frobnik timeout":                            "go:frobnik@? npm:frobnik@? pypi:frobnik@? crates:frobnik@?",
	} {
		var got []string
		for _, c := range f.readTopic(Query{Question: question.Parse(text)}).packages {
			got = append(got, spell(c.Dependency)+strings.Repeat("?", int(c.certainty)))
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func spell(d deps.Dependency) string {
	return fmt.Sprintf("%s:%s@%s%s", d.Ecosystem, d.Name, d.Version, d.Range)
}

func TestParsePackage(t *testing.T) {
	files := mixedProject()
	files["node_modules/stray/package.json"], files["node_modules/stray/README.md"] = `{"name":"stray","version":"1.0.0"}`, "# Stray\n\nText."
	f := newFinder(t, Options{ProjectDir: writeProject(t, files), Providers: []string{"node"}})
	for spec, want := range map[string]string{
		"react-query": "npm:@tanstack/react-query@5.1.0", "pgx": "go:example.com/jackc/pgx/v5@v5.7.0", "debug": "npm:debug@4.3.4",
		"react@18": "npm:react@18.3.1", "react@17": "npm:react@17.*", "react@17.0.2": "npm:react@17.0.2", "react@latest": "npm:react@",
		"zap@1.20.0": "go:go.example.com/zap@v1.20.0", "npm:x": "npm:x@", "x==1": "pypi:x@1", "@a/b@1.2.3": "npm:@a/b@1.2.3",
		"example.com/zorb/sub": "go:example.com/zorb@v1.2.0", "flask": "pypi:flask@", "stray": "npm:stray@", "go": "go:@", "strings": "go:@",
		"nowhere": "as in npm:nowhere", "": "not a package's name", "npm:../x": "not a package's name", "react@new": "not a version",
	} {
		d, err := f.ParsePackage(t.Context(), spec)
		if err == nil && spell(d) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", spec, spell(d), err, want)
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
	for topic, want := range map[string]string{"requests timeouts": "2.31.0", "debug memory leaks": "", "Vue slots": "", "": ""} {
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
