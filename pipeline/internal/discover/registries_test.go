package discover

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/question"
)

func tarball(readme string, more ...[2]string) string {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	archive := tar.NewWriter(zipper)
	for _, file := range append(more, [2]string{"package/lib/README.md", "inner"}, [2]string{"package/README.md", readme}) {
		_ = archive.WriteHeader(&tar.Header{Name: file[0], Size: int64(len(file[1]))})
		_, _ = io.WriteString(archive, file[1])
	}
	archive.Close()
	zipper.Close()
	return packed.String()
}

func moduleZip(prefix string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{"zorb.go": "// Package zorb is " + prefix + ".\npackage zorb\n", "sub/sub.go": "// Package sub.\npackage sub\n"} {
		file, _ := archive.Create(prefix + "/" + name)
		_, _ = io.WriteString(file, text)
	}
	archive.Close()
	return packed.String()
}

func TestNPM(t *testing.T) {
	s := newService(t)
	s.on("/zorb", ok(`{"dist-tags":{"latest":"2.0.0"},"readme":"Zorb 2 retries.","homepage":"https://zorb.test/#readme",
		"repository":{"url":"git+ssh://git@github.com/acme/zorb.git"},"versions":{"1.0.0":{"dist":{"tarball":"$BASE/zorb-1.0.0.tgz"}},"0.1.0":{"homepage":[]}}}`))
	s.on("/zorb-1.0.0.tgz", ok(tarball("Zorb 1 retries.")))
	s.on("/zorb/1.5.0", ok(`{"version":"2.0.0","readme":"A mirror that ignores the version."}`))
	s.on("/@acme%2Fkit", ok(`{"dist-tags":{"latest":"1.0.0"},"versions":{},"readme":"Kit.","homepage":"https://github.com/acme/kit#readme","repository":"acme/kit"}`))
	latest := remoteLeads(t, s.finder(t, nil, "npm"), "npm zorb retries")
	wantLeads(t, latest, "/zorb/2.0.0|2.0.0|Zorb 2", "https://zorb.test/||")
	if len(latest) == 2 && (!latest[1].Site || latest[0].Subject != "npm zorb" || strings.Join(latest[0].OwnRepos, "") != "acme/zorb") {
		t.Errorf("got %+v", latest)
	}
	pinned := func(version string) []Lead {
		return remoteLeads(t, s.finder(t, map[string]string{"package.json": `{"dependencies":{"zorb":"` + version + `"}}`}, "npm"), "zorb retries")
	}
	wantLeads(t, pinned("1.0.0"), "/zorb/1.0.0|1.0.0|Zorb 1", "https://zorb.test/||")
	wantLeads(t, pinned("^1"), "/zorb/1.0.0|1.0.0|Zorb 1", "https://zorb.test/||")
	wantLeads(t, pinned("^7"))
	wantLeads(t, pinned("0.1.0"), "https://zorb.test/||")
	wantLeads(t, pinned("1.5.0"))
	wantLeads(t, pinned("9.9.9"))
	wantLeads(t, remoteLeads(t, s.finder(t, nil, "npm"), "@acme/kit"), "kit/1.0.0|1.0.0|Kit.")
}

func TestTheNPMRegistryIsTheUsersOwn(t *testing.T) {
	s := newService(t)
	s.on("/", ok(`{"dist-tags":{"latest":"1.0.0"},"readme":"Found."}`))
	t.Setenv("npm_config_registry", s.url+"/")
	t.Setenv("NPM_CONFIG_USERCONFIG", t.TempDir())
	project := writeProject(t, map[string]string{"package.json": "{}", ".npmrc": "@acme:registry = " + newService(t).url + "\r\n"})
	f := newFinder(t, Options{Providers: []string{"npm"}, ProjectDir: project})
	wantLeads(t, remoteLeads(t, f, "npm:zorb"), "/zorb/1.0.0|1.0.0|Found.")
	if _, failures := remote(t, f, "@acme/kit"); len(failures) != 1 || !strings.Contains(failures[0].Err.Error(), "Rejected") {
		t.Errorf("a project's .npmrc opened a private address: %v", failures)
	}
}

