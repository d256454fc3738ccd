package library

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/sanitize"
)

// maxAliasedNodes bounds what a few nested aliases can expand to.
const maxAliasedNodes = 20_000

// parseMapping parses YAML that must be a mapping. Empty text gives nil.
func parseMapping(text string) (*yaml.Node, error) {
	node, err := parseYAML(text)
	if node != nil && node.Kind != yaml.MappingNode {
		return nil, errors.New("it is not a list of keys and values")
	}
	return node, err
}

func parseYAML(text string) (*yaml.Node, error) {
	if text == "" {
		return nil, nil
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(withPlainSpaces(text)), &document); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "yaml: "))
	}
	if len(document.Content) == 0 || document.Content[0].Tag == "!!null" {
		return nil, nil
	}
	root, budget := document.Content[0], maxAliasedNodes
	root.HeadComment = strings.TrimSpace(document.HeadComment + "\n" + root.HeadComment)
	root.FootComment = strings.TrimSpace(root.FootComment + "\n" + document.FootComment)
	if !expandAliases(root, false, &budget) {
		return nil, errors.New("its aliases expand without end")
	}
	return root, nil
}

// withPlainSpaces mends the no-break spaces before and right after a key, which
// text copied from a web page has and YAML takes for letters.
func withPlainSpaces(text string) string {
	const noBreak = "\u00a0"
	if !strings.Contains(text, noBreak) {
		return text
	}
	var mended strings.Builder
	for line := range strings.Lines(text) {
		key, value, _ := strings.Cut(line, ":")
		if len(strings.Fields(strings.TrimLeft(key, "- "+noBreak))) == 1 {
			end := len(line) - len(strings.TrimLeft(value, noBreak))
			line = strings.ReplaceAll(line[:end], noBreak, " ") + line[end:]
		}
		mended.WriteString(line)
	}
	return mended.String()
}

// expandAliases replaces each alias with what it names, so that no reader of the
// tree can meet a cycle.
func expandAliases(node *yaml.Node, aliased bool, budget *int) bool {
	node.Anchor = ""
	for i, child := range node.Content {
		isAlias := child.Kind == yaml.AliasNode
		if isAlias {
			child = child.Alias
		}
		if aliased || isAlias {
			if *budget--; *budget < 0 {
				return false
			}
			clone := *child
			clone.Content = append([]*yaml.Node(nil), child.Content...)
			child = &clone
			node.Content[i] = child
		}
		if !expandAliases(child, aliased || isAlias, budget) {
			return false
		}
	}
	return true
}

// Field returns the value of a key in a mapping, or nil.
func Field(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i+1 < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// fields reads a mapping as people write it: a value of the wrong shape is
// taken for what it means or passed over, and never spoils the other keys.
// Where a method takes several keys, the first with a value wins.
type fields struct{ mapping *yaml.Node }

// salvage reads YAML that does not parse as lines of "key: text".
func salvage(text string) fields {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for line := range strings.Lines(text) {
		key, value, found := strings.Cut(line, ":")
		if !found || strings.ContainsAny(key, " \t#") {
			continue
		}
		if pair, _ := parseMapping(line); pair != nil {
			mapping.Content = append(mapping.Content, pair.Content...)
			continue
		}
		mapping.Content = append(mapping.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: key}, &yaml.Node{Kind: yaml.ScalarNode, Value: value})
	}
	return fields{mapping}
}

func (f fields) has(key string) bool {
	node := Field(f.mapping, key)
	return node != nil && (len(node.Content) > 0 || scalar(node) != "")
}

func scalar(node *yaml.Node) string {
	if node == nil || node.Kind != yaml.ScalarNode || node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func (f fields) text(keys ...string) string {
	for _, key := range keys {
		node := Field(f.mapping, key)
		if node != nil && node.Kind == yaml.SequenceNode {
			return strings.Join(f.list(key), ", ")
		}
		if value := scalar(node); value != "" {
			return value
		}
	}
	return ""
}

// list reads a sequence, or a string of items between commas.
func (f fields) list(keys ...string) []string {
	var items []string
	for _, key := range keys {
		node := Field(f.mapping, key)
		if node != nil && node.Kind == yaml.SequenceNode {
			for _, item := range node.Content {
				if value := scalar(item); value != "" {
					items = append(items, value)
				}
			}
		}
		for item := range strings.SplitSeq(scalar(node), ",") {
			if item = strings.TrimSpace(item); item != "" {
				items = append(items, item)
			}
		}
		if len(items) > 0 {
			break
		}
	}
	return items
}

// records reads a sequence of mappings.
func (f fields) records(key string) []fields { return recordsOf(Field(f.mapping, key)) }

func recordsOf(sequence *yaml.Node) []fields {
	if sequence == nil || sequence.Kind != yaml.SequenceNode {
		return nil
	}
	var records []fields
	for _, item := range sequence.Content {
		if item.Kind == yaml.MappingNode {
			records = append(records, fields{item})
		}
	}
	return records
}

func (f fields) number(key string) (int, bool) {
	text := f.text(key)
	if text == "" {
		return 0, false
	}
	value, err := strconv.ParseFloat(strings.TrimPrefix(text, "v"), 64)
	if err != nil || !(value >= 0) {
		return 0, false
	}
	return int(min(value, 1<<30)), true
}

func (f fields) flag(key string) bool {
	value := strings.ToLower(f.text(key))
	return value == "true" || value == "yes"
}

func (f fields) risk(key string) sanitize.Risk {
	text := f.text(key)
	if text == "" {
		return sanitize.None
	}
	risk, _ := sanitize.ParseRisk(strings.ToLower(text)) // Readers scan the text anyway.
	return risk
}

func (f fields) time(keys ...string) time.Time {
	for _, key := range keys {
		if moment, ok := ParseTime(f.text(key)); ok {
			return moment
		}
	}
	return time.Time{}
}

// ParseTime reads a date, an ISO 8601 time or seconds since 1970. A time
// without a zone is UTC. 01/02/2026 is refused, as it is two different days.
func ParseTime(text string) (time.Time, bool) {
	if text == "" {
		return time.Time{}, false
	}
	layouts := []string{time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04:05Z0700", "2006-01-02T15:04Z07:00",
		"2006-01-02T15:04", time.DateTime, "2006-01-02 15:04:05Z07:00", "2006-01-02 15:04:05 Z0700", "2006-01-02 15:04", "2006-1-2", "2006/1/2",
		"2006.1.2", "2.1.2006", "20060102", "January 2, 2006", "Jan 2, 2006", "2 January 2006", "2 Jan 2006", "2-Jan-2006", "2006年1月2日", time.RFC1123}
	for _, layout := range layouts {
		if moment, err := time.Parse(layout, text); err == nil {
			return moment.UTC(), true
		}
	}
	count, err := strconv.ParseInt(text, 10, 64)
	switch {
	case err != nil || count < 1e8 || count >= 1e14:
		return time.Time{}, false
	case count >= 1e11:
		return time.UnixMilli(count).UTC(), true
	}
	return time.Unix(count, 0).UTC(), true
}
