package web

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rogpeppe/go-internal/diff"

	"github.com/refshelf/refshelf/library"
)

type diffContent struct {
	From, To       version
	Versions       []library.Version
	Lines          []diffLine
	Added, Removed int
	// Gained and Lost are the findings that only To has, and only From.
	Gained, Lost []finding
}

// diffLine's Mark is "+", "-", " ", or "@" where unchanged lines are left out. Its changed words are the pieces that match.
type diffLine struct {
	Mark   string
	Pieces []piece
}

func (*server) diffPage(v visit) (view[diffContent], error) {
	var c diffContent
	var err error
	if c.From, err = versionOf(v, "from"); err != nil {
		return view[diffContent]{}, err
	}
	if c.To, err = versionOf(v, "to"); err != nil {
		return view[diffContent]{}, err
	}
	c.Versions, err = v.Versions(c.To.Path)
	c.Gained, c.Lost = without(c.To.Findings, c.From.Findings), without(c.From.Findings, c.To.Findings)
	c.Lines = linesOf(c.From.Body, c.To.Body)
	for _, line := range c.Lines {
		switch line.Mark {
		case "+":
			c.Added++
		case "-":
			c.Removed++
		}
	}
	return view[diffContent]{Title: "Changes to " + c.To.Title, Content: c}, err
}

func without(findings, others []finding) []finding {
	return slices.DeleteFunc(slices.Clone(findings), func(f finding) bool {
		return slices.ContainsFunc(others, func(other finding) bool { return other.Sentence == f.Sentence })
	})
}

func linesOf(before, after string) (lines []diffLine) {
	var removed, added []string
	flush := func() {
		old, now := changedWords(strings.Join(removed, ""), strings.Join(added, ""))
		lines = slices.Concat(lines, asLines("-", old), asLines("+", now))
		removed, added = nil, nil
	}
	inHunks := false
	for line := range strings.Lines(string(diff.Diff("before", []byte(before), "after", []byte(after)))) {
		switch inHunks = inHunks || line[0] == '@'; {
		case !inHunks || line[0] == '\\':
		case line[0] == '-':
			removed = append(removed, line[1:])
		case line[0] == '+':
			added = append(added, line[1:])
		default:
			if len(removed)+len(added) > 0 {
				flush()
			}
			lines = append(lines, diffLine{line[:1], []piece{{Text: strings.TrimSuffix(line[1:], "\n")}}})
		}
	}
	flush()
	return lines
}

func asLines(mark string, words []piece) (lines []diffLine) {
	var line []piece
	for _, word := range words {
		switch last := len(line) - 1; {
		case word.Text == "\n":
			lines, line = append(lines, diffLine{mark, line}), nil
		case last >= 0 && line[last].Matches == word.Matches:
			line[last].Text += word.Text
		default:
			line = append(line, word)
		}
	}
	return lines
}

// changedWords cuts two texts into words, and marks those outside their longest common subsequence.
// It marks none where one text is empty, or the table would be too large.
func changedWords(before, after string) (old, now []piece) {
	const mostCells = 4 << 20
	old, now = wordsOf(before), wordsOf(after)
	width := len(now) + 1
	if len(old) == 0 || len(now) == 0 || (len(old)+1)*width > mostCells {
		return old, now
	}
	common := make([]uint16, (len(old)+1)*width) // from each pair of places to the ends
	for i := len(old) - 1; i >= 0; i-- {
		for j := len(now) - 1; j >= 0; j-- {
			if common[i*width+j] = max(common[(i+1)*width+j], common[i*width+j+1]); old[i].Text == now[j].Text {
				common[i*width+j] = common[(i+1)*width+j+1] + 1
			}
		}
	}
	for i, j := 0, 0; i < len(old) || j < len(now); {
		switch {
		case i < len(old) && j < len(now) && old[i].Text == now[j].Text:
			i, j = i+1, j+1
		case j == len(now) || i < len(old) && common[(i+1)*width+j] >= common[i*width+j+1]:
			old[i].Matches, i = true, i+1
		default:
			now[j].Matches, j = true, j+1
		}
	}
	return old, now
}

// wordsOf returns each word, and each other character, as a piece. Chinese has no spaces, so there each character is a word.
func wordsOf(text string) (pieces []piece) {
	inWord := false
	for _, r := range text {
		continues := inWord
		if inWord = (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_') && !unicode.Is(unicode.Han, r); inWord && continues {
			pieces[len(pieces)-1].Text += string(r)
		} else {
			pieces = append(pieces, piece{Text: string(r)})
		}
	}
	return pieces
}
