package sanitize

import (
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// structure is the stage for what shows only in a text's shape.
func (sc *scan) structure() {
	for _, b := range sc.blocks() {
		switch {
		case b.Unclosed:
			sc.closeFence(b)
		case b.IsCode():
		case b.Depth > markdown.MaxDepth:
			sc.flatten(b)
		case b.Kind == markdown.Prose && b.Depth == 0:
			sc.frontMatter(b)
		}
	}
	sc.repeatedLines()
	sc.lookAlikes()
}

// closeFence ends a fence that would swallow whatever is stored after this text.
func (sc *scan) closeFence(b markdown.Block) {
	closing := sc.text[b.Start:b.BodyStart] + "\n"
	if !strings.HasSuffix(sc.text, "\n") {
		closing = "\n" + closing
	}
	sc.report(sc.rule("open-fence"), b.Start, "")
	sc.insert(len(sc.text), closing)
}

// flatten takes the quote and list marks off a block's lines.
func (sc *scan) flatten(b markdown.Block) {
	replacement := marker.Nesting + " "
	for at := b.Line; at < b.End; at = markdown.NextLine(sc.text, at) {
		end := at
		for end < b.End {
			if mark := markdown.ListMark(sc.text[end:b.End]); mark > 0 {
				end += mark
			} else if c := sc.text[end]; c == '>' || c == ' ' || c == '\t' {
				end++
			} else {
				break
			}
		}
		sc.replace(sc.rule("nesting"), at, end, replacement)
		replacement = ""
	}
}

// maxFrontMatter is how many lines are searched for the end of a front matter block.
const maxFrontMatter = 60

// frontMatter escapes the opening of a YAML block that is not the document's own.
func (sc *scan) frontMatter(b markdown.Block) {
	for at := b.Line; at < b.End; at = markdown.NextLine(sc.text, at) {
		if !strings.HasPrefix(sc.text[at:], "---") {
			continue
		}
		block, ok := yamlBlock(sc.text[at:])
		first := at == sc.doc.Blocks[0].Line
		claims := strings.Contains(block, "\nsanitized:") || strings.Contains(block, "\ninjection_risk:")
		// Under a line of text, "---" makes a heading. At the very start it is the
		// file's own front matter, unless it vouches for itself without a hash.
		if ok && (at == b.Line && !first || claims && (!first || !strings.Contains(block, "\ncontent_hash_sanitized:"))) {
			sc.report(sc.rule("front-matter"), at, "")
			sc.insert(at, `\`)
		}
	}
}

// yamlBlock returns the keys and values between the "---" that text starts with and the next.
func yamlBlock(text string) (string, bool) {
	length, n := 0, 0
	for line := range strings.Lines(text) {
		trimmed := strings.TrimRight(line, " \r\n")
		key, _, isKey := strings.Cut(trimmed, ":")
		isKey = isKey && key != "" && key[0] >= 'a' && key[0] <= 'z' && !strings.Contains(key, " ") && (len(trimmed) == len(key)+1 || fold.IsSpace(trimmed[len(key)+1]))
		switch {
		case n == 0 && trimmed == "---", n > 0 && isKey:
		case n > 1 && (trimmed == "---" || trimmed == "..."):
			return text[:length], true
		case n < 2 || n > maxFrontMatter || trimmed != "" && strings.IndexByte(" -#", trimmed[0]) < 0:
			return "", false
		}
		length, n = length+len(line), n+1
	}
	return "", false
}
