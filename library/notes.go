package library

import (
	"slices"
	"strings"

	"github.com/refshelf/refshelf/internal/markdown"
)

// NoteMark opens each block of a served body that nobody has found in a source.
const NoteMark = "[Unverified note]"

// IsNote reports whether a piece of a served body holds an unverified note. Such
// a piece must not be cited to the entry's source.
func IsNote(text string) bool { return strings.Contains(text, NoteMark) }

// Served returns the entry as it may be shown, given its sanitized body. Where
// the file names any source, a note could pass for a quotation: so each of its
// blocks carries [NoteMark], and no citation applies to it.
//
// The marks come after the sanitizer, whose rules look at how a line starts.
func (e *Entry) Served(sanitizedBody string) (served *Reference, hasNotes bool) {
	stored := e.AsReference()
	served = &Reference{stored.FrontMatter, stored.Head, sanitizedBody}
	blocks, isNote := stored.notes()
	if !slices.Contains(isNote, true) {
		return served, false
	}
	if sanitizedBody != stored.Body {
		blocks, isNote = served.notes()
	}
	if e.Source != "" || len(stored.Provenance) > 0 || slices.ContainsFunc(blocks, claimsSource) {
		served.Body = JoinBlocks(marked(blocks, isNote))
	}
	return served, true
}

// notes returns the body's blocks, and which of them are known to be notes.
func (r *Reference) notes() (blocks []Block, isNote []bool) {
	// Of another tool's file, even one that refshelf has added to, only the additions can be told.
	isListed := r.Format > 0 && r.SanitizedHash != "" && (len(r.Sections) > 0 || len(r.Provenance) == 0)
	if !isListed && !strings.Contains(r.Body, datedMark) {
		return nil, nil
	}
	blocks, owners := r.Blocks()
	isNote = make([]bool, len(blocks))
	inAddition, inSources := false, false
	for i, each := range blocks {
		if _, _, isDated := each.Dated(); each.Level > 0 {
			inAddition, inSources = inAddition || isDated, each.Heading == SectionSources
		}
		isNote[i] = owners[i] == Unowned && (isListed && !r.Adopted || inAddition) &&
			each.Level == 0 && !isFixedLine(each.Text) && !markdown.IsRule(each.Text) && (!inSources || !isListOfLinks(each.Text))
	}
	return blocks, isNote
}

func isListOfLinks(text string) bool {
	return !slices.ContainsFunc(strings.Split(text, "\n"), func(line string) bool {
		item := strings.TrimSpace(line[markdown.ListMark(line):])
		plain, links := markdown.UnlinkLine(item, nil)
		isLink := len(links) == 1 && links[0].End-links[0].Start == len(plain) || strings.Contains(item, "://") && !strings.Contains(item, " ")
		return !isLink
	})
}

func claimsSource(b Block) bool {
	return strings.EqualFold(b.Heading, SectionSources) || slices.ContainsFunc(strings.Split(b.Text, "\n"), func(line string) bool {
		_, claims := CutClaim(line)
		return claims
	})
}

// CutClaim returns what follows "Source:" on a line, however a person has dressed the word.
func CutClaim(line string) (claimed string, found bool) {
	label, claimed, found := strings.Cut(line, ":")
	label = strings.Trim(label, " \t>-—*_")
	return strings.TrimLeft(claimed, "*_ "), found && (strings.EqualFold(label, "source") || strings.EqualFold(label, "sources"))
}

// marked marks the notes. A citation covers all above it up to a heading, so a
// note that stands before one moves to the end of its section.
func marked(blocks []Block, isNote []bool) (result []Block) {
	start := 0 // of the section, in result
	var moved []Block
	var noted []int // the places in result of the section's notes
	for i, each := range blocks {
		switch {
		case each.Level > 0:
			result, moved, noted = append(result, moved...), nil, nil
			start = len(result)
		case isNote[i]:
			each, noted = Block{Text: markNote(each.Text)}, append(noted, len(result))
		case strings.HasPrefix(each.Text, CitationPrefix+"["):
			kept := slices.Clone(result[start:])
			result = result[:start]
			for j, earlier := range kept {
				if _, is := slices.BinarySearch(noted, start+j); is {
					moved = append(moved, earlier)
				} else {
					result = append(result, earlier)
				}
			}
			start, noted = len(result), nil
		}
		result = append(result, each)
	}
	return append(result, moved...)
}

// markNote puts the mark wherever a passage may begin: in a paragraph, in each
// item of a list, in a table's header, and above code.
func markNote(text string) string {
	var out strings.Builder
	wasCode := false
	for line := range markdown.Lines(text) {
		// Code and prose need no blank line between them.
		words, isFirst := line.Text, line.Offset == 0 || line.Code != wasCode && markdown.Indent(line.Text) == 0
		wasCode = line.Code
		if claimed, claims := CutClaim(words); claims && !line.Code {
			words = "Attributed to: " + claimed
		}
		at := markdown.ListMark(words)
		switch {
		case isFirst && (line.Code || strings.HasPrefix(words, "    ") || words[0] == '\t'):
			out.WriteString(NoteMark + "\n\n")
		case isFirst && (words[0] == '|' || words[0] == '>'):
			words = words[:1] + " " + NoteMark + " " + strings.TrimLeft(words[1:], " ")
		case at > 0 && !line.Code:
			words = words[:at] + " " + NoteMark + words[at:]
		case isFirst:
			at = markdown.Indent(words)
			words = words[:at] + NoteMark + " " + words[at:]
		}
		out.WriteString(words)
	}
	return out.String()
}
