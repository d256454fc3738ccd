package library

import (
	"cmp"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
)

// InProject returns the library as it is read from within the project around dir: there, a
// reference for another version of a dependency is expired. cacheDir is only read, and may be "".
func (l *Library) InProject(dir, cacheDir string) *Library {
	return &Library{Root: l.Root, project: deps.Around(dir, deps.Options{CacheDir: cacheDir, ReadOnly: true})}
}

// Dependencies returns the direct dependencies of the project that the library is read in, as they are now.
func (l *Library) Dependencies() []Package {
	if l.project == nil {
		return nil
	}
	return l.project.Read().Direct()
}

// Package is one version of a package, or a range of them.
type Package = deps.Dependency

const pinPrefix = "pkg:"

// PinName is the [Consulted] source which records that a package's version was looked
// for, also where only pages that state no version were found.
func PinName(pin Package) string {
	return pinPrefix + pin.Ecosystem + "/" + pin.Name + "@" + pin.Version
}

// Pin returns the package that a [PinName] names.
func (c Consulted) Pin() (pin Package, ok bool) {
	name, ok := strings.CutPrefix(c.Source, pinPrefix)
	pin.Ecosystem, name, _ = strings.Cut(name, "/")
	at := strings.LastIndex(name, "@")
	if !ok || at <= 0 {
		return Package{}, false
	}
	pin.Name, pin.Version = name[:at], name[at+1:]
	return pin, true
}

// packagesOf returns the versions that a stored topic was written for. A source records no ecosystem, but a pin does.
func (f *FrontMatter) packagesOf(topic string) (all []Package) {
	var pins []Package
	for _, consulted := range f.Consulted {
		if pin, ok := consulted.Pin(); ok && strings.EqualFold(consulted.Topic, topic) {
			pins = append(pins, pin)
		}
	}
	all = slices.Clone(pins)
	for _, source := range f.ProvenanceOf(topic) {
		p := Package{Name: source.Package, Version: source.PackageVersion}
		if at := slices.IndexFunc(pins, func(pin Package) bool { return pin.Is(pin.Ecosystem, p.Name) }); at >= 0 {
			p.Ecosystem, p.Name = pins[at].Ecosystem, pins[at].Name
		}
		if !slices.Contains(all, p) {
			all = append(all, p)
		}
	}
	// A standard library's version, such as go1.26, is no package's.
	return slices.DeleteFunc(all, func(p Package) bool {
		return p.Name == "" || strings.IndexAny(strings.TrimPrefix(p.Version, "v"), "0123456789") != 0
	})
}

// OtherVersion says that a topic was written for a version that a project does not use.
type OtherVersion struct{ Written, Used Package }

// String is "" for the zero value.
func (o OtherVersion) String() string {
	if o.Written.Name == "" {
		return ""
	}
	return "written for " + o.Written.Name + "@" + o.Written.Version + "; this project uses " + cmp.Or(o.Used.Version, o.Used.Range)
}

// OtherVersion compares the topic with a project's dependencies. A topic that spells out its version, such as "zod@3 enums", means that one.
func (t Topic) OtherVersion(used []Package) (other OtherVersion, differs bool) {
	for _, written := range t.Packages {
		major, _, _ := strings.Cut(strings.TrimPrefix(written.Version, "v"), ".")
		if strings.Contains(t.Name, "==") || strings.Contains(strings.Replace(t.Name, "@v", "@", 1), "@"+major) {
			continue
		}
		fits, namesake := false, Package{}
		for _, d := range used {
			if isVersionOf(written, d) {
				// An earlier release kept several versions under one topic.
				fits = fits || slices.ContainsFunc(t.Packages, func(p Package) bool { return isVersionOf(p, d) && d.Allows(p.Version) })
				namesake = cmp.Or(namesake, d)
			}
		}
		if namesake.Name != "" && !fits {
			return OtherVersion{written, namesake}, true
		}
	}
	return other, false
}

func isVersionOf(written, d Package) bool {
	if written.Ecosystem != "" && written.Ecosystem != d.Ecosystem {
		return false
	}
	if d.Ecosystem == deps.Go {
		return deps.WithoutMajor(written.Name) == deps.WithoutMajor(d.Name)
	}
	return d.Is(d.Ecosystem, written.Name)
}
