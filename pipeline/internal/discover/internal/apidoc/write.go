package apidoc

import (
	"hash/maphash"
	"slices"
	"strconv"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/pipeline/internal/discover/internal/code"
)

const (
	// LongestSignature leaves room for a description in the answer to a bare symbol.
	LongestSignature = 800
	// shortList is the most that a symbol's parameters may say and still be one list.
	shortList = 500
	// ownWords is the length from which two equal comments are a copy, and no coincidence.
	ownWords = 60
)

type writer struct {
	strings.Builder
	language code.Language
	// said maps a hash of what has been written to the symbol that it was written for.
	said map[uint64]string
	seed maphash.Seed
}

// repeats returns the symbol for which this was said before, and else notes it for name.
func (w *writer) repeats(name string, parts ...string) (earlier string) {
	key := maphash.String(w.seed, strings.Join(parts, "\x00"))
	if earlier = w.said[key]; earlier == "" {
		w.said[key] = name
	}
	return earlier
}

func (w *writer) page(title string) string {
	if w.Len() == 0 {
		return ""
	}
	defer w.Reset()
	return markdown.HeadingLine(1, markdown.Escape(title), "") + w.String()
}

func (w *writer) module(m *Module) string {
	if w.language = m.Language; m.Doc != "" && w.repeats(m.Title, m.Doc) == "" {
		w.prose(m.Doc, 1)
	}
	for _, s := range Merged(m.Symbols) {
		w.symbol(s, "", 2)
	}
	return w.page(m.Title)
}

func (w *writer) symbol(s *Symbol, owner string, level int) {
	name := s.Name
	if owner != "" && w.language == code.Rust {
		name = owner + "::" + name
	} else if owner != "" {
		name = owner + "." + name
	}
	members := Merged(s.Members)
	var bare []string // fields with nothing to say beyond their declaration
	members = slices.DeleteFunc(members, func(m *Symbol) bool {
		folds := !m.IsDocumented() && len(m.Members) == 0 && (m.Kind == "field" || m.Kind == "attribute" || m.Kind == "variant")
		if folds {
			bare = append(bare, text.Shorten(m.Signature, LongestSignature-100))
		}
		return folds
	})
	declarations := w.declarations(text.Shorten(s.Signature, LongestSignature), bare)
	if w.repeats(name, name, declarations[0], s.Doc) == "" {
		w.heading(level, s.Kind+" "+name, s.Line)
		w.WriteString(markdown.Fence(string(w.language), declarations[0]))
		w.description(s, name, level, declarations[1:])
	}
	for _, m := range members {
		w.symbol(m, name, level+1)
	}
}

func (w *writer) description(s *Symbol, name string, level int, declarations []string) {
	doc := s.Doc
	if earlier := w.repeats(name, s.Name, doc); earlier != "" && earlier != name && len(doc) >= ownWords {
		opening, _, _ := strings.Cut(doc, "\n")
		opening, _, _ = strings.Cut(opening, ". ")
		doc = strings.TrimLeft(strings.TrimRight(opening, ".:")+". See "+markdown.Code(earlier)+".\n\n", "#`~ ")
	}
	size := 0
	for _, p := range s.Parameters {
		size += len(p.Name) + len(p.Doc)
	}
	listed := size <= shortList && !slices.ContainsFunc(s.Parameters, func(p *Symbol) bool { return strings.Contains(strings.TrimSpace(p.Doc), "\n") })
	blocks := splitBlocks(doc)
	// "Examples" or "Errors" is no subject of its own, and would part that text from the symbol's name.
	for i, block := range blocks {
		if words := strings.Fields(block); block[0] == '#' && len(words) > 1 && len(words) <= 3 && strings.Trim(words[0], "#") == "" {
			blocks[i] = strings.TrimRight(strings.Join(words[1:], " "), ":") + ":"
		}
	}
	// The list follows the opening paragraphs, and comes before any example or heading.
	opening := slices.IndexFunc(blocks, func(b string) bool {
		return strings.HasPrefix(b, "#") || strings.HasPrefix(b, "```") || strings.HasSuffix(b, ":") || strings.HasPrefix(b, "Returns: ")
	})
	if opening < 0 {
		opening = len(blocks)
	}
	if listed && len(s.Parameters) > 0 {
		var list []string
		for _, p := range s.Parameters {
			list = append(list, "- "+markdown.Code(p.Name)+": "+strings.TrimSpace(p.Doc))
		}
		blocks = slices.Insert(blocks, opening, strings.Join(list, "\n"))
	}
	w.prose(strings.Join(blocks, "\n\n"), level)
	for _, more := range declarations {
		w.heading(level+1, "More of "+name, s.Line)
		w.WriteString(markdown.Fence(string(w.language), more))
	}
	for _, p := range s.Parameters {
		if !listed && w.repeats(name, p.Name, p.Doc) == "" {
			w.heading(level+1, "parameter "+name+"."+strings.TrimLeft(p.Name, "*."), max(p.Line, s.Line))
			w.WriteString(markdown.Fence(string(w.language), text.Shorten(p.Signature, LongestSignature)))
			w.prose(p.Doc, level+1)
		}
	}
}

