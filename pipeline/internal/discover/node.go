package discover

import (
	"bytes"
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// npmManifest is package.json, or a registry's copy of it.
type npmManifest struct {
	Version, Description, Homepage, Readme string
	Repository                             npmRepository
	Dist                                   struct{ Tarball string }
}

// npmRepository is written as a string or as an object.
type npmRepository struct{ URL string }

func (r *npmRepository) UnmarshalJSON(data []byte) error {
	var object struct{ URL string }
	if json.Unmarshal(data, &r.URL) != nil && json.Unmarshal(data, &object) == nil {
		r.URL = object.URL
	} else if bytes.Count(data, []byte("/")) == 1 && !bytes.Contains(data, []byte(":")) {
		r.URL = "github:" + r.URL
	}
	return nil
}

func (m npmManifest) repos() []string { return githubRepos(m.Repository.URL, m.Homepage) }

// installedNode reads node_modules, looking upward as Node does.
func (f *Finder) installedNode(_ context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.NPM, func(c candidate) ([]Lead, error) {
		for dir := range f.project.folders() {
			if leads := f.nodePackage(filepath.Join(dir, "node_modules", filepath.FromSlash(c.Name)), c); leads != nil {
				return leads, nil
			}
		}
		return nil, nil
	})
}

func (f *Finder) nodePackage(dir string, c candidate) []Lead {
	// A package's symbolic links may not lead out of it.
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil
	}
	defer root.Close()
	var manifest npmManifest
	// What can be read of a faulty manifest is used.
	_ = json.Unmarshal([]byte(text.Decode(readText(root.FS(), "package.json"))), &manifest)
	if !isVersion(manifest.Version) || !f.isWanted(c, manifest.Version) {
		return nil
	}
	leads := shippedDocs(root.FS(), dir, c.Name, manifest.Version)
	for i := range leads {
		leads[i].OwnRepos = manifest.repos()
	}
	return leads
}

// shippedDocs returns the README and the documentation folder of a package unpacked in dir.
func shippedDocs(files fs.FS, dir, name, version string) []Lead {
	var leads []Lead
	if readme, ok := readmeLead(files, name, version); ok {
		readme.URL = fetch.FileURL(filepath.Join(dir, readme.URL))
		leads = append(leads, readme)
	}
	for _, folder := range []string{"docs", "doc"} {
		if info, err := fs.Lstat(files, folder); err == nil && info.IsDir() {
			site := packageLead(fetch.FileURL(filepath.Join(dir, folder)), name, version, "", nil)
			site.Site = true
			leads = append(leads, site)
		}
	}
	return leads
}