func TestPyPI(t *testing.T) {
	s := newService(t)
	s.on("/pypi/zorb/json", ok(`{"info":{"version":"2.0","summary":"S","description":"Zorb 2 retries.","description_content_type":null,"home_page":null,
		"project_urls":{"Source":"https://github.com/acme/zorb","Docs: RTD":"https://docs.zorb.test/en/index.html","Homepage":"https://zorb.test"}},
		"releases":{"1.0":[{}],"1.5":[{"yanked":true}],"2.0":[{}]}}`))
	s.on("/pypi/zorb/1.0/json", ok(`{"info":{"version":"1.0.0","description":"Zorb 1.","description_content_type":"text/markdown; variant=GFM","project_urls":null}}`))
	wantLeads(t, remoteLeads(t, s.finder(t, map[string]string{"requirements.txt": "zorb<2"}, "pypi"), "zorb retries"), "/project/zorb/1.0.0/|1.0.0|Zorb 1")
	wantLeads(t, remoteLeads(t, s.finder(t, nil, "pypi"), "python zorb retries"), "/project/zorb/2.0/|2.0|Zorb 2", "https://docs.zorb.test/en/||")
	wantLeads(t, remoteLeads(t, s.finder(t, map[string]string{"requirements.txt": "zorb==1.0"}, "pypi"), "zorb retries"), "/project/zorb/1.0/|1.0|Zorb 1")
	wantLeads(t, remoteLeads(t, s.finder(t, map[string]string{"requirements.txt": "zorb==1.1"}, "pypi"), "zorb retries"))
}

func wheel(version string) string {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for name, text := range map[string]string{"zorb-" + version + ".dist-info/METADATA": "Name: zorb\n\nZorb.", "zorb/__init__.py": "def dial():\n    \"\"\"Dials " + version + ".\"\"\"\n"} {
		file, _ := archive.Create(name)
		_, _ = io.WriteString(file, text)
	}
	archive.Close()
	return packed.String()
}

func TestAWheelIsReadWhole(t *testing.T) {
	s, own := newService(t), newService(t)
	s.on("/pypi/zorb/json", ok(`{"info":{"version":"2.0"},"urls":[{"url":"$BASE/zorb-2.0.tar.gz"},{"url":"$BASE/zorb-2.0-cp39-cp39-win32.whl"},{"url":"$BASE/zorb-2.0-py3-none-any.whl"}]}`))
	s.on("/zorb-2.0-py3-none-any.whl", ok(wheel("2.0")))
	wantLeads(t, remoteLeads(t, s.finder(t, nil, "pypi"), "pypi:zorb"), "/project/zorb/2.0/|2.0|Dials 2.0")

	own.on("/simple/zorb/", ok(`<a href="../../zorb-1.0-py3-none-any.whl#sha256=a">a</a><a data-yanked href="/zorb-1.5-py3-none-any.whl">b</a><a href="/zorb-2.0-py3-none-any.whl">c</a>`))
	own.on("/zorb-1.0-py3-none-any.whl", ok(wheel("1.0")))
	t.Setenv("PIP_INDEX_URL", own.url+"/simple/")
	wantLeads(t, remoteLeads(t, s.finder(t, map[string]string{"requirements.txt": "zorb<2"}, "pypi"), "zorb"), "/simple/zorb/|1.0|Dials 1.0")
}

func TestCrates(t *testing.T) {
	s := newService(t)
	s.on("/api/v1/crates/zorb-kit", ok(`{"crate":{"max_stable_version":null,"max_version":"0.2.0-rc1","documentation":null,"repository":"https://github.com/acme/zorb"}}`))
	s.on("/api/v1/crates/zorb-kit/0.2.0-rc1/readme", answer{http.StatusFound, "", []string{"Location", "/static/new.html"}})
	s.on("/api/v1/crates/zorb-kit/0.1.0/readme", ok(`{"url":"$BASE/static/old.html"}`))
	s.on("/static/new.html", ok("<p>New.</p>"))
	s.on("/static/old.html", ok("<p>Old.</p>"))
	wantLeads(t, remoteLeads(t, s.finder(t, nil, "crates", "docsrs"), "rust zorb-kit"), "/crates/zorb-kit/0.2.0-rc1|0.2.0-rc1|New.", "/zorb-kit/0.2.0-rc1/|0.2.0-rc1|")
	project := map[string]string{
		"Cargo.toml": "[package]\nname = \"app\"\n[dependencies]\nzorb-kit = \"0.1\"\n",
		"Cargo.lock": "[[package]]\nname = \"zorb-kit\"\nversion = \"0.1.0\"\nsource = \"registry+https://registry.test/index\"\n",
	}
	wantLeads(t, remoteLeads(t, s.finder(t, project, "crates"), "zorb_kit errors"), "/crates/zorb-kit/0.1.0|0.1.0|Old.")
	if agent := s.requests()[0].UserAgent(); !strings.HasPrefix(agent, "refshelf") {
		t.Errorf("User-Agent %q", agent)
	}
}

