package typeprofile

import (
	"embed"
	"regexp"
	"strings"
	"sync"

	"github.com/refshelf/refshelf/internal/lexicon"
)

// A built-in profile's item may end with cues in braces, which are not part of
// the profile's text: {if: a, b} limits it to tasks that name a or b, and
// {met: c, d} marks a requirement as already stated by a target that names c or d.
//
//go:embed builtin/*.md
var builtinFiles embed.FS

// BuiltinTypes lists the built-in types.
func BuiltinTypes() []string {
	return []string{
		"software", "science", "documentation", "data-pipeline", "infrastructure", "ml", "ai-skill",
		"image-processing", "video-production", "dsp", "literary", "screenwriting", "mechatronics", "chip-design",
	}
}

type cues struct{ when, metBy []string }

type builtins struct {
	texts map[string]string
	cues  map[string]cues // for every built-in item, by its text
}

const generalProfile = "general"

var loadBuiltins = sync.OnceValue(func() builtins {
	loaded := builtins{texts: map[string]string{}, cues: map[string]cues{}}
	for _, name := range append(BuiltinTypes(), generalProfile) {
		data, _ := builtinFiles.ReadFile("builtin/" + name + ".md") // a test reads every one
		lines := strings.Split(string(data), "\n")
		for i, line := range lines {
			if isListItem(line) {
				text, braced, _ := strings.Cut(line, " {")
				lines[i] = text
				loaded.cues[block{lines: []string{text}}.item().Text] = parseCues(strings.TrimSuffix(braced, "}"))
			}
		}
		loaded.texts[name] = strings.Join(lines, "\n")
	}
	return loaded
})

func parseCues(text string) (c cues) {
	for part := range strings.SplitSeq(text, ";") {
		name, list, _ := strings.Cut(part, ":")
		if strings.TrimSpace(name) == "if" {
			c.when = lexicon.List(list)
		} else {
			c.metBy = lexicon.List(list)
		}
	}
	return c
}

// Builtin returns a fresh copy of the built-in profile for a segment, or false
// if it has none. Every "science:<field>" starts from the science profile.
func Builtin(segment string) (*Profile, bool) {
	text, ok := loadBuiltins().texts[Family(segment)]
	if !ok || Family(segment) == generalProfile {
		return nil, false
	}
	return ParseProfile(text), true
}

// Seed returns the profile that a type with no built-in one starts from: advice
// that holds for any work, and research topics that name the new domain.
func Seed(segment string) *Profile {
	domain := strings.NewReplacer("-", " ", "_", " ", ":", " ").Replace(segment)
	text := loadBuiltins().texts[generalProfile]
	if strings.HasPrefix(segment, unnamedPrefix) { // a digest is nothing to search for
		domain, text = "this field", regexp.MustCompile(` Research: .*`).ReplaceAllString(text, "")
	}
	return ParseProfile(strings.NewReplacer("$TYPE", segment, "$DOMAIN", domain).Replace(text))
}

// Applies reports whether the item concerns a task described by text.
func (item Item) Applies(text string) bool {
	when := loadBuiltins().cues[item.Text].when
	return len(when) == 0 || lexicon.First(text, when) != ""
}

// MetBy reports whether text already speaks of what a requirement asks for. For
// an item without cues, that is when it holds most of the item's longer words.
func (item Item) MetBy(text string) bool {
	own, builtin := loadBuiltins().cues[item.Text]
	if len(own.metBy) > 0 {
		return lexicon.First(text, own.metBy) != ""
	}
	if general := generalCues(item.Qualifier); general != "" && builtin {
		return lexicon.First(text, lexicon.List(general)) != ""
	}
	present := map[string]bool{}
	for _, word := range lexicon.Words(text) {
		present[lexicon.Root(word.Text)] = true
	}
	held, all := 0, 0
	for _, word := range lexicon.Words(item.Text) {
		if len(word.Text) > 4 || lexicon.HasHan(word.Text) {
			all++
			if present[lexicon.Root(word.Text)] {
				held++
			}
		}
	}
	return all > 0 && held*3 >= all*2
}

// generalCues lists the words by which a target speaks of a concern that all types share.
func generalCues(concern string) string {
	switch concern {
	case "errors":
		return "error, fail, failure, invalid, malformed, corrupt, exception, fallback, fall back, illegal, 错误, 失败, 异常, 容错, 降级"
	case "performance":
		return "latency, throughput, p50, p95, p99, ms, millisecond, per second, per minute, per hour, per day, qps, rps, tps, fps, mb, gb, tb, " +
			"memory, uptime, availability, second, minute, 延迟, 吞吐, 毫秒, 每秒, 内存, 响应时间, 可用性, 耗时"
	case "security":
		return "security, secure, secret, credential, encrypt, encryption, sanitize, injection, least privilege, permission, privacy, pii, gdpr, " +
			"untrusted, 安全, 加密, 权限, 隐私, 脱敏, 注入"
	}
	return ""
}
