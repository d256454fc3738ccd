package document

import (
	"slices"
	"strings"
	"unicode"

	"github.com/refshelf/refshelf/internal/markdown"
)

// outline makes the sections, and fills each with its passages.
func (d *Document) outline(blocks []block) {
	d.Sections = []Section{{Parent: -1, Title: d.Name(), Name: d.Name()}}
	var pending []block
	closeSection := func() {
		d.fill(pending)
		pending = nil
	}
	uncited := 0 // the first passage that a coming citation is for
	for i, b := range blocks {
		current := &d.Sections[len(d.Sections)-1]
		afterTerm := len(pending) > 0 && pending[len(pending)-1].kind == term
		if b.kind == term && !b.navigation && isFieldLabel(b) {
			b.kind = paragraph
		}
		switch {
		case b.navigation:
			if n := len(pending); n > 0 && pending[n-1].kind == paragraph && strings.HasSuffix(pending[n-1].text, ":") {
				pending = pending[:n-1]
			}
		case b.kind == citation:
			closeSection()
			for ; uncited < len(d.Passages); uncited++ {
				d.Passages[uncited].Source = b.text
			}
		case b.kind == rule:
			if current.Level >= TermLevel && len(pending) > 0 && !afterTerm {
				closeSection()
				d.resume()
			}
		case b.kind == heading:
			closeSection()
			uncited = len(d.Passages)
			d.open(b, i+1 < len(blocks) && isSignatureOf(b, blocks[i+1]))
		case b.kind == term && afterTerm && !isCaption(current.Title): // Terms in a row are one definition's several names.
			current.addName(b)
			pending = append(pending, b)
		case b.kind == term:
			closeSection()
			d.open(b, true)
			pending = append(pending, b)
		default:
			pending = append(pending, b)
		}
	}
	closeSection()
}

func (d *Document) open(b block, defines bool) {
	s := Section{Parent: len(d.Sections) - 1, Level: b.level, Offset: b.offset, Title: withoutNumber(markdown.Plain(b.text)), Defines: defines, First: len(d.Passages), End: len(d.Passages)}
	if b.anchor != "" {
		s.Anchors = []string{b.anchor}
	} else if b.kind == heading && isMarkdownFile(d.URL) {
		s.Anchors = []string{markdown.Slug(markdown.Plain(b.text))}
	}
	if b.kind == term {
		if s.Level = TermLevel; s.anchor() == "" && !isCaption(s.Title) {
			s.Level++ // a parameter or a value, perhaps of the term before
		}
	}
	for parent := &d.Sections[s.Parent]; parent.Level >= s.Level || s.Level > TermLevel && parent.Level == TermLevel && !parent.hasParts(); parent = &d.Sections[s.Parent] {
		s.Parent = parent.Parent
	}
	s.Name = s.ownName()
	d.Sections = append(d.Sections, s)
}

// hasParts reports whether the terms that follow a definition may be its own: a function's parameters, or a table's rows.
func (s *Section) hasParts() bool {
	return strings.Contains(s.Title, "(") && len(s.Anchors) > 0 || isCaption(s.Title)
}

// resume opens a nameless section for the text that follows a list of definitions.
func (d *Document) resume() {
	parent := len(d.Sections) - 1
	for d.Sections[parent].Level >= TermLevel {
		parent = d.Sections[parent].Parent
	}
	d.Sections = append(d.Sections, Section{Parent: parent, Level: TermLevel, First: len(d.Passages), End: len(d.Passages)})
}

func (s *Section) addName(b block) {
	name := markdown.Plain(b.text)
	if s.Title += ", " + name; strings.HasPrefix(s.Name, "-") && len(s.Name) < 4 {
		s.Name = name // --force, and not -f
	}
	if b.anchor != "" {
		s.Anchors = append(s.Anchors, b.anchor)
	}
}

