package trust

import (
	"net/url"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/publicsuffix"

	"github.com/refshelf/refshelf/rules"
)

type builtinLists struct {
	hosts         map[string]*rules.HostGroup
	organisations []string
}

var builtin = sync.OnceValue(func() builtinLists {
	lists := builtinLists{hosts: map[string]*rules.HostGroup{}}
	for _, group := range rules.HostGroups() {
		if group.Kind == "organisation" {
			lists.organisations = append(lists.organisations, group.Names...)
			continue
		}
		for _, name := range group.Names {
			lists.hosts[name] = &group
		}
	}
	return lists
})

func listed(tier Tier, reason string) Verdict {
	return Verdict{Tier: tier, Reason: reason, Listed: true}
}

// classifyBuiltin judges a normalized host name and its path by the embedded lists.
func classifyBuiltin(host string, u *url.URL, ownRepos []string) Verdict {
	// Cleaned, because the server resolves /golang/go/../../someone/else too.
	segments := strings.Split(strings.Trim(path.Clean("/"+strings.ToLower(u.Path)), "/"), "/")
	switch codeHostFile(host, segments) {
	case snippet:
		return listed(HighRisk, "a snippet on a code host")
	case rawFile:
		return classifyRaw(segments, ownRepos)
	}
	if rules.IsOfficialHost(host) {
		return listed(Trusted, "official documentation")
	}
	for name := range suffixes(host) {
		group := builtin().hosts[name]
		if group == nil {
			continue
		}
		switch group.Kind {
		case "raw":
			return classifyRaw(segments, ownRepos)
		case "shortener":
			return Verdict{Tier: Normal, Reason: group.Reason, Listed: true}
		case "user":
			if name == host {
				return listed(Normal, "a hosting service's own site")
			}
			owner := strings.TrimSuffix(host, "."+name)
			if (name == "github.io" || name == "gitlab.io") && knownOwner(owner, ownRepos) {
				return listed(Normal, "the pages of the package's owner or a known organisation")
			}
			return listed(Caution, group.Reason)
		}
		return listed(Tier(group.Kind), group.Reason)
	}
	if suffix, icann := publicsuffix.PublicSuffix(host); !icann && suffix != host && strings.Contains(suffix, ".") {
		return listed(Caution, "a subdomain that anyone can take")
	}
	if strings.HasPrefix(segments[0], "~") {
		return listed(Caution, "a personal page")
	}
	return Verdict{Tier: Normal, Reason: "on no list"}
}

type codeHostPath int

const (
	ordinaryPage codeHostPath = iota
	rawFile
	snippet
)

// codeHostFile recognises the paths under which a code host serves its users' bytes as they are.
func codeHostFile(host string, segments []string) codeHostPath {
	switch strings.TrimPrefix(host, "www.") {
	case "gitlab.com":
		if slices.Contains(segments, "snippets") {
			return snippet
		}
		if i := slices.Index(segments, "raw"); i >= 2 {
			return rawFile
		}
	case "github.com", "bitbucket.org", "codeberg.org":
		if segments[0] == "snippets" {
			return snippet
		}
		if len(segments) > 3 && (segments[2] == "raw" || segments[2] == "releases" && segments[3] == "download") {
			return rawFile
		}
	}
	return ordinaryPage
}

func classifyRaw(segments, ownRepos []string) Verdict {
	if len(segments) >= 2 {
		repo := segments[0] + "/" + segments[1]
		if slices.ContainsFunc(ownRepos, func(own string) bool { return strings.EqualFold(own, repo) }) {
			return listed(Normal, "the package's own repository")
		}
		if knownOwner(segments[0], nil) {
			return listed(Normal, "a known organisation's repository")
		}
	}
	return listed(HighRisk, "a raw file on a code host")
}

func knownOwner(owner string, ownRepos []string) bool {
	return slices.Contains(builtin().organisations, owner) || slices.ContainsFunc(ownRepos, func(repo string) bool {
		return strings.HasPrefix(strings.ToLower(repo), owner+"/")
	})
}
