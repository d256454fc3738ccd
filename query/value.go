package query

import (
	"bytes"
	"encoding/json"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/refshelf/refshelf/library/index"
)

// Shape says what a [Value] is.
type Shape int

// The shapes. A Literal is a number, a boolean or null, spelled as in JSON.
const (
	Mapping Shape = iota
	Sequence
	String
	Literal
)

// Value is a piece of stored YAML, sanitized, with its keys in their stored order.
type Value struct {
	Shape Shape
	Key   string  // within a Mapping
	Text  string  // of a String or a Literal
	Items []Value // of a Mapping or a Sequence
}

// Get returns a mapping's value for a key; its Text is "" if there is none.
func (v Value) Get(key string) Value {
	for _, item := range v.Items {
		if item.Key == key {
			return item
		}
	}
	return Value{}
}

func valueOf(scrub *index.Scrubber, node *yaml.Node) (v Value) {
	switch {
	case node == nil:
	case node.Kind == yaml.MappingNode:
		for i := 0; i+1 < len(node.Content); i += 2 {
			item := valueOf(scrub, node.Content[i+1])
			item.Key = scrub.Line(node.Content[i].Value)
			v.Items = append(v.Items, item)
		}
	case node.Kind == yaml.SequenceNode:
		v.Shape = Sequence
		for _, child := range node.Content {
			v.Items = append(v.Items, valueOf(scrub, child))
		}
	default:
		return scalarOf(scrub, node)
	}
	return v
}

func scalarOf(scrub *index.Scrubber, node *yaml.Node) Value {
	lower := strings.ToLower(node.Value)
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return Value{Shape: Literal, Text: "null"}
	case tag == "!!bool" && (lower == "true" || lower == "false"),
		(tag == "!!int" || tag == "!!float") && strings.Trim(lower, "0123456789.+-e") == "" && json.Valid([]byte(lower)):
		return Value{Shape: Literal, Text: lower}
	case strings.Contains(strings.TrimSpace(node.Value), "\n"):
		return Value{Shape: String, Text: scrub.Document(node.Value)}
	}
	return Value{Shape: String, Text: scrub.Line(node.Value)}
}

// MarshalJSON writes the value as the JSON that its YAML stands for.
func (v Value) MarshalJSON() ([]byte, error) {
	var out bytes.Buffer
	quoter := json.NewEncoder(&out)
	quoter.SetEscapeHTML(false)
	v.write(&out, quoter)
	return out.Bytes(), nil
}

func (v Value) write(out *bytes.Buffer, quoter *json.Encoder) {
	switch v.Shape {
	case Literal:
		out.WriteString(v.Text)
		return
	case String:
		_ = quoter.Encode(v.Text) // A string into a buffer can't fail.
		return
	}
	brackets := "[]"
	if v.Shape == Mapping {
		brackets = "{}"
	}
	out.WriteByte(brackets[0])
	for i, item := range v.Items {
		if i > 0 {
			out.WriteByte(',')
		}
		if v.Shape == Mapping {
			_ = quoter.Encode(item.Key)
			out.WriteByte(':')
		}
		item.write(out, quoter)
	}
	out.WriteByte(brackets[1])
}
