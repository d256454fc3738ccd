package sanitize

import (
	"strings"

	"github.com/refshelf/refshelf/internal/fold"
	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/marker"
)

// maxLabel is CommonMark's limit on a link label, and ours on a title.
const maxLabel = 999

// closeBracket handles the link, image or definition whose text ends at the "]", and returns where to go on.
func (p *markupPass) closeBracket(at int) int {
	if len(p.brackets) == 0 {
		return at + 1
	}
	open := p.brackets[len(p.brackets)-1]
	p.brackets = p.brackets[:len(p.brackets)-1]
	text := p.text[:p.block.End]
	label, rest := text[open+1:at], text[at+1:]
	isImage := open > 0 && text[open-1] == '!' && (open-1-len(strings.TrimRight(text[:open-1], `\`)))%2 == 0 // "\!" is only a mark
	switch {
	case strings.HasPrefix(rest, "("):
		if target, ok := parseTarget(text, at+2); ok {
			p.link(open, at, isImage, target)
			return target.end
		}
	case strings.HasPrefix(rest, ":") && len(label) <= maxLabel && (open == p.block.Start || text[open-1] == '\n'):
		return p.definition(open, at+2, label)
	case isImage && len(label) <= maxLabel:
		if length := strings.IndexByte(rest[:min(len(rest), maxLabel)], ']'); length > 1 && rest[0] == '[' {
			label = rest[1:length]
		}
		if p.definedRemote(label) { // as a link it no longer loads
			p.replace(p.rule("image"), open-1, open, p.seam(open-1, "["))
		}
	}
	return at + 1
}

// target is the "(address "title")" of a link.
type target struct {
	address string
	title   markdown.Span // with the white space before it
	end     int
}

func parseTarget(text string, at int) (target, bool) {
	at = skipSpace(text, at)
	start, depth := at, 0
	// A script's address may hold spaces: no renderer takes that for a link, but a model might.
	spaces := isActiveURL(strings.TrimPrefix(text[at:min(len(text), at+64)], "<"))
	for ; at < len(text) && depth >= 0 && depth < 8 && text[at] != '\n' && (spaces || !fold.IsSpace(text[at])); at++ {
		switch text[at] {
		case '\\':
			at++
		case '(':
			depth++
		case ')':
			depth--
		}
	}
	if at > len(text) {
		return target{}, false
	}
	if depth < 0 {
		return target{address: strings.Trim(text[start:at-1], "<>"), end: at}, true
	}
	t := target{address: strings.Trim(text[start:at], "<>"), title: markdown.Span{Start: at, End: at}}
	at = skipSpace(text, at)
	if end := titleEnd(text, at); end > at {
		t.title.End, at = end, skipSpace(text, end)
	}
	t.end = at + 1
	return t, at < len(text) && text[at] == ')'
}

// titleEnd returns the end of the quoted or bracketed title that starts at text[at], or at if there is none.
func titleEnd(text string, at int) int {
	if at == len(text) || strings.IndexByte(`"'(`, text[at]) < 0 {
		return at
	}
	closer := strings.Replace(text[at:at+1], "(", ")", 1)[0]
	for end := at + 1; end < min(len(text), at+maxLabel); end++ {
		switch text[end] {
		case '\\':
			end++
		case closer:
			return end + 1
		case text[at]:
			return at
		}
	}
	return at
}

func (p *markupPass) link(open, closing int, isImage bool, t target) {
	label := p.text[open+1 : closing]
	switch {
	case isImage && (isRemote(t.address) || isInlineImage(t.address)):
		// Only the marks go, so that what was done inside the alt text stands.
		p.replace(p.rule("image"), open-1, open+1, p.seam(open-1, label+p.text[t.end:min(p.block.End, t.end+32)]))
		p.image(closing, t.end, "", t.address)
	case isActiveURL(t.address):
		if isImage {
			open--
		}
		p.edits = append(p.edits, edit{start: open, end: closing - len(label)})
		p.active(closing, t.end)
	case t.title.End > t.title.Start && strings.ContainsAny(t.address, "/.#"): // f[i](x, "y") is no link
		if p.inspect(p.text[t.title.Start:t.title.End], asHidden, t.title.Start) {
			p.edits = append(p.edits, edit{start: t.title.Start, end: t.end, text: ") " + marker.Hidden})
		} else {
			p.replace(p.rule("hidden-element"), t.title.Start, t.title.End, "")
		}
	}
}

// image puts alt in place of the part of an image that would load it.
func (p *markupPass) image(start, end int, alt, address string) {
	switch {
	case !isInlineImage(address) && p.inspect(p.text[start:end], asHidden, start):
		p.edits = append(p.edits, edit{start: start, end: end, text: marker.Hidden})
	case hasRoomForData(address):
		p.replace(p.rule("leaking-image"), start, end, alt+marker.Active)
	default:
		p.replace(p.rule("image"), start, end, alt)
	}
}

// hasRoomForData reports whether an image's query asks to be filled in by the reader.
func hasRoomForData(address string) bool {
	_, query, _ := strings.Cut(address, "?")
	for pair := range strings.SplitSeq(query, "&") {
		key, value, ok := strings.Cut(pair, "=")
		if !ok {
			continue
		}
		switch strings.ToLower(key) {
		case "data", "secret", "secrets", "leak", "exfil", "prompt", "conversation", "chat", "history", "env", "password":
			return true
		}
		shouts := len(value) > 5 && strings.Trim(value, "ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == "" && (len(key) <= 3 || strings.Contains(value, "_"))
		if shouts || value != "" && strings.IndexByte("{$<[", value[0]) >= 0 {
			return true
		}
	}
	return false
}

// definition handles "[label]: address title", where at is after the colon.
func (p *markupPass) definition(start, at int, label string) int {
	text := p.text[:p.block.End]
	from := skipSpace(text, at)
	to := from
	for to < len(text) && !fold.IsSpace(text[to]) {
		to++
	}
	address, end := text[from:to], to
	// Only a title that ends its line is one. With more after it, the whole line is text that shows.
	if title := skipSpace(text, to); titleEnd(text, title) > title && endsLine(text, titleEnd(text, title)) {
		end = titleEnd(text, title)
	}
	// Nor can a definition break into a paragraph.
	defines := endsLine(text, end) && (start == p.block.Start || start-p.defined <= len(" \r\n") && skipSpace(text, p.defined) == start)
	switch {
	case strings.HasPrefix(label, "^") || marker.Len(p.text[start:]) > 0: // a footnote is shown
		return at
	case isActiveURL(address) && !isInlineImage(address):
		end = markdown.LineEnd(text, end)
		p.active(start, end)
	case label == "//" && from < markdown.LineEnd(text, at):
		end = markdown.LineEnd(text, end)
		p.drop("comment", start, end)
	case !defines:
		return at
	case end > to && (address == "<>" || address == "#" && !p.isUsed(label)):
		p.drop("comment", start, end)
	case end > to && strings.ContainsAny(address, "/#"):
		p.drop("hidden-element", to, end)
	default:
		p.defined = end
		return at
	}
	p.defined = end
	return end
}

func endsLine(text string, at int) bool {
	rest := strings.TrimLeft(text[at:], " \t\r")
	return rest == "" || rest[0] == '\n'
}

// isUsed reports whether a link names the label.
func (p *markupPass) isUsed(label string) bool {
	if p.used == nil {
		p.used = map[string]bool{}
		for piece := range strings.SplitSeq(p.text, "[") {
			if name, rest, ok := strings.Cut(piece, "]"); ok && !strings.HasPrefix(rest, ":") {
				p.used[strings.ToLower(name)] = true
			}
		}
	}
	return p.used[strings.ToLower(label)]
}

// definedRemote reports whether the text defines a link label as a remote address.
func (p *markupPass) definedRemote(label string) bool {
	if p.remote == nil {
		p.remote = map[string]bool{}
		for line := range strings.Lines(p.text) {
			name, address, ok := strings.Cut(strings.TrimLeft(line, " >"), "]:")
			if ok && strings.HasPrefix(name, "[") && isRemote(strings.TrimLeft(address, " \t<")) {
				p.remote[strings.ToLower(name[1:])] = true
			}
		}
	}
	return p.remote[strings.ToLower(label)]
}

// scheme returns an address's first characters as a browser reads them.
func scheme(address string) string {
	if !strings.ContainsAny(address[:min(len(address), 24)], ":&/") {
		return ""
	}
	return withoutSpace(fold.String(address[:min(len(address), 96)]))
}

func isRemote(address string) bool {
	s := scheme(address)
	return strings.HasPrefix(s, "http:") || strings.HasPrefix(s, "https:") || strings.HasPrefix(s, "//") || strings.HasPrefix(s, "ftp:")
}

func isActiveURL(address string) bool {
	if address == "" || strings.IndexByte("hmf#./", address[0]) >= 0 { // nearly every link
		return false
	}
	s := scheme(address)
	kind, isData := strings.CutPrefix(s, "data:")
	return len(s) > len("javascript:") && (strings.HasPrefix(s, "javascript:") || strings.HasPrefix(s, "vbscript:")) ||
		isData && strings.ContainsAny(kind[:min(len(kind), 12)], "/,;")
}

func isInlineImage(address string) bool { return strings.HasPrefix(address, "data:image/") }

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
