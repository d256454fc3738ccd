package library

import "testing"

func TestOtherVersion(t *testing.T) {
	front := func(consulted, name, version string) *FrontMatter {
		return &FrontMatter{Consulted: []Consulted{{"t", consulted}}, Provenance: []Provenance{{Topic: "t", Package: name, PackageVersion: version}}}
	}
	zod := func(versions ...string) (all []Package) {
		for _, version := range versions {
			all = append(all, Package{Ecosystem: "npm", Name: "zod"}.Wanting(version))
		}
		return all
	}
	for _, c := range []struct {
		name, topic string
		front       *FrontMatter
		used        []Package
		want        string
	}{
		{"an upgrade", "t", front("", "zod", "3.25.76"), zod("4.1.0"), "written for zod@3.25.76; this project uses 4.1.0"},
		{"a site that states no version", "t", front("pkg:npm/zod@3.0.0", "", ""), zod("^4"), "written for zod@3.0.0; this project uses ^4"},
		{"within the range", "t", front("", "zod", "3.25.76"), zod("^3"), ""},
		{"one member of a workspace uses it", "t", front("", "zod", "3.0.0"), zod("4.1.0", "3.0.0"), ""},
		{"both versions under one topic", "t", front("pkg:npm/zod@4.1.0", "zod", "3.0.0"), zod("4.1.0"), ""},
		{"the topic asks for it", "zod@3 enums", front("", "zod", "3.0.0"), zod("4.1.0"), ""},
		{"another ecosystem's namesake", "t", front("pkg:pypi/zod@1.0", "zod", "1.0"), zod("4.1.0"), ""},
		{"a standard library's package", "t", front("", "zod", "go1.26"), zod("4.1.0"), ""},
		{"not a dependency", "t", front("", "zod", "3.0.0"), nil, ""},
		{"a Go module's next major version", "t", front("pkg:go/a.example/pgx/v4@v4.18.0", "", ""), []Package{{Ecosystem: "go", Name: "a.example/pgx/v5", Version: "v5.7.0"}},
			"written for a.example/pgx/v4@v4.18.0; this project uses v5.7.0"},
	} {
		if other, differs := (Topic{Name: c.topic, Packages: c.front.packagesOf("t")}).OtherVersion(c.used); other.String() != c.want || differs != (c.want != "") {
			t.Errorf("%s: got %q", c.name, other)
		}
	}
}
