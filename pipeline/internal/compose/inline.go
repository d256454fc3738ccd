package compose

import "strings"

// unlinked is Markdown with its links reduced to their text.
type unlinked struct {
	text     string
	linkText int // bytes of text that were links
}

// unlink removes images and anchors from Markdown, and replaces a link with its
// text unless keep wants its address. Code is left alone.
func unlink(markdown string, keep func(address string) bool) unlinked {
	if !strings.Contains(markdown, "](") && !strings.Contains(markdown, " {#") && !strings.Contains(markdown, "]: ") {
		return unlinked{text: markdown}
	}
	var out strings.Builder
	var result unlinked
	var f fence
	for line := range strings.Lines(markdown) {
		if f.step(line) {
			out.WriteString(line)
			continue
		}
		body := strings.TrimSuffix(line, "\n")
		if isLinkDefinition(body) {
			continue
		}
		text, _ := cutAnchor(body)
		result.linkText += unlinkLine(&out, text, keep)
		out.WriteString(line[len(body):])
	}
	result.text = strings.TrimRight(out.String(), " \n")
	return result
}

func isLinkDefinition(line string) bool {
	label, address, found := strings.Cut(line, "]: ")
	return found && strings.HasPrefix(label, "[") && !strings.HasPrefix(label, "[^") && strings.HasPrefix(address, "http")
}

func unlinkLine(out *strings.Builder, line string, keep func(string) bool) (linkText int) {
	for i := 0; i < len(line); {
		next := i + 1
		image := strings.HasPrefix(line[i:], "![")
		switch {
		case line[i] == '\\':
			next = min(i+2, len(line))
		case line[i] == '`':
			next = codeSpanEnd(line, i)
		case line[i] == '[' || image:
			label, address, end := parseLink(line, i+strings.IndexByte(line[i:], '['))
			if end == 0 {
				break
			}
			if !image {
				var inner strings.Builder
				unlinkLine(&inner, label, nil)
				linkText += inner.Len()
				if inner.Len() > 0 && keep != nil && keep(address) {
					out.WriteString("[" + inner.String() + "](" + address + ")")
				} else {
					out.WriteString(inner.String())
				}
			}
			i = end
			continue
		}
		out.WriteString(line[i:next])
		i = next
	}
	return linkText
}

// codeSpanEnd returns the end of the code span that opens at line[at], or of its backticks if it never closes.
func codeSpanEnd(line string, at int) int {
	opened := len(line) - len(strings.TrimLeft(line[at:], "`"))
	if n := strings.Index(line[opened:], line[at:opened]); n >= 0 {
		return opened + n + opened - at
	}
	return opened
}

// longestLink bounds the search for a link's end, which would be quadratic in a line of brackets.
const longestLink = 2000

// parseLink reads "[label](address)" at line[at]. Its end is 0 if that is no link.
func parseLink(line string, at int) (label, address string, end int) {
	line = line[:min(len(line), at+longestLink)]
	bracket := closing(line, at, '[', ']')
	if bracket < 0 || !strings.HasPrefix(line[bracket+1:], "(") {
		return "", "", 0
	}
	parenthesis := closing(line, bracket+1, '(', ')')
	if parenthesis < 0 {
		return "", "", 0
	}
	address, title, _ := strings.Cut(line[bracket+2:parenthesis], " ")
	if title != "" && title[0] != '"' && title[0] != '\'' { // f[T](a, b) is no link
		return "", "", 0
	}
	return line[at+1 : bracket], address, parenthesis + 1
}

func closing(line string, at int, opener, closer byte) int {
	depth := 0
	for i := at; i < len(line); i++ {
		switch line[i] {
		case '\\':
			i++
		case '`':
			i = codeSpanEnd(line, i) - 1
		case opener:
			depth++
		case closer:
			if depth--; depth == 0 {
				return i
			}
		}
	}
	return -1
}

// bare returns a heading or term without its Markdown.
func bare(markdown string) string {
	text := unlink(markdown, nil).text
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		switch {
		case text[i] == '`':
			end := codeSpanEnd(text, i)
			out.WriteString(strings.Trim(text[i:end], "`"))
			i = end - 1
		case text[i] == '\\' && i+1 < len(text):
			i++
			out.WriteByte(text[i])
		case text[i] != '*':
			out.WriteByte(text[i])
		}
	}
	return strings.Join(strings.Fields(out.String()), " ")
}

// withoutNumber drops the "13.3.5." before a heading, which means nothing outside its book.
func withoutNumber(title string) string {
	number, rest, found := strings.Cut(title, " ")
	digits := strings.TrimLeft(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if found && len(number)-len(digits) <= 1 && len(digits) > 1 && strings.HasSuffix(digits, ".") && strings.Trim(digits, "0123456789.") == "" {
		return rest
	}
	return title
}

// shorten cuts text to at most limit bytes, at a space where there is one.
func shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	cut := strings.ToValidUTF8(text[:limit-len("…")], "")
	if space := strings.LastIndexByte(cut, ' '); space > limit/2 {
		cut = cut[:space]
	}
	return cut + "…"
}

// escape makes plain text safe as a heading or a link's label.
func escape(text string) string {
	var out strings.Builder
	for i := range len(text) {
		if strings.IndexByte("\\[]<*`", text[i]) >= 0 || text[i] == '_' && (i == 0 || strings.IndexByte(" ._", text[i-1]) >= 0) {
			out.WriteByte('\\')
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

func containsAny(text string, signs ...string) bool { return countSigns(text, signs...) > 0 }

func countSigns(text string, signs ...string) (n int) {
	for _, sign := range signs {
		if strings.Contains(text, sign) {
			n++
		}
	}
	return n
}

func hasAnyPrefix(text string, prefixes ...string) bool {
	for _, prefix := range prefixes {
		if strings.HasPrefix(text, prefix) {
			return true
		}
	}
	return false
}
