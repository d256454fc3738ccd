package discover

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/refshelf/refshelf/internal/question"
)

// withoutTools hides what is installed on this machine.
func withoutTools(t *testing.T) {
	for name := range strings.FieldsSeq("PATH GOROOT GOPRIVATE GONOPROXY VIRTUAL_ENV PYTHONPATH PYENV_VERSION") {
		t.Setenv(name, "")
	}
	for name := range strings.FieldsSeq("GOENV GOMODCACHE CARGO_HOME") {
		t.Setenv(name, t.TempDir())
	}
}

func localLeads(t *testing.T, dir, topic string) []Lead {
	return newFinder(t, Options{Providers: []string{"go", "node", "python", "cargo"}, ProjectDir: dir}).Local(t.Context(), Query{Question: question.Parse(topic)})
}

func onlyLead(t *testing.T, dir, topic string) Lead {
	t.Helper()
	leads := localLeads(t, dir, topic)
	if len(leads) != 1 {
		t.Fatalf("%q has %d leads", topic, len(leads))
	}
	return leads[0]
}

func link(t *testing.T, target, name string) {
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, name); err != nil {
		t.Skipf("no symbolic links here: %v", err)
	}
}

func TestGoStandardLibrary(t *testing.T) {
	withoutTools(t)
	t.Setenv("GOROOT", writeProject(t, map[string]string{
		"VERSION":                 "go1.30.2\ntime 2030",
		"src/fmt/doc.go":          "// Package fmt prints.\npackage fmt\n",
		"src/os/exec/exec.go":     "package exec\n\n// Command prepares one.\nfunc Command() { panic(\"no such program\") }\n",
		"src/cmd/go/doc.go":       "// Go manages source.\npackage main\n",
		"src/cmd/link/doc.go":     "// Link links.\npackage main\n",
		"src/internal/abi/abi.go": "// Package abi is inner.\npackage abi\n",
		"doc/go_spec.html":        "<p>The language.</p>",
	}))
	for topic, want := range map[string]int{"golang run a program": 1, "exec.Command": 1, "os/exec pipes": 1, "context switching": 0, "python os/exec": 0, "go gin context": 0, "abi.Type": 0} {
		if got := len(localLeads(t, "", topic)); got != want {
			t.Errorf("%q has %d leads", topic, got)
		}
	}
	wantText(t, onlyLead(t, "", "exec.Command"), "https://pkg.go.dev/os/exec@go1.30.2\n", "## func Command {#Command}", "Go manages source.", "The language.",
		"## no such program {#L4}", "!Link links", "!is inner")
	if leads := newFinder(t, Options{NoLocal: true}).Local(t.Context(), Query{Question: question.Parse("golang fmt")}); leads != nil {
		t.Error("NoLocal read this machine")
	}
}

func TestGoModules(t *testing.T) {
	withoutTools(t)
	files := map[string]string{}
	for _, version := range []string{"v1.2.0", "v1.10.0"} {
		dir := "example.com/!acme/zorb@" + version
		files[dir+"/zorb.go"] = "// Package zorb is at " + version + ".\npackage zorb\n"
		files[dir+"/README.md"] = "Read me."
		files[dir+"/flimflam/retry.go"] = "// Package flimflam does retries.\npackage flimflam\n"
		files[dir+"/internal/pool/pool.go"] = "package pool\n\nvar ErrFull = errors.New(\"pool is full\")\n"
	}
	t.Setenv("GOMODCACHE", writeProject(t, files))
	pinning := func(version, more string) string {
		return writeProject(t, map[string]string{"go.mod": "module app\nrequire example.com/Acme/zorb " + version + "\n" + more, "fork/a.go": "// Package zorb is forked.\npackage zorb\n"})
	}
	wantText(t, onlyLead(t, pinning("v1.2.0", ""), "zorb retries"), "is at v1.2.0", "https://pkg.go.dev/example.com/Acme/zorb@v1.2.0/flimflam\n", "Read me.", "## pool is full")
	wantLeads(t, localLeads(t, pinning("v1.2.0", ""), "flimflam retries"), "zorb@v1.2.0|v1.2.0|does retries")
	wantLeads(t, localLeads(t, "", "go zorb"), "zorb@v1.10.0|v1.10.0|is at v1.10.0")
	wantLeads(t, localLeads(t, "", "example.com/Acme/zorb/flimflam@v1.2.0"), "zorb@v1.2.0|v1.2.0|")
	wantText(t, onlyLead(t, pinning("v1.2.0", "replace example.com/Acme/zorb => ./fork\n"), "zorb"), "is forked", "!pkg.go.dev")

	var warnings []string
	options := Options{Providers: []string{"go"}, ProjectDir: pinning("v1.3.0", ""), Warn: func(w string) { warnings = append(warnings, w) }}
	wantLeads(t, newFinder(t, options).Local(t.Context(), Query{Question: question.Parse("zorb retries")}))
	if len(warnings) != 1 || !strings.Contains(warnings[0], "v1.3.0 is wanted but v1.10.0 is installed") {
		t.Errorf("warned %q", warnings)
	}
	t.Setenv("GOPRIVATE", "example.com")
	wantText(t, onlyLead(t, pinning("v1.2.0", ""), "zorb"), "is at v1.2.0", "!pkg.go.dev")
}

