package deps

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type files map[string]string

func project(t *testing.T, content files) string {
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

// spell writes indirect dependencies in brackets.
func spell(list []Dependency) string {
	var words []string
	for _, d := range list {
		format := "(%s@%s)"
		if d.Direct {
			format = "%s@%s"
		}
		words = append(words, fmt.Sprintf(format, d.Name, d.Version))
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
	npmWorkspace := files{
		"package.json":              `{"workspaces": {"packages": ["packages/*"]}, "devDependencies": {"left": "^1"}}`,
		"packages/notes.txt":        "",
		"packages/web/package.json": `{"name": "web", "dependencies": {"left": "^2", "api": "*"}}`,
		"packages/api/package.json": `{"name": "api"}`,
		"examples/one/package.json": `{"dependencies": {"left": "^9"}}`,
		"package-lock.json": `{"packages": {"": {}, "packages/web": {}, "packages/api": {}, "node_modules/api": {"link": true},
			"node_modules/left": {"version": "1.1.0"}, "packages/web/node_modules/left": {"version": "2.2.0"}}}`,
	}
	cargoWorkspace := files{
		"Cargo.toml":            "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']\n[workspace.dependencies]\nserde = { version = '1' }\n",
		"crates/app/Cargo.toml": "[package]\nname = 'app'\nversion.workspace = true\n[dependencies]\nserde.workspace = true\n",
		"crates/old/Cargo.toml": "[dependencies]\nancient = '1'\n",
		"Cargo.lock":            cargoLockText,
	}
	const npmLocked = "@s/ui@2.1.4 exact@4.0.1 left@1.3.0 right@3.2.0 (deep@0.1.0)"
	const onlySerde = "serde@1.0.200 (rand@0.8.5) (rand@0.7.3) (syn@2.0.60) (syn@1.0.109)"
	for _, c := range []struct {
		name, folder string
		files        files
		want         string
	}{
		{name: "no manifest", files: files{}},
		{name: "go.mod", files: files{"go.mod": `module m
require (
	a.example/a v1.2.3
	a.example/b v0.1.0 // indirect
	a.example/local v1.0.0
	a.example/forked v1.0.0
)
replace a.example/local => ../local
replace a.example/forked v1.0.0 => b.example/forked v1.0.1
`}, want: "a.example/a@v1.2.3 b.example/forked@v1.0.1 (a.example/b@v0.1.0)"},
		{name: "go.mod of a later Go", files: files{"go.mod": "module m\nnovelty on\nrequire a.example/a v1.2.3\n"}, want: "a.example/a@v1.2.3"},
		{name: "npm without a lockfile", files: files{"package.json": npmManifestText}, want: "@s/ui@ exact@4.0.1 left@ right@"},
		{name: "npm lockfile 1", files: files{"package.json": npmManifestText, "package-lock.json": `{"lockfileVersion": 1, "dependencies": {
			"left": {"version": "1.3.0", "dependencies": {"deep": {"version": "9.0.0"}}}, "@s/ui": {"version": "2.1.4"}, "old": {"version": "npm:right@3.2.0"},
			"mine": {"version": "file:../mine"}, "deep": {"version": "0.1.0"}}}`}, want: npmLocked},
		{name: "npm lockfile 2 and 3", files: files{"package.json": npmManifestText, "npm-shrinkwrap.json": `{"lockfileVersion": 3, "packages": {
			"": {"dependencies": {"left": "^1.0.0"}}, "node_modules/left": {"version": "1.3.0"}, "node_modules/left/node_modules/deep": {"version": "9.0.0"},
			"node_modules/@s/ui": {"version": "2.1.4"}, "node_modules/old": {"name": "right", "version": "3.2.0"}, "node_modules/deep": {"version": "0.1.0"},
			"node_modules/fork": {"version": "1.0.0", "resolved": "git+ssh://git.example/fork"}}}`}, want: npmLocked},
		{name: "npm workspace", files: npmWorkspace, want: "left@2.2.0 left@1.1.0"},
		{name: "npm workspace member", files: npmWorkspace, folder: "packages/web", want: "left@2.2.0 (left@1.1.0)"},
		{name: "npm project below another's lockfile", files: npmWorkspace, folder: "examples/one", want: "left@"},
		{name: "requirements", files: files{
			"requirements.txt": `# tools
--index-url https://index.example/simple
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
		}, want: "base@7 bracketed@2.0 flask-login@0.6.3 hashed@1.0 marked@ ranged@2.5 wild@"},
		{name: "compiled requirements", files: files{"requirements.txt": `app==1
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
		{name: "cargo", files: files{"Cargo.lock": cargoLockText, "Cargo.toml": `[package]
name = "app"
[dependencies]
rand = "0.8"
old-rand = { package = "rand", version = "0.7" }
near = { path = "../near", version = "1" }
[dev-dependencies.serde]
version = "1"
[target.'cfg(unix)'.build-dependencies]
syn = "*"
`}, want: "rand@0.8.5 rand@0.7.3 serde@1.0.200 syn@1.0.109 (syn@2.0.60)"},
		{name: "cargo without a lockfile", files: files{"Cargo.toml": "[dependencies]\na = '1.2.3'\nb = '= 1.2.3'\n"}, want: "a@ b@1.2.3"},
		{name: "cargo workspace", files: cargoWorkspace, want: onlySerde},
		{name: "cargo workspace member", files: cargoWorkspace, folder: "crates/app", want: onlySerde},
	} {
		t.Run(c.name, func(t *testing.T) {
			windows := files{}
			for name, text := range c.files {
				windows[name], _ = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
			}
			for _, saved := range []files{c.files, windows} {
				list, err := Read(filepath.Join(project(t, saved), c.folder))
				if got := spell(list); err != nil || got != c.want {
					t.Errorf("got %s, %v\nwant %s", got, err, c.want)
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
	} {
		list, err := Read(project(t, files{c.name: c.text, "go.mod": "module m\nrequire a.example/a v1.0.0\n"}))
		if err == nil || !strings.Contains(err.Error(), c.want) || spell(list) != "a.example/a@v1.0.0" {
			t.Errorf("%s: got %s, %v; want an error with %q", c.name, spell(list), err, c.want)
		}
	}
}