// declarations puts the fields under their owner's signature, in as many blocks as keep each quotable.
func (w *writer) declarations(signature string, fields []string) (blocks []string) {
	if len(fields) == 0 && (strings.HasSuffix(signature, "=") || strings.HasSuffix(signature, ":")) {
		return []string{signature + " { … }"}
	} else if len(fields) == 0 {
		return []string{signature}
	}
	opening, closing := " {", "\n}"
	if w.language == code.Python {
		opening, closing = ":", ""
	}
	block := signature + opening
	for i, field := range fields {
		if i > 0 && len(block)+len(field) > LongestSignature {
			blocks, block = append(blocks, block+"\n    …"), "    …"
		}
		block += "\n    " + strings.ReplaceAll(field, "\n", "\n    ")
	}
	return append(blocks, block+closing)
}

func (w *writer) heading(level int, title string, line int) {
	w.WriteString(markdown.HeadingLine(min(level, 6), markdown.Escape(title), "L"+strconv.Itoa(line)))
}

// prose writes a comment, with its headings below one of this level.
func (w *writer) prose(doc string, level int) {
	if doc = strings.TrimSpace(doc); doc == "" {
		return
	}
	for line := range markdown.Lines(doc) {
		if line.Level > 0 {
			line.Text = strings.Repeat("#", min(level+line.Level, 6)) + " " + line.Heading + "\n"
		}
		w.WriteString(line.Text)
	}
	w.WriteString("\n\n")
}

func (w *writer) messages(m *Module, title string) string {
	const shortestHeading, longestHeading, longestComment, longestMessage = 20, 100, 300, 800
	for _, message := range m.Messages {
		if w.repeats(m.File, "message", message.Text) != "" {
			continue
		}
		heading, _, _ := strings.Cut(message.Text, ". ")
		if len(heading) < shortestHeading {
			heading = message.Text
		}
		heading = text.Shorten(strings.ReplaceAll(heading, "{#", "{ #"), longestHeading)
		w.heading(2, heading, message.Line)
		var about []string
		if message.Owner != "" {
			about = append(about, "In "+markdown.Code(message.Owner)+".", markdown.Escape(text.Shorten(message.Comment, longestComment)))
		}
		// A message that the source breaks into pieces must still be found as it is printed.
		if shown := heading + " " + strings.Join(strings.Fields(message.Code), " "); slices.ContainsFunc(strings.Split(message.Text, " … "), func(piece string) bool { return !strings.Contains(shown, piece) }) {
			about = append(about, "The message: "+markdown.Escape(text.Shorten(message.Text, longestMessage)))
		}
		w.WriteString(markdown.Paragraph(strings.Join(about, " ")) + markdown.Fence(string(m.Language), message.Code))
	}
	return w.page(title)
}

// Merged makes one symbol of all that share a name: overloads, a getter and its setter, a type and its impl blocks.
func Merged(symbols []*Symbol) (merged []*Symbol) {
	const shortOverloads = 400
	byName, overloads := map[string]*Symbol{}, map[*Symbol][]string{}
	for _, s := range symbols {
		first := byName[s.Name]
		if s.Superseded {
			continue
		} else if first == nil {
			first = new(*s)
			first.Members, first.Parameters = slices.Clip(s.Members), slices.Clip(s.Parameters)
			byName[s.Name], merged = first, append(merged, first)
			continue
		}
		// The documented signature leads, and the shortest of the others follow it.
		signatures := slices.Concat(overloads[first], []string{s.Signature})
		if len(signatures) == 1 {
			signatures = []string{first.Signature, s.Signature}
		}
		if first.Doc == "" && s.Doc != "" && len(first.Members) == 0 {
			first.Line = s.Line
			slices.Reverse(signatures)
		}
		slices.SortStableFunc(signatures[1:], func(a, b string) int { return len(a) - len(b) })
		signatures = slices.Compact(signatures)
		for len(signatures) > 1 && len(strings.Join(signatures, "\n")) > shortOverloads {
			signatures = signatures[:len(signatures)-1]
		}
		if !strings.HasPrefix(s.Signature, "impl") {
			overloads[first], first.Signature = signatures, strings.Join(signatures, "\n")
		}
		for _, block := range splitBlocks(s.Doc) {
			if len(first.Doc) < 20*LongestSignature && !strings.Contains(first.Doc, block) || strings.HasSuffix(block, ":") && !strings.Contains(first.Doc, s.Doc) {
				first.Doc += block + "\n\n"
			}
		}
		first.Members = append(first.Members, s.Members...)
		for _, p := range s.Parameters {
			if !slices.ContainsFunc(first.Parameters, func(other *Symbol) bool { return other.Name == p.Name }) {
				first.Parameters = append(first.Parameters, p)
			}
		}
	}
	return merged
}

// splitBlocks cuts Markdown at the blank lines outside its code.
func splitBlocks(doc string) (blocks []string) {
	start := 0
	for line := range markdown.Lines(doc + "\n\n") {
		if !line.Code && strings.TrimSpace(line.Text) == "" {
			if block := strings.TrimRight(doc[min(start, len(doc)):min(line.Offset, len(doc))], "\n"); block != "" {
				blocks = append(blocks, block)
			}
			start = line.Offset + len(line.Text)
		}
	}
	return blocks
}