func TestGoProxy(t *testing.T) {
	s := newService(t)
	s.on("/good/example.com/!acme/zorb/@latest", ok(`{"Version":"v1.2.0"}`))
	s.on("/listed/example.com/!acme/zorb/@v/list", ok("v1.10.0\nv1.2.0\nv1.11.0-rc.1\n"))
	for _, version := range []string{"v1.0.0", "v1.2.0", "v1.10.0"} {
		s.on("/{proxy}/example.com/!acme/zorb/@v/"+version+".zip", ok(moduleZip("example.com/Acme/zorb@"+version)))
	}
	s.on("/broken/example.com/!acme/zorb/@latest", answer{status: http.StatusInternalServerError})
	s.on("/v1/search", ok(`{"items":[{"packagePath":"example.com/other"}],"nextPageToken":"2"}`), ok(`{"items":[{"packagePath":"example.com/Acme/zorb"}]}`))
	ask := func(proxies, private, goMod, topic string) ([]Lead, []Failure) {
		t.Setenv("GOPROXY", strings.ReplaceAll(proxies, "/", s.url+"/"))
		t.Setenv("GONOPROXY", private)
		return remote(t, newFinder(t, Options{Providers: []string{"goproxy", "pkgsite"}, BaseURLs: map[string]string{"pkgsite": s.url},
			ProjectDir: writeProject(t, map[string]string{"go.mod": "module app\n" + goMod})}), topic)
	}
	const path, public = "example.com/Acme/zorb", "none.test"
	for _, test := range []struct {
		proxies, private, goMod, topic string
		want                           []string
		failures                       int
	}{
		{"/good", public, "", path, []string{"zorb@v1.2.0|v1.2.0|zorb@v1.2.0"}, 0},
		{"/good", public, "", path + "/sub", []string{"zorb@v1.2.0|v1.2.0|Package sub"}, 0},
		{"/good", public, "require " + path + " v1.0.0", "zorb", []string{"zorb@v1.0.0|v1.0.0|zorb@v1.0.0"}, 0},
		{"/good", public, "require " + path + " v1.1.0", "zorb", nil, 0},
		{"/good", public, "", "go zorb", []string{"zorb@v1.2.0|v1.2.0|"}, 0},
		{"/empty,/listed", public, "", path, []string{"zorb@v1.10.0|v1.10.0|"}, 0},
		{"/broken|/good", public, "", path, []string{"zorb@v1.2.0|v1.2.0|"}, 0},
		{"/broken,/good", public, "", path, nil, 1},
		{"off", public, "", path, nil, 0},
		{"direct", public, "", path, []string{s.url + "/" + path + "||"}, 0},
		{"/good", "example.com/Acme", "", path, nil, 0},
	} {
		leads, failures := ask(test.proxies, test.private, test.goMod, test.topic)
		if wantLeads(t, leads, test.want...); len(failures) != test.failures {
			t.Errorf("%+v: %v", test, failures)
		}
	}
}

func TestAWordIsNotAPackage(t *testing.T) {
	s := newService(t)
	s.on("/pypi/", ok(`{"info":{"version":"1.0","description":"Draws nested schemas of cats, at some length."}}`))
	s.on("/api/", answer{status: http.StatusNotFound})
	s.on("/", ok(`{"dist-tags":{"latest":"1.0.0"},"readme":"Nested cats."}`))
	f := s.finder(t, nil, "npm", "pypi", "crates")
	for _, topic := range []string{"context cancellation", "python retry logic", "npm workspaces", "rust error handling", "OAuth 2.0 PKCE flow", "python asyncio"} {
		wantLeads(t, remoteLeads(t, f, topic))
	}
	if asked := s.requests(); len(asked) > 0 {
		t.Errorf("asked for %s", asked[0].URL)
	}
	early, _ := f.Official(t.Context(), Query{Question: question.Parse("zorb nested schemas")})
	wantLeads(t, early)
	late := remoteLeads(t, f, "zorb nested schemas")
	if wantLeads(t, late, "/zorb/1.0.0|1.0.0|cats", "/project/zorb/1.0/|1.0|schemas"); len(late) > 0 && (!late[0].Guessed || late[0].Official) {
		t.Errorf("a guess is not marked: %+v", late[0])
	}
}
