package topicfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"strings"
)

func looksLikeJSON(first string) bool {
	first = strings.ReplaceAll(first, " ", "")
	return first == "[" || first == "{" || strings.HasPrefix(first, `{"`) || strings.HasPrefix(first, "[{") || strings.HasPrefix(first, `["`)
}

// readJSON reads a sequence of objects or strings. Brackets and commas between
// them are passed over, so one array reads like one value a line.
func (p *parser) readJSON(lines []string) {
	for i, line := range lines {
		if line = strings.TrimSpace(line); isComment(line) || strings.HasPrefix(line, "//") {
			lines[i] = ""
		}
	}
	p.readValues([]byte(strings.Join(lines, "\n")), 1)
}

func (p *parser) readValues(text []byte, line int) {
	skip := func(n int) {
		line += bytes.Count(text[:n], []byte("\n"))
		text = text[n:]
	}
	for {
		if skip(len(text) - len(bytes.TrimLeft(text, "[], \t\n"))); len(text) == 0 {
			return
		}
		var value json.RawMessage
		err := json.NewDecoder(bytes.NewReader(text)).Decode(&value)
		if err == nil {
			p.addValue(value, line)
			skip(len(value))
			continue
		}
		rest, _, _ := bytes.Cut(text, []byte("\n"))
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok && len(bytes.TrimSpace(rest)) == 1 {
			// The value is spread over lines, and those after the fault would only add noise.
			skip(min(int(syntax.Offset), len(text)))
			rest = text
		}
		p.problem(line, "this is not valid JSON: %v", err)
		skip(len(rest))
	}
}

func (p *parser) addValue(value json.RawMessage, line int) {
	var object map[string]json.RawMessage
	if value[0] == '"' {
		object = map[string]json.RawMessage{"topic": value}
	} else if json.Unmarshal(value, &object) != nil {
		p.problem(line, `expected an object such as {"topic": "…"}`)
		return
	}
	var fields []field
	for _, name := range slices.Sorted(maps.Keys(object)) {
		inner := object[name]
		if isTopicList(name) && inner[0] == '[' {
			p.readValues(inner, line+bytes.Count(value[:bytes.Index(value, inner)], []byte("\n")))
			p.ignoreBeside(slices.Sorted(maps.Keys(object)))
			return
		}
		values, plain := jsonTexts(inner)
		if !plain && fieldName(name) != "" {
			p.problem(line, "%s must be text or a list of texts", name)
			return
		}
		fields = append(fields, field{name, values})
	}
	p.add(line, fields)
}

// jsonTexts returns a scalar, or a list of scalars, as text.
func jsonTexts(value json.RawMessage) (texts []string, plain bool) {
	items := []json.RawMessage{value}
	if value[0] == '[' && json.Unmarshal(value, &items) != nil {
		return nil, false
	}
	for _, item := range items {
		var text string
		if item[0] == '{' || item[0] == '[' {
			return nil, false
		}
		if json.Unmarshal(item, &text) != nil {
			text = string(item)
		}
		texts = append(texts, text)
	}
	return texts, true
}

// isTopicList reports whether a key is the one under which a file may wrap its list.
func isTopicList(key string) bool {
	return strings.EqualFold(strings.TrimSpace(key), "topics")
}

// ignoreBeside warns of the keys that stand beside such a list.
func (p *parser) ignoreBeside(keys []string) {
	for _, key := range keys {
		if !isTopicList(key) {
			p.warn("%.40q beside the list of topics is ignored", key)
		}
	}
}
