package library

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/internal/markdown"
	"github.com/refshelf/refshelf/internal/question"
)

// Reference is a stored Markdown file. It alone knows how such a file is laid out:
//
//	---
//	front matter
//	---
//	# Title
//	## Overview                      the five sections of a [Composition]
//	a passage
//	Source: [label](address)         cites the passages above it
//	## 2026-03-06 · a later topic    a dated addition, whose sections are one level down
//
// The front matter lists the blocks that were fetched. Any other is somebody's note.
type Reference struct {
	// FrontMatter is what Head said when the file was read.
	FrontMatter
	// Head is every stored key, with its comments. It may be nil.
	Head *yaml.Node
	Body string
}

// ParseReference reads a file's text. If the front matter does not parse, the
// error says why, and the reference has only its Body.
func ParseReference(text string) (*Reference, error) {
	front, body, _ := markdown.CutFrontMatter(text, markdown.YAML)
	head, err := parseMapping(front)
	if err != nil && strings.Contains("\n"+front, "\n<<<<<<< ") {
		err = errors.New("it holds an unresolved merge conflict")
	}
	return &Reference{*ReadFrontMatter(head), head, body}, err
}

// Render returns the file that Head and Body make.
func (r *Reference) Render() ([]byte, error) {
	if r.Head == nil {
		return []byte(r.Body), nil
	}
	for _, value := range r.Head.Content {
		r.setApart(value)
	}
	file := bytes.NewBufferString(markdown.YAML + "\n")
	encoder := yaml.NewEncoder(file)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(r.Head), encoder.Close()); err != nil {
		return nil, err
	}
	file.WriteString(markdown.YAML + "\n" + r.Body)
	return file.Bytes(), nil
}

// setApart quotes the nested keys that the file has at its top too. To YAML that
// changes nothing. But task-ai reads line by line and ignores indentation, and
// would take one source's injection_risk for the file's.
func (r *Reference) setApart(node *yaml.Node) {
	isOwn := func(line string) bool {
		key, _, _ := strings.Cut(line, ":")
		return Field(r.Head, strings.TrimSpace(key)) != nil
	}
	if strings.Contains(node.Value, "\n") && slices.ContainsFunc(strings.Split(node.Value, "\n"), isOwn) {
		node.Style = yaml.DoubleQuotedStyle
	}
	for i, child := range node.Content {
		r.setApart(child)
		if node.Kind == yaml.MappingNode && node.Style&yaml.FlowStyle == 0 && i%2 == 0 && isOwn(child.Value) {
			child.Style = yaml.DoubleQuotedStyle
		}
		// A list item's first key stands behind its dash, where such a reader does not look.
		if node.Kind == yaml.SequenceNode && child.Kind == yaml.MappingNode && len(child.Content) > 0 {
			child.Content[0].Style = 0
		}
	}
}

// Overview returns the Overview of a topic's own dated addition, else the file's.
func (r *Reference) Overview(topic string) string {
	blocks, key := SplitBlocks(r.Body), question.Key(topic)
	for i, each := range blocks {
		if added, _, isDated := each.Dated(); isDated && question.Key(added) == key {
			if text := under(blocks[i+1:i+1+extent(blocks[i:])], 3, SectionOverview); text != "" {
				return text
			}
		}
	}
	return under(blocks, 2, SectionOverview)
}

// Section returns the text under the first "## heading", up to the next heading
// of that level or above. Case does not matter. It is "" if there is none.
func Section(body, heading string) string { return under(SplitBlocks(body), 2, heading) }

func under(blocks []Block, level int, heading string) string {
	at := slices.IndexFunc(blocks, func(b Block) bool { return b.Level == level && strings.EqualFold(b.Heading, heading) })
	if at < 0 {
		return ""
	}
	return strings.TrimSuffix(JoinBlocks(blocks[at+1:at+1+extent(blocks[at:])]), "\n")
}

// extent counts the blocks that stand under the heading blocks[0].
func extent(blocks []Block) int {
	if n := slices.IndexFunc(blocks[1:], func(b Block) bool { return b.Level > 0 && b.Level <= blocks[0].Level }); n >= 0 {
		return n
	}
	return len(blocks) - 1
}

// AsReference returns any entry's head and body, whatever its kind.
func (e *Entry) AsReference() *Reference { return e.file }
