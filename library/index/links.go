package index

import (
	"iter"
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
	add := func(target string, form LinkForm) {
		if len(e.Links) < maxLinks && target != "" && len(target) <= nameLength {
			e.Links = appendNew(e.Links, Link{scrub.Path(target), form})
		}
	}
	for _, key := range []string{"related_references", "related"} {
		node := library.Field(stored.Meta, key)
		if node == nil || node.Tag == "!!null" {
			continue
		}
		for name := range strings.SplitSeq(node.Value, ",") {
			add(strings.TrimSpace(name), InFrontMatter)
		}
		for _, item := range node.Content {
			if node.Tag == "!!seq" {
				add(strings.TrimSpace(item.Value), InFrontMatter)
			}
		}
	}
	if !strings.Contains(body, "](") && !strings.Contains(body, "[[") {
		return
	}
	var layout markdown.Layout
	layout.Parse(body)
	for target := range enclosed(body, &layout, "](", ")") {
		add(linkedFile(stored.Path, target), InMarkdown)
	}
	for target := range enclosed(body, &layout, "[[", "]]") {
		if target = WikiTarget(target); !strings.ContainsAny(target, "[]$\"") {
			add(target, InWiki)
		}
	}
}

// WikiTarget returns the file that the inside of a [[link]] names, without its heading and label.
func WikiTarget(link string) string {
	if end := strings.IndexAny(link, "|#"); end >= 0 {
		link = link[:end]
	}
	return strings.Trim(link, ` \`) // In a table, the bar has a backslash.
}

// enclosed yields what stands between two marks on one line, outside code.
func enclosed(body string, layout *markdown.Layout, open, end string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for at := 0; ; {
			next := strings.Index(body[at:], open)
			if next < 0 {
				return
			}
			at += next + len(open)
			piece, _, closed := strings.Cut(body[at:min(len(body), at+2*nameLength)], end)
			if closed && !strings.Contains(piece, "\n") && !layout.InCode(at-1) && !yield(piece) {
				return
			}
		}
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
