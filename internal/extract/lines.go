package extract

import (
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

func cutWord(text string) (word, rest string) {
	word, rest, _ = strings.Cut(text, " ")
	return word, strings.TrimSpace(rest)
}

// blockEnd returns where the lines from start on stop being indented deeper
// than margin. Blank lines at the end are left outside.
func blockEnd(lines []string, start, margin int) int {
	end := start
	for i := start; i < len(lines); i++ {
		if isBlank(lines[i]) {
			continue
		}
		if markdown.Indent(lines[i]) <= margin {
			break
		}
		end = i + 1
	}
	return end
}

// commonIndent is the margin that all the lines with text share.
func commonIndent(lines []string) int {
	least := -1
	for _, line := range lines {
		if indent := markdown.Indent(line); !isBlank(line) && (least < 0 || indent < least) {
			least = indent
		}
	}
	return max(least, 0)
}

// isRule reports whether a line repeats one punctuation mark, as under a title.
func isRule(line string) bool {
	line = strings.TrimRight(line, " \t")
	return len(line) >= 2 && strings.Contains("=-~^\"'`#*+_:.", line[:1]) && strings.Trim(line, line[:1]) == "" && line != "::" && line != ".."
}
