package discover

import (
	"archive/tar"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// npmPackument is a registry's record of all versions. Its README is the last published one's.
type npmPackument struct {
	npmManifest
	DistTags struct{ Latest string } `json:"dist-tags"`
	Versions map[string]npmManifest
}

func (f *Finder) npm(ctx context.Context, p *provider, t *topic) ([]Lead, error) {
	return f.eachPackage(p, t, deps.NPM, func(c candidate) ([]Lead, error) {
		base, own := f.npmRegistry(p, c.Name)
		if !isWebAddress(base) {
			if c.certainty != certain {
				return nil, nil
			}
			return nil, errors.New("no registry is known: install npm, or set REFSHELF_NPM_URL")
		}
		request := fetch.Request{URL: strings.TrimRight(base, "/") + "/" + strings.Replace(c.Name, "/", "%2F", 1), Configured: own}
		manifest, err := f.npmVersion(ctx, p, request, c.Version)
		if err != nil || !isVersion(manifest.Version) {
			return nil, err
		}
		contentType := markdown
		if manifest.Readme == "" && manifest.Dist.Tarball != "" {
			tarball := fetch.Request{URL: manifest.Dist.Tarball, API: true, FromPage: true, Configured: own && sameOrigin(base, manifest.Dist.Tarball)}
			var response *fetch.Response
			if response, err = f.client.Get(ctx, tarball); err == nil {
				manifest.Readme, contentType = readmeInTarball(response.Body)
			}
		}
		var leads []Lead
		if text := cmp.Or(manifest.Readme, manifest.Description); text != "" {
			leads = []Lead{packageLead(citation(request.URL+"/"+manifest.Version), c.Name, manifest.Version, contentType, []byte(text))}
			leads[0].OwnRepos = manifest.repos()
		}
		return append(leads, f.siteLead(c.Name, manifest.repos(), manifest.Homepage)...), err
	})
}

// npmVersion returns one version's manifest, with a README only if it is that version's.
func (f *Finder) npmVersion(ctx context.Context, p *provider, request fetch.Request, version string) (npmManifest, error) {
	one := request
	one.URL += "/" + cmp.Or(version, "latest")
	all, _, err := callJSON[npmPackument](ctx, f, p, request)
	if fetch.KindOf(err) == fetch.TooLarge {
		err = nil
	}
	if err != nil {
		return npmManifest{}, err
	}
	wanted := cmp.Or(version, all.DistTags.Latest)
	manifest, listed := all.Versions[wanted]
	if !listed && (version != "" || wanted == "") {
		if manifest, _, err = callJSON[npmManifest](ctx, f, p, one); err != nil || version != "" && manifest.Version != version {
			return npmManifest{}, err
		}
	}
	manifest.Version = cmp.Or(wanted, manifest.Version)
	manifest.Homepage, manifest.Repository = cmp.Or(manifest.Homepage, all.Homepage), cmp.Or(manifest.Repository, all.Repository)
	// The last publish need not be the latest version, so a pinned version's own archive is preferred.
	if wanted == all.DistTags.Latest && (version == "" || manifest.Dist.Tarball == "") {
		manifest.Readme, manifest.Description = cmp.Or(manifest.Readme, all.Readme), cmp.Or(manifest.Description, all.Description)
	}
	if strings.HasPrefix(manifest.Readme, "ERROR: No README") {
		manifest.Readme = ""
	}
	return manifest, nil
}

// npmRegistry returns where npm would look for a package, and whether the
// user's own settings say so. A project's .npmrc may be a stranger's, so the
// host that it names stays under the address guard.
func (f *Finder) npmRegistry(p *provider, name string) (base string, own bool) {
	if p.configured {
		return p.base, true
	}
	if scope, _, scoped := strings.Cut(name, "/"); scoped {
		home, _ := os.UserHomeDir()
		if base := npmrcValue(cmp.Or(os.Getenv("NPM_CONFIG_USERCONFIG"), filepath.Join(home, ".npmrc")), scope+":registry"); base != "" {
			return base, true
		}
		if base := f.projectNPMSetting(scope + ":registry"); base != "" {
			return base, false
		}
	}
	users := f.tools.npmRegistry()
	if base := f.projectNPMSetting("registry"); base != "" && npmRegistryVariable() == "" {
		return base, sameOrigin(base, users)
	}
	return users, true
}

func (f *Finder) projectNPMSetting(key string) string {
	for dir := range f.project.folders() {
		if exists(filepath.Join(dir, "package.json")) {
			return npmrcValue(filepath.Join(dir, ".npmrc"), key)
		}
	}
	return ""
}

func npmrcValue(file, key string) string {
	content, _ := fetch.ReadFile(file)
	found := ""
	for line := range strings.Lines(text.Decode(content)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			found = strings.Trim(value, " \t\n\"'")
		}
	}
	return found
}

// readmeInTarball reads the README at the top of a package's archive, already decompressed.
func readmeInTarball(archive []byte) (text, contentType string) {
	files := tar.NewReader(bytes.NewReader(archive))
	for {
		header, err := files.Next()
		if err != nil {
			return "", markdown
		}
		if _, name, _ := strings.Cut(header.Name, "/"); readmeType(name) != "" && header.Size <= maxTextBytes {
			if body, err := io.ReadAll(files); err == nil {
				return string(body), readmeType(name)
			}
		}
	}
}
