package index

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/text"
	"github.com/refshelf/refshelf/internal/words"
	"github.com/refshelf/refshelf/library"
)

const (
	descriptionLength = 200
	// nameLength bounds the pieces that are read for every result.
	nameLength = 500
)

// document is one file, read and sanitized.
type document struct {
	*Entry
	text Text
}

// load reads a file. One that can't be read gives an entry that says so, which
// keeps the index fresh until the file changes.
func load(ctx context.Context, lib *library.Library, rules ruleSet, file library.File, detail detail) (document, error) {
	scrub := rules.scrubber(ctx)
	stored, err := lib.Read(file.Path)
	if err != nil {
		if cause, ok := errors.AsType[*fs.PathError](err); ok {
			err = cause.Err
		}
		entry := &Entry{File: file, Path: scrub.Path(file.Path), Problem: "the file can't be read: " + scrub.Line(err.Error()), Unreadable: true}
		return document{Entry: entry}, scrub.Err
	}
	doc := sanitized(lib, scrub, stored, detail)
	doc.File = file
	return doc, scrub.Err
}

func sanitized(lib *library.Library, scrub *Scrubber, stored *library.Entry, detail detail) document {
	name := func(line string) string { return text.Shorten(scrub.Line(line), nameLength) }
	e := &Entry{
		Path: scrub.Path(stored.Path), ID: name(stored.ID), Title: name(stored.Title), Source: scrub.Line(stored.Source),
		Domain: name(stored.Domain), Type: name(stored.Type), Category: name(stored.Category),
		Tags: scrub.lines(stored.Tags), Keywords: scrub.lines(stored.Keywords),
		Kind: stored.Kind, Updated: stored.Updated, Expires: stored.Expires, Verified: stored.Verified, UsageCount: stored.UsageCount,
		SchemaValid: stored.SchemaValid, Problem: name(stored.Problem),
	}
	var fields Text
	body := stored.Body
	if stored.IsYAML() && stored.Meta != nil {
		body = outline(stored.Meta)
	}
	if fields[Body] = body; detail != namesOnly {
		served, hasNotes := stored.Served(scrub.Document(body))
		fields[Body], e.HasNotes = served.Body, hasNotes
	}

	switch {
	case stored.Described:
		fields[Description] = scrub.Line(stored.Description)
		e.Description = text.Shorten(fields[Description], descriptionLength)
	case fields[Body] != body && !stored.IsYAML():
		// The first paragraph may have gone because of the one before it.
		e.Description = text.Shorten(scrub.Line(lib.Parse(stored.Path, []byte(fields[Body])).Description), descriptionLength)
	default:
		e.Description = text.Shorten(scrub.Line(text.Shorten(stored.Description, 2*descriptionLength)), descriptionLength)
	}

	for _, topic := range stored.Topics() {
		if topic.Name == stored.Title {
			topic.Name = e.Title
		} else {
			topic.Name = name(topic.Name)
		}
		for i, p := range topic.Packages {
			topic.Packages[i].Name, topic.Packages[i].Version = name(p.Name), name(p.Version)
		}
		e.Topics = append(e.Topics, topic)
	}
	e.readOutline(scrub, fields[Body], stored.Reference != nil && len(stored.Reference.Provenance) > 0)
	e.readLinks(scrub, stored, fields[Body])

	fields[Title] = withNewWords(e.Title, e.ID)
	fields[Keywords] = strings.Join(e.Keywords, ", ")
	for _, topic := range e.Topics {
		if !hasWordsOf(fields[Title], topic.Name) {
			fields[Keywords] = withNewWords(fields[Keywords], topic.Name)
		}
	}
	fields[Tags] = strings.Join(e.Tags, ", ")
	fields[Category] = e.Category
	fields[WhenToUse] = scrub.Line(stored.WhenToUse)
	fields[SearchText] = scrub.Line(stored.SearchText)
	fields[AllowedTools] = strings.Join(scrub.lines(stored.AllowedTools), ", ")
	if e.Kind == library.KindPrompt {
		fields[Prompts] = library.Section(fields[Body], "Original Prompts")
	}
	e.Risk = max(stored.Risk, scrub.Risk)
	return document{e, fields}
}

// outline writes the content of a YAML reference as nested Markdown lists, one
// block for each field that is not searched under its own name.
func outline(meta *yaml.Node) string {
	var out strings.Builder
	for i := 0; i+1 < len(meta.Content); i += 2 {
		switch key := meta.Content[i].Value; strings.ToLower(key) {
		case "id", "name", "title", "description", "tags", "keywords", "search_text", "domain", "absorbed_at", "absorbed_by", "ttl_days", "confidence":
		default:
			out.WriteString(key + ":")
			writeOutline(&out, meta.Content[i+1], "")
			out.WriteString("\n\n")
		}
	}
	return out.String()
}

func writeOutline(out *strings.Builder, node *yaml.Node, indent string) {
	if node.Kind == yaml.ScalarNode {
		out.WriteString(" " + strings.Join(strings.Fields(node.Value), " "))
	}
	for i, child := range node.Content {
		switch {
		case node.Kind == yaml.MappingNode && i%2 == 0:
			out.WriteString("\n" + indent + "- " + child.Value + ":")
		case node.Kind == yaml.MappingNode:
			writeOutline(out, child, indent+"  ")
		case child.Kind == yaml.ScalarNode:
			out.WriteString("\n" + indent + "-")
			fallthrough
		default:
			writeOutline(out, child, indent)
		}
	}
}

const (
	// substantialSection is the size in bytes past which a section is more than a mention.
	substantialSection = 400
	maxHeadings        = 40
)

// readOutline finds the topics of dated additions, and the substantial sections.
func (e *Entry) readOutline(scrub *Scrubber, body string, fetched bool) {
	heading, start := "", 0
	closeSection := func(end int) {
		if heading != "" && end-start >= substantialSection && len(e.Headings) < maxHeadings {
			e.Headings = appendNew(e.Headings, text.Shorten(heading, descriptionLength))
		}
	}
	for line := range markdown.Lines(body) {
		if line.Level == 0 || line.Level > 3 {
			continue
		}
		closeSection(line.Offset)
		heading, start = line.Heading, line.Offset+len(line.Text)
		if before, _, anchored := strings.Cut(heading, " {#"); anchored {
			heading = before
		}
		e.Composed = e.Composed || fetched && heading == library.SectionAPIs
		if topic, _, isDated := (library.Block{Level: line.Level, Heading: heading}).Dated(); isDated && topic != "" {
			if !slices.ContainsFunc(e.Topics, func(t library.Topic) bool { return strings.EqualFold(t.Name, topic) }) {
				e.Topics = append(e.Topics, library.Topic{Name: text.Shorten(scrub.Line(topic), nameLength), Expires: e.Expires, Verified: e.Verified})
			}
			heading = ""
		}
		if heading == e.Title {
			heading = ""
		}
	}
	closeSection(len(body))
	if e.Composed {
		e.Headings = nil
	}
}

func appendNew[T comparable](list []T, item T) []T {
	if slices.Contains(list, item) {
		return list
	}
	return append(list, item)
}

// withNewWords adds name to text unless text has all its words already, so that
// a file named after its title does not count twice.
func withNewWords(text, name string) string {
	switch {
	case text == "":
		return name
	case hasWordsOf(text, name):
		return text
	}
	return text + ", " + name
}

func hasWordsOf(text, name string) bool {
	if text == name {
		return true
	}
	known := words.Terms(text)
	return !slices.ContainsFunc(words.Words(name), func(word string) bool { return !slices.Contains(known, word) })
}
