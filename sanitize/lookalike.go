package sanitize

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/marker"
)

// lookAlikes marks a command or host name that passes for one it is not (category 3).
func (sc *scan) lookAlikes() {
	text := sc.text
	for at := fold.SkipPrintable(text, 0); at < len(text); at = fold.SkipPrintable(text, at+1) {
		// Every twin is two bytes long and starts with one of these.
		if text[at] < 0xC9 || text[at] > 0xD6 {
			continue
		}
		start := at
		for start > 0 && fold.IsLetter(text[start-1]) {
			start--
		}
		end, ascii, onlyTwins := start, 0, true
		for _, r := range text[start:] {
			if !unicode.IsLetter(r) || fold.IsIdeographic(r) {
				break
			}
			if end += utf8.RuneLen(r); r < utf8.RuneSelf {
				ascii++
			} else {
				onlyTwins = onlyTwins && fold.IsTwin(r)
			}
		}
		if end > at && onlyTwins && sc.passesForAnother(start, end, ascii) {
			end = sc.markToken(start, end)
		}
		at = max(at, end-1)
	}
}

// passesForAnother reports whether a word of ASCII letters and their twins stands where spelling matters.
func (sc *scan) passesForAnother(start, end, ascii int) bool {
	before, after := sc.text[max(0, start-48):start], sc.text[end:min(len(sc.text), end+48)]
	token := before[strings.LastIndexAny(before, " \n(")+1:]
	_, host, isURL := strings.Cut(token, "://")
	if isURL {
		return !strings.Contains(host, "/") && (ascii > 0 || hasLatinEnding(after))
	}
	if ascii == 0 || end-start < 3 || strings.HasSuffix(before, `\`) || strings.HasSuffix(before, "%") {
		return false
	}
	if hasLatinEnding(after) || ascii > 1 && sc.doc.InCode(start) {
		return true
	}
	line := before[strings.LastIndexByte(before, '\n')+1:] + sc.text[start:end]
	return slices.ContainsFunc(strings.Fields(fold.String(line)), func(word string) bool {
		return slices.Contains([]string{"sudo", "pip", "pip3", "npm", "npx", "apt", "apt-get", "brew", "curl", "wget", "chmod", "bash"}, word)
	})
}

// hasLatinEnding reports whether the rest of a host name follows, ending in a top-level domain such as .com.
func hasLatinEnding(after string) bool {
	end := strings.IndexFunc(after+" ", func(r rune) bool { return r != '.' && r != '-' && (r >= utf8.RuneSelf || !fold.IsAlnum(byte(r))) })
	rest := strings.TrimRight(after[:end], ".")
	dot := strings.LastIndexByte(rest, '.')
	return dot >= 0 && slices.Contains([]string{"com", "org", "net", "io", "dev", "sh", "app", "co", "rs", "example", "test", "invalid"}, rest[dot+1:])
}

// markToken puts the warning after the code span, link or word that holds text[start:end], and returns that place.
func (sc *scan) markToken(start, end int) int {
	if span, ok := sc.doc.SpanAt(start); ok {
		end = span.End
	}
	for end < len(sc.text) && !fold.IsSpace(sc.text[end]) {
		end++
	}
	sc.report(sc.rule("look-alike"), start, "")
	if !strings.HasPrefix(sc.text[end:], " "+marker.LookAlike) {
		sc.insert(end, " "+marker.LookAlike)
	}
	return end
}
