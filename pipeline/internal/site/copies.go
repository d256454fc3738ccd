package site

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/index"
	"github.com/refshelf/refshelf/library"
	"github.com/refshelf/refshelf/pipeline/internal/read"
	"github.com/refshelf/refshelf/rules"
)

// A folder named `it` or `1.2` may be a translation or a version, or a department or a chapter.
// It is taken for the former only on evidence: the same pages stand beside it, or its pages say so.

// Marks are what a page's metadata says of its edition.
type Marks struct {
	Language string `json:"language,omitempty"`
	Version  string `json:"version,omitempty"`
	// Family is the same for all translations of the page.
	Family string `json:"family,omitempty"`
}

// MarksOf returns a page's marks. They hold none of its text.
func MarksOf(p *read.Page) (m Marks) {
	if version := versionIn("v" + strings.TrimPrefix(p.Version, "v")); p.Version != "" {
		m.Version = cmp.Or(version, versionIn(p.Version))
	}
	for _, other := range p.Alternates {
		m.Family = min(cmp.Or(m.Family, index.PageKey(p.URL)), index.PageKey(other.URL))
	}
	if m.Family != "" {
		m.Family = library.ShortDigest(m.Family)
	}
	if language := languageIn(p.Language); m.Family != "" || !strings.HasPrefix(language, "en") {
		m.Language = language
	}
	return m
}

// Candidate is a page, of which only the address is known until it is read.
type Candidate struct {
	URL, Title string
	Marks
}

// fork is a place where a site branches into versions or into languages.
type fork struct {
	isVersion bool
	place     string
}

// branches are those of one fork.
type branches struct {
	// copies holds each branch's pages, by what their addresses would be outside it.
	copies map[string]map[string]string
	// declared says that metadata, or the name of the place, vouches for the fork.
	declared bool
}

var histories, translationFolders = rules.SiteWords("histories"), rules.SiteWords("translation folders")

// OtherEditions returns the pages that belong to another version or language than the wanted one, in
// the order given. offered are the languages and versions among which it chose.
func (s Scope) OtherEditions(pages []Candidate, wanted Edition) (others []Skipped, offered []string) {
	forks, outside := s.forksOf(pages)
	reasons := map[string]string{}
	for _, at := range slices.SortedFunc(maps.Keys(forks), func(a, b fork) int { return cmp.Compare(a.place, b.place) }) {
		b := forks[at]
		isReal, hasOutside := b.evidence(at.isVersion, outside)
		if !isReal {
			continue
		}
		names := slices.Collect(maps.Keys(b.copies))
		offered = append(offered, names...)
		best, fallback, reason := bestVersion(names, wanted.Version), "", otherVersion
		if at.isVersion {
			best = cmp.Or(best, newestVersion(b.copies, hasOutside))
		} else {
			if fallback = bestLanguage(names, "en"); fallback == "" && !hasOutside && !b.declared {
				fallback = slices.Min(names)
			}
			best, reason = cmp.Or(bestLanguage(names, wanted.Language), fallback), otherLanguage
		}
		for name, copies := range b.copies {
			for twin, address := range copies {
				if name == best && outside[twin] != "" {
					reasons[outside[twin]] = reason
				} else if name != best && (name != fallback || b.copies[best][twin] != "") { // What is not translated stays.
					reasons[address] = reason
				}
			}
		}
	}
	for _, page := range pages {
		if reason := reasons[s.keyOf(page.URL)]; reason != "" {
			others = append(others, Skipped{page.URL, reason})
		}
	}
	// Forks may rule each other's choices out, and something must be left.
	if len(others) == len(pages) {
		return nil, nil
	}
	return others, slices.Compact(slices.Sorted(slices.Values(offered)))
}

// keyOf is a page's path without its format. That of a folder's front page ends in a slash.
func (s Scope) keyOf(address string) string {
	relative := s.relative(address)
	if extract.DocumentRank(relative, nil) != extract.NoDocument {
		relative = strings.TrimSuffix(relative, path.Ext(relative))
	}
	if name := strings.ToLower(path.Base(relative)); name == "index" || name == "readme" {
		return relative[:len(relative)-len(name)]
	}
	return relative
}

