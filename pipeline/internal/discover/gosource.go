package discover

import (
	"cmp"
	"errors"
	"maps"
	"path"
	"strings"

	"golang.org/x/mod/module"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/apidoc"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/godoc"
)

const pkgsite = "https://pkg.go.dev"

// goModuleLead returns one version of a module. Its packages are cited at pkg.go.dev,
// which shows the same text under the same anchors, unless it doesn't know the module.
func goModuleLead(p *apidoc.Package, stamp string, private bool) Lead {
	site := p.Address
	if !private {
		if site = pkgsite + "/" + p.Name + "@" + p.Version + "/"; p.Dir == "" {
			p.Address = cmp.Or(repositoryFiles(p.Name, p.Version), p.Address)
		}
	}
	lead := manualLead(deps.Go, p, stamp, func() []Part {
		parts, uses := documentParts(p, "."), godoc.CountUses(p.Files)
		for _, dir := range godoc.Packages(p.Files) {
			parts = append(parts, goPackagePart(p, dir, path.Join(p.Name, dir), strings.TrimSuffix(site+dir, "/."), uses))
		}
		return append(parts, apiParts(p, func() []*apidoc.Module { return godoc.Messages(p, p.Name) })...)
	})
	if lead.OwnRepos = githubRepos(p.Name); !private {
		lead.URL = strings.TrimSuffix(site, "/")
	}
	return lead
}

func goPackagePart(p *apidoc.Package, dir, importPath, address string, uses godoc.Uses) Part {
	part := Part{URL: address, Title: importPath, Uses: map[string]int{}}
	part.Load = func() ([]byte, string, error) {
		text, used, err := godoc.Render(p.Files, dir, importPath, uses)
		if maps.Copy(part.Uses, used); errors.Is(err, godoc.ErrNoPackage) { // It is for other systems.
			err = nil
		}
		return []byte(text), "", err
	}
	return part
}

// repositoryFiles returns the address under which GitHub shows a module's files; "" for one that lies elsewhere.
func repositoryFiles(modulePath, version string) string {
	unversioned, _, _ := module.SplitPathVersion(modulePath)
	parts := strings.Split(unversioned, "/")
	if len(parts) < 3 || parts[0] != "github.com" {
		return ""
	}
	dir := path.Join(parts[3:]...)
	revision, err := module.PseudoVersionRev(version)
	if err != nil {
		revision = path.Join(dir, strings.TrimSuffix(version, "+incompatible"))
	}
	return "https://" + path.Join(path.Join(parts[:3]...), "blob", revision, dir) + "/"
}