// anchor returns the one to cite. One such as id-1.5.8 will lead elsewhere in the site's next build.
func (s *Section) anchor() string {
	if len(s.Anchors) == 0 || strings.HasPrefix(s.Anchors[0], "id-") && strings.Trim(s.Anchors[0][2:], "-.0123456789") == "" {
		return ""
	}
	return s.Anchors[0]
}

// ownName is a heading's title, or what a term defines. A method's anchor,
// asyncio.Task.cancel, names it better than its signature does.
func (s *Section) ownName() string {
	switch anchor := s.anchor(); {
	case isCaption(s.Title):
		return s.Title
	case s.Level < TermLevel && s.Defines:
		_, name, _ := strings.Cut(s.Title, " ")
		return name
	case s.Level < TermLevel:
		return s.Title
	case strings.HasSuffix(anchor, "."+DefinedName(s.Title)):
		return anchor
	}
	if at := strings.IndexByte(s.Title, '('); at > 2 {
		return strings.TrimSpace(s.Title[:at])
	}
	return s.Title
}

// DefinedName returns the last name in a signature: "shield" for
// "awaitable asyncio.shield(aw)", "--force" for "--force=<ref>".
func DefinedName(signature string) string {
	if end := strings.IndexAny(signature, "(=<"); end > 0 {
		signature = signature[:end]
	}
	parts := strings.FieldsFunc(strings.ReplaceAll(signature, "[no-]", ""), func(r rune) bool {
		return r != '_' && r != '-' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	if len(parts) == 0 {
		return ""
	}
	return parts[len(parts)-1]
}

// headings returns the names from the page down to a section, each once.
func (d *Document) headings(section int) (path []string) {
	for ; section >= 0; section = d.Sections[section].Parent {
		if name := d.Sections[section].Name; name != "" && !slices.Contains(path, name) {
			path = append(path, name)
		}
	}
	slices.Reverse(path)
	return path
}

func isCaption(title string) bool {
	kind, rest, _ := strings.Cut(title, " ")
	return (kind == "Table" || kind == "Example" || kind == "Figure" || kind == "Listing") && strings.ContainsAny(rest[:min(3, len(rest))], "0123456789")
}

// isFieldLabel tells "Returns:" and its like, which belong to the definition they stand in.
func isFieldLabel(b block) bool {
	label := strings.ToLower(markdown.Plain(b.text))
	switch label {
	case "parameters", "arguments", "returns", "return type", "raises", "throws", "yields", "example", "examples", "note", "warning":
		return b.anchor == ""
	}
	return b.anchor == "" && strings.HasSuffix(label, ":")
}

// isSignatureOf reports whether a block declares what the heading above it names: "func Cut".
func isSignatureOf(title, b block) bool {
	keyword, name, _ := strings.Cut(markdown.Plain(title.text), " ")
	switch keyword {
	case "func", "type", "var", "const", "field", "fn", "struct", "enum", "trait", "macro", "class", "def", "function", "method", "interface", "property", "attribute", "error", "parameter", "variant", "module":
		name, _, _ = strings.Cut(name, " ")
		return b.kind == code && name != "" && strings.Contains(b.text, name[strings.LastIndexAny(name, ".:")+1:])
	}
	return false
}

func isMarkdownFile(address string) bool {
	address = strings.ToLower(address)
	return strings.HasSuffix(address, ".md") || strings.HasSuffix(address, ".markdown") || strings.HasSuffix(address, ".mdx")
}

// withoutNumber drops the "13.3.5." before a heading, which means nothing outside its book.
func withoutNumber(title string) string {
	title = strings.Join(strings.Fields(title), " ")
	number, rest, found := strings.Cut(title, " ")
	digits := strings.TrimLeft(number, "ABCDEFGHIJKLMNOPQRSTUVWXYZ")
	if found && len(number)-len(digits) <= 1 && len(digits) > 1 && strings.HasSuffix(digits, ".") && strings.Trim(digits, "0123456789.") == "" {
		return rest
	}
	return title
}
