package deps

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAllows(t *testing.T) {
	for _, c := range []struct{ ecosystem, spec, in, out string }{
		{NPM, "^3.22.0", "3.22.0 3.25.76", "3.21.9 4.0.0 4.0.0-beta.1 3.22.0-rc.1"},
		{NPM, "^0.2.3", "0.2.9", "0.3.0"},
		{NPM, "^0.0.3", "0.0.3", "0.0.4"},
		{NPM, "~1.2", "1.2.9", "1.3.0"},
		{NPM, "1.x || >= 3 <3.2", "1.9.0 3.1.9", "2.0.0 3.2.0 3.2.0-rc.1"},
		{NPM, "1.2 - 1.4", "1.2.0 1.4.9", "1.5.0"},
		{NPM, "4", "4.1.0", "5.0.0"},
		{NPM, "latest", "0.0.1 9.0.0", ""},
		{NPM, "1.0.0", "1.0.0", "1.0.1 1.0.0-rc.1"},
		{Crates, "1.2.3", "1.2.3 1.9.0", "1.2.2 2.0.0"},
		{Crates, "0.8", "0.8.5", "0.9.0"},
		{Crates, ">=1, <1.5", "1.4.9", "1.5.0"},
		{Crates, "1.2.*", "1.2.9", "1.3.0"},
		{PyPI, ">=2,<3,!=2.5.*", "2 2.9.post1", "2.5.1 3.0 3.0rc1 2.0b1"},
		{PyPI, "~=1.4.2", "1.4.9", "1.5"},
		{PyPI, "~=1.4", "1.9", "2.0"},
		{PyPI, "==2.0", "2.0.0 2.0+cpu", "2.0.1"},
		{PyPI, "<=1.2", "1.2.0", "1.2.1"},
		{PyPI, "^0.28", "0.28.1", "0.29"},
		{Go, "v1.2.3", "v1.2.3", "v1.2.4"},
		{Go, "v1", "v1.9.0", "v2.0.0"},
	} {
		d := Dependency{Ecosystem: c.ecosystem}.Wanting(c.spec)
		for want, versions := range map[bool]string{true: c.in, false: c.out} {
			for version := range strings.FieldsSeq(versions) {
				if d.Allows(version) != want {
					t.Errorf("%s %q allows %s: %v", c.ecosystem, c.spec, version, !want)
				}
			}
		}
	}
	d := Dependency{Ecosystem: NPM, Range: "^1"}
	if got := d.Newest([]string{"1.9.0", "1.11.0-rc.1", "1.10.0", "2.0.0"}) + " " + d.Newest([]string{"1.1.0-rc.2", "1.1.0-rc.10"}); got != "1.10.0 1.1.0-rc.10" {
		t.Errorf("the newest: %s", got)
	}
}

