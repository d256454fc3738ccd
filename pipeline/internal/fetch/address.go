package fetch

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"golang.org/x/net/idna"

	"github.com/refshelf/refshelf/internal/address"
	"github.com/refshelf/refshelf/sanitize/trust"
)

// Normalize turns a URL or path as typed into its canonical URL, a file: URL
// for a path. It is public, as package address has it, and has no fragment.
func Normalize(source string) (string, error) {
	spelled, err := Spell(source)
	return address.Of(spelled).String(), err
}

// Spell is Normalize with the credentials left in. The result is for [Client.Take], and never to be stored or shown.
func Spell(source string) (string, error) {
	target, err := parseSource(source)
	if err != nil {
		return "", err
	}
	return target.String(), nil
}

// Take is Normalize for a source that is to be fetched. For as long as it lives, the client
// sends the source's credentials in place of what the result withholds.
func (c *Client) Take(source string) (string, error) {
	spelled, err := Spell(source)
	return c.keys.Take(spelled).String(), err
}

// Keyring holds what the client has withheld from addresses.
func (c *Client) Keyring() *address.Keyring { return &c.keys }

// restore returns a source as it is to be sent, as far as the client knows its credentials.
func (c *Client) restore(source string) (*url.URL, error) {
	target, err := parseSource(source)
	if err != nil || target.Scheme == "file" {
		return target, err
	}
	c.keys.Take(target.String())
	return parseSource(c.keys.Restore(target.String()))
}

// withoutWithheld drops the parameters whose values are unknown. The settings' headers may stand in for them.
func withoutWithheld(target *url.URL) *url.URL {
	bare := *target
	bare.RawQuery = strings.Join(slices.DeleteFunc(strings.Split(target.RawQuery, "&"), func(field string) bool { return strings.HasSuffix(field, "="+address.Mark) }), "&")
	return &bare
}

// isWhole reports whether nothing was withheld from an address.
func isWhole(target *url.URL) bool {
	return !strings.Contains(target.RequestURI(), address.Mark)
}

func needsCredential(target *url.URL) *Error {
	shown := address.Of(target.String())
	return fail(Withheld, shown.String(), "the value of %q may be a credential, and so was not stored", strings.Join(shown.Lacks(), ", ")).
		Suggest("name the whole address again, or put the host's credential under `headers` in the settings")
}

// FileURL returns the file: URL of an absolute path.
func FileURL(path string) string { return fileURL(path).String() }

// LocalPath returns the absolute path that a file: URL or a path names; ok is false for anything else.
func LocalPath(source string) (path string, ok bool) {
	target, err := parseSource(source)
	if err != nil || target.Scheme != "file" {
		return "", false
	}
	return filePath(target), true
}

// PathOf undoes [FileURL]. It is for a folder's thousands of files, where [LocalPath] costs more than the look at each.
func PathOf(fileURL string) string {
	parsed, err := url.Parse(fileURL)
	if err != nil {
		return ""
	}
	return filePath(parsed)
}

func fileURL(path string) *url.URL {
	return &url.URL{Scheme: "file", Path: "/" + strings.TrimPrefix(filepath.ToSlash(path), "/")}
}

func filePath(u *url.URL) string {
	if runtime.GOOS == "windows" && len(u.Path) > 2 && u.Path[2] == ':' {
		return filepath.Clean(u.Path[1:])
	}
	return filepath.Clean(u.Path)
}

