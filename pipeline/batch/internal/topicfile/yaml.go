package topicfile

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

func looksLikeYAML(first string, lines []string) bool {
	return first == "---" || strings.EqualFold(first, "topics:") || slices.ContainsFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.ToLower(strings.TrimLeft(line, "- ")), "topic:") && strings.HasPrefix(first, "- ")
	})
}

// readYAML reads documents that are each a list of topics, such a list under
// "topics", or one topic.
func (p *parser) readYAML(lines []string) {
	decoder := yaml.NewDecoder(strings.NewReader(strings.Join(lines, "\n")))
	for {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return
		}
		if err != nil {
			p.yamlProblem(err, lines)
			return
		}
		for _, top := range document.Content {
			p.readDocument(top)
		}
	}
}

func (p *parser) yamlProblem(err error, lines []string) {
	// The parser blames a tab on the line before it, in words that don't say "tab".
	if i := slices.IndexFunc(lines, func(line string) bool { return strings.HasPrefix(strings.TrimLeft(line, " "), "\t") }); i >= 0 {
		p.problem(i+1, "the line is indented with a tab, and YAML allows only spaces")
		return
	}
	line := 0
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	if _, scanErr := fmt.Sscanf(message, "line %d:", &line); scanErr == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	p.problem(max(line, 1), "this is not valid YAML: %s", message)
}

func (p *parser) readDocument(top *yaml.Node) {
	list := top
	if top.Kind == yaml.MappingNode {
		var keys []string
		for pair := range slices.Chunk(top.Content, 2) {
			if keys = append(keys, pair[0].Value); isTopicList(pair[0].Value) {
				list = pair[1]
			}
		}
		if list == top {
			p.addNode(top)
			return
		}
		p.ignoreBeside(keys)
	}
	if list.Kind != yaml.SequenceNode && list.Tag != "!!null" {
		p.problem(list.Line, `expected a list whose items start with "- "`)
		return
	}
	for _, item := range list.Content {
		p.addNode(item)
	}
}

func (p *parser) addNode(item *yaml.Node) {
	if item.Tag == "!!null" && item.Value == "" {
		return
	}
	var object map[string]yaml.Node
	if item.Kind == yaml.ScalarNode {
		object = map[string]yaml.Node{"topic": {Kind: yaml.ScalarNode, Value: item.Value}}
	} else if item.Decode(&object) != nil { // Decoding, unlike walking, resolves merge keys.
		p.problem(item.Line, `expected a topic, or keys such as "topic:" and "source:", each once`)
		return
	}
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(object)) {
		value := object[name]
		texts, plain := yamlTexts(&value)
		if !plain && fieldName(name) != "" {
			p.problem(value.Line, "%s must be text or a list of texts", name)
			return
		}
		fields = append(fields, field{name, texts})
	}
	p.add(item.Line, fields)
}

// yamlTexts returns a scalar, or a list of scalars, as written: "3.10" stays "3.10", and "no" stays "no".
func yamlTexts(value *yaml.Node) (texts []string, plain bool) {
	items := []*yaml.Node{value}
	if list := resolved(value); list.Kind == yaml.SequenceNode {
		items = list.Content
	}
	for _, item := range items {
		if item = resolved(item); item.Kind != yaml.ScalarNode {
			return nil, false
		}
		if item.Tag != "!!null" {
			texts = append(texts, item.Value)
		}
	}
	return texts, true
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}
