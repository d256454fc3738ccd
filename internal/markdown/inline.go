package markdown

import (
	"net/url"
	"strings"
	"unicode"
)

// Link is a link in a line of prose.
type Link struct {
	Address string
	// Start and End are where its label stands in the line as [UnlinkLine] returns it.
	Start, End int
}

// UnlinkLine returns a line of prose without its pictures, and with each link
// reduced to its label unless keep, which may be nil, wants its address.
func UnlinkLine(line string, keep func(address string) bool) (plain string, links []Link) {
	if !strings.Contains(line, "](") {
		return line, nil
	}
	var out strings.Builder
	closers := pairBrackets(line)
	type open struct {
		Link
		labelEnd, end int
		kept          bool
	}
	var inside *open
	for at := 0; at < len(line); {
		if inside != nil && at >= inside.labelEnd {
			if inside.End = out.Len(); inside.kept {
				out.WriteString("](" + inside.Address + ")")
			}
			if inside.End > inside.Start {
				links = append(links, inside.Link)
			}
			at, inside = inside.end, nil
			continue
		}
		next := at + 1
		if line[at] == '\\' {
			next = min(at+2, len(line)) // in "works\![more](…)", no picture starts
		} else if labelEnd, paired := closers[at]; paired && line[at] == '`' {
			next = labelEnd
		} else if address, end := addressAfter(line, labelEnd, closers); paired && end > 0 && line[at] == '[' && inside == nil {
			inside = &open{Link: Link{Address: address}, labelEnd: labelEnd, end: end}
			if inside.kept = keep != nil && keep(address) && labelEnd > at+1 && line[at+1] != '!'; inside.kept {
				out.WriteByte('[')
			}
			inside.Start, at = out.Len(), next
			continue
		} else if labelEnd, paired := closers[next]; paired && strings.HasPrefix(line[at:], "![") {
			if _, end := addressAfter(line, labelEnd, closers); end > 0 {
				at = end
				continue
			}
		}
		out.WriteString(line[at:next])
		at = next
	}
	return out.String(), links
}

// pairBrackets maps each bracket and parenthesis to the one that closes it, and
// each code span to its end. One pass keeps a line of brackets linear.
func pairBrackets(line string) map[int]int {
	var layout Layout
	layout.Single(line)
	closers, spans := map[int]int{}, layout.Spans
	var brackets, parentheses []int
	closeLast := func(open *[]int, at int) {
		if n := len(*open); n > 0 {
			closers[(*open)[n-1]], *open = at, (*open)[:n-1]
		}
	}
	for at := 0; at < len(line); at++ {
		if len(spans) > 0 && at >= spans[0].Start {
			closers[spans[0].Start], at, spans = spans[0].End, spans[0].End-1, spans[1:]
			continue
		}
		switch line[at] {
		case '\\':
			at++
		case '[':
			brackets = append(brackets, at)
		case ']':
			closeLast(&brackets, at)
		case '(':
			if len(parentheses) > 0 || at > 0 && line[at-1] == ']' {
				parentheses = append(parentheses, at)
			}
		case ')':
			closeLast(&parentheses, at)
		}
	}
	return closers
}

// addressAfter reads the "(address)" after a label's closing bracket. Its end is 0 if there is none.
func addressAfter(line string, bracket int, closers map[int]int) (address string, end int) {
	if bracket == 0 || !strings.HasPrefix(line[bracket:], "](") {
		return "", 0
	}
	closer, paired := closers[bracket+1]
	if !paired {
		return "", 0
	}
	address, title, _ := strings.Cut(line[bracket+2:closer], " ")
	if title != "" && title[0] != '"' && title[0] != '\'' { // f[T](a, b) is no link
		return "", 0
	}
	return strings.Trim(address, "<>"), closer + 1
}

// Unlink is [UnlinkLine] for every line of Markdown that is not code. It also removes anchors.
func Unlink(text string, keep func(address string) bool) string {
	if !strings.Contains(text, "](") && !strings.Contains(text, " {#") {
		return text
	}
	return mapProse(text, func(line string) string {
		line, _ = CutAnchor(line)
		line, _ = UnlinkLine(line, keep)
		return line
	})
}

// Plain returns a heading or a term without its Markdown.
func Plain(line string) string {
	line, _ = UnlinkLine(line, nil)
	var out strings.Builder
	inCode := false
	for at := 0; at < len(line); at++ {
		switch c := line[at]; {
		case c == '`':
			inCode, at = !inCode, at+runLength(line[at:])-1
		case inCode:
			out.WriteByte(c)
		case c == '\\' && at+1 < len(line):
			at++
			out.WriteByte(line[at])
		case c != '*':
			out.WriteByte(c)
		}
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

// LinkTo writes a link with a label of plain text.
func LinkTo(label, address string) string {
	var out strings.Builder
	for i := range len(address) {
		if c := address[i]; c <= ' ' || strings.IndexByte("()<>\\`", c) >= 0 {
			out.WriteString(strings.ReplaceAll(url.QueryEscape(address[i:i+1]), "+", "%20"))
		} else {
			out.WriteByte(c)
		}
	}
	return "[" + strings.NewReplacer("[", `\[`, "]", `\]`).Replace(Escape(label)) + "](" + out.String() + ")"
}

// Slug returns the anchor that GitHub and most site generators give a heading.
func Slug(title string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, title)
}
