package fetch

import (
	"bytes"
	"net/url"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	// refreshWindow is how far into a page a meta refresh is looked for.
	refreshWindow = 32 << 10
	// stubText is the most text that a page may hold and still be only a signpost.
	stubText = 400
)

// refreshTarget returns where a page sends its reader, or nil. A page with
// content of its own is left only if it says to leave at once: others merely
// reload, time out a session, or offer a version without scripts.
func refreshTarget(page *url.URL, response *Response) *url.URL {
	if !strings.Contains(strings.ToLower(response.ContentType), "html") {
		return nil
	}
	found := refresh{content: response.Header.Get("Refresh")}
	window := response.Body[:min(len(response.Body), refreshWindow)]
	if found.content == "" && !bytes.Contains(bytes.ToLower(window), []byte("refresh")) {
		return nil
	}
	found.scan(window)
	delay, reference := parseRefresh(found.content)
	stub := found.text <= stubText && len(window) == len(response.Body)
	if reference == "" || !stub && (delay > 0 || found.inNoscript) {
		return nil
	}
	base := page
	if declared, err := resolveURL(page, found.base); err == nil {
		base = declared
	}
	location, err := resolveURL(base, reference)
	if err != nil || public(location) == public(page) {
		return nil
	}
	return location
}

// refresh is what a page says about moving on.
type refresh struct {
	content, base string
	inNoscript    bool
	text          int // bytes of visible text
}

func (r *refresh) scan(page []byte) {
	tokens := html.NewTokenizer(bytes.NewReader(page))
	noscript, hidden := false, false
	for tokens.Next() != html.ErrorToken {
		switch token := tokens.Token(); token.Type {
		case html.TextToken:
			if !hidden {
				r.text += len(strings.TrimSpace(token.Data))
			}
		case html.EndTagToken:
			noscript, hidden = noscript && token.Data != "noscript", false
		case html.StartTagToken, html.SelfClosingTagToken:
			switch token.Data {
			case "script", "style", "title":
				hidden = true
			case "noscript":
				noscript = true
				tokens.NextIsNotRawText()
			case "base":
				r.base = attribute(token, "href")
			case "meta":
				if r.content == "" && strings.EqualFold(attribute(token, "http-equiv"), "refresh") {
					r.content, r.inNoscript = attribute(token, "content"), noscript
				}
			}
		}
	}
}

func attribute(token html.Token, name string) string {
	for _, a := range token.Attr {
		if a.Key == name {
			return strings.TrimSpace(a.Val)
		}
	}
	return ""
}

// parseRefresh reads "0; url='a.html'" and its looser spellings.
func parseRefresh(content string) (delay float64, reference string) {
	reference = strings.TrimLeft(content, "0123456789.")
	delay, _ = strconv.ParseFloat(content[:len(content)-len(reference)], 64)
	reference = strings.TrimLeft(reference, ";, \t\r\n")
	if key, value, ok := strings.Cut(reference, "="); ok && strings.EqualFold(strings.TrimSpace(key), "url") {
		reference = value
	}
	return delay, strings.Trim(reference, `'" `)
}
