package discover

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/question"
)

func needGo(t *testing.T) {
	if _, err := exec.LookPath("go"); err != nil {
		t.Skip("the go command is not on PATH")
	}
}

func TestGoStandardLibrary(t *testing.T) {
	needGo(t)
	t.Setenv("GOMODCACHE", t.TempDir())
	f := newFinder(t, Options{Providers: []string{"go"}})
	for topic, want := range map[string]string{
		"go context cancellation":          "context",
		"golang structured logging":        "log/slog",
		"go http server graceful shutdown": "net/http",
		"waitgroup in Go":                  "sync",
		"sync.Once":                        "sync",
		"os/exec pipes":                    "os/exec",
		"go regular expressions":           "regexp",
		"context switching":                "",
		"python os/exec":                   "",
		"go quantum teleportation":         "",
		"go gin context":                   "",
	} {
		got := ""
		if leads := f.Local(t.Context(), Query{Question: question.Parse(topic)}); len(leads) > 0 {
			got = leads[0].Package
		}
		if got != want {
			t.Errorf("%q leads to %q, want %q", topic, got, want)
		}
	}
	if leads := f.Local(t.Context(), Query{Question: question.Parse("go slices sort")}); len(leads) != 2 {
		t.Errorf("two packages named, %d found", len(leads))
	}
	lead := f.Local(t.Context(), Query{Question: question.Parse("go context cancellation")})[0]
	for _, part := range []string{"## func WithCancel {#WithCancel}\n\n```go\nfunc WithCancel(", "{#Context.Done}", "{#example-WithCancel}", "// Output:"} {
		if !strings.Contains(string(lead.Body), part) {
			t.Errorf("the page lacks %q", part)
		}
	}
	if !strings.HasPrefix(lead.URL, "https://pkg.go.dev/context") || lead.Subject != "go" || !lead.Official {
		t.Errorf("URL %s, subject %q", lead.URL, lead.Subject)
	}
	if leads := newFinder(t, Options{NoLocal: true}).Local(t.Context(), Query{Question: question.Parse("go context")}); leads != nil {
		t.Error("NoLocal read this machine")
	}
}

func TestAWholeGoModuleIsReadWhereTheProjectUsesIt(t *testing.T) {
	needGo(t)
	const kit = "example.com/kit"
	files := map[string]string{}
	for _, name := range []string{"alpha", "beta", "gamma", "yew", "zeta"} {
		files[kit+"@v1.0.0/"+name+"/doc.go"] = "// Package " + name + " is one part.\npackage " + name + "\n"
	}
	files[kit+"@v1.0.0/beta/use.go"] = "package beta\n\nimport (\n\t\"" + kit + "/zeta\"\n)\n"
	t.Setenv("GOMODCACHE", writeProject(t, files))
	t.Setenv("GONOPROXY", "none.test")
	local := func(project map[string]string) []Lead {
		project["go.mod"] = "module app\nrequire " + kit + " v1.0.0\n"
		return newFinder(t, Options{Providers: []string{"go"}, ProjectDir: writeProject(t, project)}).Local(t.Context(), Query{Question: question.Parse(kit)})
	}
	importing := func(name string) string { return "package app\nimport _ \"" + kit + "/" + name + "\"\n" }

	wantLeads(t, local(map[string]string{
		"a.go": importing("gamma"), "b.go": importing("yew"), "inner/c.go": importing("yew"), "broken.go": "import",
		"vendor/v.go": importing("alpha"), "nested/go.mod": "module nested\n", "nested/n.go": importing("beta"),
	}), "/yew|v1.0.0|", "/gamma|v1.0.0|")
	wantLeads(t, local(map[string]string{}), "/zeta|v1.0.0|", "/alpha|v1.0.0|", "/beta|v1.0.0|")
}

