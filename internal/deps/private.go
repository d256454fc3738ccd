package deps

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/mod/module"

	"github.com/refshelf/refshelf/rules"
)

// Registry is where a package manager looks for packages.
type Registry struct {
	// URL holds no credential.
	URL string
	// Authorization is the header's value, if the settings have a login for it.
	Authorization string
	// Users says that the user's own settings name its host. A project's files may be a stranger's.
	Users bool
}

// Registries returns where the project's tools would look for a package, and whether that rules out the public registry.
// A package from a folder or a repository has none. One that is not private has none if nothing is set.
func (s *Snapshot) Registries(d Dependency) (registries []Registry, private bool) {
	if listed, ok := s.Find(d.Ecosystem, d.Name); ok {
		d.origin, d.Private = listed.origin, d.Private || listed.Private
	}
	private = d.Private || s.settings.isPrivate(d)
	for _, address := range s.settings.addresses(d) {
		if strings.HasPrefix(address, "http") && s.settings.isPublic(address) != private {
			registries = append(registries, s.settings.registry(address))
		}
	}
	return registries, private
}

// Reserves reports whether the settings set a name aside, be it a dependency or not:
// a path under GOPRIVATE, GONOPROXY or GONOSUMDB, or a scope that has a registry of its own.
func (s *Snapshot) Reserves(name string) bool {
	scope, _, _ := strings.Cut(name, "/")
	registry, scoped := s.settings.npm[strings.ToLower(scope)+":registry"]
	if scoped || !strings.Contains(scope, ".") {
		return scoped && !s.settings.isPublic(registry)
	}
	// The start of a pattern gives away as much as the rest, unless the pattern is "*".
	return s.settings.isPrivateModule(name+"/x/x") && (scope != name || !s.settings.isPrivateModule("x.x"))
}

func (s *settings) isPrivateModule(name string) bool {
	return module.MatchPrefixPatterns(s.goEnv["GOPRIVATE"]+","+s.goEnv["GONOPROXY"]+","+s.goEnv["GONOSUMDB"], name)
}

func (s *settings) isPrivate(d Dependency) bool {
	if d.Ecosystem == Go {
		return d.origin == noRegistry || s.isPrivateModule(d.Name)
	}
	return slices.ContainsFunc(s.addresses(d), func(address string) bool { return !s.isPublic(address) })
}

// addresses returns the registries that may serve a package. A scope's own comes
// first, then the lockfile's word, then the setting for all packages.
func (s *settings) addresses(d Dependency) []string {
	scope, _, _ := strings.Cut(d.Name, "/")
	switch scoped := s.npm[scope+":registry"]; {
	case d.origin == noRegistry:
		return []string{noRegistry}
	case d.Ecosystem == Go:
		noProxy := s.goEnv["GONOPROXY"]
		if noProxy == "" {
			noProxy = s.goEnv["GOPRIVATE"]
		}
		if module.MatchPrefixPatterns(noProxy, d.Name) {
			return nil
		}
		return strings.FieldsFunc(s.goEnv["GOPROXY"], func(r rune) bool { return r == ',' || r == '|' })
	case d.Ecosystem == NPM && scoped != "":
		return []string{scoped}
	case d.origin != "":
		return []string{d.origin}
	case d.Ecosystem == NPM && s.npm["registry"] != "":
		return []string{s.npm["registry"]}
	case d.Ecosystem == PyPI:
		return s.indexes
	}
	return nil
}

var publicDomains = rules.PackageWords("public")

func (s *settings) isPublic(address string) bool {
	if public, known := s.public.Load(address); known {
		return public == true
	}
	u, err := url.Parse(address)
	public := err == nil && u.Host != "" && (slices.ContainsFunc(publicDomains.Words(), func(domain string) bool { return strings.HasSuffix("."+u.Hostname(), "."+domain) }) ||
		slices.ContainsFunc(s.mirrors, func(mirror string) bool { return sameRegistry(mirror, address) }))
	s.public.Store(address, public)
	return public
}

func sameRegistry(a, b string) bool {
	trim := func(address string) string {
		return strings.TrimSuffix(strings.TrimSuffix(withoutLogin(address), "/simple"), "/pypi")
	}
	return trim(a) == trim(b)
}

// withoutLogin also drops a query and a final slash.
func withoutLogin(address string) string {
	address, _, _ = strings.Cut(address, "?")
	if scheme, rest, ok := strings.Cut(address, "://"); ok {
		host, _, _ := strings.Cut(rest, "/")
		address = scheme + "://" + rest[strings.LastIndex(host, "@")+1:]
	}
	return strings.TrimRight(address, "/")
}

func hostOf(address string) string {
	_, rest, _ := strings.Cut(withoutLogin(address), "//")
	host, _, _ := strings.Cut(rest, "/")
	return strings.ToLower(host)
}
