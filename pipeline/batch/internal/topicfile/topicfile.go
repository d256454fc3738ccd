// Package topicfile reads a list of topics as people save it: one topic a
// line, or CSV, TSV, JSON Lines or YAML with the fields topic, source, site,
// scope, tags, domain and ttl.
//
// Each format is first reduced to records of named fields, so that a field
// means the same, and is checked the same, in all of them.
package topicfile

import (
	"bytes"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline"
)

// Row is a valid request and the line it starts on. Its sources and sites are
// canonical URLs; a local path has become a file: URL.
type Row struct {
	Line int
	pipeline.Request
}

// File is what a topic file holds.
type File struct {
	Rows []Row
	// Warnings name what was passed over, such as an unknown column.
	Warnings []string
}

// Problem is what is wrong with one line. Line is 0 for the file as a whole.
type Problem struct {
	Line    int
	Message string
}

// Error lists everything that is wrong with a file.
type Error struct {
	Path     string
	Problems []Problem
}

const problemsShown = 20

func (e *Error) Error() string {
	var lines []string
	for _, p := range e.Problems[:min(len(e.Problems), problemsShown)] {
		if p.Line == 0 {
			lines = append(lines, fmt.Sprintf("%s: %s", e.Path, p.Message))
		} else {
			lines = append(lines, fmt.Sprintf("%s, line %d: %s", e.Path, p.Line, p.Message))
		}
	}
	if more := len(e.Problems) - problemsShown; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Suggestion is the next step.
func (e *Error) Suggestion() string {
	return "Nothing was queued. Correct the file and run the command again; `refshelf batch run --help` shows the formats."
}

// parser gathers the rows and the problems of one file.
type parser struct {
	folder   string
	file     File
	problems []Problem
	ignored  map[string]bool
}

// Parse reads data, the content of the file at path. The path's ending, or
// failing that the content, tells the format; a relative source is looked for
// beside the file, then in the working folder. If any row is bad, the error is
// an *Error that names them all.
func Parse(path string, data []byte) (File, error) {
	p := parser{folder: filepath.Dir(path), ignored: map[string]bool{}}
	if isDocument(data) {
		p.problem(0, "this is a workbook or a document, not text: save it as CSV")
	} else {
		lines := plainLines(text.Decode(data))
		p.readerFor(path, lines)(lines)
	}
	if len(p.problems) == 0 && len(p.file.Rows) == 0 {
		p.problem(0, "the file holds no topics")
	}
	if len(p.problems) > 0 {
		return File{}, &Error{Path: path, Problems: p.problems}
	}
	return p.file, nil
}

func (p *parser) problem(line int, format string, args ...any) {
	p.problems = append(p.problems, Problem{line, fmt.Sprintf(format, args...)})
}

func (p *parser) warn(format string, args ...any) {
	p.file.Warnings = append(p.file.Warnings, fmt.Sprintf(format, args...))
}

func isDocument(data []byte) bool {
	for _, magic := range []string{"PK\x03\x04", "\xd0\xcf\x11\xe0", "%PDF-", `{\rtf`, "\x1f\x8b"} {
		if bytes.HasPrefix(data, []byte(magic)) {
			return true
		}
	}
	return false
}

// plainLines splits text and undoes what copying from a page or a chat adds:
// no-break spaces and a code fence. Every line keeps its number.
func plainLines(text string) []string {
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\u202f", " ", "\ufeff", "", "\x1a", "").Replace(text)
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if trimmed := strings.TrimSpace(line); trimmed == "" || strings.HasPrefix(trimmed, "```") {
			lines[i] = ""
		}
	}
	return lines
}

func (p *parser) readerFor(path string, lines []string) func([]string) {
	first := firstContent(lines)
	switch ending := strings.ToLower(filepath.Ext(path)); {
	case ending == ".csv" || ending == ".tsv":
		return p.readTable
	case ending == ".jsonl" || ending == ".ndjson" || ending == ".json" || looksLikeJSON(first):
		return p.readJSON
	case ending == ".yaml" || ending == ".yml" || looksLikeYAML(first, lines):
		return p.readYAML
	case looksLikeTable(lines):
		return p.readTable
	}
	return p.readList
}

func firstContent(lines []string) string {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && !isComment(line) {
			return line
		}
	}
	return ""
}

func isComment(line string) bool {
	return strings.HasPrefix(line, "#") || strings.HasPrefix(line, "// ")
}

// readList reads one topic a line. A Markdown list reads as its items.
func (p *parser) readList(lines []string) {
	for i, line := range lines {
		line = strings.TrimSpace(line)
		heading := len(p.file.Rows) == 0 && fieldName(line) == "topic"
		if line == "" || isComment(line) || heading {
			continue
		}
		for _, bullet := range []string{"- ", "* ", "• ", "[ ] "} {
			line = strings.TrimPrefix(line, bullet)
		}
		p.add(i+1, []field{{"topic", []string{line}}})
	}
}
