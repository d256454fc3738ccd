package config

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v3"
)

// parse reads the file's text. An error names the line, the key and the cause,
// and never a value that could be a secret.
func (s *Settings) parse(text string) error {
	// Text copied from a web page has no-break spaces, which YAML takes for letters.
	text = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Zs, r) {
			return ' '
		}
		return r
	}, text)
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		return syntaxError(strings.Split(text, "\n"), err)
	}
	if len(document.Content) == 0 {
		return nil
	}
	return decode(document.Content[0], reflect.ValueOf(s).Elem(), "")
}

// syntaxError adds the key to the parser's message, whose line may be one off either way.
func syntaxError(lines []string, err error) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	number := 1
	if _, err := fmt.Sscanf(message, "line %d:", &number); err == nil {
		_, message, _ = strings.Cut(message, ": ")
	}
	for _, at := range []int{number, number + 1, number - 1} {
		if at < 1 || at > len(lines) {
			continue
		}
		line := lines[at-1]
		if key, rest := cutKey(line); strings.HasPrefix(strings.TrimLeft(line, " "), "\t") {
			return fmt.Errorf("line %d: %s: indent with spaces, not with a tab", at, key)
		} else if key != "" && rest != ":" && !strings.HasPrefix(rest, ": ") {
			return fmt.Errorf("line %d: %s: %w", at, key, errNoColon)
		}
	}
	key, _ := cutKey(lines[min(number, len(lines))-1])
	return fmt.Errorf("line %d, near %q: %s; check the indentation, and put a value with signs in quotes", number, key, message)
}

var errNoColon = errors.New("a colon and a space must follow the key")

// cutKey returns the word that a line starts with, if it could be a key.
func cutKey(line string) (key, rest string) {
	line = strings.TrimSpace(line)
	rest = strings.TrimLeftFunc(line, func(r rune) bool {
		return unicode.In(r, unicode.Letter, unicode.Digit) || strings.ContainsRune("_.-", r)
	})
	if key = line[:len(line)-len(rest)]; key == "" || key[0] == '-' || rest == "" {
		return "", ""
	}
	return key, rest
}

// decode sets one setting, or each of a group's.
func decode(node *yaml.Node, setting reflect.Value, key string) (err error) {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	switch kind := setting.Kind(); {
	case node.Tag == "!!null":
	case kind == reflect.Struct && node.Kind == yaml.MappingNode:
		return decodeGroup(node, setting, key)
	case key == "":
		key, _ = cutKey(node.Value)
		err = errNoColon
	case kind == reflect.Int:
		var number int
		if number, err = strconv.Atoi(strings.TrimSpace(node.Value)); err != nil || number < 0 {
			err = fmt.Errorf("%q is not a whole number such as 2500", node.Value)
		}
		setting.SetInt(int64(number))
	case kind == reflect.Bool:
		var on bool
		on, err = parseBool(node.Value)
		setting.SetBool(on)
	default:
		err = node.Decode(setting.Addr().Interface())
		if mismatch, ok := errors.AsType[*yaml.TypeError](err); ok && strings.Contains(mismatch.Errors[0], "already defined") {
			err = errors.New(mismatch.Errors[0])
		} else if ok {
			err = errors.New("it takes " + shapeOf(setting.Type()))
		}
	}
	if err != nil {
		return fmt.Errorf("line %d: %s: %w", node.Line, key, err)
	}
	return nil
}

func decodeGroup(node *yaml.Node, group reflect.Value, prefix string) error {
	fields, seen := reflect.VisibleFields(group.Type()), map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		key := strings.TrimPrefix(prefix+"."+name, ".")
		at := slices.IndexFunc(fields, func(field reflect.StructField) bool { return field.Tag.Get("yaml") == name && name != "-" })
		switch {
		case at < 0:
			return fmt.Errorf("line %d: unknown setting %q", pair[0].Line, key)
		case seen[name]:
			return fmt.Errorf("line %d: %s: it is set a second time", pair[0].Line, key)
		}
		seen[name] = true
		if err := decode(pair[1], group.FieldByIndex(fields[at].Index), key); err != nil {
			return err
		}
	}
	return nil
}

func shapeOf(t reflect.Type) string {
	switch {
	case t == reflect.TypeFor[List]():
		return "a list, such as [a, b]"
	case t.Kind() == reflect.String:
		return "one line of text; put it in quotes if it has signs"
	case t.Kind() == reflect.Map && t.Elem().Kind() == reflect.Map:
		return `indented names, each with indented lines of "name: value"`
	}
	return `indented lines of "name: value"`
}
