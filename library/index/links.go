package index

import (
	"net/url"
	"path"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/library"
)

// maxLinks keeps a generated table of contents from swelling its entry's record.
const maxLinks = 500

// readLinks collects the entries that the front matter and the sanitized body point to.
func (e *Entry) readLinks(scrub *Scrubber, stored *library.Entry, body string) {
	add := func(target string, inBody bool) {
		if len(e.Links) < maxLinks && target != "" && len(target) <= nameLength {
			e.Links = appendNew(e.Links, Link{scrub.Path(target), inBody})
		}
	}
	for _, key := range []string{"related_references", "related"} {
		node := library.Field(stored.Meta, key)
		if node == nil || node.Tag == "!!null" {
			continue
		}
		for name := range strings.SplitSeq(node.Value, ",") {
			add(strings.TrimSpace(name), false)
		}
		for _, item := range node.Content {
			if node.Tag == "!!seq" {
				add(strings.TrimSpace(item.Value), false)
			}
		}
	}
	if !strings.Contains(body, "](") && !strings.Contains(body, "[[") {
		return
	}
	for line := range markdown.Lines(body) {
		if line.Code {
			continue
		}
		for i, prose := range strings.Split(line.Text, "`") {
			if i%2 == 1 {
				continue
			}
			for _, target := range enclosed(prose, "](", ")") {
				add(linkedFile(stored.Path, target), true)
			}
			for _, target := range enclosed(prose, "[[", "]]") {
				if end := strings.IndexAny(target, "|#"); end >= 0 {
					target = target[:end]
				}
				if !strings.ContainsAny(target, "[]()$\"") {
					add(strings.TrimSpace(target), true)
				}
			}
		}
	}
}

func enclosed(text, open, end string) (pieces []string) {
	for {
		_, after, opened := strings.Cut(text, open)
		piece, rest, closed := strings.Cut(after, end)
		if !opened || !closed {
			return pieces
		}
		pieces, text = append(pieces, piece), rest
	}
}

// linkedFile returns the library path that a Markdown link names, or "".
func linkedFile(from, target string) string {
	target, _, _ = strings.Cut(target, ` "`)
	target, _, _ = strings.Cut(strings.Trim(target, "<> "), "#")
	if strings.Contains(target, ":") || strings.HasPrefix(target, "//") || !isEntryFile(target) {
		return ""
	}
	if plain, err := url.PathUnescape(target); err == nil {
		target = plain
	}
	if !strings.HasPrefix(target, "/") {
		target = path.Join(path.Dir(from), target)
	}
	if target = strings.TrimPrefix(target, "/"); !strings.Contains(target, "/") {
		return "./" + target // a path, and not a name to look for anywhere
	}
	return target
}

func isEntryFile(name string) bool {
	return library.IsMarkdown(name) || strings.HasSuffix(name, ".yaml") || strings.HasSuffix(name, ".yml")
}