func TestGoSettingsAreReadFromTheirFiles(t *testing.T) {
	withoutTools(t)
	dir := writeProject(t, map[string]string{"env": "GOPATH=/paths/one\r\nGOPRIVATE=corp.test\r\n", "go.env": "# The default.\nGOPROXY=https://proxy.test,direct\n"})
	for name, value := range map[string]string{"GOENV": filepath.Join(dir, "env"), "GOROOT": dir, "GOMODCACHE": "", "GOPATH": "", "GOPROXY": ""} {
		t.Setenv(name, value)
	}
	if got, want := readGoEnv(), (goEnv{dir, filepath.Join("/paths/one", "pkg", "mod"), "https://proxy.test,direct", "corp.test"}); got != want {
		t.Errorf("got %+v", got)
	}
}

func TestNodeModules(t *testing.T) {
	withoutTools(t)
	outside := writeProject(t, map[string]string{"package.json": `{"version":"1.0.0"}`, "README.md": "Another project's secret."})
	dir := writeProject(t, map[string]string{
		"package.json":                               `{"dependencies":{"@acme/kit":"^1.0.0","zorb":"2.0.0","linked":"1.0.0","escaped":"1.0.0","@types/acme__kit":"*"}}`,
		"node_modules/@acme/kit/package.json":        "\ufeff" + "{\n  \"exports\": {\n    \".\": {\n      \"default\": \"./a.js\"\n    }\n  },\n" + `"version":"1.4.0","repository":"acme/kit"}`,
		"node_modules/@acme/kit/Readme.md":           "Kit has themes.",
		"node_modules/@types/acme__kit/package.json": `{"version":"1.1.0"}`,
		"node_modules/@types/acme__kit/index.d.ts":   "export = kit\ndeclare namespace kit {\n/** Sets the theme. */\nfunction theme(): void }",
		"node_modules/zorb/package.json":             `{"version":"3.0.0"}`,
		"node_modules/linked/package.json":           `{"version":"1.0.0"}`,
	})
	link(t, filepath.Join(outside, "README.md"), filepath.Join(dir, "node_modules", "linked", "README.md"))
	link(t, outside, filepath.Join(dir, "node_modules", "escaped"))
	kit := onlyLead(t, dir, "@acme/kit themes")
	wantText(t, kit, "Kit has themes.", "[@types/acme__kit@1.1.0] file:", "## function theme {#L4}")
	if !slices.Equal(kit.OwnRepos, []string{"acme/kit"}) {
		t.Errorf("own repositories %q", kit.OwnRepos)
	}
	wantText(t, onlyLead(t, dir, "npm:linked"), "!secret")
	wantLeads(t, localLeads(t, dir, "npm:escaped"))
	wantLeads(t, localLeads(t, dir, "zorb options"))
	wantLeads(t, newFinder(t, Options{ProjectDir: dir}).Defaults(t.Context()), "/@acme/kit|1.4.0|", "/linked|1.0.0|")
	wantLeads(t, newFinder(t, Options{ProjectDir: dir, Providers: []string{"go"}}).Defaults(t.Context()))
}

func TestAPackageLeadsToTheOneItFrontsInPnpmsLayout(t *testing.T) {
	withoutTools(t)
	const front, core = "node_modules/.pnpm/front@1.0.0/node_modules/", "node_modules/.pnpm/core@2.0.0/node_modules/core"
	dir := writeProject(t, map[string]string{
		"package.json":                    `{"dependencies":{"front":"1.0.0"}}`,
		front + "front/package.json":      `{"version":"1.0.0","dependencies":{"core":"2"}}`,
		front + "front/index.d.ts":        "export * from 'core'\nexport * from 'undeclared'",
		front + "undeclared/package.json": `{"version":"1.0.0"}`,
		front + "undeclared/index.d.ts":   "export declare const stray: 1",
		core + "/package.json":            `{"version":"2.0.0"}`,
		core + "/index.d.ts":              "/** How long data is fresh. */\nexport declare const staleTime: number",
	})
	link(t, filepath.Join(dir, front, "front"), filepath.Join(dir, "node_modules", "front"))
	link(t, filepath.Join(dir, core), filepath.Join(dir, front, "core"))
	before := onlyLead(t, dir, "npm:front")
	wantText(t, before, "[core@2.0.0] file:", "data is fresh", "!stray")
	if err := os.Remove(filepath.Join(dir, front, "core")); err != nil {
		t.Fatal(err)
	}
	if onlyLead(t, dir, "npm:front").Stamp == before.Stamp {
		t.Error("the stamp does not follow the fronted package")
	}
}

