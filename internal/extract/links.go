package extract

import (
	"net/url"
	"strings"

	"golang.org/x/net/html"
)

// maxAddressBytes bounds a page's links: each short one can repeat a long base address.
const maxAddressBytes = 64 << 20

// linkTable makes a page's links absolute and remembers which element gave each.
type linkTable struct {
	page     string // the page's own address, without a fragment
	base     *url.URL
	rebased  bool
	resolved map[string]string // a page links to the same few files many times
	list     []Link
	size     int // of the addresses in list
	byNode   map[*html.Node]int
}

func newLinkTable(base *url.URL, expected int) *linkTable {
	page, _, _ := strings.Cut(base.String(), "#")
	return &linkTable{page: page, base: base, resolved: map[string]string{}, list: make([]Link, 0, expected), byNode: make(map[*html.Node]int, expected)}
}

// rebase applies the page's first <base href>.
func (t *linkTable) rebase(href string) {
	if u, err := t.base.Parse(strings.TrimSpace(href)); err == nil && href != "" && !t.rebased && t.allows(u) {
		t.base, t.rebased = u, true
	}
}

// allows keeps out scripts, inline data, and local files named by a remote page.
func (t *linkTable) allows(u *url.URL) bool {
	switch u.Scheme {
	case "http", "https", "ftp", "mailto", "":
		return true
	}
	return u.Scheme == t.base.Scheme
}

// resolve returns the absolute form of href, or "" for one that must not be followed.
func (t *linkTable) resolve(href string) string {
	target, fragment, _ := strings.Cut(strings.TrimSpace(href), "#")
	absolute, known := t.resolved[target]
	if target == "" {
		absolute = t.page
	} else if !known {
		if u, err := t.base.Parse(strings.ReplaceAll(target, "\n", "")); err == nil && t.allows(u) {
			absolute = u.String()
		}
		t.resolved[target] = absolute
	}
	if fragment == "" || absolute == "" && target != "" {
		return absolute
	}
	return absolute + "#" + escapeAddress(fragment)
}

func (t *linkTable) add(n *html.Node, href, text string) {
	if href == "" || t.size > maxAddressBytes {
		return
	}
	if absolute := t.resolve(href); absolute != "" {
		t.size += len(absolute)
		t.byNode[n] = len(t.list)
		t.list = append(t.list, Link{URL: absolute, Text: text})
	}
}

// addressOf returns where a link leads, or "" if it must not be followed.
func (t *linkTable) addressOf(n *html.Node) string {
	if i, ok := t.byNode[n]; ok {
		return t.list[i].URL
	}
	return ""
}

// fragmentOf returns the anchor that a link names on its own page, or "".
func (t *linkTable) fragmentOf(n *html.Node) string {
	target, fragment, _ := strings.Cut(t.addressOf(n), "#")
	if target != t.page && (!strings.HasSuffix(t.page, "/") || target != t.page+"index.html") {
		return ""
	}
	return fragment
}

// escapeAddress percent-encodes what would end a Markdown link or an anchor mark.
func escapeAddress(address string) string {
	const hex, unsafeInAddress = "0123456789ABCDEF", " \t\n\r<>{}`\"|\\"
	if !strings.ContainsAny(address, unsafeInAddress+"()") {
		return address
	}
	unsafe := unsafeInAddress
	if strings.Count(address, "(") != strings.Count(address, ")") || strings.Index(address, ")") < strings.Index(address, "(") {
		unsafe += "()"
	}
	var out []byte
	for _, c := range []byte(address) {
		if strings.IndexByte(unsafe, c) >= 0 {
			out = append(out, '%', hex[c>>4], hex[c&15])
		} else {
			out = append(out, c)
		}
	}
	return string(out)
}
