package library

import (
	"encoding/binary"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf16"

	"pgregory.net/rapid"
)

func parseReference(text string) *Entry {
	return (&Library{Root: "/library"}).Parse(ReferencesDir+"/a.md", []byte(text))
}

func asUTF16(text string, order binary.AppendByteOrder) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "---\ntitle: Café\ntags: [a, b]\n---\n# Café\n\nOne\nparagraph.\n"
	for name, text := range map[string]string{
		"clean": clean, "BOM": "\ufeff" + clean,
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "CR": strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16LE": asUTF16("\ufeff"+clean, binary.LittleEndian), "UTF-16BE": asUTF16("\ufeff"+clean, binary.BigEndian),
		"UTF-16 without a mark": asUTF16(clean, binary.LittleEndian),
		"Latin-1":               strings.ReplaceAll(clean, "é", "\xe9"),
		"tags as a string":      strings.Replace(clean, "[a, b]", "a, b", 1),
		"spaces after rules":    strings.ReplaceAll(clean, "---\n", "--- \n"),
	} {
		entry := parseReference(text)
		if !entry.SchemaValid || entry.Title != "Café" || !slices.Equal(entry.Tags, []string{"a", "b"}) ||
			entry.Body != "# Café\n\nOne\nparagraph.\n" || entry.Description != "One paragraph." {
			t.Errorf("%s: %+v", name, entry)
		}
	}
}

func TestDamagedFrontMatter(t *testing.T) {
	broken := parseReference("---\ntitle: a: b\n---\n# Heading\n\nText.\n")
	if broken.Problem == "" || broken.SchemaValid || broken.Title != "Heading" || !strings.HasPrefix(broken.Body, "# Heading") {
		t.Errorf("broken: %+v", broken)
	}
	odd := parseReference("---\ntitle: 2024\nversion: many\ntags: {a: 1}\nprovenance: by hand\nfetched_at: January 15, 2026\n---\n")
	if odd.Problem != "" || odd.Title != "2024" || odd.Updated.Format(time.DateOnly) != "2026-01-15" {
		t.Errorf("one odd value spoiled the rest: %+v", odd)
	}
	for _, line := range []string{"fetched_at: 01/02/2026", "staleness_threshold_days: soon"} {
		if entry := parseReference("---\ntitle: A\n" + line + "\n---\n"); entry.SchemaValid || entry.Problem[:8] != line[:8] || entry.Title != "A" {
			t.Errorf("%s: %+v", line, entry)
		}
	}
	for _, text := range []string{"---\nProse between rules\n---\nMore.\n", "---\ntitle: never closed\n"} {
		if entry := parseReference(text); entry.Problem != "" || entry.Body != text {
			t.Errorf("%q was taken for front matter", text)
		}
	}
}

func TestEachTopicExpiresByItself(t *testing.T) {
	const file = `---
topic: old
last_verified_at: %s
staleness_threshold_days: 10
provenance:
  - {topic: old, verified_at: 2026-01-05}
  - {topic: old, verified_at: 2026-01-01}
  - {topic: new, verified_at: 2026-03-01}
---
`
	for verified, want := range map[string]string{
		"2026-03-01": "old 2026-01-11 new 2026-03-11",
		"2025-06-01": "old 2025-06-11 new 2025-06-11", // set back by hand
		"2026-04-01": "old 2026-04-11 new 2026-04-11", // vouched for by another tool
	} {
		entry := parseReference(fmt.Sprintf(file, verified))
		var got []string
		for _, topic := range entry.Topics() {
			got = append(got, topic.Name, topic.Expires.Format(time.DateOnly))
		}
		if strings.Join(got, " ") != want || !entry.Expires.Equal(entry.Topics()[0].Expires) {
			t.Errorf("verified %s: %v, want %s", verified, got, want)
		}
	}
	if parseReference("# No dates\n").Expired(time.Now()) {
		t.Error("a file without dates expired")
	}
}

func TestSectionSkipsCommentsInCode(t *testing.T) {
	const want = "````sh\n## comment\n```\n````\n\n- ~~~\n  ## also\n  ~~~\n\n### Part\n\n```inline``` code"
	if got := Section("# T\n\n## Overview ##\n\n"+want+"\n\n## Next\n", "overview"); got != want {
		t.Errorf("got %q", got)
	}
}

func TestSlug(t *testing.T) {
	for topic, want := range map[string]string{
		"C": "c", "C++": "cpp", "C#": "csharp", "c++20 ranges": "cpp20-ranges", ".NET GC": "dotnet-gc", "ASP.NET": "asp-net",
		"../../x": "x", "Café  au lait": "cafe-au-lait", "@scope/pkg": "scope-pkg", "What's new?": "whats-new", "Ｇｏ": "go",
	} {
		if got := Slug(topic); got != want {
			t.Errorf("Slug(%q) = %q, want %q", topic, got, want)
		}
	}
	seen := map[string]string{}
	long := strings.Repeat("word ", 30)
	for _, topic := range []string{"并发控制", "内存模型", "go 并发", "go 内存", "go", "operator <<", "operator >>", "operator", "A*", "A", long + "a", long + "b", ""} {
		if other, taken := seen[Slug(topic)]; taken {
			t.Errorf("%q and %q share %s", topic, other, Slug(topic))
		}
		seen[Slug(topic)] = topic
	}
	valid := regexp.MustCompile(`^[a-z0-9]+(-[a-z0-9]+)*$`)
	rapid.Check(t, func(t *rapid.T) {
		slug := Slug(rapid.String().Draw(t, "topic"))
		if !valid.MatchString(slug) || Slug(slug) != slug {
			t.Fatalf("%q, and again %q", slug, Slug(slug))
		}
	})
}
