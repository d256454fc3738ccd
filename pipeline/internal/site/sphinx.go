package site

import (
	"bytes"
	"compress/zlib"
	"encoding/json"
	"io"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/pipeline/internal/topic"
)

// skimInventory reads objects.inv: four lines of header, then compressed lines
// "name domain:role priority uri title", of which name and title may hold spaces.
func skimInventory(d *document) {
	d.isIndex = true
	parts := bytes.SplitN(d.response.Body, []byte("\n"), 5)
	if len(parts) < 5 || !bytes.HasPrefix(parts[0], []byte("# Sphinx inventory version 2")) {
		return
	}
	unpacker, err := zlib.NewReader(bytes.NewReader(parts[4]))
	if err != nil {
		return
	}
	lines, _ := io.ReadAll(io.LimitReader(unpacker, fetch.MaxBytes)) // a damaged one is used as far as it goes
	d.prose = len(lines)
	addresses := newResolver(d.url)
	for line := range strings.Lines(string(lines)) {
		name, uri, title, ok := cutInventoryLine(strings.TrimSpace(line))
		if !ok {
			continue
		}
		if rest, named := strings.CutSuffix(uri, "$"); named && !strings.Contains(uri, "#") {
			uri = rest + name
		}
		l := link{url: addresses.resolve(uri), label: title, context: name}
		if title == "-" {
			l.label, l.context = name, ""
		}
		d.links = append(d.links, l)
	}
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

// wordIndex is Sphinx's searchindex.js: which pages hold each stemmed word.
type wordIndex struct {
	pages []string
	terms []posting
	sizes []int // how many different words each page has
}

type posting struct {
	term    string
	pages   string // "3" or "[3, 17]"
	heading bool
}

// skimWordIndex returns the reader of a searchindex.js whose pages' addresses end in suffix.
// Older ones are JavaScript and not JSON, and most of any is never needed, so the fields are cut out by hand.
func skimWordIndex(suffix string) func(*document) {
	return func(d *document) {
		d.isIndex = true
		script := string(d.response.Body)
		var names []string
		if json.NewDecoder(strings.NewReader(field(script, "docnames", '['))).Decode(&names) != nil {
			return
		}
		index := &wordIndex{sizes: make([]int, len(names))}
		addresses := newResolver(d.url)
		for _, name := range names {
			if suffix == "/" {
				name = strings.TrimSuffix("/"+name, "/index")
			}
			index.pages = append(index.pages, addresses.resolve("./"+strings.TrimPrefix(name+suffix, "/")))
		}
		index.addTerms(field(script, "terms", '{'), false)
		index.addTerms(field(script, "titleterms", '{'), true)
		d.words, d.prose = index, len(script)

		var titles map[string][][]json.RawMessage                                               // each title's [page, anchor] pairs
		_ = json.NewDecoder(strings.NewReader(field(script, "alltitles", '{'))).Decode(&titles) // since Sphinx 5.2 only
		for _, title := range slices.Sorted(maps.Keys(titles)) {
			for _, place := range titles[title] {
				if len(place) > 0 {
					index.eachPage(string(place[0]), func(n int) { d.links = append(d.links, link{url: index.pages[n], label: title}) })
				}
			}
		}
	}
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

func (x *wordIndex) addTerms(object string, heading bool) {
	for object != "" && object[0] != '}' {
		term, rest, found := strings.Cut(object[1:], ":")
		rest = strings.TrimLeft(rest, " ")
		end := strings.IndexAny(rest, ",}")
		if strings.HasPrefix(rest, "[") {
			end = strings.IndexByte(rest, ']') + 1
		}
		if !found || end <= 0 {
			return
		}
		if term = strings.TrimSpace(term); strings.Contains(term, `\u`) {
			term, _ = strconv.Unquote(term)
		}
		x.terms = append(x.terms, posting{term: term, pages: rest[:end], heading: heading})
		x.eachPage(rest[:end], func(n int) { x.sizes[n]++ })
		object = rest[end:]
	}
}

func (x *wordIndex) eachPage(list string, visit func(int)) {
	for number := range strings.SplitSeq(strings.Trim(list, "[]"), ",") {
		if n, err := strconv.Atoi(strings.TrimSpace(number)); err == nil && n >= 0 && n < len(x.pages) {
			visit(n)
		}
	}
}

// clues returns, for each page, what the index knows of the topic's words on it.
func (x *wordIndex) clues(t *topic.Topic) []clue {
	clues := make([]clue, len(x.pages))
	for _, p := range x.terms {
		found := t.Anywhere(p.term)
		if found == 0 {
			continue
		}
		x.eachPage(p.pages, func(n int) {
			clues[n].context |= found
			if p.heading {
				clues[n].label |= found
			}
		})
	}
	for n := range clues {
		// The index has no counts, and a long page holds every word by chance.
		clues[n].quality = 0.85 / math.Pow(1+float64(x.sizes[n])/1000, 0.3)
	}
	return clues
}