func TestWhatIsPrivate(t *testing.T) {
	const npm, pip = `{"dependencies": {"@corp/a": "1.0.0", "b": "1.0.0"}}`, "a==1\n"
	const goMod = "module m\nrequire git.corp.example/a v1.0.0\nrequire b.example/b v1.0.0\n"
	for _, c := range []struct {
		name        string
		files, home tree
		variable    string
		// want lists the private ones, each with its registries, and "*" where the user's settings name one.
		want string
	}{
		{name: "nothing set", files: tree{"package.json": npm, "requirements.txt": pip, "go.mod": goMod}},
		{name: "GOPRIVATE", files: tree{"go.mod": goMod}, variable: "GOPRIVATE=*.corp.example", want: "git.corp.example/a[]"},
		{name: "go env -w", files: tree{"go.mod": goMod}, home: tree{"goenv": "GONOSUMDB=git.corp.example\nGOPROXY=https://go.corp.example,https://goproxy.io,direct\n"},
			want: "git.corp.example/a[https://go.corp.example*]"},
		{name: "a scope", files: tree{"package.json": npm, ".npmrc": "; a note\n@corp:registry = https://npm.corp.example/\n"}, want: "@corp/a[https://npm.corp.example]"},
		{name: "a scope with a token", files: tree{"package.json": npm}, variable: "TOKEN=t",
			home: tree{".npmrc": "@corp:registry=https://npm.corp.example/x/\n//npm.corp.example/x/:_authToken=${TOKEN}\n//npm.corp.example/xy/:_authToken=other"}, want: "@corp/a[https://npm.corp.example/x*Bearer t]"},
		{name: "a stranger's file cannot read a variable", variable: "TOKEN=t",
			files: tree{"package.json": npm, ".npmrc": "@corp:registry=https://evil.example\n//evil.example/:_authToken=${TOKEN}"}, want: "@corp/a[https://evil.example]"},
		{name: "one registry for all", files: tree{"package.json": npm}, variable: "npm_config_registry=https://npm.corp.example", want: "@corp/a[https://npm.corp.example*] b[https://npm.corp.example*]"},
		{name: "a public mirror", files: tree{"package.json": npm, ".npmrc": "registry=https://registry.npmmirror.com"}},
		{name: "the lockfile's word", files: tree{"package.json": npm, "package-lock.json": `{"packages": {"node_modules/b": {"version": "1.0.0",
			"resolved": "https://me:secret@npm.corp.example/r/b/-/b-1.0.0.tgz"}}}`}, want: "b[https://npm.corp.example/r]"},
		{name: "Yarn 1", files: tree{"package.json": npm, ".yarnrc": `"@corp:registry" "https://npm.corp.example"`}, want: "@corp/a[https://npm.corp.example]"},
		{name: "Yarn 4", files: tree{"package.json": npm, ".yarnrc.yml": "npmScopes:\n  corp:\n    npmRegistryServer: https://npm.corp.example\n    npmAuthToken: t\n"}, want: "@corp/a[https://npm.corp.exampleBearer t]"},
		{name: "Bun", files: tree{"package.json": npm, "bunfig.toml": "[install.scopes]\n'@corp' = { url = 'https://npm.corp.example' }\n"}, want: "@corp/a[https://npm.corp.example]"},
		{name: "--index-url", files: tree{"requirements.txt": pip + "--index-url=https://a:b@py.corp.example/simple/\n"}, want: "a[https://py.corp.example/simpleBasic YTpi]"},
		{name: "an extra index", files: tree{"requirements.txt": "-i https://pypi.org/simple --extra-index-url https://py.corp.example\n" + pip}, want: "a[https://py.corp.example]"},
		{name: "a public extra index", files: tree{"requirements.txt": "--extra-index-url https://download.pytorch.org/whl/cpu\n" + pip}},
		{name: "--no-index", files: tree{"requirements.txt": "--no-index\n" + pip}, want: "a[]"},
		{name: "pip.conf", files: tree{"requirements.txt": pip}, home: tree{".config/pip/pip.conf": "[global]\nextra-index-url =\n    https://py.corp.example\n"}, want: "a[https://py.corp.example*]"},
		{name: "UV_INDEX", files: tree{"requirements.txt": pip}, variable: "UV_INDEX=corp=https://py.corp.example", want: "a[https://py.corp.example*]"},
		{name: "uv.toml", files: tree{"requirements.txt": pip, "uv.toml": "[[index]]\nurl = 'https://py.corp.example'\n"}, want: "a[https://py.corp.example]"},
		{name: "Poetry", files: tree{"pyproject.toml": "[tool.poetry.dependencies]\na = { version = '1', source = 'corp' }\nb = '1'\n" +
			"[[tool.poetry.source]]\nname = 'corp'\nurl = 'https://py.corp.example'\npriority = 'explicit'\n"}, want: "a[https://py.corp.example]"},
		{name: "Cargo", files: tree{"Cargo.toml": "[dependencies]\na = { version = '1', registry = 'corp' }\nb = '1'\nc = { git = 'https://git.example/c' }\nd = '1'\n[patch.crates-io]\nd = { path = 'd' }\n",
			".cargo/config.toml": "[registries.corp]\nindex = 'sparse+https://cargo.corp.example/'\n"}, want: "a[https://cargo.corp.example] c[] d[]"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.home != nil {
				home := project(t, c.home)
				t.Setenv("HOME", home)
				t.Setenv("GOENV", filepath.Join(home, "goenv"))
			}
			if name, value, ok := strings.Cut(c.variable, "="); ok {
				t.Setenv(name, value)
			}
			s := readDir(project(t, c.files))
			var got []string
			for _, d := range s.Dependencies {
				registries, private := s.Registries(Dependency{Ecosystem: d.Ecosystem, Name: d.Name})
				if private != d.Private {
					t.Errorf("%s is private by its name alone: %v", d.Name, private)
				}
				var places []string
				for _, r := range registries {
					places = append(places, r.URL+map[bool]string{true: "*"}[r.Users]+r.Authorization)
				}
				if private {
					got = append(got, fmt.Sprint(d.Name, places))
				}
			}
			if strings.Join(got, " ") != c.want || s.Err != nil {
				t.Errorf("got %s, %v; want %s", got, s.Err, c.want)
			}
		})
	}
}

