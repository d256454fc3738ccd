package site

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/refshelf/refshelf/internal/deps"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/rules"
)

// Edition is one language and version of a site. The zero value is the newest version, in English or else as the site has it.
type Edition struct{ Language, Version string }

func (e Edition) String() string { return strings.TrimSpace(e.Version + " " + e.Language) }

// EditionFor returns the edition that a question asks for. pinned is the project's version, if it has one.
func EditionFor(question, pinned string) Edition {
	e := Edition{Language: languageOf(question), Version: pinned}
	previous := ""
	for word := range strings.FieldsFuncSeq(question, func(r rune) bool { return strings.ContainsRune(" @=,?()", r) }) {
		// In "HTTP 1.1" and "TLS 1.3", the version is a protocol's.
		isProtocol := len(previous) > 2 && previous == strings.ToUpper(previous)
		if version := versionIn(strings.TrimRight(word, ".:")); e.Version == "" && isNumbered(version) && !isProtocol {
			e.Version = version
		}
		previous = word
	}
	return e
}

// Among returns what is left of e where a site offers only some languages and versions.
func (e Edition) Among(offered []string) Edition {
	return Edition{bestLanguage(offered, e.Language), bestVersion(offered, e.Version)}
}

var (
	languages, smallWords = rules.SiteWords("languages"), rules.SiteWords("small words")
	current, unreleased   = rules.SiteWords("current versions"), rules.SiteWords("unreleased versions")
	versionName           = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(?:[vV]-?|(?:version|release|rel|stable)[-_]?v?)(\d+(?:\.(?:\d+|x))*)|(\d{1,3}(?:\.(?:\d+|x))+))(-?(?:alpha|beta|rc|dev)\.?\d*)?$`)
	})
)

// languageOf goes by a question's script, or else by its small words. It is "" for English.
func languageOf(question string) string {
	for _, script := range []struct {
		letters  *unicode.RangeTable
		language string
	}{
		{unicode.Hiragana, "ja"}, {unicode.Katakana, "ja"}, {unicode.Hangul, "ko"}, {unicode.Han, "zh"}, {unicode.Cyrillic, "ru"},
		{unicode.Arabic, "ar"}, {unicode.Hebrew, "he"}, {unicode.Thai, "th"}, {unicode.Devanagari, "hi"},
	} {
		if strings.ContainsFunc(question, func(r rune) bool { return unicode.Is(script.letters, r) }) {
			return script.language
		}
	}
	said := strings.FieldsFunc(strings.ToLower(question), func(r rune) bool { return !unicode.IsLetter(r) })
	best, most := "", 1
	for _, word := range said {
		if words.IsStop(word) && !smallWords.Has(word) {
			most++
		}
	}
	language, count := "", 0
	for _, word := range smallWords.Words() {
		if code, starts := strings.CutSuffix(word, ":"); starts {
			language, count = code, 0
		} else if slices.Contains(said, word) {
			if count++; count > most {
				best, most = language, count
			}
		}
	}
	return best
}

// languageIn returns the tag, such as pt-br, that a folder's name or a page's metadata spells, or "".
func languageIn(name string) string {
	if len(name) < 2 || len(name) > len("zh-hans") {
		return ""
	}
	tag := strings.ToLower(strings.ReplaceAll(name, "_", "-"))
	code, region, _ := strings.Cut(tag, "-")
	if !languages.Has(code) || len(region) != 0 && len(region) != 2 && !strings.HasPrefix(region, "han") {
		return ""
	}
	return cmp.Or(map[string]string{"cn": "zh-cn", "tw": "zh-tw", "jp": "ja", "kr": "ko"}[tag], tag)
}

// versionIn returns the version that a folder's name spells, or "". A bare number is more often a chapter's.
func versionIn(name string) string {
	if current.Has(name) || unreleased.Has(name) {
		return name
	}
	if !strings.ContainsAny(name, "0123456789") {
		return ""
	}
	if match := versionName().FindStringSubmatch(name); match != nil {
		return match[1] + match[2] + match[3]
	}
	return ""
}

func isNumbered(version string) bool { return version != "" && version[0] <= '9' }

// bestLanguage returns the first of the tags that is of a language, or "".
func bestLanguage(tags []string, language string) string {
	language, _, _ = strings.Cut(language, "-")
	for _, tag := range slices.Sorted(slices.Values(tags)) {
		if language != "" && strings.HasPrefix(tag+"-", language+"-") {
			return tag
		}
	}
	return ""
}

// bestVersion returns the newest of the names that a version may go by, as 1.8.3 does by 1.8 and 1.x, or "".
func bestVersion(names []string, version string) string {
	stem := func(v string) string { return strings.TrimRight(strings.TrimPrefix(v, "v"), ".x") + "." }
	return deps.Dependency{}.Newest(slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return version == "" || !isNumbered(name) || !strings.HasPrefix(stem(version), stem(name)) && !strings.HasPrefix(stem(name), stem(version))
	}))
}

// newestVersion prefers the pages outside any version's folder, then a name such as stable, then the highest release.
func newestVersion(copies map[string]map[string]string, hasOutside bool) string {
	names := slices.Sorted(maps.Keys(copies))
	if hasOutside {
		return ""
	}
	for _, name := range current.Words() {
		if copies[name] != nil {
			return name
		}
	}
	return deps.Dependency{}.Newest(slices.DeleteFunc(names, func(name string) bool { return !isNumbered(name) }))
}
