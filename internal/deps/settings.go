package deps

import (
	"cmp"
	"encoding/base64"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

// settings are what the package managers' own settings say about registries. Addresses hold no credential.
type settings struct {
	goEnv map[string]string
	// npm has "registry" and "@scope:registry".
	npm map[string]string
	// indexes may each serve any Python package.
	indexes []string
	cargo   map[string]Registry

	// logins are Authorization headers, by the address, less its scheme, at and below which they are good.
	logins map[string]string
	// users are the hosts that the user's own settings name.
	users   map[string]bool
	mirrors []string
	public  *sync.Map
}

// readSettings reads the user's settings, then those of the project in dir, which win, then the variables, which win over both.
func readSettings(f *files, dir string) settings {
	s := settings{goEnv: map[string]string{}, npm: map[string]string{}, cargo: map[string]Registry{},
		logins: map[string]string{}, users: map[string]bool{}, mirrors: f.options.Mirrors, public: new(sync.Map)}
	home, _ := os.UserHomeDir()
	config, _ := os.UserConfigDir()
	xdg := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))

	for _, pair := range assignments(f.text(cmp.Or(os.Getenv("GOENV"), filepath.Join(config, "go", "env")))) {
		s.goEnv[pair.key] = pair.value
	}
	for _, name := range []string{"GOPRIVATE", "GONOPROXY", "GONOSUMDB", "GOPROXY"} {
		s.goEnv[name] = cmp.Or(os.Getenv(name), s.goEnv[name])
	}
	for proxy := range strings.FieldsFuncSeq(s.goEnv["GOPROXY"], func(r rune) bool { return r == ',' || r == '|' }) {
		s.remember(proxy, true)
	}

	s.addNPMRC(f.text(cmp.Or(npmVariable("globalconfig"), "/etc/npmrc")), true)
	s.addNPMRC(f.text(cmp.Or(npmVariable("userconfig"), filepath.Join(home, ".npmrc"))), true)
	s.addYarnAndBun(f, home, true)
	for _, file := range []string{"/etc/pip.conf", "/etc/xdg/pip/pip.conf", filepath.Join(home, ".pip", "pip.conf"), filepath.Join(xdg, "pip", "pip.conf"),
		filepath.Join(config, "pip", "pip.conf"), filepath.Join(config, "pip", "pip.ini"), filepath.Join(os.Getenv("VIRTUAL_ENV"), "pip.conf"), os.Getenv("PIP_CONFIG_FILE")} {
		if filepath.IsAbs(file) || file == os.Getenv("PIP_CONFIG_FILE") {
			s.addPip(f.text(file), true)
		}
	}
	for _, file := range []string{"/etc/uv/uv.toml", filepath.Join(xdg, "uv", "uv.toml"), filepath.Join(config, "uv", "uv.toml"), os.Getenv("UV_CONFIG_FILE")} {
		s.addUV(decode[uvSettings](f, file, unmarshalTOML), true)
	}
	s.addCargo(f, cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo")), true)

	for _, dir := range slices.Backward(slices.Collect(upward(dir))) {
		s.addNPMRC(f.text(filepath.Join(dir, ".npmrc")), false)
		s.addYarnAndBun(f, dir, false)
		s.addPip(f.text(f.first(dir, "pip.conf pip.ini .venv/pip.conf venv/pip.conf")), false)
		s.addUV(decode[uvSettings](f, filepath.Join(dir, "uv.toml"), unmarshalTOML), false)
		s.addCargo(f, filepath.Join(dir, ".cargo"), false)
	}
	s.addVariables()
	return s
}

func npmVariable(name string) string {
	return cmp.Or(os.Getenv("npm_config_"+name), os.Getenv("NPM_CONFIG_"+strings.ToUpper(name)))
}

func (s *settings) addVariables() {
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		switch lower := strings.ToLower(name); {
		case value == "":
		case strings.HasPrefix(lower, "npm_config_"):
			s.setNPM(name[len("npm_config_"):], value, true)
		case lower == "yarn_registry" || lower == "yarn_npm_registry_server":
			s.setNPM("registry", value, true)
		case slices.Contains([]string{"pip_index_url", "pip_extra_index_url", "uv_index", "uv_default_index", "uv_index_url", "uv_extra_index_url"}, lower):
			for index := range strings.FieldsSeq(value) {
				if label, address, ok := strings.Cut(index, "="); ok && !strings.Contains(label, "/") {
					index = address
				}
				s.addIndex(index, true)
			}
		case strings.HasPrefix(lower, "cargo_registries_") && strings.HasSuffix(lower, "_index"):
			s.cargo[FoldName(strings.TrimSuffix(lower[len("cargo_registries_"):], "_index"))] = s.remember(strings.TrimPrefix(value, "sparse+"), true)
		}
	}
}

// remember notes who named a registry, and the login in its address.
func (s *settings) remember(address string, users bool) Registry {
	address = expand(address, users)
	bare := withoutLogin(address)
	s.users[hostOf(bare)] = s.users[hostOf(bare)] || users
	if u, err := url.Parse(address); err == nil && u.User != nil && !strings.Contains(address, "${") {
		password, _ := u.User.Password()
		s.logins[strings.TrimPrefix(bare, u.Scheme+":")] = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
	}
	return Registry{URL: bare}
}

// expand fills in ${NAME}, but only in the user's own files: a stranger's could send any variable to any host.
func expand(value string, users bool) string {
	if users && strings.Contains(value, "${") {
		return os.ExpandEnv(value)
	}
	return value
}

