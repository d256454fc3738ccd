package deps

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type tree map[string]string

func project(t testing.TB, content tree) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my [app]")
	content[".git/HEAD"] = ""
	for name, text := range content {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// TestMain keeps this machine's own settings out.
func TestMain(m *testing.M) {
	home, _ := os.MkdirTemp("", "home")
	temp := os.Getenv("TMPDIR")
	os.Clearenv()
	os.Setenv("HOME", home)
	os.Setenv("TMPDIR", temp)
	defer os.RemoveAll(home)
	m.Run()
}

func readDir(dir string) *Snapshot { return Around(dir, Options{}).Read() }

// spell writes indirect dependencies in brackets, and marks private ones with "!" and those in a folder with its name.
func spell(list []Dependency) string {
	var words []string
	for _, d := range list {
		format := "(%s@%s)"
		if d.Direct {
			format = "%s@%s"
		}
		words = append(words, fmt.Sprintf(format, d.Name, d.Version+d.Range+map[bool]string{true: "!"}[d.Private]+strings.Trim(filepath.Base(d.Dir), ".")))
	}
	return strings.Join(words, " ")
}

const npmManifestText = `{"dependencies": {"left": "^1.0.0", "@s/ui": "~2.1", "old": "npm:right@^3", "mine": "file:../mine", "fork": "someone/fork"},
 "devDependencies": {"exact": "4.0.1"}}`

const cargoLockText = `version = 4
[[package]]
name = "app"
version = "0.1.0"
dependencies = ["rand 0.7.3", "rand 0.8.5", "serde", "syn 1.0.109"]
[[package]]
name = "rand"
version = "0.7.3"
source = "registry+https://index.example"
[[package]]
name = "rand"
version = "0.8.5"
source = "registry+https://index.example"
[[package]]
name = "serde"
version = "1.0.200"
source = "sparse+https://index.example"
[[package]]
name = "syn"
version = "1.0.109"
source = "registry+https://index.example"
[[package]]
name = "syn"
version = "2.0.60"
source = "registry+https://index.example"
`

func TestRead(t *testing.T) {
	npmWorkspace := tree{
		"package.json":              `{"workspaces": {"packages": ["packages/*"]}, "devDependencies": {"left": "^1"}}`,
		"packages/notes.txt":        "",
		"packages/web/package.json": `{"name": "web", "dependencies": {"left": "^2", "api": "*"}}`,
		"packages/api/package.json": `{"name": "api"}`,
		"examples/one/package.json": `{"dependencies": {"left": "^9"}}`,
		"package-lock.json": `{"packages": {"": {}, "packages/web": {}, "packages/api": {}, "node_modules/api": {"link": true},
			"node_modules/left": {"version": "1.1.0"}, "packages/web/node_modules/left": {"version": "2.2.0"}}}`,
	}
	cargoWorkspace := tree{
		"Cargo.toml":            "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']\n[workspace.dependencies]\nserde = { version = '1' }\n",
		"crates/app/Cargo.toml": "[package]\nname = 'app'\nversion.workspace = true\n[dependencies]\nserde.workspace = true\n",
		"crates/old/Cargo.toml": "[dependencies]\nancient = '1'\n",
		"Cargo.lock":            cargoLockText,
	}
	const npmLocked = "@s/ui@2.1.4 exact@4.0.1 fork@! left@1.3.0 mine@!mine right@3.2.0 (deep@0.1.0)"
	const onlySerde = "serde@1.0.200 (rand@0.8.5) (rand@0.7.3) (syn@2.0.60) (syn@1.0.109)"
	for _, c := range []struct {
		name, folder string
		files        tree
		want         string
	}{
		{name: "no manifest", files: tree{}},
		{name: "go.mod", files: tree{"go.mod": `module m
require (
	a.example/a v1.2.3
	a.example/b v0.1.0 // indirect
	a.example/local v1.0.0
	a.example/forked v1.0.0
)
replace a.example/local => ../local
replace a.example/forked v1.0.0 => b.example/forked v1.0.1
`}, want: "a.example/a@v1.2.3 a.example/local@!local b.example/forked@v1.0.1 (a.example/b@v0.1.0)"},
		{name: "go.mod of a later Go", files: tree{"go.mod": "module m\nnovelty on\nrequire a.example/a v1.2.3\n"}, want: "a.example/a@v1.2.3"},
		{name: "npm without a lockfile", files: tree{"package.json": npmManifestText}, want: "@s/ui@~2.1 exact@4.0.1 fork@! left@^1.0.0 mine@!mine right@^3"},
		{name: "npm lockfile 1", files: tree{"package.json": npmManifestText, "package-lock.json": `{"lockfileVersion": 1, "dependencies": {
			"left": {"version": "1.3.0", "dependencies": {"deep": {"version": "9.0.0"}}}, "@s/ui": {"version": "2.1.4"}, "old": {"version": "npm:right@3.2.0"},
			"mine": {"version": "file:../mine"}, "deep": {"version": "0.1.0"}}}`}, want: npmLocked},
		{name: "npm lockfile 2 and 3", files: tree{"package.json": npmManifestText, "npm-shrinkwrap.json": `{"lockfileVersion": 3, "packages": {
			"": {"dependencies": {"left": "^1.0.0"}}, "node_modules/left": {"version": "1.3.0"}, "node_modules/left/node_modules/deep": {"version": "9.0.0"},
			"node_modules/@s/ui": {"version": "2.1.4"}, "node_modules/old": {"name": "right", "version": "3.2.0"}, "node_modules/deep": {"version": "0.1.0"},
			"node_modules/fork": {"resolved": "git+ssh://git.example/fork"}}}`}, want: npmLocked},
		{name: "npm workspace", files: npmWorkspace, want: "api@!api left@2.2.0 left@1.1.0 (web@!web)"},
		{name: "npm workspace member", files: npmWorkspace, folder: "packages/web", want: "api@!api left@2.2.0 (left@1.1.0)"},
		{name: "npm project below another's lockfile", files: npmWorkspace, folder: "examples/one", want: "left@^9"},
		{name: "npm lockfile left behind", files: tree{"package.json": `{"dependencies": {"left": "^2"}}`,
			"package-lock.json": `{"packages": {"node_modules/left": {"version": "1.0.0"}}}`}, want: "left@^2 (left@1.0.0)"},
		{name: "pnpm 9", files: monorepo("pnpm-lock.yaml", pnpm9), want: wholeMonorepo},
		{name: "pnpm 9 member", files: monorepo("pnpm-lock.yaml", pnpm9), folder: "apps/web", want: "@s/ui@2.1.4 api@!api left@2.2.0 (deep@0.1.0) (left@1.1.0) (right@3.2.0)"},
		{name: "pnpm 5", files: tree{"package.json": `{"dependencies": {"@s/ui": "^2", "old": "npm:right@^3"}}`, "pnpm-lock.yaml": pnpm5}, want: "@s/ui@2.1.4 right@3.2.0 (deep@0.1.0)"},
		{name: "pnpm catalog", files: tree{"package.json": `{"dependencies": {"left": "catalog:"}}`, "a/package.json": "{}",
			"pnpm-workspace.yaml": "packages: [a]\ncatalog: {left: ^2}\n"}, want: "left@^2"},
		{name: "yarn 1", files: monorepo("yarn.lock", yarn1), want: wholeMonorepo},
		{name: "yarn 4", files: monorepo("yarn.lock", yarn4), want: wholeMonorepo},
		{name: "bun", files: monorepo("bun.lock", bunLock), want: wholeMonorepo},
		{name: "go.work", files: goWork, want: "a.example/a@v1.3.0 corp.example/lib@!lib (corp.example/app@!app)"},
		{name: "go.work member", files: goWork, folder: "app", want: "a.example/a@v1.3.0 corp.example/lib@!lib"},
		{name: "uv", files: uvWorkspace, want: "core@!core corp-kit@3.0! forked@0.2! httpish@0.28.1 linter@>=1 numb@2.3.0 (anyish@4.0) (worker@!worker)"},
		{name: "uv member", files: uvWorkspace, folder: "libs/worker", want: "core@!core (anyish@4.0) (app@!my [app]) (corp-kit@3.0!) (forked@0.2!) (httpish@0.28.1) (numb@2.3.0) (numb@1.26.4)"},
		{name: "poetry", files: poetry, want: "corp-kit@3.0! exact@1.2 httpish@0.28.1 near@!near tester@^8 (anyish@4.0)"},
		{name: "requirements", files: tree{
			"requirements.txt": `# tools
--index-url https://pypi.org/simple
-r more/base.txt
--constraint=pins.txt
Flask_Login[extra, two] == 0.6.3 ; python_version >= "3.8"  # café
hashed==1.0 \
    --hash=sha256:aa \
    --hash=sha256:bb
ranged>=2,<3
wild==1.*
bracketed (==2.0)
marked; sys_platform == "win32"
-e .
./vendor/thing
built-1.0-py3-none-any.whl
remote @ https://files.example/remote.zip
git+https://git.example/x#egg=x
`,
			"more/base.txt": "base===7\n-r ../requirements.txt\n",
			"pins.txt":      "ranged==2.5\nunused==1\n",
		}, want: "base@7 bracketed@2.0 built@! flask-login@0.6.3 hashed@1.0 marked@ ranged@2.5 remote@! thing@! wild@==1.* x@!"},
		{name: "compiled requirements", files: tree{"requirements.txt": `app==1
    # via -r requirements.in
both==2 \
    --hash=sha256:aa
    # via
    #   -r requirements.in
    #   app
helper==3
    # via app
inline==4  # via app
project==5
    # via mine (pyproject.toml)
`}, want: "app@1 both@2 project@5 (helper@3) (inline@4)"},
		{name: "cargo", files: tree{"Cargo.lock": cargoLockText, "Cargo.toml": `[package]
name = "app"
[dependencies]
rand = "0.8"
old-rand = { package = "rand", version = "0.7" }
near = { path = "../near", version = "1" }
[dev-dependencies.serde]
version = "1"
[target.'cfg(unix)'.build-dependencies]
syn = "*"
`}, want: "near@!near rand@0.8.5 rand@0.7.3 serde@1.0.200 syn@1.0.109 (syn@2.0.60)"},
		{name: "cargo without a lockfile", files: tree{"Cargo.toml": "[dependencies]\na = '1.2'\nb = '= 1.2.3'\n"}, want: "a@1.2 b@1.2.3"},
		{name: "cargo workspace", files: cargoWorkspace, want: strings.Replace(onlySerde, " ", " (app@0.1.0!) ", 1)},
		{name: "cargo workspace member", files: cargoWorkspace, folder: "crates/app", want: onlySerde},
	} {
		t.Run(c.name, func(t *testing.T) {
			windows := tree{}
			for name, text := range c.files {
				windows[name], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			}
			for _, saved := range []tree{c.files, windows} {
				s := readDir(filepath.Join(project(t, saved), c.folder))
				if got := spell(s.Dependencies); s.Err != nil || got != c.want {
					t.Errorf("got  %s, %v\nwant %s", got, s.Err, c.want)
				}
			}
		})
	}
}

func TestBrokenFileIsNamedAndTheRestIsRead(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"package.json", "{", "package.json: "},
		{"Cargo.toml", "[package]\nname =\n", "Cargo.toml: line 2"},
		{"requirements.txt", "\ntwo words\n", "requirements.txt:2: not a requirement"},
		{"requirements.txt", "-r gone.txt\n", "gone.txt does not exist"},
		{"pyproject.toml", "[project]\ndependencies = ['two words']\n", "pyproject.toml: not a requirement"},
		{"pnpm-lock.yaml", "a: b\n", "pnpm-lock.yaml: it has no lockfileVersion"},
		{"yarn.lock", "<<<<<<< HEAD\n", "yarn.lock: it is no Yarn lockfile"},
		{"bun.lock", "{", "bun.lock: "},
		{"bun.lockb", "\x00", "--save-text-lockfile"},
		{"go.work", "use (", "go.work: "},
	} {
		content := tree{"go.mod": "module m\nrequire a.example/a v1.0.0\n", "package.json": "{}"}
		content[c.name] = c.text
		s := readDir(project(t, content))
		list, err := s.Dependencies, s.Err
		if err == nil || !strings.Contains(err.Error(), c.want) || spell(list) != "a.example/a@v1.0.0" {
			t.Errorf("%s: got %s, %v; want an error with %q", c.name, spell(list), err, c.want)
		}
	}
}

func TestAnotherToolsManifestIsNamed(t *testing.T) {
	dir := project(t, tree{"Pipfile": "", "setup.py": "", "requirements.txt": "a==1\n"})
	if s := readDir(dir); s.Err != nil || len(s.Unread) != 1 || s.Unread[0] != filepath.Join(dir, "Pipfile") {
		t.Errorf("got %v, %v", s.Unread, s.Err)
	}
}
