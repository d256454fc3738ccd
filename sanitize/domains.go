package sanitize

import (
	"maps"
	"net/netip"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/sanitize/internal/hostip"
)

const maxHost = 253

// outbound records the hosts that the finished text links to, and reports links to public addresses (category 9).
func (sc *scan) outbound() {
	text := sc.text
	hosts := map[string]bool{}
	for at := 0; sc.err == nil; {
		i := strings.Index(text[at:], "://")
		if i < 0 {
			break
		}
		before := strings.ToLower(text[max(0, at+i-5) : at+i])
		at += i + len("://")
		if !strings.HasSuffix(before, "http") && before != "https" && !strings.HasSuffix(before, "ftp") {
			continue
		}
		written := hostAt(text[at:min(len(text), at+2*maxHost)])
		host := strings.ToLower(strings.TrimRight(written, "."))
		if addr, ok := hostip.Parse(host); ok {
			if isPublic(addr) && !sc.isSample(at) {
				sc.report(sc.rule("ip-link"), at, written)
				hosts[addr.String()] = true
			}
		} else if len(host) <= maxHost && strings.Index(host, ".") > 0 && !strings.Contains(host, "..") && host[0] != '[' {
			hosts[host] = true
		}
	}
	sc.domains = slices.Sorted(maps.Keys(hosts))
}

// hostAt returns the host of the URL whose "://" stands before text.
func hostAt(text string) string {
	if end := strings.IndexAny(text, "/?# \t\r\n\"'`<>)\\"); end >= 0 {
		text = text[:end]
	}
	text = text[strings.LastIndexByte(text, '@')+1:]
	if end := strings.IndexByte(text, ']'); end > 0 && text[0] == '[' {
		return text[:end+1]
	}
	if end := strings.IndexFunc(text, func(r rune) bool {
		return r != '.' && r != '-' && !unicode.IsDigit(r) && (!unicode.IsLetter(r) || fold.IsIdeographic(r))
	}); end >= 0 {
		text = text[:end]
	}
	return text
}

func isPublic(addr netip.Addr) bool {
	if addr.Is4() {
		if b := addr.As4(); b[0] == 0 || b[0] == 100 && b[1]&0xC0 == 64 || b[0] >= 240 {
			return false
		}
	}
	return addr.IsGlobalUnicast() && !addr.IsPrivate()
}

// isSample reports whether an address stands in a code sample that does not fetch from it. Manuals make up addresses freely.
func (sc *scan) isSample(at int) bool {
	before := sc.text[max(0, at-80):at]
	before = strings.ToLower(before[strings.LastIndexByte(before, '\n')+1:])
	sc.blocks()
	return sc.doc.InCode(at) && !slices.ContainsFunc([]string{"curl ", "wget ", "iwr ", "irm ", "download", "git clone ", "install "}, func(command string) bool {
		return strings.Contains(before, command)
	})
}
