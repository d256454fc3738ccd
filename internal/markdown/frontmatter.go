package markdown

import "strings"

// The lines that enclose front matter.
const (
	YAML = "---"
	TOML = "+++"
)

// CutFrontMatter splits text into what stands between two lines of mark at its
// top, blank lines aside, and the body after them. Without front matter, the
// body is all of text.
func CutFrontMatter(text, mark string) (front, body string, found bool) {
	first, rest, _ := strings.Cut(strings.TrimLeft(text, " \t\r\n"), "\n")
	if strings.TrimRight(first, " \t\r") != mark {
		return "", text, false
	}
	offset := 0
	for line := range strings.Lines(rest) {
		if end := strings.TrimRight(line, " \t\r\n"); end == mark || end == "..." && mark == YAML {
			if !startsWithKey(rest[:offset], mark) {
				break
			}
			return rest[:offset], rest[offset+len(line):], true
		}
		offset += len(line)
	}
	return "", text, false
}

// startsWithKey tells front matter, even broken, from prose between two rules.
func startsWithKey(front, mark string) bool {
	const mostWords = 3 // "date last seen: …"
	separator, opener := ":", "{"
	if mark == TOML {
		separator, opener = "=", "["
	}
	for line := range strings.Lines(front) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			key, _, isPair := strings.Cut(line, separator)
			words := len(strings.Fields(key))
			isSentence := words > mostWords || words > 1 && strings.ContainsAny(line[len(line)-1:], ".?!")
			return isPair && !isSentence || line[:1] == opener || strings.HasPrefix(line, "<<<<<<< ")
		}
	}
	return strings.TrimSpace(front) == ""
}