func (s *settings) registry(address string) Registry {
	r := Registry{URL: withoutLogin(address), Users: s.users[hostOf(address)]}
	r.Authorization = s.login(r.URL)
	return r
}

// Login returns the Authorization header that the settings hold for an address, such as an archive's; "" if none.
func (s *Snapshot) Login(address string) string { return s.settings.login(address) }

func (s *settings) login(address string) (login string) {
	_, place, _ := strings.Cut(withoutLogin(address), ":")
	longest := 0
	for prefix, header := range s.logins {
		if strings.HasPrefix(place+"/", prefix+"/") && len(prefix) > longest {
			login, longest = header, len(prefix)
		}
	}
	return login
}

type assignment struct{ key, value string }

// assignments reads the "key = value" lines of an INI file. An indented line adds a value to the key above.
func assignments(content string) (pairs []assignment) {
	for line := range strings.Lines(content) {
		key, value, ok := strings.Cut(line, "=")
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "" || strings.IndexAny(trimmed, "#;[") == 0:
		case line[0] <= ' ' && len(pairs) > 0 && strings.HasPrefix(trimmed, "http"):
			pairs = append(pairs, assignment{pairs[len(pairs)-1].key, trimmed})
		case ok:
			pairs = append(pairs, assignment{strings.Trim(key, " \t\"'"), strings.Trim(value, " \t\n\"'")})
		default: // "key: value" to pip, and "key value" to Yarn 1
			key, value, _ = strings.Cut(trimmed, " ")
			pairs = append(pairs, assignment{strings.Trim(key, `":`), strings.Trim(value, ` "`)})
		}
	}
	return pairs
}

func (s *settings) addNPMRC(content string, users bool) {
	for _, pair := range assignments(content) {
		s.setNPM(pair.key, pair.value, users)
	}
}

func (s *settings) setNPM(key, value string, users bool) {
	place, name := "", strings.ToLower(key)
	if at := strings.LastIndex(key, ":"); at >= 0 {
		place, name = strings.TrimRight(key[:at], "/"), name[at+1:]
	}
	// The user's own settings vouch for a host, so the project may send it the variable that it names.
	secret := expand(value, users || s.users[hostOf(place)])
	switch scheme := map[string]string{"_authtoken": "Bearer ", "_auth": "Basic "}[name]; {
	case value == "":
	case name == "registry":
		s.npm[strings.ToLower(key)] = s.remember(value, users).URL
	case scheme != "" && strings.HasPrefix(place, "//") && secret != "" && !strings.Contains(secret, "${"):
		s.logins[place], s.users[hostOf(place)] = scheme+secret, s.users[hostOf(place)] || users
	}
}

func (s *settings) addYarnAndBun(f *files, dir string, users bool) {
	s.addNPMRC(f.text(filepath.Join(dir, ".yarnrc")), users)
	type server struct {
		URL   string `yaml:"npmRegistryServer"`
		Token string `yaml:"npmAuthToken"`
	}
	yarn := decode[struct {
		All    server            `yaml:",inline"`
		Scopes map[string]server `yaml:"npmScopes"`
		Logins map[string]server `yaml:"npmRegistries"`
	}](f, filepath.Join(dir, ".yarnrc.yml"), yaml.Unmarshal)
	set := func(scope string, server server) {
		if scope != "" {
			scope = "@" + strings.TrimPrefix(scope, "@") + ":"
		}
		s.setNPM(scope+"registry", server.URL, users)
		_, place, _ := strings.Cut(server.URL, "//")
		s.setNPM("//"+place+":_authToken", server.Token, users)
	}
	set("", yarn.All)
	for scope, server := range yarn.Scopes {
		set(scope, server)
	}
	for address, server := range yarn.Logins {
		_, place, _ := strings.Cut(address, "//")
		s.setNPM("//"+place+":_authToken", server.Token, users)
	}
	install := decode[struct{ Install table }](f, f.first(dir, "bunfig.toml .bunfig.toml"), unmarshalTOML).Install
	bunServer := func(fields map[string]string) server { return server{URL: fields["url"] + fields["version"]} }
	set("", bunServer(install.details("registry")))
	scopes, _ := install["scopes"].(map[string]any)
	for scope := range scopes {
		set(scope, bunServer(table(scopes).details(scope)))
	}
}

func (s *settings) addIndex(address string, users bool) {
	if address = s.remember(address, users).URL; address != "" && !slices.Contains(s.indexes, address) {
		s.indexes = append(s.indexes, address)
	}
}

func (s *settings) addPip(content string, users bool) {
	for _, pair := range assignments(content) {
		if key := FoldName(pair.key); key == "index-url" || key == "extra-index-url" {
			for address := range strings.FieldsSeq(pair.value) {
				s.addIndex(address, users)
			}
		}
	}
}

func (s *settings) addUV(uv uvSettings, users bool) {
	for _, index := range uv.Index {
		// An explicit index serves only the packages that name it.
		if !index.Explicit && index.Priority != "explicit" {
			s.addIndex(index.URL, users)
		}
	}
	for _, address := range append(uv.Extra, uv.IndexURL) {
		s.addIndex(address, users)
	}
	if uv.Pip != nil {
		s.addUV(*uv.Pip, users)
	}
}

func (s *settings) addCargo(f *files, dir string, users bool) {
	config := decode[struct {
		Registries map[string]struct{ Index string }
	}](f, f.first(dir, "config.toml config"), unmarshalTOML)
	for name, registry := range config.Registries {
		s.cargo[FoldName(name)] = s.remember(strings.TrimPrefix(registry.Index, "sparse+"), users)
	}
}
