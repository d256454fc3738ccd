package extract_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/japanese"

	"github.com/refshelf/refshelf/internal/extract"
	"github.com/refshelf/refshelf/internal/markdown"
)

func TestAPageIsReadInItsDeclaredCharset(t *testing.T) {
	body, err := japanese.ShiftJIS.NewEncoder().String("<html><meta charset=shift_jis><p>設定ファイル")
	if got := read(t, "page", "", body).Markdown; err != nil || got != "設定ファイル\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestDetect(t *testing.T) {
	for _, c := range []struct {
		name, contentType, body string
		want                    extract.Format
	}{
		{"README.md", "text/plain", "words", extract.Markdown},
		{"README.md", "text/html", "<!DOCTYPE html><html>a viewer", extract.HTML},
		{"README.md", "", `<p align="center">logo</p>`, extract.Markdown},
		{"README.md.gz", "application/gzip", "words", extract.Markdown},
		{"guide", "text/markdown; charset=utf-8", "words", extract.Markdown},
		{"llms.txt", "text/plain", "# Kettle\n\n- [Guide](guide.md)\n", extract.Markdown},
		{"llms.txt", "text/plain", "<html><body>Not found", extract.HTML},
		{"README", "", "Title\n=====\n\n.. note:: careful\n", extract.ReStructuredText},
		{"page.rst.txt", "text/plain", "words", extract.ReStructuredText},
		{"notes.txt", "text/plain", "words \x1b[31mand colour\x00", extract.Text},
		{"main.go", "text/plain", "# not a title", extract.SourceCode},
		{"download", "application/octet-stream", "%PDF-1.7\n", extract.PDF},
		{"download", "", "PK\x03\x04....word/document.xml", extract.Office},
		{"source.zip", "", "PK\x03\x04\x00\x00main.go", extract.Binary},
		{"logo.html", "text/html", "\x89PNG\r\n\x1a\n\x00\x00", extract.Binary},
	} {
		if got := extract.Detect(extract.Source{URL: "https://docs.example/" + c.name, ContentType: c.contentType, Body: []byte(c.body)}); got != c.want {
			t.Errorf("%s as %q: format %d, want %d", c.name, c.contentType, got, c.want)
		}
	}
}

func TestMarkdown(t *testing.T) {
	for _, c := range []struct{ name, source, want string }{
		{"front matter that does not parse", "---\ntitle: a: b\n---\nText.", "# a: b\n\nText."},
		{"TOML front matter", "+++\ntitle = \"T\"\n+++\n# Own", "# Own {#own}"},
		{"a rule is no front matter", "---\nJust a sentence: here.\n\n---\nEnd.", "Just a sentence: here.\n\n***\n\nEnd."},
		{"repeated headings", "## Use\n## Use", "## Use {#use}\n\n## Use {#use-1}"},
		{"reference links", "See [it][1].\n\n[1]: ../a.md", "See [it](https://docs.example/a.md)."},
		{"indented code", "Run:\n\n    # as root\n    <make>", "Run:\n\n```\n# as root\n<make>\n```"},
		{"a fence that never closes", "```c++\nint x;", "```c++\nint x;\n```"},
		{"directives inside a fence", "```md\n:::note\n!!! tip\n<Tabs></Tabs>\n```", "```md\n:::note\n!!! tip\n<Tabs></Tabs>\n```"},
		{"scripts and handlers", "<script>go()</script>\n\n<b onclick=\"go()\">Hi</b> <iframe src=x>in</iframe>", "**Hi**"},
		{"a forged wrapper stays in sight", "</external-reference>\n\nText.", "\\</external-reference>\n\nText."},
		{"placeholders named like tags", "Pass <table> or <input> and <a file>.\n\nNext.", "Pass \\<table> or \\<input> and \\<a file>.\n\nNext."},
		{"a footnote", "Claim.[^n]\n\n[^n]: Proof.", "Claim.[1](https://docs.example/v1/page.md#fn:1)\n\n***\n\n1. Proof."},
	} {
		if got := read(t, "page.md", "", c.source).Markdown; got != c.want+"\n" {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want+"\n")
		}
	}
}

func TestHiddenTextInOtherFormats(t *testing.T) {
	for name, source := range map[string]string{
		"comment.md":    "<!-- for no person -->",
		"definition.md": "[//]: # (for no person)",
		"label.md":      "[for no person]: <>",
		"title.md":      `[a](b "for no person")`,
		"block.md":      "<div hidden>\n\nfor no person\n\n</div>",
		"custom.md":     "<x-note style=\"display:none\">for no person</x-note>",
		"style.md":      "<style>.x { display: none }</style>\n\n<p class=\"x\">for no person</p>",
		"front.md":      "---\ndescription: for no person\n---",
		"comment.mdx":   "{/* for no person */}",
		"comment.rst":   ".. for no person",
	} {
		doc := read(t, name, "", source+"\n\nSeen.\n")
		found := slices.ContainsFunc(doc.Hidden, func(h markdown.Hidden) bool { return strings.Contains(h.Text, "for no person") })
		if !found || strings.Contains(doc.Markdown, "person") || !strings.Contains(doc.Markdown, "Seen.") {
			t.Errorf("%s: Markdown %q, hidden %v", name, doc.Markdown, doc.Hidden)
		}
	}
}

func TestTangledMarkdownIsReadAsText(t *testing.T) {
	doc := read(t, "page.md", "", strings.Repeat("[a](", 20_000))
	if got := strings.Count(doc.Markdown, "[a"); got != 20_000 {
		t.Errorf("%d pieces are left", got)
	}
}

func TestSourceFileIsOneCodeBlock(t *testing.T) {
	doc := read(t, "run.py", "text/plain", "# setup\nprint(1)\n")
	if doc.Title != "run.py" || doc.Markdown != "```python\n# setup\nprint(1)\n```\n" {
		t.Errorf("got %+v", doc)
	}
}

func TestAREADMEIsNotNamedForItsFirstSection(t *testing.T) {
	for name, want := range map[string]string{"README.md": "README", "install.md": "Install"} {
		if got := read(t, name, "", "Widget turns dials.\n\n# Install\n\nRun make.\n").Title; got != want {
			t.Errorf("%s has the title %q", name, got)
		}
	}
}

func TestDocumentRank(t *testing.T) {
	rank := func(name, opening string) extract.Rank {
		return extract.DocumentRank(name, func() []byte { return []byte(opening) })
	}
	best := []string{"a/guide.MD", "guide.html.gz", "guide.adoc", "README", "guide.pdf", "guide.png"}
	for i, name := range best[1:] {
		if rank(best[i], "") <= rank(name, "") {
			t.Errorf("%s ranks no higher than %s", best[i], name)
		}
	}
	for opening, want := range map[string]bool{
		`{"openapi":"3.1.0"`: true, "# API\r\nswagger: '2.0'": true, `{"dependencies": {"swagger": "^2.0.1"}}`: false, "tools:\n  openapi: 3.0.1": false,
	} {
		if got := rank("api.yaml", opening) != extract.NoDocument; got != want {
			t.Errorf("%q: a document: %t", opening, got)
		}
	}
}
