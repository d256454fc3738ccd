package discover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/question"
)

// ErrUnknownPackage is wrapped where a bare name is neither a dependency, nor installed, nor a known technology's package.
var ErrUnknownPackage = errors.New("no such package is known here")

// ParsePackage reads PACKAGE[@VERSION]: npm:zod, @scope/name, zod@3.25.76, zod@3, flask==3.0, or an import path.
// A bare name is looked for among the project's dependencies, then among what is installed.
// With no version, or a range that holds it, the project's is meant. It makes no request.
// Go, and a package of its standard library, give a Dependency without a Name.
func (f *Finder) ParsePackage(ctx context.Context, spec string) (deps.Dependency, error) {
	t := &topic{Question: question.Parse(spec), project: f.project.Read()}
	ecosystem, name, wanted := splitPackage(strings.TrimSpace(spec))
	known := deps.Dependency{Ecosystem: ecosystem, Name: name}
	if ecosystem == "" {
		known = f.resolveName(ctx, t, name)
	}
	if known.Ecosystem == deps.Go && known.Name == "" && name != "" {
		return known, nil
	}
	c := candidate{Dependency: asked(deps.Dependency{Ecosystem: known.Ecosystem, Name: known.Name}, wanted)}
	switch {
	case name == "" || strings.ContainsFunc(name, unicode.IsSpace) || known.Ecosystem != "" && !c.wellFormed():
		return deps.Dependency{}, fmt.Errorf("%q is not a package's name, such as zod, npm:zod@4 or example.com/module", spec)
	case wanted != "" && wanted != "latest" && c.Version+c.Range == "":
		return deps.Dependency{}, fmt.Errorf("%q in %q is not a version", wanted, spec)
	case known.Ecosystem == "":
		return deps.Dependency{}, fmt.Errorf("%q: %w; say where it is from, as in npm:%[1]s, pypi:%[1]s or crates:%[1]s, or give its import path", name, ErrUnknownPackage)
	case wanted == "latest":
		return c.Dependency, nil
	}
	return t.pin(c).Dependency, nil
}

func (f *Finder) resolveName(ctx context.Context, t *topic, name string) deps.Dependency {
	index := indexNames(t.project)
	if called := append(index.called(name), index.holding(strings.ToLower(name), f.moduleHasPackage)...); len(called) > 0 {
		return called[0]
	}
	if strings.EqualFold(name, "go") || strings.EqualFold(name, "golang") || f.isInGoLibrary(name) || isBuiltIn(deps.Go, name) && slices.Contains(t.project.Ecosystems, deps.Go) {
		return deps.Dependency{Ecosystem: deps.Go}
	}
	if len(t.Technologies) == 1 && t.Technologies[0].Text == name {
		if ecosystem, name, ok := strings.Cut(t.Technologies[0].Package, "/"); ok {
			return deps.Dependency{Ecosystem: ecosystem, Name: name}
		}
	}
	for _, ecosystem := range slices.Concat(t.project.Ecosystems, []string{deps.NPM, deps.PyPI, deps.Crates, deps.Go}) {
		d := deps.Dependency{Ecosystem: ecosystem, Name: name}
		t.names, t.packages = []string{name}, []candidate{{Dependency: d, word: name, certainty: likely}}
		leads, _ := f.ask(ctx, t, onMachine)
		if at := slices.IndexFunc(leads, func(l Lead) bool { return l.Package != "" && l.Guessed }); at >= 0 {
			return deps.Dependency{Ecosystem: ecosystem, Name: leads[at].Package}
		}
	}
	return deps.Dependency{}
}

// wellFormed keeps a name or version from a topic or a lockfile from steering a path or a URL.
func (c candidate) wellFormed() bool {
	unsafe := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.~+!@/", r)
	}
	slashes := strings.Count(c.Name, "/")
	return c.Name != "" && c.Name[0] != '.' && c.Name == path.Clean("/" + c.Name)[1:] && !strings.ContainsFunc(c.Name+c.Version, unsafe) &&
		!strings.Contains(c.Version, "/") && !strings.HasPrefix(c.Version, ".") &&
		(slashes == 0 || c.Ecosystem == deps.Go || c.Ecosystem == deps.NPM && slashes == 1 && c.Name[0] == '@')
}

// eachPackage loads the topic's candidates in one ecosystem from this machine.
func (f *Finder) eachPackage(t *topic, ecosystem string, load func(candidate) ([]Lead, error)) (all []Lead, faults error) {
	for _, c := range t.packages {
		if c.Ecosystem == ecosystem && c.wellFormed() {
			leads, err := load(c)
			all, faults = append(all, f.repos.remember(c, t.leadsOf(c, leads))...), errors.Join(faults, unlessMissing(err))
		}
	}
	return all, faults
}

// leadsOf marks leads as a candidate's.
func (t *topic) leadsOf(c candidate, leads []Lead) []Lead {
	for i := range leads {
		leads[i].Official, leads[i].Guessed, leads[i].Subject = true, c.certainty != certain, t.subject()
		if (!c.ordinary || c.certainty == certain) && (!c.part || leads[i].Parts == nil) {
			leads[i].Subject = t.subject(c.subject())
		}
	}
	return leads
}

// subject is the word that names the package, without a symbol that follows it.
func (c candidate) subject() string {
	if c.certainty == certain {
		return c.word
	}
	return cmp.Or(withoutSymbol(c.word), c.word)
}