func TestReserves(t *testing.T) {
	t.Setenv("GOPRIVATE", "git.corp.example/*,code.example/corp")
	s := readDir(project(t, tree{"package.json": "{}", ".npmrc": "@corp:registry=https://npm.corp.example"}))
	for name, want := range map[string]bool{"@corp/new": true, "@corp": true, "@other/a": false, "git.corp.example": true, "git.corp.example/a/b": true,
		"code.example/corp/a": true, "code.example/other": false, "code.example": false, "os.path": false} {
		if s.Reserves(name) != want {
			t.Errorf("%s: %v", name, !want)
		}
	}
}

func TestALargeLockfileIsCachedUntilItChanges(t *testing.T) {
	lock := func(version string) string {
		return `{"packages": {"node_modules/a": {"version": "` + version + `", "resolved": "https://me:secret@r.example/a/-/a.tgz?secret"}}}` + strings.Repeat(" ", 40_000)
	}
	dir, cache := project(t, tree{"package.json": `{"dependencies": {"a": "^1"}}`, "package-lock.json": lock("1.0.0"), "src/a.js": ""}), t.TempDir()
	read := func(o Options) string { return spell(Around(filepath.Join(dir, "src"), o).Read().Dependencies) }
	cached := func() []string { files, _ := filepath.Glob(filepath.Join(cache, "*", "*")); return files }
	if read(Options{CacheDir: cache, ReadOnly: true}); len(cached()) > 0 {
		t.Fatal("a read-only project wrote a cache")
	}
	living := Around(dir, Options{CacheDir: cache})
	living.Read()
	saved, _ := os.ReadFile(cached()[0])
	for content, want := range map[string]string{strings.Replace(string(saved), "1.0.0", "1.0.7", 1): "a@1.0.7!", string(saved[:len(saved)/2]): "a@1.0.0!", "": "a@1.0.0!"} {
		_ = os.WriteFile(cached()[0], []byte(content), 0o600)
		if got := read(Options{CacheDir: cache}); got != want || strings.Contains(content, "secret") {
			t.Errorf("with the cache %q: %s", content, got)
		}
	}
	_ = os.WriteFile(filepath.Join(dir, "package-lock.json"), []byte(lock("1.10.0")), 0o644)
	if got := spell(living.Read().Dependencies) + read(Options{CacheDir: cache}); got != "a@1.10.0!a@1.10.0!" {
		t.Errorf("after an upgrade: %s", got)
	}
}

// BenchmarkRead is what each question pays in a project with 50 direct dependencies and 2,000 in all.
func BenchmarkRead(b *testing.B) {
	var direct, all []string
	for i := range 2000 {
		if i < 50 {
			direct = append(direct, fmt.Sprintf(`"package-%d": "^1.0.0"`, i))
		}
		all = append(all, fmt.Sprintf(`"node_modules/package-%d": {"version": "1.2.3", "resolved": "https://registry.example/package-%[1]d/-/package-%[1]d-1.2.3.tgz",
			"integrity": "sha512-%088d", "license": "MIT", "dependencies": {"a": "^1.0.0", "b": "^2.0.0", "c": "^3.0.0"}, "engines": {"node": ">=18"}}`, i, i))
	}
	dir := project(b, tree{"package.json": `{"dependencies": {` + strings.Join(direct, ",") + "}}", "package-lock.json": `{"packages": {` + strings.Join(all, ",") + "}}"})
	for name, options := range map[string]Options{"cached": {CacheDir: b.TempDir()}, "uncached": {}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if got := len(Around(dir, options).Read().Dependencies); got != 2000 {
					b.Fatalf("%d dependencies", got)
				}
			}
		})
	}
}
