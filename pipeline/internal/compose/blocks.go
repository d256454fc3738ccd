package compose

import "strings"

type blockKind uint8

const (
	paragraph blockKind = iota
	heading
	term // a signature, option or caption, described by the blocks after it
	code
	item // one top-level item of a list, with everything nested in it
	table
	quote
	rule // it ends a list of definitions
)

// block is the smallest piece of Markdown that may be quoted alone.
type block struct {
	kind   blockKind
	text   string // for a heading, its words only
	level  int    // of a heading
	anchor string
	tight  bool // an item with no blank line before it
}

// fence tracks whether a run of lines is inside a fenced code block.
type fence struct{ marker string }

func (f *fence) open() bool { return f.marker != "" }

// step takes the next line and reports whether it belongs to a code block.
func (f *fence) step(line string) bool {
	if f.open() {
		rest := strings.TrimSpace(strings.TrimLeft(line, " \t>"))
		if strings.HasPrefix(rest, f.marker) && strings.Trim(rest, f.marker[:1]) == "" {
			f.marker = ""
		}
		return true
	}
	rest := strings.TrimLeft(line, " \t>")
	for n := itemMarker(rest); n > 0; n = itemMarker(rest) {
		rest = strings.TrimLeft(rest[n:], " \t>")
	}
	if !strings.HasPrefix(rest, "```") && !strings.HasPrefix(rest, "~~~") {
		return false
	}
	info := strings.TrimLeft(rest, rest[:1])
	if rest[0] == '`' && strings.Contains(info, "`") {
		return false
	}
	f.marker = rest[:len(rest)-len(info)]
	return true
}

// itemMarker returns the length of the "- " or "12. " that starts a line, or 0.
func itemMarker(line string) int {
	if len(line) >= 2 && line[1] == ' ' && strings.IndexByte("-*+", line[0]) >= 0 {
		return 2
	}
	rest := strings.TrimLeft(line, "0123456789")
	if digits := len(line) - len(rest); digits > 0 && digits < 4 && (strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") ")) {
		return digits + 2
	}
	return 0
}

// splitter cuts Markdown into blocks by lines, so that each block is the source's own bytes.
type splitter struct {
	blocks []block
	lines  []string // of the block being read
	kind   blockKind
	tight  bool
	blanks int // since its last line
	fence  fence
}

func splitBlocks(markdown string) []block {
	var s splitter
	for line := range strings.Lines(markdown) {
		s.take(strings.TrimRight(line, "\r\n"))
	}
	if s.fence.open() { // an open fence would swallow whatever is quoted after it
		opener := s.lines[0]
		if s.kind != code {
			opener = "  "
		}
		s.lines = append(s.lines, opener[:len(opener)-len(strings.TrimLeft(opener, " "))]+s.fence.marker)
	}
	s.flush()
	return s.blocks
}

func (s *splitter) take(line string) {
	if s.fence.open() {
		s.fence.step(line)
		s.lines = append(s.lines, line)
		if !s.fence.open() && s.kind == code {
			s.flush()
		}
		return
	}
	trimmed := strings.TrimSpace(line)
	if trimmed == "" {
		s.blanks++
		return
	}
	indent := len(line) - len(strings.TrimLeft(line, " "))
	if line[indent] == '\t' {
		indent += 4
	}
	reading := len(s.lines) > 0
	joined := reading && s.blanks == 0
	fenced := s.fence.step(line)
	switch {
	case reading && (s.kind == item && indent >= 2 || s.kind == code && indent >= 4):
	case line[0] == '>':
		s.continueOrStart(quote, joined)
	case joined && s.kind == paragraph && len(s.lines) == 1 && len(trimmed) >= 3 && (strings.Trim(trimmed, "=") == "" || strings.Trim(trimmed, "-") == ""):
		s.addHeading(s.lines[0], 1+strings.Count(trimmed[:1], "-"))
		s.lines = s.lines[:0]
		return
	case len(trimmed) >= 3 && strings.Trim(trimmed, "-*_ ") == "":
		s.flush()
		s.blocks = append(s.blocks, block{kind: rule})
		return
	case indent < 4 && itemMarker(line[indent:]) > 0:
		s.start(item)
		s.tight = joined
	case fenced, !joined && indent >= 4:
		s.start(code)
	case headingLevel(trimmed) > 0 && indent < 4:
		s.flush()
		s.addHeading(trimmed[headingLevel(trimmed):], headingLevel(trimmed))
		return
	case line[0] == '|':
		s.continueOrStart(table, joined)
	case !joined:
		s.start(paragraph)
	}
	for ; s.blanks > 0 && len(s.lines) > 0; s.blanks-- {
		s.lines = append(s.lines, "")
	}
	s.lines, s.blanks = append(s.lines, line), 0
}

func (s *splitter) start(kind blockKind) {
	s.flush()
	s.kind, s.tight = kind, false
}

func (s *splitter) continueOrStart(kind blockKind, joined bool) {
	if !joined || s.kind != kind {
		s.start(kind)
	}
}

func (s *splitter) flush() {
	if len(s.lines) == 0 {
		return
	}
	b := block{kind: s.kind, text: strings.Join(s.lines, "\n"), tight: s.tight}
	if b.kind == paragraph && strings.HasPrefix(b.text, "**") {
		text, anchor := cutAnchor(b.text)
		if anchor != "" || len(s.lines) == 1 && len(text) > 4 && strings.HasSuffix(text, "**") && !strings.Contains(text, "** ") {
			b = block{kind: term, text: text, anchor: anchor}
		}
	}
	s.blocks, s.lines = append(s.blocks, b), s.lines[:0]
}

func (s *splitter) addHeading(text string, level int) {
	text, anchor := cutAnchor(strings.TrimSpace(text))
	if closed := strings.TrimRight(text, "#"); strings.HasSuffix(closed, " ") {
		text = strings.TrimSpace(closed)
	}
	s.blocks = append(s.blocks, block{kind: heading, text: text, level: level, anchor: anchor})
}

func headingLevel(line string) int {
	level := len(line) - len(strings.TrimLeft(line, "#"))
	if level > 6 || level < len(line) && line[level] != ' ' && line[level] != '\t' {
		return 0
	}
	return level
}

// cutAnchor takes a closing " {#anchor}" off a line.
func cutAnchor(line string) (text, anchor string) {
	at := strings.LastIndex(line, " {#")
	if at < 0 || !strings.HasSuffix(line, "}") || strings.Contains(line[at:], "\n") {
		return line, ""
	}
	return line[:at], line[at+3 : len(line)-1]
}