// forksOf returns each place that may be a fork, and the keys of all pages.
func (s Scope) forksOf(pages []Candidate) (forks map[fork]*branches, keys map[string]string) {
	forks, keys = map[fork]*branches{}, map[string]string{}
	for _, page := range pages {
		key := s.keyOf(page.URL)
		keys[key] = key
		note := func(at fork, name, twin string, declared bool) {
			if forks[at] == nil {
				forks[at] = &branches{copies: map[string]map[string]string{}}
			}
			b := forks[at]
			if b.declared = b.declared || declared; b.copies[name] == nil {
				b.copies[name] = map[string]string{}
			}
			b.copies[name][twin] = key
		}
		place, rest := "/", key[1:]
		for {
			folder, below, deeper := strings.Cut(rest, "/")
			if !deeper {
				break
			}
			if language := languageIn(folder); language != "" {
				note(fork{false, place}, language, place+below, translationFolders.Has(path.Base(place)) || bestLanguage([]string{language}, page.Language) != "")
			} else if version := versionIn(folder); version != "" && histories.CountIn(strings.ToLower(place)) == 0 {
				// versioned_docs/ holds the earlier states of docs/.
				note(fork{true, place}, version, strings.Replace(place, "/versioned_", "/", 1)+below, version == page.Version)
			}
			place, rest = place+folder+"/", below
		}
		if language, ending := languageEnding(rest); language != "" {
			twin := s.keyOf(string(s) + strings.TrimSuffix(key[1:], ending) + ".md")
			note(fork{false, "file " + twin}, language, twin, false)
		}
		if page.Family != "" && page.Language != "" {
			note(fork{false, "family " + page.Family}, page.Language, "family", false)
		}
		if title := strings.Join(strings.FieldsFunc(page.Title, func(r rune) bool { return !unicode.IsLetter(r) }), " "); page.Version != "" && title != "" {
			note(fork{true, "title " + title + " " + path.Base(key)}, page.Version, "title", false)
		}
	}
	return forks, keys
}

var plainLanguages = rules.SiteWords("languages that are no other word")

// languageEnding reads guide.de, README_zh-CN and guide-ko. In user-id and root-ca, the ending is a word of the name.
func languageEnding(name string) (language, ending string) {
	for i := max(1, len(name)-len(".zh-hans")); i < len(name); i++ {
		language = languageIn(name[i+1:])
		code, _, _ := strings.Cut(language, "-")
		if language != "" && (name[i] == '.' || (name[i] == '_' || name[i] == '-') && plainLanguages.Has(code)) {
			return language, name[i:]
		}
	}
	return "", ""
}

// evidence reports whether the branches are editions, and whether the pages outside them are one too.
func (b *branches) evidence(isVersion bool, outside map[string]string) (isReal, hasOutside bool) {
	held, fronts := map[string]int{}, map[string]bool{}
	for _, copies := range b.copies {
		front := slices.MinFunc(slices.Collect(maps.Keys(copies)), func(x, y string) int { return len(x) - len(y) })
		fronts[front] = strings.HasSuffix(front, "/") && strings.HasSuffix(copies[front], "/") // Any folder has one.
		for twin := range copies {
			held[twin]++
		}
	}
	for name, copies := range b.copies {
		pages, twins, outer := 0, 0, 0
		for twin := range copies {
			if fronts[twin] {
				continue
			}
			if pages++; outside[twin] != "" {
				outer++
			}
			if held[twin] > 1 || outside[twin] != "" {
				twins++
			}
		}
		// A folder named dev is most often for developers, and one page in common proves more of numbers than of two letters.
		if twins > 0 && !unreleased.Has(name) && (isNumbered(name) || 2*twins >= pages) {
			isReal, hasOutside = true, hasOutside || 2*outer > twins
		}
	}
	return isReal || b.declared && (!isVersion || len(b.copies) > 1), hasOutside
}