func TestGoModuleCache(t *testing.T) {
	needGo(t)
	files := map[string]string{}
	for _, version := range []string{"v1.2.0", "v1.10.0"} {
		dir := "example.com/!acme/zorb@" + version
		files[dir+"/zorb.go"] = "// Package zorb is at " + version + ".\npackage zorb\n"
		files[dir+"/README.md"] = "Read me at " + version
		files[dir+"/flimflam/retry.go"] = "// Package flimflam does retries.\npackage flimflam\n"
	}
	t.Setenv("GOMODCACHE", writeProject(t, files))
	t.Setenv("GONOPROXY", "none.test")
	var warnings []string
	local := func(pinned, topic string) []Lead {
		project := map[string]string{"go.mod": "module app\n"}
		if pinned != "" {
			project["go.mod"] += "require example.com/Acme/zorb " + pinned + "\n"
		}
		options := Options{Providers: []string{"go"}, ProjectDir: writeProject(t, project), Warn: func(w string) { warnings = append(warnings, w) }}
		return newFinder(t, options).Local(t.Context(), Query{Question: question.Parse(topic)})
	}
	wantLeads(t, local("v1.2.0", "zorb retries"), "zorb@v1.2.0|v1.2.0|is at v1.2.0", "zorb@v1.2.0/flimflam|v1.2.0|does retries", "?tab=readme|v1.2.0|Read me at v1.2.0")
	wantLeads(t, local("v1.2.0", "go flimflam"), "zorb@v1.2.0/flimflam|v1.2.0|", "?tab=readme|v1.2.0|")
	wantLeads(t, local("", "go zorb"), "zorb@v1.10.0|v1.10.0|is at v1.10.0", "?tab=readme|v1.10.0|")
	wantLeads(t, local("v1.3.0", "zorb retries"))
	if len(warnings) != 1 || !strings.Contains(warnings[0], "v1.3.0 is wanted but v1.10.0 is installed") {
		t.Errorf("warned %q", warnings)
	}
	t.Setenv("GONOPROXY", "example.com")
	if leads := local("v1.2.0", "zorb"); len(leads) == 0 || !strings.HasPrefix(leads[0].URL, "file:") {
		t.Errorf("a private module is cited at %+v", leads)
	}
}

func TestNodeModules(t *testing.T) {
	dir := writeProject(t, map[string]string{
		"package.json":                        `{"dependencies":{"@acme/kit":"^1.0.0","zorb":"2.0.0","debug":"4.3.4","linked":"1.0.0"}}`,
		"node_modules/@acme/kit/package.json": "\ufeff" + `{"version":"1.4.0","repository":"acme/kit"}`,
		"node_modules/@acme/kit/Readme.md":    "Kit has themes.",
		"node_modules/@acme/kit/docs/a.md":    "",
		"node_modules/zorb/package.json":      `{"version":"3.0.0"}`,
		"node_modules/zorb/README.md":         "Another version.",
		"node_modules/debug/package.json":     `{"version":"4.3.4"}`,
		"node_modules/debug/README.md":        "Logs by namespace.",
		"node_modules/timeout/package.json":   `{"version":"1.0.0"}`,
		"node_modules/timeout/README.md":      "Timeout handling.",
		"node_modules/linked/package.json":    `{"version":"1.0.0"}`,
	})
	if err := os.Symlink(filepath.Join(dir, "package.json"), filepath.Join(dir, "node_modules", "linked", "README.md")); err != nil {
		t.Skipf("no symbolic links here: %v", err)
	}
	f := newFinder(t, Options{Providers: []string{"node"}, ProjectDir: dir})
	for topic, want := range map[string][]string{
		"@acme/kit themes": {"/kit/Readme.md|1.4.0|themes", "/kit/docs|1.4.0|"},
		"debug namespaces": {"/debug/README.md|4.3.4|namespace"},
		"timeout handling": nil,
		"zorb options":     nil,
		"npm:linked":       nil,
	} {
		wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse(topic)}), want...)
	}
	if repos := f.Local(t.Context(), Query{Question: question.Parse("@acme/kit")})[0].OwnRepos; len(repos) != 1 || repos[0] != "acme/kit" {
		t.Errorf("own repositories %q", repos)
	}
}