func parseSource(source string) (*url.URL, error) {
	source = strings.TrimSpace(source)
	if source == "" {
		return nil, fail(Invalid, "", "the source is empty")
	}
	scheme, rest, found := strings.Cut(source, ":")
	switch scheme = strings.ToLower(scheme); {
	case found && (scheme == "http" || scheme == "https" || scheme == "file"):
		return resolveURL(nil, source)
	case len(scheme) > 1 && strings.HasPrefix(rest, "//") && !strings.ContainsAny(scheme, `/\`):
		return nil, fail(Invalid, "", "%q addresses cannot be read", scheme)
	}
	if rest, ok := strings.CutPrefix(source, "~/"); ok {
		if home, err := os.UserHomeDir(); err == nil {
			source = filepath.Join(home, rest)
		}
	}
	if start, query, _ := strings.Cut(source, "?"); strings.Contains(query, "=") {
		if _, err := os.Stat(source); err != nil {
			return nil, fail(Invalid, "", "%q is no file, and a web address must start with https://", start[strings.LastIndex(start, "@")+1:]+"?…")
		}
	}
	path, err := filepath.Abs(source)
	if err != nil {
		return nil, fail(Invalid, source, "%w", err)
	}
	return fileURL(path), nil
}

// resolveURL reads a reference as a browser would, and as colly will again, so
// that the host that is judged is the host that is asked.
func resolveURL(base *url.URL, reference string) (*url.URL, error) {
	parser := whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign())
	var parsed *whatwg.Url
	var err error
	if base == nil {
		parsed, err = parser.Parse(reference)
	} else {
		parsed, err = parser.ParseRef(withoutUser(base), reference)
	}
	var target *url.URL
	if err == nil {
		target, err = url.Parse(parsed.Href(true))
	}
	if err != nil {
		// What precedes an @ may be a password, and what follows a ? a token.
		reference, _, _ = strings.Cut(reference, "?")
		return nil, fail(Invalid, "", "%q is not a valid URL", reference[strings.LastIndex(reference, "@")+1:])
	}
	if target.Scheme == "file" {
		if target.Host != "" {
			return nil, fail(Invalid, public(target), "a file: URL names no host").Suggest("write file:///path, with three slashes")
		}
		return fileURL(filePath(target)), nil
	}
	return target, nil
}

// public is the URL as it may be shown and stored.
func public(u *url.URL) string { return address.Of(withoutUser(u)).String() }

func withoutUser(u *url.URL) string {
	shown := *u
	shown.User = nil
	return shown.String()
}

func origin(u *url.URL) string { return u.Scheme + "://" + u.Host }

func port(u *url.URL) string {
	if u.Scheme == "https" {
		return cmp.Or(u.Port(), "443")
	}
	return cmp.Or(u.Port(), "80")
}

func hostPort(u *url.URL) string { return net.JoinHostPort(canonicalHost(u.Hostname()), port(u)) }

// sameServer reports whether what was meant for from may go to to: the same
// origin, or its upgrade to HTTPS.
func sameServer(from, to *url.URL) bool {
	if from.Scheme == "http" && to.Scheme == "https" && from.Port() == "" && to.Port() == "" {
		return canonicalHost(from.Hostname()) == canonicalHost(to.Hostname())
	}
	return from.Scheme == to.Scheme && hostPort(from) == hostPort(to)
}

func canonicalHost(host string) string {
	if ip, ok := trust.ParseHostIP(host); ok {
		return ip.Unmap().String()
	}
	if ascii, err := idna.Lookup.ToASCII(host); err == nil {
		host = ascii
	}
	return strings.TrimSuffix(strings.ToLower(host), ".")
}

// hostPattern is a host as the user named it; without a port it matches any.
type hostPattern struct{ host, port string }

// parseHostPattern takes host, host:port, or a URL pasted whole.
func parseHostPattern(text string) hostPattern {
	text = strings.TrimSpace(text)
	if u, err := url.Parse(text); err == nil && u.Host != "" {
		return hostPattern{canonicalHost(u.Hostname()), port(u)}
	}
	text = strings.TrimSuffix(text, "/")
	if host, port, err := net.SplitHostPort(text); err == nil {
		return hostPattern{canonicalHost(host), port}
	}
	return hostPattern{host: canonicalHost(strings.Trim(text, "[]"))}
}

func (p hostPattern) matches(u *url.URL) bool {
	return p.host == canonicalHost(u.Hostname()) && (p.port == "" || p.port == port(u))
}
