package site

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"io"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/document"
	"github.com/refshelf/refshelf/pipeline/internal/fetch"
)

// readInventory reads objects.inv: four lines of header, then compressed lines
// "name domain:role priority uri title", of which name and title may hold spaces.
func readInventory(r *fetch.Response) (links []document.Link) {
	parts := bytes.SplitN(r.Body, []byte("\n"), 5)
	if len(parts) < 5 || !bytes.HasPrefix(parts[0], []byte("# Sphinx inventory version 2")) {
		return nil
	}
	unpacker, err := zlib.NewReader(bytes.NewReader(parts[4]))
	if err != nil {
		return nil
	}
	lines, _ := io.ReadAll(io.LimitReader(unpacker, fetch.MaxBytes)) // a damaged one is used as far as it goes
	addresses := newResolver(r.URL)
	for line := range strings.Lines(string(lines)) {
		name, uri, title, ok := cutInventoryLine(strings.TrimSpace(line))
		if !ok {
			continue
		}
		if rest, named := strings.CutSuffix(uri, "$"); named {
			uri = rest + name
		}
		l := document.Link{URL: addresses.resolve(uri), Label: title, Context: name}
		if title == "-" {
			l.Label, l.Context = name, ""
		}
		links = append(links, l)
	}
	return links
}

func cutInventoryLine(line string) (name, uri, title string, ok bool) {
	for at := 0; ; {
		space := strings.IndexByte(line[at:], ' ')
		if space < 0 {
			return "", "", "", false
		}
		at += space + 1
		role, rest, _ := strings.Cut(line[at:], " ")
		priority, rest, _ := strings.Cut(rest, " ")
		if strings.Contains(role, ":") && priority != "" && strings.Trim(priority, "-0123456789") == "" {
			uri, title, _ = strings.Cut(rest, " ")
			return line[:at-1], uri, title, true
		}
	}
}

// readWordIndex reads a searchindex.js, which says which pages hold each word. The pages' addresses end in suffix.
// Older ones are JavaScript and not JSON, and most of any is never needed, so the fields are cut out by hand.
func readWordIndex(r *fetch.Response, suffix string) (links []document.Link) {
	script := string(r.Body)
	var names []string
	if json.NewDecoder(strings.NewReader(field(script, "docnames", '['))).Decode(&names) != nil {
		return nil
	}
	titles, terms := wordsByPage(field(script, "titleterms", '{'), len(names)), wordsByPage(field(script, "terms", '{'), len(names))
	addresses := newResolver(r.URL)
	for n, name := range names {
		if suffix == "/" {
			name = strings.TrimSuffix("/"+name, "/index")
		}
		address := addresses.resolve("./" + strings.TrimPrefix(name+suffix, "/"))
		links = append(links, document.Link{URL: address, Context: titles[n].String()}, document.Link{URL: address, Context: terms[n].String()})
	}
	return links
}

// field returns the script from the value of a key on, if that value starts with opener.
func field(script, key string, opener byte) string {
	for _, written := range [...]string{`"` + key + `": `, `"` + key + `":`, "," + key + ":", "{" + key + ":"} {
		if at := strings.Index(script, written+string(opener)); at >= 0 {
			return script[at+len(written):]
		}
	}
	return ""
}

// wordsByPage turns {"word": 3, "other": [3, 17]} about.
func wordsByPage(object string, pages int) []strings.Builder {
	words := make([]strings.Builder, pages)
	for object != "" && object[0] != '}' {
		term, rest, found := strings.Cut(object[1:], ":")
		rest = strings.TrimLeft(rest, " ")
		end := strings.IndexAny(rest, ",}")
		if strings.HasPrefix(rest, "[") {
			end = strings.IndexByte(rest, ']') + 1
		}
		if !found || end <= 0 {
			break
		}
		if term = strings.TrimSpace(term); strings.Contains(term, `\u`) {
			term, _ = strconv.Unquote(term)
		}
		for number := range strings.SplitSeq(strings.Trim(rest[:end], "[]"), ",") {
			// A word longer than any real one, listed for every page, would fill the memory.
			if n, err := strconv.Atoi(strings.TrimSpace(number)); err == nil && n >= 0 && n < pages && len(term) <= 40 {
				words[n].WriteString(strings.Trim(term, `"`) + " ")
			}
		}
		object = rest[end:]
	}
	return words
}
