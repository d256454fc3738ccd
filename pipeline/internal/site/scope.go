package site

import (
	"net/url"
	"path"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/rules"
)

// Scope is the part of a host, or of the disk, that a crawl stays within: an address that ends in a slash.
type Scope string

// scopeOf returns the site that a root page stands for. The address that was asked for sets it,
// also after a redirect to a page below. Else it is the page's folder, or the one above if that has nothing under it.
func scopeOf(asked, reached string, links []document.Link) Scope {
	asked, _, _ = strings.Cut(asked, "?")
	address, _, _ := strings.Cut(reached, "?")
	_, askedPath := splitOrigin(asked)
	origin, reachedPath := splitOrigin(address)
	if folder := strings.TrimSuffix(askedPath, "/") + "/"; strings.HasPrefix(reachedPath, folder) && len(reachedPath) > len(folder) {
		return Scope(origin + folder)
	}
	leadsOn := func(s Scope) bool {
		return slices.ContainsFunc(links, func(l document.Link) bool { return s.Holds(l.URL) && index.PageKey(l.URL) != index.PageKey(reached) })
	}
	if asFolder := Scope(address + "/"); !strings.HasSuffix(address, "/") && (leadsOn(asFolder) || reachedPath == "") {
		return asFolder
	}
	own := Scope(address[:strings.LastIndexByte(address, '/')+1])
	if own.isLocal() || leadsOn(own) || strings.Count(string(own), "/") < 5 {
		return own
	}
	return own[:strings.LastIndexByte(strings.TrimSuffix(string(own), "/"), '/')+1]
}

func splitOrigin(address string) (origin, path string) {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host, rest[len(host):]
}

func folderScope(address string) Scope { return Scope(strings.TrimSuffix(address, "/") + "/") }

func (s Scope) isLocal() bool { return strings.HasPrefix(string(s), "file:") }

// Holds reports whether an address lies within the scope.
func (s Scope) Holds(address string) bool {
	return strings.HasPrefix(address, string(s)) || address == strings.TrimSuffix(string(s), "/")
}

func (s Scope) origin() string {
	origin, _ := splitOrigin(string(s))
	return origin + "/"
}

// relative returns the part of an address that tells it from the site's other pages.
func (s Scope) relative(address string) string {
	rest := "/" + strings.TrimPrefix(address, string(s))
	if strings.Contains(rest, "%") {
		if unescaped, err := url.PathUnescape(rest); err == nil {
			return unescaped
		}
	}
	return rest
}

func extension(address string) string {
	if end := strings.IndexAny(address, "?#"); end >= 0 {
		address = address[:end]
	}
	return strings.ToLower(path.Ext(address))
}

// MayBePage reports whether an address within the scope is worth a request: not
// a picture, an archive, a site's index, or a generator's copy of its sources.
func (s Scope) MayBePage(address string) bool {
	return s.Holds(address) && !notPages.Has(extension(s.relative(address))) && !s.isGenerated(address)
}

func (s Scope) isGenerated(address string) bool {
	relative := s.relative(address)
	return slices.ContainsFunc(generatedParts.Words(), func(part string) bool { return strings.Contains(relative, part) })
}

var notPages, generatedParts = rules.SiteWords("endings of no page"), rules.SiteWords("generated")

// resolver makes a document's links absolute. An index names each page hundreds of times, so it parses each once.
type resolver struct {
	base  *url.URL
	known map[string]string
}

func newResolver(base string) *resolver {
	parsed, err := url.Parse(base)
	if err != nil {
		parsed = &url.URL{}
	}
	return &resolver{base: parsed, known: map[string]string{}}
}

// resolve returns the address that a reference leads to, or "" for none.
func (r *resolver) resolve(reference string) string {
	reference, anchor, anchored := strings.Cut(strings.TrimSpace(reference), "#")
	if anchored {
		return r.resolve(reference) + "#" + anchor
	}
	address, known := r.known[reference]
	if known {
		return address
	}
	if u, err := r.base.Parse(reference); err == nil && (u.Scheme == "http" || u.Scheme == "https" || u.Scheme == r.base.Scheme) {
		u.Host, u.User = strings.ToLower(u.Host), nil
		address = u.String()
	}
	r.known[reference] = address
	return address
}
