package library

import (
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// The general YAML parser takes three quarters of the time of reading an entry,
// and an index rebuild reads them all. Most front matter, and what refshelf
// writes, has only these shapes:
//
//	key: scalar
//	key: [scalar, scalar]
//	key:
//	  - scalar
//	  - key: scalar
//	    key: scalar
//
// parseSimpleYAML builds the same tree for them, less line numbers. For anything
// else, even a comment, it returns nil and leaves the text to the general parser.
func parseSimpleYAML(text string) *yaml.Node {
	if strings.ContainsFunc(text, isUnusual) {
		return nil
	}
	p := simpleParser{nodes: make([]yaml.Node, 0, 2*strings.Count(text, "\n")+16)}
	root := p.node(yaml.MappingNode, "!!map")
	var list, record *yaml.Node // those that an indented line would add to
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		var ok bool
		if item, isItem := strings.CutPrefix(line, "  - "); isItem && list != nil {
			list.Kind, list.Tag = yaml.SequenceNode, "!!seq"
			record = p.node(yaml.MappingNode, "!!map")
			if ok = p.addPair(record, item) && !strings.HasSuffix(item, ":"); ok {
				list.Content = append(list.Content, record)
			} else {
				record, ok = nil, p.addScalar(list, item)
			}
		} else if pair, isPair := strings.CutPrefix(line, "    "); isPair && record != nil {
			ok = p.addPair(record, pair)
		} else {
			list, record, ok = nil, nil, p.addPair(root, line)
			if ok && strings.HasSuffix(line, ":") {
				list = root.Content[len(root.Content)-1]
			}
		}
		if !ok {
			return nil
		}
	}
	return root
}

// isUnusual is true for what YAML refuses, or reads as a space or a line break.
func isUnusual(letter rune) bool {
	if letter <= '~' {
		return letter < ' ' && letter != '\n'
	}
	return letter == unicode.ReplacementChar || !unicode.IsGraphic(letter)
}

type simpleParser struct {
	nodes []yaml.Node // handed out one by one, to allocate once
}

func (p *simpleParser) node(kind yaml.Kind, tag string) *yaml.Node {
	if len(p.nodes) == cap(p.nodes) {
		p.nodes = make([]yaml.Node, 0, 32)
	}
	p.nodes = append(p.nodes, yaml.Node{Kind: kind, Tag: tag})
	return &p.nodes[len(p.nodes)-1]
}

func (p *simpleParser) addPair(mapping *yaml.Node, line string) bool {
	const maxKeyLength = 100
	key, value, found := strings.Cut(line, ":")
	isOdd := func(letter rune) bool { return !isASCIIWord(letter) && letter != '_' && letter != '-' }
	if !found || len(key) > maxKeyLength || strings.ContainsFunc(key, isOdd) || !p.addScalar(mapping, key) {
		return false
	}
	if value == "" {
		mapping.Content = append(mapping.Content, p.node(yaml.ScalarNode, "!!null"))
		return true
	}
	if value, found = strings.CutPrefix(value, " "); !found {
		return false
	}
	if !strings.HasPrefix(value, "[") || !strings.HasSuffix(value, "]") {
		return p.addScalar(mapping, value)
	}
	list := p.node(yaml.SequenceNode, "!!seq")
	list.Style = yaml.FlowStyle
	mapping.Content = append(mapping.Content, list)
	if value == "[]" {
		return true
	}
	for item := range strings.SplitSeq(value[1:len(value)-1], ", ") {
		if strings.ContainsAny(item, ",[]{}:?") || !p.addScalar(list, item) {
			return false
		}
	}
	return true
}

func (p *simpleParser) addScalar(parent *yaml.Node, text string) bool {
	if text == "" {
		return false
	}
	scalar := p.node(yaml.ScalarNode, "!!str")
	parent.Content = append(parent.Content, scalar)
	first, last := text[0], text[len(text)-1]
	if (first == '"' || first == '\'') && len(text) > 1 && last == first {
		scalar.Value, scalar.Style = text[1:len(text)-1], yaml.DoubleQuotedStyle
		if first == '\'' {
			scalar.Style = yaml.SingleQuotedStyle
		}
		return !strings.ContainsAny(scalar.Value, `\`+text[:1])
	}
	scalar.Value = text
	// Only these can be a number, a date, a truth value or null.
	if strings.IndexByte("0123456789+.", first) >= 0 || len(text) <= len("false") && strings.IndexByte("tTfFnN~", first) >= 0 {
		scalar.Tag = ""
		scalar.Tag = scalar.ShortTag()
	}
	return strings.IndexByte(" -?:,[]{}#&*!|<>'\"%@`", first) < 0 && last != ' ' && last != ':' &&
		!strings.Contains(text, ": ") && !strings.Contains(text, " #")
}
