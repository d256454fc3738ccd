package discover

import (
	"html"
	"net/url"
	"path"
	"strings"

	"github.com/refshelf/refshelf/sanitize/trust"
)

const htmlType, markdownType = "text/html; charset=utf-8", "text/markdown; charset=utf-8"

// packageLead is text that a package gives about one version of itself.
func packageLead(address, name, version, contentType string, body []byte) Lead {
	return Lead{URL: address, Title: name + " " + version, Body: body, ContentType: contentType, Tier: trust.Trusted, Package: name, Version: version}
}

// readmeType is "" for a file that is not the README. It names no charset: the file's own BOM decides.
func readmeType(file string) string {
	switch strings.ToLower(file) {
	case "readme.md", "readme.markdown", "readme.mdx":
		return "text/markdown"
	case "readme.rst":
		return "text/x-rst"
	case "readme", "readme.txt":
		return "text/plain"
	}
	return ""
}

// htmlPage wraps a fragment, so that all of it counts as the page's content.
func htmlPage(title, fragment string) []byte {
	title = html.EscapeString(title)
	return []byte("<!doctype html><title>" + title + "</title><main><h1>" + title + "</h1>\n" + fragment + "</main>")
}

// githubRepos returns "owner/name" for the first address on GitHub, in any of the ways that manifests write one.
func githubRepos(addresses ...string) []string {
	for _, address := range addresses {
		address = "/" + strings.NewReplacer("github:", "github.com/", "github.com:", "github.com/", "@", "/", "#", "/", "www.", "").Replace(address)
		_, rest, ok := strings.Cut(address, "/github.com/")
		if parts := strings.Split(rest, "/"); ok && len(parts) >= 2 && parts[0] != "sponsors" && isVersion(parts[0]) && isVersion(parts[1]) {
			return []string{parts[0] + "/" + strings.TrimSuffix(parts[1], ".git")}
		}
	}
	return nil
}

// siteLead returns the first address that is a site of its own, not a repository whose README is already in hand.
// It has no Version: such a site describes whatever is newest.
func (f *Finder) siteLead(name string, repos []string, addresses ...string) []Lead {
	for _, address := range addresses {
		u, err := url.Parse(address)
		if err != nil || !isWebAddress(address) || strings.Contains(" github.com gitlab.com bitbucket.org codeberg.org ", " "+strings.TrimPrefix(u.Host, "www.")+" ") {
			continue
		}
		if u.Fragment = ""; path.Base(u.Path) == "index.html" {
			u.Path = strings.TrimSuffix(u.Path, "index.html")
		}
		return []Lead{{URL: citation(u.String()), Title: name + " documentation", Site: true, Tier: f.client.Tier(address, repos...), OwnRepos: repos}}
	}
	return nil
}
