package compose

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/words"
)

func isNameRune(r rune) bool {
	return r == '_' || r == '-' || r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// namesIn returns the identifiers that a passage mentions, each once: those
// that its examples call, those set as code, and those that only an identifier could be.
func namesIn(text string) []string {
	var names []string
	var f fence
	for line := range strings.Lines(text) {
		if f.step(line) {
			names = append(names, membersIn(line)...)
			continue
		}
		for i, stretch := range strings.Split(line, "`") {
			if i%2 == 1 {
				names = append(names, definedName(stretch))
				continue
			}
			previous := "."
			for word := range strings.FieldsSeq(stretch) {
				name := strings.TrimFunc(word, func(r rune) bool { return !isNameRune(r) })
				opensSentence := strings.HasSuffix(previous, ".")
				if len(name) > 2 && (strings.Contains(name, "_") || hasHump(name) || !opensSentence && unicode.IsUpper(rune(name[0]))) {
					names = append(names, definedName(strings.ReplaceAll(name, `\`, "")))
				}
				previous = word
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return len(name) < 3 })
}

// membersIn returns the names that a line of code calls or constructs after a dot.
func membersIn(line string) []string {
	var names []string
	for _, after := range strings.Split(line, ".")[1:] {
		if end := strings.IndexFunc(after, func(r rune) bool { return !isNameRune(r) }); end > 0 && (after[end] == '(' || after[end] == '{') {
			names = append(names, after[:end])
		}
	}
	return names
}

func hasHump(name string) bool {
	for i := 1; i < len(name); i++ {
		if unicode.IsLower(rune(name[i-1])) && unicode.IsUpper(rune(name[i])) {
			return true
		}
	}
	return false
}

// definedName returns the name in a signature: "shield" for
// "awaitable asyncio.shield(aw)", "Do" for "func (c *Client) Do", "--force" for "--force=<ref>".
func definedName(signature string) string {
	if rest, method := strings.CutPrefix(signature, "func ("); method {
		_, signature, _ = strings.Cut(rest, ")")
	}
	if end := strings.IndexAny(signature, "(=<"); end > 0 {
		signature = signature[:end]
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(signature, "[no-]", ""), func(r rune) bool { return !isNameRune(r) })
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

const maxKeywords = 12

// keywords returns the topic's words, then the identifiers that the chosen passages name most.
func keywords(topicText string, chosen []*passage) []string {
	var list []string
	add := func(keyword string) {
		known := slices.ContainsFunc(list, func(k string) bool { return strings.EqualFold(k, keyword) })
		if !known && keyword != "" && len(keyword) <= 40 && len(list) < maxKeywords && !words.IsStop(strings.ToLower(keyword)) {
			list = append(list, keyword)
		}
	}
	for word := range strings.FieldsSeq(strings.ToLower(topicText)) {
		add(strings.Trim(word, `,;:?!"'()`))
	}
	weight := map[string]float64{}
	for _, p := range chosen {
		for _, name := range namesIn(p.text) {
			if strings.Contains(name, "_") || hasHump(name) || strings.HasPrefix(name, "--") {
				weight[name] += p.score
			}
		}
	}
	for _, name := range slices.SortedFunc(maps.Keys(weight), func(a, b string) int {
		return cmp.Or(cmp.Compare(weight[b], weight[a]), cmp.Compare(a, b))
	}) {
		add(name)
	}
	return list
}
