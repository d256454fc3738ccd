package site

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

// scope is the part of a host, or of the disk, that a search stays within.
type scope struct {
	prefix string // a URL that ends in a slash
}

// scopeOf returns the site that a root page stands for, judged where the page
// came from after redirects: its folder, or the one above if it has nothing under it.
func scopeOf(root *document) scope {
	address, _, _ := strings.Cut(root.url, "?")
	holds := func(s scope) bool {
		return slices.ContainsFunc(root.links, func(l link) bool { return s.holds(l.url) && pageKey(l.url) != pageKey(root.url) })
	}
	if asFolder := (scope{address + "/"}); !strings.HasSuffix(address, "/") && (holds(asFolder) || strings.Count(address, "/") < 3) {
		return asFolder
	}
	own := scope{address[:strings.LastIndexByte(address, '/')+1]}
	if own.isLocal() || holds(own) || strings.Count(own.prefix, "/") < 5 {
		return own
	}
	return scope{own.prefix[:strings.LastIndexByte(strings.TrimSuffix(own.prefix, "/"), '/')+1]}
}

func folderScope(address string) scope { return scope{strings.TrimSuffix(address, "/") + "/"} }

func (s scope) isLocal() bool { return strings.HasPrefix(s.prefix, "file:") }

func (s scope) holds(address string) bool {
	return strings.HasPrefix(address, s.prefix) || address == strings.TrimSuffix(s.prefix, "/")
}

func (s scope) origin() string {
	scheme, rest, _ := strings.Cut(s.prefix, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host + "/"
}

// relative returns the part of an address that tells it from the site's other pages.
func (s scope) relative(address string) string {
	rest := "/" + strings.TrimPrefix(address, s.prefix)
	if strings.Contains(rest, "%") {
		if unescaped, err := url.PathUnescape(rest); err == nil {
			return unescaped
		}
	}
	return rest
}

// pageKey is equal for the spellings of one page's address, its Markdown twin's included.
func pageKey(address string) string {
	for _, suffix := range [...]string{".md", ".html", "/index", "/"} {
		address = strings.TrimSuffix(address, suffix)
	}
	return address
}

func extension(address string) string {
	address, _, _ = strings.Cut(address, "?")
	return strings.ToLower(path.Ext(address))
}

// mayBePage reports whether an address within a site is worth a request: not
// a picture, an archive, a search form, or a generator's copy of its sources.
func mayBePage(relative string) bool {
	switch extension(relative) {
	case ".png", ".jpg", ".jpeg", ".gif", ".svg", ".webp", ".ico", ".css", ".js", ".mjs", ".map", ".json", ".xml", ".rss", ".atom", ".inv",
		".woff", ".woff2", ".ttf", ".zip", ".gz", ".tgz", ".bz2", ".xz", ".tar", ".whl", ".jar", ".deb", ".rpm", ".exe", ".dmg", ".msi",
		".epub", ".mp3", ".mp4", ".webm", ".wasm", ".py", ".c", ".h", ".sh":
		return false
	}
	for _, part := range [...]string{"/_sources/", "/_modules/", "/_static/", "/_downloads/", "/_images/", "/cdn-cgi/", "/llms.txt", "/llms-full.txt", "/404.html",
		"_8h_source.html", "_8hpp_source.html", "_8c_source.html", "_8cpp_source.html", "-members.html"} {
		if strings.Contains(relative, part) {
			return false
		}
	}
	return true
}

// isTranslation reports whether a page lies in another language's folder than the root.
func isTranslation(relative string) bool {
	folder, _, nested := strings.Cut(relative[1:], "/")
	switch strings.ToLower(folder) {
	case "ar", "cs", "da", "de", "es", "fa", "fr", "he", "hu", "it", "ja", "ko", "nl", "pl", "pt", "pt-br", "ru", "sv", "tr", "uk", "vi",
		"zh", "zh-cn", "zh_cn", "zh-tw", "zh-hans", "zh-hant":
		return nested
	}
	return false
}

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

// resolve returns the page that a reference leads to, or "" for none.
func (r *resolver) resolve(reference string) string {
	reference, _, _ = strings.Cut(strings.TrimSpace(reference), "#")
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