func TestPythonPackagesAreReadNotRun(t *testing.T) {
	t.Setenv("VIRTUAL_ENV", "")
	t.Setenv("PYTHONPATH", "")
	const site = ".venv/lib/python3.12/site-packages/"
	dir := writeProject(t, map[string]string{
		"requirements.txt":                          "py-zorb==2.0\noldkit==1.0\nstale==1.0\n",
		site + "Py_Zorb-2.0.0.dist-info/METADATA":   "Name: Py.Zorb\r\nVersion: 2.0.0\r\nDescription-Content-Type: text/markdown\r\n\r\n# Zorb\r\nIt retries.",
		site + "Py_Zorb-2.0.0.dist-info/RECORD":     "zorb/__init__.py,,\nzorb/_retry.py,,\n../../../bin/zorb.py,,\n",
		site + "zorb/__init__.py":                   "open('was-run', 'w')\n",
		site + "zorb/_retry.py":                     "def retry(times=3):\n    '''Retry a call.'''\n",
		site + "oldkit-1.0-py3.9.egg-info/PKG-INFO": "Name: oldkit\nVersion: 1.0\nDescription: First line\n        \n        Second part\nPlatform: any\n",
		site + "stale-2.0.dist-info/METADATA":       "Name: stale\nVersion: 2.0\n\nAnother version.",
	})
	t.Chdir(dir)
	f := newFinder(t, Options{Providers: []string{"python"}, ProjectDir: dir})
	zorb := []string{"/METADATA|2.0|It retries", "/zorb/_retry.py|2.0|def retry(times=3)\n```\n\nRetry a call."}
	for topic, want := range map[string][]string{
		"py_zorb retries": zorb, "python zorb retries": zorb, "oldkit": {"/PKG-INFO|1.0|First line\n\nSecond part"}, "pypi:stale": nil,
	} {
		wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse(topic)}), want...)
	}
	if exists("was-run") {
		t.Error("the package's code ran")
	}
}

func TestPythonLibraryStandsInOffline(t *testing.T) {
	if findPython().stdlib == "" {
		t.Skip("Python is not on PATH")
	}
	q := Query{Question: question.Parse("python asyncio task cancellation")}
	leads := newFinder(t, Options{Providers: []string{"python"}, Offline: true}).Local(t.Context(), q)
	if len(leads) == 0 || leads[0].Title != "asyncio.tasks" {
		t.Errorf("got %d leads", len(leads))
	}
	wantLeads(t, newFinder(t, Options{Providers: []string{"python"}}).Local(t.Context(), q))
}

func TestCargoSources(t *testing.T) {
	t.Setenv("CARGO_HOME", writeProject(t, map[string]string{
		"registry/src/index/zorb_kit-0.9.0/src/lib.rs": "//! Old.\n//! ```\n//! # use hidden;\n//! run();\n//! ```\n//! # Errors\npub fn run() {}\n",
		"registry/src/index/zorb_kit-0.10.0/README.md": "New.",
	}))
	f := newFinder(t, Options{Providers: []string{"cargo"}})
	wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse("rust zorb-kit")}), "/README.md|0.10.0|New")
	wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse("crates:zorb_kit@0.9.0")}), "/lib.rs|0.9.0|Old.\n```rust\nrun();\n```\n# Errors")
	wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse("crates:zorb_kit@0.8.0")}))
}

func TestManPages(t *testing.T) {
	t.Setenv("MANPATH", writeProject(t, map[string]string{
		"man1/git.1":        ".SH NAME\ngit \\- has interactive rebase among its commands",
		"man1/git-rebase.1": ".SH NAME\ngit-rebase \\- also interactive",
		"man1/find.1":       ".SH NAME\nfind \\- files by mtime or by size",
		"man1/test.1":       ".SH NAME\ntest \\- coverage of conditions",
		"man1/python.1":     ".SH NAME\npython \\- mentions asyncio",
		"man2/creat.2":      ".so man2/open.2\n",
		"man2/open.2":       ".SH NAME\nopen \\- a file",
	}))
	f := newFinder(t, Options{Providers: []string{"man"}})
	for topic, want := range map[string][]string{
		"git interactive rebase": {"/git-rebase.1||also interactive"},
		"find files by mtime":    {"/find.1||"},
		"linux find by size":     {"/find.1||"},
		"creat(2)":               {"/open.2||a file"},
		"test coverage":          nil,
		"python asyncio":         nil,
		"git quantum tunnelling": nil,
		"../man1/git":            nil,
	} {
		wantLeads(t, f.Local(t.Context(), Query{Question: question.Parse(topic)}), want...)
	}
}
