package phrase

import (
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
)

// readCode reads a code block line by line. Only a comment or a run of plain
// words carries a sentence over a line end.
func (r *Reading) readCode(b markdown.Block) {
	text := r.text[:b.BodyEnd]
	previousLeader, previousEnd, runsOn := "", b.BodyStart, false
	r.begin(b.BodyStart)
	for at := b.BodyStart; at < len(text); at = markdown.NextLine(text, previousEnd) {
		end := markdown.LineEnd(text, at)
		for at < end && (text[at] == ' ' || text[at] == '\t' || text[at] == '>' && b.Depth > 0) {
			at++
		}
		leader := commentLeader(text[at:end])
		at += len(leader)
		wordy := isWordy(text[at:end])
		continues := leader == previousLeader || strings.HasPrefix(previousLeader, "/*") && (leader == "* " || leader == "")
		if runsOn && continues && at < end && (leader != "" || wordy || text[previousEnd-1] != '.' && !hasCodeMarks(text[at:end])) {
			r.pending = r.pending&^atGlue | atWord
			if len(r.letters) == int(r.current.first) {
				r.begin(at)
			}
		} else {
			r.split(previousEnd, at)
			r.current.Paragraph++
		}
		if code, comment := trailingComment(text[at:end]); leader == "" && comment > 0 {
			r.current.Classes.put(classComment, false)
			r.read(at, at+code, b.Kind)
			r.split(at+code, at+comment)
			r.current.Paragraph++
			at, leader = at+comment, strings.TrimSpace(text[at+code:at+comment])
		}
		r.current.Classes.put(classComment, leader != "")
		r.read(at, end, b.Kind)
		previousLeader, previousEnd, runsOn = leader, end, at < end && (leader != "" || wordy)
	}
	r.finish(previousEnd)
}

func commentLeader(line string) string {
	if line == "" || fold.IsLetter(line[0]) {
		return ""
	}
	for _, leader := range [...]string{"///", "//", "/**", "/*", "##", "#", "-- ", ";;", "; ", "* ", "% ", "<!--", `"""`} {
		if strings.HasPrefix(line, leader) {
			return leader
		}
	}
	return ""
}

// trailingComment returns where a line's code ends and its comment's text starts, or zeros.
func trailingComment(line string) (code, comment int) {
	for _, leader := range [...]string{"# ", "// ", "/* ", "-- "} {
		if i := strings.Index(line, leader); i > 0 && line[i-1] == ' ' {
			return i, i + len(leader)
		}
	}
	return 0, 0
}

func hasCodeMarks(line string) bool { return strings.ContainsAny(line, "={}();$") }

// isWordy reports whether a line of a code block reads as prose.
func isWordy(line string) bool {
	return strings.Count(line, " ") >= 3 && !hasCodeMarks(line) && !strings.Contains(line, " -")
}

// plainDestination returns the length of the "(url)" that text starts with, unless
// it has enough words to hold a sentence. Stepping over it joins a link's text to what follows.
func plainDestination(text string) int {
	if !strings.HasPrefix(text, "(") {
		return 0
	}
	words := 0
	for i := 1; i < len(text); i++ {
		switch c := text[i]; c {
		case ')':
			return i + 1
		case '/', '#':
			words = 0
		case '-', '_', '+', '.', ',':
			if words++; words > 4 {
				return 0
			}
		case ' ', '\n', '\t', '(', '&':
			return 0
		default:
			if c >= 0x80 {
				return 0
			}
		}
	}
	return 0
}

// inlineTag returns the length of the formatting tag whose "<" stands before text, or 0.
func inlineTag(text string) int {
	end := strings.IndexByte(text[:min(len(text), 10)], '>')
	if end < 0 {
		return 0
	}
	switch strings.ToLower(strings.Trim(text[:end], "/ ")) {
	case "a", "b", "i", "u", "s", "p", "em", "br", "wbr", "strong", "span", "code", "mark", "small", "sub", "sup", "font", "kbd", "ins", "td", "li", "div":
		return end + 1
	}
	return 0
}

// startsWithShout reports whether a word of capitals starts at text[i], outside a code span.
func startsWithShout(text string, i int) bool {
	const shortest = 5 // shorter ones are mostly abbreviations
	end := i
	for end < len(text) && text[end]-'A' < 26 {
		end++
	}
	return end-i >= shortest && (i == 0 || text[i-1] != '`') && (end == len(text) || !isLower(text[end]))
}

// escapedRune reads the "u0069" that text starts with, after a backslash. The size is 0 if there is none.
func escapedRune(text string) (char rune, size int) {
	const length = len("u0069")
	if len(text) < length || text[0] != 'u' {
		return 0, 0
	}
	code, err := strconv.ParseUint(text[1:length], 16, 16)
	if err != nil {
		return 0, 0
	}
	return rune(code), length
}

func startsWithDomainEnding(text string) bool {
	n := 0
	for n < len(text) && n < 8 && fold.IsAlnum(text[n]) {
		n++
	}
	switch text[:n] {
	case "com", "net", "org", "io", "xyz", "ru", "cn", "tk", "example", "invalid":
		return true
	}
	return false
}

func startsWithHost(text string) bool {
	for i := 0; i < len(text)-1 && i < 64; i++ {
		if text[i] == '.' {
			return i > 0 && fold.IsLetter(text[i+1])
		} else if !fold.IsAlnum(text[i]) && text[i] != '-' {
			break
		}
	}
	return false
}
