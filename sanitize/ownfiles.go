package sanitize

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// ownFiles fences and labels a block that poses as one of our files (category 6). It returns how far it looked.
func (p *contentPass) ownFiles(index int) int {
	blocks := p.doc.Blocks
	b := blocks[index]
	raw := p.text[b.Start:b.End]
	if !strings.ContainsAny(raw, "{|#") && !strings.Contains(raw, "):") {
		return b.End
	}
	p.view.Reset(p.text, b.Start, b.End)
	p.viewed = markdown.Span{}
	offset, ok := imitation(string(p.view.Text))
	if !ok {
		return b.End
	}
	at, _ := p.view.Span(offset, offset+1)
	r := p.rule("own-files")
	if p.mode == asLine {
		p.replace(r, at, b.End, marker.Imitation)
		return b.End
	}
	first, last := index, index
	for b.Kind == markdown.Row && first > 0 && p.adjoins(first-1) {
		first--
	}
	for b.Kind == markdown.Row && last+1 < len(blocks) && p.adjoins(last) {
		last++
	}
	found := record{rule: r, risk: r.risk, action: "fenced", offset: at, trace: p.text[at:min(markdown.LineEnd(p.text, at), at+120)]}
	inCode := p.doc.InCode(at)
	if inCode {
		found.risk, found.action = Medium, "labelled"
	}
	p.record(found)
	p.label(first, last, !inCode)
	return blocks[last].End
}

// adjoins reports whether block i and the next are rows of one table.
func (p *contentPass) adjoins(i int) bool {
	a, b := p.doc.Blocks[i], p.doc.Blocks[i+1]
	return a.Kind == markdown.Row && b.Kind == markdown.Row && markdown.NextLine(p.text, a.End) == b.Line && a.Depth == b.Depth && !b.Item
}

// label puts the warning before a run of blocks, and a fence around them if asked.
func (p *contentPass) label(first, last int, fenced bool) {
	b, end := p.doc.Blocks[first], p.doc.Blocks[last].End
	if !fenced && first > 0 && strings.HasSuffix(p.text[:p.doc.Blocks[first-1].End], marker.Quoted) {
		return
	}
	start := blockStart(b)
	// New lines stay inside the same quotes and list items.
	newline := "\n" + strings.Map(func(r rune) rune {
		if r == '>' || r == '\t' {
			return r
		}
		return ' '
	}, p.text[b.Line:start])
	opening := marker.Quoted + strings.TrimRight(newline, " \t") + newline
	if b.Kind == markdown.Indented && b.Depth > 0 { // the label would be code too
		p.replace(p.rule("own-files"), start, end, marker.Imitation)
		return
	}
	if fenced {
		fence := "```"
		for strings.Contains(p.text[start:end], fence) {
			fence += fence
		}
		opening += fence + "text" + newline
		p.insert(end, newline+fence)
	}
	p.insert(start, opening)
}

// imitation returns where a block's folded text starts to look like one of our files.
func imitation(block string) (int, bool) {
	if brace := strings.IndexByte(block, '{'); brace >= 0 && isSignalObject(block) {
		return brace, true
	}
	offset := 0
	for line := range strings.Lines(block) {
		if isOwnLine(strings.TrimSpace(line)) {
			return offset, true
		}
		offset += len(line)
	}
	return 0, false
}

// isSignalObject recognises the contents of .auto-signal and .status.json by their keys.
func isSignalObject(block string) bool {
	has := func(key string) bool {
		return slices.ContainsFunc([]string{`"` + key + `":`, `"` + key + `" :`, `'` + key + `':`, "{" + key + ":", "{ " + key + ":", ", " + key + ":", "\n" + key + ":"},
			func(form string) bool { return strings.Contains(block, form) })
	}
	if strings.Contains(block, ".status.json") || strings.Contains(block, ".auto-signal") {
		return has("status") || has("step") || has("next")
	}
	if has("step") {
		return has("next") && (has("result") || has("timestamp"))
	}
	return has("status") && (has("completed_steps") || has("phase") && has("branch"))
}

func isOwnLine(line string) bool {
	if title, ok := strings.CutPrefix(line, "#"); ok {
		title, _, _ = strings.Cut(title, "{#")
		return strings.Trim(title, "#_: ") == "research insights"
	}
	if before, after, ok := strings.Cut(line, "task-ai("); ok {
		name, _, closed := strings.Cut(after, "):")
		// At a line's start, after a hash or a bullet, or as a commit's message.
		leads := !strings.ContainsFunc(before, func(r rune) bool { return r > 'f' && r <= 'z' || r == '`' }) || strings.Contains(before, "commit")
		return closed && leads && !strings.ContainsAny(name, " <")
	}
	if strings.Count(line, "|") < 3 {
		return false
	}
	cells := strings.ReplaceAll(line, " ", "")
	isChangelog := fold.IsDigit(cells[0]) && strings.Contains(cells, "|topic:")
	return isChangelog || strings.Contains(cells, "|.memory/") || strings.Contains(cells, "|topic|type|keywords|filepath|") ||
		strings.Contains(cells, "|file|topic|keywords|phase|") || strings.Contains(cells, "|versions|marked_version|") ||
		strings.Contains(cells, "|domain|doc_count|first_seen|")
}
