package site

import "strings"

// skimMarkdown reads Markdown, and the underlined headings of reStructuredText and AsciiDoc.
func skimMarkdown(d *document, text string) {
	o := outline{document: d}
	addresses := newResolver(d.url)
	var paragraph []string
	endParagraph := func() {
		if len(paragraph) > 0 {
			o.write(strings.Join(paragraph, " "))
		}
		paragraph = paragraph[:0]
	}
	open := func(level int, heading string) {
		endParagraph()
		heading, _, _ = strings.Cut(heading, " {#")
		o.open(level, heading)
		if d.title == "" {
			d.title = heading
		}
	}
	fenced, underlines := false, ""
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		marks := len(line) - len(strings.TrimLeft(line, "#"))
		switch {
		case strings.HasPrefix(line, "```") || strings.HasPrefix(line, "~~~") && (fenced || len(paragraph) != 1):
			fenced = !fenced
			endParagraph()
		case fenced:
			paragraph = append(paragraph, line)
		case line == "":
			endParagraph()
		case marks > 0 && marks < termLevel && strings.HasPrefix(line[marks:], " "):
			heading, _, _ := cutLinks(line[marks+1:])
			open(marks, heading)
		case len(line) >= 3 && strings.IndexByte(`=-~^*"`, line[0]) >= 0 && strings.Trim(line, line[:1]) == "":
			if len(paragraph) == 1 {
				if !strings.Contains(underlines, line[:1]) {
					underlines += line[:1]
				}
				heading := paragraph[0]
				paragraph = paragraph[:0]
				open(1+strings.Index(underlines, line[:1]), heading)
			}
		case len(paragraph) == 0 && strings.HasPrefix(line, "**") && (strings.HasSuffix(line, "**") || strings.HasSuffix(line, "}")):
			open(termLevel, line)
		default:
			plain, links, linkText := cutLinks(line)
			for _, l := range links {
				if address := addresses.resolve(l.url); address != "" && address != d.url {
					d.links = append(d.links, link{url: address, label: l.label, context: o.heading + " " + plain[:min(len(plain), 300)]})
				}
			}
			if leadsElsewhere(len(plain), linkText, strings.HasPrefix(strings.TrimLeft(line, "-*+.0123456789"), " [")) {
				o.listing++
			} else {
				paragraph = append(paragraph, plain)
			}
		}
	}
	endParagraph()
	o.close()
}

// cutLinks returns a line with its links reduced to their labels, the links, and the size of the labels.
func cutLinks(line string) (plain string, links []link, linkText int) {
	var out strings.Builder
	for {
		before, after, found := strings.Cut(line, "](")
		opener, closer := strings.LastIndexByte(before, '['), strings.IndexByte(after, ')')
		if !found || closer < 0 {
			if out.Len() == 0 {
				return line, links, linkText
			}
			return out.String() + line, links, linkText
		}
		label := before[opener+1:]
		address, _, _ := strings.Cut(after[:closer], " ")
		links = append(links, link{url: strings.Trim(address, "<>"), label: label})
		linkText += len(label)
		out.WriteString(before[:max(opener, 0)])
		out.WriteString(label)
		line = after[closer+1:]
	}
}