func TestAWorkspaceMembersStampFollowsItsFiles(t *testing.T) {
	withoutTools(t)
	dir := writeProject(t, map[string]string{"package.json": `{"dependencies":{"ui":"file:./ui"}}`, "ui/package.json": `{"name":"ui"}`, "ui/index.ts": "export function draw() { paint() }"})
	before := onlyLead(t, dir, "npm:ui")
	wantText(t, before, "```ts\nfunction draw()\n```")
	writeFile(t, filepath.Join(dir, "ui", "index.ts"), "export function erase() {}")
	if onlyLead(t, dir, "npm:ui").Stamp == before.Stamp {
		t.Error("the stamp is the same after an edit")
	}
}

func TestPythonPackagesAreReadNotRun(t *testing.T) {
	withoutTools(t)
	const site = ".venv/lib/python3.12/site-packages/"
	base := writeProject(t, map[string]string{"lib/python3.12/os.py": "def walk(top):\n    'Walks a tree.'", "lib/python3.12/site-packages/other.py": "def other(): pass"})
	dir := writeProject(t, map[string]string{
		"requirements.txt":                          "py-zorb==2.0\noldkit==1.0\nstale==1.0\n",
		".venv/pyvenv.cfg":                          "home = " + filepath.Join(base, "bin"),
		site + "Py_Zorb-2.0.0.dist-info/METADATA":   "Name: Py.Zorb\r\nVersion: 2.0.0\r\nRequires-Dist: core>=1\r\nRequires-Dist: aside\r\n\r\n# Zorb\r\nIt retries.",
		site + "Py_Zorb-2.0.0.dist-info/RECORD":     "zorb/__init__.py,,\n../../../bin/zorb.py,,\n",
		site + "zorb/__init__.py":                   "import core.sign\nopen('was-run', 'w')\n",
		site + "core-1.5.dist-info/METADATA":        "Name: core\nVersion: 1.5\n",
		site + "core/sign.py":                       "def presign(url):\n    '''Signs an address ahead of time.'''\n",
		site + "aside-1.0.dist-info/METADATA":       "Name: aside\nVersion: 1.0\n",
		site + "aside.py":                           "def unrelated():\n    '''Is required, and never imported by it.'''\n",
		site + "oldkit-1.0-py3.9.egg-info/PKG-INFO": "Name: oldkit\nVersion: 1.0\nDescription: First line\n        \n        Second part\nPlatform: any\n",
		site + "stale-2.0.dist-info/METADATA":       "Name: stale\nVersion: 2.0\n\nAnother version.",
	})
	t.Chdir(dir)
	for _, topic := range []string{"py_zorb retries", "python zorb retries"} {
		wantText(t, onlyLead(t, dir, topic), "It retries", "[core@1.5] file:", "Signs an address", "!unrelated")
	}
	wantLeads(t, localLeads(t, dir, "pypi:stale"))
	defaults := newFinder(t, Options{ProjectDir: dir}).Defaults(t.Context())
	wantLeads(t, defaults, ".egg-info|1.0|First line\n\nSecond part", ".dist-info|2.0|", "/python3.12|3.12|Walks a tree.")
	wantText(t, defaults[2], "!def other")
	if exists("was-run") {
		t.Error("the package's code ran")
	}

	q := Query{Question: question.Parse("python walk a folder")}
	wantLeads(t, newFinder(t, Options{Providers: []string{"python"}, ProjectDir: dir, Offline: true}).Local(t.Context(), q), "/python3.12|3.12|")
	wantLeads(t, newFinder(t, Options{Providers: []string{"python"}, ProjectDir: dir}).Local(t.Context(), q))
}

func TestCargoSources(t *testing.T) {
	withoutTools(t)
	const index = "registry/src/index.crates.io-1/"
	t.Setenv("CARGO_HOME", writeProject(t, map[string]string{
		index + "zorb_kit-0.9.0/src/lib.rs":  "//! Old.\npub use base::Token;",
		index + "zorb_kit-0.9.0/Cargo.toml":  "[package]\n[dependencies.base]\nversion = \"1.2\"\npackage = \"zorb-base\"\n",
		index + "zorb_kit-0.10.0/README.md":  "New.",
		index + "zorb-base-1.3.0/src/lib.rs": "/// A token.\npub struct Token;\n/// Not handed on.\npub struct Other;",
		index + "zorb-base-2.0.0/src/lib.rs": "/// Too new.\npub struct Token;",
	}))
	wantLeads(t, localLeads(t, "", "rust zorb-kit"), "/zorb_kit-0.10.0|0.10.0|New")
	wantText(t, onlyLead(t, "", "crates:zorb_kit@0.9.0"), "Old.", "[zorb-base@1.3.0] file:", "A token.", "!Not handed on")
	wantLeads(t, localLeads(t, "", "crates:zorb_kit@0.8.0"))
	private := writeProject(t, map[string]string{"Cargo.toml": "[dependencies]\nzorb_kit = { version = \"0.9\", registry = \"corp\" }\n"})
	wantLeads(t, localLeads(t, private, "crates:zorb_kit"))
}
