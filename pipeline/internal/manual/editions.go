package manual

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/pipeline/internal/site"
)

// A manual holds one edition of its source, so that no copy crowds out the page. A question in another
// language, or about another version, has a manual of its own only if the source has that edition.

// offeredBy returns the languages and versions that a source is known to have. They are in a
// file of their own, as they tell which manual to open.
func (c *Cache) offeredBy(source Info) []string {
	offered, _ := os.ReadFile(filepath.Join(c.Dir, source.Key+editionsMark)) // Most sources have one edition.
	return strings.Fields(string(offered))
}

// editionOf returns the description of the manual that serves a wanted edition.
func (c *Cache) editionOf(source Info, wanted site.Edition) Info {
	if wanted != (site.Edition{}) && c.Dir != "" {
		wanted = wanted.Among(c.offeredBy(source))
	}
	if source.Edition = wanted.String(); source.Edition != "" {
		source.Key = keyOf(source.Key, source.Edition)
	}
	return source
}

// file names a draft for the edition that it holds, and notes which others its source has.
func (c *Cache) file(d *draft, source Info, wanted site.Edition) {
	if len(d.offered) > 0 && c.Dir != "" {
		offered := slices.Compact(slices.Sorted(slices.Values(append(d.offered, c.offeredBy(source)...))))
		c.saveAside(source.Key+editionsMark, []byte(strings.Join(offered, " ")))
	}
	filed := c.editionOf(source, wanted)
	d.Key, d.Edition = filed.Key, filed.Edition
}

// keepEdition takes the pages of other editions out of a draft, and skips those of unread that
// are of another too. It returns the addresses that it has newly ruled out.
func (d *draft) keepEdition(scope site.Scope, wanted site.Edition, unread []string) (ruledOut []string) {
	var candidates []site.Candidate
	for _, page := range d.pages {
		var notes Notes
		_ = json.Unmarshal([]byte(page.Notes), &notes) // Most pages have none.
		candidates = append(candidates, site.Candidate{URL: page.URL, Title: page.Title, Marks: notes.Marks})
	}
	for _, address := range unread {
		candidates = append(candidates, site.Candidate{URL: address})
	}
	for address, reason := range d.skipped { // They are the evidence against their like.
		if (site.Skipped{Reason: reason}).IsOtherEdition() {
			candidates = append(candidates, site.Candidate{URL: address})
		}
	}
	others, offered := scope.OtherEditions(candidates, wanted)
	d.offered = append(d.offered, offered...)
	for _, other := range others {
		if d.skipped[other.URL] == "" {
			ruledOut = append(ruledOut, other.URL)
		}
	}
	d.skip(others...)
	d.pages = slices.DeleteFunc(d.pages, func(page *index.Analysis) bool { return site.Skipped{Reason: d.skipped[page.URL]}.IsOtherEdition() })
	return ruledOut
}

// skip records what was left out.
func (d *draft) skip(skipped ...site.Skipped) {
	for _, each := range skipped {
		d.skipped[each.URL] = each.Reason
	}
}

// SkippedIn lists what a manual leaves out of its source, by address.
func (c *Cache) SkippedIn(info Info) []site.Skipped {
	skipped := []site.Skipped{}
	if m := c.open(info.fileName()); m != nil {
		defer m.Close()
		for _, each := range m.skipped() {
			skipped = append(skipped, site.Skipped{URL: c.reader.Sanitizer().Line(shown(each.URL)).String(), Reason: each.Reason})
		}
	}
	return skipped
}

func (m *Manual) skipped() (skipped []site.Skipped) {
	in := index.NewDecoder(m.Meta("skipped"))
	for pair := range slices.Chunk(in.Strings(), 2) {
		skipped = append(skipped, site.Skipped{URL: pair[0], Reason: pair[len(pair)-1]})
	}
	return skipped
}

func (d *draft) encodeSkipped() string {
	var pairs []string
	for _, address := range slices.Sorted(maps.Keys(d.skipped)) {
		pairs = append(pairs, address, d.skipped[address])
	}
	var out index.Encoder
	out.Strings(pairs)
	return string(out)
}
